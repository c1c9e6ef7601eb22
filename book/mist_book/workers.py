"""Do the jobs that lack a record: breadth first, in several processes or on a cluster."""

import math
import os
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from importlib.util import find_spec
from multiprocessing import active_children, get_context, parent_process
from statistics import median
from typing import Any, NamedTuple

from filelock import Timeout
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from mist.errors import InputError
from mist.experiments.jobs import Job

WAIT_MINUTES = 10.0  # that a sweep waits while its cluster has no worker
_ONE_AT_A_TIME = threading.Lock()


class Outcome(NamedTuple):
    """What became of a job: "done", "taken" by another process, or "failed" with a `reason`."""

    job: Job
    status: str
    reason: str = ""


def missing(jobs: Sequence[Job]) -> list[Job]:
    """Each job that has no record, once. One seed of everything comes before the next seed.

    A job that costs as much as twenty others waits until those are done. Within a seed, jobs that
    share cached work run in a row, before the cache drops it.
    """
    once = {job.path: job for job in jobs if not job.done}
    usual = median(job.minutes for job in jobs) if jobs else 0
    groups = list(dict.fromkeys(job.shares for job in jobs))
    return sorted(
        once.values(),
        key=lambda job: (job.minutes > 20 * usual, job.seed, groups.index(job.shares)),
    )


def sweep(
    jobs: Sequence[Job],
    workers: int = 1,
    device: str = "auto",
    scheduler: str | None = None,
    gpus: Sequence[int] = (),
    wait_minutes: float = WAIT_MINUTES,
    deadline: float = math.inf,
) -> list[Outcome]:
    """Run `jobs`, reporting each on standard error. A failure does not stop the rest.

    Local workers are dealt out over the CUDA devices in `gpus`, and each sees only its own. When
    `time.monotonic()` reaches `deadline`, the jobs that are running or waiting get no outcome.
    """
    outcomes: list[Outcome] = []
    start, done, left = time.monotonic(), 0.0, sum(job.minutes for job in jobs)
    if scheduler:
        results = _on_cluster(jobs, scheduler, device, wait_minutes, deadline)
    else:
        results = _here(jobs, workers, device, gpus, deadline)
    for outcome in results:
        outcomes.append(outcome)
        left -= outcome.job.minutes
        done += outcome.job.minutes * (outcome.status == "done")
        pace = (time.monotonic() - start) / 60 / done if done else 1 / workers
        status = f"{outcome.status}: {outcome.reason}" if outcome.reason else outcome.status
        place = f"{len(outcomes)}/{len(jobs)}, about {duration(left * pace)} left"
        print(f"[{place}] {outcome.job.path.stem} {status}", file=sys.stderr, flush=True)
    return outcomes


def duration(minutes: float) -> str:
    """Minutes, as a person would say them."""
    if minutes < 90:
        return f"{max(minutes, 0):.0f} min"
    return f"{minutes / 60:.1f} h" if minutes < 6000 else f"{minutes / 60:,.0f} h"


def _failure(job: Job, error: BaseException) -> Outcome:
    return Outcome(job, "failed", f"{type(error).__name__}: {' '.join(str(error).split())}")


def _start_worker(threads: int, gpu: int | None) -> None:
    """Share out the cores and the GPUs before torch loads, and end when the sweep does."""
    if gpu is not None:
        visible = os.environ.get("CUDA_VISIBLE_DEVICES")  # which torch's numbers count within
        os.environ["CUDA_VISIBLE_DEVICES"] = visible.split(",")[gpu] if visible else str(gpu)
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"):
        os.environ.setdefault(name, str(threads))
    threadpool_limits(int(os.environ["OPENBLAS_NUM_THREADS"]), "blas")  # NumPy's is loaded already
    if threads < cpu_count():
        os.environ["MIST_QUIET"] = "1"  # several bars would write over each other

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def _work(job: Job, device: str) -> Outcome:
    try:
        with suppress(Timeout), job.claim(wait=False):
            if not job.done:
                job.store(job.execute(device))
                return Outcome(job, "done")
        return Outcome(job, "taken", "another process has it")
    except Exception as error:
        return _failure(job, error)


def _here(
    jobs: Sequence[Job], workers: int, device: str, gpus: Sequence[int], deadline: float
) -> Iterator[Outcome]:
    """A pool of one process for each worker, so that a crash costs no other worker its job."""
    threads, spawn = max(1, cpu_count() // workers), get_context("spawn")
    cards = [gpus[i % len(gpus)] if gpus else None for i in range(min(workers, len(jobs)))]

    def new_pool(worker: int) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, spawn, _start_worker, (threads, cards[worker]))

    others, queue, idle = set(active_children()), list(jobs), list(range(len(cards)))
    pools = list(map(new_pool, idle))
    busy: dict[Future[Outcome], tuple[Job, int]] = {}
    try:
        while (queue or busy) and time.monotonic() < deadline:
            while queue and idle:
                job, worker = queue.pop(0), idle.pop(0)
                busy[pools[worker].submit(_work, job, device)] = job, worker
            for future in wait(busy, timeout=1, return_when=FIRST_COMPLETED).done:
                job, worker = busy.pop(future)
                idle.append(worker)
                if isinstance(future.exception(), BrokenProcessPool):
                    pools[worker] = new_pool(worker)
                    yield Outcome(job, "failed", "its process died, perhaps for lack of memory")
                else:
                    yield future.result()
    finally:
        for worker in idle:
            pools[worker].shutdown()
        for process in set(active_children()) - others:
            process.terminate()


def _on_cluster(
    jobs: Sequence[Job], address: str, device: str, wait_minutes: float, deadline: float
) -> Iterator[Outcome]:
    """Workers return their records, and only the client writes. Dask reruns a dead worker's job."""
    if not find_spec("distributed"):
        raise InputError('--scheduler needs dask: pip install ".[cluster]" in the checkout.')
    from distributed import Client, as_completed

    try:
        client = Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No dask scheduler answers at {address}. Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from error
    with client:
        futures = {
            client.submit(_execute, job, device, key=job.path.stem, priority=-place): job
            for place, job in enumerate(jobs)
        }
        finished = as_completed(list(futures), loop=client.loop)
        while not finished.is_empty() and time.monotonic() < deadline:
            if not finished.has_ready():
                _wait(client, wait_minutes)
                continue
            job = futures[future := next(finished)]
            try:
                job.store(future.result())
                yield Outcome(job, "done")
            except Exception as error:
                yield _failure(job, error)


def _wait(client: Any, minutes: float) -> None:
    """A moment, or until there is a worker. Dask by itself would wait for one for ever."""
    if client.nthreads():
        return time.sleep(0.2)
    print(f"Waiting up to {minutes:g} min for a worker.", file=sys.stderr, flush=True)
    try:
        client.wait_for_workers(1, timeout=60 * minutes)
    except TimeoutError:
        raise InputError(
            f"The cluster has had no worker for {minutes:g} minutes. Start one with "
            "`dask worker`, or raise --wait. Finished jobs keep their records."
        ) from None


def _execute(job: Job, device: str) -> dict[str, object]:
    # One job at a time in a worker, however many threads it has: runs share torch's random state.
    with _ONE_AT_A_TIME, job.claim():
        return job.execute(device)
