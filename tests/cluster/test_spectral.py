"""Spectral clustering against scikit-learn, and on graphs that fall apart."""

import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
from numpy.testing import assert_allclose
from scipy.linalg import subspace_angles
from sklearn.datasets import make_circles, make_moons
from sklearn.manifold import spectral_embedding
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph

from clusterlib import SpectralClustering, gower_distances, load_dataset


@pytest.mark.parametrize("n_rows", [300, 900])
def test_it_equals_scikit_learn_with_either_solver(n_rows):
    points, _ = make_moons(n_rows, noise=0.14, random_state=0)
    ours = SpectralClustering(3, metric="prototypes", scale=None, random_state=0).fit(points)
    chosen = kneighbors_graph(points, 10, include_self=True)
    embedding = spectral_embedding((chosen + chosen.T) / 2, n_components=3, drop_first=False, random_state=0)
    assert_allclose(subspace_angles(ours.embedding_, embedding), 0, atol=1e-5)
    theirs = sklearn.cluster.SpectralClustering(3, affinity="nearest_neighbors", random_state=0)
    assert adjusted_rand_score(ours.labels_, theirs.fit_predict(points)) > 0.97


def test_it_finds_rings_with_one_more_cluster_than_pieces():
    points, rings = make_circles(600, noise=0.03, factor=0.4, random_state=0)
    assert adjusted_rand_score(rings, SpectralClustering(2, random_state=0).fit_predict(points)) == 1
    three = SpectralClustering(3, random_state=0).fit(points)
    assert three.n_connected_components_ == 2
    assert (pd.Series(rings).groupby(three.labels_).nunique() == 1).all()


def test_spare_pieces_join_their_nearest():
    x = np.concatenate(
        [start + np.linspace(0, 1, size) for start, size in [(0, 40), (5, 12), (50, 30), (56, 11)]]
    )
    model = SpectralClustering(2, random_state=0).fit(x[:, None])
    assert model.n_connected_components_ == 4
    assert (model.labels_ == (x > 25)).all()


def test_equal_rows_stay_together_and_do_not_break_the_graph():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=2000)
    table = pd.DataFrame(truth[:, None] ^ (rng.random((2000, 7)) < 0.1)).astype(str)
    model = SpectralClustering(2, random_state=0).fit(table)
    assert (table.assign(label=model.labels_).groupby(list(range(7)))["label"].nunique() == 1).all()
    assert adjusted_rand_score(truth, model.labels_) > 0.95


def test_a_precomputed_matrix_gives_the_same_clusters():
    table = load_dataset("heart").features
    on_matrix = SpectralClustering(3, metric="precomputed", random_state=0).fit_predict(
        gower_distances(table)
    )
    assert (on_matrix == SpectralClustering(3, random_state=0).fit_predict(table)).all()


def test_rows_with_nothing_in_common_are_not_neighbours_but_a_blank_row_is_refused():
    table = pd.DataFrame({"x": [0, 1, 2, None, None], "y": [None, None, None, 5, 6]}, index=list("abcde"))
    assert SpectralClustering(2, random_state=0).fit_predict(table).tolist() == [0, 0, 0, 1, 1]
    with pytest.raises(ValueError, match="row 'f' has no distance"):
        SpectralClustering(2).fit(table.reindex(list("abcdef")))


@pytest.mark.parametrize(
    ("n_rows", "options", "message"),
    [
        (100_001, {}, "limit of 100,000 rows"),
        (1000, {"n_clusters": 201}, "limit of 200"),
        (50_000, {"n_neighbors": 500}, "lower n_neighbors"),
        (10, {"n_neighbors": 1}, "at least 2"),
    ],
)
def test_limits(n_rows, options, message):
    with pytest.raises(ValueError, match=message):
        SpectralClustering(**options).fit(np.arange(n_rows)[:, None])
