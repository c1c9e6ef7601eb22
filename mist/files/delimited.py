"""Split CSV, TSV and plain lines into rows. Every cell stays the string that was typed."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from itertools import islice
from typing import Any

from mist.errors import InputError
from mist.files.cells import fold
from mist.files.layout import SAMPLE, Row, filled, find_header, names_columns


def split_rows(text: str, suffix: str, asked: Collection[str], most: int) -> tuple[list[Row], bool]:
    """Up to `most` rows, and whether they are plain lines, which have no header."""
    csv.field_size_limit(2**31 - 1)
    text = text.replace("\r\r\n", "\r\n")
    plain = suffix not in (".csv", ".tsv", ".tab")
    if hint := re.match(r'"?sep=(.)"?(?=[\r\n])', text):  # Excel's own way to name the separator
        return _parse(text[hint.end() :], most, delimiter=hint[1]), False
    if dialect := _dialect(text, asked, plain):
        rows = _parse(text, most, **dialect)
        return _rejoin(rows) if dialect["delimiter"] == "\t" else rows, False

    lines = [line.rstrip("\r\n") for line in islice(io.StringIO(text, newline=""), most)]
    if not plain:  # One column: quotes still count, and a bare comma belongs to the text.
        try:
            rows = list(islice(_reader(text, delimiter="\x1f", strict=True), most))
            return [["\x1f".join(row)] if row else [] for row in rows], False
        except csv.Error:
            pass
    headed = fold(lines[0]) in map(fold, asked)
    return [[line] if line else [] for line in lines], plain and not headed


def _rejoin(rows: list[Row]) -> list[Row]:
    """In a file of label, tab and text, a rare further tab is part of the text."""
    longer = [i for i, row in enumerate(rows) if len(row) > 2 and filled(row[2:])]
    if 0 < len(longer) < len(rows) / 100 and find_header(rows)[1] is False:
        for i in longer:
            rows[i] = [rows[i][0], "\t".join(rows[i][1:])]
    return rows


def _reader(text: str, **dialect: Any) -> Any:
    return csv.reader(io.StringIO(text, newline=""), **dialect)


def _dialect(text: str, asked: Collection[str], plain: bool) -> dict[str, Any] | None:
    """The separator that gives a table, or None for a single column.

    `csv.Sniffer` is of no use here: prose is full of commas, and it takes a title for the header.
    """
    found, sample = [], text[:1_000_000]
    for delimiter in "\t;,|":
        if delimiter not in sample:
            continue
        rows = list(islice(_reader(sample, delimiter=delimiter), SAMPLE))
        seconds = [row[1] for row in rows if len(row) > 1 and row[1]]
        spaced = bool(seconds) and all(cell.startswith(" ") for cell in seconds)
        dialect = {"delimiter": delimiter, "skipinitialspace": spaced}
        rows = list(islice(_reader(sample, **dialect), SAMPLE))
        if not any(map(filled, rows)):
            return dialect
        start, header = find_header(rows, asked)
        widths = [len(row) for row in rows if filled(row)]
        body = [len(row) for row in rows[start:] if filled(row)]
        width, times = Counter(body).most_common(1)[0]
        if (
            len(rows[start]) < 2
            or not header
            and any(names_columns(r, asked) for r in rows[:start])
        ):
            continue
        named = bool(header) and names_columns(rows[start], asked)
        regular = width > 1 and times >= 0.9 * len(body) and 2 * len(body) >= len(widths)
        if delimiter == "\t":
            is_table = named or regular
        elif plain or spaced:  # Prose has a space after each comma too.
            is_table = regular and (named or (header is True and not plain))
        else:
            is_table = named or regular or (start == 0 and header is not False)
        if is_table:
            found.append(((named, times / len(widths), delimiter == "\t", width), dialect))
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _parse(text: str, most: int, **dialect: Any) -> list[Row]:
    rows: list[Row] = []
    problem = None
    # Databases write a quote inside a text as \" and not as "".
    for escape in (None, "\\") if '\\"' in text else (None,):
        rows, problem = [], None
        try:
            rows.extend(islice(_reader(text, strict=True, escapechar=escape, **dialect), most))
            break
        except csv.Error:
            problem = len(rows) + 1
    if dialect["delimiter"] == "\t" and '"' in text:
        # Many programs write tabs with no quoting, so a quote may simply start a text.
        bare = list(islice(_reader(text, delimiter="\t", quoting=csv.QUOTE_NONE), most))
        even = len({len(row) for row in bare if row}) == 1
        if (even and len(bare) > len(rows)) or (
            problem and all(len(row) != 1 for row in bare[20:])
        ):
            return bare
    if problem:
        raise InputError(
            f"Row {problem} has a double quote that is not closed, or text after a closing one. "
            'Put the whole cell in quotes, and write each quote inside it as "".'
        )
    return rows
