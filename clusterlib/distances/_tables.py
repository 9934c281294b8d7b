"""Two tables coded as one, so that equal values get equal codes in both."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._table import Column, Schema
from .._table.schema import by_column, declare, learn_coded


def learn_both(
    frame: pd.DataFrame, Y: Any, types: Any, feature_weights: Any
) -> tuple[Schema, np.ndarray, np.ndarray, list[pd.DataFrame]]:
    """The schema, numbers and codes of `frame` with the rows of `Y` (if any) below, and the tables."""
    columns = declare(frame, types, feature_weights)
    if Y is None:
        return *learn_coded(frame, columns), [frame]
    used = [column for column in columns if column.kind != "ignore" and column.weight > 0]
    other = Schema(tuple(used), tuple(frame.columns)).align(Y, "the distance")
    declared = by_column("types", types, frame.columns)
    sides = {column.name: [frame[column.name], other[column.name]] for column in used}
    agreed = [_agree(column, sides[column.name], column.name in declared) for column in used]
    both = pd.DataFrame({name: _stack(values) for name, values in sides.items()})
    return *learn_coded(both, agreed), [frame, other]


def shared_numbers(schema: Schema, frames: Sequence[pd.DataFrame]) -> np.ndarray:
    return np.hstack([schema.numbers(frame) for frame in frames])


def shared_codes(column: Column, frames: Sequence[pd.DataFrame]) -> tuple[np.ndarray, list[Any]]:
    """Codes, and the value of each (None for missing). Values unseen at fit are told apart too."""
    parts = [column.codes(frame[column.name]) for frame in frames]
    codes, levels = np.concatenate(parts), list(column.levels)
    if not (unseen := codes == len(levels)).any():
        return codes, levels
    values = [frame[column.name][part == len(levels)] for frame, part in zip(frames, parts, strict=True)]
    new, new_codes = Column(column.name, "nominal").learn(_stack(values))
    codes = codes.astype(np.min_scalar_type(len(levels) + len(new.levels)))
    codes[unseen] += new_codes
    return codes, [*levels, *new.levels]


def _stack(sides: Sequence[pd.Series]) -> pd.Series:
    if any(side.dtype != sides[0].dtype for side in sides):
        sides = [side.astype(object) for side in sides]
    return pd.concat(sides, ignore_index=True)


def _agree(column: Column, sides: Sequence[pd.Series], declared: bool) -> Column:
    """One type for a column that two tables may store differently."""
    held = {Column.declare(column.name, side).kind: side for side in sides if side.notna().any()}
    if "ordinal" in held and not column.levels and (column.kind == "ordinal" or not declared):
        return replace(column, kind="ordinal", levels=tuple(held["ordinal"].cat.categories))
    if declared or not held:
        return column
    if {"interval", "nominal"} <= set(held):
        raise ValueError(
            f"column {column.name!r} holds numbers in one table, and text or categories in the other "
            f"(such as {held['nominal'].dropna().iloc[0]!r}); store both the same way, or declare its type"
        )
    return replace(column, kind=next(kind for kind in ("interval", "nominal", "symmetric") if kind in held))
