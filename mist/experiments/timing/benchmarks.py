"""Speed and memory, each beside a plain way of doing the same in the same run.

Only ratios carry over to another machine. Run these on an otherwise idle one.
"""

import multiprocessing
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import median
from typing import Any

from mist.experiments.jobs import Study
from mist.experiments.texts.recipes import REVISION
from mist.settings import settings_for


def benchmark_jobs() -> dict[str, Study]:
    """Every benchmark, by the name that `mist benchmark` takes."""
    laptop = settings_for("laptop").changed()
    work = {name: value for name, value in laptop.items() if not name.endswith(("_lr", "norm"))}
    paper = settings_for("paper").revision
    speed, scale = "mist.experiments.timing.speed", "mist.experiments.timing.scale"
    functions: dict[str, tuple[str, dict[str, Any], Any]] = {
        "step": (f"{speed}:step", {"profile": "laptop", "repeats": 8}, work),
        "augment": (f"{speed}:augmenters", {"n_texts": 256}, 1),
        "run": (f"{speed}:whole_run", {}, work),
        "precision": (f"{speed}:precisions", {"seeds": 5}, laptop),
        "all-layers": (f"{speed}:step", {"profile": "paper", "repeats": 2}, paper),
        "peers": (f"{scale}:side_by_side", {}, REVISION),
        "scale-auto": (f"{scale}:growth", {"method": "auto"}, REVISION),
        "scale-mist": (f"{scale}:growth", {"method": "mist"}, work),
    }
    return {name: Study("benchmarks", name, *rest) for name, rest in functions.items()}


def timed(work: Callable[[], object]) -> float:
    """The seconds that `work` takes."""
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def settled(work: Callable[[int], object], repeats: int, warm_up: int) -> float:
    """The median seconds of `work(turn)`, after some turns that are not counted."""
    seconds = [timed(partial(work, turn)) for turn in range(warm_up + repeats)]
    return round(median(seconds[warm_up:]), 4)


def _measured(function: Callable[..., dict[str, Any]], arguments: Sequence[Any]) -> dict[str, Any]:
    import resource  # which Windows lacks

    results = function(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return results | {"peak_gb": round(peak * (1 if sys.platform == "darwin" else 1024) / 1e9, 2)}


def in_new_process(function: Callable[..., dict[str, Any]], *arguments: Any) -> dict[str, Any]:
    """What `function` returns, with the peak memory of a process that did nothing else."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measured, function, arguments).result()


def gpu_job(kind: str) -> Study:
    """What `mist check` runs on a device of this kind, "cuda" or "mps"."""
    return Study(
        "benchmarks", f"check-{kind}", "mist.experiments.timing.gpu:check", {"device": kind}
    )
