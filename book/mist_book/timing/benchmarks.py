"""Speed and memory, each beside a plain way of doing the same in the same run.

Only ratios carry over to another machine. Run these on an otherwise idle one.
"""

import argparse
import json
from typing import Any

from mist.errors import check_choice
from mist.experiments.jobs import Job, study_job
from mist.settings import AUTO_REVISION, settings_for
from mist_book.texts import raw


def benchmark_jobs() -> dict[str, Job]:
    """Every benchmark, by the name that `mist benchmark` takes."""
    laptop = settings_for("laptop").changed()
    work = {name: value for name, value in laptop.items() if not name.endswith(("_lr", "norm"))}
    paper = settings_for("paper").revision
    recipe = [AUTO_REVISION, raw.REVISION]
    speed, scale = "mist_book.timing.speed", "mist_book.timing.scale"
    functions: dict[str, tuple[str, dict[str, Any], Any]] = {
        "step": (f"{speed}:step", {"profile": "laptop", "repeats": 8}, work),
        "augment": (f"{speed}:augmenters", {"n_texts": 256}, 1),
        "run": (f"{speed}:whole_run", {}, work),
        "precision": (f"{speed}:precisions", {"seeds": 5}, laptop),
        "all-layers": (f"{speed}:step", {"profile": "paper", "repeats": 2}, paper),
        "peers": (f"{scale}:side_by_side", {}, recipe),
        "scale-auto": (f"{scale}:growth", {"method": "auto"}, recipe),
        "scale-mist": (f"{scale}:growth", {"method": "mist"}, work),
    }
    return {name: study_job("benchmarks", name, *rest) for name, rest in functions.items()}


def gpu_job(kind: str, smoke: bool = False) -> Job:
    """What `mist check` runs on a device of this kind, such as "cuda"."""
    arguments = {"device": kind, "smoke": smoke}
    return study_job("benchmarks", f"check-{kind}", "mist_book.timing.gpu:check", arguments)


def run(args: argparse.Namespace) -> None:
    """`mist benchmark`, which prints the figures as JSON."""
    jobs = benchmark_jobs()
    check_choice("benchmark", args.name, jobs)
    stored, fresh = jobs[args.name].get(rerun=True)
    print(json.dumps(fresh or stored, indent=1))


def check(args: argparse.Namespace) -> int:
    """`mist check`, which exits with 1 if it fails. One that passes is recorded, if none is yet."""
    job = gpu_job(args.device, args.smoke)
    record = job.execute()
    print(json.dumps(record, indent=1))
    if not record["passed"]:
        print("The check FAILED. Train on the CPU.")
        return 1
    if not args.smoke:
        job.store(record)
        minutes = [sum(parts.values()) for parts in record["minutes"].values()]
        print(f"A run will take about {min(minutes):.1f} to {max(minutes):.1f} minutes.")
    print("The check passed.")
    return 0
