import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import pairwise_distances

from clusterlib.distances import pairwise


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("euclidean", 5),
        ("sqeuclidean", 25),
        ("manhattan", 7),
        ("chebyshev", 4),
        ("cosine", 1),
        ("matching", 1),
    ],
)
def test_by_hand(metric, expected):
    assert_allclose(pairwise([[3, 0]], [[0, 4]], metric=metric), [[expected]])


@pytest.mark.parametrize(
    "metric", ["euclidean", "sqeuclidean", "manhattan", "chebyshev", "cosine", "minkowski"]
)
def test_agrees_with_scikit_learn(metric):
    X, Y = np.split(np.random.default_rng(0).normal(size=(30, 4)), [12])
    options = {"p": 3} if metric == "minkowski" else {}
    assert_allclose(pairwise(X, Y, metric=metric, **options), pairwise_distances(X, Y, metric, **options))
    square = pairwise(X, metric=metric, **options)
    assert_array_equal(square, square.T)
    assert_array_equal(square, pairwise(X, X, metric=metric, **options))


def test_minkowski_approaches_chebyshev_without_overflow():
    for p in (500, np.inf):
        assert_allclose(pairwise([[0, 0]], [[3e5, 4e5], [0, 0]], metric="minkowski", p=p), [[4e5, 0]])


def test_large_offsets_and_small_integers_lose_nothing():
    assert pairwise([[1.7e9], [1.7e9 + 1]], metric="euclidean")[0, 1] == 1
    assert pairwise(np.array([[0], [200]], np.uint8), metric="manhattan")[0, 1] == 200


def test_cosine_of_a_row_of_zeros():
    assert_allclose(pairwise([[0, 0]], [[0, 0], [1, 2]], metric="cosine"), [[0, 1]])


@pytest.mark.parametrize("dtype", [int, bool, float])
def test_matching_counts_shared_absences_and_jaccard_does_not(dtype):
    rows = np.array([[1, 1, 0, 0, 0], [1, 0, 1, 0, 0], [0] * 5, [0] * 5], dtype)
    assert_allclose(pairwise(rows, metric="matching")[0], [0, 0.4, 0.4, 0.4])
    assert_allclose(pairwise(rows, metric="jaccard")[[0, 2]], [[0, 2 / 3, 1, 1], [1, 1, 0, 0]])


def test_matching_takes_text_by_column_name():
    X = pd.DataFrame({"a": ["u"], "b": ["v"]})
    assert_allclose(
        pairwise(X, pd.DataFrame({"b": ["v", "v"], "a": ["u", "w"]}), metric="matching"), [[0, 0.5]]
    )


@pytest.mark.parametrize(
    ("tables", "options", "message"),
    [
        (([[1]],), {"metric": "hamming"}, "metric must be one of"),
        (([[1]],), {"metric": "minkowski", "p": 0}, "p must be"),
        (([[1]],), {"metric": "euclidean", "p": 1}, "minkowski"),
        (([[1, "a"]],), {"metric": "euclidean"}, "column 1 holds categories.*gower_distances"),
        (([[1], [None]],), {"metric": "manhattan"}, "column 0 has missing values"),
        (([[2]],), {"metric": "jaccard"}, "column 0 holds 2"),
        (([[1]], [[1, 2]]), {"metric": "cosine"}, "X has 1 columns and Y has 2"),
        ((np.zeros((30_001, 1)),), {"metric": "euclidean"}, "30,000 rows.*sample"),
    ],
)
def test_refusals(tables, options, message):
    with pytest.raises(ValueError, match=message):
        pairwise(*tables, **options)
