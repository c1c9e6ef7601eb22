"""A fitted estimator as a folder: `model.json`, and one safetensors file that it names."""

import json
import os
import uuid
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

import mist
from mist.errors import InputError
from mist.runtime.storage import atomic

FORMAT = 1
HEADER = "model.json"
ESTIMATORS = ("MIST", "SCCL", "EncoderKMeans", "AutoCluster")
_COUNTS = ("n_clusters_", "n_blank_", "n_truncated_")
_ARRAYS = ("labels_", "cluster_centers_")


def check_folder(folder: str | Path) -> None:
    """Refuse a place that cannot be written, or that holds something other than a saved model."""
    path = Path(folder).expanduser()
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot save in {folder}: {nearest} is no folder that can be written to.")
    if path.exists() and any(not file.name.startswith(".") for file in path.iterdir()):
        try:
            _header(path)
        except InputError:
            raise InputError(
                f"{folder} holds other files. Save to a new or empty folder."
            ) from None


def save(estimator: Any, folder: str | Path) -> None:
    """The header is replaced last, so the folder always holds one whole model."""
    check_folder(folder)
    path = Path(folder).expanduser()
    old = _header(path)["arrays"] if (path / HEADER).exists() else None
    parameters = estimator.get_params() | {"device": "auto"}
    if isinstance(parameters["random_state"], np.random.RandomState):
        parameters["random_state"] = None
    if parameters["model"]:
        parameters["model"] = estimator._recipe["model"]
    header = {
        "format": FORMAT,
        "estimator": next(c.__name__ for c in type(estimator).mro() if c.__name__ in ESTIMATORS),
        "parameters": parameters,
        "encoder": estimator._recipe,
        "arrays": f"arrays-{uuid.uuid4().hex[:8]}.safetensors",
        "clusters": estimator.clusters_.to_dict("list"),
    } | {name: getattr(estimator, name) for name in _COUNTS}
    text = json.dumps(header, indent=1, ensure_ascii=False, default=lambda number: number.item())
    arrays = estimator._state() | {name: getattr(estimator, name) for name in _ARRAYS}
    path.mkdir(parents=True, exist_ok=True)
    with atomic(path / HEADER) as new_header, atomic(path / header["arrays"]) as new_arrays:
        save_file({name: np.asarray(a, order="C") for name, a in arrays.items()}, new_arrays)
        new_header.write_text(text, encoding="utf-8")
    if old:
        (path / Path(old).name).unlink(missing_ok=True)


def load(folder: str | Path, device: str = "auto", expected: type = object) -> Any:
    """The estimator that was saved in `folder`, ready to predict."""
    path = Path(folder).expanduser()
    header = _header(path)
    try:
        arrays = load_file(path / Path(header["arrays"]).name)
    except (OSError, SafetensorError):
        raise InputError(f"{folder} lacks a whole {header['arrays']}. Copy it again.") from None
    if expected not in (kind := getattr(mist, header["estimator"])).mro():
        raise InputError(f"{folder} holds the estimator {kind.__name__}. Open it with mist.load.")
    estimator = kind(**header["parameters"] | {"device": device})
    for name in _COUNTS:
        setattr(estimator, name, header[name])
    for name in _ARRAYS:
        setattr(estimator, name, arrays.pop(name))
    estimator.clusters_ = pd.DataFrame(header["clusters"]).rename_axis("cluster")
    estimator._load(header["encoder"])
    estimator._restore(arrays)
    return estimator


def _header(path: Path) -> dict[str, Any]:
    try:
        header = json.loads((path / HEADER).read_text(encoding="utf-8-sig"))
        newer = header["format"] > FORMAT
        fields = {"parameters", "encoder", "arrays", "clusters", *_COUNTS}
        ours = newer or (header["estimator"] in ESTIMATORS and fields <= set(header))
    except (OSError, ValueError, KeyError, TypeError):
        ours = False
    if not ours:
        raise InputError(
            f"{path} holds no saved model: it has no readable {HEADER}. "
            "Give the folder that --save or save() wrote."
        )
    if newer:
        raise InputError(f"{path} has model format {header['format']}. Upgrade mist-companion.")
    return header
