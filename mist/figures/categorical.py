"""The plots of the chapters on tables. Each is drawn from a record, and needs no data."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import NullFormatter

from mist.categorical.datasets import PUBLISHED_KL
from mist.categorical.tsne import collapsed_kl
from mist.errors import InputError
from mist.experiments.records import Record, unpack
from mist.experiments.tables import flags, scoring
from mist.figures.categorical_names import name_points
from mist.figures.theme import COLOURS, PALETTE, PUBLISHED, canvas

MARKERS = "osD^vPX"
GREY = COLOURS["kmeans"]
METHOD_COLOURS = {
    scoring.RANDOM: PUBLISHED,
    scoring.KMODES: PALETTE[5],
    scoring.ONE_HOT: GREY,
    scoring.NAMES: PALETTE[9],
    scoring.BOTH: PALETTE[4],
    scoring.RECIPE: PALETTE[3],
}


def word_map(record: Record, word: str, shown: int = 35) -> Figure:
    """Figure 8: the whole map, and beside it the words around `word`."""
    words, points = record["words"], np.array(record["points"])
    if word not in words:
        raise InputError(
            f"{word!r} is not among the {len(words):,} words of the map. "
            "Choose a common word in lower case, such as 'music'."
        )
    near = np.argsort(np.abs(points - points[words.index(word)]).max(axis=1))[:shown]
    figure, (whole, zoom) = canvas(1, 2, height=4.4, width_ratios=[2, 3])
    whole.scatter(*points.T, s=3, color=GREY, linewidths=0)
    for axes, size in ((whole, 4), (zoom, 14)):
        axes.scatter(*points[near].T, s=size, color=PALETTE[0], linewidths=0)
        _map_axes(axes)
    zoom.margins(0.12)
    (left, right), (bottom, top) = zoom.get_xlim(), zoom.get_ylim()
    whole.add_patch(Rectangle((left, bottom), right - left, top - bottom, fill=False, ec=PUBLISHED))
    whole.set_title(f"{len(words):,} words at {record['inputs']['glove_dim']} dimensions")
    zoom.set_title(f"Around “{word}”")
    name_points(zoom, points[near], [words[i] for i in near], size=8.5)
    return figure


def perplexity_maps(record: Record) -> Figure:
    """The same words at each perplexity, coloured by theme."""
    figure, row = canvas(1, len(record["maps"]), height=2.9)
    for axes, (perplexity, drawn) in zip(row, record["maps"].items(), strict=True):
        _scatter(axes, np.array(drawn["points"]), np.array(record["themes"]), 14)
        axes.set_title(f"perplexity {perplexity}\n{scoring.mean_and_spread(drawn['kept'])}% kept")
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure


def convergence(record: Record) -> Figure:
    """KL divergence and neighbours kept by t-SNE size, with our settings and scikit-learn's."""
    figure, (left, right) = canvas(1, 2, height=3.5)
    sizes = list(PUBLISHED_KL)
    for (name, runs), colour in zip(record["tsne"].items(), PALETTE[1::-1], strict=True):
        label = "our settings" if name == "ours" else "scikit-learn's settings"
        _band(left, sizes, np.transpose([run["kl"] for run in runs.values()]), colour, label)
        _band(right, sizes, np.transpose([run["kept"] for run in runs.values()]), colour, label)
    left.plot(sizes, list(PUBLISHED_KL.values()), "x", color=PUBLISHED, label="published")
    bound = collapsed_kl(record["rows"] - record["dropped"], 30)
    left.axhline(bound, color=PUBLISHED, ls=":", label="every animal on one spot")
    left.set(xlabel="t-SNE dimensions", ylabel="KL divergence (log scale)", yscale="log")
    left.set_yticks([0.3, 0.5, 1, 2, 5, 10], ["0.3", "0.5", "1", "2", "5", "10"])
    left.yaxis.set_minor_formatter(NullFormatter())
    right.set(xlabel="t-SNE dimensions", ylabel="10 nearest neighbours kept (%)", ylim=(0, None))
    figure.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def cluster_panels(record: Record) -> Figure:
    """Figures 9 and 12: a panel for each t-SNE size."""
    panels = record["panels"]
    columns = 4 if len(panels) % 4 == 0 else 3
    rows = -(-len(panels) // columns)
    figure, grid = canvas(rows, columns, height=2.3 * rows)
    for axes, (dims, panel) in zip(grid.flat, panels.items(), strict=False):
        _scatter(axes, np.array(panel["points"]), unpack(panel["clusters"]), 10)
        axes.set_title(
            f"{dims} dimensions" + (f", ACC {panel['acc']:.0f}" if "acc" in panel else "")
        )
    for axes in grid.flat[len(panels) :]:
        axes.remove()
    return figure


def named_clusters(record: Record) -> Figure:
    """The panel of the record's own t-SNE size, enlarged and with the rows' names."""
    panel, names = record["panels"][str(record["inputs"]["tsne_dims"])], record["names"]
    points = np.array(panel["points"])
    figure, axes = canvas(height=8 if len(names) < 150 else 11.5)
    _scatter(axes, points, unpack(panel["clusters"]), 16)
    axes.margins(0.07, 0.04)
    name_points(axes, points, names, size=8 if len(names) < 150 else 7)
    return figure


def score_dots(results: Mapping[str, Any]) -> Figure:
    """A dot for each seed of each method, on each score."""
    figure, row = canvas(1, 3, height=0.9 + 0.3 * len(results), sharey=True)
    for axes, score in zip(row, scoring.SCORES, strict=True):
        for y, (method, runs) in enumerate(results.items()):
            colour = METHOD_COLOURS[method.removesuffix(scoring.with_tsne(""))]
            offsets = np.linspace(-0.18, 0.18, len(runs[score]))
            axes.scatter(runs[score], y + offsets, s=13, color=colour, linewidths=0)
            axes.vlines(np.mean(runs[score]), y - 0.35, y + 0.35, color=PUBLISHED, lw=1.2)
        axes.set(xlabel=f"{score.upper()} (%)", xlim=(-6, 100))
    row[0].set_yticks(range(len(results)), list(results))
    row[0].set(ylabel="method", ylim=(len(results) - 0.5, -0.5))
    return figure


def elbow(record: Record) -> Figure:
    """Figure 10, with the same curve for the shuffled table."""
    figure, axes = canvas(height=3.2)
    for table, label, colour in (("flags", "Flags", PALETTE[0]), ("shuffled", "shuffled", GREY)):
        _band(axes, flags.ELBOW_KS, [run["inertia"] for run in record[table]], colour, label)
    _k_axis(axes, "inertia (% of that at k = 1)")
    return figure


def mean_silhouettes(record: Record) -> Figure:
    """The mean silhouette by k, measured on t-SNE's map and on the features."""
    figure, row = canvas(1, 2, height=3.2, sharey=True)
    spaces = {"on_map": "Measured on t-SNE's map", "on_features": "The same clusters, before t-SNE"}
    for axes, (space, title) in zip(row, spaces.items(), strict=True):
        for table, label, colour in (
            ("flags", "Flags", PALETTE[0]),
            ("shuffled", "shuffled", GREY),
        ):
            _band(axes, flags.SILHOUETTE_KS, [run[space] for run in record[table]], colour, label)
        axes.set_title(title)
    for axes in row:
        _k_axis(axes, "mean silhouette")
    row[0].get_legend().remove()
    return figure


def silhouette_plots(record: Record) -> Figure:
    """Figure 11: every country's silhouette, cluster by cluster, for each k."""
    figure, grid = canvas(2, 4, height=5, sharex=True)
    for axes, (k, drawn) in zip(grid.flat, record["figure11"].items(), strict=True):
        values, clusters = np.array(drawn["silhouettes"]), unpack(drawn["clusters"])
        start = 0
        for cluster in range(int(k)):
            bars = np.sort(values[clusters == cluster])
            axes.fill_betweenx(start + np.arange(len(bars)), bars, color=PALETTE[cluster], lw=0)
            start += len(bars) + 3
        axes.axvline(values.mean(), color=PUBLISHED, ls="--", lw=1)
        axes.set(title=f"k = {k}: mean {values.mean():.2f}", yticks=[])
    figure.supxlabel("silhouette", size="medium")
    figure.supylabel("countries, by cluster", size="medium")
    return figure


def _band(axes: Axes, x: Sequence[int], by_seed: Any, colour: str, label: str) -> None:
    """The mean over seeds, in a band from the lowest seed to the highest."""
    axes.plot(x, np.mean(by_seed, axis=0), "o-", ms=4, color=colour, label=label)
    axes.fill_between(x, np.min(by_seed, 0), np.max(by_seed, 0), color=colour, alpha=0.2, lw=0)
    axes.set_xticks(x)


def _k_axis(axes: Axes, ylabel: str) -> None:
    axes.axvline(4, color=PUBLISHED, ls=":", label="published choice")
    axes.set(xlabel="clusters, k", ylabel=ylabel, ylim=(0, None))
    axes.legend()


def _map_axes(axes: Axes) -> None:
    axes.set(xticks=[], yticks=[], xlabel="t-SNE axis 1", ylabel="t-SNE axis 2")


def _scatter(axes: Axes, points: np.ndarray, groups: np.ndarray, size: float) -> None:
    for i, group in enumerate(np.unique(groups)):
        look: Any = {"color": PALETTE[i % len(PALETTE)], "marker": MARKERS[i % len(MARKERS)]}
        x, y = points[groups == group].T
        axes.scatter(x, y, s=size, linewidths=0, label=str(group), **look)
    _map_axes(axes)
