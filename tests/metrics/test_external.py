from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.metrics import mutual_info_score

from clusterlib.metrics import cluster_scores, contingency_table, entropy, matched_accuracy, purity

COUNTS = np.array([[250, 20, 10], [20, 180, 80], [30, 100, 210]])
TOPICS = ["Science", "Sports", "Politics"]
TRUTH, LABELS = np.repeat(TOPICS * 3, COUNTS.ravel()), np.repeat([1, 2, 3], COUNTS.sum(axis=1))


def test_the_lectures_example():
    assert (contingency_table(TRUTH, LABELS)[TOPICS] == COUNTS).all(axis=None)
    assert entropy(TRUTH, LABELS) == pytest.approx(1.0313, abs=5e-5)
    assert purity(TRUTH, LABELS) == pytest.approx(0.7111, abs=5e-5)
    scores = cluster_scores(TRUTH, LABELS)
    assert scores.majority.tolist() == TOPICS
    assert scores["size"].tolist() == [280, 280, 340]
    assert_allclose(scores.entropy, [0.5896, 1.1981, 1.2577], atol=5e-5)
    assert scores.loc[1, ["precision", "recall", "f_score"]].tolist() == pytest.approx(
        [0.89, 0.83, 0.86], abs=5e-3
    )


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=25))
def test_against_brute_force_and_scikit_learn(pairs):
    truth, labels = np.array(pairs).T
    best = max(np.mean(np.array(order)[labels] == truth) for order in permutations(range(4)))
    assert matched_accuracy(truth, [f"cluster {3 - label}" for label in labels]) == pytest.approx(best)
    assert best <= purity(truth, labels) + 1e-12
    left = mutual_info_score(truth, truth) - mutual_info_score(truth, labels)
    assert entropy(truth, labels) == pytest.approx(left / np.log(2), abs=1e-12)


def test_labels_of_any_kind():
    assert matched_accuracy([1, "1", 2.5, 2.5], pd.Categorical(list("abcc"), list("zcba"))) == 1
    assert contingency_table([True, False], pd.Categorical(["b", "a"], list("zba"))).index.tolist() == [
        "b",
        "a",
    ]
    assert purity(pd.DataFrame({"class": ["a", "b"]}), pd.array([0, 0], "Int64")) == 0.5


def test_noise_is_one_more_group():
    assert purity(list("aabc"), [0, 0, -1, -1]) == 0.75
    assert cluster_scores(list("aabc"), [0, 0, -1, -1]).index.tolist() == [-1, 0]


def test_a_shuffled_index_warns():
    truth = pd.Series(list("aab"))
    with pytest.warns(UserWarning, match="by position"):
        assert matched_accuracy(truth, truth[::-1]) == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("truth", "labels", "message"),
    [
        ([1, 2], [1], "1 values for 2 rows"),
        ([], [], "truth is empty"),
        (["a", None], [0, 1], "truth is missing in 1 rows, first at position 1"),
        ([0, 1], [[0, 1], [1, 0]], "one value for each row"),
        (range(10_001), range(10_001), "past the limit"),
    ],
)
def test_refusals(truth, labels, message):
    with pytest.raises(ValueError, match=message):
        purity(truth, labels)
