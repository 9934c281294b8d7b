import numpy as np
import pandas as pd
import pytest

from clusterlib import KMeans, KModes, KPrototypes, load_dataset
from clusterlib._core import totals


def test_a_swap_frees_two_centres_that_share_a_group():
    rows = np.array([0, 1, 100, 101, 200, 201.0])[:, None]
    options = {"init": [[0], [1], [150]], "scale": None, "random_state": 0}
    assert KMeans(3, refine=False, **options).fit(rows).inertia_ == 10_001
    assert KMeans(3, **options).fit(rows).inertia_ == 1.5


def test_a_swap_that_pays_only_after_many_steps():
    table = load_dataset("mushroom").features
    runs = (KMeans(2, n_init=1, refine=False, random_state=seed).fit(table) for seed in range(30))
    stuck = next(model for model in runs if round(model.inertia_) == 79113)
    assert stuck.set_params(refine=True).fit(table).inertia_ == pytest.approx(78431.6783)


@pytest.mark.parametrize(("name", "lowest"), [("voting", 1701), ("mushroom", 62474)])
def test_the_default_reaches_the_lowest_known_cost(name, lowest):
    table = load_dataset(name).features
    assert {KModes(2, random_state=seed).fit(table).inertia_ for seed in range(5)} == {lowest}


@pytest.mark.parametrize(("name", "k"), [("soybean", 4), ("voting", 5), ("credit", 6), ("bank", 3)])
@pytest.mark.parametrize("Model", [KMeans, KPrototypes])
def test_never_worse_than_the_plain_fit_or_caos_start(Model, name, k):
    table = load_dataset(name).features
    cao = Model(k, init="cao", refine=False).fit(table).inertia_
    for seed in range(2):
        plain = Model(k, n_init=1, refine=False, random_state=seed).fit(table).inertia_
        model = Model(k, n_init=1, random_state=seed).fit(table)
        assert model.inertia_ <= min(plain, cao * (1 + 1e-9))
        # It ends in a local optimum too: one more step changes nothing.
        if Model is KPrototypes and name in ("credit", "bank"):
            again = Model(k, init=model.cluster_centers_, refine=False).fit(table)
            np.testing.assert_array_equal(again.labels_, model.labels_)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("Model", [KMeans, KModes, KPrototypes])
def test_the_steps_on_a_tiny_table_are_those_of_the_plain_fit(Model, weighted):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(4, size=(80, 5))).astype({0: "category", 1: "category"})
    weights = rng.uniform(0.1, 3, len(table)) if weighted else None
    for k in range(2, 8):
        refined = Model(k, random_state=k).fit(table, sample_weight=weights)
        plain = Model(k, refine=False, random_state=k).fit(table, sample_weight=weights)
        pd.testing.assert_frame_equal(refined.runs_, plain.runs_)
        np.testing.assert_array_equal(refined.predict(table), refined.labels_)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("Model", [KMeans, KModes, KPrototypes])
def test_many_clusters_are_added_up_as_few_are(Model, weighted, monkeypatch):
    table = load_dataset("credit").features
    table = (
        table.astype(dict.fromkeys(table.select_dtypes("number"), "category")) if Model is KModes else table
    )
    weights = np.random.default_rng(0).uniform(0.1, 3, len(table)) if weighted else None
    model = Model(70, n_init=2, refine=False, random_state=0)
    by_sparse = model.fit(table, sample_weight=weights).labels_, model.inertia_
    monkeypatch.setattr(totals, "DENSE_CLUSTERS", 100)
    np.testing.assert_array_equal(model.fit(table, sample_weight=weights).labels_, by_sparse[0])
    assert model.inertia_ == pytest.approx(by_sparse[1], rel=1e-12)
