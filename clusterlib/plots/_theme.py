"""The one look that every chart has."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
import seaborn as sns
from cycler import cycler

from .._describe._colours import CLUSTER_COLOURS

ALGORITHM_COLOURS = {
    "k-means": "#0072B2",
    "k-prototypes": "#D55E00",
    "k-modes": "#D55E00",  # k-prototypes on a table without numbers
    "k-medoids": "#009E73",
    "agglomerative": "#CC79A7",
    "DBSCAN": "#E69F00",
    "latent classes": "#332288",
    "KAMILA": "#882255",
    "FAMD + k-means": "#999933",
    "spectral": "#44AA99",
    "fuzzy k-prototypes": "#DDCC77",
}
GREY = "#8C8C8C"  # noise, reference lines, and whatever is only context
INK = "#262626"

_SETTINGS: dict[Any, Any] = {
    **sns.axes_style("ticks"),
    "axes.prop_cycle": cycler(color=CLUSTER_COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "axes.labelsize": 10,
    "figure.figsize": (6.4, 3.8),
    "figure.dpi": 90,
    "figure.constrained_layout.use": True,
    "figure.titlesize": 12,
    "figure.titleweight": "bold",
    "figure.labelsize": 10,
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans"],  # comes with matplotlib, so a chart is the same on every machine
    "grid.color": "#E5E5E5",
    "image.cmap": "cividis",
    "legend.frameon": False,
    "legend.fontsize": 9,
    "legend.title_fontsize": 9,
    "savefig.dpi": 200,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
}


def use_theme() -> None:
    """Give your own matplotlib and seaborn charts the look of clusterlib's, from now on.

    This changes ``matplotlib.rcParams``. Nothing else in clusterlib does, and its own charts do not need it.

    Examples
    --------
    >>> with mpl.rc_context():
    ...     use_theme()
    ...     mpl.rcParams["axes.spines.top"]
    False
    """
    mpl.rcParams.update(_SETTINGS)


@contextmanager
def themed() -> Iterator[None]:
    """The theme for one chart only, as ``@themed()`` or ``with themed():``."""
    # Load the backend first. Jupyter's turns on the showing of charts, which leaving the context would undo.
    plt.draw_if_interactive()
    with mpl.rc_context(_SETTINGS):
        yield


def cluster_colour(number: int) -> str:
    """The colour of the cluster at this position. Noise (-1) is grey, and colours repeat after twelve."""
    return GREY if number < 0 else CLUSTER_COLOURS[number % len(CLUSTER_COLOURS)]


def literal(value: object) -> str:
    """A user's value as a label that matplotlib shows as it is.

    Left alone, text between two dollar signs is read as a formula, and a legend drops "_name".
    """
    text = str(value).replace("$", r"\$")
    return "\N{ZERO WIDTH SPACE}" + text if text.startswith("_") else text
