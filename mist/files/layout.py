"""Find the table in a grid of cells: below a title, with or without a header, among empty rows."""

import re
import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import islice
from statistics import mode
from typing import Any

from mist.errors import InputError
from mist.files.cells import as_text, count, fold, quote, tidy, words
from mist.files.columns import Columns, is_known_name

Row = list[Any]
SAMPLE = 200  # rows that decide the layout
_TITLE_ROWS = 20
_FIGURE = re.compile(r"[-+$€£(]?\d[\d\s.,:/%TZ+)-]*|[A-Za-z]{1,5}[-_#]?\d{3,}")


def filled(row: Row) -> int:
    return sum(1 for cell in row if not _empty(cell))


def names_columns(row: Row, asked: Collection[str] = ()) -> bool:
    """Whether the row holds a name that the user gave, or one that columns often have."""
    if {fold(cell) for cell in row} & {fold(name) for name in asked}:
        return True
    return any(map(is_known_name, row)) and not tidy(row[0]).endswith(":")


def find_header(rows: Sequence[Row], asked: Collection[str] = ()) -> tuple[int, bool | None]:
    """The table's first row, and whether it is a header. None means that it cannot be told."""
    used = list(islice((i for i, row in enumerate(rows) if filled(row)), SAMPLE))
    widths = Counter(filled(rows[i]) for i in used[len(used) // 2 :])
    width = max([n for n, times in widths.items() if times > 1] or widths)

    def wide(i: int) -> bool:
        row, n = rows[i], filled(rows[i])
        if n == 2 and tidy(row[0]).endswith(":") and not tidy(row[1]).endswith(":"):
            return False  # as in "Exported by:", "Ann"
        # pandas leaves its index unnamed.
        return n >= width or 2 * n > width + 1 or (n == width - 1 and _empty(row[0]))

    def below(i: int) -> list[Row]:
        return [rows[j] for j in used if j > i]

    def named(i: int) -> bool:
        spread = filled(rows[i]) >= min(2, width) or _empty(rows[i][0])
        given = set(map(fold, rows[i])).intersection(map(fold, asked))
        return spread and bool(
            given or names_columns(rows[i]) and not _like_data(rows[i], below(i))
        )

    def typed(i: int) -> bool:
        figures = [c for c in range(len(rows[i])) if _figures(below(i), c)]
        return bool(figures) and not _like_data(rows[i], below(i))

    top = used[:_TITLE_ROWS]
    first = next((i for i in top if wide(i)), used[0])
    # Names may stand among the narrow rows, under a row of groups, or after the first gap.
    candidates = [i for i in top if i <= first and 2 * filled(rows[i]) >= width]
    if first + 1 in top and (width == 1 or filled(rows[first + 1]) > filled(rows[first])):
        candidates.append(first + 1)
    gap = next((i for i in top if i > first and i - 1 not in used), None)
    if gap and any(_like_data(rows[i], below(gap)) for i in range(first, gap)):
        gap = None  # only an empty row among the data
    if headers := [i for i in [*candidates, gap] if i is not None and named(i)]:
        return max(headers, key=lambda i: filled(rows[i])), True
    if gap and typed(gap) and all(words(tidy(cell)) <= 2 for cell in rows[gap]):
        return gap, True
    if typed(first) or list(map(as_text, rows[first])) == list(map(str, range(width))):
        return first, True  # pandas numbers the columns that have no name
    if _like_data(rows[first], below(first)):
        # Without a header, a short row at the top is a row with a blank cell.
        return next(i for i in used if len(rows[i]) > 1 or i == first), False
    return first, None


def to_columns(
    rows: list[Row],
    asked: Collection[str] = (),
    header_row: int | None = None,
    strict: bool = False,
) -> Columns:
    """The table in `rows`. With `strict`, a row that is longer than the header is an error."""
    if not any(map(filled, rows)):
        return {}
    if header_row is None:
        start, has_header = find_header(rows, asked)
        if has_header is None:
            has_header = _guess_header(rows, start)
        if title := [row for row in rows[:start] if filled(row)]:
            warnings.warn(
                f"Left out {count(len(title), 'row')} above the table, from "
                f"{quote(' '.join(map(as_text, title[0])))}. --header-row overrides this.",
                stacklevel=2,
            )
    elif 0 <= header_row <= len(rows):
        start, has_header = max(header_row - 1, 0), header_row > 0
    else:
        raise InputError(f"--header-row must be from 0 to {len(rows)}, not {header_row}.")

    header, body = rows[start] if has_header else [], rows[start + has_header :]
    limit = len(header) or mode([len(row) for row in body if row] or [0])
    for number, row in enumerate(body if strict else [], start + has_header + 1):
        if len(row) > limit and filled(row[limit:]):
            raise InputError(
                f"Row {number} has {len(row)} cells where the table has {limit}, the last being "
                f"{quote(row[-1])}. Put double quotes around a text that holds the separator."
            )

    names = [tidy(cell) for cell in header]
    names += [""] * (max(map(len, body), default=0) - len(names))
    kept = [
        c
        for c, name in enumerate(names)
        if name or any(not _empty(row[c]) for row in body if c < len(row))
    ]
    while body and not (body[-1] if len(kept) == 1 else filled(body[-1])):
        body.pop()
    if len(kept) > 1:  # In a single column, an empty row is somebody's blank answer.
        total, body = len(body), [row for row in body if not all(map(_empty, row))]
        if total > len(body):
            warnings.warn(f"Left out {count(total - len(body), 'empty row')}.", stacklevel=2)
    if not has_header and len(kept) == 1:
        names[kept[0]] = "text"
    columns: Columns = {}
    for position, c in enumerate(kept, 1):
        name = free_name(names[c] or f"column_{position}", columns, names)
        columns[name] = [row[c] if c < len(row) else None for row in body]
    return columns


def free_name(name: str, taken: Collection[str], reserved: Collection[str] = ()) -> str:
    """`name`, or else `name_2`, `name_3`, ..."""
    number, free = 1, name
    while free in taken or (number > 1 and free in reserved):
        number += 1
        free = f"{name}_{number}"
    return free


def _guess_header(rows: Sequence[Row], start: int) -> bool:
    """A name is shorter than a text, or is the question that the texts answer."""
    first = [tidy(cell) for cell in rows[start] if not _empty(cell)]
    asking = [any(tidy(cell).endswith("?") for cell in row) for row in rows[start + 1 :][:SAMPLE]]
    question = any(cell.endswith(("?", ":")) for cell in first) and sum(asking) <= len(asking) / 5
    header = question or all(words(cell) <= 3 and cell[-1:] not in ".!。" for cell in first)
    if not header or len(first) == 1 or question:
        taken, cure = ("the header", 0) if header else ("data", start + 1)
        warnings.warn(
            f"Took row {start + 1}, {quote(', '.join(first))}, as {taken}. "
            f"If it is not, give --header-row {cure}.",
            stacklevel=2,
        )
    return header


def _like_data(row: Row, body: Sequence[Row]) -> bool:
    """Whether some cell is like those below it, and none is a word above a column of figures."""
    alike = False
    for c, cell in enumerate(row):
        if _empty(cell):
            continue
        if _figures(body, c):
            if not _figure(cell):
                return False
            alike = True
        elif len(row) > 1:  # A label comes again further down. A column's name does not.
            alike |= any(other[c : c + 1] == [cell] and other != row for other in body)
    return alike and sum(map(is_known_name, row)) < 2 and "text" not in map(fold, row)


def _figures(body: Sequence[Row], c: int) -> bool:
    cells = [row[c] for row in body if c < len(row) and not _empty(row[c])]
    return sum(map(_figure, cells)) > 0.7 * len(cells)


def _figure(cell: object) -> bool:
    return not isinstance(cell, str) or bool(_FIGURE.fullmatch(cell.strip()))


def _empty(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())
