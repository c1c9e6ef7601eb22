# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do the paper's own settings give the paper's numbers?
#
# The rest of the book tests the paper's ideas on a small model. This page runs its experiment: its
# own encoder, paraphrase-mpnet-base-v2, with every layer trained, at its batch size and rates. It is
# drawn from records.

# %% tags=["parameters"]
dataset = "all"  # a dataset's name, "all", or the path of a labelled file
profile = "paper"  # or "smoke", to try the page out
model = "sentence-transformers/paraphrase-mpnet-base-v2"  # or another on huggingface.co
seeds = 5  # how many
first_seed = 0
device = "auto"  # "auto", "cpu", "cuda" or "mps"
rerun = False  # train again, and show the new score beside the recorded one
long_runs = False  # also train the two runs of many hours, if they have no record
check = False  # run `mist check` on the device, which needs no network and no data

# %% tags=["hide-input"]
from mist.experiments.catalogue import jobs_for
from mist.experiments.parameters import RUN, check_parameters
from mist.experiments.published import TWEET_LOG
from mist.experiments.results import collect
from mist.experiments.sweep import duration
from mist.experiments.timing.benchmarks import gpu_job
from mist.figures import costs, exact, scores
from mist.figures.page import say, show_table

check_parameters(globals(), *RUN, "model", "long_runs", "check")

# %% [markdown]
# ## The untrained baseline
#
# This row of Table 1 involves no training, so a difference can only come from the data, the encoder
# or the scoring. Each seed draws its own 90% of the rows, and its own ten starts of k-means.

# %%
how = first_seed, device, rerun
baseline = collect("exact-baseline", dataset, profile, seeds, *how, not check, model)
scores.show_status(baseline, "paper_settings")
show_table(exact.baseline_table(baseline), "k-means on the untrained encoder.", "exact-baseline")
exact.say_gaps(exact.table_1_gaps(baseline))

# %% [markdown]
# ### Where the differences come from
#
# NMI agrees on every set. ACC is a little above Table 1 on every set, and by over 3 points on two.
# The paper does not say how many starts its k-means had. So, having seen that table, we ran the same
# vectors with one start in place of ten.

# %%
one_start = collect("one-start", dataset, profile, seeds, *how, not check, model)
scores.show_status(one_start, "paper_settings")
show_table(exact.baseline_table(one_start), "The same, with one start of k-means.", "one-start")
exact.say_gaps(exact.table_1_gaps(one_start))

# %% [markdown]
# - **Tweet.** With one start the difference is gone. With 89 uneven classes, ACC turns on how a few
#   large ones are split: our own seeds differ by more than we differ from Table 1.
# - **GoogleNews-TS.** The difference stays, so the starts are not its cause. The authors' log that
#   seems to be this set's begins at 70.6, which agrees with us and not with their Table 1. We do not
#   know what else differed when that table was made.
# - **AgNews, with one start only.** Two of the five seeds end in a poor optimum. The published figure
#   shows no such loss, so we do not conclude that the authors used one start, and we keep ten.
#
# ## One exact run
#
# MIST on Tweet with all layers, batch 256, the paper's rates, the authors' augmented texts and the
# loss weights of their code, scored every 50 steps. The authors' log does not name its dataset: we take
# it to be Tweet from its scores. Their other logs that look like Tweet's end lower, at 87.9 to 89.5.
#
# ### First with MiniLM
#
# This is a cheaper check of the all-layer path. The vectors of all-MiniLM-L6-v2 are scaled to a mean
# length of 3 at the start, as the paper's encoder has them.

# %%
train = long_runs or profile == "smoke"
small = collect("all-layers", dataset, profile, 1, *how, train)
scores.show_status(small, "paper_settings")
exact.show_runs(small)

# %% [markdown]
# The paper's rates train this encoder too, and its gain is about the published one. It starts below
# the log, as a weaker encoder would, and ends below the log and Table 1 by about as much. It is ahead
# at step 300 because it climbs from the first steps, where the authors' run is still flat. This is
# one seed, and late scores only 50 steps apart differ by up to two points.
#
# ### Then with the paper's encoder

# %%
runs = collect("exact", dataset, profile, 1, *how, train, model)
scores.show_status(runs, "paper_settings")
exact.show_runs(runs)

# %% [markdown]
# We stopped this run for want of machine time. As far as it goes it has the log's shape: no gain in
# the first 200 steps, then a climb. It is above the log at both steps that the two share.
#
# - **Step 0.** Nothing has been trained, and the luck of the rows and of k-means is enough: both
#   scores lie within the range of the baseline's five seeds on Tweet.
# - **Step 300.** Our run falls below the log's start, and has begun to climb by this step. It gains
#   five points between steps 200 and 250, so a slightly earlier climb would be enough for the
#   difference. With one seed on each side, we cannot tell that from a difference in the code.
#
# A long run saves a checkpoint every four minutes, and goes on from it after a kill exactly as if it
# had never stopped. Its curve so far is kept in `results/unfinished`. Checkpoints are too large to
# publish, so on your machine the run starts from step 0.
#
# ### With another MPNet
#
# all-mpnet-base-v2 is the same network, pretrained on other pairs of sentences. Its run is the longer
# one, and ends where it does because its checkpoint was lost.

# %%
other = "sentence-transformers/all-mpnet-base-v2"
exact.show_runs(collect("exact", profile="paper", train=False, model=other))

# %% [markdown]
# Unlike the paper's encoder it climbs from the first steps, so it is far ahead of the log at steps
# 300 and 600. By then it is near the published score. The log falls after its own peak, so this does
# not tell us where step 1,200 would have been.
#
# ## Speed with every layer training
#
# With nothing frozen, what is left to save is the padding.

# %% tags=["hide-input"]
costs.show_step_benchmark("all-layers")

# %% [markdown]
# ## On a GPU
#
# `device="auto"` takes CUDA or MPS. On CUDA a step runs in bf16, or in fp16 with loss scaling on older
# cards such as Colab's T4. Adam and attention are fused, and a step is written never to make the host
# wait. `mist check` compares a step with the CPU's and times a paper run.

# %% tags=["hide-input"]
exact.say_gpu(gpu_job(device.replace("auto", "cuda")).execute() if check else None)

# %% [markdown]
# ## The whole book at full size
#
# ```bash
# mist sweep --profile paper --dry-run   # the cost, first
# mist sweep --profile paper             # add --scheduler ADDRESS for many machines
# mist book --profile paper
# ```
#
# [Rerunning](../book/rerun.md) has the set-up for dask and Slurm.
#
# ## The answer
#
# **The untrained row holds.** All but two of its scores are within 3 points, and those two are higher
# here than in the paper.

# %% tags=["remove-input"]
exact.say_end(runs)

# %% [markdown]
# ## Exercises
#
# **Exercise 1.** How long would the whole book take under each profile, on one CPU core?

# %% tags=["hide-cell", "solution"]
for name in ("laptop", "paper"):
    jobs = {job.path: job for job in jobs_for([], name)}.values()
    say(f"`{name}`: {len(jobs)} jobs, about {duration(sum(job.minutes for job in jobs))}.")

# %% [markdown]
# **Exercise 2.** By the authors' log, what would you have concluded had you stopped at step 300?

# %% tags=["hide-cell", "solution"]
say(f"That MIST does nothing: ACC goes from {TWEET_LOG[0]} to {TWEET_LOG[300]} in those steps.")
