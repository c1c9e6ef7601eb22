"""The Almost Stochastic Order test (Dror et al. 2019), by which the paper stars its scores.

It gives what `deepsig.aso(..., seed=0)` gives, without that function's loop over single quantiles.
"""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

_LEVELS = np.arange(0.005, 1, 0.005)  # at which the two quantile functions are compared


def aso(better: ArrayLike, worse: ArrayLike, resamples: int = 250) -> float:
    """ε at a level of 0.05. Under 0.5, the scores in `better` are significantly so."""
    a, b = np.asarray(better, float), np.asarray(worse, float)
    ratios = []
    for seed in range(1, resamples + 1):
        draws = np.random.RandomState(seed).uniform(size=len(a) + len(b))
        ratios.append(_violation(_quantiles(a, draws[: len(a)]), _quantiles(b, draws[len(a) :])))
    return float(np.clip(_violation(a, b) + NormalDist().inv_cdf(0.95) * np.std(ratios), 0, 1))


def _quantiles(scores: np.ndarray, levels: np.ndarray) -> np.ndarray:
    return np.sort(scores)[np.ceil(len(scores) * levels).astype(int) - 1]


def _violation(a: np.ndarray, b: np.ndarray) -> float:
    """The share of the squared distance between the quantile functions at which `b` is higher."""
    gaps = _quantiles(b, _LEVELS) - _quantiles(a, _LEVELS)
    if not gaps.any():
        return 0.5
    # deepsig leaves the lowest level out of the numerator, and so do we, to get its numbers.
    return float(np.sum(np.maximum(gaps[1:], 0) ** 2) / np.sum(gaps**2))
