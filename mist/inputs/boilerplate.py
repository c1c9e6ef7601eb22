"""Long passages that many texts repeat, such as a mail banner, and that drown what the texts say."""

import warnings
from collections import Counter
from collections.abc import Sequence

import regex

_WORDS = 10  # the shortest passage
_SHARE, _FEWEST = 0.05, 5  # of the distinct texts must hold it
_SAMPLE, _CHARACTERS, _MOST_PASSAGES = 2000, 2000, 10
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"\s*(?:[{_UNSPACED}]|[^\s{_UNSPACED}]+)")  # with the space before it


def check(texts: Sequence[str], drop: bool) -> list[str]:
    """The passages to leave out, which are none unless `drop`. It warns of any that it finds."""
    passages = find(texts)
    if passages:
        holders = sum(a != b for a, b in zip(texts, strip(texts, passages), strict=True))
        advice = (
            "Such passages are left out of the embedding."
            if drop
            else "They may be grouped by that and not by topic. To leave such passages out of the "
            "embedding, give --drop-boilerplate, or drop_boilerplate=True in Python."
        )
        warnings.warn(
            f"{holders:,} of {len(texts):,} distinct texts repeat a long passage, such as "
            f"{passages[0][:60]!r}. {advice}",
            stacklevel=3,
        )
    return passages if drop else []


def find(texts: Sequence[str]) -> list[str]:
    """The passages of ten words or more that a twentieth of the texts hold, commonest first."""
    sample = [" ".join(text[:_CHARACTERS].split()) for text in texts[:: 1 + len(texts) // _SAMPLE]]
    passages: list[str] = []
    for _ in range(_MOST_PASSAGES):
        rows = [_WORD.findall(f" {text}") for text in sample]
        runs = [
            {tuple(row[i : i + _WORDS]): i for i in range(len(row) - _WORDS + 1)} for row in rows
        ]
        counts = Counter(run for own in runs for run in own)
        if max(counts.values(), default=0) < max(_FEWEST, _SHARE * len(sample)):
            break
        run = counts.most_common(1)[0][0]
        places = [(row, own[run]) for row, own in zip(rows, runs, strict=True) if run in own]
        words = [*reversed(_shared(places, -1, -1)), *run, *_shared(places, _WORDS, 1)]
        passages.append("".join(words).strip())
        sample = [text.replace(passages[-1], "").strip() for text in sample]
    return passages


def strip(texts: Sequence[str], passages: Sequence[str]) -> list[str]:
    """Each text without the passages, however its lines break. One with nothing else stays whole."""
    stripped = list(texts)
    for passage in passages:
        pattern = regex.compile(r"\s*".join(map(regex.escape, passage.split())) + r"\s*")
        stripped = [pattern.sub("", text).strip() for text in stripped]
    return [rest or text for rest, text in zip(stripped, texts, strict=True)]


def _shared(places: list[tuple[list[str], int]], offset: int, step: int) -> list[str]:
    """The words from `offset` outwards, for as long as nine in ten of the places agree."""
    words: list[str] = []
    least = 0.9 * len(places)
    while True:
        found = Counter(row[i + offset] for row, i in places if 0 <= i + offset < len(row))
        if max(found.values(), default=0) < least:
            return words
        words.append(found.most_common(1)[0][0])
        offset += step
