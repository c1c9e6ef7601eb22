"""A job is work that ends in one record. Asking for a job reads that record, or does the work."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from mist.experiments import records
from mist.experiments.records import Record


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

    @property
    def done(self) -> bool:
        """Whether there is a record that must not be replaced. A damaged one does not count."""
        return self.kept and records.has(self.path)

    @property
    def unfinished(self) -> Path:
        """Where a run of many hours keeps its curve so far."""
        return records.locate("unfinished", self.path.name)

    def load(self) -> Record | None:
        """The stored record, if there is a whole one."""
        return records.load(self.path) if self.kept else None

    def store(self, record: Record) -> None:
        """Store the record unless the job is done."""
        if self.kept:
            records.store(self.path, record)

    def claim(self, wait: bool = True) -> AbstractContextManager[bool]:
        """Keep other processes off this job. Without `wait`, yield False if one of them has it."""
        return records.claim(self.path, wait)

    def get(self, device: str = "auto", rerun: bool = False) -> tuple[Record | None, Record | None]:
        """The stored record and, with `rerun`, a fresh one beside it. See `records.get`."""
        return records.get(self.path, lambda: self.execute(device, not rerun), rerun, self.kept)


@dataclass(frozen=True)
class Study(Job):
    """A job that calls `function`, named as "module:name", with `arguments`.

    `depends` is whatever else decides the result, such as a hash of the data or a revision.
    `named` gives such things each under a name of its own, in place of `depends`.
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
    named: dict[str, Any] = field(default_factory=dict, hash=False)
    suffix: str = ""  # of the readable part of the record's name

    @property
    def prefix(self) -> str:
        return self.name + self.suffix

    @property
    def inputs(self) -> dict[str, Any]:
        return {"study": self.name, **self.arguments, **(self.named or {"depends": self.depends})}

    @property
    def minutes(self) -> float:
        return self.cost

    def execute(self, device: str = "auto", resume: bool = True) -> Record:
        function = resolve_name(self.function)
        source = {"source": self.source} if self.source else {}
        return records.timed(self.kind, self.inputs, lambda: function(**self.arguments, **source))
