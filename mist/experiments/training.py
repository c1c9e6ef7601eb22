"""Carry out a run: prepare its texts, train, score at regular steps, and give its results."""

import os
import time
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sklearn.metrics.cluster import contingency_matrix

from mist.augment import augment, edits_file
from mist.datasets import authors_copies
from mist.describe.projection import flatten
from mist.encoder import Encoder, load_model
from mist.errors import CollapseWarning, warn
from mist.experiments import checkpoints, data, records, states
from mist.experiments.rows import Rows
from mist.experiments.runs import MAP_SIDE, read_map
from mist.fast.kmeans import best_start
from mist.methods import Method
from mist.metrics import scores
from mist.objectives import soft_assignment
from mist.runtime.devices import autocast, choose_device, explain_memory
from mist.runtime.storage import fingerprint
from mist.settings import Settings
from mist.train import TERMS, Clustering, Trainer

CHECKPOINT_SECONDS = 240.0
LOSS_WINDOW = 10  # steps that each point of a record's loss curve averages


def train(device: str, checkpoint: Path | None, **run: Any) -> dict[str, Any]:
    """The results of an `Experiment`. With a `checkpoint`, a run that was killed goes on."""
    precision = os.environ.get("MIST_PRECISION", "auto")
    experiment = Experiment(**run, device=device, precision=precision)
    experiment.train(checkpoint)
    return experiment.results()


def _copy(rows: Rows, number: int, s: Settings, device: str) -> list[str]:
    """The pool's rows of one augmented copy. Only they are augmented, unless the whole is at hand."""
    texts = rows.dataset.texts
    if s.backend == "authors":
        whole = authors_copies(rows.dataset.name, s.augmenter)[number]
    elif edits_file(texts, s.augmenter, number, s.backend).exists():
        whole = augment(texts, s.augmenter, number, s.backend, device)
    else:
        return augment(rows.pooled_texts, s.augmenter, number, s.backend, device)
    return [whole[row] for row in rows.pool]


def cluster_midway(trainer: Trainer) -> Clustering:
    """The clusters at a step before the last, which only the curve shows.

    On a GPU, or with all layers training, the usual scoring would hold the run up. There the texts
    are encoded in the precision of training, and k-means runs in torch.
    """
    if not trainer.on_gpu and trainer.settings.layers is not None:
        return trainer.cluster()
    device = trainer.device
    with autocast(device, trainer.precision):
        vectors = trainer.encoder.vectors(trainer.originals)
    x = torch.from_numpy(vectors).to(device)
    centres, clusters = best_start(x, trainer.n_clusters, trainer.seed, trainer.settings.restarts)
    argmax = soft_assignment(x, trainer.centroids.detach()).argmax(1)
    return Clustering(vectors, *(part.cpu().numpy() for part in (centres, clusters, argmax)))


class Experiment:
    """A run in progress. The labels stay here: the trainer is given texts and K alone."""

    @explain_memory()
    def __init__(
        self,
        source: data.DataSource,
        settings: Settings,
        method: Method,
        seed: int = 0,
        device: str = "auto",
        precision: str = "auto",
        snapshots: bool = False,
        pool: np.ndarray | None = None,
    ):
        self.began = time.perf_counter()
        self.method, self.snapshots = method, snapshots
        device, s = str(choose_device(device)), settings
        self.rows = rows = Rows.of(data.load(source), s, seed, pool)
        self.labels, originals, used = rows.labels, rows.pooled_texts, rows.places
        copies = [_copy(rows, number, s, device) for number in range(max(method.views(s)))]
        self.copies_hash = fingerprint(copies) if copies else None

        encoder = Encoder(load_model(s.model, device, s.prompt), s.layers, s.max_tokens)
        texts = [states.prepared(encoder, view) for view in (originals, *copies)]
        self.first_vectors = states.first_vectors(encoder, originals, texts[0])[used]
        if s.holdout:
            texts = [view.take(used) for view in texts]
        self.trainer = Trainer(encoder, texts, rows.n_clusters, s, seed, precision, method)
        self.latest: Clustering
        # All that a checkpoint must carry besides the trainer.
        self.notes: dict[str, Any] = {"curve": [], "maps": [], "seconds": 0.0, "training": 0.0}

    @explain_memory()
    def train(self, checkpoint: Path | None) -> None:
        """Train to the last step. With a `checkpoint`, go on from it and save to it at times."""
        trainer, s = self.trainer, self.trainer.settings
        if checkpoint and (notes := checkpoints.restore(trainer, checkpoint)):
            self.notes = notes
        else:
            self._observe(trainer.start(self.first_vectors))
        saved = tick = time.perf_counter()
        for step in trainer.run():
            scored = step % s.score_every == 0 or step == s.steps
            if scored:
                trainer.history.sum().item()  # A GPU's queue must drain before the clock is read.
            self.notes["training"] += time.perf_counter() - tick
            if scored:
                self._observe(trainer.cluster() if step == s.steps else cluster_midway(trainer))
            if checkpoint and step < s.steps and time.perf_counter() - saved > CHECKPOINT_SECONDS:
                checkpoints.save(trainer, checkpoint, self.notes | {"seconds": self.seconds})
                saved = time.perf_counter()
            tick = time.perf_counter()
        if checkpoint:
            checkpoint.unlink(missing_ok=True)

    def _observe(self, clustering: Clustering) -> None:
        """Score this step in both ways."""
        self.latest = clustering
        point = {way: scores(self.labels, getattr(clustering, way)) for way in ("kmeans", "argmax")}
        norm = round(float(np.linalg.norm(clustering.vectors, axis=1).mean()), 3)
        self.notes["curve"].append({"step": self.trainer.steps_done, **point, "norm": norm})
        if self.snapshots:
            by_class = clustering.vectors[np.argsort(self.labels, kind="stable")]
            maps = self.notes["maps"]
            # Each map grows from the last, so that a film of them is steady.
            points = flatten(by_class, read_map(maps[-1]) if maps else None, MAP_SIDE)
            maps.append(records.pack(np.rint(points)))

    @property
    def seconds(self) -> float:
        """Time spent on the run, with that before the checkpoint it resumed from."""
        return self.notes["seconds"] + time.perf_counter() - self.began

    def results(self) -> dict[str, Any]:
        """The fields of the run's record."""
        trainer, device = self.trainer, self.trainer.device
        history = trainer.history[: trainer.steps_done].cpu().double().numpy()
        windows = [history[i : i + LOSS_WINDOW] for i in range(0, len(history), LOSS_WINDOW)]
        results: dict[str, Any] = {
            "seconds": round(self.seconds, 2),
            "settings": asdict(trainer.settings),
            "augmented": self.copies_hash,
            "device": device.type,
            "precision": trainer.precision,
            "threads": torch.get_num_threads(),
            "training_seconds": round(self.notes["training"], 2),
            "n_clusters": trainer.n_clusters,
            "steps_done": trainer.steps_done,
            "curve": self.notes["curve"],
            "first_losses": history[:5, 0].round(7).tolist(),
            "losses": {
                term: [round(window[:, i].mean(), 4) for window in windows]
                for i, term in enumerate(TERMS[:-1])
                if history[:, i].any()
            },
            "lam": dict(Counter(f"{lam:.2g}" for lam in history[:, -1])),
        }
        if device.type == "cuda":
            results["hardware"] = torch.cuda.get_device_name(device)
        if self.snapshots:
            sizes = np.unique(self.labels, return_counts=True)[1]
            results |= {"maps": self.notes["maps"], "class_sizes": sizes.tolist()}
        return results | self._outcome(self.latest)

    def _outcome(self, final: Clustering) -> dict[str, Any]:
        assignments, empty = {}, {}
        for way in dict.fromkeys(["kmeans", *(row.way for row in self.method.rows)]):
            assignments[way] = self.rows.pack(getattr(final, way))
            empty[way] = self.trainer.n_clusters - len(np.unique(getattr(final, way)))
        if empty["kmeans"]:
            warn(
                f"{self.method.title} collapsed on {self.rows.dataset.name} with seed "
                f"{self.trainer.seed}: {empty['kmeans']} clusters are empty.",
                CollapseWarning,
            )
        confusion = contingency_matrix(self.labels, final.kmeans)
        return {
            "empty_clusters": empty,
            "confusion": {"classes": len(confusion), "counts": records.pack(confusion)},
            "assignments": assignments,
        }
