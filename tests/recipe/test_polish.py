"""The consensus of linkage, and the polish after it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.cluster import hierarchy
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from mist.graph.linkage import average_linkage, cut
from mist.graph.neighbours import neighbour_graph
from mist.recipe import polish
from mist.recipe.steps import consensus_linkage


def random_case(seed, n, k):
    rng = np.random.default_rng(seed)
    points = normalize(rng.normal(size=(n, 6))).astype(np.float32)
    texts = [" ".join(f"w{word}" for word in rng.integers(0, 15, rng.integers(6))) for _ in points]
    return points, neighbour_graph(points, 2), texts, rng.permutation(n) % k


def slow_scores(row, points, edges, texts, clusters):
    """One text's score for each cluster, with that text taken out of the collection."""
    bags = [set(text.split()) for text in texts]
    uses = {word: sum(word in bag for bag in bags) for bag in bags for word in bag}
    bags = [{word for word in bag if uses[word] > 1} for bag in bags]
    links = (edges + edges.T).toarray()[row] * (np.arange(len(texts)) != row)
    for cluster in range(clusters.max() + 1):
        others = [i for i in np.flatnonzero(clusters == cluster) if i != row]
        cosine = normalize([points[others].sum(0)])[0] @ points[row]
        likely = 0
        for word in bags[row]:
            prior = polish.PRIOR * uses[word] / sum(map(len, bags))
            seen, total = sum(word in bags[i] for i in others), sum(len(bags[i]) for i in others)
            likely += np.log((seen + prior) / (total + polish.PRIOR))
        yield (
            polish.CENTRE * cosine
            + polish.WORDS * likely / max(len(bags[row]), 1) ** 0.5
            + polish.NEIGHBOURS * links[others].sum() / links.sum()
            + np.log(np.sum(clusters == cluster))
        )


@given(st.integers(0, 10**6), st.integers(5, 20), st.integers(2, 5))
def test_the_scores_are_those_of_a_loop_that_leaves_each_text_out(seed, n, k):
    points, edges, texts, clusters = random_case(seed, n, k)
    slow = np.array([list(slow_scores(row, points, edges, texts, clusters)) for row in range(n)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(polish, "BLOCK", 7)
        best, fit = polish.best_clusters(points, edges, polish.shared_words(texts), clusters)
    np.testing.assert_allclose(slow[range(n), best], slow.max(1), atol=1e-2)
    np.testing.assert_allclose(fit, slow[range(n), clusters] - slow.max(1), atol=1e-2)


@given(st.integers(0, 10**6), st.integers(3, 20), st.data())
def test_no_cluster_is_emptied(seed, n, data):
    k = data.draw(st.integers(2, n))
    points, edges, texts, clusters = random_case(seed, n, k)
    polished = polish.polish(points, edges, polish.shared_words(texts), clusters, seed)
    assert sorted(set(polished)) == list(range(k))


def test_misplaced_texts_go_home():
    labels = np.arange(300) % 3
    noise = np.random.default_rng(0).normal(0, 0.1, (300, 8))
    points = normalize(np.eye(8)[labels] + noise).astype(np.float32)
    start = np.where(np.arange(300) < 60, (labels + 1) % 3, labels)
    words = polish.shared_words([""] * 300)
    assert np.array_equal(polish.polish(points, neighbour_graph(points), words, start, 0), labels)


def test_words_count_whatever_their_case_and_only_if_two_texts_use_them():
    words = polish.shared_words(["Top up, top UP", "top card", "lonely"])
    assert isinstance(words, sparse.csr_array)
    assert words.toarray().tolist() == [[1], [1], [0]]


@given(st.integers(0, 10**6), st.integers(2, 20), st.data())
def test_linkage_with_counts_is_scipys_on_repeated_rows(seed, n, data):
    rng = np.random.default_rng(seed)
    points, counts = normalize(rng.normal(size=(n, 5))), rng.integers(1, 6, n)
    k = data.draw(st.integers(1, n))
    tree = hierarchy.linkage(np.repeat(points, counts, 0), "average", "cosine")
    ours = np.repeat(cut(average_linkage(points, counts), k), counts)
    assert adjusted_rand_score(hierarchy.fcluster(tree, k, "maxclust"), ours) == 1


def test_the_consensus_spends_no_cluster_on_a_stray_text(monkeypatch):
    monkeypatch.setattr("mist.recipe.steps.LINKAGE_ROWS", 60)
    labels = np.arange(600) % 3
    noise = np.random.default_rng(0).normal(0, 0.05, (600, 8))
    points = normalize(np.eye(8)[labels] + noise + 0.5 * np.eye(8)[3]).astype(np.float32)
    points[0] = np.eye(8)[7]
    once = cut(average_linkage(points), 3)
    assert adjusted_rand_score(labels[1:], once[1:]) < 0.6
    assert adjusted_rand_score(labels[1:], consensus_linkage([points], 3, 0)[1:]) == 1
