"""Progress bars: on a terminal or in a live notebook, and never in a log or in the book."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm.auto import tqdm


def _watched() -> bool:
    if os.environ.get("MIST_QUIET"):
        return False
    if sys.stderr.isatty():
        return True
    shell: Any = sys.modules["IPython"].get_ipython() if "ipykernel" in sys.modules else None
    # A notebook that could ask for input has a person at it. Under papermill it cannot.
    return hasattr(shell, "kernel") and shell.kernel.get_parent()["content"].get("allow_stdin")


def progress(items: Iterable[Any] | None, what: str, **options: Any) -> Any:
    """A bar that appears after two seconds and leaves nothing behind."""
    if not sys.stderr.isatty():  # Jupyter shows standard error in red, and cannot go up a line.
        options |= {"file": sys.stdout, "position": 0}
    return tqdm(items, what, disable=not _watched(), leave=False, delay=2, **options)


@contextmanager
def quiet_loading() -> Iterator[None]:
    """Hold back transformers' report on unused weights, and its bars where ours are off."""
    from transformers.utils import logging

    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if not (_watched() and sys.stderr.isatty()):
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()
