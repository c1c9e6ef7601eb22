import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from mist.fast.kmeans import _plus_plus, best_start
from mist.runtime.devices import choose_device


def blobs(seed, n=300):
    """They overlap, so that different starts end in different clusters."""
    return make_blobs(n, 8, centers=12, cluster_std=4, random_state=seed)[0] + 5


@given(st.integers(0, 999), st.integers(1, 15), st.integers(1, 4))
def test_it_finds_scikit_learns_clusters(seed, k, restarts):
    x = blobs(seed)
    theirs = KMeans(k, n_init=restarts, random_state=seed).fit(x)
    centres, clusters = best_start(torch.from_numpy(x), k, seed, restarts)
    assert adjusted_rand_score(clusters, theirs.labels_) == 1
    np.testing.assert_allclose(centres[clusters], theirs.cluster_centers_[theirs.labels_])


def test_each_start_is_scikit_learns():
    x, state = blobs(0), np.random.RandomState(7)
    theirs = [kmeans_plusplus(x, 9, random_state=state)[1] for _ in range(3)]
    np.testing.assert_array_equal(_plus_plus(torch.from_numpy(x), 9, 7, 3), theirs)


def test_more_clusters_than_distinct_vectors_leave_some_empty():
    centres, clusters = best_start(torch.eye(2).repeat(5, 1), 4, 0, 2)
    assert centres.isfinite().all()
    assert adjusted_rand_score(clusters, [0, 1] * 5) == 1


@pytest.mark.gpu
def test_single_precision_on_the_best_device_finds_them_too():
    x = blobs(1, 2000)
    _, clusters = best_start(torch.from_numpy(x).float().to(choose_device()), 12, 0, 10)
    theirs = KMeans(12, n_init=10, random_state=0).fit_predict(x)
    assert adjusted_rand_score(clusters.cpu(), theirs) > 0.99
