"""Which runs each notebook shows. The notebooks and `mist sweep` both read them from here.

A plan maps a variant's name to the method and the changes to the profile that make it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from mist.datasets import BENCHMARKS
from mist.errors import check_choice, check_count
from mist.experiments import data
from mist.experiments.texts.runs import Run
from mist.settings import PAPER_MODEL, PROFILES, SMALL_MODEL, VIEWS, settings_for

ALL = tuple(BENCHMARKS)
GRID = ("agnews", "stackoverflow", "tweet", "googlenews-t")  # which the authors' texts cover
MODELS = {"bert": "BERT", "roberta": "RoBERTa", "distilbert": "DistilBERT"}
AUGMENTERS = {
    f"{name}{rate}": f"{MODELS[name]} {rate}%" for name in MODELS for rate in (10, 20, 30)
}
NOISE = (33, 50, 67)  # percent of a text's words

# Table 5 gives SCCL the encoder and the budget of its own paper.
SCCL_OWN = {
    "model": "sentence-transformers/distilbert-base-nli-stsb-mean-tokens",
    "batch_size": 400,
    "steps": 3000,
    "encoder_lr": 1e-5,
    "centroid_lr": 1e-3,
    "head_lr": 1e-3,
}


@dataclass(frozen=True)
class Variant:
    """A row of a table."""

    name: str
    method: str = "mist"
    changes: dict[str, Any] = field(default_factory=dict)
    most_seeds: int | None = None
    noise: int = 0
    exact: bool = False  # under the paper profile, whichever the rest of the book is in

    def run(self, dataset: str, profile: str, seed: int) -> Run:
        """This variant on a dataset."""
        changes = dict(self.changes)
        if profile == "smoke":
            changes.pop("model", None)
        elif self.exact:
            profile = "paper"
        if self.method == "mist" and changes and profile == "laptop":
            # Only the last step of an ablation is shown, and scoring costs as much as training.
            changes["score_every"] = settings_for(profile).steps
        name = f"{dataset}-noise{self.noise}" if self.noise else dataset
        return Run.of(name, profile, self.method, seed, **changes)


@dataclass(frozen=True)
class Plan:
    """Variants on datasets, with the number of seeds that the book shows."""

    variants: tuple[Variant, ...]
    datasets: tuple[str, ...] = ALL
    seeds: int = 3

    def runs(
        self, profile: str, dataset: str = "all", seeds: int | None = None, first_seed: int = 0
    ) -> Iterator[tuple[str, str, Run]]:
        """Each run, after its variant's and its dataset's names."""
        check_count("seeds", seeds := self.seeds if seeds is None else seeds, 1)
        check_count("first_seed", first_seed, 0)
        for name in data.expand(dataset, self.datasets):
            for variant in self.variants:
                for seed in range(min(seeds, variant.most_seeds or seeds)):
                    run = variant.run(name, profile, first_seed + seed)
                    yield variant.name, data.name_of(name), run


def _augmenter(name: str) -> dict[str, Any]:
    return {} if name == "bert20" else {"augmenter": name}


def plans(profile: str, model: str = PAPER_MODEL) -> dict[str, Plan]:
    """Every plan, by its name. `model` is the encoder of the exact baselines and the exact run."""
    check_choice("profile", profile, PROFILES)
    mist, untrained = Variant("MIST"), Variant("Untrained", "kmeans")
    no_cluster = Variant("MIST-noClstr", changes={"eta": 0})
    fixed = {"MIST-seq": 0, "MIST-tok": 1, "MIST-equal": 0.5}
    lambdas = tuple(Variant(name, changes={"lam": lam}) for name, lam in fixed.items())
    own = SCCL_OWN if profile == "paper" else {}
    small = {"model": SMALL_MODEL, "layers": None, "norm": 3, "weights": "code", "revision": 1}
    exact = {"model": model, "score_every": 100}
    exact_mist = Variant("MIST", "mist", exact | {"weights": "scaled"}, exact=True)
    # In the authors' code, SCCL's centroids move at 100 times the encoder's rate.
    exact_sccl = Variant("SCCL", "sccl", exact | {"centroid_lr": 6e-4}, exact=True)
    return {
        "main": Plan((untrained, Variant("SCCL", "sccl"), mist), seeds=5),
        "lambda": Plan((mist, *lambdas, Variant("MIST-noMI", changes={"beta": 0}), no_cluster)),
        "noise": Plan(
            tuple(
                replace(variant, noise=share, name=f"{variant.name} {share}")
                for share in (0, *NOISE)
                for variant in (untrained, *lambdas)
            ),
            ("tweet",),
        ),
        "eta": Plan(
            tuple(
                Variant(
                    f"η = {eta}", "mist", {} if eta == 2 else {"eta": eta}, 1 if eta > 2 else None
                )
                for eta in range(5)
            )
        ),
        "augmenters": Plan(
            tuple(Variant(title, "mist", _augmenter(name)) for name, title in AUGMENTERS.items()),
            GRID,
            1,
        ),
        "views": Plan((mist, Variant("Two augmented", changes={"views": VIEWS[1]})), GRID, 1),
        "backend": Plan((mist, Variant("Our augmenter", changes={"backend": "fast"})), ("tweet",)),
        "sccl": Plan(
            tuple(
                Variant(title, "sccl", own | _augmenter(name)) for name, title in AUGMENTERS.items()
            ),
            GRID,
            1,
        ),
        "exact-baseline": Plan(
            (replace(untrained, changes={"model": model}, exact=True),), seeds=5
        ),
        "one-start": Plan(
            (replace(untrained, changes={"model": model, "restarts": 1}, exact=True),), seeds=5
        ),
        # No page shows this one, since its weights are right only where λ = 0.2.
        "all-layers": Plan(
            (Variant("MiniLM, all layers", "mist", small, exact=True),), ("tweet",), 1
        ),
        "exact": Plan((exact_mist,), ("googlenews-t", "tweet"), 1),
        "exact-sccl": Plan((exact_sccl,), ("googlenews-t",), 1),
    }
