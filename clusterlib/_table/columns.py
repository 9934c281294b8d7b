"""One attribute: its type, and its values as numbers or as codes."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from .options import suggest

NUMERIC = ("interval", "ratio", "ordinal")
KINDS = (*NUMERIC, "nominal", "symmetric", "asymmetric", "ignore")
LARGEST = 1e150  # its square still fits a float

_NUMBERS = {"integer", "floating", "mixed-integer-float", "integer-na", "decimal"}
_DATES = {"datetime", "datetime64", "date", "period"}
_DURATIONS = {"timedelta", "timedelta64"}
_EPOCH = pd.Timestamp(0, unit="s", tz="UTC")


@dataclass(frozen=True)
class Column:
    """What was learnt of an attribute. Plain data, apart from the values in `levels`."""

    name: Hashable
    kind: str
    weight: float = 1.0
    levels: tuple[Any, ...] = ()  # an ordinal's, in order; a category's, sorted, then None if any was missing
    present: Any = None  # of an asymmetric attribute
    floor: float = 1.0  # of a ratio
    clock: str | None = None  # "date" or "duration", which are counted in seconds
    zone: Any = None  # of dates

    @classmethod
    def declare(
        cls, name: Hashable, values: pd.Series, declared: Any = None, weight: float = 1.0
    ) -> "Column":
        """A column of the declared type, or else of the type that its values suggest."""
        if declared is None:
            return cls(name, _infer(values), weight)
        if isinstance(declared, Mapping) and list(declared) == ["asymmetric"]:
            return cls(name, "asymmetric", weight, present=declared["asymmetric"])
        if isinstance(declared, list | tuple | np.ndarray | pd.Index | range):
            if not 0 < len(set(declared)) == len(declared):
                raise ValueError(f"the levels of column {name!r} must be listed once each, not {declared!r}")
            return cls(name, "ordinal", weight, levels=tuple(declared))
        if not isinstance(declared, str) or declared not in KINDS:
            raise ValueError(f"column {name!r} has the unknown type {declared!r}; {suggest(declared, KINDS)}")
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
            column = replace(self, levels=self.levels or self._order(values))
            return column, column._ranks(values, between=False)
        if self.is_numeric:
            values = _plain(values)
            found = infer_dtype(values)
            clock = "date" if found in _DATES else "duration" if found in _DURATIONS else None
            column = replace(self, clock=clock, zone=getattr(values.dtype, "tz", None))
            numbers = column._measure(values)
            if self.kind == "ratio" and (numbers > 0).any():
                column = replace(column, floor=float(numbers[numbers > 0].min()) / 2)
            return column, column._log(numbers)
        positions, seen = self._distinct(values)
        held = np.bincount(positions, minlength=len(seen)) > 0
        column = replace(
            self, levels=_sorted([value for value, is_held in zip(seen, held, strict=True) if is_held])
        )
        return column._binary(), column._lookup(seen).take(positions)

    def numbers(self, values: pd.Series) -> np.ndarray:
        """Floats after the log or the rank, with NaN where missing."""
        if self.kind == "ordinal":
            return self._ranks(values, between=True)
        return self._log(self._measure(_plain(values)))

    def codes(self, values: pd.Series) -> np.ndarray:
        """Positions in `levels`; `len(levels)` for a value that is not there."""
        positions, seen = self._distinct(values)
        return self._lookup(seen).take(positions)

    def restore(self, coded: np.ndarray) -> Any:
        """Numbers or codes back in the column's own terms, as the values of a DataFrame's column."""
        if self.kind not in ("interval", "ratio"):
            return [self.levels[round(code)] if code < len(self.levels) else None for code in coded.tolist()]
        numbers = np.exp(coded) if self.kind == "ratio" else coded
        if self.clock is None:
            return numbers
        spans = pd.TimedeltaIndex((numbers * 1e6).round().astype("timedelta64[us]"))
        return spans if self.clock == "duration" else (_EPOCH + spans).tz_convert(self.zone)

    def _measure(self, values: pd.Series) -> np.ndarray:
        found = "floating" if values.dtype.kind in "iufb" else infer_dtype(values)
        try:
            if self.clock and found not in (_DATES if self.clock == "date" else _DURATIONS):
                if values.notna().any():
                    raise ValueError(
                        f"it held {self.clock}s at fit, and now holds {values.dropna().iloc[0]!r}"
                    )
                return np.full(len(values), np.nan)
            if self.clock == "date":
                dates = pd.PeriodIndex(values).to_timestamp() if found == "period" else values
                values = pd.Series(pd.to_datetime(dates, utc=True) - _EPOCH).dt.total_seconds()
            elif self.clock == "duration":
                values = pd.to_timedelta(values).dt.total_seconds()
            elif found in _DATES | _DURATIONS and values.notna().any():
                raise ValueError("it held plain numbers at fit, and now holds times")
            elif values.dtype.kind not in "iufb":
                values = values.astype(object).where(values.notna(), np.nan).astype(float)
            numbers = values.to_numpy(dtype=float, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"column {self.name!r} is {self.kind}, but {error}; correct the value, or declare it nominal"
            ) from None
        if (huge := np.abs(numbers) > LARGEST).any():
            raise self._unbounded(numbers[huge][0])
        return numbers

    def _unbounded(self, value: float) -> ValueError:
        what = "an infinity" if np.isinf(value) else "a number too large to square"
        return ValueError(
            f"column {self.name!r} holds {what} ({value}); replace it, with NaN if it is unknown"
        )

    def _log(self, numbers: np.ndarray) -> np.ndarray:
        if self.kind != "ratio":
            return numbers
        if (numbers < 0).any():
            raise ValueError(
                f"column {self.name!r} is declared ratio but holds {np.nanmin(numbers):g}; "
                "declare it interval, or remove negative values"
            )
        return np.log(np.maximum(numbers, self.floor))

    def _order(self, values: pd.Series) -> tuple[Any, ...]:
        if isinstance(values.dtype, pd.CategoricalDtype):
            return tuple(values.cat.categories)
        levels = _sorted(self._distinct(values)[1][1:])
        if any(isinstance(level, str) for level in levels):
            raise ValueError(
                f"column {self.name!r} is declared ordinal, but text has no order of its own; "
                f"give its levels as a list, from low to high (it holds {', '.join(map(repr, levels[:10]))})"
            )
        return levels

    def _ranks(self, values: pd.Series, *, between: bool) -> np.ndarray:
        """Each value's rank. With `between`, a new number falls between the ranks of its neighbours."""
        positions, seen = self._distinct(values)
        ranks = self._lookup(seen).astype(float)
        ranks[0] = np.nan
        held = np.bincount(positions, minlength=len(seen)) > 0
        if len(new := np.flatnonzero(held & (ranks == len(self.levels)))):
            strangers = [seen[position] for position in new]
            numeric = all(isinstance(value, Real) for value in (*self.levels, *strangers))
            if not (between and numeric and self.levels and (np.diff(self.levels) > 0).all()):
                raise ValueError(
                    f"column {self.name!r} is ordinal, and {strangers[0]!r} is not among its levels "
                    f"{list(self.levels[:20])}; list all the levels in types, in order"
                )
            ranks[new] = np.interp(strangers, self.levels, np.arange(len(self.levels)))
        return ranks.take(positions)

    def _distinct(self, values: pd.Series) -> tuple[np.ndarray, list[Any]]:
        """Each row's position in a list of distinct values, whose first is None, for missing."""
        if isinstance(values.dtype, pd.CategoricalDtype):
            positions, distinct = values.array.codes, values.dtype.categories
        else:
            try:
                positions, distinct = pd.factorize(values)
            except (TypeError, NotImplementedError) as error:
                raise ValueError(
                    f"column {self.name!r} holds more than one value in a cell ({error}); split or ignore it"
                ) from None
        seen = distinct.tolist()
        if distinct.dtype.kind == "f" or distinct.dtype == object:
            for value in {np.inf, -np.inf}.intersection(seen):
                raise self._unbounded(value)
        return np.add(positions, 1, dtype=np.intp), [None, *seen]

    def _lookup(self, seen: list[Any]) -> np.ndarray:
        codes = {level: code for code, level in enumerate(self.levels)}
        return np.array([codes.get(value, len(codes)) for value in seen], np.min_scalar_type(len(codes)))

    def _binary(self) -> "Column":
        values = [level for level in self.levels if level is not None]
        if self.kind != "nominal" and len(values) > 2:
            raise ValueError(
                f"column {self.name!r} is declared {self.kind}, so binary, but holds {len(values)} values, "
                f"such as {values[:3]}; declare it nominal"
            )
        if self.kind != "asymmetric":
            return self
        if self.present is None and set(values) <= {0, 1}:
            return replace(self, present=1)
        if self.present is None or (len(values) == 2 and self.present not in values):
            raise ValueError(
                f"column {self.name!r} is asymmetric and holds {values}; "
                f"say which of them means present, as in {{'asymmetric': {values[-1]!r}}}"
            )
        return self


def _infer(values: pd.Series) -> str:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return "ordinal" if values.dtype.ordered else "nominal"
    found = infer_dtype(_plain(values))
    if found == "boolean":
        return "symmetric"
    return "interval" if found in _NUMBERS | _DATES | _DURATIONS else "nominal"


def _plain(values: pd.Series) -> pd.Series:
    """The values with one spelling of missing, which would otherwise hide their type."""
    if values.dtype == object or isinstance(values.dtype, pd.CategoricalDtype):
        return values.astype(object).where(values.notna(), None)
    return values


def _sorted(values: list[Any]) -> tuple[Any, ...]:
    """In an order that depends on neither the rows' order nor the dtype, with None last."""
    known = [value for value in values if value is not None]
    try:
        known.sort()
    except TypeError:
        known.sort(key=lambda value: (type(value).__name__, str(value)))
    return (*known, None) if len(known) < len(values) else tuple(known)
