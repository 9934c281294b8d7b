"""What a centre is, and what each level of a category costs against it.

A centre is one vector: its `p` scaled numbers, then a slot for each level of each category. The slots hold
shares for k-means, and a one-hot mode for k-prototypes. Nothing else tells the two algorithms apart.

A cluster's *totals* are its sufficient statistics, laid out the same way with a tail:
`[sum of each number | weight of each level | weight observed in each number | weight]`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

TIE = 1e-12  # values closer than this, relatively, differ by rounding alone


def first_lowest(costs: np.ndarray) -> np.ndarray:
    """`argmin` over the last axis, with ties going to the first even where rounding has split them."""
    return np.argmax(costs <= costs.min(axis=-1, keepdims=True) * (1 + TIE), axis=-1)


def first_highest(values: np.ndarray) -> int:
    return int(np.argmax(values >= values.max() * (1 - TIE)))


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

    def level_costs(self, centres: np.ndarray) -> np.ndarray:
        """What holding each level costs against each centre: (..., width) to (..., slots)."""
        shares = centres[..., self.p :]
        costs = 1 - shares
        if not self.modes and len(self.sizes):
            # |e - s|^2 / 2 = (1 - s[level]) - (1 - |s|^2) / 2, for a one-hot row e and shares s.
            gini = np.add.reduceat(shares * costs, self.starts, axis=-1)
            costs -= np.repeat(gini / 2, self.sizes, axis=-1)
            np.maximum(costs, 0, out=costs)
        costs *= np.repeat(self.mismatch, self.sizes)
        return costs

    def centres(self, totals: np.ndarray) -> np.ndarray:
        """Means beside shares or modes, from the totals of clusters that are not empty."""
        p, width = self.p, self.width
        centres = np.zeros((*totals.shape[:-1], width))
        centres[..., :p] = self.means
        observed, counts = totals[..., width:-1], totals[..., p:width]
        np.divide(totals[..., :p], observed, out=centres[..., :p], where=observed > 0)
        if self.modes:
            np.put_along_axis(centres, p + self.starts + self.commonest(counts), 1.0, axis=-1)
        else:
            np.divide(counts, totals[..., -1:], out=centres[..., p:])
        return centres

    def commonest(self, counts: np.ndarray) -> np.ndarray:
        """Each category's mode, the first of tied levels: (..., slots) to (..., q)."""
        if not len(self.sizes):
            return np.zeros(counts.shape, dtype=np.intp)
        most = np.maximum.reduceat(counts, self.starts, axis=-1) * (1 - TIE)
        slots = np.arange(counts.shape[-1], dtype=np.int32)
        tied = np.where(counts >= np.repeat(most, self.sizes, axis=-1), slots, len(slots))
        return np.minimum.reduceat(tied, self.starts, axis=-1) - self.starts
