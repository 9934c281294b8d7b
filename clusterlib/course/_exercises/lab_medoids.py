"""The lab's second part: Gower's distance, k-medoids and purity."""

from functools import partial

import numpy as np

from ...distances import gower_distances
from .._marking import Exercise, Interpretation, Method
from . import evaluation


def _gower(X: np.ndarray, p: int) -> np.ndarray:
    return gower_distances(X, types=dict.fromkeys(range(p, X.shape[1]), "nominal"))


def _faulty_gower(X: np.ndarray, p: int, fault: str) -> np.ndarray:
    numbers, codes = X[:, :p], X[:, p:]
    divisors = {"unscaled": 1, "maximum": numbers.max(axis=0), "one range": np.ptp(numbers)}
    scaled = (numbers[:, None] - numbers) / divisors.get(fault, np.ptp(numbers, axis=0))
    of_numbers = {"signed": scaled, "squared": scaled**2}.get(fault, np.abs(scaled))
    steps = np.abs(codes[:, None] - codes)
    of_categories = {"codes": steps, "matches": steps == 0}.get(fault, steps != 0)
    total = of_numbers.sum(axis=2) + of_categories.sum(axis=2)
    return total / {"sum": 1, "rows": len(X)}.get(fault, X.shape[1])


def _medoid(D: np.ndarray, members: np.ndarray) -> int:
    return members[D[np.ix_(members, members)].sum(axis=1).argmin()]


def _kmedoids(D: np.ndarray, medoids: np.ndarray) -> np.ndarray:
    return _rounds(D, medoids, n_rounds=len(D) ** 2)


def _rounds(D: np.ndarray, medoids: np.ndarray, n_rounds: int) -> np.ndarray:
    for _ in range(n_rounds):
        labels = D[:, medoids].argmin(axis=1)
        moved = np.array([_medoid(D, np.flatnonzero(labels == j)) for j in range(len(medoids))])
        if np.array_equal(moved, medoids):
            break
        medoids = moved
    return medoids


def _among(*places: int) -> np.ndarray:
    return np.abs(np.subtract.outer(places, places)).astype(float)


_GOWER_REMARKS = {
    "sum": "That is the sum over the attributes. Divide it by their number.",
    "rows": "The sum is divided by the number of rows. Divide it by the number of columns.",
    "unscaled": "Divide each number's difference by the range of its column.",
    "maximum": "The range is the maximum less the minimum.",
    "one range": "One range is used for all the numbers. Each column needs its own.",
    "signed": "Some differences are negative. Take their absolute values.",
    "squared": "Gower's distance does not square the differences.",
    "codes": "The categories' codes are subtracted. They are only names, so compare them with !=.",
    "matches": "A category should score 1 when the values differ, and 0 when they are equal.",
}
_SEVEN = _among(0, 1, 3, 20, 22, 25, 60)

EXERCISES: dict[str, Exercise] = {
    "lab_gower": Method(
        library=_gower,
        cases=[
            (np.array([[20.0, 0], [30, 2], [60, 2]]), 1),
            (np.array([[20.0, 5, 0, 1], [30, 1, 2, 1], [60, 2, 1, 0]]), 2),
            (np.array([[-1.0, 0, 9, 0], [0, 4, 7, 0], [3, 2, 8, 1], [1, 1, 4, 3]]), 3),
        ],
        mistakes={remark: partial(_faulty_gower, fault=fault) for fault, remark in _GOWER_REMARKS.items()},
    ),
    "lab_medoid": Method(
        library=_medoid,
        cases=[
            (_SEVEN, np.array([0, 1, 2])),
            (_SEVEN, np.array([3, 4, 5])),
            (_SEVEN, np.array([0, 1, 2, 3, 6])),
            (_among(9, 0, 4, 5), np.array([0, 1, 2])),
        ],
        mistakes={
            "That is a position within the cluster. Return the row's position in the whole table.": (
                lambda D, members: D[np.ix_(members, members)].sum(axis=1).argmin()
            ),
            "The distances to all the rows are added. Only the cluster's own members count.": (
                lambda D, members: members[D[members].sum(axis=1).argmin()]
            ),
            "That is the member with the highest total distance.": (
                lambda D, members: members[D[np.ix_(members, members)].sum(axis=1).argmax()]
            ),
            "The distances are squared. A medoid has the lowest sum of plain distances.": (
                lambda D, members: _medoid(D**2, members)
            ),
        },
    ),
    "lab_kmedoids": Method(
        library=_kmedoids,
        cases=[
            (_among(0, 1, 3, 20, 22, 25), np.array([0, 5])),
            (_among(0, 1, 3, 20, 22, 25), np.array([0, 1])),
            (_among(0, 1, 3, 20, 22, 25, 60, 64, 65), np.array([8, 0, 3])),
        ],
        mistakes={
            "Those are the first medoids. Return the last.": lambda D, medoids: medoids,
            "The loop ends after one round. Go on until nothing changes.": partial(_rounds, n_rounds=1),
            "Those are the labels. Return the medoids.": (
                lambda D, medoids: D[:, _kmedoids(D, medoids)].argmin(axis=1)
            ),
            "Keep the medoids in the order of their clusters, without sorting them.": (
                lambda D, medoids: np.sort(_kmedoids(D, medoids))
            ),
        },
    ),
    "lab_purity": evaluation.EXERCISES["purity"],
    "read_the_patients": Interpretation(
        "Both methods find a younger group with a higher peak heart rate and mostly normal scans, and an "
        "older group with a lower peak heart rate, in which exercise brings on angina and scans show "
        "defects. Most of the second group have heart disease. But about one patient in six is in the "
        "cluster of the other diagnosis, and we asked for two clusters, so this shows neither that there "
        "are two natural groups nor that the clusters could diagnose anybody."
    ),
}
