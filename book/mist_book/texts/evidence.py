"""The scores that MIST's claims are judged by: ours, and the paper's under the same names."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from math import inf, log

import pandas as pd

from mist.experiments.effects import NO_RUNS, Effect
from mist.experiments.plans import ALL, AUGMENTED_SETS, AUGMENTERS, Variant, plans
from mist.experiments.published import TABLE_1, published
from mist.experiments.results import collect
from mist.methods import METHODS, ROWS
from mist_book.leads import Evidence, Finding

LONG = ("agnews", "searchsnippets", "biomedical", "googlenews-ts", "googlenews-s")  # λ > 0 there
# Hours on a V100, least and most over the eight datasets (Appendix A.7).
HOURS = {
    "MIST, 1,200 steps": (0.63, 1.40),
    "SCCL, 1,200 steps": (0.83, 1.43),
    "SCCL, 3,000 steps": (2.55, 3.28),
}
# The laptop profile's settings were chosen by trials on these.
TUNED_ON = ("agnews", "stackoverflow", "tweet", "googlenews-t", "googlenews-s")
METRICS = ("acc", "nmi")


def _variants(profile: str) -> Iterator[tuple[str, Variant, str, str]]:
    """Each plan, variant and way to assign that a claim may name, with its key in the evidence.

    Table 5 takes each run's best step, by the labels.
    """
    every = plans(profile)
    for plan in ("main", "lambda", "eta", "augmenters", "views", "sccl", "sccl-retuned"):
        for variant in every[plan].variants:
            for row in METHODS[variant.method].rows:
                key = row.name if variant.key == variant.method else f"{row.name} {variant.key}"
                yield plan, variant, row.name, f"best {key}" if plan == "sccl" else key


def ours(profile: str) -> Evidence:
    """Every record there is, of up to five seeds. A variant with none still counts as a rival."""
    tables = cache(lambda plan: collect(plan, profile=profile, seeds=5, train=False).table)
    evidence: Evidence = {}
    for plan, variant, method, key in _variants(profile):
        table, best = tables(plan), "best_" if plan == "sccl" else ""
        scores = evidence.setdefault(key, defaultdict(dict))
        for run in table[(table.key == variant.key) & (table.method == method)].to_dict("records"):
            for metric in METRICS:
                scores[run["dataset"], metric][run["seed"]] = run[best + metric]
            clock = run["seed"], run["hardware"], run["precision"]
            scores[run["dataset"], "seconds"][clock] = run["record"]["training_seconds"]
    return evidence


def titles() -> dict[str, str]:
    """What a page calls each key of the evidence."""
    found: dict[str, str] = {}
    for _, variant, method, key in _variants("laptop"):
        title = variant.title
        if len(METHODS[variant.method].rows) > 1:
            details = {variant.method: "", "retuned": ", retuned"}.get(variant.key, f", {title}")
            title = ROWS[method].title + details
        found[key] = title if key != "mist" else "MIST"
    return found


def theirs() -> Evidence:
    """The paper's Tables 1, 3, 4 and 5, each score as if it were one seed."""
    columns = {key: (1, column) for key, column in TABLE_1.items()}
    columns |= {f"mist eta={eta}": (3, f"MIST w/ eta={eta}") for eta in range(3)}
    for key, title in AUGMENTERS.items():
        columns[f"mist {key}"] = 4, f"MIST w/ {title}"
        for row in METHODS["sccl"].rows:
            columns[f"best {row.name} {key}"] = 5, f"{TABLE_1[row.name]} w/ {title}"
    evidence: Evidence = defaultdict(dict)
    for metric in METRICS:
        # Our copy has gaps.
        tables = {
            n: published(n, metric).dropna(axis=1, subset=list(AUGMENTED_SETS))
            for n in (1, 3, 4, 5)
        }
        for key, (number, column) in columns.items():
            for dataset, score in tables[number].get(column, pd.Series()).dropna().items():
                evidence[key][dataset, metric] = {0: score}
    return dict(evidence)


def cost_ratios(evidence: Evidence) -> pd.DataFrame:
    """SCCL's training time over MIST's, for each pair of runs with one seed on like machines."""
    pairs = []
    for dataset in ALL:
        mist, sccl = (
            evidence.get(key, {}).get((dataset, "seconds"), {}) for key in ("mist", "sccl")
        )
        pairs += [(dataset, clock[0], sccl[clock] / mist[clock]) for clock in mist if clock in sccl]
    return pd.DataFrame(pairs, columns=["dataset", "seed", "ratio"])


def equal_cost(evidence: Evidence) -> Finding:
    """Whether SCCL's training time is within a factor of 1.5 of MIST's, in every pair of runs.

    Other work on a machine is no random noise, so this takes the pairs' range and no interval.
    """
    pairs = cost_ratios(evidence)
    ratios, seeds = list(pairs.ratio), set(pairs.seed)
    if not ratios:
        return NO_RUNS, ""
    room = pd.Series([log(1.5) - abs(log(ratio)) for ratio in ratios])
    measured = f"SCCL took {min(ratios):.1f} to {max(ratios):.1f} times as long, on busy machines"
    low, high = (room.min(), room.max()) if len(seeds) > 1 else (-inf, inf)
    return Effect(room.median(), low, high, len(seeds)), measured
