"""The swap that gives a centre to a far group which the search has missed. See `costly`."""

import numpy as np

from .costs import Costs
from .geometry import Geometry
from .lloyd import Run, Table
from .threads import blocks, multiply

PROMISING = 1 / 3  # of the cost of a merge, which Lloyd's steps may win back the rest of
BLOCK_CELLS = 2**20  # of centres, or of pairs of them, at a time


def relocated(table: Table, run: Run) -> np.ndarray | None:
    """The run's centres with the two closest merged, and one on a costly row. None if that cannot pay.

    `table` has just finished the run.
    """
    geometry = table.geometry
    kept, freed, loss = _cheapest_merge(geometry, run)
    if run.cost <= PROMISING * loss:  # no centre can gain more than the whole cost
        return None
    costly, rows = table.costly_rows()
    to_candidates = [
        Costs(rows, rows.as_centres(np.arange(part.start, part.stop))).approximate()
        for part in blocks(len(costly.candidates), BLOCK_CELLS // geometry.width)
    ]
    [candidate], [gain] = costly.best_candidates(np.concatenate(to_candidates), 1)
    if gain <= PROMISING * loss:
        return None
    centres = run.centres.copy()
    pair = [kept, freed]
    merged = slice(geometry.p) if geometry.modes else slice(None)  # the larger cluster keeps its modes
    centres[kept, merged] = np.average(centres[pair, merged], axis=0, weights=run.sizes[pair])
    centres[freed] = rows.as_centres(np.array(candidate))
    return centres


def _cheapest_merge(geometry: Geometry, run: Run) -> tuple[int, int, float]:
    """The larger and the smaller of the two clusters with the lowest Ward's cost, and that cost.

    Merging clusters of sizes a and b, whose centres are d apart, costs `d^2 / (1/a + 1/b)`.
    """
    scales = np.append(np.ones(geometry.p), np.repeat(np.sqrt(geometry.mismatch / 2), geometry.sizes))
    points = run.centres * scales
    squares = np.einsum("ij,ij->i", points, points)
    k = len(points)
    cheapest = []
    for part in blocks(k, BLOCK_CELLS // k):
        gaps = squares[part, None] + squares - 2 * multiply(points[part], points.T)
        costs = np.maximum(gaps, 0) / (1 / run.sizes[part, None] + 1 / run.sizes)
        np.fill_diagonal(costs[:, part], np.inf)
        one, other = divmod(int(costs.argmin()), k)
        cheapest.append((float(costs[one, other]), part.start + one, other))
    cost, *pair = min(cheapest)
    larger, smaller = sorted(sorted(pair), key=lambda cluster: -run.sizes[cluster])
    return int(larger), int(smaller), cost
