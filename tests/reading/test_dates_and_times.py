import datetime as dt

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from .samples import typed

pytestmark = pytest.mark.filterwarnings("error")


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


def test_a_two_digit_year_is_reported():
    values, (note,) = typed("31-Jan-24", "01-Feb-65")
    assert values == [pd.Timestamp(2024, 1, 31), pd.Timestamp(1965, 2, 1)]
    assert "two-digit years" in note and "'31-Jan-24'" in note


@given(
    st.lists(st.datetimes(dt.datetime(1000, 1, 1)), min_size=1, max_size=5),
    st.sampled_from(["%Y-%m-%d %H:%M:%S.%f", "%d.%m.%Y %H:%M:%S.%f", "%b %d, %Y %I:%M:%S.%f %p"]),
)
def test_any_moment_survives_any_spelling(moments, spelling):
    assert typed(*(moment.strftime(spelling) for moment in moments)) == (moments, [])


def test_two_orders_in_one_column_are_named():
    values, (note,) = typed("31/01/2024", "01/31/2024")
    assert values == [pd.Timestamp(2024, 1, 31)] * 2 and "two ways" in note


IMPOSSIBLE_TIMES = ["09:30:99", "15:00 am", "0:30 pm", "09:60"]


@pytest.mark.parametrize(
    "text",
    [
        *["12345", "012345", "2024", "12340101", "2024-02-30", "2024-31-01", "2024-01-31 24:30"],
        *(f"2024-01-31 {time}" for time in [*IMPOSSIBLE_TIMES, "10:00+19:00"]),
    ],
)
def test_what_is_no_date_is_missing_and_named(text):
    values, (note,) = typed("2024-01-29", "2024-01-30", "2024-01-31", text)
    assert values[2:] == [pd.Timestamp(2024, 1, 31), None] and repr(text) in note


@pytest.mark.parametrize("text", [*IMPOSSIBLE_TIMES, *(f"2024-01-31 {time}" for time in IMPOSSIBLE_TIMES)])
def test_a_column_of_impossible_times_is_text_with_a_note(text):
    values, (note,) = typed(text)
    assert values == [text] and "read as text" in note


def test_a_count_of_days_among_the_dates_is_a_date_with_a_note():
    values, (note,) = typed("2024-01-29", "2024-01-30", "45322")
    assert values[2] == pd.Timestamp(2024, 1, 31) and "spreadsheet's days" in note


@pytest.mark.parametrize(
    "text", ["23:40", "23:40:00", "11:40 PM", "23:40 CST", "11:40 p.m. IST", "0 days 23:40:00"]
)
def test_a_time_of_day_is_the_time_since_midnight(text):
    assert typed(text) == ([pd.Timedelta(hours=23, minutes=40)], [])


@pytest.mark.parametrize("time", ["23:59:59.9999999", "23:59:59-05:00"])
def test_the_last_day_stays_on_the_calendar(time):
    assert typed(f"9999-12-31 {time}") == ([dt.datetime.max], [])


def test_a_full_year_keeps_its_century():
    assert typed("1 Jan 0001") == ([dt.datetime.min], [])


def test_a_length_with_units_among_times_is_read():
    values, notes = typed(*["0:30:00"] * 9, "2h 10m", "45 min", "1.5 hours")
    assert ([value.total_seconds() for value in values[-3:]], notes) == ([7800, 2700, 5400], [])


def test_zones():
    assert typed("2024-01-31 09:00 CST")[0] == [pd.Timestamp(2024, 1, 31, 15)]
    assert typed("09:00 CST", "09:00 CDT") == ([pd.Timedelta(hours=9)] * 2, [])


@given(st.lists(st.timedeltas(dt.timedelta(-9999), dt.timedelta(9999)), min_size=1, max_size=5))
def test_any_duration_survives_as_pandas_or_python_writes_it(durations):
    assert typed(*map(str, durations)) == (durations, [])
    assert typed(*(str(pd.Timedelta(each)) for each in durations)) == (durations, [])
