"""Lesson 6: evaluation."""

import numpy as np

from ... import metrics
from .._marking import Calculation, Exercise, Interpretation, Method, Question, Quiz


def _purity(truth: np.ndarray, labels: np.ndarray) -> float:
    return metrics.purity(truth, labels)


def _case(classes: str, labels: list[int]) -> tuple[np.ndarray, np.ndarray]:
    return np.array(list(classes)), np.array(labels)


_QUIZ = Quiz(
    [
        Question(
            "c",
            "Purity rises with k even for random clusters, so compare it only at equal k.",
            {
                "a": "One cluster for each row has a purity of 1. Is that better still?",
                "b": "Fewer is simpler, but the 30 clusters may be real.",
            },
        ),
        Question(
            "a",
            "Precision is 10/10 and recall is 10/300, so the F-score is only 0.06.",
            {
                "b": "Precision divides by the size of the cluster, and recall by that of the class.",
                "c": "Purity is precision. Recall asks about the other 290 documents.",
            },
        ),
        Question(
            "b",
            "Shuffling destroys associations, whether they come from groups or from a smooth trend.",
            {
                "a": "The single cloud beat its shuffled copy, and the four groups did not.",
                "c": "Both tables were clustered with the same k, so k was not tested.",
            },
        ),
        Question(
            "c",
            "A class need not be a cluster. Repayment may cut across the natural groups.",
            {
                "a": "The algorithm never sees the class, so even its best optimum need not match it.",
                "b": "An external score speaks about one set of classes only.",
            },
        ),
        Question(
            "a",
            "Cohesion and separation add up to the total sum of squares, which is fixed.",
            {
                "b": "A lower SSE is better cohesion. Look at the sum of the two for the four ages.",
                "c": "Look at the sum of the two for the four ages.",
            },
        ),
    ]
)

EXERCISES: dict[str, Exercise] = {
    "merged_clusters": Calculation(
        right=((250 + 290) / 900, 290 / 300),
        form="two numbers: the total purity, and the recall of the merged cluster",
        mistakes={
            "The second is the precision. Recall divides by the size of the class.": (540 / 900, 290 / 620),
            "Weight each cluster's purity by its size.": ((250 / 280 + 290 / 620) / 2, 290 / 300),
            "The first is the merged cluster's own purity. Bring in cluster 1.": (290 / 620, 290 / 300),
            "Sports is not the merged cluster's largest class.": (530 / 900, 280 / 300),
        },
    ),
    "purity": Method(
        library=_purity,
        cases=[
            _case("aaaaabbbbc", [0, 0, 0, 1, 1, 1, 2, 2, 2, 2]),
            _case("aaaaaabb", [0, 0, 1, 1, 2, 2, 2, 3]),
            _case("abcabc", [0, 0, 0, 0, 0, 0]),
            _case("aabbb", [7, 7, 7, 3, 3]),
        ],
        mistakes={
            "That is the number of rows. Divide it by the size of the table.": lambda truth, labels: (
                _purity(truth, labels) * len(truth)
            ),
            "Every cluster has counted the same. Weight each by its size.": lambda truth, labels: (
                metrics.cluster_scores(truth, labels)["purity"].mean()
            ),
            "That takes the largest cluster of each class. Take the largest class of each cluster.": (
                lambda truth, labels: _purity(labels, truth)
            ),
            "That pairs clusters with classes one to one. Two clusters may claim the same class.": (
                metrics.matched_accuracy
            ),
        },
        edge_cases={3: "The clusters are numbered 3 and 7 here. Loop over np.unique(labels)."},
    ),
    "silhouette_by_hand": Calculation(
        right=(18 - 4) / 18,
        form="one number, from -1 to 1",
        mistakes={
            "For a, leave the row itself out of the mean.": (18 - 2) / 18,
            "b is the mean distance to the other cluster, and not to its nearest row.": (16 - 4) / 16,
            "That is the person aged 20. The one aged 24 is nearer to the other cluster.": (22 - 4) / 22,
            "The sign is wrong: it is b - a.": (4 - 18) / 18,
            "Divide by the larger of a and b, and not by their sum.": (18 - 4) / (18 + 4),
        },
    ),
    "cheating_hit_rate": Calculation(
        right=1,
        form="one number, from 0 to 1",
        mistakes={
            "Two of the five offers are hits, but the hit rate divides by the held-out titles.": 2 / 5,
            "Each cluster's sales now include its one customer's held-out titles. What is offered?": 0,
        },
    ),
    "chest_pain_baseline": Calculation(
        right=((105 + 41 + 68 + 16) / 303, 105 / 139),
        form="two numbers: the total purity, and the recall of the group without chest pain",
        mistakes={
            "The second is the precision. Recall divides by the size of the class.": (230 / 303, 105 / 144),
            "For purity, pass the diagnosis first and the groups second.": (173 / 303, 105 / 139),
        },
        afterwards="One column reaches 0.76, against 0.83 for k-prototypes, though it has four groups.",
    ),
    "two_types_of_patient": Interpretation(
        "Stability shows that the split is repeatable, and beating the shuffled table shows that the "
        "columns are associated. A single stretched cloud passes both tests, so neither shows distinct "
        "types. With low silhouettes and no gap on the map, a fair claim is that the patients can be "
        "usefully divided into those with better and worse test results."
    ),
    "evaluation_quiz": _QUIZ,
}
