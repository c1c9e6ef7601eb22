"""Two-dimensional maps of the vectors, each grown from the last so that a film of them is steady."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from mist.experiments import records

SIDE = 1000  # coordinates are whole numbers from 0 to this


def flatten(vectors: np.ndarray, previous: np.ndarray | None = None) -> np.ndarray:
    """t-SNE of (N, d) vectors, started from the `previous` map if there is one: (N, 2)."""
    reduced = PCA(min(50, *vectors.shape), random_state=0).fit_transform(vectors)
    start = reduced[:, :2] if previous is None else previous - previous.mean(0)
    tsne = TSNE(
        init=1e-4 * start / start.std(),
        perplexity=min(30, (len(vectors) - 1) / 3),
        max_iter=500,
        random_state=0,
    )
    points = tsne.fit_transform(reduced)
    return np.rint(SIDE * (points - points.min(0)) / np.ptp(points, axis=0))


def next_map(vectors: np.ndarray, earlier: list[str]) -> str:
    """The packed map that follows the `earlier` ones."""
    return records.pack(flatten(vectors, read_map(earlier[-1]) if earlier else None))


def read_map(packed: str) -> np.ndarray:
    """The (N, 2) coordinates of a packed map."""
    return records.unpack(packed).reshape(-1, 2)
