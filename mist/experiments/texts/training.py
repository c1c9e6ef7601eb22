"""Carry out a run: prepare its texts, train, score at regular steps, and build its record."""

import os
import time
import warnings
from collections import Counter
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from sklearn.metrics.cluster import contingency_matrix

from mist.assign import sample_rows
from mist.augment import augment, edits_file
from mist.datasets import Dataset, authors_copies
from mist.encoder import Encoder, load_model
from mist.errors import CollapseWarning
from mist.experiments import data, records
from mist.experiments.records import Record
from mist.experiments.texts import checkpoints, states
from mist.experiments.texts.maps import next_map
from mist.experiments.texts.runs import Run
from mist.metrics import scores
from mist.runtime.devices import choose_device, explain_memory
from mist.runtime.storage import cache_dir, fingerprint
from mist.settings import Settings
from mist.train import TERMS, Clustering, Trainer

CHECKPOINT_SECONDS = 240.0
LOSS_WINDOW = 10  # steps that each point of a record's loss curve averages


def _views(run: Run, dataset: Dataset, rows: np.ndarray, device: str) -> list[list[str]]:
    """These rows of the originals and of each augmented copy that the loss reads."""
    s, texts = run.settings, dataset.texts

    def some(view: list[str]) -> list[str]:
        return [view[row] for row in rows]

    if s.backend == "authors":
        copies = authors_copies(run.dataset, s.augmenter) if s.copies else []
        return [some(view) for view in (texts, *copies[: s.copies])]
    return [some(texts)] + [
        some(augment(texts, s.augmenter, copy, s.backend, device))
        if edits_file(texts, s.augmenter, copy, s.backend).exists()
        else augment(some(texts), s.augmenter, copy, s.backend, device)
        for copy in range(s.copies)
    ]


class Experiment:
    """A run in progress. The labels stay here: the trainer is given texts and K alone."""

    def __init__(self, run: Run, device: str = "auto", precision: str = "auto"):
        self.run, s = run, run.settings
        self.began = time.perf_counter()
        choose_device(device)
        dataset = data.load(run.dataset)
        self.n_rows = len(dataset.texts)
        rows = sample_rows(self.n_rows, s.max_rows or self.n_rows, 0)
        views = _views(run, dataset, rows, device)
        # The hold-out is cut last, so that every seed shares the caches.
        used = sample_rows(len(rows), round(len(rows) * (1 - s.holdout)), run.seed)
        self.rows, self.labels = rows[used], dataset.labels[rows[used]]
        self.copies_hash = fingerprint(views[1:]) if s.copies else None

        encoder = Encoder(load_model(s.model, device), s.layers, s.max_tokens)
        texts = [states.prepared(encoder, view) for view in views]
        self.first_vectors = states.first_vectors(encoder, views[0], texts[0])[used]
        if s.holdout:
            texts = [view.take(used) for view in texts]
        k = len(set(dataset.labels[rows].tolist()))
        self.trainer = Trainer(encoder, texts, k, s, run.seed, precision)
        # All that a checkpoint must carry besides the trainer.
        self.notes: dict[str, Any] = {"curve": [], "maps": [], "seconds": 0.0, "training": 0.0}

    def observe(self, clustering: Clustering) -> None:
        """Score this step in both ways."""
        self.notes["curve"].append(
            {
                "step": self.trainer.steps_done,
                "kmeans": scores(self.labels, clustering.kmeans),
                "argmax": scores(self.labels, clustering.argmax),
                "norm": round(float(np.linalg.norm(clustering.vectors, axis=1).mean()), 3),
            }
        )
        if self.run.snapshots:
            by_class = clustering.vectors[np.argsort(self.labels, kind="stable")]
            self.notes["maps"].append(next_map(by_class, self.notes["maps"]))

    @property
    def seconds(self) -> float:
        """Time spent on the run, with that before the checkpoint it resumed from."""
        return self.notes["seconds"] + time.perf_counter() - self.began

    def record(self, final: Clustering | None) -> Record:
        """The run's record. Without the `final` clustering it is that of an unfinished run."""
        trainer, device = self.trainer, self.trainer.device
        history = trainer.history[: trainer.steps_done].cpu().double().numpy()
        windows = [history[i : i + LOSS_WINDOW] for i in range(0, len(history), LOSS_WINDOW)]
        results: dict[str, Any] = {
            "settings": asdict(self.run.settings),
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
        if self.run.snapshots:
            sizes = np.unique(self.labels, return_counts=True)[1]
            results |= {"maps": self.notes["maps"], "class_sizes": sizes.tolist()}
        if final:
            results |= self._outcome(final)
        return records.make(self.run.kind, self.run.inputs, results, self.seconds)

    def _outcome(self, final: Clustering) -> dict[str, Any]:
        ways = ("kmeans", "argmax") if self.run.settings.method == "sccl" else ("kmeans",)
        assignments, empty = {}, {}
        for way in ways:
            every_row = np.full(self.n_rows, -1)
            every_row[self.rows] = getattr(final, way)
            assignments[way] = records.pack(every_row)
            empty[way] = self.trainer.n_clusters - len(np.unique(getattr(final, way)))
        if empty["kmeans"]:
            warnings.warn(
                f"{self.run.prefix} collapsed: {empty['kmeans']} clusters are empty.",
                CollapseWarning,
                stacklevel=1,
            )
        confusion = contingency_matrix(self.labels, final.kmeans)
        return {
            "empty_clusters": empty,
            "confusion": {"classes": len(confusion), "counts": records.pack(confusion)},
            "assignments": assignments,
        }


def _is_scored(step: int, settings: Settings) -> bool:
    return step % settings.score_every == 0 or step == settings.steps


@explain_memory()
def execute(run: Run, device: str = "auto", resume: bool = True) -> Record:
    """Train and score. With `resume`, a run that was killed goes on from its checkpoint."""
    experiment = Experiment(run, device, os.environ.get("MIST_PRECISION", "auto"))
    trainer, s = experiment.trainer, run.settings
    checkpoint = cache_dir("checkpoints") / f"{run.path.stem}.safetensors"
    if resume and checkpoint.exists():
        experiment.notes = checkpoints.restore(trainer, checkpoint)
    else:
        experiment.observe(clustering := trainer.start(experiment.first_vectors))
    saved = tick = time.perf_counter()
    for step in trainer.run():
        if _is_scored(step, s):
            trainer.history.sum().item()  # A GPU's queue must drain before the clock is read.
        experiment.notes["training"] += time.perf_counter() - tick
        if _is_scored(step, s):
            experiment.observe(clustering := trainer.cluster())
        if resume and step < s.steps and time.perf_counter() - saved > CHECKPOINT_SECONDS:
            checkpoints.save(
                trainer, checkpoint, experiment.notes | {"seconds": experiment.seconds}
            )
            saved = time.perf_counter()
            if run.kept and s.layers is None:
                _keep_longest(run, experiment.record(None))
        tick = time.perf_counter()
    record = experiment.record(clustering)
    if resume:
        checkpoint.unlink(missing_ok=True)
    return record


def _keep_longest(run: Run, record: Record) -> None:
    """Keep the curve so far, since a checkpoint can vanish with its machine."""
    earlier = records.read(run.unfinished)
    if not earlier or earlier["steps_done"] < record["steps_done"]:
        records.write(run.unfinished, record)
