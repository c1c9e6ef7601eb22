"""Turn a table's word, code and number columns into one matrix."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from mist.errors import InputError, check_choice

KINDS = ("word", "code", "number")
MAX_CODES = 1000

Kinds = Mapping[Any, str | Mapping[Any, str]]


def as_table(data: Any) -> pd.DataFrame:
    """`data` as a DataFrame that has rows, columns, and no two columns of one name."""
    try:
        table = pd.DataFrame(data).infer_objects()
    except (ValueError, TypeError):
        raise InputError(
            f"Give a table, such as pandas.read_csv(FILE) returns, not a {type(data).__name__}."
        ) from None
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


def column_kinds(table: pd.DataFrame, given: Kinds) -> dict[Hashable, str]:
    """Each column's kind: the one given, or else the one that its values suggest."""
    check_columns("kinds", given, table)
    kinds = {}
    for name, column in table.items():
        if not any(texts_of(column.dropna().head(1))) and not any(texts_of(column)):
            raise InputError(f"Column {name!r} is empty. Drop it.")
        kind = given[name] if name in given else _infer(column)
        kinds[name] = "word" if isinstance(kind, Mapping) else kind
        check_choice("kind of column", kinds[name], KINDS)
    return kinds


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
    def fit(cls, texts: list[str], vectors: Mapping[str, np.ndarray], scale: bool) -> "Words":
        # Scaled vectors are as long as one-hot ones. One constant keeps the column's geometry.
        known = np.array([vectors[text] for text in texts if text in vectors], dtype=float)
        length = float(np.sqrt(np.square(known).sum(axis=1).mean())) if scale else 1.0
        return cls(known.mean(axis=0), length or 1.0)

    def encode(self, texts: list[str], vectors: Mapping[str, np.ndarray]) -> np.ndarray:
        return np.array([vectors.get(text, self.mean) for text in texts]) / self.length


@dataclass
class Codes:
    """A column of categories, one-hot. A missing cell is a category; an unseen one gets the mean."""

    categories: list[str]
    mean: np.ndarray

    @classmethod
    def fit(cls, column: pd.Series) -> "Codes":
        shares = pd.Series(map(code_of, texts_of(column))).value_counts(normalize=True, sort=False)
        if len(shares) > MAX_CODES:
            raise InputError(
                f"Column {column.name!r} has {len(shares):,} different codes, and the limit is "
                f"{MAX_CODES:,}. Drop it if it identifies the rows, or merge its rare codes."
            )
        return cls(list(shares.index), shares.to_numpy())

    def positions(self, column: pd.Series) -> np.ndarray:
        """Each cell's place among the categories, or -1 if the fit never saw it."""
        return pd.Index(self.categories).get_indexer(list(map(code_of, texts_of(column))))

    def encode(self, column: pd.Series) -> np.ndarray:
        return np.vstack([np.eye(len(self.categories)), self.mean])[self.positions(column)]


@dataclass
class Numbers:
    """A column of measurements. A missing cell gets the column's mean."""

    mean: float
    centre: float
    spread: float

    @classmethod
    def fit(cls, column: pd.Series, scale: bool) -> "Numbers":
        values = numbers_of(column)
        mean, spread = float(np.nanmean(values)), float(np.nanstd(values))
        return cls(mean, mean, spread or 1.0) if scale else cls(mean, 0.0, 1.0)

    def encode(self, column: pd.Series) -> np.ndarray:
        values = np.nan_to_num(numbers_of(column), nan=self.mean)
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
