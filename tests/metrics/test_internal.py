import tracemalloc

import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
import sklearn.metrics
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from clusterlib import DBSCAN, KMeans, KMedoids, KPrototypes, LatentClass, encode, gower_distances
from clusterlib.metrics import (
    cohesion,
    compare,
    hopkins,
    separation,
    silhouette,
    silhouette_samples,
    stability,
)

M = pd.DataFrame({"c": ["a", "a", "b", "b"], "x": [0, 1, 10, 11]})
labelled_rows = st.lists(
    st.tuples(st.sampled_from("abc"), st.integers(0, 5), st.integers(0, 2)), min_size=4, max_size=15
)


def blobs(n=60):
    return np.random.default_rng(0).normal(size=(n, 2)) + 100 * (np.arange(n)[:, None] % 2)


def test_silhouette_of_the_two_pairs():
    assert silhouette(M, ["u", "u", "v", "v"]) == pytest.approx(0.95235, abs=5e-6)


@given(labelled_rows)
def test_silhouettes_equal_scikit_learn(rows):
    table, labels = [row[:2] for row in rows], [row[2] for row in rows]
    assume(len(set(labels)) > 1)
    expected = sklearn.metrics.silhouette_samples(gower_distances(table), labels, metric="precomputed")
    assert_allclose(silhouette_samples(table, labels), expected, atol=1e-12)


def test_silhouette_on_the_prototypes_cost():
    rows, labels = np.array([[0], [1], [5], [11]]), [0, 0, 1, 1]
    expected = sklearn.metrics.silhouette_score(rows, labels, metric="sqeuclidean")
    assert silhouette(rows, labels, metric="prototypes") == pytest.approx(expected)


def test_silhouette_skips_pairs_without_a_distance():
    found = silhouette_samples([*M.to_numpy(object).tolist(), [None, None]], [0, 0, 1, 1, 1])
    assert_allclose(found, [*silhouette_samples(M, [0, 0, 1, 1]), np.nan])
    with pytest.raises(ValueError, match="missing values"):
        silhouette([[1], [2], [None], [None]], [0, 0, 1, 1])


def test_silhouette_holds_no_matrix():
    n = 12_000
    tracemalloc.start()
    score = silhouette(np.arange(n)[:, None] % 2, np.arange(n) % 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert score == 1
    assert peak < n * n * 8 / 10


def test_silhouette_of_a_large_table_needs_a_sample():
    rows, labels = blobs(200_001), np.arange(200_001) % 2
    with pytest.raises(ValueError, match=r"200,000 rows.*sample_size"):
        silhouette(rows, labels)
    assert silhouette(rows, labels, sample_size=300) == silhouette(rows, labels, sample_size=300) > 0.95


def test_noise_is_left_out():
    noisy, labels = pd.concat([M, pd.DataFrame({"c": ["b"], "x": [5]})]), [0, 0, 1, 1, -1]
    for measure in (silhouette, cohesion, separation):
        assert measure(noisy, labels) == pytest.approx(measure(M, labels[:4]))
        with pytest.raises(ValueError, match="every row is noise"):
            measure(M, [-1] * 4)
    with pytest.raises(ValueError, match="at least 2 clusters"):
        silhouette(M, [0, 0, -1, -1])


@given(labelled_rows)
def test_sums_of_squares_are_those_of_the_coded_table(rows):
    table, labels, weights = [row[:2] for row in rows], np.array([row[2] for row in rows]), {0: 0.5, 1: 3}
    coded = encode(table, feature_weights=weights)
    centroids = coded.groupby(labels).transform("mean")
    within = ((coded - centroids) ** 2).to_numpy().sum()
    between = ((centroids - coded.mean()) ** 2).to_numpy().sum()
    assert cohesion(table, labels, feature_weights=weights) == pytest.approx(within, abs=1e-12)
    assert separation(table, labels, feature_weights=weights) == pytest.approx(between, abs=1e-12)


def test_cohesion_is_the_cost_of_k_means():
    table = M.assign(y=[3, None, 1, 90], flag=[True, None, False, True])
    options = {"types": {"y": "ratio"}, "scale": "zscore", "gamma": 0.7}
    model = KMeans(2, random_state=0, **options).fit(table)
    assert cohesion(table, model.labels_, **options) == pytest.approx(model.inertia_)


def test_hopkins_is_near_a_half_for_noise_of_every_type():
    rng, n = np.random.default_rng(1), 600
    noise = pd.DataFrame(
        {
            "x": rng.random(n),
            "gappy": np.where(rng.random(n) < 0.2, np.nan, rng.random(n)),
            "whole": rng.integers(1, 6, n) / 10,
            "skewed": rng.choice(list("abc"), n, p=[0.8, 0.15, 0.05]),
            "flag": rng.random(n) < 0.5,
            "day": pd.Timestamp("2020", tz="Asia/Tokyo") + pd.to_timedelta(rng.integers(0, 9, n), "D"),
            "size": pd.Categorical(rng.choice(list("SML"), n), list("SML"), ordered=True),
            "constant": 3,
            "empty": None,
        }
    )
    for columns in (list(noise), ["x"], ["x", "gappy"], ["whole", "day"], ["skewed", "flag"]):
        assert hopkins(noise[columns]) == pytest.approx(0.5, abs=0.08), columns


def test_hopkins_is_near_one_for_clusters_and_repeats():
    assert hopkins(blobs(), random_state=3) == hopkins(blobs(), random_state=3) > 0.95
    assert hopkins([["a"] * 6, ["b"] * 6] * 30) > 0.95


def test_stability_tells_real_clusters_from_made_up_ones():
    model = KMeans(2, n_init=2, refine=False)
    assert stability(model, blobs(), n_resamples=4).to_dict() == {0: 1, 1: 1}
    assert model.random_state is None and not hasattr(model, "labels_")
    angles = np.arange(60) * np.pi / 30
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    first, again = (stability(model, ring, n_resamples=8) for _ in range(2))
    assert first.equals(again) and first.max() < 0.8


def test_stability_by_hand():
    class Halves(sklearn.base.BaseEstimator):
        """Splits the table in two, and calls all of any sample one cluster."""

        def fit_predict(self, X):
            return (X[0] >= 500) * X.index.is_unique

    assert_allclose(stability(Halves(), np.arange(1000)[:, None]), 0.5, atol=0.02)


def test_stability_with_noise_rare_rows_and_pipelines():
    assert stability(DBSCAN(), [*blobs(), [50, 50]], n_resamples=3).to_dict() == {0: 1, 1: 1}
    for model in (KMedoids(3), KMeans(3, n_init=1, refine=False), LatentClass(3)):
        assert stability(model, [["a"], ["b"]] * 15 + [["rare"]], n_resamples=8).tolist() == [1, 1, 1]
    pipeline = make_pipeline(StandardScaler(), sklearn.cluster.KMeans(2))
    assert stability(pipeline, blobs(), n_resamples=2).tolist() == [1, 1]


def test_compare_uses_one_yardstick():
    models = {"good": KPrototypes(2), "one": KMedoids(1), "none": DBSCAN(0.01)}
    scores = compare(models, M, list("uuvv"))
    assert scores.n_clusters.to_dict() == {"good": 2, "one": 1, "none": 0}
    assert scores.noise.tolist() == [0, 0, 1]
    assert_allclose(scores.silhouette, [0.95235, np.nan, np.nan], atol=5e-6)
    assert_allclose(scores.cohesion, [1 / 121, 2 + 101 / 121, np.nan])
    assert_allclose(scores[["accuracy", "entropy", "ari", "nmi"]][:2], [[1, 0, 1, 1], [0.5, 1, 0, 0]])
    assert not hasattr(models["good"], "labels_")
    listed = compare([KMedoids(2)], M)
    assert listed.index.tolist() == ["KMedoids(n_clusters=2)"] and "accuracy" not in listed


def test_compare_refuses_what_is_no_model():
    with pytest.raises(ValueError, match="list of estimators"):
        compare(KMedoids(2), M)
    with pytest.raises(ValueError, match="fit_predict"):
        compare([KMedoids], M)
