# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What does training cost, and when should it stop?
#
# This page answers the paper's Appendix A.7, and shows what makes a run fit on a laptop. It is drawn
# from the records of [the main results](main_results.ipynb), and from benchmarks on an idle machine.

# %% tags=["parameters"]
dataset = "all"  # a dataset's name, "all", or the path of a labelled file
profile = "laptop"  # "laptop", "paper" or "smoke"
seeds = 5  # how many
first_seed = 0
device = "auto"  # "auto", "cpu", "cuda" or "mps"
rerun = False  # train again, and show the new score beside the recorded one

# %% tags=["hide-input"]
import pandas as pd

from mist.experiments.catalogue import film_run
from mist.experiments.data import expand, title_of
from mist.experiments.parameters import RUN, check_parameters
from mist.experiments.published import HOURS
from mist.experiments.results import collect
from mist.experiments.texts.runs import Run
from mist.figures import costs, maps, plots, scores
from mist.figures.page import say, show_figure, show_gap, show_table

check_parameters(globals(), *RUN)

# %% [markdown]
# ## Minutes for a run
#
# These are the runs' own clocks, mostly on one of two cores beside other work, so they are a rough cost.

# %%
results = collect("main", dataset, profile, seeds, first_seed, device, rerun)
scores.show_status(results, "training_cost")
show_table(costs.minutes_table(results), "Median minutes for a run.", "minutes")
hours = pd.DataFrame(HOURS, ["least", "most"]).T
show_table(hours, "As published: hours on a V100 GPU, over the eight datasets.", digits=2)

# %% [markdown]
# ## Score against step
#
# MIST has no rule for stopping. In the authors' logs, step 1,200 is near a peak, and most scores fall
# after it. On StackOverflow those logs end below where they start: 77.8 against 81.4. Our curves are
# scored with the labels for this plot alone: a run always ends at its last step.

# %% tags=["hide-input"]
if (results.table.steps > 0).any():
    show_figure(
        plots.curves(results),
        "The mean over seeds, in a band from the lowest to the highest.",
        "For each dataset, ACC against the training step for MIST and both SCCL variants.",
    )
film, _ = film_run(profile, expand(dataset, ("tweet",))[0]).get(device)
if film:
    show_figure(
        maps.film_strip(film),
        f"One run on {title_of(film['inputs']['dataset'])}: a dot is a text, coloured by its class.",
        "Scatter plots of the texts' vectors at several steps of one run.",
    )
else:
    show_gap("The maps have no record.", "mist sweep training_cost")

# %% [markdown]
# ## Why a step is fast
#
# 1. **Frozen layers run once.** Only the top layer trains, so what enters it is computed once for
#    each text and kept.
# 2. **Nothing is padded.** A batch is one long run of tokens, and attention works on groups of
#    equally long texts.
# 3. **A term of weight zero is skipped**, and where the hardware multiplies 16-bit numbers, a step
#    uses them.
#
# The padded steps below train the same layer on the same batch with transformers' own forward pass.
# The tests hold both ways to the same loss and the same gradients.

# %% tags=["hide-input"]
costs.show_step_benchmark("step")
costs.show_run_benchmark()

# %% [markdown]
# The book's records come from machines with and without 16-bit arithmetic, and each names its
# precision. This is how much that matters.

# %% tags=["hide-input"]
costs.say_precisions()

# %% [markdown]
# ## Why augmentation is fast
#
# nlpaug runs the language model once for each replaced word, on padded batches, and predicts every
# position. Our fast path hides all of a text's words at once, and predicts only those. The rule for
# choosing words and their replacements is nlpaug's.

# %% tags=["hide-input"]
costs.show_augment_benchmark()

# %% [markdown]
# nlpaug rounds the number of words up, so on texts as short as these its 20% comes to more. The
# authors' files stay nearer the rate. [Augmenters](augmenter_grid.ipynb) tests whether that matters.
#
# ## How the laptop profile was chosen
#
# One setting serves all datasets. It was chosen in two rounds by the labels' scores, and then frozen.
# The first round looked at Tweet, AgNews and GoogleNews-T, and its choice was run once on all eight.

# %% tags=["remove-input"]
costs.say_first_round()

# %% [markdown]
# So a second round, which added StackOverflow and GoogleNews-S, tried two and three layers, dropout,
# larger batches, more steps, the vectors' length and the rates. Scores rise and then fall, as in the
# authors' logs, and the datasets peak at different steps. Slower centroids put off the fall. Longer
# vectors helped GoogleNews-S and hurt Tweet, so we took a length between. Two layers looked better with
# one seed and no better with another, and the rest made no clear difference. SCCL had both rounds too.
# In its second, on Tweet, StackOverflow and GoogleNews-T, rates that helped one dataset hurt another,
# so it kept those of its first.
#
# Below are the recorded trials, with the steps that each passed on its way, since their number was
# part of the choice. Four of MIST's in the first round left no record.

# %% tags=["remove-input", "hide-output"]
costs.show_tuning()

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
trained = results.table[results.table.method == "mist"]
if len(trained):
    lost = (trained.best_acc - trained.acc).astype(float)
    say(
        f"MIST's runs here took {trained.seconds.min() / 60:.1f} to {trained.seconds.max() / 60:.1f} "
        f"minutes. Stopping at the last step, rather than at the best scored one, costs "
        f"{lost.mean():.1f} points of ACC on average and {lost.max():.1f} at most."
    )

# %% [markdown]
# ## Exercises
#
# **Exercise 1.** A weight costs about six operations for each token in training. How many times the
# laptop profile's arithmetic does the paper's need on Tweet?

# %% tags=["hide-cell", "solution"]
laptop, paper = (Run.of("tweet", name, "mist").flops for name in ("laptop", "paper"))
say(f"About {paper / laptop:.0f} times: {paper / 1e12:,.0f} against {laptop / 1e12:.0f} TFLOP.")

# %% [markdown]
# **Exercise 2.** Where would you have done better to stop earlier? Could you have known?

# %% tags=["hide-cell", "solution"]
early = trained.astype({"best_step": float}).groupby("dataset").best_step.median()
show_table(early.to_frame("best step"), "The median over seeds. Only the labels tell.", digits=0)
