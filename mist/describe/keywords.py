"""The words that set each cluster apart from the others, in any script."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np
import regex
from icu4py.breakers import WordBreaker
from scipy import sparse
from scipy.special import xlogy
from sklearn.feature_extraction import DictVectorizer
from stop_words import AVAILABLE_LANGUAGES, get_stop_words, safe_get_stop_words

from mist.assign import sample_rows
from mist.inputs.languages import languages, multilingual

_SOUTHEAST = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}{_SOUTHEAST}]]"
# Hiragana is left out: it mostly spells particles and endings. U+200C and U+200D join letters.
_WORD = regex.compile(
    rf"\p{{Katakana}}[\p{{Katakana}}ー]+|{_LETTER}+(?:['\u200c\u200d]{_LETTER}+)*", regex.V1
)
# ICU's dictionaries find the words of a script that has no spaces.
_UNSPACED = regex.compile(rf"[\p{{Han}}{_SOUTHEAST}]+")
_MARKUP = regex.compile(r"https?://\S+|</?[a-z][^<>]{0,200}>|&#?\w{2,8};")
_ELIDED = regex.compile(r"^(?:[cdjlmnst]|qu|[a-z]{1,3}ll|un)'(?=..)|'s$")
_KEYWORD_CHARACTERS = 2000  # of one text
_MOST_IDENTIFIED = 500  # texts of a cluster give its keywords, where not all are English
# The lists of stop words also hold words such as "top" and "website", which can be a cluster's topic.
# These English words never are, and nor is any listed word under four letters but `_SHORT_TOPICS`.
_GRAMMAR = frozenset(
    """about after also aren't been before being can't cannot could couldn't didn't does doesn't don't
    from hasn't have haven't here i'll i've into isn't it's just mine please shall should some than that
    their them then there these they this those very wasn't were what when where which while whose will
    with won't would your""".split()  # noqa: SIM905
)
_SHORT_TOPICS = {"buy", "end", "fix", "low", "net", "new", "old", "run", "tip", "top", "web"}


def keywords(
    texts: Sequence[str], clusters: np.ndarray, n_clusters: int, top: int = 8
) -> list[list[str]]:
    """Up to `top` distinctive words for each cluster, best first. Cluster −1 is ignored.

    Words are ranked by the log-likelihood ratio of Dunning's test, which compares the share of
    texts that use a word inside the cluster with the share outside it. Duplicates count once,
    and only the texts in a cluster's commonest language count.
    """
    members: list[list[str]] = [[] for _ in range(n_clusters)]
    for text, cluster in dict.fromkeys(zip(texts, np.asarray(clusters).tolist(), strict=True)):
        if cluster >= 0:
            members[cluster].append(text)
    grammar: set[str] = set()
    if multilingual(texts):
        members, grammar = _in_commonest_language(members)
    members = [list(map(fold, own)) for own in members]
    words, counts = _count(members)  # (clusters, words)
    totals = np.asarray(counts.sum(axis=0)).ravel()
    listed = stop_words(dict(zip(words, totals.tolist(), strict=True)))
    # ICU joins some function words of one character into one, such as 我 and 的.
    grammar |= {word for word in words if _UNSPACED.match(word) and set(word) <= grammar}
    common = np.array([word in listed or word in grammar for word in words], dtype=bool)
    barred = np.array([is_grammar(word, listed) or word in grammar for word in words], dtype=bool)
    short_topic = np.array([word in _SHORT_TOPICS for word in words], dtype=bool)
    n_texts = sum(map(len, members))

    result = []
    for cluster, own in enumerate(members):
        row = counts[[cluster]]
        used, inside = row.indices, row.data
        outside, size, rest = totals[used] - inside, len(own), n_texts - len(own)
        lift = inside * (rest + 1) / ((outside + 1) * size)  # its rate here over its rate elsewhere
        topical = (lift >= 8) & (inside >= max(3, size / 6)) & ~barred[used]
        topical |= short_topic[used] & (lift >= 2) & (inside >= max(3, size / 3))
        wanted = (topical | ~common[used]) & ((inside * rest > outside * size) | (rest == 0))
        score = _likelihood_ratio(inside, size, outside, rest) if rest else inside
        chosen: list[str] = []
        for position in np.lexsort((used, -score, ~wanted))[: wanted.sum()]:
            word = words[used[position]]
            if word.removesuffix("s") not in (earlier.removesuffix("s") for earlier in chosen):
                chosen.append(word)
            if len(chosen) >= top:
                break
        result.append(chosen[:top])
    return result


def is_grammar(word: str, listed: set[str]) -> bool:
    """Whether a word can be no topic, however often a cluster uses it. `listed` is the stop words."""
    return word in listed and (word in _GRAMMAR or (len(word) < 4 and word not in _SHORT_TOPICS))


def content_words(uses: dict[str, int]) -> set[str]:
    """Those of the counted words that can name a topic by themselves."""
    return set(uses) - (stop_words(uses) - _SHORT_TOPICS)


def is_word(word: str) -> bool:
    """Whether this is no number, single letter or long code."""
    return 1 < len(word) <= 40 and any(map(str.isalpha, word))


def words_of(folded: str) -> list[str]:
    """The words of a folded text in order, and then those of any script that has no spaces."""
    found = _WORD.findall(folded)
    if "'" in folded:
        found = [_ELIDED.sub("", word) if "'" in word else word for word in found]
    if not folded.isascii():
        found += [word for run in _UNSPACED.findall(folded) for word in WordBreaker(run, "zh")]
    return found


def fold(text: str) -> str:
    """The start of a text, in lower case and without markup."""
    text = text[:_KEYWORD_CHARACTERS]
    # NFKC would split the Thai and Lao vowel "am" in two, so that no search could find the word.
    text = unicodedata.normalize("NFC" if "ำ" in text or "ຳ" in text else "NFKC", text)
    return _MARKUP.sub(" ", text.replace("İ", "i").replace("’", "'").lower())


def _count(members: list[list[str]]) -> tuple[list[str], sparse.csr_array]:
    """The vocabulary, and how many texts of each cluster use each word."""
    counter = DictVectorizer(dtype=np.int64, sort=False)  # Ties go to the word that came first.
    used = ((word for text in own for word in dict.fromkeys(words_of(text))) for own in members)
    counts = counter.fit_transform(Counter(filter(is_word, words)) for words in used)
    return counter.feature_names_, counts


def stop_words(uses: dict[str, int]) -> set[str]:
    """The function words of the languages present: "bin" is one in German, but not in English."""
    lists = [uses.keys() & get_stop_words(language) for language in AVAILABLE_LANGUAGES]

    def weight(words: Iterable[str]) -> int:
        return sum(uses[word] for word in words)

    found, least = max(lists, key=weight), 0.02 * weight(uses)
    while True:
        more = max((words - found for words in lists), key=weight)
        if len(more) < 4 or weight(more) < least:
            return found
        found |= more


def _likelihood_ratio(inside: np.ndarray, size: int, outside: np.ndarray, rest: int) -> np.ndarray:
    def fit(hits: np.ndarray, trials: int) -> np.ndarray:
        return xlogy(hits, hits / trials) + xlogy(trials - hits, 1 - hits / trials)

    return fit(inside, size) + fit(outside, rest) - fit(inside + outside, size + rest)


def _in_commonest_language(members: list[list[str]]) -> tuple[list[list[str]], set[str]]:
    """Each cluster's texts in its commonest language, and the function words of those languages."""
    members = [[own[row] for row in sample_rows(len(own), _MOST_IDENTIFIED, 0)] for own in members]
    found = iter(languages([text for own in members for text in own]).tolist())
    kept, grammar = [], set()
    for own in members:
        spoken = list(islice(found, len(own)))
        commonest = max(filter(None, spoken), key=Counter(spoken).__getitem__, default="")
        kept.append([text for text, name in zip(own, spoken, strict=True) if name == commonest])
        if commonest != "en":
            grammar.update(safe_get_stop_words(commonest))
    return kept, grammar
