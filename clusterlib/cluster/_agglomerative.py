"""Hierarchical clustering from the bottom up, by scipy's linkage."""

from typing import Any, Self

import numpy as np
from scipy.cluster import hierarchy

from .._core.numbering import largest_first
from .._core.threads import blocks, map_blocks
from .._table import check_choice
from ..distances._pairs import BLOCK_CELLS, Pairs
from ._by_distance import DistanceModel, check_clusters, too_few_rows


class AgglomerativeClustering(DistanceModel):
    """Start with a cluster for each row, and merge the nearest two until `n_clusters` are left.

    Parameters
    ----------
    n_clusters : int
    linkage : "single", "complete" or "average"
        The distance between two clusters: that of their nearest rows, of their furthest, or the mean.
    metric, types, feature_weights, scale, gamma
        As in `KMedoids`.

    Attributes
    ----------
    labels_ : array of shape (n_rows,)
        Clusters are numbered from the largest down.
    linkage_matrix_ : array of shape (n_rows - 1, 4)
        Every merge, in scipy's form: the two clusters, their distance, and their rows together.

    Examples
    --------
    >>> model = AgglomerativeClustering(2).fit([["a", 0], ["b", 8], ["b", 10]])
    >>> model.labels_, model.linkage_matrix_[:, 2]
    (array([1, 0, 0]), array([0.1 , 0.95]))
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        linkage: str = "average",
        metric: str = "gower",
        types: Any = None,
        feature_weights: Any = None,
        scale: str | None = "range",
        gamma: float | str = "auto",
    ) -> None:
        self.n_clusters = n_clusters
        self.linkage = linkage
        self.metric = metric
        self.types = types
        self.feature_weights = feature_weights
        self.scale = scale
        self.gamma = gamma

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of X; `y` is ignored."""
        if self.linkage in ("ward", "centroid", "median"):
            raise ValueError(
                f"linkage={self.linkage!r} is defined by cluster means under Euclidean distance, and neither "
                "Gower's distance nor the k-prototypes cost is Euclidean; use 'average', 'complete' or "
                "'single', or KMeans, which lowers the same sum of squares as Ward's method"
            )
        check_choice("linkage", self.linkage, ("single", "complete", "average"))
        frame, _, pairs = self._learn(X)
        k = check_clusters(self.n_clusters, len(frame))
        merges = hierarchy.linkage(_condensed(pairs), self.linkage) if len(frame) > 1 else np.empty((0, 4))
        if (distinct := 1 + int(np.count_nonzero(merges[:, 2]))) < k:
            raise too_few_rows(distinct, k)
        labels = _cut(merges, k)
        self.labels_ = largest_first(labels)[labels]
        self.linkage_matrix_ = merges
        self._note_columns(frame.columns)
        return self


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


def _cut(merges: np.ndarray, k: int) -> np.ndarray:
    """Labels before the last k - 1 merges. A cut by height would give fewer clusters where merges tie."""
    n = len(merges) + 1
    top = np.arange(2 * n - 1)
    for step in reversed(range(n - k)):
        top[merges[step, :2].astype(int)] = top[n + step]
    return np.unique(top[:n], return_inverse=True)[1]
