"""The front page's figure and its sentences."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mist.datasets import BENCHMARKS
from mist.experiments.published import published
from mist.experiments.results import Results
from mist.experiments.texts.verdicts import FAILS, HOLDS, IN_PART, NOT_RUN, UNKNOWN
from mist.figures.beyond import mean_of
from mist.figures.scores import means_by_seed
from mist.figures.theme import COLOURS, PUBLISHED, canvas

_SERIES = {"kmeans": "Untrained", "mist": "MIST, rerun", "auto": "Our recipe"}
_PHRASES = {
    HOLDS: ("holds", "hold"),
    IN_PART: ("holds in part", "hold in part"),
    FAILS: ("does not hold", "do not hold"),
    UNKNOWN: ("is too close to tell", "are too close to tell"),
    NOT_RUN: ("lacks runs", "lack runs"),
}


def phrase(verdict: str, count: int = 1) -> str:
    """A verdict as the verb of a sentence about so many claims."""
    return _PHRASES[verdict][int(count > 1)]


def tally(verdicts: pd.DataFrame) -> str:
    """As in "3 hold, 1 holds in part and 2 do not hold"."""
    counts = verdicts.verdict.value_counts()
    *others, last = [f"{counts[v]} {phrase(v, counts[v])}" for v in _PHRASES if v in counts]
    return f"{', '.join(others)} and {last}" if others else last


def gain(results: Results) -> str:
    """What training does to the mean ACC, as a sentence, or nothing while runs are missing."""
    before, after = mean_of(results, "Untrained"), mean_of(results, "MIST")
    if np.isnan(before + after):
        return ""
    return f"It takes mean accuracy from {before:.1f}% to {after:.1f}%."


def overview(table: pd.DataFrame) -> Figure:
    """ACC on each benchmark and on all: no training, MIST rerun, MIST published, our recipe."""
    columns = {title: [name] for name, title in BENCHMARKS.items()} | {"Mean": list(BENCHMARKS)}
    figure, ax = canvas(height=2.4)
    x = np.arange(len(columns), dtype=float)
    for shift, (method, label) in zip((-0.27, 0, 0.27), _SERIES.items(), strict=True):
        runs = table[table.method == method]
        seeds = [means_by_seed(runs, sets, "acc") for sets in columns.values()]
        means, spreads = np.array([(s.mean(), s.std()) for s in seeds]).T
        whisker = {"lw": 0.8, "ecolor": "#555555"}
        ax.bar(
            x + shift,
            means,
            0.26,
            yerr=spreads,
            color=COLOURS[method],
            label=label,
            error_kw=whisker,
        )
    theirs = [published(1).MIST[sets].mean() for sets in columns.values()]
    ax.plot(x, theirs, "D", color=PUBLISHED, mfc="white", ms=5, label="MIST, published")
    titles = [
        title.replace("eNews-", "e\nNews-").replace("hS", "h\nS").replace("kO", "k\nO")
        for title in columns
    ]
    ax.set_xticks(x, titles)
    ax.get_xticklabels()[-1].set_fontweight("bold")
    ax.axvline(x[-1] - 0.5, color="#bbbbbb", lw=0.8)
    ax.set(ylabel="accuracy (%)", ylim=(0, 100), xlim=(-0.55, x[-1] + 0.55))
    ax.grid(axis="x", visible=False)
    handles, labels = ax.get_legend_handles_labels()
    order = [1, 2, 0, 3]
    legend = [handles[i] for i in order], [labels[i] for i in order]
    figure.legend(*legend, loc="outside upper center", ncols=4, frameon=False)
    return figure
