import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans

from clusterlib.paper import textbook


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_kmeans_agrees_with_scikit_learn(seed, k):
    X = np.random.default_rng(seed).normal(size=(60, 3))
    ours, theirs = textbook.kmeans(X, X[:k]), KMeans(k, init=X[:k], n_init=1, tol=0).fit(X)
    assert ours.labels.tolist() == theirs.labels_.tolist()
    assert ours.cost == pytest.approx(theirs.inertia_)
    assert ours.n_iter == theirs.n_iter_


def test_kprototypes_by_hand():
    X = [[0, 0], [1, 0], [2, 1], [10, 1], [12, 2]]
    run = textbook.kprototypes(X, [X[0], X[4]], n_numeric=1, gamma=3)
    assert run.centres.tolist() == [[1, 0], [11, 1]]  # levels 1 and 2 tie, and the first wins
    assert (run.cost, run.n_iter) == (2 + 3 + 2 + 3, 2)


def test_a_tie_goes_to_the_first_centre_even_after_rounding():
    assert (0.2 - 0.1) ** 2 > (0.2 - 0.3) ** 2
    assert textbook.kmeans([[0.1], [0.2], [0.3]], [[0.1], [0.3]], max_iter=1).labels.tolist() == [0, 0, 1]


def test_empty_clusters_move_to_the_costliest_rows_in_order():
    centres = np.array([[0.0], [100], [200]])
    run = textbook.kmeans([[0], [1], [5], [20]], centres, max_iter=1)
    assert (run.centres.ravel().tolist(), run.labels.tolist(), run.n_iter) == ([0, 20, 5], [0, 0, 2, 1], 1)
    assert centres.ravel().tolist() == [0, 100, 200]


def test_plusplus_draws_in_proportion_to_cost():
    random = np.random.default_rng(0)
    starts = np.array(
        [textbook.kmeans_plusplus([[0], [1], [3]], 2, random_state=random) for _ in range(1500)]
    )
    after_zero = starts[starts[:, 0, 0] == 0, 1, 0]
    assert len(after_zero) == pytest.approx(500, abs=60)
    assert (after_zero == 3).mean() == pytest.approx(9 / (1 + 9), abs=0.04)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: textbook.kmeans([[1], [1], [2]], [[1], [2], [3]]), "3 clusters .* only 2 rows"),
        (lambda: textbook.kmeans_plusplus([[1], [1], [2]], 3), "3 clusters .* only 2 rows"),
        (lambda: textbook.kmeans([1, 2], [[1]]), "shape"),
        (lambda: textbook.kmeans([[1], [np.nan]], [[1]]), "NaN"),
        (lambda: textbook.kmeans([[1, 2]], [[1]]), "centres have 1 columns, but X has 2"),
        (lambda: textbook.kmeans([[1]], [[1]], max_iter=0), "max_iter"),
        (lambda: textbook.kprototypes([[1, 0.5]], [[1, 0]], n_numeric=1), "category codes"),
        (lambda: textbook.kprototypes([[1, 0]], [[1, 0]], n_numeric=3), "n_numeric"),
        (lambda: textbook.kprototypes([[1, 0]], [[1, 0]], n_numeric=1, gamma=-1), "gamma"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
