"""What the columns of a user's table hold: words, codes or numbers, as people type them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from mist.categorical.features import KINDS, MAX_CODES, folded, needs_vectors
from mist.errors import InputError, check_choice, warn
from mist.files.cells import as_text, fold, quote, tidy
from mist.files.columns import Columns
from mist.files.reading import Table

CELL_CHARACTERS = 1000  # that are read of a cell
FEW = 10  # so many different values are codes, however short the table
_ERRORS = "#n/a #div/0! #value! #ref! #name? #num! #null! #spill! #calc!"  # of a spreadsheet
_BLANK = {"", "?", "n/a", "nan", "null", *_ERRORS.split()}
_NO_NUMBER = _BLANK | {"na", "none", "-", "–", "—", "."}  # Among words, these may mean something.
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAYS = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    r"\d\d?[-/.]\d\d?[-/.]\d{2,4}",
    rf"(\d\d?[- ]{_MONTH}|{_MONTH} \d\d?),?[- ]\d{{2,4}}",
)
_DATE = re.compile(f"({'|'.join(_DAYS)})([T, ].*)?", re.IGNORECASE)
_DATE_NAME = re.compile(r"(?<!to )\b(dates?|datum|fecha|dob|timestamp)\b|(ed|day) (at|on)$")
_SERIAL_DAYS = range(40_000, 48_000)  # as a spreadsheet counts the days of 2009 to 2031
_ID_NAME = re.compile(
    r"(\b(id|no|nr|num|number|code|zip|zipcode|postcode|postal|plz|tel|fax|mobile|sku|isbn|ean)|#|phone"
    r"|nummer|leitzahl|^(customer|client|account|order|invoice|ticket))$"
)
_TOTAL = re.compile(r"(grand |sub ?)?(totals?|totale|totaal|sum|summe|suma|gesamt)\b")
_CURRENCY = r"[A-Z]{0,2}[$€£¥₹]|EUR|USD|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL|Rs\.?|kr\.?"
_WITH_UNIT = re.compile(
    rf"(?P<sign>[-+]?)(?P<before>{_CURRENCY})? ?(?P<number>[-+]?[\d.,][\d.,'’ ]*?([eE][-+]?\d+)?)"
    rf" ?(?P<after>%|{_CURRENCY}|°?[^\W\d_]{{1,7}}[23]?(/[^\W\d_]{{1,3}})?)?"
)
_SAME_UNIT = {"€": "eur", "$": "usd", "£": "gbp", "₹": "inr"}
_OTHER_MARK = {".": ",", ",": "."}
_tidy = lru_cache(maxsize=10_000)(tidy)  # Most columns repeat a few values.


def read_cells(
    data: Table,
    used: Sequence[str],
    given: Mapping[str, str],
    decimal: str | None = None,
    all_words: bool = False,
) -> tuple[pd.DataFrame, dict[str, str], dict[str, Any]]:
    """The rows and columns to cluster, the columns' kinds, and the notation of the numbers."""
    skip = margins(data.columns)
    body = {name: [c for i, c in enumerate(data.columns[name]) if i not in skip] for name in used}
    kinds, reasons = {}, []
    for name, cells in body.items():
        kind, reason = (given[name], "") if name in given else kind_of(name, cells)
        if kind is None:
            reasons.append(f"{quote(name)} ({reason})")
        else:
            check_choice("kind of column", kind, KINDS)
            kinds[name] = kind
    for name in [name for name in kinds if kinds[name] == "word" and name not in given]:
        if not (all_words or needs_vectors(pd.Series(body[name], dtype=object), len(kinds))):
            kinds[name] = "code"
    cure = "To use such a column, give its kind (kinds= in Python, --kind in a terminal)."
    left_out = f"Left out {', '.join(reasons)}. {cure}"
    if not kinds:
        raise InputError(f"{data.path} has no column to cluster by. {left_out if reasons else ''}")
    if reasons:
        warn(left_out)
    frame, notation = to_frame(data.columns, kinds, decimal, skip=skip)
    return frame, kinds, notation


def kind_of(name: str, cells: list[Any]) -> tuple[str | None, str]:
    """A column's kind, or else None and the reason why it would only disturb the clusters."""
    texts = _filled(cells)
    values = set(texts)
    codes = set(map(folded, values))
    title = fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    whole = [int(code) for code in codes if re.fullmatch(r"[0-9]{1,18}", code)]
    if len(whole) < len(codes) or len(codes) <= FEW:
        whole = []
    if not values or (len(codes) == 1 and len(texts) == len(cells)):
        return None, "it never varies"
    if re.fullmatch(r"(previous_)?cluster(_name)?(_\d+)?", name):
        return None, "it holds earlier clusters"
    if len(whole) == len(cells) and max(whole) - min(whole) == len(cells) - 1:
        return None, "it numbers the rows"
    named = _DATE_NAME.search(title) and _share(values, re.compile(r"\d{5}").match) == 1
    serial = all(day in _SERIAL_DAYS for day in whole) and any(day % 10 for day in whole)
    if named or serial or _share(values, _DATE.fullmatch) > 0.5:
        return None, "it holds dates"
    # No amount keeps to one length of nine digits or more, but telephone numbers do.
    long = whole and min(whole) >= 10**8 and len({len(str(number)) for number in whole}) == 1
    padded = any(re.fullmatch(r"0\d+|\+\d{9,}", text) for text in values)
    if not (_ID_NAME.search(title) or long or padded or codes <= {"0", "1"}):
        if _holds_numbers(texts):
            return "number", ""
        wordy = _share(values, lambda text: len(text) > 2 and not re.search(r"^\S*\d\S*$", text))
        if wordy > 0.5 and len(codes) > 2:  # Two values have no likeness for vectors to measure.
            return "word", ""
    if len(codes) > min(max(FEW, len(texts) / 2), MAX_CODES) or len(codes) == len(cells) > 2:
        return None, "it looks like an identifier"
    return "code", ""


def margins(columns: Columns) -> dict[int, str]:
    """The rows at either end that hold "units" or "totals", by their places. Each gets a warning."""
    rows = len(next(iter(columns.values())))
    if rows < 4:
        return {}
    amounts = [cells for name, cells in columns.items() if kind_of(name, cells[1:])[0] == "number"]
    found = {}
    first = _filled([cells[0] for cells in amounts])
    ordinary = any(_filled(cells[:1]) and cells[0] in cells[1:] for cells in columns.values())
    if first and not ordinary and not any(map(_is_number, first)):
        found[0] = "units"
    numbers = pd.DataFrame([_values(cells, _marks(cells)[0]) for cells in amounts], dtype=float).T
    for row in (rows - 1, len(found)) if amounts else ():
        here, others = numbers.loc[row].dropna(), numbers.drop([row, *found])
        # A total at one end may stand at the other too.
        others = others[(others != numbers.loc[row]).any(axis=1)][here.index]
        sums = np.isclose(here, others.sum(), rtol=0.001) & ((others.fillna(0) != 0).sum() > 2)
        called = any(_TOTAL.match(fold(cells[row])) for cells in columns.values())
        if 2 * sums.sum() > len(here) or (called and (here > others.max()).any()):
            found[row] = "totals"
    for row, what in found.items():
        warn(f"Row {row + 1} of the data holds {what}, so it gets the cluster -1.")
    return found


def to_frame(
    columns: Columns,
    kinds: Mapping[str, str],
    decimal: str | None = None,
    saved: Mapping[str, Any] | None = None,
    skip: Mapping[int, str] | None = None,
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The columns in `kinds`, with numbers as floats, and the notation in which those were read.

    A blank cell is missing. A `saved` notation settles what the cells leave open.
    """
    rows = [row for row in range(len(next(iter(columns.values())))) if row not in (skip or {})]
    cells = {name: [columns[name][row] for row in rows] for name in kinds}
    marks = {name: _marks(cells[name]) for name, kind in kinds.items() if kind == "number"}
    proven = {found[0] for found in marks.values() if len(found) == 1}
    usual = decimal or (min(proven) if len(proven) == 1 else (saved or {}).get("decimal"))
    # A model that was not fitted on a file of today's reading took 45% for 45.
    percent = 0.01 if saved is None else saved.get("percent", 1)
    frame: dict[str, Any] = {}
    for name, kind in kinds.items():
        if kind != "number":
            frame[name] = [None if t.lower() in _BLANK else t for t in map(_text, cells[name])]
            continue
        if len(marks[name]) == 2:
            usual = usual or _guess_mark(name, cells[name])
        mark = decimal or (usual if usual in marks[name] else marks[name][0])
        frame[name] = _numbers(name, dict(zip(rows, cells[name], strict=True)), mark, percent)
    return pd.DataFrame(frame, index=rows), {"decimal": usual, "percent": percent}


def _text(cell: object) -> str:
    return _tidy(as_text(cell)[:CELL_CHARACTERS])


def _filled(cells: list[Any]) -> list[str]:
    return [text for text in map(_text, cells) if text.lower() not in _NO_NUMBER]


def _share(values: set[str], test: Any) -> float:
    """Judged on a spread of about a thousand values."""
    sample = sorted(values)[:: 1 + len(values) // 1000]
    return sum(bool(test(value)) for value in sample) / len(sample)


def _is_number(text: str) -> bool:
    return any(_parse(text, mark) is not None for mark in ".,")


def _holds_numbers(texts: list[str]) -> bool:
    """A stray word or a second unit among numbers is a mistake, which `to_frame` points out."""
    counts = Counter(texts)
    numbers = [text for text in counts if _is_number(text)]
    strays = len(texts) - sum(counts[text] for text in numbers)
    units = {_split(text)[1] for text in numbers}
    if len(counts) > FEW:  # Many endings make codes, as in 12A, 7B and 3F.
        return len(numbers) > len(counts) / 2 and len(units - {""}) <= 3
    return strays <= len(texts) / 10 and len(units - {""}) <= 1 and strays <= 1 + len(texts) / 100


def _marks(cells: list[Any]) -> list[str]:
    """The decimal marks with which the most of these cells are numbers."""
    texts = {_text(cell) for cell in cells if isinstance(cell, str)}
    fits = {mark: sum(_parse(text, mark) is not None for text in texts) for mark in ".,"}
    return [mark for mark in fits if fits[mark] == max(fits.values())]


def _guess_mark(name: str, cells: list[Any]) -> str | None:
    """The mark of a column such as 1.200, 850, in which it may as well stand for thousands."""
    texts = [_split(text)[0] for text in _filled([c for c in cells if isinstance(c, str)])]
    unsure = [text for text in texts if _parse(text, ".") != _parse(text, ",")]
    if not unsure:
        return None
    # Whoever writes 1.200 for 1.2 does not write 850 or 7 beside it.
    plain = [text for text in texts if text.isdecimal()]
    thousands = plain and (max(map(len, plain)) > 2 or any(t.endswith("0") for t in unsure))
    mark = "," if thousands and "." in unsure[0] else "."
    warn(
        f"In column {name!r}, {quote(unsure[0])} is read as {_parse(unsure[0], mark):g}. "
        f"If that is wrong, give --decimal {_OTHER_MARK[mark]}"
    )
    return mark


@lru_cache(maxsize=10_000)
def _split(text: str) -> tuple[str, str]:
    """A number's digits and its unit, which may be ""."""
    plain = unicodedata.normalize("NFKC", text).replace("−", "-")
    plain = re.sub(r"^\((.*)\)$", r"-\1", plain)  # an accountant's minus
    if not (found := _WITH_UNIT.fullmatch(plain)):
        return "", ""
    parts = [unit.lower() for unit in found.group("before", "after") if unit]  # $5k has two
    units = {_SAME_UNIT.get(unit, re.sub(r"(?<=..)s$", "", unit)) for unit in parts}
    return found["sign"] + found["number"], " ".join(sorted(units))


def _parse(text: str, mark: str) -> float | None:
    """A number with this decimal mark. It may have a unit, and thousands."""
    if text.removeprefix("-").replace(mark, "", 1).isdecimal():  # as nearly all are
        return float(text.replace(mark, "."))
    bare = _split(text)[0]
    thousands = f"[{_OTHER_MARK[mark]} '’]"
    whole = rf"[1-9]\d{{0,2}}({thousands}\d{{3}})+|\d*"
    if not re.fullmatch(rf"[-+]?(?=[{mark}]?\d)({whole})([{mark}]\d*)?([eE][-+]?\d+)?", bare):
        return None
    return float(re.sub(thousands, "", bare).replace(mark, "."))


def _values(cells: list[Any], mark: str) -> list[float | None]:
    return [_parse(_text(cell), mark if isinstance(cell, str) else ".") for cell in cells]


def _numbers(name: str, cells: dict[int, Any], mark: str, percent: float) -> pd.Series:
    texts = pd.Series(map(_text, cells.values()), index=list(cells), dtype=object)
    numbers = pd.Series(_values(list(cells.values()), mark), index=texts.index, dtype=float)
    # Squares of numbers above 1e100 overflow in sums.
    if len(bad := texts[~(numbers.abs() <= 1e100) & ~texts.str.lower().isin(_NO_NUMBER)]):
        raise InputError(
            f"Column {name!r} has {quote(bad.iloc[0])} in row {bad.index[0] + 1} of its data, which "
            f"cannot be used as a number with the decimal mark {mark!r}. Correct it, or give the "
            "column another kind."
        )
    units = texts.map(lambda text: _split(text)[1])
    # A bare number has its column's unit, except that 900 beside 5k is not 900k.
    stated = numbers.notna() if (units == "k").any() else units != ""
    if len(mixed := texts[units[stated].drop_duplicates().index]) > 1:
        raise InputError(
            f"Column {name!r} mixes units, as in {quote(mixed.iloc[0])} and {quote(mixed.iloc[1])}. "
            "Write its numbers in one unit, or give the column another kind."
        )
    signed, size = units == "%", numbers.abs()
    if not signed.any():
        return numbers
    # Beside 45%, a bare 0.45 is a share, and a bare 45 has only lost its sign.
    shares = ~signed & (10 * size[~signed].mean() < size[signed].mean())
    return numbers.mask(shares, 100 * numbers).mul(percent).round(12)
