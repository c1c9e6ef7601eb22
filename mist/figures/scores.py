"""Tables of scores: ours with their spread, and the published ones in columns of their own."""

import warnings
from collections.abc import Mapping

import numpy as np
import pandas as pd

from mist.datasets import BENCHMARKS
from mist.experiments.data import TUNED_ON, title_of
from mist.experiments.published import QUOTED, TABLE_1, published
from mist.experiments.results import Results
from mist.figures.page import say, show_gap, show_table
from mist.figures.theme import METHODS


def with_spread(values: pd.Series) -> str:
    """The mean and, where there are several seeds, their standard deviation."""
    if values.empty:
        return "–"
    spread = f" ± {values.std():.1f}" if len(values) > 1 else ""
    return f"{values.mean():.1f}{spread}"


def means_by_seed(table: pd.DataFrame, datasets: list[str], metric: str) -> pd.Series:
    """The mean over these datasets, for each seed that was run on all of them."""
    wide = table.pivot(index="seed", columns="dataset", values=metric).reindex(columns=datasets)
    return wide.dropna().mean(axis=1).astype(float)


def column_of(table: pd.DataFrame, datasets: list[str], metric: str) -> pd.Series:
    """One variant's scores on each dataset, and their mean."""
    cells = {title_of(d): with_spread(table[metric][table.dataset == d]) for d in datasets}
    if len(datasets) > 1:
        cells["Mean"] = with_spread(means_by_seed(table, datasets, metric))
    return pd.Series(cells)


def published_column(scores: pd.Series, datasets: list[str]) -> pd.Series:
    """Published scores, laid out as `column_of` does."""
    column = scores.reindex(datasets).rename(index=title_of)
    if len(datasets) > 1:
        column["Mean"] = column.mean(skipna=False)
    return column


def score_table(
    results: Results,
    metric: str = "acc",
    paper: tuple[int, Mapping[str, str]] | None = None,
    by: str = "variant",
) -> pd.DataFrame:
    """A column for each variant or method. `paper` is a table's number and its names for them."""
    table, columns = results.table, {}
    theirs = published(paper[0], metric) if paper else pd.DataFrame()
    for name in results.variants if by == "variant" else ("mist", "kmeans", "sccl", "sccl-multi"):
        title = METHODS.get(name, name)
        columns[title, "ours"] = column_of(table[table[by] == name], results.datasets, metric)
        if paper and paper[1].get(name) in theirs:
            columns[title, "published"] = published_column(theirs[paper[1][name]], results.datasets)
    wide = pd.DataFrame(columns)
    return wide if paper else wide.droplevel(1, axis=1)


def grid_table(
    results: Results, metric: str, paper_table: int, prefix: str, method: str = "mist"
) -> pd.DataFrame:
    """A row for each augmenter. For SCCL, the last step stands beside the best by the labels."""
    table = results.table[results.table.method == method]
    theirs = published(paper_table, metric).reindex(results.datasets)
    ours = {"ours": metric} if method == "mist" else {"last": metric, "best": f"best_{metric}"}
    rows = {}
    for variant in results.variants:
        row: dict[tuple[str, str], object] = {}
        for d in results.datasets:
            cell = table[(table.variant == variant) & (table.dataset == d)]
            row |= {(title_of(d), name): with_spread(cell[c]) for name, c in ours.items()}
            row[title_of(d), "published"] = theirs.get(f"{prefix} w/ {variant}", {}).get(d, np.nan)
        rows[variant] = row
    return pd.DataFrame(rows).T


def quoted_table(datasets: list[str], metric: str) -> pd.DataFrame:
    """Table 1's baselines that the paper quotes from other papers, beside its own method."""
    theirs = published(1, metric)
    columns = {name: published_column(theirs[name], datasets) for name in (*QUOTED, "MIST")}
    return pd.DataFrame(columns).rename_axis(None)


def group_table(results: Results) -> pd.DataFrame:
    """Mean ACC on the datasets that the laptop profile was chosen on, on the others, and on all."""
    others = [name for name in BENCHMARKS if name not in TUNED_ON]
    groups = {
        f"Tuned on ({len(TUNED_ON)} sets)": list(TUNED_ON),
        f"Untouched ({len(others)} sets)": others,
        "All eight": list(BENCHMARKS),
    }
    table, columns = results.table, {}
    for method in TABLE_1:
        ours = table[table.method == method]
        cells = {
            name: with_spread(means_by_seed(ours, sets, "acc")) for name, sets in groups.items()
        }
        columns[METHODS[method]] = cells
    theirs = published(1).MIST
    columns["MIST, published"] = {
        name: f"{theirs[sets].mean():.1f}" for name, sets in groups.items()
    }
    return pd.DataFrame(columns)


def violation_ratio(better: pd.Series, worse: pd.Series) -> float:
    """ε of the Almost Stochastic Order test at 0.05. Under 0.5, `better` is significantly so."""
    from deepsig import aso

    if min(len(better), len(worse)) < 3:
        return np.nan
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of a resample in which the two are equal
        pair = better.to_numpy(float), worse.to_numpy(float)
        return float(aso(*pair, num_bootstrap_iterations=250, show_progress=False, seed=0))


def significance_table(results: Results) -> pd.DataFrame:
    """ε for MIST against each SCCL variant, and a star where both are under 0.5."""
    rows = {}
    for d in results.datasets:
        table = results.table[results.table.dataset == d]
        row: dict[tuple[str, str], object] = {}
        for metric in ("acc", "nmi"):
            of = {m: table[metric][table.method == m] for m in ("mist", "sccl", "sccl-multi")}
            ratios = {m: violation_ratio(of["mist"], of[m]) for m in ("sccl", "sccl-multi")}
            cells: dict[str, object] = {f"ε, {METHODS[m]}": ratio for m, ratio in ratios.items()}
            largest = np.max(list(ratios.values()))
            cells["ours"] = _star(np.nan if np.isnan(largest) else largest < 0.5)
            cells["published"] = _star(published(1, f"{metric}_starred").MIST.get(d, np.nan))
            row |= {(metric.upper(), name): cell for name, cell in cells.items()}
        rows[title_of(d)] = row
    return pd.DataFrame(rows).T


def _star(starred: float) -> str:
    return "–" if np.isnan(starred) else "★" if starred else "no"


def show_status(results: Results, notebook: str) -> None:
    """Say what the scores rest on: profile, seeds, minutes, hardware, gaps, collapses, reruns."""
    table = results.table
    if len(table):
        runs = table[table.method != "sccl-multi"]
        seeds = runs.groupby(["variant", "dataset"]).size()
        span = " to ".join(map(str, sorted({seeds.min(), seeds.max()})))
        trained = runs[runs.steps > 0] if (runs.steps > 0).any() else runs
        spread = "; ± is their standard deviation" if seeds.max() > 1 else ""
        seconds = trained.seconds.median()
        took = f"{seconds / 60:.1f} minutes" if seconds >= 60 else f"{seconds:.0f} s"
        say(
            f"*Profile `{results.profile}`. Runs: {len(runs)}. Seeds for each score: {span}{spread}. "
            f"A run took {took} (median) in {' and '.join(sorted(set(runs.precision)))} on "
            f"{'; '.join(sorted(set(runs.hardware)))}, perhaps beside other work.*"
        )
    if results.missing:
        profile = f" --profile {results.profile}" if results.profile != "laptop" else ""
        command = f"mist sweep {notebook}{profile}"
        count = f"{len(results.missing)} of {results.asked}"
        if all(job.unfinished.exists() for job in results.missing):
            show_gap(f"Runs that stopped before their last step: {count}.", command, "Not finished")
        else:
            show_gap(f"Runs with no record: {count}.", command)
    for method, emptied in table[table.empty_clusters > 0].groupby("method"):
        counts = emptied.groupby("dataset").empty_clusters.max()
        listed = ", ".join(f"{n} on {title_of(name)}" for name, n in counts.items())
        say(f"*{METHODS[method]} left clusters empty: up to {listed}.*")
    if len(results.fresh):
        keys = ["variant", "method", "dataset", "seed"]
        both = {"this run": results.fresh, "recorded": table}
        sides = {name: t.set_index(keys)[["acc", "nmi"]].astype(float) for name, t in both.items()}
        show_table(
            pd.concat(sides, axis=1).dropna().rename(columns={"acc": "ACC", "nmi": "NMI"}),
            "Trained again just now, beside the record, which is left as it was.",
            digits=2,
        )


def say_change(results: Results, name: str, baseline: str, by: str = "variant") -> None:
    """One sentence on what a variant or method gains against `baseline`, on the seeds both have."""
    table = results.table.set_index(["dataset", "seed"])
    ours, theirs = (table.acc[table[by] == n].astype(float) for n in (name, baseline))
    gaps = (ours - theirs).dropna().groupby("dataset").mean().rename(index=title_of)
    lead = f"**{METHODS.get(name, name)}** against **{METHODS.get(baseline, baseline)}**:"
    if len(gaps) == 1:
        say(f"{lead} {gaps.iloc[0]:+.1f} points of ACC on {gaps.index[0]}.")
    elif len(gaps):
        say(
            f"{lead} {gaps.mean():+.1f} points of ACC on average over {len(gaps)} datasets, from "
            f"{gaps.min():+.1f} on {gaps.idxmin()} to {gaps.max():+.1f} on {gaps.idxmax()}."
        )
    else:
        say(f"{lead} not run yet.")
