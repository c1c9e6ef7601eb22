"""Where files live, how they are named by content, and how they are written without harm."""

import hashlib
import json
import os
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pooch

from mist.errors import InputError

BUNDLED = Path(__file__).parents[1] / "data"


def cache_dir(*parts: str) -> Path:
    """A folder of the cache, which `MIST_CACHE` moves. All that is in it can be made again."""
    root = os.environ.get("MIST_CACHE") or pooch.os_cache("mist-companion")
    folder = Path(root).expanduser().joinpath(*parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def fingerprint(value: object) -> str:
    """Sixteen hexadecimal digits that identify anything JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def check_model_folder(folder: str | os.PathLike[str], holds_model: Callable[[Path], bool]) -> None:
    """Refuse a place that cannot be written, or that holds something other than such a model."""
    path = Path(folder).expanduser()
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot save in {folder}: {nearest} is no folder that can be written to.")
    if any(path.glob("[!.]*")) and not holds_model(path):
        raise InputError(f"{folder} holds other files. Save to a new or empty folder.")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` only if the block succeeds.

    It lies in a hidden folder, which also catches the temporary files of the writer itself.
    """
    _clear_leftovers(path)
    folder = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    folder.mkdir()
    try:
        yield (partial := folder / "new")
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        # Some writers make a file private. An old file keeps its mode, and a new one gets the usual.
        with suppress(OSError):
            partial.chmod(path.stat().st_mode if path.exists() else folder.stat().st_mode & 0o666)
        partial.replace(path)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _clear_leftovers(path: Path) -> None:
    """Remove what killed writers left: of this file after ten seconds, of others after a day."""
    for left in path.parent.glob(f".*.{'[0-9a-f]' * 8}.partial"):
        patience = 10 if left.name.startswith(f".{path.name}.") else 24 * 3600
        with suppress(OSError):
            touched = max(part.stat().st_mtime for part in (left, *left.glob("*")))
            if time.time() - touched > patience:
                shutil.rmtree(left) if left.is_dir() else left.unlink()
