"""The segments themselves: k-means, then a few steps of the EM algorithm behind `LatentClass`."""

from dataclasses import dataclass, replace

import numpy as np

from .._core import em
from .._core.em_starts import best_labels, k_means_rows
from ._cost_model import CostModel
from ._encode import Coded

PRIOR_ROWS = 2  # average rows added to each segment, so that no level is impossible in it
TIED_VARIANCE = 0.25  # times the share of a number's commonest value: the least that its variance can be
WIDENING_TURNS = 20  # for each segment, since widening one may shrink another
NUDGE = 1e-6  # of a cost: enough to win a tie


@dataclass(frozen=True)
class Recipe:
    """`weights` guide k-means. EM then learns each column's worth, and multiplies its term by `emphasis`."""

    k: int
    weights: np.ndarray
    emphasis: np.ndarray
    steps: int
    refine: bool = False


def fit_mixture(coded: Coded, row_weights: np.ndarray, recipe: Recipe, seed: int) -> CostModel:
    """May raise `TooFewRows`."""
    numbers = np.flatnonzero((recipe.weights > 0) & ~coded.is_category)
    categories = np.flatnonzero((recipe.weights > 0) & coded.is_category)
    n_codes = coded.n_codes[categories]
    table = em.MixtureData(
        coded.values[numbers], coded.values[categories].astype(np.uint8), n_codes, row_weights
    )

    rows = k_means_rows(table, recipe.weights[numbers], recipe.weights[categories])
    labels = best_labels(rows, recipe.k, np.random.default_rng(seed), refine=recipe.refine)
    priors = em.Priors(
        number_weights=recipe.emphasis[numbers],
        category_weights=recipe.emphasis[categories],
        min_variances=np.array([_least_variance(values, row_weights) for values in table.numbers]),
        prior_rows=PRIOR_ROWS,
    )
    resp = em.hard_resp(labels[None], recipe.k)
    [result] = em.fit(table, resp, priors, max_iter=recipe.steps, tol=0)

    params = result.params
    factors = priors.number_weights / (2 * params.variances[0, 0])
    by_level = -em.level_log_probs(params, n_codes, priors)[0].T
    return CostModel(
        base=-np.log(params.shares[0]),
        numbers={int(j): (float(factors[i]), params.means[0, :, i]) for i, j in enumerate(numbers)},
        categories=dict(zip(categories.tolist(), np.split(by_level, np.cumsum(n_codes)), strict=False)),
        segment_of=np.arange(recipe.k),
    )


def widened(cost_model: CostModel, coded: Coded, row_weights: np.ndarray, least: float) -> CostModel:
    """The cost model with small segments made cheaper until each has the `least` weight, if ties allow it."""
    k = len(cost_model.base)
    weights = row_weights * ~cost_model.blank(coded)  # no discount moves a blank row
    if np.bincount(cost_model.assign(coded), weights, k).min() >= least:
        return cost_model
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
