"""Carry out a run of the `auto` recipe, or of one of the methods that it is compared with."""

import time
import warnings
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from itertools import product
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from mist import recipe
from mist.assign import kmeans, sample_rows
from mist.base import distinct_texts
from mist.encoder import Encoder, load_model
from mist.errors import InputError
from mist.experiments import data, records
from mist.experiments.records import Record
from mist.experiments.texts import states
from mist.experiments.texts.recipes import OPTIONAL, RecipeRun
from mist.metrics import scores
from mist.recipe import graph

Found = tuple[np.ndarray, dict[str, Any]]  # each text's cluster, and what else is worth recording


def auto(
    texts: list[str], vectors: np.ndarray, k: int | None, seed: int, without: Any = ()
) -> Found:
    """What `AutoCluster.fit` does once it has the vectors."""
    distinct, index = distinct_texts(texts)
    vectors = vectors[np.unique(index, return_index=True)[1]]
    fitted, clusters = recipe.fit(
        distinct, vectors, k or graph.choose_k(vectors, seed), seed, without
    )
    return clusters[index], {"choice": fitted.choice}


def _umap(seed: int | None, **options: Any) -> Any:
    """With BERTopic's default settings. The seed makes it repeatable, and keeps it to one core."""
    from umap import UMAP

    return UMAP(15, 5, "cosine", min_dist=0.0, low_memory=False, random_state=seed, **options)


class Reduced:
    """UMAP's result, in the form that BERTopic takes. Three runs share it, and each is charged."""

    def __init__(self, vectors: np.ndarray, seed: int):
        start = time.perf_counter()
        self.points = _umap(seed).fit_transform(vectors)
        self.seconds = time.perf_counter() - start

    def fit(self, *_: Any, **__: Any) -> "Reduced":
        return self

    def transform(self, _: np.ndarray) -> np.ndarray:
        return self.points


_reduced: dict[tuple[str, str, int], Reduced] = {}


def bertopic(texts: list[str], vectors: np.ndarray, k: int | None, reduced: Reduced) -> Found:
    """BERTopic's defaults. Its outliers go to their nearest topic, so that none counts as wrong."""
    from bertopic import BERTopic

    # Its number of topics counts the outliers as one.
    model = BERTopic(umap_model=reduced, nr_topics=k and k + 1)
    topics, _ = model.fit_transform(texts, vectors)
    outliers = float(np.mean(np.array(topics) < 0))
    if 0 < outliers < 1:
        topics = model.reduce_outliers(texts, topics, strategy="embeddings", embeddings=vectors)
    return np.array(topics), {"outliers": round(100 * outliers, 2)}


@cache
def warm_up() -> None:
    """Have UMAP compile itself, which is no part of any run's time."""
    if not find_spec("bertopic"):
        raise InputError('UMAP and BERTopic are optional. Run: pip install -e ".[peers]"')
    import bertopic  # noqa: F401

    noise = np.random.default_rng(0).normal(size=(4200, 8)).astype(np.float32)
    # It has other code for under 4,096 rows, and other code again when it has no seed.
    for rows, seed in product((100, len(noise)), (0, None)):
        _umap(seed, n_epochs=11).fit(noise[:rows])


def _cluster(run: RecipeRun, texts: list[str], vectors: np.ndarray, k: int, reduced: Any) -> Found:
    given = k if run.k_given else None
    if run.method == "auto":
        return auto(texts, vectors, given, run.seed, [run.without])
    if run.method == "bertopic":
        return bertopic(texts, vectors, given, reduced)
    if run.method == "linkage":
        return graph.cut(graph.average_linkage(vectors), k), {}
    return kmeans(reduced.points if reduced else vectors, k, run.seed, 5).labels_, {}


def execute(run: RecipeRun, device: str = "auto") -> Record:
    """The record's seconds are those after the texts are embedded."""
    dataset = data.load(run.dataset)
    rows = sample_rows(len(dataset.texts), 200 if run.smoke else len(dataset.texts), 0)
    texts, labels = [dataset.texts[row] for row in rows], dataset.labels[rows]
    with warnings.catch_warnings():
        if run.method in OPTIONAL:
            warnings.simplefilter("ignore")  # UMAP remarks on every seed that it is given.
            warm_up()
        encoder = Encoder(load_model(run.model, device), 0, run.inputs["max_tokens"])
        vectors = normalize(states.first_vectors(encoder, texts, None))
        reduced = None
        if run.method in OPTIONAL:
            key = run.inputs["data"], run.model, run.seed
            reduced = _reduced[key] = _reduced.get(key) or Reduced(vectors, run.seed)
        start = time.perf_counter()
        clusters, more = _cluster(run, texts, vectors, len(set(labels.tolist())), reduced)
        seconds = time.perf_counter() - start + (reduced.seconds if reduced else 0)
    if run.method in OPTIONAL:
        more["peers"] = {name: metadata.version(name) for name in ("bertopic", "umap-learn")}
    results = {
        "device": encoder.device.type,
        "precision": "fp32",
        "n_clusters": len(np.unique(clusters)),
        "n_classes": len(set(labels.tolist())),
        "scores": scores(labels, clusters),
        **more,
        "assignments": records.pack(clusters),
    }
    return records.make(run.kind, run.inputs, results, seconds)
