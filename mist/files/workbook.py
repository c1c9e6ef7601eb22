"""Read the cells of one sheet of an xlsx workbook."""

import io
import re
import warnings
from collections.abc import Callable, Collection
from contextlib import closing
from itertools import islice
from typing import Any

from mist.errors import InputError, check_choice
from mist.files.cells import fold
from mist.files.columns import TEXT_NAMES, listing
from mist.files.layout import SAMPLE, Row, filled


def sheet_rows(
    raw: bytes, sheet: str | None, asked: Collection[str], check_size: Callable[[int], None]
) -> list[Row]:
    """A formula gives its stored result, or its own text if it has none."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # of styles, which we do not read
            with closing(_open(raw, results=False)) as book:
                if sheet is not None:
                    check_choice("sheet", sheet, [each.title for each in book.worksheets])
                name = sheet or _choose(book, asked)
                check_size(_count_rows(book[name]) - SAMPLE)  # less a header and a title
                rows = _rows(book[name])
            if any(isinstance(cell, str) and cell[:1] == "=" for row in rows for cell in row):
                with closing(_open(raw, results=True)) as book:
                    for row, results in zip(rows, _rows(book[name]), strict=False):
                        row[: len(results)] = [
                            cell if result is None else result
                            for cell, result in zip(row, results, strict=False)
                        ]
    except (InputError, MemoryError):
        raise
    except Exception as error:  # A damaged archive fails in zipfile, zlib, XML or openpyxl.
        raise InputError(
            "It is damaged, or is not an xlsx workbook. Save it again as xlsx or CSV."
        ) from error
    return rows


def _open(raw: bytes, results: bool) -> Any:
    from openpyxl import load_workbook

    return load_workbook(io.BytesIO(raw), read_only=True, data_only=results, keep_links=False)


def _choose(book: Any, asked: Collection[str]) -> str:
    """The visible sheet that has the column asked for, or else looks most like a table of texts."""
    merits = {}
    for sheet in book.worksheets:
        rows = [row for row in _rows(sheet, SAMPLE) if filled(row)]
        if rows:
            top = {fold(cell) for row in rows[:10] for cell in row}
            merits[sheet.title] = (
                sheet.sheet_state == "visible",
                bool(top.intersection(map(fold, asked))),
                len(rows) > 2 and bool(top & (TEXT_NAMES - {"note", "notes", "summary"})),
                len(rows),
            )
    name = max(merits, key=merits.__getitem__, default=book.worksheets[0].title)
    if others := [other for other, merit in merits.items() if other != name and merit[0]]:
        warnings.warn(
            f"Read the sheet {name!r} and not {listing(others)}. --sheet takes another.",
            stacklevel=2,
        )
    return name


def _count_rows(sheet: Any) -> int:
    """Never too many, and quick: openpyxl needs over a minute to parse a million."""
    with sheet._get_source() as xml:
        return sum(part.count(b"</c></row>") for part in iter(lambda: xml.read(2**22), b""))


def _rows(sheet: Any, most: int | None = None) -> list[Row]:
    sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the table short.
    rows = [[_value(cell) for cell in row] for row in islice(sheet.iter_rows(), most)]
    for row in rows:
        while row and row[-1] is None:
            row.pop()
    return rows


def _value(cell: Any) -> Any:
    value = cell.value
    if cell.data_type == "f" and not isinstance(value, str):
        return getattr(value, "text", None) or "="  # an array formula
    if value is None and cell.data_type == "str":
        return ""  # a formula whose result is empty
    if isinstance(value, str) and "_x00" in value:  # how xlsx spells a control character
        return re.sub(r"_x(00[01][0-9A-F])_", lambda code: chr(int(code[1], 16)), value)
    if type(value) is int and re.fullmatch("00+", cell.number_format):
        return f"{value:0{len(cell.number_format)}d}"  # 7 shown as 007
    return value
