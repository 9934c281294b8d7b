"""`Dataset`, and `make_mixed` against classifiers that learn the model from a large sample."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import kurtosis, norm
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from clusterlib import Dataset, make_mixed

TABLE = pd.DataFrame({"plan": ["a", None, "b", "b"], "spend": [1, 2, None, 9]}, index=[7, 7, 5, 3])


def test_rows_with_missing_values_stay_and_labels_pair_by_position():
    data = Dataset(TABLE, ["x", "x", "x", 1])
    assert data.features.equals(TABLE)
    assert data.labels.tolist() == ["x", "x", "x", 1]
    assert data.labels.index.equals(TABLE.index)
    assert (data.name, data.source, data.baseline) == ("table", "own", 0.75)


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ([0, 1], {}, "2 values for 4 rows"),
        ([0, 1, None, 1], {}, "missing in 1 rows"),
        (pd.Series(["y"] * 4, name="churn"), {}, "'churn' has only one class, 'y'"),
        ([0, 1, 2, 2], {}, "nearly unique"),
        ("plan", {}, "from_table"),
        ([0, 0, 1, 1], {"types": {"spent": "ratio"}}, "did you mean 'spend'"),
        ([0, 0, 1, 1], {"types": {"spend": "ignore", "plan": "ignore"}}, "no column is left"),
    ],
)
def test_what_is_no_labelled_table_is_refused(labels, options, message):
    with pytest.raises(ValueError, match=message):
        Dataset(TABLE, labels, **options)


def test_a_label_among_the_features_draws_a_warning():
    table = TABLE.assign(kind=["u", "u", "v", "v"])
    with pytest.warns(UserWarning, match="'kind' is also among the features"):
        Dataset(table, table["kind"])


def test_from_a_table_identifiers_and_unlabelled_rows_are_left_out():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"id": range(100, 140), "income": rng.permutation(10**5)[:40], "x": rng.random(40)})
    table["name"] = "customer " + table["id"].astype(str)
    table["kind"] = ["a", "b"] * 19 + [None] * 2
    data = Dataset.from_table(table, "kind")
    assert data.types == {"id": "ignore", "name": "ignore"}
    assert data.features.shape == (38, 4)
    assert "no label: 2" in data.note and "'id', 'name'" in data.note
    assert Dataset.from_table(table, "kind", types={"id": "interval"}).types["id"] == "interval"
    with pytest.raises(ValueError, match="'knid' is not a column; did you mean 'kind'"):
        Dataset.from_table(table, "knid")


def bayes_error(data):
    return (data.labels != data.best_labels).mean()


@settings(max_examples=12)
@given(
    error=st.sampled_from([0.02, 0.1, 0.25]),
    n_clusters=st.integers(2, 5),
    skew=st.sampled_from([0, 0.6]),
    dependence=st.sampled_from([0, 0.5]),
    tails=st.sampled_from([None, 3]),
    spread_ratio=st.sampled_from([1, 1.5]),
    size_ratio=st.sampled_from([1, 2]),
)
def test_the_bayes_rule_has_the_error_that_was_asked_for(error, **options):
    # The distance is set by the posterior, so the errors that are counted here match only if it is right.
    assert bayes_error(make_mixed(30_000, error=error, **options)) == pytest.approx(error, abs=0.01)


def test_two_normal_clusters_stand_as_far_apart_as_theory_says():
    data = make_mixed(50_000, n_clusters=2, n_numeric=1, n_categorical=0, error=0.1)
    means = data.features["number1"].groupby(data.labels).mean()
    assert abs(means[0] - means[1]) == pytest.approx(2 * norm.ppf(0.9), abs=0.06)


def test_best_labels_are_those_of_a_classifier_that_learns_the_model():
    numbers = make_mixed(30_000, n_categorical=0, dependence=0.6, spread_ratio=2, size_ratio=3)
    learnt = QuadraticDiscriminantAnalysis().fit(numbers.features, numbers.labels).predict(numbers.features)
    assert (learnt == numbers.best_labels).mean() > 0.99

    data = make_mixed(60_000, n_numeric=0, n_categorical=3, error=0.3, dependence=0.4, size_ratio=2)
    counts = pd.crosstab([values for _, values in data.features.items()], data.labels)
    assert bayes_error(data) == pytest.approx(1 - counts.max(axis=1).sum() / 60_000, abs=0.002)


def test_with_skew_all_clusters_have_one_mode():
    data = make_mixed(20_000, n_numeric=0, n_categorical=12, skew=0.6, n_noise=2)
    shares = (data.features == "level1").groupby(data.labels).mean()
    np.testing.assert_allclose(shares, 0.6, atol=0.025)
    assert (data.features.nunique() == 4).all()


@pytest.mark.parametrize(("signal", "telling"), [("numbers", "number"), ("categories", "category")])
def test_only_the_columns_with_the_signal_differ(signal, telling):
    data = make_mixed(20_000, signal=signal, n_noise=8)
    assert data.features.filter(like="noise").select_dtypes("number").shape[1] == 3
    differences = pd.get_dummies(data.features).groupby(data.labels).mean().std()
    assert {name.split("_")[0][:-1] for name in differences.index[differences > 0.04]} == {telling}


def test_the_broken_assumptions_are_broken():
    data = make_mixed(20_000, n_clusters=2, dependence=0.5, spread_ratio=2, size_ratio=3)
    first, last = (data.features[data.labels == cluster] for cluster in (0, 1))
    assert len(last) / len(first) == pytest.approx(3, rel=0.06)
    assert last["number1"].std() / first["number1"].std() == pytest.approx(2, rel=0.05)
    assert last["number1"].corr(last["number3"]) == pytest.approx(0.5, abs=0.03)
    assert (last["category1"] == last["category2"]).mean() > 0.5
    heavy = make_mixed(20_000, tails=3)
    assert kurtosis(heavy.features["number1"][heavy.labels == 0]) > 3


def test_one_table_for_one_seed():
    first, again, other = (make_mixed(50, random_state=seed).features for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"error": 0}, "out of reach"),
        ({"error": 0.7}, "out of reach.*below the 0.667"),
        ({"n_numeric": 0, "n_categorical": 1, "skew": 0.6}, "out of reach.*errs on 0.(39|4)"),
        ({"n_numeric": 0, "signal": "numbers"}, "out of reach"),
        ({"n_numeric": 0, "n_categorical": 0}, "at least one column"),
        ({"skew": 1}, "skew"),
        ({"n_clusters": 1}, "n_clusters"),
        ({"signal": "text"}, "signal"),
        ({"tails": 0}, "tails"),
        ({"n_rows": 10**9}, "limit"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        make_mixed(**options)


def test_an_empty_column_is_left_out():
    table = pd.DataFrame({"spend": [1, 2, 8, 9], "fax": np.nan, "plan": list("aabb")})
    data = Dataset.from_table(table, "plan")
    assert (data.types, data.note) == ({"fax": "ignore"}, "Left out as empty: 'fax'.")


@pytest.mark.parametrize("seed", range(5))
def test_the_bayes_rule_gives_a_tie_to_the_first_cluster(seed):
    data = make_mixed(3000, n_clusters=3, n_numeric=0, n_categorical=12, error=0.2, random_state=seed)
    # Every category counts alike, so the rule is a vote among the clusters' favourite levels.
    groups = data.features.groupby(data.labels)
    votes = np.array([(data.features == rows.mode().iloc[0]).sum(axis=1) for _, rows in groups])
    assert ((votes == votes.max(axis=0)).sum(axis=0) > 1).sum() > 100
    assert data.best_labels.tolist() == votes.argmax(axis=0).tolist()
