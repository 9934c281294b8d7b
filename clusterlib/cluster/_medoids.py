"""k-medoids: PAM on all the rows, or on samples of a large table."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from .._core.geometry import first_lowest
from .._core.numbering import largest_first
from .._table import as_frame, check_count, make_rng
from .._table.doubts import warn_of_unseen
from .._table.frames import has_names
from .._table.options import row_weights
from ..distances._measures import Measure
from ..distances._pairs import MAX_ROWS, check_pair_count
from ..distances._precomputed import Precomputed, check_distances
from . import _pam
from ._by_distance import DistanceModel, check_clusters, compared

SAMPLE_ROWS = 1_500  # by default, of a table whose whole matrix is past the limit
ROWS_PER_MEDOID = 10  # that a default sample has at least
SHORTLIST = 256  # rows near the samples' medoids, which are then weighed against the whole table
JUDGED_PAIRS = 2**24  # of the shortlist and the table's rows: 134 MB


class KMedoids(DistanceModel):
    """k-medoids: each centre is a row of the table, and the cost is the sum of distances to the centres.

    Parameters
    ----------
    n_clusters : int
    metric : "gower", "prototypes" or "precomputed"
        Gower's distance, or the k-prototypes cost of one row against another, which is a squared distance.
        With "precomputed", X holds the distances: to `predict`, those from new rows to all the fitted ones.
    types, feature_weights : dict, optional
        An attribute type and a weight for some of the columns.
    scale, gamma
        As in `KPrototypes`, and only for ``metric="prototypes"``.
    n_init : int
        Starts. The first is PAM's greedy one, and the others are drawn as in k-means++.
    sample_size : int, optional
        Search `n_init` samples of this many rows, and settle the best medoids on the whole table. By
        default, all the rows are searched if there are at most 30,000, and otherwise samples of 1,500.
    random_state : int, numpy generator or None

    Attributes
    ----------
    labels_ : array of shape (n_rows,)
        Clusters are numbered from the largest down.
    medoid_indices_ : array of shape (n_clusters,)
        Positions of the medoids in the table.
    cluster_centers_ : DataFrame (an array if X had no column names)
        The medoids' values in the used columns. None for "precomputed".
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

    sample_size: int | None = None  # for a model that was pickled before it had this option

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
        sample_size: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.types = types
        self.feature_weights = feature_weights
        self.scale = scale
        self.gamma = gamma
        self.n_init = n_init
        self.sample_size = sample_size
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster the rows of X. A row of weight 3 counts as three such rows; `y` is ignored."""
        check_count("n_init", self.n_init)
        rng = make_rng(self.random_state)
        frame = as_frame(X)
        weights = row_weights(sample_weight, len(frame))
        counted = np.flatnonzero(weights)
        k = check_clusters(self.n_clusters, len(counted))
        sample_size = self._sample_size(k, len(counted))
        measure = self._learn_measure(frame, None if sample_weight is None else weights)

        if sample_size < len(counted):
            medoids = self._search_samples(measure, frame, weights, sample_size, rng)
        else:
            distances = compared(measure, frame, counted).matrix()
            starts = [None, *[rng] * (self.n_init - 1)]
            medoids = counted[_pam.best_of(distances, weights[counted], k, starts)]

        # `_medoids` stays in the table's order, which settles ties in `predict` as it does here.
        self._measure = measure
        self._medoids: Any = medoids
        if not isinstance(measure, Precomputed):
            self._medoids = frame[[column.name for column in measure.schema.columns]].iloc[medoids]
        self._note_columns(frame.columns)
        labels, distances = self._nearest(frame)
        self._numbers = largest_first(labels, weights)
        order = np.argsort(self._numbers)
        self.labels_ = self._numbers[labels]
        self.medoid_indices_ = medoids[order]
        self.inertia_ = float((distances * weights).sum())
        self.cluster_centers_ = None
        if not isinstance(measure, Precomputed):
            centres = self._medoids.iloc[order].reset_index(drop=True)
            self.cluster_centers_ = centres if has_names(X) else centres.to_numpy()
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Each row's nearest medoid, among those that it can be compared with. Columns go by name."""
        labels, _ = self._nearest(self._align(X))
        return self._numbers[labels]

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the sum of the distances from the rows to their nearest medoids."""
        _, distances = self._nearest(self._align(X))
        return -float((distances * row_weights(sample_weight, len(distances))).sum())

    def _sample_size(self, k: int, n_rows: int) -> int:
        if self.sample_size is not None:
            size = check_count("sample_size", self.sample_size, minimum=k)
        else:
            size = n_rows if n_rows <= MAX_ROWS else max(SAMPLE_ROWS, ROWS_PER_MEDOID * k)
        size = min(size, n_rows)
        check_pair_count(size, size, "KMedoids", "give a lower sample_size")
        return size

    def _search_samples(
        self, measure: Measure, frame: pd.DataFrame, weights: np.ndarray, size: int, rng: np.random.Generator
    ) -> np.ndarray:
        """CLARA: PAM on each of several samples. Their medoids, and rows near them, then compete on all."""
        counted = np.flatnonzero(weights)
        n_neighbours = max(SHORTLIST // (self.n_clusters * self.n_init), 1)
        found = []
        shortlists = []
        for start in range(self.n_init):
            sample = np.sort(rng.choice(counted, size, replace=False))
            distances = compared(measure, frame, sample).matrix()
            medoids = _pam.best_of(distances, weights[sample], self.n_clusters, [rng if start else None])
            found.append(sample[medoids])
            _, near = compared(measure, frame, sample[medoids], counted).nearest(min(n_neighbours, size))
            shortlists.append(counted[near.ravel()])

        shortlist = np.unique(np.concatenate([*found, *shortlists]))
        others = rng.permutation(np.setdiff1d(counted, shortlist))
        judges = np.concatenate([shortlist, others[: max(JUDGED_PAIRS // len(shortlist), size)]])
        distances = compared(measure, frame, shortlist, judges).matrix()
        runs = [np.searchsorted(shortlist, medoids) for medoids in found]
        best = _pam.cheapest(distances, weights[judges], runs)
        return shortlist[_pam.swap(distances, weights[judges], best)]

    def _align(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        if not isinstance(self._measure, Precomputed):
            schema = self._measure.schema
            frame = schema.align(X, "KMedoids")
            warn_of_unseen(frame, schema, schema.codes(frame))
            return frame
        frame = as_frame(X)
        if frame.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {frame.shape[1]} features, but KMedoids is expecting {self.n_features_in_} features "
                "as input: the distances to each of the fitted rows"
            )
        check_distances(frame)
        return frame

    def _nearest(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Each row's nearest medoid, as a position in `_medoids`, and the distance to it."""

        def nearest(rows: slice, distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            is_unknown = np.isnan(distances)
            lost = frame.index[rows][is_unknown.all(axis=1)].tolist()
            if lost:
                raise ValueError(
                    f"row {lost[0]!r} has no distance to any medoid, because no column has a value in both; "
                    "drop it, or fill it in"
                )
            distances[is_unknown] = np.inf
            return first_lowest(distances), distances.min(axis=1)

        if isinstance(self._measure, Precomputed):
            pairs = self._measure.among(frame, np.arange(len(frame)), self._medoids)
        else:
            pairs = self._measure.pairs(frame, self._medoids)
        labels, distances = zip(*pairs.scan(nearest), strict=True)
        return np.concatenate(labels), np.concatenate(distances)
