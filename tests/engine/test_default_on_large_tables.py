"""With `n_init="auto"`, a large table is searched on a sample."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cluster import KMeans as TheirKMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from clusterlib import KMeans, KModes, KPrototypes, encode, load_dataset, make_mixed
from clusterlib._core import subsample
from clusterlib._core.breathing import breathing_kmeans
from clusterlib._core.geometry import Geometry
from clusterlib._core.lloyd import InMemory, lloyd, lloyd_with_momentum
from clusterlib._core.rows import Rows

MODELS = [KMeans, KModes, KPrototypes]


@pytest.fixture(scope="module")
def adult():
    return load_dataset("adult").features


def as_rows(numbers):
    n, p = numbers.shape
    geometry = Geometry(numbers.mean(axis=0), np.zeros(0, np.intp), np.zeros(0), modes=False)
    return Rows(geometry, numbers.T.copy(), np.zeros((0, n), np.uint8))


def test_the_result_is_a_fixed_point_of_scikit_learn_on_all_the_rows(adult):
    model = KMeans(8, random_state=0).fit(adult)
    matrix = np.asarray(encode(adult), float)
    means = pd.DataFrame(matrix).groupby(model.labels_).mean().to_numpy()
    theirs = TheirKMeans(8, init=means, n_init=1, tol=0).fit(matrix)
    np.testing.assert_array_equal(theirs.labels_, model.labels_)
    assert model.inertia_ == pytest.approx(theirs.inertia_)
    assert model.inertia_ < 145_181  # the median of scikit-learn's ten restarts


@pytest.mark.parametrize("Model", MODELS)
def test_costs_are_those_of_all_the_rows(Model, adult):
    model = Model(5, random_state=1).fit(adult)
    np.testing.assert_array_equal(model.predict(adult), model.labels_)
    assert model.inertia_ == pytest.approx(-model.score(adult))
    assert len(model.runs_) == 10
    assert model.inertia_ <= model.runs_.cost.min() * (1 + 1e-9)


@pytest.mark.parametrize("Model", MODELS)
def test_a_number_of_restarts_or_a_plain_fit_takes_no_shortcut(Model, adult):
    table = adult[:12_000]
    plain = Model(4, refine=False, random_state=2).fit(table)
    ten = Model(4, n_init=10, refine=False, random_state=2).fit(table)
    refined = Model(4, n_init=10, random_state=2).fit(table)
    pd.testing.assert_frame_equal(plain.runs_, ten.runs_)
    pd.testing.assert_frame_equal(plain.runs_, refined.runs_)
    assert refined.inertia_ <= plain.inertia_


@pytest.mark.parametrize("n_init", ["Auto", "10", 0, None])
def test_another_n_init_is_refused(n_init):
    with pytest.raises(ValueError, match=r'n_init.*"auto"'):
        KMeans(2, n_init=n_init).fit([[0], [1], [2]])


@pytest.mark.parametrize(("n_rows", "n_far"), [(60_000, 1), (300_000, 20)])
@pytest.mark.parametrize("seed", range(4))
def test_far_rows_too_few_for_the_sample_get_their_own_centre(seed, n_rows, n_far):
    numbers = np.random.default_rng(seed).normal(size=(n_rows, 2))
    numbers[: n_rows // 2] += 10
    numbers[:n_far] = 5000
    labels = KMeans(3, scale=None, random_state=seed).fit(numbers).labels_
    assert np.bincount(labels).tolist() == [n_rows // 2, n_rows // 2 - n_far, n_far]


def test_rare_distinct_rows_are_found():
    table = pd.DataFrame({"plan": ["a"] * 40_000 + ["b", "c", "d"]})
    assert KModes(4, random_state=0).fit(table).inertia_ == 0
    with pytest.raises(ValueError, match="only 4 distinct"):
        KModes(5, random_state=0).fit(table)


def test_a_heavy_row_counts_as_many():
    numbers = np.random.default_rng(0).normal(size=(30_000, 1))
    numbers[:2, 0] = 4, -4
    weights = np.ones(len(numbers))
    weights[:2] = 1e7
    model = KMeans(3, scale=None, random_state=0).fit(numbers, sample_weight=weights)
    assert np.sort(model.cluster_centers_[:, 0]) == pytest.approx([-4, 0, 4], abs=0.05)


@pytest.mark.parametrize("Model", [KMeans, KPrototypes])
def test_a_column_of_many_levels_keeps_its_own_modes(Model):
    rng = np.random.default_rng(0)
    group = rng.integers(3, size=20_000)
    town = np.where(rng.random(len(group)) < 0.3, group, rng.integers(3, 3000, len(group)))
    table = pd.DataFrame({"spend": group + rng.normal(0, 0.05, len(group)), "town": town.astype(str)})
    model = Model(3, types={"town": "nominal"}, gamma=0.01, random_state=0).fit(table)
    assert adjusted_rand_score(group, model.labels_) == 1
    assert model.cluster_centers_.sort_values("spend").town.tolist() == ["0", "1", "2"]


def test_breathing_frees_centres_that_share_a_group():
    numbers, groups, means = make_blobs(3000, 10, centers=40, return_centers=True, random_state=0)
    rows = as_rows(numbers)
    means[:3] = means[3:6] + 0.5
    [stuck] = lloyd(InMemory(rows), means[None], 300)
    assert adjusted_rand_score(groups, stuck.labels) < 0.97
    found = breathing_kmeans(rows, stuck, np.random.default_rng(0), lambda *_: None)
    assert adjusted_rand_score(groups, found.labels) == 1


def test_momentum_ends_sooner_and_lower_than_lloyd_on_noise():
    numbers = np.random.default_rng(0).normal(size=(20_000, 10))
    rows = as_rows(numbers)
    [plain] = lloyd(InMemory(rows), numbers[None, :30].copy(), 1000)
    steps = []
    found = lloyd_with_momentum(
        lambda: InMemory(rows), numbers[:30], 1000, lambda step, _: steps.append(step)
    )
    assert found.converged
    assert found.cost < plain.cost
    assert len(steps) + found.n_iter < plain.n_iter


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.sampled_from(MODELS), st.integers(1, 9), st.integers(0, 99), st.floats(0, 0.4), st.booleans())
def test_any_sampled_search_ends_in_a_true_clustering(Model, k, seed, missing, weighted):
    rng = np.random.default_rng(seed)
    table = make_mixed(300, random_state=seed).features
    table = table.mask(rng.random(table.shape) < missing)
    weights = rng.lognormal(0, 2, len(table)) if weighted else None
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subsample, "SEARCHED_ROWS", 30)
        patch.setattr(subsample, "ROWS_PER_CENTRE", 2)
        model = Model(k, random_state=seed).fit(table, sample_weight=weights)
    assert len(set(model.labels_)) == k
    np.testing.assert_array_equal(model.predict(table), model.labels_)
    assert model.inertia_ == pytest.approx(-model.score(table, sample_weight=weights))
    assert model.inertia_ <= model.runs_.cost.min() * (1 + 1e-9)


@pytest.mark.parametrize(("Model", "n_numbers"), [(KModes, 0), (KMeans, 0), (KPrototypes, 1)])
def test_a_full_factorial_ends_no_higher_than_from_caos_centres(Model, n_numbers):
    """UCI's Nursery has this shape. Its many optima are too alike for a sample to rank."""
    table = pd.DataFrame(product(*map(range, [3, 5, 4, 4, 3, 2, 3, 3])))
    table = table.astype(dict.fromkeys(table.columns[n_numbers:], "category"))
    from_cao = Model(23, init="cao", refine=False).fit(table).inertia_
    assert Model(23, random_state=0).fit(table).inertia_ <= from_cao * (1 + 1e-9)
