"""What other random starts might have given: the bootstrap, over the runs of each setting."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ._intervals import N_RESAMPLES
from ._tables import excess_cost, split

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
