"""DBSCAN, by scikit-learn, on a sparse graph of the rows that are neighbours."""

from typing import Any, Self

import numpy as np
import sklearn.cluster
from scipy import sparse

from .._core.numbering import largest_first
from .._table import check_count, check_number
from .._table.options import row_weights
from ..distances._pairs import Pairs
from ._by_distance import DistanceModel

NOISE = -1
ROUNDING = 1e-9  # of eps; a distance that is eps on paper, such as 0.4 - 0.3, may come out just above it
MAX_NEIGHBOUR_PAIRS = 150_000_000  # with scikit-learn's copies, as much memory as the largest matrix


class DBSCAN(DistanceModel):
    """Clusters are dense regions of any shape, and the rows outside them are noise.

    A core row has at least `min_samples` rows within `eps`, itself included. Core rows within `eps` of each
    other share a cluster, with all the rows that they reach. `plots.k_distance` helps to choose `eps`.

    Parameters
    ----------
    eps : float
        The furthest that a neighbour can be. Gower's distance runs from 0 to 1.
    min_samples : int
    metric, types, feature_weights, scale, gamma
        As in `KMedoids`.

    Attributes
    ----------
    labels_ : array of shape (n_rows,)
        Clusters are numbered from the largest down, and noise is -1.
    core_sample_indices_ : array
        Positions of the core rows.

    Examples
    --------
    >>> DBSCAN(eps=0.1, min_samples=2).fit_predict([["a", 0], ["a", 1], ["b", 9], ["b", 10], ["c", 5]])
    array([ 0,  0,  1,  1, -1])
    """

    def __init__(
        self,
        eps: float = 0.1,
        *,
        min_samples: int = 5,
        metric: str = "gower",
        types: Any = None,
        feature_weights: Any = None,
        scale: str | None = "range",
        gamma: float | str = "auto",
    ) -> None:
        self.eps = eps
        self.min_samples = min_samples
        self.metric = metric
        self.types = types
        self.feature_weights = feature_weights
        self.scale = scale
        self.gamma = gamma

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster the rows of X. A row of weight 3 counts as three such rows; `y` is ignored."""
        eps = check_number("eps", self.eps)
        min_samples = check_count("min_samples", self.min_samples)
        frame = self._as_frame(X)
        weights = row_weights(sample_weight, len(frame))
        _, _, pairs = self._learn(frame, None if sample_weight is None else weights)
        # The graph holds only neighbours, all at 0, so any radius keeps them all.
        graph = _neighbours(pairs, eps)
        counted = np.flatnonzero(weights)
        among_counted = graph if weights.all() else graph[counted][:, counted]
        found = sklearn.cluster.DBSCAN(1, min_samples=min_samples, metric="precomputed")
        labels = np.full(len(frame), NOISE)
        labels[counted] = found.fit_predict(among_counted, sample_weight=weights[counted])
        core_rows = counted[found.core_sample_indices_]

        # A row of weight 0 joins a core row within reach, but never links two clusters.
        for row in np.flatnonzero(weights == 0):
            reached = np.intersect1d(graph[row].indices, core_rows)
            labels[row] = labels[reached[0]] if len(reached) else NOISE

        clustered = labels != NOISE
        labels[clustered] = largest_first(labels[clustered], weights[clustered])[labels[clustered]]
        self.labels_ = labels
        self.core_sample_indices_ = core_rows
        self._note_columns(frame.columns)
        return self


def is_within(distances: np.ndarray, eps: float) -> np.ndarray:
    return distances <= eps * (1 + ROUNDING)


def _neighbours(pairs: Pairs, eps: float) -> sparse.csr_matrix:
    counts = np.zeros(pairs.n + 1, np.int32)

    def within(rows: slice, distances: np.ndarray) -> np.ndarray:
        near = is_within(distances, eps)
        counts[1:][rows] = np.count_nonzero(near, axis=1)
        if counts.sum() > MAX_NEIGHBOUR_PAIRS:
            raise ValueError(
                f"eps={eps:g} makes more pairs of rows neighbours than the limit of {MAX_NEIGHBOUR_PAIRS:,}; "
                "lower eps, fit on a sample of the rows, or use KPrototypes"
            )
        return (np.flatnonzero(near) % pairs.m).astype(np.int32)

    columns = np.concatenate(pairs.scan(within))
    graph = np.zeros(len(columns), np.float32), columns, counts.cumsum(dtype=np.int32)
    return sparse.csr_matrix(graph, shape=(pairs.n, pairs.n))
