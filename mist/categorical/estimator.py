"""A scikit-learn estimator for tables: latent classes, or the paper's steps."""

import os
from collections.abc import Hashable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances, pairwise_distances_argmin, silhouette_score
from sklearn.utils.validation import check_is_fitted

from mist.categorical import describing, saving
from mist.categorical.classes import Classes
from mist.categorical.features import (
    MAX_CODES,
    Codes,
    Kinds,
    Numbers,
    Words,
    as_table,
    check_columns,
    column_kinds,
    texts_of,
)
from mist.categorical.glove import check_size
from mist.categorical.lookup import Match, look_up
from mist.categorical.notes import lookup_table, report, some
from mist.categorical.tsne import fit_tsne, make_tsne
from mist.errors import InputError, check_choice, check_count, check_number

MOST_CLUSTERS, SAMPLE = 15, 2000  # of the search for k
SHUFFLES = 19  # copies of a table, against which its clusters are tested
WORD_VARIANCE = 2  # of a column of words, where latent classes start. A number's is 1.
VECTORS_CHECKED = 5  # of the fit's, whenever new values are looked up
MOST_FEATURES = 100_000_000  # numbers, over all rows

Texts = dict[Hashable, list[str]]


@dataclass(eq=False, repr=False)
class ContextAwareClustering(ClusterMixin, BaseEstimator):
    """Cluster the rows of a table by its codes, its numbers and what its words mean.

    Args:
        n_clusters: the number of clusters, or "auto" for the best silhouette from 2 to 15.
        method: "classes" fits latent classes, starting from k-means. "kmeans" stops at k-means,
            takes all text as words, and caps no number. `tsne_dims` implies "kmeans".
        kinds: by column name, "word", "code" (one-hot), "number", or a codebook such as
            `{1: "English", 2: "Spanish"}` that turns codes into words. Otherwise text with many or
            rare values is words. Other text, booleans and pandas categories are codes.
        weights: by column name. A column of weight 2 counts as two copies of it. The default is 1.
        glove_dim: the size of GloVe 6B, which is 50, 100, 200 or 300.
        vectors: in place of GloVe 6B, a file in its format or a mapping from word to vector.
        encoder: in place of GloVe 6B, the name of a sentence-transformers model.
        device: where that model runs.
        unknown: "keep" splits a value that has no vector, and gives the column's mean to one that
            still has none. "drop" leaves its row out, as the paper does, and labels it -1.
        scale: bring word vectors to about the size of one-hot ones, and standardise numbers.
        tsne_dims: 2 to 11, to run t-SNE before k-means, as the paper does.
        perplexity: t-SNE's. By default min(30, (rows − 1) / 3).
        learning_rate: t-SNE's. By default rows / 48.
        random_state: seeds t-SNE and k-means.

    Attributes:
        labels_: a Series of clusters, with the table's own index and order.
        n_clusters_: the number of clusters.
        silhouettes_: with "auto", the mean silhouette of each number that was tried.
        profile_: for each cluster and column, what sets the cluster apart, strongest first.
        names_: a name for each cluster.
        separation_: how well each column alone tells the clusters, from 0 (by luck) to 1.
        features_: the kept rows before t-SNE.
        embedding_: the kept rows as k-means saw them.
        kinds_: the kind that each column was given.
        lookup_: for each value of each word column, how it was found, and as which words.
        dropped_: the index of the rows that were left out.
        notes_: sentences that say what was folded, split, filled in or dropped.
        variance_shares_: each column's share of the features' variance.
        tsne_: the fitted scikit-learn model, or None without t-SNE.
        kmeans_: the fitted scikit-learn model, from which latent classes start.

    Example:
        >>> table = {"member": ["yes", "Y", "no", "no"], "spend": [90, 80, 10, 15]}
        >>> model = ContextAwareClustering(2, random_state=0).fit(table)
        >>> sorted(model.names_)
        ['high spend; member: yes', 'low spend; member: no']
    """

    n_clusters: int | str = 8
    _: KW_ONLY
    method: str = "classes"
    kinds: Kinds | None = None
    weights: Mapping[Any, float] | None = None
    glove_dim: int = 50
    vectors: str | os.PathLike[str] | Mapping[str, Any] | None = None
    encoder: str | None = None
    device: str = "auto"
    unknown: str = "keep"
    scale: bool = True
    tsne_dims: int | None = None
    perplexity: float | None = None
    learning_rate: float | None = None
    random_state: Any = None

    def fit(self, X: Any, y: None = None) -> Self:
        """Cluster the rows of `X`, a DataFrame or anything that makes one. `y` is ignored."""
        table = as_table(X)
        self._check_settings(table)
        self.notation_: dict[str, Any] = {}  # how a file wrote its numbers, which `mist table` sets
        texts, matches, recoded = self._fit_columns(table)
        blocks, kept = self._encode(table, texts, self._vectors)
        features = np.hstack(list(blocks.values()))[kept]  # (kept rows, all columns' widths)
        twins = pd.util.hash_pandas_object(pd.DataFrame(features), index=False).to_numpy()
        distinct = np.sort(np.unique(twins, return_index=True)[1])
        self._check_distinct(len(distinct), int((~kept).sum()))

        points, self.tsne_ = features, self._make_tsne(len(features))
        if self.tsne_ is not None:
            # t-SNE scatters identical rows a little, and k-means could cut between them.
            mapped = pd.DataFrame(fit_tsne(self.tsne_, features))
            points = mapped.groupby(twins).transform("mean").to_numpy()
        self.n_clusters_ = self._choose_k(features, points, distinct)
        self.kmeans_, rule, clusters, _ = self._cluster(points, self.n_clusters_, starts=10)
        self.labels_ = _labels(table, kept, clusters)
        if self.tsne_ is None:
            self._anchors = rule, np.arange(self.n_clusters_)
        else:
            self._anchors = features[distinct], clusters[distinct]

        self.features_ = pd.DataFrame(features, index=table.index[kept])
        self.embedding_ = pd.DataFrame(points, index=table.index[kept])
        variances = pd.Series({name: b[kept].var(axis=0).sum() for name, b in blocks.items()})
        self.variance_shares_ = variances / (variances.sum() or 1)
        parted = {name: describing.separation(b[kept], clusters) for name, b in blocks.items()}
        self.separation_ = pd.Series(parted)
        self.dropped_ = table.index[~kept]
        self.lookup_ = lookup_table(texts, matches)
        self.notes_ = recoded + report(table, self._columns, self.lookup_, kept, self.unknown)
        self.profile_ = describing.profile(table, self._columns, texts, self.labels_.to_numpy())
        return self

    @property
    def names_(self) -> pd.Series:
        check_is_fitted(self, "labels_")
        return describing.names(self.profile_, self.kinds_, self.n_clusters_)

    def beats_shuffled(self) -> bool:
        """Whether the table clusters clearly better than copies with each column shuffled alone.

        If not, no two columns go together. It takes a sample of rows, and leaves out t-SNE.
        """
        rng, places = np.random.default_rng(0), self._classes().places
        rows = rng.permutation(len(self.features_))[:SAMPLE]
        features = self.features_.to_numpy()[rows]
        fits = []
        for _ in range(1 + SHUFFLES):
            k = min(self.n_clusters_, len(np.unique(features, axis=0)))
            fits.append(self._cluster(features, k, starts=3)[-1])
            for place in np.unique(places):
                features[:, places == place] = rng.permutation(features[:, places == place])
        # Luck beats the best copy once in twenty, and seldom by as much as that leads the third.
        third, _, best = sorted(fits[1:])[-3:]
        return bool(fits[0] - best > best - third + 1e-9)

    def predict(self, X: Any) -> pd.Series:
        """Clusters for new rows: the likeliest class, or that of the nearest centre.

        t-SNE has no way to place a new point on its map, so after it the nearest row decides.
        """
        check_is_fitted(self, "labels_")
        table = as_table(X)
        if absent := [name for name in self.kinds_ if name not in table.columns]:
            raise InputError(f"The table lacks the columns {absent}. Give those of the fit.")
        texts, matches, vectors = self._look_up(table, self._vectors)
        blocks, kept = self._encode(table, texts, vectors)
        anchors, clusters = self._anchors
        features = np.hstack(list(blocks.values()))
        if self._latent:
            nearest = self._classes().scores(features, anchors).argmax(axis=1)
        else:
            nearest = pairwise_distances_argmin(features, anchors)
        report(table, self._columns, lookup_table(texts, matches), kept, self.unknown)
        return _labels(table, kept, clusters[nearest][kept])

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Keep what `predict` needs, in a folder that `mist.load` and `mist predict` open."""
        check_is_fitted(self, "labels_")
        saving.save(self, folder)

    @classmethod
    def load(
        cls, folder: str | os.PathLike[str], device: str = "auto", model: str | None = None
    ) -> Self:
        """A saved estimator. `model` is the new place of its encoder or its file of vectors."""
        return saving.load(cls, folder, device, model)

    @property
    def _latent(self) -> bool:
        return self.method == "classes" and self.tsne_dims is None

    def _fit_columns(self, table: pd.DataFrame) -> tuple[Texts, dict[str, Match], list[str]]:
        """Settle each column's kind and encoding. Returns the words, their matches, and notes."""
        self.kinds_ = column_kinds(table, self.kinds or {}, all_words=not self._latent)
        texts, matches, self._vectors = self._look_up(table, {})
        notes, least = [], 0.5 if self._latent and self.unknown == "keep" else 0
        for name, column in list(texts.items()):
            known = np.mean([text in self._vectors for text in column if text])
            repeated = len(set(column)) <= min(MAX_CODES, len(column) / 2)
            if known == 0 or (known < least and repeated):
                self.kinds_[name] = "code"
                unknown = some(dict.fromkeys(t for t in texts.pop(name) if t not in self._vectors))
                notes.append(f"Column {name!r} is taken as codes: no vector for {unknown}.")
        self._columns: dict[Hashable, Any] = {}
        variance = WORD_VARIANCE if self._latent else None
        for name, kind in self.kinds_.items():
            if kind == "word":
                self._columns[name] = Words.fit(texts[name], self._vectors, self.scale, variance)
            elif kind == "code":
                self._columns[name] = Codes.fit(table[name])
            else:
                self._columns[name] = Numbers.fit(table[name], self.scale, cap=self._latent)
        return texts, matches, notes

    def _classes(self) -> Classes:
        widths = [np.size(self._columns[name].mean) for name in self.kinds_]
        weights = [float((self.weights or {}).get(name, 1)) for name in self.kinds_]
        by_column = list(self.kinds_.values()), weights, list(range(len(widths)))
        return Classes(*(np.repeat(values, widths) for values in by_column))

    def _cluster(
        self, points: np.ndarray, k: int, starts: int
    ) -> tuple[KMeans, np.ndarray, np.ndarray, float]:
        """k-means, its centres or the classes' rule, the clusters, and how well they fit."""
        kmeans = KMeans(k, n_init=starts, random_state=self.random_state).fit(points)
        if not self._latent:
            return kmeans, kmeans.cluster_centers_, kmeans.labels_, -kmeans.inertia_
        classes = self._classes()
        rule, likelihood = classes.fit(points, kmeans.cluster_centers_)
        return kmeans, rule, classes.scores(points, rule).argmax(axis=1), likelihood

    def _check_settings(self, table: pd.DataFrame) -> None:
        """Fail before GloVe is read, and so before it is downloaded."""
        if self.n_clusters != "auto":
            check_count("n_clusters", self.n_clusters, 1)
        check_choice("method", self.method, ("classes", "kmeans"))
        check_choice("value of unknown", self.unknown, ("keep", "drop"))
        check_size(self.glove_dim)
        check_columns("weights", self.weights or {}, table)
        for name, weight in (self.weights or {}).items():
            check_number(f"The weight of column {name!r}", weight, 1_000_000)
        if self.vectors is not None and self.encoder is not None:
            raise InputError("Give vectors or encoder, not both.")
        if not isinstance(self.vectors, str | os.PathLike | Mapping | None):
            raise InputError("vectors must be a file's path, or a mapping from word to vector.")
        self._check_distinct(len(table), 0)
        self._make_tsne(len(table))

    def _check_distinct(self, distinct: int, dropped: int) -> None:
        if (1 if self.n_clusters == "auto" else int(self.n_clusters)) > distinct:
            cure = f", or set unknown='keep' to have {dropped} dropped rows back" if dropped else ""
            raise InputError(
                f"n_clusters is {self.n_clusters}, but no more than {distinct} of the rows can be "
                f"told apart. Ask for fewer clusters{cure}."
            )

    def _choose_k(self, features: np.ndarray, points: np.ndarray, distinct: np.ndarray) -> int:
        """The best silhouette, measured on the features, since t-SNE draws clumps even in noise.

        Setting a few outliers apart earns a high one, so such a clustering is the last resort.
        """
        if self.n_clusters != "auto":
            return int(self.n_clusters)
        rows = np.random.default_rng(0).permutation(len(points))[:SAMPLE]
        distances = pairwise_distances(features[rows])
        most = min(MOST_CLUSTERS, len(np.unique(points[rows], axis=0)), len(rows) - 1)
        silhouettes, even = {}, []
        for k in range(2, most + 1):
            clusters = self._cluster(points[rows], k, starts=5)[2]
            silhouettes[k] = silhouette_score(distances, clusters, metric="precomputed")
            if np.bincount(clusters).max() <= 0.9 * len(rows):
                even.append(k)
        self.silhouettes_ = pd.Series(silhouettes, dtype=float).rename_axis("k")
        return max(even or silhouettes, key=silhouettes.__getitem__, default=min(len(distinct), 2))

    def _make_tsne(self, rows: int) -> Any:
        if self.tsne_dims is None:
            return None
        options = self.perplexity, self.learning_rate, self.random_state
        return make_tsne(rows, self.tsne_dims, *options)

    def _look_up(
        self, table: pd.DataFrame, known: Mapping[str, np.ndarray]
    ) -> tuple[Texts, dict[str, Match], dict[str, np.ndarray]]:
        """The word columns as text, how each new value was found, and all the values' vectors."""
        texts = {
            name: texts_of(table[name], (self.kinds or {}).get(name))
            for name, kind in self.kinds_.items()
            if kind == "word"
        }
        values = sorted({text for column in texts.values() for text in column} - {"", *known})
        if not values:
            return texts, {}, dict(known)
        values += list(known)[:VECTORS_CHECKED]
        if self.encoder is None:
            matches, vectors = look_up(values, self.vectors, self.glove_dim, self.unknown == "keep")
        else:
            from mist.encoder import embed  # torch takes seconds to import

            embedded = embed(values, self.encoder, self.device)
            matches, vectors = {}, dict(zip(values, embedded, strict=True))
        if len({len(vector) for vector in (*vectors.values(), *known.values())}) > 1:
            raise InputError("These word vectors have another size than the fit's. Give the same.")
        # Most must agree, and not all: a copy of GloVe with more words splits fewer values.
        pairs = [(known[value], vectors[value]) for value in known.keys() & vectors.keys()]
        same = [np.linalg.norm(new - old) <= 0.03 * np.linalg.norm(old) for old, new in pairs]
        if 2 * sum(same) < len(same):
            raise InputError("These word vectors differ from the fit's. Give those, or fit again.")
        matches = {value: found for value, found in matches.items() if value not in known}
        return texts, matches, vectors | dict(known)

    def _encode(
        self, table: pd.DataFrame, texts: Texts, vectors: Mapping[str, np.ndarray]
    ) -> tuple[dict[Hashable, np.ndarray], np.ndarray]:
        """Each column's features, (rows, its width), and which rows are kept."""
        width = sum(np.size(column.mean) for column in self._columns.values())
        if len(table) * width > MOST_FEATURES:
            raise InputError(
                f"{len(table):,} rows of {width:,} features exceed the limit of {MOST_FEATURES:,} "
                "numbers. Drop columns, or fit on a sample and predict the rest in parts."
            )
        blocks, known = {}, np.ones(len(table), dtype=bool)
        for name, kind in self.kinds_.items():
            column = self._columns[name]
            if kind == "word":
                block = column.encode(texts[name], vectors)
                known &= [text in vectors for text in texts[name]]
            else:
                block = column.encode(table[name])
            if kind == "code":
                known &= column.positions(table[name]) >= 0
            blocks[name] = block * (self.weights or {}).get(name, 1) ** 0.5
        return blocks, known | (self.unknown == "keep")


def _labels(table: pd.DataFrame, kept: np.ndarray, clusters: np.ndarray) -> pd.Series:
    labels = np.full(len(table), -1)
    labels[kept] = clusters
    return pd.Series(labels, index=table.index, name="cluster")
