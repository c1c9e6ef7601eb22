"""Maps of texts, and plots of the datasets themselves."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from mist.experiments.data import title_of
from mist.experiments.records import Record
from mist.experiments.texts.maps import flatten, read_map
from mist.figures.plots import panels
from mist.figures.theme import COLOURS, PALETTE, PUBLISHED, canvas

_MOST_NAMED = 2 * len(PALETTE)  # classes that ten colours and two shapes tell apart


def _scatter(ax: Any, points: np.ndarray, classes: np.ndarray, title: str, size: float) -> None:
    n = classes.max() + 1
    many = n > _MOST_NAMED
    colours = sns.color_palette("husl", n).as_hex() if many else PALETTE * 2
    for i in range(n):
        marker = "o" if many or i < len(PALETTE) else "^"
        ax.scatter(*points[classes == i].T, color=colours[i], marker=marker, s=size, linewidths=0)
    ax.set(title=title, xticks=[], yticks=[], xlabel="t-SNE 1", ylabel="t-SNE 2")


def before_and_after(before: np.ndarray, after: np.ndarray, labels: np.ndarray) -> Figure:
    """The same texts as the untrained and the trained encoder place them, coloured by label."""
    rows = np.random.default_rng(0).permutation(len(labels))[:3000]
    names, classes = np.unique(labels[rows], return_inverse=True)
    figure, axes = canvas(1, 2, 4.4)
    first = flatten(before[rows])
    _scatter(axes[0], first, classes, "Before training", 14)
    _scatter(axes[1], flatten(after[rows], first), classes, "After training", 14)
    if len(names) <= _MOST_NAMED:
        titles = [str(name).replace("$", r"\$") for name in names]
        options = {"ncols": 5, "frameon": False, "markerscale": 1.6}
        figure.legend(axes[0].collections, titles, loc="outside lower center", **options)
    return figure


def film_strip(record: Record) -> Figure:
    """Four of a run's recorded maps, coloured by class."""
    classes = np.repeat(np.arange(len(record["class_sizes"])), record["class_sizes"])
    frames = np.unique(np.rint(np.array([0, 0.25, 0.5, 1]) * (len(record["maps"]) - 1)).astype(int))
    figure, axes = panels(len(frames), 1.7)
    for ax, frame in zip(axes, frames, strict=True):
        point = record["curve"][frame]
        title = f"step {point['step']}: ACC {point['kmeans']['acc']:.0f}"
        _scatter(ax, read_map(record["maps"][frame]), classes, title, 3)
    return figure


def loss_plot(history: pd.DataFrame) -> Figure:
    """The two terms that a run on short texts trains, step by step."""
    figure, axes = canvas(1, 2, 2.6)
    titles = {"sequence": "$I_{seq}$ (maximised)", "cluster": "$L_{cluster}$"}
    for ax, (term, title) in zip(axes, titles.items(), strict=True):
        ax.plot(history.index + 1, history[term], color=COLOURS["mist"])
        ax.set(xlabel="step", ylabel=title)
    return figure


def length_plot(results: pd.DataFrame) -> Figure:
    """ACC against the number of words kept, for three kinds of vector."""
    figure, ax = canvas(height=3.2)
    colours = [PALETTE[4], PALETTE[9], COLOURS["kmeans"]]
    lines = {"hue": "vectors", "style": "vectors", "markers": True, "dashes": False}
    sns.lineplot(results, x="words", y="acc", errorbar=("pi", 100), palette=colours, ax=ax, **lines)
    ax.set(xlabel="words kept of each text", ylabel="ACC (%)", ylim=(0, None))
    ax.legend(frameon=False)
    return figure


def class_sizes(found: dict[str, Record]) -> Figure:
    """Each dataset's classes, from the largest to the smallest."""
    figure, axes = panels(len(found), 1.7)
    for ax, (name, record) in zip(axes, found.items(), strict=True):
        sizes = sorted(record["class_sizes"], reverse=True)
        ax.stairs(sizes, fill=True, color=PALETTE[0])
        ax.set(title=title_of(name))
        ax.locator_params(axis="x", integer=True, nbins=4)
    figure.supxlabel("classes, largest first", fontsize="medium")
    figure.supylabel("texts", fontsize="medium")
    return figure


def text_lengths(found: dict[str, Record], cap: int = 32) -> Figure:
    """Each dataset's texts by their number of tokens."""
    figure, axes = panels(len(found), 1.7, sharex=True)
    for ax, (name, record) in zip(axes, found.items(), strict=True):
        counts = np.array(record["texts_by_tokens"])
        ax.stairs(100 * counts / counts.sum(), fill=True, color=PALETTE[0])
        ax.axvline(cap + 1, color=PUBLISHED, ls=":")
        ax.set(title=title_of(name), xlim=(0, 70))
    figure.supxlabel("tokens", fontsize="medium")
    figure.supylabel("texts (%)", fontsize="medium")
    return figure
