"""Panels of the sizes that fit a slide, and the drawings that several talks share."""

from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clusterlib import course

PIXELS_PER_INCH = 168  # on a slide of 1280 x 720, which makes the theme's smallest type 21 pixels high
WIDE = (6.9, 2.65)  # inches; leaves room for two lines of text
HALF = (3.9, 3.2)  # stands beside the text
BLUE = "C0"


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


def no_axes(ax: Axes) -> None:
    ax.set(xticks=[], yticks=[], xlabel="", ylabel="")
    ax.spines[:].set_visible(False)
