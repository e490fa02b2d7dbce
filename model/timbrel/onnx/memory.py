"""Vector memory, followed while the graph is written so that it costs few nodes when it runs.

A node takes longer to start than to handle a few words. So a write or a copy only notes which
tensor holds each word, and a read goes to those tensors.
"""

from typing import NamedTuple

import numpy as np

from timbrel.arithmetic import Ints
from timbrel.onnx.graph import Tensor, concat


class _Cell(NamedTuple):
    tensor: Tensor
    element: int


class Memory:
    """A tensor of words, and the writes that it does not yet show."""

    def __init__(self, words: Tensor) -> None:
        self._stored = words
        self._written: dict[int, _Cell] = {}
        self._sizes: dict[Tensor, int] = {}
        self._reads: dict[tuple[object, ...], Tensor] = {}

    def write(self, at: int, count: int, words: Tensor) -> None:
        """Put `count` words from `at` upward."""
        self._sizes[words] = count
        self._written |= {at + n: _Cell(words, n) for n in range(count)}

    def copy(self, to: int, count: int, source: int) -> None:
        """All the words are read before any is written."""
        self._written |= {to + n: self._cell(source + n) for n in range(count)}

    def read(self, places: Ints) -> Tensor:
        """The words at an array of addresses, in its shape."""
        cells = [self._cell(place) for place in places.ravel().tolist()]
        key = places.shape, *cells
        if key not in self._reads:
            self._reads[key] = self._gather(cells, places.shape)
        return self._reads[key]

    def whole(self) -> Tensor:
        """The memory as one tensor, with every write in it."""
        if self._written:
            places = np.array(sorted(self._written))
            self._stored = self._stored.apply("ScatterElements", places, self.read(places))
            self._written, self._sizes, self._reads = {}, {}, {}
        return self._stored

    def _cell(self, place: int) -> _Cell:
        return self._written.get(place, _Cell(self._stored, place))

    def _gather(self, cells: list[_Cell], shape: tuple[int, ...]) -> Tensor:
        # The stored tensor goes last, because its size is not known here.
        tensors = dict.fromkeys(cell.tensor for cell in cells)
        parts = sorted(tensors, key=lambda tensor: tensor is self._stored)
        ends = np.cumsum([0, *(self._sizes.get(part, 0) for part in parts)])
        starts = dict(zip(parts, ends[:-1], strict=True))
        joined = concat(parts) if len(parts) > 1 else parts[0]
        indices = np.reshape([starts[tensor] + element for tensor, element in cells], shape)
        in_order = self._stored not in tensors and np.array_equal(indices, np.arange(ends[-1]))
        return joined if in_order else joined[indices]
