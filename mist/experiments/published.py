"""The figures that the MIST paper prints. None of them is ours."""

from functools import cache

import pandas as pd

from mist.runtime.storage import BUNDLED

TABLE_1 = {"kmeans": "SBERT (k-means)", "sccl": "SCCL", "sccl-multi": "SCCL-Multi", "mist": "MIST"}


@cache
def every_figure() -> pd.DataFrame:
    return pd.read_csv(BUNDLED / "published.csv")


def published(table: int, metric: str = "acc") -> pd.DataFrame:
    """One of the paper's Tables 1, 3, 4 and 5: a row for each dataset, a column for each method."""
    rows = every_figure()
    return rows[rows.table == table].pivot(index="dataset", columns="method", values=metric)
