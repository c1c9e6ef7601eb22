# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Why are short texts hard to cluster?
#
# To cluster texts, we turn each into a vector and group the vectors. This page tries three kinds of
# vector on 600 posts about one week's stories in a town. It runs live in under a minute, and downloads
# one model of 90 MB the first time. A language model wrote the posts and gave each its topic, so the
# sample is model-labelled: good for a first look, and no benchmark.

# %% tags=["parameters"]
dataset = "sample"  # or another dataset's name, or the path of a labelled file
seeds = 5  # how many runs of k-means each score averages
device = "auto"  # "auto", "cpu", "cuda" or "mps"

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from mist.assign import kmeans, sample_rows
from mist.encoder import MOST_TOKENS, encode, load_model
from mist.errors import check_choice, check_count
from mist.experiments.data import expand, load
from mist.experiments.parameters import check_parameters
from mist.experiments.texts.maps import flatten
from mist.figures import explore, maps
from mist.figures.page import say, show_figure, show_plot, show_table
from mist.figures.scores import with_spread
from mist.metrics import scores
from mist.settings import SMALL_MODEL

check_parameters(globals(), "dataset", "seeds", "device")
check_choice("dataset for a live run", dataset, expand(dataset))
check_count("seeds", seeds, 1)
data = load(dataset)
rows = sample_rows(len(data.texts), 1000, 0)  # A sample keeps a larger dataset quick.
texts, topics = [data.texts[row] for row in rows], data.labels[rows]
model = load_model(SMALL_MODEL, device)

# %% [markdown]
# ## Counting words
#
# **TF-IDF** has one entry for each word of the vocabulary. A word counts for more, the fewer texts
# use it. With $N$ texts, of which $n_w$ hold the word $w$:
#
# $$x_w = \mathrm{count}(w) \cdot \left(1 + \log \frac{1 + N}{1 + n_w}\right)$$


# %%
def tf_idf(texts):
    return TfidfVectorizer(stop_words="english").fit_transform(texts).toarray()


# %% [markdown]
# Two such vectors are alike only if their texts share words. Two long reports on one story always
# do. Two posts often do not.

# %% tags=["hide-input"]
counted = tf_idf(texts)
first, second = np.nonzero(np.triu(topics[:, None] == topics, 1))  # the pairs on one topic
apart = (counted @ counted.T)[first, second] == 0
some = np.random.default_rng(0).permutation(np.flatnonzero(apart))[:4]
pairs = [(topics[first[i]], texts[first[i]], texts[second[i]]) for i in some]
show_table(
    pd.DataFrame(pairs, columns=["topic", "one text", "another"]).set_index("topic"),
    f"{apart.mean():.0%} of the pairs on one topic share no word but for stop words such as “the”. "
    "To TF-IDF they are as unlike as any two texts can be.",
)

# %% [markdown]
# ## Averaging word vectors
#
# A **word vector** is learnt from a large corpus, so that words which keep the same company lie close
# together. Average a text's word vectors, and "outage" can meet "blackout". We borrow the word vectors
# that the next section's encoder starts from. [GloVe](word_map.ipynb) is another set of them.


# %%
def word_average(texts):
    table = model[0].auto_model.get_input_embeddings().weight.detach().cpu().numpy()
    tokens = model.tokenizer(texts, truncation=True)["input_ids"]
    return normalize([table[ids[1:-1] or ids].mean(axis=0) for ids in tokens])


# %% [markdown]
# But a word has the same vector wherever it stands, and a filler word has a vote like any other.
#
# ## Encoding the sentence
#
# A **sentence encoder** passes those word vectors through transformer layers, in which each word sees
# the others, and averages afterwards. This one, all-MiniLM-L6-v2, was trained to put related
# sentences close together.


# %%
def sentence_encoder(texts):
    return encode(model, texts, MOST_TOKENS)


# %% [markdown]
# ## Three maps of the same texts
#
# Point at a dot to read its text, and switch between the three kinds of vector.

# %% tags=["hide-input"]
methods = {"TF-IDF": tf_idf, "Word average": word_average, "Encoder": sentence_encoder}
vectors = {name: method(texts) for name, method in methods.items()}
show_plot(
    explore.text_map({name: flatten(found) for name, found in vectors.items()}, texts, topics),
    "Each dot is a text, placed by t-SNE and coloured by its true topic. Near means alike; long "
    "distances mean little.",
    "A map of the texts, coloured by topic, with a button for each kind of vector.",
)

# %% [markdown]
# ## Which clusters best?
#
# k-means gets the vectors and the number of topics. The topics themselves come in afterwards, to
# score it. **ACC** is the share of texts in the right cluster, once each cluster is matched to one
# topic. We also cut every text down to its first few words.


# %%
def acc_by_seed(found):
    runs = (kmeans(found, len(set(topics)), seed, restarts=1) for seed in range(seeds))
    return [scores(topics, run.labels_)["acc"] for run in runs]


results = []
for words in (2, 4, 8, "all"):
    cut = texts if words == "all" else [" ".join(text.split()[:words]) for text in texts]
    for name, method in methods.items():
        found = vectors[name] if words == "all" else method(cut)
        results += [(name, str(words), acc) for acc in acc_by_seed(found)]
results = pd.DataFrame(results, columns=["vectors", "words", "acc"])

# %% tags=["hide-input"]
show_figure(
    maps.length_plot(results),
    "The mean over seeds of k-means, in a band from the lowest to the highest.",
    "ACC against the number of words kept, with a line for each kind of vector.",
)

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
acc = results.groupby(["words", "vectors"]).acc.agg(with_spread)
say(
    f"A short text has few words to share: {apart.mean():.0%} of the pairs on one topic share none. "
    f"On the whole texts, ACC is {acc['all', 'TF-IDF']} with TF-IDF, {acc['all', 'Word average']} "
    f"with averaged word vectors and {acc['all', 'Encoder']} with the sentence encoder. With only "
    f"four words of each text, the encoder has {acc['4', 'Encoder']}."
)

# %% [markdown]
# What the text leaves unsaid must come from elsewhere, and pretraining supplies much of it. But the
# encoder has never seen *these* texts, and does not know which differences matter among them.
# [MIST teaches it that, with no labels](quickstart.ipynb).
#
# ## Exercises
#
# **Exercise 1.** Which kinds of vector can tell "the dog bit the man" from "the man bit the dog"?
# Which can see that "the lights went out" is like "a power cut"?

# %% tags=["hide-cell", "solution"]
four = ["the dog bit the man", "the man bit the dog", "the lights went out", "a power cut"]
cosines = {name: (found := method(four)) @ found.T for name, method in methods.items()}
table = {name: {"dog, man": c[0, 1], "lights, power": c[2, 3]} for name, c in cosines.items()}
show_table(pd.DataFrame(table), "Cosines: 1 is the same vector, and 0 is unrelated.", digits=2)
say(
    "TF-IDF and the average ignore order, so only the encoder can tell the first pair apart, and it "
    "barely does. TF-IDF cannot link the second pair, which shares no word. Both learnt kinds can."
)

# %% [markdown]
# **Exercise 2.** How often is a text's nearest neighbour on its own topic? Compare that with ACC. Is
# the fault in the vectors, or in k-means?

# %% tags=["hide-cell", "solution"]
nearest = {n: (v @ v.T - 2 * np.eye(len(v))).argmax(axis=1) for n, v in vectors.items()}
right = pd.Series({name: 100 * (topics[rows] == topics).mean() for name, rows in nearest.items()})
show_table(
    pd.DataFrame({"neighbour on topic (%)": right, "ACC (%)": acc["all"]}),
    "Where the first is far above the second, the vectors know more than k-means finds. Our own "
    "recipe is built on that.",
)
