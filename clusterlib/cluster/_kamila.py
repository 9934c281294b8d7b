"""KAMILA, k-means for mixed large data (Foss, Markatou, Ray and Heching 2016)."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.ndimage import gaussian_filter1d
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from .._core.costs import Costs
from .._core.numbering import largest_first
from .._table import check_choice, check_count, check_number, make_rng
from .._table.frames import has_names
from ._by_distance import check_clusters
from ._estimator import TableClusterer
from ._matrices import (
    Matrices,
    category_of_slots,
    check_cells,
    counted_slots,
    draw_centres,
    learn_matrices,
    new_matrices,
    restore_centres,
    sample_for_starts,
)

TRACE = 1e-9  # of a row is added to each count, so that no level is impossible
GRID_STEPS = 8  # in one bandwidth of the kernel
MAX_GRID = 2**14  # points, however far an outlier lies
NORMAL_IQR = 1.34  # standard deviations between the quartiles
KERNEL_REACH = 4  # bandwidths
INNERMOST = 0.05  # the share of the rows within whose radius the density is taken as flat
ROUNDING = 1e-7  # of a distance
SLOPE = 1e-7  # too slight to outweigh any evidence
LEAST_DENSITY = 1e-3  # of what one row adds to the estimate; no radius is impossible


@dataclass(frozen=True)
class RadialDensity:
    """The density of a round cluster, at each distance from its mean, up to a constant factor."""

    step: float
    log_densities: np.ndarray  # in the middle of each step, from a distance of 0 on

    @classmethod
    def estimate(cls, radii: np.ndarray, n_dimensions: int) -> "RadialDensity":
        """From each row's distance to its nearest mean. NaN is a row without numbers."""
        radii = radii[~np.isnan(radii)]
        if not len(radii):
            return cls(1.0, np.zeros(1))
        innermost, lower, upper, furthest = np.quantile(np.sort(radii), [INNERMOST, 0.25, 0.75, 1])
        # Silverman's rule of thumb. Where the radii are all equal, it falls back on their size.
        deviation = radii.std()
        spreads = [min(deviation, (upper - lower) / NORMAL_IQR), deviation, furthest]
        spread = next((spread for spread in spreads if spread > ROUNDING * furthest), 0) or ROUNDING
        bandwidth = 0.9 * spread * len(radii) ** -0.2

        # The kernel estimate of the radii: a fine histogram, blurred.
        end = furthest + KERNEL_REACH * bandwidth
        n_bins = min(int(GRID_STEPS * end / bandwidth), MAX_GRID)
        step = end / n_bins
        counts = np.bincount((radii / step).astype(np.intp).clip(max=n_bins - 1), minlength=n_bins)
        blurred = gaussian_filter1d(counts.astype(float), bandwidth / step, truncate=KERNEL_REACH)
        grid = (np.arange(n_bins) + 0.5) * step

        # The rows at radius r are spread over a sphere, whose area grows as r^(p - 1).
        logs = np.log(blurred + LEAST_DENSITY / GRID_STEPS) - (n_dimensions - 1) * np.log(grid)
        # Near the mean, few rows are divided by a tiny area, and the estimate would be wild.
        first = min(int(max(innermost, bandwidth) / step), n_bins - 1)
        logs[:first] = logs[first]
        # A nearer mean is never the less likely one, even where the radii have gaps.
        return cls(step, np.maximum.accumulate(logs[::-1])[::-1])

    def log(self, distances: np.ndarray) -> np.ndarray:
        """The log-density at each distance. A row without numbers gets the same from every mean."""
        steps = np.fmax(distances / self.step, 0)  # which turns NaN into 0
        # A straight line between the two nearest points of the grid. `np.interp` would search for them.
        position = np.clip(steps - 0.5, 0, len(self.log_densities) - 1)
        below = position.astype(np.intp)
        slopes = np.diff(self.log_densities, append=self.log_densities[-1])
        logs = self.log_densities.take(below) + (position - below) * slopes.take(below)
        # Where the estimate is flat, as it is past the furthest row, the nearer mean wins the tie.
        return logs - SLOPE * np.sqrt(steps)


@dataclass(frozen=True)
class Clusters:
    """What KAMILA knows of its k clusters."""

    means: np.ndarray  # (k, p)
    probabilities: np.ndarray  # (k, slots); 0 for a slot that is not counted
    density: RadialDensity  # the same around every mean


@dataclass(frozen=True)
class KamilaRun:
    clusters: Clusters
    labels: np.ndarray
    cost: float
    n_iter: int

    @property
    def n_held(self) -> int:
        """How many of the clusters hold a row."""
        return int(np.count_nonzero(np.bincount(self.labels)))


class Kamila(TableClusterer):
    """KAMILA: k-means that weighs numbers against categories by their likelihood, and so needs no gamma.

    In a cluster, each level of a category has its own probability. The density of the numbers depends only
    on the distance from the cluster's mean. Its shape is not assumed: it is a kernel estimate from the
    distances of all the rows to their nearest means. Two steps alternate: each row joins the cluster under
    which it is most likely, and the clusters are estimated again from their rows.

    A row that lacks some numbers is measured on the others, and its distance is scaled up to make up for
    them. A level unseen at fit is left out of the row's likelihood.

    Parameters
    ----------
    n_clusters : int
    types : dict, optional
        Column (or position) to attribute type, where the inferred one is not wanted.
    feature_weights : dict, optional
        Column to a factor on a number's squared difference, or on a category's log-likelihood.
    scale : "zscore", "range" or None
        How numbers are scaled. The clusters are taken to be round in that scale.
    missing : "skip" or "level"
        A missing category is left out of the row's likelihood, or is a level of its own. Beside a single
        value, as in a column of ticks, a blank is always a level.
    smoothing : float from 0 to 0.5
        The share of each count that is spread over the other clusters, and then over the other levels.
    n_init : int
        Starts, by k-means++. As in the authors' R package, the one kept has the lowest product of two
        misfits: the distance within the clusters over that between them, and minus the categories'
        log-likelihood. On a large table they are compared on a sample of 4,096 rows or more, and the best
        one goes on with all the rows.
    max_iter : int
        Most steps from a start. A run also ends when its labels repeat. No step is sure to improve the fit,
        so a few rows may go round in a circle, and reaching `max_iter` does not warn.
    random_state : int, numpy generator or None

    Attributes
    ----------
    labels_ : array of shape (n_rows,)
        Clusters are numbered from the largest down. If every start leaves a cluster empty, it warns.
    cluster_centers_ : DataFrame (an array if X had no column names) of shape (n_clusters, n_used_columns)
        The mean of each number and the most probable level of each category.
    category_shares_ : DataFrame
        A row for each cluster, with the smoothed probability of each (column, level).
    n_iter_ : int

    Examples
    --------
    >>> rows = [["a", 0], ["a", 1], ["a", 2], ["b", 10], ["b", 11]]
    >>> model = Kamila(2, random_state=0).fit(rows)
    >>> model.labels_, model.predict([["b", None]])
    (array([0, 0, 0, 1, 1]), array([1]))
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        types: Any = None,
        feature_weights: Any = None,
        scale: str | None = "zscore",
        missing: str = "skip",
        smoothing: float = 0.025,
        n_init: int = 10,
        max_iter: int = 50,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.types = types
        self.feature_weights = feature_weights
        self.scale = scale
        self.missing = missing
        self.smoothing = smoothing
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of X; `y` is ignored."""
        check_choice("missing", self.missing, ("skip", "level"))
        if check_number("smoothing", self.smoothing) >= 0.5:
            raise ValueError(f"smoothing must be below 0.5, not {self.smoothing!r}")
        check_count("n_init", self.n_init)
        check_count("max_iter", self.max_iter)
        rng = make_rng(self.random_state)
        space, table = learn_matrices(X, self.types, self.feature_weights, scale=self.scale, gamma=1)
        k = check_clusters(self.n_clusters, table.n)
        check_cells("n_clusters", k, table)

        self._space = space
        self._counted = counted_slots(space, self.missing)
        self._category = category_of_slots(space)
        best = self._best_run(table, k, rng)

        # `_clusters` stays in the run's order, which settles ties. `_numbers` has the public numbers.
        self._clusters = best.clusters
        self._numbers = largest_first(best.labels, k=k)
        centres = np.hstack([best.clusters.means, best.clusters.probabilities])[np.argsort(self._numbers)]
        self._note_columns(space.schema.names)
        self.labels_ = self._numbers[best.labels]
        self.cluster_centers_ = restore_centres(space, centres, has_names(X))
        self.category_shares_ = space.shares(centres)
        self.n_iter_ = best.n_iter
        if best.n_held < k:
            message = (
                f"no start kept rows in {k} clusters, only in {best.n_held}; ask for fewer, or raise n_init"
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The cluster under which each row is most likely. Columns go by name."""
        check_is_fitted(self)
        table = new_matrices(self._space, X, type(self).__name__)
        check_cells("n_clusters", len(self._numbers), table)
        return self._numbers[self._assign(table, self._clusters)]

    def _assign(self, table: Matrices, clusters: Clusters) -> np.ndarray:
        of_numbers = clusters.density.log(self._distances(table, clusters.means))
        of_levels = self._level_log_likelihoods(table, clusters.probabilities)
        return (of_numbers + of_levels).argmax(axis=0)

    def _best_run(self, table: Matrices, k: int, rng: np.random.Generator) -> KamilaRun:
        def best_start(rows: Matrices) -> KamilaRun:
            starts = (
                Costs(rows.rows, draw_centres(table, 1, k, rng)[0]).assign(k)[0] for _ in range(self.n_init)
            )
            runs = (self._run(rows, labels, k) for labels in starts)
            return min(runs, key=lambda run: (-run.n_held, run.cost))

        sample = sample_for_starts(table, k, rng)
        best = best_start(sample)
        if sample is table:
            return best
        best = self._run(table, self._assign(table, best.clusters), k)
        return best if best.n_held == k else best_start(table)  # the sample may lack a rare kind of row

    def _run(self, table: Matrices, labels: np.ndarray, k: int) -> KamilaRun:
        """Alternate the two steps, from the labels of a start."""
        n_dimensions = int(np.count_nonzero(self._space.factor))
        seen: set[int] = set()
        while len(seen) < self.max_iter and (key := hash(labels.tobytes())) not in seen:
            seen.add(key)
            members = (labels == np.arange(k)[:, None]).astype(float)
            means = table.means(members)
            probabilities = self._probabilities(table.level_counts(members))
            distances = self._distances(table, means)
            density = RadialDensity.estimate(distances.min(axis=0), n_dimensions)
            of_levels = self._level_log_likelihoods(table, probabilities)
            labels = (density.log(distances) + of_levels).argmax(axis=0).astype(labels.dtype)
        cost = self._cost(table, distances[labels, np.arange(table.n)], of_levels)
        return KamilaRun(Clusters(means, probabilities, density), labels, cost, len(seen))

    def _distances(self, table: Matrices, means: np.ndarray) -> np.ndarray:
        """(k, n): Euclidean, scaled up where some numbers are missing, and NaN where all are."""
        squares = table.squared_distances(means)
        weights = np.array([column.weight for column in self._space.schema.numeric]) * (
            self._space.factor > 0
        )
        known = weights.sum() - weights[table.incomplete] @ (1 - table.observed)
        squares *= np.divide(
            weights.sum(), known, out=np.full(table.n, np.nan), where=known > TRACE * weights.sum()
        )
        return np.sqrt(squares, out=squares)

    def _probabilities(self, counts: np.ndarray) -> np.ndarray:
        """(k, slots): the share of each level in each cluster, after Aitchison and Aitken's smoothing."""
        category, counted = self._category, self._counted

        def category_totals(values: np.ndarray) -> np.ndarray:
            return (category @ (category.T @ values.T)).T

        def smooth(values: np.ndarray, totals: np.ndarray, n_cells: Any) -> np.ndarray:
            mean_of_others = (totals - values) / np.maximum(n_cells - 1, 1)
            return ((1 - self.smoothing) * values + self.smoothing * mean_of_others) * counted

        counts = (counts + TRACE) * counted
        counts = smooth(counts, counts.sum(axis=0), len(counts))
        counts = smooth(counts, category_totals(counts), category_totals(counted.astype(float)))
        return counts / category_totals(counts)

    def _level_log_likelihoods(self, table: Matrices, probabilities: np.ndarray) -> np.ndarray:
        """(k, n): the log-probability of each row's levels in each cluster."""
        logs = np.log(np.where(self._counted, probabilities, 1))
        return table.level_sums(logs * (self._category @ table.geometry.mismatch))

    def _cost(self, table: Matrices, own_distances: np.ndarray, of_levels: np.ndarray) -> float:
        """What the starts are compared by. A table with one kind of column has only that kind's misfit."""
        total = np.nansum(self._distances(table, table.geometry.means[None]))
        within = np.nansum(own_distances)
        level_misfit = -of_levels.max(axis=0).sum() or 1.0
        if total == 0:
            return float(level_misfit)
        return float(level_misfit * within / max(total - within, TRACE * total))
