"""One topic that holds most of the texts, beside small ones.

Centring takes away just what its texts share, and then they fall apart. So average linkage is asked
first, on the vectors as they are.
"""

from itertools import takewhile

import numpy as np
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import normalize

from mist.assign import centres_of, sample_rows
from mist.graph.linkage import average_linkage, cut

SAMPLE, MOST_CUTS = 1000, 60  # texts, and the clusters that their tree is cut into
APART = 2.75  # By the measure of `_apartness`, most sets of many topics are between 1 and 2.
FEWEST = 3  # texts make a topic, and fewer are strays
# The finest cut this near the best silhouette is taken: the best overlooks small topics.
SLACK = 0.2


def count_topics(vectors: np.ndarray) -> int | None:
    """The number of topics, if one of them is big."""
    some, cuts = _cuts(vectors)
    cuts = [clusters for clusters in cuts if _count(clusters) > 1]
    if not cuts:
        return None
    distances = np.maximum(1 - some @ some.T, 0)
    np.fill_diagonal(distances, 0)
    scores = np.array([silhouette_score(distances, c, metric="precomputed") for c in cuts])
    near_best = scores >= scores.max() - SLACK * abs(scores.max())
    return _count(cuts[np.flatnonzero(near_best)[-1]])


def find_topics(vectors: np.ndarray, k: int) -> np.ndarray | None:
    """Each text's topic, if there are `k` and one of them is big. Strays join the nearest."""
    some, cuts = _cuts(vectors)
    clusters = next((clusters for clusters in cuts if _count(clusters) >= k), None)
    if clusters is None or _apartness(some, _largest(clusters)) < APART:
        return None
    topics = np.argsort(-np.bincount(clusters), kind="stable")[:k]
    centres = normalize(centres_of(some, clusters, clusters.max() + 1)[topics])
    found, rows = (vectors @ centres.T).argmax(1), sample_rows(len(vectors), SAMPLE, 0)
    for number, topic in enumerate(topics):
        found[rows[clusters == topic]] = number
    return found


def _cuts(vectors: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """A sample, and the cuts of its tree, from coarse to fine, in which a big topic is whole."""
    some = normalize(vectors[sample_rows(len(vectors), SAMPLE, 0)])
    merges = average_linkage(some)
    every = (cut(merges, k) for k in range(2, min(MOST_CUTS, len(some) // FEWEST)))
    cuts = list(takewhile(lambda clusters: _largest(clusters).mean() > 1 / 2, every))
    if not cuts:
        return some, []
    # A few strays are far from everything, so a gap counts by how evenly it parts the texts.
    big = max(map(_largest, cuts), key=lambda big: _gap(some, big) * big.std())
    return some, cuts if _apartness(some, big) >= APART else []


def _largest(clusters: np.ndarray) -> np.ndarray:
    return clusters == np.bincount(clusters).argmax()


def _count(clusters: np.ndarray) -> int:
    return int((np.bincount(clusters) >= FEWEST).sum())


def _gap(vectors: np.ndarray, big: np.ndarray) -> float:
    """The mean cosine between two texts of `big`, less that between one of them and another."""
    centre = vectors[big].mean(0)
    inside = (big.sum() * centre @ centre - 1) / (big.sum() - 1)
    return float(inside - centre @ vectors[~big].mean(0))


def _apartness(vectors: np.ndarray, big: np.ndarray) -> float:
    """The gap over the largest variance inside `big`, which any topics within it would raise."""
    inside = np.linalg.norm(vectors[big] - vectors[big].mean(0), 2) ** 2 / (big.sum() - 1)
    return _gap(vectors, big) / max(float(inside), 1e-9)
