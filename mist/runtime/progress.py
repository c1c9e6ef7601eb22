"""Progress bars: on a terminal or in a live notebook, and never in a log or in the book."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm


def _watched() -> bool:
    if os.environ.get("MIST_QUIET"):
        return False
    return sys.stderr.isatty() or "ipykernel" in sys.modules


class _NotebookLine:
    """One line of a cell's output. On standard error, Jupyter would show a bar in red for good."""

    encoding = "utf-8"
    _handle: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        shown = {"text/plain": text.strip()} if text.strip() else {}
        if self._handle:
            self._handle.update(shown, raw=True)
        elif shown:
            self._handle = display(shown, raw=True, display_id=True)

    def flush(self) -> None:
        pass


def progress(items: Iterable[Any] | None, what: str, **options: Any) -> Any:
    """A bar that appears after two seconds and leaves nothing behind."""
    if "ipykernel" in sys.modules and not sys.stderr.isatty():
        options |= {"file": _NotebookLine(), "position": 0, "mininterval": 0.5}
    return tqdm(items, desc=what, disable=not _watched(), leave=False, delay=2, **options)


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
