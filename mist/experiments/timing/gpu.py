"""Check a GPU against the CPU. It needs no network and no data: the encoder is a random one."""

import tempfile
from pathlib import Path
from typing import Any

import torch

from mist.augment import augment
from mist.datasets import load_dataset
from mist.encoder import Encoder, load_model
from mist.experiments.timing.benchmarks import timed
from mist.experiments.timing.speed import WARM_UP, time_steps
from mist.experiments.timing.stand_ins import PAPER_SHAPE, random_encoder
from mist.runtime.devices import choose_device, choose_precision, explain_memory
from mist.settings import Settings, settings_for
from mist.train import Trainer

# The most that the loss, and the gradient as a whole, may differ from the CPU's, as a share.
TOLERANCE = {"fp32": 0.01, "bf16": 0.15, "fp16": 0.15}
CLUSTERS = 10


def sample_views() -> list[list[str]]:
    """The bundled sample and its shipped copy."""
    texts = load_dataset("sample").texts
    return [texts, augment(texts)]


def new_trainer(
    settings: Settings, device: str, precision: str, rows: int | None = None
) -> Trainer:
    """A trainer on the bundled sample whose centroids are the first texts, on any device alike."""
    encoder = Encoder(load_model(settings.model, device), settings.layers)
    views = [encoder.prepare(view[:rows]) for view in sample_views()]
    trainer = Trainer(encoder, views, CLUSTERS, settings, 0, precision)
    vectors = torch.from_numpy(encoder.vectors(views[0]))
    encoder.scale.fill_(3 / vectors.norm(dim=1).mean().item())
    trainer.centroids.data.copy_(vectors[:CLUSTERS] * encoder.scale.item())
    # From its usual start, fp16's loss scale overflows and skips the first few steps.
    trainer.scaler = torch.amp.GradScaler(trainer.device.type, 256.0, enabled=precision == "fp16")
    return trainer


def differences(model: str, device: str, precision: str) -> dict[str, float]:
    """How far one step's loss and gradient are from the CPU's in fp32, as shares of them."""
    settings = settings_for("paper", model=model, dropout=False, batch_size=32, lam=0.5)
    found = []
    for where, how in (("cpu", "fp32"), (device, precision)):
        trainer = new_trainer(settings, where, how, 32)
        trainer.step()
        grads = [p.grad.flatten().cpu() for p in trainer.parameters() if p.grad is not None]
        found.append((trainer.history[0, 0].cpu(), torch.cat(grads)))
    loss, gradient = (((b - a).norm() / a.norm()).item() for a, b in zip(*found, strict=True))
    return {"loss": loss, "gradient": gradient}


def waits_for_device(trainer: Trainer) -> bool:
    """Whether CUDA reports that a step makes the host wait."""
    trainer.step()
    torch.cuda.set_sync_debug_mode("error")
    try:
        trainer.step()
    except RuntimeError as error:
        if "synchroniz" not in str(error):
            raise
        return True
    finally:
        torch.cuda.set_sync_debug_mode("default")
    return False


@explain_memory()
def check(device: str, shape: dict[str, Any] = PAPER_SHAPE, **changes: Any) -> dict[str, Any]:
    """Compare with the CPU, race the plain step, and time all the steps of a paper run."""
    chosen = choose_device(device)
    precision = choose_precision("auto", chosen)
    with tempfile.TemporaryDirectory() as folder:
        settings = settings_for("paper", model=random_encoder(Path(folder), **shape), **changes)
        gaps = {p: differences(settings.model, device, p) for p in sorted({"fp32", precision})}
        speed = time_steps(
            settings, sample_views(), CLUSTERS, min(10, settings.steps - WARM_UP), device
        )
        trainer = new_trainer(settings, device, precision)
        waits = chosen.type == "cuda" and waits_for_device(trainer)
        seconds = timed(lambda: list(trainer.run()))
    close = all(gap <= TOLERANCE[p] for p in gaps for gap in gaps[p].values())
    results = {"passed": close and not waits, "differences": gaps, "waits": waits}
    if chosen.type == "cuda":
        results["hardware"] = torch.cuda.get_device_name(chosen)
    return results | speed | {"run_seconds": round(seconds, 1)}
