"""Lesson 7: choosing an algorithm."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.metrics import adjusted_rand_score, rand_score
from sklearn.metrics.cluster import pair_confusion_matrix

from .._marking import Calculation, Choices, Exercise, Method


def _adjusted_rand(truth: list, labels: list) -> float:
    return adjusted_rand_score(truth, labels)  # what `metrics.compare` shows


def _ari(truth: list, labels: list, times: int = 1, own: int = 0, highest: Callable = np.mean) -> float:
    """With each pair of rows counted `times`, and `own` pairs of each row with itself."""
    pairs = times * pair_confusion_matrix(truth, labels) / 2
    pairs[1, 1] += own * len(truth)
    joined = [pairs[1].sum(), pairs[:, 1].sum()]
    chance = np.prod(joined) / pairs.sum()
    return (pairs[1, 1] - chance) / (highest(joined) - chance)


EXERCISES: dict[str, Exercise] = {
    "ari_by_hand": Calculation(
        right=(2 - 1.2) / (4.5 - 1.2),
        form="one number",
        mistakes={
            "That is the share of pairs on which the two agree, with nothing taken off for chance.": 10 / 15,
            "Take chance off the top and the bottom, and use the mean of the two counts as the highest.": 2
            / 4.5,
            "Take the count expected by chance off the bottom too.": (2 - 1.2) / 4.5,
        },
    ),
    "adjusted_rand": Method(
        library=_adjusted_rand,
        cases=[
            (list("aaabbb"), [0, 0, 1, 1, 1, 1]),
            (list("aabb"), [1, 1, 0, 0]),
            (list("aabb"), [0, 1, 0, 1]),
            (list("aaabbbcc"), [0, 0, 1, 1, 2, 2, 3, 3]),
        ],
        mistakes={
            "That is the plain Rand index. Take off what chance would give.": rand_score,
            "Each row has been paired with itself. Take only pairs of different rows.": partial(_ari, own=1),
            "Each row has been paired with itself, and each pair taken twice.": partial(_ari, times=2, own=1),
            "The highest count is the mean of the two counts, and not the larger.": partial(
                _ari, highest=max
            ),
            "The highest count is the mean of the two counts, and not the smaller.": partial(
                _ari, highest=min
            ),
        },
    ),
    "choose_a_method": Choices(
        options=["k-prototypes", "k-medoids", "average linkage", "DBSCAN"],
        questions={
            "customers": ("k-prototypes", "how many pairs do two million rows make? One method needs none."),
            "patients": ("k-medoids", "which method makes a real row the centre of each cluster?"),
            "addresses": ("DBSCAN", "which method follows any shape, and can leave a row out?"),
            "plants": ("average linkage", "which method gives groups within groups?"),
        },
    ),
}
