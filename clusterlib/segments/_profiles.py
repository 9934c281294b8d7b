"""One column's figures in each segment. Traits, described columns, the report and the workbook read these."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._describe import Groups, student_margin, weighted_median, wilson
from .._table.disclosure import fewest_holders, shareable
from ._drift import is_unchanged
from ._encode import Labelled
from ._fields import Field

DESCRIBED_COLUMNS = ["column", "level", "segment", "value", "low", "high", "overall", "rows", "share"]
_YES = ("yes", "y", "true", "t", "1", "ja", "oui", "si", "sí")


class ColumnProfile:
    """Each array has an entry for each of the k segments, and a last one for all the rows.

    A figure of only a few rows' values would give those values away, and is NaN.
    """

    def __init__(self, field: Field, rows: Labelled, k: int) -> None:
        counted = rows.weights > 0
        self.field = field
        self._rows = rows
        self.numbers = field.numbers(rows.table[field.name])[counted]  # a level's is its position
        self.is_known = ~np.isnan(self.numbers)
        self.segments = Groups(rows.labels[counted], rows.weights[counted], k)
        self.n_rows = self._with_total(np.bincount(self.segments.codes, minlength=k))
        self.n_known = self._with_total(np.bincount(self.segments.codes[self.is_known], minlength=k))
        self.fewest = fewest_holders(len(self.numbers))

    @cached_property
    def is_as_at_fit(self) -> bool:
        return is_unchanged(self.field, self._rows)

    @cached_property
    def means(self) -> np.ndarray:
        return self.mean_of(self.numbers)

    @cached_property
    def medians(self) -> np.ndarray:
        """Of an ordinal, the position of its median level."""
        values = self.numbers[self.is_known]
        labels = self.segments.codes[self.is_known]
        weights = self.segments.weights[self.is_known]
        in_order = np.sort(values)
        medians = np.full(len(self.n_known), np.nan)
        for group in np.flatnonzero(self.n_known >= self.fewest):
            own = labels == group if group < self.segments.k else slice(None)
            median = weighted_median(values[own], weights[own])
            medians[group] = int(median) if self.field.has_levels else shareable(median, in_order)
        return medians

    @cached_property
    def levels(self) -> dict[int, str]:
        """By position: those that may be named. A model of an earlier release also has some of a few rows."""
        counts = np.bincount(self.numbers[self.is_known].astype(int), minlength=len(self.field.levels))
        are_two = len(counts) <= 2
        return {j: level for j, level in enumerate(self.field.levels) if are_two or counts[j] >= self.fewest}

    def mean_of(self, values: np.ndarray) -> np.ndarray:
        """The mean of a figure for each row, among the rows that have a value in this column."""
        means = self.plain_means(np.where(self.is_known, values, np.nan))
        return np.where(self.n_known >= self.fewest, means, np.nan)

    def share_of(self, holds: np.ndarray) -> np.ndarray:
        """The share of the rows, with or without a value, for which something holds."""
        return np.where(self.n_rows >= self.fewest, self.plain_means(holds), np.nan)

    def plain_means(self, values: np.ndarray) -> np.ndarray:
        """Of however few rows."""
        values = values.astype(float)
        return np.append(self.segments.mean(values), self.segments.pooled().mean(values))

    def show(self, figures: np.ndarray) -> list[str]:
        """Medians or means for people. Those that differ are shown to differ from the last one."""
        if self.field.has_levels:
            return ["missing" if np.isnan(rank) else self.field.levels[int(rank)] for rank in figures]
        *own, overall = figures
        shown = [self.field.show(figure, beside=[overall]) for figure in own]
        return [*shown, self.field.show(overall, beside=own)]

    @staticmethod
    def _with_total(counts: np.ndarray) -> np.ndarray:
        return np.append(counts, counts.sum())


def describe_outcomes(rows: Labelled, k: int) -> pd.DataFrame:
    """The described columns: rates with Wilson's interval, and means with Student's.

    With row weights, an interval rests on the effective number of rows.
    """
    profiles = [ColumnProfile(field, rows, k) for field in rows.described]
    lines = [
        (profile.field.name, *line)
        for profile in profiles
        if profile.is_known.any()
        for line in (_rates if profile.field.has_levels else _means)(profile)
    ]
    table = pd.DataFrame(lines, columns=DESCRIBED_COLUMNS, dtype=object)
    return table.assign(**{name: table[name].infer_objects() for name in DESCRIBED_COLUMNS[2:]})


def _rates(profile: ColumnProfile) -> Iterator[tuple[Any, ...]]:
    levels = list(profile.levels.items())
    if len(levels) == 2:
        levels = [(code, level) for code, level in levels if level.casefold() in _YES][:1] or levels
    sizes = profile.segments.effective_sizes(profile.is_known)
    for code, level in levels:
        *rates, overall = profile.mean_of(profile.numbers == code)
        for segment, (rate, n) in enumerate(zip(rates, sizes, strict=True)):
            low, high = (np.nan, np.nan) if np.isnan(rate) else wilson(rate * n, n)
            yield level, segment, rate, low, high, overall, profile.n_known[segment], np.nan


def _means(profile: ColumnProfile) -> Iterator[tuple[Any, ...]]:
    field, numbers, segments = profile.field, profile.numbers, profile.segments
    totals = segments.sum(numbers)
    is_amount = not field.clock and np.nanmin(numbers) >= 0 and totals.sum() > 0
    deviations = segments.deviation(numbers)
    for segment, n in enumerate(segments.effective_sizes(profile.is_known)):
        mean = profile.means[segment]
        margin = student_margin(deviations[segment] / np.sqrt(max(n - 1, 1)), n - 1)
        figures = [mean, mean - margin, mean + margin, profile.means[-1]]
        if field.clock:
            figures = [figure if np.isnan(figure) else field.show(figure) for figure in figures]
        is_hidden = 0 < profile.n_known[segment] < profile.fewest
        share = totals[segment] / totals.sum() if is_amount and not is_hidden else np.nan
        yield None, segment, *figures, profile.n_known[segment], share
