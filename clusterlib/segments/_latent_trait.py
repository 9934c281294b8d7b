"""Whether answers come from groups of rows, or from one continuum.

Few possible answers heap the rows on a few patterns, with empty ground between them even in a continuum. So
two models compete. In the latent-class model, each row is of one class. In Bock's (1972) nominal response
model, each row has a normal trait t, and gives an answer with odds of exp(slope * t + intercept). That needs
no order of the answers, and so it works in whatever words they were given.

Hannan and Quinn's criterion decides. BIC would take plain classes in a short table for a continuum, and AIC
leaves little margin where the questions are near-identical.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.stats import norm
from sklearn.utils.extmath import randomized_svd

from .._core import em

TRAITS = norm.ppf((np.arange(31) + 0.5) / 31)  # equally likely values, that stand for the normal curve
MAX_ITER = 150
TOLERANCE = 1e-6
PRIOR_ROWS = 0.5


def fit_one_trait(bins: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray | None:
    """Each row's trait, if a continuum fits as well as the classes do. `bins` are from `binned_known`."""
    bins = bins[bins.max(axis=1) > 0]
    n_levels = bins.max(axis=1) + 1
    codes = np.where(bins < 0, n_levels[:, None], bins)
    data = em.MixtureData(np.empty((0, len(labels))), codes, n_levels, weights)
    classes = np.unique(labels, return_inverse=True)[1]
    k = classes.max() + 1
    priors = em.Priors(np.empty(0), np.ones(len(bins)), np.empty(0), PRIOR_ROWS)
    [by_classes] = em.fit(data, em.hard_resp(classes[None], k), priors, max_iter=MAX_ITER, tol=TOLERANCE)

    # The start is the first axis of a correspondence analysis.
    deviations = (data.one_hot.toarray() - data.level_shares) * np.repeat(bins.T >= 0, n_levels, axis=1)
    scale = np.sqrt(data.level_shares)
    axis = randomized_svd(deviations / scale, 1, random_state=0)[2][0]
    start = np.concatenate([axis / scale * np.sqrt(len(bins)), np.log(data.level_shares)])
    fitted = minimize(
        _loss, start, (data,), "L-BFGS-B", jac=True, options={"maxiter": MAX_ITER, "ftol": TOLERANCE}
    )

    n = weights.sum()
    n_free = (n_levels - 1).sum()
    extra_parameters = (k * n_free + k - 1) - 2 * n_free
    lead = n * (by_classes.log_likelihood + fitted.fun) - extra_parameters * np.log(np.log(max(n, 3)))
    return None if lead > 0 else _posterior(fitted.x, data)[0] @ TRAITS


def _posterior(parameters: np.ndarray, data: em.MixtureData) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's probability of each trait, and its log-likelihood; and each level's at each trait."""
    slopes, intercepts = np.split(parameters, 2)
    logits = np.outer(TRAITS, slopes) + intercepts
    starts = np.cumsum(data.n_levels) - data.n_levels
    log_probabilities = logits - np.logaddexp.reduceat(logits, starts, axis=1).repeat(data.n_levels, axis=1)
    joint = data.one_hot @ log_probabilities.T
    highest = joint.max(axis=1)
    odds = np.exp(joint - highest[:, None])
    totals = odds.sum(axis=1)
    return odds / totals[:, None], highest + np.log(totals / len(TRAITS)), np.exp(log_probabilities)


def _loss(parameters: np.ndarray, data: em.MixtureData) -> tuple[float, np.ndarray]:
    """Minus the mean log-likelihood, and its gradient."""
    resp, by_row, probabilities = _posterior(parameters, data)
    shares = data.weights / data.weights.sum()
    seen = (data.by_level @ (resp * shares[:, None])).T
    starts = np.cumsum(data.n_levels) - data.n_levels
    expected = probabilities * np.add.reduceat(seen, starts, axis=1).repeat(data.n_levels, axis=1)
    excess = expected - seen
    return -float(by_row @ shares), np.concatenate([TRAITS @ excess, excess.sum(axis=0)])
