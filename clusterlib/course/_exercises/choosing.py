"""Lesson 7: choosing an algorithm."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.metrics import adjusted_rand_score, rand_score
from sklearn.metrics.cluster import pair_confusion_matrix

from .._marking import Calculation, Choices, Exercise, Interpretation, Method, Question, Quiz


def _adjusted_rand(truth: list, labels: list) -> float:
    return adjusted_rand_score(truth, labels)  # what `metrics.compare` shows


def _ari(truth: list, labels: list, times: int = 1, own: int = 0, maximum: Callable = np.mean) -> float:
    """With each pair of rows counted `times`, and `own` pairs of each row with itself."""
    pairs = times * pair_confusion_matrix(truth, labels) / 2
    pairs[1, 1] += own * len(truth)
    joined = [pairs[1].sum(), pairs[:, 1].sum()]
    expected = np.prod(joined) / pairs.sum()
    return (pairs[1, 1] - expected) / (maximum(joined) - expected)


_QUIZ = Quiz(
    [
        Question(
            "b",
            "The ARI subtracts what random clusters would score.",
            {
                "a": "Random clusters get many pairs right by luck, and they score 0.",
                "c": "The table may have clear groups that differ from these classes.",
            },
        ),
        Question(
            "c",
            "The two costs add up different distances. Score both results with one measure.",
            {
                "a": "One adds squared distances, and the other Gower's distances.",
                "b": (
                    "The root of a sum of squares is not a sum of distances, and the distances differ too."
                ),
            },
        ),
        Question(
            "a",
            "The best of many tries fits the quirks of that table, and the next table has others.",
            {
                "b": "The ARI depends on the table even more than on the method.",
                "c": "In our contest, the winner changed from table to table.",
            },
        ),
        Question(
            "b",
            "Agreement is evidence about these columns, which all three methods were given.",
            {
                "a": "Several methods agreed on dividing the small penguins by sex, and not by species.",
                "c": "Disagreement leaves the other clusters in doubt. It does not refute them.",
            },
        ),
    ]
)

EXERCISES: dict[str, Exercise] = {
    "ari_by_hand": Calculation(
        right=(2 - 1.2) / (4.5 - 1.2),
        form="one number",
        mistakes={
            "That is the plain Rand index, with nothing taken off for chance.": 10 / 15,
            "Subtract the expected count from the top and the bottom.": 2 / 4.5,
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
            "The maximum count is the mean of the two counts, and not the larger.": partial(
                _ari, maximum=max
            ),
            "The maximum count is the mean of the two counts, and not the smaller.": partial(
                _ari, maximum=min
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
    "ward_on_measurements": Calculation(
        right=0.631139,
        form="one number",
        mistakes={
            "That is the accuracy. Use adjusted_rand_score.": 273 / 333,
            "That is the score on all six columns. Drop sex and island.": 0.542704,
            'That is average linkage, the default. Pass linkage="ward".': 0.643956,
            "The year is still in your table. Start from birds.": 0.552358,
        },
        afterwards="The gain is small. Males are larger than females, so sex is still in the measurements.",
    ),
    "always_kamila": Interpretation(
        "KAMILA won on one table, and other methods beat it on the zoo and on the ring. We also knew that "
        "it had won only because we had the species: the silhouette preferred another method. It is a "
        "good one to try, beside one or two that make other assumptions."
    ),
    "choosing_quiz": _QUIZ,
}
