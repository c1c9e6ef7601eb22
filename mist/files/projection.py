"""A quick two-dimensional map of many vectors."""

import numpy as np

_LANDMARKS = 1200  # t-SNE takes a few seconds for these


def spread_sample(clusters: np.ndarray, size: int) -> np.ndarray:
    """Positions of up to `size` rows at random, with one of every cluster first.

    A smaller sample is the start of a larger one.
    """
    order = np.random.default_rng(0).permutation(len(clusters))
    firsts = np.unique(clusters[order], return_index=True)[1]
    return np.concatenate([order[firsts], np.delete(order, firsts)])[:size]


def project(vectors: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """(N, d) to (N, 2) within the unit square.

    t-SNE places a sample, and every other point goes beside the most similar point of that sample.
    """
    from sklearn.manifold import TSNE
    from sklearn.preprocessing import normalize

    vectors = normalize(vectors - vectors.mean(axis=0))
    chosen = spread_sample(clusters, _LANDMARKS)
    landmarks, rng = vectors[chosen], np.random.default_rng(0)
    if len(chosen) < 10 or not vectors.any():  # too few for t-SNE: take the principal axes
        left, lengths, _ = np.linalg.svd(landmarks, full_matrices=False)
        placed = np.pad(left * lengths, ((0, 0), (0, 2)))[:, :2]
    else:
        perplexity = min(30, len(chosen) / 5)
        tsne = TSNE(perplexity=perplexity, max_iter=500, angle=0.7, random_state=0)
        placed = tsne.fit_transform(landmarks)
    placed = (placed - placed.min(axis=0)) / (np.ptp(placed, axis=0) + 1e-9)
    points = placed[(vectors @ landmarks.T).argmax(axis=1)]
    points = points + rng.normal(scale=0.008, size=points.shape)
    points[chosen] = placed
    return points.clip(0, 1)
