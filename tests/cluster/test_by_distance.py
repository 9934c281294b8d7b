import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

from clusterlib import DBSCAN, AgglomerativeClustering, KMedoids, KPrototypes, gower_distances
from clusterlib.cluster import _density, _pam
from clusterlib.metrics import matched_accuracy

M = pd.DataFrame({"c": ["a", "a", "b", "b"], "x": [0, 1, 10, 11]})
MODELS = [KMedoids(2), AgglomerativeClustering(2), DBSCAN(0.1, min_samples=2)]


def mixed(n):
    rng = np.random.default_rng(0)
    return pd.DataFrame({"x": rng.normal(size=n), "y": rng.random(n), "c": rng.choice(list("abc"), n)})


@pytest.mark.parametrize("metric", ["gower", "prototypes"])
@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_finds_the_two_pairs_and_survives_clone_and_pickle(model, metric):
    for table in (
        M,
        M.to_numpy(object).tolist(),
        M.assign(x=M.x * 1000 + 1.7e9),
        M.assign(x=[0, None, 10, 11]),
    ):
        fitted = pickle.loads(pickle.dumps(clone(model).set_params(metric=metric).fit(table)))
        assert fitted.labels_.tolist() == [0, 0, 1, 1]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_scikit_learn_conventions(model, checks_that_do_not_apply):
    reason = "its table has two rows without a value in common, which are refused"
    check_estimator(
        model, expected_failed_checks={"check_estimators_pickle": reason} | checks_that_do_not_apply
    )


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_refusals(model):
    on_all_rows = {"sample_size": 30_001} if isinstance(model, KMedoids) else {}
    with pytest.raises(ValueError, match=r"limit of 30,000 rows.*(KPrototypes|lower sample_size)"):
        clone(model).set_params(**on_all_rows).fit(np.zeros((30_001, 1)))
    gaps = pd.DataFrame({"c": ["a", None, "b"], "x": [1, 2, None]}, index=["ann", "bo", "cy"])
    with pytest.raises(ValueError, match="rows 'bo' and 'cy' have no distance"):
        clone(model).fit(gaps)
    with pytest.raises(ValueError, match="gamma belong to"):
        clone(model).set_params(gamma=3).fit(M)


@pytest.mark.parametrize("Model", [KMedoids, AgglomerativeClustering])
def test_too_few_distinct_rows(Model):
    rows = [["a"], ["b"], ["c"]] * 20
    assert np.bincount(Model(3).fit_predict(rows)).tolist() == [20, 20, 20]
    with pytest.raises(ValueError, match=r"n_clusters=4.*only 3"):
        Model(4).fit(rows)
    with pytest.raises(ValueError, match=r"n_clusters=5.*4 rows"):
        Model(5).fit(M)


@given(arrays(int, (9, 2), elements=st.integers(0, 3), fill=st.nothing()), st.integers(1, 4), st.booleans())
def test_no_swap_improves_the_medoids_and_predict_repeats_the_labels(rows, k, in_blocks):
    k = min(k, len(np.unique(rows, axis=0)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_pam, "SWAP_CELLS", 20 if in_blocks else 1000)
        model = KMedoids(k).fit(rows)
    distances, medoids = gower_distances(rows), model.medoid_indices_
    assert model.inertia_ == pytest.approx(distances[medoids[model.labels_], range(9)].sum())
    swaps = [[*kept, new] for kept in combinations(medoids, k - 1) for new in range(9)]
    assert min(distances[swap].min(axis=0).sum() for swap in swaps) == pytest.approx(model.inertia_)
    assert_array_equal(model.predict(rows), model.labels_)
    assert_array_equal(model.labels_[medoids], range(k))
    assert_array_equal(model.cluster_centers_, rows[medoids])
    assert (np.diff(np.bincount(model.labels_)) <= 0).all()


def test_medoids_predict_new_rows():
    model = KMedoids(2).fit(M)
    assert model.predict(pd.DataFrame({"x": [10, 0, None], "c": ["new", None, "b"]})).tolist() == [1, 0, 1]
    with pytest.raises(ValueError, match="column 'x'"):
        model.predict(M[["c"]])
    with pytest.raises(ValueError, match="row 0 has no distance"):
        model.predict([[None, None]])


def test_the_prototypes_distance_is_the_cost_of_k_prototypes():
    table, options = mixed(12), {"scale": "zscore", "feature_weights": {"y": 3, "c": 0.5}}
    costs = KPrototypes(12, init=table, refine=False, **options).fit(table).transform(table)
    model = AgglomerativeClustering(metric="prototypes", **options).fit(table)
    assert_allclose(model.linkage_matrix_, linkage(squareform(costs, checks=False), "average"))


def test_linkage_over_several_blocks():
    rows = np.random.default_rng(0).random((1000, 2))
    expected = linkage(pdist(rows / np.ptp(rows, axis=0), "cityblock") / 2, "average")
    assert_allclose(AgglomerativeClustering().fit(rows).linkage_matrix_, expected)


def test_tied_merges_still_give_the_clusters_asked_for():
    for k in range(1, 7):
        assert len(set(AgglomerativeClustering(k).fit_predict([[name] for name in "abcdef"]))) == k


def test_dbscan_equals_scikit_learn_on_the_matrix():
    table = pd.concat([mixed(800), mixed(800)[:100]])
    model = DBSCAN(0.025).fit(table)
    expected = sklearn.cluster.DBSCAN(0.025, metric="precomputed").fit(gower_distances(table))
    assert matched_accuracy(expected.labels_, model.labels_) == 1
    assert_array_equal(model.labels_ == -1, expected.labels_ == -1)
    assert_array_equal(model.core_sample_indices_, expected.core_sample_indices_)
    sizes = np.bincount(model.labels_ + 1)
    assert sizes[0] > 0 and len(sizes) > 3 and (np.diff(sizes[1:]) <= 0).all()


def test_dbscan_at_the_extremes(monkeypatch):
    assert DBSCAN(0.01).fit_predict(M).tolist() == [-1] * 4
    assert DBSCAN(0, min_samples=2).fit_predict([["a"], ["b"], ["a"]]).tolist() == [0, -1, 0]
    monkeypatch.setattr(_density, "MAX_NEIGHBOUR_PAIRS", 10)
    with pytest.raises(ValueError, match="lower eps"):
        DBSCAN(1).fit(M)
