"""k-means and row sampling, as every method here uses them."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits


def kmeans(
    vectors: np.ndarray, n_clusters: int, seed: int, restarts: int, start: np.ndarray | None = None
) -> KMeans:
    """scikit-learn's k-means. On more than one thread its sums would differ from run to run."""
    with threadpool_limits(1, "openmp"), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # callers report empty clusters
        init = "k-means++" if start is None else start
        model = KMeans(n_clusters, init=init, n_init=restarts, random_state=seed)
        # In fp32, k-means++ would convert the vectors anew for every centre, which is slower.
        return model.fit(vectors.astype(float))


def sample_rows(n: int, size: int, seed: int) -> np.ndarray:
    """At most `size` of the numbers below `n`, drawn at random and put in order."""
    return np.sort(np.random.default_rng(seed).permutation(n)[:size])
