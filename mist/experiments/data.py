"""What `dataset` may be in a notebook: a dataset's name, `all`, or the path of a labelled file."""

import hashlib
import re
from pathlib import Path

import numpy as np

from mist import datasets
from mist.datasets import BENCHMARKS, Dataset
from mist.errors import InputError

# The laptop profile's settings were chosen by trials on these.
TUNED_ON = ("agnews", "stackoverflow", "tweet", "googlenews-t", "googlenews-s")
# Texts, classes and mean words as the paper's Table 2 has them, and mean tokens at a cap of 32.
# The last only serves to estimate what a run will cost.
SIZES = {
    "agnews": (8000, 4, 23, 27),
    "searchsnippets": (12340, 8, 18, 25),
    "stackoverflow": (20000, 20, 8, 14),
    "biomedical": (20000, 20, 13, 21),
    "tweet": (2472, 89, 8, 13),
    "googlenews-ts": (11109, 152, 28, 31),
    "googlenews-t": (11109, 152, 6, 9),
    "googlenews-s": (11109, 152, 22, 27),
}


def is_file(dataset: str) -> bool:
    """Whether this is a path. No dataset's name has a dot or a slash."""
    return any(mark in str(dataset) for mark in "./\\")


def expand(dataset: str, every: tuple[str, ...] = tuple(BENCHMARKS)) -> list[str]:
    """The datasets that a parameter stands for, each checked."""
    if dataset == "all":
        return list(every)
    try:
        data_hash(dataset)
    except InputError as error:
        also = "" if is_file(dataset) else " Or give all, or the path of a labelled file."
        raise InputError(f"{error}{also}") from None
    return [dataset]


def name_of(dataset: str) -> str:
    """The name in records. A file's has no folder and no markup, and cannot pass for a benchmark."""
    return "file-" + re.sub(r"[^\w-]+", "-", Path(dataset).stem) if is_file(dataset) else dataset


def title_of(name: str) -> str:
    """The name in tables and figures."""
    return BENCHMARKS.get(name, name)


def data_hash(dataset: str) -> str:
    """What identifies the content."""
    if not is_file(dataset):
        return datasets.data_hash(dataset)
    if not (path := Path(dataset).expanduser()).is_file():
        raise InputError(f"There is no file {dataset}. Give its path from {Path.cwd()}.")
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]


def identity(dataset: str) -> dict[str, str]:
    """How a record's inputs name a dataset."""
    return {"dataset": name_of(dataset), "data": data_hash(dataset)}


def load(dataset: str) -> Dataset:
    """The texts and their labels."""
    if not is_file(dataset):
        return datasets.load_dataset(dataset)
    from mist.files import read_labelled

    texts, labels = read_labelled(Path(dataset).expanduser())
    data = Dataset(name_of(dataset), texts, np.array(labels))
    if not 2 <= data.n_clusters <= len(set(texts)) // 2:
        raise InputError(
            f"{dataset} has {data.n_clusters} labels for {len(set(texts))} distinct texts. "
            "Scoring needs at least 2 labels, and on average 2 texts for each."
        )
    return data
