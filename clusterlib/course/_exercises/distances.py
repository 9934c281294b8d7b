"""Lesson 2: distances and scaling."""

import numpy as np

from ..._table import encode
from ...distances import pairwise
from .._marking import Calculation, Exercise, Interpretation, Method, Question, Quiz
from .._tables import penguins

TASTES = np.array([[2, 1], [12, 6], [1, 3]])


def _jaccard(x: np.ndarray, y: np.ndarray) -> float:
    return pairwise([x], [y], metric="jaccard")[0, 0]


def _range_scale(X: np.ndarray) -> np.ndarray:
    return encode(X, scale="range").to_numpy()


def _spread(scale: str | None, ddof: int = 0) -> np.ndarray:
    table, _ = penguins()
    return encode(table[["year", "bill length"]], scale=scale).to_numpy().std(axis=0, ddof=ddof)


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
        edge_cases={3: "Both rows hold only zeros here, so their distance is 0."},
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
        edge_cases={2: "The second column is constant here, and should become zeros."},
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
        afterwards="The squared Euclidean distance between two of these rows is exactly twice their cosine "
        "distance. So k-means on rows of length 1 groups them by direction.",
    ),
    "spread_of_the_year": Calculation(
        right=_spread("range"),
        form="two numbers: for the year, and for bill length",
        mistakes={
            "Those are in years and millimetres. Scale the columns first.": _spread(None),
            "Those are the standard deviations of z-scores. Scale by the range.": (1, 1),
            "Very close: pandas has divided by n - 1. Pass ddof=0.": _spread("range", ddof=1),
            "Those are variances. Take their square roots.": _spread("range") ** 2,
            "They are the wrong way round: the year comes first.": _spread("range")[::-1],
        },
        afterwards="The year's is twice the bill's. The SSE adds up squares, so the year contributes four "
        "times as much.",
    ),
    "read_the_documents": Interpretation(
        "The topics are football, astronomy and cooking. 'A rising star' is about a player, but it is "
        "with astronomy, because 'star' and 'orbit' are the only words that it shares with other "
        "documents. Word counts know nothing of meaning, so a metaphor misleads them. Only reading "
        "reveals such an error."
    ),
    "distances_quiz": Quiz(
        [
            Question(
                right="a",
                reason="That column's differences become 1,000 times larger, so it dominates the distance.",
                misconceptions={
                    "b": "The standard deviation grows by the same factor, so the z-scores stay the same.",
                    "c": "k-means sees only the numbers, and not what they mean.",
                },
            ),
            Question(
                right="c",
                reason="Every count doubles, so the vector is longer but has the same direction.",
                misconceptions={
                    "a": "The proportions of the words have not changed.",
                    "b": "That is the similarity. The distance is 1 minus the cosine.",
                },
            ),
            Question(
                right="b",
                reason="Nearly all results are shared zeros, which say little, and Jaccard leaves them out.",
                misconceptions={
                    "a": "Nearly all tests are negative for both patients, so everybody would look alike.",
                    "c": "They ranked the two pairs of book owners in opposite orders.",
                },
            ),
            Question(
                right="b",
                reason="It bounds the differences, but a column's influence still depends on its spread.",
                misconceptions={
                    "a": "Think of what the year did to the penguins.",
                    "c": "An outlier sets the range, and squeezes all the other values together.",
                },
            ),
        ]
    ),
}
