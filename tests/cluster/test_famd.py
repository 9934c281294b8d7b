"""FAMD against prince, PCA, R's published figures and its own definition."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale

from clusterlib import FAMD, KMeans, load_dataset
from clusterlib.cluster import _famd


def assert_same_axes(ours, theirs):
    theirs = np.asarray(theirs)
    assert_allclose(ours * np.sign((ours * theirs).sum(axis=0)), theirs, atol=1e-7)


@pytest.fixture
def penguins():
    return load_dataset("penguins").features


def test_it_equals_prince(penguins):
    prince = pytest.importorskip("prince")
    table = penguins.dropna().astype(dict.fromkeys(penguins.select_dtypes("number"), float))
    theirs = prince.FAMD(n_components=4, engine="scipy").fit(table)
    ours = FAMD(4).fit(table)
    assert_same_axes(ours.transform(table), theirs.row_coordinates(table))
    assert_allclose(ours.eigenvalues_, theirs.eigenvalues_)
    assert_allclose(100 * ours.explained_variance_ratio_, theirs.percentage_of_variance_)
    assert_allclose(ours.column_contributions_, theirs.variable_contributions_.loc[table.columns], atol=1e-9)


def test_on_numbers_it_is_pca_of_the_correlations(penguins):
    numbers = penguins.select_dtypes("number").dropna()
    assert_same_axes(FAMD(3).fit_transform(numbers), PCA(3).fit_transform(scale(numbers)))


@pytest.mark.parametrize(("name", "published"), [("heart", 0.3775), ("credit", 0.0013)])
def test_with_k_means_it_gives_the_ari_that_costa_papatsouma_and_markos_got_in_r(name, published):
    data = load_dataset(name)
    table = data.features.mask(data.features == "?").dropna()
    labels = make_pipeline(FAMD(1), KMeans(2, scale=None, random_state=0)).fit_predict(table)
    assert adjusted_rand_score(data.labels[table.index], labels) == pytest.approx(published, abs=5e-5)


@pytest.mark.parametrize("dense_width", [0, 500])
@pytest.mark.parametrize("missing", ["skip", "level"])
def test_missing_values_follow_the_definition_with_either_solver(penguins, missing, dense_width, monkeypatch):
    monkeypatch.setattr(_famd, "DENSE_WIDTH", dense_width)
    numbers = penguins.select_dtypes("number")
    parts = [(numbers - numbers.mean()) / numbers.std(ddof=0)]
    for name in ("island", "sex"):
        values = (
            penguins[name].dropna() if missing == "skip" else penguins[name].astype(object).fillna("none")
        )
        indicators = pd.get_dummies(values).astype(float)
        parts.append((indicators - indicators.mean()) / indicators.mean() ** 0.5)
    by_hand = pd.concat(parts, axis=1).fillna(0).to_numpy()
    pca = PCA(3).fit(by_hand)
    famd = FAMD(3, missing=missing)
    assert_same_axes(famd.fit_transform(penguins), pca.transform(by_hand))
    assert_allclose(famd.explained_variance_ratio_, pca.explained_variance_ratio_)


def test_a_weight_of_two_counts_a_column_twice(penguins):
    twice = penguins.assign(a=penguins["island"], b=penguins["year"])
    weighted = FAMD(feature_weights={"island": 2, "year": 2}).fit_transform(penguins)
    assert_same_axes(weighted, FAMD().fit_transform(twice))


def test_a_row_of_which_nothing_is_known_lies_at_the_origin(penguins):
    famd = FAMD().fit(penguins).set_output(transform="pandas")
    row = pd.DataFrame({name: [None] for name in penguins}, index=["x"]).assign(island="Atlantis")
    expected = pd.DataFrame(0.0, index=["x"], columns=["famd0", "famd1"])
    pd.testing.assert_frame_equal(famd.transform(row), expected)


def test_all_the_components_hold_all_the_variance(penguins):
    famd = FAMD(None).fit(penguins)
    assert len(famd.eigenvalues_) == 5 + 2 + 1
    assert famd.explained_variance_ratio_.sum() == pytest.approx(1)
    with pytest.raises(ValueError, match="at most 8 "):
        FAMD(9).fit(penguins)


def test_thousands_of_levels_get_a_few_components_but_not_all():
    table = pd.DataFrame({"zip": np.arange(12_000) // 2, "x": np.arange(12_000) // 2})
    famd = FAMD(1, types={"zip": "nominal"}).fit(table)
    assert famd.eigenvalues_ == pytest.approx([2])
    with pytest.raises(ValueError, match="limit of 100 components"):
        famd.set_params(n_components=None).fit(table)
