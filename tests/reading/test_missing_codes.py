import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clusterlib._reading import parse

from .samples import again, typed

pytestmark = pytest.mark.filterwarnings("error")


def test_a_code_matches_by_text_or_by_value():
    assert typed("-200", "-200.0", "-2e2", "5", "REFUSED", missing=[-200, "Refused"]) == (
        [None] * 3 + [5, None],
        [],
    )
    assert typed("-99", "-99.0", "a", missing=-99)[0] == [None, None, "a"]
    assert typed("31.12.9999", "31.01.2024", missing=["9999-12-31"])[0] == [None, pd.Timestamp(2024, 1, 31)]


def test_a_code_is_read_with_its_columns_decimal_mark(read):
    assert read("k;x\na;1.000\nb;2,5\nc;1", missing=["1.000"])["x"].isna().tolist() == [True, False, False]
    assert read("k;x\na;-99,9\nb;2,5", missing=[-99.9])["x"].isna().tolist() == [True, False]


def test_codes_for_one_column_leave_the_others(read):
    assert read("a,b\n99,99\n1,2", missing={"a": [99]}).isna().sum().tolist() == [1, 0]
    with pytest.raises(ValueError, match="unknown column 'c'"):
        read("a,b\n1,2", missing={"c": [99]})


@pytest.mark.parametrize("dtype", ["int64", "Int64", "float32", "category", "object"])
def test_codes_apply_to_stored_values(dtype):
    frame = pd.DataFrame({"x": pd.Series([-200, 5]).astype(dtype)})
    assert parse(frame, missing=[-200]).frame["x"].isna().tolist() == [True, False]


def test_a_saved_rule_keeps_its_codes():
    table, _ = again({"x": ["1", "2"]}, {"x": [-200.0, 3]}, missing=[-200])
    assert table["x"].isna().tolist() == [True, False]


@given(st.lists(st.integers(-9, 9), min_size=1), st.sets(st.integers(-9, 9)))
def test_the_codes_and_nothing_else_become_missing(numbers, codes):
    expected = [None if number in codes else number for number in numbers]
    assert typed(*map(str, numbers), missing=codes) == (expected, [])
