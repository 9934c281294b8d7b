"""Starting centres, for many runs at once."""

import numpy as np

from .costs import Costs
from .rows import Rows
from .totals import tally

STRIDE = 128


def draw(odds: np.ndarray, uniform: np.ndarray) -> np.ndarray:
    """A column from each line of `odds` (m, n), in proportion to them, by the numbers `uniform` (m,).

    It picks a stretch of columns first and then a column in it, as a sum is far quicker than a running sum.
    """
    lines, n = np.arange(len(odds)), odds.shape[1]
    sums = np.add.reduceat(odds, np.arange(0, n, STRIDE), axis=1)
    running = np.cumsum(sums, axis=1, dtype=float)
    target = uniform * running[:, -1]
    stretch = np.argmax(running > target[:, None], axis=1)
    size = sums[lines, stretch]
    left = np.divide(running[lines, stretch] - target, size, out=np.ones(len(odds)), where=size > 0)

    columns = stretch[:, None] * STRIDE + np.arange(STRIDE)
    running = np.cumsum(odds[lines[:, None], columns % n] * (columns < n), axis=1, dtype=float)
    target = running[:, -1] * np.clip(1 - left, 0, 1 - 1e-12)
    return columns[lines, np.argmax(running > target[:, None], axis=1)]


def plus_plus(rows: Rows, uniform: np.ndarray) -> np.ndarray:
    """k-means++: each centre is a row, drawn in proportion to its weight times its cost so far.

    `uniform` (n_runs, k) holds the random numbers. Where every cost is 0 a centre is repeated, and Lloyd's
    repair of the empty cluster finds out whether the whole table has more distinct rows.
    """
    chosen = np.empty(uniform.shape, np.intp)
    running = np.cumsum(np.ones(rows.n) if rows.weights is None else rows.weights)
    chosen[:, 0] = np.searchsorted(running[:-1], uniform[:, 0] * running[-1], side="right")
    nearest = None
    for j in range(1, uniform.shape[1]):
        costs = Costs(rows, rows.as_centres(chosen[:, j - 1])).rough()
        nearest = costs if nearest is None else np.minimum(nearest, costs)
        chosen[:, j] = draw(nearest if rows.weights is None else nearest * rows.weights, uniform[:, j])
    return rows.as_centres(chosen)


def at_random(rows: Rows, n_runs: int, k: int, rng: np.random.Generator) -> np.ndarray:
    """Different rows, drawn in proportion to their weight."""
    odds = None if rows.weights is None else rows.weights / rows.weights.sum()
    return rows.as_centres(
        np.array([rng.choice(rows.n, k, replace=k > rows.n, p=odds) for _ in range(n_runs)])
    )


def cao(rows: Rows, k: int) -> np.ndarray:
    """Cao, Liang and Bai (2009): the densest row, then each time the row with the largest density times cost.

    A row's density is the mean share of its levels. A table of numbers alone has none, so there it falls with
    the cost against the mean.
    """
    geometry, everyone = rows.geometry, np.zeros(rows.n, np.uint8)
    totals = tally(rows, everyone[None], 1)[0]
    if len(rows.codes):
        density = sum(
            totals[0, geometry.p + start :][line]
            for start, line in zip(geometry.starts, rows.codes, strict=True)
        )
    else:
        costs = Costs(rows, geometry.centres(totals)).own(everyone)
        density = 1 / (1 + costs / (costs.mean() or 1))
    centres, nearest = [rows.as_centres(np.array(np.argmax(density)))], np.inf
    for _ in range(1, k):
        nearest = np.minimum(nearest, Costs(rows, centres[-1][None]).rough()[0])
        centres.append(rows.as_centres(np.array(np.argmax(density * nearest))))
    return np.array(centres)[None]
