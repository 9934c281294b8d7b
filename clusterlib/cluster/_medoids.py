"""k-medoids: PAM on all the rows, or on samples of a large table."""

from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from .._core.geometry import first_lowest
from .._core.numbering import largest_first
from .._core.threads import blocks
from .._table import check_count, make_rng
from .._table.doubts import warn_of_unseen
from .._table.frames import has_names
from .._table.options import row_weights
from ..distances._pairs import check_pair_count
from ..distances._precomputed import Precomputed, as_distances, check_distances
from . import _pam
from ._by_distance import DistanceModel, check_clusters, compared
from ._clara import CODED_ROWS, SampledSearch

EXACT_ROWS = 40  # so few are solved exactly
MATRIX_ROWS = 8_192  # by default, the most rows whose distances are all held: 537 MB
SAMPLE_ROWS = 1_500  # by default, of a larger table
ROWS_PER_MEDOID = 3  # that a default sample has at least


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
        Starts. The first is PAM's greedy one, and the others are drawn as in k-means++. With more than one,
        a table of at most 40 rows gets the best medoids of all.
    sample_size : int, optional
        Search `n_init` samples of this many rows, and improve the best medoids on the whole table. By
        default, all the rows are searched if there are at most 8,192, and otherwise samples of 1,500.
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
        frame = self._as_frame(X)
        weights = row_weights(sample_weight, len(frame))
        counted = np.flatnonzero(weights)
        k = check_clusters(self.n_clusters, len(counted))
        sample_size = self._sample_size(k, len(counted))
        measure = self._learn_measure(frame, None if sample_weight is None else weights)

        if sample_size < len(counted):
            search = SampledSearch(measure, frame, counted, weights[counted], k, rng)
            medoids = search.best_medoids(sample_size, self.n_init)
        else:
            distances = compared(measure, frame, counted).matrix()
            starts = [None, *[rng] * (self.n_init - 1)]
            best = _pam.best_of(distances, weights[counted], k, starts)
            if len(counted) <= EXACT_ROWS and self.n_init > 1:
                best = _pam.exact(distances, weights[counted], k, to_beat=best)
            medoids = counted[best]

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
            size = n_rows if n_rows <= MATRIX_ROWS else max(SAMPLE_ROWS, ROWS_PER_MEDOID * k)
        size = min(size, n_rows)
        check_pair_count(size, size, "KMedoids", "give a lower sample_size")
        return size

    def _align(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        if not isinstance(self._measure, Precomputed):
            schema = self._measure.schema
            frame = schema.align(X, "KMedoids")
            warn_of_unseen(frame, schema, schema.codes(frame))
            return frame
        frame = as_distances(X)
        if frame.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {frame.shape[1]} features, but KMedoids is expecting {self.n_features_in_} features "
                "as input: the distances to each of the fitted rows"
            )
        check_distances(frame)
        return frame

    def _nearest(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Each row's nearest medoid, as a position in `_medoids`, and the distance to it."""

        def nearest(index: pd.Index, rows: slice, distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            is_unknown = np.isnan(distances)
            lost = index[rows][is_unknown.all(axis=1)].tolist()
            if lost:
                raise ValueError(
                    f"row {lost[0]!r} has no distance to any medoid, because no column has a value in both; "
                    "drop it, or fill it in"
                )
            distances[is_unknown] = np.inf
            return first_lowest(distances), distances.min(axis=1)

        found = []
        for block in blocks(len(frame), CODED_ROWS):
            part = frame.iloc[block]
            if isinstance(self._measure, Precomputed):
                pairs = self._measure.among(part, np.arange(len(part)), self._medoids)
            else:
                pairs = self._measure.pairs(part, self._medoids)
            found += pairs.scan(partial(nearest, part.index))
        labels, distances = zip(*found, strict=True)
        return np.concatenate(labels), np.concatenate(distances)
