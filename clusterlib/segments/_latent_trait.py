"""Whether the answers in two segments come from two classes of rows, or from one continuum.

Few possible answers heap the rows on a few patterns, with empty ground between them even in a continuum. So
each answer is read as a vote for one of the two segments, which needs no order of the answers. A row with a
hidden trait t votes for the second with odds of exp(slope * t + intercept), as in the two-parameter logistic
model of item response theory. In a continuum t is normal, and in two classes it is -1 or 1.

Two segments differ along one line, so one trait is enough, however many continua the whole table has.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logsumexp
from scipy.stats import norm

NORMAL = norm.ppf((np.arange(31) + 0.5) / 31)  # equally likely values, that stand for the normal curve
TOLERANCE = 1e-6


def lead_of_two_classes(bins: np.ndarray, sides: np.ndarray, weights: np.ndarray) -> float:
    """The log-likelihood of two classes less that of a continuum. `sides` is true in the second segment."""
    leanings = np.array([np.bincount(own + 1, weights * (sides - sides.mean()))[own + 1] for own in bins])
    votes = np.array([leanings <= 0, leanings > 0]) * (bins >= 0) * 1.0
    classes = _log_likelihood(votes, weights, np.array([-1, 1]), np.bincount(sides, weights, 2) + 1)
    continuum = _log_likelihood(votes, weights, NORMAL, np.ones(len(NORMAL)))
    return classes - continuum


def _log_likelihood(votes: np.ndarray, weights: np.ndarray, traits: np.ndarray, sizes: np.ndarray) -> float:
    """The highest, if rows have these traits in proportion to `sizes`. `votes` is (2, columns, rows)."""
    first, second = votes

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        slopes, intercepts = np.split(parameters, 2)
        logits = np.outer(traits, slopes) + intercepts  # (traits, columns)
        joint = log_expit(-logits) @ first + log_expit(logits) @ second + np.log(sizes / sizes.sum())[:, None]
        by_row = logsumexp(joint, axis=0)
        resp = np.exp(joint - by_row) * weights
        excess = expit(logits) * (resp @ (first + second).T) - resp @ second.T
        return -by_row @ weights, np.concatenate([traits @ excess, excess.sum(axis=0)])

    start = np.repeat([1.0, 0.0], len(first))
    return -float(minimize(loss_and_gradient, start, method="L-BFGS-B", jac=True, tol=TOLERANCE).fun)
