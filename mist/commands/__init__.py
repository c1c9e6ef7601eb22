"""The subcommands of `mist`, a module each.

A module has `add_parser(subparsers)`, which sets `run`: a function of the parsed arguments that
returns an exit status or None. It imports what is heavy inside `run`, so that `--help` is instant.
"""

from mist.commands import (
    benchmark,
    book,
    check,
    cluster,
    edit,
    fetch,
    predict,
    results,
    sweep,
    table,
)

COMMANDS = (cluster, table, predict, edit, fetch, book, sweep, results, benchmark, check)
