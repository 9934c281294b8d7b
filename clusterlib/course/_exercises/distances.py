"""Lesson 2: distances and scaling."""

import numpy as np

from ..._table import encode
from ...distances import pairwise
from .._marking import Calculation, Exercise, Method

TASTES = np.array([[2, 1], [12, 6], [1, 3]])


def _jaccard(x: np.ndarray, y: np.ndarray) -> float:
    return pairwise([x], [y], metric="jaccard")[0, 0]


def _range_scale(X: np.ndarray) -> np.ndarray:
    return encode(X, scale="range").to_numpy()


def _stretched(X: np.ndarray, axis: int | None) -> np.ndarray:
    return (X - X.min(axis=axis, keepdims=True)) / np.ptp(X, axis=axis, keepdims=True)


EXERCISES: dict[str, Exercise] = {
    "swapped_shelves": Calculation(
        right=(3 / 10, 3 / 8),
        form="two numbers: the matching distance, and the Jaccard distance",
        mistakes={
            "Those are the distances before the swap. Which titles are a shared 1 now?": (3 / 10, 3 / 5),
            "Those are similarities. A distance counts the disagreements.": (7 / 10, 5 / 8),
            "They are the wrong way round: matching comes first.": (3 / 8, 3 / 10),
            "The swap does not turn agreements into disagreements. Fill in the boxes again.": (7 / 10, 2 / 5),
        },
    ),
    "jaccard": Method(
        library=_jaccard,
        cases=[
            (np.array([1, 1, 1, 1, 0, 0, 0, 0]), np.array([0, 0, 1, 1, 1, 0, 0, 0])),
            (np.array([1, 0, 0]), np.array([0, 0, 1])),
            (np.array([1, 0, 1]), np.array([1, 0, 1])),
            (np.array([0, 0, 0]), np.array([0, 0, 0])),
        ],
        mistakes={
            "That is simple matching. Leave out the places where both rows are 0.": lambda x, y: np.mean(
                x != y
            ),
            "That is the similarity. The distance is 1 minus it.": lambda x, y: 1 - _jaccard(x, y),
            "That is b + c. Divide it by a + b + c.": lambda x, y: np.sum(x != y),
            "The shared ones are counted twice in the divisor.": lambda x, y: (
                np.sum(x != y) / max(x.sum() + y.sum(), 1)
            ),
            "Two rows of zeros make 0 / 0. Return 0 for them.": lambda x, y: np.sum(x != y) / np.sum(x | y),
        },
    ),
    "range_scale": Method(
        library=_range_scale,
        cases=[
            (np.array([[20.0, 200], [60, 210], [22, 300]]),),
            (np.array([[-5.0, 1, 0], [0, 3, 8], [15, 2, 2], [5, 5, 4]]),),
            (np.array([[1.0, 7], [2, 7], [5, 7]]),),
        ],
        mistakes={
            "One range was used for the whole table. Each column needs its own: axis=0.": lambda X: (
                _stretched(X, axis=None)
            ),
            "Each row was scaled, and not each column. Use axis=0.": lambda X: _stretched(X, axis=1),
            "Subtract the minimum before you divide.": lambda X: X / np.ptp(X, axis=0),
            "Divide by the maximum less the minimum.": lambda X: (X - X.min(axis=0)) / X.max(axis=0),
            "Those are z-scores. Use the minimum and the range.": lambda X: encode(X, scale="zscore"),
            "A constant column has the range 0. Give it zeros.": lambda X: _stretched(X, axis=0),
        },
    ),
    "unit_arrows": Calculation(
        right=TASTES / np.linalg.norm(TASTES, axis=1, keepdims=True),
        form="a table of three rows and two columns",
        mistakes={
            "Those rows add up to 1. A length is the root of the sum of squares.": (
                TASTES / TASTES.sum(axis=1, keepdims=True)
            ),
            "The columns have length 1, but an arrow is a row.": TASTES / np.linalg.norm(TASTES, axis=0),
            "Take the square root of the sum of squares.": TASTES / (TASTES**2).sum(axis=1, keepdims=True),
        },
    ),
}
