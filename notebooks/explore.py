# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What does training look like?
#
# Two plots to play with. Both are drawn from records, and run in your browser with no server. There is
# a third, of texts that you can read, in [why short texts are hard](short_texts.ipynb).

# %% tags=["parameters"]
dataset = "all"  # a dataset's name, "all", or the path of a labelled file
profile = "laptop"  # whose records: "laptop" or "paper"

# %% tags=["hide-input"]
import pandas as pd

from mist.experiments.catalogue import film_run
from mist.experiments.data import expand, title_of
from mist.experiments.parameters import check_parameters
from mist.experiments.results import collect
from mist.experiments.texts import facts, recipes
from mist.figures import explore, scores
from mist.figures.page import say, show_gap, show_plot, show_table

check_parameters(globals(), "dataset", "profile")

# %% [markdown]
# ## One run, step by step
#
# Move the slider, or press Play. Point at a dot for the size and the keywords of its class. The
# trainer never sees these colours.

# %% tags=["hide-input"]
name = expand(dataset, ("tweet",))[0]
film, known = film_run(profile, name).load(), facts.facts_job(name).load()
if film:
    show_plot(
        explore.film(film, known["class_keywords"] if known else []),
        f"MIST on {title_of(film['inputs']['dataset'])}. Each dot is a text, placed by t-SNE and "
        "coloured by its class. Each map starts from the one before, to keep the picture steady.",
        "A map of the texts' vectors, with a slider for the training step.",
    )
else:
    show_gap("The maps have no record.", f"mist sweep training_cost --profile {profile}")

# %% [markdown]
# ## Every run of Table 1
#
# Each dot is one seed. Click a method in the legend to hide it. `auto` is
# [our recipe](beyond.ipynb), which trains nothing.

# %% tags=["hide-input"]
results, recipe = collect("main", dataset, profile, train=False), recipes.collect(train=False).table
ours = recipe[(recipe.variant == "auto") & recipe.dataset.isin(results.datasets)]
runs = pd.concat([results.table, ours]).astype({"acc": float, "nmi": float})
scores.show_status(results, "main_results")
show_plot(
    explore.score_explorer(runs, results.datasets),
    "The same scores are tables in the chapters of the main results and of our recipe.",
    "A dot plot with a row for each dataset and a colour for each method, by ACC or by NMI.",
)

# %% [markdown]
# ## The answer

# %% tags=["remove-input"]
if film:
    start, end = (film["curve"][i]["kmeans"]["acc"] for i in (0, -1))
    say(f"In this run, ACC goes from {start:.1f} to {end:.1f}.")

# %% [markdown]
# Watch the large classes. At the start each is a wide cloud, which k-means cuts into several clusters.
# Training draws a cloud tight, so that one centre covers it and the others are free for small classes.
#
# ## Exercises
#
# **Exercise 1.** Between which two steps does the map change most? Is that where ACC gains most?

# %% tags=["hide-cell", "solution"]
curve = pd.Series({p["step"]: p["kmeans"]["acc"] for p in (film["curve"] if film else [])})
gains = curve.diff().dropna().rename_axis("up to step").to_frame("points of ACC gained").T
show_table(gains, "t-SNE rescales every map, so a large gain can look like a small change.")

# %% [markdown]
# **Exercise 2.** Switch from ACC to NMI. On which datasets do the two disagree most, and what do those
# have in common?

# %% tags=["hide-cell", "solution"]
untrained = runs[runs.method == "kmeans"].groupby("dataset")[["acc", "nmi", "n_clusters"]].mean()
gaps = pd.DataFrame({"NMI − ACC": untrained.nmi - untrained.acc, "classes": untrained.n_clusters})
show_table(
    gaps.sort_values("NMI − ACC").rename(index=title_of),
    "For the untrained encoder. With many classes, most errors cut a class into pure pieces. ACC "
    "counts only one piece as right, while NMI forgives much of it.",
    digits=0,
)
