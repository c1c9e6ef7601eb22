"""A trainer's whole state in one safetensors file."""

import json
from pathlib import Path
from typing import Any

from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

from mist.errors import InputError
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


def restore(trainer: Trainer, path: Path) -> dict[str, Any]:
    """Put a new trainer in the saved state, and return the notes."""
    with safe_open(path, "pt") as saved:
        header = json.loads(saved.metadata()["mist"])
        if header["format"] > FORMAT:
            raise InputError(f"{path} is from a later release. Upgrade, or delete the file.")
        for name, tensor in _tensors(trainer).items():
            tensor.copy_(saved.get_tensor(name))
        adam = trainer.optimizer.state_dict()
        for key in filter(lambda key: key.startswith("adam/"), saved.keys()):
            _, index, name = key.split("/")
            adam["state"].setdefault(int(index), {})[name] = saved.get_tensor(key).clone()
    trainer.optimizer.load_state_dict(adam)
    if header["scaler"]:
        trainer.scaler.load_state_dict(header["scaler"])
    trainer.seed, trainer.steps_done = header["seed"], header["step"]
    return header["notes"]
