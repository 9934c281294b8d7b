"""The space in which k-means and k-prototypes measure cost: scaled numbers beside categories."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._core.geometry import Geometry
from .._core.rows import Rows
from .columns import Column
from .options import check_choice, check_number
from .schema import Schema, declare, learn_coded

SCALES = ("range", "zscore", None)
MEDIAN_SAMPLE = 512  # values; any point well inside the bulk of a column serves as its middle


@dataclass(frozen=True)
class Extent:
    """Where each number lies. A column with no value is taken as the constant NaN."""

    low: np.ndarray
    span: np.ndarray
    middle: np.ndarray  # near the median; centring on it spares the numbers' differences from rounding

    @classmethod
    def of(cls, numbers: np.ndarray) -> "Extent":
        """The extent of `numbers`, (p, n)."""
        low = np.fmin.reduce(numbers, axis=1)
        high = np.fmax.reduce(numbers, axis=1)
        stride = numbers.shape[1] // MEDIAN_SAMPLE + 1
        sample = np.sort(numbers[:, ::stride], axis=1)  # NaN goes last
        n_observed = np.isfinite(sample).sum(axis=1)
        median = sample[np.arange(len(sample)), n_observed // 2]
        middle = np.where(np.isnan(median), low, median)
        return cls(low, np.nan_to_num(high - low), middle)

    def moments(self, numbers: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """(p, 3): the weight, sum and sum of squares of `(x - middle) / span`. They add across partitions."""
        moments = np.empty((len(numbers), 3))
        for j, values in enumerate(numbers):
            observed = ~np.isnan(values)
            scaled = (values - self.middle[j]) / (self.span[j] or 1)
            scaled[~observed] = 0
            if weights is None:
                weighted = scaled
                moments[j, 0] = np.count_nonzero(observed)
            else:
                weighted = scaled * weights
                moments[j, 0] = weights.sum(where=observed)
            moments[j, 1] = weighted.sum()
            moments[j, 2] = np.einsum("i,i", weighted, scaled)
        return moments

    def mean_and_deviation(self, moments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean, counted from `middle`, and the standard deviation (of the population)."""
        weight, total, total_of_squares = moments.T
        weight = np.where(weight > 0, weight, 1)
        mean = total / weight
        variance = np.maximum(total_of_squares / weight - mean**2, 0)
        return mean * self.span, np.sqrt(variance) * self.span

    def inverse_unit(self, scale: str | None, deviation: np.ndarray) -> np.ndarray:
        """What scaling multiplies each number by: 0 for a constant, which so adds nothing."""
        units = {"range": self.span, "zscore": deviation, None: np.where(self.span > 0, 1.0, 0.0)}
        unit = units[scale]
        return np.divide(1, unit, out=np.zeros_like(unit), where=unit > 0)


def level_weights(schema: Schema, codes: np.ndarray, weights: np.ndarray | None = None) -> list[np.ndarray]:
    """The weight of each level of each category. They add across partitions."""
    return [
        np.bincount(column_codes, weights, minlength=len(column.levels))
        for column, column_codes in zip(schema.nominal, codes, strict=True)
    ]


@dataclass(frozen=True)
class Space:
    """A number `x` becomes `(x - origin) * factor`. The factor holds the root of the column's weight."""

    schema: Schema
    origin: np.ndarray
    factor: np.ndarray
    gamma: float
    geometry: Geometry

    @classmethod
    def learn(
        cls,
        frame: pd.DataFrame,
        types: Any = None,
        feature_weights: Any = None,
        *,
        scale: str | None = "range",
        gamma: float | str = "auto",
        modes: bool = True,
        weights: np.ndarray | None = None,
    ) -> "Space":
        """The space of k-prototypes, or without `modes` that of k-means."""
        declared = declare(frame, types, feature_weights)
        space, _ = cls.learn_rows(frame, declared, weights, scale=scale, gamma=gamma, modes=modes)
        return space

    @classmethod
    def learn_rows(
        cls, frame: pd.DataFrame, declared: list[Column], weights: np.ndarray | None = None, **options: Any
    ) -> tuple["Space", Rows]:
        """The space, with the table's rows in it from the same pass. The options are those of `build`."""
        schema, numbers, codes = learn_coded(frame, declared)
        return cls.from_coded(schema, numbers, codes, weights, **options)

    @classmethod
    def from_coded(
        cls,
        schema: Schema,
        numbers: np.ndarray,
        codes: np.ndarray,
        weights: np.ndarray | None = None,
        **options: Any,
    ) -> tuple["Space", Rows]:
        """As `learn_rows`, for a table that is coded already. Scales `numbers` in place."""
        extent = Extent.of(numbers)
        moments = extent.moments(numbers, weights)
        counts = level_weights(schema, codes, weights)
        space = cls.build(schema, extent, moments, counts, **options)
        return space, space.place(numbers, codes, weights)

    @classmethod
    def build(
        cls,
        schema: Schema,
        extent: Extent,
        moments: np.ndarray,
        counts: list[np.ndarray],
        *,
        scale: str | None,
        gamma: float | str,
        modes: bool,
    ) -> "Space":
        """From summaries of a table, which may have been added up over partitions."""
        check_choice("scale", scale, SCALES)
        mean, deviation = extent.mean_and_deviation(moments)
        inverse = extent.inverse_unit(scale, deviation)
        if isinstance(gamma, str) and gamma == "auto":
            varies = inverse > 0
            gamma = _balance(deviation[varies] * inverse[varies], counts)
        gamma = check_number('gamma, if not "auto",', gamma)
        factor = inverse * np.sqrt([column.weight for column in schema.numeric])
        sizes = np.array([len(column.levels) + 1 for column in schema.nominal], dtype=np.intp)
        mismatch = gamma * np.array([column.weight for column in schema.nominal], dtype=float)
        geometry = Geometry(mean * factor, sizes, mismatch, modes)
        return cls(schema, extent.middle, factor, gamma, geometry)

    def rows(self, frame: pd.DataFrame, weights: np.ndarray | None = None) -> Rows:
        """The table as the engine takes it."""
        return self.place(self.schema.numbers(frame), self.schema.codes(frame), weights)

    def place(self, numbers: np.ndarray, codes: np.ndarray, weights: np.ndarray | None = None) -> Rows:
        """As `rows`, for a table that is coded already. Scales `numbers` in place."""
        numbers -= self.origin[:, None]
        numbers *= self.factor[:, None]
        return Rows(self.geometry, numbers, codes, weights)

    def restore(self, centres: np.ndarray) -> pd.DataFrame:
        """Centres as rows in the table's own units."""
        scaled, shares = np.split(centres, [self.geometry.p], axis=1)
        unscaled = np.divide(scaled, self.factor, out=np.zeros_like(scaled), where=self.factor > 0)
        numbers = self.origin + unscaled
        modes = self.geometry.commonest(shares)
        columns = self.schema.in_order(numbers.T, modes.T)
        return pd.DataFrame({column.name: column.restore(values) for column, values in columns}, copy=False)

    def shares(self, centres: np.ndarray) -> pd.DataFrame:
        """A row for each centre, and a column for each (column, level)."""
        labels = [(column.name, level) for column in self.schema.nominal for level in column.levels]
        unseen = self.geometry.starts + self.geometry.sizes - 1
        shares = np.delete(centres[:, self.geometry.p :], unseen, axis=1)
        names = pd.MultiIndex.from_tuples(labels, names=["column", "level"])
        return pd.DataFrame(shares.clip(0, 1, out=shares), columns=names, copy=False)


def _balance(deviations: np.ndarray, counts: list[np.ndarray]) -> float:
    """The gamma at which two random rows differ as much in an average number as in an average category."""
    shares = [count / count.sum() for count in counts if np.count_nonzero(count) > 1]
    if not len(deviations) or not shares:
        return 1.0
    # Two random rows differ in a number by twice its variance, and in a category by its Gini impurity.
    variance = np.mean(deviations**2)
    impurity = np.mean([(share * (1 - share)).sum() for share in shares])
    return float(2 * variance / impurity)
