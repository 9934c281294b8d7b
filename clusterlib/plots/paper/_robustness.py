"""Each claim's estimates under each reading of the paper."""

import textwrap
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from ...paper import summarise_robustness
from ...paper._checks import FAILS, HOLDS, UNCLEAR
from ...paper._claims import ESTIMATES
from .._theme import GREY, INK, literal, themed
from ._frame import finish

BANDS = ((1, 2, 3), (4, 5, 6))  # the claims that stand side by side
HEADINGS = {
    1: "1. Slower, 2 to 3 times",
    2: "2. Not by more iterations",
    3: "3. Only three tables pass the screen",
    4: "4. The best accuracies are close",
    5: "5. k-means is more stable",
    6: "6. k-prototypes has several optima",
}
MARKS: dict[str, dict[str, Any]] = {
    HOLDS: {"marker": "o", "color": INK, "ms": 4},
    UNCLEAR: {"marker": "o", "color": "#B07A00", "mfc": "white", "ms": 4.5},
    FAILS: {"marker": "X", "color": "#AA2255", "ms": 6, "mew": 0},
}
CLAIMED: dict[str, Any] = {"color": "#44AA99", "alpha": 0.22, "lw": 0}
MARGIN = 0.15  # of a panel's range, on each side


@themed()
def robustness(table: pd.DataFrame, *, note: str = "") -> Figure:
    """The table of `paper.robustness`: a panel for each check, with the range that the paper claims.

    `note` goes under the chart, and should name the data.

    >>> from clusterlib import paper
    >>> len(robustness(paper.recorded_robustness()).axes)
    19
    """
    n_readings = len(table.drop_duplicates(["choice", "reading"]))
    figure = plt.figure(figsize=(13.5, 3.8 + 0.36 * n_readings))
    for band, claims in zip(figure.subfigures(len(BANDS), 1, squeeze=False).flat, BANDS, strict=True):
        _band(band, table[table["claim"].isin(claims)])
    marks = [Line2D([], [], ls="", label=outcome, **mark) for outcome, mark in MARKS.items()]
    handles = [Patch(label="the paper's range", **CLAIMED), *marks]
    figure.subfigs[0].legend(handles=handles, loc="outside upper right", ncols=len(handles))

    explanation = (
        "Each row changes one choice of the main protocol. Lines are 95% intervals, and a check holds if its "
        "interval is wholly in the range. A claim's side remark can spoil a check that is in range. "
        "Claims 1 and 2 are about one program on one machine in each row."
    )
    star = " * A stand-in, not the paper's table." * bool(table["stand_in"].any())
    return finish(figure, _title(table), f"{explanation} {literal(note)}{star}", [])


def _title(table: pd.DataFrame) -> str:
    """Which claims depend on a choice. With a stand-in, that would be no finding about the paper."""
    stand_ins = [literal(name.capitalize()) for name in table.loc[table["stand_in"], "dataset"].unique()]
    if stand_ins:
        return f"Not the verdicts on the paper: this run has stand-ins for {', '.join(stand_ins)}"
    summary = summarise_robustness(table)
    dependent = summary.loc[summary["depends_on"] != "", "claim"].astype(str).tolist()
    if dependent:
        return f"In this run, these claims depend on how the paper is read: {', '.join(dependent)}"
    return "No claim depends on how the paper is read"


def _band(band: SubFigure, table: pd.DataFrame) -> None:
    checks = table.groupby(["claim", "dataset"], sort=False)
    axes = band.subplots(1, checks.ngroups, sharey=True)
    first_of_claim: dict[int, Axes] = {}
    for ax, (_, own) in zip(axes, checks, strict=True):
        _panel(ax, own.reset_index(drop=True))
        first_of_claim.setdefault(own["claim"].iloc[0], ax)
    for claim, ax in first_of_claim.items():
        above: dict[str, Any] = {"xy": (0, 1), "xycoords": "axes fraction", "textcoords": "offset points"}
        # Left out of the layout, as they run on over the claim's other panels.
        ax.annotate(HEADINGS[claim], xytext=(0, 42), weight="bold", fontsize=9, in_layout=False, **above)
        estimate = textwrap.fill(ESTIMATES[claim], 26)
        ax.annotate(estimate, xytext=(0, 38), va="top", fontsize=8, in_layout=False, **above)
        ax.annotate(" ", xytext=(0, 44), **above)
    names = [
        choice if choice == reading else f"{choice}: {reading}"
        for choice, reading in zip(own["choice"], own["reading"], strict=True)
    ]
    axes[0].set_yticks(range(len(names)), map(literal, names), fontsize=8)
    axes[0].set_ylim(len(names) - 0.4, -0.6)


def _panel(ax: Axes, checks: pd.DataFrame) -> None:
    first = checks.iloc[0]
    values = np.r_[checks[["estimate", "low", "high"]].to_numpy().ravel(), first["least"], first["most"]]
    values = values[np.isfinite(values)]
    margin = MARGIN * (np.ptp(values) or 1)
    limits = (values.min() - margin, values.max() + margin)
    ax.axvspan(max(first["least"], limits[0]), min(first["most"], limits[1]), **CLAIMED)
    for outcome, mark in MARKS.items():
        own = checks[checks["outcome"] == outcome]
        ax.hlines(own.index, own["low"], own["high"], color=mark["color"], lw=1)
        ax.plot(own["estimate"], own.index, ls="", **mark)
    for row in np.flatnonzero(checks["choice"] != checks["choice"].shift())[1:]:
        ax.axhline(row - 0.5, color=GREY, lw=0.4)
    ax.set_xlim(limits)
    ax.set_title(literal(first["dataset"].capitalize()) + "*" * int(first["stand_in"]), fontsize=9)
    ax.xaxis.set_major_locator(MaxNLocator(3))
    ax.tick_params(axis="y", length=0)
    ax.tick_params(axis="x", labelsize=8)
