"""Choose the device and the precision by what the machine can do."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from mist.errors import InputError, check_choice

PRECISIONS = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


def choose_device(name: str = "auto") -> torch.device:
    """`auto` takes CUDA, else MPS, else the CPU. A device that is absent is an error."""
    gpus = [f"cuda:{i}" for i in range(torch.cuda.device_count())]
    present = ["cuda"] * bool(gpus) + ["mps"] * torch.backends.mps.is_available() + ["cpu"] + gpus
    if name == "auto":
        return torch.device(present[0])
    if name not in present:
        raise InputError(
            f"This machine has no device {name!r}. Choose from: auto, {', '.join(present)}."
        )
    return torch.device(name)


def choose_precision(name: str, device: torch.device) -> str:
    """The precision of a training step. `auto` takes 16 bits only where hardware multiplies them."""
    check_choice("precision", name, ["auto", *PRECISIONS])
    if name != "auto":
        return name
    if device.type == "cuda":
        return "bf16" if torch.cuda.get_device_capability(device)[0] >= 8 else "fp16"
    fast = device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return "bf16" if fast else "fp32"


@contextmanager
def explain_memory() -> Iterator[None]:
    """Turn a GPU's out-of-memory error into one that names the cure."""
    try:
        yield
    except RuntimeError as error:
        if "out of memory" not in str(error):
            raise
        raise InputError(
            "The GPU ran out of memory. Free it of other work, lower batch_size or layers, "
            'or take profile="laptop" or device="cpu".'
        ) from error
