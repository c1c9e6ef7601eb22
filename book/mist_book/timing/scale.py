"""The benchmarks of whole estimators: against BERTopic, and against the number of texts."""

import os
import tempfile
import time
import warnings
from typing import Any

import numpy as np

import mist
from mist.commands.pipeline import make_estimator
from mist.datasets import load_dataset
from mist.encoder import load_model
from mist.experiments.untrained import Task
from mist.metrics import scores
from mist.settings import SMALL_MODEL
from mist_book.texts.peers import bertopic, warm_up
from mist_book.timing.clock import in_new_process, timed

SIZES = (10_000, 100_000)
CLUSTERS = 100


def many_texts(n: int) -> list[str]:
    """`n` distinct texts: those of the three shortest benchmarks, with their words shuffled."""
    names = ("tweet", "googlenews-t", "stackoverflow")
    pool = [text.split() for name in names for text in load_dataset(name).texts]
    rng = np.random.default_rng(0)
    found: dict[str, None] = {}
    while len(found) < n:
        found[" ".join(rng.permutation(pool[rng.integers(len(pool))]))] = None
    return list(found)


def _fit(method: str, n: int) -> dict[str, Any]:
    texts = many_texts(n)
    estimator = make_estimator(method, CLUSTERS, "laptop", device="cpu")
    encode, embedding = estimator._encode, []

    def clocked(part: list[str]) -> np.ndarray:
        start = time.perf_counter()
        vectors = encode(part)
        embedding.append(time.perf_counter() - start)
        return vectors

    estimator._encode = clocked
    import sentence_transformers  # noqa: F401  # which would pad the smaller run's time

    with tempfile.TemporaryDirectory() as cache, warnings.catch_warnings(action="ignore"):
        os.environ["MIST_CACHE"] = cache
        seconds = timed(lambda: estimator.fit(texts))
    return {"texts": n, "seconds": round(seconds, 1), "embedding_seconds": round(sum(embedding), 1)}


def growth(method: str) -> dict[str, Any]:
    """Seconds and peak memory of `fit` at each size, each in a new process with nothing cached."""
    return {"sizes": [in_new_process(_fit, method, n) for n in SIZES]}


def side_by_side() -> dict[str, Any]:
    """From texts to clusters, with k given. UMAP's compilation is timed apart and not charged."""
    found: dict[str, Any] = {}
    with warnings.catch_warnings(action="ignore"):
        compiling = timed(warm_up)
        for name in ("tweet", "googlenews-t"):
            data, start = load_dataset(name), time.perf_counter()
            ours = mist.AutoCluster(data.n_clusters, device="cpu").fit_predict(data.texts)
            middle = time.perf_counter()
            vectors = load_model(SMALL_MODEL, "cpu").encode(data.texts, show_progress_bar=False)
            # Without a seed it runs on every core.
            topics, _ = bertopic(Task(data.texts, vectors, data.n_clusters, None, []))
            seconds = {"auto": middle - start, "BERTopic": time.perf_counter() - middle}
            found[name] = {
                method: scores(data.labels, clusters) | {"seconds": round(seconds[method], 1)}
                for method, clusters in (("auto", ours), ("BERTopic", topics))
            }
    return {"datasets": found, "compile_seconds": round(compiling, 1)}
