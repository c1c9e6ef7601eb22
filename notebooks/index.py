# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Two clustering papers, rerun

# %% tags=["parameters", "remove-cell"]
profile = "laptop"  # whose records: "laptop" or "paper"

# %% tags=["remove-input"]
import pandas as pd

from mist.categorical.verdicts import verdicts as table_verdicts
from mist.experiments import recipes
from mist.experiments.parameters import check_parameters
from mist.experiments.published import published
from mist.experiments.results import collect
from mist.experiments.verdicts import verdicts
from mist.figures import beyond, front
from mist.figures.page import say, show_figure

check_parameters(globals(), "profile")
texts, tables, recipe = verdicts(profile), table_verdicts(), recipes.collect(train=False)
model = "the paper's model" if profile == "paper" else "a smaller model"
say(
    f"- **MIST** (ACL 2024) claims that fine-tuning an encoder with no labels beats earlier ways to "
    f"cluster short texts. We test {len(texts)} claims on {model}: **{front.tally(texts)}**.\n"
    f"- **Context-Aware Clustering** (2017) claims that word vectors cluster a table better than "
    f"plain k-means. On Flags that {front.phrase(tables.verdict[1])}, and on Zoo it "
    f"{front.phrase(tables.verdict[0])}. Of {len(tables)} claims, **{front.tally(tables)}**.\n"
    f"- **We add** a recipe that trains nothing. Its mean accuracy is "
    f"**{beyond.mean_of(recipe, 'auto'):.1f}%** in seconds on a CPU, where MIST published "
    f"{published(1).MIST.mean():.1f}% with an older encoder and about an hour on a GPU."
)
runs = collect("main", profile=profile, train=False).table
show_figure(
    front.overview(pd.concat([runs, recipe.table[recipe.table.variant == "auto"]])),
    "Eight benchmarks. Whiskers are the standard deviation over seeds. A missing bar is not run yet.",
    "A bar chart of accuracy on eight benchmarks and their mean, for the untrained encoder, our "
    "rerun of MIST and our recipe, with a diamond at MIST's published score.",
)

# %% [markdown]
# ::::{grid} 1 1 3 3
# :gutter: 2
#
# :::{grid-item-card} Read
# [What holds up](/notebooks/verdicts.ipynb), or start at
# [why short texts are hard](/notebooks/short_texts.ipynb).
# :::
#
# :::{grid-item-card} Rerun
# [One command for each table](/book/map.md), or bring [your own texts](/notebooks/your_data.ipynb).
# :::
#
# :::{grid-item-card} Teach
# [Lessons of 90 and 20 minutes](/book/teach.md), with slides, that run offline.
# :::
# ::::
#
# This is an independent companion: see [the papers, their code and their data](/book/sources.md).
# Our benchmark scores are read from [records](/book/records.md) that the code wrote.
