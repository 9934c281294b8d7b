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


@dataclass(frozen=True)
class Extent:
    """Where each number lies. A column with no value is taken as the constant NaN."""

    low: np.ndarray
    span: np.ndarray
    middle: (
        np.ndarray
    )  # about the median; numbers are centred on it, so that rounding spares their differences

    @classmethod
    def of(cls, numbers: np.ndarray) -> "Extent":
        low, high = np.fmin.reduce(numbers, axis=1), np.fmax.reduce(numbers, axis=1)
        sample = np.sort(numbers[:, :: numbers.shape[1] // 512 + 1], axis=1)  # NaN goes last
        middle = sample[np.arange(len(sample)), np.isfinite(sample).sum(axis=1) // 2]
        return cls(low, np.nan_to_num(high - low), np.where(np.isnan(middle), low, middle))

    def moments(self, numbers: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """(p, 3): the weight, sum and sum of squares of `(x - middle) / span`. They add across partitions."""
        moments = np.empty((len(numbers), 3))
        for j, line in enumerate(numbers):
            values, held = (line - self.middle[j]) / (self.span[j] or 1), ~np.isnan(line)
            values[~held] = 0
            weighted = values if weights is None else values * weights
            weight = np.count_nonzero(held) if weights is None else weights.sum(where=held)
            moments[j] = weight, weighted.sum(), np.einsum("i,i", weighted, values)
        return moments

    def mean_and_deviation(self, moments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean, counted from `middle`, and the standard deviation (of the population)."""
        mean, square = moments[:, 1:].T / np.where(moments[:, 0] > 0, moments[:, 0], 1)
        return mean * self.span, np.sqrt(np.maximum(square - mean**2, 0)) * self.span

    def inverse_unit(self, scale: str | None, deviation: np.ndarray) -> np.ndarray:
        """What scaling multiplies each number by: 0 for a constant, which so adds nothing."""
        unit = {"range": self.span, "zscore": deviation, None: np.sign(self.span)}[scale]
        return np.divide(1, unit, out=np.zeros_like(unit), where=unit > 0)


def level_weights(schema: Schema, codes: np.ndarray, weights: np.ndarray | None = None) -> list[np.ndarray]:
    """The weight of each level of each category. They add across partitions."""
    pairs = zip(schema.nominal, codes, strict=True)
    return [np.bincount(line, weights, minlength=len(column.levels)) for column, line in pairs]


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
    ) -> "Space":
        """The space of k-prototypes, or without `modes` that of k-means."""
        declared = declare(frame, types, feature_weights)
        return cls.learn_rows(frame, declared, scale=scale, gamma=gamma, modes=modes)[0]

    @classmethod
    def learn_rows(
        cls, frame: pd.DataFrame, declared: list[Column], weights: np.ndarray | None = None, **options: Any
    ) -> tuple["Space", Rows]:
        """The space, with the table's rows in it from the same pass. The options are those of `build`."""
        schema, numbers, codes = learn_coded(frame, declared)
        extent = Extent.of(numbers)
        moments, counts = extent.moments(numbers, weights), level_weights(schema, codes, weights)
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
            gamma = _balance(deviation[inverse > 0] * inverse[inverse > 0], counts)
        gamma = check_number('gamma, if not "auto",', gamma)
        factor = inverse * np.sqrt([column.weight for column in schema.numeric])
        sizes = np.array([len(column.levels) + 1 for column in schema.nominal], dtype=np.intp)
        mismatch = gamma * np.array([column.weight for column in schema.nominal], dtype=float)
        return cls(schema, extent.middle, factor, gamma, Geometry(mean * factor, sizes, mismatch, modes))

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
        numbers = self.origin + np.divide(
            scaled, self.factor, out=np.zeros_like(scaled), where=self.factor > 0
        )
        lines = {True: iter(numbers.T), False: iter(self.geometry.commonest(shares).T)}
        columns = self.schema.columns
        return pd.DataFrame(
            {column.name: column.restore(next(lines[column.is_numeric])) for column in columns}
        )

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
    return float(2 * np.mean(deviations**2) / np.mean([(share * (1 - share)).sum() for share in shares]))
