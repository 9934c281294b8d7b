"""The attributes of a whole table."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .columns import Column
from .frames import as_frame, has_names
from .options import LISTED_NAMES, check_number, suggest


@dataclass(frozen=True)
class Schema:
    """The columns that are used (not ignored, and with weight), in the table's order."""

    columns: tuple[Column, ...]
    names: tuple[Hashable, ...]  # of every column, used or not

    @classmethod
    def learn(cls, frame: pd.DataFrame, types: Any = None, feature_weights: Any = None) -> "Schema":
        schema, _, _ = learn_coded(frame, declare(frame, types, feature_weights))
        return schema

    @property
    def numeric(self) -> list[Column]:
        return [column for column in self.columns if column.is_numeric]

    @property
    def nominal(self) -> list[Column]:
        """The columns whose values are equal or not: nominal, symmetric and asymmetric."""
        return [column for column in self.columns if not column.is_numeric]

    def align(self, X: Any, owner: str = "the model") -> pd.DataFrame:
        """New rows under the names of the fit: by name where both have names, and else by position."""
        frame = as_frame(X)
        absent = [column.name for column in self.columns if column.name not in frame.columns]
        if has_names(X) and not absent:
            return frame
        fitted_by_position = self.names == tuple(range(len(self.names)))
        if has_names(X) and not fitted_by_position:
            listed = ", ".join(f"column {name!r}" for name in absent[:LISTED_NAMES])
            raise ValueError(
                f"the table lacks {listed}, "
                f"which {owner} was fitted on; add it, with missing values if it is unknown"
            )
        if frame.shape[1] != len(self.names):
            raise ValueError(
                f"X has {frame.shape[1]} features, but {owner} is expecting {len(self.names)} features "
                f"as input: the columns {list(self.names[:LISTED_NAMES])}"
            )
        return frame.set_axis(pd.Index(self.names), axis="columns")

    def numbers(self, frame: pd.DataFrame) -> np.ndarray:
        """(p, n) floats after the log or the rank, unscaled, with NaN where missing."""
        numbers = np.empty((len(self.numeric), len(frame)))
        for j, column in enumerate(self.numeric):
            numbers[j] = column.numbers(frame[column.name])
        return numbers

    def codes(self, frame: pd.DataFrame) -> np.ndarray:
        """(q, n) positions in each column's `levels`."""
        codes = [column.codes(frame[column.name]) for column in self.nominal]
        return _stack_codes(codes, len(frame))

    def in_order(self, numbers: np.ndarray, codes: np.ndarray) -> Iterator[tuple[Column, np.ndarray]]:
        """Each column in the table's order, beside its own part of `numbers` or of `codes`."""
        numbers_left = iter(numbers)
        codes_left = iter(codes)
        for column in self.columns:
            yield column, next(numbers_left if column.is_numeric else codes_left)


def declare(frame: pd.DataFrame, types: Any = None, feature_weights: Any = None) -> list[Column]:
    """Every column with its type and weight, before anything is learnt from its values."""
    declared = by_column("types", types, frame.columns)
    weights = {
        name: check_number(f"the weight of column {name!r}", weight)
        for name, weight in by_column("feature_weights", feature_weights, frame.columns).items()
    }
    return [
        Column.declare(name, values, declared.get(name), weights.get(name, 1.0))
        for name, values in frame.items()
    ]


def learn_coded(frame: pd.DataFrame, declared: Sequence[Column]) -> tuple[Schema, np.ndarray, np.ndarray]:
    """The schema, with the table's numbers and codes from the same pass."""
    used = [column for column in declared if column.is_used]
    if not used:
        raise ValueError("no column is left: every one is ignored or has weight 0")
    n_numeric = sum(column.is_numeric for column in used)
    numbers = np.empty((n_numeric, len(frame)))
    n_filled = 0
    codes = []
    columns = []
    for column in used:
        learnt, values = column.learn(frame[column.name])
        columns.append(learnt)
        if column.is_numeric:
            numbers[n_filled] = values
            n_filled += 1
        else:
            codes.append(values)
    schema = Schema(tuple(columns), tuple(frame.columns))
    return schema, numbers, _stack_codes(codes, len(frame))


def by_column(option: str, given: Any, names: Sequence[Hashable]) -> dict[Hashable, Any]:
    """An option's values under the table's own column names."""
    if given is None:
        return {}
    if not isinstance(given, Mapping | pd.Series):
        raise ValueError(f"{option} must map columns to values, as in {{{names[0]!r}: ...}}, not {given!r}")
    # JSON turns the position 0 into "0".
    known = {str(name): name for name in names} | {name: name for name in names}
    for name, _ in given.items():
        if name not in known:
            raise ValueError(f"{option} names the unknown column {name!r}; {suggest(name, names)}")
    return {known[name]: value for name, value in given.items()}


def _stack_codes(codes: list[np.ndarray], n_rows: int) -> np.ndarray:
    return np.stack(codes) if codes else np.empty((0, n_rows), np.uint8)
