"""KMedoids at each size: exact on a tiny table, and near the full search in little memory on a large one."""

import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import clusterlib as cl


def lowest_cost(distances, weights, k):
    choices = np.array(list(combinations(range(len(distances)), k)))
    return (distances[choices].min(axis=1) @ weights).min()


def test_a_tiny_table_gets_the_best_medoids_where_pam_does_not():
    n_missed_by_pam = 0
    for seed in range(25):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(rng.normal(size=(20, 2))).assign(kind=rng.choice(list("abc"), 20))
        weights = rng.uniform(0.5, 2, 20) if seed % 2 else np.ones(20)
        k = 2 + seed % 4
        lowest = lowest_cost(cl.gower_distances(table), weights, k)
        assert cl.KMedoids(k).fit(table, sample_weight=weights).inertia_ == pytest.approx(lowest)
        n_missed_by_pam += cl.KMedoids(k, n_init=1).fit(table, sample_weight=weights).inertia_ > lowest + 1e-9
    assert n_missed_by_pam > 0


@pytest.mark.parametrize(("name", "k"), [("bank", 60), ("mushroom", 5)])
def test_small_samples_end_within_a_hundredth_of_the_full_search(name, k):
    table = cl.load_dataset(name).features[::3][:1500]
    weights = np.random.default_rng(0).lognormal(size=len(table))
    full = cl.KMedoids(k).fit(table, sample_weight=weights)
    sampled = cl.KMedoids(k, sample_size=200).fit(table, sample_weight=weights)
    assert sampled.inertia_ < 1.01 * full.inertia_


def test_the_default_holds_no_matrix_of_20_000_rows():
    numbers = np.random.default_rng(0).normal(size=(20_000, 2))
    tracemalloc.start()
    cl.KMedoids(3).fit(numbers)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 200e6


def test_rare_distinct_rows_are_found_outside_the_samples():
    table = pd.DataFrame({"plan": ["a"] * 9000 + ["b", "c", "d"]})
    assert cl.KMedoids(4, sample_size=50).fit(table).inertia_ == 0
    with pytest.raises(ValueError, match="only 4 of the rows"):
        cl.KMedoids(5, sample_size=50).fit(table)


POINTS = np.random.default_rng(0).normal(size=(45, 2)) + 9 * (np.arange(45) % 3)[:, None]
ON_DISTANCES = {
    "KMedoids": cl.KMedoids(3, metric="precomputed").fit_predict,
    "AgglomerativeClustering": cl.AgglomerativeClustering(3, metric="precomputed").fit_predict,
    "DBSCAN": cl.DBSCAN(2, metric="precomputed").fit_predict,
    "SpectralClustering": cl.SpectralClustering(3, metric="precomputed", random_state=0).fit_predict,
    "silhouette": lambda X: cl.metrics.silhouette(X, np.arange(45) % 3, metric="precomputed"),
    "silhouette_samples": lambda X: cl.metrics.silhouette_samples(X, np.arange(45) % 3, metric="precomputed"),
}


@pytest.mark.parametrize("name", ON_DISTANCES)
def test_condensed_distances_are_their_square_and_sparse_ones_are_refused(name):
    answer = ON_DISTANCES[name]
    condensed = pdist(POINTS)
    for form in (np.asarray, list, pd.Series):
        np.testing.assert_array_equal(answer(form(condensed)), answer(squareform(condensed)))
    with pytest.raises(ValueError, match="989 is no such number"):
        answer(condensed[1:])
    with pytest.raises(ValueError, match="distance of every pair") as error:
        answer(sparse.csr_array(squareform(condensed)))
    assert "toarray" not in str(error.value)
