"""Fuzzy k-prototypes against scikit-fuzzy and against its formulas."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris, make_blobs
from sklearn.exceptions import ConvergenceWarning

from clusterlib import FuzzyKPrototypes, KPrototypes, load_dataset
from clusterlib.cluster import _matrices


@pytest.mark.parametrize("fuzziness", [1.3, 2, 3])
@pytest.mark.parametrize("points", [load_iris().data, make_blobs(5000, random_state=1)[0]])
def test_on_numbers_it_equals_scikit_fuzzy(points, fuzziness):
    skfuzzy = pytest.importorskip("skfuzzy")
    ours = FuzzyKPrototypes(3, fuzziness=fuzziness, scale=None, tol=1e-9, random_state=0).fit(points)
    start = np.random.default_rng(0).dirichlet([1, 1, 1], len(points)).T
    centres, memberships, _, _, costs, _, coefficient = skfuzzy.cmeans(
        points.T, 3, fuzziness, 1e-9, 999, init=start
    )
    order = np.argsort(centres[:, 0])[np.argsort(np.argsort(ours.cluster_centers_[:, 0]))]
    assert_allclose(ours.cluster_centers_, centres[order], atol=1e-6)
    assert_allclose(ours.predict_proba(points), memberships[order].T, atol=1e-6)
    assert ours.inertia_ == pytest.approx(costs[-1])
    assert ours.partition_coefficient_ == pytest.approx(coefficient)


def test_a_mixed_fit_with_missing_values_is_a_fixed_point_of_both_steps():
    table = load_dataset("heart").features
    numeric = table.select_dtypes("number").columns
    nominal = table.columns.difference(numeric)
    table = table.astype(dict.fromkeys(nominal, object)).fillna(dict.fromkeys(nominal, "none"))
    model = FuzzyKPrototypes(3, fuzziness=1.4, gamma=0.3, tol=1e-10, random_state=0).fit(table)
    spans = table[numeric].max() - table[numeric].min()
    costs = np.column_stack(
        [
            (((table[numeric] - centre[numeric].astype(float)) / spans) ** 2).sum(axis=1)
            + 0.3 * (table[nominal] != centre[nominal]).sum(axis=1)
            for _, centre in model.cluster_centers_.iterrows()
        ]
    )
    memberships = costs**-2.5 / (costs**-2.5).sum(axis=1, keepdims=True)
    assert_allclose(model.predict_proba(table), memberships)
    assert model.inertia_ == pytest.approx((memberships**1.4 * costs).sum())
    for cluster, centre in model.cluster_centers_.iterrows():
        weights = pd.Series(memberships[:, cluster] ** 1.4, table.index)
        means = table[numeric].mul(weights, axis=0).sum() / table[numeric].notna().mul(weights, axis=0).sum()
        assert_allclose(centre[numeric].astype(float), means)
        assert all(centre[name] == weights.groupby(table[name]).sum().idxmax() for name in nominal)


def test_on_categories_memberships_go_by_mismatches():
    table = [list("aaa")] * 5 + [list("bbb")] * 4 + [list("aab")]
    model = FuzzyKPrototypes(2, fuzziness=2, random_state=0).fit(table)
    assert_allclose(model.predict_proba([list("aaa"), list("aab")]), [[1, 0], [2 / 3, 1 / 3]], atol=1e-12)


def test_near_a_fuzziness_of_1_it_is_k_prototypes():
    table = load_dataset("heart").features
    fuzzy = FuzzyKPrototypes(2, fuzziness=1.0001, n_init=30, random_state=0).fit(table)
    assert fuzzy.inertia_ == pytest.approx(KPrototypes(2, random_state=0).fit(table).inertia_, rel=1e-4)


def test_centres_that_fall_together_draw_a_warning():
    points = np.random.default_rng(0).normal(size=(300, 30))
    with pytest.warns(ConvergenceWarning, match="fell together"):
        FuzzyKPrototypes(2, fuzziness=2, random_state=0).fit(points)


def test_reaching_max_iter_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter=1"):
        FuzzyKPrototypes(3, max_iter=1, random_state=0).fit(load_iris().data)


@pytest.mark.parametrize("fuzziness", [1, 0.5, np.inf, np.nan, "2"])
def test_fuzziness_must_be_above_1(fuzziness):
    with pytest.raises(ValueError, match="fuzziness must be"):
        FuzzyKPrototypes(fuzziness=fuzziness).fit([[0], [1]])


@pytest.mark.parametrize("seed", range(3))
def test_small_far_groups_that_the_sample_lacks_get_their_centres(seed, monkeypatch):
    monkeypatch.setattr(_matrices, "SAMPLE_ROWS", 100)
    monkeypatch.setattr(_matrices, "SAMPLE_ROWS_PER_CLUSTER", 20)
    sizes = [1800, 1200, 5, 3, 2]
    middles = np.repeat([[0, 0], [20, 0], [400, 400], [500, 400], [400, 520]], sizes, axis=0)
    points = np.random.default_rng(seed).normal(middles)
    labels = FuzzyKPrototypes(5, scale=None, random_state=seed).fit_predict(points)
    assert np.bincount(labels).tolist() == sizes
