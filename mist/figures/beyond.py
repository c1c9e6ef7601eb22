"""Tables and plots of the `auto` recipe and its peers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.preprocessing import normalize

from mist.datasets import BENCHMARKS
from mist.experiments.data import title_of
from mist.experiments.published import TABLE_1, best_published, published
from mist.experiments.results import Results
from mist.experiments.texts.recipes import DEVELOPED_ON, HELD_OUT, SMALLEST
from mist.figures.costs import benchmark, method_of
from mist.figures.page import say, show_table
from mist.figures.scores import means_by_seed, with_spread
from mist.figures.theme import COLOURS, PALETTE, PUBLISHED, canvas
from mist.recipe import graph

PEERS = ("auto", "k-means", "average linkage", "UMAP + k-means", "BERTopic")
PARTS = ("auto", "no words", "no smoothing", "always k-means", "always linkage")
GROUPS = {
    "Mean, developed on": list(DEVELOPED_ON),
    "Mean, held out": list(HELD_OUT),
    "Mean of all eight": list(BENCHMARKS),
}


def _rows(results: Results, sets: Sequence[str] | None = None) -> dict[str, list[str]]:
    """Each row's title, and the datasets that it averages."""
    if sets:
        shown = [name for name in sets if name in results.datasets]
        return {title_of(name): [name] for name in shown} | ({"Mean": shown} if shown[1:] else {})
    if len(results.datasets) == 1:
        return {title_of(name): [name] for name in results.datasets}
    rows: dict[str, list[str]] = {}
    for title, group in GROUPS.items():
        rows |= {title_of(name): [name] for name in group if len(group) < 8} | {title: group}
    return rows | {"intents": ["intents"]}


def table(
    results: Results,
    variants: Sequence[str],
    metric: str = "acc",
    paper: dict[str, pd.Series] | None = None,
    sets: Sequence[str] | None = None,
) -> pd.DataFrame:
    """A column for each variant, then the published columns in `paper`."""
    rows, columns = _rows(results, sets), {}
    for variant in variants:
        ours = results.table[results.table.variant == variant]
        columns[variant] = [
            with_spread(means_by_seed(ours, group, metric)) for group in rows.values()
        ]
    for title, theirs in (paper or {}).items():
        columns[title] = [theirs.reindex(group).mean(skipna=False) for group in rows.values()]
    return pd.DataFrame(columns, list(rows))


def main_table(results: Results, metric: str) -> pd.DataFrame:
    """The recipe and k-means, beside MIST and the best of the paper."""
    paper = {"MIST, published": published(1, metric).MIST, "best published": best_published(metric)}
    return table(results, PEERS[:2], metric, paper)


def parts_table(results: Results) -> pd.DataFrame:
    """The recipe with each part left out, all with the first seed, and what it chose."""
    first = results.table[results.table.seed == results.table.seed.min()]
    found = table(Results(**vars(results) | {"table": first}), PARTS)
    chosen = {
        title_of(r.dataset): r.record["choice"] for r in first[first.variant == "auto"].itertuples()
    }
    found["evenness"] = pd.Series({d: f"{choice['evenness']:.2f}" for d, choice in chosen.items()})
    found["chose"] = pd.Series({d: choice["final"] for d, choice in chosen.items()})
    return found.fillna("").replace("kmeans", "k\u2011means")  # which does not wrap


def say_parts(results: Results) -> None:
    """Where leaving out each part costs over two points."""
    first = results.table[results.table.seed == results.table.seed.min()]
    wide = first.pivot(index="dataset", columns="variant", values="acc").reindex(columns=PARTS)
    parts = {"The words add": "no words", "Smoothing adds": "no smoothing"}
    sentences = []
    for part, without in (parts | {"Linkage adds": "always k-means"}).items():
        gain = (wide["auto"] - wide[without]).astype(float).sort_values(ascending=False)
        if listed := ", ".join(map(title_of, gain.index[gain > 2])):
            sentences.append(f"{part} over two points on {listed}.")
    say(" ".join(sentences))


def say_encoder(results: Results) -> None:
    """The recipe's mean on either encoder, where it ran on both."""
    ours, theirs = (mean_of(results, v, sets=SMALLEST) for v in ("auto", "auto, paper's encoder"))
    if np.isfinite(ours + theirs):
        say(
            f"On these four the recipe has {theirs:.1f} with the paper's encoder and {ours:.1f} with "
            f"ours, where MIST published {published(1).MIST[list(SMALLEST)].mean():.1f}. That leaves "
            "StackOverflow and Biomedical untested, the two that our encoder's pretraining may flatter."
        )


def encoder_table(results: Results) -> pd.DataFrame:
    """k-means and the recipe on either encoder."""
    variants = "k-means", "auto", "k-means, paper's encoder", "auto, paper's encoder"
    one = published(1)
    paper = {"k-means, published": one[TABLE_1["kmeans"]], "MIST, published": one.MIST}
    return table(results, variants, "acc", paper, SMALLEST)


def k_table(results: Results) -> pd.DataFrame:
    """The chosen k beside the true one, and the NMI with and without k given."""
    rows: dict[str, dict[tuple[str, str], object]] = {}
    runs = results.table[results.table.seed == results.table.seed.min()]
    for run in runs[runs.variant.str.match(r"(auto|BERTopic)(, k unknown)?$")].itertuples():
        row = rows.setdefault(title_of(run.dataset), {("k", "true"): run.record["n_classes"]})
        method, _, unknown = run.variant.partition(", ")
        row[f"NMI, {method}", "k chosen" if unknown else "k given"] = run.nmi
        if unknown:
            row["k", method] = run.n_clusters
    columns = [("k", name) for name in ("true", "auto", "BERTopic")]
    columns += [(f"NMI, {m}", k) for m in ("auto", "BERTopic") for k in ("k given", "k chosen")]
    cells = [[row.get(column, np.nan) for column in columns] for row in rows.values()]
    return pd.DataFrame(cells, list(rows), pd.MultiIndex.from_tuples(columns), dtype=object)


def say_k(results: Results) -> None:
    """How often the chosen k is near the true one, and what it costs."""
    found = k_table(results).reindex(list(BENCHMARKS.values())).astype(float)
    ratio = (found["k", "auto"] / found["k", "true"]).dropna()
    if len(ratio):
        far = ratio.index[~ratio.between(1 / 1.5, 1.5)]
        cost = (found["NMI, auto", "k given"] - found["NMI, auto", "k chosen"]).dropna()
        say(
            f"The chosen k is within a factor of 1.5 of the true one on **{len(ratio) - len(far)} of "
            f"{len(ratio)}** benchmarks, where our aim was six of eight"
            f"{'; it is further off on ' + ', '.join(far) if len(far) else ''}. Not knowing k costs "
            f"{cost.mean():.1f} points of NMI on average, and {cost.max():.1f} at most "
            f"({cost.idxmax()})."
        )


def mean_of(results: Results, variant: str, metric: str = "acc", sets: Sequence[str] = ()) -> float:
    """A variant's mean over the eight benchmarks, or NaN if one of them is missing."""
    runs = results.table[results.table.variant == variant]
    return float(means_by_seed(runs, list(sets or BENCHMARKS), metric).mean())


def time_plot(results: Results) -> Figure:
    """Mean ACC against the mean seconds after embedding."""
    sets = [name for name in results.datasets if name != "intents"] or results.datasets
    colours = COLOURS["auto"], COLOURS["kmeans"], PALETTE[4], PALETTE[9], PALETTE[5]
    figure, ax = canvas()
    for variant, colour in zip(PEERS, colours, strict=True):
        point = mean_of(results, variant, "seconds", sets), mean_of(results, variant, "acc", sets)
        if np.isfinite(point).all():
            ax.scatter(*point, color=colour, s=60, label=variant, zorder=3)
    if np.isfinite(paper := published(1).MIST.reindex(sets).mean()):
        ax.axhline(paper, color=PUBLISHED, ls=":", label="MIST, published")
    ax.set(xlabel="seconds for a dataset, after embedding", ylabel="mean ACC (%)", xlim=(0, None))
    figure.legend(loc="outside right center", frameon=False)
    return figure


def smoothing_toy() -> Figure:
    """Three groups of uneven size, before and after smoothing."""
    rng = np.random.default_rng(0)
    groups = np.repeat(range(3), (150, 40, 15))
    points = normalize(np.eye(40)[groups] + rng.normal(0, 0.2, (len(groups), 40))).astype(
        np.float32
    )
    edges, plane = graph.neighbour_graph(points), np.array([[-1, -0.6], [1, -0.6], [0, 1.1]])
    figure, axes = canvas(1, 3, 2.7, sharex=True, sharey=True)
    for ax, rounds in zip(axes, (0, 1, graph.ROUNDS), strict=True):
        flat = graph.smooth(points, edges, rounds)[:, :3] @ plane
        ax.scatter(*flat.T, c=[PALETTE[group] for group in groups], s=10)
        ax.set(title=f"rounds: {rounds}", xlabel="first direction")
    axes[0].set(ylabel="second direction")
    return figure


def show_race() -> None:
    """The recipe and BERTopic from texts to clusters, in one run."""
    if record := benchmark("peers"):
        rows = {
            (title_of(d), m): row
            for d, pair in record["datasets"].items()
            for m, row in pair.items()
        }
        show_table(
            pd.DataFrame(rows).T.rename(columns={"acc": "ACC", "nmi": "NMI"}),
            f"From texts to clusters, with k given. BERTopic runs unseeded here, so that it can use "
            f"every core, and its score varies from run to run. It is not charged the "
            f"{record['compile_seconds']:.0f} s that it takes to import and compile in each new "
            f"process. {method_of('peers', record)}",
        )


def show_growth() -> None:
    """Seconds and memory at 10,000 and 100,000 texts."""
    for method in ("auto", "mist"):
        if record := benchmark(f"scale-{method}"):
            sizes = pd.DataFrame(record["sizes"]).set_index("texts")
            columns = {
                "seconds": sizes.seconds,
                "times the first": sizes.seconds / sizes.seconds.iloc[0],
            }
            if method == "auto":
                columns["embedding (s)"] = sizes.embedding_seconds
                columns["all the rest (s)"] = sizes.seconds - sizes.embedding_seconds
            found = pd.DataFrame(columns | {"peak memory (GB)": sizes.peak_gb})
            caption = f"The method {method}. {method_of(f'scale-{method}', record)}"
            show_table(found.rename(index="{:,}".format), caption)


def say_headline(results: Results) -> None:
    """The recipe's mean over all eight benchmarks, and over those that it was not developed on."""
    ours, paper = mean_of(results, "auto"), published(1).MIST
    if not np.isnan(ours):
        say(
            f"With no training and no labels, the recipe's mean ACC over the eight benchmarks is "
            f"**{ours:.1f}**, against {paper.mean():.1f} published for MIST and "
            f"{mean_of(results, 'k-means'):.1f} for k-means on the same vectors. On the four held-out "
            f"sets it has {mean_of(results, 'auto', sets=HELD_OUT):.1f}, against "
            f"{paper[list(HELD_OUT)].mean():.1f} published for MIST."
        )


def say_weak_spots(results: Results) -> None:
    """The headline beside our targets, and the datasets that it owes most and least to."""
    if np.isnan(ours := mean_of(results, "auto")):
        return
    means = results.table.groupby(["variant", "dataset"]).acc.mean().astype(float)
    gain = (means["auto"] - means["k-means"]).rename(index=title_of)
    lead = (means["auto"] - published(1).MIST).dropna()
    behind = ", ".join(f"{title_of(d)} ({gap:+.1f})" for d, gap in lead[lead < 0].items())
    best, top = best_published().mean(), lead[list(HELD_OUT)].idxmax()
    say(
        f"We set out to reach {best:.1f}, the mean of the best figure that the paper prints for each "
        f"dataset, and hoped for 85. The recipe {'reaches' if ours >= best else 'misses'} the first "
        f"and {'reaches' if ours >= 85 else 'misses'} the second. {title_of(top)} alone gives "
        f"{lead[top] / len(HELD_OUT):.1f} points of the held-out lead, and there plain k-means on our "
        f"encoder already has {means['k-means', top]:.1f}. The smallest gain over k-means is "
        f"{gain.min():+.1f} ({gain.idxmin()}). "
        + (f"The recipe is behind the published MIST on {behind}." if behind else "")
    )
