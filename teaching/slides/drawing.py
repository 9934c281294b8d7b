"""Panels of the sizes that fit a slide, and the drawings that several talks share."""

from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from clusterlib import course

PIXELS_PER_INCH = 168  # on a slide of 1280 x 720, which makes the theme's smallest type 21 pixels high
WIDE = (6.9, 2.65)  # inches; leaves room for two lines of text
HALF = (3.9, 3.2)  # stands beside the text
BLUE = "C0"
PLAIN = "#f2f4f6"
LEVEL_TINTS = ["#d9f0d3", "#e7d4e8", "#fff2b3", "#d9d9d9", "#f6e0c8"]  # unlike the clusters' colours


def wide(*titles: str, height: float = WIDE[1], sharey: bool = False) -> Any:
    """Panels across the slide: the Axes for one title or none, else a list of them."""
    titles = titles or ("",)
    return course.panels(*titles, size=(WIDE[0] / len(titles), height), sharey=sharey)


def half(title: str = "") -> Any:
    return course.panels(title, size=HALF)


def sketch(draw: Callable[[], None]) -> Figure:
    """One of the lessons' diagrams, at the size of a slide."""
    draw()
    figure = plt.gcf()
    figure.set_size_inches(*WIDE)
    return figure


def bars(ax: Axes, values: pd.Series, label: str, digits: int = 2) -> None:
    """A labelled bar for each value, from the top down."""
    drawn = ax.barh([str(name) for name in values.index], values, color=BLUE)
    ax.bar_label(drawn, fmt=f"{{:z.{digits}f}}", padding=3)
    ax.invert_yaxis()
    ax.margins(x=0.2)
    ax.set_xlabel(label)


def heat(table: pd.DataFrame, title: str = "", *, digits: int = 0) -> Figure:
    """A shaded table, to stand beside the text."""
    ax = half(title)
    course.heat(ax, table, digits=digits, high=None)
    plt.setp(ax.texts, fontsize=13)
    ax.tick_params(labelsize=11)
    return ax.figure


def frame(ax: Axes, rows: range, columns: range, colour: str = "C1") -> None:
    """A line around these cells of a shaded table."""
    corner = (columns.start, rows.start)
    ax.add_patch(Rectangle(corner, len(columns), len(rows), fill=False, color=colour, lw=3, clip_on=False))


def curve(values: pd.Series, xlabel: str, ylabel: str, **settings: Any) -> Figure:
    """A line through the values, to stand beside the text."""
    ax = half()
    ax.plot(values, "o-")
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel=xlabel, ylabel=ylabel, **settings)
    return ax.figure


def number_line(ax: Axes, values: list[int], labels: list[int]) -> None:
    """Numbers as dots on a line, coloured by cluster."""
    course.scatter(ax, pd.DataFrame({"": values, " ": 0}), labels, size=140, equal=False)
    ax.set(xticks=values, yticks=[], xmargin=0.1)
    ax.spines["left"].set_visible(False)


def digit_rows(images: list[np.ndarray], above: str, below: str) -> Figure:
    """Twenty images of 8 by 8 pixels, in two named rows."""
    axes = course.panels(*[""] * 20, columns=10, size=(0.69, 0.9))
    for ax, image in zip(axes, images, strict=True):
        ax.imshow(image.reshape(8, 8), cmap="Greys")
        no_axes(ax)
    axes[0].set_ylabel(above)
    axes[10].set_ylabel(below)
    return ax.figure


def no_axes(ax: Axes) -> None:
    ax.set(xticks=[], yticks=[], xlabel="", ylabel="")
    ax.spines[:].set_visible(False)


def tint(colour: str, strength: float = 0.35) -> str:
    """The colour, pale enough to write on."""
    red, green, blue = 1 - strength * (1 - np.array(to_rgb(colour)))
    return to_hex((red, green, blue))


def level_tints(table: pd.DataFrame) -> pd.DataFrame:
    """A colour for each cell: one for each level of a category, and darker for a larger number."""

    def of_column(column: pd.Series) -> pd.Series:
        if pd.api.types.is_numeric_dtype(column):
            return column.rank(pct=True).map(lambda rank: tint("slategrey", 0.4 * rank))
        codes, _ = pd.factorize(column, sort=True)
        return pd.Series(np.take(LEVEL_TINTS, codes, mode="wrap"), column.index)

    return table.apply(of_column)


def tiles(ax: Axes, table: pd.DataFrame, fills: pd.DataFrame | None = None, size: float = 11) -> None:
    """A small table as coloured tiles, so that equal values can be seen at a glance. NaN leaves a gap."""
    fills = level_tints(table) if fills is None else fills
    for (row, column), value in np.ndenumerate(table.to_numpy(object)):
        if pd.notna(value):
            tile = Rectangle((column - 0.5, row - 0.5), 1, 1, edgecolor="white", linewidth=3)
            tile.set_facecolor(fills.to_numpy()[row, column])
            ax.add_patch(tile)
            ax.text(column, row, str(value), ha="center", va="center_baseline", fontsize=size)
    n_rows, n_columns = table.shape
    ax.set(xlim=(-0.5, n_columns - 0.5), ylim=(n_rows - 0.5, -0.5))
    ax.set_xticks(range(n_columns), map(str, table.columns))
    ax.set_yticks(range(n_rows), map(str, table.index))
    ax.tick_params(length=0, labelsize=size, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)


def dots(ax: Axes, counts: pd.DataFrame) -> None:
    """A line of dots for each cluster (a row of `counts`), with a colour and a shape for each class."""
    ends = counts.cumsum(axis=1)
    for name, marker in zip(counts, "os^", strict=False):
        places = [
            (x, y)
            for y, (end, count) in enumerate(zip(ends[name], counts[name], strict=True))
            for x in range(end - count, end)
        ]
        ax.plot(*np.transpose(places), marker, markersize=15, label=name)
    no_axes(ax)
    ax.set_yticks(range(len(counts)), counts.index, fontsize=12)
    ax.tick_params(length=0)
    ax.set_ylim(len(counts) - 0.5, -0.5)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=11, markerscale=0.7)


def thumbnails(*titles: str) -> Any:
    """Small panels with no axes, to recall a talk's pictures above its summary."""
    axes = wide(*titles, height=1.5)
    axes[0].figure.get_layout_engine().set(wspace=0.12)
    for ax in axes:
        ax.set_axis_off()
    return axes
