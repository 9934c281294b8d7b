"""Tables as heat maps: the clusters' profiles, and their counts of each class."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from .._describe import profile
from .._table import Schema, as_frame, check_count
from .._table.schema import by_column
from ..metrics import contingency_table
from ._canvas import canvas, cluster_names, finish, short
from ._theme import themed

MAX_GROUPS = 200  # clusters or classes along one side
WRITTEN_GROUPS = 24  # past this, cells are too small for text
STRONG_DIFFERENCE = 2.0


@themed()
def profiles(
    X: Any,
    labels: ArrayLike,
    *,
    types: Any = None,
    feature_weights: Any = None,
    max_columns: int = 15,
    title: str = "What sets each cluster apart",
    ax: Axes | None = None,
) -> Figure:
    """Each cluster's centre beside the whole table's, coloured by how far it is from it.

    A cell holds a mean, the commonest level with its share, or how often an asymmetric attribute is present.
    Red is more than in the whole table, and blue is less. The parameters are those of `profile`; the
    `max_columns` most telling columns are shown, from the top down.

    >>> figure = profiles(pd.DataFrame({"plan": ["a", "a", "b"], "age": [20, 30, 70]}), [0, 0, 1])
    >>> [text.get_text() for text in figure.axes[0].texts][3:]
    ['25', '70', '40']
    """
    check_count("max_columns", max_columns)
    frame = as_frame(X).copy(deep=False)
    columns = Schema.learn(frame, types, feature_weights).columns
    shown_as = by_column("types", types, frame.columns)
    for column in columns:
        if column.kind == "asymmetric":  # what tells is how often it is present, even where that is seldom
            present = [np.nan if level is None else level == column.present for level in column.levels]
            frame[column.name] = np.array(present, float)[column.codes(frame[column.name])]
            shown_as[column.name] = "interval"
    table = profile(frame, labels, types=shown_as, feature_weights=feature_weights)
    clusters = table.index.unique("cluster")
    _check_groups(len(clusters), "clusters")

    def grid(values: Any) -> np.ndarray:
        return np.asarray(values).reshape(len(clusters), -1).T

    sizes, differences = grid(table["size"])[0], np.nan_to_num(grid(table["difference"]))
    shown = np.argsort(-(differences**2 @ sizes).round(9), kind="stable")[:max_columns]
    kinds = [column.kind for column in columns]
    own = grid(list(map(_cell, table["centre"], table["spread"], kinds * len(clusters))))
    overall = list(map(_cell, table["overall_centre"], table["overall_spread"], kinds))
    heads = zip([*cluster_names(clusters), "all rows"], [*sizes, sizes.sum()], strict=True)

    width = min(3.2 + 1.15 * (len(clusters) + 1), 3.2 + 1.15 * WRITTEN_GROUPS)
    ax = canvas(ax, (width, max(1.3 + 0.42 * len(shown), 2.8)))
    _heat_map(
        ax,
        np.column_stack([differences, np.zeros(len(own))])[shown],
        np.column_stack([own, overall])[shown],
        [short(name) for name in table.index.get_level_values("column")[shown]],
        [f"{name}\n({size:,})" for name, size in heads],
        cmap="RdBu_r",
        vmin=-STRONG_DIFFERENCE,
        vmax=STRONG_DIFFERENCE,
        cbar_kws={"label": "against all rows,\nin standard deviations", "extend": "both"},
        annot_kws={"fontsize": 8},
    )
    ax.set_xlabel("cluster (rows)")
    return finish(ax, title)


@themed()
def contingency(
    truth: ArrayLike, labels: ArrayLike, *, title: str = "The classes in each cluster", ax: Axes | None = None
) -> Figure:
    """The contingency table, each count shaded by its share of its cluster. A pure cluster has one dark cell.

    >>> [text.get_text() for text in contingency(["a", "a", "b"], [0, 0, 1]).axes[0].texts]
    ['2', '0', '0', '1']
    """
    table = contingency_table(truth, labels)
    _check_groups(len(table), "clusters")
    _check_groups(table.shape[1], "classes")
    counts = table.to_numpy()
    height, width = np.minimum(counts.shape, WRITTEN_GROUPS)
    ax = canvas(ax, (max(2.4 + 0.7 * width, 4.8), max(1.6 + 0.4 * height, 3)))
    _heat_map(
        ax,
        100 * counts / counts.sum(axis=1, keepdims=True),
        table.map("{:,}".format).to_numpy(),
        cluster_names(table.index),
        [short(name) for name in table.columns],
        cmap="Blues",
        vmin=0,
        vmax=100,
        cbar_kws={"label": "% of the cluster"},
    )
    ax.set(xlabel="class", ylabel="cluster")
    return finish(ax, title)


def _heat_map(
    ax: Axes, shades: np.ndarray, texts: np.ndarray, rows: list[str], columns: list[str], **style: Any
) -> None:
    written = shades.shape[1] <= WRITTEN_GROUPS + 1 and shades.size <= 2 * WRITTEN_GROUPS**2
    table = pd.DataFrame(shades, rows, columns)
    ticks = {"xticklabels": True, "yticklabels": True} if written else {}
    sns.heatmap(table, annot=texts if written else False, fmt="", linewidths=written, ax=ax, **ticks, **style)
    ax.tick_params(length=0)
    ax.tick_params(axis="y", rotation=0)
    letters = max(len(line) for name in columns for line in name.split("\n")) * len(columns)
    inches = ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi
    if letters > 13 * inches:
        for label in ax.get_xticklabels():
            label.set(rotation=40, ha="right", rotation_mode="anchor")
    else:
        ax.tick_params(axis="x", rotation=0)


def _check_groups(count: int, what: str) -> None:
    if count > MAX_GROUPS:
        raise ValueError(
            f"{count:,} {what} are past the limit of {MAX_GROUPS} for a heat map; draw the rows of some of "
            "them, or read the table that `profile` or `metrics.contingency_table` gives"
        )


def _cell(centre: Any, spread: Any, kind: str) -> str:
    """A level with its share, or a mean to about three digits."""
    if kind not in ("interval", "ratio", "asymmetric"):
        return f"{short('missing' if pd.isna(centre) else centre, 17)}\n{1 - spread:.0%}"
    if pd.isna(centre):
        return "missing"
    if kind == "asymmetric":
        return f"present\n{centre:.0%}"
    if isinstance(centre, pd.Timestamp):
        return centre.strftime("%Y-%m-%d" if spread >= pd.Timedelta(days=1) else "%Y-%m-%d\n%H:%M")
    if isinstance(centre, pd.Timedelta):
        unit = next(
            (unit for unit in ("days", "hours", "minutes") if abs(centre) >= pd.Timedelta(1, unit)), "s"
        )
        return f"{centre / pd.Timedelta(1, unit):.1f} {unit}"
    if not 100 <= abs(centre) < 1e12:
        return f"{centre:.3g}"
    return f"{centre:,.0f}" if abs(centre) >= 10_000 else f"{centre:.0f}"
