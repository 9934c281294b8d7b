"""Lesson 8: soft clusters."""

from functools import partial

import numpy as np

from ..._core.em import MixtureData, Parameters, Priors, e_step
from .._marking import Calculation, Exercise, Method


def _e_step(rows: np.ndarray, weights: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """The step that `LatentClass` takes, on a table of 0/1 categories and no numbers."""
    n_rows, n_columns = rows.shape
    k = len(weights)
    table = MixtureData(np.empty((0, n_rows)), rows.T, np.full(n_columns, 2), np.ones(n_rows))
    no_and_yes = np.stack([1 - chances, chances], axis=2).reshape(1, k, 2 * n_columns)
    params = Parameters(weights[None], np.empty((1, k, 0)), np.empty((1, k, 0)), no_and_yes)
    priors = Priors(np.empty(0), np.ones(n_columns), np.empty(0), prior_rows=0)
    memberships, _ = e_step(table, params, priors)
    return memberships[0].T


def _faulty(rows: np.ndarray, weights: np.ndarray, chances: np.ndarray, fault: str) -> np.ndarray:
    of_zero = np.ones_like(chances) if fault == "zeros" else 1 - chances
    by_column = np.where(rows[:, None], chances, of_zero)  # (n_rows, k, n_columns)
    through = by_column.sum(axis=2) if fault == "added" else by_column.prod(axis=2)
    if fault != "weights":
        through = through * weights
    if fault == "undivided":
        return through
    if fault == "labels":
        return through.argmax(axis=1)
    return through / through.sum(axis=0 if fault == "axis" else 1, keepdims=True)


_REMARKS = {
    "undivided": "Divide each row by its sum, so that its memberships add up to 1.",
    "axis": "The columns add up to 1, but it is each row that should.",
    "weights": "The weights of the clusters are left out.",
    "zeros": "A 0 is evidence too. It has the chance 1 - p.",
    "added": "The chances of the columns are added. Multiply them.",
    "labels": "Those are labels. Return each row's probability for every cluster.",
}


def _case(*lists: list) -> tuple[np.ndarray, ...]:
    return tuple(np.array(values) for values in lists)


EXERCISES: dict[str, Exercise] = {
    "membership_by_hand": Calculation(
        right=0.25 * 0.8 * 0.4 / (0.25 * 0.8 * 0.4 + 0.75 * 0.1 * 0.7),
        form="one number, from 0 to 1",
        mistakes={
            "The clusters differ in size. Multiply by their weights too.": 0.32 / (0.32 + 0.07),
            "Divide that by the sum over both clusters.": 0.25 * 0.8 * 0.4,
            "The second title was not bought, so use 1 minus its chance.": 0.12 / (0.12 + 0.0225),
            "The title that was not bought is evidence too.": 0.2 / (0.2 + 0.075),
            "That is the membership in the other cluster.": 0.0525 / (0.08 + 0.0525),
        },
    ),
    "e_step": Method(
        library=_e_step,
        cases=[
            _case([[1, 0], [1, 1], [0, 0]], [0.25, 0.75], [[0.8, 0.6], [0.1, 0.3]]),
            _case([[1], [0]], [0.5, 0.3, 0.2], [[0.9], [0.5], [0.2]]),
            _case([[1, 0, 1], [0, 1, 1]], [0.6, 0.4], [[0.7, 0.2, 0.5], [0.3, 0.9, 0.5]]),
        ],
        mistakes={remark: partial(_faulty, fault=fault) for fault, remark in _REMARKS.items()},
    ),
    "m_step_by_hand": Calculation(
        right=(2 / 4, 1.7 / 2),
        form="two numbers: the cluster's weight, and its chance of the title",
        mistakes={
            "For the chance, divide by the sum of the memberships, and not by the rows.": (2 / 4, 1.7 / 4),
            "That gives each shopper wholly to one cluster. Count them by their memberships.": (2 / 4, 1),
            "The weight is a share: divide the sum of the memberships by the rows.": (2, 1.7 / 2),
        },
    ),
    "count_parameters": Calculation(
        right=2 + 3 * (3 + 1) + 3 + 1,
        form="one whole number",
        mistakes={
            "Shares add up to 1, so the last of each set is not free.": 3 + 3 * (4 + 2) + 3 + 1,
            "The last level of each category is not free.": 2 + 3 * (4 + 2) + 3 + 1,
            "The last of the weights is not free.": 3 + 3 * (3 + 1) + 3 + 1,
            "Age has one variance for all the clusters.": 2 + 3 * (3 + 1) + 3 + 3,
            "Count the variance of age too.": 2 + 3 * (3 + 1) + 3,
            "Count the weights of the clusters too.": 3 * (3 + 1) + 3 + 1,
        },
    ),
}
