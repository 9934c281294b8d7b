"""The segments themselves: k-means, then a few EM steps of a latent-class model."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClusterMixin

from ..cluster import KMeans
from ._dependence import is_category

PRIOR_ROWS = 2  # average rows added to each segment, so that no level is impossible in it


@dataclass
class Costs:
    """A row joins the segment where `base` plus its columns' terms is least.

    A number's term is `weight * (x - centre)^2`, or 0 if it is missing. A category's is looked up.
    """

    base: np.ndarray  # (k,)
    numbers: dict[int, tuple[float, np.ndarray]]  # column: weight, (k,) centres
    categories: dict[int, np.ndarray]  # column: (codes, k)

    def of(self, coded: pd.DataFrame) -> np.ndarray:
        """(n, k). Added column by column, so that a row's costs do not depend on the rows beside it."""
        costs = np.tile(self.base, (len(coded), 1))
        for column, (weight, centres) in self.numbers.items():
            costs += np.nan_to_num(weight * (coded[column].to_numpy()[:, None] - centres) ** 2, copy=False)
        for column, table in self.categories.items():
            costs += table[coded[column].cat.codes.to_numpy()]
        return costs

    def assign(self, coded: pd.DataFrame) -> np.ndarray:
        blocks = (coded.iloc[start : start + 50_000] for start in range(0, len(coded), 50_000))
        return np.concatenate([self.of(block).argmin(axis=1) for block in blocks])

    def reordered(self, order: np.ndarray) -> "Costs":
        numbers = {column: (weight, centres[order]) for column, (weight, centres) in self.numbers.items()}
        return Costs(self.base[order], numbers, {c: table[:, order] for c, table in self.categories.items()})

    def widen(self, coded: pd.DataFrame, rows: int) -> np.ndarray:
        """Make small segments cheaper until each holds `rows` rows, if ties allow it. Returns the labels."""
        labels = self.assign(coded)
        if np.bincount(labels, minlength=len(self.base)).min() >= rows:
            return labels
        costs = self.of(coded)
        for _ in range(20 * len(self.base)):
            sizes = np.bincount(costs.argmin(axis=1), minlength=len(self.base))
            if sizes.min() >= rows:
                break
            small = sizes.argmin()
            margins = costs[:, small] - np.delete(costs, small, axis=1).min(axis=1)
            discount = np.partition(margins, rows - 1)[rows - 1] + 1e-6
            self.base[small] -= discount
            costs[:, small] -= discount
        return self.assign(coded)


@dataclass(eq=False, repr=False)
class Mixture(ClusterMixin, BaseEstimator):
    """Within a segment, columns are independent: numbers are normal, with one variance for all segments.

    `weights` guide k-means. EM then learns how well each column tells the segments apart, and multiplies its
    term by `emphasis`. Both are arrays by column; the table is one from `code_all`.
    """

    n_clusters: int
    weights: np.ndarray
    emphasis: np.ndarray
    steps: int
    random_state: int
    refine: bool = False

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        X = X[np.flatnonzero(self.weights)]
        start = KMeans(
            self.n_clusters,
            feature_weights={column: self.weights[column] for column in X},
            scale="zscore",
            gamma="auto",
            refine=self.refine,
            random_state=self.random_state,
        )
        self.costs_ = self._improve(X, start.fit(X).labels_)
        self.labels_ = self.costs_.widen(X, 1)
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return self.costs_.assign(X)

    def _improve(self, X: pd.DataFrame, labels: np.ndarray) -> Costs:
        categories = [column for column, values in X.items() if is_category(values)]
        numbers = [column for column in X if column not in categories]
        ones, sizes = _one_hot(X[categories])
        overall = np.asarray(ones.mean(axis=0)).ravel()
        held = X[numbers].notna().to_numpy(float)
        values = np.nan_to_num(X[numbers].to_numpy(float))
        # A value that many rows share could otherwise get a segment of no variance, at any price.
        least = np.array([X[c].value_counts().to_numpy().max(initial=1) / len(X) / 4 for c in numbers])

        shares = np.eye(self.n_clusters)[labels]
        for _ in range(self.steps):
            rows, counts = shares.sum(axis=0) + 1e-9, shares.T @ held + 1e-9
            centres = shares.T @ values / counts
            variance = ((values**2).sum(axis=0) - (counts * centres**2).sum(axis=0)) / counts.sum(axis=0)
            weights = self.emphasis[numbers] / (2 * np.maximum(variance, least))
            chances = (ones.T @ shares + PRIOR_ROWS * overall[:, None]) / (rows + PRIOR_ROWS)
            table = -np.log(np.where(chances > 0, chances, 1))
            table *= np.repeat(self.emphasis[categories], sizes)[:, None]
            base = -np.log(rows / len(X))
            costs = base + ones @ table + held @ (weights * centres**2).T - 2 * values @ (weights * centres).T
            shares = softmax(-costs, axis=1)
        return Costs(
            base,
            {column: (float(weights[j]), centres[:, j]) for j, column in enumerate(numbers)},
            dict(zip(categories, np.split(table, np.cumsum(sizes)[:-1]), strict=False)),
        )


def _one_hot(categories: pd.DataFrame) -> tuple[sparse.csr_array, np.ndarray]:
    sizes = np.array([len(values.cat.categories) for _, values in categories.items()], dtype=int)
    codes = np.array([values.cat.codes for _, values in categories.items()], dtype=int)
    n, q = categories.shape
    places = (codes.reshape(q, n).T + np.cumsum(sizes) - sizes).ravel()
    return sparse.csr_array((np.ones(n * q), places, np.arange(n + 1) * q), (n, sizes.sum())), sizes
