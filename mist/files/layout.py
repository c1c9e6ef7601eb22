"""Find the table in a grid of cells: below a title, with or without a header, among empty rows."""

import math
import re
from collections import Counter
from collections.abc import Collection
from itertools import islice
from statistics import fmean, mode
from typing import Any

from mist.errors import InputError, count, warn
from mist.files.cells import as_text, check_size, fold, quote, tidy, words
from mist.files.columns import Columns, free_name, is_known_name

Cells = list[Any]  # of one row
SAMPLE = 200  # rows that decide the layout
_TITLE_ROWS = 20
_MISSING = {"", "?", "-", "na", "n/a", "nan", "null"}  # which tell nothing of their row
_FIGURE = re.compile(r"[-+$€£(]?\d[\d\s.,:/%TZ+)-]*|[A-Za-z]{1,5}[-_#]?\d{3,}")


def filled(row: Cells) -> int:
    return sum(1 for cell in row if not _empty(cell))


def to_columns(
    rows: list[Cells], asked: Collection[str], header_row: int | None, strict: bool = False
) -> tuple[Columns, list[int], list[int]]:
    """The table in `rows`, and the places that its rows and its columns have there.

    With `strict`, a row that is longer than the header is an error.
    """
    if not any(map(filled, rows)):
        return {}, [], []
    if header_row is None:
        start, has_header = Top(rows, asked).settle()
    elif 0 <= header_row <= len(rows):
        start, has_header = max(header_row - 1, 0), header_row > 0
    else:
        raise InputError(f"--header-row must be from 0 to {len(rows)}, not {header_row}.")

    header, first = (rows[start], start + 1) if has_header else ([], start)
    limit = len(header) or mode([len(row) for row in rows[first:] if row] or [0])
    for number, row in enumerate(rows[first:] if strict else [], first + 1):
        if len(row) > limit and filled(row[limit:]):
            raise InputError(
                f"Row {number} has {len(row)} cells where the table has {limit}, the last being "
                f"{quote(row[-1])}. Put double quotes around a text that holds the separator."
            )

    used = [r for r in range(first, len(rows)) if rows[r]]
    places = sorted({c for row in rows[start:] for c, cell in enumerate(row) if not _empty(cell)})
    if len(places) > 1:
        used = [r for r in used if not all(map(_empty, rows[r]))]
    kept = list(range(first, used[-1] + 1)) if used else []
    if len(places) > 1 and len(used) < len(kept):  # In one column, they are blank answers.
        warn(f"Left out {count(len(kept) - len(used), 'empty row')}.")
        kept = used
    check_size(len(kept), len(places))

    names = [tidy(header[c]) if c < len(header) else "" for c in places]
    if not has_header and len(places) == 1:
        names = ["text"]
    columns: Columns = {}
    for number, (name, c) in enumerate(zip(names, places, strict=True), 1):
        cells = [rows[r][c] if c < len(rows[r]) else None for r in kept]
        columns[free_name(name or f"column_{number}", columns, names)] = cells
    return columns, kept, places


class Top:
    """The first rows of a grid that are not empty. They tell where its table starts."""

    def __init__(self, rows: list[Cells], asked: Collection[str]) -> None:
        self.rows = dict(islice(((i, row) for i, row in enumerate(rows) if filled(row)), SAMPLE))
        self.asked = set(map(fold, asked))
        widths = Counter(map(filled, list(self.rows.values())[len(self.rows) // 2 :]))
        self.width = max([n for n, times in widths.items() if times > 1] or widths)
        check_size(0, self.width)

    def find_header(self) -> tuple[int, bool | None]:
        """The table's first row, and whether it is a header, if names or figures tell."""
        rows, top = self.rows, list(self.rows)[:_TITLE_ROWS]
        first = next(filter(self._spans, top), top[0])
        # Names may stand among the narrow rows, under a row of groups, or after the first gap.
        places = [i for i in top if i <= first and 2 * filled(rows[i]) >= self.width]
        if first + 1 in top and (self.width == 1 or filled(rows[first + 1]) > filled(rows[first])):
            places.append(first + 1)
        gap = [i for i in top if i > first and i - 1 not in rows][:1]
        if gap and any(self._like_data(i, gap[0]) for i in range(first, gap[0]) if i in rows):
            gap = []  # only an empty row among the data
        if named := list(filter(self.named, places + gap)):
            return max(named, key=lambda i: filled(rows[i])), True
        for i in gap:
            if self._like_data(i) is False and all(words(tidy(cell)) <= 2 for cell in rows[i]):
                return i, True
        if list(map(as_text, rows[first])) == list(map(str, range(self.width))):
            return first, True  # pandas numbers the columns that have no name
        if like_data := self._like_data(first):
            # Without a header, a short row at the top is a row with a blank cell.
            return next(i for i in rows if len(rows[i]) > 1 or i == first), False
        return first, None if like_data is None else True

    def settle(self) -> tuple[int, bool]:
        """As `find_header`, but a doubt that could cost a row is an error."""
        start, header = self.find_header()
        row, title = self.rows[start], [i for i in self.rows if i < start]
        by_wording = header is None
        if by_wording:
            header = self._header_by_wording(start)
        sure = self._is_asked(row) or _plain_names(row) or self._like_data(start) is False
        may_be_data = not header or (any(map(self._spans, title)) and not sure)
        if header is None or (title and may_be_data):
            shown = quote(" ".join(map(as_text, row)))
            raise InputError(
                f"It is not clear whether row {start + 1}, {shown}, is its header. Give "
                "--header-row with the row that names the columns, or 0 if every row is data."
            )
        if title:
            above = count(len(title), "row")
            warn(f"Left out {above} above the header. See --header-row.")
        if by_wording and (self.width == 1 or not header or any(map(_asks, map(tidy, row)))):
            taken = "the header" if header else "data"
            warn(f"Took row {start + 1} as {taken}. See --header-row.")
        return start, header

    def named(self, i: int) -> bool:
        """Whether the row has names across the table, and is not like its data."""
        row = self.rows[i]
        spread = filled(row) >= min(2, self.width) or _empty(row[0])
        return spread and self.has_name(row) and (self._is_asked(row) or not self._like_data(i))

    def has_name(self, row: Cells) -> bool:
        """Whether the row holds a name that the user gave, or one that columns often have."""
        return self._is_asked(row) or (any(map(is_known_name, row)) and tidy(row[0])[-1:] != ":")

    def _is_asked(self, row: Cells) -> bool:
        return not self.asked.isdisjoint(map(fold, row))

    def _spans(self, i: int) -> bool:
        """Whether the row is about as wide as the table."""
        row, n = self.rows[i], filled(self.rows[i])
        if n == 2 and tidy(row[0]).endswith(":") and not tidy(row[1]).endswith(":"):
            return False  # as in "Exported by:", "Ann"
        # pandas leaves its index unnamed.
        return n >= self.width or 2 * n > self.width + 1 or (n == self.width - 1 and _empty(row[0]))

    def _columns(self, i: int, after: int = 0) -> list[tuple[Any, Cells]]:
        """Each filled cell of the row, with the filled cells below it, less a repeated header."""
        below = [row for j, row in self.rows.items() if j > max(i, after) and row != self.rows[i]]
        return [
            (cell, [row[c] for row in below if c < len(row) and not _empty(row[c])])
            for c, cell in enumerate(self.rows[i])
            if tidy(cell).lower() not in _MISSING
        ]

    def _like_data(self, i: int, after: int = 0) -> bool | None:
        """No for a word above figures. Yes for a figure there, or for a cell that comes again."""
        alike = False
        for cell, below in self._columns(i, after):
            figures = sum(map(_figure, below)) > 0.7 * len(below)
            if figures and not _figure(cell):
                return False
            alike = alike or figures or cell in below
        return True if alike and not _plain_names(self.rows[i]) else None

    def _header_by_wording(self, i: int) -> bool | None:
        """A header asks a question, or is unlike nine in ten rows. A sentence is data."""
        columns = [(tidy(cell), list(map(tidy, below))) for cell, below in self._columns(i)]
        asking = [fmean(map(_asks, below or [""])) for cell, below in columns if _asks(cell)]
        if asking and min(asking) <= 0.2:  # Among many questions, one more is no header.
            return True if min(asking) <= 0.02 else None
        if any(words(cell) > 3 or cell.endswith((".", "!", "。")) for cell, _ in columns):
            return False
        if list(self.rows.values()).count(self.rows[i]) > 1:
            return None
        for cell, below in columns:
            is_name = " " not in cell or is_known_name(cell.split()[-1])
            if is_name and sum(words(text) > words(cell) for text in below) >= 0.9 * len(below):
                return True
        # No cell of this row comes again. This is the chance of that for a row of data.
        alone = [list(Counter(below).values()).count(1) / (len(below) or 1) for _, below in columns]
        return True if math.prod(alone) < 0.1 else None


def _plain_names(row: Cells) -> bool:
    return sum(map(is_known_name, row)) > 1 or "text" in map(fold, row)


def _asks(text: str) -> bool:
    return text.endswith(("?", ":"))


def _figure(cell: object) -> bool:
    return not isinstance(cell, str) or bool(_FIGURE.fullmatch(cell.strip()))


def _empty(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())
