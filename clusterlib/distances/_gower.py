"""Gower's distance, for tables that mix the six types of attribute."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from .._table import as_frame, check_count
from .._table.doubts import warn_of_misreading
from .._table.space import Extent
from ._measures import GowerMeasure, learn_gower
from ._pairs import MAX_SCANNED_ROWS, check_pair_count
from ._tables import learn_both

_WAY_OUT = "take a sample, ask for some of the rows at a time, or use Gower().fit(X).neighbors(X, n)"


def gower_distances(X: Any, Y: Any = None, *, types: Any = None, feature_weights: Any = None) -> np.ndarray:
    """Gower's distance between rows: the weighted mean of a distance from 0 to 1 for each attribute.

    A category gives 0 if equal and 1 if not. A number gives ``|x - y| / range``, after the log of a ratio or
    the rank of an ordinal. An attribute is skipped for a pair if either value is missing, or if it is
    asymmetric and absent in both.

    Parameters
    ----------
    X : table of shape (n, n_columns)
    Y : table of shape (m, n_columns), optional
        By default, X. Ranges come from both tables; `Gower` fixes them instead.
    types, feature_weights : dict, optional
        An attribute type and a weight for some of the columns.

    Returns
    -------
    ndarray of shape (n, m), float64
        From 0 to 1. NaN where missing values leave two rows nothing to compare.

    Examples
    --------
    >>> gower_distances([["a", 0], ["a", 5], ["b", 10]])
    array([[0.  , 0.25, 1.  ],
           [0.25, 0.  , 0.75],
           [1.  , 0.75, 0.  ]])
    """
    schema, numbers, _, frames = learn_both(as_frame(X), Y, types, feature_weights)
    check_pair_count(len(frames[0]), len(frames[-1]), "gower_distances", _WAY_OUT)
    warn_of_misreading(frames[0], schema, types)
    return GowerMeasure(schema, Extent.of(numbers)).pairs(*frames).matrix()


class Gower(BaseEstimator):
    """Gower's distance with the types and ranges of one table, so that new rows do not change the scale.

    Parameters
    ----------
    types, feature_weights : dict, optional
        An attribute type and a weight for some of the columns.

    Attributes
    ----------
    ranges_ : Series
        The range of each number, after the log of a ratio or the rank of an ordinal.

    Examples
    --------
    >>> gower = Gower().fit([[0], [10]])
    >>> gower.pairwise([[0], [10]], [[2], [6]])
    array([[0.2, 0.6],
           [0.8, 0.4]])
    >>> gower.neighbors([[6]], 1)
    (array([[0.4]]), array([[1]]))
    """

    def __init__(self, *, types: Any = None, feature_weights: Any = None) -> None:
        self.types = types
        self.feature_weights = feature_weights

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the types and ranges of X, and keep its rows for `neighbors`."""
        frame = as_frame(X)
        self._measure = learn_gower(frame, self.types, self.feature_weights)
        schema = self._measure.schema
        self._rows = frame[[column.name for column in schema.columns]].copy()
        self.ranges_ = pd.Series(self._measure.extent.span, [column.name for column in schema.numeric])
        return self

    def pairwise(self, A: Any, B: Any = None) -> np.ndarray:
        """Distances between the rows of A and of B (by default, A). No attribute gives more than 1."""
        frames = [self._align(A)] if B is None else [self._align(A), self._align(B)]
        check_pair_count(len(frames[0]), len(frames[-1]), "Gower.pairwise", _WAY_OUT)
        return self._measure.pairs(*frames).matrix()

    def neighbors(self, A: Any, n: int) -> tuple[np.ndarray, np.ndarray]:
        """For each row of A, the `n` nearest rows of the fitted table, found a block at a time.

        Returns
        -------
        distances, indices : ndarray of shape (len(A), n)
            Nearest first, and the earlier row on a tie. Indices are positions. A row that is in the fitted
            table finds itself; rows with nothing to compare come last, at NaN.
        """
        frame = self._align(A)
        fitted = len(self._rows)
        if check_count("n", n) > fitted:
            raise ValueError(f"n is {n:,}, but the fitted table has only {fitted:,} rows")
        way_out = "ask for some of the rows at a time"
        check_pair_count(len(frame), 2 * n, "Gower.neighbors, with an index beside each distance,", way_out)
        check_pair_count(len(frame), fitted, "Gower.neighbors", way_out, MAX_SCANNED_ROWS)
        return self._measure.pairs(frame, self._rows).nearest(n)

    def _align(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        return self._measure.schema.align(X, "Gower")
