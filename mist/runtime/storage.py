"""Where files live, how they are named by content, and how they are written without harm."""

import hashlib
import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pooch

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


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` only if the block succeeds."""
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
