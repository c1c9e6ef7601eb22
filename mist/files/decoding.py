"""From a text file's bytes to its characters. chardet names the encoding, and ftfy repairs."""

import warnings

from mist.errors import InputError
from mist.files.cells import quote

_WESTERN = "Windows-1252"
_SURE = 0.15  # Below this confidence, chardet takes a few French accents for Cyrillic.


def decode(raw: bytes, encoding: str | None = None) -> str:
    """The text, in the `encoding` if one is given. A guess that may be wrong gives a warning."""
    if encoding:
        return _decode_as(raw, encoding)
    import chardet
    import ftfy

    lines = raw.removeprefix(b"\xef\xbb\xbf").splitlines(keepends=True)
    odd = dict.fromkeys(line for line in lines if line.decode(errors="ignore").encode() != line)
    sample = raw if b"\0" in raw[:4096] else b"".join(odd)  # UTF-16 has zero bytes, and other lines
    guess = chardet.detect(
        sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True
    )
    if guess["encoding"] is None:
        raise InputError("It is not text. Give CSV, TSV, plain lines, JSON Lines, xlsx or Parquet.")
    encoding = guess["encoding"] if guess["confidence"] >= _SURE or not odd else _WESTERN
    if encoding == _WESTERN:
        mended = {line: ftfy.fix_encoding(line.decode("sloppy-windows-1252")) for line in odd}
        text = "".join(mended.get(line) or line.decode() for line in lines)
    else:
        text = _decode_as(raw, encoding)
    if odd and not encoding.lower().startswith("utf"):
        first = next(iter(odd)).decode(encoding, "replace")
        start = next((i for i, letter in enumerate(first) if not letter.isascii()), 0)
        warnings.warn(
            f"Read as {encoding}, as in {quote(first[max(0, start - 20) :])}. "
            "If that looks wrong, give --encoding.",
            stacklevel=2,
        )
    return text


def _decode_as(raw: bytes, encoding: str) -> str:
    try:
        return raw.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InputError(
            f"Unknown encoding {encoding!r}. Give a name such as utf-8, cp1251 or shift_jis."
        ) from None
    except UnicodeError:
        raise InputError(
            f"It is cut short, or is not {encoding}. "
            "Save it as CSV UTF-8 or xlsx, or name its encoding with --encoding."
        ) from None
