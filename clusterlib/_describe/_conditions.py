"""What a rule asks of one column. A condition picks its rows by exactly what its text says."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .._table import Column

LISTED_LEVELS = 3  # up to this many are named, even where naming the others would be shorter
ROUNDING_SHARE = 0.005  # of the smaller side, that may cross over for the sake of a rounder threshold
_CLOCK_STEPS = (86400, 3600, 60, 1, 1e-3, 1e-6)


@dataclass(frozen=True)
class Between:
    """`low <= value < high`, in the column's own units or an ordinal's ranks; or, if allowed, no value."""

    column: Column
    low: float = -np.inf
    high: float = np.inf
    missing: bool = True

    def holds(self, values: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(values), self.missing, (self.low <= values) & (values < self.high))

    def split(self, values: np.ndarray, near: float, missing_below: bool) -> tuple["Between", "Between"]:
        """The two sides of a round number `near` a threshold, for rows with these values."""
        gaps = bool(np.isnan(values).any())
        below, above = values[values <= near], values[values > near]
        if len(below) and len(above):
            cut = above.min() if self.column.kind == "ordinal" else _round_cut(below, above, self.column)
        else:
            cut = self.high if len(below) else self.low
        return (
            replace(self, high=cut, missing=gaps and missing_below),
            replace(self, low=cut, missing=gaps and not missing_below),
        )

    def __str__(self) -> str:
        name, low, high = self.column.name, self.low, self.high
        if low >= high:
            return f"{name} is missing"
        if np.isinf(low) and np.isinf(high):
            return "" if self.missing else f"{name} is not missing"
        if self.column.kind == "ordinal":
            levels = self.column.levels[int(max(low, 0)) : int(min(high, len(self.column.levels)))]
            span = f"from {_quote(levels[0])} to {_quote(levels[-1])}"
            text = f"{name} is {_list(levels, 'or') if len(levels) <= LISTED_LEVELS else span}"
        elif np.isinf(high):
            text = f"{name} >= {self._show(low)}"
        else:
            text = f"{'' if np.isinf(low) else self._show(low) + ' <= '}{name} < {self._show(high)}"
        return _or_missing(text, name, self.missing)

    def _show(self, number: float) -> str:
        if self.column.clock:
            return str(self.column.restore(np.array([number]))[0]).removesuffix(" 00:00:00")
        # Without a separator in four digits, which may be a year.
        return (f"{number:,}" if abs(number) >= 10_000 else f"{number}").removesuffix(".0")


@dataclass(frozen=True)
class Among:
    """The value is one of some levels, of which missing may be one."""

    column: Column
    allowed: np.ndarray  # a boolean for each level

    def holds(self, codes: np.ndarray) -> np.ndarray:
        return self.allowed[codes]

    def split(self, codes: np.ndarray, levels: Any) -> tuple["Among", "Among"]:
        """Outside and inside some levels, of which only those that these rows hold are named."""
        inside = np.isin(np.arange(len(self.allowed)), np.intersect1d(levels, codes))
        return Among(self.column, self.allowed & ~inside), Among(self.column, inside)

    def __str__(self) -> str:
        name, verdicts = self.column.name, dict(zip(self.column.levels, self.allowed, strict=True))
        missing = verdicts.pop(None, None)
        wanted = [level for level, allowed in verdicts.items() if allowed]
        barred = [level for level, allowed in verdicts.items() if not allowed]
        if not wanted:
            return f"{name} is missing"
        if not barred:
            return f"{name} is not missing" if missing is not None and not missing else ""
        if len(wanted) <= max(len(barred), LISTED_LEVELS):
            return _or_missing(f"{name} is {_list(wanted, 'or')}", name, missing)
        text = f"{name} is {'not' if len(barred) == 1 else 'neither'} {_list(barred, 'nor')}"
        if missing is not None and not missing:
            return f"{name} is not missing and {text}"
        return _or_missing(text, name, missing)


def as_written(column: Column, values: pd.Series) -> tuple[Between, np.ndarray]:
    """No condition yet on a number, and its values as a reader sees them: no log, and local times."""
    if column.kind != "ordinal":
        if getattr(getattr(values.dtype, "pyarrow_dtype", values.dtype), "tz", None):
            values = values.dt.tz_localize(None)
        column = replace(column, kind="interval", zone=None)
    numbers = column.numbers(values)
    if column.kind != "ordinal" and str(values.dtype).lower().startswith(("float32", "float[")):
        # What prints as 0.7 is 0.69999999 in float64, and would fail ">= 0.7".
        distinct, positions = np.unique(numbers, return_inverse=True)
        numbers = distinct.astype(np.float32).astype(str).astype(float)[positions]
    return Between(column), numbers


def _round_cut(below: np.ndarray, above: np.ndarray, column: Column) -> float:
    """The roundest number that parts the two sides, or nearly so if that saves a fourth digit."""
    low, high = float(below.max()), float(above.min())
    middle, spare = (low + high) / 2, int(ROUNDING_SHARE * min(len(below), len(above)))
    top = int(np.floor(np.log10(max(abs(low), abs(high)))))
    steps = _CLOCK_STEPS if column.clock else [10.0**power for power in range(top, max(top - 17, -300), -1)]
    for digits, step in enumerate(steps, start=1):
        cut = round(float(np.floor(middle / step + 0.5) * step), max(0, -round(np.log10(step)))) + 0.0
        if low < cut < high or (cut == high and step < 1.5 * (high - low)):
            return cut
        crossing = np.count_nonzero(below >= cut) + np.count_nonzero(above < cut)
        if (digits >= 3 or column.clock) and crossing <= spare:
            return cut
    return high


def _or_missing(text: str, name: Any, missing: Any) -> str:
    return f"({text} or {name} is missing)" if missing else text


def _quote(level: Any) -> str:
    return f'"{level}"' if isinstance(level, str) else str(level)


def _list(levels: Any, last: str) -> str:
    *most, final = map(_quote, levels)
    return f"{', '.join(most)} {last} {final}" if most else final
