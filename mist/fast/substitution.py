"""Contextual word substitution: hide some of a text's words, and let a model offer others."""

import math
import random
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
import torch

from mist.errors import InputError
from mist.fast.packing import Layout, Packed
from mist.fast.transformer import PackedTransformer
from mist.runtime.devices import choose_device
from mist.runtime.downloads import local_first, place_of
from mist.runtime.progress import quiet_loading
from mist.runtime.storage import fingerprint
from mist.settings import TEXT_CHARACTERS

# nlpaug's rule: of the 100 likeliest tokens draw 10 without replacement, then take one of those.
LIKELIEST, DRAWN, MOST_WORDS = 100, 10, 10

Edit = tuple[int, int, str]  # from this character, replace so many, with this


def apply(text: str, edits: Sequence[Edit]) -> str:
    """The text with its edits made. All else stays as it was typed."""
    for start, length, word in sorted(edits, reverse=True):
        before, after = text[:start], text[start + length :]
        text = before + " " * before[-1:].isalnum() + word + " " * after[:1].isalnum() + after
    return text


class FastSubstituter:
    """nlpaug's rule, with all of a text's words filled in one pass and no work on padding."""

    def __init__(self, model: str, rate: float, device: str = "auto"):
        self.rate, self.device = rate, choose_device(device)
        self.tokenizer, lm = load_masked_model(model)
        self.net = PackedTransformer(lm.to(self.device).base_model)
        self.head = _prediction_head(lm)
        # RoBERTa marks the start of a word, and BERT its continuation.
        self.marks_starts = lm.config.model_type == "roberta"
        tokens = self.tokenizer.convert_ids_to_tokens(list(range(lm.config.vocab_size)))
        self.words = [self._word(token) for token in tokens]

    def _word(self, token: str) -> str:
        """The word that a token spells, or "" if it is special, a word's tail or punctuation."""
        starts = token.startswith("Ġ") if self.marks_starts else not token.startswith(("##", "["))
        word = self.tokenizer.convert_tokens_to_string([token]).strip() if starts else ""
        return word if any(c.isalnum() for c in word) and "\ufffd" not in word else ""

    def _hide(self, text: str, rng: np.random.Generator) -> tuple[list[int], list[tuple[int, int]]]:
        """Token ids with a mask in place of each chosen word, and those words' spans."""
        lead = int(self.marks_starts)
        start_of_text = " " * lead + text[:TEXT_CHARACTERS]
        options = {"truncation": True, "max_length": 500, "split_special_tokens": True}
        found = self.tokenizer(start_of_text, **options)
        words = [list(run) for _, run in groupby(range(len(found.input_ids)), found.token_to_word)]
        spans = {}
        for i, tokens in enumerate(words[1:-1], start=1):
            start, end = found.word_to_chars(found.token_to_word(tokens[0]))
            start, end = max(start - lead, 0), end - lead
            if text[start:end][:1].isalnum():
                spans[i] = start, end
        count = min(math.ceil(self.rate * (len(found.input_ids) - 2)), MOST_WORDS, len(spans))
        chosen = sorted(rng.permutation(list(spans))[:count].tolist())
        ids, mask = [], self.tokenizer.mask_token_id
        for i, tokens in enumerate(words):
            ids += [mask] if i in chosen else [found.input_ids[t] for t in tokens]
        return ids, [spans[i] for i in chosen]

    def _draw(self, old: str, logits: np.ndarray, ids: np.ndarray, rng: np.random.Generator) -> str:
        # Sorting logits plus Gumbel noise draws without replacement.
        order = np.argsort(-(logits + rng.gumbel(size=LIKELIEST)))
        words = (self.words[i] for i in ids[order])
        offered = [word for word in words if word.lower() not in ("", old.lower())]
        return offered[rng.integers(min(DRAWN, len(offered)))] if offered else old

    @torch.no_grad()
    def __call__(self, texts: Sequence[str], seed: int) -> list[list[Edit]]:
        """Each text's edits. They depend on that text and the seed alone."""
        rngs = [np.random.default_rng(_seed(text, seed)) for text in texts]
        hidden = [self._hide(text, rng) for text, rng in zip(texts, rngs, strict=True)]
        packed = Packed.from_ids([ids for ids, _ in hidden], self.device)
        edits: list[list[Edit]] = [[] for _ in texts]
        for rows in packed.chunks():
            ids = packed.take(rows).values
            states = self.net(ids, Layout(packed.lengths[rows], self.device))
            top = self.head(states[ids == self.tokenizer.mask_token_id]).topk(LIKELIEST)
            # In the order of their ids, so that rounding cannot swap two tokens' noise.
            tokens, order = top.indices.sort()
            logits = top.values.gather(1, order)
            offers = zip(logits.cpu().numpy(), tokens.cpu().numpy(), strict=True)
            for row in rows:
                for start, end in hidden[row][1]:
                    word = self._draw(texts[row][start:end], *next(offers), rngs[row])
                    edits[row].append((start, end - start, word))
        return [self._harmless(text, found) for text, found in zip(texts, edits, strict=True)]

    def _harmless(self, text: str, edits: list[Edit]) -> list[Edit]:
        """No edits, if they would spell a special token, as "s" does between "<" and ">"."""
        new = apply(text, edits)
        spelt = any(new.count(t) > text.count(t) for t in self.tokenizer.all_special_tokens)
        return [] if spelt else edits


def stock_nlpaug(model: str, rate: float, device: str = "auto") -> Any:
    """nlpaug's ContextualWordEmbsAug, with the two look-ups mended that transformers 5 broke."""
    try:
        from nlpaug.augmenter.word import ContextualWordEmbsAug
        from nlpaug.model.lang_models import Bert, Roberta
    except ImportError:
        raise InputError("The nlpaug back end needs the package: pip install nlpaug") from None
    for wrapper in (Bert, Roberta):
        wrapper.token2id = lambda self, token: self.tokenizer.convert_tokens_to_ids(token)
        wrapper.id2token = lambda self, i: self.tokenizer.convert_ids_to_tokens(i)
    load_masked_model(model)  # fetches safetensors weights, which nlpaug then finds
    with quiet_loading():
        return ContextualWordEmbsAug(model, aug_p=rate, device=str(choose_device(device)))


class NlpaugSubstituter:
    """The reference. It gets a text at a time, since nlpaug attends to a batch's padding."""

    def __init__(self, model: str, rate: float, device: str = "auto"):
        self.augmenter = stock_nlpaug(model, rate, device)
        self.tokenizer = self.augmenter.model.get_tokenizer()

    def _clean(self, text: str) -> str:
        for token in self.tokenizer.all_special_tokens:
            text = text.replace(token, " ")
        return " ".join(text.split())

    def __call__(self, texts: Sequence[str], seed: int) -> list[list[Edit]]:
        """For each text, one edit that replaces all of it."""
        edits: list[list[Edit]] = []
        state = random.getstate()
        with torch.random.fork_rng(devices=[]):
            for text in texts:
                random.seed(_seed(text, seed))
                torch.manual_seed(_seed(text, seed))
                new = self._clean("".join(self.augmenter.augment(self._clean(text))))
                edits.append([(0, len(text), new)] if new else [])
        random.setstate(state)
        return edits


def _seed(text: str, seed: int) -> int:
    return int(fingerprint([text, seed]), 16)


def load_masked_model(name: str) -> tuple[Any, Any]:
    """A masked language model's tokenizer, and the model."""
    from transformers import AutoModelForMaskedLM, AutoTokenizer

    def load(**where: bool) -> tuple[Any, Any]:
        model = AutoModelForMaskedLM.from_pretrained(place_of(name), use_safetensors=True, **where)
        return AutoTokenizer.from_pretrained(place_of(name), **where), model.eval()

    try:
        return local_first(load, lambda loaded: loaded[0])
    except OSError as error:
        raise InputError(
            f"Could not load the augmenter {name!r}. Connect to huggingface.co once to get it."
        ) from error


def _prediction_head(lm: Any) -> Any:
    if lm.config.model_type == "distilbert":
        parts = lm.vocab_transform, lm.activation, lm.vocab_layer_norm, lm.vocab_projector
        return torch.nn.Sequential(*parts)
    return lm.lm_head if lm.config.model_type == "roberta" else lm.cls
