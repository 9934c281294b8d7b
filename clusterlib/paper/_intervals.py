"""Estimates with 95% intervals: of a share, a difference of shares, a mean, or anything resampled."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._describe import CONFIDENCE, student_margin, wilson

N_RESAMPLES = 1000
DECIMALS = 10  # beyond these, two accuracies or costs differ only by rounding


class Estimate(NamedTuple):
    """A value and its interval. The ends are NaN where nothing was repeated."""

    value: float
    low: float
    high: float

    @classmethod
    def from_row(cls, row: Any, name: str) -> "Estimate":
        """The reverse of `columns`."""
        return cls(row[name], row[f"{name}_low"], row[f"{name}_high"])

    def show(self, decimals: int, unit: str = "") -> str:
        """As in "2.4 times (2.2 to 2.6)"."""
        if np.isnan(self.value):
            return "undefined"
        value, low, high = (f"{number:z.{decimals}f}" for number in self)
        if not np.isfinite([self.low, self.high]).all():
            return f"{value}{unit} (no interval)"
        return f"{value}{unit} ({low} to {high})"

    def columns(self, name: str) -> dict[str, float]:
        """The three cells that it takes in a table's row."""
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def of_share(count: float, total: float) -> Estimate:
    """In per cent, with Wilson's interval, which is not empty at 0 and at 100."""
    if not total:
        return Estimate(np.nan, np.nan, np.nan)
    low, high = wilson(count, total)
    return Estimate(100 * count / total, 100 * low, 100 * high)


def difference(first: Estimate, second: Estimate) -> Estimate:
    """Of two independent shares, with Newcombe's interval."""
    value = first.value - second.value
    below = np.hypot(first.value - first.low, second.high - second.value)
    above = np.hypot(first.high - first.value, second.value - second.low)
    return Estimate(value, value - below, value + above)


def of_mean(values: ArrayLike) -> Estimate:
    """With Student's interval."""
    values = np.asarray(values, dtype=float)
    mean = float(values.mean())
    if len(values) < 2:
        return Estimate(mean, np.nan, np.nan)
    margin = student_margin(values.std(ddof=1) / np.sqrt(len(values)), len(values) - 1)
    return Estimate(mean, mean - margin, mean + margin)


def of_draws(draws: np.ndarray) -> Estimate:
    """The first draw is from the data as they are, and the others are resampled: the percentile interval."""
    value, *resampled = np.round(draws, DECIMALS)
    low, high = np.quantile(resampled, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    # A best or a spread can only shrink in a resample, so its percentiles may leave out the value itself.
    return Estimate(value, np.minimum(low, value), np.maximum(high, value))
