"""`mist check`: is this GPU's arithmetic the CPU's, and how fast is it?"""

import argparse
import json
from typing import Any


def add_parser(subparsers: Any) -> None:
    """Add the command and its options."""
    parser = subparsers.add_parser(
        "check",
        help="check a GPU against the CPU, and time it",
        description="Compare a training step on a GPU with the CPU's, then time the 1,200 steps of "
        "a paper run. It uses the bundled sample and a random encoder, so it needs no network.",
    )
    parser.add_argument("--device", default="cuda", choices=["cuda", "mps"], help="default: cuda")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    """Exits with 1 if the check fails. One that passes is recorded, if none is yet."""
    from mist.experiments.timing.benchmarks import gpu_job

    job = gpu_job(args.device)
    record = job.execute()
    print(json.dumps(record, indent=1))
    if record["passed"]:
        job.store(record)
    print("The check passed." if record["passed"] else "The check FAILED. Train on the CPU.")
    return int(not record["passed"])
