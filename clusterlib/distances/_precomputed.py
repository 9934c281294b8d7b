"""Distances that the user has worked out: a row for each row, and a column for each fitted row."""

import numpy as np
import pandas as pd

from .._core.threads import blocks
from ._pairs import BLOCK_CELLS, Pairs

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
