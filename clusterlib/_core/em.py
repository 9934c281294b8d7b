"""The EM algorithm for a latent-class model, from many starts at once.

Each row belongs to one of k hidden classes. Within a class the columns are independent: a number is normal,
with one variance for all classes, and a category takes each level with its own probability. EM alternates
two steps, neither of which lowers the likelihood:

- expect: given the classes, each row's *membership*, the probability that it belongs to each;
- maximise: given the memberships, each class's share, means and probabilities.

The first axis of a model's arrays, and of the memberships, runs over the starts.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

TRACE = 1e-12  # of the total weight is added to each class, so that an empty one divides by no zero


@dataclass(frozen=True)
class Observations:
    """A coded table. The numbers should be near standard scores, which keeps their squares accurate."""

    numbers: np.ndarray  # (p, n), NaN where missing
    codes: np.ndarray  # (q, n)
    n_levels: np.ndarray  # (q,) each category's codes are below this
    weights: np.ndarray  # (n,)

    def take(self, rows: np.ndarray, weights: np.ndarray) -> "Observations":
        return Observations(self.numbers[:, rows], self.codes[:, rows], self.n_levels, weights)

    def merged(self) -> "Observations":
        """Each distinct row once, in sorted order, with the weight of all its copies."""
        comparable = np.where(self.observed, self.numbers, np.inf)  # NaN does not equal itself
        order = np.lexsort([*comparable, *self.codes])
        is_new = np.arange(len(order)) == 0
        for column in (*comparable, *self.codes):
            in_order = column[order]
            is_new[1:] |= in_order[1:] != in_order[:-1]
        firsts = np.flatnonzero(is_new)
        return self.take(order[firsts], np.add.reduceat(self.weights[order], firsts))

    @cached_property
    def observed(self) -> np.ndarray:
        """(p, n): 1 where a number is known, and 0 where it is missing."""
        return (~np.isnan(self.numbers)).astype(float)

    @cached_property
    def filled(self) -> np.ndarray:
        """(p, n): the numbers, with 0 where missing, so that a missing one adds nothing to a sum."""
        return np.nan_to_num(self.numbers)

    @cached_property
    def squares(self) -> np.ndarray:
        return self.filled**2

    @cached_property
    def one_hot(self) -> sparse.csr_array:
        """(n, levels): the levels of all the categories side by side, with 1 for those that a row holds."""
        n_categories, n_rows = self.codes.shape
        first_levels = np.cumsum(self.n_levels) - self.n_levels
        held = (self.codes.T + first_levels).ravel()
        row_starts = np.arange(n_rows + 1) * n_categories
        return sparse.csr_array((np.ones(len(held)), held, row_starts), (n_rows, int(self.n_levels.sum())))

    @cached_property
    def level_shares(self) -> np.ndarray:
        """(levels,): each level's share of the whole table."""
        return self.one_hot.T @ self.weights / self.weights.sum()


@dataclass(frozen=True)
class Assumptions:
    """What EM is told, and does not learn."""

    number_emphasis: np.ndarray  # (p,) multiplies each number's log-likelihood
    category_emphasis: np.ndarray  # (q,) the same for each category
    least_variances: np.ndarray  # (p,) without a floor, classes of tied values have an infinite likelihood
    prior_weight: float  # of average rows added to each class, so that no level is impossible in it


@dataclass(frozen=True)
class Classes:
    """The parameters of a latent-class model, for each of several starts."""

    shares: np.ndarray  # (starts, k)
    means: np.ndarray  # (starts, k, p)
    variances: np.ndarray  # (starts, p)
    probabilities: np.ndarray  # (starts, k, levels); 0 only for a level that no fitted row held

    def of_start(self, start: int) -> "Classes":
        only = slice(start, start + 1)
        return Classes(self.shares[only], self.means[only], self.variances[only], self.probabilities[only])

    def reordered(self, order: np.ndarray) -> "Classes":
        return replace(
            self,
            shares=self.shares[:, order],
            means=self.means[:, order],
            probabilities=self.probabilities[:, order],
        )


@dataclass(frozen=True)
class Ascent:
    """Where EM ended from one start."""

    classes: Classes
    log_likelihood: float  # of an average row
    n_iter: int
    converged: bool


def maximise(table: Observations, memberships: np.ndarray, assumptions: Assumptions) -> Classes:
    """The most likely classes, given the memberships, (starts, k, n)."""
    n_starts, k, n_rows = memberships.shape
    trace = TRACE * table.weights.sum()
    weighted = (memberships * table.weights).reshape(n_starts * k, n_rows)

    def totals(values: np.ndarray | sparse.csr_array) -> np.ndarray:
        """Each class's weighted sum of each column of `values`, (n, columns)."""
        return (weighted @ values).reshape(n_starts, k, values.shape[1])

    sizes = weighted.sum(axis=1).reshape(n_starts, k) + trace
    counts = totals(table.observed.T) + trace
    means = totals(table.filled.T) / counts
    # The squares within the classes are all the squares, less those that the means account for.
    within = table.squares @ table.weights - (counts * means**2).sum(axis=1)
    variances = np.maximum(within / counts.sum(axis=1), assumptions.least_variances)

    level_counts = totals(table.one_hot) + assumptions.prior_weight * table.level_shares
    probabilities = level_counts / (sizes[..., None] + assumptions.prior_weight)
    return Classes(sizes / sizes.sum(axis=1, keepdims=True), means, variances, probabilities)


def level_terms(classes: Classes, n_levels: np.ndarray, assumptions: Assumptions) -> np.ndarray:
    """(starts, k, levels): what holding a level adds to the log-likelihood. An unseen level adds nothing."""
    seen = classes.probabilities > 0
    logs = np.log(np.where(seen, classes.probabilities, 1))
    return logs * np.repeat(assumptions.category_emphasis, n_levels)


def log_joint(table: Observations, classes: Classes, assumptions: Assumptions) -> np.ndarray:
    """(starts, k, n): the log of the probability (or density) of each class and row together."""
    n_starts, k = classes.shares.shape
    by_level = level_terms(classes, table.n_levels, assumptions).reshape(n_starts * k, -1)
    joint = np.ascontiguousarray(by_level @ table.one_hot.T).reshape(n_starts, k, -1)
    joint += np.log(classes.shares)[..., None]
    if len(table.numbers):
        # -(x - m)^2 / 2v - log(2 pi v) / 2, multiplied out, so that each part is one matrix product.
        variances = classes.variances[:, None]
        precisions = assumptions.number_emphasis / variances
        normalisers = assumptions.number_emphasis * np.log(2 * np.pi * variances)
        joint += (precisions * classes.means) @ table.filled
        joint -= (precisions / 2) @ table.squares
        joint -= ((precisions * classes.means**2 + normalisers) / 2) @ table.observed
    return joint


def expect(table: Observations, classes: Classes, assumptions: Assumptions) -> tuple[np.ndarray, np.ndarray]:
    """The memberships, (starts, k, n), and each row's log-likelihood, (starts, n), by Bayes' rule."""
    joint = log_joint(table, classes, assumptions)
    # Counting from each row's likeliest class keeps the exponentials from all rounding to 0.
    highest = joint.max(axis=1, keepdims=True)
    joint -= highest
    odds = np.exp(joint, out=joint)
    total = odds.sum(axis=1, keepdims=True)
    odds /= total
    return odds, (highest + np.log(total))[:, 0]


def ascend(
    table: Observations, memberships: np.ndarray, assumptions: Assumptions, max_iter: int, tolerance: float
) -> list[Ascent]:
    """EM from each start's memberships, until a step changes its mean log-likelihood by under `tolerance`."""
    running = np.arange(len(memberships))
    previous = np.full(len(memberships), -np.inf)
    ended: dict[int, Ascent] = {}
    for n_iter in range(1, max_iter + 1):
        classes = maximise(table, memberships, assumptions)
        memberships, by_row = expect(table, classes, assumptions)
        current = by_row @ table.weights / table.weights.sum()
        converged = np.abs(current - previous) < tolerance
        over = converged | (n_iter == max_iter)
        for j in np.flatnonzero(over).tolist():
            ended[running[j]] = Ascent(classes.of_start(j), float(current[j]), n_iter, bool(converged[j]))
        if over.all():
            break
        running = running[~over]
        previous = current[~over]
        if over.any():
            memberships = memberships[~over]
    return [ended[start] for start in sorted(ended)]


def memberships_of(labels: np.ndarray, k: int) -> np.ndarray:
    """Labels, (starts, n), as memberships of 0 and 1."""
    return (labels[:, None] == np.arange(k)[:, None]).astype(float)
