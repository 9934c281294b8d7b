"""What a rule asks of one column. A condition picks its rows by exactly what its text says."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .._table import Column
from ._show import SIGNIFICANT_DIGITS, are_years

LISTED_LEVELS = 3  # of an ordinal; more are given as a range
ROUNDING_SHARE = 0.005  # of the smaller side, that may cross over for the sake of a rounder threshold
FLOAT_DIGITS = 17
LEAST_POWER = -300  # of ten, that a float holds
_CLOCK_STEPS = (86400, 3600, 60, 1, 1e-3, 1e-6)


@dataclass(frozen=True)
class Between:
    """`low <= value < high`, in the column's own units or an ordinal's ranks; or, if allowed, no value."""

    column: Column
    low: float = -np.inf
    high: float = np.inf
    missing: bool = True
    are_years: bool = False

    def holds(self, values: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(values), self.missing, (self.low <= values) & (values < self.high))

    def split(self, values: np.ndarray, near: float, missing_below: bool) -> tuple["Between", "Between"]:
        """The two sides of a round number `near` a threshold, for rows with these values."""
        has_missing = bool(np.isnan(values).any())
        below = values[values <= near]
        above = values[values > near]
        if len(below) and len(above):
            cut = above.min() if self.column.kind == "ordinal" else _round_cut(below, above, self.column)
        else:
            cut = self.high if len(below) else self.low
        return (
            replace(self, high=cut, missing=has_missing and missing_below),
            replace(self, low=cut, missing=has_missing and not missing_below),
        )

    def narrowed(self, values: np.ndarray) -> "Between":
        """The condition as it is put to rows with these values. It has no bound that they all meet."""
        known = values[~np.isnan(values)]
        if not len(known) or self.low >= self.high:
            return self
        low = self.low if known.min() < self.low else -np.inf
        high = self.high if known.max() >= self.high else np.inf
        has_missing = len(known) < len(values)
        is_idle = np.isinf(low) and np.isinf(high) and not has_missing
        return replace(self, low=low, high=high, missing=is_idle or (self.missing and has_missing))

    def __str__(self) -> str:
        name = self.column.name
        if self.low >= self.high:
            return f"{name} is missing"
        if np.isinf(self.low) and np.isinf(self.high):
            return "" if self.missing else f"{name} is not missing"
        if self.column.kind == "ordinal":
            return self._as_levels()
        if np.isinf(self.high):
            text = f"{name} >= {self._show(self.low)}"
        elif np.isinf(self.low):
            text = f"{name} < {self._show(self.high)}"
        else:
            text = f"{self._show(self.low)} <= {name} < {self._show(self.high)}"
        return _or_missing(text, name, self.missing)

    def _as_levels(self) -> str:
        name = self.column.name
        levels = [level for rank, level in enumerate(self.column.levels) if self.low <= rank < self.high]
        if len(levels) > LISTED_LEVELS:
            return _or_missing(
                f"{name} is from {_quote(levels[0])} to {_quote(levels[-1])}", name, self.missing
            )
        return _or_missing(f"{name} is {_list(levels, 'or')}", name, self.missing, len(levels) > 1)

    def _show(self, number: float) -> str:
        """A threshold is exact, so it keeps all of its digits."""
        if self.column.clock:
            return str(self.column.restore(np.array([number]))[0]).removesuffix(" 00:00:00")
        return (f"{number}" if self.are_years else f"{number:,}").removesuffix(".0")


@dataclass(frozen=True)
class Among:
    """The value is one of some levels, of which missing may be one."""

    column: Column
    allowed: np.ndarray  # a boolean for each level
    possible: np.ndarray  # the same: the levels that the rule's other conditions leave

    def holds(self, codes: np.ndarray) -> np.ndarray:
        return self.allowed[codes]

    def split(self, codes: np.ndarray, levels: Any) -> tuple["Among", "Among"]:
        """Outside and inside some levels."""
        inside = np.isin(np.arange(len(self.allowed)), np.intersect1d(levels, codes))
        return replace(self, allowed=self.allowed & ~inside), replace(self, allowed=inside)

    def narrowed(self, codes: np.ndarray) -> "Among":
        """The condition as it is put to rows with these codes. It names no level that they lack."""
        possible = np.bincount(codes, minlength=len(self.allowed)) > 0
        wanted = self.allowed & possible
        barred = ~self.allowed & possible
        # "neither a nor b" lets in the levels that it does not name.
        allowed = wanted if self._lists_wanted(wanted, barred) else ~barred
        return replace(self, allowed=allowed, possible=possible)

    def _lists_wanted(self, wanted: np.ndarray, barred: np.ndarray) -> bool:
        """Whether the levels that it allows are the shorter list."""
        is_value = np.array([level is not None for level in self.column.levels])
        n_barred = int(np.count_nonzero(barred & is_value))
        n_wanted = int(np.count_nonzero(wanted & is_value))
        return not n_wanted or n_wanted <= n_barred

    def __str__(self) -> str:
        name = self.column.name
        verdicts = {self.column.levels[code]: self.allowed[code] for code in np.flatnonzero(self.possible)}
        allows_missing = verdicts.pop(None, None)
        bars_missing = allows_missing is not None and not allows_missing
        wanted = [level for level, allowed in verdicts.items() if allowed]
        barred = [level for level, allowed in verdicts.items() if not allowed]
        if not wanted:
            return f"{name} is missing"
        if not barred:
            return f"{name} is not missing" if bars_missing else ""
        if self._lists_wanted(self.allowed & self.possible, ~self.allowed & self.possible):
            return _or_missing(f"{name} is {_list(wanted, 'or')}", name, allows_missing, len(wanted) > 1)
        text = f"{name} is {'not' if len(barred) == 1 else 'neither'} {_list(barred, 'nor')}"
        if bars_missing:
            return f"{name} is not missing and {text}"
        return _or_missing(text, name, allows_missing)


def as_written(column: Column, values: pd.Series) -> tuple[Between, np.ndarray]:
    """No condition yet on a number, and its values as a reader sees them: no log, and local times."""
    if column.kind != "ordinal":
        zone = getattr(getattr(values.dtype, "pyarrow_dtype", values.dtype), "tz", None)
        if zone:
            # Through numpy's own dates, since pandas 2.2 drops the zone of Arrow's without shifting them.
            values = pd.to_datetime(values.astype(object), utc=True).dt.tz_convert(zone).dt.tz_localize(None)
        column = replace(column, kind="interval", zone=None)
    numbers = column.numbers(values)
    if column.kind != "ordinal" and str(values.dtype).lower().startswith(("float32", "float[")):
        # What prints as 0.7 is 0.69999999 in float64, and would fail ">= 0.7".
        distinct, positions = np.unique(numbers, return_inverse=True)
        numbers = distinct.astype(np.float32).astype(str).astype(float)[positions]
    return Between(column, are_years=are_years(np.fmin.reduce(numbers), np.fmax.reduce(numbers))), numbers


def _round_cut(below: np.ndarray, above: np.ndarray, column: Column) -> float:
    """The roundest number that parts the two sides, or nearly so if that saves a fourth digit."""
    low = float(below.max())
    high = float(above.min())
    spare = int(ROUNDING_SHARE * min(len(below), len(above)))
    top = int(np.floor(np.log10(max(abs(low), abs(high)))))
    powers = range(top, max(top - FLOAT_DIGITS, LEAST_POWER), -1)
    steps = _CLOCK_STEPS if column.clock else [10.0**power for power in powers]
    for digits, step in enumerate(steps, start=1):
        nearest = np.floor((low + high) / 2 / step + 0.5) * step
        decimals = max(0, -round(np.log10(step)))
        cut = round(float(nearest), decimals) + 0.0  # adding 0 turns -0 into 0
        is_own_step = step < 1.5 * (high - low)  # as between the whole numbers 3 and 4
        if low < cut < high or (cut == high and is_own_step):
            return cut
        crossing = np.count_nonzero(below >= cut) + np.count_nonzero(above < cut)
        if (digits >= SIGNIFICANT_DIGITS or column.clock) and crossing <= spare:
            return cut
    return high


def _or_missing(text: str, name: Any, missing: Any, has_or: bool = False) -> str:
    """Whatever holds an "or" goes in brackets, so that the "and" beside it reads only one way."""
    if missing:
        return f"({text} or {name} is missing)"
    return f"({text})" if has_or else text


def _quote(level: Any) -> str:
    return f'"{level}"' if isinstance(level, str) else str(level)


def _list(levels: Any, last: str) -> str:
    *most, final = map(_quote, levels)
    return f"{', '.join(most)} {last} {final}" if most else final
