"""Texts as one long run of tokens, so that no work is spent on padding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby

import numpy as np
import torch
from torch import Tensor


@dataclass
class Packed:
    """The tokens of many texts, end to end: their ids (T,) or their hidden states (T, d)."""

    values: Tensor
    lengths: np.ndarray  # (N,), on the host, so that planning a batch never waits for a GPU

    @classmethod
    def from_ids(cls, ids: Sequence[Sequence[int]], device: torch.device) -> "Packed":
        """Pack a list of token ids for each text."""
        values = torch.from_numpy(np.fromiter(chain.from_iterable(ids), dtype=np.int64))
        return cls(values.to(device), np.array([len(row) for row in ids], dtype=np.int64))

    @cached_property
    def starts(self) -> np.ndarray:
        """Where each text begins in `values`."""
        return np.cumsum(self.lengths) - self.lengths

    def index(self, rows: np.ndarray) -> Tensor:
        """Where the tokens of these texts are in `values`."""
        lengths = self.lengths[rows]
        return send(np.repeat(self.starts[rows], lengths) + positions(lengths), self.values.device)

    def take(self, rows: np.ndarray) -> "Packed":
        """These texts, in this order."""
        return Packed(self.values.index_select(0, self.index(rows)), self.lengths[rows])

    def chunks(self) -> Iterator[np.ndarray]:
        """All the rows, shortest text first, in chunks of a size that suits the device."""
        tokens = 1024 if self.values.device.type == "cpu" else 16384
        order = np.argsort(self.lengths, kind="stable")
        chunk = np.cumsum(self.lengths[order]) // tokens
        yield from np.split(order, np.flatnonzero(np.diff(chunk)) + 1)


class Layout:
    """Views packed tokens as rectangular blocks (n, l, ...), as attention and pooling need.

    On a CPU each run of equally long texts is a block, which needs neither copy nor mask.
    On a GPU many small kernels cost more than padding does, so there is one masked block.
    """

    def __init__(self, lengths: np.ndarray, device: torch.device, padded: bool | None = None):
        self.lengths = send(lengths, device)
        self.positions = send(positions(lengths), device)
        self.shapes = [(len(list(run)), length) for length, run in groupby(lengths.tolist())]
        self.mask: Tensor | None = None
        if device.type != "cpu" if padded is None else padded:
            real = np.arange(lengths.max()) < lengths[:, None]
            self.shapes = [real.shape]
            self.mask = send(real, device)
            self.slots = send(np.flatnonzero(real), device)

    def split(self, x: Tensor) -> list[Tensor]:
        """(T, d) to blocks (n, l, d). Any padding is zero."""
        sizes = [n * length for n, length in self.shapes]
        if self.mask is not None:
            x = x.new_zeros(sizes[0], x.shape[1]).index_copy(0, self.slots, x)
        return [b.view(*shape, -1) for b, shape in zip(x.split(sizes), self.shapes, strict=True)]

    def join(self, blocks: list[Tensor]) -> Tensor:
        """Blocks (n, l, ...) back to (T, d)."""
        x = torch.cat([block.reshape(block.shape[0] * block.shape[1], -1) for block in blocks])
        return x if self.mask is None else x.index_select(0, self.slots)

    def mean(self, x: Tensor) -> Tensor:
        """The mean over each text's tokens: (T, d) to (N, d)."""
        return torch.cat([block.sum(1) for block in self.split(x)]) / self.lengths[:, None]


def positions(lengths: np.ndarray) -> np.ndarray:
    """Each token's place in its text: [2, 3] gives [0, 1, 0, 1, 2]."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)


def send(array: np.ndarray, device: torch.device) -> Tensor:
    """Copy to the device. From pinned memory, the host does not wait for CUDA's queue."""
    tensor = torch.from_numpy(array)
    if device.type == "cuda":
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)
