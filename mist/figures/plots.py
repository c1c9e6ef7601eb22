"""Plots of recorded runs. Each shows every seed, or the band between the seeds."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from mist.experiments import records
from mist.experiments.data import title_of
from mist.experiments.published import TABLE_1, published
from mist.experiments.results import Results
from mist.figures.theme import COLOURS, METHODS, PALETTE, PUBLISHED, canvas

_VARIANT_COLOURS = [PALETTE[i] for i in (0, 9, 4, 6, 5, 8)]  # MIST's, then no other method's


def panels(n: int, height: float = 2.2, **options: Any) -> tuple[Figure, list[Any]]:
    """`n` axes, four to a row."""
    rows, columns = -(-n // 4), min(n, 4)
    figure, axes = canvas(rows, columns, height * rows + 0.8, squeeze=False, **options)
    for unused in axes.flat[n:]:
        unused.remove()
    return figure, list(axes.flat[:n])


def legend(figure: Figure, colours: Mapping[str, str], paper: str = "") -> None:
    """One legend under all the panels. `paper` names the published figures' black mark."""
    handles = [Line2D([], [], color=c, marker="o", ls="", label=n) for n, c in colours.items()]
    if paper:
        handles.append(Line2D([], [], color=PUBLISHED, marker="D", mfc="none", ls="", label=paper))
    figure.legend(handles=handles, loc="outside lower center", ncols=6, frameon=False)


def dots(results: Results, metric: str = "acc", by: str = "variant") -> Figure:
    """A panel for each dataset: a dot for each seed and a bar at their mean."""
    names = results.variants if by == "variant" else list(TABLE_1)
    colours = dict(zip(names, _VARIANT_COLOURS, strict=False)) if by == "variant" else COLOURS
    datasets = [d for d in results.datasets if d in set(results.table.dataset)]
    figure, axes = panels(len(datasets), 2.5)
    theirs = published(1, metric)
    for ax, dataset in zip(axes, datasets, strict=True):
        table = results.table[results.table.dataset == dataset]
        for x, name in enumerate(names):
            values = table[metric][table[by] == name]
            offsets = (np.arange(len(values)) - (len(values) - 1) / 2) * 0.4 / max(len(values), 4)
            ax.scatter(x + offsets, values, s=16, color=colours[name], zorder=3)
            ax.hlines(values.mean(), x - 0.35, x + 0.35, color=colours[name])
            if by == "method" and dataset in theirs.index:
                ax.plot(x, theirs[TABLE_1[name]][dataset], "D", color=PUBLISHED, mfc="none", ms=5)
        ax.set(title=title_of(dataset), xlim=(-0.6, len(names) - 0.4))
        titles = [METHODS.get(name, name).removeprefix("MIST-") for name in names]
        ax.set_xticks(range(len(names)), titles, rotation=90 if len(datasets) > 2 else 0)
    figure.supylabel(f"{metric.upper()} (%)", fontsize="medium")
    legend(figure, {METHODS.get(n, n): colours[n] for n in names}, "published" * (by == "method"))
    return figure


def band(ax: Any, table: pd.DataFrame, x: str, y: str, colour: str) -> None:
    """A line through the means, in a band from the lowest seed to the highest."""
    if len(table):
        values = table[[x, y]].astype(float)
        sns.lineplot(values, x=x, y=y, errorbar=("pi", 100), color=colour, marker="o", ms=4, ax=ax)
    ax.set(xlabel="", ylabel="")


def curve_table(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each scored step of each run."""
    rows = [
        {"dataset": run.dataset, "method": run.method, "step": point["step"]}
        | point["argmax" if run.method == "sccl" else "kmeans"]
        for run in table.itertuples()
        for point in run.record["curve"]
    ]
    return pd.DataFrame(rows, columns=["dataset", "method", "step", "acc", "nmi"])


def curves(results: Results) -> Figure:
    """ACC against the step, for each trained method on each dataset."""
    table = curve_table(results.table)
    datasets = [d for d in results.datasets if d in set(table.dataset)]
    figure, axes = panels(len(datasets), sharex=True)
    methods = ("sccl", "sccl-multi", "mist")
    for ax, dataset in zip(axes, datasets, strict=True):
        for method in methods:
            rows = table[(table.dataset == dataset) & (table.method == method)]
            band(ax, rows, "step", "acc", COLOURS[method])
        ax.set(title=title_of(dataset), xlabel="step")
    figure.supylabel("ACC (%)", fontsize="medium")
    legend(figure, {METHODS[method]: COLOURS[method] for method in methods})
    return figure


def eta_plot(results: Results) -> Figure:
    """Figure 3: the mean over the datasets against η."""
    figure, axes = canvas(1, 2, 3.2)
    for ax, metric in zip(axes, ("acc", "nmi"), strict=True):
        wide = results.table.pivot(index=["eta", "seed"], columns="dataset", values=metric)
        means = wide.reindex(columns=results.datasets).dropna().mean(axis=1)
        band(ax, means.rename(metric).reset_index(), "eta", metric, COLOURS["mist"])
        theirs = published(3, metric).reindex(results.datasets).mean(skipna=False)
        ax.plot([0, 1, 2], theirs, "D", color=PUBLISHED, mfc="none")
        ax.set(xlabel="η", ylabel=f"mean {metric.upper()} (%)", xticks=range(5))
    legend(figure, {"ours": COLOURS["mist"]}, "published (Table 3)")
    return figure


def noise_table(results: Results) -> pd.DataFrame:
    """The noise plan's rows, with the variant's name apart from the share of noise."""
    parts = [name.rsplit(" ", 1) for name in results.table.variant]
    return results.table.assign(variant=[p[0] for p in parts], noise=[int(p[1]) for p in parts])


def noise_plot(results: Results) -> Figure:
    """ACC against the share of noise words."""
    table = noise_table(results)
    names = ("MIST-seq", "MIST-tok", "MIST-equal")
    colours = {"Untrained": COLOURS["kmeans"]} | dict(
        zip(names, _VARIANT_COLOURS[1:], strict=False)
    )
    figure, ax = canvas()
    for name, colour in colours.items():
        band(ax, table[table.variant == name], "noise", "acc", colour)
    ax.set(xlabel="noise words (% of a text)", ylabel="ACC (%)")
    legend(figure, colours)
    return figure


def grid_plot(results: Results, spreads: pd.Series) -> Figure:
    """MIST's ACC by augmenter, over the band in which BERT 20% moves from seed to seed."""
    datasets = [d for d in results.datasets if d in set(results.table.dataset)]
    figure, axes = panels(len(datasets), 2.6, sharey=True)
    for ax, dataset in zip(axes, datasets, strict=True):
        table = results.table[results.table.dataset == dataset]
        means = table.groupby("variant").acc.mean().reindex(results.variants).astype(float)
        ax.scatter(means, range(len(means)), color=COLOURS["mist"], zorder=3)
        if np.isfinite([spread := spreads.get(dataset, np.nan), middle := means["BERT 20%"]]).all():
            ax.axvspan(middle - spread, middle + spread, color=COLOURS["mist"], alpha=0.15, lw=0)
        ax.set_yticks(range(len(means)), means.index)
        ax.locator_params(axis="x", nbins=3)
        ax.set(title=title_of(dataset), xlabel="ACC (%)", ylim=(len(means) - 0.5, -0.5))
    return figure


def matched_confusion(record: records.Record) -> np.ndarray:
    """Classes against clusters, each cluster in the column of the class that it is matched to."""
    from scipy.optimize import linear_sum_assignment

    k = record["confusion"]["classes"]
    counts = records.unpack(record["confusion"]["counts"]).reshape(k, -1)
    counts = np.pad(counts, ((0, 0), (0, max(k - counts.shape[1], 0))))
    return counts[:, linear_sum_assignment(counts, maximize=True)[1]]


def confusion_plot(record: records.Record, class_words: Sequence[str]) -> Figure:
    """Where each class's texts went, and the sizes of classes and clusters."""
    counts = matched_confusion(record)
    order = np.argsort(-counts.sum(1), kind="stable")
    counts = counts[order][:, order]
    figure, (left, right) = canvas(1, 2, 4.4, width_ratios=(3, 2))
    image = left.imshow(100 * counts / counts.sum(1, keepdims=True), cmap="Blues", vmin=0, vmax=100)
    figure.colorbar(image, ax=left, label="% of the class", shrink=0.7)
    left.grid(False)
    left.set(xlabel="cluster, under its matched class", ylabel="class, largest first", xticks=[])
    if len(counts) == len(class_words) <= 25:
        left.set_yticks(range(len(counts)), [class_words[i] for i in order], fontsize=7)
    ranks = np.arange(1, len(counts) + 1)
    right.plot(ranks, counts.sum(1), color=PUBLISHED, label="classes")
    right.plot(ranks, np.sort(counts.sum(0))[::-1], color=COLOURS["mist"], label="MIST's clusters")
    right.set(xlabel="rank by size", ylabel="texts", ylim=(0, None))
    right.yaxis.set(label_position="right", ticks_position="right")  # away from the colour bar
    right.locator_params(axis="x", integer=True)
    right.legend(frameon=False)
    return figure
