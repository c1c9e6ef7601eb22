"""What a fit tells its user about the values: what was respelt, filled in, capped or dropped."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from mist.categorical.features import Codes, Numbers, texts_of
from mist.categorical.lookup import Match
from mist.errors import count, warn


class NoVectorWarning(UserWarning):
    """Some values have no vector, so their rows were dropped or filled in."""


def lookup_table(texts: Mapping[Hashable, list[str]], matches: Mapping[str, Match]) -> pd.DataFrame:
    """A row for each value of each word column. One that is not in `matches` needed no search."""
    rows = []
    for name, column in texts.items():
        for value, times in Counter(column).items():
            found = matches.get(value, Match("as written" if value else "empty", (value,)))
            rows.append((name, value, times, found.outcome, " + ".join(found.words)))
    return pd.DataFrame(rows, columns=["column", "value", "rows", "outcome", "words"])


def report(
    table: pd.DataFrame,
    columns: Mapping[Hashable, Any],
    lookup: pd.DataFrame,
    kept: np.ndarray,
    unknown: str,
) -> list[str]:
    """Say what was done to the values, and warn where some had nothing to go by."""
    fate = "given the column's mean" if unknown == "keep" else "dropped"
    done = {
        "folded": "found in lower case or without accents",
        "split": "split into words, which were averaged",
        "partly known": "split, with the unknown pieces ignored",
        "no vector": f"with no vector, {fate}",
        "empty": f"left empty, {fate}",
    }
    notes, losses = [], []
    for (name, outcome), group in lookup.groupby(["column", "outcome"], sort=False):
        if outcome in done:
            examples = "" if outcome == "empty" else f" ({some(group['value'])})"
            rows = count(group["rows"].sum(), "row")
            notes.append(f"Column {name!r}: {rows} {done[outcome]}{examples}.")
            if outcome in ("no vector", "empty"):
                losses.append(notes[-1])
    for name, column in columns.items():
        if isinstance(column, Numbers) and (empty := table[name].isna().sum()):
            notes.append(
                f"Column {name!r}: {count(empty, 'row')} left empty, given the column's mean."
            )
        if isinstance(column, Numbers) and (wild := column.wild(table[name]).sum()):
            notes.append(
                f"Column {name!r}: {count(wild, 'row')} far from the rest, counted as the nearer of "
                f"{column.low:.6g} and {column.high:.6g}."
            )
        if isinstance(column, Codes) and (unseen := column.positions(table[name]) < 0).any():
            examples = some(dict.fromkeys(texts_of(table[name][unseen])))
            losses.append(
                f"Column {name!r}: {count(unseen.sum(), 'row')} with a code that the fit never saw, "
                f"{fate} ({examples})."
            )
    if not kept.all():
        notes.append(f"{count((~kept).sum(), 'row')} labelled -1: {some(table.index[~kept])}.")
        losses.append(notes[-1])
    if losses:
        warn(" ".join(losses), NoVectorWarning)
    return notes


def some(values: Iterable[object]) -> str:
    """The first few values, for a message."""
    shown = list(values)
    more = f" and {len(shown) - 4:,} more" if len(shown) > 4 else ""
    return ", ".join(repr(value)[:60] for value in shown[:4]) + more
