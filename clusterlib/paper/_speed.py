"""One estimate of the time, for the figures and the verdicts alike: iterations, times what one takes.

The clock is asked only what an iteration takes. The iterations are counted in all the runs of the study, as
Fig. 4 counts them, and not in the few that were timed.
"""

import numpy as np
import pandas as pd

from ._intervals import N_RESAMPLES, of_draws
from ._resampling import SEED, Draws, over_gammas, resample
from ._study import ALGORITHMS
from ._tables import excess_cost, split


def time_ratios(runs: pd.DataFrame, timings: pd.DataFrame) -> pd.DataFrame:
    """k-means over k-prototypes in the textbook code: ``time = iterations x per_iteration``.

    Parameters
    ----------
    runs, timings : DataFrame
        The tables of `run_study` and `time_study`.

    Returns
    -------
    DataFrame
        A row for each data set that was timed, with the three ratios. Each has a 95% interval, as `time_low`
        and `time_high`, from resampling the runs and from the spread of the repeats. With one repeat, it
        leaves out the clock's noise.

    Examples
    --------
    >>> setting = {"dataset": "toy", "algorithm": ["k-means", "k-prototypes"], "gamma": 2.0, "n_iter": [3, 6]}
    >>> runs = pd.DataFrame({**setting, "cost": 1.0, "accuracy": 1.0})
    >>> timings = pd.DataFrame({**setting, "code": "textbook", "seconds": [12.0, 6.0]})
    >>> time_ratios(runs, timings)[["time", "iterations", "per_iteration"]]
       time  iterations  per_iteration
    0   2.0         0.5            4.0
    """
    rows = []
    for name in textbook_times(timings)["dataset"].unique():
        iterations, each = ratio_draws(runs, timings, name)
        row = {"dataset": name}
        row |= of_draws(iterations * each).columns("time")
        row |= of_draws(iterations).columns("iterations")
        row |= of_draws(each).columns("per_iteration")
        rows.append(row)
    return pd.DataFrame(rows)


def textbook_times(timings: pd.DataFrame) -> pd.DataFrame:
    missing = [name for name in ["dataset", "algorithm", "code", "n_iter", "seconds"] if name not in timings]
    if missing:
        raise ValueError(f"expected the table that time_study returns, but it has no column {missing[0]!r}")
    return timings[timings["code"] == "textbook"]


def ratio_draws(runs: pd.DataFrame, timings: pd.DataFrame, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Draws of the ratio of iterations, and of the ratio of an iteration's time, on one data set."""
    excess_cost(runs)  # refuses any other table
    return ratios_from(resample(runs[runs["dataset"] == name]), timings[timings["dataset"] == name])


def ratios_from(draws: tuple[Draws, Draws], timings: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """`ratio_draws`, from one data set's resampled runs and timings."""
    means, prototypes = draws
    iterations = over_gammas(means.n_iter) / over_gammas(prototypes.n_iter)
    first, second = map(per_iteration, split(textbook_times(timings)))
    # Repeat by repeat, since a busy spell slows both algorithms.
    return iterations, geometric_mean_draws((first / second).dropna().to_numpy())


def per_iteration(timings: pd.DataFrame) -> pd.Series:
    """For each repeat of one algorithm, the seconds that one iteration of 100 runs takes."""
    means = _by_repeat(timings)
    return means["seconds"] / means["n_iter"]


def n_repeats(timings: pd.DataFrame) -> int:
    return len(_by_repeat(timings))


def _by_repeat(timings: pd.DataFrame) -> pd.DataFrame:
    """Means over the gammas. A table without the column is one repeat."""
    repeats = timings["repeat"].to_numpy() if "repeat" in timings else np.zeros(len(timings))
    return timings.groupby(repeats)[["seconds", "n_iter"]].mean()


def geometric_mean_draws(values: np.ndarray) -> np.ndarray:
    """The geometric mean, then draws around it from Student's t: a few repeats are too few to resample."""
    logs = np.log(values)
    deviations = np.zeros(N_RESAMPLES)
    if len(logs) > 1:
        standard_error = logs.std(ddof=1) / np.sqrt(len(logs))
        deviations = standard_error * np.random.default_rng(SEED).standard_t(len(logs) - 1, N_RESAMPLES)
    return np.exp(logs.mean() + np.r_[0, deviations])


def seconds_draws(timings: pd.DataFrame, runs: pd.DataFrame | None) -> np.ndarray:
    """Draws of the seconds for 100 runs, from the timings of one algorithm and code on one data set."""
    name, algorithm, code = timings.iloc[0][["dataset", "algorithm", "code"]]
    if runs is None or code != "textbook":
        return geometric_mean_draws(_by_repeat(timings)["seconds"].to_numpy())
    draws = resample(runs[runs["dataset"] == name])[ALGORITHMS.index(algorithm)]
    return over_gammas(draws.n_iter) * geometric_mean_draws(per_iteration(timings).to_numpy())
