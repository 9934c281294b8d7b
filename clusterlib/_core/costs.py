"""Costs of rows against centres: slowly from their differences, or fast as one matrix product.

The product is made in float32, and a guard sends the few rows that rounding could have misjudged to the slow
way. The labels are therefore those of the slow way throughout.
"""

import numpy as np

from .geometry import first_lowest
from .product import Product
from .rows import Rows
from .threads import blocks, map_blocks

ROUNDING = 2e-14  # of a mean, relative to it
DOUBTFUL_SHARE = 0.02  # past this, a product in float64 is cheaper than redoing the rows
ERROR_BOUNDS = 16  # a cost below this many times its error has too few digits, even to draw rows by
DIRECT_CELLS = 2**16  # differences that are held at a time, so that they stay in the cache
FEWEST_DIRECT_ROWS = 16  # at a time, however wide the table
OWN_ROWS = 2**15  # a thread's share of the rows
REDONE_COSTS = 2**20  # of doubtful rows, at a time


class Costs:
    """The rows of a table against `centres`, (n_centres, width)."""

    def __init__(self, rows: Rows, centres: np.ndarray) -> None:
        self.rows = rows
        self.means = centres[:, : rows.geometry.p]
        self.level_costs = rows.geometry.level_costs(centres)

    def direct(self, row: np.ndarray, centre: np.ndarray) -> np.ndarray:
        """The cost of pairs of a row and a centre, in float64. `row` is (m,); `centre` is (m,) or (j, m)."""
        costs = np.empty(centre.shape)
        n_columns = len(self.rows.numbers) + len(self.rows.codes)
        cells_per_row = n_columns * (centre.size // max(len(row), 1))
        for part in blocks(len(row), DIRECT_CELLS // max(cells_per_row, 1) + FEWEST_DIRECT_ROWS):
            against = np.atleast_2d(centre[..., part])
            costs[..., part] = self._of_numbers(row[part], against) + self._of_levels(row[part], against)
        return costs

    def own(self, labels: np.ndarray) -> np.ndarray:
        """Each row's cost against the centre that it is labelled with."""
        costs = np.empty(self.rows.n)

        def work(block: slice) -> None:
            costs[block] = self.direct(np.arange(block.start, block.stop), labels[block].astype(np.intp))

        map_blocks(work, blocks(self.rows.n, OWN_ROWS))
        return costs

    def among(self, row: np.ndarray, first: np.ndarray, k: int) -> np.ndarray:
        """(m, k): each row's cost against the `k` centres that begin at its `first`."""
        return self.direct(row, first + np.arange(k)[:, None]).T

    def approximate(self) -> np.ndarray:
        """(n_centres, n): every cost to a few digits, and zero where it is zero. Enough to draw rows by."""
        rows = self.rows
        product = Product(rows, self.means, self.level_costs, k=1)
        costs = np.empty((len(self.means), rows.n), rows.dtype)

        def work(block: slice) -> None:
            part = costs[:, block]
            np.add(product.scores(block)[0], rows.squares(block).astype(rows.dtype), out=part)
            if product.exact:
                part *= product.unit
            else:
                centre, row = _where(part < ERROR_BOUNDS * product.error_bound)
                part[centre, row] = self.direct(block.start + row, centre)

        map_blocks(work, product.blocks)
        return costs

    def assign(self, k: int) -> np.ndarray:
        """(n_runs, n): each row's nearest centre, the first where they tie, in each run of `k` centres."""
        n_runs = len(self.means) // k
        labels = np.zeros((n_runs, self.rows.n), np.min_scalar_type(k))
        if k == 1:
            return labels
        product = Product(self.rows, self.means, self.level_costs, k)

        def work(block: slice) -> np.ndarray:
            """Label a block. Returns the runs and rows in which more than one centre may be the nearest."""
            may_be_nearest = _near_lowest(product, block)
            _first_true(may_be_nearest, out=labels[:, block])
            if product.exact:
                return np.empty((2, 0), np.intp)
            n_rivals = may_be_nearest.view(np.uint8).sum(axis=0, dtype=labels.dtype)
            run, row = _where(n_rivals > 1)
            return np.array([run, block.start + row])

        run, row = np.concatenate(map_blocks(work, product.blocks), axis=1)
        n_misjudged = self._redo(labels, run, row, k)
        if n_misjudged > DOUBTFUL_SHARE * labels.size:
            self.rows.prepare(np.float64)
        return labels

    def _redo(self, labels: np.ndarray, run: np.ndarray, row: np.ndarray, k: int) -> int:
        """Label some rows in the slow way. Returns how many of them more digits would have settled."""
        n_settled = 0
        for part in blocks(len(row), REDONE_COSTS // k):
            costs = self.among(row[part], run[part] * k, k)
            first = first_lowest(costs)
            last = k - 1 - first_lowest(costs[:, ::-1])
            labels[run[part], row[part]] = first
            n_settled += int(np.count_nonzero(first == last))  # the others are true ties
        return n_settled

    def _of_numbers(self, row: np.ndarray, centre: np.ndarray) -> np.ndarray:
        numbers = self.rows.numbers.take(row, axis=1)[:, None]
        squares = np.square(self.means.T.take(centre, axis=1) - numbers)
        # A missing number costs nothing. Nor does the rounding in a mean of equal values, or a row would
        # hop for ever between two centres that both fit it exactly.
        counts = squares > np.square(ROUNDING * numbers)
        squares[~counts] = 0
        return squares.sum(axis=0)

    def _of_levels(self, row: np.ndarray, centre: np.ndarray) -> np.ndarray:
        slots = self.rows.geometry.starts[:, None] + self.rows.codes.take(row, axis=1)
        n_slots = self.level_costs.shape[1]
        return self.level_costs.take(slots[:, None] + centre * n_slots).sum(axis=0)


def _near_lowest(product: Product, block: slice) -> np.ndarray:
    """(k, runs, rows): whether each centre's score is the lowest, give or take the rounding."""
    scores = product.scores(block)
    limit = scores.min(axis=0, initial=0)  # the first centre's score is 0
    if not product.exact:
        limit += product.error_bound
    near = np.empty((product.k, *limit.shape), bool)
    np.greater_equal(limit, 0, out=near[0])
    np.greater_equal(limit, scores, out=near[1:])
    return near


def _first_true(flags: np.ndarray, out: np.ndarray) -> None:
    """`flags.argmax(axis=0)`, several times as fast: k, k - 1 ... 1 mark the flags, and the highest wins."""
    k = len(flags)
    countdown = np.arange(k, 0, -1, dtype=out.dtype)[:, None, None]
    marks = flags.view(np.uint8) * countdown
    np.subtract(k, marks.max(axis=0), out=out)


def _where(flags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`np.nonzero` of a matrix, which is quicker through its flat form."""
    return np.divmod(np.flatnonzero(flags), flags.shape[1])
