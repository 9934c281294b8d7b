"""Figs. 1 and 5: the experiment, and what coding does to a table."""

from collections.abc import Sequence
from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...datasets import Dataset
from ...paper._study import KMEANS, KPROTOTYPES
from .._theme import ALGORITHM_COLOURS, INK, themed
from ._frame import finish, names, span

# Where the boxes of Fig. 1 stand, across the page.
LEFT = 0.25
MIDDLE = 0.5
RIGHT = 0.75


@themed()
def pipeline(datasets: Sequence[Dataset], *, n_runs: int, gammas: Sequence[float]) -> Figure:
    """Fig. 1: the steps of the experiment, for each algorithm.

    >>> from clusterlib import load_dataset
    >>> pipeline([load_dataset("voting")], n_runs=100, gammas=[0.5, 1]).get_suptitle()
    'Fig. 1. One experiment, two ways to treat a category'
    """
    blue = ALGORITHM_COLOURS[KMEANS]
    red = ALGORITHM_COLOURS[KPROTOTYPES]
    some_gammas = f"{len(gammas)} from {min(gammas):g} to {max(gammas):g}" if len(gammas) > 1 else gammas[0]
    keeps_missing = any(data.features.isna().any(axis=None) for data in datasets)
    rows = "keep every row" if keeps_missing else "drop rows with a null"
    boxes = {
        "data": (MIDDLE, 5, INK, f"A labelled table: {rows}, set the labels aside"),
        "code": (LEFT, 4, blue, "1-of-K coding:\na 0/1 column for each category"),
        "keep": (RIGHT, 4, red, "Categories stay\nas they are"),
        "scale all": (LEFT, 3, blue, "Scale each number\nby its range"),
        "scale": (RIGHT, 3, red, "Scale each number\nby its range"),
        "means": (LEFT, 2, blue, f"k-means: {n_runs} runs\nfrom k-means++ starts"),
        "prototypes": (RIGHT, 2, red, f"k-prototypes: {n_runs} such runs\nfor each gamma ({some_gammas})"),
        "record": (MIDDLE, 1, INK, "Record the time, and each run's iterations, cost and accuracy"),
        "compare": (
            MIDDLE,
            0.2,
            INK,
            "Compare speed on all tables, and accuracy on those that pass the screen",
        ),
    }
    paths = {
        LEFT: ["data", "code", "scale all", "means", "record"],
        RIGHT: ["data", "keep", "scale", "prototypes", "record"],
        MIDDLE: ["record", "compare"],
    }
    figure, ax = plt.subplots(figsize=(7, 5))
    ax.set(xlim=(0, 1), ylim=(-0.2, 5.4))
    ax.set_axis_off()
    frames = {}
    heights = {}
    for name, (x, y, colour, text) in boxes.items():
        style = {"boxstyle": "round,pad=0.55", "edgecolor": colour, "facecolor": (colour, 0.08), "lw": 1.4}
        frames[name] = ax.text(x, y, text, ha="center", va="center", bbox=style).get_bbox_patch()
        heights[name] = y
    for x, path in paths.items():
        for start, end in pairwise(path):
            arrow = {"arrowstyle": "-|>", "color": INK, "patchA": frames[start], "patchB": frames[end]}
            ax.annotate("", (x, heights[end]), (x, heights[start]), arrowprops=arrow)
    note = "k is the number of classes. Beyond that, the labels serve only to score the runs."
    return finish(figure, "Fig. 1. One experiment, two ways to treat a category", note, datasets)


@themed()
def dimensions(table: pd.DataFrame, datasets: Sequence[Dataset]) -> Figure:
    """Fig. 5: the columns before and after 1-of-K coding, from `describe_datasets`.

    >>> from clusterlib import load_dataset, paper
    >>> datasets = [load_dataset("voting")]
    >>> dimensions(paper.describe_datasets(datasets), datasets).get_suptitle()
    'Fig. 5. 1-of-K coding makes a table 3.0 times as wide'
    """
    figure, ax = plt.subplots(figsize=(8, 3.8))
    x = np.arange(len(table))
    before = table["numeric"] + table["categorical"]
    after = table["coded"]
    plain = ax.bar(x - 0.2, before, 0.38, color=ALGORITHM_COLOURS[KPROTOTYPES])
    coded = ax.bar(x + 0.2, after, 0.38, color=ALGORITHM_COLOURS[KMEANS])
    ax.bar_label(plain)
    ax.bar_label(coded)
    ax.set_xticks(x, table["dataset"].map(names(datasets)))
    ax.set_ylabel("columns")
    ax.margins(y=0.1)
    labels = ["before: what k-prototypes works on", "after coding: what k-means works on"]
    ax.legend([plain, coded], labels, loc="upper left")
    title = f"Fig. 5. 1-of-K coding makes a table {span(after / before)} times as wide"
    return finish(figure, title, "A number keeps one column. A category that occurs gets one.", datasets)
