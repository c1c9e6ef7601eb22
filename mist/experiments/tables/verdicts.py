"""The paper's claims, judged from the stored records by rules that were fixed before the runs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mist.categorical.datasets import PUBLISHED_KL
from mist.experiments.records import Record
from mist.experiments.tables import flags, zoo
from mist.experiments.tables.scoring import (
    BOTH,
    NAMES,
    ONE_HOT,
    RANDOM,
    RECIPE,
    SCORES,
    compare,
    mean_and_spread,
    versus,
    with_tsne,
)
from mist.experiments.texts.verdicts import FAILS, HOLDS, IN_PART, NOT_RUN, UNKNOWN, count_outcomes

RULE = (
    "A **win** is a gap larger than the two standard deviations over seeds added together. A claim "
    "holds if all its comparisons are wins, and in part if some are. With no win, a loss means that "
    "it does not hold, and otherwise we cannot tell."
)

Finding = tuple[str, str]  # what was measured, and the verdict
NO_RECORD: Finding = ("It has no record.", NOT_RUN)


def judge(outcomes: Sequence[int]) -> str:
    """The verdict on a claim whose comparisons were wins (1), ties (0) and losses (-1)."""
    if 1 in outcomes:
        return HOLDS if set(outcomes) == {1} else IN_PART
    return FAILS if -1 in outcomes else UNKNOWN


def verdicts() -> pd.DataFrame:
    """A row for each claim. It reads the default settings' records, and needs no data."""
    animals, countries = zoo.evaluation.stored().latest, flags.evaluation.stored().latest
    table1, choice = zoo.table1.stored().latest, flags.choose_k.stored().latest
    on_zoo = {"Zoo type": animals and animals["type"]}
    on_flags = {f"Flags {target}": countries and countries[target] for target in flags.TARGETS}
    method = with_tsne(BOTH)
    beats = "Names with attributes through t-SNE against one-hot k-means, on ACC, NMI and ARI."
    better = "Better, it says, and then that it cannot show this. It gives no score (section 6)"
    measured, verdict = contest(on_zoo, method, ONE_HOT)
    if animals:
        text, code = (versus(animals["type"], m, ONE_HOT) for m in (with_tsne(NAMES), RECIPE))
        measured += (
            f" That is the kindest reading of the method. Names alone, as in the paper's text: "
            f"{text}. The steps of the authors' code: {code}."
        )
    claims = [
        (
            "Context-aware clustering beats plain k-means on Zoo",
            better,
            beats,
            (measured, verdict),
        ),
        (
            "Context-aware clustering beats plain k-means on Flags",
            better,
            beats,
            contest(on_flags, method, ONE_HOT),
        ),
        (
            "The vector of a name says something about its row",
            "Word vectors bring context (sections 1 and 6)",
            "Names alone through t-SNE against random labels, on ACC, NMI and ARI.",
            contest(on_zoo | on_flags, with_tsne(NAMES), RANDOM),
        ),
        (
            "Reducing with t-SNE helps k-means",
            "The other dimensions would interfere (section 4.2)",
            "Names with attributes, with t-SNE against without, on ACC, NMI and ARI.",
            contest(on_zoo | on_flags, method, BOTH),
        ),
        (
            "A t-SNE map with more dimensions loses less",
            "Less is lost than at 2 dimensions (section 5.1)",
            "Nearest neighbours kept at 10 dimensions against 2, with our t-SNE settings.",
            _more_dimensions(table1) if table1 else NO_RECORD,
        ),
        (
            "The t-SNE errors of this paper's Table 1 recur",
            f"{min(PUBLISHED_KL.values()):.2f} to {max(PUBLISHED_KL.values()):.2f} (Table 1)",
            "Holds if at every size the published KL lies in our seeds' range, with our t-SNE "
            "settings or scikit-learn's; in part if it does at some sizes.",
            _errors_recur(table1) if table1 else NO_RECORD,
        ),
        (
            "Flags has four clusters",
            "k = 4 by the elbow and by silhouettes (Figures 10 and 11)",
            "Holds if the elbow (k = 2 to 14) and the best mean silhouette (k = 2 to 9) both pick "
            "4 on most seeds; in part if one of them does.",
            four_clusters(choice) if choice else NO_RECORD,
        ),
    ]
    rows = [(claim, paper, found[0], rule, found[1]) for claim, paper, rule, found in claims]
    return pd.DataFrame(rows, columns=["claim", "paper", "measured", "rule", "verdict"])


def contest(tasks: dict[str, Any], first: str, second: str) -> Finding:
    """Whether the method `first` beats `second`, over every task and score."""
    if not all(tasks.values()):
        return NO_RECORD
    outcomes = [compare(r[first][s], r[second][s]) for r in tasks.values() for s in SCORES]
    accuracies = "; ".join(
        f"{task} {mean_and_spread(r[first]['acc'])} against {mean_and_spread(r[second]['acc'])}"
        for task, r in tasks.items()
    )
    counts = count_outcomes(outcomes)
    return f"ACC: {accuracies}. Over the three scores: {counts}.", judge(outcomes)


def authors_steps_on_zoo() -> str:
    """A sentence on how the steps of the authors' code fare against plain k-means."""
    if not (record := zoo.evaluation.stored().latest):
        return ""
    code, plain = (np.mean(record["type"][method]["acc"]) for method in (RECIPE, ONE_HOT))
    return f"Its authors' own steps score {code:.0f}% there, and k-means {plain:.0f}%."


def _more_dimensions(record: Record) -> Finding:
    kept = {name: (r["10"]["kept"], r["2"]["kept"]) for name, r in record["tsne"].items()}
    ours, theirs = (
        " against ".join(map(mean_and_spread, kept[n])) for n in ("ours", "scikit-learn")
    )
    measured = f"Percent kept: {ours} with our settings, and {theirs} with scikit-learn's."
    return measured, judge([compare(*kept["ours"])])


def _errors_recur(record: Record) -> Finding:
    settings = record["tsne"]
    within = [
        any(min(r[str(dims)]["kl"]) <= kl <= max(r[str(dims)]["kl"]) for r in settings.values())
        for dims, kl in PUBLISHED_KL.items()
    ]
    means = {name: [np.mean(size["kl"]) for size in r.values()] for name, r in settings.items()}
    ours, theirs = (f"{min(means[n]):.2f} to {max(means[n]):.2f}" for n in ("ours", "scikit-learn"))
    measured = (
        f"KL {ours} with our settings and {theirs} with scikit-learn's. "
        f"Within range at {sum(within)} of {len(within)} sizes."
    )
    return measured, judge([1 if inside else -1 for inside in within])


def four_clusters(record: Record) -> Finding:
    """Whether the elbow and the silhouette of a `choose_k` record pick k = 4."""
    votes = flags.votes(record)
    measured = " ".join(f"{rule.capitalize()}: {flags.tally(n)}." for rule, n in votes.items())
    return measured, judge([1 if n.get(4, 0) > n.sum() / 2 else -1 for n in votes.values()])
