"""Made-up data and drawing for notebooks 01 to 07. Keep this file beside them.

The code that teaches is in the notebooks' cells. Nothing here describes a real person or shop.
"""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

KINDS = ["student", "parent", "commuter", "collector"]
GENRES = ["fantasy", "children", "crime", "history"]  # the favourite of each kind, in the same order
VISITS = ["rarely", "monthly", "weekly"]
TYPES = {
    "age": "interval",
    "books": "interval",
    "spend": "ratio",
    "visits": VISITS,
    "genre": "nominal",
    "format": "symmetric",
    "signed": "asymmetric",
    "club": "asymmetric",
}
UNITS = {"age": "age (years)", "books": "books bought a year", "spend": "spend (euros a year)"}
MARKERS = "o^sDvP"
GREY = "#8C8C8C"


def shoppers(n: int = 300, *, blur: float = 1.0, seed: int = 0) -> tuple[pd.DataFrame, pd.Series]:
    """The customers of a made-up bookshop, and the kind that each was drawn from.

    Each list of four holds a value for each of KINDS. `blur` widens the kinds in age and books.
    """
    rng = np.random.default_rng(seed)
    kind = rng.choice(4, n, p=[0.3, 0.3, 0.25, 0.15])

    def chance(*of_kind: float) -> np.ndarray:
        return rng.random(n) < np.take(of_kind, kind)

    age = rng.normal(np.take([25, 39, 44, 65], kind), 4 * blur).clip(16, 90)
    books = rng.normal(np.take([25, 12, 43, 27], kind), 4 * blur).clip(1)
    price = np.take([7, 12, 9, 45], kind) * rng.lognormal(0, 0.35, n)
    table = {
        "age": age.round().astype(int),
        "books": books.round().astype(int),
        "spend": (books * price).round().astype(int),
        "visits": np.take(VISITS, rng.binomial(2, np.take([0.5, 0.2, 0.85, 0.5], kind))),
        "genre": np.take(GENRES, np.where(rng.random(n) < 0.6, kind, rng.integers(4, size=n))),
        "format": np.where(chance(0.75, 0.2, 0.8, 0.1), "ebook", "paper"),
        "signed": chance(0.03, 0.03, 0.05, 0.6).astype(int),
        "club": chance(0.3, 0.05, 0.1, 0.3).astype(int),
    }
    return pd.DataFrame(table), pd.Series(np.take(KINDS, kind), name="kind")


def rings(n: int = 300, *, seed: int = 0) -> tuple[pd.DataFrame, np.ndarray]:
    """Made-up homes in a town centre (0) and along its ring road (1), in km from the shop."""
    rng = np.random.default_rng(seed)
    ring = (np.arange(n) >= n // 3).astype(int)
    radius = np.where(ring, rng.normal(5, 0.25, n), 1.5 * np.sqrt(rng.random(n)))
    angle = np.arange(n) * np.pi * (3 - np.sqrt(5))  # the golden angle leaves no gap in the ring
    return pd.DataFrame({"km east": radius * np.cos(angle), "km north": radius * np.sin(angle)}), ring


def recolour(labels: np.ndarray, like: ArrayLike) -> np.ndarray:
    """The same clusters, renumbered to match the groups of `like`, so that pictures keep their colours."""
    groups = np.unique(np.asarray(like), return_inverse=True)[1]
    clustered = labels >= 0
    overlap = np.zeros((max(labels.max(), groups.max()) + 1,) * 2)
    np.add.at(overlap, (labels[clustered], groups[clustered]), 1)
    return np.where(clustered, linear_sum_assignment(overlap, maximize=True)[1][labels], -1)


def panels(*titles: str, columns: int | None = None, size: tuple[float, float] | None = None) -> Any:
    """A new figure with a panel for each title: its Axes for one title, else a list of them."""
    columns = columns or len(titles)
    rows = -(-len(titles) // columns)
    width, height = size or ((6.4, 3.6) if columns == 1 else (min(4.6, 10.5 / columns), 3.2))
    figure = plt.figure(figsize=(width * columns, height * rows))
    axes = [figure.add_subplot(rows, columns, i + 1, title=title) for i, title in enumerate(titles)]
    return axes[0] if len(axes) == 1 else axes


def scatter(
    ax: Axes,
    points: pd.DataFrame,
    labels: ArrayLike | None = None,
    centres: ArrayLike | None = None,
    *,
    shapes: pd.Series | None = None,
    size: ArrayLike = 16,
) -> None:
    """Two columns as dots: a colour for each cluster, grey for none (-1), and a cross for each centre.

    `shapes` is a category to show as the form of the dot.
    """
    xy = points.to_numpy(float)
    numbers = np.full(len(xy), -1) if labels is None else np.asarray(labels)
    colours = np.array([GREY if number < 0 else f"C{number}" for number in numbers])
    levels = np.zeros(len(xy)) if shapes is None else np.asarray(shapes)
    for i, level in enumerate(np.unique(levels)):
        rows, marker = levels == level, MARKERS[i % len(MARKERS)]
        area = np.broadcast_to(size, len(xy))[rows]
        ax.scatter(*xy[rows].T, c=colours[rows], s=area, marker=marker, alpha=0.75, linewidths=0)
        if shapes is not None:
            ax.scatter([], [], c="black", s=16, marker=marker, label=level)
    if shapes is not None:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), title=str(shapes.name), handletextpad=0)
    if centres is not None:
        crosses = np.asarray(centres, dtype=float)
        own = [GREY if labels is None else f"C{j}" for j in range(len(crosses))]
        ax.scatter(*crosses.T, c=own, s=150, marker="X", edgecolors="black", linewidths=1.3, zorder=3)
    x, y = (UNITS.get(name, name) for name in points.columns)
    ax.set(xlabel=x, ylabel=y)


def paths(ax: Axes, history: ArrayLike, style: str = "k-") -> None:
    """A line for each centre, through its places in a list of arrays of centres."""
    ax.plot(*np.transpose(history, (2, 0, 1)), style, linewidth=1)


def name_points(ax: Axes, points: pd.DataFrame) -> None:
    """A few rows as dots, each beside its name from the index."""
    scatter(ax, points, size=60)
    for name, xy in zip(points.index, points.to_numpy(float), strict=True):
        ax.annotate(str(name), xy, xytext=(-3, 7), textcoords="offset points", weight="bold")
    ax.margins(0.18)


def heat(ax: Axes, table: pd.DataFrame, *, digits: int = 2, low: float = 0, high: float | None = 1) -> None:
    """A small table with its numbers written in, darker from `low` to `high`."""
    shown = table.round(digits) + 0  # adding zero turns -0.00 into 0.00
    sns.heatmap(
        shown, ax=ax, annot=True, fmt=f".{digits}f", cmap="Blues", vmin=low, vmax=high, cbar=False, lw=1
    )
    ax.tick_params(length=0)
    ax.tick_params(axis="y", rotation=0)
