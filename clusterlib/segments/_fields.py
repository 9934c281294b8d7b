"""One column as a segmentation reads it: in its own units for people, and coded for the model."""

import unicodedata
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from .._describe import are_years, show_amount, show_date, show_duration
from .._reading import WORKBOOK_RETURN
from .._table import Column

OTHER = "(other)"
MISSING = "(missing)"
YES_OR_NO = ("no", "yes")


def level_text(value: Any) -> str:
    """One spelling for 1, 1.0 and "1", which a missing value or a saved file turns into each other."""
    if isinstance(value, Real) and not isinstance(value, int) and float(value).is_integer():
        value = int(float(value))
    return " ".join(str(value).split())


def spellings(values: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's position in a list of texts. The last text is "", for missing."""
    try:
        positions, distinct = pd.factorize(values)
    except (TypeError, NotImplementedError):  # lists or dicts in the cells
        positions, distinct = pd.factorize(values.astype(object).map(str, na_action="ignore"))
    texts = [*map(level_text, distinct.tolist()), ""]
    return positions % len(texts), texts


@dataclass(frozen=True)
class MultiSelectOption:
    """One option of a question that lets several be ticked."""

    source: Hashable  # the table's column
    text: str
    separator: str  # between the options in a cell; "" where the column holds this option alone

    def split(self, text: str) -> list[str]:
        return [part.strip() for part in text.split(self.separator)] if self.separator else [text]


@dataclass(frozen=True)
class Field:
    """A `Column`, whose levels are texts, with what `segment` learns besides."""

    column: Column
    # Of levels. Any other value is OTHER, or on an ordinal missing.
    rare: tuple[str, ...] | None = ()  # seen at fit but no level, with OTHER for any unnamed; None if unknown
    exact: bool = False  # whether capitals tell levels apart
    option: MultiSelectOption | None = None
    # Of numbers, times and ranks.
    transform: str = ""  # "log" from the column's floor up, or "asinh", which is straight below it
    seen: tuple[float, float] = (0.0, 0.0)  # the range at fit, but for a few rows at each end
    limits: tuple[float, float] = (0.0, 0.0)  # after the transform, values are held within these
    mean: float = 0.0
    deviation: float = 1.0
    symbol: str = ""  # the currency or % that the number was written with
    is_copy: bool = False  # of another column, so that it explains nothing

    @property
    def name(self) -> Hashable:
        return self.column.name

    @property
    def source(self) -> Hashable:
        """The column of the table that it is read from."""
        return self.option.source if self.option else self.name

    @property
    def levels(self) -> tuple[str, ...]:
        return self.column.levels

    @property
    def is_category(self) -> bool:
        return not self.column.is_numeric

    @property
    def has_levels(self) -> bool:
        return self.is_category or self.column.kind == "ordinal"

    @property
    def is_box(self) -> bool:
        """Whether it holds one mark or nothing, as a tick box does."""
        if self.option:
            return not self.option.separator
        return self.is_category and len(self.levels) == 1 and self.rare == ()

    @property
    def n_codes(self) -> int:
        """A category's levels, then OTHER, then missing. A number has none."""
        return len(self.levels) + 2 if self.is_category else 0

    def key(self, text: str) -> str:
        """What two spellings of one level have in common."""
        text = unicodedata.normalize("NFC", text)
        if WORKBOOK_RETURN in text:  # format 1 kept it in its levels
            text = level_text(text.replace(WORKBOOK_RETURN, " "))
        if self.column.kind == "ordinal" and not self.exact:
            text = text.removeprefix("+")  # a spreadsheet saves the answer +2 as 2
        return text if self.exact else text.casefold()

    def positions(self, texts: list[str]) -> np.ndarray:
        """Each text's position among the levels; their number for any other, and -1 for missing."""
        if self.option:
            option = self.key(self.option.text)
            return np.array([option in map(self.key, self.option.split(text)) for text in texts], int)
        known = {self.key(level): position for position, level in enumerate(self.levels)} | {"": -1}
        return np.array([known.get(self.key(text), len(self.levels)) for text in texts])

    def read(self, values: pd.Series) -> pd.Series:
        """The values in their own units; levels as a Categorical."""
        if not self.has_levels:
            return pd.Series(self._plain.restore(self._plain.numbers(values))).set_axis(values.index)
        rows, texts = spellings(values)
        positions = self.positions(texts)[rows]
        levels = list(self.levels)
        is_other = positions == len(levels)
        if not self.is_category:
            positions[is_other] = -1
        elif is_other.any():
            levels.append(OTHER)
        return pd.Series(pd.Categorical.from_codes(positions, levels, not self.is_category), values.index)

    def numbers(self, read: pd.Series) -> np.ndarray:
        """Floats with NaN for missing: seconds for times, and positions for levels."""
        if self.has_levels:
            return np.where(read.cat.codes < 0, np.nan, read.cat.codes.to_numpy(float))
        return self._plain.numbers(read)

    def transformed(self, numbers: np.ndarray) -> np.ndarray:
        if self.transform == "log":
            return np.log(np.maximum(numbers, self.column.floor))
        if self.transform == "asinh":
            return np.arcsinh(numbers / self.column.floor)
        return numbers

    def untransformed(self, scaled: float) -> float:
        if self.transform == "log":
            return float(np.exp(scaled))
        if self.transform == "asinh":
            return float(np.sinh(scaled) * self.column.floor)
        return scaled

    def code(self, read: pd.Series) -> np.ndarray:
        """Standard scores, or a category's codes."""
        numbers = self.numbers(read)
        if self.is_category:
            return np.nan_to_num(numbers, nan=self.n_codes - 1)
        return (self.transformed(numbers).clip(*self.limits) - self.mean) / self.deviation

    def show(self, number: float, beside: Iterable[float] = ()) -> str:
        """One of `numbers`, for people."""
        if self.column.clock == "date":
            return show_date(number, beside=beside)
        if self.column.clock == "duration":
            return show_duration(number, beside=beside)
        return show_amount(number, self.symbol, year=are_years(*self.seen), beside=beside)

    @property
    def _plain(self) -> Column:
        return replace(self.column, kind="interval")
