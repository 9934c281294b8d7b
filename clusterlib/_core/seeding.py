"""Starting centres, for many runs at once."""

import numpy as np

from .costs import Costs
from .geometry import TIE
from .rows import Rows
from .totals import tally

STRETCH = 128  # rows; long enough to make the stretches few, and short enough to search one quickly


def draw(odds: np.ndarray, uniform: np.ndarray) -> np.ndarray:
    """For each of m draws, a row in proportion to its `odds` (m, n), by the random numbers `uniform` (m,).

    It picks a stretch of rows first and then a row in it, as a sum is far quicker than a running sum.
    """
    n_draws, n_rows = odds.shape
    each = np.arange(n_draws)

    by_stretch = np.add.reduceat(odds, np.arange(0, n_rows, STRETCH), axis=1)
    running = np.cumsum(by_stretch, axis=1, dtype=float)
    target = uniform * running[:, -1]
    stretch = np.argmax(running > target[:, None], axis=1)

    # How far into its stretch the target lies, from 0 to 1, is the random number of the second draw.
    length = by_stretch[each, stretch]
    to_end = np.divide(running[each, stretch] - target, length, out=np.ones(n_draws), where=length > 0)
    into = np.clip(1 - to_end, 0, 1 - TIE)

    rows = stretch[:, None] * STRETCH + np.arange(STRETCH)
    exists = rows < n_rows  # the last stretch is short
    running = np.cumsum(odds[each[:, None], rows % n_rows] * exists, axis=1, dtype=float)
    target = into * running[:, -1]
    return rows[each, np.argmax(running > target[:, None], axis=1)]


def plus_plus(rows: Rows, uniform: np.ndarray) -> np.ndarray:
    """k-means++: each centre is a row, drawn in proportion to its weight times its cost so far.

    `uniform` (n_runs, k) holds the random numbers. Where every cost is 0 a centre is repeated, and Lloyd's
    repair of the empty cluster finds out whether the whole table has more distinct rows.
    """
    chosen = np.empty(uniform.shape, np.intp)
    running = np.cumsum(rows.weighted(np.ones(rows.n)))
    chosen[:, 0] = np.searchsorted(running[:-1], uniform[:, 0] * running[-1], side="right")
    nearest = None
    for j in range(1, uniform.shape[1]):
        costs = Costs(rows, rows.as_centres(chosen[:, j - 1])).approximate()
        nearest = costs if nearest is None else np.minimum(nearest, costs, out=nearest)
        chosen[:, j] = draw(rows.weighted(nearest), uniform[:, j])
    return rows.as_centres(chosen)


def at_random(rows: Rows, n_runs: int, k: int, rng: np.random.Generator) -> np.ndarray:
    """Different rows, drawn in proportion to their weight."""
    odds = None if rows.weights is None else rows.weights / rows.weights.sum()
    chosen = [rng.choice(rows.n, k, replace=k > rows.n, p=odds) for _ in range(n_runs)]
    return rows.as_centres(np.array(chosen))


def cao(rows: Rows, k: int) -> np.ndarray:
    """Cao, Liang and Bai (2009): the densest row, then each time the one of largest density times cost."""
    density = _density(rows)
    chosen = [np.argmax(density)]
    nearest = np.full(rows.n, np.inf, rows.dtype)
    while len(chosen) < k:
        [costs] = Costs(rows, rows.as_centres(np.array(chosen[-1:]))).approximate()
        nearest = np.minimum(nearest, costs)
        chosen.append(np.argmax(density * nearest))
    return rows.as_centres(np.array([chosen]))


def _density(rows: Rows) -> np.ndarray:
    """How common each row's levels are. In a table of numbers alone, how near the row is to the mean."""
    geometry = rows.geometry
    one_cluster = np.zeros(rows.n, np.uint8)
    [totals] = tally(rows, one_cluster[None], 1)
    if not len(rows.codes):
        costs = Costs(rows, geometry.centres(totals)).own(one_cluster)
        return 1 / (1 + costs / (costs.mean() or 1))
    _, [counts], _ = geometry.split(totals)
    density = np.zeros(rows.n)
    for start, codes in zip(geometry.starts, rows.codes, strict=True):
        density += counts[start:][codes]
    return density
