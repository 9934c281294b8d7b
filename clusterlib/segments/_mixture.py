"""One candidate's segments: k-means, then a few steps of the EM algorithm behind `LatentClass`."""

from dataclasses import dataclass, replace

import numpy as np

from .._core import em
from .._core.em_starts import k_means_rows
from .._core.lloyd import InMemory, lloyd, lowest
from .._core.search import RESTARTS
from .._core.seeding import plus_plus
from ._cost_model import CostModel
from ._encode import Coded

TRIAL_STEPS = 6  # of k-means from each start; only the leader then runs to the end
MAX_ITER = 300
PRIOR_ROWS = 2  # average rows added to each segment, so that no level is impossible in it
TIED_VARIANCE = 0.25  # times the share of a number's commonest value: the least that its variance can be
WIDENING_TURNS = 20  # for each segment, since widening one may shrink another
NUDGE = 1e-6  # of a cost: enough to win a tie


@dataclass(frozen=True)
class MixtureParams:
    k: int
    start_weights: np.ndarray  # of the columns, in k-means; EM then learns each column's worth
    likelihood_weights: np.ndarray  # multiply each column's term in EM
    n_steps: int


def fit_mixture(coded: Coded, row_weights: np.ndarray, params: MixtureParams, seed: int) -> CostModel:
    """A missing value is left out of its row's likelihood. May raise `TooFewRows`."""
    numbers = np.flatnonzero((params.start_weights > 0) & ~coded.is_category)
    categories = np.flatnonzero((params.start_weights > 0) & coded.is_category)
    n_levels = coded.n_codes[categories] - 1  # the last code is for missing
    codes = coded.values[categories].astype(np.uint8)
    data = em.MixtureData(coded.values[numbers], codes, n_levels, row_weights)

    rows = k_means_rows(data, params.start_weights[numbers], params.start_weights[categories])
    starts = plus_plus(rows, np.random.default_rng(seed).random((RESTARTS, params.k)))
    leader = lowest(lloyd(InMemory(rows), starts, TRIAL_STEPS))
    [k_means] = lloyd(InMemory(rows), leader.centres[None], MAX_ITER)
    priors = em.Priors(
        number_weights=params.likelihood_weights[numbers],
        category_weights=params.likelihood_weights[categories],
        min_variances=np.array([_least_variance(values, row_weights) for values in data.numbers]),
        prior_rows=PRIOR_ROWS,
    )
    resp = em.hard_resp(k_means.labels[None], params.k)
    [result] = em.fit(data, resp, priors, max_iter=params.n_steps, tol=0)

    fitted = result.params
    factors = priors.number_weights / (2 * fitted.variances[0, 0])
    by_level = np.split(-em.level_log_probs(fitted, n_levels, priors)[0].T, np.cumsum(n_levels))
    if_missing = np.zeros(params.k)
    return CostModel(
        base=-np.log(fitted.shares[0]),
        numbers={int(j): (float(factors[i]), fitted.means[0, :, i]) for i, j in enumerate(numbers)},
        categories={int(j): np.vstack([by_level[i], if_missing]) for i, j in enumerate(categories)},
        segment_of=np.arange(params.k),
    )


def enforce_min_share(
    cost_model: CostModel, coded: Coded, row_weights: np.ndarray, least: float
) -> CostModel:
    """The cost model with small segments made cheaper until each has the `least` weight, if ties allow it."""
    k = len(cost_model.base)
    weights = row_weights * ~cost_model.blank(coded)  # no discount moves a blank row
    if np.bincount(cost_model.assign(coded), weights, k).min() >= least:
        return cost_model  # without ever holding all the costs
    base = cost_model.base.copy()
    costs = cost_model.component_costs(coded)
    for _ in range(WIDENING_TURNS * k):
        sizes = np.bincount(costs.argmin(axis=1), weights, k)
        if sizes.min() >= least:
            break
        small = sizes.argmin()
        margins = costs[:, small] - np.delete(costs, small, axis=1).min(axis=1)
        nearest_first = np.argsort(margins)
        last_needed = min(int(np.searchsorted(weights[nearest_first].cumsum(), least)), len(margins) - 1)
        discount = margins[nearest_first[last_needed]] + NUDGE
        base[small] -= discount
        costs[:, small] -= discount
    return replace(cost_model, base=base)


def _least_variance(values: np.ndarray, weights: np.ndarray) -> float:
    """A value that many rows share could otherwise get a segment of no variance, at any price."""
    known = ~np.isnan(values)
    by_value = np.bincount(np.unique(values[known], return_inverse=True)[1], weights[known])
    return float(TIED_VARIANCE * by_value.max(initial=weights.min()) / weights.sum())
