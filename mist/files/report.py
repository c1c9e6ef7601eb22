"""One HTML file, which needs no network: a map of the texts, a search, and the clusters."""

import json
import re
from collections import Counter
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mist.files.cells import count
from mist.files.destinations import Location, replacing
from mist.files.projection import project, spread_sample
from mist.files.reading import TextFile

if TYPE_CHECKING:
    import pandas as pd

MOST_ON_MAP = 5_000
MOST_SEARCHED = 100_000
MOST_CHARACTERS = 500


def render_report(
    data: TextFile,
    clusters: np.ndarray,
    vectors: np.ndarray,
    summary: "pd.DataFrame",
    scores: "pd.DataFrame | None" = None,
) -> str:
    """The page for a file's `clusters` (N) and `vectors` (N × d). `summary` is `clusters_`."""
    firsts: dict[str, int] = {}
    for row, text in enumerate(data.texts):
        if clusters[row] >= 0:
            firsts.setdefault(text, row)
    rows = np.array(list(firsts.values()), dtype=int)
    rows = rows[spread_sample(clusters[rows], MOST_SEARCHED)]
    mapped = rows[:MOST_ON_MAP]
    copies, sizes = Counter(data.texts), Counter(clusters.tolist())
    content = {
        "texts": [_cut(data.texts[row]) for row in rows],
        "clusters": clusters[rows].tolist(),
        "copies": [copies[data.texts[row]] for row in rows],
        "points": project(vectors[mapped], clusters[mapped]).astype(float).round(4).tolist(),
    }

    facts = [f"{count(len(data.texts), 'row')} in {count(len(summary), 'cluster')}."]
    if sizes[-1]:
        facts.append(f"Blank, and in no cluster: {count(sizes[-1], 'row')}.")
    if scores is not None:
        facts += [
            f"{name}: ACC {acc:.1f}, NMI {nmi:.1f}." for name, acc, nmi in scores.itertuples()
        ]
    shown = "Each dot is a distinct text."
    if len(mapped) < len(firsts):
        searched = "all of them" if len(rows) == len(firsts) else f"{len(rows):,} of them"
        shown = (
            f"The map shows a random {len(mapped):,} of the {len(firsts):,} distinct texts, "
            f"and the search covers {searched}."
        )
    cards = [
        _card(cluster, sizes[cluster], len(data.texts) - sizes[-1], summary.loc[cluster])
        for cluster in sorted(summary.index, key=lambda cluster: -sizes[cluster])
    ]
    parts = {
        "title": escape(f"Clusters of {data.path.name}"),
        "facts": escape(" ".join(facts)),
        "shown": shown,
        "cards": "\n".join(cards),
        # With no "<" in it, no text can end the element that holds it.
        "content": json.dumps(content, ensure_ascii=False, separators=(",", ":")).replace(
            "<", "\\u003c"
        ),
    }
    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: parts[slot[1]], template)


def write_report(page: str, path: Location) -> None:
    """Write the page, whole or not at all."""
    with replacing(path) as partial:
        partial.write_text(page, encoding="utf-8", errors="replace")


def _card(cluster: int, size: int, total: int, about: "pd.Series") -> str:
    words = escape(", ".join(about["keywords"]))
    examples = "".join(f'<li dir="auto">{escape(_cut(text))}</li>' for text in about["examples"])
    return (
        f'<article data-cluster="{cluster}"><button type="button" aria-pressed="false">'
        f'<span class="number">{cluster}</span><span class="words" dir="auto">{words}</span>'
        f'<span class="size">{size:,} ({size / total:.0%})</span></button>'
        f"<ul>{examples}</ul></article>"
    )


def _cut(text: str) -> str:
    return text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS]}…"
