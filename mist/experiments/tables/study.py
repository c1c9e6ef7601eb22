"""A study is a function whose results are recorded under its settings."""

import inspect
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mist.categorical import ContextAwareClustering, NoVectorWarning
from mist.categorical.datasets import FILES
from mist.categorical.glove import check_size, find_glove
from mist.categorical.lookup import vectors_for
from mist.categorical.tsne import check_dims, fit_tsne, make_tsne
from mist.errors import check_count
from mist.experiments.records import Record, pack, path_of, read, recorded
from mist.runtime.downloads import sources
from mist.runtime.storage import fingerprint

KIND = "categorical"
REVISION = 1  # raise it when a change to the method makes the stored results stale


class Runs(NamedTuple):
    """A study's stored record, its rerun, and the command that would make a missing one."""

    stored: Record | None
    fresh: Record | None
    command: str

    @property
    def latest(self) -> Record | None:
        """The rerun if there is one, or else the stored record."""
        return self.fresh or self.stored


@dataclass(frozen=True)
class Study:
    """Decorates a function of whole-number settings. Its module is named for its notebook."""

    compute: Callable[..., dict[str, Any]]

    def __call__(self, rerun: bool = False, **settings: int) -> Runs:
        """Read the record, or compute it if it is missing or `rerun` is set."""
        chosen = self._settings(settings)
        name, inputs = self._identity(chosen)
        return Runs(
            *recorded(KIND, name, inputs, lambda: self.compute(**chosen), rerun),
            self._command(chosen),
        )

    def stored(self, **settings: int) -> Runs:
        """Read the record, and compute nothing."""
        chosen = self._settings(settings)
        return Runs(read(path_of(KIND, *self._identity(chosen))), None, self._command(chosen))

    @property
    def _notebook(self) -> str:
        return self.compute.__module__.rpartition(".")[2]

    def _settings(self, given: dict[str, int]) -> dict[str, int]:
        bound = inspect.signature(self.compute).bind(**given)
        bound.apply_defaults()
        settings = bound.arguments
        check_size(settings["glove_dim"])
        check_dims(settings.get("tsne_dims", 2))
        check_count("k", settings.get("k", 2), 2)
        check_count("seeds", settings.get("seeds", 1), 1)
        return {name: int(value) for name, value in settings.items()}

    def _identity(self, settings: dict[str, int]) -> tuple[str, dict[str, Any]]:
        name = f"{self._notebook}-{self.compute.__name__}"
        inputs: dict[str, Any] = {"study": name, "revision": REVISION, "glove": "6B", **settings}
        if self._notebook in FILES:
            inputs["table"] = sources()[FILES[self._notebook]].sha256
        return f"{name}-{settings['glove_dim']}d", inputs

    def _command(self, settings: dict[str, int]) -> str:
        options = " ".join(f"-p {name} {value}" for name, value in settings.items())
        return f"papermill notebooks/{self._notebook}.ipynb out.ipynb {options}"


def table_vectors(table: pd.DataFrame, glove_dim: int) -> dict[str, np.ndarray]:
    """The vectors that a table's text needs, read once for all the fits of a study."""
    values = {value for value in table.to_numpy().ravel() if isinstance(value, str)}
    return vectors_for(values, find_glove(glove_dim), glove_dim)


def vectors_hash(vectors: Mapping[str, np.ndarray]) -> str:
    """Identifies the vectors taken, whichever copy of GloVe they came from."""
    return fingerprint(
        {word: vector.astype("<f4").tobytes().hex() for word, vector in vectors.items()}
    )


def fit(table: pd.DataFrame, k: int, seed: int, **options: Any) -> ContextAwareClustering:
    """Fit without the warning about values that have no vector: the chapters list those."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", NoVectorWarning)
        return ContextAwareClustering(k, random_state=seed, **options).fit(table)


def repairs(table: pd.DataFrame, vectors: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """The names that the paper drops, and what becomes of them by default."""
    dropping, keeping = (
        fit(table[["name"]], 2, 0, vectors=vectors, tsne_dims=None, unknown=unknown)
        for unknown in ("drop", "keep")
    )
    lookup = keeping.lookup_[keeping.lookup_["value"].isin(table["name"][dropping.dropped_])]
    return {
        "rows": len(table),
        "dropped": len(dropping.dropped_),
        "repairs": lookup[["value", "outcome", "words"]].to_numpy().tolist(),
    }


def panels(table: pd.DataFrame, sizes: Iterable[int], k: int, **options: Any) -> dict[str, Any]:
    """Figures 9 and 12: the clusters at each t-SNE size, drawn flat by a second t-SNE. Seed 0."""
    drawn = {}
    for dims in sorted(sizes):
        model = fit(table, k, 0, tsne_dims=dims, **options)
        points = model.embedding_.to_numpy()
        if dims > 2:
            points = fit_tsne(make_tsne(len(points), random_state=0), points)
        drawn[str(dims)] = {"points": rounded(points, 2), "clusters": pack(model.labels_)}
    return drawn


def rounded(values: Any, digits: int = 3) -> Any:
    """Numbers as a record holds them."""
    return np.round(np.asarray(values, dtype=float), digits).tolist()
