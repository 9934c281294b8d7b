"""The EM algorithm for a latent-class model, from many starts at once.

Each row belongs to one of k hidden classes. Within a class the columns are independent: a number is normal,
and a category takes each level with its own probability. A missing value is left out. EM alternates:

- the E step: given the parameters, each class's *responsibility* for each row, `resp`;
- the M step: given the responsibilities, each class's share, means, variances and probabilities.

The first axis of the parameters, and of `resp`, runs over the starts.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

TINY = 1e-100  # the least weight of a class, so that an empty one divides by no zero
CANCELLATION = 1e-6  # a variance below this share of the squares has lost too many digits in `x^2 - m^2`
VARIANCE_PRIOR_ROWS = 0.01  # of the pooled variance are added to a class's own, which so stays above 0


@dataclass(frozen=True)
class MixtureData:
    """A coded table. The numbers should be near standard scores, which keeps their squares accurate."""

    numbers: np.ndarray  # (p, n), NaN where missing
    codes: np.ndarray  # (q, n); a code of `n_levels` or more is missing
    n_levels: np.ndarray  # (q,)
    weights: np.ndarray  # (n,)

    def take(self, rows: np.ndarray, weights: np.ndarray) -> "MixtureData":
        return MixtureData(self.numbers[:, rows], self.codes[:, rows], self.n_levels, weights)

    def deduplicated(self) -> "MixtureData":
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
    def largest_squares(self) -> np.ndarray:
        return self.squares.max(axis=1)

    @cached_property
    def one_hot(self) -> sparse.csr_array:
        """(n, levels): the levels of all the categories side by side, with 1 for those that a row holds."""
        is_known = self.n_levels > self.codes.T
        first_levels = np.cumsum(self.n_levels) - self.n_levels
        held = (self.codes.T + first_levels)[is_known]
        row_starts = np.append(0, is_known.sum(axis=1).cumsum())
        shape = (len(self.weights), int(self.n_levels.sum()))
        return sparse.csr_array((np.ones(len(held)), held, row_starts), shape)

    @cached_property
    def by_level(self) -> sparse.csc_array:
        """(levels, n): `one_hot` transposed, which scipy is slow to do at every step."""
        return self.one_hot.T

    @cached_property
    def level_shares(self) -> np.ndarray:
        """(levels,): each level's share of the rows in which its category is known."""
        return self.as_probabilities(self.by_level @ self.weights)

    def as_probabilities(self, counts: np.ndarray) -> np.ndarray:
        """Counts, (..., levels), each divided by the total of its category."""
        sizes = self.n_levels[self.n_levels > 0]
        totals = np.add.reduceat(counts, np.cumsum(sizes) - sizes, axis=-1)
        return counts / np.repeat(np.maximum(totals, TINY), sizes, axis=-1)


@dataclass(frozen=True)
class Priors:
    """What EM is told, and does not learn."""

    number_weights: np.ndarray  # (p,) multiplies each number's log-likelihood
    category_weights: np.ndarray  # (q,) the same for each category
    min_variances: np.ndarray  # (p,) without a floor, classes of tied values have an infinite likelihood
    prior_rows: float  # average rows added to each class, so that no level is impossible in it
    own_variances: bool = False  # whether each class has its own variances, or all share them


@dataclass(frozen=True)
class Parameters:
    """The parameters of a latent-class model, for each of several starts."""

    shares: np.ndarray  # (starts, k)
    means: np.ndarray  # (starts, k, p)
    variances: np.ndarray  # (starts, k, p)
    probabilities: np.ndarray  # (starts, k, levels); 0 only for a level that no fitted row held

    @property
    def arrays(self) -> tuple[np.ndarray, ...]:
        return self.shares, self.means, self.variances, self.probabilities

    def of_starts(self, starts: np.ndarray | list[int]) -> "Parameters":
        return Parameters(*(array[starts] for array in self.arrays))

    def set_starts(self, starts: np.ndarray, new: "Parameters") -> None:
        for array, values in zip(self.arrays, new.arrays, strict=True):
            array[starts] = values

    def of_classes(self, classes: np.ndarray) -> "Parameters":
        return Parameters(*(array[:, classes] for array in self.arrays))


@dataclass(frozen=True)
class Result:
    """Where EM ended from one start."""

    params: Parameters
    log_likelihood: float  # of an average row
    n_iter: int
    converged: bool


def m_step(data: MixtureData, resp: np.ndarray, priors: Priors) -> Parameters:
    """The most likely parameters, given the responsibilities, (starts, k, n)."""
    n_starts, k, n_rows = resp.shape
    weighted = (resp * data.weights).reshape(n_starts * k, n_rows)

    def totals(values: np.ndarray | sparse.csc_array) -> np.ndarray:
        """Each class's weighted sum of each line of `values`, (lines, n)."""
        return (values @ weighted.T).T.reshape(n_starts, k, values.shape[0])

    sizes = weighted.sum(axis=1).reshape(n_starts, k) + TINY
    shares = sizes / sizes.sum(axis=1, keepdims=True)

    counts = totals(data.observed) + TINY
    means = totals(data.filled) / counts
    squares = totals(data.squares)
    scatter = squares - counts * means**2
    for j in np.flatnonzero((scatter.sum(axis=1) < CANCELLATION * squares.sum(axis=1)).any(axis=0)):
        scatter[..., j] = (_squared_residuals(data, means, j) * resp) @ data.weights
    pooled = scatter.sum(axis=1, keepdims=True) / counts.sum(axis=1, keepdims=True)
    if priors.own_variances:
        variances = (scatter + VARIANCE_PRIOR_ROWS * pooled) / (counts + VARIANCE_PRIOR_ROWS)
    else:
        variances = np.broadcast_to(pooled, means.shape)

    level_counts = np.empty((n_starts, k, 0))
    if len(data.codes):
        level_counts = totals(data.by_level) + priors.prior_rows * data.level_shares
    probabilities = data.as_probabilities(level_counts)
    return Parameters(shares, means, np.maximum(variances, priors.min_variances), probabilities)


def level_log_probs(params: Parameters, n_levels: np.ndarray, priors: Priors) -> np.ndarray:
    """(starts, k, levels): what holding a level adds to the log-likelihood. An unseen level adds nothing."""
    seen = params.probabilities > 0
    logs = np.log(np.where(seen, params.probabilities, 1))
    return logs * np.repeat(priors.category_weights, n_levels)


def log_joint(data: MixtureData, params: Parameters, priors: Priors) -> np.ndarray:
    """(starts, k, n): the log of the probability (or density) of each class and row together."""
    n_starts, k = params.shares.shape
    joint = np.empty((n_starts, k, len(data.weights)))
    joint[:] = np.log(params.shares)[..., None]
    if len(data.codes):
        by_level = level_log_probs(params, data.n_levels, priors).reshape(n_starts * k, -1)
        joint += (data.one_hot @ by_level.T).T.reshape(joint.shape)
    if len(data.numbers):
        precisions = priors.number_weights / params.variances
        normalisers = priors.number_weights * np.log(2 * np.pi * params.variances)
        for j in np.flatnonzero(params.variances.min(axis=(0, 1)) < CANCELLATION * data.largest_squares):
            joint -= precisions[..., j, None] / 2 * _squared_residuals(data, params.means, j)
            precisions[..., j] = 0
        # -(x - m)^2 / 2v - log(2 pi v) / 2, multiplied out, so that each part is one matrix product.
        joint += (precisions * params.means) @ data.filled
        joint -= (precisions / 2) @ data.squares
        joint -= ((precisions * params.means**2 + normalisers) / 2) @ data.observed
    return joint


def e_step(data: MixtureData, params: Parameters, priors: Priors) -> tuple[np.ndarray, np.ndarray]:
    """The responsibilities, (starts, k, n), and each row's log-likelihood, (starts, n), by Bayes' rule."""
    joint = log_joint(data, params, priors)
    # Counting from each row's likeliest class keeps the exponentials from all rounding to 0.
    highest = joint.max(axis=1, keepdims=True)
    joint -= highest
    odds = np.exp(joint, out=joint)
    total = odds.sum(axis=1, keepdims=True)
    odds /= total
    return odds, (highest + np.log(total))[:, 0]


def fit(data: MixtureData, resp: np.ndarray, priors: Priors, *, max_iter: int, tol: float) -> list[Result]:
    """EM from each start's responsibilities, until a step changes its mean log-likelihood by under `tol`."""
    running = np.arange(len(resp))
    previous = np.full(len(resp), -np.inf)
    ended: dict[int, Result] = {}
    for n_iter in range(1, max_iter + 1):
        params = m_step(data, resp, priors)
        resp, by_row = e_step(data, params, priors)
        current = by_row @ data.weights / data.weights.sum()
        converged = np.abs(current - previous) < tol
        over = converged | (n_iter == max_iter)
        for j in np.flatnonzero(over).tolist():
            ended[running[j]] = Result(params.of_starts([j]), float(current[j]), n_iter, bool(converged[j]))
        if over.all():
            break
        running = running[~over]
        previous = current[~over]
        if over.any():
            resp = resp[~over]
    return [ended[start] for start in sorted(ended)]


def hard_resp(labels: np.ndarray, k: int) -> np.ndarray:
    """Labels, (starts, n), as responsibilities of 0 and 1."""
    return (labels[:, None] == np.arange(k)[:, None]).astype(float)


def _squared_residuals(data: MixtureData, means: np.ndarray, j: int | np.intp) -> np.ndarray:
    """(starts, k, n): `(x - m)^2` of number j, and 0 where it is missing. Slow, but it keeps every digit."""
    return np.square(data.filled[j] - means[..., j, None]) * data.observed[j]


class Assumptions:
    """A `LatentClass` that version 0.1.0 pickled holds its priors under this name, and converts them."""


class Classes:
    """The same for its parameters."""
