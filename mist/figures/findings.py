"""What single chapters look at, past the tables of scores."""

from collections import Counter

import numpy as np
import pandas as pd

from mist.datasets import BENCHMARKS
from mist.experiments.data import title_of
from mist.experiments.published import QUOTED, published
from mist.experiments.results import Results, collect
from mist.experiments.texts import facts, recipes
from mist.experiments.texts.verdicts import Score, versus
from mist.figures import plots
from mist.figures.page import say, show_figure, show_table
from mist.figures.scores import means_by_seed, with_spread

TARGET = 75.0  # MIST's mean ACC under the laptop profile, as set before any run


def show_confusions(results: Results) -> None:
    """For the two datasets where MIST does worst: the confusion, the sizes, the worst mix-ups."""
    table = results.table[results.table.method == "mist"]
    for dataset in table.groupby("dataset").acc.mean().sort_values().index[:2]:
        record = table[table.dataset == dataset].record.iloc[0]
        counts = plots.matched_confusion(record)
        known = facts.facts_job(dataset).load() if dataset in BENCHMARKS else None
        names = [f"class {i + 1}" for i in range(len(counts))]
        if known and len(known["class_keywords"]) == len(counts):
            names = [", ".join(words[:2]) for words in known["class_keywords"]]
        show_figure(
            plots.confusion_plot(record, names),
            f"{title_of(dataset)}. A perfect clustering would fill the diagonal alone.",
            f"A confusion matrix for {title_of(dataset)}, and the sizes of classes and clusters.",
        )
        astray = counts * (1 - np.eye(len(counts), dtype=int))
        worst = zip(
            *np.unravel_index(np.argsort(-astray, axis=None)[:4], counts.shape), strict=True
        )
        rows = [(names[i], names[j], astray[i, j]) for i, j in worst]
        columns = ["texts of this class", "go to the cluster matched to", "texts"]
        mixups = pd.DataFrame(rows, range(1, len(rows) + 1), columns)
        show_table(mixups, f"The largest mix-ups on {title_of(dataset)}.")


def say_target(results: Results) -> None:
    """MIST's mean over all eight, beside the target and the published mean."""
    means = means_by_seed(results.table[results.table.method == "mist"], list(BENCHMARKS), "acc")
    if len(means) and results.profile == "laptop":
        say(
            f"Over all eight datasets, MIST's mean ACC is **{with_spread(means)}** (seeds: "
            f"{len(means)}). That {'meets' if means.mean() >= TARGET else 'misses'} the target of "
            f"{TARGET:.0f} that we set for the laptop profile. The published mean, with the larger "
            f"model, is {published(1).MIST.mean():.1f}."
        )


def say_quoted() -> None:
    """Where the paper's own table has an earlier method ahead of MIST."""
    table = published(1)
    ahead = table.index[table[list(QUOTED)].max(axis=1) > table.MIST]
    say(
        f"As published, one of these has a higher ACC than MIST on {len(ahead)} of the 8 datasets: "
        f"{', '.join(map(title_of, ahead))}."
    )


def say_unit_baseline(results: Results) -> None:
    """MIST beside k-means on vectors of length one, which is recorded with the recipe."""
    plain = recipes.collect(train=False).table
    both = results.table[results.table.method == "mist"], plain[plain.variant == "k-means"]
    ours, theirs = (table.groupby("dataset").acc.mean().astype(float) for table in both)
    if results.profile == "laptop" and len(gaps := (ours - theirs).dropna()):
        say(
            f"**MIST** against **k-means on vectors of length one**: {gaps.mean():+.1f} points of ACC "
            f"on average, and ahead on {(gaps > 0).sum()} of {len(gaps)}."
        )


def lambda_table(results: Results) -> pd.DataFrame:
    """For each dataset, the percentage of MIST's steps at each λ."""
    counts: dict[str, Counter[str]] = {}
    for run in results.table[results.table.variant == "MIST"].itertuples():
        counts.setdefault(title_of(run.dataset), Counter()).update(run.record["lam"])
    table = pd.DataFrame(counts, dtype=float).fillna(0).sort_index()
    return (100 * table / table.sum()).T.rename(columns=lambda lam: f"λ = {lam}")


def noise_gains(results: Results) -> pd.DataFrame:
    """What the token level adds at each share of noise."""
    table = plots.noise_table(results)
    wide = table.pivot(index=["noise", "seed"], columns="variant", values="acc").astype(float)
    wide = wide.reindex(columns=["MIST-seq", "MIST-tok", "MIST-equal"])
    gains = wide.iloc[:, 1:].sub(wide["MIST-seq"], axis=0).groupby("noise")
    return gains.agg(lambda gain: with_spread(gain.dropna())).rename_axis("noise (%)")


def say_noise(results: Results) -> None:
    """At which shares of noise the token level helps, and training at all, by the verdicts' rule."""
    acc = plots.noise_table(results).astype({"acc": float}).groupby(["variant", "noise"]).acc
    if results.missing or acc.size().min() < 2:
        say("The test with noise needs two seeds of each run for an answer.")
        return
    table = acc.agg(["mean", "std"])
    rivals = {"MIST-tok": "MIST-seq", "MIST-equal": "MIST-seq", "MIST-seq": "Untrained"}
    for variant, rival in rivals.items():
        shares: dict[int, list[str]] = {1: [], 0: [], -1: []}
        for share in table.loc[variant].index:
            pair = (Score(*table.loc[name, share]) for name in (variant, rival))
            shares[versus(*pair)].append(f"{share}%")
        verbs = {1: "wins", 0: "ties", -1: "loses"}
        parts = [f"{verbs[key]} at {', '.join(found)}" for key, found in shares.items() if found]
        say(f"By the share of noise, **{variant}** against **{rival}**: {'; '.join(parts)}.")


def seed_spreads(dataset: str, profile: str) -> pd.Series:
    """The standard deviation of MIST's ACC over Table 1's seeds, for each dataset."""
    table = collect("main", dataset, profile, train=False).table
    return table[table.method == "mist"].astype({"acc": float}).groupby("dataset").acc.std()


def say_best_variant(results: Results, favourite: str) -> None:
    """Where the paper's `favourite` ranks by its mean over the datasets."""
    if results.missing:
        say(f"The rank of **{favourite}**: not run yet.")
        return
    means = results.table.groupby("variant").acc.mean().sort_values(ascending=False)
    say(
        f"**{favourite}** ranks {means.index.get_loc(favourite) + 1} of {len(means)}, with a mean ACC "
        f"of {means[favourite]:.1f}. The means run from {means.iloc[-1]:.1f} ({means.index[-1]}) "
        f"to {means.iloc[0]:.1f} ({means.index[0]})."
    )


def sccl_at_its_best(grid: Results, main: Results) -> pd.DataFrame:
    """The best of SCCL's grid by the labels, beside MIST's one setting."""
    cells = grid.table.groupby(["dataset", "variant", "method"])[["acc", "best_acc"]].mean()
    best = cells.groupby("dataset").max()
    theirs = published(5).drop(columns="SCCL (in the reference paper)").max(axis=1)
    columns = {
        "SCCL, last step": best.acc,
        "SCCL, best step": best.best_acc,
        "MIST, last step": main.table[main.table.method == "mist"].groupby("dataset").acc.mean(),
        "SCCL's best, published": theirs,
        "MIST, published": published(1).MIST,
    }
    return pd.DataFrame(columns, dtype=float).reindex(grid.datasets).rename(index=title_of)


def say_verdicts(verdicts: pd.DataFrame, name: str) -> None:
    """The verdicts at a glance, then what each rests on."""
    show_table(verdicts[["claim", "verdict"]], "The verdicts.", name)
    titles = {"paper": "The paper", "rule": "Our test", "measured": "We measure"}
    for key, row in verdicts.iterrows():
        details = "".join(f"\n- {title}: {row[c]}" for c, title in titles.items() if c in row)
        say(f"**{key} {row.claim.rstrip('.')}: {row.verdict}.**\n{details}")
