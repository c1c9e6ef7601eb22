"""What runs cost, what the benchmarks measured, and what was tried while tuning."""

from collections import defaultdict
from statistics import mean

import pandas as pd

from mist.datasets import BENCHMARKS
from mist.experiments.data import title_of
from mist.experiments.records import Record
from mist.experiments.results import Results, stored
from mist.experiments.timing.benchmarks import benchmark_jobs
from mist.figures.findings import TARGET
from mist.figures.page import say, show_gap, show_table
from mist.figures.scores import with_spread


def minutes_table(results: Results) -> pd.DataFrame:
    """Median minutes in training steps, and in all: loading, frozen layers and scoring too."""
    columns = {}
    for variant in ("MIST", "SCCL"):
        runs = results.table[results.table.variant == variant]
        for title, field in (("training", "training_seconds"), ("in all", "seconds")):
            seconds = pd.Series([record[field] for record in runs.record], runs.dataset, float)
            columns[variant, title] = seconds.groupby(level=0).median().reindex(results.datasets)
    return (pd.DataFrame(columns) / 60).rename(index=title_of).rename_axis(None)


def benchmark(name: str) -> Record | None:
    """A benchmark's record. A page never runs one, since it cannot know the machine to be idle."""
    record = benchmark_jobs()[name].load()
    if not record:
        show_gap(f"The benchmark {name} has no record.", f"mist benchmark {name}")
    return record


def method_of(name: str, record: Record) -> str:
    """How a benchmark's figures were measured."""
    return f"From “mist benchmark {name}” on {record['hardware']}."


def show_step_benchmark(name: str) -> None:
    """The tuned step beside the plain ones."""
    if record := benchmark(name):
        seconds = pd.Series(record["step_seconds"])
        table = pd.DataFrame(
            {"seconds": seconds, "times the tuned step": seconds / seconds["tuned"]}
        )
        caption = f"One step on Tweet in {record['precision']}. {method_of(name, record)}"
        show_table(table, caption, digits=2)
        frozen = (
            f" The frozen layers' one pass over both views takes {record['frozen_seconds']:.0f} s."
        )
        say(
            f"The tuned step does {record['gflops']:.0f} GFLOP/s of useful matrix products, "
            f"{record['gflops'] / record['peak_gflops']:.0%} of what one large product reaches on "
            f"this machine.{frozen * (name == 'step')}"
        )


def show_run_benchmark() -> None:
    """A whole run's time and memory."""
    if record := benchmark("run"):
        say(
            f"A whole MIST run on Tweet, with nothing cached, takes **{record['run_seconds']:.0f} s** "
            f"and {record['peak_gb']:.1f} GB. {method_of('run', record)}"
        )


def say_precisions() -> None:
    """How far 16 bits move a score, beside how far the seed does."""
    if record := benchmark("precision"):
        acc = pd.DataFrame(record["acc"])
        say(
            f"Over {len(acc)} seeds on Tweet, ACC is {with_spread(acc.fp32)} in fp32 and "
            f"{with_spread(acc.bf16)} in bf16. With the seed kept, the two differ by "
            f"{(acc.fp32 - acc.bf16).abs().mean():.1f} on average. {method_of('precision', record)}"
        )


def show_augment_benchmark() -> None:
    """Our augmenter beside stock nlpaug, and how far each one's copies stray."""
    if record := benchmark("augment"):
        table = pd.DataFrame(record["augmenters"]).T
        table["times nlpaug's speed"] = table.texts_a_second / table.texts_a_second["nlpaug"]
        titles = {
            "words_replaced": "words replaced (%)",
            "cosine": "cosine to the original",
            "texts_a_second": "texts a second",
        }
        caption = (
            f"BERT 20% on {record['inputs']['n_texts']} tweets. {method_of('augment', record)}"
        )
        show_table(
            table.rename(columns=titles, index={"authors": "authors' files"}), caption, digits=2
        )


def say_first_round() -> None:
    """The mean ACC of the trials' one setting that ran on all eight datasets, beside the target."""
    by_setting: dict[str, dict[str, float]] = defaultdict(dict)
    for record in stored("tuning"):
        found = by_setting[str((record["settings"] | {"backend": None}, record["inputs"]["seed"]))]
        found[record["inputs"]["dataset"]] = record["curve"][-1]["kmeans"]["acc"]
    for found in by_setting.values():
        if found.keys() == BENCHMARKS.keys():
            say(f"Its mean ACC was {mean(found.values()):.1f}, against our target of {TARGET:.0f}.")


def show_tuning() -> None:
    """Every recorded trial of the laptop profile."""
    trials = stored("tuning")
    for method, title in (("mist", "MIST"), ("sccl", "SCCL")):
        rows = [_trial(record) for record in trials if record["settings"]["method"] == method]
        if rows:
            table = pd.DataFrame(rows)
            keys = list(table.columns[:5])
            caption = f"{title}'s {len(rows)} trials. ACC is by k-means."
            caption += " “By q” is SCCL's own at the last step." * (method == "sccl")
            show_table(table.sort_values(keys).set_index(keys[0]), caption)


def _trial(record: Record) -> dict[str, object]:
    s = record["settings"] | {"seed": record["inputs"]["seed"]}
    rates = [s["encoder_lr"], s["centroid_lr"]] + [s["head_lr"]] * (s["method"] == "sccl")
    usual = {"layers": 1, "holdout": 0, "dropout": False, "restarts": 5, "seed": 0}
    return {
        "dataset": title_of(record["inputs"]["dataset"]),
        "batch": s["batch_size"],
        "rates: encoder, centroids" + ", head" * (len(rates) > 2): ", ".join(
            f"{rate:.1e}".replace(".0e", "e").replace("-0", "-") for rate in rates
        ),
        "norm": s["norm"],
        "also": ", ".join(f"{name} {s[name]}" for name, value in usual.items() if s[name] != value),
        "step: ACC": ", ".join(
            f"{point['step']}:\u00a0{point['kmeans']['acc']:.1f}" for point in record["curve"][1:]
        ),
    } | ({"by q": record["curve"][-1]["argmax"]["acc"]} if s["method"] == "sccl" else {})
