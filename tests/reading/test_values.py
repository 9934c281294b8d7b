import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clusterlib._reading import apply_rules, learn_rules

pytestmark = pytest.mark.filterwarnings("error")


def typed(*texts, name="x", types=None):
    frame = pd.DataFrame({name: list(texts)})
    table, notes = apply_rules(frame, learn_rules(frame, types=types))
    return [None if pd.isna(value) else value for value in table[name]], notes


def again(first, second):
    """The second table, read by the first one's rules after a trip through JSON."""
    rules = json.loads(json.dumps(learn_rules(pd.DataFrame(first))))
    return apply_rules(pd.DataFrame(second), rules)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[(t, 1234.5) for t in ("1,234.50", "1.234,50", "1 234,5", "1\u202f234,5", "1'234.50", "1234,5")],
        *[(t, 1234.5) for t in ("$1,234.50", "1.234,50 €", "CHF 1’234.50", " 1234.5\u00a0", "1.2345E+03")],
        *[(t, -12.5) for t in ("(12.5)", "($12.50)", "$ (12.50)", "−12.5", "12,5-", "-$12.5", "€ -12,5")],
        *[(t, 0.125) for t in ("12.5%", "12,5 %", "0,125", ".125", "1.25e-1", "０.１２５")],
        ("12,34,567.5", 1234567.5),
        ("1.234.567", 1234567),
        ("$1,234", 1234),
        ("1.234", 1.234),
        ("12,- €", 12),
        ("+7", 7),
        (" $-   ", 0),
        ("$    5.00", 5),
    ],
)
def test_numbers(text, value):
    assert typed(text) == ([value], [])


def test_percentages_in_a_file_need_no_note(read):
    assert read("a,b\nx,12%\ny,7.5%")["b"].tolist() == [0.12, 0.075]


@given(st.lists(st.integers(-(10**12), 10**12), min_size=1), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_amount_survives_any_marks(cents, marks):
    texts = [f"{cent / 100:,.2f}".translate(str.maketrans(",.", marks)) for cent in cents]
    assert typed(*texts)[0] == [cent / 100 for cent in cents]


@given(st.lists(st.text("0123456789.,-/: %$(e)aT٣²\n'", max_size=12), min_size=1, max_size=4))
def test_any_text_is_read_or_refused_by_name(texts):
    try:
        assert len(typed(*texts)[0]) == len(texts)
    except ValueError as error:
        assert "column 'x'" in str(error)


@pytest.mark.parametrize(
    "text",
    [
        *["2024-01-31", "2024/1/31", "31/01/2024", "1/31/2024", "31.1.2024", "31 Jan 2024", "31-JAN-2024"],
        *["January 31st, 2024", "Wed, 31 Jan 2024 00:00:00 GMT", "31. Januar 2024", "2024-01-31T00:00:00Z"],
        *["2024-01-31T02:00+02:00", "1/31/2024 12:00 AM", "30/01/2024 7:00:00 pm EST", "2024年1月31日"],
        "2024-01-30 22:30:00.000 -0130",
    ],
)
def test_dates(text):
    assert typed(text) == ([pd.Timestamp(2024, 1, 31)], [])


def test_dates_that_look_like_numbers_need_a_name():
    assert typed("20240131", "45322", name="order_date")[0] == [pd.Timestamp(2024, 1, 31)] * 2
    assert typed("20240131", "45322", name="updates")[0] == [20240131, 45322]


def test_a_two_digit_year_is_reported():
    values, (note,) = typed("31-Jan-24", "01-Feb-65")
    assert values == [pd.Timestamp(2024, 1, 31), pd.Timestamp(1965, 2, 1)]
    assert "'31-Jan-24' was read as 2024-01-31" in note


@pytest.mark.parametrize(
    "texts",
    [
        ["01234", "12345"],
        ["12345678901234567", "12345678901234568"],
        ["+4915112345678", "+4915112345679"],
        ["NA", "EU", "None"],
        ["yes", "no"],
        ["1.2.10", "1.3.11"],
        ["18-24", "25-34"],
        ["May", "June"],
    ],
)
def test_what_stays_text(texts):
    assert typed(*texts) == (texts, [])


def test_a_postcode_is_known_by_its_name_but_a_count_is_not():
    assert typed("12345", name="Zip Code")[0] == ["12345"]
    assert typed("12345", name="phone_minutes")[0] == [12345]
    assert typed('="01234"', "'01235")[0] == ["01234", "01235"]


def test_missing_values_and_booleans():
    assert typed("1", "", "NA", "n/a", "-", "#DIV/0!", "None", "?") == ([1] + [None] * 7, [])
    assert typed("TRUE", "false", "") == ([True, False, None], [])


def test_na_among_words_is_missing_only_where_the_numbers_use_it(read):
    table = read("tier,region,x\nGold,EU,1\nNA,NA,NA\n")
    assert table.isna().iloc[1].tolist() == [True, False, True]


def test_stray_words_are_missing_and_reported():
    values, (note,) = typed("1", "2", "3", "ask Bob")
    assert values == [1, 2, 3, None] and "'ask Bob'; 1 of 4 rows" in note


@pytest.mark.parametrize(("texts", "cause"), [([*"123123123123", "4+"], "'4+'"), (["$1", "€2"], "$ and €")])
def test_doubtful_numbers_stay_text_with_a_note(texts, cause):
    values, (note,) = typed(*texts)
    assert values == texts and cause in note


def test_types_overrule_the_guess():
    assert typed("01", "02", types={"x": "interval"})[0] == [1, 2]
    assert typed("1,234", types={"x": "nominal"})[0] == ["1,234"]
    with pytest.raises(ValueError, match="'x' should hold numbers, but holds 'a'"):
        typed(*"abcd", types={"x": "ratio"})


def test_stored_numbers_beside_text_keep_their_value():
    assert typed(1.234, "2,5", "1.000", Decimal("0.5"), None)[0] == [1.234, 2.5, 1000, 0.5, None]


@pytest.mark.parametrize(
    ("text", "option", "value"),
    [
        ('a,x\nq,"1,234"', {"decimal": "."}, 1234),
        ("a;x\nq;1.234", {"decimal": ","}, 1234),
        ("a,x\nq,1.234 €", {"decimal": ","}, 1234),
        ("a,x\nq,1.234\nr,987\ns,450", {"decimal": ","}, 1234),
        ("a;x\nq;1,234", {"decimal": ","}, 1.234),
        ("a,x\nq,01/02/2024", {"dayfirst": True}, pd.Timestamp(2024, 2, 1)),
        ("a,x\nq,01/02/2024", {"dayfirst": False}, pd.Timestamp(2024, 1, 2)),
    ],
)
def test_an_ambiguous_value_is_refused_until_the_option_is_given(read, text, option, value):
    with pytest.raises(ValueError, match=f"column 'x' holds .*{next(iter(option))}="):
        read(text)
    assert read(text, **option)["x"][0] == value


def test_other_values_settle_an_ambiguous_one(read):
    row = read("a;b;c;d\n1.234;2,5;01/02/2024;01/13/2024").iloc[0]
    assert (row["a"], row["c"]) == (1234, pd.Timestamp(2024, 1, 2))
    with pytest.raises(ValueError, match="written in two ways"):
        typed("13/01/2024", "01/13/2024", "01/02/2024")
    with pytest.raises(ValueError, match="'13/01/2024', which does not fit dayfirst=False"):
        read("x\n13/01/2024\n01/02/2024", dayfirst=False)


FIRST = {"spend": ["1,234.50"], "cost": ["2.5"], "day": ["31/01/2024"], "zip": ["01234"]}


def test_rules_read_one_row_as_the_first_table_was_read():
    table, notes = again(FIRST, {"spend": ["1,234"], "day": ["01/02/2024"], "zip": [1234]})
    assert (table.iloc[0].tolist(), notes) == ([1234, pd.Timestamp(2024, 2, 1), "01234"], [])


def test_rules_yield_to_a_table_that_is_plainly_written_another_way():
    second = {"spend": ["1,234"] * 2, "cost": ["2,5"] * 2, "day": ["01/02/2024", "01/31/2024"]}
    assert again(FIRST, second)[0].iloc[0].tolist() == [1.234, 2.5, pd.Timestamp(2024, 1, 2)]


def test_a_column_keeps_its_own_convention_in_a_mixed_table():
    table, _ = again({"a": ["1.5"], "b": ["1,5"]}, {"a": ["2.5"], "b": ["1,234"]})
    assert table["b"][0] == 1.234


def test_an_option_that_overruled_the_custom_is_remembered(read):
    rules = learn_rules(read("a,x\nq,01.02.2024", dayfirst=False))
    assert apply_rules(pd.DataFrame({"x": ["03.04.2024"]}), rules)[0]["x"][0] == pd.Timestamp(2024, 3, 4)


def test_a_change_of_unit_is_never_silent():
    with pytest.raises(ValueError, match=r"\$ and €"):
        again({"x": ["$1"]}, {"x": ["€1"]})
    table, (note,) = again({"x": ["12%"]}, {"x": ["15"]})
    assert table["x"][0] == 0.15 and "no % sign" in note
    assert "no % signs" in again({"x": [12]}, {"x": ["15%"]})[1][0]


@pytest.mark.parametrize("entry", [{"decimal": "x"}, {"unit": 3}, {"file": {"encoding": 5}}])
def test_a_damaged_rule_is_refused(entry):
    with pytest.raises(ValueError, match="rule of column 'x'"):
        apply_rules(pd.DataFrame({"x": ["1"]}), {"x": {"kind": "number", **entry}})


def test_a_typed_table_passes_through_on_its_own_index():
    frame = pd.DataFrame(
        {0: [1.5, np.nan], "b": [True, False], "c": pd.Categorical(["1", "2"]), "d": [[1], [2]]}, index=[7, 7]
    ).assign(e=pd.to_timedelta([1, 2], "D"), f=["u", "v"], g=pd.array([1, None], "Int64"))
    pd.testing.assert_frame_equal(apply_rules(frame, learn_rules(frame))[0], frame)
