"""Warnings for a table that is plainly not what its owner takes it for.

They look at the levels that were learnt anyway, so their cost does not grow with the number of rows.
"""

import inspect
import os
import re
import traceback
import warnings
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._notes import Note
from .columns import Column
from .identifiers import is_nearly_unique
from .schema import Schema, by_column

FEW_LEVELS = 10  # up to this many, numbers may well be codes
MOST = 0.75  # leaves room for several spellings of "unknown" among a dozen numbers
PROBES = 100  # levels, or rows of a matrix, that stand for the rest

# With a sign, a currency, a percent sign, or marks between the thousands.
_NUMBER = re.compile(r"[-+]?[$€£¥]? ?[-+]?(\d[\d,.' ]*|\.\d+)([eE][-+]?\d+)? ?[%$€£]?")
_CODE = re.compile(r"0\d")  # no quantity is written with a leading zero
_DATE = re.compile(r"(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})([ T]\d.*)?")
_PACKAGE = f"{Path(__file__).parents[1]}{os.sep}"


def warn(message: Note | str) -> None:
    """Warn at the user's own line, however deep in the package the doubt arose."""
    files = [frame.f_code.co_filename for frame, _ in traceback.walk_stack(inspect.currentframe())]
    ours = [depth for depth, file in enumerate(files, start=1) if file.startswith(_PACKAGE)]
    warnings.warn(str(message), stacklevel=max(ours, default=1) + 1)


def warn_of_misreading(frame: pd.DataFrame, schema: Schema, types: Any, *, numbers: bool = True) -> None:
    """Warn of distances taken as a table, and of numbers, dates or ids taken as categories.

    A column that `types` declares is as its owner wants it. `numbers` says whether the model has a use for
    numbers at all.
    """
    if _looks_like_distances(frame):
        warn(
            f"the table looks like the distances between {len(frame):,} rows (it is square and symmetric, "
            "with zeros on its diagonal), but each of its columns is taken as an attribute; KMedoids, "
            'AgglomerativeClustering, DBSCAN and the silhouette take distances with metric="precomputed"'
        )
    declared = by_column("types", types, frame.columns)
    for column in schema.nominal:
        if column.name in declared:
            continue
        values = frame[column.name]
        note = _stored_as_text(column, values) if numbers else None
        note = note or _identifier(column, values)
        if note:
            warn(note)


def warn_of_unseen(frame: pd.DataFrame, schema: Schema, codes: np.ndarray) -> None:
    """Warn of new rows whose categories are spelt in another way than at fit. `codes` are the rows'."""
    for column, column_codes in zip(schema.nominal, codes, strict=True):
        if column_codes.max() < len(column.levels):
            continue
        values = frame[column.name]
        unseen = values[column_codes == len(column.levels)].dropna()
        if unseen.empty:
            continue
        examples = unseen.iloc[:PROBES].tolist()
        twins = _respelt(examples, column.levels)
        new, old = twins or (examples[0], column.levels[0])
        # One row with a new level is ordinary.
        if len(unseen) == values.count() and (twins or len(unseen) > 1):
            warn(
                f"no value of column {column.name!r} was seen at fit, so it cannot tell the rows apart: it "
                f"holds values such as {new!r}, and held {old!r}; store it as it was stored at fit"
            )
        elif twins:
            warn(
                f"column {column.name!r} holds {new!r}, which was not seen at fit and does not match "
                f"{old!r}, which was; store it as it was stored at fit"
            )


def _looks_like_distances(frame: pd.DataFrame) -> bool:
    n_rows, n_columns = frame.shape
    if n_rows != n_columns or n_rows < 3:
        return False
    corner = frame.iloc[:PROBES, :PROBES].infer_objects()
    if not all(dtype.kind in "iuf" for dtype in corner.dtypes):
        return False
    cells = corner.to_numpy(dtype=float, na_value=np.nan)
    if (cells < 0).any() or not (cells > 0).any():
        return False
    rounding = 1e-6 * np.nanmax(cells)  # of float32
    is_symmetric = np.allclose(cells, cells.T, atol=rounding, equal_nan=True)
    return is_symmetric and bool((cells.diagonal() <= rounding).all())


def _stored_as_text(column: Column, values: pd.Series) -> Note | None:
    """A note if the levels are mostly numbers or dates. One stray word makes pandas read them all as text."""
    if isinstance(values.dtype, pd.CategoricalDtype):  # somebody chose to make these categories
        return None
    levels = [level for level in _probes(column.levels) if level is not None]
    numbers = [level for level in levels if _is_number(level)]
    dates = [level for level in levels if isinstance(level, str) and _DATE.fullmatch(level.strip())]
    has_fractions = any(re.search(r"\.\d", str(number)) for number in numbers)
    if len(levels) <= (2 if has_fractions else FEW_LEVELS):
        return None

    if len(dates) >= MOST * len(levels):
        what, example, converter = "dates", dates[0], "pandas.to_datetime"
    elif len(numbers) >= MOST * len(levels):
        what, example, converter = "numbers", numbers[0], "pandas.to_numeric"
    else:
        return None
    text = (
        f"column {column.name!r} holds {what} stored as text, such as {example!r}, so each distinct one is "
        f"taken as a category of its own; convert them, as with {converter}(values, errors='coerce')."
    )
    return Note(text, column.name, (column.declared_as("nominal", "If they are categories"),))


def _identifier(column: Column, values: pd.Series) -> Note | None:
    """A note if nearly every row has a level of its own."""
    n_levels = len(column.levels) - (column.levels[-1] is None)
    if values.dtype.kind == "f":  # KModes has a warning of its own for floats
        return None
    n_values = values.count() if column.levels[-1] is None else len(values)
    if not is_nearly_unique(n_levels, n_values):
        return None
    text = (
        f"column {column.name!r} has {n_levels:,} distinct values in {n_values:,} rows, like an identifier "
        "or free text, and as a category it says nothing about which rows are alike."
    )
    return Note(text, column.name, (column.left_out(), column.declared_as("nominal", "To keep it")))


def _probes(levels: tuple[Any, ...]) -> tuple[Any, ...]:
    return levels[:: len(levels) // PROBES + 1]


def _is_number(level: Any) -> bool:
    if isinstance(level, str):
        text = level.strip()
        return bool(_NUMBER.fullmatch(text)) and not _CODE.match(text)
    return isinstance(level, Real) and not isinstance(level, bool)


def _respelt(values: list[Any], levels: tuple[Any, ...]) -> tuple[Any, Any] | None:
    """A value and a level that differ only in type, case or spaces, such as "1" and 1, if there are any."""
    level_of = {_bare(level): level for level in levels if level is not None}
    for value in values:
        if _bare(value) in level_of:
            return value, level_of[_bare(value)]
    return None


def _bare(value: Any) -> str:
    return str(value).strip().casefold().removesuffix(".0")
