import math

import oracle
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mist import objectives

seeds, sizes = st.integers(0, 10**6), st.integers(2, 5)


def vectors(seed, *counts):
    generator = torch.Generator().manual_seed(seed)
    return [torch.randn(n, 3, generator=generator).double().requires_grad_() for n in counts]


def assert_alike(ours, theirs, inputs):
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(
        torch.autograd.grad(ours, inputs), torch.autograd.grad(theirs, inputs)
    )


@given(seeds, sizes)
def test_sequence_term_matches_the_loop(seed, n):
    a, b = vectors(seed, n, n)
    assert_alike(objectives.sequence_mi(a, b), oracle.sequence(a, b), [a, b])


@given(seeds, st.lists(st.integers(1, 4), min_size=2, max_size=4))
def test_token_term_matches_the_loop(seed, lengths):
    texts = vectors(seed, *lengths)
    owners = torch.repeat_interleave(torch.tensor(lengths))
    ours = objectives.token_mi(torch.stack([t.mean(0) for t in texts]), torch.cat(texts), owners)
    assert_alike(ours, oracle.token(texts), texts)


@given(seeds, sizes, sizes)
def test_cluster_term_matches_the_loop_whose_target_has_no_gradient(seed, n, k):
    g, mu = vectors(seed, n, k)
    ours = objectives.cluster_loss(objectives.soft_assignment(g, mu))
    assert_alike(ours, oracle.cluster(g, mu), [g, mu])


@given(seeds, st.floats(0.5, 5))
def test_soft_assignment_at_any_alpha(seed, alpha):
    g, mu = vectors(seed, 3, 4)
    expected = torch.stack([torch.stack(row) for row in oracle.assignments(g, mu, alpha)])
    torch.testing.assert_close(objectives.soft_assignment(g, mu, alpha), expected)


@given(seeds, sizes)
def test_contrastive_term_matches_the_loop(seed, n):
    a, b = vectors(seed, n, n)
    assert_alike(objectives.nt_xent(a, b), oracle.contrastive(a, b), [a, b])


def test_worked_example():
    # Kernels: 1 and 1/10 for the first text, 1/2 and 1/5 for the second.
    q = objectives.soft_assignment(torch.tensor([[0.0], [1.0]]), torch.tensor([[0.0], [3.0]]))
    torch.testing.assert_close(q, torch.tensor([[10 / 11, 1 / 11], [5 / 7, 2 / 7]]))
    # The clusters' totals are 125/77 and 29/77.
    assert objectives.target_distribution(q)[1, 0] == pytest.approx(
        (25 / 125) / (25 / 125 + 4 / 29)
    )
    zeros = torch.zeros(3, 2)
    assert objectives.sequence_mi(zeros, zeros) == pytest.approx(-2 * math.log(2))


@pytest.mark.parametrize(
    ("tokens", "lam"),
    [(2, 0), (12.6, 0), (14.9, 0), (15.1, 0.1), (24.7, 0.1), (26.5, 0.2), (60, 0.5)],
)
def test_adaptive_lambda(tokens, lam):
    assert objectives.adaptive_lambda(tokens) == lam


def test_bound_stays_finite_for_huge_dot_products():
    far = 1e3 * torch.eye(2)
    assert objectives.sequence_mi(far, -far).isfinite()
