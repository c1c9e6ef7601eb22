"""How far a method's score moves when the vectors change in their last bit, and its seed does not."""

from dataclasses import replace
from typing import Any

import numpy as np

from mist.experiments import data
from mist.experiments.jobs import Job
from mist.experiments.runs import untrained_job
from mist.methods import METHODS
from mist.settings import Settings

DATASET = "tweet"
COMPARED = ("bertopic", "auto")  # keys of `METHODS`
DRAWS = 20  # of changed vectors


def job(method: str) -> Job:
    """The study of one method, with the encoder and the settings of its run with seed 0."""
    run = untrained_job(DATASET, method)
    return replace(
        run,
        kind="last_bit",
        inputs=run.inputs | {"draws": DRAWS},
        function=f"{__name__}:study",
        arguments={name: run.arguments[name] for name in ("source", "settings", "method", "seed")},
        minutes=3,
    )


def nudged(vectors: np.ndarray, draw: int) -> np.ndarray:
    """The vectors with each number moved to the next float, up or down at random."""
    goes_up = np.random.default_rng(draw).random(vectors.shape) < 0.5
    return np.nextafter(vectors, np.where(goes_up, np.inf, -np.inf).astype(vectors.dtype))


def study(source: data.DataSource, settings: Settings, method: str, seed: int) -> dict[str, Any]:
    """Cluster the same vectors twice, and then `DRAWS` nudged copies of them."""
    from mist.experiments.rows import Rows
    from mist.experiments.untrained import Found, Task, embedded, run_method
    from mist.metrics import scores

    rows = Rows.of(data.load(source), settings, seed)

    def run(vectors: np.ndarray) -> Found:
        task = Task(rows.texts, vectors, rows.n_clusters, seed, without=[])
        return run_method(METHODS[method], task)

    def outcome(found: Found) -> dict[str, float]:
        return scores(rows.labels, found.clusters) | {"n_clusters": len(np.unique(found.clusters))}

    vectors = embedded(rows, settings, "cpu")
    first = run(vectors)
    return {
        "n_classes": rows.n_clusters,
        "unchanged": [outcome(first), outcome(run(vectors))],
        "nudged": [outcome(run(nudged(vectors, draw))) for draw in range(DRAWS)],
        "peers": first.fields.get("peers", {}),
    }
