"""Lesson 1: k-means."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ...distances import pairwise
from ...paper import textbook
from .._marking import Calculation, Example, Exercise, Interpretation, Method, Question, Quiz, as_numbers
from .._tables import penguins

CORNERS = [[0, 0], [4, 0], [0, 2], [4, 2]]
BEST_COST = 4

_PENGUINS, _SPECIES = penguins()
_POINTS = _PENGUINS[["flipper length", "bill length"]]
_RESIDUALS = (_POINTS - _POINTS.groupby(_SPECIES).transform("mean")).to_numpy()


def _lloyd_step(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    # The centres move once between two assignments.
    return textbook.kmeans(X, centres, max_iter=2).centres


def _step(
    X: np.ndarray,
    centres: np.ndarray,
    metric: str = "sqeuclidean",
    pick: Callable = np.argmin,
    middle: Callable = np.mean,
    axis: int | None = 0,
) -> np.ndarray:
    labels = pick(pairwise(X, centres, metric=metric), axis=1)
    moved = centres.copy()
    for j in np.unique(labels):
        moved[j] = middle(X[labels == j], axis=axis)
    return moved


def _case(X: list, centres: list) -> tuple[np.ndarray, np.ndarray]:
    return np.array(X, float), np.array(centres, float)


def _fault_of_start(answer: Any) -> str | None:
    start = as_numbers(answer)
    if start is None or start.shape != (2, 2):
        return "The answer should be two corners, such as [[0, 0], [4, 2]]."
    if any(corner not in CORNERS for corner in start.tolist()):
        return f"Both centres must be among the corners {CORNERS}."
    if (start[0] == start[1]).all():
        return "Choose two different corners."
    if textbook.kmeans(CORNERS, start).cost <= BEST_COST:
        return "From there k-means ends at the cost of 4. Sketch the border between your two centres."
    return None


EXERCISES: dict[str, Exercise] = {
    "best_centres": Calculation(
        right=(52, 44),
        form="two numbers: the best centre for squared differences, and for absolute ones",
        mistakes={
            "They are the wrong way round. Squaring gives the far value more influence.": (44, 52),
            "Those are the centres before the typing error. Use 74 in place of 47.": (43, 44),
            "The mean is best for squared differences only. Add up the absolute ones at 52 and at 50.": (
                52,
                52,
            ),
        },
    ),
    "lloyd_step": Method(
        library=_lloyd_step,
        cases=[
            _case([[20], [22], [24], [38], [44], [47]], [[20], [22]]),
            _case([[0, 0], [1, 3], [8, 1], [9, 5], [11, 3]], [[0, 1], [9, 2]]),
            _case([[0, 0], [3, 4], [6, 0], [7, 0], [3, 6]], [[3, 4], [6, 0]]),
            _case([[0, 0, 1], [1, 0, 0], [5, 5, 5], [6, 5, 4], [0, 9, 0]], [[0, 0, 0], [5, 5, 4], [1, 8, 1]]),
        ],
        mistakes={
            "The centres have not moved. Return the means, and not the old centres.": lambda X, centres: (
                centres
            ),
            "Those are the labels. Go on to move each centre to the mean of its rows.": lambda X, centres: (
                textbook.kmeans(X, centres, max_iter=1).labels
            ),
            "That is where the whole run ends. Make one round only.": lambda X, centres: (
                textbook.kmeans(X, centres).centres
            ),
            "Each row has gone to its farthest centre. Use argmin.": partial(_step, pick=np.argmax),
            "The centres are sums. Divide by the number of rows.": partial(_step, middle=np.sum),
            "The centres are medians. k-means takes the mean.": partial(_step, middle=np.median),
            "One mean was taken over all the columns. Use mean(axis=0).": partial(_step, axis=None),
            "Each centre is a single number, and needs one for each column. Use mean(axis=0).": (
                lambda X, centres: _step(X, centres, axis=None)[:, 0]
            ),
            "The differences are added without being squared.": partial(_step, metric="manhattan"),
        },
    ),
    "bad_start": Example(_fault_of_start),
    "chance_of_bad_start": Calculation(
        right=4 / (4 + 16 + 20),
        form="one number, from 0 to 1",
        mistakes={
            "That is the probability with a blind draw. k-means++ favours the far corners.": 1 / 3,
            "That draws in proportion to the distance. Square the distances first.": 2 / (2 + 4 + 20**0.5),
            "That is the probability of a good start.": 36 / 40,
            "That is the probability of the corner along the long side, which is a good start.": 16 / 40,
        },
    ),
    "species_cost": Calculation(
        right=(_RESIDUALS**2).sum(),
        form="one number",
        mistakes={
            "That is the SSE around the mean of all the birds. Each species has its own centre.": _POINTS.var(
                ddof=0
            ).sum()
            * len(_POINTS),
            "Those are plain distances. The SSE adds up their squares.": np.linalg.norm(
                _RESIDUALS, axis=1
            ).sum(),
            "That is the mean of the two columns' sums. Add them.": (_RESIDUALS**2).sum() / 2,
            "That is the mean for a bird. The SSE is the sum.": (_RESIDUALS**2).sum() / len(_POINTS),
        },
        afterwards="That is higher than the SSE of the clusters that k-means found. So its search did not "
        "fail: this cost prefers another grouping to the species.",
    ),
    "read_the_penguins": Interpretation(
        "The clusters are birds with short, middling and long flippers, and the last are the Gentoos. "
        "Adélies and Chinstraps differ mainly in bill length, but flipper length varies more in "
        "millimetres, so it dominates the distance. Adélies with long flippers therefore join the "
        "Chinstraps. Lesson 2 cures this by scaling."
    ),
    "kmeans_quiz": Quiz(
        [
            Question(
                right="b",
                reason="That is why it stopped: assigning would change nothing.",
                misconceptions={
                    "a": "Think of the rectangle, split top from bottom.",
                    "c": "The cost says nothing about sizes. An outlier can be a cluster by itself.",
                },
            ),
            Question(
                right="c",
                reason="The lowest SSE falls with every extra centre, whether or not the data has more "
                "groups.",
                misconceptions={
                    "a": "By that argument, the best k would be the number of rows.",
                    "b": "Even the best run with three centres would be beaten by five.",
                },
            ),
            Question(
                right="a",
                reason="A whole group of fairly distant rows then outweighs one very distant row.",
                misconceptions={
                    "b": "That rule would choose an outlier whenever there is one.",
                    "c": "It measures only distances to the centres, and never density.",
                },
            ),
            Question(
                right="c",
                reason="k-means returns as many clusters as you ask for, whether or not the data has groups.",
                misconceptions={
                    "a": "Using all the centres gives a lower SSE than using one.",
                    "b": "The cost falls in every round, and there are only finitely many groupings.",
                },
            ),
        ]
    ),
}
