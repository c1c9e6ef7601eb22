# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Can SCCL catch up if it gets every advantage?
#
# This page reruns the paper's Table 5. It is drawn from records. One dataset is nine runs of several
# minutes each.

# %% tags=["parameters"]
dataset = "all"  # a dataset's name, "all", or the path of a labelled file
profile = "laptop"  # "laptop", "paper" or "smoke"
seeds = 1  # how many
first_seed = 0
device = "auto"  # "auto", "cpu", "cuda" or "mps"
rerun = False  # train again, and show the new score beside the recorded one

# %% tags=["hide-input"]
from mist.experiments.parameters import RUN, check_parameters
from mist.experiments.published import published
from mist.experiments.results import collect
from mist.figures import findings, scores
from mist.figures.page import say, show_table

check_parameters(globals(), *RUN)

# %% [markdown]
# For Table 5 the authors gave SCCL nine augmenters, and took the best of its 3,000 steps **by the
# labels**. No user can do that, so we show two figures for each run. *Last* is the honest one.
# *Best* is the scored step with the highest ACC, the untrained step 0 included.
#
# Under the `laptop` profile SCCL has MIST's encoder and budget. Under `paper` it has the encoder,
# batch and rates of its own paper, as in the published table. The book runs **four of the eight**
# datasets, those with the authors' augmented texts. A published cell that is missing was illegible in
# our copy of the paper.
#
# ## Table 5

# %%
results = collect("sccl", dataset, profile, seeds, first_seed, device, rerun)
scores.show_status(results, "sccl_baselines")
for method, title in (("sccl", "SCCL"), ("sccl-multi", "SCCL-Multi")):
    for metric in ("acc", "nmi"):
        table = scores.grid_table(results, metric, 5, title, method)
        show_table(table, f"{title}, {metric.upper()} in percent.", f"table5-{method}-{metric}")

# %% [markdown]
# ## SCCL at its best, beside MIST

# %% tags=["hide-input"]
main = collect("main", dataset, profile, train=False)
summary = findings.sccl_at_its_best(results, main)
show_table(
    summary, "ACC. SCCL's best is over both ways to assign and all augmenters.", "table5-best"
)

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
if len(results.table):
    bonus = (results.table.best_acc - results.table.acc).astype(float)
    say(
        f"Letting the labels pick the step adds {bonus.mean():.1f} points of ACC to SCCL on average, "
        f"and up to {bonus.max():.1f}."
    )
lead = (summary["MIST, last step"] - summary["SCCL, best step"]).dropna()
if len(lead):
    say(f"MIST's mean is above SCCL's best on {(lead > 0).sum()} of {len(lead)} datasets.")
own, theirs = published(5)["SCCL (in the reference paper)"].mean(), published(1)["MIST"].mean()
rerun_by_them = published(1)[["SCCL", "SCCL-Multi"]].mean().max()
say(
    f"Table 5 also quotes SCCL's own paper, with a mean ACC of {own:.1f}. By that row the published "
    f"MIST leads by {theirs - own:.1f} points, where Table 1 has it {theirs - rerun_by_them:.1f} ahead "
    "of the better SCCL variant."
)

# %% [markdown]
# This is claim (i) among [the verdicts](verdicts.ipynb), which also weigh the spread of the seeds.
#
# ## Exercises
#
# **Exercise 1.** On which datasets does SCCL's own paper report more than MIST's does for MIST?

# %% tags=["hide-cell", "solution"]
ahead = (published(5)["SCCL (in the reference paper)"] - published(1)["MIST"]).sort_values()
show_table(ahead[ahead > 0].to_frame("SCCL's lead in ACC"), "Both figures are published ones.")

# %% [markdown]
# **Exercise 2.** Nine augmenters at four trained steps give 36 scores. Suppose that they differ only by
# noise, with a standard deviation of 1. How much does picking the best of them add?

# %% tags=["hide-cell", "solution"]
import numpy as np

best = np.random.default_rng(0).normal(size=(10_000, 36)).max(axis=1)
say(f"About {best.mean():.1f} points, with no real difference among them at all.")
