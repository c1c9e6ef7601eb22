"""Records as tables: a row for each score that a record holds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from mist.experiments import records
from mist.experiments.jobs import Job
from mist.experiments.records import Record
from mist.experiments.texts.plans import plans
from mist.runtime.progress import progress
from mist.settings import PAPER_MODEL

COLUMNS = (  # noqa: SIM905
    "method dataset profile backbone seed steps beta eta lam augmenter views device acc nmi seconds "
    "backend layers weights precision hardware n_clusters empty_clusters best_step best_acc best_nmi"
).split()
KINDS = ("runs", "recipes")  # the folders whose records score a clustering of texts


def rows_of(record: Record) -> Iterator[dict[str, Any]]:
    """SCCL's record gives two rows, one for each way to assign. Any other gives one."""
    inputs = record["inputs"]
    shared = {name: record.get(name) for name in ("device", "seconds", "precision", "hardware")}
    shared |= {"dataset": inputs["dataset"], "seed": inputs["seed"]}
    shared["n_clusters"] = record["n_clusters"]
    if "curve" not in record:  # nothing was trained
        yield (
            shared
            | record["scores"]
            | {
                "method": inputs["method"],
                "profile": "laptop",
                "backbone": inputs["model"],
                "steps": 0,
            }
        )
        return
    s = record["settings"]
    shared |= {"profile": s["profile"], "backbone": s["model"], "steps": s["steps"]}
    if s["method"] != "kmeans":
        shared |= {name: s[name] for name in ("beta", "eta", "augmenter", "views", "backend")}
        shared["layers"] = s["layers"] or "all"
    if s["method"] == "mist":
        shared |= {"lam": s["lam"], "weights": s["weights"]}
    ways = {"sccl": "argmax", "sccl-multi": "kmeans"}
    for method, way in (ways if s["method"] == "sccl" else {s["method"]: "kmeans"}).items():
        best = max(record["curve"], key=lambda point: point[way]["acc"])
        yield (
            shared
            | record["curve"][-1][way]
            | {
                "method": method,
                "empty_clusters": record["empty_clusters"][way],
                "best_step": best["step"],
                "best_acc": best[way]["acc"],
                "best_nmi": best[way]["nmi"],
            }
        )


def stored(kind: str) -> list[Record]:
    """Every record in one folder of the results."""
    paths = sorted((records.results_dir() / kind).glob("*.json"))
    return [record for path in paths if (record := records.read(path))]


def all_results() -> pd.DataFrame:
    """What `mist results` prints."""
    rows = [row for kind in KINDS for record in stored(kind) for row in rows_of(record)]
    return pd.DataFrame(rows, columns=COLUMNS, dtype=object)


@dataclass(repr=False)
class Results:
    """What a notebook asked for, and what there is of it.

    `table` has a row for each score, with its `variant` and its whole `record`. `fresh` has the
    same for runs that were trained again beside their record.
    """

    table: pd.DataFrame
    fresh: pd.DataFrame
    missing: list[Job]
    asked: int
    datasets: list[str]
    variants: list[str]
    profile: str

    def __repr__(self) -> str:
        return f"Results({self.asked - len(self.missing)} of {self.asked} runs)"


def collect(
    plan: str,
    dataset: str = "all",
    profile: str = "laptop",
    seeds: int | None = None,
    first_seed: int = 0,
    device: str = "auto",
    rerun: bool = False,
    train: bool = True,
    model: str = PAPER_MODEL,
) -> Results:
    """Read a plan's runs, training those that have no record. `rerun` trains them all.

    In the book's build, or without `train`, nothing is trained and the rest is listed as missing.
    """
    asked = list(plans(profile, model)[plan].runs(profile, dataset, seeds, first_seed))
    return gather(
        asked, lambda run: run.get(device, rerun) if train else (run.load(), None), profile
    )


def gather(
    asked: Sequence[tuple[str, str, Any]],
    get: Callable[[Any], tuple[Record | None, Record | None]],
    profile: str,
) -> Results:
    """The results of jobs, each listed after its variant's and its dataset's names."""
    tables: tuple[list[dict[str, Any]], ...] = [], []
    missing = []
    for variant, _, run in progress(asked, "Runs"):
        found = get(run)
        if found[0] is None:
            missing.append(run)
        for table, record in zip(tables, found, strict=True):
            if record:
                table += [row | {"variant": variant, "record": record} for row in rows_of(record)]
    table, fresh = (pd.DataFrame(rows, columns=["variant", *COLUMNS, "record"]) for rows in tables)
    variants, datasets = (list(dict.fromkeys(entry[i] for entry in asked)) for i in (0, 1))
    return Results(table, fresh, missing, len(asked), datasets, variants, profile)
