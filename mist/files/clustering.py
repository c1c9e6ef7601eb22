"""From a file's texts to an estimator, and from its labels to scores."""

import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from mist.errors import InputError, check_choice, check_count, check_seed
from mist.files.cells import count
from mist.files.reading import TextFile
from mist.methods import METHODS

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

BASELINE = "kmeans (untrained baseline)"


def make_estimator(
    data: TextFile,
    k: int | str = "auto",
    method: str = "auto",
    model: str | None = None,
    seed: int = 0,
    device: str = "auto",
    profile: str = "laptop",
    drop_boilerplate: bool = False,
) -> Any:
    """An unfitted estimator. What is wrong with the request is refused before torch is imported."""
    check_choice("method", method, METHODS)
    check_seed(seed)
    distinct = len(set(data.texts) - {""})
    if distinct < 2:
        raise InputError(f"{data.path} has only one distinct text. Clustering needs at least two.")
    if k != "auto":
        check_count("k", k, 2)
        if int(k) > distinct:
            raise InputError(f"k is {k}, but there are only {distinct:,} distinct texts. Lower it.")
    options = {"n_clusters": k, "model": model or None, "device": device, "random_state": seed}
    if METHODS[method].trains:
        options["profile"] = profile
    elif profile != "laptop":
        warnings.warn(f"The profile is for training. Method {method} ignores it.", stacklevel=2)
    from mist.estimators import estimator_for

    return estimator_for(method, **options, drop_boilerplate=drop_boilerplate)


def score(data: TextFile, clusterings: Mapping[str, "np.ndarray"]) -> "pd.DataFrame":
    """ACC and NMI in percent, a row for each clustering, over the rows with a text and a label."""
    import pandas as pd

    from mist.metrics import scores

    if data.labels is None:
        raise InputError("Scores need labels. Name their column with --label-column.")
    rows = [i for i, pair in enumerate(zip(data.texts, data.labels, strict=True)) if all(pair)]
    if unlabelled := sum(map(bool, data.texts)) - len(rows):
        warnings.warn(
            f"The scores leave out {count(unlabelled, 'text')} with no label.", stacklevel=2
        )
    labels, _ = pd.factorize(pd.Series([data.labels[i] for i in rows], dtype=object))
    found = {name: scores(labels, clusters[rows]) for name, clusters in clusterings.items()}
    return pd.DataFrame(found).T.rename(columns=str.upper).rename_axis("method")


def score_with_baseline(data: TextFile, estimator: Any, method: str) -> "pd.DataFrame":
    """A fitted estimator's scores, beside k-means on the untrained encoder with the same k."""
    from mist.estimators import EncoderKMeans

    if isinstance(estimator, EncoderKMeans):
        return score(data, {BASELINE: estimator.labels_})
    baseline = EncoderKMeans(
        estimator.n_clusters_, device=estimator.device, random_state=estimator.random_state
    )
    vectors = None
    if method in METHODS and not METHODS[method].trains:
        vectors = estimator.embedding_  # which are the untrained ones, or the user's own
    else:
        baseline.set_params(model=estimator.model, prompt=estimator.prompt)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # The first fit has given them.
        baseline.fit(data.without(estimator.boilerplate_).texts, embeddings=vectors)
    return score(data, {method: estimator.labels_, BASELINE: baseline.labels_})
