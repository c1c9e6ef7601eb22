# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What is in the eight benchmarks?
#
# This is the paper's Table 2, counted again from the files, with what it leaves out. The page is
# drawn from records. Counting again downloads 11 MB and takes under a minute.

# %% tags=["parameters"]
dataset = "all"  # a dataset's name, "all", or the path of a labelled file
rerun = False  # count again, and show the new figures beside the recorded ones

# %% tags=["hide-input"]
import numpy as np
import pandas as pd

from mist.experiments.data import expand, name_of, title_of
from mist.experiments.parameters import check_parameters
from mist.experiments.texts import facts
from mist.figures import maps
from mist.figures.page import say, show_figure, show_gap, show_table
from mist.metrics import accuracy
from mist.objectives import adaptive_lambda

check_parameters(globals(), "dataset", "rerun")

# %% [markdown]
# | Dataset | A text is | Credit |
# |---|---|---|
# | AgNews | a news title with its opening words | Zhang and LeCun 2015, sampled by Rakib et al. 2020 |
# | SearchSnippets | a snippet of a web search's result | Phan et al. 2008 |
# | StackOverflow | the title of a question | Xu et al. 2017 |
# | Biomedical | the title of a medical paper | Xu et al. 2017 |
# | Tweet | a tweet, classed by the search that it answers | Yin and Wang 2016 |
# | GoogleNews-T, -S, -TS | a story's title, its snippet, or both | Yin and Wang 2016 |
#
# The files are not part of this project. They are downloaded from the MIST authors' repository at a
# fixed commit, and checked by their SHA-256.
#
# ## Table 2

# %% tags=["hide-input"]
pairs = {name_of(name): facts.facts_job(name).get(rerun=rerun) for name in expand(dataset)}
found = {name: stored for name, (stored, _) in pairs.items() if stored}
fresh = {name: again for name, (_, again) in pairs.items() if again}
if len(found) < len(pairs):
    show_gap("Some datasets have not been counted.", "mist sweep datasets")
show_table(facts.facts_table(found), "Table 2, ours beside the published one.", "table2")
if fresh:
    show_table(facts.facts_table(fresh), "Counted again just now.")

# %% [markdown]
# ## How even are the classes?
#
# k-means favours clusters of like size. Where a few classes are huge and many are tiny, it cuts up
# the first and merges the second, and a method that undoes this has much to gain.

# %% tags=["hide-input"]
shapes = facts.shape_table(found)
if found:
    show_figure(
        maps.class_sizes(found),
        "The size of every class.",
        "For each dataset, a bar for each class, from the largest to the smallest.",
    )

# %% [markdown]
# ## How much of a text does the encoder see?
#
# The authors' code cuts every text at 32 tokens, the two special ones included, and so do our reruns.
# The paper does not mention it. It matters twice: the rest of a text is lost, and the weight λ of
# [the token-level term](objectives.ipynb) is set by the length that remains.

# %% tags=["hide-input"]
if found:
    show_figure(
        maps.text_lengths(found),
        "Tokens in a text, by the small encoder's tokenizer. Those past the dotted line are cut.",
        "For each dataset, a histogram of the number of tokens in a text.",
    )
    show_table(shapes, "Class sizes, repeats and lengths. Mean tokens are after the cut.", "shapes")

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
if found:
    ratio = (shapes["Largest class"] / shapes["Smallest class"]).astype(float)
    cut = shapes["Texts cut (%)"].astype(float)
    say(
        f"In {(ratio > 20).sum()} of the {len(shapes)} datasets shown, the largest class is over 20 "
        f"times the smallest, and in {(ratio == 1).sum()} all classes are of one size. The cut at 32 "
        f"tokens shortens up to {cut.max():.0f}% of the texts ({cut.idxmax()})."
    )

# %% [markdown]
# The three GoogleNews sets are the same stories seen three ways, so a mean over the eight counts
# those stories three times.
#
# ## Exercises
#
# **Exercise 1.** What ACC does a method get on each dataset by putting every text into one cluster?

# %% tags=["hide-cell", "solution"]
floor = {}
for name, record in found.items():
    labels = np.repeat(np.arange(len(record["class_sizes"])), record["class_sizes"])
    floor[title_of(name)] = 100 * accuracy(labels, np.zeros_like(labels))
show_table(pd.DataFrame({"ACC": floor}), "The share of the largest class.")

# %% [markdown]
# **Exercise 2.** From the mean lengths, work out on which datasets the token-level term is off.

# %% tags=["hide-cell", "solution"]
weights = {name: adaptive_lambda(row["Mean tokens"]) for name, row in shapes.iterrows()}
show_table(pd.DataFrame({"λ": weights}), "Where λ is 0, MIST has no token-level term.")
