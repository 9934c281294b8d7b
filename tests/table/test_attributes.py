import datetime as dt
import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from clusterlib import KMeans, describe_columns, encode
from clusterlib._notes import InputError


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([1, 2], "interval"),
        (pd.array([1, None], "Int64"), "interval"),
        (pd.Series([1, pd.NA], dtype=object), "interval"),
        ([Decimal("1.5"), None], "interval"),
        (pd.to_datetime(["2020-01-01", None]), "interval"),
        ([dt.date(2020, 1, 1), None], "interval"),
        (pd.array([dt.date(2020, 1, 1), None], pd.ArrowDtype(pa.date32())), "interval"),
        (pd.array([dt.datetime(2020, 1, 1), None], pd.ArrowDtype(pa.timestamp("us"))), "interval"),
        (pd.period_range("2020-01", periods=2, freq="M"), "interval"),
        (pd.to_timedelta([1, 2], unit="D"), "interval"),
        (pd.Categorical(["a", "b"], ordered=True), "ordinal"),
        (pd.Categorical([1, 2]), "nominal"),
        (["1", "2"], "nominal"),
        ([1, "x"], "nominal"),
        ([None, None], "nominal"),
        ([True, False], "symmetric"),
        ([True, None], "symmetric"),
        (pd.array([True, None], "bool[pyarrow]"), "symmetric"),
    ],
)
def test_inferred_types(values, kind):
    assert describe_columns(pd.DataFrame({"v": values})).type["v"] == kind


def test_the_log_rule_for_ratios():
    coded = encode([[0], [4], [8]], types={0: "ratio"}, scale=None)
    np.testing.assert_allclose(np.exp(coded[0]), [2, 4, 8])


def test_ordinals_become_ranks():
    table = pd.DataFrame({"a": ["L", "S", None], "b": [10, 1000, 1]})
    coded = encode(table, types={"a": ["S", "M", "L"], "b": "ordinal"}, scale=None)
    np.testing.assert_array_equal(coded, [[2, 1], [0, 2], [np.nan, 0]])


def test_a_new_number_falls_between_ranks():
    model = KMeans(1, types={0: "ordinal"}, scale=None).fit([[0], [10], [1000]])
    assert model.transform([[5]])[0, 0] == pytest.approx(0.25)


def test_types_survive_json():
    types = json.loads(json.dumps({0: "nominal", 1: {"asymmetric": "yes"}}))
    assert describe_columns([[1, "yes"], [2, "no"]], types=types).type.tolist() == ["nominal", "asymmetric"]


@pytest.mark.parametrize(
    ("values", "declared", "message"),
    [
        ([1, -12.5], "ratio", "-12.5; declare it interval"),
        (["low", "high"], "ordinal", "give its levels as a list"),
        (["low", "huge"], ["low", "high"], "'huge' is not among"),
        (["low"], ["low", "low"], "once each"),
        ([1, 2, 3], "symmetric", "declare it nominal"),
        (["yes", "no"], "asymmetric", "which of them means present"),
        (["yes", "no"], {"asymmetric": "Yes"}, "which of them means present"),
        ([1e200, 0], "interval", "too large"),
    ],
)
def test_values_that_do_not_fit_their_type(values, declared, message):
    with pytest.raises(ValueError, match=f"column 'v'.*{message}"):
        encode(pd.DataFrame({"v": values}), types={"v": declared})


def test_dates_and_numbers_are_not_taken_for_each_other():
    dates, numbers = (
        pd.DataFrame({"v": pd.to_datetime(["2020-01-01", "2021-01-01"])}),
        pd.DataFrame({"v": [1, 2]}),
    )
    for fitted, new in [(dates, numbers), (numbers, dates)]:
        with pytest.raises(ValueError, match="column 'v'.*at fit"):
            KMeans(1).fit(fitted).predict(new)


@given(st.lists(st.tuples(st.integers(-1000, 1000), st.integers(0, 2)), min_size=1, max_size=30))
def test_scaling_equals_scikit_learns(rows):
    np.testing.assert_allclose(encode(rows), MinMaxScaler().fit_transform(rows), atol=1e-12)
    np.testing.assert_allclose(encode(rows, scale="zscore"), StandardScaler().fit_transform(rows), atol=1e-12)


def test_squared_distances_of_the_coding_are_the_costs_of_k_means():
    table = pd.DataFrame({"c": ["a", None, "b", "a"], "x": [0, 1, 5, 9], "flag": [True, False, True, True]})
    weights = {"c": 3, "x": 0.5}
    coded = encode(table, feature_weights=weights)
    assert list(coded) == ["c=a", "c=b", "c=(missing)", "x", "flag=False", "flag=True"]
    cost = ((coded - coded.mean()) ** 2).to_numpy().sum()
    assert KMeans(1, feature_weights=weights).fit(table).inertia_ == pytest.approx(cost)


def test_coding_an_id_column_is_refused():
    with pytest.raises(ValueError, match="ignore column 'id'"):
        encode(pd.DataFrame({"id": np.arange(40_000).astype(str)}))


@pytest.mark.parametrize(
    ("values", "declared", "remedy"),
    [
        ([1, -12.5], "ratio", "interval"),
        (["1", "many"], "interval", "nominal"),
        (["low", "high"], "ordinal", ["high", "low"]),
        ([f"level {number}" for number in range(30)], "ordinal", "nominal"),
        (["low", "huge"], ["low", "high"], ["low", "high", "huge"]),
        ([1, 2, 3], "symmetric", "nominal"),
        (["yes", "no"], "asymmetric", {"asymmetric": "yes"}),
        ([[1], [2, 3]], "nominal", "ignore"),
    ],
)
def test_an_errors_remedy_can_be_passed_as_it_stands(values, declared, remedy):
    table = pd.DataFrame({"v": values})
    with pytest.raises(InputError) as caught:
        describe_columns(table, types={"v": declared})
    note = caught.value.note
    [offered] = note.remedies
    assert (note.column, offered.option, offered.value) == ("v", "types", {"v": remedy})
    assert "types" not in note.text
    assert describe_columns(table, types=offered.value).distinct.tolist() == [len(values)]
