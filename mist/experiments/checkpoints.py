"""A trainer's whole state in one safetensors file."""

import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from mist.errors import InputError, warn
from mist.runtime.storage import atomic
from mist.train import Trainer

FORMAT = 1


def _tensors(trainer: Trainer) -> dict[str, Tensor]:
    trained = {name: p.data for name, p in trainer.named_parameters() if p.requires_grad}
    return trained | {"scale": trainer.encoder.scale, "history": trainer.history}


def save(trainer: Trainer, path: Path, notes: dict[str, Any]) -> None:
    """Write the trained weights, Adam's moments, the random state and the caller's `notes`."""
    tensors = _tensors(trainer)
    for index, moments in trainer.optimizer.state_dict()["state"].items():
        tensors |= {f"adam/{index}/{name}": value for name, value in moments.items()}
    header = {
        "format": FORMAT,
        "seed": trainer.seed,
        "step": trainer.steps_done,
        "scaler": trainer.scaler.state_dict(),
        "notes": notes,
    }
    with atomic(path) as partial:
        save_file(tensors, partial, {"mist": json.dumps(header)})


def restore(trainer: Trainer, path: Path) -> dict[str, Any] | None:
    """Put a new trainer in the saved state, and return the notes. No whole file gives None."""
    if not path.exists():
        return None
    targets = _tensors(trainer)
    try:
        with safe_open(path, "pt") as file:
            header = json.loads(file.metadata()["mist"])
            if header["format"] > FORMAT:
                raise InputError(f"{path} is from a later release. Upgrade, or delete the file.")
            saved = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        seed, step, scaler, notes = (header[key] for key in ("seed", "step", "scaler", "notes"))
        fits = all(saved[name].shape == tensor.shape for name, tensor in targets.items())
    except (SafetensorError, json.JSONDecodeError, KeyError, TypeError):
        fits = False
    if not fits:
        warn(f"The checkpoint {path} is damaged, or is another run's. The run starts from step 0.")
        return None

    for name, tensor in targets.items():
        tensor.copy_(saved[name])
    adam = trainer.optimizer.state_dict()
    for key in filter(lambda key: key.startswith("adam/"), saved):
        _, index, name = key.split("/")
        adam["state"].setdefault(int(index), {})[name] = saved[key].clone()
    trainer.optimizer.load_state_dict(adam)
    if scaler:
        trainer.scaler.load_state_dict(scaler)
    trainer.seed, trainer.steps_done = seed, step
    return notes
