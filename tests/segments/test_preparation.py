"""What `segment` does with each trap of a customer export."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from clusterlib import segment
from clusterlib._table import Column
from clusterlib.segments._column_plan import plan_column
from clusterlib.segments._fields import Field
from clusterlib.segments._scales import with_limits

RNG = np.random.default_rng(0)
N = 400


def choice(name, values, declared=None):
    values = pd.Series(values)
    return plan_column(
        Column.declare(name, values, declared), values, declared=bool(declared), described=False
    )


def notes_on(result, name):
    return " ".join(note for note in result.notes if f"olumn {name!r}" in note)


def test_the_kinds_of_customer_are_found_despite_the_traps(export, segmented):
    table, kind = export
    assert (segmented.n_clusters, segmented.structure) == (3, "strong")
    assert adjusted_rand_score(kind, segmented.labels) > 0.98
    assert segmented.labels.index.equals(table.index)


@pytest.mark.parametrize("name", ["customer_id", "row", "email", "comment", "country", "fax"])
def test_useless_columns_are_left_out_with_a_note(segmented, name):
    assert segmented.columns.loc[name, "role"] == "left out"
    assert "left out" in notes_on(segmented, name)


def test_text_is_read_in_its_own_units(export, segmented):
    table = export[0]
    read = segmented.prepare(table)
    assert set(read["postcode"]) == {"01234", "02345", "98765"}
    assert set(read["plan"]) == {"Basic", "Silver", "Gold"}
    assert read["spend"].tolist() == table["spend"].str.replace("[$,]", "", regex=True).astype(float).tolist()
    assert (read["joined"] == pd.to_datetime(table["joined"])).all()
    assert "types={'spend': 'interval'}" in notes_on(segmented, "spend")
    assert "-1 in 78%" in notes_on(segmented, "days_since_call")


@pytest.mark.parametrize("pair", [(1, 2), (-0.7071, 1.4142)])
def test_a_number_with_two_values_is_a_category(pair):
    assert choice("x", pair * 20).fields[0].kind == "nominal"
    assert choice("x", pair * 20, "interval").fields[0].kind == "interval"


@pytest.mark.parametrize("start", [0, 5])
def test_a_smaller_second_hump_is_no_heavy_tail(start):
    values = np.random.default_rng(1).normal(start + 9 * (np.arange(N) % 4 == 0))
    assert choice("x", values).fields[0].transform == ""


def test_a_number_that_is_constant_within_its_limits_has_no_spread():
    field = with_limits(Field("x", "interval"), np.full(N, 0.3), (0.0, 1.0))
    assert field.deviation == 1


def test_the_table_is_left_as_it_was(export):
    table = export[0].head(60)
    before = table.copy()
    segment(table, n_clusters=2)
    pd.testing.assert_frame_equal(table, before)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", RNG.permutation(N) + 1000),
        ("CustomerID", RNG.choice(10**6, N, replace=False)),
        ("account no", RNG.integers(100, size=N)),
        ("x", RNG.choice(10**8, N, replace=False) + 3 * 10**9),
        ("x", [f"C-{i}" for i in range(N)]),
        ("x", [f"user{i % 5}@example.org" for i in range(N)]),
        ("zip", RNG.integers(10_000, 10_200, N)),
    ],
)
def test_identifiers(name, values):
    assert choice(name, values).fields == []


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("paid", RNG.choice(10**5, N, replace=False)),
        ("income", np.sort(RNG.choice(10**6, N, replace=False))),
        ("age", RNG.integers(18, 80, N)),
        ("x", [0, 1, 10, 11]),
    ],
)
def test_whole_numbers_that_are_not_identifiers(name, values):
    assert choice(name, values).fields[0].kind == "interval"


@pytest.mark.parametrize(
    ("values", "transform"),
    [
        (RNG.lognormal(3, 0.55, N), "log"),
        (10.0 ** RNG.choice(3, N, p=[0.1, 0.2, 0.7]) * RNG.lognormal(0, 0.25, N), "log"),
        (RNG.lognormal(5, 1.3, N) * RNG.choice([1, 0, -0.2], N, p=[0.7, 0.2, 0.1]), "asinh"),
        (RNG.normal(size=N), ""),
        (RNG.random(N), ""),
        (np.r_[RNG.normal(40, 8, N), 1e9], ""),
    ],
)
@pytest.mark.parametrize("unit", [1, 1e-6])
def test_heavy_tails_whatever_the_unit(values, transform, unit):
    assert choice("x", values * unit).fields[0].transform == transform


def test_a_declared_type_switches_off_each_guess():
    assert choice("id", np.arange(N), "interval").fields[0].kind == "interval"
    assert choice("x", RNG.lognormal(0, 2, N), "interval").fields[0].transform == ""
    assert choice("x", RNG.normal(50, 1, N), "ratio").fields[0].transform == "log"
    assert choice("x", ["a", "A", "a", "A"], "nominal").fields[0].levels == ("A", "a")
    assert choice("x", ["s", "l", "m"], ["s", "m", "l"]).fields[0].levels == ("s", "m", "l")


def test_rare_categories_are_pooled():
    cities = [f"city {i}" for i in range(40) for _ in range(50 - i)]
    field = choice("city", cities).fields[0]
    assert (len(field.levels), len(field.rare)) == (30, 10)
    result = segment(pd.DataFrame({"city": cities}), n_clusters=2)
    assert result.check(pd.DataFrame({"city": ["city 39"]})) == []
    assert "'Atlantis'" in result.check(pd.DataFrame({"city": ["Atlantis"]}))[0]


@pytest.mark.parametrize("name", ["store_id", "RegionKey"])
def test_a_code_with_few_values_is_a_category(name):
    assert choice(name, np.arange(N) % 7).fields[0].kind == "nominal"
