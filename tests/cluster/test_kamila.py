"""KAMILA against R's published figures, and its parts against known answers."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import adjusted_rand_score

from clusterlib import Kamila, load_dataset, make_mixed
from clusterlib.cluster._kamila import RadialDensity
from clusterlib.metrics import matched_accuracy


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("name", "published"), [("heart", 0.3611), ("credit", 0.2868)])
def test_it_gives_the_ari_that_costa_papatsouma_and_markos_got_in_r(name, published, seed):
    data = load_dataset(name)
    table = data.features.mask(data.features == "?").dropna()
    labels = Kamila(2, n_init=30, random_state=seed).fit_predict(table)
    assert adjusted_rand_score(data.labels[table.index], labels) == pytest.approx(published, abs=0.02)


@pytest.mark.parametrize("n_dimensions", [1, 2, 6])
def test_the_radial_density_of_normal_rows_is_normal(n_dimensions):
    radii = np.linalg.norm(np.random.default_rng(0).normal(size=(100_000, n_dimensions)), axis=1)
    at = np.quantile(radii, [0.2, 0.5, 0.8, 0.95])
    logs = RadialDensity.estimate(radii, n_dimensions).log(at)
    assert_allclose(logs - logs[0], (at[0] ** 2 - at**2) / 2, atol=0.08)


def test_smoothing_by_hand():
    model = Kamila(2, smoothing=0.1, random_state=0).fit([["a"]] * 30 + [["b"]] * 10)
    # Across the clusters, (30, 0) becomes (27, 1). Across the levels, that becomes (24.4, 3.6).
    assert_allclose(model.category_shares_.loc[0], [24.4 / 28, 3.6 / 28])


@pytest.mark.parametrize("signal", ["numbers", "categories"])
def test_it_follows_whichever_kind_of_column_holds_the_clusters(signal):
    data = make_mixed(1000, n_clusters=2, signal=signal, error=0.05)
    labels = Kamila(2, random_state=0).fit_predict(data.features)
    assert matched_accuracy(data.labels, labels) > 0.9


def test_a_fifth_of_the_cells_may_be_missing():
    data = make_mixed(1000, error=0.01)
    table = data.features.mask(np.random.default_rng(0).random(data.features.shape) < 0.2)
    assert matched_accuracy(data.labels, Kamila(3, random_state=0).fit_predict(table)) > 0.93


def test_a_far_row_goes_to_the_nearer_mean():
    model = Kamila(2, random_state=0).fit([[0], [1], [2], [10], [11]])
    assert model.predict([[-500], [0.99], [10.5], [500]]).tolist() == [0, 0, 1, 1]


def test_a_blank_beside_one_value_is_an_answer():
    table = pd.DataFrame({"ticked": ["yes"] * 6 + [None] * 4})
    assert Kamila(2, random_state=0).fit_predict(table).tolist() == [0] * 6 + [1] * 4
