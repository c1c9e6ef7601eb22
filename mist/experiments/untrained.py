"""Carry out a run that trains nothing: embed the texts, cluster the vectors, and score."""

import os
import time
import warnings
from dataclasses import replace
from importlib import metadata
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np
from sklearn.preprocessing import normalize

from mist import recipe
from mist.assign import kmeans
from mist.encoder import Encoder, load_model
from mist.experiments import data, states
from mist.experiments.rows import Rows
from mist.graph.choice import choose_k
from mist.inputs.texts import distinct_texts
from mist.methods import METHODS, Method
from mist.metrics import scores
from mist.runtime.devices import autocast, choose_device, choose_precision
from mist.settings import Settings


class Task(NamedTuple):
    """What each method is given."""

    texts: list[str]
    vectors: np.ndarray
    k: Any  # None where the method has to choose k itself
    seed: Any
    without: list[str]  # the parts of the recipe to leave out
    encoder: str | None = None  # the name of the model that made the vectors


class Found(NamedTuple):
    """What each method returns."""

    clusters: np.ndarray  # of each text
    fields: dict[str, Any]  # whatever else the record should hold


def auto(task: Task) -> Found:
    """What `AutoCluster.fit` does once it has the vectors."""
    distinct, index = distinct_texts(task.texts)
    _, first_rows = np.unique(index, return_index=True)
    vectors = task.vectors[first_rows]
    k = task.k or choose_k(vectors, task.seed)
    fitted, clusters = recipe.fit(distinct, vectors, k, task.seed, task.without, task.encoder)
    return Found(clusters[index], {"choice": fitted.choice})


def plain_kmeans(task: Task) -> Found:
    """k-means on the vectors, which have length one."""
    return Found(kmeans(task.vectors, task.k, task.seed, restarts=5).labels_, {})


def embedded(rows: Rows, s: Settings, device: str, precision: str = "fp32") -> np.ndarray:
    """The rows' sentence vectors, taken from the cached vectors of their whole pool."""
    encoder = Encoder(load_model(s.model, device, s.prompt), layers=0, max_tokens=s.max_tokens)
    with autocast(encoder.device, precision):
        return normalize(states.first_vectors(encoder, rows.pooled_texts, None)[rows.places])


def cluster(
    source: data.DataSource,
    settings: Settings,
    method: str,
    seed: int,
    k_given: bool,
    without: str | None,
    sampled: bool,
    device: str,
) -> dict[str, Any]:
    """The fields of the record of an `untrained_job`. Its seconds leave out the embedding."""
    if sampled:
        settings = replace(settings, holdout=0.1)
    rows = Rows.of(data.load(source), settings, seed)
    k = len(np.unique(rows.labels)) if sampled else rows.n_clusters
    parts = without.split("-") if without else []
    precision = choose_precision(os.environ.get("MIST_PRECISION", "fp32"), choose_device(device))
    vectors = embedded(rows, settings, device, precision)
    task = Task(rows.texts, vectors, k if k_given else None, seed, parts, settings.model)
    clusters, fields = run_method(METHODS[method], task)
    return {
        "device": choose_device(device).type,
        "precision": precision,
        "n_clusters": len(np.unique(clusters)),
        "n_classes": k,
        "scores": scores(rows.labels, clusters),
        **fields,
        "assignments": rows.pack(clusters),
    }


def run_method(method: Method, task: Task) -> Found:
    """Call the method's function, and add its seconds and its libraries' versions to its fields."""
    function = resolve_name(str(method.cluster))
    with warnings.catch_warnings():
        if method.libraries:
            warnings.simplefilter("ignore")  # UMAP, for one, remarks on every seed.
        start = time.perf_counter()
        clusters, fields = function(task)
    fields.setdefault("seconds", round(time.perf_counter() - start, 2))
    if method.libraries:
        fields["peers"] = {name: metadata.version(name) for name in method.libraries}
    return Found(clusters, fields)
