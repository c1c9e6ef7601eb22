# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Does it matter how the texts are augmented?
#
# This page reruns the paper's Table 4 and its Appendix A.3. It is drawn from records. One dataset is
# eleven runs of a few minutes each.

# %% tags=["parameters"]
dataset = "all"  # a dataset's name, "all", or the path of a labelled file
profile = "laptop"  # "laptop", "paper" or "smoke"
seeds = 1  # how many
first_seed = 0
device = "auto"  # "auto", "cpu", "cuda" or "mps"
rerun = False  # train again, and show the new score beside the recorded one

# %% tags=["hide-input"]
import pandas as pd

from mist.experiments.parameters import RUN, check_parameters
from mist.experiments.published import published
from mist.experiments.results import collect
from mist.experiments.texts import facts
from mist.figures import findings, plots, scores
from mist.figures.page import say, show_figure, show_gap, show_table

check_parameters(globals(), *RUN)

# %% [markdown]
# An augmenter hides some of a text's words, and lets a masked language model offer others. The paper
# tries three models at three rates. Here is what each writes for texts of the bundled sample.

# %% tags=["hide-input"]
examples, _ = facts.examples_job().get()
if examples:
    columns = [f"text {i + 1}" for i in range(facts.EXAMPLES)]
    show_table(pd.DataFrame(examples["texts"], columns).T, "Nine augmenters on three texts.")
else:
    show_gap("The examples have no record.", "mist sweep augmenter_grid")

# %% [markdown]
# A replaced word is often the very one that gave the topic away. The higher the rate, the more often
# a copy no longer belongs with its original.
#
# ## Table 4
#
# The book runs the grid on **four of the eight** datasets: those for which the authors published
# their augmented texts, which we use. Name another dataset, and our augmenter makes its copies. The
# published cells that are missing for Tweet and GoogleNews-T were illegible in our copy of the paper.

# %%
results = collect("augmenters", dataset, profile, seeds, first_seed, device, rerun)
scores.show_status(results, "augmenter_grid")
for metric in ("acc", "nmi"):
    table = scores.grid_table(results, metric, 4, "MIST")
    show_table(table, f"{metric.upper()} in percent.", f"table4-{metric}")

# %% tags=["hide-input"]
if len(results.table):
    show_figure(
        plots.grid_plot(results, findings.seed_spreads(dataset, profile)),
        "The band is BERT 20% plus or minus MIST's standard deviation over the seeds of Table 1, "
        "where that is known. A dot inside it is no different.",
        "For each dataset, the ACC of MIST with each of nine augmenters.",
    )

# %% [markdown]
# ## One augmented view, or two?
#
# Contrastive methods usually compare two augmented copies. MIST compares the original with one copy,
# and Appendix A.3 says that this is better, with no numbers. With two copies, our clustering term
# reads the first of them.

# %%
views = collect("views", dataset, profile, seeds, first_seed, device, rerun)
scores.show_status(views, "augmenter_grid")
show_table(scores.score_table(views), "ACC in percent.", "views")

# %% [markdown]
# ## Is our augmenter as good as the authors'?
#
# On the four datasets without the authors' texts, every table in this book uses our own BERT 20%. It
# follows nlpaug's rule, but fills all of a text's gaps in one pass, which is
# [several times as fast](training_cost.ipynb). On Tweet we have both.

# %%
count = 3 if dataset == "all" else seeds
ours = collect("backend", dataset, profile, count, first_seed, device, rerun)
scores.show_status(ours, "augmenter_grid")
show_table(scores.score_table(ours), "ACC. MIST uses the authors' texts if there are any.", "ours")

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
findings.say_best_variant(results, "BERT 20%")
scores.say_change(views, "MIST", "Two augmented")
scores.say_change(ours, "Our augmenter", "MIST")

# %% [markdown]
# These are claims (e) and (f) among [the verdicts](verdicts.ipynb).
#
# ## Exercises
#
# **Exercise 1.** A text has 8 words, and one of them gives its topic away. If 2 are replaced, how
# often does a pair of views disagree about that word, with one augmented view and with two?

# %% tags=["hide-cell", "solution"]
lost = 2 / 8
say(f"With one, {lost:.0%} of pairs lack it in a view. With two, {1 - (1 - lost) ** 2:.0%} do.")

# %% [markdown]
# **Exercise 2.** In the published table, on how many datasets is BERT 20% the best?

# %% tags=["hide-cell", "solution"]
winners = published(4).idxmax(axis=1).str.removeprefix("MIST w/ ")
show_table(winners.to_frame("best, as published"), "Among the legible cells.")
