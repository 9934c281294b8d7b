"""Lesson 8: soft clusters."""

from functools import partial

import numpy as np

from ..._core.em import MixtureData, Parameters, Priors, e_step
from .._marking import Calculation, Exercise, Interpretation, Method, Question, Quiz


def _e_step(rows: np.ndarray, weights: np.ndarray, p_yes: np.ndarray) -> np.ndarray:
    """The step that `LatentClass` takes, on a table of 0/1 categories and no numbers."""
    n_rows, n_columns = rows.shape
    k = len(weights)
    table = MixtureData(np.empty((0, n_rows)), rows.T, np.full(n_columns, 2), np.ones(n_rows))
    no_and_yes = np.stack([1 - p_yes, p_yes], axis=2).reshape(1, k, 2 * n_columns)
    params = Parameters(weights[None], np.empty((1, k, 0)), np.empty((1, k, 0)), no_and_yes)
    priors = Priors(np.empty(0), np.ones(n_columns), np.empty(0), prior_rows=0)
    memberships, _ = e_step(table, params, priors)
    return memberships[0].T


def _faulty(rows: np.ndarray, weights: np.ndarray, p_yes: np.ndarray, fault: str) -> np.ndarray:
    of_zero = np.ones_like(p_yes) if fault == "zeros" else 1 - p_yes
    by_column = np.where(rows[:, None], p_yes, of_zero)  # (n_rows, k, n_columns)
    joints = by_column.sum(axis=2) if fault == "added" else by_column.prod(axis=2)
    if fault != "weights":
        joints = joints * weights
    if fault == "undivided":
        return joints
    if fault == "labels":
        return joints.argmax(axis=1)
    return joints / joints.sum(axis=0 if fault == "axis" else 1, keepdims=True)


_REMARKS = {
    "undivided": "Divide each row by its sum, so that its memberships add up to 1.",
    "axis": "The columns add up to 1, but it is each row that should.",
    "weights": "The weights of the clusters are left out.",
    "zeros": "A 0 is evidence too. It has the probability 1 - p.",
    "added": "The probabilities of the columns are added. Multiply them.",
    "labels": "Those are labels. Return each row's probability for every cluster.",
}


def _case(*lists: list) -> tuple[np.ndarray, ...]:
    return tuple(np.array(values) for values in lists)


_QUIZ = Quiz(
    [
        Question(
            "b",
            "Fuzzy memberships come from distances and from m. They are not probabilities.",
            {
                "a": "Change m, and the same row gets another membership.",
                "c": "The formula uses only the distances to the centres.",
            },
        ),
        Question(
            "b",
            "The clusters are the model's only explanation of why columns are associated.",
            {
                "a": (
                    "The votes are strongly associated over the whole table. That is how EM found the blocs."
                ),
                "c": (
                    "Multiplying the columns' probabilities assumes something. Remember the copied column."
                ),
            },
        ),
        Question(
            "a",
            "Like k-means, EM climbs to a local optimum, so the library makes several starts.",
            {
                "b": "EM only climbs from where it began.",
                "c": "EM converges for any k that it is given.",
            },
        ),
        Question(
            "c",
            "BIC counts the pieces that the model needs. Try the logarithm of the prices.",
            {
                "a": "One group of incomes also needed several bells.",
                "b": "The penalty does not stop extra clusters from making up for a wrong shape.",
            },
        ),
    ]
)

EXERCISES: dict[str, Exercise] = {
    "membership_by_hand": Calculation(
        right=0.25 * 0.8 * 0.4 / (0.25 * 0.8 * 0.4 + 0.75 * 0.1 * 0.7),
        form="one number, from 0 to 1",
        mistakes={
            "The clusters differ in size. Multiply by their weights too.": 0.32 / (0.32 + 0.07),
            "Divide that by the sum over both clusters.": 0.25 * 0.8 * 0.4,
            "The second vote was a no, so use 1 minus the probability of a yes.": 0.12 / (0.12 + 0.0225),
            "The no on the second bill is evidence too.": 0.2 / (0.2 + 0.075),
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
        form="two numbers: the cluster's weight, and its probability of a yes",
        mistakes={
            "For the probability, divide by the sum of the memberships.": (2 / 4, 1.7 / 4),
            "That gives each row wholly to one cluster. Count them by their memberships.": (2 / 4, 1),
            "For the weight, divide the sum of the memberships by the rows.": (2, 1.7 / 2),
        },
    ),
    "count_parameters": Calculation(
        right=2 + 3 * (3 + 1) + 3 + 1,
        form="one whole number",
        mistakes={
            "Proportions add up to 1, so the last of each set is not free.": 3 + 3 * (4 + 2) + 3 + 1,
            "The last level of each category is not free.": 2 + 3 * (4 + 2) + 3 + 1,
            "The last of the weights is not free.": 3 + 3 * (3 + 1) + 3 + 1,
            "Age has one variance for all the clusters.": 2 + 3 * (3 + 1) + 3 + 3,
            "Count the variance of age too.": 2 + 3 * (3 + 1) + 3,
            "Count the weights of the clusters too.": 3 * (3 + 1) + 3 + 1,
        },
    ),
    "absent_member": Calculation(
        right=0.520738,
        form="one number, from 0 to 1",
        mistakes={
            "With no votes to go on, the larger cluster is still the more probable.": 0.5,
            "The confidence is the higher of the two memberships.": 0.479262,
        },
        afterwards="With no evidence, the memberships are just the mixing weights.",
    ),
    "secret_republicans": Interpretation(
        "A membership is the probability of a cluster, and the model never saw the parties. It says only "
        "that these Democrats voted more like one bloc than the other, if there are exactly two. The "
        "figure is also inflated, because related votes count as separate evidence. With three clusters, "
        "most of these Democrats fall in the middle one."
    ),
    "soft_quiz": _QUIZ,
}
