# ---
# jupyter:
#   jupytext:
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#       jupytext_version: 1.19.8
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do the world's flags fall into four clusters?
#
# UCI's Flags table describes countries and their flags. Juneja and colleagues (2017) take six of
# its columns: name, religion, language, the flag's main hue, and its top-left and bottom-right
# colours. All six are words, which suits [their method](zoo.ipynb). With no classes to go by,
# they choose four clusters from an elbow plot and from silhouettes. We repeat both, and then
# score the method against two things that the table does record.
#
# **To rerun:** about two minutes on one core. The first rerun also downloads GloVe (about
# 860 MB), unless `MIST_DATA` holds a copy. Reading the stored results needs no data.

# %% tags=["parameters"]
glove_dim = 50  # 50, 100, 200 or 300
tsne_dims = 2  # 2 to 11; above 3, a rerun takes about twice as long
k = 4  # clusters in Figure 12
seeds = 10
rerun = False  # compute again, and show the result beside the stored one

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

from mist.categorical import ContextAwareClustering
from mist.experiments.parameters import check_parameters
from mist.experiments.tables import flags
from mist.experiments.tables.scoring import BOTH, NAMES, ONE_HOT, versus, with_tsne
from mist.experiments.tables.verdicts import contest, four_clusters
from mist.figures import categorical as plots
from mist.figures import categorical_tables as tables
from mist.figures.page import say
from mist.metrics import accuracy

check_parameters(globals(), "glove_dim", "tsne_dims", "k", "seeds", "rerun")

# %% [markdown]
# ## From countries to words
#
# The file gives religion and language as codes, which we turn back into words. Many names are
# hyphenated and a few are misspelt, so GloVe has no vector for them.

# %% tags=["hide-input"]
choice = flags.choose_k(glove_dim=glove_dim, tsne_dims=tsne_dims, seeds=seeds, rerun=rerun)
tables.tabulate(choice, tables.repairs, "Names that are not in GloVe, and the words we use.")

# %% tags=["remove-input"]
if record := choice.latest:
    say(
        f"The paper's rule would drop {record['dropped']} of the {record['rows']} countries for "
        "their names, and not at random: nearly all have several words. We keep every row."
    )

# %% [markdown]
# ## Figure 10: the elbow
#
# Inertia, the sum of squared distances to the cluster centres, falls as $k$ grows. The elbow is
# the $k$ after which it falls slowly. To take the eye out of it, we use the point farthest below
# the straight line between the curve's ends.
#
# We also need to know what *no* structure looks like. So we shuffle each column on its own, which
# keeps its values and breaks its ties to the others, and treat that table in the same way.

# %% tags=["hide-input"]
tables.draw(
    choice,
    plots.elbow,
    "Figure 10: inertia on t-SNE's map. Bands run from the lowest seed to the highest.",
    "Two curves of inertia against the number of clusters, for Flags and for a shuffled copy.",
)

# %% tags=["remove-input"]
if record := choice.latest:
    real, shuffled = (flags.votes(record, table)["elbow"] for table in ("flags", "shuffled"))
    say(
        f"Over the range that the authors' code plots, the elbow of Flags is at "
        f"{flags.tally(real)}. That of the shuffled table is at {flags.tally(shuffled)}. The range "
        f"has a say too: stop Flags' curve at k = 9, and the elbow is at "
        f"{flags.tally(flags.votes(record, up_to=9)['elbow'])}. An elbow that a shuffled table "
        "shares is no sign of clusters."
    )

# %% [markdown]
# ## Figure 11: silhouettes
#
# Let $a$ be a country's mean distance to the rest of its cluster, and $b$ its mean distance to
# the nearest other cluster. Its silhouette is
#
# $$s = \frac{b - a}{\max(a, b)}$$
#
# which is near 1 deep inside a cluster, and negative for a country that fits better next door.
# The paper prefers $k = 4$ because its plot has even clusters and no negative values.

# %% tags=["hide-input"]
tables.draw(
    choice,
    plots.silhouette_plots,
    "Figure 11: each country's silhouette on t-SNE's map, seed 0. The dashed line is the mean.",
    "Eight silhouette plots, for two to nine clusters.",
)
tables.tabulate(
    choice, tables.choice_of_k, "Mean ± standard deviation over seeds.", name="flags-silhouettes"
)

# %% tags=["remove-input"]
if record := choice.latest:
    negative = pd.Series(np.mean([r["negative"] for r in record["flags"]], 0), flags.SILHOUETTE_KS)
    say(
        f"At k = 4 we find {negative[4]:.1f} negative values on average. The fewest are at "
        f"k = {negative.idxmin()}, and the most at k = {negative.idxmax()}."
    )

# %% [markdown]
# ### Silhouettes in t-SNE's own space
#
# t-SNE pulls neighbours into clumps, and a silhouette rewards clumps. Measured on the map, it
# grades t-SNE's drawing along with the data. So we measure the same clusters again on the
# features that went into t-SNE.

# %% tags=["hide-input"]
tables.draw(
    choice,
    plots.mean_silhouettes,
    "The same clusters, measured in two spaces. Bands run from the lowest seed to the highest.",
    "Mean silhouette against k, on the map and on the features, for Flags and a shuffled copy.",
)

# %% tags=["remove-input"]
if record := choice.latest:
    on_map, on_features, no_ties = (
        np.mean([run[space][flags.SILHOUETTE_KS.index(4)] for run in record[table]])
        for table, space in (("flags", "on_map"), ("flags", "on_features"), ("shuffled", "on_map"))
    )
    say(
        f"At k = 4 the mean silhouette is {on_map:.2f} on the map and {on_features:.2f} on the "
        f"features. The shuffled table, whose columns have nothing to do with one another, gets "
        f"{no_ties:.2f} on its map. So the real table earns only {on_map - no_ties:.2f} of the "
        f"{on_map:.2f}."
    )

# %% [markdown]
# ### An unscaled column that dominates
#
# The authors' code uses other columns than the paper lists. One is the country's area, in
# thousands of square kilometres, appended as it is. k-means adds up squared differences, so the
# column with the largest numbers decides. We add area to the six columns, unscaled and scaled.

# %% tags=["hide-input"]
scaling = flags.scaling(glove_dim=glove_dim, rerun=rerun)
tables.tabulate(
    scaling,
    tables.scaling,
    "The six columns and area, with no t-SNE, seed 0. The first column is published in the "
    "authors' repository, for their own features.",
)

# %% tags=["remove-input"]
if record := scaling.latest:
    raw, scaled = record["unscaled"]["4"], record["scaled"]["4"]
    say(
        f"Unscaled, area holds {raw['area_share']:.3f}% of the variance, and the four clusters "
        f"agree with those of area alone at an ARI of {raw['ari_with_area']:.0f}%. Scaled, it "
        f"holds {scaled['area_share']:.0f}% and the ARI is {scaled['ari_with_area']:.0f}%. Read a "
        "silhouette beside the cluster sizes: setting a few giants apart is enough for a high one."
    )

# %% [markdown]
# ## Figure 12: the clusters

# %% tags=["hide-input"]
figure12 = flags.figure12(glove_dim=glove_dim, tsne_dims=tsne_dims, k=k, rerun=rerun)
tables.draw(
    figure12,
    plots.cluster_panels,
    f"Figure 12: {k} clusters at each t-SNE size, flattened by a second t-SNE, seed 0. Colours do "
    "not carry over between panels.",
    "A grid of scatter plots of the countries, coloured by cluster, one for each t-SNE size.",
)
tables.draw(
    figure12,
    plots.named_clusters,
    f"The panel for {tsne_dims} dimensions, with names as the file spells them.",
    "A scatter plot of the countries, each with its name, coloured by cluster.",
)

# %% [markdown]
# ## The scores that the paper lacks
#
# We score against landmass and against religion, with one cluster for each class. The scored
# column is never a feature: landmass is not among the six, and religion is taken out when it is
# the target. The methods and scores are [those used on Zoo](zoo.ipynb), but here the attributes
# are words too, so "names + attributes" gives every column its vectors.

# %% tags=["hide-input"]
scored = flags.evaluation(glove_dim=glove_dim, tsne_dims=tsne_dims, seeds=seeds, rerun=rerun)
for target in flags.TARGETS:
    tables.tabulate(
        scored,
        lambda record, target=target: tables.scores(record[target]),
        f"Scores against {target}, in percent: mean ± standard deviation over seeds.",
        name=f"flags-{target}",
    )

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
if record := choice.latest:
    measured, verdict = four_clusters(record)
    say(f"Four clusters? The verdict is: **{verdict}**. {measured}")
if record := scored.latest:
    verdict = contest({t: record[t] for t in flags.TARGETS}, with_tsne(BOTH), ONE_HOT)[1]
    comparisons = {
        "Names + attributes through t-SNE, against one-hot k-means": (with_tsne(BOTH), ONE_HOT),
        "Names alone against names + attributes, both through t-SNE": (
            with_tsne(NAMES),
            with_tsne(BOTH),
        ),
        "Names + attributes with t-SNE, against without": (with_tsne(BOTH), BOTH),
    }
    lines = [
        f"- {label}. "
        + " ".join(f"{t.capitalize()}: {versus(record[t], *pair)}." for t in flags.TARGETS)
        for label, pair in comparisons.items()
    ]
    say(f"Better than plain k-means? The verdict is: **{verdict}**.\n\n" + "\n".join(lines))

# %% [markdown]
# GloVe was trained on news and Wikipedia, where a country appears beside its neighbours and its
# faiths. A name can thus bring in facts that the table does not hold. That is the method's point,
# and also its limit: these scores say how well the clusters follow geography and religion, and
# nothing about whether the flags in a cluster look alike.
#
# ## Exercises

# %% [markdown]
# **Exercise 1.** Scatter points evenly over a square, so that there are no clusters. Where is the
# elbow if you plot $k$ from 2 to 9? From 2 to 30?

# %% tags=["hide-cell", "solution"]
square = np.random.default_rng(0).random((300, 2))
ks = range(2, 31)
inertia = [KMeans(count, n_init=3, random_state=0).fit(square).inertia_ for count in ks]
say(
    f"Up to 9 the elbow is at k = {flags.elbow(ks[:8], inertia[:8])}, and up to 30 it is at "
    f"k = {flags.elbow(ks, inertia)}. Any falling curve that flattens has an elbow somewhere."
)

# %% [markdown]
# **Exercise 2.** Cluster pure noise through t-SNE. What is the silhouette on the map, and what
# is it on the noise itself?

# %% tags=["hide-cell", "solution"]
noise = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 30)))
model = ContextAwareClustering(4, random_state=0).fit(noise)
drawn, true = (silhouette_score(x, model.labels_) for x in (model.embedding_, model.features_))
say(f"It is {drawn:.2f} on the map and {true:.2f} on the noise.")

# %% [markdown]
# **Exercise 3.** Make a table in which three yes-or-no columns mark two groups, and add a random
# area in the thousands. Cluster it with `scale=False` and with `scale=True`.

# %% tags=["hide-cell", "solution"]
group = np.arange(100) < 50
toy = pd.DataFrame({"cross": group, "crescent": ~group, "red": group})
toy["area"] = np.random.default_rng(0).uniform(0, 5000, len(toy))
for scale in (False, True):
    model = ContextAwareClustering(2, scale=scale, tsne_dims=None, random_state=0).fit(toy)
    say(
        f"With `scale={scale}`, area holds {model.variance_shares_['area']:.0%} of the variance "
        f"and ACC is {accuracy(group, model.labels_):.0%}."
    )
