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

from mist.experiments.parameters import check_parameters
from mist.experiments.published import published
from mist.experiments.results import collect
from mist.experiments.tables import verdicts as for_tables
from mist.experiments.texts import recipes
from mist.experiments.texts.verdicts import verdicts
from mist.figures import beyond, front
from mist.figures.page import say, show_figure

check_parameters(globals(), "profile")
texts, tables, recipe = verdicts(profile), for_tables.verdicts(), recipes.collect(train=False)
main = collect("main", profile=profile, train=False)
model = "the paper's model" if profile == "paper" else "a smaller model"
say(
    f"- **MIST** (ACL 2024) claims that fine-tuning an encoder with no labels clusters short "
    f"texts better. We rerun it on {model}. {front.gain(main)} Of {len(texts)} claims, "
    f"**{front.tally(texts)}**.\n"
    f"- **Context-Aware Clustering** (2017) claims that word vectors cluster a table better than "
    f"plain k-means. On Flags that {front.phrase(tables.verdict[1])}, and on Zoo it "
    f"{front.phrase(tables.verdict[0])} at best. {for_tables.authors_steps_on_zoo()} Of "
    f"{len(tables)} claims, **{front.tally(tables)}**.\n"
    f"- **We add** a recipe that trains nothing and needs no GPU. Its mean accuracy is "
    f"**{beyond.mean_of(recipe, 'auto'):.1f}%**, where MIST published "
    f"{published(1).MIST.mean():.1f}%. It has a newer encoder, and was developed on four of these sets."
)
gap = " A missing bar is not run yet." if main.missing else ""
show_figure(
    front.overview(pd.concat([main.table, recipe.table[recipe.table.variant == "auto"]])),
    f"Eight benchmarks. Whiskers are the standard deviation over seeds.{gap}",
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
