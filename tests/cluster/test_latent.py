"""LatentClass against a published answer, other implementations, and the formula."""

import json
import pickle
from itertools import product
from pathlib import Path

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

from clusterlib import LatentClass, load_dataset
from clusterlib._core import em
from clusterlib._core.em_empty import without_empty_class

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
    with pytest.raises(ValueError, match="only 2 of the rows"):
        LatentClass(3).fit([["a"], ["a"], ["b"], ["b"]])


@pytest.mark.filterwarnings("error")
@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from([0, 2.5, 1e9, np.nan]), st.sampled_from(["a", "b", None]))))
def test_any_small_table_gets_probabilities(rows):
    table = pd.DataFrame([(0, "a"), (1, "b"), *rows], columns=["x", "c"]).assign(same=7.1, empty=np.nan)
    model = LatentClass(2, n_init=2, random_state=0).fit(table)
    assert model.predict_proba(table).sum(axis=1) == pytest.approx(1)
    assert model.score(table) >= LatentClass(1).fit(table).score(table) - 1e-3


def survey(n_rows, n_questions, seed):
    """Three classes, each of which gives its usual answer seven times in ten."""
    rng = np.random.default_rng(seed)
    classes = rng.integers(3, size=n_rows)
    usual = rng.integers(4, size=(3, n_questions))[classes]
    answers = np.where(rng.random(usual.shape) < 0.7, usual, rng.integers(4, size=usual.shape))
    return pd.DataFrame(np.array(list("abcd"), dtype=object)[answers]), classes


@pytest.mark.filterwarnings("ignore:Best performing initialization")
@pytest.mark.parametrize(
    ("distribution", "k"),
    [(stats.lognorm(1), 6), (stats.t(2), 9), (stats.cauchy(), 4), (stats.pareto(1.2), 10)],
)
def test_skewed_and_heavy_tailed_numbers_are_as_likely_as_by_scikit_learn(distribution, k):
    x = distribution.rvs((400, 1), random_state=k)
    peer = GaussianMixture(k, covariance_type="tied", n_init=10, tol=1e-5, random_state=0).fit(x)
    model = LatentClass(k, random_state=0).fit(x)
    assert model.score(x) > peer.score(x) - 1e-3
    assert len(set(model.labels_)) == k


@pytest.mark.filterwarnings("ignore")
def test_several_heavy_tailed_numbers_are_as_likely_as_by_stepmix():
    stepmix = pytest.importorskip("stepmix")
    table = stats.t(2).rvs((200, 2), random_state=0)
    blocks = {name: {"model": "gaussian_tied", "n_columns": 1} for name in "xy"}
    peer = stepmix.StepMix(4, measurement=blocks, n_init=3, abs_tol=1e-4, random_state=0, progress_bar=0)
    assert LatentClass(4, random_state=0).fit(table).score(table) > peer.fit(table).score(table) - 1e-3


def test_mushroom_reaches_the_best_likelihood_that_stepmix_finds():
    table = load_dataset("mushroom").features
    scores = [LatentClass(2, random_state=seed).fit(table).score(table) for seed in range(3)]
    assert scores == pytest.approx([-18.58522] * 3, abs=1e-5)


@pytest.mark.parametrize("variances", ["shared", "own"])
@pytest.mark.parametrize("far", [1e3, 1e6, 1e9])
def test_a_far_row_does_not_hide_the_groups_in_its_column(far, variances):
    numbers = np.random.default_rng(0).normal(size=(1000, 6))
    groups = np.arange(1000) % 2
    numbers[:, 0] += 12 * groups
    numbers[0, 0] = far
    groups[0] = 2
    labels = LatentClass(3, variances=variances, random_state=0).fit_predict(numbers)
    assert adjusted_rand_score(groups, labels) == 1


def test_a_class_under_another_gets_a_row_at_no_loss():
    x = np.random.default_rng(0).normal(size=(1, 300))
    data = em.MixtureData(x, np.empty((0, 300), int), np.empty(0, int), np.ones(300))
    priors = em.Priors(np.ones(1), np.empty(0), np.zeros(1), prior_rows=0)
    means = np.array([[[0.0], [0.01]]])
    hidden = em.Parameters(np.array([[0.9, 0.1]]), means, np.ones((1, 2, 1)), np.empty((1, 2, 0)))
    [resp], before = em.e_step(data, hidden, priors)
    assert set(resp.argmax(axis=0)) == {0}
    [resp], after = em.e_step(data, without_empty_class(data, hidden, priors), priors)
    assert set(resp.argmax(axis=0)) == {0, 1}
    assert after.mean() > before.mean() - 1e-6


@pytest.mark.parametrize("max_iter", [1, 2, 4, 9])
def test_a_fit_that_is_cut_short_warns_and_has_no_empty_cluster(max_iter):
    x = np.random.default_rng(0).normal(size=(300, 1))
    with pytest.warns(ConvergenceWarning, match=f"max_iter={max_iter}"):
        model = LatentClass(5, max_iter=max_iter, random_state=0).fit(x)
    assert model.n_iter_ == max_iter
    assert len(set(model.labels_)) == 5


def test_the_versions_of_a_questionnaire_are_no_classes():
    table, classes = survey(600, 15, seed=0)
    version = np.arange(600) % 3
    table = table.mask(version[:, None] == np.arange(15) // 5)
    assert adjusted_rand_score(classes, LatentClass(3, random_state=0).fit_predict(table)) > 0.85
    assert (
        adjusted_rand_score(version, LatentClass(3, missing="level", random_state=0).fit_predict(table)) == 1
    )


@pytest.mark.filterwarnings("ignore")
def test_skipped_answers_have_stepmixs_likelihood():
    stepmix = pytest.importorskip("stepmix")
    table, _ = survey(300, 8, seed=1)
    table = table.mask(np.random.default_rng(0).random(table.shape) < 0.2)
    codes = table.apply(lambda answers: answers.map(dict(zip("abcd", range(4), strict=True))))
    peer = stepmix.StepMix(3, measurement="categorical_nan", n_init=2, random_state=0, progress_bar=0).fit(
        codes
    )
    model = LatentClass(3, random_state=0).fit(table)
    assert model.score(table) == pytest.approx(peer.score(codes), abs=1e-5)
    assert model.aic(table) == pytest.approx(peer.aic(codes), abs=0.01)
    assert model.entropy_ == pytest.approx(peer.relative_entropy(codes), abs=1e-3)


def test_a_category_that_is_always_missing_has_no_say(mixed):
    blank = mixed.assign(blank=pd.Categorical([None] * len(mixed)))
    model = LatentClass(3, types={"blank": "nominal"}, random_state=0).fit(blank)
    assert model.bic(blank) == pytest.approx(LatentClass(3, random_state=0).fit(mixed).bic(mixed))
    assert model.cluster_centers_["blank"].isna().all()


def test_a_box_that_is_not_ticked_is_an_answer():
    rng = np.random.default_rng(0)
    groups = np.arange(300) % 2
    is_usual = groups[:, None] == np.arange(10) % 2
    is_ticked = rng.random((300, 10)) < np.where(is_usual, 0.9, 0.1)
    ticks = pd.DataFrame(np.where(is_ticked, "x", None))
    words = pd.DataFrame(np.where(is_ticked, "x", "z"))
    model = LatentClass(2, random_state=0).fit(ticks)
    assert adjusted_rand_score(groups, model.labels_) > 0.95
    assert model.bic(ticks) == pytest.approx(LatentClass(2, random_state=0).fit(words).bic(words))


def test_own_variances_are_a_diagonal_gaussian_mixture():
    rng = np.random.default_rng(0)
    x = np.vstack([rng.normal(0, [0.5, 3], (300, 2)), rng.normal(3, [2, 0.7], (200, 2))])
    peer = GaussianMixture(2, covariance_type="diag", tol=1e-9, random_state=0).fit(x)
    model = LatentClass(2, variances="own", random_state=0).fit(x)
    assert model.score(x) == pytest.approx(peer.score(x), abs=1e-6)
    assert (model.aic(x), model.bic(x)) == pytest.approx((peer.aic(x), peer.bic(x)), abs=1e-2)


def test_own_variances_stay_above_zero_on_tied_values():
    x = np.append(np.zeros(100), np.random.default_rng(0).normal(10, 1, 100))[:, None]
    model = LatentClass(2, variances="own", random_state=0).fit(x)
    variance = 0.01 * (x[100:].var() / 2) / 100.01
    assert model.score_samples([[0]]) == pytest.approx(np.log(stats.norm(0, variance**0.5).pdf(0) / 2))


def test_the_scale_of_survey_weights_means_nothing():
    table, _ = survey(400, 8, seed=2)
    weights = np.random.default_rng(0).uniform(0.3, 2, 400)
    model = LatentClass(3, random_state=0).fit(table, sample_weight=weights)
    deviance = -2 * 400 * model.score(table, sample_weight=weights)
    n_parameters = 2 + 3 * 8 * 3
    for scaled in (weights, weights / weights.sum(), weights * 1e4):
        assert model.bic(table, scaled) == pytest.approx(deviance + n_parameters * np.log(400))
        assert model.aic(table, scaled) == pytest.approx(deviance + 2 * n_parameters)


@pytest.mark.parametrize("option", ["missing", "variances"])
def test_an_unknown_choice_is_refused(option, mixed):
    with pytest.raises(ValueError, match=f"{option} must be one of"):
        LatentClass(**{option: "full"}).fit(mixed)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_a_pickle_from_before_missing_values_were_skipped_answers_as_it_did():
    sample = Path(__file__).with_name("latent_class_0.1.0.pickle")
    expected = json.loads(sample.with_suffix(".json").read_text("utf-8"))
    model = pickle.loads(pickle.dumps(pickle.loads(sample.read_bytes())))
    for method in ("predict_proba", "score_samples", "bic"):
        np.testing.assert_allclose(getattr(model, method)(expected["rows"]), expected[method], atol=1e-9)
    np.testing.assert_allclose(model.category_shares_, expected["category_shares"])
    assert model.get_params()["missing"] == "level"
