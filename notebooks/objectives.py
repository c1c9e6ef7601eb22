# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What does MIST optimise?
#
# This page goes through the paper's Equations 1 to 11. Each stands beside the function that the
# trainer really calls, and a toy figure. It needs no data and no model, and runs in seconds.

# %% tags=["parameters"]
alpha = 1.0  # degrees of freedom of Equation 8, for the worked example

# %% tags=["hide-input"]
import pandas as pd
import torch

from mist import objectives
from mist.experiments.parameters import check_parameters
from mist.figures import toys
from mist.figures.page import say, show_figure, show_source, show_table

check_parameters(globals(), "alpha")

# %% [markdown]
# An encoder gives a text $x$ one vector $f_i(x)$ for each token. Their mean is the sentence vector
# $g(x)$. A batch holds $N$ originals $x^o$, and for each an augmented copy $x^a$ in which a masked
# language model has replaced about a fifth of the words.

# %% tags=["remove-input"]
show_figure(
    toys.architecture(),
    "Our drawing of the paper's Figure 1. After training, k-means runs on the sentence vectors.",
    "An original text and its augmented copy pass through one encoder. Each view's token vectors "
    "and sentence vector feed a token-level term. The two sentence vectors feed a sequence-level "
    "term, and the original's also feeds the clustering term.",
)

# %% [markdown]
# ## The whole loss
#
# Two forces act on the encoder. Mutual information (MI) keeps texts recognisable, and the clustering
# term gathers them. The paper takes $\beta = 1$ and $\eta = 2$.
#
# $$L = \beta L_{MI} + \eta L_{cluster} \tag{1}$$
#
# $$L_{MI} = -(1 - \lambda)\, I_{seq} - \lambda\, I_{tok} \tag{2}$$

# %% tags=["remove-input"]
show_source(objectives.total_loss, objectives.mi_loss)

# %% [markdown]
# ## Mutual information, by telling pairs apart
#
# Two things share information if pairs that belong together can be told from pairs that do not. MIST
# scores a pair by its dot product, and uses the Jensen-Shannon bound, with
# $\mathrm{sp}(z) = \log(1 + e^z)$:
#
# $$\hat I = \mathbb{E}_{+}\left[-\mathrm{sp}(-u \cdot v)\right]
# - \mathbb{E}_{-}\left[\mathrm{sp}(u \cdot v)\right] \tag{5, 7}$$
#
# This is logistic regression's log-likelihood, with one class for positive pairs and one for negative
# pairs. It is $-2 \log 2$ when every dot product is zero, and nears 0 as the two are told apart.
#
# At the **sequence level**, a text and its own copy are a positive pair. The text and each of the
# other texts' copies are negative pairs.
#
# $$I_{seq} = \hat I\left(g(x^o);\, g(x^a)\right) \tag{4}$$

# %% tags=["remove-input"]
show_source(objectives.jensen_shannon, objectives.sequence_mi)
show_figure(
    toys.bound_against_noise(),
    "Twelve random texts. Left: the positive pairs are the diagonal. Right: the bound rises as the "
    "views grow alike, and it depends on the vectors' length.",
    "A 12 by 12 heat map with a strong diagonal, and three rising curves, one for each norm.",
)

# %% [markdown]
# The vectors are not normalised, so their length is part of the objective. That is why the laptop
# profile scales its encoder's vectors by one constant before it trains.
#
# ## Keeping the keyword
#
# A mean forgets its parts: the longer a text, the less any one token shows in it. At the **token
# level**, a text's sentence vector must therefore recognise its own tokens among those of the other
# texts. Each view gives half of the term.
#
# $$I_{tok} = \tfrac12 \hat I\left(g(x^o);\, f_i(x^o)\right)
# + \tfrac12 \hat I\left(g(x^a);\, f_i(x^a)\right) \tag{6}$$
#
# The paper sums over a text's tokens. The authors' code averages, and we follow it. The term's weight
# grows with the batch's mean number of tokens, $\bar l$:
#
# $$\lambda = 0.1 \cdot \max\left(0,\ \mathrm{round}(0.1\, \bar l) - 1\right) \tag{3}$$

# %% tags=["remove-input"]
show_source(objectives.token_mi, objectives.adaptive_lambda)
show_figure(
    toys.keyword_among_noise(),
    "Left: one random token fades from the mean. Right: with texts cut at 32 tokens, λ is at most "
    f"{objectives.adaptive_lambda(32)}.",
    "A falling curve of cosine against length, and a staircase of lambda against length.",
)

# %% [markdown]
# ## Gathering texts into clusters
#
# There are $K$ trainable centroids $\mu_k$, which start where k-means puts them. Text $j$ belongs to
# each a little, by Student's $t$ kernel with $\alpha = 1$:
#
# $$q_{jk} \propto \left(1 + \lVert g(x_j) - \mu_k \rVert^2 / \alpha\right)^{-(\alpha + 1) / 2}
# \tag{8}$$
#
# With no labels, the model makes its own target. Squaring favours what it is already sure of, and
# dividing by a cluster's total keeps a large cluster from taking everything.
#
# $$p_{jk} \propto q_{jk}^2 \Big/ \sum_{j'} q_{j'k} \tag{9}$$
#
# $$L_{cluster} = \frac1N \sum_j \mathrm{KL}(p_j \parallel q_j),
# \quad \mathrm{KL}(p_j \parallel q_j) = \sum_k p_{jk} \log \frac{p_{jk}}{q_{jk}} \tag{10, 11}$$

# %% tags=["remove-input"]
show_source(objectives.soft_assignment, objectives.target_distribution, objectives.cluster_loss)
show_figure(
    toys.sharpening(),
    "The target is further from one half than the assignment is, on either side.",
    "Two S-shaped curves between two centroids. The target's is the steeper.",
)

# %% [markdown]
# Here it is for three texts on a line, with centroids at 0 and 3.

# %%
texts, centroids = torch.tensor([[0.0], [1.0], [3.0]]), torch.tensor([[0.0], [3.0]])
q = objectives.soft_assignment(texts, centroids, alpha)
p = objectives.target_distribution(q)
example = pd.DataFrame({"position": texts[:, 0], "q": q[:, 0], "p": p[:, 0]})
show_table(example, "The share of the centroid at 0.", digits=3)

# %% tags=["remove-input"]
show_figure(
    toys.gathering(),
    "Points that are free to move, under the clustering term alone. Colour is the group that a "
    "point came from. One that starts nearer another centroid is drawn there all the same.",
    "Three scatter plots in which three overlapping groups draw apart.",
)

# %% [markdown]
# ## The rival: SCCL
#
# SCCL has the same clustering term. In place of mutual information it has a contrastive loss between
# two augmented copies, after a small projection head. "SCCL" assigns a text by its largest $q$, and
# "SCCL-Multi" runs k-means on the same trained vectors.

# %% tags=["remove-input"]
show_source(objectives.nt_xent)

# %% [markdown]
# ## The answer
#
# MIST makes a text's vector agree with its augmented copy and with its own tokens, while it sharpens
# the clusters that k-means found at the start. The clustering term strengthens right and wrong
# guesses alike, so what it can gain depends on the encoder that it starts from.
#
# ## Exercises
#
# **Exercise 1.** If the encoder gave every text the zero vector, what would $I_{seq}$ be?

# %% tags=["hide-cell", "solution"]
zeros = torch.zeros(8, 4)
say(
    f"{objectives.sequence_mi(zeros, zeros):.4f}, which is $-2 \\log 2$: a coin toss for each pair."
)

# %% [markdown]
# **Exercise 2.** Put every text at one point. What is the clustering term, and what does that say
# about training with it alone?

# %% tags=["hide-cell", "solution"]
collapsed = objectives.soft_assignment(torch.ones(8, 1), centroids)
say(
    f"It is {abs(objectives.cluster_loss(collapsed)):.4f}, the least that it can be. Nothing in the "
    "clustering term forbids a collapse: the MI term has to."
)

# %% [markdown]
# **Exercise 3.** Nine texts sit at one centroid, one at the other, and one halfway. Which way does
# the target push the last?

# %% tags=["hide-cell", "solution"]
crowd = objectives.soft_assignment(torch.tensor([[0.0]] * 9 + [[3.0], [1.5]]), centroids)
say(
    f"Its share of the crowded cluster goes from q = {crowd[-1, 0]:.2f} to "
    f"p = {objectives.target_distribution(crowd)[-1, 0]:.2f}: towards the smaller cluster."
)
