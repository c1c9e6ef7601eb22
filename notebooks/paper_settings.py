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
# The rest of the book tests the paper's ideas on a small model. This page runs its experiment: an
# MPNet with every layer trained, at the paper's batch size and rates. It is drawn from records.
#
# **One thing is not the paper's.** Its encoder, paraphrase-mpnet-base-v2, is seldom within reach of
# our machines, so this page uses all-mpnet-base-v2: the same network, trained on other pairs of
# sentences. To use the paper's, pass `-p model sentence-transformers/paraphrase-mpnet-base-v2`.

# %% tags=["parameters"]
dataset = "all"  # a dataset's name, "all", or the path of a labelled file
profile = "paper"  # or "smoke", to try the page out
model = "sentence-transformers/all-mpnet-base-v2"  # or another on huggingface.co
seeds = 5  # how many
first_seed = 0
device = "auto"  # "auto", "cpu", "cuda" or "mps"
rerun = False  # train again, and show the new score beside the recorded one
long_runs = False  # also train the two runs of many hours, if they have no record
check = False  # run `mist check` on the device, which needs no network and no data

# %% tags=["hide-input"]
from mist.experiments.benchmarks import gpu_job
from mist.experiments.catalogue import jobs_for
from mist.experiments.parameters import RUN, check_parameters
from mist.experiments.published import TWEET_LOG
from mist.experiments.results import collect
from mist.experiments.sweep import duration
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
# With all-mpnet-base-v2 the means agree, but four sets are over 3 points off: two below the paper and
# two above. If the encoder is the cause, one of the paper's own `paraphrase` family should bring them
# back, on the same rows with the same scoring. So, having seen which four they were, we ran them with
# the one such model that we could always download. It is multilingual, and half as wide.

# %%
relative = collect("relative-baseline", profile="paper", train=False)
caption = "k-means on paraphrase-multilingual-MiniLM-L12-v2, five seeds."
show_table(exact.baseline_table(relative), caption, "relative-encoder")
exact.say_gaps(exact.table_1_gaps(relative))

# %% [markdown]
# Each of the six differences closes, so we put them down to the encoder, not the data or the scoring.
#
# - **SearchSnippets, ACC below.** NMI is near with both encoders, and the authors' log starts at 73.5,
#   so Table 1 is sound here and all-mpnet-base-v2 is the odd one out.
# - **StackOverflow, ACC and NMI below.** all-mpnet-base-v2 is the weaker start, although it was
#   pretrained on StackExchange. The authors' log starts higher still, at 81.4.
# - **Biomedical, ACC and NMI above.** all-mpnet-base-v2 was pretrained on some 200 million pairs from
#   scientific papers, and these texts are titles of such papers. We did not test whether that is why.
# - **GoogleNews-TS, ACC above.** With 152 uneven classes, ACC can turn on how a few large ones are
#   split, and NMI hardly differs. The log that seems to be this set's starts at 70.6, itself over 3
#   points above Table 1. The narrow encoder matches ACC and falls short on NMI, so this is the least
#   clear of the four.
#
# For the other four sets, [our recipe's chapter](beyond.ipynb) has a record of k-means on the paper's
# own encoder. Those runs have one seed, use every row, and scale the vectors to length 1.

# %%
own = exact.on_the_papers_encoder()
show_table(exact.baseline_table(own), "k-means on paraphrase-mpnet-base-v2.", "papers-encoder")
exact.say_gaps(exact.table_1_gaps(own))

# %% [markdown]
# GoogleNews-S is the one that is off, and one seed cannot settle it: the difference is about twice the
# spread of that set's seeds in the first table. Its NMI agrees, and the log that seems to be this set's
# starts between the two figures, at 67.6.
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
# ### Then with MPNet

# %%
runs = collect("exact", dataset, profile, 1, *how, train, model)
scores.show_status(runs, "paper_settings")
exact.show_runs(runs)

# %% [markdown]
# A long run saves a checkpoint every four minutes, and goes on from it after a kill exactly as if it
# had never stopped. Its curve so far is kept in `results/unfinished`.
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
# **The untrained row holds.** Its mean comes out as published, and with encoders of the paper's
# family all but two scores are within 3 points.

# %% tags=["remove-input"]
if len(runs.table):
    say(f"The exact run ends at ACC {runs.table.acc.iloc[0]:.1f}.")
else:
    say("The exact run has not finished, so we cannot say yet.")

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
