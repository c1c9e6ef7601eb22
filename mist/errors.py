"""Errors that a user can cure. The command line prints these as one line, with no traceback."""

import math
from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral, Real


class InputError(ValueError):
    """A file, name or value cannot be used. The message gives the cause and the cure."""

    def _render_traceback_(self) -> list[str]:
        """What Jupyter shows in place of a traceback."""
        return [f"InputError: {self}"]


class CollapseWarning(UserWarning):
    """Training ran to its end, but clusters are empty or the vectors are all alike."""


class CollapseError(RuntimeError):
    """The loss stopped being a finite number."""


def check_choice(what: str, value: object, valid: Iterable[str]) -> None:
    """Refuse a name that is not among the valid ones, and list those."""
    names = list(valid)
    if value not in names:
        close = get_close_matches(str(value).lower(), names, n=1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        raise InputError(f"Unknown {what} {value!r}.{hint} Choose from: {', '.join(names)}.")


def check_count(what: str, value: object, least: int) -> None:
    """Refuse anything but a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{what} must be a whole number of at least {least}, not {value!r}.")


def check_seed(seed: object) -> None:
    """Refuse a seed that NumPy and scikit-learn would."""
    if isinstance(seed, bool) or not isinstance(seed, Integral) or not 0 <= int(seed) < 2**32:
        raise InputError(f"The seed must be a whole number from 0 to {2**32 - 1}, not {seed!r}.")


def check_number(what: str, value: object, most: float = math.inf, otherwise: str = "") -> None:
    """Refuse anything but a number from 0 to `most`. `otherwise` names what else is allowed."""
    if not isinstance(value, Real) or not 0 <= float(value) <= most:
        raise InputError(f"{what} must be a number from 0 to {most}{otherwise}, not {value!r}.")
