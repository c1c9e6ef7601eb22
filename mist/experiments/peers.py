"""Carry out a run of the `auto` recipe, or of one of the methods that it is compared with."""

import time
import warnings
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from mist import graph, recipe
from mist.assign import kmeans, sample_rows
from mist.base import distinct_texts
from mist.encoder import Encoder, load_model
from mist.errors import InputError
from mist.experiments import data, records, states
from mist.experiments.recipes import OPTIONAL, RecipeRun
from mist.experiments.records import Record
from mist.metrics import scores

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


def reducer(seed: int | None) -> Any:
    """UMAP with BERTopic's default settings. A seed makes it repeatable, and keeps it to one core."""
    from umap import UMAP

    return UMAP(15, 5, "cosine", min_dist=0.0, low_memory=False, random_state=seed)


def bertopic(texts: list[str], vectors: np.ndarray, k: int | None, seed: int) -> Found:
    """BERTopic's defaults. Its outliers go to their nearest topic, so that none counts as wrong."""
    from bertopic import BERTopic

    # Its number of topics counts the outliers as one.
    model = BERTopic(umap_model=reducer(seed), nr_topics=k and k + 1)
    topics, _ = model.fit_transform(texts, vectors)
    outliers = float(np.mean(np.array(topics) < 0))
    if 0 < outliers < 1:
        topics = model.reduce_outliers(texts, topics, strategy="embeddings", embeddings=vectors)
    return np.array(topics), {"outliers": round(100 * outliers, 2)}


@cache
def warm_up() -> None:
    """Have UMAP compile itself, which takes a minute that is no part of any run's time."""
    if not find_spec("bertopic"):
        raise InputError('UMAP and BERTopic are optional. Run: pip install -e ".[peers]"')
    import bertopic  # noqa: F401

    noise = np.random.default_rng(0).normal(size=(4200, 8)).astype(np.float32)
    reducer(0).set_params(n_epochs=11).fit(noise)


def _cluster(run: RecipeRun, texts: list[str], vectors: np.ndarray, k: int) -> Found:
    given = k if run.k_given else None
    if run.method == "auto":
        return auto(texts, vectors, given, run.seed, [run.without])
    if run.method == "bertopic":
        return bertopic(texts, vectors, given, run.seed)
    if run.method == "linkage":
        return graph.cut(graph.average_linkage(vectors), k), {}
    if run.method == "umap-kmeans":
        vectors = reducer(run.seed).fit_transform(vectors)
    return kmeans(vectors, k, run.seed, 5).labels_, {}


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
        start = time.perf_counter()
        clusters, more = _cluster(run, texts, vectors, len(set(labels.tolist())))
        seconds = time.perf_counter() - start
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
