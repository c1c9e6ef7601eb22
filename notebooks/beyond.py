# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Can we beat MIST without training anything?
#
# This page presents our own recipe, `auto`, which is the default of `mist cluster`. It is drawn from
# records. Rerunning one dataset takes a few minutes, most of them for the methods that we compare
# it with, its *peers*.

# %% tags=["parameters"]
dataset = "all"  # a dataset's name, "all", or the path of a labelled file
profile = "laptop"  # "smoke" runs on 200 texts; "paper" changes nothing here
seeds = 5  # how many
first_seed = 0
device = "auto"  # "auto", "cpu", "cuda" or "mps"
rerun = False  # run again, and show the new score beside the recorded one

# %% tags=["hide-input"]
import numpy as np
import pandas as pd

from mist import recipe
from mist.experiments.parameters import RUN, check_parameters
from mist.experiments.texts.recipes import collect
from mist.figures import beyond, scores
from mist.figures.page import say, show_figure, show_source, show_table
from mist.recipe import graph

check_parameters(globals(), *RUN)

# %% [markdown]
# ## The idea
#
# MIST gains most where class sizes are very uneven. There, k-means cuts up the large classes, and
# MIST's clustering term mends that by shrinking each class towards a point. A text's nearest
# neighbours can do the same shrinking in seconds.
#
# 1. **Embed** each text with all-MiniLM-L6-v2, up to 128 tokens of it, and centre the vectors.
# 2. **Add the words.** Append 256 main directions of TF-IDF. Word counts need many texts, so their
#    weight grows until the clusters average 1,000 texts.
# 3. **Smooth.** Average each text with its ten nearest neighbours, three times over.
# 4. **Cluster** by k-means, started from Ward's clusters. k-means favours equal sizes, so if its
#    clusters are still very unequal, *average linkage* takes over: it keeps merging the two clusters
#    that are most alike on average. With ten clusters or fewer, linkage also takes over if it has the
#    higher *modularity*, which measures how well clusters keep neighbours together.

# %% tags=["remove-input"]
show_figure(
    beyond.smoothing_toy(),
    "Three groups of random points in 40 dimensions, seen in two. Smoothing draws each together.",
    "Three scatter plots in which three groups of points contract.",
)
show_source(graph.smooth, recipe.partition)

# %% [markdown]
# ## How it was chosen
#
# We developed the recipe on Tweet, AgNews, StackOverflow and GoogleNews-T, on parts of them, and on
# two bundled, model-labelled sets: `helpdesk`, and `intents`, which has 60 even classes of customer
# questions, a shape that no benchmark has. We then froze the recipe and ran the other four
# benchmarks. We have not changed it since. We went back twice for the choice of k, further down,
# because it cut Biomedical into far too many clusters. So the held-out sets are no clean test of
# that choice.
#
# The held-out sets are not wholly unseen. Two of them hold the same stories as GoogleNews-T. And an
# earlier prototype, which gave us steps 2 and 3, had been scored on all eight. From it we knew that
# linkage suits SearchSnippets, and that is why step 4 has its last sentence. It changes no result on
# the development sets, and it failed at its purpose: SearchSnippets gets k-means all the same.
#
# These leads did no better on the development sets, and were dropped: weighting words by how well
# neighbours share them; weighted or mutual edges; building the graph again after smoothing; Louvain
# communities; UMAP; spectral clustering; folding small clusters into large ones; and self-training a
# linear classifier on the clusters. We did not try training MIST on neighbours or from the graph's
# centroids, since any training costs several times what the whole recipe does.
#
# ## Results

# %%
results = collect(dataset, profile, seeds, first_seed, device, rerun)
scores.show_status(results, "beyond")
for metric in ("acc", "nmi"):
    show_table(
        beyond.main_table(results, metric),
        f"{metric.upper()} in percent. “Best published” is the best of any method in the paper.",
        f"beyond-{metric}",
    )

# %% [markdown]
# ## What each part adds
#
# Each column leaves one part out. *Evenness* is that of k-means' cluster sizes: 1 if all are equal.
# Linkage takes over below 0.86.

# %% tags=["hide-input"]
show_table(beyond.parts_table(results), "ACC with one seed.", "beyond-parts")
beyond.say_parts(results)

# %% [markdown]
# ## Against its peers
#
# All get the same sentence vectors and the true k. BERTopic, a popular library for this job, maps the
# vectors to five dimensions with UMAP and looks for dense regions. It has its default settings, and is
# told to reduce its topics to k. Its outliers go to their nearest topic, so that none counts as wrong.
# "UMAP + k-means" is also what BERTopic does when it is given k-means as its cluster model.

# %% tags=["hide-input"]
for metric in ("acc", "nmi"):
    table = beyond.table(results, beyond.PEERS, metric)
    show_table(
        table, f"{metric.upper()}. A score with no ± has one seed.", f"beyond-peers-{metric}"
    )
if len(results.table):
    show_figure(
        beyond.time_plot(results),
        "Times are from one core of a busy machine. The published MIST needs 0.6 to 1.4 GPU-hours.",
        "Mean ACC against seconds for the recipe and four peers, with a line for the published MIST.",
    )
beyond.show_race()

# %% [markdown]
# ## Is it the method or the encoder?
#
# Our encoder is newer than the paper's, and was pretrained on more. Here is the recipe on the paper's
# own encoder, cut at its 32 tokens, for the four smallest sets.

# %% tags=["hide-input"]
show_table(beyond.encoder_table(results), "ACC in percent.", "beyond-encoder")
beyond.say_encoder(results)

# %% [markdown]
# ## When k is not known
#
# `n_clusters="auto"` cuts a tree of the smoothed vectors at many heights, and takes the most clusters
# whose modularity is near the best. It finds the grain at which the texts form tight groups. That
# need not be the grain of someone's labels: news has stories inside its topics, and close intents
# blur into one. Give k when you know it.

# %% tags=["hide-input"]
show_table(beyond.k_table(results), "With one seed.", "beyond-k")
beyond.say_k(results)

# %% [markdown]
# ## How it scales
#
# No n × n matrix is formed. The graph is built on a random 25,000 texts at most, where exact
# neighbours take seconds, and each other text takes the vote of its nearest among those. So the cost
# grows in step with the texts, but a topic that is rarer than about one text in 5,000 can be missed.
# `mist.MIST` likewise trains on 5,000 texts at most. The benchmark asks for 100 clusters of short
# texts, made by shuffling the words of three benchmarks.

# %% tags=["hide-input"]
beyond.show_growth()

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
beyond.say_headline(results)
beyond.say_weak_spots(results)

# %% [markdown]
# The recipe only sharpens what the encoder already sees. Where a text's neighbours are often of
# another class, as in Biomedical and `intents`, it has little to work with.
#
# ## Exercises
#
# **Exercise 1.** Work out the evenness of twenty equal clusters, and of twenty whose sizes fall as 1,
# 1/2, 1/3 and so on. Which final step would each get?

# %% tags=["hide-cell", "solution"]
for name, sizes in {"equal": np.full(20, 100), "falling": 1000 // np.arange(1, 21)}.items():
    value = graph.evenness(np.repeat(range(20), sizes))
    say(f"{name}: {value:.2f}, so {'linkage' if value < graph.UNEVEN else 'k-means'}.")

# %% [markdown]
# **Exercise 2.** What would the mean be if the labels chose the final step for each dataset?

# %% tags=["hide-cell", "solution"]
first = results.table[(results.table.seed == first_seed) & (results.table.dataset != "intents")]
wide = first.pivot(index="dataset", columns="variant", values="acc").reindex(columns=beyond.PARTS)
oracle = wide[["always k-means", "always linkage"]].max(axis=1)
both = pd.DataFrame({"ACC": {"no labels": wide["auto"].mean(), "by the labels": oracle.mean()}})
show_table(both, "The second is no honest score: it is what a perfect choice would get.")
