"""A training run, as a notebook asks for it: by dataset, settings and seed."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mist.datasets import has_authors_copies
from mist.experiments import data
from mist.experiments.jobs import Job
from mist.experiments.records import Record
from mist.settings import Settings, settings_for

GFLOPS = 60  # what one core of a laptop sustains in fp32


@dataclass(frozen=True)
class Run(Job):
    """With `snapshots`, the record also holds a map of the vectors at every scored step."""

    dataset: str
    settings: Settings
    seed: int = 0
    snapshots: bool = False
    kind: str = "runs"

    @classmethod
    def of(cls, dataset: str, profile: str, method: str, seed: int = 0, **changes: Any) -> "Run":
        """A run under a profile, on the authors' augmented texts wherever they published them."""
        augmenter = changes.get("augmenter", Settings.augmenter)
        if method != "kmeans" and has_authors_copies(dataset, augmenter):
            changes = {"backend": "authors"} | changes
        return cls(dataset, settings_for(profile, method, **changes), seed)

    @property
    def prefix(self) -> str:
        s = self.settings
        return f"{data.name_of(self.dataset)}-{s.method}-{s.profile}-seed{self.seed}"

    @cached_property
    def inputs(self) -> dict[str, Any]:
        return {
            **data.identity(self.dataset),
            "seed": self.seed,
            "settings": self.settings.changed(),
        } | ({"snapshots": True} if self.snapshots else {})

    @property
    def summary(self) -> str:
        s = self.settings
        usual = vars(Run.of(self.dataset, s.profile, s.method).settings)
        return " ".join(
            f"{name}={value}" for name, value in vars(s).items() if value != usual[name]
        )

    @property
    def shares(self) -> tuple[str, ...]:
        return self.dataset, self.settings.augmenter

    @property
    def kept(self) -> bool:
        return self.settings.profile != "smoke"

    @property
    def flops(self) -> float:
        """Multiplications and additions in the encoder, the frozen layers being cached."""
        s = self.settings
        texts, _, _, tokens = data.SIZES.get(self.dataset.split("-noise")[0], (600, 0, 0, 15))
        width, depth = (384, 6) if "MiniLM" in s.model else (768, 12)
        per_text = 24 * width**2 * (s.layers or depth) * tokens
        views = 1 + s.copies - (s.method == "mist" and s.views == "augmented+augmented")
        scored = min(texts, s.max_rows or texts) * (s.steps / s.score_every + 0.2)
        return per_text * (3 * s.steps * s.batch_size * views + scored)

    @property
    def minutes(self) -> float:
        return self.flops / (GFLOPS * 60e9) + 0.1

    def execute(self, device: str = "auto", resume: bool = True) -> Record:
        from mist.experiments.texts.training import execute

        return execute(self, device, resume)
