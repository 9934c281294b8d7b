"""One attribute: its type, and its values as numbers or as codes."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from .._notes import InputError, Remedy
from .options import suggest
from .values import as_floats, as_times, infer_clock, infer_kind, sort_levels, with_none

NUMERIC = ("interval", "ratio", "ordinal")
KINDS = (*NUMERIC, "nominal", "symmetric", "asymmetric", "ignore")
LARGEST = 1e150  # its square still fits a float
LISTED_LEVELS = 20  # more would make a message too long to read


@dataclass(frozen=True)
class Column:
    """What was learnt of an attribute. Plain data, apart from the values in `levels`."""

    name: Hashable
    kind: str
    weight: float = 1.0
    levels: tuple[Any, ...] = ()  # an ordinal's, in order; a category's, sorted, then None if any was missing
    present: Any = None  # of an asymmetric attribute
    floor: float = 1.0  # of a ratio: smaller values are raised to it, so that 0 has a log
    clock: str | None = None  # "date" or "duration", which are counted in seconds
    zone: Any = None  # of dates

    @classmethod
    def declare(
        cls, name: Hashable, values: pd.Series, declared: Any = None, weight: float = 1.0
    ) -> "Column":
        """A column of the declared type, or else of the type that its values suggest."""
        if declared is None:
            return cls(name, infer_kind(values), weight)
        if isinstance(declared, Mapping) and list(declared) == ["asymmetric"]:
            return cls(name, "asymmetric", weight, present=declared["asymmetric"])
        if isinstance(declared, list | tuple | np.ndarray | pd.Index | range):
            if len(declared) == 0 or len(set(declared)) < len(declared):
                text = f"the levels of column {name!r} must be listed once each, not {declared!r}"
                raise InputError(text, name)
            return cls(name, "ordinal", weight, levels=tuple(declared))
        if not isinstance(declared, str) or declared not in KINDS:
            text = f"column {name!r} has the unknown type {declared!r}; {suggest(declared, KINDS)}"
            raise InputError(text, name)
        return cls(name, declared, weight)

    @property
    def is_used(self) -> bool:
        return self.kind != "ignore" and self.weight > 0

    @property
    def is_numeric(self) -> bool:
        return self.kind in NUMERIC

    def learn(self, values: pd.Series) -> tuple["Column", np.ndarray]:
        """The column with its levels, floor or clock filled in, and the values as numbers or codes."""
        if self.kind == "ordinal":
            column = replace(self, levels=self.levels or self._natural_order(values))
            return column, column._ranks(values, between=False)
        if self.is_numeric:
            return self._learn_numbers(with_none(values))
        return self._learn_levels(values)

    def numbers(self, values: pd.Series) -> np.ndarray:
        """Floats after the log or the rank, with NaN where missing."""
        if self.kind == "ordinal":
            return self._ranks(values, between=True)
        return self._log(self._floats(with_none(values)))

    def codes(self, values: pd.Series) -> np.ndarray:
        """Positions in `levels`; `len(levels)` for a value that is not there."""
        positions, distinct = self._factorize(values)
        return self._look_up(distinct).take(positions)

    def restore(self, coded: np.ndarray) -> Any:
        """Numbers or codes back in the column's own terms, as the values of a DataFrame's column."""
        if self.kind not in ("interval", "ratio"):
            return [self.levels[round(code)] if code < len(self.levels) else None for code in coded.tolist()]
        numbers = np.exp(coded) if self.kind == "ratio" else coded
        if self.clock is None:
            return numbers
        return as_times(numbers, self.clock, self.zone)

    def declared_as(self, declared: Any, purpose: str = "To declare it so") -> Remedy:
        """The way out that gives this column another type."""
        return Remedy("types", {self.name: declared}, purpose)

    def left_out(self) -> Remedy:
        """The way out that does without this column."""
        return self.declared_as("ignore", "To leave it out")

    def _error(self, text: str, *remedies: Remedy) -> InputError:
        return InputError(f"column {self.name!r} {text}", self.name, remedies)

    # Numbers

    def _learn_numbers(self, values: pd.Series) -> tuple["Column", np.ndarray]:
        column = replace(self, clock=infer_clock(values), zone=getattr(values.dtype, "tz", None))
        numbers = column._floats(values)
        if self.kind == "ratio" and (numbers > 0).any():
            smallest = float(numbers[numbers > 0].min())
            column = replace(column, floor=smallest / 2)
        return column, column._log(numbers)

    def _floats(self, values: pd.Series) -> np.ndarray:
        try:
            numbers = as_floats(values, self.clock)
        except (TypeError, ValueError) as error:
            text = f"is {self.kind}, but {error}; correct the value, or declare it nominal."
            raise self._error(text, self.declared_as("nominal")) from None
        huge = np.abs(numbers) > LARGEST
        if huge.any():
            raise self._unbounded(numbers[huge][0])
        return numbers

    def _unbounded(self, value: float) -> InputError:
        what = "an infinity" if np.isinf(value) else "a number too large to square"
        return self._error(f"holds {what} ({value}); replace it, with NaN if it is unknown")

    def _log(self, numbers: np.ndarray) -> np.ndarray:
        if self.kind != "ratio":
            return numbers
        if (numbers < 0).any():
            raise self._error(
                f"is declared ratio but holds {np.nanmin(numbers):g}; "
                "declare it interval, or remove negative values.",
                self.declared_as("interval"),
            )
        return np.log(np.maximum(numbers, self.floor))

    # Ordinals

    def _natural_order(self, values: pd.Series) -> tuple[Any, ...]:
        if isinstance(values.dtype, pd.CategoricalDtype):
            return tuple(values.cat.categories)
        _, distinct = self._factorize(values)
        levels = sort_levels(distinct[1:])
        if any(isinstance(level, str) for level in levels):
            raise self._error(
                "is declared ordinal, but text has no order of its own; give its levels as a list.",
                self._listing(list(levels)),
            )
        return levels

    def _ranks(self, values: pd.Series, *, between: bool) -> np.ndarray:
        """Each value's rank. With `between`, a new number falls between the ranks of its neighbours."""
        positions, distinct = self._factorize(values)
        ranks = self._look_up(distinct).astype(float)
        ranks[0] = np.nan
        occurs = np.bincount(positions, minlength=len(distinct)) > 0
        unlisted = np.flatnonzero(occurs & (ranks == len(self.levels)))
        if len(unlisted):
            new_values = [distinct[position] for position in unlisted]
            if not (between and self._can_interpolate(new_values)):
                raise self._error(
                    f"is ordinal, and {new_values[0]!r} is not among its levels "
                    f"{list(self.levels[:LISTED_LEVELS])}; list all the levels.",
                    self._listing([*self.levels, *new_values]),
                )
            ranks[unlisted] = np.interp(new_values, self.levels, np.arange(len(self.levels)))
        return ranks.take(positions)

    def _can_interpolate(self, new_values: list[Any]) -> bool:
        """Whether the levels are rising numbers, among which the new values have a place."""
        if not self.levels or not all(isinstance(value, Real) for value in (*self.levels, *new_values)):
            return False
        return bool((np.diff(self.levels) > 0).all())

    def _listing(self, levels: list[Any]) -> Remedy:
        if len(levels) > LISTED_LEVELS:
            return self.declared_as("nominal", f"To leave its {len(levels):,} levels unordered instead")
        return self.declared_as(levels, "With the levels rearranged from low to high")

    # Categories

    def _learn_levels(self, values: pd.Series) -> tuple["Column", np.ndarray]:
        positions, distinct = self._factorize(values)
        counts = np.bincount(positions, minlength=len(distinct))
        occurring = [value for value, count in zip(distinct, counts.tolist(), strict=True) if count]
        column = replace(self, levels=sort_levels(occurring))
        if self.kind != "nominal":
            column = column._as_binary()
        return column, column._look_up(distinct).take(positions)

    def _factorize(self, values: pd.Series) -> tuple[np.ndarray, list[Any]]:
        """Each row's position in a list of distinct values, whose first is None, for missing."""
        if isinstance(values.dtype, pd.CategoricalDtype):
            positions = values.array.codes
            uniques = values.dtype.categories
        else:
            try:
                positions, uniques = pd.factorize(values)
            except (TypeError, NotImplementedError) as error:
                text = f"holds more than one value in a cell ({error}); split or ignore it."
                raise self._error(text, self.left_out()) from None
        distinct = uniques.tolist()
        if uniques.dtype.kind == "f" or uniques.dtype == object:
            infinities = {np.inf, -np.inf}.intersection(distinct)
            if infinities:
                raise self._unbounded(infinities.pop())
        # pandas gives a missing value the position -1.
        return np.add(positions, 1, dtype=np.intp), [None, *distinct]

    def _look_up(self, distinct: list[Any]) -> np.ndarray:
        code_of = {level: code for code, level in enumerate(self.levels)}
        unseen = len(code_of)
        return np.array([code_of.get(value, unseen) for value in distinct], np.min_scalar_type(unseen))

    def _as_binary(self) -> "Column":
        """The column, checked to have two values at most, and knowing which of them means present."""
        values = [level for level in self.levels if level is not None]
        if len(values) > 2:
            raise self._error(
                f"is declared {self.kind}, so binary, but holds {len(values)} values, "
                f"such as {values[:3]}; declare it nominal.",
                self.declared_as("nominal"),
            )
        if self.kind == "symmetric":
            return self
        if self.present is None and set(values) <= {0, 1}:
            return replace(self, present=1)
        if self.present is None or (len(values) == 2 and self.present not in values):
            raise self._error(
                f"is asymmetric and holds {values}; say which of them means present.",
                self.declared_as({"asymmetric": values[-1]}, f"If it is {values[-1]!r}"),
            )
        return self
