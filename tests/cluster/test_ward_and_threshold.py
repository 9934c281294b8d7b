"""Ward's linkage, and cutting the tree at a height."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
from numpy.testing import assert_allclose
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

from clusterlib import AgglomerativeClustering, gower_distances


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    return pd.DataFrame({"x": rng.normal(size=80), "y": rng.random(80), "c": rng.choice(list("abc"), 80)})


def test_ward_on_the_prototypes_cost_is_ward_on_1_of_k_columns(table):
    model = AgglomerativeClustering(3, linkage="ward", metric="prototypes", scale=None, gamma=2).fit(table)
    assert_allclose(model.linkage_matrix_, linkage(pd.get_dummies(table).to_numpy(float), "ward"))


def test_ward_takes_the_root_of_gower_but_a_matrix_as_it_is(table):
    table.loc[::7, "x"] = np.nan
    distances = gower_distances(table)
    on_table = AgglomerativeClustering(linkage="ward").fit(table)
    on_matrix = AgglomerativeClustering(linkage="ward", metric="precomputed").fit(distances)
    assert_allclose(on_table.linkage_matrix_, linkage(squareform(distances) ** 0.5, "ward"))
    assert_allclose(on_matrix.linkage_matrix_, linkage(squareform(distances), "ward"))
    assert_allclose(distances, gower_distances(table))


@pytest.mark.parametrize("method", ["single", "complete", "average"])
def test_a_threshold_cuts_where_scikit_learn_does(table, method):
    distances = gower_distances(table)
    options = {"linkage": method, "metric": "precomputed"}
    a_merge = linkage(squareform(distances), method)[-6, 2]
    for threshold in (0, 0.05, a_merge, 2):
        ours = AgglomerativeClustering(None, distance_threshold=threshold, **options).fit(distances)
        theirs = sklearn.cluster.AgglomerativeClustering(None, distance_threshold=threshold, **options)
        assert adjusted_rand_score(ours.labels_, theirs.fit_predict(distances)) == 1
        assert ours.n_clusters_ == theirs.n_clusters_
        assert (np.diff(np.bincount(ours.labels_)) <= 0).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"distance_threshold": 0.1}, "pass n_clusters=None"),
        ({"n_clusters": None}, "exactly one"),
        ({"n_clusters": None, "distance_threshold": -1}, "distance_threshold must be"),
        ({"linkage": "centroid"}, "linkage must be one of.*'ward'"),
    ],
)
def test_bad_options(table, options, message):
    with pytest.raises(ValueError, match=message):
        AgglomerativeClustering(**options).fit(table)


def test_a_model_pickled_without_a_threshold_still_works(table):
    model = AgglomerativeClustering(3).fit(table)
    del model.distance_threshold
    opened = pickle.loads(pickle.dumps(model))
    assert repr(opened) == "AgglomerativeClustering(n_clusters=3)"
    assert opened.n_clusters_ == 3
    assert (clone(opened).fit_predict(table) == model.labels_).all()


def test_ward_puts_rows_with_nothing_in_common_at_the_mean_distance():
    table = pd.DataFrame({"x": [0, 1, 4, None], "y": [None, 0, 1, 2]})
    distances = squareform(gower_distances(table), checks=False)
    filled = np.nan_to_num(distances, nan=np.nanmean(distances))
    model = AgglomerativeClustering(linkage="ward")
    assert_allclose(model.fit(table).linkage_matrix_, linkage(filled**0.5, "ward"))
    with pytest.raises(ValueError, match="row 4 has no distance to any other"):
        model.fit(table.reindex(range(5)))
