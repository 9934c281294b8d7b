"""Each cluster's centre and spread, beside the whole table's."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._table import Column, Schema, as_frame
from .._table.options import check_sample_weight
from ..metrics._labels import code_labels

_FIELDS = [
    *("type", "size", "centre", "spread", "overall_centre", "overall_spread"),
    *("missing", "share", "overall_share", "difference"),
]


def profile(
    X: Any, labels: ArrayLike, *, types: Any = None, feature_weights: Any = None, sample_weight: Any = None
) -> pd.DataFrame:
    """Each cluster's centre and spread in every column, beside the whole table's, in the table's own units.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
    labels : array-like of shape (n_rows,)
        Noise (-1) is described like any other group.
    types, feature_weights : dict, optional
        An attribute type for some of the columns. A weight matters only if it is 0, which drops the column.
    sample_weight : array-like of shape (n_rows,), optional
        A row of weight 3 counts as three such rows, in `size` too.

    Returns
    -------
    DataFrame, indexed by (cluster, column)
        - `type`, the cluster's `size`, and the share of its rows that are `missing` the column.
        - `centre` and `spread`: of a number, the mean (of a ratio, the geometric mean) and the standard
          deviation; of a category, the mode (of an ordinal, the median level) and the share of rows that do
          not hold it. `overall_centre` and `overall_spread` are the same for the whole table.
        - `share` and `overall_share`: how much of the cluster and of the table holds the cluster's level.
        - `difference`: the cluster's mean less the table's, in the table's standard deviations. It is
          measured on a ratio's log, an ordinal's rank, and the 0/1 column of a category's mode.

    Examples
    --------
    >>> table = pd.DataFrame({"plan": ["a", "a", "b", "b", "a"], "spend": [0, 2, 10, 12, 11]})
    >>> profile(table, [0, 0, 1, 1, 1])[["centre", "overall_centre", "spread", "difference"]].round(2)
                   centre overall_centre  spread  difference
    cluster column
    0       plan        a              a    0.00        0.82
            spend     1.0            7.0    1.00       -1.20
    1       plan        b              a    0.33        0.54
            spend    11.0            7.0    0.82        0.80
    """
    frame = as_frame(X)
    codes, clusters = code_labels(labels, beside=frame)
    weights = check_sample_weight(sample_weight, len(frame))
    columns = Schema.learn(frame, types, feature_weights).columns
    k = len(clusters)
    by_cluster = Groups(codes, np.ones(len(codes)) if weights is None else weights, k)

    by_column = []
    for column in columns:
        values = frame[column.name]
        describe = _numbers if column.kind in ("interval", "ratio") else _levels
        own = describe(column, values, by_cluster)
        whole = describe(column, values, by_cluster.pooled())
        own["type"] = [column.kind] * k
        own["size"] = np.bincount(codes, weights)
        own["overall_centre"] = list(whole["centre"]) * k
        own["overall_spread"] = list(whole["spread"]) * k
        own["missing"] = by_cluster.mean(values.isna().to_numpy(float))
        by_column.append(list(zip(*(own[field] for field in _FIELDS), strict=True)))

    rows = [of_column[cluster] for cluster in range(k) for of_column in by_column]
    names = pd.Index([column.name for column in columns], tupleize_cols=False)
    index = pd.MultiIndex.from_product([clusters, names], names=["cluster", "column"])
    # Through objects, or a category's level 3 would become 3.0 beside a mean.
    table = pd.DataFrame(rows, index=index, columns=_FIELDS, dtype=object)
    all_numbers = all(column.kind in ("interval", "ratio") for column in columns)
    kept = [] if all_numbers else ["centre", "overall_centre"]
    return table.assign(**table.drop(columns=kept).infer_objects())


@dataclass(frozen=True)
class Groups:
    """Weighted figures for each group of rows. They skip missing values, and are NaN where all are."""

    codes: np.ndarray
    weights: np.ndarray
    k: int

    def pooled(self) -> "Groups":
        """All the rows as one group."""
        return Groups(np.zeros_like(self.codes), self.weights, 1)

    def sum(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.codes, np.where(np.isnan(values), 0, values) * self.weights, self.k)

    def effective_sizes(self, counted: np.ndarray) -> np.ndarray:
        """Kish's effective number of the counted rows: `(sum w)^2 / sum w^2`."""
        squares = self.sum(counted * self.weights)
        return self.sum(counted) ** 2 / np.where(squares > 0, squares, 1)

    def mean(self, values: np.ndarray) -> np.ndarray:
        observed = self.sum(~np.isnan(values))
        # Counted from the least value, a constant's mean is exactly that constant.
        least = np.fmin.reduce(values)
        return least + self.sum(values - least) / np.where(observed > 0, observed, np.nan)

    def deviation(self, values: np.ndarray) -> np.ndarray:
        return np.sqrt(self.mean((values - self.mean(values)[self.codes]) ** 2))

    def difference(self, values: np.ndarray) -> np.ndarray:
        """Each group's mean less that of all rows, in their standard deviations."""
        everyone = self.pooled()
        return (self.mean(values) - everyone.mean(values)) / (everyone.deviation(values)[0] or 1)

    def counts(self, levels: np.ndarray) -> pd.Series:
        """The weight of each (group, level) that occurs."""
        return pd.Series(self.weights).groupby([self.codes, levels]).sum()


def weighted_median(values: np.ndarray, weights: np.ndarray) -> float:
    """The median, where a value of weight 2 counts as two.

    >>> weighted_median(np.array([1, 2, 10]), np.array([1, 1, 2]))
    6.0
    """
    lower = np.quantile(values, 0.5, weights=weights, method="inverted_cdf")
    upper = -np.quantile(-values, 0.5, weights=weights, method="inverted_cdf")
    return float((lower + upper) / 2)


def _numbers(column: Column, values: pd.Series, groups: Groups) -> dict[str, Any]:
    numbers = column.numbers(values)
    unlogged = replace(column, kind="interval").numbers(values) if column.kind == "ratio" else numbers
    of_differences = replace(column, kind="interval", clock=column.clock and "duration")
    means = groups.mean(numbers)
    return {
        "centre": column.restore(means),
        "spread": of_differences.restore(groups.deviation(unlogged)),
        "share": np.full(len(means), np.nan),
        "overall_share": np.full(len(means), np.nan),
        "difference": groups.difference(numbers),
    }


def _levels(column: Column, values: pd.Series, groups: Groups) -> dict[str, Any]:
    levels = (*column.levels, None)
    missing = len(column.levels)
    if column.kind == "ordinal":
        ranks = column.numbers(values)
        held = np.nan_to_num(ranks, nan=missing).astype(np.intp)
        choose = partial(_median, missing=missing)
    else:
        held = column.codes(values).astype(np.intp)
        choose = partial(pd.Series.idxmax)
    centres = np.array([choose(own.droplevel(0)) for _, own in groups.counts(held).groupby(level=0)])

    share = groups.mean((held == centres[groups.codes]).astype(float))
    totals = np.bincount(held, groups.weights)
    overall = totals[centres] / totals.sum()
    if column.kind == "ordinal":
        difference = groups.difference(ranks)
    else:
        deviation = np.sqrt(overall * (1 - overall))
        difference = (share - overall) / np.where(deviation > 0, deviation, 1)
    return {
        "centre": [levels[code] for code in centres],
        "spread": 1 - share,
        "share": share,
        "overall_share": overall,
        "difference": difference,
    }


def _median(counts: pd.Series, missing: int) -> int:
    """The lowest rank that half of the known ones do not pass."""
    running = counts.drop(missing, errors="ignore").cumsum()
    return (2 * running >= running.max()).idxmax() if len(running) else missing
