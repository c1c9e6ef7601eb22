import math
import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mist import augment as module
from mist.augment import augment, edits_file
from mist.errors import InputError
from mist.fast.substitution import FastSubstituter, NlpaugSubstituter, apply
from mist.runtime.storage import BUNDLED
from mist.settings import AUGMENTERS

ODD = [
    "",
    "  ",
    "!!!",
    "🙂",
    "東京 café  naïve",
    "a <x> b",
    "word " * 600,
    "it's a [MASK] <mask> day",
]


@pytest.fixture(scope="module", params=AUGMENTERS)
def fast(request):
    return FastSubstituter(AUGMENTERS[request.param], 0.3, "cpu")


def test_one_text_out_for_each_text_in_and_no_special_token(fast, sample):
    texts = [*ODD, *sample.texts[:20]]
    copies = list(map(apply, texts, fast(texts, 0)))
    assert copies[:4] == ODD[:4]
    for text, copy in zip(texts, copies, strict=True):
        for token in (*fast.tokenizer.all_special_tokens, "##", "Ġ", "[unused"):
            assert copy.count(token) <= text.count(token)
    assert all(text != copy for text, copy in zip(texts[-20:], copies[-20:], strict=True))


def test_the_result_depends_on_the_seed_and_not_on_the_batch(fast, sample):
    texts = sample.texts[:10]
    together = fast(texts, 0)
    assert [fast([text], 0)[0] for text in texts[:4]] == together[:4]
    assert fast(texts[::-1], 0)[::-1] == together
    assert fast(texts, 1) != together


@pytest.mark.parametrize("rate", [0, 0.1, 0.25, 0.5])
def test_the_rate_sets_how_many_words_change(rate):
    text = "the bus to the market was late again this week"
    [edits] = FastSubstituter(AUGMENTERS["distilbert"], rate, "cpu")([text], 0)
    pairs = zip(text.split(), apply(text, edits).split(), strict=True)
    assert sum(old != new for old, new in pairs) == math.ceil(10 * rate)


def test_the_fast_path_and_nlpaug_draw_the_same_words():
    """With one word to replace, the two follow one distribution. Another text's is far from it."""
    fast, stock = (
        c(AUGMENTERS["distilbert"], 0.1, "cpu") for c in (FastSubstituter, NlpaugSubstituter)
    )

    def drawn(substituter, text):
        copies = [apply(text, substituter([text], seed)[0]) for seed in range(120)]
        return Counter(
            word for copy in copies for word in re.findall(r"\w+", copy) if word not in text.split()
        )

    reference = drawn(stock, "bus stop .")
    assert sum((drawn(fast, "bus stop .") & reference).values()) > 0.5 * 120
    assert sum((drawn(fast, "happy birthday !") & reference).values()) < 0.15 * 120


def test_the_nlpaug_back_end_is_seeded_and_mended(sample):
    texts = ["", "late 🙂 bus again today", *sample.texts[:3]]
    copies = augment(texts, "distilbert20", backend="nlpaug")
    assert copies[0] == ""
    assert "[UNK]" not in copies[1]
    assert copies[2:] != texts[2:]
    assert augment(texts[:1:-1], "distilbert20", backend="nlpaug") == copies[:1:-1]


def test_a_stopped_augmentation_resumes_and_a_finished_one_is_read(monkeypatch):
    calls, stop_at = [], ["e"]

    def upper(texts, seed):
        if texts[0] in stop_at:
            raise KeyboardInterrupt
        calls.append(texts[0])
        return [[(0, 1, text.upper())] for text in texts]

    monkeypatch.setitem(module.BACKENDS, "fast", lambda *_: upper)
    monkeypatch.setattr(module, "CHUNK", 2)
    with pytest.raises(KeyboardInterrupt):
        augment(list("abcde"))
    stop_at.clear()
    assert augment(list("abcde")) == augment(list("abcde")) == list("ABCDE")
    assert calls == ["a", "c", "e"]
    assert augment([]) == []


@pytest.mark.parametrize("seed", [0, 1])
def test_the_samples_shipped_copies_are_what_the_augmenter_writes(sample, seed):
    assert edits_file(sample.texts, "bert20", seed).is_relative_to(BUNDLED)
    shipped, fresh = augment(sample.texts, seed=seed)[:20], augment(sample.texts[:20], seed=seed)
    assert np.mean([a == b for a, b in zip(shipped, fresh, strict=True)]) >= 0.95  # on any CPU


@given(st.lists(st.text("abé", min_size=1), min_size=1), st.data())
def test_edits_touch_nothing_else(words, data):
    chosen = data.draw(st.sets(st.integers(0, len(words) - 1)))
    starts = np.cumsum([0, *(len(word) + 2 for word in words)])
    edits = [(starts[i], len(words[i]), "new") for i in chosen]
    expected = ["new" if i in chosen else word for i, word in enumerate(words)]
    assert apply(", ".join(words), edits) == ", ".join(expected)


@pytest.mark.parametrize("name", ["bart20", "bert", "bert120", "BERT20", 20])
def test_an_unknown_augmenter_lists_the_known(name):
    with pytest.raises(InputError, match="bert, roberta, distilbert"):
        augment(["a text"], name)
