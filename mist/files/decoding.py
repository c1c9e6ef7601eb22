"""From a text file's bytes to its characters."""

import codecs
import re
import warnings

from mist.errors import InputError
from mist.files.cells import quote

_MARKS = {  # UTF-32 comes first, because its mark begins with that of UTF-16
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# `surrogateescape` keeps a byte that is not UTF-8 as the character U+DC00 + byte.
_WINDOWS = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}
_CURE = "Save it as CSV UTF-8 or xlsx, or name its encoding with --encoding."


def decode(raw: bytes, encoding: str | None = None) -> str:
    """Read UTF-8, UTF-16, UTF-32 and Windows-1252 unasked, and any other encoding by name."""
    encoding = encoding or _wide_encoding(raw)
    if encoding:
        try:
            return raw.decode(encoding).removeprefix("\ufeff")
        except LookupError:
            raise InputError(
                f"Unknown encoding {encoding!r}. Give a name such as utf-8, cp1251 or shift_jis."
            ) from None
        except UnicodeError:
            raise InputError(f"It is cut short, or is not {encoding}. {_CURE}") from None
    if len(re.findall(rb"[\x01-\x08\x0e-\x1a]", raw[:4096])) > max(2, len(raw[:4096]) / 50):
        raise InputError("It is not text. Give CSV, TSV, plain lines, JSON Lines, xlsx or Parquet.")
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        return _decode_windows(raw)


def _wide_encoding(raw: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if raw.startswith(mark):
            return encoding
    even, odd = raw[:4096:2].count(0), raw[1:4096:2].count(0)
    if max(even, odd) > max(len(raw[:4096]) / 50, 10 * min(even, odd), 3):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _decode_windows(raw: bytes) -> str:
    """Windows-1252, or UTF-8 into which some of it was pasted."""
    text = raw.decode("utf-8-sig", "surrogateescape")
    start = max(0, re.search("[\udc80-\udcff]", text).start() - 20)  # type: ignore[union-attr]
    sample = text[start : start + 100_000]
    stray = len(re.findall("[\udc80-\udcff]", sample))
    # Western languages put an accent here and there. Other alphabets fill whole words.
    in_runs = sum(map(len, re.findall("[\udc80-\udcff]{3,}", sample)))
    example = quote(sample[:45].translate(_WINDOWS))
    if in_runs > max(3, stray / 4):
        raise InputError(f"It is not UTF-8, UTF-16 or Windows-1252: it reads {example}. {_CURE}")
    warnings.warn(
        f"Read as Windows-1252, as in {example}. If that looks wrong, give --encoding.",
        stacklevel=2,
    )
    return text.translate(_WINDOWS)
