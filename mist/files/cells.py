"""One cell of a table, as text."""

import json
import math
import re
import unicodedata
from datetime import datetime, time

MOST_READ = 50_000  # characters of a cell, which is more than an encoder reads
_UNPRINTED = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")


def as_text(cell: object) -> str:
    """A string stays as typed. A missing value is empty, and lists and objects become JSON."""
    if isinstance(cell, str):
        return cell
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, datetime) and cell.time() == time() and not cell.tzinfo:
        return str(cell.date())  # a spreadsheet keeps a day as its midnight
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=as_text)
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return str(cell)


def tidy(cell: object) -> str:
    """The text as a reader sees it, so that cells which look the same are the same."""
    start = as_text(cell).lstrip()[:MOST_READ]
    return " ".join(unicodedata.normalize("NFC", _UNPRINTED.sub("", start)).split())


def fold(cell: object) -> str:
    """A name without its case, or the marks between and after its words."""
    plain = unicodedata.normalize("NFKC", tidy(cell)).casefold()
    return " ".join(re.sub(r"[_.:-]", " ", plain).split())


def quote(cell: object) -> str:
    """The start of a cell, for a message."""
    text = tidy(cell)
    return repr(text if len(text) <= 50 else f"{text[:47]}...")


def words(text: str) -> int:
    """How many it has. Chinese and Japanese have no spaces, and about two letters to a word."""
    wide = sum(unicodedata.east_asian_width(letter) == "W" for letter in text)
    return len(text.split()) + wide // 2


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
