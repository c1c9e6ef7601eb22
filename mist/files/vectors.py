"""Read a user's own vectors for the rows of a file."""

from pathlib import Path

import numpy as np

from mist.errors import InputError
from mist.files.destinations import Location
from mist.files.reading import TextFile


def read_vectors(path: Location, data: TextFile) -> np.ndarray:
    """The (N, d) array in a .npy file, which has a row for each of the N rows of `data`."""
    try:
        vectors = np.lib.format.open_memmap(Path(path).expanduser(), mode="r")  # never a pickle
    except ValueError:
        raise InputError(
            f"{path} is not a whole .npy file of numbers. Write it with numpy.save(path, vectors)."
        ) from None
    if vectors.ndim != 2 or len(vectors) != len(data.texts) or vectors.dtype.kind not in "fiu":
        raise InputError(
            f"{path} holds {vectors.dtype.name} in the shape {vectors.shape}. Give one vector of "
            f"numbers for each of the {data.describe()}, in their order."
        )
    return np.asarray(vectors)
