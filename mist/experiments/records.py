"""Records: small JSON files, each named by a hash of all that decides its result."""

import base64
import json
import os
import time
import zlib
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mist.errors import InputError
from mist.runtime.machine import hardware
from mist.runtime.storage import atomic, cache_dir, fingerprint

FORMAT = 1
LIBRARIES = ("mist-companion", "numpy", "scikit-learn", "torch", "transformers")

Record = dict[str, Any]


def results_dir() -> Path:
    """`MIST_RESULTS`, else the checkout's `results/`, else a folder of the cache."""
    if named := os.environ.get("MIST_RESULTS"):
        return Path(named).expanduser()
    for root in (Path(__file__).parents[2], Path.cwd(), Path.cwd().parent):
        if (root / "results").is_dir() and (root / "notebooks").is_dir():
            return root / "results"
    return cache_dir("results")


def building_book() -> bool:
    """Whether this is the book's build, in which a missing record is a gap and is not computed."""
    return bool(os.environ.get("MIST_BOOK"))


def path_of(kind: str, prefix: str, inputs: dict[str, Any]) -> Path:
    """Where the record of these inputs is, or will be."""
    return results_dir() / kind / f"{prefix}-{fingerprint(inputs)[:10]}.json"


def make(kind: str, inputs: dict[str, Any], results: dict[str, Any], seconds: float) -> Record:
    """A record of work that was just done on this machine."""
    return {
        "format": FORMAT,
        "kind": kind,
        "inputs": inputs,
        "hardware": hardware(),
        "libraries": {name: metadata.version(name) for name in LIBRARIES},
        "seconds": round(seconds, 2),
        **results,
    }


def write(path: Path, record: Record) -> None:
    """Write atomically, a field to a line."""
    fields = (
        f"{json.dumps(key)}: {json.dumps(value, allow_nan=False, separators=(',', ':'))}"
        for key, value in record.items()
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic(path) as partial:
        partial.write_text("{\n" + ",\n".join(fields) + "\n}\n", encoding="utf-8")


def read(path: Path) -> Record | None:
    """The record at `path`, or None if there is none."""
    if not path.exists():
        return None
    try:
        record: Record = json.loads(path.read_text(encoding="utf-8-sig"))
        newer = record["format"] > FORMAT
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is not a whole record. Restore it, or delete it.") from None
    if newer:
        raise InputError(f"{path} has record format {record['format']}. Upgrade mist-companion.")
    return record


def recorded(
    kind: str,
    prefix: str,
    inputs: dict[str, Any],
    compute: Callable[[], dict[str, Any]],
    rerun: bool = False,
) -> tuple[Record | None, Record | None]:
    """The stored record of `inputs`, and a fresh one if `rerun` is set and one was stored.

    A missing record is computed and stored, except in the book's build, where it is None.
    A stored one is never overwritten.
    """
    path = path_of(kind, prefix, inputs)
    stored = read(path)
    if building_book() or (stored and not rerun):
        return stored, None
    start = time.perf_counter()
    fresh = make(kind, inputs, compute(), time.perf_counter() - start)
    if stored:
        return stored, fresh
    write(path, fresh)
    return fresh, None


def pack(values: ArrayLike) -> str:
    """Whole numbers as text: little-endian int32, zlib, Base64."""
    return base64.b64encode(zlib.compress(np.asarray(values, dtype="<i4").tobytes(), 9)).decode()


def unpack(text: str) -> np.ndarray:
    """The flat array that `pack` was given."""
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype="<i4").astype(np.int64)
