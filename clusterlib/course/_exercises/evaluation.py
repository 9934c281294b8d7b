"""Lesson 6: evaluation."""

import numpy as np

from ... import metrics
from .._marking import Calculation, Exercise, Method


def _purity(truth: np.ndarray, labels: np.ndarray) -> float:
    return metrics.purity(truth, labels)


def _case(classes: str, labels: list[int]) -> tuple[np.ndarray, np.ndarray]:
    return np.array(list(classes)), np.array(labels)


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
    ),
    "silhouette_by_hand": Calculation(
        right=(18 - 4) / 18,
        form="one number, from -1 to 1",
        mistakes={
            "For a, leave the row itself out of the mean.": (18 - 2) / 18,
            "b is the mean distance to the other cluster, and not to its nearest row.": (16 - 4) / 16,
            "That is the shopper aged 20. The one aged 24 is nearer to the other cluster.": (22 - 4) / 22,
            "The sign is wrong: it is b - a.": (4 - 18) / 18,
            "Divide by the larger of a and b, and not by their sum.": (18 - 4) / (18 + 4),
        },
    ),
    "cheating_hit_rate": Calculation(
        right=1,
        form="one number, from 0 to 1",
        mistakes={
            "Two of the five offers are hits, but the hit rate divides by the held-out titles.": 2 / 5,
            "Each cluster's sales now include its one shopper's held-out titles. What gets offered?": 0,
        },
    ),
}
