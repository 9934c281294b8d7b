"""A table as two matrices, its numbers and its 1-of-K categories, for methods that are matrix products."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._core.rows import Rows
from .._core.seeding import plus_plus
from .._core.threads import multiply
from .._table import Schema, Space, as_frame
from .._table.doubts import warn_of_misreading, warn_of_unseen
from .._table.schema import declare
from ._by_distance import too_few_rows

MAX_CELLS = 2**27  # clusters or components x (rows + levels): one array of them takes 1 GB
SAMPLE_ROWS = 4096  # the starts of a larger table are compared on so many rows,
SAMPLE_ROWS_PER_CLUSTER = 512  # or on so many for each cluster, if that is more


class Matrices:
    """The rows of a table, ready to be multiplied. Each level of each category has a *slot*."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.n = rows.n
        self.geometry = rows.geometry
        self.numbers = rows.filled(slice(None))  # (p, n), with 0 where missing
        self.incomplete = rows.incomplete  # the numbers that are missing somewhere
        self.observed = 1.0 - np.isnan(rows.numbers[rows.incomplete])  # (incomplete, n)

    @cached_property
    def one_hot(self) -> sparse.csr_array:
        """(n, slots): 1 for each level that a row holds."""
        slots = (self.rows.codes.T + self.geometry.starts).ravel()
        row_starts = np.arange(self.n + 1) * len(self.rows.codes)
        shape = (self.n, int(self.geometry.sizes.sum()))
        return sparse.csr_array((np.ones(len(slots)), slots, row_starts), shape)

    @cached_property
    def _squares(self) -> np.ndarray:
        return np.einsum("ij,ij->j", self.numbers, self.numbers)

    def squared_distances(self, means: np.ndarray) -> np.ndarray:
        """(k, n): `|x - c|^2` from each of the means, (k, p), over the numbers that a row has."""
        # (x - c)^2 = x^2 - 2 c x + c^2, and c^2 counts only where x is observed.
        distances = multiply(-2 * means, self.numbers)
        distances += self._squares
        mean_squares = means**2
        if len(self.incomplete):
            distances += multiply(mean_squares[:, self.incomplete], self.observed)
            mean_squares[:, self.incomplete] = 0
        distances += mean_squares.sum(axis=1, keepdims=True)
        return np.maximum(distances, 0, out=distances)

    def level_sums(self, values: np.ndarray) -> np.ndarray:
        """(k, n): for each row, the sum of `values`, (k, slots), over the levels that it holds."""
        return (self.one_hot @ values.T).T

    def means(self, weights: np.ndarray) -> np.ndarray:
        """(k, p): the weighted mean of each number, for weights (k, n). Without weight, the table's mean."""
        sums = multiply(weights, self.numbers.T)
        totals = np.repeat(weights.sum(axis=1, keepdims=True), self.geometry.p, axis=1)
        totals[:, self.incomplete] = multiply(weights, self.observed.T)
        return np.divide(sums, totals, out=np.tile(self.geometry.means, (len(sums), 1)), where=totals > 0)

    def level_counts(self, weights: np.ndarray) -> np.ndarray:
        """(k, slots): the weight of the rows that hold each level, for weights (k, n)."""
        if not len(self.rows.codes):
            return np.empty((len(weights), 0))
        return (self._by_slot @ weights.T).T

    @cached_property
    def _by_slot(self) -> sparse.csc_array:
        return self.one_hot.T


def learn_matrices(
    X: Any, types: Any, feature_weights: Any, *, scale: str | None, gamma: float | str
) -> tuple[Space, Matrices]:
    """The space of a user's table, and the table in it."""
    frame = as_frame(X)
    declared = declare(frame, types, feature_weights)
    space, rows = Space.learn_rows(frame, declared, scale=scale, gamma=gamma, modes=True)
    warn_of_misreading(frame, space.schema, types)
    return space, Matrices(rows)


def new_matrices(space: Space, X: Any, owner: str) -> Matrices:
    """New rows, in the space of the fit."""
    frame = space.schema.align(X, owner)
    rows = space.rows(frame)
    warn_of_unseen(frame, space.schema, rows.codes)
    return Matrices(rows)


def check_cells(option: str, count: int, table: Matrices) -> None:
    """Refuse so many clusters or components that an array of them would not fit in memory."""
    width = table.geometry.width
    if count * (table.n + width) > MAX_CELLS:
        raise ValueError(
            f"{option}={count:,} on {table.n:,} rows and {width:,} numbers and levels is past the limit of "
            f"{MAX_CELLS:,} cells; ask for fewer, or take a part of the rows"
        )


def sample_for_starts(table: Matrices, k: int, rng: np.random.Generator) -> Matrices:
    """The rows on which starts are compared: all of a small table, and a sample of a large one."""
    n_sampled = max(SAMPLE_ROWS, SAMPLE_ROWS_PER_CLUSTER * k)
    if table.n <= n_sampled:
        return table
    return Matrices(table.rows.take(rng.choice(table.n, n_sampled, replace=False)))


def draw_centres(table: Matrices, n_runs: int, k: int, rng: np.random.Generator) -> np.ndarray:
    """(n_runs, k, width): starts by k-means++. It repeats a row only when no other is left to draw."""
    starts = plus_plus(table.rows, rng.random((n_runs, k)))
    if len(np.unique(starts[0], axis=0)) < k and (distinct := table.rows.count_distinct()) < k:
        raise too_few_rows(distinct, k)
    return starts


def counted_levels(schema: Schema, missing: str) -> np.ndarray:
    """(q,): how many of each category's levels count. A blank is the last, and `missing="skip"` drops it.

    Beside a single value, as in a column of ticks, a blank is the answer "no" and always counts.
    """
    counts = []
    for column in schema.nominal:
        is_skipped = missing == "skip" and column.levels[-1] is None and len(column.levels) > 2
        counts.append(len(column.levels) - is_skipped)
    return np.array(counts, dtype=np.intp)


def counted_slots(space: Space, missing: str) -> np.ndarray:
    """(slots,): False for a level unseen at fit, and for a blank that is skipped."""
    geometry = space.geometry
    ends = geometry.starts + counted_levels(space.schema, missing)
    return np.arange(geometry.sizes.sum()) < np.repeat(ends, geometry.sizes)


def category_of_slots(space: Space) -> sparse.csr_array:
    """(slots, q): 1 for the category that each slot belongs to."""
    sizes = space.geometry.sizes
    category = np.repeat(np.arange(len(sizes)), sizes)
    slots = np.arange(len(category))
    return sparse.csr_array((np.ones(len(slots)), (slots, category)), (len(slots), len(sizes)))


def restore_centres(space: Space, centres: np.ndarray, named: bool) -> pd.DataFrame | np.ndarray:
    """Centres in the table's own units: a DataFrame if its columns had names."""
    restored = space.restore(centres)
    return restored if named else restored.to_numpy()
