"""`mist sweep`: run what the notebooks ask for and lack."""

import argparse
import math
import sys
import time
from collections import Counter
from dataclasses import replace

import joblib

from mist.errors import InputError, check_count
from mist.experiments.jobs import Job
from mist.experiments.results import changes_of
from mist.experiments.runs import training_job
from mist_book import workers
from mist_book.catalogue import jobs_for
from mist_book.timing.benchmarks import gpu_job
from mist_book.workers import duration, missing

MOST_ON_A_CARD = 3  # runs, so that one trains while others load or finish their k-means on the CPU


def run(args: argparse.Namespace) -> int:
    """Exits with 1 if any job failed."""
    if args.workers is not None:
        check_count("--workers", args.workers, 1)
    if not args.minutes > 0:
        raise InputError(f"--minutes must be above 0, not {args.minutes:g}.")
    deadline = time.monotonic() + 60 * args.minutes
    if not 0 < args.wait < math.inf:
        raise InputError(f"--wait must be a number of minutes above 0, not {args.wait:g}.")
    if args.profile == "smoke":
        raise InputError("Smoke runs are never kept, so a sweep has no use for them. Take laptop.")
    jobs = missing(jobs_for(args.notebooks, args.profile, args.dataset, args.seeds))
    for reason, count in Counter(job.lacks for job in jobs if job.lacks).items():
        print(f"Left out, {count} jobs: {reason}")
    jobs = [job for job in jobs if not job.lacks]
    if not jobs:
        print("Nothing to run: every job that can run here has its record.")
        return 0
    table = set()
    if args.profile == "paper":  # Table 1 comes before all else.
        table = {job.path for job in jobs_for(["main_results"], "paper", args.dataset, args.seeds)}
        jobs.sort(key=lambda job: job.path not in table)
    cost = sum(job.minutes for job in jobs)
    print(f"{len(jobs)} jobs lack a record: about {duration(cost)} on one CPU core.", flush=True)
    if args.dry_run:
        for job in jobs:
            print(f"{duration(max(job.minutes, 1)):>9}  {job.path.stem}  {_changes(job)}".rstrip())
        return 0
    if args.scheduler:
        outcomes = workers.sweep(jobs, 1, args.device, args.scheduler, (), args.wait, deadline)
    else:
        device, gpus = _devices(args.device)
        cores = joblib.cpu_count()  # which knows the limits that Slurm or a container sets
        usual = min(cores, 4) if device == "cpu" else max(len(gpus), 1)
        if gpus and args.profile == "paper" and not args.workers:
            pace, usual = _measure(gpus, cores)
            first = duration(pace * sum(job.minutes for job in jobs if job.path in table))
            print(f"Here Table 1 takes about {first}, and all {duration(pace * cost)}.", flush=True)
        outcomes = workers.sweep(jobs, args.workers or usual, device, gpus=gpus, deadline=deadline)
    if left := len(jobs) - len(outcomes):
        print(f"The time is up, with {left} jobs left. The same command goes on from here.")
    if failed := sum(outcome.status == "failed" for outcome in outcomes):
        print(f"{failed} of {len(jobs)} jobs failed. The next sweep retries them.", file=sys.stderr)
    return int(failed > 0)


def _changes(job: Job) -> str:
    """What sets a run apart from others on its dataset."""
    if job.kind != "runs":
        return ""
    run = job.arguments
    changes = changes_of(run["method"], vars(run["settings"]), run["source"].name)
    return f"{changes} with maps".lstrip() if run["snapshots"] else changes


def _devices(name: str) -> tuple[str, list[int]]:
    """The kind of device, and the numbers of the CUDA devices to spread the workers over."""
    import torch

    from mist.runtime.devices import choose_device, works

    device = choose_device(name)
    if device.type != "cuda":
        return device.type, []
    if device.index is not None:
        return "cuda", [device.index]
    return "cuda", [i for i in range(torch.cuda.device_count()) if works(f"cuda:{i}")]


def _measure(gpus: list[int], cores: int) -> tuple[float, int]:
    """Check the first card. Give the cards' minutes for one of a core, and the runs that fit them."""
    import torch

    print("Checking the GPU against the CPU, and timing it.", flush=True)
    job = replace(gpu_job("cuda"), arguments={"device": f"cuda:{gpus[0]}"})
    record = job.execute()
    if not record["agrees"]:  # A step that only waits is slow, and not wrong.
        raise InputError(f"This GPU's step is too far from the CPU's: {record['differences']}.")
    if record["passed"]:
        job.store(record)
    here = sum(sum(parts.values()) for parts in record["minutes"].values())
    on_a_core = sum(training_job(name, "paper", "mist").minutes for name in record["minutes"])
    free_gb = min(torch.cuda.mem_get_info(gpu)[0] for gpu in gpus) / 1e9
    run_gb = 1.5 * record["peak_gb"] + 1  # with SCCL's third view, and CUDA's own memory
    fitting = min(int(free_gb / run_gb), cores // (2 * len(gpus)), MOST_ON_A_CARD)
    return here / on_a_core / len(gpus), max(fitting, 1) * len(gpus)
