"""A group that plainly deserves a centre gets one, however few its rows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from clusterlib import KMeans, KMedoids, KModes, KPrototypes, LatentClass
from clusterlib._core import costly, search, subsample
from clusterlib._core.costly import CostlyRows
from clusterlib.cluster import _clara, _medoids

MODELS = [KMeans, KModes, KPrototypes, KMedoids, LatentClass]


def planted(Model, n_rows, n_large, far_sizes, seed):
    """Large groups, and small ones so far off that they gain more by a centre than a split of a large one."""
    rng = np.random.default_rng(seed)
    groups = rng.integers(n_large, size=n_rows)
    far_rows = rng.choice(n_rows, sum(far_sizes), replace=False)
    groups[far_rows] = n_large + np.repeat(np.arange(len(far_sizes)), far_sizes)
    if Model is KModes:
        # A stray answer is held by too few rows to deserve a centre.
        strays = rng.integers(100, 200, (n_rows, 20))
        is_stray = (rng.random(strays.shape) < 0.003) & (groups < n_large)[:, None]
        return pd.DataFrame(np.where(is_stray, strays, groups[:, None])).astype("category"), groups
    places = np.append(40.0 * np.arange(n_large), 30.0 * n_rows * (1 + np.arange(len(far_sizes))))
    table = pd.DataFrame(places[groups, None] + rng.uniform(size=(n_rows, 2)))
    return table, groups


def shrink_the_samples(patch):
    """So that thousands of rows are as hard as millions."""
    patch.setattr(search, "SAMPLE_ROWS", 400)
    patch.setattr(subsample, "SEARCHED_ROWS", 100)
    patch.setattr(subsample, "ROWS_PER_CENTRE", 10)
    patch.setattr(costly, "SAMPLED_ROWS", 128)
    patch.setattr(costly, "RANKED_ROWS", 1000)
    patch.setattr(_medoids, "MATRIX_ROWS", 100)
    patch.setattr(_medoids, "SAMPLE_ROWS", 100)
    patch.setattr(_clara, "PRICED_ROWS", 300)


@pytest.mark.parametrize("Model", MODELS)
@settings(max_examples=15, derandomize=True, deadline=None)
@given(
    n_large=st.integers(1, 4),
    far_sizes=st.lists(st.integers(1, 12), min_size=1, max_size=3),
    seed=st.integers(0, 10_000),
    weighted=st.booleans(),
    options=st.sampled_from([{}, {"n_init": 1}, {"n_init": 2}]),
)
def test_every_planted_group_is_a_cluster(Model, n_large, far_sizes, seed, weighted, options):
    table, groups = planted(Model, 4000, n_large, far_sizes, seed)
    weights = np.random.default_rng(seed).uniform(0.5, 2, len(table)) if weighted else None
    model = Model(n_large + len(far_sizes), random_state=seed, **options)
    with pytest.MonkeyPatch.context() as patch:
        shrink_the_samples(patch)
        model.fit(table, sample_weight=weights)
    assert adjusted_rand_score(groups, model.labels_) == 1


@pytest.mark.parametrize("Model", [KMeans, KMedoids])
def test_three_far_rows_in_half_a_million(Model):
    table, groups = planted(Model, 500_000, 2, [3], seed=0)
    assert adjusted_rand_score(groups, Model(3, random_state=0).fit_predict(table)) == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_far_group_is_found_among_lone_rows_that_cost_more(seed, monkeypatch):
    shrink_the_samples(monkeypatch)
    rng = np.random.default_rng(seed)
    numbers = rng.normal(0, 0.1, (20_000, 60))
    numbers[::2, 0] += 10
    numbers[:10, 1] += 20
    numbers[np.arange(10, 60), np.arange(10, 60)] += 25
    labels = KMeans(3, scale=None, random_state=seed).fit_predict(numbers)
    assert np.flatnonzero(labels == 2).tolist() == list(range(10))


@pytest.mark.parametrize("Model", [KMeans, KModes, KPrototypes])
def test_on_dask_too(Model, monkeypatch):
    dask = pytest.importorskip("dask", reason="needs the dask extra")
    dd = pytest.importorskip("dask.dataframe", reason="needs the dask extra")
    shrink_the_samples(monkeypatch)
    table, groups = planted(Model, 4000, 2, [1, 2], seed=1)
    with dask.config.set(scheduler="synchronous"):
        labels = Model(4, random_state=0).fit_predict(dd.from_pandas(table, npartitions=3)).compute()
    assert adjusted_rand_score(groups, labels) == 1


def test_the_costly_rows_do_not_depend_on_the_partitions():
    costs = np.random.default_rng(0).exponential(size=9000)
    whole = CostlyRows.of(costs, None)
    parts = [CostlyRows.of(costs[start : start + 2500], None, start) for start in range(0, 9000, 2500)]
    np.testing.assert_array_equal(CostlyRows.joined(parts).positions, whole.positions)
    assert set(np.argsort(-costs)[:50]) <= set(whole.positions)


def test_a_candidates_gain_is_estimated_for_the_whole_table():
    values = np.random.default_rng(0).normal(size=100_000)
    sample = CostlyRows.of(values**2, None)
    to_candidates = (values[sample.candidates, None] - values[sample.positions]) ** 2
    [best], [gain] = sample.best_candidates(to_candidates, 1)
    true_gain = np.maximum(values**2 - (values - values[sample.positions[best]]) ** 2, 0).sum()
    assert gain == pytest.approx(true_gain, rel=0.15)
