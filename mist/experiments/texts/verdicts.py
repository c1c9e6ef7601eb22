"""A verdict on each of the MIST paper's claims, computed from the records by one rule."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mist.experiments.data import title_of
from mist.experiments.published import published
from mist.experiments.results import Results, collect
from mist.experiments.texts.plans import ALL, GRID

RULE = """\
1. Scores are ACC at the last step, averaged over seeds. A score's **spread** is its standard
   deviation over seeds. A score with one seed borrows the spread of the same method on the same
   dataset in Table 1. The spread of a mean over datasets is the root of the summed squares of
   theirs, divided by their number.
2. A score **wins** against another if it is higher by more than the larger of their two spreads,
   **loses** if it is lower by more than that, and otherwise ties. Against several rivals it wins
   only if it wins against each, and loses if it loses against any.
3. A claim about *most* cases **holds** if it wins more than half of them, and a claim about *every*
   case if it wins all. Otherwise it **holds in part** if it has more wins than losses, and **does
   not hold** if it has losses and no more wins than that. With only ties we **cannot tell**. A claim
   that lacks any of its runs is not judged.
4. A claim with several parts gets their verdict if they agree, and otherwise holds in part if one
   of them holds at least in part. If none does, it does not hold."""

HOLDS, IN_PART, FAILS, UNKNOWN = "holds", "holds in part", "does not hold", "cannot tell"
NOT_RUN = "not run yet"
CLAIMS = {
    "a": "MIST beats the untrained encoder and both SCCL variants on most datasets",
    "b": "Setting the token term's weight λ by text length beats each fixed λ on most datasets",
    "c": "Without the mutual information term, scores drop on every dataset",
    "d": "Without the clustering term scores drop, and they rise with its weight η up to 2",
    "e": "Letting BERT replace 20% of the words beats every other augmenter overall",
    "f": "Comparing a text with its copy beats comparing two copies",
    "g": "One setting serves every dataset",
    "h": "On every set of long texts, more of the token term (λ = 1 or 0.5) beats none",
    "i": "MIST beats SCCL's best augmenter and best step on most datasets",
}
NEEDS = {
    "a": ("main",),
    "b": ("lambda",),
    "c": ("lambda",),
    "d": ("main", "eta"),
    "e": ("main", "augmenters"),
    "f": ("main", "views"),
    "g": ("main", "lambda", "eta"),
    "h": ("lambda",),
    "i": ("main", "sccl"),
}


class Score(NamedTuple):
    """A mean over seeds, and its spread."""

    mean: float
    spread: float

    def __str__(self) -> str:
        return f"{self.mean:.1f} ± {self.spread:.1f}"


def versus(score: Score, *rivals: Score) -> int:
    """Rule 2: 1 for a win against all the rivals, -1 for a loss against any, else 0."""
    gaps = [(score.mean - rival.mean, max(score.spread, rival.spread)) for rival in rivals]
    return min(int(gap > margin) - int(gap < -margin) for gap, margin in gaps)


def judge(outcomes: Sequence[int], every: bool = False) -> str:
    """Rule 3."""
    wins, losses = outcomes.count(1), outcomes.count(-1)
    if wins and (wins == len(outcomes) if every else wins > len(outcomes) / 2):
        return HOLDS
    if wins > losses:
        return IN_PART
    return FAILS if losses else UNKNOWN


def combine(*parts: str) -> str:
    """Rule 4."""
    if len(set(parts)) == 1:
        return parts[0]
    return IN_PART if {HOLDS, IN_PART} & set(parts) else FAILS


def mean_of(scores: Iterable[Score]) -> Score:
    """The mean over datasets, and its spread by rule 1."""
    means, spreads = np.array(list(scores)).T
    return Score(float(means.mean()), float(np.linalg.norm(spreads) / len(spreads)))


class _Judge:
    """A method for each claim, which gives its verdict and says what was measured."""

    def __init__(self, results: dict[str, Results]):
        self.results = results

    def score(self, plan: str, variant: str, dataset: str, method: str = "") -> Score:
        table = self.results[plan].table
        rows = table[(table.variant == variant) & (table.dataset == dataset)]
        rows = rows[rows.method == (method or rows.method.iloc[0])]
        main = self.results["main"].table
        seeds = main[(main.method == rows.method.iloc[0]) & (main.dataset == dataset)]
        column = "best_acc" if plan == "sccl" else "acc"
        return Score(rows[column].mean(), (rows if len(rows) > 1 else seeds).acc.std())

    def scores(self, entry: Sequence[str], datasets: Sequence[str] = ALL) -> list[Score]:
        """A score on each dataset, for a plan, a variant and perhaps a method."""
        plan, variant, *method = entry
        return [self.score(plan, variant, d, *method) for d in datasets]

    def duel(
        self,
        plan: str,
        variant: str,
        rivals: Sequence[Sequence[str]],
        datasets: Sequence[str] = ALL,
        every: bool = False,
    ) -> tuple[str, str]:
        """`variant` against `rivals`, each a plan, a variant and perhaps a method."""
        ours = self.scores((plan, variant), datasets)
        theirs = list(zip(*(self.scores(rival, datasets) for rival in rivals), strict=True))
        if not ours:
            return UNKNOWN, "No dataset has λ > 0."
        outcomes = [versus(a, *b) for a, b in zip(ours, theirs, strict=True)]
        best = mean_of(max(scores) for scores in theirs)
        against = rivals[0][1] if len(rivals) == 1 else "the best rival on each"
        means = f"Mean ACC {mean_of(ours)} for {variant}, and {best} for {against}."
        return judge(outcomes, every), f"{_tally(outcomes, map(title_of, datasets))} {means}"

    def long_sets(self) -> list[str]:
        table = self.results["lambda"].table
        used = lambdas_used(table[table.variant == "MIST"])
        return [name for name in ALL if used[name] >= 0.05]

    def a(self) -> tuple[str, str]:
        rivals = {
            "Untrained": ("main", "Untrained"),
            "SCCL": ("main", "SCCL", "sccl"),
            "SCCL-Multi": ("main", "SCCL", "sccl-multi"),
        }
        verdict, measured = self.duel("main", "MIST", list(rivals.values()))
        ours = self.scores(("main", "MIST"))
        for name, rival in rivals.items():
            outcomes = list(map(versus, ours, self.scores(rival)))
            measured += f" Against {name} alone: {count_outcomes(outcomes)}."
        return verdict, measured

    def b(self) -> tuple[str, str]:
        rivals = [("lambda", f"MIST-{name}") for name in ("seq", "tok", "equal")]
        return self.duel("lambda", "MIST", rivals, self.long_sets())

    def c(self) -> tuple[str, str]:
        return self.duel("lambda", "MIST", [("lambda", "MIST-noMI")], every=True)

    def d(self) -> tuple[str, str]:
        drop, measured = self.duel("eta", "η = 2", [("eta", "η = 0")])
        means = [mean_of(self.scores(("eta", f"η = {eta}"))) for eta in range(5)]
        rises = judge([versus(means[1], means[0]), versus(means[2], means[1])], every=True)
        if rises == HOLDS and versus(means[2], *means[3:]) < 0:  # It does not level off.
            rises = IN_PART
        measured += f" For η = 0 to 4 the mean is {', '.join(map(str, means))}."
        return combine(drop, rises), measured

    def e(self) -> tuple[str, str]:
        names = self.results["augmenters"].variants
        means = {name: mean_of(self.scores(("augmenters", name), GRID)) for name in names}
        ours = means.pop("BERT 20%")
        outcomes = [versus(ours, rival) for rival in means.values()]
        span = f"{min(means.values())} to {max(means.values())}"
        measured = f"Mean ACC {ours} for BERT 20%, and from {span} for the others."
        return judge(outcomes, every=True), f"{_tally(outcomes, means)} {measured}"

    def f(self) -> tuple[str, str]:
        return self.duel("views", "MIST", [("views", "Two augmented")], GRID)

    def g(self) -> tuple[str, str]:
        others = [("lambda", f"MIST-{name}") for name in ("seq", "tok", "equal")]
        others += [("eta", f"η = {eta}") for eta in (0, 1, 3, 4)]
        outcomes = []
        for d in ALL:
            ours = self.score("main", "MIST", d)
            beaten = versus(ours, *(self.score(*other, d) for other in others)) < 0
            outcomes.append(-1 if beaten else versus(ours, self.score("main", "Untrained", d)))
        meaning = "A dataset is won if MIST beats no training there and no other λ or η beats MIST."
        return judge(outcomes, every=True), f"{_tally(outcomes, map(title_of, ALL))} {meaning}"

    def h(self) -> tuple[str, str]:
        tok, equal = (
            self.duel("lambda", name, [("lambda", "MIST-seq")], self.long_sets(), every=True)
            for name in ("MIST-tok", "MIST-equal")
        )
        return combine(tok[0], equal[0]), f"MIST-tok: {tok[1]} MIST-equal: {equal[1]}"

    def i(self) -> tuple[str, str]:
        names = self.results["sccl"].variants
        rivals = [("sccl", name, method) for name in names for method in ("sccl", "sccl-multi")]
        return self.duel("main", "MIST", rivals, GRID)


def count_outcomes(outcomes: Sequence[int]) -> str:
    """As in "won 5, tied 1, lost 2"."""
    return f"won {outcomes.count(1)}, tied {outcomes.count(0)}, lost {outcomes.count(-1)}"


def _tally(outcomes: Sequence[int], cases: Iterable[str]) -> str:
    lost = ", ".join(case for case, outcome in zip(cases, outcomes, strict=True) if outcome < 0)
    counts = count_outcomes(outcomes).capitalize()
    return f"{counts} ({lost})." if lost else f"{counts}."


def lambdas_used(table: pd.DataFrame) -> pd.Series:
    """For each dataset, the mean λ over all the steps of these runs."""

    def mean(counts: dict[str, int]) -> float:
        return float(np.average([float(lam) for lam in counts], weights=list(counts.values())))

    means = [mean(record["lam"]) for record in table.record]
    return pd.Series(means, table.dataset, float).groupby(level=0).mean()


def verdicts(profile: str = "laptop") -> pd.DataFrame:
    """A row for each claim: the claim, what the paper reports, what we measure, the verdict."""
    names = {plan for needs in NEEDS.values() for plan in needs}
    results = {plan: collect(plan, profile=profile, train=False) for plan in names}
    rows: dict[str, dict[str, Any]] = {}
    for letter, claim in CLAIMS.items():
        lacking = {run.path for plan in NEEDS[letter] for run in results[plan].missing}
        if lacking:
            verdict, measured = NOT_RUN, f"{len(lacking)} of its runs have no record."
        else:
            verdict, measured = getattr(_Judge(results), letter)()
        paper = _paper_reports()[letter]
        rows[letter] = {"claim": claim, "paper": paper, "measured": measured, "verdict": verdict}
    return pd.DataFrame.from_dict(rows, orient="index")


def _paper_reports() -> dict[str, str]:
    one, three, four, five = (published(table) for table in (1, 3, 4, 5))
    rivals = one[["SBERT (k-means)", "SCCL", "SCCL-Multi"]].max(axis=1)
    rerun = five.drop(columns="SCCL (in the reference paper)").max(axis=1)
    full = four.dropna(axis=1).mean().sort_values(ascending=False)
    bars = "Bars in Figure 2, with no numbers."
    return {
        "a": f"Ahead on {(rivals < one.MIST).sum()} of 8, with mean ACC {one.MIST.mean():.1f}.",
        "b": bars,
        "c": bars,
        "d": f"Mean ACC {', '.join(f'{m:.1f}' for m in three.mean())} for η = 0, 1, 2. (For "
        "the same setting, its Tables 3 and 4 differ from its Table 1 on four datasets.)",
        "e": f"Mean ACC {full['MIST w/ BERT 20%']:.1f}; the next best complete row, {full.iloc[1]:.1f}.",
        "f": "Stated in Appendix A.3, with no numbers.",
        "g": "Table 1 has one setting throughout, with which MIST is above the untrained encoder on "
        f"{(one['SBERT (k-means)'] < one.MIST).sum()} of 8.",
        "h": bars,
        "i": f"Ahead on {(rerun < one.MIST).sum()} of 8.",
    }
