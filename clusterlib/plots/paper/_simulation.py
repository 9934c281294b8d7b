"""The simulation's figures: what each factor does, and what to use when."""

import textwrap
from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from ...paper._intervals import of_mean
from ...paper._simulation import N_COLUMNS
from .._canvas import short
from .._theme import GREY, INK, literal, themed
from ._frame import BASELINE, colours, finish, whiskers

FACTOR_NAMES = {
    "error": "overlap (Bayes error)",
    "skew": "skew",
    "n_categorical": f"categories, of {N_COLUMNS} columns",
    "signal": "the signal is in",
    "n_noise": "noise columns",
    "n_clusters": "clusters",
    "n_rows": "rows",
}
LOST = "points below the Bayes rule"
DODGE = 0.09  # between the methods at one level of a factor
DARKEST_LOSS = 40  # points
AS_GOOD_POINTS = 1  # a method this near the best one is as good, for a practitioner


@themed()
def effects(results: pd.DataFrame) -> Figure:
    """The points that each method loses at each level of each factor, from `paper.simulate`.

    >>> from clusterlib import paper
    >>> effects(paper.recorded_simulation()).get_suptitle()
    'What each factor costs each method, where the columns are independent within a cluster'
    """
    crossed = results[results["scenario"] == "as assumed"]
    colour = colours(crossed["method"].unique())
    figure, axes = plt.subplots(2, 4, figsize=(11, 6), sharey=True)
    for ax, (factor, heading) in zip(axes.flat, FACTOR_NAMES.items(), strict=False):
        own = _comparable(crossed, factor)
        levels = own[factor].unique()
        for position, method in enumerate(colour):
            losses = own[own["method"] == method].groupby(factor)["lost"]
            means = [of_mean(losses.get_group(level)) for level in levels]
            x = np.arange(len(levels)) + DODGE * (position - (len(colour) - 1) / 2)
            style = {"marker": "o", "markersize": 4, "lw": 1, "color": colour[method], "label": short(method)}
            ax.errorbar(x, [mean.value for mean in means], yerr=whiskers(means), **style)
        unclustered = (own["bayes"] - own["baseline"]).groupby(own[factor]).mean()
        ax.plot(unclustered.loc[levels].to_numpy(), label="largest class alone", **BASELINE)
        ax.set_xticks(range(len(levels)), [str(level) for level in levels])
        ax.set(xlabel=heading, xlim=(-0.5, len(levels) - 0.5))
        ax.grid(axis="y")
    for ax in axes[:, 0]:
        ax.set(ylabel=LOST, ylim=(0, None))
    spare = axes.flat[-1]
    spare.set_axis_off()
    spare.legend(*axes[0, 0].get_legend_handles_labels(), loc="center")
    title = "What each factor costs each method, where the columns are independent within a cluster"
    note = (
        f"Lower is better. Means over the other factors, with 95% intervals, on {crossed['table'].nunique()} "
        "made-up tables. The third panel has only the tables whose signal is in the categories, "
        "and the fourth only the mixed tables."
    )
    return finish(figure, title, note, [])


def _comparable(results: pd.DataFrame, factor: str) -> pd.DataFrame:
    """A table without numbers has its signal in the categories, so two factors are not fully crossed."""
    if factor == "n_categorical":
        return results[results["signal"] == "categories"]
    if factor == "signal":
        return results[results["n_categorical"] < N_COLUMNS]
    return results


@themed()
def what_to_use(results: pd.DataFrame, situations: Mapping[str, str]) -> Figure:
    """A row for each situation, with the points that each method loses there, and the best ones framed.

    `results` comes from `paper.simulate`. `situations` maps each row's name to a query that picks its tables.

    >>> from clusterlib import paper
    >>> situations = {"few rows": "n_rows == 200", "many rows": "n_rows == 1000"}
    >>> what_to_use(paper.recorded_simulation(), situations).get_suptitle()
    'What to use when. Most often among the best: ...'
    """
    methods = list(results["method"].unique())
    figure, ax = plt.subplots(figsize=(5.1 + 1.2 * len(methods), 2.1 + 0.4 * len(situations)))
    shade = plt.get_cmap("Oranges")
    n_framed = dict.fromkeys(methods, 0)
    for row, (name, query) in enumerate(situations.items()):
        own = results.query(query)
        losses = own.pivot(index="table", columns="method", values="lost")
        if losses.empty:
            raise ValueError(f"no table is in the situation {name!r}: none meets {query!r}")
        framed = _among_the_best(losses)
        for column, method in enumerate(methods):
            loss = of_mean(losses[method])
            darkness = np.clip(loss.value / DARKEST_LOSS, 0, 1)
            is_framed = method in framed
            n_framed[method] += is_framed
            frame = {"edgecolor": INK, "lw": 1.6} if is_framed else {"lw": 0}
            ax.add_patch(
                Rectangle((column - 0.46, row - 0.42), 0.92, 0.84, facecolor=shade(darkness), **frame)
            )
            text = f"{loss.value:z.1f} \N{PLUS-MINUS SIGN} {loss.high - loss.value:.1f}"
            ink = "white" if darkness > 0.6 else INK
            weight = "bold" if is_framed else "normal"
            ax.text(column, row, text, ha="center", va="center", fontsize=9, color=ink, weight=weight)
        unclustered = (own["bayes"] - own["baseline"]).mean()
        ax.text(len(methods), row, f"{unclustered:.0f}", ha="center", va="center", fontsize=9, color=GREY)
    headings = [textwrap.fill(literal(name), 15) for name in [*methods, "largest class alone"]]
    ax.set_xticks(range(len(headings)), headings)
    ax.set_yticks(range(len(situations)), map(literal, situations))
    ax.set(xlim=(-0.5, len(headings) - 0.5), ylim=(len(situations) - 0.5, -0.5))
    ax.xaxis.tick_top()
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    leader = max(methods, key=n_framed.__getitem__)
    title = (
        f"What to use when. Most often among the best: {literal(leader)}, "
        f"in {n_framed[leader]} of {len(situations)} situations"
    )
    note = (
        f"Accuracy in {LOST}, with the 95% margin; lower is better. Framed: from the row's best method down "
        f"to the last that is within {AS_GOOD_POINTS} point of it, or not clearly behind it "
        "on the same tables. Made-up tables, with k known. "
        "Unless a row says otherwise, they are drawn from the model that latent classes assume."
    )
    return finish(figure, title, note, [])


def _among_the_best(losses: pd.DataFrame) -> pd.Index:
    """A method that loses less than a framed one is framed too, though its own interval may be narrower."""
    means = losses.mean()
    limit = max(means[method] for method in losses if _is_as_good(losses, method))
    return means.index[means <= limit]


def _is_as_good(losses: pd.DataFrame, method: str) -> bool:
    behind = of_mean(losses[method] - losses[losses.mean().idxmin()])
    return bool(behind.value <= AS_GOOD_POINTS or behind.low <= 0)
