"""A whole fit of a latent-class model: many starts, swaps of a class for a costly row, and the last steps."""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np
from scipy.special import logsumexp

from .costly import CostlyRows
from .em import MixtureData, Parameters, Priors, Result, e_step, hard_resp, log_joint, m_step
from .em_empty import without_empty_class
from .em_starts import k_means_rows, rough_labels
from .squarem import accelerated_em
from .threads import blocks

START_STEPS = 2  # of k-means; after more, most starts would be the same
START_SMOOTHING = 0.1  # the whole table's part in a start's probabilities: EM is slow to leave one near 0
ROW_SMOOTHING = 0.5  # the same, for a class that starts from one row
TEMPERED_WEIGHT = 2  # of all the categories together
TEMPERED_STEPS = 6
UNLIKE_UNITS = 3  # a change by this factor in one column against another is worth new starts
ROUGH_TOL = 1e-5  # in the mean log-likelihood: near enough to compare starts
FINE_TOL = 1e-9  # the best start goes on to this
MIN_GAIN = 1e-5  # a swap that gains less has failed
SWAP_SIDE = (2, 5)  # a round tries each of so many rows in place of each of as many classes
SWAP_CELLS = 2**20  # swaps x classes x rows x columns, which settle how many within that range
BATCH_CELLS = 2**22  # starts x classes x (rows + levels) that are worked on at once


@dataclass(frozen=True)
class MixtureSearch:
    data: MixtureData
    k: int
    priors: Priors
    max_iter: int

    def best_fit(self, n_init: int, rng: np.random.Generator) -> Result:
        """Every start runs until it can be compared, and the best to the end. May raise `TooFewRows`."""
        units = np.ones(len(self.data.numbers))  # in which k-means last saw the standard scores
        best = self._settle(self._best_start(n_init, units, rng))
        for _ in range(2 * (self.k - 1)):
            trial = self._best_of(self._swaps(best.params))
            # One far row can flatten a column's standard scores, and so hide the groups in it from k-means.
            deviations = np.sqrt(_mean_variances(best.params))
            if self._are_unlike(deviations, units):
                units = deviations
                trial = _likeliest([trial, self._best_start(ceil(n_init / 2), units, rng)])
            if trial.log_likelihood < best.log_likelihood + MIN_GAIN:
                break
            best = self._settle(trial)
        return replace(best, params=without_empty_class(self.data, best.params, self.priors))

    @property
    def _batch(self) -> int:
        """Starts at a time."""
        return BATCH_CELLS // (self.k * (len(self.data.weights) + int(self.data.n_levels.sum())))

    def _are_unlike(self, units: np.ndarray, others: np.ndarray) -> bool:
        """Whether the columns would count very differently in k-means."""
        ratios = (units / others)[self.data.largest_squares > 0]
        if len(self.data.codes):
            ratios = np.append(ratios, 1)
        return len(ratios) > 1 and ratios.max() > UNLIKE_UNITS * ratios.min()

    def _best_start(self, n_init: int, units: np.ndarray, rng: np.random.Generator) -> Result:
        rows = k_means_rows(self.data, self.priors.number_weights / units**2, self.priors.category_weights)
        leaders: list[Result] = []
        for batch in blocks(n_init, self._batch):
            labels = rough_labels(rows, self.k, batch.stop - batch.start, START_STEPS, rng)
            params = m_step(self.data, hard_resp(labels, self.k), self.priors)
            params = replace(params, probabilities=self._smoothed(params.probabilities, START_SMOOTHING))
            tempered = np.flatnonzero(np.arange(batch.start, batch.stop) % 3)
            params.set_starts(tempered, self._tempered(params.of_starts(tempered)))
            leaders = [_likeliest([*leaders, self._best_of(params)])]
        return leaders[0]

    def _tempered(self, params: Parameters) -> Parameters:
        """A few steps in which the categories count for little (Ueda and Nakano's annealing, 1998).

        With many of them, each row is sure of its class from the first step, and so can never leave it.
        """
        weights = self.priors.category_weights
        if weights.sum() <= TEMPERED_WEIGHT or not len(params.shares):
            return params
        tempered = replace(self.priors, category_weights=weights * TEMPERED_WEIGHT / weights.sum())
        for _ in range(TEMPERED_STEPS):
            resp, _ = e_step(self.data, params, tempered)
            params = m_step(self.data, resp, self.priors)
        return params

    def _best_of(self, starts: Parameters) -> Result:
        results = []
        for batch in blocks(len(starts.shares), self._batch):
            params = starts.of_starts(np.arange(batch.start, batch.stop))
            results += accelerated_em(self.data, params, self.priors, max_iter=self.max_iter, tol=ROUGH_TOL)
        return _likeliest(results)

    def _settle(self, rough: Result) -> Result:
        steps_left = self.max_iter - rough.n_iter
        [result] = accelerated_em(self.data, rough.params, self.priors, max_iter=steps_left, tol=FINE_TOL)
        return replace(result, n_iter=rough.n_iter + result.n_iter)

    def _smoothed(self, probabilities: np.ndarray, smoothing: float) -> np.ndarray:
        blend = (1 - smoothing) * probabilities + smoothing * self.data.level_shares
        return self.data.as_probabilities(blend)

    def _swaps(self, params: Parameters) -> Parameters:
        """Starts in each of which a class that is little needed gives way to one around a costly row."""
        cells = self.k * (self.data.numbers.size + self.data.codes.size)
        side = min(int(np.clip(np.sqrt(SWAP_CELLS / cells), *SWAP_SIDE)), self.k)
        [joint] = log_joint(self.data, params, self.priors)
        by_row = logsumexp(joint, axis=0)
        leavers = np.argsort(self._losses(joint, by_row, params.shares[0]), kind="stable")[:side]
        newcomers = self._newcomers(params, by_row, side)

        newcomer, leaver = (grid.ravel() for grid in np.meshgrid(np.arange(side), leavers))
        starts = params.of_starts(np.zeros_like(leaver))
        for array, new in zip(starts.arrays, newcomers.arrays, strict=True):
            array[np.arange(len(leaver)), leaver] = new[0, newcomer]
        return replace(starts, shares=starts.shares / starts.shares.sum(axis=1, keepdims=True))

    def _losses(self, joint: np.ndarray, by_row: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """(k,): the log-likelihood that is lost without each class, if the others take up its share."""
        is_likeliest = joint.argmax(axis=0) == np.arange(self.k)[:, None]
        others = np.where(is_likeliest, -np.inf, joint) - by_row
        # A row loses -log(1 - resp). For its likeliest class, that is only accurate from the others' side.
        log_rest = np.where(is_likeliest, logsumexp(others, axis=0), np.log1p(-np.exp(others)))
        other_shares = shares @ (1 - np.eye(self.k))
        return self.data.weights.sum() * np.log(other_shares) - log_rest @ self.data.weights

    def _newcomers(self, params: Parameters, by_row: np.ndarray, count: int) -> Parameters:
        """Classes around the rows that would gain most by one. A row's cost is how unlikely it is."""
        data = self.data
        best_row = by_row.max()
        costly = CostlyRows.of(best_row - by_row, data.weights)
        sample = data.take(costly.positions, costly.weights)
        to_candidates = []
        for part in blocks(len(costly.candidates), BATCH_CELLS // (1 + int(data.n_levels.sum()))):
            classes = self._around(costly.candidates[part], params)
            to_candidates.append(best_row - log_joint(sample, classes, self.priors)[0])
        chosen, _ = costly.best_candidates(np.concatenate(to_candidates), count)
        return self._around(costly.positions[chosen], params)

    def _around(self, positions: np.ndarray, params: Parameters) -> Parameters:
        """A class of average size and spread around each of these rows."""
        rows = self.data.take(positions, self.data.weights[positions])
        means = rows.filled.T[None]
        return Parameters(
            shares=np.full((1, len(positions)), 1 / self.k),
            means=means,
            variances=np.broadcast_to(_mean_variances(params), means.shape),
            probabilities=self._smoothed(rows.one_hot.toarray()[None], ROW_SMOOTHING),
        )


def _mean_variances(params: Parameters) -> np.ndarray:
    """(p,): of the first start, over its classes."""
    return params.shares[0] @ params.variances[0]


def _likeliest(results: list[Result]) -> Result:
    return max(results, key=lambda result: result.log_likelihood)
