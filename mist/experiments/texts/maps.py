"""Two-dimensional maps of the vectors, each grown from the last so that a film of them is steady."""

import numpy as np

from mist.experiments import records

SIDE = 1000  # coordinates are whole numbers from 0 to this


def flatten(vectors: np.ndarray, previous: np.ndarray | None = None) -> np.ndarray:
    """t-SNE of (N, d) vectors in whole numbers, started from the `previous` map if there is one."""
    from mist.files import projection  # A page that only reads maps need not load this.

    return np.rint(projection.flatten(vectors, previous, SIDE))


def next_map(vectors: np.ndarray, earlier: list[str]) -> str:
    """The packed map that follows the `earlier` ones."""
    return records.pack(flatten(vectors, read_map(earlier[-1]) if earlier else None))


def read_map(packed: str) -> np.ndarray:
    """The (N, 2) coordinates of a packed map."""
    return records.unpack(packed).reshape(-1, 2)
