"""Cluster the rows of a user's table with the second paper's method, and describe the clusters."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mist.categorical import ContextAwareClustering
from mist.categorical.estimator import MOST_CLUSTERS
from mist.categorical.features import KINDS, MAX_CODES, code_of
from mist.categorical.notes import profile
from mist.errors import InputError, check_choice, check_count, check_seed
from mist.files.cells import count, quote, tidy
from mist.files.columns import named_column
from mist.files.reading import Table
from mist.files.table_cells import kind_of, to_frame
from mist.metrics import scores

MOST_TSNE_ROWS = 5000  # Above this, t-SNE takes minutes, so it runs only if it is asked for.


@dataclass(frozen=True, repr=False)
class Clustered:
    """A table with its clusters. `frame` has the columns that the model read."""

    data: Table
    frame: pd.DataFrame
    model: ContextAwareClustering
    clusters: np.ndarray
    scores: pd.DataFrame | None

    def traits(self, most: int) -> pd.DataFrame:
        """Each cluster's `size`, and a list of up to `most` phrases that set it apart."""
        found = profile(self.frame, self.model.kinds_, {}, self.clusters)
        sizes = pd.Series(self.clusters[self.clusters >= 0]).value_counts().sort_index()
        phrases: dict[int, list[str]] = {cluster: [] for cluster in sizes.index}
        for row in found[found["strength"] >= 0.1].groupby("cluster").head(most).itertuples():
            if self.model.kinds_[row.column] == "number":
                here, overall = _figure(row.in_cluster), _figure(row.overall)
                phrase = f"{row.column}: mean {here} (overall {overall})"
            else:
                value = quote(row.value) if row.value else "blank"
                phrase = f"{row.column}: {row.in_cluster:.0%} {value} (overall {row.overall:.0%})"
            phrases[row.cluster].append(phrase)
        return pd.DataFrame({"size": sizes, "traits": pd.Series(phrases)}).rename_axis("cluster")

    def columns(self) -> pd.DataFrame:
        """After a fit: each column's kind and weight, and its percentage of the variance."""
        model = self.model
        weights = {name: float((model.weights or {}).get(name, 1)) for name in model.kinds_}
        shares = 100 * model.variance_shares_
        found = pd.DataFrame({"kind": model.kinds_, "weight": weights, "variance (%)": shares})
        return found.rename_axis("column")


def fit_table(
    data: Table,
    k: int | str = "auto",
    *,
    ignore: Sequence[str] = (),
    kinds: Mapping[str, str] | None = None,
    weights: Mapping[str, float] | None = None,
    label_column: str | None = None,
    decimal: str | None = None,
    tsne_dims: int | None = None,
    seed: int = 0,
    **options: Any,
) -> Clustered:
    """`tsne_dims` is 0 for no t-SNE, and by default 2 where the table's length allows it.

    `options` go to `ContextAwareClustering`.
    """
    if k != "auto":
        check_count("k", k, 2)
    check_seed(seed)
    labels = _labels(data, label_column)
    unused = {_named(data, name) for name in [*ignore, label_column] if name}
    given = {_named(data, name): kind for name, kind in (kinds or {}).items()}
    weights = {_named(data, name): weight for name, weight in (weights or {}).items()}
    chosen = _kinds(data, given, unused)
    if absent := [name for name in (*weights, *given) if name not in chosen]:
        raise InputError(f"Column {absent[0]!r} is left out, so it takes no weight or kind.")
    frame = to_frame(data.columns, chosen, decimal)
    _warn_of_totals(frame.select_dtypes("number"))
    if tsne_dims is None:
        tsne_dims = 2 if 4 <= len(frame) <= MOST_TSNE_ROWS else 0
    model = ContextAwareClustering(
        k, kinds=chosen, weights=weights, tsne_dims=tsne_dims or None, random_state=seed, **options
    )
    clusters = model.fit_predict(frame).to_numpy()
    _warn_of_doubts(model)
    scored = None
    if labels is not None:
        scored = _scores(labels, {"this method": clusters} | _one_hot(model, frame))
    return Clustered(data, frame, model, clusters, scored)


def predict_table(
    data: Table,
    model: ContextAwareClustering,
    label_column: str | None = None,
    decimal: str | None = None,
) -> Clustered:
    """Put a table's rows into a fitted model's clusters. It may have other columns besides."""
    labels = _labels(data, label_column)
    columns = {name: data.columns[_named(data, str(name))] for name in model.kinds_}
    frame = to_frame(columns, model.kinds_, decimal)  # type: ignore[arg-type]
    clusters = model.predict(frame).to_numpy()
    scored = None if labels is None else _scores(labels, {"saved model": clusters})
    return Clustered(data, frame, model, clusters, scored)


def _named(data: Table, name: str) -> str:
    try:
        return named_column(data.columns, name)
    except InputError as error:
        raise InputError(f"{data.path}: {error}") from None


def _kinds(data: Table, given: Mapping[str, str], unused: set[str]) -> dict[str, str]:
    kinds, reasons = {}, []
    for name in [name for name in data.columns if name not in unused]:
        kind, reason = (given[name], "") if name in given else kind_of(name, data.columns[name])
        if kind is None:
            reasons.append(f"{quote(name)} ({reason})")
        else:
            check_choice("kind of column", kind, KINDS)
            kinds[name] = kind
    cure = "To use such a column, give its kind (kinds= in Python, --kind in a terminal)."
    left_out = f"Left out {', '.join(reasons)}. {cure}"
    if not kinds:
        raise InputError(f"{data.path} has no column to cluster by. {left_out if reasons else ''}")
    if reasons:
        warnings.warn(left_out, stacklevel=3)
    return kinds


def _warn_of_totals(numbers: pd.DataFrame) -> None:
    last, sums = numbers.iloc[-1], numbers[:-1].sum()
    if (np.isclose(last, sums) & (last > 2 * numbers[:-1].max()) & (last > 0)).any():
        warnings.warn("The last row looks like a total. If it is one, delete it.", stacklevel=3)


def _warn_of_doubts(model: ContextAwareClustering) -> None:
    shares = model.variance_shares_[model.variance_shares_ > 0]
    # One of two columns always holds more than half.
    if len(shares) > 1 and shares.max() > (0.8 if len(shares) == 2 else 0.5):
        warnings.warn(
            f"Column {shares.idxmax()!r} holds {shares.max():.0%} of the variance, so the clusters "
            "mostly follow it. If you do not want that, lower its weight (weights= in Python, "
            "--weight in a terminal).",
            stacklevel=3,
        )
    if model.n_clusters == "auto" and model.n_clusters_ == MOST_CLUSTERS:
        warnings.warn(
            f"The search for k ended at its limit of {MOST_CLUSTERS}. The table may have more "
            "clusters, or no clear number of them. Choose k yourself.",
            stacklevel=3,
        )


def _labels(data: Table, column: str | None) -> pd.Series | None:
    """The labels that are not blank, indexed by row."""
    if not column:
        return None
    labels = pd.Series([code_of(tidy(cell)) for cell in data.columns[_named(data, column)]])
    if blank := int((labels == "").sum()):
        if blank == len(labels):
            raise InputError(f"Column {column!r} holds no label.")
        warnings.warn(f"The scores leave out {count(blank, 'row')} with no label.", stacklevel=3)
    return labels[labels != ""]


def _one_hot(model: ContextAwareClustering, frame: pd.DataFrame) -> dict[str, np.ndarray]:
    """The baseline: the same k and weights, with words as mere codes and no t-SNE."""
    kinds = {
        name: "code" if kind == "word" else kind
        for name, kind in model.kinds_.items()
        if kind == "number" or frame[name].nunique(dropna=False) <= MAX_CODES
    }
    weights = {name: weight for name, weight in (model.weights or {}).items() if name in kinds}
    plain = ContextAwareClustering(
        model.n_clusters_,
        kinds=kinds,
        weights=weights,
        tsne_dims=None,
        random_state=model.random_state,
    )
    try:
        return {"one-hot k-means": plain.fit_predict(frame[list(kinds)]).to_numpy()}
    except InputError as error:
        warnings.warn(f"One-hot k-means cannot serve as a baseline. {error}", stacklevel=3)
        return {}


def _scores(labels: pd.Series, clusterings: Mapping[str, np.ndarray]) -> pd.DataFrame:
    found = {name: scores(labels, clusters[labels.index]) for name, clusters in clusterings.items()}
    return pd.DataFrame(found).T.rename(columns=str.upper).rename_axis("method")


def _figure(number: float) -> str:
    return f"{number:,.0f}" if 100 <= abs(number) < 1e15 else f"{number:.3g}"
