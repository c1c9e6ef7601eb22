"""A table as LaTeX for a paper. The document needs the package booktabs and no other."""

import re
from collections.abc import Sequence
from itertools import groupby
from numbers import Integral, Real

import numpy as np
import pandas as pd

from mist.errors import check_choice
from mist.experiments.rounding import fixed

_SCORE = re.compile(r"([-+]?\d[\d,]*(?:\.\d+)?)(?: ± (\d+(?:\.\d+)?))?")
_MISSING = "–"
_MATH = {"±": r"\pm", "×": r"\times", "★": r"\star", "−": "-", "<": "<", ">": ">", "|": "|"}
_MATH |= {"≤": r"\leq", "≥": r"\geq", "→": r"\to", "≈": r"\approx", "Δ": r"\Delta"}
_MATH |= {"α": r"\alpha", "β": r"\beta", "ε": r"\epsilon", "η": r"\eta", "λ": r"\lambda"}
_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {mark: f"{{{mark}}}" for mark in "[*"}  # At a row's start, these would belong to the \\.
    | {mark: f"${command}$" for mark, command in _MATH.items()}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {_MISSING: "--"}
)


def to_latex(table: pd.DataFrame, digits: int = 1, best: str | None = None) -> str:
    """A `tabular` with booktabs' rules, in which numbers and their spreads are aligned.

    Args:
        table: its cells are numbers, scores such as "85.2 ± 0.4", or text, which is escaped.
        digits: decimals of a float.
        best: "row" or "column", to put the highest score of each in bold. The default is
            `table.attrs["best"]`, else none. What is labelled "published" does not compete.
    """
    texts = table.astype(object).map(lambda cell: _as_text(cell, digits))
    bold = _highest(texts, best or table.attrs.get("best"))
    columns = [[_escape(label) for label in labels] for labels in _levels(table.index)]
    alignment = "l" * len(columns)
    for place in range(table.shape[1]):
        cells = list(texts.iloc[:, place])
        if all(cell in ("", _MISSING) or _SCORE.fullmatch(cell) for cell in cells):
            columns.append(_aligned(cells, bold[:, place]))
            alignment += "r"
        else:
            columns.append([_escape(cell) for cell in cells])
            alignment += "l"
    body = [_row(cells) for cells in zip(*columns, strict=True)]
    top = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", *_headings(table), r"\midrule"]
    return "\n".join([*top, *body, r"\bottomrule", r"\end{tabular}", ""])


def _as_text(cell: object, digits: int) -> str:
    if pd.isna(cell) is True:
        return _MISSING
    if isinstance(cell, Real) and not isinstance(cell, Integral):
        return fixed(float(cell), digits)
    return str(cell)


def _escape(text: object) -> str:
    return " ".join(str(text).split()).translate(_ESCAPES)


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _levels(labels: pd.Index) -> list[pd.Index]:
    return [labels.get_level_values(level) for level in range(labels.nlevels)]


def _highest(texts: pd.DataFrame, best: str | None) -> np.ndarray:
    """Where a cell shows the highest score of its row or column, and has a rival."""
    if best is None or texts.empty:
        return np.zeros(texts.shape, dtype=bool)
    check_choice("best", best, ("row", "column"))

    def mean(text: str) -> float:
        score = _SCORE.fullmatch(text)
        return float(score[1].replace(",", "")) if score else -np.inf

    means = texts.map(mean).to_numpy(float, copy=True)
    means[["published" in str(label) for label in texts.index]] = -np.inf
    means[:, ["published" in str(label) for label in texts.columns]] = -np.inf
    axis = 1 if best == "row" else 0
    contested = np.isfinite(means).sum(axis, keepdims=True) > 1
    return contested & (means == means.max(axis, keepdims=True))


def _aligned(cells: list[str], bold: np.ndarray) -> list[str]:
    """A right-aligned column. Invisible digits make every spread as wide as the widest."""
    scores = [_SCORE.fullmatch(cell) for cell in cells]
    widest = max((score[2] or "" for score in scores if score), key=len, default="")
    aligned = []
    for cell, score, is_best in zip(cells, scores, bold, strict=True):
        mean = score[1].replace("-", "$-$") if score else _escape(cell)
        if is_best:
            mean = rf"\textbf{{{mean}}}"
        if score and score[2]:
            lacking = "0" * (len(widest) - len(score[2]))
            padding = rf"\phantom{{{lacking}}}" if lacking else ""
            aligned.append(rf"{mean} $\pm$ {padding}{score[2]}")
        else:
            aligned.append(rf"{mean}\phantom{{ $\pm$ {widest}}}" if widest else mean)
    return aligned


def _headings(table: pd.DataFrame) -> list[str]:
    """A row for each level of the columns. A heading of an upper level spans its columns."""
    *upper, lowest = _levels(table.columns)
    lines = []
    for depth in range(1, len(upper) + 1):
        cells, rules = [""] * table.index.nlevels, []
        last = len(cells)
        for path, group in groupby(zip(*upper[:depth], strict=True)):
            width = len(list(group))
            cells.append(rf"\multicolumn{{{width}}}{{c}}{{{_escape(path[-1])}}}")
            rules.append(rf"\cmidrule(lr){{{last + 1}-{last + width}}}")
            last += width
        lines += [_row(cells), " ".join(rules)]
    names = [name or "" for name in table.index.names]
    return [*lines, _row([_escape(label) for label in (*names, *lowest)])]
