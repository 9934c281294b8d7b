"""Distances that the user has worked out: a row for each row, and a column for each fitted row."""

from math import isqrt
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import squareform

from .._core.threads import blocks
from .._table import as_frame
from ._pairs import BLOCK_CELLS, Pairs, check_pair_count

ROUNDING = 1e-6  # of the largest distance; that of a matrix which was once float32


class Precomputed:
    """The measure that looks its distances up. NaN is a pair without a distance, as with Gower's."""

    def among(self, frame: pd.DataFrame, rows: np.ndarray, others: np.ndarray | None = None) -> Pairs:
        """The distances within some rows of the table, or from them to others."""
        matrix = _as_matrix(frame)
        columns = rows if others is None else others

        def look_up(a: slice, b: slice) -> np.ndarray:
            return matrix[np.ix_(rows[a], columns[b])].astype(float, copy=False)

        return Pairs(len(rows), len(columns), others is None, look_up)


def as_table_or_distances(X: Any, metric: str) -> pd.DataFrame:
    return as_distances(X) if metric == "precomputed" else as_frame(X)


def as_distances(X: Any) -> pd.DataFrame:
    """A matrix of distances as it is, and condensed ones, as from scipy's `pdist`, as a square.

    >>> as_distances([1, 2, 3]).to_numpy().tolist()
    [[0.0, 1.0, 2.0], [1.0, 0.0, 3.0], [2.0, 3.0, 0.0]]
    """
    if sparse.issparse(X):
        raise ValueError(
            "sparse distances are not supported, since an absent pair could be at 0 or far apart; "
            "give the distance of every pair, as a square matrix or condensed, as from scipy's pdist"
        )
    is_flat = np.isscalar(X[0]) if isinstance(X, list | tuple) and X else getattr(X, "ndim", 2) == 1
    if not is_flat:
        return as_frame(X)
    n_rows = (1 + isqrt(1 + 8 * len(X))) // 2
    if n_rows * (n_rows - 1) // 2 != len(X):
        raise ValueError(
            f"condensed distances of n rows number n (n - 1) / 2, and {len(X):,} is no such number; "
            "give each pair once, as scipy's pdist does, or a square matrix"
        )
    check_pair_count(n_rows, n_rows, "a square of these distances", "take a sample of the rows")
    condensed = _as_matrix(as_frame({"distance": X}))[:, 0]
    return pd.DataFrame(squareform(condensed, checks=False), copy=False)


def check_square(frame: pd.DataFrame) -> None:
    """Refuse what cannot be the distances between all pairs of rows."""
    n_rows, n_columns = frame.shape
    if n_rows != n_columns:
        raise ValueError(
            f'metric="precomputed" takes a square matrix of distances, not {n_rows:,} rows by {n_columns:,} '
            "columns; for a table of attributes, leave metric out"
        )
    if set(frame.index) == set(frame.columns) and not frame.index.equals(frame.columns):
        raise ValueError("the distances' rows and columns are in different orders; pass X.loc[:, X.index]")
    check_distances(frame)
    matrix = _as_matrix(frame)
    rounding = ROUNDING * np.fmax.reduce(matrix, axis=None)
    if (matrix.diagonal() > rounding).any():
        raise ValueError(
            "the distances' diagonal is not 0, but a row is at 0 from itself; "
            "if these are similarities from 0 to 1, pass 1 - X"
        )
    for rows in blocks(n_rows, BLOCK_CELLS // n_rows):
        if not np.allclose(matrix[rows], matrix[:, rows].T, rtol=0, atol=rounding, equal_nan=True):
            raise ValueError("the distances are not symmetric; give both halves, or pass (X + X.T) / 2")


def check_distances(frame: pd.DataFrame) -> None:
    matrix = _as_matrix(frame)
    least = np.fmin.reduce(matrix, axis=None)
    greatest = np.fmax.reduce(matrix, axis=None)
    if np.isinf(greatest) or least < -ROUNDING * abs(greatest):
        raise ValueError(
            f"Negative values in data or infinities: distances must be finite and from 0 up, "
            f"but these run from {least:g} to {greatest:g}"
        )


def _as_matrix(frame: pd.DataFrame) -> np.ndarray:
    matrix = frame.to_numpy()
    if matrix.dtype.kind == "f":
        return matrix
    try:
        return frame.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f'metric="precomputed" takes distances, which are numbers: {error}') from None
