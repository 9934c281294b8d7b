"""What other random starts might have given: the bootstrap, over the runs of each setting."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ._intervals import N_RESAMPLES, Estimate, difference, of_draws, of_share
from ._study import ALGORITHMS, KMEANS, KPROTOTYPES
from ._tables import excess_cost, split
from ._valid import interval_counts, interval_ends

SEED = 0  # one table of runs always gets the same intervals
SIMILAR_POINTS = 3  # the paper calls best accuracies similar that are about 2 points apart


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
    # Without a cost, no run is the lowest, and what rests on that is NaN.
    at_lowest = np.where(cost == cost.min(axis=1, keepdims=True), accuracy, np.nan)
    n_lowest = np.isfinite(at_lowest).sum(axis=1)
    draws = Draws(
        best=accuracy.max(axis=1),
        kept=np.nansum(at_lowest, axis=1) / np.where(n_lowest > 0, n_lowest, np.nan),
        spread=np.fmax.reduce(at_lowest, axis=1) - np.fmin.reduce(at_lowest, axis=1),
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
    return of_share((excess_cost(runs) == 0).sum(), runs["cost"].count())


def crowd(runs: pd.DataFrame, best: float) -> Estimate:
    """The per cent of one algorithm's valid runs that are in the fullest interval of their setting.

    On a mixed table each gamma has its own optimum, so pooling them would make k-prototypes look unstable.
    """
    n_valid = 0
    n_fullest = 0
    for _, own in runs.groupby("gamma"):
        valid = interval_counts(own["accuracy"], interval_ends(best))[:-1]
        n_valid += valid.sum()
        n_fullest += valid.max()
    return of_share(n_fullest, n_valid)


def head_to_head(runs: pd.DataFrame) -> pd.DataFrame:
    """k-means against k-prototypes on each data set, in four measures with 95% intervals.

    `best` is the highest accuracy of any run, and `kept` that of the lowest-cost runs, which one would keep
    without labels. `crowd` is the share of the valid runs that are in the fullest interval of Figs. 6 to 8,
    and `reach` the share of all runs that end at the lowest cost. All are in per cent, and those of
    k-prototypes are taken gamma by gamma, and then averaged.

    Returns
    -------
    DataFrame
        A row for each `dataset` and `measure`: the values of `k-means` and `k-prototypes`, the `lead` of
        k-means in points, and its interval from `low` to `high`. That covers the luck of the starts, and says
        nothing of other rows. `ahead` names an algorithm if the whole interval is on its side, which for an
        accuracy means beyond 3 points. It is "similar" if the whole interval is within those, "no valid run"
        if one of the two has none, and otherwise "unclear".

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
            lead = of_draws(first - second)
            rows.append((name, measure, first[0], second[0], *lead, _ahead(lead, SIMILAR_POINTS)))
        crowds = [crowd(part, own["accuracy"].max()) for part in split(own)]
        reaches = [reach(part) for part in split(own)]
        for measure, shares in {"crowd": crowds, "reach": reaches}.items():
            lead = difference(*shares)
            rows.append((name, measure, shares[0].value, shares[1].value, *lead, _ahead(lead, 0)))
    columns = ["dataset", "measure", *ALGORITHMS, "lead", "low", "high", "ahead"]
    return pd.DataFrame(rows, columns=columns)


def _ahead(lead: Estimate, margin: float) -> str:
    if np.isnan(lead.value):
        return "no valid run"
    if lead.low > margin:
        return KMEANS
    if lead.high < -margin:
        return KPROTOTYPES
    return "similar" if -margin <= lead.low and lead.high <= margin else "unclear"
