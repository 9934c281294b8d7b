"""For any labelled tables: the two head to head, accuracy against gamma, and choosing without labels."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ... import paper
from ...datasets import Dataset
from ...paper._beyond import STARTS
from ...paper._head_to_head import SIMILAR_POINTS, lead_columns
from ...paper._intervals import of_mean
from ...paper._study import ALGORITHMS, KMEANS, KPROTOTYPES, ONE_OF_K
from .._canvas import short
from .._theme import ALGORITHM_COLOURS, CLUSTER_COLOURS, GREY, INK, themed
from ._frame import BASELINE, BASELINE_NAME, colours, finish, names, whiskers

LEADS = {
    "best": "Similar?\nBest accuracy",
    "kept": "Similar?\nAccuracy at lowest cost",
    "crowd": "More stable?\nValid runs in one interval",
    "reach": "More stable?\nRuns at lowest cost",
}
OUTCOMES = {
    "similar": "similar",
    KMEANS: "k-means ahead",
    KPROTOTYPES: "k-prototypes ahead",
    "unclear": "unclear",
}
CURVES_ACROSS = 3
CHOOSERS: dict[str, dict[str, Any]] = {
    "at random": {"marker": "x", "color": GREY, "s": 25, "lw": 1},
    "with labels": {"marker": "|", "color": INK, "s": 130},
    "silhouette": {"marker": "s", "color": CLUSTER_COLOURS[1], "s": 55},
    "bits_saved": {"marker": "o", "color": CLUSTER_COLOURS[2], "s": 26},
}


@themed()
def head_to_head(runs: pd.DataFrame, datasets: Sequence[Dataset]) -> Figure:
    """Each data set's best accuracies beside the baseline, and the leads of `paper.head_to_head`.

    >>> from clusterlib import load_dataset, paper
    >>> voting = load_dataset("voting")
    >>> head_to_head(paper.run_study(voting, gammas=[1]), [voting]).get_suptitle()
    'Best accuracy on 1 table: similar on 1'
    """
    order = [data.name for data in datasets]
    table = paper.head_to_head(runs).set_index(["measure", "dataset"])
    y = np.arange(len(order))
    rivals = [name for name in runs["algorithm"].unique() if name != KMEANS]
    size = (13, 2.3 + (0.12 + 0.15 * len(rivals)) * len(order))
    figure, axes = plt.subplots(1, 5, figsize=size, sharey=True, width_ratios=[1.5, 1, 1, 1, 1])

    baselines = [100 * data.baseline for data in datasets]
    axes[0].scatter(baselines, y, marker="|", s=110, color=INK, label="largest class")
    best = paper.summarise(runs).groupby(["algorithm", "dataset"], sort=False)["best"].mean()
    palette = colours(best.index.unique("algorithm"))
    for algorithm, colour in palette.items():
        area = 60 if algorithm == KMEANS else 24  # so that one dot cannot hide the other
        axes[0].scatter(best[algorithm].reindex(order), y, s=area, color=colour, label=short(algorithm))
    axes[0].set(xlabel="accuracy (%)", ylim=(len(order) - 0.4, -0.6))
    axes[0].set_yticks(y, list(names(datasets).values()))
    axes[0].set_title("Best accuracy\nof any run", fontsize=10)
    axes[0].grid(axis="y")

    for ax, (measure, heading) in zip(axes[1:], LEADS.items(), strict=True):
        _leads(ax, table.loc[measure].loc[order], rivals, palette)
        ax.set_title(heading, fontsize=10)
    for ax in axes[1:3]:
        ax.axvspan(-SIMILAR_POINTS, SIMILAR_POINTS, color=GREY, alpha=0.18, lw=0)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right center")
    counts = table.loc["best"].loc[order, "ahead"].value_counts()
    found = ", ".join(f"{words} on {counts[ahead]}" for ahead, words in OUTCOMES.items() if ahead in counts)
    title = f"Best accuracy on {len(order)} {'table' if len(order) == 1 else 'tables'}: {found}"
    note = (
        "k-prototypes is the mean over the gammas. Lines are 95% intervals for the luck of the starts. "
        "A lead has an algorithm's colour if its whole interval is on that side, and is black if that lies "
        f"within the band of {SIMILAR_POINTS} points. Grey: unclear. No dot: one of the two has no valid run."
    )
    if len(rivals) > 1:
        note += f" From the top of each row, the leads are over: {', '.join(map(short, rivals))}."
    return finish(figure, title, note, datasets)


def _leads(ax: Axes, table: pd.DataFrame, rivals: list[str], palette: dict[str, str]) -> None:
    for position, rival in enumerate(rivals):
        dodge = (position - (len(rivals) - 1) / 2) / (len(rivals) + 1)
        leads = table[list(lead_columns(rival).values())]
        for y, (lead, low, high, ahead) in enumerate(leads.itertuples(index=False)):
            colour = palette.get(ahead, INK if ahead == "similar" else GREY)
            lengths = whiskers([(lead, low, high)])
            ax.errorbar(lead, y + dodge, xerr=lengths, fmt="o", markersize=4.5, color=colour)
    ax.axvline(0, color=INK, lw=0.8)
    ax.set_xlabel("lead of k-means (points)", fontsize=9)
    ax.grid(axis="y")


@themed()
def gamma_curves(curves: pd.DataFrame, datasets: Sequence[Dataset]) -> Figure:
    """Accuracy against gamma for both algorithms, from `paper.gamma_curves`, with a panel for each data set.

    >>> from clusterlib import load_dataset, paper
    >>> zoo = load_dataset("zoo")
    >>> len(gamma_curves(paper.gamma_curves(zoo, gammas=[0.1, 1], repeats=1), [zoo]).axes)
    1
    """
    n_columns = min(len(datasets), CURVES_ACROSS)
    n_rows = ceil(len(datasets) / n_columns)
    size = (max(8, 1.4 + 3.1 * n_columns), max(4.4, 1.3 + 2.2 * n_rows))
    figure, axes = plt.subplots(n_rows, n_columns, figsize=size, squeeze=False)
    for ax, data in zip(axes.flat, datasets, strict=False):
        own = curves[curves["dataset"] == data.name]
        for algorithm in ALGORITHMS:
            _curve(ax, own[own["algorithm"] == algorithm], algorithm)
        ax.axhline(100 * data.baseline, **BASELINE)
        ax.axvline(ONE_OF_K, color=GREY, lw=0.8, ls=":")
        ax.set(title=names(datasets)[data.name], xscale="log", xlabel="gamma", ylabel="accuracy (%)")
        ax.xaxis.set_major_formatter("{x:g}")
    for ax in axes.flat[len(datasets) :]:
        ax.remove()
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside right center")

    fixed = curves[~curves["automatic"] & curves["dataset"].isin(names(datasets))]
    means = 100 * fixed.groupby(["dataset", "gamma", "algorithm"])["accuracy"].mean().unstack()
    # On each table: from the worst gamma to the best, and between the algorithms where they differ most.
    by_gamma = means.groupby("dataset").agg(np.ptp)
    by_algorithm = (means[KMEANS] - means[KPROTOTYPES]).abs().groupby("dataset").max()
    widest_by_gamma = by_gamma.max(axis=None)
    title = (
        f"Gamma moves the accuracy by up to {widest_by_gamma:.0f} points, "
        f"and the algorithm by up to {by_algorithm.max():.0f}"
    )
    if len(by_gamma) > 1:
        title += (
            f". The means over the tables are {by_gamma.mean(axis=None):.0f} and {by_algorithm.mean():.0f}"
        )
    repeats = fixed["repeat"].nunique()
    band = f"A band spans {repeats} repeats." if repeats > 1 else "One repeat, so small bumps may be luck."
    note = (
        f"The lowest cost of {STARTS} runs. {band} A star is the automatic gamma. "
        f"Dotted: gamma 2, where k-means is plain 1-of-K. Dashed: {BASELINE_NAME}."
    )
    return finish(figure, title, note, datasets)


def _curve(ax: Axes, curves: pd.DataFrame, algorithm: str) -> None:
    colour = ALGORITHM_COLOURS[algorithm]
    fixed = 100 * curves[~curves["automatic"]].groupby("gamma")["accuracy"].agg(["mean", "min", "max"])
    ax.fill_between(fixed.index, fixed["min"], fixed["max"], color=colour, alpha=0.2, lw=0)
    ax.plot(fixed["mean"], marker="o", markersize=3, color=colour, label=algorithm)
    automatic = curves[curves["automatic"]]
    star: dict[str, Any] = {
        "marker": "*",
        "s": 130,
        "color": colour,
        "edgecolor": "white",
        "lw": 0.5,
        "zorder": 3,
    }
    ax.scatter(automatic["gamma"].mean(), 100 * automatic["accuracy"].mean(), **star)


@themed()
def choices(chosen: pd.DataFrame, datasets: Sequence[Dataset]) -> Figure:
    """The ARI of each way of choosing a clustering, from `paper.choose_without_labels`.

    >>> from clusterlib import load_dataset, paper
    >>> zoo = load_dataset("zoo")
    >>> chosen = paper.choose_without_labels(paper.score_candidates(zoo, repeats=1))
    >>> choices(chosen, [zoo]).get_suptitle()
    'Neither bits_saved nor the silhouette clearly chooses better'
    """
    table = chosen.set_index("dataset").rename(index=names(datasets))
    lead = of_mean(table["bits_saved"] - table["silhouette"])
    table = pd.concat([table, table.mean().to_frame("mean").T])
    y = np.arange(len(table))
    figure, ax = plt.subplots(figsize=(8, 2 + 0.27 * len(table)))
    for chooser, style in CHOOSERS.items():
        ax.scatter(table[chooser], y, label=chooser, **style)
    ax.axhline(len(table) - 1.5, color=GREY, lw=0.8)
    ax.axvline(0, **BASELINE)
    ax.set_yticks(y, table.index)
    ax.set(xlabel="ARI of the chosen clustering", ylim=(len(table) - 0.4, -0.6))
    ax.grid(axis="y")
    ax.legend(title="chosen by", loc="upper left", bbox_to_anchor=(1, 1))
    title = "Neither bits_saved nor the silhouette clearly chooses better"
    if lead.low > 0:
        title = "bits_saved chooses better than the silhouette"
    elif lead.high < 0:
        title = "The silhouette chooses better than bits_saved"
    note = (
        f"The lead of bits_saved, with its 95% interval over the tables: {lead.show(3)}. "
        f"Dashed: {BASELINE_NAME}, which has an ARI of 0."
    )
    return finish(figure, title, note, datasets)
