"""What a centre is, and what each level of a category costs against it.

A centre is one vector: its p scaled numbers, then a *slot* for each level of each category. The slots hold
shares for k-means, and a one-hot mode for k-prototypes. Nothing else tells the two algorithms apart.

A cluster's *totals* are its sufficient statistics. They are laid out like a centre, with a tail:

    [sum of each number | weight of each level | weight observed in each number | weight of the cluster]
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

TIE = 1e-12  # values closer than this, relatively, differ by rounding alone


def first_lowest(costs: np.ndarray) -> np.ndarray:
    """`argmin` over the last axis, with ties going to the first even where rounding has split them."""
    lowest = costs.min(axis=-1, keepdims=True)
    return np.argmax(costs <= lowest * (1 + TIE), axis=-1)


def first_highest(values: np.ndarray) -> int:
    return int(np.argmax(values >= values.max() * (1 - TIE)))


def cluster_weights(totals: np.ndarray) -> np.ndarray:
    """The weight of each cluster, which without row weights is its number of rows."""
    return totals[..., -1]


@dataclass(frozen=True)
class Geometry:
    """The cost of a row against a centre, and the centre of a cluster."""

    means: np.ndarray  # (p,) of each number, for a centre that has no value there
    sizes: np.ndarray  # (q,) slots of each category; the last is for levels unseen at fit
    mismatch: np.ndarray  # (q,) cost of one mismatch between two rows
    modes: bool

    @property
    def p(self) -> int:
        return len(self.means)

    @cached_property
    def starts(self) -> np.ndarray:
        """Each category's first slot, counted from the first category's."""
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def width(self) -> int:
        """Length of a centre."""
        return self.p + int(self.sizes.sum())

    def split(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The sum of each number, the weight of each level, and the weight observed in each number."""
        return totals[..., : self.p], totals[..., self.p : self.width], totals[..., self.width : -1]

    def level_costs(self, centres: np.ndarray) -> np.ndarray:
        """What holding each level costs against each centre: (..., width) to (..., slots)."""
        shares = centres[..., self.p :]
        costs = 1 - shares
        if not self.modes and len(self.sizes):
            # |e - s|^2 / 2 = (1 - s[level]) - (1 - |s|^2) / 2, for a one-hot row e and shares s.
            impurities = np.add.reduceat(shares * costs, self.starts, axis=-1)
            costs -= self._in_each_slot(impurities / 2)
            np.maximum(costs, 0, out=costs)
        costs *= self._in_each_slot(self.mismatch)
        return costs

    def centres(self, totals: np.ndarray) -> np.ndarray:
        """Means beside shares or modes, from the totals of clusters that are not empty."""
        sums, counts, observed = self.split(totals)
        centres = np.zeros((*totals.shape[:-1], self.width))
        means = centres[..., : self.p]
        means[:] = self.means
        np.divide(sums, observed, out=means, where=observed > 0)
        if not len(self.sizes):
            return centres
        slots = centres[..., self.p :]
        if self.modes:
            np.put_along_axis(slots, self.starts + self.commonest(counts), 1.0, axis=-1)
        else:
            np.divide(counts, cluster_weights(totals)[..., None], out=slots)
        return centres

    def commonest(self, counts: np.ndarray) -> np.ndarray:
        """Each category's mode, the first of tied levels: (..., slots) to (..., q)."""
        if not len(self.sizes):
            return np.zeros(counts.shape, dtype=np.intp)
        highest = np.maximum.reduceat(counts, self.starts, axis=-1)
        is_mode = counts >= self._in_each_slot(highest * (1 - TIE))
        n_slots = counts.shape[-1]
        candidates = np.where(is_mode, np.arange(n_slots, dtype=np.int32), n_slots)
        return np.minimum.reduceat(candidates, self.starts, axis=-1) - self.starts

    def _in_each_slot(self, by_category: np.ndarray) -> np.ndarray:
        return np.repeat(by_category, self.sizes, axis=-1)
