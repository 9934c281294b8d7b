"""Measures that need only the table and the labels. Noise rows (label -1) are left out of all of them."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._table import Space, as_frame, check_count, make_rng
from ..distances._measures import Measure, learn_measure
from ..distances._pairs import MAX_SCANNED_ROWS, check_pair_count
from ..distances._precomputed import as_table_or_distances
from ._labels import NOISE, code_clusters


def cohesion(
    X: Any,
    labels: ArrayLike,
    *,
    types: Any = None,
    feature_weights: Any = None,
    scale: str | None = "range",
    gamma: float | str = 2.0,
) -> float:
    """Sum of squared distances from the rows to their clusters' centroids (SSE).

    From 0; lower is tighter. It is the cost that `KMeans` lowers, so it favours that model, and it falls
    whenever a cluster is split. Compare it only at equal k and with the same options.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
    labels : array-like of shape (n_rows,)
    types, feature_weights, scale, gamma
        As in `KMeans`: numbers are scaled, and categories are 1-of-K columns.

    Examples
    --------
    >>> cohesion([[0], [2], [10], [12]], [0, 0, 1, 1], scale=None)
    4.0
    """
    frame = as_frame(X)
    space = Space.learn(frame, types, feature_weights, scale=scale, gamma=gamma)
    return sums_of_squares(space, frame, code_clusters(labels, beside=frame)[0])[0]


def separation(
    X: Any,
    labels: ArrayLike,
    *,
    types: Any = None,
    feature_weights: Any = None,
    scale: str | None = "range",
    gamma: float | str = 2.0,
) -> float:
    """Sum of squares between the centroids: ``sum size * |centroid - centroid of all|^2``.

    From 0; higher is further apart. The parameters are those of `cohesion`, and the two add up to the same
    total for every clustering of the same rows.

    >>> separation([[0], [2], [10], [12]], [0, 0, 1, 1], scale=None)
    100.0
    """
    frame = as_frame(X)
    space = Space.learn(frame, types, feature_weights, scale=scale, gamma=gamma)
    return sums_of_squares(space, frame, code_clusters(labels, beside=frame)[0])[1]


def silhouette(
    X: Any,
    labels: ArrayLike,
    *,
    types: Any = None,
    feature_weights: Any = None,
    metric: str = "gower",
    sample_size: int | None = None,
    random_state: Any = 0,
) -> float:
    """Mean over the rows of ``(b - a) / max(a, b)``, from -1 to 1; higher is better.

    `a` is a row's mean distance to the others of its cluster, and `b` that to the nearest other cluster. A
    row alone in its cluster scores 0. The distances are read in blocks, never as an n-by-n matrix.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
    labels : array-like of shape (n_rows,)
        At least two clusters.
    types, feature_weights : dict, optional
        An attribute type and a weight for some of the columns.
    metric : "gower", "prototypes" or "precomputed"
        Gower's distance; the cost of a default `KPrototypes` between two rows; or X holds the distances.
    sample_size : int, optional
        Use only this many rows, drawn by `random_state`, with the whole table's ranges.

    Examples
    --------
    >>> round(silhouette([["a", 0], ["a", 1], ["b", 10], ["b", 11]], [0, 0, 1, 1]), 5)
    0.95235
    """
    frame = as_table_or_distances(X, metric)
    codes, _ = code_clusters(labels, beside=frame)
    chosen = sample_rows(np.flatnonzero(codes != NOISE), sample_size, random_state)
    measure = learn_measure(frame, types, feature_weights, metric=metric)
    return float(np.nanmean(silhouettes(measure, frame, codes, chosen)))


def silhouette_samples(
    X: Any, labels: ArrayLike, *, types: Any = None, feature_weights: Any = None, metric: str = "gower"
) -> np.ndarray:
    """Each row's silhouette, with the parameters of `silhouette`.

    It is NaN for noise, and for a row whose missing values leave it nothing to be compared with.

    >>> silhouette_samples([[0], [1], [4], [9]], [0, 0, 1, -1]).round(2)
    array([0.75, 0.67, 0.  ,  nan])
    """
    frame = as_table_or_distances(X, metric)
    codes, _ = code_clusters(labels, beside=frame)
    scores, chosen = np.full(len(frame), np.nan), np.flatnonzero(codes != NOISE)
    measure = learn_measure(frame, types, feature_weights, metric=metric)
    scores[chosen] = silhouettes(measure, frame, codes, chosen)
    return scores


def sample_rows(positions: np.ndarray, sample_size: int | None, random_state: Any) -> np.ndarray:
    """At most `sample_size` of the positions, in their order."""
    rng = make_rng(random_state)
    if sample_size is None or check_count("sample_size", sample_size) >= len(positions):
        return positions
    return np.sort(rng.choice(positions, sample_size, replace=False))


def silhouettes(measure: Measure, frame: pd.DataFrame, codes: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The silhouettes of the chosen rows, among themselves. A pair without a distance is skipped."""
    way_out = "call silhouette with a sample_size, such as 20_000"
    check_pair_count(len(chosen), len(chosen), "the silhouette", way_out, MAX_SCANNED_ROWS)
    # With the rows in the order of their clusters, a cluster's distances lie side by side.
    order = np.argsort(codes[chosen], kind="stable")
    _, starts, own, sizes = np.unique(codes[chosen][order], True, True, True)
    if len(sizes) < 2:
        raise ValueError(
            f"the silhouette needs at least 2 clusters, but the {len(chosen):,} rows used are all in one "
            "(the label -1 is noise, and no cluster)"
        )

    def score(rows: slice, distances: np.ndarray) -> np.ndarray:
        sums, counts = np.add.reduceat(distances, starts, axis=1), np.tile(sizes, (len(distances), 1))
        if np.isnan(sums).any():
            counts -= np.add.reduceat(np.isnan(distances), starts, axis=1, dtype=counts.dtype)
            sums = np.add.reduceat(np.fmax(distances, 0), starts, axis=1)
        mine = np.arange(len(sums)), own[rows]
        counts[mine] -= 1
        means = np.divide(sums, counts, out=np.full(sums.shape, np.nan), where=counts > 0)
        a = means[mine]
        means[mine] = np.nan
        b = np.fmin.reduce(means, axis=1)
        scores = np.divide(b - a, np.maximum(a, b), out=np.zeros(len(a)), where=a != b)
        return np.where(sizes[own[rows]] == 1, 0, scores)

    scores = np.empty(len(chosen))
    scores[order] = np.concatenate(measure.among(frame, chosen[order]).scan(score))
    if np.isnan(scores).all():
        raise ValueError("missing values leave no row a distance to another cluster; fill them in first")
    return scores


def sums_of_squares(space: Space, frame: pd.DataFrame, codes: np.ndarray) -> tuple[float, float]:
    """Within and between the clusters, added up one attribute at a time."""
    rows, clusters = space.rows(frame[codes != NOISE]), codes[codes != NOISE]
    within = between = 0.0
    for line in rows.numbers:
        held = ~np.isnan(line)
        if held.any():
            values, owners = line[held], clusters[held]
            centroids = (np.bincount(owners, values) / np.maximum(np.bincount(owners), 1))[owners]
            within += np.square(values - centroids).sum()
            between += np.square(centroids - values.mean()).sum()
    for line, mismatch in zip(rows.codes, space.geometry.mismatch, strict=True):
        inside, total = _one_hot_squares(line, clusters), _one_hot_squares(line, np.zeros_like(clusters))
        within += mismatch / 2 * inside
        between += mismatch / 2 * max(total - inside, 0)
    return float(within), float(between)


def _one_hot_squares(levels: np.ndarray, clusters: np.ndarray) -> float:
    """The SSE of a category's 0/1 columns, from counts alone: ``sum count * (1 - count / size)``."""
    width = int(levels.max()) + 1
    cells, counts = np.unique(clusters * width + levels, return_counts=True)
    return float((counts * (1 - counts / np.bincount(clusters)[cells // width])).sum())
