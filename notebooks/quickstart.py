# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Can an encoder learn to cluster texts that nobody has labelled?
#
# This page trains MIST live, on 600 posts about one week's stories in a town. It takes about a minute
# on a laptop, and downloads one model of 90 MB the first time. A language model wrote the posts and
# gave each its topic, so the sample is model-labelled: good for a first look, and no benchmark.

# %% tags=["parameters"]
dataset = "sample"  # or another dataset's name, or the path of a labelled file
profile = "laptop"  # "laptop", "paper" or "smoke"
steps = 150  # fewer than a full run, to fit into a minute
seeds = 1  # how many
first_seed = 0
device = "auto"  # "auto", "cpu", "cuda" or "mps"
rerun = False  # changes nothing here: this page always trains, and keeps no record

# %% tags=["hide-input"]
import pandas as pd

import mist
from mist.errors import check_choice
from mist.experiments.data import expand, load
from mist.experiments.parameters import RUN, check_parameters
from mist.figures import maps
from mist.figures.page import say, show_figure, show_table
from mist.metrics import scores

check_parameters(globals(), *RUN, "steps")
check_choice("dataset for a live run", dataset, expand(dataset))

# %% [markdown]
# ## The texts
#
# A short text gives a method little to go on. Two posts on one topic often share no word.

# %%
data = load(dataset)
texts = pd.DataFrame({"text": data.texts, "topic": data.labels})
show_table(texts.head(6), f"The first of {len(texts):,} texts in {data.n_clusters} topics.")

# %% [markdown]
# ## Two ways to cluster them
#
# The baseline turns each text into a vector with a pretrained sentence encoder, and runs k-means.
# MIST first fine-tunes that encoder on these very texts. It pulls each text towards a copy of itself
# with a few words swapped, pushes it away from the other texts, and draws it to its nearest
# centroid. Neither method is shown a topic: they get the texts and the number of clusters.


# %%
def train(n_steps, seed):
    model = mist.MIST(
        data.n_clusters, profile=profile, steps=n_steps, device=device, random_state=seed
    )
    return model.fit(data.texts)


budget = 4 if profile == "smoke" else steps
all_seeds = range(first_seed, first_seed + seeds)
untrained = [train(0, seed) for seed in all_seeds]  # with no steps, MIST is the baseline
trained = [train(budget, seed) for seed in all_seeds]

# %% [markdown]
# Only now do the topics come in, to score the clusters. **ACC** is the share of texts in the right
# cluster, once each cluster is matched to one topic. **NMI** is how much the clusters tell about the
# topics. Both are in percent.

# %%
table = pd.DataFrame(
    {
        name: pd.DataFrame([scores(data.labels, model.labels_) for model in models]).mean()
        for name, models in {"Untrained": untrained, "MIST": trained}.items()
    }
).T.rename(columns=str.upper)
which = f"seed {first_seed}" if seeds == 1 else f"seeds {first_seed} to {all_seeds[-1]}"
show_table(table, f"Scores after {budget} steps under the {profile} profile, with {which}.")

# %% tags=["hide-input"]
show_figure(
    maps.before_and_after(untrained[0].embedding_, trained[0].embedding_, data.labels),
    "Each dot is a text, placed by t-SNE and coloured by its true topic.",
    "Two scatter plots of the same texts, before and after training, coloured by topic.",
)

# %% [markdown]
# ## What did it find?
#
# With your own texts there are no topics to score against. You read the clusters instead.

# %%
found = trained[0].clusters_
summary = pd.DataFrame(
    {
        "size": found["size"],
        "keywords": found["keywords"].str[:4].str.join(", "),
        "most typical text": found["examples"].str[0],
    }
)
show_table(summary.sort_values("size", ascending=False).head(12), "The largest clusters.")

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
before, after = table.loc["Untrained"], table.loc["MIST"]
say(
    f"In {budget} steps with no labels, ACC went from {before.ACC:.1f} to {after.ACC:.1f}, and NMI "
    f"from {before.NMI:.1f} to {after.NMI:.1f}. On so few texts another seed can move these figures "
    "by several points, so take this as a demonstration."
)

# %% [markdown]
# The sample was written to be the kind of data that suits MIST: tight stories of very uneven size,
# like the Tweet benchmark. MIST pushes each text away from all the others, and a few hundred texts on
# loose topics can come apart under that. To see it, run this page with `dataset = "helpdesk"`:
# messages in ten broad topics, also model-labelled, on which these settings lower the score.
#
# [The objectives](objectives.ipynb) explains what was trained, and
# [the main results](main_results.ipynb) put it to the test on eight benchmarks.
#
# ## Exercises
#
# **Exercise 1.** Write two posts of your own, and ask `trained[0].predict` where they belong.

# %% tags=["hide-cell", "solution"]
mine = ["still sitting in the dark with a candle", "how high is the water by the bridge"]
show_table(summary.loc[trained[0].predict(mine)].assign(post=mine), "Where they land.")
say("A post that only hints at its topic, as the first does, can land in the wrong cluster.")

# %% [markdown]
# **Exercise 2.** Which topic is spread over the most clusters, and why might k-means do that to it?

# %% tags=["hide-cell", "solution"]
shares = pd.crosstab(data.labels, trained[0].labels_, normalize="index")
spread = pd.DataFrame({"texts": texts.topic.value_counts(), "clusters": (shares > 0.1).sum(axis=1)})
show_table(
    spread.sort_values(["clusters", "texts"], ascending=False).head(10).rename_axis("topic"),
    "Clusters that hold over a tenth of a topic. k-means favours clusters of like size, so it "
    "tends to cut up large topics and to merge small ones.",
)

# %% [markdown]
# **Exercise 3.** Plot the two terms of the loss from `history_`. Must the clustering term fall?

# %% tags=["hide-cell", "solution"]
show_figure(
    maps.loss_plot(trained[0].history_),
    "It need not. Its target is made from the current assignments, and sharpens as they do.",
    "Two line plots: the sequence-level bound and the clustering term against the step.",
)
