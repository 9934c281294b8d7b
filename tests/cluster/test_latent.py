"""LatentClass against a published answer, other implementations, and the formula."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.utils.estimator_checks import check_estimator

from clusterlib import LatentClass

# Stouffer and Toby (1951): 216 people's answers to four questions.
PATTERNS = pd.DataFrame(product(["yes", "no"], repeat=4), columns=list("ABCD"))
COUNTS = np.array([42, 23, 6, 25, 6, 24, 7, 38, 1, 4, 1, 6, 2, 9, 2, 20])


@pytest.fixture(scope="module")
def mixed():
    rng = np.random.default_rng(0)
    groups = rng.choice(3, 400, p=[0.5, 0.3, 0.2])
    table = pd.DataFrame({"x": rng.normal(2.5 * groups), "y": rng.normal(500 + 60 * (groups == 1), 30)})
    for name in "ab":
        codes = np.where(rng.random(400) < 0.6, groups, rng.integers(3, size=400))
        table[name] = np.array(list("uvw"))[codes]
    return table


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_checks(checks_that_do_not_apply):
    results = check_estimator(LatentClass(), expected_failed_checks=checks_that_do_not_apply)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize("weighted", [False, True])
def test_stouffer_and_toby(weighted):
    table = PATTERNS if weighted else PATTERNS.loc[PATTERNS.index.repeat(COUNTS)]
    weights = COUNTS if weighted else None
    model = LatentClass(2, random_state=0).fit(table, sample_weight=weights)
    assert 216 * model.score(table, sample_weight=weights) == pytest.approx(-504.468, abs=5e-4)
    assert model.bic(table, sample_weight=weights) == pytest.approx(1057.31, abs=5e-3)
    assert model.weights_ == pytest.approx([0.721, 0.279], abs=5e-4)
    assert np.exp(model.score_samples(PATTERNS)).sum() == pytest.approx(1)
    assert model.category_shares_["A"].sum(axis=1).tolist() == pytest.approx([1, 1])


@pytest.mark.filterwarnings("ignore")
def test_the_likelihood_is_stepmixs(mixed):
    stepmix = pytest.importorskip("stepmix")
    coded = mixed.assign(a=pd.factorize(mixed["a"])[0], b=pd.factorize(mixed["b"])[0])
    # A tied block of one column is a number with one variance for all classes.
    blocks = {name: {"model": "gaussian_tied", "n_columns": 1} for name in "xy"}
    blocks["categories"] = {"model": "categorical", "n_columns": 2}
    peer = stepmix.StepMix(3, measurement=blocks, n_init=3, random_state=0, progress_bar=0).fit(coded)
    model = LatentClass(3, random_state=0).fit(mixed)
    assert model.score(mixed) == pytest.approx(peer.score(coded), abs=1e-5)
    assert adjusted_rand_score(model.labels_, peer.predict(coded)) > 0.99


def test_one_number_is_a_tied_gaussian_mixture(mixed):
    x = mixed[["x"]]
    peer = GaussianMixture(2, covariance_type="tied", tol=1e-10, max_iter=2000, random_state=0).fit(x)
    model = LatentClass(2, random_state=0).fit(x)
    assert model.score(x) == pytest.approx(peer.score(x), abs=1e-6)
    assert model.bic(x) == pytest.approx(peer.bic(x), abs=1e-3)
    assert sorted(model.cluster_centers_["x"]) == pytest.approx(sorted(peer.means_[:, 0]), abs=1e-2)


@pytest.mark.parametrize(("missing", "of_a", "of_none"), [("skip", 2 / 3, 1), ("level", 2 / 4, 1 / 4)])
def test_missing_and_unseen_values_by_hand(missing, of_a, of_none):
    table = pd.DataFrame({"x": [1, 2, 6, np.nan], "c": ["a", "a", "b", None]})
    model = LatentClass(1, missing=missing).fit(table)
    rows = pd.DataFrame({"c": ["a", None, "new", "new"], "x": [np.nan, np.nan, 4, np.nan]})
    density = stats.norm(3, np.std([1, 2, 6])).pdf(4)
    assert np.exp(model.score_samples(rows)) == pytest.approx([of_a, of_none, density, 1])


def test_a_weight_of_two_is_the_column_twice(mixed):
    twice = mixed.assign(x2=mixed["x"], a2=mixed["a"])
    weighted = LatentClass(2, feature_weights={"x": 2, "a": 2}, random_state=0).fit(mixed)
    assert weighted.score(mixed) == pytest.approx(LatentClass(2, random_state=0).fit(twice).score(twice))


def test_units_and_the_order_of_rows_change_nothing(mixed):
    model = LatentClass(3, random_state=0).fit(mixed)
    other = LatentClass(3, random_state=0).fit(mixed.assign(y=mixed["y"] * 1e6 + 1e12)[::-1])
    assert other.labels_[::-1].tolist() == model.labels_.tolist()


def test_a_column_of_zeros_and_ones_does_not_take_over(mixed):
    flagged = mixed.assign(flag=np.arange(len(mixed)) % 2)
    labels = LatentClass(3, random_state=0).fit_predict(flagged)
    assert adjusted_rand_score(labels, LatentClass(3, random_state=0).fit_predict(mixed)) > 0.8


def test_too_few_steps_warn_and_too_few_rows_are_refused(mixed):
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        LatentClass(3, max_iter=2, random_state=0).fit(mixed)
    with pytest.raises(ValueError, match="2 of them distinct"):
        LatentClass(3).fit([["a"], ["a"], ["b"], ["b"]])


@pytest.mark.filterwarnings("error")
@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from([0, 2.5, 1e9, np.nan]), st.sampled_from(["a", "b", None]))))
def test_any_small_table_gets_probabilities(rows):
    table = pd.DataFrame([(0, "a"), (1, "b"), *rows], columns=["x", "c"]).assign(same=7.1, empty=np.nan)
    model = LatentClass(2, n_init=2, random_state=0).fit(table)
    assert model.predict_proba(table).sum(axis=1) == pytest.approx(1)
    assert model.score(table) >= LatentClass(1).fit(table).score(table) - 1e-3
