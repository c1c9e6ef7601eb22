"""Turn a table's word, code and number columns into one matrix."""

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


def column_kinds(table: pd.DataFrame, given: Kinds) -> dict[Hashable, str]:
    """Each column's kind: the one given, or else the one that its values suggest."""
    if not isinstance(given, Mapping):
        raise InputError("kinds must map column names to kinds, such as {'legs': 'code'}.")
    for name, kind in given.items():
        if name not in table.columns:
            columns = ", ".join(map(repr, table.columns))
            raise InputError(f"kinds names the column {name!r}, but the table has: {columns}.")
        if not isinstance(kind, Mapping):
            check_choice("kind of column", kind, KINDS)
    kinds = {}
    for name, column in table.items():
        if not any(texts_of(column.dropna().head(1))) and not any(texts_of(column)):
            raise InputError(f"Column {name!r} is empty. Drop it.")
        kind = given[name] if name in given else _infer(column)
        kinds[name] = kind if isinstance(kind, str) else "word"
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


def texts_of(column: pd.Series, codebook: object = None) -> list[str]:
    """A column as text, through its codebook if it has one. A missing cell is ""."""
    texts = []
    for value, missing in zip(column, column.isna(), strict=True):
        if isinstance(codebook, Mapping) and not missing:
            if value not in codebook:
                raise InputError(
                    f"Column {column.name!r} has the code {value!r}. Add it to the column's "
                    "codebook in kinds."
                )
            value = codebook[value]
        texts.append("" if missing else str(value).strip())
    return texts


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
    """A column of categories, one-hot. A missing cell is a category; an unseen one is all zeros."""

    categories: pd.Index

    @classmethod
    def fit(cls, column: pd.Series) -> "Codes":
        categories = pd.Index(_codes(column).unique(), dtype=object)
        if len(categories) > MAX_CODES:
            raise InputError(
                f"Column {column.name!r} has {len(categories):,} different codes, and the limit is "
                f"{MAX_CODES:,}. Drop it if it identifies the rows, or merge its rare codes."
            )
        return cls(categories)

    def encode(self, column: pd.Series) -> np.ndarray:
        positions = self.categories.get_indexer(_codes(column))
        return (positions[:, None] == np.arange(len(self.categories))).astype(float)


def _codes(column: pd.Series) -> pd.Series:
    return column.astype(object).where(column.notna(), "")


@dataclass
class Numbers:
    """A column of measurements. A missing cell gets the column's mean."""

    mean: float
    centre: float
    spread: float

    @classmethod
    def fit(cls, column: pd.Series, scale: bool) -> "Numbers":
        values = _numbers(column)
        mean, spread = float(np.nanmean(values)), float(np.nanstd(values))
        return cls(mean, mean, spread or 1.0) if scale else cls(mean, 0.0, 1.0)

    def encode(self, column: pd.Series) -> np.ndarray:
        return (np.nan_to_num(_numbers(column), nan=self.mean)[:, None] - self.centre) / self.spread


def _numbers(column: pd.Series) -> np.ndarray:
    values = pd.to_numeric(column.astype(object), errors="coerce").astype(float).to_numpy()
    bad = ~np.isfinite(values) & column.notna().to_numpy()
    if bad.any():
        raise InputError(
            f"Column {column.name!r} has '{column[bad].iloc[0]}' in row {column.index[bad][0]}, "
            "which is not a finite number. Correct it, or make it a missing value."
        )
    return values
