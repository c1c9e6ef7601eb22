"""What every estimator of texts shares: scikit-learn's manners, and care for real-life input."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin, TransformerMixin
from sklearn.metrics import pairwise_distances_argmin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from mist import saving
from mist.encoder import MOST_TOKENS, encode, load_model
from mist.errors import CollapseWarning, InputError, check_count
from mist.keywords import keywords
from mist.runtime.devices import choose_device
from mist.settings import SMALL_MODEL

MOST_TEXTS = 1_000_000
EXAMPLES = 5


def distinct_texts(texts: Iterable[Any]) -> tuple[list[str], np.ndarray]:
    """The distinct texts, and each row's place among them, which is -1 for a blank row."""
    if isinstance(texts, str | bytes | Path) or not isinstance(texts, Iterable):
        raise InputError(f"Give a list of texts, not a single {type(texts).__name__}.")
    if getattr(texts, "ndim", 1) > 1:
        table = np.asarray(texts)
        if table.shape[1:] != (1,):
            raise InputError(f'Give one column of texts, such as table["text"], not {table.shape}.')
        texts = table[:, 0]
    rows = list(texts)
    if len(rows) > MOST_TEXTS:
        raise InputError(
            f"{len(rows):,} texts are over the limit of {MOST_TEXTS:,}. "
            "Fit on a sample, then predict the rest in parts."
        )
    places: dict[str, int] = {}
    index = np.full(len(rows), -1)
    for i, row in enumerate(rows):
        if not pd.api.types.is_scalar(row):
            raise InputError(f"Row {i} is a {type(row).__name__}. Give one text for each row.")
        text = row.decode("utf-8", "replace") if isinstance(row, bytes) else str(row)
        # Half of an emoji, as a cut-off export leaves it, would stop the tokenizer.
        if not pd.isna(row) and (text := text.encode("utf-8", "replace").decode().strip()):
            index[i] = places.setdefault(text, len(places))
    return list(places), index


def spread(values: np.ndarray, index: np.ndarray, blank: int) -> np.ndarray:
    """From a value for each distinct text to a value for each row."""
    if np.array_equal(index, np.arange(len(values))):
        return values
    rows = np.full((len(index), *values.shape[1:]), blank, dtype=values.dtype)
    rows[index >= 0] = values[index[index >= 0]]
    return rows


class TextClusterer(ClusterMixin, TransformerMixin, BaseEstimator, ABC):
    """Clusters the distinct texts, so duplicates agree. A blank text gets cluster -1.

    Attributes:
        labels_: each row's cluster.
        n_clusters_: the number of clusters, given or chosen.
        clusters_: a table with each cluster's size, keywords and typical texts.
        embedding_: each row's sentence vector, zero for a blank row.
        cluster_centers_: each cluster's centre among those vectors.
        n_blank_: how many rows were blank.
        n_truncated_: how many were cut at the token limit.
    """

    cluster_centers_: np.ndarray

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        model: str | None = None,
        device: str = "auto",
        random_state: Any = 0,
    ):
        self.n_clusters = n_clusters
        self.model = model
        self.device = device
        self.random_state = random_state

    def _choose_encoder(self) -> dict[str, Any]:
        """Check the parameters, and say which encoder they call for."""
        return {"model": str(self.model or SMALL_MODEL), "max_tokens": MOST_TOKENS}

    def _load(self, encoder: dict[str, Any]) -> None:
        """A saved model keeps `encoder`, so that a later change of a default cannot touch it."""
        local = Path(encoder["model"])
        self._recipe = encoder | ({"model": str(local.resolve())} if local.is_dir() else {})
        self._model = load_model(encoder["model"], self.device)
        self._max_tokens = min(encoder["max_tokens"], self._model.max_seq_length)

    @abstractmethod
    def _fit(self, texts: list[str], seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Set `cluster_centers_`, and return the distinct texts' vectors and clusters."""

    def _encode(self, texts: list[str]) -> np.ndarray:
        return encode(self._model, texts, self._max_tokens)

    def _assign(self, texts: list[str]) -> np.ndarray:
        return self._nearest_centre(self._encode(texts))

    def _nearest_centre(self, vectors: np.ndarray) -> np.ndarray:
        return pairwise_distances_argmin(vectors, self.cluster_centers_)

    def _state(self) -> dict[str, np.ndarray]:
        """What `predict` needs besides the centres and the pretrained model."""
        return {}

    def _restore(self, state: dict[str, np.ndarray]) -> None:
        """Take back what `_state` gave."""

    def fit(self, X: Iterable[Any], y: Any = None) -> Self:
        """Cluster a list, array or Series of texts. `y` is never read."""
        texts, index = distinct_texts(X)
        self._check(len(texts))
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        if not 0 <= seed < 2**32:
            raise InputError(f"The seed must be from 0 to {2**32 - 1}, not {seed}.")
        self._load(self._choose_encoder())
        self.n_blank_, self.n_truncated_ = self._count_and_warn(texts, index)
        vectors, clusters = self._fit(texts, int(seed))
        self.n_clusters_ = len(self.cluster_centers_)
        self.labels_ = spread(clusters.astype(np.int64), index, -1)
        self.clusters_ = self._describe(texts, vectors, clusters)
        self.embedding_ = spread(vectors, index, 0)
        if empty := int((self.clusters_["size"] == 0).sum()):
            warnings.warn(
                f"{empty} of {self.n_clusters_} clusters are empty: the vectors have collapsed, "
                "or the model cannot tell the texts apart. Ask for fewer clusters or steps.",
                CollapseWarning,
                stacklevel=2,
            )
        return self

    def predict(self, X: Iterable[Any]) -> np.ndarray:
        """The cluster of each text, which may be new."""
        check_is_fitted(self, "labels_")
        texts, index = distinct_texts(X)
        self._count_and_warn(texts, index)
        return spread(self._assign(texts) if texts else index[:0], index, -1).astype(np.int64)

    def transform(self, X: Iterable[Any]) -> np.ndarray:
        """The sentence vector of each text: (N, d)."""
        check_is_fitted(self, "labels_")
        texts, index = distinct_texts(X)
        return spread(self._encode(texts) if texts else self.cluster_centers_[:0], index, 0)

    def fit_transform(self, X: Iterable[Any], y: Any = None) -> np.ndarray:
        """Fit, and return `embedding_`."""
        return self.fit(X).embedding_

    def save(self, folder: str | Path) -> None:
        """Write the fitted model to a folder, as versioned JSON and safetensors."""
        check_is_fitted(self, "labels_")
        saving.save(self, folder)

    @classmethod
    def load(cls, folder: str | Path, device: str = "auto") -> Self:
        """Read what `save` wrote. It predicts as the saved model did."""
        return saving.load(folder, device, cls)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _check(self, n_texts: int) -> None:
        choose_device(self.device)
        if n_texts < 2:
            raise InputError(f"Clustering needs at least 2 distinct texts, and got {n_texts}.")
        if self.n_clusters != "auto":
            check_count('n_clusters, unless it is "auto",', self.n_clusters, 2)
            if int(self.n_clusters) > n_texts:
                raise InputError(
                    f"Cannot make {self.n_clusters} clusters from {n_texts} distinct texts. "
                    f"Ask for {n_texts} or fewer."
                )

    def _count_and_warn(self, texts: list[str], index: np.ndarray) -> tuple[int, int]:
        limit, cut = self._max_tokens, np.zeros(len(texts), bool)
        for start in range(0, len(texts), 4096):
            part = slice(start, start + 4096)
            found = self._model.tokenizer(texts[part], truncation=True, max_length=limit + 1)
            cut[part] = [len(ids) > limit for ids in found["input_ids"]]
        counts = int((index < 0).sum()), int(cut[index[index >= 0]].sum())
        fates = "blank: cluster -1", f"cut at the limit of {limit} tokens"
        for count, fate in zip(counts, fates, strict=True):
            if count:
                verb = "is" if count == 1 else "are"
                warnings.warn(f"{count:,} of {len(index):,} texts {verb} {fate}.", stacklevel=3)
        return counts

    def _describe(self, texts: list[str], vectors: np.ndarray, clusters: np.ndarray) -> Any:
        examples = []
        for cluster, centre in enumerate(self.cluster_centers_):
            members = np.flatnonzero(clusters == cluster)
            nearest = np.argsort(np.linalg.norm(vectors[members] - centre, axis=1), kind="stable")
            examples.append([texts[i] for i in members[nearest[:EXAMPLES]]])
        columns = {
            "size": np.bincount(self.labels_[self.labels_ >= 0], minlength=self.n_clusters_),
            "keywords": keywords(texts, clusters, self.n_clusters_),
            "examples": examples,
        }
        return pd.DataFrame(columns).rename_axis("cluster")
