"""Whatever a user calls a table, as a DataFrame."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd


def is_dask(X: Any) -> bool:
    return hasattr(X, "__dask_graph__") and hasattr(X, "columns")


def has_names(X: Any) -> bool:
    """Whether the table's columns go by name rather than by position."""
    return isinstance(X, pd.Series | Mapping) or hasattr(X, "columns") or _is_records(X)


def as_frame(X: Any) -> pd.DataFrame:
    """A DataFrame with rows, columns and unique names. The columns of an array are named by position."""
    frame = _convert(X)
    if len(frame) == 0:
        raise ValueError(f"the table has no rows (shape={frame.shape}); at least one is needed")
    if frame.shape[1] == 0:
        raise ValueError(
            f"the table has no columns: 0 feature(s) (shape={frame.shape}) while a minimum of 1 is required."
        )
    if not frame.columns.is_unique:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise ValueError(f"column {repeated!r} appears twice; rename one")
    for name, dtype in frame.dtypes.items():
        if dtype.kind == "c":
            raise ValueError(f"Complex data not supported: split column {name!r} into two real columns")
    return frame


def unmask(values: Any) -> Any:
    """A masked array as a plain one, with missing values where it was masked. Anything else as it is."""
    if not isinstance(values, np.ma.MaskedArray):
        return values
    if not np.ma.is_masked(values):
        return values.data
    if values.dtype.kind in "iuf":
        return np.ma.filled(values.astype(float), np.nan)
    if values.dtype.kind in "mM":
        return values.filled(values.dtype.type("NaT"))
    objects = values.data.astype(object)
    objects[np.ma.getmaskarray(values)] = None
    return objects


def _is_records(X: Any) -> bool:
    if isinstance(X, np.ndarray):
        return X.dtype.names is not None
    return isinstance(X, list) and bool(X) and all(isinstance(row, Mapping) for row in X)


def _convert(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X
    if hasattr(X, "toarray"):
        raise ValueError("sparse input is not supported; pass X.toarray(), or the table before it was coded")
    if isinstance(X, np.ma.MaskedArray) and _is_records(X):
        return pd.DataFrame({name: unmask(X[name]) for name in X.dtype.names or ()})
    if isinstance(X, pd.Series | Mapping) or _is_records(X):
        return pd.DataFrame(X)
    if is_dask(X):
        raise ValueError(
            "only fit and predict of KMeans, KModes and KPrototypes take a Dask DataFrame; "
            "pass a sample in memory, such as X.sample(frac=0.01).compute()"
        )
    if hasattr(X, "to_pandas"):  # Arrow and Polars, whose names and types an array would lose
        return pd.DataFrame(X.to_pandas())
    if isinstance(X, str | PathLike):
        raise ValueError(f"expected a table, not the text {str(X)!r}; read a file with read_table(path)")
    return _from_array(X)


def _from_array(X: Any) -> pd.DataFrame:
    if isinstance(X, list | tuple):
        # Through objects, or numpy would turn the numbers of a mixed row into text.
        array = np.array([unmask(row) for row in X], dtype=object)
    else:
        array = np.asarray(unmask(X))
    if array.shape == (0,):
        return pd.DataFrame()
    if array.ndim != 2:
        raise ValueError(
            f"expected a table of rows of equal length, not {type(X).__name__} of shape {array.shape}. "
            "Reshape your data: [[1], [2]] is one column, and [[1, 2]] is one row"
        )
    return pd.DataFrame(array, dtype=object if array.dtype == object else None, copy=False)
