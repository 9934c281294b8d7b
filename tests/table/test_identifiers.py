"""Which columns identify, and which numbers may be shown."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clusterlib._table import why_identifier
from clusterlib._table.disclosure import fewest_holders, shareable, shareable_range


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", range(5000, 5300)),
        ("x", [f"K{i}" for i in range(300)]),
        ("x", [f"{400 + i}-22-71{i}5" for i in range(5)]),
        ("x", [f"Berg{letter}, J." for letter in "abcdefghijkl"]),
        ("patient", ["Ann Lee", "Bo Ek", "Cy Roe"]),
        ("doctor", [f"dr{letter}" for letter in "abcdefghijkl"]),
        ("spouse name", ["ann", "bo", "cy"]),
        ("x", [f"9f{i}e4b7ac1d3e8f" for i in range(4)]),
        ("x", [f"NL{i}1ABNA041716{i}352" for i in range(4)]),
        ("first_name", ["ann", "bo", "cy"]),
        ("x", [f"@{word}_fan" for word in ("jazz", "golf", "chess")]),
        ("x", ["4 Mill Lane", "Flat 2, 17b Upper Park Rd", "9 rue Cler", "Hauptstraße 12"]),
        ("x", [f"QQ{123451 + 731 * i}C" for i in range(12)]),
        ("order_id", range(0, 4000, 40)),
    ],
)
def test_identifiers(name, values):
    assert why_identifier(name, pd.Series(np.resize(list(values), 300)))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("customer", ["new", "returning", "lapsed"]),
        ("phone", ["yes", "none"]),
        ("product_name", ["Green Tea", "Black Tea", "Cold Brew"]),
        ("x", ["dublin", "cork", "santa barbara", "st. louis", "austin", "fort william", "jackson"]),
        ("x", ["April", "May", "June", "August"]),
        ("x", ["brown", "white", "green", "rose"]),
        ("brand", ["Tommy Hilfiger", "Ralph Lauren", "Hugo Boss"]),
        (
            "Product",
            [
                f"{kind} {drink}"
                for kind in ("Iced", "Hot", "Spiced", "Green")
                for drink in ("Tea", "Chai", "Mate")
            ],
        ),
        ("sku", [f"AB{10_000 + 37 * i}" for i in range(12)]),
        ("x", ["2 wheel drive", "4 wheel drive"]),
        ("x", ["5 minute drive", "10 minute drive", "20 minute drive"]),
        ("store", ["4 High Street", "17 Station Road"]),
        ("x", ["pena", "peña", "Peña"]),
        ("store_id", range(8)),
        ("season", ["2021-2022", "2022-2023", "2023-2024"]),
        ("day", ["2024-01-15", "2024-02-17", "2024-11-23"]),
        ("income", ["10000-19999", "20000-49999", "50000-99999"]),
        ("revenue", np.geomspace(1e6, 1e11, 300).round()),
        ("age", range(18, 80)),
        ("x", pd.date_range("2020", periods=300)),
        ("x", [None]),
    ],
)
def test_other_columns(name, values):
    assert why_identifier(name, pd.Series(np.resize(list(values), 300))) == ""


@given(st.lists(st.integers(-30, 30) | st.integers(-(10**9), 10**9), min_size=2, max_size=60))
def test_a_number_that_is_shown_is_held_by_many_rows_or_by_none(values):
    known = np.sort(values) / 100
    for shown in [*(shareable(value, known) for value in known), *shareable_range(known)]:
        assert not 0 < np.count_nonzero(known == shown) < fewest_holders(len(known))
        assert known[0] <= shown <= known[-1]
