"""Tables as heat maps: the clusters' profiles, and their counts of each class."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from pandas.api.types import is_numeric_dtype

from .._describe import are_years, profile, show_count, show_duration, show_number, show_share
from .._table import Schema, as_frame, check_count
from .._table.columns import Column
from .._table.schema import by_column
from ..metrics import contingency_table
from ._canvas import canvas, cluster_names, finish, short
from ._theme import themed

MAX_GROUPS = 200  # clusters or classes along one side
WRITTEN_GROUPS = 24  # past this, cells are too small for text
WRITTEN_CELLS = 2 * WRITTEN_GROUPS**2
STRONG_DIFFERENCE = 2.0  # standard deviations, at which the colours end
LEVEL_LENGTH = 17  # letters that fit in a cell
LETTERS_PER_INCH = 13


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

    A cell holds a mean, an ordinal's median level, the commonest level with its share, or how often an
    asymmetric attribute is present. Red is higher or more common than in the whole table, and blue is lower
    or rarer. The parameters are those of `profile`; the `max_columns` most telling columns are shown, from
    the top down.

    >>> figure = profiles(pd.DataFrame({"plan": ["a", "a", "b"], "age": [20, 30, 70]}), [0, 0, 1])
    >>> [text.get_text() for text in figure.axes[0].texts][3:]
    ['25', '70', '40']
    """
    check_count("max_columns", max_columns)
    frame = as_frame(X)
    columns = Schema.learn(frame, types, feature_weights).columns
    frame, shown_as = _presence_as_numbers(frame, columns, by_column("types", types, frame.columns))
    table = profile(frame, labels, types=shown_as, feature_weights=feature_weights)
    clusters = table.index.unique("cluster")
    _check_groups(len(clusters), "clusters")

    def grid(field: str, dtype: type = object) -> np.ndarray:
        """A row for each of the table's columns, and a column for each cluster."""
        return table[field].to_numpy(dtype).reshape(len(clusters), len(columns)).T

    sizes = grid("size", int)[0]
    differences = np.nan_to_num(grid("difference", float))
    telling = (differences**2 @ sizes).round(9)  # rounded, so that equal columns keep their order
    shown = np.argsort(-telling, kind="stable")[:max_columns]

    # The whole table stands after the clusters, and differs from itself by nothing.
    shades = np.column_stack([differences, np.zeros(len(columns))])
    centres = np.column_stack([grid("centre"), grid("overall_centre")[:, 0]])
    spreads = np.column_stack([grid("spread"), grid("overall_spread")[:, 0]])
    texts = []
    for j in shown:
        years = _holds_years(frame[columns[j].name])
        pairs = zip(centres[j], spreads[j], strict=True)
        texts.append([_cell(centre, spread, columns[j].kind, years) for centre, spread in pairs])
    heads = zip([*cluster_names(clusters), "all rows"], [*sizes, sizes.sum()], strict=True)

    width = 3.2 + 1.15 * min(len(clusters) + 1, WRITTEN_GROUPS)
    height = max(1.3 + 0.42 * len(shown), 2.8)
    ax = canvas(ax, (width, height))
    _heat_map(
        ax,
        shades[shown],
        np.array(texts),
        [short(columns[j].name) for j in shown],
        [f"{name}\n({show_count(size)})" for name, size in heads],
        cmap="RdBu_r",
        vmin=-STRONG_DIFFERENCE,
        vmax=STRONG_DIFFERENCE,
        cbar_kws={"label": "against all rows,\nin standard deviations", "extend": "both"},
        annot_kws={"fontsize": 8},
    )
    ax.set_xlabel("cluster, with its size in brackets")
    return finish(ax, title)


@themed()
def contingency(
    truth: ArrayLike, labels: ArrayLike, *, title: str = "The classes in each cluster", ax: Axes | None = None
) -> Figure:
    """The contingency table, each count with its share of its cluster. A pure cluster has one dark cell.

    >>> [text.get_text().split() for text in contingency(["a", "b", "b"], [0, 0, 1]).axes[0].texts]
    [['1', '50%'], ['1', '50%'], ['0', '0%'], ['1', '100%']]
    """
    table = contingency_table(truth, labels)
    _check_groups(len(table), "clusters")
    _check_groups(table.shape[1], "classes")
    counts = table.to_numpy()
    shares = counts / counts.sum(axis=1, keepdims=True)
    texts = np.vectorize(lambda count, share: f"{show_count(count)}\n{show_share(share)}")(counts, shares)
    n_down, n_across = np.minimum(counts.shape, WRITTEN_GROUPS)
    width = max(2.4 + 0.7 * n_across, 4.8)
    height = max(1.6 + 0.45 * n_down, 3)
    ax = canvas(ax, (width, height))
    _heat_map(
        ax,
        100 * shares,
        texts,
        cluster_names(table.index),
        [short(name) for name in table.columns],
        cmap="Blues",
        vmin=0,
        vmax=100,
        cbar_kws={"label": "% of the cluster"},
        annot_kws={"fontsize": 9},
    )
    ax.set(xlabel="class", ylabel="cluster")
    return finish(ax, title)


def _heat_map(
    ax: Axes, shades: np.ndarray, texts: np.ndarray, rows: list[str], columns: list[str], **style: Any
) -> None:
    written = shades.shape[1] <= WRITTEN_GROUPS + 1 and shades.size <= WRITTEN_CELLS
    table = pd.DataFrame(shades, rows, columns)
    ticks = {"xticklabels": True, "yticklabels": True} if written else {}
    sns.heatmap(table, annot=texts if written else False, fmt="", linewidths=written, ax=ax, **ticks, **style)
    ax.tick_params(length=0)
    ax.tick_params(axis="y", rotation=0)
    longest = max(len(line) for name in columns for line in name.split("\n"))
    inches = ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi
    if longest * len(columns) > LETTERS_PER_INCH * inches:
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


def _presence_as_numbers(
    frame: pd.DataFrame, columns: Sequence[Column], types: dict
) -> tuple[pd.DataFrame, dict]:
    """Asymmetric columns as 0/1 intervals: what tells is how often they are present, however seldom."""
    frame = frame.copy(deep=False)
    for column in columns:
        if column.kind == "asymmetric":
            present = [np.nan if level is None else level == column.present for level in column.levels]
            frame[column.name] = np.array(present, float)[column.codes(frame[column.name])]
            types = types | {column.name: "interval"}
    return frame, types


def _holds_years(values: pd.Series) -> bool:
    known = values.dropna()
    return is_numeric_dtype(known) and len(known) > 0 and are_years(known.min(), known.max())


def _cell(centre: Any, spread: Any, kind: str, years: bool) -> str:
    """What stands in a cell is what its colour compares with the whole table."""
    if kind in ("nominal", "symmetric"):
        level = "missing" if pd.isna(centre) else centre
        return f"{short(level, LEVEL_LENGTH)}\n{show_share(1 - spread)}"
    if pd.isna(centre):
        return "missing"
    if kind == "ordinal":
        return f"median\n{short(centre, LEVEL_LENGTH)}"
    if kind == "asymmetric":
        return f"present\n{show_share(centre)}"
    if isinstance(centre, pd.Timestamp):
        return centre.strftime("%Y-%m-%d" if spread >= pd.Timedelta(days=1) else "%Y-%m-%d\n%H:%M")
    if isinstance(centre, pd.Timedelta):
        return show_duration(centre.total_seconds())
    return show_number(centre, year=years)
