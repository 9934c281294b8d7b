"""k-medoids by Kaufman and Rousseeuw's PAM: build a set of medoids, then swap while the cost falls."""

from itertools import cycle
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from .._core.geometry import TIE, first_lowest
from .._core.threads import blocks, map_blocks
from .._table import check_count, make_rng
from .._table.frames import has_names
from ..distances._pairs import BLOCK_CELLS
from ._by_distance import DistanceModel, check_clusters, largest_first, too_few_rows

SWAP_CELLS = 2**20  # the candidates of up to 1,024 rows are weighed all at once, exactly as in PAM


class KMedoids(DistanceModel):
    """k-medoids: each centre is a row of the table, and the cost is the sum of distances to the centres.

    Parameters
    ----------
    n_clusters : int
    metric : "gower" or "prototypes"
        Gower's distance, or the k-prototypes cost of one row against another, which is a squared distance.
    types, feature_weights : dict, optional
        An attribute type and a weight for some of the columns.
    scale, gamma
        As in `KPrototypes`, and only for ``metric="prototypes"``.
    n_init : int
        Starts. The first is PAM's greedy one, and the others are drawn as in k-means++.
    random_state : int, numpy generator or None

    Attributes
    ----------
    labels_ : array of shape (n_rows,)
        Clusters are numbered from the largest down.
    medoid_indices_ : array of shape (n_clusters,)
        Positions of the medoids in the table.
    cluster_centers_ : DataFrame (an array if X had no column names)
        The medoids' values in the used columns.
    inertia_ : float
        The cost.

    Examples
    --------
    >>> model = KMedoids(2).fit([["a", 0], ["a", 1], ["a", 2], ["b", 10]])
    >>> model.medoid_indices_, model.labels_, round(model.inertia_, 6)
    (array([1, 3]), array([0, 0, 0, 1]), 0.1)
    >>> model.predict([["b", 7]])
    array([1])
    """

    _way_out = "use KPrototypes, which has no such limit, or fit on a sample of the rows and predict the rest"

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: str = "gower",
        types: Any = None,
        feature_weights: Any = None,
        scale: str | None = "range",
        gamma: float | str = "auto",
        n_init: int = 3,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters, self.n_init, self.random_state = n_clusters, n_init, random_state
        self.metric, self.types, self.feature_weights = metric, types, feature_weights
        self.scale, self.gamma = scale, gamma

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of X; `y` is ignored."""
        n_init, rng = check_count("n_init", self.n_init), make_rng(self.random_state)
        frame, measure, pairs = self._learn(X)
        k = check_clusters(self.n_clusters, len(frame))
        distances = pairs.matrix()
        starts = [_build(distances, k, rng if start else None) for start in range(n_init)]
        if (most := max(map(len, starts))) < k:
            raise too_few_rows(most, k)
        runs = [np.sort(_swap(distances, medoids)) for medoids in starts if len(medoids) == k]
        costs = np.array([distances[medoids].min(axis=0).sum() for medoids in runs])
        best = first_lowest(costs)
        medoids, labels = runs[best], first_lowest(distances[runs[best]].T)

        # `_medoids` stays in the table's order, which settles ties in `predict` as it did here.
        self._measure, self._numbers = measure, largest_first(labels)
        self._medoids = frame[[column.name for column in measure.schema.columns]].iloc[medoids]
        order = np.argsort(self._numbers)
        self.labels_, self.medoid_indices_ = self._numbers[labels], medoids[order]
        self.inertia_ = float(costs[best])
        centres = self._medoids.iloc[order].reset_index(drop=True)
        self.cluster_centers_ = centres if has_names(X) else centres.to_numpy()
        self._note_columns(frame)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Each row's nearest medoid, among those that it can be compared with. Columns go by name."""
        check_is_fitted(self)
        frame = self._measure.schema.align(X, "KMedoids")

        def nearest(rows: slice, distances: np.ndarray) -> np.ndarray:
            unknown = np.isnan(distances)
            if len(lost := frame.index[rows][unknown.all(axis=1)]):
                raise ValueError(
                    f"row {lost.tolist()[0]!r} has no distance to any medoid, because no column has a value "
                    "in both; drop it, or fill its gaps"
                )
            return first_lowest(np.where(unknown, np.inf, distances))

        return self._numbers[np.concatenate(self._measure.pairs(frame, self._medoids).scan(nearest))]


def _build(distances: np.ndarray, k: int, rng: np.random.Generator | None) -> np.ndarray:
    """Add the row that lowers the cost most, or with `rng` draw one by its cost, until there are k.

    There are fewer if every row is at 0 from one of them before that.
    """
    n = len(distances)
    medoids: list[int] = []
    own = np.full(n, np.inf)

    def cost_with(rows: slice) -> np.ndarray:
        return np.minimum(distances[rows], own).sum(axis=1)

    while len(medoids) < k and own.any():
        if rng is None:
            costs = np.concatenate(map_blocks(cost_with, blocks(n, BLOCK_CELLS // n)))
            medoids.append(int(np.where(own > 0, costs, np.inf).argmin()))
        else:
            medoids.append(int(rng.choice(n, p=own / own.sum() if medoids else None)))
        np.minimum(own, distances[medoids[-1]], out=own)
    return np.array(medoids)


def _swap(distances: np.ndarray, medoids: np.ndarray) -> np.ndarray:
    """Make the best swap that each block of candidates offers, until none of them lowers the cost."""
    n = len(distances)
    parts = blocks(n, SWAP_CELLS // n)
    candidates, idle = cycle(parts), 0
    while idle < len(parts):
        to_medoids = np.vstack([distances[medoids], np.full(n, np.inf)])  # a lone medoid has no runner-up
        own, runner_up = np.partition(to_medoids, 1, axis=0)[:2]
        members = (to_medoids.argmin(axis=0)[:, None] == np.arange(len(medoids))).astype(float)
        idle = 0
        while idle < len(parts):
            rows = next(candidates)
            # A row moves to the candidate if that is nearer than its medoid, or, if its medoid is the one
            # that goes, than its runner-up. So one pass prices a candidate against all k medoids.
            stays, orphaned = np.minimum(distances[rows], own), np.minimum(distances[rows], runner_up)
            orphaned -= stays
            costs = stays.sum(axis=1, keepdims=True) + orphaned @ members
            twins = to_medoids[:-1, rows].T == 0  # two medoids at 0 would leave a cluster empty
            costs[twins.sum(axis=1, keepdims=True) > twins] = np.inf
            if costs.min() < own.sum() * (1 - TIE):
                new, old = np.unravel_index(costs.argmin(), costs.shape)
                medoids[old] = rows.start + new
                break
            idle += 1
    return medoids
