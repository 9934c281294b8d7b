"""Fuzzy k-prototypes: Bezdek's fuzzy c-means on numbers, Huang and Ng's fuzzy k-modes on categories."""

import warnings
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from .._core.geometry import TIE
from .._core.numbering import largest_first_with_ties
from .._core.threads import blocks
from .._table import Space, check_count, check_number, make_rng
from .._table.frames import has_names
from ._by_distance import check_clusters
from ._estimator import TableClusterer
from ._matrices import (
    Matrices,
    check_cells,
    draw_centres,
    learn_matrices,
    new_matrices,
    restore_centres,
    sample_for_starts,
)

ROUGH_TOLERANCE = 1e-3  # near enough to compare starts
BATCH_CELLS = 2**17  # starts x clusters x (rows + levels) that are worked on at once
LEAST_COST = 1e-290  # stands for 0, which cannot be divided by
ALIKE = 0.01  # two clusters are one if no row's memberships of them differ by more


@dataclass(frozen=True)
class FuzzyRun:
    centres: np.ndarray  # (k, width)
    cost: float
    n_iter: int
    converged: bool


class FuzzyKPrototypes(TableClusterer):
    """k-prototypes in which each row belongs to every cluster, by a membership from 0 to 1.

    It lowers `sum u^m * cost` over the rows and clusters, where `u` is a membership, `m` the fuzziness and
    the cost that of `KPrototypes`. Two steps alternate. A row's memberships are in proportion to
    `cost^(-1 / (m - 1))`. A centre holds the means and modes of all the rows, each weighted by `u^m`.

    A missing number is left out of the cost; a missing category is a level of its own.

    Parameters
    ----------
    n_clusters : int
    fuzziness : float above 1
        Near 1 the memberships are nearly 0 or 1, as in `KPrototypes`. The higher it is, the more equal they
        are, until the centres fall together, which draws a warning. With many columns, that happens below
        the textbook's value of 2.
    types, feature_weights, scale, gamma
        As in `KPrototypes`.
    n_init : int
        Starts, by k-means++. The one with the lowest cost is kept. On a large table they run on a
        sample of 4,096 rows or more, and the best one goes on with all the rows. A start that does better
        in one step on all the rows takes its place, since the sample may lack a small, far group.
    max_iter : int
        Most steps from a start. It warns if the best start has not settled by then.
    tol : float
        It has settled when a step changes no membership by more than this.
    random_state : int, numpy generator or None

    Attributes
    ----------
    labels_ : array of shape (n_rows,)
        The cluster of each row's highest membership. Clusters are numbered from the largest down.
    cluster_centers_ : DataFrame (an array if X had no column names) of shape (n_clusters, n_used_columns)
    inertia_ : float
        `sum u^m * cost`.
    partition_coefficient_ : float
        The mean over the rows of `sum u^2`: 1 for hard clusters, down to `1 / n_clusters` for none at all.
    gamma_ : float
    n_iter_ : int

    Examples
    --------
    >>> model = FuzzyKPrototypes(2, fuzziness=2, random_state=0).fit([[0], [0], [0], [10], [10]])
    >>> model.predict_proba([[0], [2.5], [5]]).round(2)
    array([[1. , 0. ],
           [0.9, 0.1],
           [0.5, 0.5]])
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        fuzziness: float = 1.2,
        types: Any = None,
        feature_weights: Any = None,
        scale: str | None = "range",
        gamma: float | str = "auto",
        n_init: int = 10,
        max_iter: int = 1000,
        tol: float = 1e-6,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.fuzziness = fuzziness
        self.types = types
        self.feature_weights = feature_weights
        self.scale = scale
        self.gamma = gamma
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of X; `y` is ignored."""
        if not isinstance(self.fuzziness, Real) or not 1 < float(self.fuzziness) < np.inf:
            raise ValueError(
                f"fuzziness must be a finite number above 1, not {self.fuzziness!r}; "
                "for hard clusters, use KPrototypes"
            )
        check_count("n_init", self.n_init)
        check_count("max_iter", self.max_iter)
        check_number("tol", self.tol)
        rng = make_rng(self.random_state)
        space, table = learn_matrices(X, self.types, self.feature_weights, scale=self.scale, gamma=self.gamma)
        k = check_clusters(self.n_clusters, table.n)
        check_cells("n_clusters", k, table)

        start = self._best_start(table, k, rng)
        [run] = _iterate(table, start[None], self.fuzziness, self.max_iter, self.tol)
        memberships = _memberships(_costs(table, run.centres), self.fuzziness)
        order = np.argsort(largest_first_with_ties(_is_highest(memberships)))

        self._space: Space = space
        self._centres: np.ndarray = run.centres[order]
        self._fuzziness: float = self.fuzziness
        self._note_columns(space.schema.names)
        self.labels_ = _highest(memberships[order])
        self.cluster_centers_ = restore_centres(space, self._centres, has_names(X))
        self.inertia_ = run.cost
        self.partition_coefficient_ = float(np.square(memberships).sum() / table.n)
        self.gamma_ = space.gamma
        self.n_iter_ = run.n_iter
        self._warn_of_failure(run, memberships)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each row's highest membership. Columns go by name."""
        return _highest(self.predict_proba(X).T)

    def predict_proba(self, X: Any) -> np.ndarray:
        """(n_rows, n_clusters): each row's memberships. They sum to 1, but are no model's probabilities."""
        check_is_fitted(self)
        table = new_matrices(self._space, X, type(self).__name__)
        check_cells("n_clusters", len(self._centres), table)
        return _memberships(_costs(table, self._centres), self._fuzziness).T

    def _best_start(self, table: Matrices, k: int, rng: np.random.Generator) -> np.ndarray:
        """The centres of the best of `n_init` rough runs."""
        sample = sample_for_starts(table, k, rng)
        tol = max(self.tol, ROUGH_TOLERANCE)

        def step_on_all_rows(start: np.ndarray) -> list[FuzzyRun]:
            return _iterate(table, start[None], self.fuzziness, 1, tol)

        best: list[FuzzyRun] = []
        stepped: list[FuzzyRun] = []
        for batch in blocks(self.n_init, BATCH_CELLS // (k * (sample.n + table.geometry.width))):
            starts = draw_centres(table, batch.stop - batch.start, k, rng)
            best = _cheapest(best + _iterate(sample, starts, self.fuzziness, self.max_iter, tol))
            if sample is not table:
                # A centre that was drawn in a small, far group drifts away if the sample lacks that group.
                for start in starts:
                    stepped = _cheapest(stepped + step_on_all_rows(start))
        if stepped and stepped[0].cost < step_on_all_rows(best[0].centres)[0].cost:
            return stepped[0].centres
        return best[0].centres

    def _warn_of_failure(self, run: FuzzyRun, memberships: np.ndarray) -> None:
        if not run.converged:
            message = f"the memberships were still changing at max_iter={self.max_iter}; raise max_iter"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        if len(memberships) > 1 and pdist(memberships, "chebyshev").min() < ALIKE:
            message = (
                f"some of the {len(memberships)} centres fell together at fuzziness={self.fuzziness:g}, "
                "so the labels that tell them apart mean nothing; bring fuzziness nearer to 1, "
                "or ask for fewer clusters"
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=3)


def _cheapest(runs: list[FuzzyRun]) -> list[FuzzyRun]:
    """Only the best run so far is kept, as a centre can be long."""
    return [min(runs, key=lambda run: run.cost)]


def _costs(table: Matrices, centres: np.ndarray) -> np.ndarray:
    """(..., k, n): the k-prototypes cost of each row against the centres, (..., k, width)."""
    geometry = table.geometry
    flat = centres.reshape(-1, geometry.width)
    costs = table.squared_distances(flat[:, : geometry.p])
    if len(geometry.sizes):
        costs += table.level_sums(geometry.level_costs(flat))
    return costs.reshape(*centres.shape[:-1], table.n)


def _memberships(costs: np.ndarray, fuzziness: float) -> np.ndarray:
    """(..., k, n): in proportion to `cost^(-1 / (m - 1))`. A row that equals a centre belongs to it alone."""
    odds = costs + LEAST_COST
    np.divide(odds.min(axis=-2, keepdims=True), odds, out=odds)  # at most 1, so that no power overflows
    odds **= 1 / (fuzziness - 1)
    odds /= odds.sum(axis=-2, keepdims=True)
    return odds


def _highest(memberships: np.ndarray) -> np.ndarray:
    """Each row's cluster. A tie goes to the first, even where rounding has split it."""
    return _is_highest(memberships).argmax(axis=0)


def _is_highest(memberships: np.ndarray) -> np.ndarray:
    return memberships >= memberships.max(axis=0) * (1 - TIE)


def _centres(table: Matrices, weights: np.ndarray) -> np.ndarray:
    """(runs, k, width): the weighted means and modes, for weights (runs, k, n)."""
    geometry = table.geometry
    flat = weights.reshape(-1, table.n)
    centres = np.zeros((len(flat), geometry.width))
    centres[:, : geometry.p] = table.means(flat)
    modes = geometry.commonest(table.level_counts(flat))
    np.put_along_axis(centres, geometry.p + geometry.starts + modes, 1, axis=1)
    return centres.reshape(*weights.shape[:-1], geometry.width)


def _iterate(
    table: Matrices, centres: np.ndarray, fuzziness: float, max_iter: int, tol: float
) -> list[FuzzyRun]:
    """Alternate the two steps from each start's centres, (runs, k, width), until its memberships settle."""
    runs = []
    memberships = _memberships(_costs(table, centres), fuzziness)
    for n_iter in range(1, max_iter + 1):
        previous = memberships
        centres = _centres(table, memberships**fuzziness)
        costs = _costs(table, centres)
        memberships = _memberships(costs, fuzziness)

        previous -= memberships
        converged = np.abs(previous, out=previous).max(axis=(1, 2)) <= tol
        ended = converged | (n_iter == max_iter)
        for j in np.flatnonzero(ended):
            cost = float((memberships[j] ** fuzziness * costs[j]).sum())
            runs.append(FuzzyRun(centres[j], cost, n_iter, bool(converged[j])))
        if ended.all():
            break
        if ended.any():
            memberships = memberships[~ended]
    return runs
