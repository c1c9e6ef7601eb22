"""A sentence encoder whose top layers train, and whose frozen layers run once for each text."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from sklearn.preprocessing import normalize
from torch import Tensor, nn

from mist.errors import InputError, warn
from mist.fast.packing import Layout, Packed, send
from mist.fast.transformer import PackedTransformer
from mist.inputs import pretrained
from mist.inputs.pretrained import in_parts, is_packed, is_static, load_model
from mist.runtime.devices import explain_memory
from mist.runtime.progress import progress
from mist.settings import SMALL_MODEL

MOST_TOKENS = 128  # that are read at once, where nothing is trained
PART = 10_000_000  # characters, about, are split into pieces at a time


class View(NamedTuple):
    """One view of a batch of N texts, which have T tokens in all."""

    sentences: Tensor  # g(x): (N, d)
    tokens: Tensor  # f_i(x): (T, d)
    owners: Tensor  # (T,): the text, from 0 to N - 1, that each token is part of


class Encoder(nn.Module):
    """Token vectors f_i(x) and their mean g(x), both multiplied by the constant `scale`.

    `layers` is the number of top layers that train. None trains all, and the embeddings too.
    """

    scale: Tensor

    def __init__(self, model: Any, layers: int | None = 1, max_tokens: int = 32):
        super().__init__()
        if is_static(model):
            raise InputError(
                "A static model has no layers to train. Use it with AutoCluster or EncoderKMeans."
            )
        self.tokenizer, self.device = model.tokenizer, model.device
        self.prompt = pretrained.prompt_of(model)
        self.net = PackedTransformer(model[0].auto_model)
        if not pretrained.is_plain(model):
            warn(
                "This model has a pooling or a Dense layer of its own, which is replaced here by "
                "the mean of its token vectors. AutoCluster and EncoderKMeans use it as it is."
            )
        depth = len(self.net.layers)
        if layers is not None and not 0 <= layers <= depth:
            raise InputError(f"layers is {layers}, but this model has {depth}. None trains all.")
        self.layers = layers
        self.frozen = 0 if layers is None else depth - layers
        self.max_tokens = min(max_tokens, self.net.model.config.max_position_embeddings - 2)
        self.register_buffer("scale", torch.ones((), device=self.device))
        self.net.requires_grad_(False)
        for name, weights in self.net.model.named_parameters():
            weights.requires_grad_(layers is None and not name.startswith("pooler"))
        for block in self.net.blocks[self.frozen :]:
            block.requires_grad_(True)

    def learned(self) -> dict[str, Tensor]:
        """All that training changes, under names that are ours and so stay as they are."""
        model, found = self.net.model, {"scale": self.scale}
        modules = {"embeddings": model.embeddings}
        if self.net.kind == "mpnet":
            modules["relative"] = model.encoder.relative_attention_bias
        for i, layer in enumerate(self.net.layers):
            modules |= {f"{i}.{part}": module for part, module in layer._asdict().items()}
        for prefix, module in modules.items():
            weights = module.named_parameters(prefix)
            found |= {name: p.data for name, p in weights if p.requires_grad}
        return found

    def tokenize(self, texts: Sequence[str]) -> Packed:
        """Token ids, with the special tokens, cut at `max_tokens`."""
        ids: list[list[int]] = []
        for part in in_parts(texts, self.prompt):
            ids += self.tokenizer(part, truncation=True, max_length=self.max_tokens)["input_ids"]
        return Packed.from_ids(ids, self.device)

    @torch.no_grad()
    def prepare(self, texts: Sequence[str]) -> Packed:
        """All that training never changes: the states that enter the lowest trainable layer."""
        ids = self.tokenize(texts)
        if self.layers is None:
            return ids
        states = torch.empty(len(ids.values), self.net.model.config.hidden_size, device=self.device)
        for rows in progress(list(ids.chunks()), "Frozen layers"):
            layout, index = Layout(ids.lengths[rows], self.device), ids.index(rows)
            states[index] = self.net(ids.values[index], layout, slice(self.frozen))
        return Packed(states, ids.lengths)

    def forward(
        self, views: Sequence[Packed], rows: np.ndarray, dropout: bool = False
    ) -> list[View]:
        """Encode these rows of each prepared view, all in one pass."""
        parts = [view.take(rows) for view in views]
        lengths = np.concatenate([part.lengths for part in parts])
        order = np.argsort(lengths, kind="stable")  # Texts of one length then share a block.
        batch = Packed(torch.cat([part.values for part in parts]), lengths).take(order)
        layout = Layout(batch.lengths, self.device)
        x = self.net(batch.values, layout, slice(self.frozen, None), dropout).float() * self.scale

        back = np.argsort(order)
        sentences = layout.mean(x).index_select(0, send(back, self.device)).split(len(rows))
        tokens = Packed(x, batch.lengths).take(back).values.split([len(p.values) for p in parts])
        owners = [send(np.repeat(np.arange(len(rows)), p.lengths), self.device) for p in parts]
        return [View(*view) for view in zip(sentences, tokens, owners, strict=True)]

    @torch.no_grad()
    def vectors(self, packed: Packed) -> np.ndarray:
        """g(x) in fp32 for every text, from its token ids or its prepared states: (N, d)."""
        span = slice(None) if packed.values.dim() == 1 else slice(self.frozen, None)
        found = np.empty((len(packed.lengths), self.net.model.config.hidden_size), np.float32)
        for rows in progress(list(packed.chunks()), "Encoding"):
            layout = Layout(packed.lengths[rows], self.device)
            x = self.net(packed.take(rows).values, layout, span)
            found[rows] = (layout.mean(x) * self.scale).cpu().numpy()
        return found


def encode(model: Any, texts: Sequence[str], max_tokens: int) -> np.ndarray:
    """The sentence vectors of any loaded SentenceTransformer, untrained and of length one."""
    with explain_memory():
        if is_packed(model):
            encoder = Encoder(model, 0, max_tokens)
            return normalize(encoder.vectors(encoder.tokenize(texts)), copy=False)
        if is_static(model):
            model.tokenizer.enable_truncation(max_tokens)
        else:
            model.max_seq_length = min(max_tokens, model.max_seq_length)
        options = {"normalize_embeddings": True, "show_progress_bar": False}
        parts = progress(list(in_parts(texts)), "Encoding")
        return np.concatenate([model.encode(part, **options) for part in parts])


def encode_whole(model: Any, texts: Sequence[str], max_tokens: int) -> np.ndarray:
    """As `encode`, but a longer text gets the mean direction of its pieces."""
    found = []
    for rows in np.array_split(np.arange(len(texts)), sum(map(len, texts)) // PART + 1):
        split = pretrained.pieces(model, [texts[row] for row in rows], max_tokens)
        vectors = encode(model, [piece for own in split for piece in own], max_tokens)
        if len(vectors) > len(split):
            starts = np.cumsum([0, *map(len, split[:-1])])
            vectors = normalize(np.add.reduceat(vectors, starts))
        found.append(vectors)
    return found[0] if len(found) == 1 else np.concatenate(found)


def embed(
    texts: Sequence[str],
    model: Any = SMALL_MODEL,
    device: str = "auto",
    max_tokens: int = MOST_TOKENS,
    prompt: str | None = None,
) -> np.ndarray:
    """Load `model` and give each text its sentence vector, of length one: (N, d)."""
    return encode(load_model(model, device, prompt), texts, max_tokens)
