# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Does MIST beat the untrained encoder and SCCL?
#
# This is the paper's Table 1, rerun. The page is drawn from records. To train one of its cells again,
# which takes a few minutes on a laptop:
#
# ```bash
# papermill notebooks/main_results.ipynb out.ipynb -p dataset tweet -p seeds 1 -p rerun True
# ```

# %% tags=["parameters"]
dataset = "all"  # a dataset's name, "all", or the path of a labelled file
profile = "laptop"  # "laptop", "paper" or "smoke"
seeds = 5  # how many
first_seed = 0
device = "auto"  # "auto", "cpu", "cuda" or "mps"
rerun = False  # train again, and show the new score beside the recorded one

# %% tags=["hide-input"]
from mist.experiments.parameters import RUN, check_parameters
from mist.experiments.published import TABLE_1, published
from mist.experiments.results import collect
from mist.figures import findings, plots, scores
from mist.figures.page import say, show_figure, show_table

check_parameters(globals(), *RUN)

# %% [markdown]
# Four methods get the same encoder, the same texts and the true number of clusters.
#
# - **Untrained**: k-means on the pretrained encoder's vectors.
# - **SCCL** trains with a contrastive term and the clustering term, and assigns by the largest $q$.
# - **SCCL-Multi** is the same training, followed by k-means.
# - **MIST** trains with [its own objectives](objectives.ipynb), followed by k-means.
#
# Every score is that of the last step. The number of steps was chosen once, with the other settings.
# Labels never pick a step or a seed for a single run.
#
# *Untrained* is MIST at step 0, so its vectors keep their lengths and its texts are cut at 32 tokens.
# [Our recipe's chapter](beyond.ipynb) runs k-means on vectors of length one and on whole texts. That
# is the stronger baseline on most datasets, and the answer below counts it too.
#
# The `laptop` profile trains one layer of a model a fifth the size of the paper's, so it tests the
# paper's ideas and is not the paper's experiment. Its encoder was pretrained on StackExchange and on
# scientific titles, which may flatter StackOverflow and Biomedical.
# [Departures](../book/departures.md) lists every difference.
#
# ## Table 1

# %%
results = collect("main", dataset, profile, seeds, first_seed, device, rerun)
scores.show_status(results, "main_results")
for metric in ("acc", "nmi"):
    table = scores.score_table(results, metric, paper=(1, TABLE_1), by="method")
    show_table(table, f"{metric.upper()} in percent.", f"table1-{metric}")

# %% tags=["hide-input"]
if len(results.table):
    show_figure(
        plots.dots(results, "acc", by="method"),
        "A dot for each seed and a bar at their mean. Each panel has its own scale.",
        "For each dataset, the ACC of the four methods over the seeds, beside the published ACC.",
    )

# %% [markdown]
# The laptop profile's settings were chosen by trials on AgNews, StackOverflow, Tweet, GoogleNews-T and
# GoogleNews-S ([how](training_cost.ipynb)). The other three datasets are the fairer test, within
# limits: we had seen a run or two on each under other settings, and GoogleNews-TS holds the same
# stories as two of the five.

# %% tags=["hide-input"]
if dataset == "all":
    show_table(scores.group_table(results), "Mean ACC, tuned and untouched apart.", "table1-groups")

# %% [markdown]
# ## Is the difference significant?
#
# The paper stars a score where MIST beats both SCCL variants in the Almost Stochastic Order test at
# 0.05. The test's ε is 0 if MIST's scores are higher throughout, and 1 if they are lower throughout.
# Under 0.5 counts as significant. It needs three seeds or more.

# %% tags=["hide-input"]
show_table(scores.significance_table(results), "MIST against SCCL.", "table1-aso", digits=2)

# %% [markdown]
# ## The baselines that the paper quotes
#
# The paper takes these figures from other papers. Neither its authors nor we ran them.

# %% tags=["hide-input"]
for metric in ("acc", "nmi"):
    quoted = scores.quoted_table(results.datasets, metric)
    show_table(quoted, f"{metric.upper()}, quoted and not rerun.", f"table1-quoted-{metric}")
findings.say_quoted()

# %% [markdown]
# ## Where does MIST go wrong?
#
# For the two datasets with its lowest ACC, here is where each class's texts end up, in the run with
# the first seed. A class is named by its keywords.

# %% tags=["hide-input"]
findings.show_confusions(results)

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
scores.say_change(results, "MIST", "Untrained")
for rival in ("sccl", "sccl-multi"):
    scores.say_change(results, "mist", rival, by="method")
findings.say_unit_baseline(results)
findings.say_target(results)

# %% [markdown]
# [The verdicts](verdicts.ipynb) weigh these differences against the spread of the seeds.
#
# ## Exercises
#
# **Exercise 1.** In the published table, where does MIST do worse than no training at all?

# %% tags=["hide-cell", "solution"]
paper = published(1)
gain = (paper["MIST"] - paper["SBERT (k-means)"]).sort_values()
show_table(gain.to_frame("published gain in ACC"), "A negative gain is a loss.")

# %% [markdown]
# **Exercise 2.** How much would you flatter each method by reporting its best seed?

# %% tags=["hide-cell", "solution"]
by_cell = results.table.astype({"acc": float}).groupby(["method", "dataset"]).acc
flattery = (by_cell.max() - by_cell.mean()).groupby("method").mean()
show_table(flattery.to_frame("points of ACC"), "Best seed minus the mean, over the datasets.")
say("This is why a table gives the mean of seeds that were fixed beforehand.")
