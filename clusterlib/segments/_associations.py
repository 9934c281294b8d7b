"""Which columns depend on each other, measured on numbers cut into five bins."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, xlogy
from scipy.stats import rankdata

from ._encode import Coded

BINS = 5
TESTED_LEVELS = 10  # rarer ones are pooled, as thin cells would spoil the test
WORK = 1e11  # rows x levels x levels; a wider table is measured on fewer rows
FEWEST_ROWS = 500  # however wide it is
BLOCK_COLUMNS = 50
RELATED = 0.05  # a p-value, below which a column gets a weight
BEYOND_DOUBT = 0.002  # the same, for all the columns together


def binned(coded: Coded) -> list[np.ndarray]:
    """Every column as codes 0, 1, 2 ...: a category's levels, or a number's quantile bins, and missing."""
    columns = []
    for values, is_category in zip(coded.values, coded.is_category, strict=True):
        if not is_category:
            known = ~np.isnan(values)
            ranks = rankdata(values[known]) - 0.5
            values = np.full(len(values), BINS)
            values[known] = ranks * BINS // max(len(ranks), 1)
        columns.append(np.unique(values, return_inverse=True)[1])
    return columns


def divergence(
    codes: np.ndarray, labels: np.ndarray, k: int, weights: np.ndarray | None = None
) -> np.ndarray:
    """(k,): each segment's share times its Kullback-Leibler divergence; the sum is the mutual information."""
    size = codes.max() + 1
    counts = np.bincount(labels * size + codes, weights, k * size).reshape(k, size)
    joint = counts / counts.sum()
    if_independent = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    return (xlogy(joint, joint) - xlogy(joint, if_independent)).sum(axis=1).clip(0)


@dataclass(frozen=True)
class Dependence:
    """Cramer's V^2 is chi-square, less its mean under chance, as a share of the most that it can be."""

    strength: np.ndarray  # V^2 for each pair: 1 if either column settles the other
    alike: np.ndarray  # the same, but 1 only if each settles the other
    chance: np.ndarray  # a p-value for each column

    @classmethod
    def of(cls, columns: list[np.ndarray], weights: np.ndarray) -> "Dependence":
        """The rows must be in random order, and their weights add up to their effective number."""
        n_levels = sum(min(codes.max() + 1, TESTED_LEVELS) for codes in columns)
        n_rows = max(FEWEST_ROWS, int(WORK / n_levels**2))
        pooled = [_pool(codes[:n_rows]) for codes in columns]
        n = weights[:n_rows].sum()
        pearson, cautious = _chi_squares(pooled, weights[:n_rows]) * (n - 1) / n

        free = np.array([codes.max() for codes in pooled], float)
        freedom = np.outer(free, free)
        np.fill_diagonal(freedom, 0)
        pearson[freedom == 0] = 0
        cautious[freedom == 0] = 0

        # One strong partner or many faint ones: each test misses what the other finds.
        n_partners = max(len(columns) - 1, 1)
        of_best_partner = chdtrc(freedom.clip(1), cautious).min(axis=1) * n_partners
        of_all_partners = chdtrc(freedom.sum(axis=1).clip(1), cautious.sum(axis=1))
        chance = 2 * np.minimum(of_best_partner, of_all_partners)

        excess = pearson - freedom
        strength = excess / (np.minimum.outer(free, free) * (n - 1) - freedom).clip(1)
        alike = excess / (np.maximum.outer(free, free) * (n - 1) - freedom).clip(1)
        return cls(strength, alike, chance)

    @property
    def found(self) -> bool:
        """Whether some column's dependence is beyond doubt, given how many were tested."""
        return bool((self.chance * len(self.chance) < BEYOND_DOUBT).any())

    def weights(self) -> np.ndarray:
        """The root of each column's mean V^2, scaled to at most 1; 0 where chance explains it."""
        weights = np.sqrt(self.strength.sum(axis=1).clip(0)) * (self.chance < RELATED)
        return weights / weights.max() if self.found and weights.any() else np.ones(len(weights))


def _pool(codes: np.ndarray) -> np.ndarray:
    """The commonest levels, and one for all the rest."""
    ranks = np.argsort(np.argsort(-np.bincount(codes), kind="stable"))
    return np.minimum(ranks, TESTED_LEVELS - 1)[codes]


def _chi_squares(columns: list[np.ndarray], weights: np.ndarray) -> np.ndarray:
    """(2, p, p): Pearson's statistic; and the lesser of it and G, as sparse cells inflate either."""
    p = len(columns)
    starts = np.append(0, np.cumsum([codes.max() + 1 for codes in columns]))
    # With the root of a row's weight in its one-hot form, a product of two columns counts that weight.
    roots = np.sqrt(weights).astype(np.float32)
    one_hot = np.zeros((len(weights), starts[-1]), np.float32)
    one_hot[np.arange(len(weights))[:, None], np.transpose(columns) + starts[:-1]] = roots[:, None]
    totals = (roots @ one_hot).astype(float).clip(np.finfo(np.float32).tiny)

    upper = np.zeros((2, p, p))
    for first in range(0, p, BLOCK_COLUMNS):
        last = min(first + BLOCK_COLUMNS, p)
        own = slice(starts[first], starts[last])
        later = slice(starts[first], None)
        seen = one_hot[:, own].T @ one_hot[:, later]
        expected = np.outer(totals[own], totals[later]) / weights.sum()
        sums = []
        for cells in ((seen - expected) ** 2 / expected, 2 * xlogy(seen, seen / expected)):
            by_own = np.add.reduceat(cells, starts[first:last] - starts[first], axis=0)
            sums.append(np.add.reduceat(by_own, starts[first:-1] - starts[first], axis=1))
        upper[:, first:last, first:] = sums[0], np.minimum(*sums)
    return np.maximum(upper, upper.mT).clip(0)
