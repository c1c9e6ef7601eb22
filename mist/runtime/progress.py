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
    return sys.stderr.isatty() or "ipykernel" in sys.modules


def progress(items: Iterable[Any] | None, what: str, **options: Any) -> Any:
    """A bar that appears after two seconds and leaves nothing behind."""
    stream = sys.stderr if sys.stderr.isatty() else sys.stdout  # Jupyter shows stderr in red.
    return tqdm(items, what, file=stream, disable=not _watched(), leave=False, delay=2, **options)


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
