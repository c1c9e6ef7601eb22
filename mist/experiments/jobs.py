"""A job is work that ends in one record. Asking for a job reads that record, or does the work."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mist.experiments import records
from mist.experiments.records import Record
from mist.runtime.storage import cache_dir


class Job(ABC):
    """What a notebook or the sweep needs to know of any job. Only `execute` needs data or torch."""

    kind: str
    seed: int

    @property
    @abstractmethod
    def prefix(self) -> str:
        """The readable part of the record's name."""

    @property
    @abstractmethod
    def inputs(self) -> dict[str, Any]:
        """All that decides the result."""

    @property
    @abstractmethod
    def minutes(self) -> float:
        """A rough cost, on one core."""

    @abstractmethod
    def execute(self, device: str = "auto", resume: bool = True) -> Record:
        """Do the work and return its record, which is not stored."""

    @property
    def summary(self) -> str:
        """What sets the job apart from others of its name."""
        return ""

    @property
    def shares(self) -> tuple[str, ...]:
        """Jobs for which this is equal start from the same cached work."""
        return ()

    @property
    def kept(self) -> bool:
        """Whether the record is worth storing."""
        return True

    @property
    def path(self) -> Path:
        """Where the record is, or will be."""
        return records.path_of(self.kind, self.prefix, self.inputs)

    def load(self) -> Record | None:
        """The stored record, if there is one."""
        return records.read(self.path) if self.kept else None

    def store(self, record: Record) -> None:
        """Store the record unless one is there, and drop the curve of the unfinished run."""
        if self.kept and not self.path.exists():
            records.write(self.path, record)
            self.unfinished.unlink(missing_ok=True)

    @property
    def unfinished(self) -> Path:
        """Where a run of many hours keeps its curve so far."""
        return records.results_dir() / "unfinished" / self.path.name

    @contextmanager
    def claim(self, wait: bool = True) -> Iterator[bool]:
        """Keep other processes off this job. Without `wait`, yield False if one of them has it."""
        lock = FileLock(cache_dir("locks") / f"{self.path.stem}.lock")
        with suppress(Timeout):
            lock.acquire(timeout=-1 if wait else 0)
        try:
            yield lock.is_locked
        finally:
            lock.release()

    def get(self, device: str = "auto", rerun: bool = False) -> tuple[Record | None, Record | None]:
        """The stored record and, with `rerun`, a fresh one beside it.

        A missing record is made and stored, except in the book's build, where it is None.
        """
        stored = self.load()
        if records.building_book() or (stored and not rerun):
            return stored, None
        if stored:
            return stored, self.execute(device, resume=False)
        with self.claim():
            record = self.load() or self.execute(device, resume=not rerun)
            self.store(record)
        return record, None


@dataclass(frozen=True)
class Study(Job):
    """A job that calls `function`, named as "module:name", with `arguments`.

    `depends` is whatever else decides the result, such as a hash of the data or a revision.
    `source` is passed on too, and stays out of the record, since it may be a path.
    """

    kind: str
    name: str
    function: str
    arguments: dict[str, Any] = field(default_factory=dict, hash=False)
    depends: Any = field(default=1, hash=False)
    cost: float = 0.5
    seed: int = 0
    source: str | None = None

    @property
    def prefix(self) -> str:
        return self.name

    @property
    def inputs(self) -> dict[str, Any]:
        return {"study": self.name, **self.arguments, "depends": self.depends}

    @property
    def minutes(self) -> float:
        return self.cost

    def execute(self, device: str = "auto", resume: bool = True) -> Record:
        module, name = self.function.split(":")
        start = time.perf_counter()
        source = {"source": self.source} if self.source else {}
        results = getattr(import_module(module), name)(**self.arguments, **source)
        return records.make(self.kind, self.inputs, results, time.perf_counter() - start)
