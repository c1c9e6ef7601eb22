"""The tables of the chapters on tables, and the way a study's runs reach a page."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mist.categorical.datasets import PUBLISHED_ITERATIONS, PUBLISHED_KL, PUBLISHED_SILHOUETTES
from mist.experiments.records import Record
from mist.experiments.tables import flags
from mist.experiments.tables.scoring import SCORES, mean_and_spread
from mist.experiments.tables.study import Runs
from mist.figures.page import show_figure, show_gap, show_table


def draw(runs: Runs, plot: Callable[[Record], Figure], caption: str, alt: str) -> None:
    """Show the stored record's figure and then the rerun's, or a gap if there is no record."""
    for label, record in _versions(runs, caption).items():
        show_figure(plot(record), f"{caption} {_provenance(runs, label, record)}", alt)


def tabulate(
    runs: Runs, build: Callable[[Record], pd.DataFrame], caption: str, name: str | None = None
) -> None:
    """Show the stored record's table with the rerun's beside it, or a gap if there is no record."""
    if versions := _versions(runs, caption):
        tables = {label: build(record) for label, record in versions.items()}
        table = pd.concat(tables, axis=1) if runs.fresh else tables["Recorded"]
        notes = [_provenance(runs, label, record) for label, record in versions.items()]
        show_table(table, " ".join([caption, *notes]), name)


def _versions(runs: Runs, caption: str) -> dict[str, Record]:
    if runs.stored is None:
        show_gap(caption, runs.command)
    versions = {"Recorded": runs.stored, "Rerun": runs.fresh}
    return {label: record for label, record in versions.items() if record}


def _provenance(runs: Runs, label: str, record: Record) -> str:
    inputs = record["inputs"]
    seeds = f", seeds: {inputs['seeds']}" if "seeds" in inputs else ""
    other = runs.stored and record["vectors"] != runs.stored["vectors"]
    return (
        f"({label}: GloVe {inputs['glove_dim']}d{seeds}; the study took {record['seconds']:.0f} s "
        f"on {record['hardware']}.{' This copy of GloVe gave other vectors.' if other else ''})"
    )


def nearest_words(record: Record) -> pd.DataFrame:
    """Each query's nearest words, by each measure."""
    return pd.DataFrame(record["nearest"]).T.map(", ".join).rename(columns=str.capitalize)


def repairs(record: Record) -> pd.DataFrame:
    """The names that have no vector of their own, by what was done with them."""
    found = pd.DataFrame(record["repairs"], columns=["name", "outcome", "words"])
    found["example"] = found["name"] + " → " + found["words"].replace("", "the column's mean")
    return found.groupby("outcome", sort=False).agg(
        names=("name", "size"), examples=("example", lambda some: "; ".join(some.head(4)))
    )


def table1(record: Record) -> pd.DataFrame:
    """The paper's Table 1, beside runs with scikit-learn's settings and with ours."""
    columns = {
        "iterations, published": [str(count) for count in PUBLISHED_ITERATIONS.values()],
        "KL, published": [f"{kl:.2f}" for kl in PUBLISHED_KL.values()],
    }
    for name in ("scikit-learn", "ours"):
        runs = record["tsne"][name].values()
        columns[f"iterations, {name}"] = [f"{np.mean(run['iterations']):.0f}" for run in runs]
        columns[f"KL, {name}"] = [mean_and_spread(run["kl"], 2) for run in runs]
    return pd.DataFrame(columns, index=pd.Index(list(PUBLISHED_KL), name="dimensions"))


def scores(results: Mapping[str, Any]) -> pd.DataFrame:
    """A row for each method: the mean and standard deviation of each score."""
    rows = {
        method: {score.upper(): mean_and_spread(runs[score]) for score in SCORES}
        for method, runs in results.items()
    }
    return pd.DataFrame(rows).T.rename_axis("method")


def leak(record: Record) -> pd.DataFrame:
    """Scores without and with the class among the features."""
    honest, leaky = scores(record["type"]), scores(record["leak"])
    columns = {}
    for score in ("ACC", "NMI"):
        columns[score] = honest.loc[leaky.index, score]
        columns[f"{score}, with type"] = leaky[score]
    return pd.DataFrame(columns)


def choice_of_k(record: Record) -> pd.DataFrame:
    """By k: the mean silhouette, and how many countries have a negative one."""
    columns = {
        label: [mean_and_spread(v, digits) for v in np.transpose([r[key] for r in record["flags"]])]
        for label, key, digits in (
            ("mean silhouette", "on_map", 2),
            ("countries below zero", "negative", 1),
        )
    }
    return pd.DataFrame(columns, index=pd.Index(flags.SILHOUETTE_KS, name="k"))


def scaling(record: Record) -> pd.DataFrame:
    """Silhouettes and cluster sizes with `area` unscaled and scaled, beside the authors' log."""
    columns = {"silhouette, authors' log": [f"{s:.2f}" for s in PUBLISHED_SILHOUETTES.values()]}
    for name in ("unscaled", "scaled"):
        runs = record[name].values()
        columns[f"silhouette, {name}"] = [f"{run['silhouette']:.2f}" for run in runs]
        columns[f"sizes, {name}"] = [", ".join(map(str, run["sizes"])) for run in runs]
    return pd.DataFrame(columns, index=pd.Index(list(PUBLISHED_SILHOUETTES), name="k"))
