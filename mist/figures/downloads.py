"""A page's table as files to take away: CSV for a spreadsheet, and LaTeX for a paper."""

import base64
import re
from html import escape

import pandas as pd

from mist.experiments.latex import to_latex
from mist.experiments.rounding import fixed

_SCORE = re.compile(r"(-?\d+|[+-]?\d+\.\d+)(?: ± (\d+(?:\.\d+)?))?")


def links(table: pd.DataFrame, name: str, digits: int) -> str:
    """HTML links that hold the files, so that they also work in a notebook."""
    files = {
        "CSV": (f"{name}.csv", to_csv(table, digits)),
        "LaTeX": (f"{name}.tex", to_latex(table, digits)),
    }
    found = []
    for label, (file, content) in files.items():
        address = (
            f"data:text/plain;charset=utf-8;base64,{base64.b64encode(content.encode()).decode()}"
        )
        found.append(f'<a download="{escape(file)}" href="{address}">{label}</a>')
    return ", ".join(found)


def to_csv(table: pd.DataFrame, digits: int) -> str:
    """Plain numbers, and text that is no formula. The spreads of a column get one of their own."""
    labels, columns = [], []
    for label, cells in table.items():
        parts = [_value_and_spread(cell, digits) for cell in cells]
        labels.append(label)
        columns.append([value for value, _ in parts])
        if any(spread for _, spread in parts):
            labels.append(
                (*label[:-1], f"{label[-1]} ±") if isinstance(label, tuple) else f"{label} ±"
            )
            columns.append([spread for _, spread in parts])
    plain = pd.DataFrame(columns, index=pd.Index(labels), columns=table.index, dtype=object).T
    plain = plain.rename(index=_as_text, columns=_as_text)
    plain.index.names = [_as_text(name) for name in table.index.names]
    return "\ufeff" + plain.to_csv()  # The byte-order mark makes spreadsheets read "λ" as UTF-8.


def _value_and_spread(cell: object, digits: int) -> tuple[object, str]:
    if isinstance(cell, float):
        cell = fixed(cell, digits)
    if isinstance(cell, str) and (score := _SCORE.fullmatch(cell.replace("−", "-"))):
        return score[1].removeprefix("+"), score[2] or ""
    return ("" if str(cell) == "–" else _as_text(cell)), ""


def _as_text(cell: object) -> object:
    formula = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if formula else cell
