"""Each cluster's centre and spread, beside the whole table's."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._table import Column, Schema, as_frame
from ..metrics._labels import code_labels

_FIELDS = [
    *("type", "size", "centre", "spread", "overall_centre", "overall_spread"),
    *("missing", "share", "overall_share", "difference"),
]


def profile(X: Any, labels: ArrayLike, *, types: Any = None, feature_weights: Any = None) -> pd.DataFrame:
    """Each cluster's centre and spread in every column, beside the whole table's, in the table's own units.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
    labels : array-like of shape (n_rows,)
        Noise (-1) is described like any other group.
    types, feature_weights : dict, optional
        An attribute type for some of the columns. A weight matters only if it is 0, which drops the column.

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
    columns = Schema.learn(frame, types, feature_weights).columns
    sizes = np.bincount(codes)
    parts = []
    for column in columns:
        values = frame[column.name]
        describe = _numbers if column.kind in ("interval", "ratio") else _levels
        part, whole = describe(column, values, codes), describe(column, values, np.zeros_like(codes))
        part |= {"type": [column.kind] * len(sizes), "size": sizes}
        part |= {f"overall_{field}": list(whole[field]) * len(sizes) for field in ("centre", "spread")}
        part["missing"] = np.bincount(codes, values.isna()) / sizes
        parts.append(zip(*(part[field] for field in _FIELDS), strict=True))
    rows = [row for cluster in zip(*parts, strict=True) for row in cluster]
    names = pd.Index([column.name for column in columns], tupleize_cols=False)
    index = pd.MultiIndex.from_product([clusters, names], names=["cluster", "column"])
    # Through objects, or a category's level 3 would become 3.0 beside a mean.
    table = pd.DataFrame(rows, index=index, columns=_FIELDS, dtype=object)
    all_numbers = all(column.kind in ("interval", "ratio") for column in columns)
    kept = [] if all_numbers else ["centre", "overall_centre"]
    return table.assign(**table.drop(columns=kept).infer_objects())


def _numbers(column: Column, values: pd.Series, codes: np.ndarray) -> dict[str, Any]:
    numbers = pd.Series(column.numbers(values))
    plain = replace(column, kind="interval", clock=column.clock and "duration")
    unlogged = pd.Series(replace(column, kind="interval").numbers(values))
    nothing = np.full(codes.max() + 1, np.nan)
    return {
        "centre": column.restore(numbers.groupby(codes).mean().to_numpy()),
        "spread": plain.restore(unlogged.groupby(codes).std(ddof=0).to_numpy()),
        "share": nothing,
        "overall_share": nothing,
        "difference": _difference(numbers, codes),
    }


def _levels(column: Column, values: pd.Series, codes: np.ndarray) -> dict[str, Any]:
    levels = (*column.levels, None)
    if column.kind == "ordinal":
        ranks = pd.Series(column.numbers(values))
        held = ranks.fillna(len(column.levels)).to_numpy(np.intp)
        medians = ranks.groupby(codes).quantile(0.5, interpolation="lower")
        centres = medians.fillna(len(column.levels)).to_numpy(np.intp)
    else:
        held = column.codes(values).astype(np.intp)
        cells, counts = np.unique(codes * len(levels) + held, return_counts=True)
        centres = pd.Series(counts, cells % len(levels)).groupby(cells // len(levels)).idxmax().to_numpy()
    share = np.bincount(codes, held == centres[codes]) / np.bincount(codes)
    overall = np.bincount(held)[centres] / len(held)
    if column.kind == "ordinal":
        difference = _difference(ranks, codes)
    else:
        difference = (share - overall) / np.where(overall < 1, np.sqrt(overall * (1 - overall)), 1)
    return {
        "centre": [levels[code] for code in centres],
        "spread": 1 - share,
        "share": share,
        "overall_share": overall,
        "difference": difference,
    }


def _difference(numbers: pd.Series, codes: np.ndarray) -> np.ndarray:
    numbers = numbers - numbers.min()  # a constant becomes exactly 0, whatever its mean would round to
    return ((numbers.groupby(codes).mean() - numbers.mean()) / (numbers.std(ddof=0) or 1)).to_numpy()
