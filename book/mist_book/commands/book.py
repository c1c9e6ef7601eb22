"""`mist book`: execute the notebooks and render the book."""

import argparse
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from mist.errors import InputError

TOOLS = ("jupyter_book", "jupytext", "papermill", "plotly", "sphinx_revealjs")


def run(args: argparse.Namespace) -> None:
    """Print where the front page is."""
    if not all(map(find_spec, TOOLS)):
        raise InputError('The book needs its tools. Run: pip install -e ".[book]"')
    from mist_book.publishing.build import build

    helps = {}
    for name, parser in args.commands.items():
        parser.formatter_class = partial(argparse.HelpFormatter, width=88)
        helps[name] = parser.format_help()
    print(build(Path.cwd(), args.profile, args.notebooks, helps, args.strict))
