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
# # What does a map of words show?
#
# To k-means, "cat", "dog" and "Tuesday" are three codes, each as far from the others as can be.
# Juneja and colleagues (2017) give each value of a table a word vector instead, so that similar
# things lie close together. This chapter looks at their two tools, GloVe and t-SNE, before
# [Zoo](zoo.ipynb) and [Flags](flags.ipynb) put the method to the test.
#
# **To rerun:** about a minute on one core. The first rerun also downloads GloVe (about 860 MB),
# unless `MIST_DATA` holds a copy. Reading the stored results needs no data.

# %% tags=["parameters"]
glove_dim = 50  # 50, 100, 200 or 300
tsne_dims = 2  # of the perplexity lesson, 2 to 11; the first two axes are drawn
k = 5  # how many neighbours to list
seeds = 10  # of the perplexity lesson
word = "music"  # where Figure 8 zooms in
rerun = False  # compute again, and show the result beside the stored one

# %% tags=["hide-input"]
import numpy as np

from mist.categorical.glove import SIZES
from mist.categorical.tsne import make_tsne
from mist.experiments.parameters import check_parameters
from mist.experiments.tables import word_map
from mist.experiments.tables.similarity import jaccard, neighbours_kept
from mist.figures import categorical as plots
from mist.figures import categorical_tables as tables
from mist.figures.page import say, show_source

check_parameters(globals(), "glove_dim", "tsne_dims", "k", "seeds", "word", "rerun")

# %% [markdown]
# ## What GloVe optimises
#
# Count how often word $j$ appears near word $i$ in a large corpus, and call it $X_{ij}$. GloVe
# (Pennington, Socher and Manning, 2014) looks for vectors whose dot products, with two biases,
# match the logarithms of those counts:
#
# $$J = \sum_{i,j} f(X_{ij}) \left(w_i \cdot \tilde w_j + b_i + \tilde b_j - \log X_{ij}\right)^2$$
#
# The weight $f$ is zero for pairs that never meet, and stops growing for very common ones. Words
# that keep the same company end up with similar vectors. Company is all that GloVe knows, and it
# has one vector for each spelling: the "bass" in a lake shares its vector with the one in a band.
#
# ## What t-SNE optimises
#
# t-SNE (van der Maaten and Hinton, 2008) lets each point share out its attention among the others
# by a Gaussian of their distance. Made symmetric, these shares are $p_{ij}$. It then moves points
# $y_i$ on a map until their shares $q_{ij}$ are as like $p_{ij}$ as it can make them:
#
# $$q_{ij} \propto \frac{1}{1 + \lVert y_i - y_j \rVert^2}, \qquad
# \mathrm{KL}(P \,\Vert\, Q) = \sum_{i \ne j} p_{ij} \log \frac{p_{ij}}{q_{ij}}$$
#
# A term matters only where $p_{ij}$ is large. So parting two neighbours costs much, and
# misjudging the distance between two far groups costs almost nothing.
#
# **Perplexity** is the number of neighbours that a point attends to, in effect. Each point's
# Gaussian is widened until $2^H$ equals it, where $H$ is the entropy of its shares in bits. Here
# are the same words, a dozen from each of five themes, at four perplexities.

# %% tags=["hide-input"]
lesson = word_map.perplexities(glove_dim=glove_dim, tsne_dims=tsne_dims, seeds=seeds, rerun=rerun)
tables.draw(
    lesson,
    plots.perplexity_maps,
    "One set of vectors, four maps (seed 0). “Kept” is the share of each word's ten nearest "
    "neighbours that are also its nearest on the map: mean ± standard deviation over seeds.",
    "Four scatter plots of the same words, coloured by theme, at rising perplexity.",
)

# %% tags=["remove-input"]
if record := lesson.latest:
    kept = [np.mean(drawn["kept"]) for drawn in record["maps"].values()]
    say(
        f"The maps keep from {min(kept):.0f}% to {max(kept):.0f}% of the neighbours. The vectors "
        "are the same in all four, so any difference in how tight the groups look, or how wide "
        "the gaps are, was made by t-SNE."
    )

# %% [markdown]
# ## The paper's Figure 8
#
# The paper maps the most frequent words at each of GloVe's four sizes, and zooms in. We take
# words of two letters or more, which leaves out numbers and punctuation. We had only the 50- and
# 100-dimensional vectors. The commands below download GloVe, and add the other two sizes.

# %% tags=["hide-input"]
maps = {}
for size in SIZES:
    if size in (50, 100, glove_dim):
        maps[size] = word_map.figure8(glove_dim=size, rerun=rerun)
    else:
        maps[size] = word_map.figure8.stored(glove_dim=size)
    tables.draw(
        maps[size],
        lambda record: plots.word_map(record, word),
        f"Figure 8 at {size} dimensions: t-SNE of the most frequent words, seed 0.",
        f"A cloud of points, and an enlargement that names the words around {word}.",
    )

# %% tags=["remove-input"]
shares = [f"{runs.latest['kept']:.0f}% at {size}d" for size, runs in maps.items() if runs.latest]
if shares:
    say(
        f"Of each word's ten nearest neighbours, the flat map keeps {' and '.join(shares)}. That "
        "measures how well the vectors flatten. It does not say which size is better."
    )

# %% [markdown]
# ## Three ways to say "near"
#
# The paper defines three measures. Cosine similarity compares directions, Euclidean distance
# also counts length, and Jaccard similarity is the share of two vectors that overlaps:
#
# $$\frac{u \cdot v}{\lVert u \rVert \, \lVert v \rVert}, \qquad \lVert u - v \rVert, \qquad
# \frac{\sum_i \min(u_i, v_i)}{\sum_i \max(u_i, v_i)}$$
#
# The last makes sense only without negative entries, and GloVe's entries have both signs. So we
# first split each vector into its positive part and its negative part.

# %% tags=["remove-input"]
show_source(jaccard)

# %% tags=["hide-input"]
measures = word_map.measures(glove_dim=glove_dim, k=k, rerun=rerun)
tables.tabulate(
    measures, tables.nearest_words, "The nearest among the frequent words, nearest first."
)

# %% [markdown]
# ## The answer
#
# A map of words shows which words keep similar company, and shows that only in part. Read who is
# beside whom. Do not read the size of a group or the width of a gap. k-means reads both, which is
# why the next two chapters run it with t-SNE and without.

# %% tags=["remove-input"]
if record := measures.latest:
    pairs = "; ".join(f"{pair}, {share:.0f}%" for pair, share in record["agreement"].items())
    say(
        f"The measure has a say as well. Over all the frequent words, the share of the {k} nearest "
        f"on which two measures agree is: {pairs.replace('eu', 'Eu').replace('ja', 'Ja')}."
    )

# %% [markdown]
# ## Exercises

# %% [markdown]
# **Exercise 1.** Take $u = (1, -2)$ and $v = (2, -1)$. Work out the Jaccard formula as it stands,
# then after the split. What goes wrong without the split?

# %% tags=["hide-cell", "solution"]
pair = np.array([[1.0, -2.0], [2.0, -1.0]])
unsplit = pair.min(axis=0).sum() / pair.max(axis=0).sum()
say(
    f"As it stands it gives {unsplit:.1f}, which cannot be a share of anything. "
    f"After the split it gives {jaccard(pair)[0, 1]:.1f}."
)

# %% [markdown]
# **Exercise 2.** Draw two clouds of points, one ten times as wide as the other, and map them with
# t-SNE. How much wider is it on the map?

# %% tags=["hide-cell", "solution"]
rng = np.random.default_rng(0)
clouds = np.vstack([rng.normal(0, 1, (40, 5)), rng.normal(100, 10, (40, 5))])
points = make_tsne(len(clouds), perplexity=10, random_state=0).fit_transform(clouds)
before, after = (x[40:].std(axis=0).mean() / x[:40].std(axis=0).mean() for x in (clouds, points))
say(
    f"The ratio of the widths is {before:.1f} in the data and {after:.1f} on the map. Each point "
    "has a Gaussian of its own width, so t-SNE never learns how wide a cloud is."
)

# %% [markdown]
# **Exercise 3.** Map pure noise in 2, 5 and 50 dimensions. How many neighbours does each map keep?

# %% tags=["hide-cell", "solution"]
found = []
for size in (2, 5, 50):
    noise = np.random.default_rng(0).normal(size=(80, size))
    points = make_tsne(len(noise), random_state=0).fit_transform(noise)
    found.append(f"{neighbours_kept(noise, points):.0f}% from {size} dimensions")
say(f"The maps keep {', '.join(found)}. A plane has room for only so many near neighbours.")
