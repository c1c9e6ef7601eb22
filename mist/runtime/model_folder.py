"""A model's folder: `model.json`, and one safetensors file that it names.

Whoever writes and whenever they are killed, the folder holds one whole model.
"""

import json
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from mist.errors import InputError
from mist.runtime.storage import atomic

HEADER = "model.json"
TABLE = "table.safetensors"  # A table's model is this file alone.
PATIENCE = 300  # seconds that a writer waits for another
_ARRAYS = f"arrays-{'[0-9a-f]' * 8}.safetensors"

Header = dict[str, Any]
Arrays = dict[str, np.ndarray]


def holds_table(folder: str | os.PathLike[str]) -> bool:
    return (Path(folder).expanduser() / TABLE).exists()


def check_place(folder: str | os.PathLike[str], holds_model: Callable[[Path], object]) -> None:
    """Refuse a place that cannot be written, or that holds something other than such a model."""
    path = Path(folder).expanduser()
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot save in {folder}: {nearest} is no folder that can be written to.")
    # A first save that was killed may have left its arrays. One that ends just now has a model.
    if any(not file.match(_ARRAYS) for file in path.glob("[!.]*")) and not holds_model(path):
        raise InputError(f"{folder} holds other files. Save to a new or empty folder.")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other writers out of this folder. The holder may take the lock again."""
    lock = path.resolve() / ".lock"
    mode = (lock if lock.exists() else path).stat().st_mode & 0o666  # for all who may write here
    try:
        with FileLock(lock, timeout=PATIENCE, mode=mode, is_singleton=True):
            yield
    except Timeout:
        raise InputError(f"Another program is changing {path}. Try again when it ends.") from None


def read_header(path: Path) -> Header:
    """It is empty unless the folder holds the header of a model."""
    try:
        header = json.loads((path / HEADER).read_text(encoding="utf-8-sig"))
        return header if isinstance(header["format"], int) else {}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def read_arrays(path: Path, header: Header) -> Arrays:
    file = path / Path(header["arrays"]).name
    if file.exists() and not os.access(file, os.R_OK):
        raise InputError(f"You may not read {file}. Ask its owner to run: chmod a+r on it.")
    try:
        arrays = load_file(file)
    except (OSError, SafetensorError):
        raise InputError(f"{path} lacks a whole {file.name}. Copy it again.") from None
    matches = header.get("checksum") in (None, _checksum(arrays))  # Format 1 has none.
    if not matches or not any(map(np.any, arrays.values())):
        raise InputError(f"{file} is damaged: it is not as it was saved. Copy it again.")
    return arrays


def write(path: Path, header: Header, arrays: Arrays) -> None:
    """Replace the model in a folder that is `locked`. Its files keep their permissions."""
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    checksum = _checksum(arrays)
    new = f"arrays-{checksum:08x}.safetensors"
    named = read_header(path).get("arrays")
    old = next((file for file in path.glob(_ARRAYS) if file.name == named), path / HEADER)
    header = header | {"arrays": new, "checksum": checksum}
    text = json.dumps(header, indent=1, ensure_ascii=False, default=lambda value: value.tolist())
    # The list outlives a kill, so that the next writer can tell our leftovers from a user's files.
    ours = path / ".unfinished"
    with ours.open("a") as names:
        print(old.name, new, file=names)
    try:
        with atomic(path / HEADER) as new_header, atomic(path / new, old) as new_arrays:
            save_file(arrays, new_arrays)
            new_header.write_text(text, encoding="utf-8")
    finally:
        listed, named = ours.read_text().split(), read_header(path).get("arrays")
        for file in path.glob(_ARRAYS):
            if file.name in listed and file.name != named:
                file.unlink()
        ours.unlink()


def _checksum(arrays: Arrays) -> int:
    found = 0
    for name in sorted(arrays):
        found = zlib.crc32(arrays[name].tobytes(), found)
    return found
