"""Charts with a mark for each row: the map and the silhouettes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from scipy.linalg import eigh

from .._describe import show_count, show_score, show_share
from .._table import as_frame
from ..distances._measures import learn_gower, learn_measure
from ..distances._pairs import check_pair_count
from ..distances._precomputed import as_table_or_distances
from ..metrics._internal import sample_rows, silhouettes
from ..metrics._labels import NOISE, code_clusters, code_labels
from ._canvas import canvas, cluster_colours, cluster_names, finish, short
from ._theme import CLUSTER_COLOURS, INK, themed

MAX_MAP_ROWS = 10_000
MARKERS = "os^D"  # a new one each time that the colours start again
NAMED_CLUSTERS = 24
LEGEND_ROWS = 14
INK_AREA = 9000  # square points, shared among the dots
DOT_AREAS = (9, 40)
CROWDED_ROWS = 300  # from here on, the dots are fainter
SKEW_TOLERANCE = 1e-9


@themed()
def row_map(
    X: Any,
    labels: ArrayLike | None = None,
    *,
    types: Any = None,
    feature_weights: Any = None,
    sample_size: int | None = 1500,
    random_state: Any = 0,
    colours: Sequence[str] | None = None,
    title: str = "Similar rows lie close together",
    ax: Axes | None = None,
) -> Figure:
    """The rows on a plane, placed by classical multidimensional scaling of Gower's distances.

    Each axis says how much of the spread (the positive eigenvalues) it shows. Where the two show little,
    clusters that overlap on the map may still be well apart.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
    labels : array-like of shape (n_rows,), optional
        Colours the rows, under its name if it is a Series. Noise (-1) is grey.
    types, feature_weights : dict, optional
        An attribute type and a weight for some of the columns.
    sample_size : int or None
        Most rows to show, drawn by `random_state`.
    colours : list of str, optional
        A colour for each distinct label, in sorted order, in place of the clusters' usual ones.

    Examples
    --------
    >>> row_map([["a", 0], ["a", 1], ["b", 10]], [0, 0, 1]).axes[0].get_xlabel()
    'first direction (100% of the spread)'
    """
    frame = as_frame(X)
    codes, clusters = code_labels(np.zeros(len(frame), int) if labels is None else labels, beside=frame)
    if colours is None:
        colours = cluster_colours(clusters)
    elif len(colours) < len(clusters):
        raise ValueError(f"colours needs one for each of the {len(clusters)} labels, but has {len(colours)}")
    chosen = sample_rows(np.arange(len(frame)), sample_size, random_state)
    check_pair_count(len(chosen), len(chosen), "row_map", "lower sample_size", MAX_MAP_ROWS)
    measure = learn_gower(frame, types, feature_weights)
    points, shares = _classical_scaling(measure.pairs(frame.iloc[chosen]).matrix())

    ax = canvas(ax, (6.4, 4.4))
    size = np.clip(INK_AREA / len(chosen), *DOT_AREAS)
    alpha = 0.85 if len(chosen) < CROWDED_ROWS else 0.6
    names = cluster_names(clusters)
    for code in np.unique(codes[chosen]):
        x, y = points[codes[chosen] == code].T
        marker = _marker(code, clusters)
        ax.scatter(x, y, size, color=colours[code], marker=marker, alpha=alpha, lw=0, label=names[code])
    if labels is not None and len(clusters) <= NAMED_CLUSTERS:
        ax.legend(
            title=short(getattr(labels, "name", None) or "cluster"),
            loc="upper left",
            bbox_to_anchor=(1, 1),
            ncols=1 if len(clusters) <= LEGEND_ROWS else 2,
            markerscale=np.sqrt(max(DOT_AREAS) / size),
        )
    first, second = (show_share(round(share, 2)) for share in shares)
    ax.set_xlabel(f"first direction ({first} of the spread)")
    ax.set_ylabel(f"second direction ({second})")
    ax.set_aspect("equal", adjustable="datalim")
    return finish(ax, title + _of(len(chosen), len(frame)))


@themed()
def silhouette(
    X: Any,
    labels: ArrayLike,
    *,
    types: Any = None,
    feature_weights: Any = None,
    metric: str = "gower",
    sample_size: int | None = 2000,
    random_state: Any = 0,
    title: str = "Rows below 0 are nearer to another cluster",
    ax: Axes | None = None,
) -> Figure:
    """A bar for each row's silhouette, sorted within its cluster, and a line at the mean.

    The parameters are those of `metrics.silhouette`. Noise (-1) is left out.

    >>> figure = silhouette([["a", 0], ["a", 1], ["b", 10], ["b", 11]], [0, 0, 1, 1])
    >>> figure.axes[0].get_xlabel()
    'silhouette (dashed: the mean, 0.95)'
    """
    frame = as_table_or_distances(X, metric)
    codes, clusters = code_clusters(labels, beside=frame)
    clustered = np.flatnonzero(codes != NOISE)
    chosen = sample_rows(clustered, sample_size, random_state)
    scores = silhouettes(learn_measure(frame, types, feature_weights, metric=metric), frame, codes, chosen)

    ax = canvas(ax, (6.4, np.clip(0.3 * len(clusters), 4, 8)))
    space = len(chosen) * 0.25 / max(len(clusters), 8)  # between two clusters, in rows
    names = cluster_names(clusters)
    colours = cluster_colours(clusters)
    top = 0.0
    middles = {}
    for code in np.unique(codes[chosen]):
        own = scores[codes[chosen] == code]
        bars = np.sort(own[~np.isnan(own)])[::-1]
        edges = top + np.arange(len(bars) + 1)
        # One outline for all the bars: each has a corner at its upper edge and at its lower one.
        ax.fill_betweenx(edges.repeat(2)[1:-1], bars.repeat(2), color=colours[code], linewidth=0)
        middles[edges.mean()] = names[code]
        top = edges[-1] + space
    named = list(middles) if len(middles) <= NAMED_CLUSTERS else []
    ax.set_yticks(named, [middles[middle] for middle in named])
    ax.axvline(0, color=INK, linewidth=0.6)
    ax.axvline(np.nanmean(scores), color=INK, linestyle="--", linewidth=1)
    ax.set(xlim=(min(np.nanmin(scores), 0) - 0.05, 1), ylim=(top, -space), ylabel="rows, by cluster")
    ax.set_xlabel(f"silhouette (dashed: the mean, {show_score(np.nanmean(scores))})")
    return finish(ax, title + _of(len(chosen), len(clustered)))


def _marker(code: int, clusters: pd.Index) -> str:
    if clusters[code] == NOISE:
        return "X"
    position = code - 1 if clusters[0] == NOISE else code
    turn = position // len(CLUSTER_COLOURS)
    return MARKERS[turn % len(MARKERS)]


def _classical_scaling(distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two coordinates for each row, and their shares of the spread. Overwrites the distances."""
    n = len(distances)
    if n == 1:  # scipy 1.13.0 cannot decompose a matrix of one cell
        return np.zeros((1, 2)), np.zeros(2)
    distances[np.isnan(distances)] = np.nanmean(distances)  # nothing says that such a pair is near or far
    products = np.square(distances, out=distances)
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    products *= -0.5
    values, vectors = eigh(products, overwrite_a=True, driver="evd")
    # Gower's distance is not Euclidean. Its negative eigenvalues would shrink the whole, and flatter the map.
    values = np.maximum(values, 0)
    whole = values.sum()
    largest = [n - 1, n - 2]  # eigh sorts upwards
    values = values[largest]
    vectors = vectors[:, largest]
    # An eigenvector's sign is arbitrary; fixing it gives every machine the same picture.
    skews = (vectors**3).sum(axis=0)
    vectors = vectors * np.where(skews < -SKEW_TOLERANCE, -1, 1)
    return vectors * np.sqrt(values), values / (whole or 1)


def _of(shown: int, n_rows: int) -> str:
    return f" ({show_count(shown)} of {show_count(n_rows)} rows)" if shown < n_rows else ""
