"""A table's attributes at a glance, and the table converted to one type."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from .._notes import InputError
from .frames import as_frame
from .options import check_choice
from .schema import Schema, declare, learn_coded
from .space import SCALES, Extent

MAX_ENCODED_CELLS = 10**9  # 8 GB


def describe_columns(X: Any, *, types: Any = None) -> pd.DataFrame:
    """A row for each column: its `type`, and how many of its values are `distinct` and `missing`.

    >>> table = pd.DataFrame({"plan": ["a", "b", None], "spend": [1, 5, 5]})
    >>> describe_columns(table, types={"spend": "ratio"})
               type  distinct  missing
    column
    plan    nominal         2        1
    spend     ratio         2        0
    """
    frame = as_frame(X)
    columns = declare(frame, types)
    for column in columns:
        if column.kind != "ignore":
            column.learn(frame[column.name])  # refuses a type that the values do not fit
    overview = {
        "type": [column.kind for column in columns],
        "distinct": [_count_distinct(values) for _, values in frame.items()],
        "missing": frame.isna().sum().to_numpy(),
    }
    return pd.DataFrame(overview, index=frame.columns.to_flat_index().rename("column"))


def encode(
    X: Any, *, types: Any = None, feature_weights: Any = None, scale: str | None = "range"
) -> pd.DataFrame:
    """Convert every attribute to numbers.

    Ratios are logged and ordinals ranked from 0; then numbers are scaled, and a missing one stays NaN. Every
    other attribute becomes a 0/1 column for each level, named `column=level`; missing is a level too. Columns
    are multiplied by the root of their weight, so squared distances here are the costs of plain `KMeans`.

    Parameters
    ----------
    X : table of shape (n_rows, n_columns)
    types, feature_weights : dict, optional
        An attribute type and a weight for some of the columns.
    scale : "range", "zscore" or None
        `(x - min) / (max - min)`, `(x - mean) / standard deviation`, or as it is.

    Examples
    --------
    >>> encode(pd.DataFrame({"plan": ["a", "b", "a"], "age": [20, 30, 60]}))
       plan=a  plan=b   age
    0     1.0     0.0  0.00
    1     0.0     1.0  0.25
    2     1.0     0.0  1.00
    """
    check_choice("scale", scale, SCALES)
    frame = as_frame(X)
    schema, numbers, codes = learn_coded(frame, declare(frame, types, feature_weights))
    width = len(numbers) + sum(len(column.levels) for column in schema.nominal)
    _check_encoded_size(schema, len(frame), width)
    if scale is not None:
        numbers = _scaled(numbers, scale)

    coded = np.empty((width, len(frame)))
    names: list[Hashable] = []
    for column, values in schema.in_order(numbers, codes):
        start = len(names)
        if column.is_numeric:
            names.append(column.name)
        else:
            names += [f"{column.name}={'(missing)' if level is None else level}" for level in column.levels]
            values = values == np.arange(len(column.levels))[:, None]
        np.multiply(values, np.sqrt(column.weight), out=coded[start : len(names)])
    return pd.DataFrame(coded.T, index=frame.index, columns=names, copy=False)


def _count_distinct(values: pd.Series) -> int:
    try:
        return int(values.nunique())
    except (TypeError, NotImplementedError):  # an ignored column may hold lists
        return int(values.dropna().map(repr).nunique())


def _check_encoded_size(schema: Schema, n_rows: int, width: int) -> None:
    if not schema.nominal or width * n_rows <= MAX_ENCODED_CELLS:
        return
    widest = max(schema.nominal, key=lambda column: len(column.levels))
    raise InputError(
        f"1-of-K coding would make {n_rows:,} rows by {width:,} columns, past the limit of "
        f"{MAX_ENCODED_CELLS:,} cells; give the table itself to KMeans, which never builds this matrix, "
        f"or ignore column {widest.name!r} ({len(widest.levels):,} levels).",
        widest.name,
        (widest.left_out(),),
    )


def _scaled(numbers: np.ndarray, scale: str) -> np.ndarray:
    extent = Extent.of(numbers)
    if scale == "range":
        origin = extent.low
        unit = extent.span
    else:
        mean, unit = extent.mean_and_deviation(extent.moments(numbers))
        origin = extent.middle + mean
    unit = np.where(unit > 0, unit, 1)
    return (numbers - origin[:, None]) / unit[:, None]
