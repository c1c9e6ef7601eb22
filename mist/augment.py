"""Augmented copies of texts: seeded, cached and resumable."""

import json
import lzma
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from mist.errors import check_choice
from mist.fast.substitution import Edit, FastSubstituter, NlpaugSubstituter, apply
from mist.runtime.progress import progress
from mist.runtime.storage import BUNDLED, atomic, cache_dir, fingerprint
from mist.settings import parse_augmenter

BACKENDS: dict[str, type] = {"fast": FastSubstituter, "nlpaug": NlpaugSubstituter}
REVISION = 1  # of the substitution rule and of its files
CHUNK = 512  # texts between two saves


def augment(
    texts: Sequence[str],
    augmenter: str = "bert20",
    seed: int = 0,
    backend: str = "fast",
    device: str = "auto",
) -> list[str]:
    """One augmented copy of each text, in order.

    `augmenter` is bert, roberta or distilbert, and the percentage of tokens to replace. The
    package ships the substitutions that the book uses, so those need no language model.
    """
    model, rate = parse_augmenter(augmenter)
    check_choice("back end", backend, BACKENDS)
    substituter = cache(lambda: BACKENDS[backend](model, rate, device))
    file_of = partial(edits_file, augmenter=augmenter, seed=seed, backend=backend)
    if not (edits := _read(whole := file_of(texts))):
        parts = [texts[start : start + CHUNK] for start in range(0, len(texts), CHUNK)]
        for part in progress(parts, f"Augmenting with {augmenter}"):
            edits += _read(file_of(part)) or _write(file_of(part), substituter()(part, seed))
        _write(whole, edits)
    return [apply(text, found) for text, found in zip(texts, edits, strict=True)]


def edits_file(texts: Sequence[str], augmenter: str, seed: int, backend: str = "fast") -> Path:
    """The file of these texts' edits, shipped or cached. It holds places and new words."""
    name = f"{augmenter}-{fingerprint([REVISION, backend, seed, list(texts)])}.json.xz"
    shipped = BUNDLED / "substitutions" / name
    return shipped if shipped.exists() else cache_dir("substitutions") / name


def _read(path: Path) -> list[list[Edit]]:
    try:
        return json.loads(lzma.decompress(path.read_bytes()))
    except (FileNotFoundError, lzma.LZMAError):
        return []


def _write(path: Path, edits: list[list[Edit]]) -> list[list[Edit]]:
    with atomic(path) as file:
        file.write_bytes(lzma.compress(json.dumps(edits, separators=(",", ":")).encode()))
    return edits
