"""`mist results`: a row for each recorded score."""

import argparse
import sys
from typing import Any

SHOWN = ["method", "dataset", "profile", "seed", "eta", "lam", "augmenter", "acc", "nmi", "seconds"]


def add_parser(subparsers: Any) -> None:
    """Add the command and its options."""
    parser = subparsers.add_parser(
        "results",
        help="list the recorded scores",
        description="List the recorded scores. ACC and NMI are in percent.",
    )
    parser.add_argument("--csv", action="store_true", help="print every column, as CSV")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    """Print to standard output."""
    from mist.experiments.records import results_dir
    from mist.experiments.results import all_results

    table = all_results()
    if args.csv:
        table.to_csv(sys.stdout, index=False, lineterminator="\n")
    elif table.empty:
        print(f"There are no records in {results_dir()}. `mist sweep` makes them.")
    else:
        print(table[SHOWN].fillna("").to_string(index=False))
