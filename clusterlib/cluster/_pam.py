"""Kaufman and Rousseeuw's PAM: build a set of medoids, then swap one for a row while the cost falls.

`distances` has a row for each candidate, and a column for each row of the table. The candidates are the first
of those rows, and usually all of them. The cost is the weighted sum of the distances to the nearest medoid.
"""

from itertools import cycle

import numpy as np

from .._core.geometry import TIE, first_lowest
from .._core.threads import blocks, map_blocks
from ..distances._pairs import BLOCK_CELLS
from ._by_distance import too_few_rows

SWAP_CELLS = 2**20  # the candidates of up to 1,024 rows are weighed all at once, exactly as in PAM


def best_of(
    distances: np.ndarray, weights: np.ndarray, k: int, starts: list[np.random.Generator | None]
) -> np.ndarray:
    """The medoids of the lowest cost, from a start for each generator. None is PAM's own, greedy start."""
    built = [build(distances, weights, k, rng) for rng in starts]
    most = max(map(len, built))
    if most < k:
        raise too_few_rows(most, k)
    runs = [swap(distances, weights, medoids) for medoids in built if len(medoids) == k]
    return cheapest(distances, weights, runs)


def cheapest(distances: np.ndarray, weights: np.ndarray, runs: list[np.ndarray]) -> np.ndarray:
    costs = np.array([distances[medoids].min(axis=0) @ weights for medoids in runs])
    return runs[first_lowest(costs)]


def build(distances: np.ndarray, weights: np.ndarray, k: int, rng: np.random.Generator | None) -> np.ndarray:
    """Add the row that lowers the cost most, or with `rng` draw one by its cost, until there are k.

    There are fewer if every row is at 0 from one of them before that.
    """
    n = len(distances)
    medoids: list[int] = []
    own = np.full(n, np.inf)  # each row's distance to its medoid

    def cost_with(candidates: slice) -> np.ndarray:
        return _weighted_sums(np.minimum(distances[candidates], own), weights)

    while len(medoids) < k and own.any():
        if rng is None:
            costs = np.concatenate(map_blocks(cost_with, blocks(n, BLOCK_CELLS // n)))
            medoid = int(np.where(own > 0, costs, np.inf).argmin())
        elif medoids or np.ptp(weights):
            odds = weights * own if medoids else weights
            medoid = rng.choice(n, p=odds / odds.sum())
        else:
            medoid = rng.choice(n)
        medoids.append(int(medoid))
        np.minimum(own, distances[medoid], out=own)
    return np.array(medoids)


def swap(distances: np.ndarray, weights: np.ndarray, medoids: np.ndarray) -> np.ndarray:
    """Make the best swap that each block of candidates offers, until none lowers the cost. Sorted."""
    n_candidates, n = distances.shape
    medoids = medoids.copy()
    parts = blocks(n_candidates, SWAP_CELLS // n)
    turns = cycle(parts)
    while True:
        to_medoids = distances[medoids]
        padded = np.vstack([to_medoids, np.full(n, np.inf)])  # a lone medoid has no runner-up
        own, runner_up = np.partition(padded, 1, axis=0)[:2]
        is_member = to_medoids.argmin(axis=0)[:, None] == np.arange(len(medoids))
        memberships = is_member * weights[:, None]
        to_beat = own @ weights * (1 - TIE)

        for _ in parts:
            candidates = next(turns)
            # A row moves to the candidate if that is nearer than its medoid, or, if its medoid is the one
            # that goes, than its runner-up. So one pass prices a candidate against all k medoids.
            if_kept = np.minimum(distances[candidates], own)
            extra_if_lost = np.minimum(distances[candidates], runner_up)
            extra_if_lost -= if_kept
            costs = _weighted_sums(if_kept, weights)[:, None] + extra_if_lost @ memberships
            # Two medoids at 0 from each other would leave a cluster empty.
            is_twin = to_medoids[:, candidates].T == 0
            has_other_twin = is_twin.sum(axis=1, keepdims=True) > is_twin
            costs[has_other_twin] = np.inf
            if costs.min() < to_beat:
                new, old = np.unravel_index(costs.argmin(), costs.shape)
                medoids[old] = candidates.start + new
                break
        else:
            return np.sort(medoids)


def _weighted_sums(distances: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Equal rows get the very same sum, which a matrix product does not promise, so ties go to the first."""
    return (distances if (weights == 1).all() else distances * weights).sum(axis=1)
