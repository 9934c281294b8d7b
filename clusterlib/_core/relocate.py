"""The swap that gives a centre to a far group which the search has missed. See `costly`."""

import numpy as np

from .costs import Costs
from .geometry import Geometry, first_lowest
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
    if run.cost <= PROMISING * max(loss, 0):  # no centre can gain more than the whole cost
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
    merged = slice(geometry.p) if geometry.modes else slice(None)
    centres[kept, merged] = np.average(centres[pair, merged], axis=0, weights=run.sizes[pair])
    centres[freed] = rows.as_centres(np.array(candidate))
    return centres


def _cheapest_merge(geometry: Geometry, run: Run) -> tuple[int, int, float]:
    """The cluster that takes in another at the lowest cost, that other, and the cost.

    For means and shares it is Ward's: `d^2 / (1/a + 1/b)`, for sizes a and b and centres that are d apart.
    Modes stay those of the first cluster, and the rows of the second pay for their new mismatches.
    """
    scales = np.ones(geometry.p)
    if not geometry.modes:
        scales = np.append(scales, np.repeat(np.sqrt(geometry.mismatch / 2), geometry.sizes))
    points = run.centres[:, : len(scales)] * scales
    squares = np.einsum("ij,ij->i", points, points)
    _, counts, _ = geometry.split(run.totals)
    level_costs = geometry.level_costs(run.centres)
    own_mismatches = np.einsum("ij,ij->i", level_costs, counts)

    k = len(points)
    cheapest = []
    for part in blocks(k, BLOCK_CELLS // k):
        gaps = squares[part, None] + squares - 2 * multiply(points[part], points.T)
        costs = np.maximum(gaps, 0) / (1 / run.sizes[part, None] + 1 / run.sizes)
        if geometry.modes:
            costs += multiply(level_costs[part], counts.T) - own_mismatches
        np.fill_diagonal(costs[:, part], np.inf)
        kept, freed = divmod(int(first_lowest(np.maximum(costs, 0).ravel())), k)
        cheapest.append((part.start + kept, freed, float(costs[kept, freed])))
    return min(cheapest, key=lambda merge: merge[2])
