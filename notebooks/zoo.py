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
# # Does an animal's name help to cluster it?
#
# UCI's Zoo table describes animals by name, by number of legs and by yes-or-no attributes such as
# feathers and milk, and sorts them into seven types. Juneja and colleagues (2017) cluster it with
# [word vectors and t-SNE](word_map.ipynb), and call this better than plain k-means. They then say that
# they cannot show it to be better, and give no score. We redraw their table and figure, and then score
# the method.
#
# **To rerun:** about two minutes on one core. The first rerun also downloads GloVe (about
# 860 MB), unless `MIST_DATA` holds a copy. Reading the stored results needs no data.

# %% tags=["parameters"]
glove_dim = 50  # 50, 100, 200 or 300
tsne_dims = 2  # of the scores and the named map, 2 to 11
k = 7  # clusters
seeds = 10  # Table 1 uses at most five
rerun = False  # compute again, and show the result beside the stored one

# %% tags=["hide-input"]
import numpy as np
import pandas as pd

from mist.categorical import ContextAwareClustering
from mist.categorical.datasets import PUBLISHED_KL
from mist.categorical.tsne import collapsed_kl
from mist.errors import check_count
from mist.experiments.parameters import check_parameters
from mist.experiments.tables import zoo
from mist.experiments.tables.scoring import BOTH, NAMES, ONE_HOT, RANDOM, RECIPE, versus, with_tsne
from mist.experiments.tables.verdicts import UNKNOWN, contest
from mist.figures import categorical as plots
from mist.figures import categorical_tables as tables
from mist.figures.page import say
from mist.metrics import accuracy

check_parameters(globals(), "glove_dim", "tsne_dims", "k", "seeds", "rerun")
check_count("seeds", seeds, 1)

# %% [markdown]
# ## The method
#
# Replace each word by its GloVe vector, reduce the rows with t-SNE to points $y_i$, and let
# k-means find the centres $\mu_c$ that minimise the *inertia*:
#
# $$\sum_i \min_c \lVert y_i - \mu_c \rVert^2$$
#
# ```python
# from mist.categorical import ContextAwareClustering, load_zoo
#
# animals = load_zoo().drop(columns="type")
# model = ContextAwareClustering(7, kinds={"legs": "code"}, random_state=0)
# animals["cluster"] = model.fit_predict(animals)
# ```
#
# [The manual](../book/tables.md) has the options, and lists where we depart from the paper.

# %% tags=["hide-input"]
table1 = zoo.table1(glove_dim=glove_dim, seeds=min(seeds, 5), rerun=rerun)
tables.tabulate(table1, tables.repairs, "Names that are not in GloVe, and the words we use.")

# %% tags=["remove-input"]
if record := table1.latest:
    say(
        f"The paper drops a row whose name has no vector: {record['dropped']} of "
        f"{record['rows']} here. We do so for Table 1, and keep every row after that."
    )

# %% [markdown]
# ## Table 1: has t-SNE converged?
#
# The paper reduces the names' vectors to several sizes, and reports an "error rate (%)" for each.
# That number is t-SNE's KL divergence, which is neither a rate nor a percentage. Its iteration
# counts cannot be compared with ours: today's scikit-learn never stops before the 250th.
#
# Is a given KL good? Suppose that a map put all $n$ animals on the same spot. Every $q_{ij}$ would
# be $1/(n(n-1))$, and the entropy of $P$ is at least $\log(n \cdot \text{perplexity})$, so
#
# $$\mathrm{KL} \le \log \frac{n - 1}{\text{perplexity}}$$
#
# A run that ends above this bound has done worse than giving up. We run t-SNE from a random
# start in two ways. **scikit-learn's** settings are a learning rate of 50, and an opening phase
# that exaggerates $P$ twelvefold. **Ours** are a rate of $n/48$ and no exaggeration.

# %% tags=["hide-input"]
tables.tabulate(
    table1,
    tables.table1,
    "Table 1: t-SNE of the animals' names. Our runs are mean ± standard deviation over seeds.",
    name="zoo-table1",
)
tables.draw(
    table1,
    plots.convergence,
    "What t-SNE loses, by size. Lines are means; bands run from the lowest seed to the highest.",
    "Two line charts by t-SNE size, for two settings: KL divergence and neighbours kept.",
)

# %% tags=["remove-input"]
if record := table1.latest:
    bound = collapsed_kl(record["rows"] - record["dropped"], perplexity=30)
    above = {
        name: sum(np.mean(size["kl"]) > bound for size in sizes.values())
        for name, sizes in record["tsne"].items()
    }
    say(
        f"At perplexity 30, which the authors' code also uses, the bound is {bound:.2f}. "
        f"{sum(kl > bound for kl in PUBLISHED_KL.values())} of the {len(PUBLISHED_KL)} published "
        "values exceed it, so those maps had not converged, if scikit-learn computed the KL in 2017 "
        f"as it does now. Of our means, {above['scikit-learn']} exceed it with scikit-learn's "
        f"settings and {above['ours']} with ours. "
        "t-SNE returns a map whether it has converged or not, so look at the KL first."
    )

# %% [markdown]
# ## Figure 9: the clusters
#
# Here the features are the name and the attributes, without the type. k-means runs at each t-SNE
# size, and a second t-SNE flattens the result for drawing. ACC is the percentage of animals in
# the right cluster, once clusters are matched one to one with types.

# %% tags=["hide-input"]
figure9 = zoo.figure9(glove_dim=glove_dim, tsne_dims=tsne_dims, k=k, rerun=rerun)
tables.draw(
    figure9,
    plots.cluster_panels,
    f"Figure 9: {k} clusters at each t-SNE size, seed 0. Colours do not carry over between panels.",
    "A grid of scatter plots of the animals, coloured by cluster, one for each t-SNE size.",
)
tables.draw(
    figure9,
    plots.named_clusters,
    f"The panel for {tsne_dims} dimensions, with names. Colour and shape show the cluster.",
    "A scatter plot of the animals, each with its name, coloured by cluster.",
)

# %% [markdown]
# ## The scores that the paper lacks
#
# A convincing picture does not say which columns did the work. So we score against the type:
#
# - **random labels**, for the floor;
# - **one-hot k-means** and **k-modes** on the attributes, which know nothing of words;
# - **names alone**, the method as the paper's text describes it;
# - **names + attributes**, which is one-hot k-means with the name's vector added;
# - the **authors' recipe**, the steps of their code with our t-SNE: t-SNE of the names, the
#   attributes appended unscaled, and t-SNE again.
#
# NMI is the information that clusters and types share. ARI is their agreement on pairs of animals,
# where chance gets 0. Random labels and k-modes have no vectors to pass through t-SNE. A *win* is
# a gap larger than the two standard deviations added together.

# %% tags=["hide-input"]
scored = zoo.evaluation(glove_dim=glove_dim, tsne_dims=tsne_dims, k=k, seeds=seeds, rerun=rerun)
tables.tabulate(
    scored,
    lambda record: tables.scores(record["type"]),
    "Scores against the type, in percent: mean ± standard deviation over seeds.",
    name="zoo-scores",
)
tables.draw(
    scored,
    lambda record: plots.score_dots(record["type"]),
    "The same scores. A dot is a seed, and a bar is the mean.",
    "Dot plots of ACC, NMI and ARI on Zoo, with a row for each method.",
)

# %% [markdown]
# ## A class column that leaks
#
# The authors' code appends every column after the name, and the last of those is the type: the
# answer is among the features. Here is what the leak does to three of the methods. The authors'
# recipe takes the type as a number, as their code does; the others take it as a code and as a word.

# %% tags=["hide-input"]
tables.tabulate(scored, tables.leak, "Scores in percent, without and with the type as a feature.")

# %% tags=["remove-input"]
if record := scored.latest:
    both = {"with": record["leak"][RECIPE], "without": record["type"][RECIPE]}
    say(
        f"Their recipe with the leak, against without: {versus(both, 'with', 'without', 'nmi')}. "
        "Whatever its size, a gain made this way could not be had on a table with no labels."
    )

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
if record := scored.latest:
    results = record["type"]
    verdict = contest({"Zoo": results}, with_tsne(BOTH), ONE_HOT)[1]
    meaning = ", since no gap is larger than the two spreads together" if verdict == UNKNOWN else ""
    say(
        f"The claim is that the method beats plain k-means. On Zoo, over all three scores, the "
        f"verdict is **{verdict}**{meaning}.\n\n"
        f"- Names + attributes through t-SNE, against one-hot k-means: "
        f"{versus(results, with_tsne(BOTH), ONE_HOT)}.\n"
        f"- Names alone through t-SNE, against one-hot k-means: "
        f"{versus(results, with_tsne(NAMES), ONE_HOT)}.\n"
        f"- The authors' recipe, against one-hot k-means: {versus(results, RECIPE, ONE_HOT)}.\n"
        f"- Adding the name, with no t-SNE on either side: {versus(results, BOTH, ONE_HOT)}.\n"
        f"- Names alone through t-SNE, against random labels: "
        f"{versus(results, with_tsne(NAMES), RANDOM)}."
    )

# %% [markdown]
# Zoo is a hard place for a word vector to add anything. Its attributes are the very traits that
# define the types, while GloVe knows "chicken" and "lobster" partly as food. In
# [Flags](flags.ipynb) the attributes say less.
#
# ## Exercises

# %% [markdown]
# **Exercise 1.** Invent two-dimensional vectors for six animals, and cluster the names into two
# groups. Why could one-hot k-means not do this? What happens to "seadog"?

# %% tags=["hide-cell", "solution"]
vectors = {"cat": [1, 0], "dog": [1, 0.2], "fox": [0.9, 0], "cod": [0, 1], "eel": [0.1, 1]}
toy = pd.DataFrame({"name": [*vectors, "seadog"]})
model = ContextAwareClustering(2, vectors=vectors | {"sea": [0, 2]}, tsne_dims=None, random_state=0)
groups = toy["name"].groupby(model.fit_predict(toy)).agg(", ".join)
say(
    f"The clusters are ({groups[0]}) and ({groups[1]}). One-hot, every name would be equally far "
    f"from every other. The model's note reads: {model.notes_[0]}"
)

# %% [markdown]
# **Exercise 2.** Make a table of three rare traits and a class that has nothing to do with them.
# Cluster it without the class and with it. What would a reader of the second score believe?

# %% tags=["hide-cell", "solution"]
rng = np.random.default_rng(0)
noise = pd.DataFrame(rng.random((200, 3)) < 0.1).assign(label=rng.random(200) < 0.5)
model = ContextAwareClustering(2, tsne_dims=None, random_state=0)
honest, leaky = (
    accuracy(noise["label"], model.fit_predict(columns))
    for columns in (noise.drop(columns="label"), noise)
)
say(f"ACC is {honest:.0%} without the class and {leaky:.0%} with it. There was nothing to find.")

# %% [markdown]
# **Exercise 3.** Above what KL has t-SNE failed on 100, 1,000 and 10,000 rows at perplexity 30?
# Can you compare the KL of two tables of different lengths?

# %% tags=["hide-cell", "solution"]
bounds = ", ".join(f"{collapsed_kl(n, 30):.2f} for {n:,} rows" for n in (100, 1000, 10_000))
say(f"The bound is {bounds}. A KL that means failure on a short table can be good on a long one.")
