"""Labels of any kind, checked and turned into codes 0 .. k - 1."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

NOISE = -1


def code_labels(labels: Any, *, name: str = "labels", beside: Any = None) -> tuple[np.ndarray, pd.Index]:
    """Each row's code, and the sorted distinct labels. `beside` is the table whose rows they belong to."""
    if not isinstance(labels, pd.Series | pd.Index | pd.Categorical):
        # A plain list stays as objects, or numpy would turn 1 and "1" into one label.
        array = np.asarray(labels, dtype=object if isinstance(labels, list | tuple) else None)
        if array.ndim == 0 or array.shape[1:] not in ((), (1,)):
            raise ValueError(f"{name} must hold one value for each row, but has shape {array.shape}")
        column = pd.Series(array.ravel()).infer_objects()
    else:
        column = pd.Series(labels)
    if column.empty:
        raise ValueError(f"{name} is empty")
    if beside is not None:
        _check_rows_pair_up(labels, beside, name)
    codes, levels = pd.factorize(column, sort=True)
    if (codes < 0).any():
        raise ValueError(
            f"{name} is missing in {(codes < 0).sum():,} rows, first at position {codes.argmin()}; "
            "drop those rows, or give them a label of their own"
        )
    return codes, pd.Index(levels.tolist(), tupleize_cols=False)


def code_clusters(labels: Any, *, beside: Any = None) -> tuple[np.ndarray, pd.Index]:
    """As `code_labels`, but noise is no cluster: its rows keep the code -1."""
    codes, levels = code_labels(labels, beside=beside)
    real = np.array([level != NOISE for level in levels])
    if not real.any():
        raise ValueError("every row is noise (label -1), so there is no cluster; for DBSCAN, raise eps")
    return np.where(real, real.cumsum() - 1, NOISE)[codes], levels[real]


def _check_rows_pair_up(labels: Any, rows: Any, name: str) -> None:
    if len(labels) != len(rows):
        raise ValueError(f"{name} has {len(labels):,} values for {len(rows):,} rows; give one for each row")
    if not (isinstance(labels, pd.Series) and isinstance(rows, pd.Series | pd.DataFrame)):
        return
    if not labels.index.equals(rows.index) and labels.index.isin(rows.index).all():
        warnings.warn(
            f"{name} has the rows' index in another order, and is paired with them by position; "
            "use .reindex() to pair by index, or .to_numpy() if position is meant",
            stacklevel=4,
        )
