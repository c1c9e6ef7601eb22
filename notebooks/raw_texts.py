# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Does it work on texts as people export them?
#
# The benchmarks are short, clean and English. A real export has markup, signatures, other languages,
# long texts, or one topic that drowns the rest. This page gives each to `mist.AutoCluster` with no
# options, and [the manual](../book/estimators.md#what-is-read) has the rules that it follows. The
# page is drawn from records. Rerunning `helpdesk` takes a few minutes.

# %% tags=["parameters"]
dataset = "all"  # the set that is measured: "all", or one such as "helpdesk" or "tweet"
rerun = False  # measure again, and show that in place of the record

# %% tags=["hide-input"]
import pandas as pd

from mist.datasets import BENCHMARKS
from mist.experiments.data import EXTRA_SETS, title_of
from mist.experiments.runs import untrained_job
from mist.figures.page import say, show_table
from mist_book.figures.status import show_gap
from mist_book.parameters import check_parameters
from mist_book.texts.raw import BIG, SEEDS, SMALL, jobs

check_parameters(globals(), "dataset", "rerun")

# %% [markdown]
# ## The data
#
# Besides the bundled sets and those of [the recipe's page](beyond.ipynb), we use six
# [labelled sets](../book/sources.md): commands to an assistant in German, Turkish, Chinese and six
# languages mixed, French headlines, and English articles of about 550 words. They are measured again
# only if you have them in the folder `raw` of `MIST_DATA`.
#
# One setting serves all, but **we chose it with these sets in view**. Each figure is ACC in percent, and
# the mean of five seeds.

# %%
runs, asked = [], jobs(dataset)
for (name, case, way), job in jobs().items():
    stored, fresh = job.get(rerun=rerun) if (name, case, way) in asked else (job.load(), None)
    if record := fresh or stored:
        about = {"set": title_of(name), "case": case, "way": way, "changed": record["changed"]}
        runs += [about | run for run in record["runs"]]
runs = pd.DataFrame(runs, columns=["set", "case", "way", "changed", "given", "chosen", "k"])
if len(runs) < SEEDS * len(jobs()):
    show_gap("Some of this page's records are missing.", "mist sweep raw_texts")
MEASURES = {"given": "k given", "chosen": "k chosen", "k": "k"}


def means(cases, by, ways, measures=("given", "chosen")):
    """A row for each value of `by`, and a column for each measure and way."""
    own = runs[runs.case.isin(cases)]
    found = own.groupby([by, "way"])[list(measures)].mean().unstack()
    columns = pd.MultiIndex.from_product([measures, ways])
    found = found.reindex(index=own[by].unique(), columns=columns).astype(float)
    return found.rename(columns=MEASURES | ways).rename_axis(None)


# %% [markdown]
# ## Markup, footers and near copies
#
# A footer that half the texts share is what they have most in common, so they cluster by it. But "what
# is the weather in" is shared too, and it is the topic. The test is in the *rest* of those texts: a
# repeated passage goes only if they are otherwise no more alike than texts drawn at random.
#
# We put each kind of dirt on half of the model-written messages of `helpdesk`. For the copies, ten
# messages are repeated 30 times with other reference numbers, and only the originals are scored.

# %%
DIRT = ["html", "footers", "signatures", "handles", "banner", "copies"]
dirt = means(["clean", *DIRT], "case", {"uncleaned": "uncleaned", "default": "default"}, MEASURES)
show_table(dirt, "ACC, and the k that was chosen. The set has ten topics.", "raw-dirt")

# %% [markdown]
# Cleaning must also leave clean texts alone. Here is the default estimator beside the recipe on the
# texts as they are, which is how this book's other pages run it.

# %%
whole = runs[runs.case == "whole"].groupby("set")[["changed", "given"]].mean().astype(float)
groups = {"eight benchmarks": BENCHMARKS, "seven more sets": EXTRA_SETS}
for name in (*BENCHMARKS, *EXTRA_SETS):
    records = [untrained_job(name, "auto", seed).load() for seed in range(SEEDS)]
    scores = pd.Series([record["scores"]["acc"] for record in records if record], dtype=float)
    whole.loc[title_of(name), "uncleaned"] = scores.mean()
for group, names in groups.items():
    whole.loc[f"Mean of the {group}"] = whole.loc[list(map(title_of, names))].mean(skipna=False)
whole = whole.rename(columns={"changed": "texts changed (%)", "given": "default"}).rename_axis(None)
show_table(whole, "ACC with k given.", "raw-clean")

# %% [markdown]
# ## Other languages, and long texts
#
# An English encoder sorts a mix of languages by language. The multilingual one does not, but it is five
# times the download and weaker on short English texts. So the default takes it only if a twentieth of
# the texts are in other languages. On a single such language it is not always the better one.

# %%
ENCODERS = {"english": "English", "multilingual": "multilingual", "default": "default"}
languages = means(["raw"], "set", ENCODERS)
show_table(languages, "ACC with each encoder, and with none named.", "raw-languages")

# %% [markdown]
# An encoder reads 128 tokens at a time. A longer text is cut into pieces, and gets their mean vector.

# %%
long = means(["raw"], "set", {"start": "first 128 tokens", "default": "default"}, MEASURES)
long = long.reindex(["articles_en"])
show_table(long, "ACC, and the k that was chosen. The set has six topics.", "raw-long")

# %% [markdown]
# ## One big topic
#
# The recipe centres the vectors. If most texts are about one thing, that takes away just what they
# share, and they fall apart. So it first looks for a tight group of over half the texts that stands
# apart from the rest. If there is one, average linkage clusters the vectors as they are.

# %%
big = means(["big"], "set", {"kmeans": "k-means", "default": "default"}).dropna(axis=1, how="all")
caption = (
    f"ACC on up to {BIG} rows of one class and {SMALL} of up to four others. The seed draws them."
)
show_table(big, caption, "raw-big")

# %% [markdown]
# That works for one event or one product. A broad class, such as a newspaper's section, is no tighter
# than a set of many topics. It is cut up like one, and the recipe then does about as badly as k-means.
#
# ## The answer

# %% tags=["remove-input"]
if len(runs) == SEEDS * len(jobs()):
    given, k = dirt["k given"], dirt["k"]
    better = languages.drop(columns="default", level=1).T.groupby(level=0).max().T
    behind = (better - languages.xs("default", axis=1, level=1)).mean()
    draws = runs[runs.case == "big"].groupby("way").given.agg(list).map(pd.Series)
    ours, gain = draws["default"], long["k chosen"].diff(axis=1).iloc[0, -1]
    worst = (given.loc["clean"] - given.loc[DIRT[:-1]].min()).clip(lower=0)
    eight, seven = (whole.loc[f"Mean of the {group}"] for group in groups)
    say(
        f"- **Dirt** costs at most **{worst['default']:.1f}** points, and up to "
        f"{worst['uncleaned']:.1f} uncleaned. Near copies take k from {k.loc['clean', 'default']:.0f} "
        f"to {k.loc['copies', 'default']:.0f}, and to {k.loc['copies', 'uncleaned']:.0f} uncleaned.\n"
        f"- **Clean texts** have a mean of {eight['default']:.1f} on the eight benchmarks and "
        f"{seven['default']:.1f} on the seven more sets. Uncleaned, they have "
        f"{eight['uncleaned']:.1f} and {seven['uncleaned']:.1f}.\n"
        f"- **Languages.** The default is on average **{behind['k given']:.1f}** points behind the "
        f"better encoder of each set, and {behind['k chosen']:.1f} with k chosen.\n"
        f"- **Long texts.** Reading the articles whole changes ACC by **{gain:+.1f}** with k chosen.\n"
        f"- **One big topic** has an ACC of 85 or more in **{(ours >= 85).sum()} of {len(ours)}** "
        f"draws. The mean is {ours.mean():.1f}, against k-means' {draws['kmeans'].mean():.1f}, and "
        f"k-means is ahead in {(draws['kmeans'] > ours).sum()} draws."
    )

# %% [markdown]
# ## Exercises
#
# **Exercise 1.** Which kind of dirt misleads the uncleaned recipe most about the number of topics?

# %% tags=["hide-cell", "solution"]
off = (dirt["k", "uncleaned"] - 10).abs().sort_values(ascending=False)
show_table(off.to_frame("chosen k, away from ten"), "The mean of five seeds.")
