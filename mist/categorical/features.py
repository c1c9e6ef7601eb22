"""Turn a table's word, code and number columns into one matrix."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api import types

from mist.errors import InputError, check_choice

KINDS = ("word", "code", "number")
MAX_CODES = 1000
# A column of text is codes if it has no more values than this, and so many rows for each.
FEW_VALUES, ROWS_PER_VALUE = 30, 8

Kinds = Mapping[Any, str | Mapping[Any, str]]
Vectors = Mapping[str, np.ndarray]


def as_table(data: Any) -> pd.DataFrame:
    """`data` as a DataFrame that has rows, columns, and no two columns of one name."""
    try:
        table = pd.DataFrame(data).infer_objects()
    except (ValueError, TypeError):
        kind = type(data).__name__
        raise InputError(f"Give a table, as pandas.read_csv returns, not a {kind}.") from None
    if table.empty:
        raise InputError(
            f"The table is empty: {len(table)} rows, {table.shape[1]} columns. "
            "Give it at least one column, and a row for each cluster."
        )
    if len(twice := table.columns[table.columns.duplicated()]):
        raise InputError(f"Two columns are named {twice[0]!r}. Rename or drop one.")
    return table


def check_columns(option: str, given: object, table: pd.DataFrame) -> None:
    """Refuse an option that is not a mapping from the table's columns."""
    if not isinstance(given, Mapping):
        raise InputError(f"{option} must be a dictionary whose keys are column names.")
    if absent := [name for name in given if name not in table.columns]:
        columns = ", ".join(map(repr, table.columns))
        raise InputError(f"{option} names the column {absent[0]!r}, but the table has: {columns}.")


def column_kinds(table: pd.DataFrame, given: Kinds, all_words: bool) -> dict[Hashable, str]:
    """Each column's kind: the one given, or else the one that its values suggest."""
    check_columns("kinds", given, table)
    kinds = {}
    for name, column in table.items():
        if not any(texts_of(column.dropna().head(1))) and not any(texts_of(column)):
            raise InputError(f"Column {name!r} is empty. Drop it.")
        kind = given[name] if name in given else _infer(column)
        if kind == "word" and name not in given and not all_words:
            kind = "word" if needs_vectors(column, table.shape[1]) else "code"
        kinds[name] = "word" if isinstance(kind, Mapping) else kind
        check_choice("kind of column", kinds[name], KINDS)
    return kinds


def needs_vectors(column: pd.Series, columns: int) -> bool:
    """Whether a column's values are too rare for the other columns to tell which are alike."""
    values = len(set(respelt(texts_of(column))) - {""})
    return values > 2 and (columns == 1 or values > min(FEW_VALUES, len(column) / ROWS_PER_VALUE))


def _infer(column: pd.Series) -> str:
    values = pd.Series(column.dropna().astype(object).to_numpy())
    held = types.infer_dtype(values)
    if held == "boolean" or (column.dtype == "category" and held != "string"):
        return "code"
    if held in ("integer", "floating", "mixed-integer-float", "decimal"):
        return "number"
    if held not in ("string", "mixed-integer"):
        raise InputError(
            f"Column {column.name!r} holds {held} values. "
            "Convert them to numbers or to text, or drop the column."
        )
    if values.astype(str).str.fullmatch(r"\s*[-+]?[\d.,]*\d\s*").mean() > 0.5:
        raise InputError(
            f"Column {column.name!r} is text, but most of its values look like numbers. Convert it "
            f"with pandas.to_numeric, or say what it is, as in kinds={{{column.name!r}: 'code'}}."
        )
    return "word"


def code_of(value: object) -> str:
    """One spelling for a code, however it was stored: 1, 1.0, "1", True and "Yes" give "1"."""
    text = re.sub(r"^(-?\d+)\.0+$", r"\1", str(value).strip())
    return {"true": "1", "false": "0", "yes": "1", "no": "0"}.get(text.lower(), text)


def folded(text: str) -> str:
    """A code without its case. Y is yes, and N is no."""
    lower = text.casefold()
    return {"y": "1", "n": "0"}.get(lower) or code_of(lower)


def respelt(texts: list[str]) -> list[str]:
    """Each text in the commonest spelling of its code."""
    commonest: dict[str, str] = {}
    ranked = Counter(texts).most_common()
    spelling = {text: commonest.setdefault(folded(text), text) for text, _ in ranked}
    return [spelling[text] for text in texts]


def texts_of(column: pd.Series, codebook: object = None) -> list[str]:
    """A column as text, through its codebook if it has one. A missing cell is ""."""
    texts = [str(value).strip() for value in column.astype(object).where(column.notna(), "")]
    if not isinstance(codebook, Mapping):
        return texts
    words = {"": ""} | {code_of(code): str(word).strip() for code, word in codebook.items()}
    if absent := [text for text in texts if code_of(text) not in words]:
        raise InputError(
            f"Column {column.name!r} has the code {absent[0]!r}. Add it to the column's "
            "codebook in kinds."
        )
    return [words[code_of(text)] for text in texts]


@dataclass
class Words:
    """A column of words. A value with no vector gets the column's mean, which favours nothing."""

    mean: np.ndarray
    length: float

    @classmethod
    def fit(cls, texts: list[str], vectors: Vectors, scale: bool, variance: float | None) -> Self:
        """Scaled vectors have this `variance`, or without one are as long as one-hot vectors."""
        known = np.array([vectors[text] for text in texts if text in vectors], dtype=float)
        square = np.square(known).sum(axis=1).mean()
        if variance and np.ptp(known, axis=0).any():
            square = known.var(axis=0).sum() / variance
        # One constant keeps the column's geometry.
        return cls(known.mean(axis=0), float(np.sqrt(square)) if scale and square else 1.0)

    def encode(self, texts: list[str], vectors: Vectors) -> np.ndarray:
        return np.array([vectors.get(text, self.mean) for text in texts]) / self.length


@dataclass
class Codes:
    """A column of categories, one-hot. A missing cell is a category; an unseen one gets the mean."""

    categories: list[str]
    mean: np.ndarray

    @classmethod
    def fit(cls, column: pd.Series) -> Self:
        codes = pd.Series(map(code_of, respelt(texts_of(column))))
        shares = codes.value_counts(normalize=True, sort=False)
        if len(shares) > MAX_CODES:
            raise InputError(
                f"Column {column.name!r} has {len(shares):,} different codes, and the limit is "
                f"{MAX_CODES:,}. Drop it if it identifies the rows, or merge its rare codes."
            )
        return cls(list(shares.index), shares.to_numpy())

    def positions(self, column: pd.Series) -> np.ndarray:
        """Each cell's place among the categories, or -1 if the fit never saw it."""
        exact = {code: place for place, code in enumerate(self.categories)}
        loose = {folded(code): place for code, place in exact.items()}
        texts = texts_of(column)
        places = {t: exact.get(code_of(t), loose.get(folded(t), -1)) for t in set(texts)}
        return np.array([places[text] for text in texts])

    def encode(self, column: pd.Series) -> np.ndarray:
        return np.vstack([np.eye(len(self.categories)), self.mean])[self.positions(column)]


@dataclass
class Numbers:
    """A column of measurements, capped at `low` and `high`. A missing cell gets the mean."""

    mean: float
    centre: float
    spread: float
    low: float = -math.inf
    high: float = math.inf

    @classmethod
    def fit(cls, column: pd.Series, scale: bool, cap: bool) -> Self:
        values, limits = numbers_of(column), (-math.inf, math.inf)
        # One wild value would flatten the rest. The limits lie as far outside the middle 90% of
        # the values as that is wide.
        low = float(np.nanquantile(values, 0.05, method="higher"))
        high = float(np.nanquantile(values, 0.95, method="lower"))
        if cap and low < high:
            limits = 2 * low - high, 2 * high - low
        mean, spread = (float(f(values.clip(*limits))) for f in (np.nanmean, np.nanstd))
        return cls(mean, mean, spread or 1.0, *limits) if scale else cls(mean, 0.0, 1.0, *limits)

    def wild(self, column: pd.Series) -> np.ndarray:
        """Which cells lie past the limits."""
        values = numbers_of(column)
        return (values < self.low) | (values > self.high)

    def encode(self, column: pd.Series) -> np.ndarray:
        values = np.nan_to_num(numbers_of(column).clip(self.low, self.high), nan=self.mean)
        return (values[:, None] - self.centre) / self.spread


def numbers_of(column: pd.Series) -> np.ndarray:
    values = pd.to_numeric(column.astype(object), errors="coerce").astype(float).to_numpy()
    bad = ~np.isfinite(values) & column.notna().to_numpy()
    if bad.any():
        raise InputError(
            f"Column {column.name!r} has '{column[bad].iloc[0]}' in row {column.index[bad][0]}, "
            "which is not a finite number. Correct it, or make it a missing value."
        )
    return values
