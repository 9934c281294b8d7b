"""Lesson 5: hierarchies, medoids and density."""

import numpy as np

from ...cluster import DBSCAN, KMedoids
from ...distances import pairwise
from .._marking import Calculation, Choices, Exercise, Interpretation, Method, Question, Quiz

_HAIR = 1e-6
_ACROSS = np.array([0.14, 0.80, 1.00, 0.10, 0.76, 0.96])  # from A and from B, to C, D and E


def _among(*ages: float) -> np.ndarray:
    return pairwise(np.reshape(ages, (-1, 1)), metric="manhattan")


def _medoid(distances: np.ndarray) -> int:
    return KMedoids(1, metric="precomputed").fit(distances).medoid_indices_[0]


def _core_rows(distances: np.ndarray, eps: float, min_samples: int) -> np.ndarray:
    return DBSCAN(eps, min_samples=min_samples, metric="precomputed").fit(distances).core_sample_indices_


_QUIZ = Quiz(
    [
        Question(
            "c",
            "The branches of any merge can swap sides, so only the height of a merge is a distance.",
            {
                "a": "Two neighbouring leaves can lie on different main branches.",
                "b": "A cut at the top may well pass between them.",
            },
        ),
        Question(
            "a",
            "Going from three clusters to four undoes one merge, and nothing else.",
            {
                "b": "The tree is built once, and cutting it moves no row.",
                "c": "Each cluster is one branch, so it cannot collect rows from several.",
            },
        ),
        Question(
            "b",
            "Squaring makes one far row outweigh many near ones. With squares, k-medoids was fooled just "
            "as easily.",
            {
                "a": "An outlier is a real row too, and can become a medoid. See the mistyped penguin.",
                "c": "That is DBSCAN. k-medoids gives every row to a cluster.",
            },
        ),
        Question(
            "b",
            "Choosing the radius takes the place of choosing k.",
            {
                "a": "It gave the three species of penguin many more than three clusters.",
                "c": "With a tiny eps every row is noise, and there are no clusters at all.",
            },
        ),
    ]
)

EXERCISES: dict[str, Exercise] = {
    "linkages_by_hand": Calculation(
        right=(_ACROSS.min(), _ACROSS.max(), _ACROSS.mean()),
        form="three numbers: the single, the complete and the average linkage",
        mistakes={
            "Single linkage takes the nearest pair, and complete the farthest.": (1.00, 0.10, _ACROSS.mean()),
            "The average is over all six pairs, and not just the nearest and farthest.": (0.10, 1.00, 0.55),
            "A and B are in the same cluster. Take one row from each cluster.": (0.04, 1.00, _ACROSS.mean()),
            "There are 2 x 3 pairs, so divide their sum by 6.": (0.10, 1.00, _ACROSS.sum() / 5),
        },
    ),
    "medoid": Method(
        library=_medoid,
        cases=[
            (_among(20, 22, 25, 28, 70),),
            (_among(34, 20, 24),),
            (_among(1, 2, 3, 4, 9, 30, 99),),
            (_among(50),),
        ],
        mistakes={
            "That row has the largest total. Use argmin.": lambda distances: distances.sum(axis=1).argmax(),
            "That is the lowest total. Return the position of its row.": lambda distances: distances.sum(
                axis=1
            ).min(),
            "That is the position of the smallest single distance. Add up each row first.": np.argmin,
            "An outlier has pulled your choice. Add up the distances, with no squares and no maximum.": (
                lambda distances: (distances**2).sum(axis=1).argmin()
            ),
        },
    ),
    "dbscan_roles": Choices(
        options=["core", "border", "noise"],
        questions={
            "A": ("border", "count the rows within eps of A. Then ask whether one of them is core."),
            "C": ("core", "C now reaches one more row, and a row counts itself."),
            "D": ("noise", "D is near F in age, but a different format adds 0.5."),
            "F": ("border", "F reaches too few rows to be core, but look at the row that it does reach."),
        },
    ),
    "core_rows": Method(
        library=_core_rows,
        cases=[
            (_among(20, 24, 34, 50, 70), 11.0, 3),
            (_among(0, 1, 2, 3, 10, 11, 12), 2.5, 3),
            (_among(0, 2, 4, 9), 2.0, 3),
            (_among(0, 10, 20), 1.0, 2),
        ],
        mistakes={
            "Those are a True or False for each row. Return positions: np.flatnonzero finds them.": (
                lambda distances, eps, min_samples: (distances <= eps).sum(axis=1) >= min_samples
            ),
            "np.where returns a tuple of arrays. Take its first, or use np.flatnonzero.": (
                lambda distances, eps, min_samples: [_core_rows(distances, eps, min_samples)]
            ),
            "A row at exactly eps is within reach, so compare with <=.": (
                lambda distances, eps, min_samples: _core_rows(distances, eps - _HAIR, min_samples)
            ),
            "Your test needs one row too many. A row counts itself, and min_samples rows are enough.": (
                lambda distances, eps, min_samples: _core_rows(distances, eps, min_samples + 1)
            ),
        },
    ),
    "birds_and_fish": Calculation(
        right=(17 / 64, 41 / 64, 113.3125 / (20 * 13)),
        form="three numbers: the single, the complete and the average linkage",
        mistakes={
            "Measure on the whole table, so that legs keeps its range of 8.": (0.3125, 0.6875, 0.482692),
            "Single linkage takes the nearest pair, and complete the farthest.": (41 / 64, 17 / 64, 0.435817),
        },
        afterwards="In the single-linkage tree they join below even the first of these, through a chain "
        "of other animals.",
    ),
    "scattered_reptiles": Interpretation(
        "No column marks a reptile, as milk marks a mammal. These five differ among themselves in legs, "
        "teeth, eggs and breathing, so some are nearer to a fish or a bird than to the other reptiles. "
        "Every linkage works from the same distances, so another is unlikely to help. A new column, such "
        "as dry scales, would."
    ),
    "linkage_quiz": _QUIZ,
}
