"""How good the levels, the confidence and the mark of a new topic are, on labelled sets."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

from mist.assign import sample_rows
from mist.datasets import BENCHMARKS
from mist.encoder import MOST_TOKENS
from mist.errors import InputError
from mist.experiments import data, records
from mist.experiments.jobs import Study
from mist.experiments.texts import peers, recipes
from mist.inputs.texts import distinct_texts
from mist.metrics import scores
from mist.recipe.fitness import Fitness, nearest_points
from mist.recipe.tree import Tree
from mist.runtime.downloads import data_dir
from mist.settings import SMALL_MODEL

REVISION = 1  # Raise it when the tree, the confidence or the mark of a new topic changes.
# Seven sets that we cannot download. Their files' hashes find the records without the files.
MORE = {
    "curekart": "ef6a47e26a0b4e4d",
    "hwu64": "3d3f0e9e929337be",
    "nytimes": "0706dc45f1abdc78",
    "powerplay11": "e87e2fcfb81b7a80",
    "pricerunner": "1152ce919c25b747",
    "snips": "632a9ea40f6db6b0",
    "sofmattress": "7779e27fd4c79e95",
}
SETS = (*BENCHMARKS, *MORE)
DRAWS, MOST_ROWS = 5, 6000  # of the test of new topics


def study(dataset: str) -> Study:
    """The job for a dataset, a labelled file, or one of `MORE`."""
    named = {"dataset": data.name_of(dataset), "data": MORE.get(dataset) or data.data_hash(dataset)}
    named["revision"] = f"{REVISION}.{recipes.REVISION}.{recipes.K_REVISION}"
    return Study("details", named["dataset"], f"{__name__}:measure", named=named, source=dataset)


def can_run(dataset: str) -> bool:
    """Whether the texts are at hand, or can be downloaded."""
    return dataset not in MORE or _path_of(dataset).is_file()


def _path_of(name: str) -> Path:
    return (data_dir() or Path()) / "more" / f"{name}.csv"


def measure(source: str) -> dict[str, Any]:
    """The three tests, on the clusters of `auto` with seed 0."""
    dataset = source
    if source in MORE:
        dataset = str(_path_of(source).absolute())
        if data.data_hash(dataset) != MORE[source]:
            raise InputError(f"{dataset} is not the book's copy. Give its path as the dataset.")
    rows, all_vectors = peers.embedded(dataset, SMALL_MODEL, MOST_TOKENS, "auto", smoke=False)
    texts, index = distinct_texts(rows.texts)
    first = np.unique(index, return_index=True)[1]
    vectors, labels = all_vectors[first], np.unique(rows.labels, return_inverse=True)[1]

    def clusters(k: int | None) -> np.ndarray:
        if record := recipes.RecipeRun(dataset, k_given=bool(k)).load():
            return records.unpack(record["assignments"])
        return peers.auto(peers.Task(rows.texts, all_vectors, k, 0, [], None))[0]

    given, chosen = clusters(rows.n_clusters), clusters(None)
    tree = Tree.fit(vectors, chosen[first], chosen.max() + 1, 0)
    _, confidence = Fitness.fit(texts, vectors, given[first], 0)
    right = is_right(labels, given)[np.argsort(-confidence[index], kind="stable")]
    some = sample_rows(len(first), MOST_ROWS, 0)
    return {
        "n_classes": rows.n_clusters,
        "n_chosen": len(np.unique(chosen)),
        "nmi_given": scores(labels, given)["nmi"],
        "nmi_of_levels": {str(k): scores(labels, tree.cut(k)[index])["nmi"] for k in tree.levels},
        "acc": _percent(right),
        "acc_of_half": _percent(right[: len(right) // 2]),
        "acc_of_tenths": list(map(_percent, np.array_split(right, min(10, len(right))))),
        "marked": [marked(vectors[some], labels[first][some], draw) for draw in range(DRAWS)],
    }


def is_right(labels: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Whether ACC counts each row as right. Labels and clusters are numbered from 0."""
    clusters = np.unique(clusters, return_inverse=True)[1]
    counts = contingency_matrix(labels, clusters)
    matched = np.zeros(counts.shape, bool)
    matched[linear_sum_assignment(counts, maximize=True)] = True
    return matched[labels, clusters]


def marked(vectors: np.ndarray, labels: np.ndarray, draw: int) -> dict[str, dict[str, Any]]:
    """Withhold a tenth of the classes and a fifth of the other rows, and see which are marked."""
    classes = np.random.default_rng(0).permutation(np.unique(labels))
    count = max(round(len(classes) / 10), 1)
    withheld = np.isin(labels, np.roll(classes, draw * count)[:count])
    fifth = np.random.default_rng(draw).permutation(len(labels)) % 5 == 0
    fitted = ~withheld & ~fifth
    # The mark reads neither words nor clusters, so none are given.
    one = np.zeros(fitted.sum(), int)
    fitness, _ = Fitness.fit([""] * len(one), vectors[fitted], one, draw)

    def rates(novel: np.ndarray, rows: np.ndarray) -> dict[str, float | None]:
        return {"new": _percent(novel[withheld[rows]]), "known": _percent(novel[~withheld[rows]])}

    def together(rows: np.ndarray) -> dict[str, float | None]:
        _, novel = fitness.judge([""] * rows.sum(), vectors[rows], np.zeros(rows.sum(), int))
        return rates(novel, rows)

    _, closeness = nearest_points(vectors[~fitted], fitness.mean, fitness.points, 10)
    alone = rates(closeness < fitness.floor, ~fitted)
    return {"all": together(~fitted), "fifth": together(fifth), "alone": alone}


def _percent(marks: np.ndarray) -> float | None:
    return round(100 * float(marks.mean()), 2) if len(marks) else None
