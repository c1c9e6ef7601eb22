"""Load a pretrained model from this machine if it is here, and else from the hub."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from mist.runtime.progress import quiet_loading

Loaded = TypeVar("Loaded")


def local_first(load: Callable[..., Loaded], tokenizer_of: Callable[[Loaded], Any]) -> Loaded:
    """A model that is already here loads with no network."""
    with quiet_loading():
        with suppress(OSError, ValueError, TypeError, AttributeError):  # absent, or half downloaded
            loaded = load(local_files_only=True)
            tokenizer = tokenizer_of(loaded)
            if len(tokenizer) > len(tokenizer.all_special_tokens):
                return loaded
        return load()
