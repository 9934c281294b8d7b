import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score, silhouette_score

import clusterlib as cl
from clusterlib import metrics
from clusterlib.cluster import _medoids

TABLE = cl.load_dataset("credit").features.head(150)
DISTANCES = cl.gower_distances(TABLE)


@pytest.mark.parametrize("model", [cl.KMedoids(3), cl.AgglomerativeClustering(3), cl.DBSCAN(0.12)], ids=repr)
def test_a_matrix_gives_what_its_table_gives(model):
    from_table = model.fit_predict(TABLE)
    assert model.set_params(metric="precomputed").fit_predict(DISTANCES).tolist() == from_table.tolist()


def test_the_silhouette_of_a_matrix_is_scikit_learns():
    labels = np.arange(len(TABLE)) % 3
    expected = silhouette_score(DISTANCES, labels, metric="precomputed")
    assert metrics.silhouette(DISTANCES, labels, metric="precomputed") == pytest.approx(expected)
    sampled = metrics.silhouette(DISTANCES, labels, metric="precomputed", sample_size=40)
    assert sampled == pytest.approx(metrics.silhouette(TABLE, labels, sample_size=40))


@pytest.mark.parametrize("distances", [DISTANCES, squareform(DISTANCES)], ids=["square", "condensed"])
def test_models_are_scored_by_the_distances_that_they_are_given(distances):
    on_table = cl.AgglomerativeClustering(3, linkage="complete")
    on_distances = cl.AgglomerativeClustering(3, linkage="complete", metric="precomputed")
    expected = metrics.sweep(on_table, TABLE, n_clusters=[2, 3])
    swept = metrics.sweep(on_distances, distances, n_clusters=[2, 3])
    assert swept["silhouette"].tolist() == pytest.approx(expected["silhouette"].tolist())
    assert swept[["cohesion", "separation", "bits_saved"]].isna().all(axis=None)
    assert metrics.compare([on_distances], distances)["silhouette"].item() == swept["silhouette"][1]


def test_a_bootstrap_of_distances_draws_their_rows_and_columns_alike():
    line = np.random.default_rng(0).normal(size=(60, 1))
    expected = metrics.stability(cl.KMedoids(3, n_init=1, metric="prototypes"), line, n_resamples=3)
    squares = squareform((line - line.T) ** 2)
    found = metrics.stability(cl.KMedoids(3, n_init=1, metric="precomputed"), squares, n_resamples=3)
    assert found.tolist() == pytest.approx(expected.tolist())
    assert found.min() < 1


def test_a_sweep_of_sparse_distances_does_not_advise_filling_them_with_zeros():
    with pytest.raises(ValueError, match="an absent pair"):
        metrics.sweep(cl.DBSCAN(metric="precomputed"), sparse.csr_array(DISTANCES), eps=[0.1])


def test_new_rows_come_as_their_distances_to_the_fitted_ones():
    model = cl.KMedoids(3, metric="precomputed").fit(DISTANCES)
    assert model.predict(DISTANCES[:7]).tolist() == model.labels_[:7].tolist()
    assert model.score(DISTANCES) == pytest.approx(-DISTANCES[model.medoid_indices_].min(axis=0).sum())
    with pytest.raises(ValueError, match="distances to each of the fitted rows"):
        model.predict(DISTANCES[:7, :7])


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (DISTANCES[:5], "square"),
        (1 - DISTANCES, "similarities"),
        (np.triu(DISTANCES), "not symmetric"),
        (-DISTANCES, "from 0 up"),
        ([["a", "b"], ["c", "d"]], "numbers"),
        (pd.DataFrame([[1, 0], [0, 1]], index=["a", "b"], columns=["b", "a"]), "different orders"),
    ],
)
def test_what_cannot_be_distances_is_refused(matrix, cause):
    with pytest.raises(ValueError, match=cause):
        cl.KMedoids(2, metric="precomputed").fit(matrix)


@given(st.lists(st.integers(0, 3), min_size=30, max_size=30).filter(lambda counts: sum(counts) > 20))
def test_a_weight_counts_as_that_many_rows(counts):
    table = TABLE.head(30)
    copies = np.repeat(np.arange(30), counts)
    weighted = cl.KMedoids(2, n_init=1).fit(table, sample_weight=counts)
    assert weighted.inertia_ == pytest.approx(cl.KMedoids(2, n_init=1).fit(table.iloc[copies]).inertia_)
    assert weighted.score(table, sample_weight=counts) == pytest.approx(-weighted.inertia_)

    dense = cl.DBSCAN(0.2, min_samples=4)
    labels = dense.fit_predict(table, sample_weight=counts)
    assert adjusted_rand_score(labels[copies], dense.fit_predict(table.iloc[copies])) == 1


@pytest.mark.parametrize("start", [0, 0.3, 1000.1])
def test_a_neighbour_at_exactly_eps_counts(start):
    assert set(cl.DBSCAN(0.1, min_samples=2).fit_predict(start + np.arange(11)[:, None] / 10)) == {0}


def test_a_sampled_search_comes_near_the_full_one(monkeypatch):
    table = cl.load_dataset("bank").features.head(1500)
    full = cl.KMedoids(4).fit(table)
    sampled = cl.KMedoids(4, sample_size=300).fit(table)
    assert sampled.inertia_ < 1.01 * full.inertia_
    distances = cl.Gower().fit(table).pairwise(table.iloc[sampled.medoid_indices_], table)
    assert sampled.inertia_ == pytest.approx(distances.min(axis=0).sum())

    monkeypatch.setattr(_medoids, "MATRIX_ROWS", 1000)
    monkeypatch.setattr(_medoids, "SAMPLE_ROWS", 300)
    assert cl.KMedoids(4).fit(table).labels_.tolist() == sampled.labels_.tolist()
