"""The jobs that each notebook shows, for `mist sweep`."""

from collections.abc import Sequence
from dataclasses import replace

from mist.datasets import NAMES
from mist.errors import check_choice
from mist.experiments import data
from mist.experiments.jobs import Job
from mist.experiments.texts import facts, recipes
from mist.experiments.texts.plans import plans
from mist.experiments.texts.runs import Run
from mist.settings import settings_for

PLANS = {
    "datasets": (),
    "main_results": ("main",),
    "beyond": (),
    "lambda_ablation": ("lambda", "noise"),
    "eta_sweep": ("eta",),
    "augmenter_grid": ("augmenters", "views", "backend"),
    "sccl_baselines": ("sccl",),
    "training_cost": ("main",),
    "paper_settings": ("exact-baseline", "one-start", "exact", "exact-sccl"),
}


def film_run(profile: str, dataset: str = "tweet") -> Run:
    """MIST with a map of the vectors at nine steps."""
    every = max(settings_for(profile).steps // 8, 1)
    return replace(Run.of(dataset, profile, "mist", score_every=every), snapshots=True)


def jobs_for(
    notebooks: Sequence[str], profile: str, dataset: str = "all", seeds: int | None = None
) -> list[Job]:
    """What these notebooks ask for, in the book's order. With no notebook named, what all do."""
    for name in notebooks:
        check_choice("notebook for a sweep", name, PLANS)
    jobs: list[Job] = []
    for notebook in notebooks or PLANS:
        if notebook == "datasets":
            jobs += map(facts.facts_job, data.expand(dataset, NAMES))
        if notebook == "augmenter_grid":
            jobs.append(facts.examples_job())
        if notebook == "beyond":
            asked = recipes.runs(dataset, 5 if seeds is None else seeds)
            jobs += [run for _, run in asked]
        if notebook == "training_cost":
            jobs.append(film_run(profile, data.expand(dataset, ("tweet",))[0]))
        for plan in PLANS[notebook]:
            jobs += [run for _, _, run in plans(profile)[plan].runs(profile, dataset, seeds)]
    return jobs
