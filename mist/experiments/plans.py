"""Which runs each notebook shows. The notebooks and `mist sweep` both read them from here."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from mist.datasets import BENCHMARKS, HELD_OUT
from mist.errors import InputError, check_choice, check_count
from mist.experiments import data
from mist.experiments.jobs import Job
from mist.experiments.runs import training_job, untrained_job
from mist.methods import METHODS, Method
from mist.settings import PROFILES, VIEWS, Settings, settings_for

ALL = tuple(BENCHMARKS)
# The datasets that the authors' augmented texts cover.
AUGMENTED_SETS = ("agnews", "stackoverflow", "tweet", "googlenews-t")
MODELS = {"bert": "BERT", "roberta": "RoBERTa", "distilbert": "DistilBERT"}
AUGMENTERS = {
    f"{name}{rate}": f"{MODELS[name]} {rate}%" for name in MODELS for rate in (10, 20, 30)
}
NOISE = (33, 50, 67)  # percent of a text's words
SMALLEST = ("tweet", "agnews", "googlenews-t", "googlenews-s")
LARGE_MODEL = "sentence-transformers/all-mpnet-base-v2"
# The settings that every run reads, trained or not.
ENCODER_AND_ROWS = ("model", "prompt", "max_tokens", "holdout", "max_rows")

# Table 5 gives SCCL the encoder and the budget of its own paper.
SCCL_OWN = {
    "model": "sentence-transformers/distilbert-base-nli-stsb-mean-tokens",
    "batch_size": 400,
    "steps": 3000,
    "encoder_lr": 1e-5,
    "centroid_lr": 1e-3,
    "head_lr": 1e-3,
}


def reads(method: Method, setting: str) -> bool:
    """Whether a setting can change this method's scores."""
    if not method.trains:
        return setting in (*ENCODER_AND_ROWS, "restarts")
    if setting == "head_lr":
        return method.head is not None
    is_private = any(setting in other.own_settings for other in METHODS.values())
    return setting in method.own_settings or not is_private


@dataclass(frozen=True)
class Variant:
    """A row of a table. Its `title` is for showing, and claims find it by its `key`."""

    key: str
    title: str
    method: str = "mist"  # a key of `METHODS`
    changes: dict[str, Any] = field(default_factory=dict)
    noise: int = 0  # percent
    curve: bool = False  # whether its page needs the scores before the last step
    datasets: tuple[str, ...] = ()  # A costly variant runs on these alone.
    most_seeds: int | None = None  # A costly variant has no more seeds than this.

    def job(
        self,
        source: data.DataSource,
        profile: str,
        seed: int,
        settings: Mapping[str, Any] | None = None,
    ) -> Job:
        """This variant on a dataset, with those of a user's `settings` that bear on it."""
        changes = dict(self.changes)
        settings = settings or {}
        if profile == "smoke":
            changes.pop("model", None)
        source = replace(source, noise=self.noise) if self.noise else source
        if METHODS[self.method].cluster:
            usual = asdict(settings_for(profile))
            if profile != "paper":
                del usual["max_tokens"]  # Only training needs the texts to be short.
            shared = {name: value for name, value in usual.items() if name in ENCODER_AND_ROWS}
            given = {name: value for name, value in settings.items() if name in ENCODER_AND_ROWS}
            changes = shared | changes | given
            return untrained_job(source, self.method, seed, kept=profile != "smoke", **changes)
        if changes and profile == "laptop" and not self.curve:
            # Scoring costs as much as training. With no changes, the run is Table 1's.
            changes["score_every"] = PROFILES[profile]["steps"]
        method = METHODS[self.method]
        changes |= {name: value for name, value in settings.items() if reads(method, name)}
        if len(method.pairs) == 1:  # The method has no choice of views.
            changes.pop("views", None)
        return training_job(source, profile, self.method, seed, **changes)


# The laptop profile's rates for SCCL suit k-means. These suit its own assignment.
_RETUNED = {"norm": 4.0, "encoder_lr": 5e-4, "centroid_lr": 1e-4, "head_lr": 1e-3}
RETUNED_SCCL = Variant("retuned", "SCCL, retuned", "sccl", _RETUNED)


class Run(NamedTuple):
    """A cell of a plan."""

    variant: Variant
    source: data.DataSource
    job: Job


@dataclass(frozen=True)
class Plan:
    """Variants on datasets, with the number of seeds that the book shows."""

    variants: tuple[Variant, ...]
    datasets: tuple[str, ...] = ALL
    seeds: int = 3
    profile: str | None = None  # The plan has this profile whatever is asked for, but for `smoke`.

    def profile_for(self, asked: str) -> str:
        """The profile that its runs have."""
        return self.profile if self.profile and asked != "smoke" else asked

    def runs(
        self,
        profile: str,
        dataset: data.Datasets = "all",
        seeds: int | None = None,
        first_seed: int = 0,
        settings: Mapping[str, Any] | None = None,
    ) -> Iterator[Run]:
        """Each variant on each dataset with each seed."""
        seeds = self.seeds if seeds is None else seeds
        check_count("seeds", seeds, 1)
        check_count("first_seed", first_seed, 0)
        self._check(settings or {})
        profile = self.profile_for(profile)
        for source in data.expand(dataset, self.datasets):
            for variant in self.variants:
                if variant.datasets and source.name not in variant.datasets:
                    continue
                count = min(seeds, variant.most_seeds or seeds)
                for seed in range(first_seed, first_seed + count):
                    yield Run(variant, source, variant.job(source, profile, seed, settings))

    def _check(self, settings: Mapping[str, Any]) -> None:
        """Refuse a setting by which the variants differ, since it would make their names untrue."""
        for name in settings:
            if len({variant.changes.get(name) for variant in self.variants}) > 1:
                raise InputError(
                    f"This notebook compares values of {name}, so settings cannot fix it. "
                    "Leave it out, or change it in main_results."
                )

    def only(self, methods: str | Sequence[str]) -> "Plan":
        """The plan with these methods alone: `all`, a list, or names between commas."""
        if methods == "all":
            return self
        names = methods if isinstance(methods, list | tuple) else str(methods).split(",")
        wanted = [str(name).strip().lower() for name in names or [""]]
        for name in wanted:
            check_choice("method", name, dict.fromkeys(variant.method for variant in self.variants))
        return replace(self, variants=tuple(v for v in self.variants if v.method in wanted))


def _recipe_variants(smoke: bool) -> Iterator[Variant]:
    """The recipe beside its peers, without each of its parts, and on a larger encoder."""
    yield Variant("auto", "auto", "auto")
    yield Variant("embedding-kmeans", "k-means", "embedding-kmeans")
    once = partial(Variant, method="auto", most_seeds=1)
    yield once("linkage", "average linkage", method="linkage")
    yield once("unknown-k", "auto, k unknown", changes={"k_given": False})
    parts = {part: f"no {part}" for part in ("words", "smoothing", "consensus", "polish")}
    for part, title in (parts | {"linkage": "always k-means", "kmeans": "always linkage"}).items():
        yield once(f"without-{part}", title, changes={"without": part})
    yield Variant("sampled", "auto, samples", "auto", {"sampled": True})
    yield Variant(
        "plain", "plain, samples", "auto", {"sampled": True, "without": "consensus-polish"}
    )
    if smoke:  # The rest are slow.
        return
    yield once("umap-kmeans", "UMAP + k-means", method="umap-kmeans")
    yield Variant("bertopic", "BERTopic", "bertopic", most_seeds=3)
    unknown = {"k_given": False}
    yield once("bertopic-unknown-k", "BERTopic, k unknown", method="bertopic", changes=unknown)
    costly = partial(once, datasets=(*SMALLEST, *data.EXTRA_SETS))
    yield costly("tritopic", "TriTopic", method="tritopic")
    yield costly("turftopic", "Turftopic", method="turftopic")
    large = {"model": LARGE_MODEL}
    yield costly("large", "auto, mpnet", changes=large)
    yield costly("large-kmeans", "k-means, mpnet", method="embedding-kmeans", changes=large)


def _held_out_variants(main: Mapping[str, Variant]) -> Iterator[Variant]:
    """MIST on every set that its settings never saw, and the others on the two held-out sets."""
    yield main["kmeans"]
    yield main["mist"]
    yield replace(main["sccl"], datasets=tuple(HELD_OUT))
    on_two = partial(Variant, datasets=tuple(HELD_OUT))
    yield on_two("embedding-kmeans", "k-means", "embedding-kmeans")
    yield on_two("auto", "Recipe", "auto")
    yield on_two("unknown-k", "Recipe, k unknown", "auto", {"k_given": False})
    yield on_two("umap-kmeans", "UMAP + k-means", "umap-kmeans")
    yield on_two("bertopic", "BERTopic", "bertopic")
    yield on_two("bertopic-unknown-k", "BERTopic, k unknown", "bertopic", {"k_given": False})


def _change(setting: str, value: Any) -> dict[str, Any]:
    """Table 1's own value is no change, so a variant that has it shares Table 1's records."""
    return {} if value == getattr(Settings, setting) else {setting: value}


def plans(profile: str) -> dict[str, Plan]:
    """Every plan, by its name."""
    check_choice("profile", profile, PROFILES)
    main = {m.name: Variant(m.name, m.title, m.name) for m in METHODS.values() if m.loss}
    mist = main["mist"]
    untrained = main["kmeans"]
    no_cluster = Variant("eta=0", "MIST-noClstr", changes={"eta": 0})
    no_mi = Variant("beta=0", "MIST-noMI", changes={"beta": 0})
    fixed = {0: "MIST-seq", 1: "MIST-tok", 0.5: "MIST-equal"}
    lambdas = [Variant(f"lam={lam}", title, changes={"lam": lam}) for lam, title in fixed.items()]
    noisy = [replace(v, noise=share) for share in (0, *NOISE) for v in (untrained, *lambdas)]
    etas = [Variant(f"eta={eta}", f"η = {eta}", changes=_change("eta", eta)) for eta in range(5)]
    augmenters = [
        Variant(key, title, changes=_change("augmenter", key)) for key, title in AUGMENTERS.items()
    ]
    own = SCCL_OWN if profile == "paper" else {}
    sccl = [replace(v, method="sccl", changes=own | v.changes, curve=True) for v in augmenters]
    two_copies = Variant("two-copies", "Two augmented", changes={"views": VIEWS[1]})
    our_copies = Variant("our-copies", "Our augmenter", changes={"backend": "fast"})
    short = {"steps": 50, "batch_size": 32}  # the budget of the chapter from_scratch
    helpdesk = [replace(v, changes=short | v.changes) for v in (mist, no_cluster, no_mi)]
    linkage = Variant("centred-linkage", "Average linkage", "centred-linkage")
    recipe = Variant("auto", "Recipe", "auto")
    no_words = Variant("without-words", "Recipe, no words", "auto", {"without": "words"})
    recipe_sets = (*ALL, *(() if profile == "smoke" else data.EXTRA_SETS), "intents")
    unseen_sets = (*HELD_OUT, *(() if profile == "smoke" else data.EXTRA_SETS))
    laptop = partial(Plan, profile="laptop")
    full_size = partial(Plan, profile="paper")
    return {
        "main": Plan(tuple(main.values()), seeds=5),
        "lambda": Plan((mist, *lambdas, no_mi, no_cluster)),
        "noise": Plan(tuple(noisy), ("tweet",)),
        "eta": Plan(tuple(etas)),
        "augmenters": Plan(tuple(augmenters), AUGMENTED_SETS),
        "views": Plan((mist, two_copies), AUGMENTED_SETS, seeds=5),
        "backend": Plan((mist, our_copies), ("tweet",)),
        "sccl": Plan(tuple(sccl), AUGMENTED_SETS, seeds=1),
        "sccl-retuned": Plan(() if profile == "paper" else (RETUNED_SCCL,), seeds=5),
        "helpdesk": Plan(tuple(helpdesk), ("helpdesk",), seeds=5),
        "recipe": laptop(tuple(_recipe_variants(profile == "smoke")), recipe_sets, seeds=5),
        "held-out": laptop(tuple(_held_out_variants(main)), unseen_sets, seeds=3),
        "exact-baseline": full_size((untrained,), seeds=5),
        "one-start": full_size((replace(untrained, changes={"restarts": 1}),), seeds=5),
        "no-training": full_size((untrained, linkage, no_words, recipe), seeds=5),
        "exact": full_size((mist,), ("googlenews-t", "tweet"), seeds=1),
        "exact-sccl": full_size((main["sccl"],), ("googlenews-t",), seeds=1),
    }
