"""Passages that many texts repeat whatever they are about: banners, footers and signatures."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from hashlib import sha256
from itertools import groupby

import numpy as np
import regex
from sklearn.preprocessing import normalize

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}、。，！？："
_WORD = regex.compile(rf"\s*(?:[{UNSPACED}]|[^\s{UNSPACED}]+)")  # with the space before it
_STOP = regex.compile(r"\p{P}$")
# A line of up to four capitalised words, and the short lines that follow it with no gap.
_SIGNER = r"(?:\p{Lu}[\w.'’-]*+ ?){1,4}[ \t\r]*$(?:\n[ \t]*\S.{0,60}$){0,5}\s*"
SAMPLE, ENDS = 2000, 1000  # texts are searched, and so many characters at either end of each
FEWEST, SHARE = 5, 0.01  # of those texts must hold a passage
RUN = 3  # words in a row are counted. A shorter passage must be a line by itself.
# The fewest words of a passage that starts, and of one that ends, in the middle of a sentence.
OPEN_START, OPEN_END = 4, 8
MOST_TESTED, HOLDERS, OTHERS = 40, 32, 100  # passages, and the texts that test each
CHANCE = 0.04  # the mean centred cosine that so many unrelated texts stay under


def sample_of(texts: Sequence[str]) -> list[str]:
    """The texts that are searched, in random order and without the middle of a long one."""
    some = (texts[row] for row in np.random.default_rng(0).permutation(len(texts))[:SAMPLE])
    return [text if len(text) <= 2 * ENDS else f"{text[:ENDS]} {text[-ENDS:]}" for text in some]


def repeated(sample: list[str]) -> list[str]:
    """The passages that many texts share, commonest first. None holds an earlier one."""
    least = max(FEWEST, SHARE * len(sample))
    texts = [[_words(line) for line in text.splitlines() if line.strip()] for text in sample]
    uses = Counter(run for text in texts for run in {run for line in text for run in _runs(line)})
    common = {run for run, count in uses.items() if count >= least}
    found: Counter[tuple[str, int]] = Counter()
    for text in texts:
        found.update(dict.fromkeys(s for line in text for s in _stretches(line, common)).keys())
    passages: list[str] = []
    for (stretch, fewest), count in found.most_common():
        if count < least or len(passages) == MOST_TESTED:
            break
        rest = strip([stretch], passages)[0]
        if rest not in passages and len(_words(rest)) >= fewest:
            passages.append(rest)
    return passages


def _words(line: str) -> list[str]:
    return _WORD.findall(" " + " ".join(line.split()))


def _runs(line: list[str]) -> list[str]:
    """Every `RUN` words in a row, or the line itself if it is shorter."""
    return ["".join(line[start : start + RUN]) for start in range(max(len(line) - RUN, 0) + 1)]


def _stretches(line: list[str], common: set[str]) -> Iterator[tuple[str, int]]:
    """Each longest stretch of common runs, and the words that it needs to count as a passage."""
    starts = [start for start, run in enumerate(_runs(line)) if run in common]
    covered = {start + step for start in starts for step in range(RUN)}
    for is_covered, group in groupby(range(len(line)), covered.__contains__):
        if is_covered:
            places = list(group)
            first, last = places[0], places[-1]
            fewest = 1 if first == 0 or _STOP.search(line[first - 1]) else OPEN_START
            if last < len(line) - 1 and not _STOP.search(line[last]):
                fewest = OPEN_END
            yield "".join(line[first : last + 1]).strip(), fewest


def noise(
    passages: list[str], sample: list[str], encode: Callable[[list[str]], np.ndarray]
) -> list[str]:
    """The passages whose texts say something else, and in that are no more alike than chance."""
    rests = strip(sample, passages)
    says_more = [a != b and len(_words(a)) > 1 for a, b in zip(rests, sample, strict=True)]
    holders = {}
    for passage in passages:
        pattern = _pattern(passage)
        rows = [row for row, text in enumerate(sample) if pattern.search(text)]
        others = [row for row in rows if says_more[row]]
        if len(others) >= max(FEWEST, len(rows) / 2):
            holders[passage] = others[:HOLDERS]
    if not holders:
        return []
    anyone = range(len(sample))[-OTHERS:]
    rows = sorted(set(anyone).union(*holders.values()))
    vectors = encode([rests[row][:ENDS] for row in rows])
    vectors = normalize(vectors - vectors[-len(anyone) :].mean(0))
    found = []
    for passage, own in holders.items():
        theirs = vectors[np.searchsorted(rows, own)]
        if (theirs @ theirs.T)[np.triu_indices(len(own), 1)].mean() < CHANCE:
            found.append(passage)
    return found


def strip(texts: Sequence[str], passages: Sequence[str]) -> list[str]:
    """Each text without the passages, however its lines break. One with nothing else stays whole."""
    stripped = list(texts)
    for passage in passages:
        if words := _unsealed(passage, stripped) if "\n" in passage else passage:
            pattern = _pattern(words)
            stripped = [pattern.sub("", text).strip() for text in stripped]
    return [rest or text for rest, text in zip(stripped, texts, strict=True)]


def seals(passages: Sequence[str], stripped: Sequence[str]) -> dict[str, str]:
    """What to save in place of each passage that is left in a text, and so is all that it says.

    A seal shows the first letters and the lengths of the words. A second line has their hash.
    """
    found, left = {}, "\n".join(stripped)
    for passage in passages:
        if _pattern(passage).search(left):
            words, shown = " ".join(passage.split()), min(3, len(passage) // 3)
            masked = words[:shown] + regex.sub(r"[^ ]", "•", words[shown:])
            found[passage] = f"{masked}\n{sha256(words.encode()).hexdigest()}"
    return found


def _unsealed(seal: str, texts: Sequence[str]) -> str:
    """The passage that has this seal, if one of the texts holds it."""
    masked, digest = seal.split("\n")
    words = (regex.escape(word).replace("•", r"\S") for word in masked.split())
    shape = regex.compile(r"\s*".join(f"({word})" for word in words))
    places = (place for text in texts for place in shape.finditer(text, overlapped=True))
    guesses = (" ".join(place.groups()) for place in places)
    return next((guess for guess in guesses if sha256(guess.encode()).hexdigest() == digest), "")


def _pattern(passage: str) -> regex.Pattern[str]:
    words = r"\s*".join(map(regex.escape, passage.split()))
    length, line = len(_words(passage)), rf"^[ \t]*{words}[ \t\r]*$\s*"
    pattern = line if length < RUN else rf"{words}\s*"
    if length < OPEN_END:  # After the first line, it may sign off for anyone.
        pattern = rf"(?!\A){line}{_SIGNER}|{pattern}"
    return regex.compile(pattern, regex.MULTILINE)
