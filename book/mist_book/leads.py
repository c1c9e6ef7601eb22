"""The shapes that a claim takes: a lead on the mean, on most datasets, or on every dataset."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, Literal

import pandas as pd

from mist.experiments.effects import ALPHA, NO_RUNS, Difference, Effect, Scores, effect
from mist.experiments.rounding import half_up

Place = tuple[str, str]  # a dataset and a metric
Evidence = dict[str, dict[Place, dict[Any, float]]]  # by a method's key, a place, and a seed
Finding = tuple[Effect, str]  # and what was measured, as a sentence


def at_least(count: int, cases: Sequence[Sequence[Scores]]) -> Effect:
    """The lead that `count` of the cases reach. A case is a method's scores and then its rivals'.

    The lead in a case is that over its best rival. The result is above zero just when the method
    is ahead in `count` cases, so it tests "on most datasets" and "on every dataset". The interval
    inverts the partial conjunction test of Benjamini and Heller (2008), with Simes' correction.
    """
    leads = [[Difference(first, rival) for rival in rivals] for first, *rivals in cases]
    seeds = min((lead.seeds for case in leads for lead in case), default=0)
    if not seeds:
        return NO_RUNS

    def lows(tail: float) -> list[float]:
        ends = [min(lead.mean - lead.margin(tail) for lead in case) for case in leads]
        return sorted(ends, reverse=True)

    def highs(tail: float) -> list[float]:
        ends = [min(lead.mean + lead.margin(tail / len(case)) for lead in case) for case in leads]
        return sorted(ends)

    # With several cases, the two ends are at risk in different situations, so each may take
    # nearly all of ALPHA. With one case, each takes half.
    risk = ALPHA * len(cases) / (len(cases) + 1)
    rest = len(cases) - count + 1  # so many cases without a lead would rule the claim out
    low = max(lows(risk * (j + 1) / rest)[count - 1 + j] for j in range(rest))
    high = min(highs(risk * (j + 1) / count)[rest - 1 + j] for j in range(count))
    mean = sorted(min(lead.mean for lead in case) for case in leads)[-count]
    return Effect(mean, low, high, seeds)


@dataclass(frozen=True)
class Lead:
    """The test that `first` beats each of those `rivals` that the evidence lists."""

    first: str
    rivals: tuple[str, ...]
    on: Literal["mean", "most", "every"]
    datasets: tuple[str, ...]
    metrics: tuple[str, ...] = ("acc",)
    allowance: float = 0  # points by which `first` may trail, for a claim that it is no worse

    @property
    def places(self) -> list[Place]:
        return [(dataset, metric) for dataset in self.datasets for metric in self.metrics]

    def __call__(self, evidence: Evidence) -> Finding:
        names = [self.first, *(name for name in self.rivals if name in evidence)]
        if len(names) == 1:
            return NO_RUNS, ""
        cases = [[_by_seed(evidence, name, [place]) for name in names] for place in self.places]
        leads = [min(effect(ours, rival).mean for rival in rest) for ours, *rest in cases]
        ahead = sum(half_up(lead) > 0 for lead in leads)  # What rounds to 0.0 is a tie.
        tally = f"it is ahead in {ahead} of {len(cases)} cases, and " if len(cases) > 1 else ""
        if self.on == "every":
            count = len(cases)
            what = "its smallest lead"
        elif self.on == "most":
            count = len(cases) // 2 + 1
            what = "its middle lead"
        else:
            first, *others = (_by_seed(evidence, name, self.places) for name in names)
            cases = [[first, other] for other in others]
            count = len(cases)
            what = "its mean lead over the best rival" if count > 1 else "its mean lead"
        found = replace(at_least(count, cases), threshold=-self.allowance)
        return found, f"{tally}{what} is {found}"

    def duels(self, evidence: Evidence) -> pd.DataFrame:
        """The scores behind the finding: for each place and for their mean, against each rival."""
        groups = {place: [place] for place in self.places}
        if self.on == "mean" and len(groups) > 1:
            groups["Mean", self.metrics[0]] = self.places
        rows = []
        for (dataset, metric), places in groups.items():
            for rival in filter(evidence.__contains__, self.rivals):
                both = [_by_seed(evidence, name, places) for name in (self.first, rival)]
                ours, theirs = pd.DataFrame(both, dtype=float).dropna(axis=1).mean(axis=1)
                rows.append((dataset, metric, rival, ours, theirs, ours - theirs))
        return pd.DataFrame(rows, columns=["dataset", "metric", "rival", "ours", "theirs", "lead"])


def _by_seed(evidence: Evidence, name: str, places: list[Place]) -> dict[Any, float]:
    """For each seed that was run in all these places, its mean score."""
    runs = [evidence.get(name, {}).get(place, {}) for place in places]
    seeds = set(runs[0]).intersection(*runs)
    return {seed: fmean([run[seed] for run in runs]) for seed in seeds}
