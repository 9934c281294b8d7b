"""What the general charts share: where they draw, and how they name and colour clusters."""

from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from pandas.api.types import is_integer_dtype

from ..metrics._labels import NOISE
from ._theme import cluster_colour, literal

NAME_LENGTH = 28
KEPT_ENDING = 7  # letters of a shortened name


def canvas(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    return plt.subplots(figsize=size)[1] if ax is None else ax


def finish(ax: Axes, title: str) -> Figure:
    ax.set_title(literal(title))
    figure: Any = ax.figure
    return figure.figure  # the whole figure, even from a subfigure


def short(value: Any, length: int = NAME_LENGTH) -> str:
    """A user's value as a label of one line. A long one loses its middle: names often differ at the end."""
    text = " ".join(str(value).split())
    if len(text) > length:
        beginning = text[: length - KEPT_ENDING - 1]
        text = beginning + "\N{HORIZONTAL ELLIPSIS}" + text[-KEPT_ENDING:]
    return literal(text)


def cluster_names(clusters: pd.Index) -> list[str]:
    return ["noise" if cluster == NOISE else short(cluster) for cluster in clusters]


def cluster_colours(clusters: pd.Index) -> list[str]:
    """A numbered cluster has its number's colour in every chart; named ones go by their sorted order."""
    if is_integer_dtype(clusters) and clusters.min() >= NOISE:
        return [cluster_colour(number) for number in clusters]
    return [cluster_colour(NOISE if name == NOISE else position) for position, name in enumerate(clusters)]
