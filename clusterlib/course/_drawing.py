"""The drawing that every lesson needs, so that its cells can keep to the method."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape
from io import BytesIO
from math import ceil
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from IPython import get_ipython
from IPython.display import display
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from ..metrics._labels import NOISE
from ..plots._theme import GREY, INK, cluster_colour, literal

UNITS = {
    "age": "age (years)",
    "books": "books bought a year",
    "spend": "spend (euros a year)",
    "bill length": "bill length (mm)",
    "bill depth": "bill depth (mm)",
    "flipper length": "flipper length (mm)",
    "body mass": "body mass (g)",
    "peak heart rate": "peak heart rate (beats a minute)",
}
MARKERS = "o^sDvP"
DOT: dict[str, Any] = {"alpha": 0.8, "linewidths": 0}
FADED_DOT: dict[str, Any] = {"alpha": 0.5, "linewidths": 0}
OUTLINED_DOT: dict[str, Any] = {"edgecolors": "black", "linewidths": 0.7, "zorder": 2}
OUTLINED_GROWTH = 1.5  # in area
LONE_PANEL = (6.4, 3.8)  # inches
PANEL = (4.6, 3.5)
PAGE_WIDTH = 10.5
TITLE_HEIGHT = 0.35
BORDER_GRID = 200  # points along each axis


def panels(
    *titles: str, columns: int | None = None, size: tuple[float, float] | None = None, sharey: bool = False
) -> Any:
    """A new figure with a panel for each title: its Axes for one title, else a list of them.

    `size` is that of one panel, in inches. The panels stand in one row, unless `columns` is given.

    >>> left, right = panels("before", "after", sharey=True)
    """
    if not titles:
        raise ValueError('panels needs a title for each panel, such as panels("before", "after")')
    columns = columns or len(titles)
    rows = ceil(len(titles) / columns)
    if size is None:
        size = LONE_PANEL if columns == 1 else (min(PANEL[0], PAGE_WIDTH / columns), PANEL[1])
    figure = plt.figure(figsize=(size[0] * columns, size[1] * rows))
    grid = figure.subplots(rows, columns, sharey=sharey, squeeze=False).ravel()
    for spare in grid[len(titles) :]:
        spare.remove()
    axes = list(grid[: len(titles)])
    for ax, title in zip(axes, titles, strict=True):
        ax.set_title(literal(title))
    return axes[0] if len(axes) == 1 else axes


def show(alt: str) -> None:
    """Show the current figure, as `plt.show()` does, with alt text for readers who cannot see it.

    >>> ax = panels("nothing yet")
    >>> show("An empty pair of axes.")  # doctest: +SKIP
    """
    if not plt.get_fignums():
        raise ValueError("there is no figure to show; draw one first, in the same cell")
    if get_ipython() is None:
        plt.show()
        return
    figure = plt.gcf()
    file = BytesIO()
    figure.savefig(file, format="png", dpi=figure.dpi, bbox_inches="tight")
    plt.close(figure)
    png = b64encode(file.getvalue()).decode()
    alt = " ".join(alt.split())
    # JupyterLab gives a PNG output no alt attribute, so the picture also goes out as HTML, which it prefers.
    html = f'<img alt="{escape(alt)}" src="data:image/png;base64,{png}">'
    versions = {"text/html": html, "image/png": png, "text/plain": alt}
    display(versions, metadata={"image/png": {"alt": alt}}, raw=True)


def scatter(
    ax: Axes,
    points: pd.DataFrame,
    labels: ArrayLike | None = None,
    centres: ArrayLike | None = None,
    *,
    shapes: pd.Series | None = None,
    highlight: ArrayLike | None = None,
    names: Sequence[str] = (),
    size: ArrayLike = 16,
    equal: bool = True,
) -> None:
    """Two columns as dots: a colour for each cluster number, grey for none (-1), and a cross for each centre.

    `shapes` is a category to show as the form of the dot, and `size` is the area of all dots or of each.
    The rows where `highlight` is true are outlined, and the others fade. `names` makes a legend of the
    colours, from cluster 0 on. With `equal`, a unit is as long on both axes, so that what looks near
    is near.

    >>> scatter(panels("two clusters"), pd.DataFrame({"age": [20, 60], "books": [5, 9]}), [0, 1])
    """
    if points.shape[1] != 2:
        raise ValueError(f"scatter draws two columns, not {points.shape[1]}; pass table[['age', 'books']]")
    x, y = points.to_numpy(float).T
    numbers = np.full(len(x), NOISE) if labels is None else np.asarray(labels)
    colours = np.array([cluster_colour(number) for number in numbers])
    areas = np.broadcast_to(size, len(x))
    levels = np.zeros(len(x)) if shapes is None else np.asarray(shapes)
    outlined = np.zeros(len(x), bool) if highlight is None else np.asarray(highlight, dtype=bool)
    plain = FADED_DOT if outlined.any() else DOT
    for position, level in enumerate(np.unique(levels)):
        marker = MARKERS[position % len(MARKERS)]
        for chosen, style, growth in [(~outlined, plain, 1), (outlined, OUTLINED_DOT, OUTLINED_GROWTH)]:
            rows = chosen & (levels == level)
            if rows.any():
                ax.scatter(x[rows], y[rows], c=colours[rows], s=growth * areas[rows], marker=marker, **style)
        if shapes is not None:
            ax.scatter([], [], c=INK, s=30, marker=marker, label=literal(level))
    for number, name in enumerate(names):
        ax.scatter([], [], c=cluster_colour(number), s=30, label=literal(name))
    if shapes is not None:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), title=literal(shapes.name), handletextpad=0)
    elif len(names):
        ax.legend(loc="lower right", handletextpad=0, borderaxespad=0, labelspacing=0.2)
    if centres is not None:
        crosses = np.asarray(centres, dtype=float)
        fills = [GREY if labels is None else cluster_colour(j) for j in range(len(crosses))]
        x, y = crosses.T
        ax.scatter(x, y, c=fills, s=150, marker="X", edgecolors="black", linewidths=1.3, zorder=3)
    across, up = (literal(UNITS.get(name, name)) for name in points.columns)
    ax.set(xlabel=across, ylabel=up)
    if equal:
        ax.set_aspect("equal")


def borders(ax: Axes, centres: ArrayLike) -> None:
    """The lines on which the two nearest centres are equally far, over what is already drawn.

    >>> borders(panels("one border"), [[0.2, 0.5], [0.8, 0.5]])
    """
    places = np.asarray(centres, dtype=float)
    if len(places) < 2:
        return
    limits = {"xlim": ax.get_xlim(), "ylim": ax.get_ylim()}
    x, y = np.meshgrid(*(np.linspace(*ends, BORDER_GRID) for ends in limits.values()))
    costs = np.array([(x - across) ** 2 + (y - up) ** 2 for across, up in places])
    for j, own in enumerate(costs):
        lead = np.delete(costs, j, axis=0).min(axis=0) - own
        if lead.min() < 0 < lead.max():
            ax.contour(x, y, lead, levels=[0], colors=GREY, linewidths=0.8)
    ax.set(**limits)


def circle(ax: Axes, points: pd.DataFrame) -> None:
    """A black ring around each of these rows, over a scatter plot of the same two columns.

    >>> circle(panels("one ring"), pd.DataFrame({"age": [20], "books": [5]}))
    """
    x, y = points.to_numpy(float).T
    ax.scatter(x, y, s=90, facecolors="none", edgecolors="black", linewidths=0.8)


def gallery(images: Sequence[ArrayLike] | np.ndarray, titles: Sequence[str], *, width: float = 3.2) -> None:
    """A new figure with the images side by side, each `width` inches wide. Grey levels show as ink.

    >>> gallery([[[0, 1], [1, 0]]], ["a chessboard"])
    """
    n_down, n_across = np.shape(images[0])[:2]
    axes = panels(*titles, size=(width, width * n_down / n_across + TITLE_HEIGHT))
    for ax, image in zip(np.atleast_1d(axes), images, strict=True):
        ax.imshow(image, cmap="Greys", interpolation="nearest")
        ax.set_axis_off()


def paths(ax: Axes, history: ArrayLike, style: str = "k-") -> None:
    """A line for each centre, through its places in a list of arrays of centres.

    >>> paths(panels("one centre moves"), [[[0, 0]], [[1, 2]]])
    """
    places = np.asarray(history, dtype=float)
    ax.plot(places[:, :, 0], places[:, :, 1], style, linewidth=1)


def name_points(ax: Axes, points: pd.DataFrame) -> None:
    """A few rows as dots, each beside its name from the index.

    >>> name_points(panels("a pair"), pd.DataFrame({"age": [20, 60], "books": [5, 9]}, index=["A", "B"]))
    """
    scatter(ax, points, size=60)
    for name, place in zip(points.index, points.to_numpy(float), strict=True):
        ax.annotate(literal(name), place, xytext=(-3, 7), textcoords="offset points", weight="bold")
    ax.margins(0.18)


def heat(ax: Axes, table: pd.DataFrame, *, digits: int = 2, low: float = 0, high: float | None = 1) -> None:
    """A small table with its numbers written in, darker from `low` to `high` (None: the largest value).

    >>> heat(panels("shares"), pd.DataFrame([[0.25, 0.75]]))
    """
    named = table.rename(index=literal, columns=literal)
    style = {"cmap": "Blues", "vmin": low, "vmax": high, "cbar": False, "linewidths": 1}
    sns.heatmap(named, ax=ax, annot=True, fmt=f"z.{digits}f", **style)
    ax.tick_params(length=0)
    ax.tick_params(axis="y", rotation=0)


def recolour(labels: ArrayLike, like: ArrayLike) -> np.ndarray:
    """The same clusters, renumbered to match the groups of `like`, so that pictures keep their colours.

    >>> recolour([1, 1, 0, -1], like=["a", "a", "b", "b"]).tolist()
    [0, 0, 1, -1]
    """
    numbers = np.asarray(labels)
    _, groups = np.unique(np.asarray(like), return_inverse=True)
    clustered = numbers != NOISE
    n_colours = max(numbers.max(), groups.max()) + 1
    overlap = np.zeros((n_colours, n_colours))
    np.add.at(overlap, (numbers[clustered], groups[clustered]), 1)
    _, new_numbers = linear_sum_assignment(overlap, maximize=True)
    return np.where(clustered, new_numbers[numbers], NOISE)
