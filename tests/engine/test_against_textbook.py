"""From the same centres, the engine and the textbook code take the same steps."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import cluster

from clusterlib import KMeans, KPrototypes, load_dataset
from clusterlib._core import product, rows
from clusterlib.paper import textbook


def agree(numbers, codes, start, gamma, max_iter=300):
    p = numbers.shape[1]
    table = pd.DataFrame(np.hstack([numbers, codes]))
    types = dict.fromkeys(table.columns[p:], "nominal")
    one_hot = np.hstack(
        [numbers, *[(line[:, None] == np.unique(line)) * np.sqrt(gamma / 2) for line in codes.T]]
    )
    plain = table.to_numpy()
    for Model, run in [
        (KMeans, lambda: textbook.kmeans(one_hot, one_hot[start], max_iter=max_iter)),
        (
            KPrototypes,
            lambda: textbook.kprototypes(plain, plain[start], n_numeric=p, gamma=gamma, max_iter=max_iter),
        ),
    ]:
        model = Model(
            len(start),
            types=types,
            scale=None,
            gamma=gamma,
            init=table.iloc[start],
            refine=False,
            max_iter=max_iter,
        )
        if len(table.drop_duplicates()) < len(start):
            with pytest.raises(ValueError, match=f"only {len(table.drop_duplicates())} distinct"):
                model.fit(table)
            continue
        expected = run()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore" if max_iter < 300 else "error")
            model.fit(table)
        np.testing.assert_array_equal(model.labels_, expected.labels)
        np.testing.assert_array_equal(model.predict(table), expected.labels)
        assert model.n_iter_ == expected.n_iter
        assert model.inertia_ == pytest.approx(expected.cost, rel=1e-6, abs=1e-12)
        assert model.runs_.cost[0] == pytest.approx(expected.cost, rel=1e-6, abs=1e-12)


@settings(max_examples=200)
@given(
    seed=st.integers(0, 10**6),
    n=st.sampled_from([8, 30, 200, 1500]),
    shape=st.sampled_from([(0, 1), (0, 5), (1, 0), (3, 0), (1, 1), (2, 4)]),
    k=st.integers(1, 7),
    levels=st.sampled_from([2, 4, 90]),
    kind=st.sampled_from(["smooth", "ties", "outlier", "far apart"]),
    gamma=st.sampled_from([0.3, 2.0, 50.0]),
    max_iter=st.sampled_from([1, 3, 300, 300, 300]),
)
def test_random_tables(seed, n, shape, k, levels, kind, gamma, max_iter):
    rng = np.random.default_rng(seed)
    numbers = rng.integers(4, size=(n, shape[0])) * 1.0 if kind == "ties" else rng.normal(size=(n, shape[0]))
    if kind == "outlier":
        numbers[0] = 1e7
    if kind == "far apart":
        numbers[::2] += 1e5
    # Starts may repeat, which empties a cluster.
    agree(numbers, rng.integers(levels, size=(n, shape[1])), rng.integers(n, size=k), gamma, max_iter)


PAIRS = np.array([0, 1, 10, 11.0])


@pytest.mark.parametrize(
    ("values", "k", "gamma"),
    [
        (1.7e9 + np.array([0, 1, 10, 11, 20, 21]), 3, 1),
        (np.append(PAIRS, 1e9), 3, 1),
        (np.append(PAIRS, PAIRS + 1e6), 4, 1),
        (np.append(PAIRS, PAIRS + 1e10), 4, 1),
        (PAIRS, 2, 1e9),
        (np.array([0, 1, 2, 3, 4, 1000.0]), 4, 1),
        (PAIRS * 1e-30, 2, 1),
        (PAIRS * 1e30, 2, 1),
    ],
)
def test_tables_that_break_float32(values, k, gamma):
    rng = np.random.default_rng(0)
    for _ in range(8):
        agree(values[:, None], np.zeros((len(values), 1), int), rng.integers(len(values), size=k), gamma)


@pytest.mark.parametrize(
    ("name", "k"), [("voting", 2), ("voting", 5), ("mushroom", 4), ("credit", 6), ("bank", 3)]
)
def test_real_tables(name, k):
    table = load_dataset(name).features
    numbers = table.select_dtypes("number")
    numbers = ((numbers - numbers.min()) / (numbers.max() - numbers.min())).to_numpy(float)
    codes = (
        table.select_dtypes(exclude="number")
        .astype(str)
        .apply(lambda column: pd.factorize(column, sort=True)[0])
    )
    rng = np.random.default_rng(1)
    for _ in range(2):
        agree(numbers, codes.to_numpy(), rng.choice(len(table), k), 0.5)


def test_more_clusters_than_a_byte_counts():
    rng = np.random.default_rng(0)
    agree(rng.normal(size=(900, 2)), rng.integers(3, size=(900, 2)), np.arange(300), 1.0)


def test_a_table_too_large_to_keep_dense(monkeypatch):
    monkeypatch.setattr(rows, "KEPT_CELLS", 0)
    monkeypatch.setattr(product, "MOST_ROWS", 100)
    rng = np.random.default_rng(0)
    agree(rng.normal(size=(3000, 2)), rng.integers([3, 200], size=(3000, 2)), np.arange(5), 1.0)


def test_numbers_alone_equal_scikit_learn():
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(2000, 4)), rng.uniform(0.1, 3, 2000)
    ours = KMeans(5, init=X[:5], scale=None, refine=False).fit(X, sample_weight=weights)
    theirs = cluster.KMeans(5, init=X[:5], tol=0).fit(X, sample_weight=weights)
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)
    np.testing.assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-12)
    np.testing.assert_allclose(ours.transform(X), theirs.transform(X) ** 2, atol=1e-9)
