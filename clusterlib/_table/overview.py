"""A table's attributes at a glance, and the table converted to one type."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from .frames import as_frame
from .options import check_choice
from .schema import declare, learn_coded
from .space import SCALES, Extent

MAX_ENCODED_CELLS = 10**9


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
    kinds = [column.kind for column in columns]
    overview = pd.DataFrame({"type": kinds, "distinct": frame.nunique(), "missing": frame.isna().sum()})
    return overview.rename_axis("column")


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
    if schema.nominal and width * len(frame) > MAX_ENCODED_CELLS:
        widest = max(schema.nominal, key=lambda column: len(column.levels))
        raise ValueError(
            f"1-of-K coding would make {len(frame):,} rows by {width:,} columns, past the limit of "
            f"{MAX_ENCODED_CELLS:,} cells; ignore column {widest.name!r} ({len(widest.levels):,} levels), "
            "or give the table itself to KMeans, which never builds this matrix"
        )
    if scale is not None:
        extent = Extent.of(numbers)
        mean, deviation = extent.mean_and_deviation(extent.moments(numbers))
        origin = extent.low if scale == "range" else extent.middle + mean
        unit = extent.span if scale == "range" else deviation
        numbers = (numbers - origin[:, None]) / np.where(unit > 0, unit, 1)[:, None]

    coded = np.empty((width, len(frame)))
    names: list[Hashable] = []
    next_numbers, next_codes = iter(numbers), iter(codes)
    for column in schema.columns:
        if column.is_numeric:
            labels, values = [column.name], next(next_numbers)
        else:
            labels = [f"{column.name}={'(missing)' if level is None else level}" for level in column.levels]
            values = next(next_codes) == np.arange(len(labels))[:, None]
        np.multiply(values, np.sqrt(column.weight), out=coded[len(names) : len(names) + len(labels)])
        names += labels
    return pd.DataFrame(coded.T, index=frame.index, columns=names, copy=False)
