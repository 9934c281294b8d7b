"""The paper's tables. All but the first are functions of the table of runs."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..datasets._load import Dataset
from ._study import ALGORITHMS, KMEANS, KPROTOTYPES

SETTING = ["dataset", "algorithm", "gamma"]
SCREEN_POINTS = 5  # a setting passes if its lowest-cost runs are this near its best accuracy
VALID_POINTS = 10  # a run is valid if it is this near the best accuracy
TOP_POINTS = 1  # and in the top interval if it is this near


def describe_datasets(datasets: Iterable[Dataset]) -> pd.DataFrame:
    """Table 1: each data set's rows, features of each kind, columns after 1-of-K coding, and classes.

    >>> from clusterlib import load_dataset
    >>> describe_datasets([load_dataset("credit")])
      dataset  rows  numeric  categorical  coded  classes
    0  credit   666        6            9     49        2
    """
    rows = []
    for data in datasets:
        levels = data.features.select_dtypes("category").nunique()
        numeric = data.features.shape[1] - len(levels)
        coded = numeric + levels.sum()
        rows.append((data.name, len(data.features), numeric, len(levels), coded, data.labels.nunique()))
    return pd.DataFrame(rows, columns=["dataset", "rows", "numeric", "categorical", "coded", "classes"])


def excess_cost(runs: pd.DataFrame) -> pd.Series:
    """Each run's cost above the lowest of its setting, as a share. Rounded, so that equal costs are equal."""
    if missing := [name for name in [*SETTING, "cost", "n_iter", "accuracy"] if name not in runs]:
        raise ValueError(f"expected the table that run_study returns, but it has no column {missing[0]!r}")
    lowest = runs.groupby(SETTING)["cost"].transform("min").to_numpy()
    return ((runs["cost"] - lowest) / np.where(lowest > 0, lowest, 1)).round(10)


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each setting of `run_study`'s table. Accuracies and shares of runs are in per cent.

    Returns
    -------
    DataFrame
        `n_iter` (mean); `best` accuracy; the share of runs that are `valid` (within 10 points of it) and
        `top` (within 1); the `lowest_cost` and the share that `reach` it; the `accuracy` there (mean) and its
        `spread` (largest minus smallest); Spearman's `rho` of cost and accuracy, NaN if either is constant.

    Examples
    --------
    >>> runs = pd.DataFrame({"cost": [5, 5, 7, 9], "accuracy": [0.9, 0.8, 0.95, 0.5], "n_iter": 3})
    >>> runs = runs.assign(dataset="toy", algorithm="k-means", gamma=2.0)
    >>> summarise(runs)[["best", "valid", "reach", "accuracy", "spread"]].round(1)
       best  valid  reach  accuracy  spread
    0  95.0   50.0   50.0      85.0    10.0
    """
    groups = runs.assign(excess=excess_cost(runs).to_numpy()).groupby(SETTING, sort=False)
    return groups[["cost", "excess", "n_iter", "accuracy"]].apply(_summarise_setting).reset_index()


def _summarise_setting(runs: pd.DataFrame) -> pd.Series:
    accuracy, lowest = 100 * runs["accuracy"], runs["excess"] == 0
    below_best = (accuracy.max() - accuracy).round(10)
    varies = accuracy.nunique() > 1 and not lowest.all()
    summary = {
        "n_iter": runs["n_iter"].mean(),
        "best": accuracy.max(),
        "valid": 100 * (below_best <= VALID_POINTS).mean(),
        "top": 100 * (below_best <= TOP_POINTS).mean(),
        "lowest_cost": runs["cost"].min(),
        "reach": 100 * lowest.mean(),
        "accuracy": accuracy[lowest].mean(),
        "spread": accuracy[lowest].max() - accuracy[lowest].min(),
        "rho": runs["excess"].corr(accuracy, method="spearman") if varies else np.nan,
    }
    return pd.Series(summary)


def screen(runs: pd.DataFrame) -> pd.DataFrame:
    """Table 2: on which data sets does a low cost go with a high accuracy?

    A setting's gap is its best accuracy minus the mean accuracy of its lowest-cost runs, in points. It passes
    with a gap of at most 5. A data set passes if k-means does, and more than half of the gammas.

    Returns
    -------
    DataFrame
        A row for each data set. For k-prototypes, the gap and Spearman's rho are medians over the gammas.

    Examples
    --------
    >>> from clusterlib import load_dataset, paper
    >>> screen(paper.run_study(load_dataset("voting"), gammas=[1.0]))[["dataset", "passes"]]
      dataset  passes
    0  voting    True
    """
    summary = summarise(runs)
    summary["gap"] = (summary["best"] - summary["accuracy"]).round(10)
    summary["passes"] = summary["gap"] <= SCREEN_POINTS
    rows = []
    for name, both in summary.groupby("dataset", sort=False):
        means, prototypes = split(both)
        row = {
            "dataset": name,
            "kmeans_gap": means["gap"].median(),
            "kmeans_rho": means["rho"].dropna().median(),
            "kprototypes_gap": prototypes["gap"].median(),
            "kprototypes_rho": prototypes["rho"].dropna().median(),
            "gammas_passed": prototypes["passes"].sum(),
            "gammas": len(prototypes),
            "passes": means["passes"].all() and prototypes["passes"].mean() > 0.5,
        }
        rows.append(row)
    return pd.DataFrame(rows)


def split(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of k-means, and those of k-prototypes."""
    if missing := [name for name in ALGORITHMS if name not in set(table["algorithm"])]:
        raise ValueError(f"the table has no rows for {missing[0]}; the comparison needs both algorithms")
    return table[table["algorithm"] == KMEANS], table[table["algorithm"] == KPROTOTYPES]


def accuracy_intervals(runs: pd.DataFrame, *, best: float = 0.0) -> pd.DataFrame:
    """Figs. 6 to 8: how many runs on one data set end in each interval of accuracy.

    There are ten intervals of one point, down from the best accuracy, and one for the rest. "(88, 89]" is
    above 88% and at most 89%. To compare two tables, give both the same `best` accuracy to start from.

    Returns
    -------
    DataFrame
        `interval`; the runs of `k-means` and of `k-prototypes` (the mean over the gammas); and for each, in
        "k-means lowest cost" and "k-prototypes lowest cost", whether a lowest-cost run is among them.

    Examples
    --------
    >>> from clusterlib import load_dataset, paper
    >>> table = accuracy_intervals(paper.run_study(load_dataset("voting"), n_runs=10))
    >>> table[["k-means", "k-prototypes"]].sum().round().tolist()
    [10.0, 10.0]
    """
    lowest = excess_cost(runs).to_numpy() == 0
    names = runs["dataset"].unique()
    if len(names) != 1:
        raise ValueError(f"expected the runs of one data set, but got those of {list(names)}")
    if not 0 <= best <= 1:
        raise ValueError(f"best must be an accuracy from 0 to 1, not {best}")
    ends = np.ceil((100 * np.append(runs["accuracy"], best)).round(10)).astype(int)
    upper, top = ends[:-1], ends.max()
    intervals = [f"({end - 1}, {end}]" for end in range(top, top - VALID_POINTS, -1)]
    table = pd.DataFrame({"dataset": names[0], "interval": [*intervals, f"[0, {top - VALID_POINTS}]"]})
    placed = runs.assign(row=np.minimum(top - upper, VALID_POINTS), lowest=lowest)
    for algorithm, own in zip(ALGORITHMS, split(placed), strict=True):
        table[algorithm] = np.bincount(own["row"], minlength=len(table)) / own["gamma"].nunique()
        table[f"{algorithm} lowest cost"] = table.index.isin(own.loc[own["lowest"], "row"])
    return table
