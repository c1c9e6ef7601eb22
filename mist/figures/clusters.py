"""Show the clusters of a user's own texts in a notebook."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mist.figures.page import show_table
from mist.figures.theme import PALETTE, canvas
from mist.files.projection import project, spread_sample
from mist.files.report import MOST_ON_MAP


@contextmanager
def notes() -> Iterator[None]:
    """Show the block's warnings as a table, because they may quote the user's text."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield
    if told := dict.fromkeys(str(w.message) for w in caught if issubclass(w.category, UserWarning)):
        table = pd.DataFrame({"note": list(told)}, index=range(1, len(told) + 1))
        show_table(table, "Worth checking.")


def cluster_table(summary: pd.DataFrame) -> pd.DataFrame:
    """An estimator's `clusters_` as plain cells, largest cluster first."""
    columns = {
        "size": summary["size"],
        "keywords": [", ".join(words[:5]) for words in summary["keywords"]],
        "most typical text": [texts[0][:200] if texts else "" for texts in summary["examples"]],
    }
    return pd.DataFrame(columns).sort_values("size", ascending=False, kind="stable")


def cluster_map(vectors: np.ndarray, clusters: np.ndarray) -> Figure:
    """A t-SNE map of the rows that are not blank, with each cluster's number at its middle."""
    rows = np.flatnonzero(clusters >= 0)
    rows = rows[spread_sample(clusters[rows], MOST_ON_MAP)]
    points, shown = project(vectors[rows], clusters[rows]), clusters[rows]
    figure, axes = canvas(height=5)
    for cluster in np.unique(shown):
        turn, place = divmod(cluster, len(PALETTE))  # When the colours run out, the shape changes.
        colour, shape = PALETTE[place], "o^sDvP"[turn % 6]
        axes.scatter(*points[shown == cluster].T, color=colour, marker=shape, s=22, linewidths=0)
        box = {"boxstyle": "round", "facecolor": "white", "edgecolor": colour, "lw": 1.5}
        middle = np.median(points[shown == cluster], axis=0)
        axes.text(*middle, str(cluster), ha="center", va="center", weight="bold", bbox=box)
    axes.set(xlabel="t-SNE axis 1", ylabel="t-SNE axis 2", xticks=[], yticks=[])
    return figure
