"""A measure that needs no distance: how much shorter the clusters make the table, written down in bits."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import gammaln

from .._core.bins import quantile_bins
from .._table import Schema, as_frame
from ._labels import code_labels

PRIOR = 0.5  # what the Krichevsky-Trofimov code adds to every count


def bits_saved(X: Any, labels: ArrayLike, *, types: Any = None) -> float:
    """Bits a row that the clusters save in writing the table down, after paying for the labels.

    Higher is better. One cluster scores 0, and clusters that tell nothing about the columns score below 0.
    It uses no distance, so it can compare algorithms whose costs cannot be compared. Do that at equal k:
    more clusters also save bits by cutting correlated numbers ever finer.

    Each column is written with the Krichevsky-Trofimov code, for each cluster or for the whole table,
    whichever is shorter. Numbers go in five quantile bins, and missing is a level. Every row must be
    written, so noise (label -1) is one more cluster.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
    labels : array-like of shape (n_rows,)
    types : dict, optional
        An attribute type for some of the columns.

    Examples
    --------
    The labels cost as much as one column, so they pay only where several columns agree:

    >>> column = ["a", "a", "b", "b"]
    >>> round(bits_saved({"x": column}, [0, 0, 1, 1]), 4)
    -0.7075
    >>> round(bits_saved({"x": column, "y": column, "z": column}, [0, 0, 1, 1]), 4)
    0.585
    """
    frame = as_frame(X)
    clusters, _ = code_labels(labels, beside=frame)
    return saving(as_levels(Schema.learn(frame, types), frame), clusters)


def as_levels(schema: Schema, frame: pd.DataFrame) -> list[np.ndarray]:
    """Each column as codes from 0, with none unused."""
    columns = [*map(quantile_bins, schema.numbers(frame)), *schema.codes(frame)]
    return [pd.factorize(column)[0] for column in columns]


def saving(columns: list[np.ndarray], clusters: np.ndarray) -> float:
    """`bits_saved`, of columns and clusters that are codes from 0."""
    together = np.zeros_like(clusters)
    saved = -_code_length(clusters, together)
    for levels in columns:
        gain = _code_length(levels, together) - _code_length(levels, clusters)
        saved += max(gain, 0)
    return float(saved / len(clusters))


def _code_length(levels: np.ndarray, groups: np.ndarray) -> float:
    """Bits to write the levels one by one, each at the odds of its count so far in its group, plus a half."""
    n_levels = int(levels.max()) + 1
    _, counts = np.unique(groups * n_levels + levels, return_counts=True)
    sizes = np.bincount(groups)
    log_numerator = (gammaln(counts + PRIOR) - gammaln(PRIOR)).sum()
    log_denominator = (gammaln(sizes + n_levels * PRIOR) - gammaln(n_levels * PRIOR)).sum()
    return float((log_denominator - log_numerator) / np.log(2))
