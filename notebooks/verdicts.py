# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What holds up?
#
# Each claim of the two papers gets a verdict here. It is computed from the records, by a rule that was
# written down before the runs. This page trains nothing. Scores are in percent, and **ACC** is the
# share of items in the right cluster. [The glossary](../book/glossary.md) has the other terms.

# %% tags=["parameters"]
profile = "laptop"  # whose records judge MIST's claims: "laptop" or "paper"

# %% tags=["remove-input"]
from mist.experiments.parameters import check_parameters
from mist.experiments.tables import verdicts as for_tables
from mist.experiments.texts import recipes
from mist.experiments.texts.verdicts import NOT_RUN, RULE, Score, judge, verdicts, versus
from mist.figures import beyond
from mist.figures.findings import say_verdicts
from mist.figures.page import say, show_gap

check_parameters(globals(), "profile")

# %% [markdown]
# ## MIST
#
# MIST fine-tunes a sentence encoder on the texts that are to be clustered, with no labels, and then
# runs k-means. An *augmenter* makes a slightly changed copy of each text. A *mutual information term*
# draws a text towards its copy and, in its *token term*, towards its own words. A *clustering term*
# draws it towards the nearest centroid. SCCL is the earlier method that MIST builds on, and the only
# one that its authors rerun, as we do.

# %% tags=["remove-input"]
if profile != "paper":
    say(
        f"These verdicts rest on the `{profile}` profile: **a smaller model than the paper's**, with "
        "one layer trained. A claim that fails here may still hold for the paper's model."
    )
ours = verdicts(profile)
if (ours.verdict == NOT_RUN).any():
    show_gap("Some claims lack runs, and have no verdict yet.", f"mist sweep --profile {profile}")
say_verdicts(ours.rename(index="({})".format), "verdicts-mist")

# %% [markdown]
# The evidence is in [the main results](main_results.ipynb) for (a),
# [the token-level term](lambda_ablation.ipynb) for (b), (c) and (h),
# [the clustering term](eta_sweep.ipynb) for (d), all three for (g),
# [the augmenters](augmenter_grid.ipynb) for (e) and (f), and [SCCL at its best](sccl_baselines.ipynb)
# for (i). Claims (b) and (h) are judged only on the datasets where λ is above 0, and (e), (f) and (i)
# on four of the eight. Claim (d) has two parts: the drop on most datasets, and the mean's rise from
# η = 0 to 1 and from 1 to 2. If η = 3 or 4 beats 2, the second holds only in part.
#
# ### The rule

# %% tags=["remove-input"]
say(RULE)

# %% [markdown]
# ## Context-aware clustering
#
# This method gives each word in a table its word vector, maps the rows to a few dimensions with t-SNE,
# and runs k-means. The paper gives no scores, so we supply them in [Zoo](zoo.ipynb) and
# [Flags](flags.ipynb).

# %% tags=["remove-input"]
theirs = for_tables.verdicts()
say_verdicts(theirs.set_axis([f"({i + 1})" for i in range(len(theirs))]), "verdicts-tables")

# %% [markdown]
# ### The rule for tables

# %% tags=["remove-input"]
say(for_tables.RULE)

# %% [markdown]
# This margin is wider than the one for MIST. Each was fixed before its runs, so we keep both, but by
# MIST's margin claim (1) would not hold.
#
# One setting changed after the first runs. Some t-SNE maps had collapsed to a point, so on small tables
# we turned off its opening phase, early exaggeration, judging by t-SNE's own loss alone. That moved (1)
# from "does not hold" to its present verdict, and (6) from "holds in part".

# %% [markdown]
# ## Our own recipe

# %% tags=["remove-input"]
beyond.say_headline(recipes.collect(train=False))

# %% [markdown]
# Its limits: it uses a newer encoder than the paper, whose pretraining may flatter StackOverflow and
# Biomedical; it was developed on four of the eight datasets, from a prototype that had seen all eight;
# and like every method here it is given the true number of clusters.
# [The recipe's chapter](beyond.ipynb) has the rest.
#
# ## Exercises
#
# **Exercise 1.** One method scores 80 ± 1, and another 78 ± 3. Does the first win, by the rule for
# MIST's claims? What if the second scored 78 ± 1?

# %% tags=["hide-cell", "solution"]
for rival in (Score(78, 3), Score(78, 1)):
    outcome = {1: "wins", 0: "ties", -1: "loses"}[versus(Score(80, 1), rival)]
    say(f"Against {rival} it {outcome}.")

# %% [markdown]
# **Exercise 2.** A method wins on five datasets, ties on two and loses on one. Judge the claims "better
# on most datasets" and "better on every dataset".

# %% tags=["hide-cell", "solution"]
outcomes = [1] * 5 + [0] * 2 + [-1]
say(f"The first {judge(outcomes)}, and the second {judge(outcomes, every=True)}.")
