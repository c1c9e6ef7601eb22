# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How strong should the clustering term be?
#
# This page reruns the paper's Figure 3 and Table 3. It is drawn from records. One dataset with one
# seed is five runs of a few minutes each.

# %% tags=["parameters"]
dataset = "all"  # a dataset's name, "all", or the path of a labelled file
profile = "laptop"  # "laptop", "paper" or "smoke"
seeds = 3  # how many
first_seed = 0
device = "auto"  # "auto", "cpu", "cuda" or "mps"
rerun = False  # train again, and show the new score beside the recorded one

# %% tags=["hide-input"]
from mist.experiments.parameters import RUN, check_parameters
from mist.experiments.published import published
from mist.experiments.results import collect
from mist.figures import plots, scores
from mist.figures.page import say, show_figure, show_table

check_parameters(globals(), *RUN)

# %% [markdown]
# In $L = L_{MI} + \eta L_{cluster}$, the first term spreads texts out and the second gathers them.
# The paper finds that scores rise with η and level off at 2. We run η = 3 and 4 with one seed.
#
# All runs here have the same number of steps, and that number was chosen at η = 2. In the authors'
# own logs, η mostly sets the speed: on what appears to be Tweet, η = 1 reads 66 at step 1,200 and
# 87.7 at step 4,000. So a low score at a low η may only mean that the run stopped early.
#
# ## Table 3

# %%
results = collect("eta", dataset, profile, seeds, first_seed, device, rerun)
scores.show_status(results, "eta_sweep")
in_paper = {f"η = {eta}": f"MIST w/ eta={eta}" for eta in range(3)}
for metric in ("acc", "nmi"):
    table = scores.score_table(results, metric, paper=(3, in_paper))
    show_table(table, f"{metric.upper()} in percent.", f"table3-{metric}")

# %% [markdown]
# ## Figure 3

# %% tags=["hide-input"]
if len(results.table):
    show_figure(
        plots.eta_plot(results),
        "The mean over the datasets, in a band from the lowest seed to the highest.",
        "Mean ACC and mean NMI against eta, ours as a line and the published values as diamonds.",
    )

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
for other in (0, 1, 3, 4):
    scores.say_change(results, "η = 2", f"η = {other}")

# %% [markdown]
# Each difference is taken seed by seed, so η = 3 and 4 meet only the first seed of η = 2.
# This is claim (d) among [the verdicts](verdicts.ipynb).
#
# ## Exercises
#
# **Exercise 1.** In the published Table 3, is η = 2 the best on every dataset?

# %% tags=["hide-cell", "solution"]
best = published(3).idxmax(axis=1).str.replace("MIST w/ eta=", "η = ")
show_table(best.to_frame("best, as published"), "The best of η = 0, 1 and 2.")

# %% [markdown]
# **Exercise 2.** η = 2 is also the setting of Table 1. Do the paper's two tables agree?

# %% tags=["hide-cell", "solution"]
gap = published(1)["MIST"] - published(3)["MIST w/ eta=2"]
say(f"They differ on {(gap != 0).sum()} of the 8 datasets, by up to {gap.abs().max():.2f} points.")
