"""Give a row to every class of a mixture.

With more classes than the data need, the likeliest model often has a small class that lies under a larger
one, and so is no row's likeliest. Its cluster would be empty. Nearly as likely a model has no such class.
"""

from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import logsumexp

from .em import MixtureData, Parameters, Priors, e_step, log_joint, m_step
from .lloyd import TooFewRows

TWIN_GAP = 0.01  # of one row, by which the twins of a split class differ
MARGIN = 1e-9  # in the log of the odds, by which a class wins the row that keeps it from being empty


def without_empty_class(data: MixtureData, params: Parameters, priors: Priors) -> Parameters:
    """`params` if each class has a row, or else the likelier of two repairs. May raise `TooFewRows`."""
    [resp], _ = e_step(data, params, priors)
    if not len(_empty_classes(resp)):
        return params
    rebuilt = m_step(data, _merge_and_split(resp, data.weights)[None], priors)
    repairs = []
    for model in (params, rebuilt):
        repaired = _raise_shares(data, model, priors)
        [new_resp], [by_row] = e_step(data, repaired, priors)
        if not len(_empty_classes(new_resp)):
            repairs.append((by_row @ data.weights, repaired))
    if not repairs:
        raise TooFewRows(
            f"n_clusters={len(resp)} is too many: fewer classes than that can be told apart by the values "
            "that are known; ask for fewer clusters"
        )
    return max(repairs, key=lambda repair: repair[0])[1]


def _empty_classes(resp: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.bincount(resp.argmax(axis=0), minlength=len(resp)) == 0)


def _merge_and_split(resp: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Merge each empty class into the one that it overlaps most, and split another class into near twins."""
    resp = resp.copy()
    for empty in _empty_classes(resp):
        overlaps = resp @ (resp[empty] * weights) / (resp @ weights + MARGIN)
        overlaps[empty] = -1
        resp[overlaps.argmax()] += resp[empty]
        resp[empty] = 0

        # Each twin has half of the share, so the class must be sure of two rows.
        second_surest = np.partition(resp, -2, axis=1)[:, -2]
        split = second_surest.argmax()
        halves = np.full(len(weights), 0.5)
        halves[resp[split].argmax()] += TWIN_GAP
        resp[empty] = resp[split] * halves
        resp[split] -= resp[empty]
    return resp


def _raise_shares(data: MixtureData, params: Parameters, priors: Priors) -> Parameters:
    """Match each class with a row of its own, and raise its share just enough to win that row."""
    [joint] = log_joint(data, params, priors)
    _, own_rows = linear_sum_assignment(joint - joint.max(axis=0), maximize=True)
    rivals = joint[:, own_rows]
    own = rivals.diagonal().copy()
    np.fill_diagonal(rivals, -np.inf)
    raises = np.zeros(len(own))
    for _ in own:  # one class's raise may take another's row
        raises = np.maximum(raises, (rivals + raises[:, None]).max(axis=0) - own + MARGIN)
    log_shares = np.log(params.shares) + raises
    return replace(params, shares=np.exp(log_shares - logsumexp(log_shares)))
