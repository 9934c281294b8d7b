"""One column as a segmentation reads it: in its own units for people, and coded for the model."""

from collections.abc import Hashable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from .._table import Column

OTHER = "(other)"
MISSING = "(missing)"
TYPES = ("number", "date", "duration", "ordinal", "category")
TRANSFORMS = ("", "log", "asinh")


def as_text(value: Any) -> str:
    """One spelling for 1, 1.0 and "1", which a missing value or a saved file turns into each other."""
    if isinstance(value, Real) and not isinstance(value, bool) and float(value).is_integer():
        value = int(float(value)) if isinstance(value, float) else value
    return " ".join(str(value).split())


def spellings(values: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's position in a list of texts. The last text is "", for missing, and its position is -1."""
    try:
        positions, distinct = pd.factorize(values)
    except (TypeError, NotImplementedError):  # lists or dicts in the cells
        positions, distinct = pd.factorize(values.astype(object).map(str, na_action="ignore"))
    return positions, [*map(as_text, distinct.tolist()), ""]


def transformed(numbers: np.ndarray, transform: str, unit: float) -> np.ndarray:
    if transform == "log":
        return np.log(np.maximum(numbers, unit))
    return np.arcsinh(numbers / unit) if transform == "asinh" else numbers


def figure(number: float, *, amount: bool = False) -> str:
    """Three significant digits or the whole number; what may be a year gets no comma."""
    if 100 <= abs(number) < 1e15:
        return f"{number:.0f}" if 1800 <= number <= 2100 and not amount else f"{number:,.0f}"
    return f"{number:.3g}"


@dataclass(frozen=True)
class Field:
    """What was learnt of a column. Its first half serves levels, and its second half numbers and times."""

    name: Hashable
    type: str
    levels: tuple[str, ...] = ()  # a category's or an ordinal's; any other value is OTHER
    rare: tuple[str, ...] | None = ()  # seen at fit but pooled; None if they were too many to list
    exact: bool = False  # whether capitals tell levels apart
    transform: str = ""
    unit: float = 1.0  # the floor of the log, or the scale of asinh
    seen: tuple[float, float] = (0.0, 0.0)  # the least and greatest value at fit
    limits: tuple[float, float] = (0.0, 0.0)  # after the transform, values are held within these
    mean: float = 0.0
    deviation: float = 1.0
    symbol: str = ""  # the currency or % that the number was written with

    @property
    def has_levels(self) -> bool:
        return self.type in ("ordinal", "category")

    @property
    def kind(self) -> str:
        """The attribute type of what `read` returns."""
        return {"category": "nominal", "ordinal": "ordinal"}.get(self.type, "interval")

    def read(self, values: pd.Series) -> pd.Series:
        """The values in their own units; levels as a Categorical."""
        if self.has_levels:
            positions, texts = spellings(values)
            codes, levels = self._codes(texts).take(positions), list(self.levels)
            if self.type == "ordinal":
                codes[codes == len(levels)] = -1
            elif (codes == len(levels)).any():
                levels.append(OTHER)
            levelled = pd.Categorical.from_codes(codes, levels, ordered=self.type == "ordinal")
            return pd.Series(levelled, index=values.index)
        return pd.Series(self._column.restore(self._column.numbers(values))).set_axis(values.index)

    def numbers(self, read: pd.Series) -> np.ndarray:
        """Floats with NaN for missing: seconds for times, and positions for levels."""
        if self.has_levels:
            return np.where(read.cat.codes < 0, np.nan, read.cat.codes.to_numpy(float))
        return self._column.numbers(read)

    def code(self, read: pd.Series) -> np.ndarray | pd.Categorical:
        """Standard scores; for a category, positions among its levels, then OTHER, then missing."""
        if self.type == "category":
            size = len(self.levels) + 2
            return pd.Categorical.from_codes(read.cat.codes.to_numpy(int) % size, range(size))
        numbers = transformed(self.numbers(read), self.transform, self.unit)
        return (numbers.clip(*self.limits) - self.mean) / self.deviation

    def show(self, number: float) -> str:
        """One of `numbers`, for people."""
        if self.type == "date":
            return str(pd.Timestamp(round(number), unit="s").date())
        if self.type == "duration":
            return str(pd.Timedelta(round(number), unit="s")).removesuffix(" 00:00:00")
        if self.symbol == "%":
            return f"{figure(100 * number)}%"
        if len(self.symbol) == 1:
            return f"{'-' * bool(number < 0)}{self.symbol}{figure(abs(number), amount=True)}"
        return f"{figure(number, amount=bool(self.symbol))} {self.symbol}".rstrip()

    def surprise(self, values: pd.Series) -> str:
        """A sentence about values unlike those at fit, or ""."""
        if self.has_levels:
            positions, texts = spellings(values)
            rare = set(map(self._key, self.rare or ()))
            new = (self._codes(texts) == len(self.levels)) & [self._key(text) not in rare for text in texts]
            if self.rare is None or not new.any():
                return ""
            examples = ", ".join(repr(texts[position]) for position in np.flatnonzero(new)[:5])
            return (
                f"Column {self.name!r} has categories unseen at fit ({examples}) in {new[positions].sum():,} "
                f"of {len(values):,} rows; they count as {'rare ones' if self.rare else 'no evidence'}."
            )
        numbers, (low, high) = self._column.numbers(values), self.seen
        far = numbers[np.abs(numbers - (low + high) / 2) > high - low]
        if not len(far):
            return ""
        return (
            f"Column {self.name!r} has values far outside the fitted range, {self.show(low)} to "
            f"{self.show(high)}, such as {self.show(far[0])}, in {len(far):,} of {len(values):,} rows; "
            "they count as the end of that range."
        )

    @property
    def _column(self) -> Column:
        return Column(self.name, "interval", clock=None if self.type == "number" else self.type)

    def _key(self, text: str) -> str:
        return text if self.exact else text.casefold()

    def _codes(self, texts: list[str]) -> np.ndarray:
        known = {self._key(level): code for code, level in enumerate(self.levels)} | {"": -1}
        return np.array([known.get(self._key(text), len(self.levels)) for text in texts])


def read_all(fields: list[Field], frame: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({field.name: field.read(frame[field.name]).array for field in fields}, frame.index)


def code_all(fields: list[Field], table: pd.DataFrame) -> pd.DataFrame:
    """The model's input: columns and rows go by position."""
    return pd.DataFrame({position: field.code(table[field.name]) for position, field in enumerate(fields)})
