"""Which columns depend on each other, measured on numbers cut into five bins."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc, xlogy
from scipy.stats import rankdata

BINS = 5
MAX_LEVELS = 10
WORK = 1e11  # rows x levels x levels; a wider table is measured on fewer rows
BLOCK = 50  # columns


def is_category(values: pd.Series) -> bool:
    return isinstance(values.dtype, pd.CategoricalDtype)


def binned(coded: pd.DataFrame) -> list[np.ndarray]:
    """Every column as codes 0, 1, 2 ...: a category's levels, or a number's quantile bins, and missing."""
    columns = []
    for _, values in coded.items():
        if is_category(values):
            codes = values.cat.codes.to_numpy()
        else:
            ranks = rankdata(values, nan_policy="omit") - 0.5
            codes = np.nan_to_num(ranks * BINS // max(values.count(), 1), nan=BINS)
        columns.append(np.unique(codes, return_inverse=True)[1])
    return columns


def copies(coded: pd.DataFrame) -> dict[int, int]:
    """Each column that repeats an earlier one, in other units or with other names for its levels.

    Columns with few values are never copies, since real groups make those agree too.
    """
    varied = [column for column in coded if coded[column].nunique() > MAX_LEVELS]
    found, first = dict[int, int](), dict[bytes, int]()
    for column in varied:
        pattern, distinct = pd.factorize(coded[column])
        if len(distinct) < len(pattern) / 4 and first.setdefault(pattern.tobytes(), column) != column:
            found[column] = first[pattern.tobytes()]
    numbers = [column for column in varied if not is_category(coded[column]) and column not in found]
    if len(numbers) > 1:
        ranks = coded[numbers].head(1000).rank(pct=True).fillna(0.5).to_numpy()
        with np.errstate(invalid="ignore"):
            alike = np.triu(np.abs(np.corrcoef(ranks, rowvar=False)) > 0.999, 1)
        found |= {numbers[j]: numbers[alike[:, j].argmax()] for j in np.flatnonzero(alike.any(axis=0))}
    return found


def divergence(codes: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """(k,): each segment's share times its Kullback-Leibler divergence; the sum is the mutual information."""
    size = codes.max() + 1
    joint = np.bincount(labels * size + codes, minlength=k * size).reshape(k, size) / len(codes)
    expected = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    return (xlogy(joint, joint) - xlogy(joint, expected)).sum(axis=1).clip(0)


@dataclass(frozen=True)
class Dependence:
    """Cramer's V^2 is chi-square, less its mean under chance, as a share of the most that it can be."""

    strength: np.ndarray  # V^2 for each pair: 1 if either column settles the other
    alike: np.ndarray  # the same, but 1 only if each settles the other
    chance: np.ndarray  # a p-value for each column

    @classmethod
    def of(cls, columns: list[np.ndarray]) -> "Dependence":
        """The rows must be in random order."""
        n = min(
            len(columns[0]), max(500, int(WORK / sum(min(c.max() + 1, MAX_LEVELS) for c in columns) ** 2))
        )
        pooled = [_pool(codes[:n]) for codes in columns]
        sizes = np.array([codes.max() + 1 for codes in pooled])
        pearson, cautious = _chi_squares(pooled, sizes) * (n - 1) / n
        freedom = np.outer(sizes - 1.0, sizes - 1)
        np.fill_diagonal(freedom, 0)
        pearson[freedom == 0] = cautious[freedom == 0] = 0
        # One strong partner or many faint ones: each test misses what the other finds.
        best = chdtrc(freedom.clip(1), cautious).min(axis=1) * max(len(columns) - 1, 1)
        summed = chdtrc(freedom.sum(axis=1).clip(1), cautious.sum(axis=1))
        strength, alike = (
            (pearson - freedom) / (pick.outer(sizes - 1, sizes - 1) * (n - 1) - freedom).clip(1)
            for pick in (np.minimum, np.maximum)
        )
        return cls(strength, alike, 2 * np.minimum(best, summed))

    @property
    def sure(self) -> np.ndarray:
        """The columns whose dependence is beyond doubt, given how many were tested."""
        return self.chance * len(self.chance) < 0.002

    @property
    def found(self) -> bool:
        return bool(self.sure.any())

    def weights(self) -> np.ndarray:
        """The root of each column's mean V^2, scaled to at most 1; 0 where chance explains it."""
        related = self.chance < 0.05
        weights = np.sqrt(self.strength.sum(axis=1).clip(0)) * related
        return weights / weights.max() if self.found and weights.any() else np.ones(len(related))


def _pool(codes: np.ndarray) -> np.ndarray:
    """The commonest levels, and one for all the rest."""
    rank = np.argsort(np.argsort(-np.bincount(codes), kind="stable"))
    return np.minimum(rank, MAX_LEVELS - 1)[codes]


def _chi_squares(columns: list[np.ndarray], sizes: np.ndarray) -> np.ndarray:
    """(2, p, p): Pearson's statistic; and the lesser of it and G, as sparse cells inflate either."""
    n, starts = len(columns[0]), np.r_[0, np.cumsum(sizes)]
    ones = np.zeros((n, starts[-1]), np.float32)
    ones[np.arange(n)[:, None], np.transpose(columns) + starts[:-1]] = 1
    totals, result = ones.sum(axis=0, dtype=float), np.zeros((2, len(sizes), len(sizes)))
    for first in range(0, len(sizes), BLOCK):
        down, across = starts[:-1][first : first + BLOCK], starts[first:-1]
        rows, rest = slice(down[0], starts[first + len(down)]), slice(down[0], None)
        seen, expected = ones[:, rows].T @ ones[:, rest], np.outer(totals[rows], totals[rest]) / n
        cells = (seen - expected) ** 2 / expected, 2 * seen * np.log(np.maximum(seen, 1) / expected)
        sums = [np.add.reduceat(np.add.reduceat(c, down - down[0]), across - down[0], axis=1) for c in cells]
        result[:, first : first + BLOCK, first:] = sums[0], np.minimum(*sums)
    return np.maximum(result, result.mT).clip(0)
