"""k-medoids without the matrix of all distances: PAM on samples, as in CLARA, and then rounds of swaps.

After the first, each sample is weighted to stand for the whole table, and holds its costliest rows and
some rows of every cluster. So a small, far group is found, and is not lost again.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._core.costly import CostlyRows
from .._core.geometry import TIE
from .._core.sampling import priority_sample
from .._core.threads import blocks
from ..distances._measures import Measure
from . import _pam
from ._by_distance import compared, too_few_rows

PRICED_ROWS = 2**15  # by which a round prices its swaps
PRICED_CELLS = 2**25  # those rows x medoids: 268 MB
CANDIDATES = 256  # of a round, near the medoids, and as many again from anywhere
CANDIDATES_PER_MEDOID = 12  # if that is more
COSTLY_CANDIDATES = 64  # at most
MIN_GAIN = 5e-4  # of the cost; after a round that gains less, the search ends
MAX_ROUNDS = 20
CODED_ROWS = 2**17  # of the table, at a time


@dataclass(frozen=True)
class Assignment:
    """Some medoids, and every row's nearest."""

    medoids: np.ndarray
    labels: np.ndarray
    distances: np.ndarray
    cost: float


@dataclass(frozen=True)
class SampledSearch:
    """Works on the rows of `frame` at the positions `counted`, and numbers them from 0."""

    measure: Measure
    frame: pd.DataFrame
    counted: np.ndarray
    weights: np.ndarray  # of the counted rows
    k: int
    rng: np.random.Generator

    def best_medoids(self, sample_size: int, n_init: int) -> np.ndarray:
        best = self._pam_on(*self._draw(self.weights, sample_size), rng=None)
        for start in range(1, n_init):
            sample, weights = self._coreset(best, self._costly_candidates(best), sample_size)
            found = self._pam_on(sample, weights, rng=self.rng if start > 1 else None)
            best = min(best, found, key=lambda assignment: assignment.cost)
        for _ in range(MAX_ROUNDS):
            found = self._swap_round(best)
            gain = best.cost - found.cost
            if gain > TIE * best.cost:
                best = found
            if gain <= MIN_GAIN * best.cost:
                break
        return self.counted[np.sort(best.medoids)]

    def _pam_on(self, sample: np.ndarray, weights: np.ndarray, rng: np.random.Generator | None) -> Assignment:
        distances = compared(self.measure, self.frame, self.counted[sample]).matrix()
        medoids = _pam.swap(distances, weights, _pam.build(distances, weights, self.k, rng))
        found = self._assign(sample[medoids])
        while len(found.medoids) < self.k:  # the sample lacked the rare rows
            if found.cost == 0:
                raise too_few_rows(len(found.medoids), self.k)
            found = self._assign(np.append(found.medoids, found.distances.argmax()))
        return found

    def _swap_round(self, best: Assignment) -> Assignment:
        """Try as medoids the costly rows, then rows near the present medoids, and then rows from anywhere."""
        costly = self._costly_candidates(best)
        size = max(min(PRICED_ROWS, PRICED_CELLS // self.k), 2 * self.k)
        rows, weights = self._coreset(best, costly, size)

        per_medoid = max(CANDIDATES // self.k, CANDIDATES_PER_MEDOID)
        nearest_first = rows[np.lexsort((best.distances[rows], best.labels[rows]))]
        labels = best.labels[nearest_first]
        rank_in_cluster = np.arange(len(rows)) - np.searchsorted(labels, labels)
        near = nearest_first[rank_in_cluster <= per_medoid]
        anywhere = self.rng.permutation(rows)[: per_medoid * self.k]
        candidates = pd.unique(np.concatenate([best.medoids, costly, self.rng.permutation(near), anywhere]))

        # PAM's steps take the candidates to be the first rows.
        order = np.append(np.searchsorted(rows, candidates), np.flatnonzero(~np.isin(rows, candidates)))
        pairs = compared(self.measure, self.frame, self.counted[rows[order]])
        medoids = _pam.swap_once_through(pairs, weights[order], self.k, len(candidates))
        return self._assign(candidates[medoids])

    def _costly_candidates(self, best: Assignment) -> np.ndarray:
        costly = CostlyRows.of(best.distances, self.weights)
        pairs = compared(
            self.measure, self.frame, *map(self.counted.take, (costly.candidates, costly.positions))
        )
        chosen, _ = costly.best_candidates(pairs.matrix(), min(self.k, COSTLY_CANDIDATES))
        return costly.positions[chosen]

    def _coreset(self, best: Assignment, costly: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
        """A sample that has the medoids and `costly`. Half goes by cost, and half equally to the clusters."""
        cluster_weights = np.bincount(best.labels, self.weights)
        odds = self.weights * (
            best.distances / (best.cost or 1) + 1 / (self.k * cluster_weights[best.labels])
        )
        odds[best.medoids] = np.inf
        odds[costly] = np.inf
        n_certain = int(np.count_nonzero(np.isinf(odds)))
        return self._draw(odds, max(size, n_certain + self.k))

    def _draw(self, odds: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
        """A priority sample, in order, and each row's weight over its chance of being in it."""
        rows, threshold = priority_sample(odds, size, self.rng)
        rows.sort()
        return rows, self.weights[rows] * np.maximum(threshold / odds[rows], 1)

    def _assign(self, medoids: np.ndarray) -> Assignment:
        nearest = []
        for block in blocks(len(self.counted), CODED_ROWS):
            pairs = compared(self.measure, self.frame, self.counted[block], self.counted[medoids])
            nearest += pairs.scan(lambda _, distances: (distances.argmin(axis=1), distances.min(axis=1)))
        labels, distances = map(np.concatenate, zip(*nearest, strict=True))
        return Assignment(medoids, labels, distances, float(distances @ self.weights))
