"""Lesson 1: k-means."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ...distances import pairwise
from ...paper import textbook
from .._marking import Calculation, Example, Exercise, Method, as_numbers

CORNERS = [[0, 0], [4, 0], [0, 2], [4, 2]]
BEST_COST = 4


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
        return "From there k-means splits left from right, the best ending. Draw your first border."
    return None


EXERCISES: dict[str, Exercise] = {
    "best_centres": Calculation(
        right=(52, 44),
        form="two numbers: the best centre for squared differences, and for absolute ones",
        mistakes={
            "They are the wrong way round. Squaring gives the far value the larger say.": (44, 52),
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
            "The differences are added without being squared.": partial(_step, metric="manhattan"),
        },
    ),
    "bad_start": Example(_fault_of_start),
    "chance_of_bad_start": Calculation(
        right=4 / (4 + 16 + 20),
        form="one number, from 0 to 1",
        mistakes={
            "That is the chance with a blind draw. k-means++ favours the far corners.": 1 / 3,
            "That draws in proportion to the distance. Square the distances first.": 2 / (2 + 4 + 20**0.5),
            "That is the chance of a good start.": 36 / 40,
            "That is the chance of the corner along the long side, which is a good start.": 16 / 40,
        },
    ),
}
