"""The costs of a block of rows against the centres of many runs, as one matrix product.

A cost is `|x|^2`, which is the same for every centre, plus a *score* that is linear in the row's features.
"""

import numpy as np

from .geometry import TIE
from .rows import Rows
from .threads import blocks, multiply

BLOCK_SCORES = 2**18  # worked on at a time, so that they stay in the cache
BLOCK_FEATURES = 2**22  # bounds the dense form of a block of a wide table
FEWEST_ROWS = 256  # in a block; with fewer, Python takes longer than the product
MOST_ROWS = 2**14  # in a block; with more, a thread is left without work
FLOAT32_RANGE = (1e-20, 1e30)  # outside it, the terms of a product underflow or overflow
SPARE_ROUNDINGS = 16  # the bound on the error allows for these, beside those of the sum itself
EXACT_UNITS = 2**20  # whole numbers up to this add exactly in float32, with room to spare


class Product:
    """Scores blocks of rows against runs of `k` centres, given as `means` and `level_costs`.

    For `k > 1` only differences matter, so the scores are counted from each run's first centre, which then
    needs no product of its own. At `k = 2` that halves the work.

    A score may be off by its run's `error_bound`, unless it is `exact`. Exact scores are counted in `unit`s.
    """

    def __init__(self, rows: Rows, means: np.ndarray, level_costs: np.ndarray, k: int) -> None:
        self.rows = rows
        self.k = k
        self.n_runs = len(means) // k

        # No term of a run's product is much larger than its magnitude, which so bounds the rounding error.
        longest = (means**2).sum(axis=1).reshape(self.n_runs, k).max(axis=1, keepdims=True)
        magnitudes = longest + (rows.largest_square + rows.geometry.mismatch.sum())
        largest = float(magnitudes.max())
        rows.prepare(np.float32 if FLOAT32_RANGE[0] < largest < FLOAT32_RANGE[1] else np.float64)
        n_terms = rows.n_features + len(rows.wide)
        error = (SPARE_ROUNDINGS + n_terms**0.5) * float(np.finfo(rows.dtype).eps)
        self.error_bound = (max(error, 4 * TIE) * magnitudes).astype(rows.dtype)

        unit = _whole_unit(rows, level_costs, largest)
        self.exact = unit is not None
        self.unit = unit or 1.0
        if self.exact:
            level_costs = level_costs / self.unit

        self.coefficients = self._from_first_centre(_coefficients(rows, means, level_costs))
        self.level_scores = self._from_first_centre(level_costs) if len(rows.wide) else level_costs

        fitting = min(BLOCK_SCORES // len(self.coefficients), BLOCK_FEATURES // rows.n_features)
        self.blocks = blocks(rows.n, min(max(fitting, FEWEST_ROWS), MOST_ROWS))

    def scores(self, block: slice) -> np.ndarray:
        """(k - 1, runs, rows); or (1, runs, rows), where each run has one centre."""
        rows = self.rows
        scores = multiply(self.coefficients, rows.dense(block))
        for category in rows.wide:
            slots = rows.geometry.starts[category] + rows.codes[category, block]
            scores += self.level_scores.take(slots, axis=1)
        return scores.reshape(-1, self.n_runs, scores.shape[1])

    def _from_first_centre(self, by_centre: np.ndarray) -> np.ndarray:
        """Each centre's values less those of its run's first, ordered by centre and then by run."""
        if self.k == 1:
            return by_centre.astype(self.rows.dtype)
        length = by_centre.shape[-1]
        by_centre = by_centre.reshape(self.n_runs, self.k, length).swapaxes(0, 1)
        differences = np.empty(by_centre[1:].shape, self.rows.dtype)
        np.subtract(by_centre[1:], by_centre[0], out=differences)
        return differences.reshape(-1, length)


def _coefficients(rows: Rows, means: np.ndarray, level_costs: np.ndarray) -> np.ndarray:
    """(centres, features): what each feature of the dense form adds to the score against each centre."""
    starts = rows.geometry.starts
    # (x - c)^2 = x^2 - 2 c x + c^2, and c^2 counts only where x is observed.
    squares = means**2
    if_observed = squares[:, rows.incomplete]
    squares[:, rows.incomplete] = 0
    # Every row pays for the first level, and an indicator swaps that for its own.
    first_levels = level_costs[:, starts[rows.narrow]]
    constant = squares.sum(axis=1) + first_levels.sum(axis=1)
    swaps = level_costs[:, rows.indicator_slot] - level_costs[:, starts[rows.indicator_category]]
    return np.concatenate([-2 * means, if_observed, constant[:, None], swaps], axis=1)


def _whole_unit(rows: Rows, level_costs: np.ndarray, largest: float) -> float | None:
    """A unit in which every cost is a small whole number, as in k-modes. Ties are then exact."""
    if rows.geometry.p:
        return None
    unit = float(rows.geometry.mismatch.min())
    if not largest < unit * EXACT_UNITS:
        return None
    in_units = level_costs / unit
    return unit if (in_units == np.round(in_units)).all() else None
