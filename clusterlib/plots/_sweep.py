"""The chart of `metrics.sweep`: the elbow, and the measures beside it."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from pandas.api.types import is_integer_dtype, is_numeric_dtype

from .._table.options import suggest
from ._canvas import short
from ._theme import cluster_colour, literal, themed

MEASURES = {
    "cost": "cost: look for an elbow",
    "bic": "BIC: lower is better",
    "silhouette": "silhouette: higher is better",
    "bits_saved": "bits saved a row: higher is better",
    "ari": "ARI against the classes",
}
WIDE_RANGE = 50  # values that differ by more than this factor go on a log axis


@themed()
def sweep(
    table: pd.DataFrame,
    *,
    measures: Sequence[str] | None = None,
    ax: Axes | None = None,
    title: str | None = None,
) -> Figure:
    """A panel for each measure of `metrics.sweep`'s table, against the first option that it varies.

    Each setting of the other options is a line. Their costs have different units, so several lines each show
    the share of their own highest cost.

    Parameters
    ----------
    table : DataFrame
    measures : list of its columns, optional
        By default, those that it has of `cost`, `bic`, `silhouette`, `bits_saved` and `ari`.
    ax : Axes, optional
        To draw one measure into: the first.
    title : str, optional

    Examples
    --------
    >>> from clusterlib import KMeans, metrics
    >>> table = metrics.sweep(KMeans(), [[0], [1], [10], [11]], n_clusters=[1, 2, 3])
    >>> [ax.get_xlabel() for ax in sweep(table).axes]
    ['n_clusters', 'n_clusters', 'n_clusters']
    """
    if not isinstance(table, pd.DataFrame) or "cost" not in table.columns[1:]:
        raise ValueError("expected the table that metrics.sweep returns: the options, and then `cost`")
    options = list(table.columns[: table.columns.get_loc("cost")])
    varied = [name for name in options if table[name].astype(str).nunique() > 1]
    across, *others = varied or options[:1]
    shown = _measures(table, measures)
    if ax is None:
        size = (max(6.4, 3.1 * len(shown) + 1.3 * bool(others)), 3.4)
        figure, grid = plt.subplots(1, len(shown), figsize=size, squeeze=False)
        axes = list(grid[0])
        figure.suptitle(literal(title or f"The measures at each value of {across}"), x=0.01, ha="left")
    else:
        figure = ax.figure.figure
        axes = [ax]
        ax.set_title(literal(title or ""))

    line_names = [_setting(row, others) for row in table.to_dict("records")]
    for panel, measure in zip(axes, shown, strict=False):
        is_shared_cost = measure == "cost" and bool(others)
        for number, (name, line) in enumerate(table.groupby(pd.Index(line_names), sort=False)):
            values = line[measure] / line[measure].max() if is_shared_cost else line[measure]
            x = line[across] if is_numeric_dtype(table[across]) else line[across].map(_brief).map(short)
            panel.plot(
                x, values, marker="o", markersize=4, color=cluster_colour(number), label=short(name, 40)
            )
        label = "cost, relative to its highest" if is_shared_cost else MEASURES.get(measure, short(measure))
        if measure == "cost" and across != "n_clusters":
            label = "cost: no guide to this option"
        panel.set(xlabel=across, ylabel=label)
        _scale(panel, table[across])
    if others:
        axes[-1].legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def _measures(table: pd.DataFrame, asked: Sequence[str] | None) -> list[str]:
    if asked is None:
        return [name for name in MEASURES if name in table and table[name].notna().any()]
    names = [asked] if isinstance(asked, str) else list(asked)
    for name in names:
        if name not in table:
            raise ValueError(f"the table has no measure {name!r}; {suggest(name, table.columns)}")
    if not names:
        raise ValueError("measures is empty; name at least one, or leave it out")
    return names


def _setting(row: dict[str, object], options: list[str]) -> str:
    return ", ".join(f"{name}={_brief(row[name])}" for name in options)


def _brief(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)


def _scale(ax: Axes, values: pd.Series) -> None:
    if is_integer_dtype(values):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    elif is_numeric_dtype(values) and 0 < WIDE_RANGE * values.min() < values.max():
        ax.set_xscale("log")
