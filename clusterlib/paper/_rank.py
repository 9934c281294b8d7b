"""Ranking methods over many tables, with the tests of Demšar (2006)."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from .._table import check_choice
from ._benchmark import SCORES
from ._intervals import CONFIDENCE, DECIMALS, of_mean


class ByTable(NamedTuple):
    """A row for each table, and a column for each method."""

    scores: pd.DataFrame  # the mean over the repeats
    ranks: pd.DataFrame  # 1 is best, and tied methods share the mean of their ranks


def rank(results: pd.DataFrame, *, measure: str = "ari") -> pd.DataFrame:
    """Rank the methods of `benchmark`'s table, and test which of them are really behind the best.

    Each table counts once, by its mean over the repeats. A fit that failed scores 0, or the table's lowest
    score if that is lower. A method that failed in every repeat on a table ranks last there.

    Parameters
    ----------
    results : DataFrame
        With the columns `dataset`, `method` and the measure.
    measure : "ari", "nmi" or "accuracy"

    Returns
    -------
    DataFrame
        A row for each `method`, from the highest mean down.

        - `mean`, and `mean_rank`, in which 1 is best.
        - `difference` from the best mean, with Student's 95% interval over the tables, from `low` to `high`.
          Each interval stands alone: it is not widened for the number of methods.
        - `p` of Wilcoxon's signed-rank test against the best method, with Holm's correction for making one
          such test for each of the others.
        - `failed`: how many fits.
        - `friedman_chi2` and `friedman_p`, the same in every row, test whether the methods differ at all.
          Read them first: the best method was picked by its result, so it leads even if all are alike.

    Examples
    --------
    >>> results = pd.DataFrame({"dataset": [*"abcdef"] * 2, "method": ["new"] * 6 + ["old"] * 6})
    >>> results["ari"] = [0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 0.4, 0.4, 0.4, 0.4, 0.4, 0.4]
    >>> rank(results)[["mean", "mean_rank", "difference", "low", "high", "p"]].round(2)
            mean  mean_rank  difference   low  high     p
    method
    new     0.75        1.0        0.00  0.00  0.00  1.00
    old     0.40        2.0       -0.35 -0.55 -0.15  0.03
    """
    scores, ranks = by_table(results, measure)
    table = pd.DataFrame({"mean": scores.mean().round(DECIMALS), "mean_rank": ranks.mean()})
    table = table.sort_values(["mean", "mean_rank"], ascending=[False, True])
    best, *others = table.index
    differences = scores.sub(scores[best], axis="index").round(DECIMALS)
    table[["difference", "low", "high"]] = [of_mean(differences[method]) for method in table.index]
    table["p"] = [1, *holm(np.array([_wilcoxon(differences[method]) for method in others]))]
    table["failed"] = results[measure].isna().groupby(results["method"], observed=True).sum()
    table["friedman_chi2"], table["friedman_p"] = friedman(ranks)
    return table


def by_table(results: pd.DataFrame, measure: str) -> ByTable:
    check_choice("measure", measure, tuple(SCORES))
    if not isinstance(results, pd.DataFrame) or not {"dataset", "method", measure} <= set(results):
        raise ValueError(f"expected the table of `benchmark`, with the columns dataset, method and {measure}")

    def mean_over_repeats(values: pd.Series) -> pd.DataFrame:
        cells = values.groupby([results["dataset"], results["method"]], observed=True)
        return cells.mean().unstack()

    results = results.reset_index(drop=True)
    values = results[measure].astype(float)
    lowest = values.groupby(results["dataset"], observed=True).transform("min")
    scores = mean_over_repeats(values.fillna(np.fmin(lowest, 0))).round(DECIMALS)
    if scores.shape[1] < 2:
        raise ValueError("a ranking needs at least two methods; run `benchmark` with its rivals")
    if scores.isna().any(axis=None):
        row, column = np.argwhere(scores.isna())[0]
        raise ValueError(
            f"{scores.columns[column]!r} was not run on {scores.index.tolist()[row]!r}, "
            "and a ranking needs every method on every table; "
            "run it there, or leave out that table or that method"
        )
    always_failed = mean_over_repeats(values).isna()
    ranks = scores.mask(always_failed).rank(axis="columns", ascending=False, na_option="bottom")
    return ByTable(scores, ranks)


def friedman(ranks: pd.DataFrame) -> tuple[float, float]:
    """Friedman's statistic, corrected for ties, and its p. Unlike scipy's, it also takes two methods."""
    n_methods = ranks.shape[1]
    deviations = ranks.to_numpy() - (n_methods + 1) / 2
    if not deviations.any():
        return 0.0, 1.0
    statistic = (n_methods - 1) * np.square(deviations.sum(axis=0)).sum() / np.square(deviations).sum()
    return float(statistic), float(stats.chi2.sf(statistic, n_methods - 1))


def critical_difference(n_tables: int, n_methods: int) -> float:
    """Nemenyi's test: two mean ranks differ, at the 5% level over all pairs, if they are further apart."""
    widest_range = stats.studentized_range.ppf(CONFIDENCE, n_methods, np.inf)
    return float(widest_range * np.sqrt(n_methods * (n_methods + 1) / (12 * n_tables)))


def holm(p_values: np.ndarray) -> np.ndarray:
    """The lowest of m p-values times m, the next times m - 1 and so on, but never out of their order."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)


def _wilcoxon(differences: pd.Series) -> float:
    """Tables on which the two methods tie are left out."""
    untied = differences[differences != 0]
    return float(stats.wilcoxon(untied).pvalue) if len(untied) else 1.0
