import pandas as pd
import pytest

from .samples import typed

pytestmark = pytest.mark.filterwarnings("error")


def test_dates_that_look_like_numbers_need_a_name():
    assert typed("20240131", "45322", name="order_date")[0] == [pd.Timestamp(2024, 1, 31)] * 2
    assert typed("20240131", "45322", name="updates")[0] == [20240131, 45322]


def test_a_postcode_is_known_by_its_name_but_a_count_is_not():
    assert typed("12345", name="Zip Code")[0] == ["12345"]
    assert typed("12345", name="phone_minutes")[0] == [12345]
    assert typed('="01234"', "'01235")[0] == ["01234", "01235"]


@pytest.mark.parametrize(
    "name",
    [
        *["spend_to_date", "SalesToDate", "paid through date", "days_since_date", "update", "candidate"],
        *["revenue_iphone", "minutes_phone", "phone", "income_by_zip", "zip_population", "unzip"],
    ],
)
def test_amounts_stay_numbers_whatever_their_name_ends_in(name):
    assert typed("12500", "23000", name=name) == ([12500, 23000], [])


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("order_date", "45322", pd.Timestamp(2024, 1, 31)),
        ("DateJoined", "20240131", pd.Timestamp(2024, 1, 31)),
        ("Postleitzahl", "50667", "50667"),
        ("ship_to_zip", "50667", "50667"),
        ("Home Phone", "5551234567", "5551234567"),
    ],
)
def test_a_guess_is_announced_and_gives_way_to_a_type(name, text, value):
    values, (note,) = typed(text, name=name)
    assert values == [value] and "is named like" in note
    assert typed(text, name=name, types={name: "interval"}) == ([int(text)], [])
