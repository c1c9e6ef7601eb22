"""Check a notebook's parameters. Papermill itself only warns of one that it does not know."""

import ast
from typing import Any

from mist.errors import InputError, check_choice, check_count
from mist.experiments.data import expand
from mist.settings import PROFILES

RUN = ("dataset", "profile", "seeds", "first_seed", "device", "rerun")  # of a notebook that trains


def check_parameters(namespace: dict[str, Any], *names: str) -> None:
    """Fail if papermill injected a parameter that is not among `names`, or a value is wrong.

    Call it as `check_parameters(globals(), "dataset", ...)` straight after the parameters cell.
    """
    for cell in namespace.get("In", []):
        if cell.startswith("# Parameters\n"):  # how papermill opens the cell that it injects
            for statement in ast.parse(cell).body:
                if isinstance(statement, ast.Assign):
                    check_choice("parameter", ast.unparse(statement.targets[0]), names)
    if "rerun" in names and not isinstance(namespace["rerun"], bool):
        raise InputError(f"rerun must be True or False, not {namespace['rerun']!r}.")
    if "profile" in names:
        check_choice("profile", namespace["profile"], PROFILES)
    if "dataset" in names:
        expand(namespace["dataset"])
    if "first_seed" in names:
        check_count("seeds", namespace["seeds"], 1)
        check_count("first_seed", namespace["first_seed"], 0)
    if "device" in names and namespace["device"] not in ("auto", "cpu"):
        from mist.runtime.devices import choose_device

        choose_device(namespace["device"])
