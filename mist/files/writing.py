"""Write a user's rows back with their clusters: whole or not at all, and never over the input."""

import csv
import json
import math
import os
import re
import shutil
import sys
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import date, datetime, time
from itertools import chain, combinations
from pathlib import Path
from typing import Any, TextIO

from mist.errors import InputError
from mist.files.cells import as_text, count
from mist.files.columns import Columns
from mist.files.layout import free_name
from mist.files.reading import TextFile
from mist.runtime.storage import atomic

Location = str | os.PathLike[str]
FORMATS = (".csv", ".tsv", ".jsonl", ".json", ".xlsx", ".parquet")
_XLSX_CHARACTERS, _XLSX_COLUMNS = 32_767, 16_384
_FORMULA = re.compile(r"\s*(=|[-+@](?![\d.,]*([eE][-+]?\d+)?%?\s*\Z))")


def check_destinations(
    source: Location,
    output: Location | None,
    report: Location | None = None,
    save: Location | None = None,
) -> None:
    """Refuse, before any work, what cannot be written or would overwrite another of these paths."""
    given = {"input": source, "output": output, "report": report, "saved model": save}
    for role, path in given.items():
        if path == "":
            raise InputError(f"The {role} has an empty name. Give a path.")
    if output == "-":
        del given["output"]
    paths = {role: _resolve(path) for role, path in given.items() if path is not None}
    for (role, path), (other_role, other) in combinations(paths.items(), 2):
        if path == other or (path.exists() and other.exists() and path.samefile(other)):
            raise InputError(
                f"The {other_role} {given[other_role]} would overwrite the {role}. "
                "Give it another name."
            )
        if other_role == "saved model" and other in path.parents:
            raise InputError(f"The {role} is inside {save}. Give the model a folder of its own.")
    for role, endings in (("output", FORMATS), ("report", (".html", ".htm"))):
        if role in paths:
            _check_writable(paths[role], f"The {role} {given[role]}")
            if Path(str(given[role])).suffix.lower() not in endings:
                raise InputError(f"The {role} {given[role]} must end in {' or '.join(endings)}.")


def check_fits(data: TextFile, output: Location) -> None:
    """Refuse a table that the output's format would cut short."""
    if Path(output).suffix.lower() != ".xlsx":
        return
    if len(data.columns) >= _XLSX_COLUMNS:
        raise InputError(f"xlsx holds only {_XLSX_COLUMNS:,} columns. Write .csv instead.")
    for name, cells in data.columns.items():
        if max(len(as_text(cell)) for cell in [name, *cells]) > _XLSX_CHARACTERS:
            raise InputError(
                f"Column {name!r} has a cell of over {_XLSX_CHARACTERS:,} characters, which xlsx "
                "cannot hold. Write .csv instead."
            )


def write_clusters(data: TextFile, clusters: Iterable[int], output: Location) -> None:
    """Write the file's rows and columns, in order, plus `cluster`. "-" is standard output."""
    check_destinations(data.path, output)
    check_fits(data, output)
    numbers = [int(cluster) for cluster in clusters]
    if len(numbers) != len(data.texts):
        raise InputError(
            f"Give one cluster for each row: got {len(numbers)} for {len(data.texts)}."
        )
    old = free_name("previous_cluster", data.columns)
    if "cluster" in data.columns:
        warnings.warn(f"The input's own column 'cluster' is kept as {old!r}.", stacklevel=2)
    names = {name: old if name == "cluster" else name for name in data.columns}
    columns = {names[name]: cells for name, cells in data.columns.items()} | {"cluster": numbers}

    if output == "-":
        if hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        return _delimited(columns, sys.stdout, ",")
    suffix = Path(output).suffix.lower()
    with replacing(output) as partial:
        if suffix == ".xlsx":
            _xlsx(columns, partial)
        elif suffix == ".parquet":
            _parquet(columns, {names[name]: kind for name, kind in data.types.items()}, partial)
        elif suffix in (".jsonl", ".json"):
            with partial.open("w", encoding="utf-8", newline="") as stream:
                _json(columns, stream, array=suffix == ".json")
        else:
            # Excel needs a byte-order mark to read accents. Plain ASCII is better off without.
            plain = all(as_text(cell).isascii() for cell in chain(columns, *columns.values()))
            with partial.open(
                "w", encoding="utf-8" if plain else "utf-8-sig", newline=""
            ) as stream:
                _delimited(columns, stream, "\t" if suffix == ".tsv" else ",")


@contextmanager
def replacing(destination: Location) -> Iterator[Path]:
    """Like `atomic`, but it follows a link, and a private file stays private."""
    path = _resolve(destination)
    try:
        with atomic(path) as partial:
            partial.touch()
            if path.exists():
                shutil.copymode(path, partial)
            yield partial
    except OSError as error:
        raise InputError(f"{destination} was not written: {error.strerror or error}.") from error


def _resolve(path: Location) -> Path:
    return Path(os.path.realpath(Path(path).expanduser()))


def _check_writable(path: Path, what: str) -> None:
    if path.exists() and not path.is_file():
        raise InputError(f"{what} is a folder or a device. Give the name of a file.")
    if not path.parent.is_dir():
        raise InputError(f"{what} cannot be written: its folder does not exist. Create it first.")
    try:
        # A trial file, with a name as long as the one that `atomic` takes.
        with tempfile.NamedTemporaryFile(
            prefix=f".{path.name}.", suffix=".partial", dir=path.parent
        ):
            pass
        if path.exists():
            path.open("rb+").close()  # On Windows this also fails while Excel has it open.
    except OSError as error:
        raise InputError(
            f"{what} cannot be written ({error.strerror}). Close it, or choose another place."
        ) from None


def _rows(columns: Columns) -> Iterator[tuple[Any, ...]]:
    return zip(*columns.values(), strict=True)


def _delimited(columns: Columns, stream: TextIO, delimiter: str) -> None:
    writer, guarded = csv.writer(stream, delimiter=delimiter), 0
    for row in chain([tuple(columns)], _rows(columns)):
        cells = [as_text(cell) for cell in row]
        for position, cell in enumerate(cells):
            if _FORMULA.match(cell):
                cells[position] = f"'{cell}"
                guarded += 1
        writer.writerow(cells)
    if guarded:
        warnings.warn(
            f"Put ' before {count(guarded, 'cell')} that a spreadsheet would run as a formula. "
            "An .xlsx, .jsonl or .parquet output keeps such cells exactly.",
            stacklevel=3,
        )


def _json(columns: Columns, stream: TextIO, array: bool) -> None:
    def finite(cell: object) -> object:  # JSON has no NaN and no infinity.
        return (
            as_text(cell) or None if isinstance(cell, float) and not math.isfinite(cell) else cell
        )

    stream.write("[" * array)
    for number, row in enumerate(_rows(columns)):
        record = dict(zip(columns, map(finite, row), strict=True))
        stream.write(("," * array + "\n") * bool(number))
        stream.write(json.dumps(record, ensure_ascii=False, default=as_text))
    stream.write("]" * array + "\n")


def _xlsx(columns: Columns, path: Path) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with tempfile.TemporaryDirectory() as scratch, path.open("wb") as stream:
        book = Workbook(stream, {"constant_memory": True, "tmpdir": scratch})
        sheet = book.add_worksheet("clusters")
        day, moment, hour = (
            book.add_format({"num_format": shape})
            for shape in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss", "hh:mm:ss")
        )
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(columns["cluster"]), len(columns) - 1)
        for c, (name, cells) in enumerate(columns.items()):
            longest = max(len(as_text(cell)) for cell in [name, *cells[:200]])
            sheet.set_column(c, c, min(longest + 4, 80))
        for r, row in enumerate(chain([tuple(columns)], _rows(columns))):
            for c, cell in enumerate(row):
                text = as_text(cell)
                if isinstance(cell, bool):
                    sheet.write_boolean(r, c, cell)
                elif isinstance(cell, int | float) and abs(cell) < 1e15:  # Excel keeps 15 digits.
                    sheet.write_number(r, c, cell)
                elif isinstance(cell, date | datetime | time) and _excel_can_hold(cell):
                    shape = hour if isinstance(cell, time) else moment if ":" in text else day
                    sheet.write_datetime(r, c, cell, shape)
                elif text.startswith("<r>") and text.endswith("</r>"):  # else taken for markup
                    sheet.write_rich_string(r, c, text[0], text[1], text[2:])
                elif text:
                    sheet.write_string(r, c, text)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None


def _excel_can_hold(moment: date | time) -> bool:
    return getattr(moment, "tzinfo", None) is None and getattr(moment, "year", 1901) > 1900


def _parquet(columns: Columns, types: dict[str, Any], path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def array(name: str, cells: list[Any]) -> Any:
        if name in types:
            return pa.array(cells, types[name])
        kinds = {type(cell) for cell in cells} - {type(None)}
        if (len(kinds) == 1 or kinds == {int, float}) and not kinds & {list, dict}:
            with suppress(pa.ArrowException, OverflowError):
                return pa.array(cells)
        return pa.array([None if cell is None else as_text(cell) for cell in cells], pa.string())

    pq.write_table(pa.table({name: array(name, cells) for name, cells in columns.items()}), path)
