"""A coded table, kept compact, and its dense form for the matrix product.

The dense form holds these *features* of each row, in this order:

1. each number, with 0 where it is missing;
2. for each number that is missing somewhere, 1 where it is observed;
3. the constant 1;
4. for each narrow category, a 0/1 *indicator* for each level but the first, which the others imply.
"""

import numpy as np

from .geometry import Geometry
from .threads import blocks, map_blocks

DENSE_LEVELS = 24  # a category with more levels is *wide*: looking its code up beats an indicator for each
KEPT_CELLS = 2**23  # a larger dense form is made a block at a time, and never kept
PASS_CELLS = 2**20  # bounds the temporary arrays of one pass over the table


class Rows:
    """`numbers` (p, n), scaled, with NaN where missing; `codes` (q, n); positive `weights` (n,), or None."""

    def __init__(
        self, geometry: Geometry, numbers: np.ndarray, codes: np.ndarray, weights: np.ndarray | None = None
    ) -> None:
        self.geometry = geometry
        self.numbers = numbers
        self.codes = codes
        self.weights = weights
        self.n = numbers.shape[1]

        self.incomplete = np.flatnonzero(np.isnan(numbers.sum(axis=1)))  # the numbers with a missing value
        self.constant = geometry.p + len(self.incomplete)  # the position of the constant feature

        highest_codes = codes.max(axis=1, initial=0).astype(np.intp)
        self.narrow = np.flatnonzero(highest_codes < DENSE_LEVELS)
        self.wide = np.flatnonzero(highest_codes >= DENSE_LEVELS)
        self.indicator_category = np.repeat(self.narrow, highest_codes[self.narrow])
        first_indicators = np.searchsorted(self.indicator_category, self.indicator_category)
        self.indicator_level = 1 + np.arange(len(self.indicator_category)) - first_indicators
        self.indicator_slot = geometry.starts[self.indicator_category] + self.indicator_level
        self.n_features = self.constant + 1 + len(self.indicator_category)

        self.total_square = 0.0
        self.largest_square = 0.0
        for block in blocks(self.n, PASS_CELLS // (geometry.p + 1)):
            squares = self.squares(block)
            self.largest_square = max(self.largest_square, float(squares.max()))
            self.total_square += float((squares if weights is None else squares * weights[block]).sum())

        self.dtype: type[np.floating] = np.float32
        self._kept: np.ndarray | None = None

    def take(self, index: np.ndarray) -> "Rows":
        weights = None if self.weights is None else self.weights[index]
        return Rows(self.geometry, self.numbers.take(index, axis=1), self.codes.take(index, axis=1), weights)

    def weighted(self, values: np.ndarray) -> np.ndarray:
        """A value for each row, times the row's weight."""
        return values if self.weights is None else values * self.weights

    def total(self, values: np.ndarray) -> float:
        """Weighted sum of a value for each row."""
        return float(self.weighted(values).sum())

    def as_centres(self, index: np.ndarray) -> np.ndarray:
        """The rows at `index`, of any shape, as centres."""
        geometry = self.geometry
        centres = np.zeros((*index.shape, geometry.width))
        numbers = self.numbers.T[index]
        centres[..., : geometry.p] = np.where(np.isnan(numbers), geometry.means, numbers)
        if len(self.codes):
            slots = geometry.p + geometry.starts + self.codes.T[index]
            np.put_along_axis(centres, slots, 1.0, axis=-1)
        return centres

    def count_distinct(self) -> int:
        comparable = np.nan_to_num(self.numbers, nan=np.inf)  # NaN does not equal itself
        return np.unique(np.vstack([comparable, self.codes]), axis=1).shape[1]

    def filled(self, index: np.ndarray | slice) -> np.ndarray:
        """The numbers of some rows, with 0 where missing."""
        numbers = self.numbers[:, index] if isinstance(index, slice) else self.numbers.take(index, axis=1)
        return np.where(np.isnan(numbers), 0, numbers) if len(self.incomplete) else numbers

    def squares(self, block: slice) -> np.ndarray:
        """|x|^2 of each row's numbers."""
        numbers = self.filled(block)
        return np.einsum("ij,ij->j", numbers, numbers)

    def prepare(self, dtype: type[np.floating]) -> None:
        """Get ready to multiply in `dtype`. Precision only ever goes up."""
        if dtype is np.float64 and self.dtype is np.float32:
            self.dtype = dtype
            self._kept = None
        if self._kept is None and self.n_features * self.n <= KEPT_CELLS:
            kept = np.empty((self.n_features, self.n), self.dtype)
            parts = blocks(self.n, PASS_CELLS // self.n_features)
            map_blocks(lambda block: self._expand(block, kept[:, block]), parts)
            self._kept = kept

    def dense(self, block: slice) -> np.ndarray:
        """The dense form of a block, (features, rows)."""
        if self._kept is not None:
            return self._kept[:, block]
        return self._expand(block, np.empty((self.n_features, block.stop - block.start), self.dtype))

    def numeric(self, index: np.ndarray | slice, out: np.ndarray) -> np.ndarray:
        """Write the features up to the constant into `out`."""
        p = self.geometry.p
        out[:p] = self.filled(index)
        if len(self.incomplete):
            out[p : self.constant] = ~np.isnan(self.numbers[:, index][self.incomplete])
        out[self.constant] = 1
        return out

    def _expand(self, block: slice, out: np.ndarray) -> np.ndarray:
        levels = self.indicator_level[:, None].astype(self.codes.dtype)
        out[self.constant + 1 :] = self.codes[self.indicator_category, block] == levels
        return self.numeric(block, out)
