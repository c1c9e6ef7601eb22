# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Does the token-level term help?
#
# This page reruns the paper's Figures 2 and 4, which take MIST apart, and then tests the paper's
# explanation. It is drawn from records. One dataset with one seed is six runs of a few minutes each,
# and nine more for the test with noise.

# %% tags=["parameters"]
dataset = "all"  # a dataset's name, "all", or the path of a labelled file
profile = "laptop"  # "laptop", "paper" or "smoke"
seeds = 3  # how many
first_seed = 0
device = "auto"  # "auto", "cpu", "cuda" or "mps"
rerun = False  # train again, and show the new score beside the recorded one

# %% tags=["hide-input"]
import pandas as pd

from mist.experiments.parameters import RUN, check_parameters
from mist.experiments.results import collect
from mist.figures import findings, plots, scores
from mist.figures.page import say, show_figure, show_table
from mist.objectives import adaptive_lambda

check_parameters(globals(), *RUN)

# %% [markdown]
# MIST's loss is $-\beta \left[(1 - \lambda) I_{seq} + \lambda I_{tok}\right] + \eta L_{cluster}$.
# Each variant fixes one weight.
#
# | Variant | Change | What is left |
# |---|---|---|
# | MIST | λ by the texts' length | everything |
# | MIST-seq | λ = 0 | no token level |
# | MIST-tok | λ = 1 | no sequence level |
# | MIST-equal | λ = 0.5 | both levels alike |
# | MIST-noMI | β = 0 | the clustering term alone |
# | MIST-noClstr | η = 0 | the MI term alone |
#
# ## Figures 2 and 4
#
# The paper draws bars and prints no numbers, so there is no published column here.

# %%
results = collect("lambda", dataset, profile, seeds, first_seed, device, rerun)
scores.show_status(results, "lambda_ablation")
for number, metric in ((2, "acc"), (4, "nmi")):
    if len(results.table):
        show_figure(
            plots.dots(results, metric),
            f"Figure {number}: a dot for each seed, and a bar at their mean.",
            f"For each dataset, the {metric.upper()} of six variants of MIST.",
        )
    show_table(scores.score_table(results, metric), f"{metric.upper()}.", f"figure{number}")

# %% [markdown]
# ## Which λ does each dataset really get?
#
# λ is set anew for every batch. Where it is always 0, MIST *is* MIST-seq, and the dataset says
# nothing about the adaptive rule. Any difference between the two there comes from rounding, which
# varies with the machine and over hundreds of steps acts like another seed.

# %% tags=["hide-input"]
show_table(findings.lambda_table(results), "Percent of MIST's steps at each λ.", "lambdas")

# %% [markdown]
# ## Does noise make the token level useful?
#
# The paper's explanation is that in a long text, noise drowns the few words that matter. If so, the
# token level should start to help when we add noise to short texts. We scatter words through Tweet's
# texts, drawn at random from the whole dataset, until they are a third, a half and two thirds of each
# text. The noisy texts are augmented by our augmenter, and cut at 32 tokens like all others.

# %%
noisy = collect("noise", dataset, profile, seeds, first_seed, device, rerun)
scores.show_status(noisy, "lambda_ablation")
if len(noisy.table):
    show_figure(
        plots.noise_plot(noisy),
        "The mean over seeds, in a band from the lowest to the highest.",
        "ACC against the share of noise words, for the untrained encoder and three fixed lambdas.",
    )
    show_table(findings.noise_gains(noisy), "Points of ACC over MIST-seq, seed by seed.", "noise")
    findings.say_noise(noisy)

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
for variant in results.variants[1:]:
    scores.say_change(results, "MIST", variant)

# %% [markdown]
# These are claims (b), (c) and (h) among [the verdicts](verdicts.ipynb).
#
# ## Exercises
#
# **Exercise 1.** How long would texts have to be for Equation 3 to choose MIST-equal's λ?

# %% tags=["hide-cell", "solution"]
length = next(n for n in range(1, 200) if adaptive_lambda(n) >= 0.5)
say(f"{length} tokens on average, which cannot happen while texts are cut at 32.")

# %% [markdown]
# **Exercise 2.** Do ACC and NMI put the six variants in the same order?

# %% tags=["hide-cell", "solution"]
means = results.table.groupby("variant")[["acc", "nmi"]].mean().astype(float)
ranks = pd.DataFrame({m.upper(): means[m].rank(ascending=False) for m in means})
show_table(ranks, "Rank by the mean of the recorded runs. NMI forgives a split class more.")
