"""Hierarchical clustering from the bottom up, by scipy's linkage."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy

from .._core.numbering import largest_first
from .._core.threads import blocks, map_blocks
from .._table import check_choice, check_number
from ..distances._pairs import BLOCK_CELLS, Pairs
from ._by_distance import DistanceModel, check_clusters, too_few_rows
from ._spectral import check_comparable


class AgglomerativeClustering(DistanceModel):
    """Start with a cluster for each row, and merge the nearest two until `n_clusters` are left.

    Parameters
    ----------
    n_clusters : int or None
    linkage : "single", "complete", "average" or "ward"
        The distance between two clusters: that of their nearest rows, of their furthest, or the mean. Ward's
        method makes the merge that adds least to the sum of squares within the clusters. It takes Gower's
        distance, or the prototypes cost, as a squared distance, and so works on its root. A precomputed
        matrix is taken as it is, as in scipy. Two rows with no value in common are put at the mean
        distance by Ward's method, and refused by the others.
    distance_threshold : float, optional
        With `n_clusters=None`: make only the merges below this height.
    metric, types, feature_weights, scale, gamma
        As in `KMedoids`.

    Attributes
    ----------
    labels_ : array of shape (n_rows,)
        Clusters are numbered from the largest down.
    n_clusters_ : int
    linkage_matrix_ : array of shape (n_rows - 1, 4)
        Every merge, in scipy's form: the two clusters, their distance, and their rows together.

    Examples
    --------
    >>> model = AgglomerativeClustering(2).fit([["a", 0], ["b", 8], ["b", 10]])
    >>> model.labels_, model.linkage_matrix_[:, 2]
    (array([1, 0, 0]), array([0.1 , 0.95]))
    >>> AgglomerativeClustering(None, distance_threshold=0.2).fit_predict([[0], [1], [5], [10]])
    array([0, 0, 1, 2])
    """

    distance_threshold: float | None = None  # a model that was pickled by 0.1.0 has none of its own

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        linkage: str = "average",
        distance_threshold: float | None = None,
        metric: str = "gower",
        types: Any = None,
        feature_weights: Any = None,
        scale: str | None = "range",
        gamma: float | str = "auto",
    ) -> None:
        self.n_clusters = n_clusters
        self.linkage = linkage
        self.distance_threshold = distance_threshold
        self.metric = metric
        self.types = types
        self.feature_weights = feature_weights
        self.scale = scale
        self.gamma = gamma

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of X; `y` is ignored."""
        check_choice("linkage", self.linkage, ("single", "complete", "average", "ward"))
        if (self.n_clusters is None) == (self.distance_threshold is None):
            raise ValueError(
                "give exactly one of n_clusters and distance_threshold; "
                "to cut the tree at a height, pass n_clusters=None"
            )
        frame, measure, pairs = self._learn(X)
        if self.linkage == "ward":
            pairs = measure.among(frame, np.arange(len(frame)))  # which lets a pair be without a distance
        if self.distance_threshold is None:
            k = check_clusters(self.n_clusters, len(frame))
            merges = self._merges(pairs, frame.index)
            if (distinct := 1 + int(np.count_nonzero(merges[:, 2]))) < k:
                raise too_few_rows(distinct, k)
        else:
            threshold = check_number("distance_threshold", self.distance_threshold)
            merges = self._merges(pairs, frame.index)
            k = 1 + int(np.count_nonzero(merges[:, 2] >= threshold))
        labels = _cut(merges, k)
        self.labels_ = largest_first(labels)[labels]
        self.linkage_matrix_ = merges
        self._note_columns(frame.columns)
        return self

    @property
    def n_clusters_(self) -> int:
        return int(self.labels_.max()) + 1

    def _merges(self, pairs: Pairs, names: pd.Index) -> np.ndarray:
        if pairs.n == 1:
            return np.empty((0, 4))
        distances = _condensed(pairs)
        if np.isnan(distances.max()):
            _fill_gaps(distances, pairs, names)
        if self.linkage == "ward" and self.metric != "precomputed":
            # Ward's method needs Euclidean distances. Without missing values, these roots are Euclidean.
            np.sqrt(distances, out=distances)
        return hierarchy.linkage(distances, self.linkage)


def _condensed(pairs: Pairs) -> np.ndarray:
    """The upper half of the matrix, row after row, without ever holding the whole."""
    n = pairs.n
    out = np.empty(n * (n - 1) // 2)

    def fill(rows: slice) -> None:
        block = pairs.block(rows, slice(rows.start, n))
        upper = block[np.arange(len(block))[:, None] < np.arange(block.shape[1])]
        start = rows.start * (2 * n - rows.start - 1) // 2
        out[start : start + len(upper)] = upper

    map_blocks(fill, blocks(n, BLOCK_CELLS // n))
    return out


def _fill_gaps(distances: np.ndarray, pairs: Pairs, names: pd.Index) -> None:
    """Put each pair without a distance at the mean. A row that has no distance at all is refused."""
    n_known = np.concatenate(pairs.scan(lambda _, block: np.count_nonzero(~np.isnan(block), axis=1)))
    check_comparable(n_known > 1, names)  # one is the row's distance to itself
    gaps = np.isnan(distances)
    distances[gaps] = distances.mean(where=~gaps)


def _cut(merges: np.ndarray, k: int) -> np.ndarray:
    """Labels before the last k - 1 merges. A cut by height would give fewer clusters where merges tie."""
    n = len(merges) + 1
    top = np.arange(2 * n - 1)
    for step in reversed(range(n - k)):
        top[merges[step, :2].astype(int)] = top[n + step]
    return np.unique(top[:n], return_inverse=True)[1]
