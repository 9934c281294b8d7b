"""The two distances between rows of mixed attributes: Gower's, and the k-prototypes cost.

Both add up a term for each attribute. Complete numbers go through one call of scipy's `cdist`. Categories
of equal weight are counted together in bytes, which is several times as fast as adding floats.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from .._table import Schema, Space, check_choice
from .._table.doubts import warn_of_misreading
from .._table.schema import declare, learn_coded
from .._table.space import Extent
from ._pairs import Pairs
from ._precomputed import Precomputed, check_square
from ._tables import shared_codes, shared_numbers


class _OnAttributes(ABC):
    @abstractmethod
    def pairs(self, *frames: pd.DataFrame) -> Pairs:
        """The distances within one table, or from a first to a second."""

    def among(self, frame: pd.DataFrame, rows: np.ndarray, others: np.ndarray | None = None) -> Pairs:
        """The distances within some rows of the table, or from them to others."""
        if others is None:
            return self.pairs(frame.iloc[rows])
        return self.pairs(frame.iloc[rows], frame.iloc[others])


@dataclass(frozen=True)
class GowerMeasure(_OnAttributes):
    """`sum(weight * counted * term) / sum(weight * counted)`, with each term from 0 to 1."""

    schema: Schema
    extent: Extent

    def pairs(self, *frames: pd.DataFrame) -> Pairs:
        heaviest = max(column.weight for column in self.schema.columns)
        weights = np.array([column.weight for column in self.schema.numeric]) / heaviest
        numbers = self._scaled(frames)
        # NaN fails both tests, so these are the numbers that need neither skipping nor capping.
        plain = ((numbers >= 0) & (numbers <= 1)).all(axis=1)
        points = np.ascontiguousarray(numbers[plain].T * weights[plain])
        rough = list(zip(weights[~plain], numbers[~plain], strict=True))

        always = weights[plain].sum()  # the weight of the attributes that count for every pair
        complete, partial = defaultdict(list), defaultdict(list)
        for column in self.schema.nominal:
            codes, levels = shared_codes(column, frames)
            known = np.array([level is not None for level in levels])[codes]
            if column.kind == "asymmetric":
                present = np.array([level == column.present for level in levels])[codes]
                partial[column.weight / heaviest].append((codes, known, present))
            elif not known.all():
                partial[column.weight / heaviest].append((codes, known, None))
            else:
                complete[column.weight / heaviest].append(codes)
                always += column.weight / heaviest
        unequal = any(column.weight != heaviest for column in self.schema.columns)

        def measure(a: slice, b: slice) -> np.ndarray:
            total, counted = cdist(points[a], points[b], "cityblock"), always
            for weight, lines in complete.items():
                total += _times(weight, _mismatches(lines, a, b))
            for weight, columns in partial.items():
                mismatches, compared = _partial_mismatches(columns, a, b)
                total += _times(weight, mismatches)
                counted = counted + _times(weight, compared)
            for weight, line in rough:
                differences = np.abs(line[a, None] - line[b])
                compared = _times(weight, ~np.isnan(differences))
                capped = np.fmin(differences, 1, out=differences)
                total += np.multiply(capped, compared, out=capped)
                counted = counted + compared
            with np.errstate(invalid="ignore"):
                total /= counted
            if not always:  # 0 / 0 stays NaN, unless the two rows are known to lack the same thing
                for columns in partial.values():
                    for _, known, _ in columns:
                        total[np.isnan(total) & known[a, None] & known[b]] = 0
            return np.minimum(total, 1, out=total) if unequal else total  # weights bring rounding

        return Pairs.of(frames, measure)

    def _scaled(self, frames: tuple[pd.DataFrame, ...]) -> np.ndarray:
        numbers = shared_numbers(self.schema, frames)
        for line, low, span in zip(numbers, self.extent.low, self.extent.span, strict=True):
            if span > 0:
                line[:] = (line - low) / span
            else:  # against a range of 0, any difference is a full one
                line[:] = np.where(np.isnan(line), np.nan, pd.factorize(line)[0])
        return numbers


@dataclass(frozen=True)
class PrototypeMeasure(_OnAttributes):
    """The cost of a row against another as its centre. A number that either of them lacks is left out."""

    space: Space

    @property
    def schema(self) -> Schema:
        return self.space.schema

    def pairs(self, *frames: pd.DataFrame) -> Pairs:
        space = self.space
        numbers = (shared_numbers(self.schema, frames) - space.origin[:, None]) * space.factor[:, None]
        plain = ~np.isnan(numbers).any(axis=1)
        points, rough = np.ascontiguousarray(numbers[plain].T), numbers[~plain]
        categories = defaultdict(list)
        for column in self.schema.nominal:
            categories[space.gamma * column.weight].append(shared_codes(column, frames)[0])

        def measure(a: slice, b: slice) -> np.ndarray:
            total = cdist(points[a], points[b], "sqeuclidean")
            for line in rough:
                total += np.fmax(np.square(line[a, None] - line[b]), 0)
            for weight, lines in categories.items():
                total += _times(weight, _mismatches(lines, a, b))
            if not categories and not plain.any():
                total[~(~np.isnan(rough[:, a].T) @ ~np.isnan(rough[:, b]))] = np.nan
            return total

        return Pairs.of(frames, measure)


Measure = GowerMeasure | PrototypeMeasure | Precomputed


def learn_gower(frame: pd.DataFrame, types: Any = None, feature_weights: Any = None) -> GowerMeasure:
    schema, numbers, _ = learn_coded(frame, declare(frame, types, feature_weights))
    warn_of_misreading(frame, schema, types)
    return GowerMeasure(schema, Extent.of(numbers))


def learn_measure(
    frame: pd.DataFrame,
    types: Any = None,
    feature_weights: Any = None,
    *,
    metric: str = "gower",
    scale: str | None = "range",
    gamma: float | str = "auto",
    weights: np.ndarray | None = None,
) -> Measure:
    """The distance that `metric` names. Rows of weight 0 have no say in its scales."""
    check_choice("metric", metric, ("gower", "prototypes", "precomputed"))
    if metric != "prototypes" and (scale != "range" or gamma != "auto"):
        raise ValueError(
            'scale and gamma belong to metric="prototypes"; Gower\'s distance always scales by range, '
            "and feature_weights sets what a column counts"
        )
    if metric == "precomputed":
        if types is not None or feature_weights is not None:
            raise ValueError('types and feature_weights cannot change distances that are "precomputed"')
        check_square(frame)
        return Precomputed()

    if weights is not None and not weights.all():
        frame = frame[weights > 0]
        weights = weights[weights > 0]
    if metric == "gower":
        return learn_gower(frame, types, feature_weights)
    space = Space.learn(frame, types, feature_weights, scale=scale, gamma=gamma, weights=weights)
    warn_of_misreading(frame, space.schema, types)
    return PrototypeMeasure(space)


def _times(weight: float, counts: np.ndarray) -> np.ndarray:
    return counts if weight == 1 else weight * counts


def _mismatches(lines: list[np.ndarray], a: slice, b: slice) -> np.ndarray:
    """In how many of these categories each pair differs."""
    counts = np.zeros((len(lines[0][a]), len(lines[0][b])), np.min_scalar_type(len(lines)))
    for codes in lines:
        counts += (codes[a, None] != codes[b]).view(np.uint8)
    return counts


def _partial_mismatches(columns: list[Any], a: slice, b: slice) -> tuple[np.ndarray, np.ndarray]:
    """In how many of these categories each pair differs, and in how many it is compared at all."""
    first = columns[0][0]
    counts, compared = np.zeros((2, len(first[a]), len(first[b])), np.min_scalar_type(len(columns)))
    for codes, known, present in columns:
        differ, both = codes[a, None] != codes[b], _both(known[a], known[b])
        if present is not None:  # of an asymmetric attribute, two absences say nothing
            both &= differ | present[b]
        counts += (differ & both).view(np.uint8)
        compared += both.view(np.uint8)
    return counts, compared


def _both(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    # As bytes, because numpy has no fast loop for one boolean against a row of them.
    return (left.view(np.uint8)[:, None] & right.view(np.uint8)).view(bool)
