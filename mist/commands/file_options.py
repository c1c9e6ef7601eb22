"""What `mist cluster` and `mist predict` share: their file options, and what they print."""

import argparse
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from mist.files import TextFile


def add_file_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="CSV, TSV, plain lines, JSON Lines, xlsx or Parquet"
    )
    writing = parser.add_argument_group("writing")
    writing.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="OUT",
        help="the rows of FILE plus a column `cluster`, as .csv, .tsv, .jsonl, .json, .xlsx or "
        ".parquet; - writes CSV to standard output",
    )
    writing.add_argument("--report", metavar="R.html", help="a page with a map and the clusters")
    reading = parser.add_argument_group(
        "reading (each is found from the file, if you leave it out)"
    )
    reading.add_argument("--text-column", metavar="C", help="the column that holds the texts")
    reading.add_argument("--sheet", metavar="NAME", help="the sheet of an xlsx file")
    reading.add_argument("--encoding", metavar="NAME", help="such as cp1251 or shift_jis")
    reading.add_argument(
        "--header-row", type=int, metavar="N", help="the row of column names, or 0 for none"
    )
    parser.add_argument(
        "--label-column", metavar="C", help="known classes, used only to print ACC and NMI"
    )
    parser.add_argument("--device", default="auto", help="auto (the default), cpu, cuda or mps")


def read(args: argparse.Namespace) -> "TextFile":
    from mist.files import read_texts

    return read_texts(
        args.file,
        args.text_column,
        args.label_column,
        sheet=args.sheet,
        encoding=args.encoding,
        header_row=args.header_row,
    )


def note(message: str) -> None:
    print(message, file=sys.stderr)


def show(args: argparse.Namespace, text: str) -> None:
    """Print a result: on standard output, unless the rows went there."""
    stream = sys.stderr if args.output == "-" else sys.stdout
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding), file=stream)


def show_scores(args: argparse.Namespace, scores: "pd.DataFrame") -> None:
    width = max(map(len, scores.index))
    for method, row in scores.iterrows():
        show(args, f"{method:<{width}}  ACC {row['ACC']:5.1f}  NMI {row['NMI']:5.1f}")


def note_written(*paths: str | None) -> None:
    if written := [path for path in paths if path and path != "-"]:
        note(f"Wrote {', '.join(written)}.")
