"""A coded table, kept compact, and its dense form for the matrix product."""

import numpy as np

from .geometry import Geometry
from .threads import blocks, map_blocks

DENSE_LEVELS = 24  # a category with more levels is looked up by its code, which beats a column for each
CACHE_CELLS = 2**23  # a larger dense form is made a block at a time, and never kept


class Rows:
    """`numbers` (p, n), scaled, with NaN where missing; `codes` (q, n); positive `weights` (n,), or None.

    The dense form has a line for each number (0 where missing), a 0/1 "observed" line for each number with
    gaps, a line of ones, and a 0/1 line for each level but the first of each narrow category. The first level
    is implied by the others, so a binary attribute takes one line.
    """

    def __init__(
        self, geometry: Geometry, numbers: np.ndarray, codes: np.ndarray, weights: np.ndarray | None = None
    ) -> None:
        self.geometry, self.numbers, self.codes, self.weights = geometry, numbers, codes, weights
        self.n = numbers.shape[1]
        self.gaps = np.flatnonzero(np.isnan(numbers.sum(axis=1)))
        self.ones = geometry.p + len(self.gaps)  # where the line of ones is

        last = codes.max(axis=1, initial=0).astype(np.intp)
        self.narrow, self.wide = np.flatnonzero(last < DENSE_LEVELS), np.flatnonzero(last >= DENSE_LEVELS)
        # The category and the level behind each 0/1 line.
        self.owner = np.repeat(self.narrow, last[self.narrow])
        self.level = np.arange(len(self.owner)) - np.searchsorted(self.owner, self.owner) + 1
        self.depth = self.ones + 1 + len(self.owner)

        self.total_square = self.largest_square = 0.0
        for block in blocks(self.n, 2**20 // (geometry.p + 1)):
            squares = self.squares(block)
            self.largest_square = max(self.largest_square, float(squares.max()))
            self.total_square += float((squares if weights is None else squares * weights[block]).sum())

        self.dtype: type[np.floating] = np.float32
        self._kept: np.ndarray | None = None

    def take(self, index: np.ndarray) -> "Rows":
        weights = None if self.weights is None else self.weights[index]
        return Rows(self.geometry, self.numbers.take(index, 1), self.codes.take(index, 1), weights)

    def total(self, values: np.ndarray) -> float:
        """Weighted sum of a value for each row."""
        return float((values if self.weights is None else values * self.weights).sum())

    def as_centres(self, index: np.ndarray) -> np.ndarray:
        """The rows at `index`, of any shape, as centres."""
        geometry = self.geometry
        centres = np.zeros((*index.shape, geometry.width))
        numbers = self.numbers.T[index]
        centres[..., : geometry.p] = np.where(np.isnan(numbers), geometry.means, numbers)
        np.put_along_axis(centres, geometry.p + geometry.starts + self.codes.T[index], 1.0, axis=-1)
        return centres

    def count_distinct(self) -> int:
        return np.unique(np.vstack([np.nan_to_num(self.numbers, nan=np.inf), self.codes]), axis=1).shape[1]

    def filled(self, index: np.ndarray | slice) -> np.ndarray:
        """The numbers of some rows, with 0 where missing."""
        numbers = self.numbers[:, index] if isinstance(index, slice) else self.numbers.take(index, axis=1)
        return np.where(np.isnan(numbers), 0, numbers) if len(self.gaps) else numbers

    def squares(self, block: slice) -> np.ndarray:
        """|x|^2 of each row's numbers."""
        numbers = self.filled(block)
        return np.einsum("ij,ij->j", numbers, numbers)

    def prepare(self, dtype: type[np.floating]) -> None:
        """Get ready to multiply in `dtype`. Precision only ever goes up."""
        if dtype is np.float64 and self.dtype is np.float32:
            self.dtype, self._kept = dtype, None
        if self._kept is None and self.depth * self.n <= CACHE_CELLS:
            kept = np.empty((self.depth, self.n), self.dtype)
            parts = blocks(self.n, 2**20 // self.depth)
            map_blocks(lambda block: self._expand(block, kept[:, block]), parts)
            self._kept = kept

    def dense(self, block: slice) -> np.ndarray:
        """The dense form of a block, (depth, rows)."""
        if self._kept is not None:
            return self._kept[:, block]
        return self._expand(block, np.empty((self.depth, block.stop - block.start), self.dtype))

    def numeric(self, index: np.ndarray | slice, out: np.ndarray) -> np.ndarray:
        """Write the dense form's first lines, up to the line of ones, into `out`."""
        p = self.geometry.p
        out[:p] = self.filled(index)
        if len(self.gaps):
            out[p : self.ones] = ~np.isnan(self.numbers[:, index][self.gaps])
        out[self.ones] = 1
        return out

    def _expand(self, block: slice, out: np.ndarray) -> np.ndarray:
        out[self.ones + 1 :] = self.codes[self.owner, block] == self.level[:, None].astype(self.codes.dtype)
        return self.numeric(block, out)
