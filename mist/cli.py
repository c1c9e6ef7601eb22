"""The `mist` command. It finds the subcommand, and turns curable errors into one line each."""

import argparse
import os
import sys
import warnings
from pkgutil import resolve_name
from typing import NoReturn

from mist import __version__
from mist.commands import COMMANDS
from mist.errors import CollapseError, InputError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        _tell("error", f"{message}. See `{self.prog} --help`.")
        raise SystemExit(2)


def main(argv: list[str] | None = None) -> int:
    """Run a command and return its exit status."""
    parser = _Parser(prog="mist", description="Cluster short texts, and rerun the book's results.")
    parser.add_argument("--version", action="version", version=f"mist {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in COMMANDS:
        resolve_name(command)(subparsers)
    try:
        args = parser.parse_args((sys.argv[1:] if argv is None else argv) or ["--help"])
    except SystemExit as stop:
        return int(stop.code or 0)

    args.notes = []  # the warnings so far, which a report repeats

    def warn_once(message: Warning | str, *_: object, **__: object) -> None:
        if str(message) not in args.notes:
            args.notes.append(str(message))
            _tell("warning", message)

    try:
        with warnings.catch_warnings():
            warnings.showwarning = warn_once
            status = resolve_name(args.run)(args)
        sys.stdout.flush()
        return status or 0
    except KeyboardInterrupt:
        print("mist: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as after `| head`. Python flushes once more when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, CollapseError) as error:
        _tell("error", error)
    except OSError as error:
        _tell("error", f"{error.filename}: {error.strerror}." if error.filename else error)
    except MemoryError:
        _tell("error", "Out of memory. Close other programs, or take fewer rows.")
    return 1


def _tell(kind: str, message: object) -> None:
    print(f"mist: {kind}: {' '.join(str(message).splitlines())}", file=sys.stderr)
