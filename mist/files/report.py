"""One HTML file, which needs no network: a map of the texts, a search, and the clusters."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from mist.describe.projection import project, spread_sample
from mist.errors import InputError, count
from mist.files.cells import MOST_READ, tidy
from mist.files.destinations import Location, replacing
from mist.files.grouping import count_by
from mist.files.reading import TextFile

MOST_ON_MAP = 5_000
MOST_SEARCHED, MOST_SEARCHED_CHARACTERS = 100_000, 50_000_000

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {"counted": count, "commas": "{:,}".format, "percent": "{:.0%}".format}
TEMPLATES.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}


def render_report(
    data: TextFile,
    clusters: np.ndarray,
    vectors: np.ndarray,
    summary: pd.DataFrame,
    scores: pd.DataFrame | None = None,
    details: pd.DataFrame | None = None,
    levels: pd.DataFrame | None = None,
    counts: pd.DataFrame | None = None,
    *,
    notes: Sequence[str] = (),
    id_column: str | None = None,
) -> str:
    """The page for a file's `clusters` (N) and `vectors` (N × d). `summary` is `clusters_`.

    `details` is `details_` or what `predict_details` gave, `levels` is `levels_`, and `counts` is
    what `count_by` gave. `notes` are warnings to list. The page holds the values of `id_column`,
    or else of a column called id or ticket, and nothing of a workbook's hidden rows.
    """
    # These load scikit-learn, which reading and writing a file can do without.
    from mist.describe.novelty import new_topics
    from mist.files import overview

    texts, parts = data.texts, np.array(clusters)
    parts[list(data.hidden_rows)] = -1
    copies: dict[str, list[int]] = defaultdict(list)
    for row in np.flatnonzero(parts >= 0).tolist():
        copies[texts[row]].append(row)
    if not copies:
        raise InputError(f"Every text of {data.path} is hidden. Unhide some, or make no report.")
    rows = np.array([own[0] for own in copies.values()])

    # Rows that fit no cluster leave theirs: leftovers for `first_new`, and topics for those after.
    first_new = summary.index.max() + 1
    if details is not None and "novel" in details:
        novel = details["novel"].to_numpy(bool)[rows]
        new, known = rows[novel], rows[~novel]
        topics = new_topics(vectors[new], vectors[known], parts[known])
        for row, topic in zip(new, topics, strict=True):
            parts[copies[texts[row]]] = first_new + 1 + topic
    if counts is not None:  # Recount, and leave out a value that only hidden rows hold.
        kept = count_by(data, str(counts.columns.name), parts)
        counts = kept.loc[:, kept.any() | ~counts.any()]

    rows = rows[spread_sample(parts[rows], MOST_SEARCHED)]
    rows = rows[np.cumsum([len(texts[row]) for row in rows]) <= MOST_SEARCHED_CHARACTERS]
    mapped = rows[:MOST_ON_MAP]
    given = dict(summary.get("name", {}))  # A model of format 1 has no names.
    cards, tree = overview.cards(texts, vectors, parts, rows, given), []
    sets = {"clusters": parts}  # Each parts the rows. A button lists the texts of one part.
    if levels is not None and levels.shape[1] > 1:
        sets |= {str(name): column.to_numpy() for name, column in levels.items()}
        tree = overview.tree(texts, levels, rows, cards, parts)

    content: dict[str, Any] = {
        "texts": [texts[row] for row in rows],
        "copies": [len(copies[texts[row]]) for row in rows],
        "sets": {name: found[rows].tolist() for name, found in sets.items()},
        "points": project(vectors[mapped], parts[mapped]).astype(float).round(4).tolist(),
    }
    if details is not None:  # −1 stands for none, as in a new topic.
        confidence = details["confidence"].astype(float).where(parts < first_new).fillna(-1)
        content["confidence"] = confidence.iloc[rows].round(2).tolist()
    usual = (name for name in data.id_columns() if name != data.text_column)
    if ids := data.column(id_column) if id_column else next(usual, None):
        content["ids"] = [[tidy(data.columns[ids][i]) for i in copies[texts[row]]] for row in rows]
    return TEMPLATES.get_template("report.html").render(
        rows=len(parts),
        cards=cards,
        first_new=first_new,
        scores=scores,
        notes=notes,
        data=data,
        distinct=len(copies),
        tree=tree,
        levels=levels,
        counts=counts,
        ids=ids,
        content=content,
        most_read=MOST_READ,
    )


def write_report(page: str, path: Location, force: bool = False) -> None:
    """Write the page, whole or not at all. A file that is no earlier report needs `force`."""
    with replacing(path, force) as partial:
        partial.write_text(page, encoding="utf-8", errors="replace")
