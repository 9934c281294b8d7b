"""Costs of rows against centres: slowly from their differences, or fast as one matrix product.

A cost is linear in a row's dense form, apart from `|x|^2`, which is the same for every centre. So one product
compares a block of rows with the centres of many runs. It is made in float32, and a guard sends the few rows
that rounding could have misjudged to the slow way. The labels are therefore those of the slow way throughout.
"""

import numpy as np

from .geometry import TIE, first_lowest
from .rows import Rows
from .threads import blocks, map_blocks

BLOCK_CELLS = 2**18  # scores that are worked on at a time, so that they stay in the cache
BLOCK_ROWS = 2**14
ROUNDING = 2e-14  # of a mean, relative to it
DOUBTFUL_SHARE = 0.02  # past this, a product in float64 is cheaper than redoing the rows


class Costs:
    """The rows of a table against `centres`, (n_centres, width)."""

    def __init__(self, rows: Rows, centres: np.ndarray) -> None:
        self.rows, self.geometry = rows, rows.geometry
        self.means = centres[:, : self.geometry.p]
        self.levels = self.geometry.level_costs(centres)

    def direct(self, row: np.ndarray, centre: np.ndarray) -> np.ndarray:
        """The cost of pairs of a row and a centre, in float64. `row` is (m,); `centre` is (m,) or (j, m)."""
        rows, starts = self.rows, self.geometry.starts[:, None]
        means, levels = self.means.T, self.levels.ravel()
        costs = np.empty(centre.shape)
        per_row = (len(means) + len(starts)) * (centre.size // max(len(row), 1))
        for part in blocks(len(row), 2**16 // max(per_row, 1) + 16):
            index, against = row[part], np.atleast_2d(centre[..., part])
            numbers = rows.numbers.take(index, axis=1)[:, None]
            gaps = np.square(means.take(against, axis=1) - numbers)
            # A missing number costs nothing. Nor does the rounding in a mean of equal values, or a row would
            # hop for ever between two centres that both fit it exactly.
            gaps[~(gaps > np.square(ROUNDING * numbers))] = 0
            slots = (starts + rows.codes.take(index, axis=1))[:, None] + against * self.levels.shape[1]
            costs[..., part] = gaps.sum(axis=0) + levels.take(slots).sum(axis=0)
        return costs

    def own(self, labels: np.ndarray) -> np.ndarray:
        """Each row's cost against the centre that it is labelled with."""
        costs = np.empty(self.rows.n)

        def work(block: slice) -> None:
            costs[block] = self.direct(np.arange(block.start, block.stop), labels[block].astype(np.intp))

        map_blocks(work, blocks(self.rows.n, 2**15))
        return costs

    def among(self, row: np.ndarray, first: np.ndarray, k: int) -> np.ndarray:
        """(m, k): each row's cost against the `k` centres that begin at its `first`."""
        return self.direct(row, first + np.arange(k)[:, None]).T

    def rough(self) -> np.ndarray:
        """(n_centres, n): every cost to a few digits, and zero where it is zero. Enough to draw rows by."""
        rows, product = self.rows, _Product(self, 1)
        costs = np.empty((len(self.means), rows.n), rows.dtype)

        def work(block: slice) -> None:
            part = np.add(product(block)[0], rows.squares(block).astype(rows.dtype), out=costs[:, block])
            if product.exact:
                part *= product.unit
            else:
                centre, row = np.divmod(np.flatnonzero(part < 16 * product.slack), part.shape[1])
                part[centre, row] = self.direct(row + block.start, centre)

        map_blocks(work, product.blocks)
        return costs

    def assign(self, k: int) -> np.ndarray:
        """(n_runs, n): each row's nearest centre, the first where they tie, in each run of `k` centres."""
        rows = self.rows
        labels = np.zeros((len(self.means) // k, rows.n), np.min_scalar_type(k))
        if k == 1:
            return labels
        product = _Product(self, k)
        countdown = np.arange(k, 0, -1, dtype=labels.dtype)[:, None, None]

        def work(block: slice) -> np.ndarray:
            scores = product(block)  # (k - 1, runs, rows), counted from the first centre's
            limit = scores.min(axis=0, initial=0)
            if not product.exact:
                limit += product.slack
            # With centres on the first axis, these few passes are quicker than an argmin.
            near = np.empty((k, *limit.shape), bool)
            np.greater_equal(limit, 0, out=near[0])
            np.greater_equal(limit, scores, out=near[1:])
            np.subtract(k, (near.view(np.uint8) * countdown).max(axis=0), out=labels[:, block])
            if product.exact:
                return np.empty(0, np.intp)
            doubtful = np.flatnonzero(near.view(np.uint8).sum(axis=0, dtype=labels.dtype) > 1)
            run, row = np.divmod(doubtful, limit.shape[1])
            return run * rows.n + row + block.start

        doubtful, misjudged = np.concatenate(map_blocks(work, product.blocks)), 0
        for part in blocks(len(doubtful), 2**20 // k):
            run, row = np.divmod(doubtful[part], rows.n)
            costs = self.among(row, run * k, k)
            labels[run, row] = first_lowest(costs)
            # More digits would not help a true tie.
            misjudged += int(np.sum(labels[run, row] == k - 1 - first_lowest(costs[:, ::-1])))
        if misjudged > DOUBTFUL_SHARE * labels.size:
            rows.prepare(np.float64)
        return labels


class _Product:
    """Scores a block of rows: their costs less `|x|^2`, for runs of `k` centres.

    For `k > 1` only differences matter, so the scores are counted from each run's first centre, which then
    needs no product of its own. At `k = 2` that halves the work.
    """

    def __init__(self, costs: Costs, k: int) -> None:
        rows, geometry, means, levels = costs.rows, costs.geometry, costs.means, costs.levels
        self.rows, self.n_runs = rows, len(means) // k
        squares = means**2
        # No term of a run's product is much larger than its size, which so bounds the rounding error.
        size = squares.sum(axis=1).reshape(-1, k).max(axis=1, keepdims=True)
        size += rows.largest_square + geometry.mismatch.sum()
        rows.prepare(np.float32 if 1e-20 < size.max() < 1e30 else np.float64)
        error = (16 + (rows.depth + len(rows.wide)) ** 0.5) * float(np.finfo(rows.dtype).eps)
        self.slack = (max(error, 4 * TIE) * size).astype(rows.dtype)

        # Counts of mismatches are whole numbers of one unit. Their sums are exact, and so are their ties.
        self.exact, self.unit = False, 1.0
        if not geometry.p and size.max() < (unit := float(geometry.mismatch.min())) * 2**20:
            whole = levels / unit
            if (whole == np.round(whole)).all():
                self.exact, self.unit, levels = True, unit, whole

        starts = geometry.starts
        gappy = squares[:, rows.gaps]
        squares[:, rows.gaps] = 0
        constant = squares.sum(axis=1) + levels[:, starts[rows.narrow]].sum(axis=1)
        steps = levels[:, starts[rows.owner] + rows.level] - levels[:, starts[rows.owner]]
        self.factors = self._stack(np.hstack([-2 * means, gappy, constant[:, None], steps]), k)
        self.levels = self._stack(levels, k) if len(rows.wide) else levels

        fitting = min(BLOCK_CELLS // len(self.factors), 2**22 // rows.depth)
        self.blocks = blocks(rows.n, min(max(fitting, 256), BLOCK_ROWS))

    def _stack(self, lines: np.ndarray, k: int) -> np.ndarray:
        """Lines in the order (run, centre) to the order (centre, run), in the product's precision."""
        if k == 1:
            return lines.astype(self.rows.dtype)
        lines = lines.reshape(self.n_runs, k, -1).swapaxes(0, 1)
        stacked = np.empty(lines[1:].shape, self.rows.dtype)
        return np.subtract(lines[1:], lines[0], out=stacked).reshape(-1, lines.shape[-1])

    def __call__(self, block: slice) -> np.ndarray:
        rows = self.rows
        scores = self.factors @ rows.dense(block)
        for column in rows.wide:
            scores += self.levels.take(rows.geometry.starts[column] + rows.codes[column, block], axis=1)
        return scores.reshape(-1, self.n_runs, scores.shape[1])
