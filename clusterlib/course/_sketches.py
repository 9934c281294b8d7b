"""Diagrams that show what a definition means, on a handful of points."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from ..distances import pairwise
from ..plots._theme import GREY, INK, cluster_colour
from ._drawing import panels

_LEFT = np.array([[0.0, 0.6], [0.9, 2.0], [1.9, 1.2]])
_RIGHT = np.array([[4.0, 0.9], [5.2, 2.3], [5.6, 0.0]])

_CROWD = [[1.0, 1.0], [1.5, 1.5], [1.6, 0.7], [2.2, 1.2], [1.1, 1.5]]
_FRINGE = [[3.1, 1.4], [0.2, 0.55], [5.4, 1.1]]
_SCATTERED = np.array(_CROWD + _FRINGE)
_EPS = 1.0
_MIN_SAMPLES = 4

_ROW = np.array([1.7, 1.0])
_OWN = np.array([[0.3, 0.3], [0.2, 1.5], [1.1, 2.1]])
_NEAREST = np.array([[4.2, 0.1], [4.9, 1.0], [4.3, 1.9]])
_FARTHER = np.array([[7.2, 1.9], [7.9, 1.2], [7.1, 0.6]])


def sketch_linkages() -> None:
    """Two small clusters, with the pairs that single, complete and average linkage measure.

    >>> sketch_linkages()
    """
    distances = pairwise(_LEFT, _RIGHT, metric="euclidean")
    measured = {
        "single: the nearest pair": distances == distances.min(),
        "complete: the farthest pair": distances == distances.max(),
        "average: the mean of all pairs": np.ones_like(distances, bool),
    }
    for ax, pairs in zip(panels(*measured, size=(3.5, 2.1)), measured.values(), strict=True):
        for i, j in np.argwhere(pairs):
            _join(ax, _LEFT[i], _RIGHT[j], color=INK)
        _dots(ax, _LEFT, color=cluster_colour(0))
        _dots(ax, _RIGHT, color=cluster_colour(1))
        _bare(ax, f"distance {distances[pairs].mean():.1f}")


def sketch_dbscan() -> None:
    """Core, border and noise rows, with the circle of radius eps around one of each.

    >>> sketch_dbscan()
    """
    near = pairwise(_SCATTERED, metric="euclidean") <= _EPS
    reached = near.sum(axis=1)
    core = reached >= _MIN_SAMPLES
    border = ~core & near[:, core].any(axis=1)
    noise = ~core & ~border
    roles: dict[str, tuple[np.ndarray, dict[str, Any]]] = {
        "core": (core, {"color": cluster_colour(0)}),
        "border": (border, {"facecolor": "white", "edgecolor": cluster_colour(0), "linewidth": 2}),
        "noise": (noise, {"color": GREY, "marker": "X"}),
    }
    ax = panels(f"With min_samples = {_MIN_SAMPLES}, count the rows inside each circle", size=(7.4, 3.3))
    for role, (rows, style) in roles.items():
        _dots(ax, _SCATTERED[rows], label=role, **style)
        example = np.flatnonzero(rows)[0]
        x, y = _SCATTERED[example]
        colour = GREY if role == "noise" else cluster_colour(0)
        ax.add_patch(
            Circle((x, y), _EPS, fill=False, color=colour, linestyle="-" if role == "core" else "--")
        )
        ax.text(x, y - _EPS - 0.08, f"{role}: {reached[example]} inside", ha="center", va="top")
    lonely = _SCATTERED[noise][0]
    ax.annotate("", lonely + [_EPS, 0], lonely, arrowprops={"arrowstyle": "->", "color": INK, "shrinkA": 6})
    ax.text(*(lonely + [_EPS / 2, 0.08]), "eps", ha="center")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    _bare(ax, "")


def sketch_silhouette() -> None:
    """One row, with the distances that make up its a and its b.

    >>> sketch_silhouette()
    """
    a = pairwise([_ROW], _OWN, metric="euclidean").mean()
    b = pairwise([_ROW], _NEAREST, metric="euclidean").mean()
    ax = panels("The silhouette of the ringed row weighs b against a", size=(7.4, 2.9))
    for number, cluster in enumerate([_OWN, _NEAREST, _FARTHER]):
        _dots(ax, cluster, color=cluster_colour(number))
    for place in _OWN:
        _join(ax, _ROW, place, color=cluster_colour(0))
    for place in _NEAREST:
        _join(ax, _ROW, place, color=cluster_colour(1), linestyle="--")
    _dots(ax, _ROW[None], color=cluster_colour(0), edgecolor="black", linewidth=2.5)
    captions = {
        f"its own cluster\nmean distance a = {a:.2f}": _OWN,
        f"the nearest other cluster\nmean distance b = {b:.2f}": _NEAREST,
        "a farther cluster\nplays no part": _FARTHER,
    }
    for caption, cluster in captions.items():
        ax.text(cluster[:, 0].mean(), -0.2, caption, ha="center", va="top")
    ax.set_ylim(-1, 2.4)
    _bare(ax, "")


def _dots(ax: Axes, places: np.ndarray, **style: Any) -> None:
    ax.scatter(places[:, 0], places[:, 1], s=90, zorder=3, **style)


def _join(ax: Axes, start: np.ndarray, end: np.ndarray, **style: Any) -> None:
    ax.plot(*np.transpose([start, end]), linewidth=1.2, **style)


def _bare(ax: Axes, caption: str) -> None:
    """A diagram has no units, and so no axes."""
    ax.set(aspect="equal", xticks=[], yticks=[], xlabel=caption)
    ax.margins(0.12)
    ax.spines[:].set_visible(False)
