"""One column as a segmentation reads it: in its own units for people, and coded for the model.

These records are saved as they are. A new attribute needs a default under which old files keep their meaning.
"""

import unicodedata
from collections.abc import Hashable, Iterable
from numbers import Real
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from msgspec import Meta, Struct, field

from .._describe import are_years, show_amount, show_date, show_duration
from .._reading import WORKBOOK_RETURN
from .._table.columns import NUMERIC, Column

OTHER = "(other)"
MISSING = "(missing)"
YES_OR_NO = ("no", "yes")

Positive = Annotated[float, Meta(gt=0)]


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


class MultiSelectOption(Struct, frozen=True, rename={"text": "option"}):
    """One option of a question that lets several be ticked."""

    source: Hashable  # the table's column
    text: str
    separator: str  # between the options in a cell; "" where the column holds this option alone

    def split(self, text: str) -> list[str]:
        return [part.strip() for part in text.split(self.separator)] if self.separator else [text]


class Baseline(Struct, frozen=True):
    """A field at fit: the rows in each bin of its coded values."""

    edges: np.ndarray  # a bin ends at its edge, and includes it
    counts: np.ndarray  # of those bins, then of the rows above all edges, and then of the missing


class Field(Struct, frozen=True):
    """A number becomes `z = (clip(transform(x), limits) - mean) / deviation`, and a category a code.

    Dates are seconds since 1970 in UTC, and durations are seconds. An ordinal that has levels is its
    position among them, and any other value of it is missing. Any other value of a category is OTHER.
    """

    name: Hashable
    kind: Annotated[str, Meta(pattern="^(interval|ratio|ordinal|nominal|a?symmetric)$")] = field(name="type")
    clock: Annotated[str, Meta(pattern="^(date|duration)$")] | None = None
    reading: dict[str, Any] = {}  # the rule by which its text becomes values
    option: MultiSelectOption | None = field(default=None, name="tick")
    is_copy: bool = field(default=False, name="copy")  # of another column, so that it explains nothing
    baseline: Baseline | None = None  # format 1 has none
    levels: tuple[str, ...] = ()
    # Seen at fit but no level, with OTHER for any unnamed; None if unknown.
    rare: tuple[str, ...] | None = field(default=(), name="rare_levels")
    match_case: bool = False
    # log(max(x, floor)); asinh(x / floor); or x's position among the steps, in proportion between two.
    transform: Literal["", "log", "asinh", "rank"] = ""
    floor: Positive = 1.0
    steps: tuple[float, ...] = ()
    range: tuple[float, float] = (0.0, 0.0)  # at fit, but for a few rows at each end
    limits: tuple[float, float] = (0.0, 0.0)
    mean: float = 0.0
    deviation: Positive = 1.0

    @property
    def source(self) -> Hashable:
        """The column of the table that it is read from."""
        return self.option.source if self.option else self.name

    @property
    def symbol(self) -> str:
        """The currency or % that the number was written with."""
        return self.reading.get("unit") or ""

    @property
    def is_category(self) -> bool:
        return self.kind not in NUMERIC

    @property
    def has_levels(self) -> bool:
        return bool(self.levels)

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
        if self.kind == "ordinal" and not self.match_case:
            text = text.removeprefix("+")  # a spreadsheet saves the answer +2 as 2
        return text if self.match_case else text.casefold()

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
            return np.log(np.maximum(numbers, self.floor))
        if self.transform == "asinh":
            return np.arcsinh(numbers / self.floor)
        if self.transform == "rank":
            return np.interp(numbers, self.steps, range(len(self.steps)))
        return numbers

    def untransformed(self, scaled: float) -> float:
        if self.transform == "log":
            return float(np.exp(scaled))
        if self.transform == "asinh":
            return float(np.sinh(scaled) * self.floor)
        if self.transform == "rank":
            return float(np.interp(scaled, range(len(self.steps)), self.steps))
        return scaled

    def code(self, read: pd.Series) -> np.ndarray:
        """Standard scores, or a category's codes."""
        numbers = self.numbers(read)
        return np.nan_to_num(numbers, nan=self.n_codes - 1) if self.is_category else self.scores(numbers)

    def scores(self, numbers: np.ndarray) -> np.ndarray:
        return (self.transformed(numbers).clip(*self.limits) - self.mean) / self.deviation

    def show(self, number: float, beside: Iterable[float] = ()) -> str:
        """One of `numbers`, for people."""
        if self.clock == "date":
            return show_date(number, beside=beside)
        if self.clock == "duration":
            return show_duration(number, beside=beside)
        return show_amount(number, self.symbol, year=are_years(*self.range), beside=beside)

    @property
    def _plain(self) -> Column:
        return Column(self.name, "interval", clock=self.clock)
