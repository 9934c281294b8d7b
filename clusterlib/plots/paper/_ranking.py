"""The critical-difference diagram of Demšar (2006)."""

from math import ceil

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...paper import _rank
from ...paper._intervals import CONFIDENCE
from .._canvas import short
from .._theme import GREY, INK, themed
from ._frame import finish

MEASURE_NAMES = {"ari": "ARI", "nmi": "NMI", "accuracy": "accuracy"}
BAR_GAP = 0.45  # between two bars, in lines of text
LINE_INCHES = 0.27
MARGIN = 0.04  # of the axis, between its end and the names
MOST_TICKS = 20


@themed()
def critical_difference(results: pd.DataFrame, *, measure: str = "ari") -> Figure:
    """Each method's mean rank over the tables of `paper.benchmark`. A bar joins those that are within noise.

    Two methods differ if their mean ranks are further apart than the critical difference of Nemenyi's test.
    If Friedman's test finds no difference at all, one bar joins them all.

    >>> from clusterlib import paper
    >>> critical_difference(paper.recorded_benchmark()).get_suptitle()
    'Best mean rank on 15 tables: ...'
    """
    ranks = _rank.by_table(results, measure).ranks
    n_tables, n_methods = ranks.shape
    means = ranks.mean().sort_values(kind="stable")
    _, p = _rank.friedman(ranks)
    critical = _rank.critical_difference(n_tables, n_methods)
    any_differ = p < 1 - CONFIDENCE
    groups = _groups(means.to_numpy(), critical if any_differ else np.inf)

    first_line = 0.9 + BAR_GAP * len(groups)
    depth = first_line + ceil(n_methods / 2)
    figure, ax = plt.subplots(figsize=(10, 2.1 + LINE_INCHES * depth))
    _draw_axis(ax, n_methods, critical, depth)
    ax.set_xlabel(f"mean rank by {MEASURE_NAMES[measure]} (1 is best)", labelpad=32)
    _draw_methods(ax, means, first_line)
    for position, (first, last) in enumerate(groups):
        y = 0.55 + BAR_GAP * position
        ax.plot(
            means.iloc[[first, last]], [y, y], color=INK, lw=3.5, solid_capstyle="round", gid="within noise"
        )

    n_close = next((last for first, last in groups if first == 0), 0)
    tables = f"{n_tables} tables" if n_tables > 1 else "1 table"
    title = (
        f"Best mean rank on {tables}: {short(means.index[0])}. "
        f"Within noise of it: {n_close} of the other {n_methods - 1}"
    )
    rule = (
        "A bar joins methods that are no further apart."
        if any_differ
        else "One bar therefore joins them all."
    )
    shown_p = "p < 0.001" if p < 0.001 else f"p = {p:.2g}"
    friedman = (
        f"Friedman's test finds {'that the methods differ' if any_differ else 'no difference'} ({shown_p})."
    )
    nemenyi = f"Nemenyi's critical difference (CD) at the 5% level is {critical:.2f} ranks."
    sentences = [friedman, nemenyi, rule] if any_differ else [friedman, rule, nemenyi]
    note = " ".join([*sentences, "Joined methods are not shown to be equal: more tables might part them."])
    return finish(figure, title, note, [])


def _groups(means: np.ndarray, critical: float) -> list[tuple[int, int]]:
    """The first and last of each longest run of sorted means that spans no more than `critical`."""
    lasts = np.searchsorted(means, means + critical, side="right") - 1
    goes_further = np.diff(lasts, prepend=0) > 0
    return [(first, int(last)) for first, last in enumerate(lasts) if last > first and goes_further[first]]


def _draw_axis(ax: Axes, n_methods: int, critical: float, depth: float) -> None:
    """The ranks along the top, and above them a ruler as long as the critical difference."""
    ax.set_xticks(range(1, n_methods + 1, ceil(n_methods / MOST_TICKS)))
    ax.set(xlim=(1, n_methods), ylim=(depth - 0.5, 0), yticks=[])
    ax.xaxis.tick_top()
    ax.xaxis.set_label_position("top")
    ax.spines[:].set_visible(False)
    ax.spines["top"].set_visible(True)
    if critical <= n_methods - 1:
        ax.plot([1, 1 + critical], [-1.2, -1.2], color=INK, lw=1.2, marker="|", clip_on=False)
        ax.text(
            1 + critical / 2,
            -1.2,
            "CD",
            ha="center",
            va="center",
            fontsize=9,
            bbox={"fc": "white", "lw": 0, "pad": 1},
        )


def _draw_methods(ax: Axes, means: pd.Series, first_line: float) -> None:
    """The better half is named on the left, and the rest on the right, so that no lines cross."""
    n_methods = len(means)
    margin = MARGIN * (n_methods - 1)
    for position, (method, mean) in enumerate(means.items()):
        is_left = position < n_methods / 2
        y = first_line + (position if is_left else n_methods - 1 - position)
        end = 1 - margin if is_left else n_methods + margin
        ax.plot([mean, mean, end], [0, y, y], color=GREY, lw=1, clip_on=False)
        label = f"{short(method)}  {mean:.1f} " if is_left else f" {mean:.1f}  {short(method)}"
        ax.text(end, y, label, ha="right" if is_left else "left", va="center")
