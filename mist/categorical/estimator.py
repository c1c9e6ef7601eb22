"""The paper's method as a scikit-learn estimator."""

import os
import warnings
from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin
from sklearn.utils.validation import check_is_fitted

from mist.categorical.features import Codes, Kinds, Numbers, Words, as_table, column_kinds, texts_of
from mist.categorical.glove import check_size, find_glove
from mist.categorical.lookup import Match, match, vectors_for
from mist.categorical.tsne import fit_tsne, make_tsne
from mist.errors import InputError, check_choice, check_count

Texts = dict[Hashable, list[str]]


class NoVectorWarning(UserWarning):
    """Some values have no vector, so their rows were dropped or filled in."""


class ContextAwareClustering(ClusterMixin, BaseEstimator):
    """Cluster the rows of a table by what its words mean: word vectors, t-SNE, k-means.

    Args:
        n_clusters: the number of clusters.
        kinds: by column name, "word", "code" (one-hot), "number", or a codebook such as
            `{1: "English", 2: "Spanish"}` that turns codes into words. Otherwise text is words,
            booleans and pandas categories that are not text are codes, and the rest are numbers.
        glove_dim: the size of GloVe 6B, which is 50, 100, 200 or 300.
        vectors: in place of GloVe 6B, a file in its format or a mapping from word to vector.
        encoder: in place of GloVe 6B, the name of a sentence-transformers model.
        device: where that model runs.
        unknown: "keep" splits a value that has no vector, and gives the column's mean to one that
            still has none. "drop" leaves its row out, as the paper does, and labels it -1.
        scale: bring word vectors to the length of one-hot ones, and standardise numbers.
        tsne_dims: 2 to 11, or None to run k-means on the features themselves.
        perplexity: t-SNE's. By default min(30, (rows − 1) / 3).
        learning_rate: t-SNE's. By default rows / 48.
        random_state: seeds t-SNE and k-means.

    Attributes:
        labels_: a Series of clusters, with the table's own index and order.
        features_: the kept rows before t-SNE.
        embedding_: the kept rows as k-means saw them.
        kinds_: the kind that each column was given.
        lookup_: for each value of each word column, how it was found, and as which words.
        dropped_: the index of the rows that were left out.
        notes_: sentences that say what was folded, split, filled in or dropped.
        variance_shares_: each column's share of the features' variance.
        tsne_: the fitted scikit-learn model, or None without t-SNE.
        kmeans_: the fitted scikit-learn model.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        kinds: Kinds | None = None,
        glove_dim: int = 50,
        vectors: str | os.PathLike[str] | Mapping[str, Any] | None = None,
        encoder: str | None = None,
        device: str = "auto",
        unknown: str = "keep",
        scale: bool = True,
        tsne_dims: int | None = 2,
        perplexity: float | None = None,
        learning_rate: float | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.kinds = kinds
        self.glove_dim = glove_dim
        self.vectors = vectors
        self.encoder = encoder
        self.device = device
        self.unknown = unknown
        self.scale = scale
        self.tsne_dims = tsne_dims
        self.perplexity = perplexity
        self.learning_rate = learning_rate
        self.random_state = random_state

    def fit(self, X: Any, y: None = None) -> Self:
        """Cluster the rows of `X`, a DataFrame or anything that makes one. `y` is ignored."""
        table = as_table(X)
        self._check_settings(len(table))
        self.kinds_ = column_kinds(table, self.kinds or {})
        self._columns: dict[Hashable, Any] = {
            name: Codes.fit(table[name]) if kind == "code" else Numbers.fit(table[name], self.scale)
            for name, kind in self.kinds_.items()
            if kind != "word"
        }
        texts, matches, vectors = self._look_up(table)
        for name, column in texts.items():
            _check_known(name, column, vectors)
            self._columns[name] = Words.fit(column, vectors, self.scale)
        kept = self._kept(len(table), texts, vectors)
        blocks = {name: b[kept] for name, b in self._encode(table, texts, vectors).items()}
        features = np.hstack(list(blocks.values()))  # (kept rows, all columns' widths)
        twins = pd.util.hash_pandas_object(pd.DataFrame(features), index=False).to_numpy()
        self._check_distinct(len(np.unique(twins)), int((~kept).sum()))

        points, self.tsne_ = features, self._make_tsne(len(features))
        if self.tsne_ is not None:
            # t-SNE scatters identical rows a little, and k-means could cut between them.
            mapped = pd.DataFrame(fit_tsne(self.tsne_, features))
            points = mapped.groupby(twins).transform("mean").to_numpy()
        self.kmeans_ = KMeans(self.n_clusters, n_init=10, random_state=self.random_state)
        self.labels_ = _labels(table, kept, self.kmeans_.fit_predict(points))

        self.features_ = pd.DataFrame(features, index=table.index[kept])
        self.embedding_ = pd.DataFrame(points, index=table.index[kept])
        variances = pd.Series({name: block.var(axis=0).sum() for name, block in blocks.items()})
        self.variance_shares_ = variances / (variances.sum() or 1)
        self.dropped_ = table.index[~kept]
        self.lookup_ = _lookup_table(texts, matches)
        self.notes_ = self._report(table, self.lookup_, kept)
        return self

    def fit_predict(self, X: Any, y: None = None) -> pd.Series:
        """`fit`, then `labels_`."""
        return self.fit(X).labels_

    def predict(self, X: Any) -> pd.Series:
        """Clusters for new rows: that of the nearest centre, or after t-SNE of the nearest row.

        t-SNE has no way to place a new point on its map.
        """
        check_is_fitted(self, "labels_")
        table = as_table(X)
        if absent := [name for name in self.kinds_ if name not in table.columns]:
            raise InputError(
                f"The table lacks the columns {absent}. Give those that fit was given."
            )
        texts, matches, vectors = self._look_up(table)
        kept = self._kept(len(table), texts, vectors)
        features = np.hstack(list(self._encode(table, texts, vectors).values()))
        if self.tsne_ is None:
            clusters = self.kmeans_.predict(features)
        else:
            nearest = pairwise_distances_argmin(features, self.features_.to_numpy())
            clusters = self.kmeans_.labels_[nearest]
        self._report(table, _lookup_table(texts, matches), kept)
        return _labels(table, kept, clusters[kept])

    def _check_settings(self, rows: int) -> None:
        """Fail before GloVe is read, and so before it is downloaded."""
        check_count("n_clusters", self.n_clusters, 1)
        check_choice("value of unknown", self.unknown, ("keep", "drop"))
        check_size(self.glove_dim)
        if self.vectors is not None and self.encoder is not None:
            raise InputError("Give vectors or encoder, not both.")
        if not isinstance(self.vectors, str | os.PathLike | Mapping | None):
            raise InputError("vectors must be a file's path, or a mapping from word to vector.")
        self._check_distinct(rows, 0)
        self._make_tsne(rows)

    def _check_distinct(self, distinct: int, dropped: int) -> None:
        if self.n_clusters > distinct:
            cure = f", or set unknown='keep' to have {dropped} dropped rows back" if dropped else ""
            raise InputError(
                f"n_clusters is {self.n_clusters}, but no more than {distinct} of the rows can be "
                f"told apart. Ask for fewer clusters{cure}."
            )

    def _make_tsne(self, rows: int) -> Any:
        if self.tsne_dims is None:
            return None
        return make_tsne(
            rows, self.tsne_dims, self.perplexity, self.learning_rate, self.random_state
        )

    def _look_up(self, table: pd.DataFrame) -> tuple[Texts, dict[str, Match], dict[str, Any]]:
        """The word columns as text, how each value was found, and the vector of each that was."""
        texts = {
            name: texts_of(table[name], (self.kinds or {}).get(name))
            for name, kind in self.kinds_.items()
            if kind == "word"
        }
        values = sorted({text for column in texts.values() for text in column} - {""})
        if not values:
            return texts, {}, {}
        if self.encoder is not None:
            from mist.encoder import embed  # torch takes seconds to import

            vectors = dict(zip(values, embed(values, self.encoder, self.device), strict=True))
            return texts, {value: Match("as written", (value,)) for value in values}, vectors
        words = self.vectors
        if not isinstance(words, Mapping):
            path = find_glove(self.glove_dim) if words is None else words
            words = vectors_for(values, path, self.glove_dim)
        ranks = {word: rank for rank, word in enumerate(words)}
        matches = {value: match(value, ranks, repair=self.unknown == "keep") for value in values}
        used = _checked({word: words[word] for found in matches.values() for word in found.words})
        vectors = {
            value: np.mean([used[word] for word in found.words], axis=0)
            for value, found in matches.items()
            if found.words
        }
        return texts, matches, vectors

    def _kept(self, rows: int, texts: Texts, vectors: Mapping[str, Any]) -> np.ndarray:
        kept = np.ones(rows, dtype=bool)
        if self.unknown == "drop":
            for column in texts.values():
                kept &= [text in vectors for text in column]
        return kept

    def _encode(
        self, table: pd.DataFrame, texts: Texts, vectors: Mapping[str, Any]
    ) -> dict[Hashable, np.ndarray]:
        return {
            name: self._columns[name].encode(texts[name], vectors)
            if name in texts
            else self._columns[name].encode(table[name])
            for name in self.kinds_
        }

    def _report(self, table: pd.DataFrame, lookup: pd.DataFrame, kept: np.ndarray) -> list[str]:
        """Say what was done to the values, and warn where some had nothing to go by."""
        fate = "given the column's mean" if self.unknown == "keep" else "dropped"
        done = {
            "folded": "found in lower case or without accents",
            "split": "split into words, which were averaged",
            "partly known": "split, with the unknown pieces ignored",
            "no vector": f"with no vector, {fate}",
            "empty": f"left empty, {fate}",
        }
        notes, losses = [], []
        for (name, outcome), group in lookup.groupby(["column", "outcome"], sort=False):
            if outcome in done:
                examples = "" if outcome == "empty" else f" ({_some(group['value'])})"
                rows = _rows(group["rows"].sum())
                notes.append(f"Column {name!r}: {rows} {done[outcome]}{examples}.")
                losses += notes[-1:] if outcome in ("no vector", "empty") else []
        for name, kind in self.kinds_.items():
            if kind == "number" and (empty := table[name].isna().sum()):
                notes.append(
                    f"Column {name!r}: {_rows(empty)} left empty, given the column's mean."
                )
        if not kept.all():
            notes.append(f"{_rows((~kept).sum())} labelled -1: {_some(table.index[~kept])}.")
            losses += notes[-1:]
        if losses:
            warnings.warn(" ".join(losses), NoVectorWarning, stacklevel=3)
        return notes


def _check_known(name: Hashable, texts: list[str], vectors: Mapping[str, Any]) -> None:
    if not any(text in vectors for text in texts):
        raise InputError(
            f"No value of column {name!r} has a vector ({_some(dict.fromkeys(texts))}). Drop the "
            f"column, make it one-hot with kinds={{{name!r}: 'code'}}, or name a sentence encoder."
        )


def _checked(vectors: Mapping[str, Any]) -> dict[str, np.ndarray]:
    arrays = {word: np.asarray(vector, dtype=float) for word, vector in vectors.items()}
    shape = next((array.shape for array in arrays.values()), None)
    for word, array in arrays.items():
        if array.ndim != 1 or array.shape != shape or not np.isfinite(array).all():
            raise InputError(f"Give {word!r} a list of finite numbers as long as the other words'.")
    return arrays


def _labels(table: pd.DataFrame, kept: np.ndarray, clusters: np.ndarray) -> pd.Series:
    labels = np.full(len(table), -1)
    labels[kept] = clusters
    return pd.Series(labels, index=table.index, name="cluster")


def _lookup_table(texts: Texts, matches: Mapping[str, Match]) -> pd.DataFrame:
    rows = []
    for name, column in texts.items():
        for value, count in Counter(column).items():
            found = matches.get(value, Match("empty"))
            rows.append((name, value, count, found.outcome, " + ".join(found.words)))
    return pd.DataFrame(rows, columns=["column", "value", "rows", "outcome", "words"])


def _rows(count: int) -> str:
    return f"{count:,} row{'' if count == 1 else 's'}"


def _some(values: Any) -> str:
    shown = list(values)
    more = f" and {len(shown) - 4:,} more" if len(shown) > 4 else ""
    return ", ".join(map(repr, shown[:4])) + more
