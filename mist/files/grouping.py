"""Count clusters by another column: by its values, or by month if it holds dates."""

import math
import re
from collections import Counter
from collections.abc import Iterable

import pandas as pd

from mist.errors import InputError
from mist.files.cells import quote, tidy
from mist.files.reading import Table

MOST_GROUPS, MOST_MONTHS = 24, 60
_TIME = re.compile(r"[T, ]+\d\d?:\d\d.*")
_VERSION = re.compile(r"\d\.\d+\.\d\d?|\d+\.\d\.\d\d?")  # such as 1.2.10, which is no date
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_FORMATS: tuple[str, ...] = ("%Y %m %d", "%Y %m", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y")
_FORMATS += ("%d %b %Y", "%d %b %y", "%b %d %Y", "%b %Y", "%d %B %Y", "%B %d %Y", "%B %Y")


def count_by(data: Table, column: str, clusters: Iterable[int]) -> pd.DataFrame:
    """The number of rows for each cluster (down) and each value or month of `column` (across)."""
    table = pd.DataFrame({"cluster": list(clusters), "group": groups_of(data, column)})
    sizes = table[table["cluster"] >= 0].groupby(["cluster", "group"], observed=False).size()
    return sizes.unstack().rename_axis(columns=data.column(column))


def groups_of(data: Table, column: str) -> pd.Categorical:
    """Each row's group. Months and numbers are in order, and other values commonest first."""
    cells = [tidy(cell) for cell in data.columns[data.column(column)]]
    days = [_TIME.sub("", cell) for cell in cells]
    dates = _dates(Counter(filter(None, days)), column)
    if dates is None:
        order = [value for value, _ in Counter(filter(None, cells)).most_common(MOST_GROUPS)]
        order.sort(key=lambda v: float(number[0]) if (number := _NUMBER.match(v)) else math.inf)
        groups, other = {value: value for value in order}, "(other)"
    else:
        long = len(pd.period_range(dates.min(), dates.max(), freq="M")) > MOST_MONTHS
        periods = dates.dt.to_period("Y" if long else "M")
        order = list(pd.period_range(periods.min(), periods.max()).astype(str))
        order = sorted(set(periods.astype(str))) if long else order
        groups, other, cells = periods.astype(str).to_dict(), "(no date)", days
    found = [groups.get(cell, other) if cell else "(blank)" for cell in cells]
    return pd.Categorical(found, order + sorted(set(found) - set(order)))


def _dates(uses: Counter[str], column: str) -> pd.Series | None:
    """The date that each spelling means, if one format fits nine rows in ten."""
    spelled = {day: re.sub(r"[-/., ]+", " ", day) for day in uses if not _VERSION.fullmatch(day)}
    plain, rows = pd.Series(spelled, dtype=object), pd.Series(uses, dtype=int)
    readings = [pd.to_datetime(plain, format=f, errors="coerce").dropna() for f in _FORMATS]
    fits = [rows[reading.index].sum() for reading in readings]
    if max(fits) <= 0.9 * uses.total():
        return None
    best, *rivals = (reading for reading, n in zip(readings, fits, strict=True) if n == max(fits))
    for rival in rivals:
        if differing := [day for day in best.index if rival.get(day) != best[day]]:
            raise InputError(
                f"In column {column!r}, {quote(differing[0])} could have its day or its month "
                f"first. Write the dates as in {best[differing[0]]:%Y-%m-%d}, with the year first, "
                "or give an xlsx file in which they are dates."
            )
    return best
