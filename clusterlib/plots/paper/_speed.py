"""Figs. 2 to 4: the time, and the iterations."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ...datasets import Dataset
from ...paper._intervals import of_draws
from ...paper._resampling import over_gammas, resample
from ...paper._speed import n_repeats, ratio_draws, seconds_draws, textbook_times
from ...paper._study import ALGORITHMS
from ...paper._tables import algorithms, split
from .._canvas import short
from .._theme import INK, themed
from ._frame import colours, finish, names, span, whiskers

OPACITY = {"textbook": 1.0, "engine": 0.4}
BETWEEN_CODES = 0.4  # the space between the two groups of bars, in bars
BOXES_WIDTH = 0.8  # of a data set's place, shared by the algorithms


@themed()
def times(
    timings: pd.DataFrame,
    datasets: Sequence[Dataset],
    *,
    number: int | None,
    runs: pd.DataFrame | None = None,
) -> Figure:
    """Fig. 2 or 3, as `number` says: the time for 100 runs, with a panel for each of these data sets.

    With the study's `runs`, the textbook's times are for their iterations, as in `time_ratios` and the
    verdicts. Without, they are for the runs that were timed.

    >>> from clusterlib import load_dataset, paper
    >>> voting = load_dataset("voting")
    >>> timings = paper.time_study(voting, n_runs=4, gammas=[1], repeats=2)
    >>> times(timings, [voting], number=2).get_suptitle()
    'Fig. 2. In textbook code, k-means takes ... times as long as...'
    """
    timings = timings[timings["dataset"].isin([data.name for data in datasets])]
    textbook = textbook_times(timings)
    bars = [("textbook", algorithm) for algorithm in ALGORITHMS] if len(textbook) else []
    bars += [("engine", algorithm) for algorithm in algorithms(timings)]
    size = (max(3 + 2.3 * len(datasets), 7.5), 2.1 + 0.35 * len(bars))
    figure, axes = plt.subplots(1, len(datasets), figsize=size, sharey=True, squeeze=False)
    ratios = []
    for ax, data in zip(axes[0], datasets, strict=True):
        own = timings[timings["dataset"] == data.name]
        seconds = _time_bars(ax, own, bars, runs)
        heading = f"{names(datasets)[data.name]}, {len(data.features):,} rows"
        if data.name in set(textbook["dataset"]):
            ratios.append(seconds["textbook", ALGORITHMS[0]] / seconds["textbook", ALGORITHMS[1]])
            if runs is not None:
                iteration_ratio, each = ratio_draws(runs, own, data.name)
                heading += f"\n{of_draws(iteration_ratio * each).show(2, ' times')}"
        ax.set_title(heading, fontsize=10)
    title = "The time for 100 runs"
    if ratios:
        title = f"In textbook code, k-means takes {span(ratios)} times as long as k-prototypes"
    if number is not None:
        title = f"Fig. {number}. {title}"
    return finish(figure, title, _time_note(timings, datasets, runs is not None), datasets)


def _time_bars(
    ax: Axes, timings: pd.DataFrame, bars: list[tuple[str, str]], runs: pd.DataFrame | None
) -> dict[tuple[str, str], float]:
    """Draw one data set's bars, and return their seconds."""
    colour = colours(algorithms(timings))
    places = {bar: place + BETWEEN_CODES * (bar[0] == "engine") for place, bar in enumerate(bars)}
    estimates = {}
    for code, algorithm in bars:
        own = timings[(timings["code"] == code) & (timings["algorithm"] == algorithm)]
        if own.empty:
            continue
        seconds = of_draws(seconds_draws(own, runs))
        shade = (colour[algorithm], OPACITY[code])
        bar = ax.barh(places[code, algorithm], seconds.value, color=shade, xerr=whiskers([seconds]))
        ax.bar_label(bar, [f"{seconds.value:.3g}"], padding=3, fontsize=9)
        estimates[code, algorithm] = seconds
    ax.set_yticks(list(places.values()), [f"{short(algorithm)}, {code}" for code, algorithm in bars])
    longest = max(max(seconds.value, seconds.high) for seconds in estimates.values())
    ax.set(xlabel="seconds for 100 runs", xlim=(0, 1.3 * longest), ylim=(len(bars), -0.6))
    return {bar: seconds.value for bar, seconds in estimates.items()}


def _time_note(timings: pd.DataFrame, datasets: Sequence[Dataset], is_of_the_study: bool) -> str:
    gammas = ", ".join(f"{gamma:g}" for gamma in split(timings)[1]["gamma"].unique())
    note = "A time is about one program on one machine. "
    note += f"Each panel has its own scale. k-prototypes was timed at gamma = {gammas}. "
    repeats = n_repeats(timings)
    note += f"Lines are 95% intervals, from {repeats} repeats." if repeats > 1 else "Each was timed once."
    if is_of_the_study:
        note += " A textbook time is that of an iteration, times the mean iterations of all the study's runs."
    rows = textbook_times(timings).get("rows")
    if rows is not None and not set(rows) <= {len(data.features) for data in datasets}:
        note += " The textbook code was timed without the rows that have a missing number."
    return note


@themed()
def iterations(runs: pd.DataFrame, datasets: Sequence[Dataset]) -> Figure:
    """Fig. 4: the iterations that each run needed, and the ratio of their means with its interval.

    >>> from clusterlib import load_dataset, paper
    >>> voting = load_dataset("voting")
    >>> iterations(paper.run_study(voting, gammas=[1]), [voting]).get_suptitle()
    'Fig. 4. k-means needs ... times the iterations of k-prototypes'
    """
    colour = colours(algorithms(runs))
    ratios = {}
    for name, own in runs.groupby("dataset", sort=False):
        means, prototypes = resample(own)
        ratios[name] = of_draws(over_gammas(means.n_iter) / over_gammas(prototypes.n_iter))
    figure, ax = plt.subplots(figsize=(max(8, 1.5 * len(ratios)), 4.4))
    width = BOXES_WIDTH / len(colour)
    for place, algorithm in enumerate(colour):
        own = runs[runs["algorithm"] == algorithm]
        line = {"color": colour[algorithm], "lw": 1.4}
        ax.boxplot(
            [own.loc[own["dataset"] == name, "n_iter"].dropna() for name in ratios],
            positions=np.arange(len(ratios)) + width * (place + 0.5) - BOXES_WIDTH / 2,
            widths=0.8 * width,
            showmeans=True,
            meanprops={"marker": "D", "markersize": 4, "markerfacecolor": INK, "markeredgecolor": INK},
            flierprops={"marker": ".", "markersize": 4, "markeredgecolor": colour[algorithm]},
            boxprops=line,
            whiskerprops=line,
            capprops=line,
            medianprops=line,
        )
    labels = [f"{names(datasets)[name]}\n{ratio.show(2)}" for name, ratio in ratios.items()]
    ax.set_xticks(range(len(ratios)), labels)
    ax.set(xlabel="", ylabel="iterations in one run", ylim=(0, None))
    ax.grid(axis="y")
    ax.legend([Patch(color=own) for own in colour.values()], map(short, colour), loc="upper left")
    values = [ratio.value for ratio in ratios.values()]
    title = f"Fig. 4. k-means needs {span(values)} times the iterations of k-prototypes"
    note = (
        "A box holds the middle half of the runs, and a diamond is their mean. k-prototypes: all gammas. "
        "Under each name: the mean of k-means over that of k-prototypes, with its 95% interval."
    )
    return finish(figure, title, note, datasets)
