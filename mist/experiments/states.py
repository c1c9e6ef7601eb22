"""Keep the frozen layers' output on disk, since every run on the same texts starts from it."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock

from mist.encoder import Encoder
from mist.packing import Packed
from mist.storage import atomic, cache_dir, fingerprint

MOST_BYTES = 16 * 2**30


def prepared(encoder: Encoder, texts: Sequence[str]) -> Packed:
    """`encoder.prepare(texts)`, read from the cache where a CPU has computed it before."""
    if encoder.layers is None or encoder.device.type != "cpu":
        return encoder.prepare(texts)
    ids = encoder.tokenize(texts)
    # A model in a folder can change under its name, so its weights go into the key.
    weights = [p.detach().flatten()[-8:].tolist() for p in encoder.parameters()]
    key = fingerprint([weights, encoder.frozen, ids.values.tolist(), ids.lengths.tolist()])
    path = cache_dir("states") / f"{key}.npy"
    with FileLock(path.with_suffix(".lock")):
        try:
            states = np.load(path, mmap_mode="c")
            path.touch()
            return Packed(torch.from_numpy(states), ids.lengths)
        except (OSError, ValueError, EOFError):
            packed = encoder.prepare(texts)
        with suppress(OSError):  # On a full disk the run goes on without the cache.
            if _make_room(path.parent, packed.values.nbytes):
                with atomic(path) as partial, partial.open("wb") as file:
                    np.save(file, packed.values.numpy())
        return packed


def _make_room(folder: Path, size: int) -> bool:
    """Drop the files used longest ago, to stay under `MOST_BYTES` and a quarter of the free disk."""
    files = sorted(folder.glob("*.npy"), key=lambda file: file.stat().st_mtime)
    used = sum(file.stat().st_size for file in files)
    limit = min(MOST_BYTES, (shutil.disk_usage(folder).free + used) // 4)
    while files and used + size > limit >= size:
        used -= files[0].stat().st_size
        files.pop(0).unlink()
    return size <= limit
