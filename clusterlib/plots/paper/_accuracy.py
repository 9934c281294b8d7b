"""Table 2 and Figs. 6 to 8: accuracy against cost, and where the runs end."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...datasets import Dataset
from ...paper import accuracy_intervals, crowding, screen, summarise
from ...paper._checks import deciding_gap
from ...paper._intervals import Estimate, of_share
from ...paper._study import ALGORITHMS, KMEANS, KPROTOTYPES
from ...paper._tables import SCREEN_POINTS, algorithms, excess_cost, n_settings, split
from ...paper._valid import VALID_POINTS, interval_ends
from .._canvas import short
from .._theme import GREY, INK, literal, themed
from ._frame import BASELINE, BASELINE_NAME, colours, finish, names, whiskers

BARS_HEIGHT = 0.84  # of a row, shared by the algorithms
COLUMN_INCHES = 1.15  # of the table beside the bars


@themed()
def screening(runs: pd.DataFrame, datasets: Sequence[Dataset], *, prefix: str = "Table 2. ") -> Figure:
    """Table 2 as a picture: each run's accuracy against its cost, with k-prototypes at its middle gamma.

    >>> from clusterlib import load_dataset, paper
    >>> voting = load_dataset("voting")
    >>> screening(paper.run_study(voting, gammas=[1]), [voting]).get_suptitle()
    'Table 2. Is the run with the lowest cost also an accurate one?'
    """
    runs = runs.reset_index(drop=True)
    table = screen(runs).set_index("dataset")
    gammas = np.sort(split(runs)[1]["gamma"].unique())
    gamma = gammas[(len(gammas) - 1) // 2]
    shown = runs[(runs["algorithm"] != KPROTOTYPES) | (runs["gamma"] == gamma)]
    colour = colours(algorithms(runs))
    n_columns = 2 if len(datasets) > 1 and len(colour) == len(ALGORITHMS) else 1
    n_rows = ceil(len(datasets) / n_columns)
    figure = plt.figure(figsize=(max(8, 2.6 * len(colour) * n_columns), 1.2 + 2.6 * n_rows))
    panels = figure.subfigures(n_rows, n_columns, wspace=0.04, squeeze=False)
    for panel, data in zip(panels.flat, datasets, strict=False):
        verdict = "passes" if table.loc[data.name, "passes"] else "fails"
        gap = deciding_gap(runs[runs["dataset"] == data.name]).show(1, " points")
        panel.suptitle(f"{names(datasets)[data.name]} {verdict}: gap {gap}", x=0.02, ha="left", fontsize=10)
        axes = panel.subplots(1, len(colour), sharey=True)
        for ax, algorithm in zip(axes, colour, strict=True):
            own = shown[(shown["dataset"] == data.name) & (shown["algorithm"] == algorithm)]
            if len(own):
                _scatter(ax, own, colour[algorithm])
            ax.axhline(100 * data.baseline, **BASELINE)
        axes[0].set_ylabel("accuracy (%)")
    passed = [names(datasets)[data.name] for data in datasets if table.loc[data.name, "passes"]]
    title = (
        f"{literal(prefix)}Of {len(datasets)} tables, these pass the screen: {', '.join(passed) or 'none'}"
    )
    if len(datasets) == 1:
        title = f"{literal(prefix)}Is the run with the lowest cost also an accurate one?"
    note = (
        f"A dot is one or more runs; k-prototypes is at gamma = {gamma:g}. A setting passes if the cross, "
        f"the mean of its lowest-cost runs, is in the grey band: within {SCREEN_POINTS} points of its best. "
        "The gap is the one that decides, over all gammas, with its 95% interval. "
        f"Dashed: {BASELINE_NAME}. Rho is Spearman's, of cost and accuracy."
    )
    return finish(figure, title, note, datasets)


def _scatter(ax: Axes, runs: pd.DataFrame, colour: str) -> None:
    setting = summarise(runs).iloc[0]
    excess = 100 * excess_cost(runs)
    if excess.isna().all():
        ax.scatter(np.zeros(len(runs)), 100 * runs["accuracy"], s=18, color=colour, alpha=0.45, lw=0)
        ax.set_title(f"{short(setting['algorithm'])}, no cost", fontsize=9, color=colour)
        ax.set_xticks([])
        return
    ax.axhspan(setting["best"] - SCREEN_POINTS, setting["best"], color=GREY, alpha=0.18, lw=0)
    ax.scatter(excess, 100 * runs["accuracy"], s=18, color=colour, alpha=0.45, lw=0)
    ax.scatter(0, setting["accuracy"], s=70, marker="+", color=INK, lw=1.3)
    rho = "undefined" if np.isnan(setting["rho"]) else f"{setting['rho']:+.2f}"
    ax.set_title(f"{short(setting['algorithm'])}, rho {rho}", fontsize=9, color=colour)
    widest = excess.max() or 1
    ax.set_xlim(-0.08 * widest, 1.08 * widest)
    ax.set_xlabel("cost above the lowest (%)", fontsize=9)


@themed()
def accuracy(
    runs: pd.DataFrame | Mapping[str, pd.DataFrame], dataset: Dataset, *, prefix: str = ""
) -> Figure:
    """Fig. 6, 7 or 8: the runs in each interval of accuracy, as the paper's table and as bars beside it.

    Give a dict of tables of runs to draw them side by side, on the same intervals. `prefix` opens the title.

    >>> from clusterlib import load_dataset, paper
    >>> voting = load_dataset("voting")
    >>> accuracy(paper.run_study(voting, gammas=[1]), voting).get_suptitle()
    'Voting: one interval holds 100% of the valid runs of k-means, and ...'
    """
    panels = {"": runs} if isinstance(runs, pd.DataFrame) else runs
    best = max(own["accuracy"].max() for own in panels.values())
    bars_inches = 4.6 if len(panels) == 1 else 2.2
    widths = []
    for own in panels.values():
        widths += [COLUMN_INCHES * (1 + len(algorithms(own))), bars_inches]
    figure, axes = plt.subplots(1, len(widths), figsize=(sum(widths) + 0.5, 5.6), width_ratios=widths)
    for (table_ax, bars_ax), (heading, own) in zip(axes.reshape(-1, 2), panels.items(), strict=True):
        table = accuracy_intervals(own, best=best)
        _count_table(table_ax, table, colours(algorithms(own)))
        _count_bars(bars_ax, table, own)
        _baseline(bars_ax, interval_ends(best), dataset.baseline)
        if heading:
            table_ax.set_title(literal(heading), fontweight="bold")

    shares = crowding(own).set_index("algorithm")
    which = f", {literal(heading)}" if heading else ""  # the title and the note speak of the last panel
    title = f"{literal(prefix)}{names([dataset])[dataset.name]}{which}: {_crowding_in_words(shares)}"
    valid = [
        f"{short(name)} {Estimate.from_row(row, 'valid').show(0, '%')}" for name, row in shares.iterrows()
    ]
    note = (
        "Bold, and outlined: the interval holds a lowest-cost run. k-prototypes is the mean over the gammas. "
        f"Lines are 95% intervals. Runs above the dotted line are valid, being within {VALID_POINTS} points "
        f"of the best{which}: {', '.join(valid)}."
    )
    return finish(figure, title, note, [dataset])


def _crowding_in_words(shares: pd.DataFrame) -> str:
    without = [name for name in ALGORITHMS if shares.loc[name, "valid"] == 0]
    if without:
        return f"no run of {' or '.join(without)} is within {VALID_POINTS} points of the best"
    return (
        f"one interval holds {shares.loc[KMEANS, 'top']:.0f}% of the valid runs of k-means, and "
        f"{shares.loc[KPROTOTYPES, 'fullest']:.0f}% of those of k-prototypes"
    )


def _count_table(ax: Axes, table: pd.DataFrame, colour: dict[str, str]) -> None:
    """The paper's own form: the intervals, and a column of counts for each algorithm."""
    cell: dict[str, Any] = {"ha": "right", "va": "center", "fontsize": 9}
    ax.text(0.9, -1, "accuracy (%)", **cell)
    for row, interval in enumerate(table["interval"]):
        ax.text(0.9, row, interval, **cell)
    for column, algorithm in enumerate(colour, start=1):
        ax.text(column + 0.9, -1, short(algorithm, 15), color=colour[algorithm], **cell)
        for row, count in enumerate(table[algorithm]):
            weight = "bold" if table.loc[row, f"{algorithm} lowest cost"] else "normal"
            ax.text(
                column + 0.9, row, f"{count:.4g}", fontweight=weight, color=INK if count else GREY, **cell
            )
    ax.axhline(-0.5, color=INK, lw=0.8)
    ax.set_xlim(0, len(colour) + 1)
    ax.set_axis_off()
    _rows(ax, table)


def _count_bars(ax: Axes, table: pd.DataFrame, runs: pd.DataFrame) -> None:
    colour = colours(algorithms(runs))
    height = BARS_HEIGHT / len(colour)
    for position, algorithm in enumerate(colour):
        y = table.index + height * (position + 0.5) - BARS_HEIGHT / 2
        counts = table[algorithm].to_numpy()
        settings = n_settings(runs, algorithm)
        shares = [of_share(count * settings, counts.sum() * settings) for count in counts]
        outlines = 1.2 * table[f"{algorithm} lowest cost"]
        ax.barh(y, counts, height, color=colour[algorithm], ec=INK, lw=outlines)
        lengths = whiskers(shares) * counts.sum() / 100
        held = counts > 0
        ax.errorbar(counts[held], y[held], xerr=lengths[:, held], fmt="none", color=INK, lw=0.9)
    ax.set(xlabel="runs", xlim=(0, 1.03 * table[KMEANS].sum()), yticks=[])
    ax.spines["left"].set_bounds(-0.5, len(table) - 0.4)
    _rows(ax, table)


def _rows(ax: Axes, table: pd.DataFrame) -> None:
    ax.axhline(len(table) - 1.5, color=GREY, lw=0.8, ls=":")
    ax.set_ylim(len(table) - 0.4, -1.5)


def _baseline(ax: Axes, ends: np.ndarray, baseline: float) -> None:
    """Name the baseline above the bars, and draw it if it falls among the one-point intervals."""
    label = f"largest class alone: {baseline:.1%}"
    if ends[-1] <= 100 * baseline <= ends[0]:
        below_top = np.interp(-100 * baseline, -ends, np.arange(len(ends)))
        ax.axhline(below_top - 0.5, **BASELINE)
        label += " (dashed)"
    ax.text(1, -1, label, transform=ax.get_yaxis_transform(), ha="right", va="center", fontsize=9)
