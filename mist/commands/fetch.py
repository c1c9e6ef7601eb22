"""`mist fetch`: download beforehand, so that a lesson or a rerun needs no network."""

import argparse
from typing import Any


def add_parser(subparsers: Any) -> None:
    """Add the command and its options."""
    parser = subparsers.add_parser(
        "fetch",
        help="download beforehand, to work offline",
        description="Download all that the lessons need, which is one encoder of 90 MB, and "
        "whatever else is named. What is here already is checked and kept.",
    )
    parser.add_argument(
        "extras",
        nargs="*",
        metavar="WHAT",
        help="a benchmark's name, to rerun its row of Table 1; augmenter (440 MB), to train on "
        "your own texts; tables (GloVe, Zoo and Flags), for the second paper",
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    """Print each thing once it is here."""
    from mist.datasets import BENCHMARKS
    from mist.errors import check_choice

    for name in args.extras:
        check_choice("download", name, ("augmenter", "tables", *BENCHMARKS))
    for name in dict.fromkeys(("encoder", *args.extras)):
        _fetch(name)
        print(f"{name}: ready", flush=True)
    print("The lessons now run with no network.")


def _fetch(name: str) -> None:
    from mist import datasets
    from mist.settings import AUGMENTERS, SMALL_MODEL, Settings

    if name == "encoder":
        from mist.encoder import load_model

        load_model(SMALL_MODEL, "cpu")
    elif name == "augmenter":
        from mist.fast.substitution import load_masked_model

        load_masked_model(AUGMENTERS["bert"])
    elif name == "tables":
        from mist import categorical

        for load in (categorical.load_zoo, categorical.load_flags, categorical.find_glove):
            load()
    else:
        datasets.load_dataset(name)
        if datasets.has_authors_copies(name, Settings.augmenter):
            datasets.authors_copies(name, Settings.augmenter)
