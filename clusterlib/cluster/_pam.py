"""Kaufman and Rousseeuw's PAM: build a set of medoids, then swap one for a row while the cost falls.

`distances` has a row for each candidate, and a column for each row of the table. The candidates are the first
of those rows, and usually all of them. The cost is the weighted sum of the distances to the nearest medoid.
"""

from itertools import cycle

import numpy as np
from scipy import sparse
from scipy.optimize import LinearConstraint, milp

from .._core.geometry import TIE, first_lowest
from .._core.threads import blocks, map_blocks
from ..distances._pairs import BLOCK_CELLS, Pairs
from ._by_distance import too_few_rows

SWAP_CELLS = 2**20  # the candidates of up to 1,024 rows are weighed all at once, exactly as in PAM
DENSE_MEDOIDS = 48  # with more, a sparse product adds up the clusters sooner
SOLVER_SCALE = 1e4
SOLVER_OPTIONS = {"mip_rel_gap": 0, "node_limit": 10_000}  # the limit bounds the time where rows tie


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
    state = _Medoids(medoids.copy(), distances[medoids], weights)
    parts = blocks(n_candidates, SWAP_CELLS // n)
    turns = cycle(parts)
    idle_turns = 0
    while idle_turns < len(parts):
        candidates = next(turns)
        idle_turns = 0 if state.swap_best(candidates, distances[candidates]) else idle_turns + 1
    return np.sort(state.medoids)


def swap_once_through(pairs: Pairs, weights: np.ndarray, k: int, n_candidates: int) -> np.ndarray:
    """As `swap` from the first k rows, but each block of distances is worked out once, and not kept."""
    height = SWAP_CELLS // pairs.m
    to_medoids = np.empty((k, pairs.m))
    for part in blocks(k, height):
        to_medoids[part] = pairs.block(part)
    state = _Medoids(np.arange(k), to_medoids, weights)
    for part in blocks(n_candidates - k, height):
        candidates = slice(k + part.start, k + part.stop)
        distances = pairs.block(candidates)
        while state.swap_best(candidates, distances):
            pass
    return state.medoids


def exact(distances: np.ndarray, weights: np.ndarray, k: int, to_beat: np.ndarray) -> np.ndarray:
    """The best medoids of all, by an integer program; `to_beat` if they are no better. For tiny tables.

    `x[i, j]` is 1 if row j is served by row i, which must then be a medoid: `x[i, i] = 1`.
    """
    n = len(distances)
    costs = distances * weights
    known_cost = costs[to_beat].min(axis=0).sum()
    if k == 1 or known_cost == 0:
        return to_beat
    each_pair = sparse.eye_array(n * n, format="csr")
    is_medoid = np.arange(n) * (n + 1)  # the places of x[i, i]
    constraints = [
        LinearConstraint(sparse.hstack([sparse.eye_array(n)] * n), 1, 1),  # every row is served once
        LinearConstraint(each_pair - each_pair[np.repeat(is_medoid, n)], ub=0),
        LinearConstraint(np.eye(n).ravel(), k, k),
    ]
    # The solver's tolerances are absolute, and a pair that costs more than a known answer is of no use.
    scaled = np.minimum(costs / known_cost, 2).ravel() * SOLVER_SCALE
    found = milp(scaled, integrality=np.eye(n).ravel(), constraints=constraints, options=SOLVER_OPTIONS)
    if found.x is None:
        return to_beat
    medoids = np.flatnonzero(found.x[is_medoid] > 0.5)
    has_twins = np.count_nonzero(distances[np.ix_(medoids, medoids)] == 0) > k
    return to_beat if has_twins else cheapest(distances, weights, [to_beat, medoids])


class _Medoids:
    """Medoids, with each row's distance to its nearest and to its runner-up."""

    def __init__(self, medoids: np.ndarray, to_medoids: np.ndarray, weights: np.ndarray) -> None:
        self.medoids = medoids
        self.to_medoids = to_medoids
        self.weights = weights
        n = len(weights)
        self.labels = np.empty(n, np.intp)
        self.own = np.empty(n)
        self.runner_up = np.empty(n)
        self._reassign(np.arange(n))

    def swap_best(self, candidates: slice, distances: np.ndarray) -> bool:
        """Make the best swap of a medoid for one of the candidates, if it lowers the cost."""
        # A row moves to the candidate if that is nearer than its medoid, or, if its medoid is the one that
        # goes, than its runner-up. So one pass prices a candidate against all k medoids (FastPAM).
        if_kept = np.minimum(distances, self.own)
        extra_if_lost = np.minimum(distances, self.runner_up)
        extra_if_lost -= if_kept
        costs = _weighted_sums(if_kept, self.weights)[:, None] + extra_if_lost @ self._memberships
        # Two medoids at 0 from each other would leave a cluster empty.
        is_twin = self.to_medoids[:, candidates].T == 0
        has_other_twin = is_twin.sum(axis=1, keepdims=True) > is_twin
        costs[has_other_twin] = np.inf
        if not costs.min() < self.own @ self.weights * (1 - TIE):
            return False

        new, old = np.unravel_index(costs.argmin(), costs.shape)
        is_affected = np.minimum(self.to_medoids[old], distances[new]) <= self.runner_up
        self.medoids[old] = candidates.start + new
        self.to_medoids[old] = distances[new]
        self._reassign(np.flatnonzero(is_affected))
        return True

    def _reassign(self, rows: np.ndarray) -> None:
        k, n = self.to_medoids.shape
        for part in blocks(len(rows), SWAP_CELLS // k):
            some = rows[part]
            distances = self.to_medoids[:, some]
            self.labels[some] = distances.argmin(axis=0)
            nearest = self.labels[some], np.arange(len(some))
            self.own[some] = distances[nearest]
            distances[nearest] = np.inf
            self.runner_up[some] = distances.min(axis=0)  # infinite for a lone medoid
        memberships = sparse.csr_array((self.weights, self.labels, np.arange(n + 1)), (n, k))
        self._memberships = memberships.toarray() if k <= DENSE_MEDOIDS else memberships


def _weighted_sums(distances: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Equal rows get the very same sum, which a matrix product does not promise, so ties go to the first."""
    return (distances if (weights == 1).all() else distances * weights).sum(axis=1)
