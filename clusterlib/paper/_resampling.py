"""What other random starts might have given: the bootstrap, over the runs of each setting."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ._intervals import N_RESAMPLES, Estimate, difference, of_draws, of_share
from ._study import ALGORITHMS, KPROTOTYPES
from ._tables import VALID_POINTS, accuracy_intervals, crowding, excess_cost, split

SEED = 0  # one table of runs always gets the same intervals


class Draws(NamedTuple):
    """One algorithm on one data set. Each array is (1 + resamples, settings), with the real runs first."""

    best: np.ndarray  # accuracy, in per cent
    kept: np.ndarray  # the mean accuracy of the lowest-cost runs: what one would keep without labels
    spread: np.ndarray  # of the accuracies of those runs
    n_iter: np.ndarray  # the mean


def resample(runs: pd.DataFrame) -> tuple[Draws, Draws]:
    """The draws of k-means, and those of k-prototypes, from the runs on one data set."""
    rng = np.random.default_rng(SEED)
    means, prototypes = split(runs)
    return resample_algorithm(means, rng), resample_algorithm(prototypes, rng)


def resample_algorithm(runs: pd.DataFrame, rng: np.random.Generator) -> Draws:
    settings = [_resample_setting(own, rng) for _, own in runs.groupby("gamma", dropna=False)]
    return Draws(*np.stack(settings, axis=-1))


def _resample_setting(runs: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
    n_runs = len(runs)
    picks = np.vstack([np.arange(n_runs), rng.integers(n_runs, size=(N_RESAMPLES, n_runs))])
    cost = excess_cost(runs).to_numpy()[picks]
    accuracy = 100 * runs["accuracy"].to_numpy()[picks]
    at_lowest = np.where(cost == cost.min(axis=1, keepdims=True), accuracy, np.nan)
    draws = Draws(
        best=accuracy.max(axis=1),
        kept=np.nanmean(at_lowest, axis=1),
        spread=np.nanmax(at_lowest, axis=1) - np.nanmin(at_lowest, axis=1),
        n_iter=runs["n_iter"].to_numpy(dtype=float)[picks].mean(axis=1),
    )
    stacked = np.array(draws)
    if n_runs == 1:  # resamples of one run would all agree, and pass for certainty
        stacked[:, 1:] = np.nan
    return stacked


def over_gammas(draws: np.ndarray) -> np.ndarray:
    """The mean over the settings, so that more runs give k-prototypes no better chance of a lucky one."""
    return draws.mean(axis=1)


def reach(runs: pd.DataFrame) -> Estimate:
    """The per cent of one algorithm's runs that end at the lowest cost of their setting."""
    return of_share((excess_cost(runs) == 0).sum(), len(runs))


def crowds(runs: pd.DataFrame) -> tuple[Estimate, Estimate]:
    """The per cent of k-means' valid runs in its top interval, and of k-prototypes' in each gamma's fullest.

    On a mixed table each gamma has its own optimum, so pooling them would make k-prototypes look unstable.
    """
    means, prototypes = split(runs)
    best = runs["accuracy"].max()
    n_valid = 0
    n_fullest = 0
    for _, own in prototypes.groupby("gamma"):
        counts = accuracy_intervals(pd.concat([means, own]), best=best)[KPROTOTYPES].head(VALID_POINTS)
        n_valid += counts.sum()
        n_fullest += counts.max()
    top = Estimate.from_row(crowding(runs).iloc[0], "top")
    return top, of_share(n_fullest, n_valid)


def head_to_head(runs: pd.DataFrame) -> pd.DataFrame:
    """k-means against k-prototypes on each data set, in four measures with 95% intervals.

    `best` is the highest accuracy of any run, and `kept` that of the lowest-cost runs, which one would keep
    without labels. `crowd` is the paper's stability: the share of the valid runs that are in one interval,
    the top one of k-means and the fullest of each gamma. `reach` is the share of runs that end at the lowest
    cost. All are in per cent, and those of k-prototypes are taken gamma by gamma, and then averaged.

    Returns
    -------
    DataFrame
        A row for each `dataset` and `measure`: the values of `k-means` and `k-prototypes`, the `lead` of
        k-means in points, and its interval from `low` to `high`. That covers the luck of the starts, and says
        nothing of other rows.

    Examples
    --------
    >>> from clusterlib import load_dataset, paper
    >>> table = head_to_head(paper.run_study(load_dataset("voting"), gammas=[1.0]))
    >>> table.set_index("measure")["k-means"].round().to_dict()
    {'best': 88.0, 'kept': 88.0, 'crowd': 100.0, 'reach': 100.0}
    """
    excess_cost(runs)  # refuses any other table
    rows = []
    for name, own in runs[runs["algorithm"].isin(ALGORITHMS)].groupby("dataset", sort=False):
        means, prototypes = resample(own)
        for measure in ("best", "kept"):
            first = over_gammas(getattr(means, measure))
            second = over_gammas(getattr(prototypes, measure))
            rows.append((name, measure, first[0], second[0], *of_draws(first - second)))
        for measure, shares in {"crowd": crowds(own), "reach": tuple(map(reach, split(own)))}.items():
            rows.append((name, measure, shares[0].value, shares[1].value, *difference(*shares)))
    columns = ["dataset", "measure", "k-means", "k-prototypes", "lead", "low", "high"]
    return pd.DataFrame(rows, columns=columns)
