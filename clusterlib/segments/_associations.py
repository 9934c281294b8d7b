"""Which columns depend on each other, measured on numbers cut into five bins."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import chdtrc, rel_entr, xlogy

from .._core.bins import quantile_bins
from ._encode import Coded

TESTED_LEVELS = 10  # rarer ones are pooled, as thin cells would spoil the test
WORK = 1e11  # rows x levels x levels; a wider table is measured on fewer rows
FEWEST_MEASURED = 500  # rows, however wide it is
BLOCK_COLUMNS = 50
TINY = 1e-30  # an empty margin divides by no zero
RELATED = 0.05  # a p-value, below which a column gets a weight
BEYOND_DOUBT = 0.002  # the same, for all the columns together


def binned(coded: Coded) -> list[np.ndarray]:
    """Every column as codes from 0: a category's levels, or a number's quantile bins. Missing is last."""
    columns = [
        values if is_category else quantile_bins(values)
        for values, is_category in zip(coded.values, coded.is_category, strict=True)
    ]
    return [np.unique(values, return_inverse=True)[1] for values in columns]


def binned_known(coded: Coded) -> np.ndarray:
    """(columns, rows): the same, with -1 for missing."""
    return np.where(coded.is_missing, -1, binned(coded))


def mutual_information(codes: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> float:
    """In nats, with weighted rows."""
    size = codes.max() + 1
    counts = np.bincount(labels * size + codes, weights, (labels.max() + 1) * size).reshape(-1, size)
    joint = counts / counts.sum()
    return max(float(rel_entr(joint, np.outer(joint.sum(axis=1), joint.sum(axis=0))).sum()), 0)


@dataclass(frozen=True)
class Associations:
    """Cramer's V^2 is chi-square, less its mean under chance, as a share of the most that it can be."""

    cramer_v2: np.ndarray  # for each pair: 1 if either column determines the other
    p_values: np.ndarray  # for each column, that it goes with no other

    @classmethod
    def of(cls, columns: np.ndarray, weights: np.ndarray) -> "Associations":
        """Each pair is measured on the rows that have both, so blanks that come together count for nothing.

        `columns` are from `binned_known`. The rows must be in random order, with Kish's weights.
        """
        n_levels = np.clip(columns.max(axis=1) + 1, 1, TESTED_LEVELS).sum()
        n_rows = max(FEWEST_MEASURED, int(WORK / n_levels**2))
        pooled = np.array([_pool(codes[:n_rows]) for codes in columns])
        pearson, cautious, freedom, fewer_levels, n = _contingency_statistics(pooled, weights[:n_rows])
        np.fill_diagonal(freedom, 0)
        correction = (freedom > 0) * (1 - 1 / n.clip(1))
        pearson *= correction
        cautious *= correction

        # One strong partner or many faint ones: each test misses what the other finds.
        n_partners = max(len(columns) - 1, 1)
        of_best_partner = chdtrc(freedom.clip(1), cautious).min(axis=1) * n_partners
        of_all_partners = chdtrc(freedom.sum(axis=1).clip(1), cautious.sum(axis=1))
        p_values = 2 * np.minimum(of_best_partner, of_all_partners)

        # Over all the rows, so that a pair which few rows have counts for as little.
        most = (fewer_levels - 1) * (weights[:n_rows].sum() - 1)
        return cls((pearson - freedom) / (most - freedom).clip(1), p_values)

    @property
    def found(self) -> bool:
        """Whether some column's association is beyond doubt, given how many were tested."""
        return bool((self.p_values * len(self.p_values) < BEYOND_DOUBT).any())

    def weights(self) -> np.ndarray:
        """The root of each column's mean V^2, scaled to at most 1; 0 where chance explains it."""
        weights = np.sqrt(self.cramer_v2.sum(axis=1).clip(0)) * (self.p_values < RELATED)
        return weights / weights.max() if weights.any() else np.ones(len(weights))


def _pool(codes: np.ndarray) -> np.ndarray:
    """The commonest levels, and one for all the rest."""
    counts = np.bincount(codes[codes >= 0], minlength=1)
    ranks = np.argsort(np.argsort(-counts, kind="stable"))
    return np.where(codes < 0, -1, np.minimum(ranks, TESTED_LEVELS - 1)[codes])


def _contingency_statistics(columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(5, p, p): five figures from each pair's table of counts.

    They are Pearson's statistic; the lesser of it and G, as sparse cells inflate either; the degrees of
    freedom; the levels of the column that has fewer; and the rows.
    """
    p = len(columns)
    sizes = np.maximum(columns.max(axis=1) + 1, 1)
    starts = np.append(0, np.cumsum(sizes))
    # With the root of a row's weight in its one-hot form, a product of two columns counts that weight.
    one_hot = np.zeros((len(weights), starts[-1]), np.float32)
    one_hot[np.arange(len(weights)), columns.clip(0) + starts[:-1, None]] = np.sqrt(weights) * (columns >= 0)

    upper = np.zeros((5, p, p))
    for first in range(0, p, BLOCK_COLUMNS):
        last = min(first + BLOCK_COLUMNS, p)
        down = partial(np.add.reduceat, indices=starts[first:last] - starts[first], axis=0)
        across = partial(np.add.reduceat, indices=starts[first:-1] - starts[first], axis=1)
        seen = (one_hot[:, starts[first] : starts[last]].T @ one_hot[:, starts[first] :]).astype(float)
        row_totals, column_totals = across(seen), down(seen)
        n = down(row_totals)
        row_shares = row_totals / n.clip(TINY).repeat(sizes[first:last], axis=0)
        expected = row_shares.repeat(sizes[first:], axis=1) * column_totals.repeat(sizes[first:last], axis=0)
        expected = expected.clip(TINY)

        pearson = across(down((seen - expected) ** 2 / expected))
        g = across(down(2 * xlogy(seen, seen / expected)))
        height, width = down(np.sign(row_totals)).clip(1), across(np.sign(column_totals)).clip(1)
        freedom = (height - 1) * (width - 1)
        upper[:, first:last, first:] = pearson, np.minimum(pearson, g), freedom, np.minimum(height, width), n
    return np.maximum(upper, upper.mT).clip(0)
