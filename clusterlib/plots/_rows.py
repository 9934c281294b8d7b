"""Charts with a mark for each row: the map and the silhouettes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from scipy.linalg import eigh

from .._table import as_frame
from ..distances._measures import learn_gower, learn_measure
from ..distances._pairs import check_pair_count
from ..metrics._internal import sample_rows, silhouettes
from ..metrics._labels import NOISE, code_clusters, code_labels
from ._canvas import canvas, cluster_colours, cluster_names, finish, short
from ._theme import CLUSTER_COLOURS, INK, themed

MAX_MAP_ROWS = 10_000
MARKERS = "os^D"  # a new one each time that the colours start again
NAMED_CLUSTERS = 24


@themed()
def row_map(
    X: Any,
    labels: ArrayLike | None = None,
    *,
    types: Any = None,
    feature_weights: Any = None,
    sample_size: int | None = 1500,
    random_state: Any = 0,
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

    Examples
    --------
    >>> row_map([["a", 0], ["a", 1], ["b", 10]], [0, 0, 1]).axes[0].get_xlabel()
    'first direction (100% of the spread)'
    """
    frame = as_frame(X)
    codes, clusters = code_labels(np.zeros(len(frame), int) if labels is None else labels, beside=frame)
    chosen = sample_rows(np.arange(len(frame)), sample_size, random_state)
    check_pair_count(len(chosen), len(chosen), "row_map", "lower sample_size", MAX_MAP_ROWS)
    measure = learn_gower(frame, types, feature_weights)
    points, shares = _classical_scaling(measure.pairs(frame.iloc[chosen]).matrix())

    ax = canvas(ax, (6.4, 4.4))
    size, alpha = np.clip(9000 / len(chosen), 9, 40), 0.85 if len(chosen) < 300 else 0.6
    styles = list(zip(cluster_names(clusters), cluster_colours(clusters), strict=True))
    for code in np.unique(codes[chosen]):
        name, colour = styles[code]
        turn = (code - (clusters[0] == NOISE)) // len(CLUSTER_COLOURS)
        marker = "X" if clusters[code] == NOISE else MARKERS[turn % len(MARKERS)]
        x, y = points[codes[chosen] == code].T
        ax.scatter(x, y, s=size, color=colour, marker=marker, alpha=alpha, linewidths=0, label=name)
    if labels is not None and len(clusters) <= NAMED_CLUSTERS:
        columns, scale = 1 + (len(clusters) > 14), (40 / size) ** 0.5
        heading = short(getattr(labels, "name", None) or "cluster")
        ax.legend(title=heading, loc="upper left", bbox_to_anchor=(1, 1), ncols=columns, markerscale=scale)
    ax.set_xlabel(f"first direction ({shares[0]:.0%} of the spread)")
    ax.set_ylabel(f"second direction ({shares[1]:.0%})")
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
    frame = as_frame(X)
    codes, clusters = code_clusters(labels, beside=frame)
    clustered = np.flatnonzero(codes != NOISE)
    chosen = sample_rows(clustered, sample_size, random_state)
    scores = silhouettes(learn_measure(frame, types, feature_weights, metric=metric), frame, codes, chosen)

    ax = canvas(ax, (6.4, np.clip(0.3 * len(clusters), 4, 8)))
    top, gap, middles = 0.0, len(chosen) * 0.25 / max(len(clusters), 8), {}
    names, colours = cluster_names(clusters), cluster_colours(clusters)
    for code in np.unique(codes[chosen]):
        bars = np.sort(scores[(codes[chosen] == code) & ~np.isnan(scores)])[::-1]
        edges = top + np.arange(len(bars) + 1)
        ax.fill_betweenx(edges.repeat(2)[1:-1], bars.repeat(2), color=colours[code], linewidth=0)
        middles[edges.mean()], top = names[code], edges[-1] + gap
    named = list(middles) if len(middles) <= NAMED_CLUSTERS else []
    ax.set_yticks(named, [middles[middle] for middle in named])
    ax.axvline(0, color=INK, linewidth=0.6)
    ax.axvline(np.nanmean(scores), color=INK, linestyle="--", linewidth=1)
    ax.set(xlim=(min(np.nanmin(scores), 0) - 0.05, 1), ylim=(top, -gap), ylabel="rows, by cluster")
    ax.set_xlabel(f"silhouette (dashed: the mean, {np.nanmean(scores):.2f})")
    return finish(ax, title + _of(len(chosen), len(clustered)))


def _classical_scaling(distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two coordinates for each row, and their shares of the spread. Overwrites the distances."""
    n = len(distances)
    distances[np.isnan(distances)] = np.nanmean(distances)  # nothing says that such a pair is near or far
    products = np.square(distances, out=distances)
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    products *= -0.5
    values, vectors = eigh(products, overwrite_a=True, driver="evd")
    # Gower's distance is not Euclidean. Its negative eigenvalues would shrink the whole, and flatter the map.
    values = np.maximum(values, 0)
    whole, values, vectors = values.sum(), values[:-3:-1], vectors[:, :-3:-1]
    # An eigenvector's sign is arbitrary; fixing it gives every machine the same picture.
    vectors = vectors * np.where((vectors**3).sum(axis=0) < -1e-9, -1, 1)
    points, spread = np.zeros((n, 2)), np.zeros(2)
    points[:, : len(values)], spread[: len(values)] = vectors * np.sqrt(values), values
    return points, spread / (whole or 1)


def _of(shown: int, n_rows: int) -> str:
    return f" ({shown:,} of {n_rows:,} rows)" if shown < n_rows else ""
