"""The `auto` recipe and its peers on the same sentence vectors, as jobs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from typing import Any

from mist.datasets import BENCHMARKS
from mist.experiments import data, records
from mist.experiments.jobs import Job
from mist.experiments.records import Record
from mist.experiments.results import Results, gather
from mist.settings import PAPER_MODEL, SMALL_MODEL

REVISION = 1  # Raise it when the recipe or a peer's set-up changes.
K_REVISION = 3  # Raise it when the choice of k changes.
DEVELOPED_ON = ("agnews", "stackoverflow", "tweet", "googlenews-t")
HELD_OUT = tuple(name for name in BENCHMARKS if name not in DEVELOPED_ON)
SMALLEST = ("tweet", "agnews", "googlenews-t", "googlenews-s")
OPTIONAL = ("umap-kmeans", "bertopic")  # which need the extra `peers`

# A variant's name, and its job's arguments.
VARIANTS: dict[str, dict[str, Any]] = {
    "auto": {},
    "k-means": {"method": "embedding-kmeans"},
    "average linkage": {"method": "linkage"},
    "UMAP + k-means": {"method": "umap-kmeans"},
    "BERTopic": {"method": "bertopic"},
    "auto, k unknown": {"k_given": False},
    "BERTopic, k unknown": {"method": "bertopic", "k_given": False},
    "no words": {"without": "words"},
    "no smoothing": {"without": "smoothing"},
    "always k-means": {"without": "linkage"},
    "always linkage": {"without": "kmeans"},
    "auto, paper's encoder": {"model": PAPER_MODEL},
    "k-means, paper's encoder": {"method": "embedding-kmeans", "model": PAPER_MODEL},
}
SEEDED = ("auto", "k-means")  # The others are run with one seed.


@dataclass(frozen=True)
class RecipeRun(Job):
    """One method that trains nothing, on one dataset."""

    dataset: str
    seed: int = 0
    method: str = "auto"
    k_given: bool = True
    without: str | None = None
    model: str = SMALL_MODEL
    smoke: bool = False
    kind: str = "recipes"

    @property
    def name(self) -> str:
        """The `method` of `mist results`. Only the whole recipe, given k, is plain `auto`."""
        without = f"-without-{self.without}" if self.without else ""
        return self.method + without + "-unknown-k" * (not self.k_given)

    @property
    def prefix(self) -> str:
        return f"{data.name_of(self.dataset)}-{self.name}-seed{self.seed}"

    @cached_property
    def inputs(self) -> dict[str, Any]:
        we_choose_k = not self.k_given and self.method not in OPTIONAL
        return {
            **data.identity(self.dataset),
            "seed": self.seed,
            "method": self.name,
            "model": self.model,
            # The paper's encoder is cut where the paper cuts it, as in the exact baseline.
            "max_tokens": 32 if self.model == PAPER_MODEL else 128,
            "revision": REVISION,
        } | ({"k_revision": K_REVISION} if we_choose_k else {})

    @property
    def kept(self) -> bool:
        return not self.smoke

    @property
    def minutes(self) -> float:
        texts = data.SIZES.get(self.dataset, (1000,))[0]
        return 0.1 + texts / 20_000 * (1 if self.method in OPTIONAL else 0.3)

    def execute(self, device: str = "auto", resume: bool = True) -> Record:
        from mist.experiments.texts import peers  # which needs torch

        results, seconds = peers.execute(
            self.dataset,
            self.inputs,
            method=self.method,
            k_given=self.k_given,
            without=self.without,
            umap=self.method in OPTIONAL,
            smoke=self.smoke,
            device=device,
        )
        return records.make(self.kind, self.inputs, results, seconds)


def runs(
    dataset: str = "all", seeds: int = 5, first_seed: int = 0, smoke: bool = False
) -> Iterator[tuple[str, RecipeRun]]:
    """Each run of the `beyond` notebook, after its variant's name."""
    for name in data.expand(dataset, (*BENCHMARKS, "intents")):
        for variant, arguments in VARIANTS.items():
            slow = "model" in arguments or arguments.get("method") in OPTIONAL
            if (slow and smoke) or ("model" in arguments and name not in SMALLEST):
                continue
            for seed in range(seeds if variant in SEEDED else 1):
                yield variant, RecipeRun(name, first_seed + seed, smoke=smoke, **arguments)


def collect(
    dataset: str = "all",
    profile: str = "laptop",
    seeds: int = 5,
    first_seed: int = 0,
    device: str = "auto",
    rerun: bool = False,
    train: bool = True,
) -> Results:
    """As `results.collect`. Without the extra `peers`, its methods' records are only read."""
    asked = list(runs(dataset, seeds, first_seed, profile == "smoke"))
    installed = bool(find_spec("bertopic"))

    def get(run: RecipeRun) -> tuple[Record | None, Record | None]:
        runnable = train and (installed or run.method not in OPTIONAL)
        return run.get(device, rerun) if runnable else (run.load(), None)

    return gather([(variant, data.name_of(r.dataset), r) for variant, r in asked], get, profile)
