"""Lloyd's step for a tiny table, where the time goes into Python's calls and not into the arithmetic."""

import numpy as np
from scipy.spatial.distance import cdist

from .costs import ROUNDING
from .geometry import TIE
from .lloyd import InMemory
from .rows import Rows
from .threads import multiply

TINY_COSTS = 2**11  # rows x clusters
TINY_WIDTH = 64  # of a centre


def is_tiny(rows: Rows, k: int) -> bool:
    return rows.n * k <= TINY_COSTS


def table_type(rows: Rows, k: int) -> type[InMemory]:
    """The quicker way to hold these rows."""
    fits = is_tiny(rows, k) and rows.geometry.width <= TINY_WIDTH and not len(rows.incomplete)
    return TinyTable if fits else InMemory


class TinyTable(InMemory):
    """Works out every cost and every total afresh, the textbook way. No number may be missing."""

    def __init__(self, rows: Rows) -> None:
        super().__init__(rows)
        p = rows.geometry.p
        points = rows.as_centres(np.arange(rows.n))
        self._numbers = np.ascontiguousarray(points[:, :p])
        self._one_hot = points[:, p:].T
        self._rounding = ROUNDING**2 * rows.squares(slice(None))
        self._row_totals = rows.weighted(np.vstack([points.T, np.ones((p + 1, rows.n))])).T

    def step(self, runs: np.ndarray, centres: np.ndarray, totals: np.ndarray | None) -> np.ndarray:
        n_runs, k, width = centres.shape
        centres = centres.reshape(n_runs * k, width)
        costs = cdist(centres[:, : self.geometry.p], self._numbers, "sqeuclidean")
        if len(self._one_hot):
            costs += multiply(self.geometry.level_costs(centres), self._one_hot)
        costs = costs.reshape(n_runs, k, -1)
        limit = costs.min(axis=1, keepdims=True) * (1 + TIE) + self._rounding
        labels = (costs <= limit).argmax(axis=1).astype(np.uint16)

        members = labels[:, None] == np.arange(k, dtype=labels.dtype)[:, None]
        latest = multiply(members.reshape(n_runs * k, -1).astype(float), self._row_totals)
        latest = latest.reshape(n_runs, k, -1)
        if totals is None:
            self.labels = labels
            return latest
        is_same = (self.labels[runs] == labels).all(axis=1)  # such a run keeps its very totals, and so ends
        self.labels[runs] = labels
        return np.where(is_same[:, None, None], totals, latest)
