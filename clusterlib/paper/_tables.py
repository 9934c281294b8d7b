"""The paper's tables. All but the first are functions of the table of runs."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from .._table import Schema
from ..datasets import Dataset
from ._intervals import DECIMALS, of_share
from ._study import ALGORITHMS, KMEANS, KPROTOTYPES, check_dataset
from ._valid import VALID_POINTS, interval_counts, interval_ends, interval_names

SETTING = ["dataset", "algorithm", "gamma"]
SCREEN_POINTS = 5  # a setting passes if its lowest-cost runs are this near its best accuracy
TOP_POINTS = 1  # a run is at the top if it is this near the best accuracy


def describe_datasets(datasets: Iterable[Dataset]) -> pd.DataFrame:
    """Table 1: each data set's rows, features of each kind, columns after 1-of-K coding, and classes.

    >>> from clusterlib import load_dataset
    >>> describe_datasets([load_dataset("credit")])
      dataset  rows  numeric  categorical  coded  classes
    0  credit   666        6            9     49        2
    """
    rows = []
    for data in datasets:
        check_dataset(data)
        schema = Schema.learn(data.features, data.types)
        row = {
            "dataset": data.name,
            "rows": len(data.features),
            "numeric": len(schema.numeric),
            "categorical": len(schema.nominal),
            "coded": len(schema.numeric) + sum(len(column.levels) for column in schema.nominal),
            "classes": data.labels.nunique(),
        }
        rows.append(row)
    return pd.DataFrame(rows)


def excess_cost(runs: pd.DataFrame) -> pd.Series:
    """Each run's cost above the lowest of its setting, as a share. Rounded, so that equal costs are equal.

    It is NaN for an algorithm without a cost.
    """
    missing = [name for name in [*SETTING, "cost", "n_iter", "accuracy"] if name not in runs]
    if missing:
        raise ValueError(f"expected the table that run_study returns, but it has no column {missing[0]!r}")
    lowest = runs.groupby(SETTING, dropna=False)["cost"].transform("min").to_numpy()
    unit = np.where(lowest == 0, 1, np.abs(lowest))
    return ((runs["cost"] - lowest) / unit).round(DECIMALS)


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each setting of `run_study`'s table. Accuracies and shares of runs are in per cent.

    Returns
    -------
    DataFrame
        `n_iter` (mean); `best` accuracy; the share of runs that are `valid` (within 10 points of it) and
        `top` (within 1); the `lowest_cost` and the share that `reach` it; the `accuracy` there (mean) and its
        `spread` (largest minus smallest); Spearman's `rho` of cost and accuracy, NaN if either is constant.
        Each setting is held against its own best. For the shares in Figs. 6 to 8, see `crowding`. For a model
        without a cost, all from `lowest_cost` on are NaN.

    Examples
    --------
    >>> runs = pd.DataFrame({"cost": [5, 5, 7, 9], "accuracy": [0.9, 0.8, 0.95, 0.5], "n_iter": 3})
    >>> runs = runs.assign(dataset="toy", algorithm="k-means", gamma=2.0)
    >>> summarise(runs)[["best", "valid", "reach", "accuracy", "spread"]].round(1)
       best  valid  reach  accuracy  spread
    0  95.0   50.0   50.0      85.0    10.0
    """
    groups = runs.assign(excess=excess_cost(runs).to_numpy()).groupby(SETTING, sort=False, dropna=False)
    rows = [dict(zip(SETTING, setting, strict=True)) | _summarise_setting(own) for setting, own in groups]
    return pd.DataFrame(rows)


def _summarise_setting(runs: pd.DataFrame) -> dict[str, float]:
    accuracy = 100 * runs["accuracy"].reset_index(drop=True)
    excess = runs["excess"].reset_index(drop=True)
    is_lowest = excess == 0
    below_best = (accuracy.max() - accuracy).round(DECIMALS)
    both_vary = accuracy.nunique() > 1 and excess.nunique() > 1
    return {
        "n_iter": runs["n_iter"].mean(),
        "best": accuracy.max(),
        "valid": 100 * (below_best <= VALID_POINTS).mean(),
        "top": 100 * (below_best <= TOP_POINTS).mean(),
        "lowest_cost": float(runs["cost"].min()),
        "reach": 100 * is_lowest.mean() if is_lowest.any() else np.nan,
        "accuracy": accuracy[is_lowest].mean(),
        "spread": accuracy[is_lowest].max() - accuracy[is_lowest].min(),
        "rho": excess.corr(accuracy, method="spearman") if both_vary else np.nan,
    }


def screen(runs: pd.DataFrame) -> pd.DataFrame:
    """Table 2: on which data sets does a low cost go with a high accuracy?

    A setting's gap is its best accuracy minus the mean accuracy of its lowest-cost runs, in points. It passes
    with a gap of at most 5. A data set passes if k-means does, and more than half of the gammas.

    Returns
    -------
    DataFrame
        A row for each data set. For k-prototypes, the gap and Spearman's rho are medians over the gammas,
        which `gamma_values` lists. Any other algorithm has its gap and rho too, and no say in `passes`.

    Examples
    --------
    >>> from clusterlib import load_dataset, paper
    >>> runs = paper.run_study(load_dataset("voting"), gammas=[0.5, 1.0])
    >>> screen(runs)[["dataset", "passes", "gamma_values"]]
      dataset  passes gamma_values
    0  voting    True        0.5 1
    """
    summary = summarise(runs)
    summary["gap"] = (summary["best"] - summary["accuracy"]).round(DECIMALS)
    summary["passes"] = summary["gap"] <= SCREEN_POINTS
    rows = []
    for name, settings in summary.groupby("dataset", sort=False):
        means, prototypes = split(settings)
        row = {
            "dataset": name,
            **_gap_and_rho("kmeans", means),
            **_gap_and_rho("kprototypes", prototypes),
            "gammas_passed": prototypes["passes"].sum(),
            "gammas": len(prototypes),
            "passes": means["passes"].all() and prototypes["passes"].mean() > 0.5,
            "gamma_values": " ".join(f"{gamma:g}" for gamma in prototypes["gamma"]),
        }
        for other in algorithms(settings)[len(ALGORITHMS) :]:
            row |= _gap_and_rho(other, settings[settings["algorithm"] == other])
        rows.append(row)
    return pd.DataFrame(rows)


def _gap_and_rho(prefix: str, settings: pd.DataFrame) -> dict[str, Any]:
    return {f"{prefix}_{name}": settings[name].dropna().median() for name in ("gap", "rho")}


def split(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of k-means, and those of k-prototypes."""
    missing = [name for name in ALGORITHMS if name not in set(table["algorithm"])]
    if missing:
        raise ValueError(f"the table has no rows for {missing[0]}; the comparison needs both algorithms")
    return table[table["algorithm"] == KMEANS], table[table["algorithm"] == KPROTOTYPES]


def algorithms(table: pd.DataFrame) -> list[str]:
    """The paper's two, and then any others."""
    split(table)
    return list(dict.fromkeys([*ALGORITHMS, *table["algorithm"]]))


def accuracy_intervals(runs: pd.DataFrame, *, best: float = 0.0) -> pd.DataFrame:
    """Figs. 6 to 8: how many runs on one data set end in each interval of accuracy.

    "(88, 89]" is above 88% and at most 89%. The intervals go down to 10 points below the best accuracy, where
    the valid runs end, and the last row has the rest. To compare two tables, give both the same `best`.

    Returns
    -------
    DataFrame
        `interval`; the runs of `k-means`, of `k-prototypes` (the mean over the gammas) and of any other
        algorithm; and for each, as in "k-means lowest cost", whether a lowest-cost run is among them.

    Examples
    --------
    >>> from clusterlib import load_dataset, paper
    >>> table = accuracy_intervals(paper.run_study(load_dataset("voting"), n_runs=10))
    >>> table[["k-means", "k-prototypes"]].sum().round().tolist()
    [10.0, 10.0]
    """
    is_lowest = excess_cost(runs).to_numpy() == 0
    names = runs["dataset"].unique()
    if len(names) != 1:
        raise ValueError(f"expected the runs of one data set, but got those of {list(names)}")
    if not 0 <= best <= 1:
        raise ValueError(f"best must be an accuracy from 0 to 1, not {best}")
    ends = interval_ends(max(best, runs["accuracy"].max()))
    table = pd.DataFrame({"dataset": names[0], "interval": interval_names(ends)})
    for algorithm in algorithms(runs):
        own = (runs["algorithm"] == algorithm).to_numpy()
        table[algorithm] = interval_counts(runs["accuracy"][own], ends) / n_settings(runs, algorithm)
        table[f"{algorithm} lowest cost"] = interval_counts(runs["accuracy"][own & is_lowest], ends) > 0
    return table


def n_settings(runs: pd.DataFrame, algorithm: str) -> int:
    return runs.loc[runs["algorithm"] == algorithm, "gamma"].nunique(dropna=False)


def crowding(runs: pd.DataFrame) -> pd.DataFrame:
    """The shares behind "more stable", counted in the very intervals of Figs. 6 to 8.

    Returns
    -------
    DataFrame
        A row for each data set and algorithm. `valid` is the per cent of its runs within 10 points of the
        best accuracy of any algorithm. `top` is the per cent of those in the highest interval that it
        reaches, and `fullest` in its fullest one; both are NaN without a valid run. Each has Wilson's 95%
        interval, as `valid_low` and `valid_high`.

    Examples
    --------
    >>> runs = pd.DataFrame({"algorithm": ["k-means"] * 4 + ["k-prototypes"] * 4, "cost": 1, "n_iter": 3})
    >>> runs = runs.assign(dataset="toy", gamma=2.0, accuracy=[0.9, 0.9, 0.9, 0.5, 0.9, 0.88, 0.88, 0.85])
    >>> crowding(runs)[["algorithm", "valid", "top", "fullest"]]
          algorithm  valid    top  fullest
    0       k-means   75.0  100.0    100.0
    1  k-prototypes  100.0   25.0     50.0
    """
    return crowding_by_rule(runs, "points")


def crowding_by_rule(runs: pd.DataFrame, rule: str) -> pd.DataFrame:
    excess_cost(runs)  # refuses any other table
    rows = []
    for name, own in runs.groupby("dataset", sort=False):
        for algorithm in algorithms(own):
            accuracies = own.loc[own["algorithm"] == algorithm, "accuracy"]
            best = (accuracies if rule == "own best" else own["accuracy"]).max()
            valid = interval_counts(accuracies, interval_ends(best, rule))[:-1]
            highest = np.argmax(valid > 0)
            row = {"dataset": name, "algorithm": algorithm}
            row |= of_share(valid.sum(), len(accuracies)).columns("valid")
            row |= of_share(valid[highest], valid.sum()).columns("top")
            row |= of_share(valid.max(), valid.sum()).columns("fullest")
            rows.append(row)
    return pd.DataFrame(rows)
