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
# written down before the sweep. This page trains nothing.

# %% tags=["parameters"]
profile = "laptop"  # whose records judge MIST's claims: "laptop" or "paper"

# %% tags=["remove-input"]
from mist.categorical.verdicts import verdicts as table_verdicts
from mist.experiments import recipes
from mist.experiments.parameters import check_parameters
from mist.experiments.verdicts import RULE, Score, judge, verdicts, versus
from mist.figures import beyond
from mist.figures.findings import say_verdicts
from mist.figures.page import say, show_gap

check_parameters(globals(), "profile")

# %% [markdown]
# ## MIST

# %% tags=["remove-input"]
if profile != "paper":
    say(
        f"These verdicts rest on the `{profile}` profile: **a smaller model than the paper's**, with "
        "one layer trained. A claim that fails here may still hold for the paper's model."
    )
ours = verdicts(profile)
if ours.measured.str.startswith("Not run yet").any():
    show_gap("Some claims lack runs, and have no verdict yet.", f"mist sweep --profile {profile}")
say_verdicts(ours.rename(index="({})".format), "verdicts-mist")

# %% [markdown]
# The evidence is in [the main results](main_results.ipynb) for (a),
# [the token-level term](lambda_ablation.ipynb) for (b), (c) and (h),
# [the clustering term](eta_sweep.ipynb) for (d), [the augmenters](augmenter_grid.ipynb) for (e) and
# (f), and [SCCL at its best](sccl_baselines.ipynb) for (i). Claims (b) and (h) are judged only on the
# datasets where λ is above 0, and (e), (f) and (i) on four of the eight. Claim (d) has two parts:
# the drop on most datasets, and the mean's rise at every step up to η = 2, which holds only in part if
# η = 3 or 4 then wins against η = 2.
#
# ### The rule

# %% tags=["remove-input"]
say(RULE)

# %% [markdown]
# ## Context-aware clustering
#
# The paper gives no scores, so we supply them in [Zoo](zoo.ipynb) and [Flags](flags.ipynb). Each claim
# has its own rule. One setting changed after the first runs: some t-SNE maps had collapsed to a point,
# so we turned off early exaggeration on small tables, judging by KL alone. That moved (1) from "does not
# hold" to its present verdict, and (6) from "holds in part".

# %% tags=["remove-input"]
theirs = table_verdicts()
say_verdicts(theirs.set_axis([f"({i + 1})" for i in range(len(theirs))]), "verdicts-tables")

# %% [markdown]
# ## Our own recipe

# %% tags=["remove-input"]
beyond.say_result(recipes.collect(train=False))

# %% [markdown]
# Its limits: it uses a newer encoder than the paper, whose pretraining may flatter StackOverflow and
# Biomedical; it was developed on four of the eight datasets, from a prototype that had seen all eight;
# and like every method here it is given the true number of clusters.
# [A recipe with no training](beyond.ipynb) takes up each of these.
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
