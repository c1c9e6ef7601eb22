"""How much one method leads another, and how sure the seeds make us of it.

An interval covers the luck of the seeds on the datasets at hand. It says nothing of other datasets.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import inf, nan, sqrt
from statistics import fmean, variance

import pandas as pd
from scipy import stats

from mist.errors import InputError, check_count

ALPHA = 0.05  # how often an interval may miss the true lead
SUPPORTED, NOT_SEEN, INCONCLUSIVE = "supported", "not seen", "inconclusive"

Scores = pd.Series | Sequence[float]  # indexed by seed; a list counts its seeds from 0


@dataclass(frozen=True)
class Effect:
    """A lead, and its 95% interval. With too few seeds the interval has no ends."""

    mean: float
    low: float
    high: float
    seeds: int

    @property
    def verdict(self) -> str:
        """On the claim that the lead is above zero. An exact tie decides nothing."""
        if self.low > 0:
            return SUPPORTED
        return NOT_SEEN if self.high < 0 else INCONCLUSIVE

    def __str__(self) -> str:
        if not self.seeds:
            return "no runs"
        if self.high - self.low == inf:
            return f"{self.mean:+.1f} ({'one seed' if self.seeds == 1 else 'too few seeds'})"
        return f"{self.mean:+.1f} ({self.low:+.1f} to {self.high:+.1f})"


def effect(a: Scores, b: Scores, comparisons: int = 1) -> Effect:
    """The lead of `a` over `b`, with Student's interval.

    If one's seeds are all among the other's, those runs are paired and the rest are left out.
    Otherwise the interval is Welch's. `comparisons` is how many such intervals are read together:
    each is widened so that all hold at once (Bonferroni).
    """
    check_count("comparisons", comparisons, 1)
    tail = ALPHA / 2 / comparisons
    return _interval(a, b, tail, tail)


def at_least(count: int, pairs: Sequence[tuple[Scores, Scores]]) -> Effect:
    """The lead that `count` of the pairs reach, which is their `count`-th largest.

    It is above zero exactly when the first method leads in that many pairs, so it tests a claim
    about most datasets, every dataset or every rival. This is a partial conjunction test.
    """
    n = len(pairs)
    # The two ends are at risk in different cases, so each may spend nearly all of ALPHA. It shares
    # that among the pairs of which a single one, by luck, could carry it past the true lead.
    risk = ALPHA * n / (n + 1)
    each = [_interval(a, b, risk / (n - count + 1), risk / count) for a, b in pairs]
    seeds = min(found.seeds for found in each)
    if not seeds:
        return Effect(nan, -inf, inf, 0)
    mean = sorted(found.mean for found in each)[-count]
    low = sorted(found.low for found in each)[-count]
    high = sorted(found.high for found in each)[-count]
    return Effect(mean, low, high, seeds)


def _interval(a: Scores, b: Scores, low_tail: float, high_tail: float) -> Effect:
    first, second = _by_seed(a), _by_seed(b)
    seeds = min(len(first), len(second))
    if not seeds:
        return Effect(nan, -inf, inf, 0)
    shared = first.keys() & second.keys()
    if len(shared) == seeds:
        samples = [[first[seed] - second[seed] for seed in shared]]
    else:
        samples = [list(first.values()), [-score for score in second.values()]]
    mean = round(sum(map(fmean, samples)), 9)  # Rounding errors must not break a tie.
    low = mean - _margin(samples, low_tail)
    return Effect(mean, low, mean + _margin(samples, high_tail), seeds)


def _margin(samples: list[list[float]], tail: float) -> float:
    """How far the sum of the samples' means errs to one side, with the chance `tail`."""
    seeds = min(map(len, samples))
    if seeds == 1:
        return inf
    squares = {i: variance(sample) / len(sample) for i, sample in enumerate(samples)}
    error = sqrt(sum(squares.values()))
    if error < 1e-9:
        # Scores are counts, so equal methods can repeat one lead: 1 time in 4 a seed, at most.
        return 0 if 0.25**seeds <= tail else inf
    freedom = error**4 / sum(square**2 / (len(samples[i]) - 1) for i, square in squares.items())
    return error * _student(tail, round(freedom, 9))


@cache
def _student(tail: float, freedom: float) -> float:
    return float(stats.t.isf(tail, freedom))


def _by_seed(scores: Scores) -> dict[int, float]:
    series = scores if isinstance(scores, pd.Series) else pd.Series(scores)
    if not series.index.is_unique:
        raise InputError("A seed has several scores. Pick one dataset, or take each seed's mean.")
    return {seed: float(score) for seed, score in series.items() if pd.notna(score)}
