"""All that decides a training run. A profile is only a set of these values."""

import math
import re
from dataclasses import dataclass, fields, replace
from numbers import Real
from typing import Any

from mist.errors import InputError, check_choice, check_count

PAPER_MODEL = "sentence-transformers/paraphrase-mpnet-base-v2"
SMALL_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
AUGMENTERS = {
    "bert": "google-bert/bert-base-uncased",
    "roberta": "FacebookAI/roberta-base",
    "distilbert": "distilbert/distilbert-base-uncased",
}
METHODS = ("mist", "sccl", "kmeans")
VIEWS = ("original+augmented", "augmented+augmented")


@dataclass(frozen=True)
class Settings:
    """The defaults are the paper's, and never change: record names leave out what equals them."""

    method: str = "mist"
    profile: str = "paper"
    revision: int = 1  # of the profile: raise it when the trainer's arithmetic changes
    model: str = PAPER_MODEL
    layers: int | None = None  # top layers that train; None is all, with the embeddings
    max_tokens: int = 32
    dropout: bool = True
    norm: float | None = None  # scale the vectors so that their mean norm starts at this
    holdout: float = 0.1  # share of rows that is neither trained on nor scored
    max_rows: int | None = None  # use a random sample of at most so many rows
    batch_size: int = 256
    steps: int = 1200
    encoder_lr: float = 6e-6
    centroid_lr: float = 6e-5
    head_lr: float = 6e-4  # SCCL's projection head
    beta: float = 1.0  # weight of the MI term, or of SCCL's contrastive term
    eta: float = 2.0  # weight of the clustering term
    lam: float | str = "adaptive"
    weights: str = "paper"  # or "code": the loss weights of the authors' code
    augmenter: str = "bert20"
    backend: str = "fast"  # or "nlpaug", or "authors" for the authors' own augmented texts
    views: str = VIEWS[0]
    restarts: int = 10  # of k-means
    score_every: int = 50

    def __post_init__(self) -> None:
        check_choice("method", self.method, METHODS)
        check_choice("weights", self.weights, ("paper", "code"))
        check_choice("backend", self.backend, ("fast", "nlpaug", "authors"))
        check_choice("views", self.views, VIEWS)
        parse_augmenter(self.augmenter)
        least = {"max_tokens": 3, "batch_size": 2, "steps": 0, "restarts": 1, "score_every": 1}
        least |= {name: 1 for name in ("layers", "max_rows") if getattr(self, name) is not None}
        for name, value in least.items():
            check_count(name, getattr(self, name), value)
            object.__setattr__(self, name, int(getattr(self, name)))
        most = dict.fromkeys(("encoder_lr", "centroid_lr", "head_lr", "beta", "eta"), math.inf)
        most |= {"holdout": 0.5} | ({} if self.lam == "adaptive" else {"lam": 1})
        for name, limit in (most | ({} if self.norm is None else {"norm": math.inf})).items():
            number = getattr(self, name)
            if not isinstance(number, Real) or not 0 <= float(number) <= limit:
                also = ', or "adaptive"' if name == "lam" else ""
                raise InputError(
                    f"{name} must be a number from 0 to {limit}{also}, not {number!r}."
                )
            object.__setattr__(self, name, float(number))  # so that 2 and 2.0 name one record
        if self.method == "sccl" and self.views != VIEWS[1]:
            raise InputError(f"SCCL contrasts two augmented copies: views must be {VIEWS[1]}.")
        if self.beta == self.eta == 0:
            raise InputError("beta and eta are both 0, which leaves no loss. Raise one of them.")

    @property
    def copies(self) -> int:
        """How many augmented copies of each text the loss reads."""
        two = self.views == "augmented+augmented"
        if self.steps == 0:
            return 0
        return 1 + two if self.beta else int(two and self.method == "mist")

    def changed(self) -> dict[str, Any]:
        """The values that are not the paper's."""
        values = ((field, getattr(self, field.name)) for field in fields(self))
        return {field.name: value for field, value in values if value != field.default}


_LAPTOP = {
    "model": SMALL_MODEL,
    "layers": 1,
    "dropout": False,
    "norm": 2.5,
    "holdout": 0.0,
    "batch_size": 64,
    "steps": 400,
    "encoder_lr": 5e-4,
    "centroid_lr": 1.2e-4,
    "restarts": 5,
    "score_every": 100,
}
PROFILES: dict[str, dict[str, Any]] = {
    "paper": {"revision": 2},
    "laptop": _LAPTOP,
    "smoke": _LAPTOP
    | {"max_rows": 200, "batch_size": 16, "steps": 4, "restarts": 1, "score_every": 2},
}
_SCCL: dict[str, Any] = {"beta": 10.0, "eta": 1.0, "views": VIEWS[1]}
_SCCL_LAPTOP = {"encoder_lr": 1e-3, "centroid_lr": 1e-2, "head_lr": 1e-3}


def settings_for(profile: str = "laptop", method: str = "mist", **changes: Any) -> Settings:
    """A profile's settings for a method, with some of them changed."""
    check_choice("profile", profile, PROFILES)
    for name in changes:
        check_choice("setting", name, (field.name for field in fields(Settings)))
    values = PROFILES[profile]
    if method == "sccl":
        values = values | _SCCL | ({} if profile == "paper" else _SCCL_LAPTOP)
    if method == "kmeans":  # Nothing trains, so no setting of training belongs in its name.
        kept = ("model", "layers", "norm", "holdout", "max_rows", "restarts")
        values = {name: values[name] for name in kept if name in values} | {"steps": 0}
    return replace(Settings(method, profile, **values), **changes)


def parse_augmenter(name: str) -> tuple[str, float]:
    """`bert20` is BERT at a rate of 0.2."""
    found = re.fullmatch(rf"({'|'.join(AUGMENTERS)})(\d+(?:\.\d+)?)", str(name))
    if not found or float(found[2]) > 100:
        raise InputError(
            f"Unknown augmenter {name!r}. Give one of {', '.join(AUGMENTERS)} and a percentage "
            "up to 100, as in bert20."
        )
    return AUGMENTERS[found[1]], float(found[2]) / 100
