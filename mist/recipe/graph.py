"""The graph of each text's nearest neighbours, and what it says of a clustering with no labels.

Vectors have length one, so a dot product is a cosine. No n × n matrix is ever formed.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from scipy import sparse
from scipy.cluster import hierarchy
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from mist.assign import kmeans, sample_rows

NEIGHBOURS = 10
ROUNDS = 3  # of smoothing
MOST_NODES = 25_000  # The graph is of a sample past this size, so its cost stops growing.
BLOCK = 512  # rows of similarities held at a time
WARD_ROWS = 3000  # Ward's method is quadratic, so it gets a sample.
RUNS, LINKAGE_ROWS = 6, 4000  # the samples that linkage clusters, and their usual size
UNEVEN = 0.86  # Linkage takes over where a method that favours even sizes falls below this.
SEPARATE = 0.85  # the modularity above which clusters hardly touch
MOST_CHOSEN = 500  # clusters, when their number is not given


def nearest(queries: np.ndarray, vectors: np.ndarray, n: int) -> np.ndarray:
    """For each query, the rows of the `n` most similar vectors, the most similar first."""
    pool, found = torch.from_numpy(vectors), np.empty((len(queries), n), np.int64)
    for start in range(0, len(queries), BLOCK):
        block = torch.from_numpy(queries[start : start + BLOCK])
        found[start : start + BLOCK] = (block @ pool.T).topk(n).indices
    return found


def neighbour_graph(vectors: np.ndarray, neighbours: int = NEIGHBOURS) -> sparse.csr_array:
    """An edge from each text to itself and to its nearest neighbours."""
    found = nearest(vectors, vectors, min(neighbours + 1, len(vectors)))
    starts = np.arange(0, found.size + 1, found.shape[1])
    edges = np.ones(found.size, np.float32), found.ravel(), starts
    return sparse.csr_array(edges, shape=(len(vectors), len(vectors)))


def smooth(vectors: np.ndarray, graph: sparse.csr_array, rounds: int = ROUNDS) -> np.ndarray:
    """Replace each vector by the mean direction of its neighbourhood, several times over."""
    for _ in range(rounds):
        vectors = normalize(graph @ vectors)
    return vectors


def principal_axes(vectors: np.ndarray, n: int) -> np.ndarray:
    """The `n` directions that hold most of the vectors: (d, n)."""
    return np.ascontiguousarray(np.linalg.eigh(vectors.T @ vectors)[1][:, -n:])


def modularity(graph: sparse.csr_array, clusters: np.ndarray) -> float:
    """The share of edges that stay inside a cluster, less what chance would keep inside."""
    sources, targets = (clusters[ends] for ends in graph.nonzero())
    out, into = (np.bincount(ends, minlength=clusters.max() + 1) for ends in (sources, targets))
    return float(np.mean(sources == targets) - out @ into / len(sources) ** 2)


def evenness(clusters: np.ndarray) -> float:
    """1 if the clusters are all of one size, and near 0 if one of many holds nearly everything."""
    shares = np.unique(clusters, return_counts=True)[1] / len(clusters)
    return float(np.exp(-shares @ np.log(shares)) / len(shares))


def average_linkage(vectors: np.ndarray, counts: np.ndarray | None = None) -> np.ndarray:
    """The merges of average linkage by cosine, best first, each as a row from either side.

    The mean cosine between two clusters is the dot product of their mean vectors, so a cluster
    needs only that mean. Any two that are each other's nearest can merge at once. `counts` says how
    many texts each vector stands for.
    """
    means, members = vectors.copy(), np.arange(len(vectors))
    sizes = np.ones(len(vectors)) if counts is None else counts.astype(float)
    partner, cosine = np.full(len(vectors), -1), np.zeros(len(vectors))
    merges = [np.empty((0, 3))]
    while len(means) > 1:
        unknown, places = np.flatnonzero(partner < 0), np.arange(len(means))
        for rows in np.split(unknown, range(BLOCK, len(unknown), BLOCK)):
            similar = means[rows] @ means.T
            similar[np.arange(len(rows)), rows] = -np.inf
            partner[rows], cosine[rows] = similar.argmax(1), similar.max(1)
        a = np.flatnonzero((partner[partner] == places) & (places < partner))
        a = a if len(a) else cosine.argmax(0, keepdims=True)  # Ties can leave no mutual pair.
        b = partner[a]
        merges.append(np.column_stack([cosine[a], members[a], members[b]]))
        share = (sizes[b] / (sizes[a] + sizes[b]))[:, None]
        means[a] += share * (means[b] - means[a])
        sizes[a] += sizes[b]
        changed, kept = np.isin(places, [a, b]), ~np.isin(places, b)
        partner = np.where(changed | changed[partner], -1, (np.cumsum(kept) - 1)[partner])[kept]
        means, sizes, members, cosine = means[kept], sizes[kept], members[kept], cosine[kept]
    found = np.concatenate(merges)
    return found[np.argsort(-found[:, 0], kind="stable"), 1:].astype(int)


def cut(merges: np.ndarray, n_clusters: int) -> np.ndarray:
    """The clusters that stand when all but the last `n_clusters - 1` merges are made."""
    n = len(merges) + 1
    made = sparse.coo_array((np.ones(n - n_clusters), merges[: n - n_clusters].T), shape=(n, n))
    return sparse.csgraph.connected_components(made, directed=False)[1]


def centres_of(vectors: np.ndarray, clusters: np.ndarray, n_clusters: int) -> np.ndarray:
    """Each cluster's mean vector."""
    n = len(clusters)
    members = sparse.csr_array((np.ones(n, np.float32), (clusters, np.arange(n))), (n_clusters, n))
    return (members @ vectors) / np.maximum(members.sum(1), 1)[:, None]


def consensus_linkage(views: Sequence[np.ndarray], n_clusters: int, seed: int) -> np.ndarray:
    """What average linkage finds in most of several samples, drawn from the views in turn.

    One run spends clusters on stray texts, and an early chance merge is never undone. So each text
    becomes the mean of its clusters' centres over the runs, and linkage clusters those.
    """
    n = len(views[0])
    size = max(min(int(0.8 * n), max(LINKAGE_ROWS, 10 * n_clusters)), n_clusters)
    found = np.empty((RUNS, n), np.int64)
    for run, clusters in enumerate(found):
        vectors, rows = views[run % len(views)], sample_rows(n, size, seed * RUNS + run)
        of_sample = cut(average_linkage(vectors[rows]), n_clusters)
        clusters[:] = of_sample[nearest(vectors, vectors[rows], 1)[:, 0]]
        clusters[rows] = of_sample
    _, first, kinds, counts = np.unique(found, True, True, True, axis=1)
    centres = sum(centres_of(views[0], clusters, n_clusters)[clusters[first]] for clusters in found)
    return cut(average_linkage(normalize(centres), counts), n_clusters)[kinds.ravel()]


def ward_kmeans(vectors: np.ndarray, n_clusters: int, seed: int, restarts: int = 5) -> np.ndarray:
    """k-means, started from Ward's clusters of a sample, which beats random starts on blobs."""
    vectors = vectors @ principal_axes(vectors, max(64, n_clusters))
    if n_clusters > WARD_ROWS / 3:
        return kmeans(vectors, n_clusters, seed, 1).labels_

    def once(restart: int) -> KMeans:
        some = vectors[sample_rows(len(vectors), WARD_ROWS, seed * restarts + restart)]
        start = hierarchy.fcluster(hierarchy.ward(some), n_clusters, "maxclust") - 1
        return kmeans(vectors, n_clusters, seed, 1, centres_of(some, start, n_clusters))

    tries = map(once, range(restarts if len(vectors) > WARD_ROWS else 1))
    return min(tries, key=lambda fitted: fitted.inertia_).labels_


def choose_k(vectors: np.ndarray, seed: int = 0, slack: float = 0.005) -> int:
    """A number of clusters, with no labels: the most whose modularity is near the best.

    Modularity is flat around its peak and overlooks small clusters, hence the most.
    """
    vectors = normalize(vectors[sample_rows(len(vectors), MOST_NODES, seed)])
    n = len(vectors)
    if n < 4:
        return 2
    vectors = normalize(vectors - vectors.mean(0))
    graph = neighbour_graph(vectors, max(neighbours_for(n**0.5 * 2), 1))
    smoothed = smooth(vectors, graph)
    smoothed = normalize(smoothed @ principal_axes(smoothed, 128))
    some = smoothed[sample_rows(n, WARD_ROWS, seed)]
    tree, closest = hierarchy.ward(some), nearest(smoothed, some, 1)[:, 0]
    ks = np.unique(np.geomspace(2, min(n // 2, MOST_CHOSEN), 200).round().astype(int))

    def most(clusters_at: Callable[[int], np.ndarray]) -> tuple[float, np.ndarray]:
        found = np.array([modularity(graph, clusters_at(k)) for k in ks])
        return found.max(), clusters_at(ks[found >= found.max() - slack].max())

    peak, clusters = most(lambda k: hierarchy.fcluster(tree, k, "maxclust")[closest])
    # Ward's method leaves no room for small clusters. Linkage does, but where clusters overlap it
    # takes every stray text for one.
    if evenness(clusters) < UNEVEN and peak > SEPARATE:
        _, clusters = most(partial(cut, average_linkage(smoothed)))
    return max(len(np.unique(clusters)), 2)


def sample_of_clusters(clusters: np.ndarray, size: int, seed: int) -> np.ndarray:
    """A random sample of the rows, and the first row of every cluster that the sample misses."""
    rows = sample_rows(len(clusters), size, seed)
    present, first = np.unique(clusters, return_index=True)
    return np.union1d(rows, first[~np.isin(present, clusters[rows])])


def neighbours_for(cluster_size: float) -> int:
    """Ten neighbours, or fewer where clusters are so small that ten would reach past them."""
    return int(min(NEIGHBOURS, cluster_size / 2.5))
