"""The described columns in each segment: rates with Wilson's interval, and means with Student's."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from .._describe import student_margin, wilson
from ._encode import Labelled
from ._fields import Field
from ._sample import kish_weights

COLUMNS = ["column", "level", "segment", "value", "low", "high", "overall", "rows", "share"]
_YES = ("yes", "y", "true", "t", "1", "ja", "oui", "si", "sí")
_NOTHING = (np.nan, np.nan, np.nan)


def describe_outcomes(rows: Labelled, k: int) -> pd.DataFrame:
    """Among the rows that have a value. With row weights, an interval rests on their effective number."""
    lines = [line for field in rows.described for line in _lines(field, rows, k)]
    table = pd.DataFrame(lines, columns=COLUMNS, dtype=object)
    return table.assign(**{name: table[name].infer_objects() for name in COLUMNS[2:]})


def _lines(field: Field, rows: Labelled, k: int) -> Iterator[tuple[Any, ...]]:
    values = rows.table[field.name]
    numbers = field.numbers(values)
    weights = rows.weights
    known = ~np.isnan(numbers) & (weights > 0)
    if not known.any():
        return
    groups = [known & (rows.labels == segment) for segment in range(k)]

    if not field.has_levels:
        overall = float(np.average(numbers[known], weights=weights[known]))
        total = numbers[known] @ weights[known]
        is_amount = not field.column.clock and numbers[known].min() >= 0 and total > 0
        for segment, own in enumerate(groups):
            figures: list[Any] = [*_mean(numbers[own], weights[own]), overall]
            if field.column.clock:
                figures = [figure if np.isnan(figure) else field.show(figure) for figure in figures]
            share = numbers[own] @ weights[own] / total if is_amount else np.nan
            yield field.name, None, segment, *figures, int(own.sum()), float(share)
        return

    levels = list(enumerate(values.cat.categories))
    if len(levels) == 2:
        levels = [(code, level) for code, level in levels if level.casefold() in _YES][:1] or levels
    for code, level in levels:
        holds = numbers == code
        overall = float(np.average(holds[known], weights=weights[known]))
        for segment, own in enumerate(groups):
            yield (
                field.name,
                level,
                segment,
                *_rate(holds[own], weights[own]),
                overall,
                int(own.sum()),
                np.nan,
            )


def _rate(holds: np.ndarray, weights: np.ndarray) -> tuple[float, float, float]:
    if not len(holds):
        return _NOTHING
    rate = float(np.average(holds, weights=weights))
    n = kish_weights(weights).sum()
    return rate, *wilson(rate * n, n)


def _mean(values: np.ndarray, weights: np.ndarray) -> tuple[float, float, float]:
    if not len(values):
        return _NOTHING
    mean = float(np.average(values, weights=weights))
    n = kish_weights(weights).sum()
    if n < 2:
        return mean, np.nan, np.nan
    error = np.sqrt(np.average((values - mean) ** 2, weights=weights) / (n - 1))
    margin = student_margin(error, n - 1)
    return mean, mean - margin, mean + margin
