"""The paper's figures. Each takes a table from `clusterlib.paper` and the data sets, and returns a figure.

The data sets let a figure name its source and put a star on each stand-in.
"""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ..datasets._load import Dataset
from ..paper import accuracy_intervals, screen, summarise
from ..paper._results import provenance, titles
from ..paper._study import ALGORITHMS, KMEANS, KPROTOTYPES
from ..paper._tables import SCREEN_POINTS, excess_cost, split
from ._theme import ALGORITHM_COLOURS, GREY, INK, literal, themed

__all__ = ["accuracy", "dimensions", "iterations", "pipeline", "screening", "times"]


def _finish(figure: Figure, title: str, note: str, datasets: Sequence[Dataset]) -> Figure:
    figure.suptitle(title, x=0.01, ha="left")
    figure.supxlabel(f"{note}\n{provenance(datasets)}", x=0.01, ha="left", fontsize=8, color="#595959")
    return figure


def _legend(ax: Axes, labels: Sequence[str] = ALGORITHMS, loc: Any = "best") -> None:
    ax.legend([Patch(color=ALGORITHM_COLOURS[name]) for name in ALGORITHMS], labels, loc=loc)


@themed()
def pipeline(datasets: Sequence[Dataset], *, n_runs: int, gammas: Sequence[float]) -> Figure:
    """Fig. 1: the steps of the experiment, for each algorithm."""
    blue, red = (ALGORITHM_COLOURS[name] for name in ALGORITHMS)
    some_gammas = f"{len(gammas)} from {min(gammas):g} to {max(gammas):g}" if len(gammas) > 1 else gammas[0]
    boxes = {
        "data": (0.5, 5, INK, "A labelled table: drop rows with a null, set the labels aside"),
        "code": (0.25, 4, blue, "1-of-K coding:\na 0/1 column for each category"),
        "keep": (0.75, 4, red, "Categories stay\nas they are"),
        "scale all": (0.25, 3, blue, "Scale each number\nby its range"),
        "scale": (0.75, 3, red, "Scale each number\nby its range"),
        "means": (0.25, 2, blue, f"k-means: {n_runs} runs\nfrom k-means++ starts"),
        "prototypes": (0.75, 2, red, f"k-prototypes: {n_runs} such runs\nfor each gamma ({some_gammas})"),
        "record": (0.5, 1, INK, "Record the time, and each run's iterations, cost and accuracy"),
        "compare": (0.5, 0.2, INK, "Compare speed on all tables, and accuracy on those that pass the screen"),
    }
    figure, ax = plt.subplots(figsize=(7, 5))
    ax.set(xlim=(0, 1), ylim=(-0.2, 5.4))
    ax.set_axis_off()
    drawn = {}
    for name, (x, y, colour, text) in boxes.items():
        frame = {"boxstyle": "round,pad=0.55", "edgecolor": colour, "facecolor": (colour, 0.08), "lw": 1.4}
        drawn[name] = ax.text(x, y, text, ha="center", va="center", bbox=frame).get_bbox_patch()
    for path in [("code", "scale all", "means"), ("keep", "scale", "prototypes")]:
        steps = [*zip(("data", *path), (*path, "record"), strict=True), ("record", "compare")]
        for start, end in steps:
            x = 0.5 if end == "compare" else boxes[path[0]][0]
            arrow = {"arrowstyle": "-|>", "color": INK, "patchA": drawn[start], "patchB": drawn[end]}
            ax.annotate("", (x, boxes[end][1]), (x, boxes[start][1]), arrowprops=arrow)
    note = "k is the number of classes. Beyond that, the labels serve only to score the runs."
    return _finish(figure, "Fig. 1. One experiment, two ways to treat a category", note, datasets)


@themed()
def times(timings: pd.DataFrame, datasets: Sequence[Dataset], *, number: int) -> Figure:
    """Fig. 2 or 3, as `number` says: the time for 100 runs, with a panel for each of these data sets."""
    seconds = timings.groupby(["dataset", "code", "algorithm"])["seconds"].mean()
    bars = [(code, algorithm) for code in ("textbook", "engine") for algorithm in ALGORITHMS]
    colours = [(ALGORITHM_COLOURS[algorithm], 1 if code == "textbook" else 0.4) for code, algorithm in bars]
    figure, axes = plt.subplots(1, len(datasets), figsize=(9, 3.1), sharey=True, squeeze=False)
    ratios = []
    for ax, data in zip(axes[0], datasets, strict=True):
        values = [seconds[data.name, code, algorithm] for code, algorithm in bars]
        ratios.append(values[0] / values[1])
        ax.bar_label(ax.barh([0, 1, 2.4, 3.4], values, color=colours), fmt="%.3g", padding=3, fontsize=9)
        ax.set_yticks([0, 1, 2.4, 3.4], [f"{algorithm}, {code}" for code, algorithm in bars])
        ax.set(xlabel="seconds for 100 runs", xlim=(0, 1.25 * max(values)), ylim=(4, -0.6))
        ax.set_title(f"{titles(datasets)[data.name]}, {len(data.features):,} rows")
    timed = split(timings[timings["code"] == "textbook"])[1]
    gammas = ", ".join(f"{gamma:g}" for gamma in timed["gamma"].unique())
    note = f"Each panel has its own scale. k-prototypes is the mean over gamma = {gammas}."
    if (runs := timed["runs"].min()) != 100:
        note += f" Textbook times are scaled from {runs} runs."
    span = f"{min(ratios):.1f} to {max(ratios):.1f}"
    title = f"Fig. {number}. In textbook code, k-means takes {span} times as long as k-prototypes"
    return _finish(figure, title, note, datasets)


@themed()
def iterations(runs: pd.DataFrame, datasets: Sequence[Dataset]) -> Figure:
    """Fig. 4: the iterations that each run needed."""
    figure, ax = plt.subplots(figsize=(8, 4))
    named = runs.assign(dataset=runs["dataset"].map(titles(datasets))).reset_index(drop=True)
    sns.boxplot(
        named,
        x="dataset",
        y="n_iter",
        hue="algorithm",
        palette=ALGORITHM_COLOURS,
        fill=False,
        gap=0.2,
        showmeans=True,
        meanprops={"marker": "D", "markersize": 4, "markerfacecolor": INK, "markeredgecolor": INK},
        flierprops={"marker": ".", "markersize": 4},
        ax=ax,
    )
    ax.set(xlabel="", ylabel="iterations in one run", ylim=(0, None))
    ax.grid(axis="y")
    _legend(ax, loc="upper left")
    means, prototypes = (own.groupby("dataset")["n_iter"].mean() for own in split(runs))
    ratios = means / prototypes
    title = (
        f"Fig. 4. k-means needs {ratios.min():.1f} to {ratios.max():.1f} times the iterations of k-prototypes"
    )
    note = "A box holds the middle half of the runs, and a diamond is their mean. k-prototypes: all gammas."
    return _finish(figure, title, note, datasets)


@themed()
def dimensions(table: pd.DataFrame, datasets: Sequence[Dataset]) -> Figure:
    """Fig. 5: the columns before and after 1-of-K coding, from `describe_datasets`."""
    figure, ax = plt.subplots(figsize=(8, 3.8))
    x, before = np.arange(len(table)), table["numeric"] + table["categorical"]
    for shift, columns, algorithm in [(-0.2, before, KPROTOTYPES), (0.2, table["coded"], KMEANS)]:
        label = f"{'after coding' if algorithm == KMEANS else 'before'}: what {algorithm} works on"
        ax.bar_label(ax.bar(x + shift, columns, 0.38, color=ALGORITHM_COLOURS[algorithm], label=label))
    ax.set_xticks(x, table["dataset"].map(titles(datasets)))
    ax.set_ylabel("columns")
    ax.margins(y=0.1)
    ax.legend(loc="upper left")
    growth = table["coded"] / before
    title = f"Fig. 5. 1-of-K coding makes a table {growth.min():.1f} to {growth.max():.1f} times as wide"
    return _finish(figure, title, "A number keeps one column. A category that occurs gets one.", datasets)


@themed()
def screening(runs: pd.DataFrame, datasets: Sequence[Dataset]) -> Figure:
    """Table 2 as a picture: each run's accuracy against its cost, for k-means and the middle gamma."""
    table = screen(runs).set_index("dataset")
    gammas = np.sort(split(runs)[1]["gamma"].unique())
    gamma = gammas[(len(gammas) - 1) // 2]
    shown = runs[(runs["algorithm"] == KMEANS) | (runs["gamma"] == gamma)].reset_index(drop=True)
    shown = shown.assign(excess=100 * excess_cost(shown))
    n_rows = (len(datasets) + 1) // 2
    figure = plt.figure(figsize=(10, 0.8 + 2.5 * n_rows))
    panels = figure.subfigures(n_rows, 2, wspace=0.04, squeeze=False)
    for panel, data in zip(panels.flat, datasets, strict=False):
        row = table.loc[data.name]
        verdict = f"{titles(datasets)[data.name]} {'passes' if row['passes'] else 'fails'}"
        means = "yes" if row["kmeans_gap"] <= SCREEN_POINTS else "no"
        heading = f"{verdict} (k-means: {means}; gammas: {row['gammas_passed']} of {row['gammas']})"
        panel.suptitle(heading, x=0.02, ha="left", fontsize=10)
        axes = panel.subplots(1, 2, sharey=True)
        for ax, own in zip(axes, split(shown[shown["dataset"] == data.name]), strict=True):
            _scatter(ax, own)
        axes[0].set_ylabel("accuracy (%)")
    passed = [titles(datasets)[name] for name in table.index[table["passes"]]]
    title = f"Table 2. The lowest cost finds a good accuracy on {', '.join(passed) or 'no data set'}"
    note = (
        f"A dot is one or more runs; k-prototypes is at gamma = {gamma:g}. A setting passes if the cross, "
        "the mean of its lowest-cost runs, is in the grey band:\n"
        f"within {SCREEN_POINTS} points of its best accuracy. "
        "Rho is Spearman's, of cost and accuracy, and is undefined where either is constant."
    )
    return _finish(figure, title, note, datasets)


def _scatter(ax: Axes, runs: pd.DataFrame) -> None:
    setting = summarise(runs).iloc[0]
    colour = ALGORITHM_COLOURS[setting["algorithm"]]
    ax.axhspan(setting["best"] - SCREEN_POINTS, setting["best"], color=GREY, alpha=0.18, lw=0)
    ax.scatter(runs["excess"], 100 * runs["accuracy"], s=18, color=colour, alpha=0.45, lw=0)
    ax.scatter(0, setting["accuracy"], s=70, marker="+", color=INK, lw=1.3)
    rho = "undefined" if np.isnan(setting["rho"]) else f"{setting['rho']:+.2f}"
    ax.set_title(f"{setting['algorithm']}, rho {rho}", fontsize=9, color=colour)
    widest = runs["excess"].max() or 1
    ax.set_xlim(-0.08 * widest, 1.08 * widest)
    ax.set_xlabel("cost above the lowest (%)", fontsize=9)


@themed()
def accuracy(
    runs: pd.DataFrame | Mapping[str, pd.DataFrame], dataset: Dataset, *, prefix: str = ""
) -> Figure:
    """Fig. 6, 7 or 8: the runs on one data set in each interval of accuracy.

    Give a dict of tables of runs to draw them side by side, on the same intervals. `prefix` opens the title.
    """
    panels = {"": runs} if isinstance(runs, pd.DataFrame) else runs
    best = max(own["accuracy"].max() for own in panels.values())
    size = (3 + 3.8 * len(panels), 5.2)
    figure, axes = plt.subplots(1, len(panels), figsize=size, sharex=True, sharey=True, squeeze=False)
    for ax, (heading, own) in zip(axes[0], panels.items(), strict=True):
        _intervals(ax, accuracy_intervals(own, best=best))
        ax.set_title(literal(heading))
    axes[0, 0].set_ylabel("accuracy (%)")
    _legend(axes[0, -1], [KMEANS, f"{KPROTOTYPES}, mean over the gammas"], loc="center right")
    shares = summarise(list(panels.values())[-1]).groupby("algorithm")["reach"].mean()
    title = (
        f"{literal(prefix)}{titles([dataset])[dataset.name]}: {shares[KMEANS]:.0f}% of k-means runs and "
        f"{shares[KPROTOTYPES]:.0f}% of k-prototypes runs reach their lowest cost"
    )
    if len(panels) > 1:
        title += f" ({literal(heading)})"
    title = textwrap.fill(title, 25 + 40 * len(panels), break_on_hyphens=False)
    return _finish(figure, title, "Bold, with an outline: the interval holds a lowest-cost run.", [dataset])


def _intervals(ax: Axes, table: pd.DataFrame) -> None:
    y = np.arange(len(table))
    for shift, algorithm in zip((-0.21, 0.21), ALGORITHMS, strict=True):
        counts, lowest = table[algorithm], table[f"{algorithm} lowest cost"]
        bars = ax.barh(y + shift, counts, 0.4, color=ALGORITHM_COLOURS[algorithm], ec=INK, lw=1.2 * lowest)
        labels = [f"{count:.3g}" if count else "" for count in counts]
        for label, bold in zip(ax.bar_label(bars, labels, padding=3, fontsize=9), lowest, strict=True):
            label.set_fontweight("bold" if bold else "normal")
    ax.set_yticks(y, table["interval"])
    ax.axhline(len(table) - 1.5, color=GREY, lw=0.8, ls=":")
    ax.set(xlabel="runs", xlim=(0, 1.1 * table[KMEANS].sum()), ylim=(len(table) - 0.4, -0.6))
