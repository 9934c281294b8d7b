"""A cell that reads two ways is settled by its own column, or refused with an option that reads it."""

import pandas as pd
import pytest

from clusterlib import read_table
from clusterlib._reading import _times, parse

from .samples import again, typed

pytestmark = pytest.mark.filterwarnings("ignore:.*two-digit years")


@pytest.fixture(autouse=True)
def in_2026(monkeypatch):
    monkeypatch.setattr(_times, "this_year", lambda: 2026)


def file_of(separator, **columns):
    return pd.DataFrame(columns).to_csv(sep=separator, index=False)


def ways_out(read, text, **options):
    """The table under each option that the refusal names."""
    with pytest.raises(ValueError, match="which may be") as caught:
        read(text, **options)
    return [read(text, **{remedy.option: remedy.value}) for remedy in caught.value.note.remedies]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("mark", ".,")
def test_a_trailing_zero_beside_hundreds_shows_thousands(read, separator, mark):
    text = file_of(separator, k=list("abc"), x=["950", f"1{mark}200", f"12{mark}345"])
    assert read(text)["x"].tolist() == [950, 1200, 12345]


@pytest.mark.parametrize(
    ("separator", "other", "texts", "values"),
    [
        (",", "a", ["1.250", "2.500"], [1.25, 2.5]),
        (",", "192.168.100.101", ["1.250", "2.500"], [1.25, 2.5]),
        (",", "3.5", ["52,000", "61,500"], [52000, 61500]),
        (";", "3,5", ["1.250", "2.500"], [1250, 2500]),
        (";", "3,5", ["1,250", "2,500"], [1.25, 2.5]),
        (";", "3.5", ["1.250", "2.500"], [1.25, 2.5]),
    ],
)
def test_a_file_in_one_locale_is_read(read, separator, other, texts, values):
    assert read(file_of(separator, other=other, x=texts))["x"].tolist() == values


@pytest.mark.parametrize(
    ("separator", "other", "texts"),
    [
        ("\t", "a", ["1.200", "85"]),
        (",", "3.5", ["1.200", "85"]),
        (",", "72,5", ["1.200", "2.500"]),
        ("\t", "1.234.567", ["1.200", "2.500"]),
        (",", "72,5", ["1,200", "2,500"]),
        (";", "192.168.100.101", ["1.200", "2.500"]),
    ],
)
def test_another_column_lends_no_decimal_mark(read, separator, other, texts):
    tables = ways_out(read, file_of(separator, other=other, x=texts))
    assert {table["x"][0] for table in tables} == {1.2, 1200}


def test_another_column_lends_no_date_order(read):
    tables = ways_out(read, file_of(",", other=["01/13/2024"], x=["01/02/2024"]))
    assert [(table["other"][0].day, table["x"][0].month) for table in tables] == [(13, 2), (13, 1)]


def test_columns_of_two_locales_each_take_a_format(read):
    text = file_of("\t", a=["1,200", "3"], b=["1,200", "3"])
    assert read(text, formats={"a": "1,234.5", "b": "1.234,5"}).iloc[0].tolist() == [1200, 1.2]


@pytest.mark.parametrize(
    ("texts", "seconds"),
    [
        (["05:30", "59:59", "1:02:10"], [330, 3599, 3730]),
        (["75:30", "0:12:45"], [4530, 765]),
        (["1:02.5", "12:45"], [62.5, 765]),
        (["09:30", "14:05:10"], [34200, 50710]),
        (["0:15", "9:30", "17:45"], [900, 34200, 63900]),
        (["09:30", "24:00"], [34200, 86400]),
        (["37:30", "40:00:00"], [135000, 144000]),
    ],
)
def test_minutes_or_hours(texts, seconds):
    assert [value.total_seconds() for value in typed(*texts)[0]] == seconds


@pytest.mark.parametrize("texts", [["12:45", "59:59"], ["12:45", "1:02:10"]])
def test_a_format_for_minutes_leaves_the_times_of_day(read, texts):
    tables = ways_out(read, file_of(",", start="09:30", x=texts))
    assert [table.iloc[0].dt.total_seconds().tolist() for table in tables] == [[34200, 765], [34200, 45900]]


@pytest.mark.parametrize(
    ("name", "texts"),
    [("x", ["3:45", "4:10", "12:01"]), ("x", ["03:45"]), ("call_duration", ["07:45", "12:45"])],
)
def test_lengths_below_a_day_are_not_taken_for_hours(read, name, texts):
    in_minutes, in_hours = ways_out(read, file_of(",", **{name: texts}))
    assert in_minutes[name].tolist() == [pd.Timedelta(f"0:{text}") for text in texts]
    assert in_hours[name].tolist() == [pd.Timedelta(f"{text}:00") for text in texts]


def test_a_second_refusal_keeps_the_first_ones_format(read):
    text = file_of(",", a=["59:59"], b=["59:59"])
    in_minutes, _ = ways_out(read, text, formats={"a": "mm:ss"})
    assert in_minutes.iloc[0].dt.total_seconds().tolist() == [3599, 3599]


@pytest.mark.parametrize("spelling", ["%d/%m/%y", "%d-%b-%y", "%b %d, %y", "%m/%d/%y 09:30"])
@pytest.mark.parametrize(
    ("name", "years"),
    [
        ("x", [1945, 1960, 1955, 1970, 1938, 1935, 1929, 1939]),
        ("x", range(1915, 2009)),
        ("x", range(1965, 2025)),
        ("x", range(2024, 2034)),
        ("x", range(2028, 2034)),
        ("x", range(1998, 2031)),
        ("dob", range(1928, 1939)),
        ("BirthDate", [1938, 1975, 1990, 2005, 2020]),
        ("Geburtsdatum", range(1922, 1950)),
    ],
)
def test_the_century_of_two_digit_years(name, years, spelling):
    dates = [pd.Timestamp(year, 1 + year % 12, 13 + year * 7 % 16) for year in years]
    values, _ = typed(*(date.strftime(spelling) for date in dates), name=name)
    assert [value.normalize() for value in values] == dates


def test_years_that_fit_either_century_are_refused(read):
    tables = ways_out(read, file_of(",", x=[f"15/03/{year}" for year in range(28, 56)]))
    assert [table["x"].dt.year.tolist() for table in tables] == [[*range(1928, 1956)], [*range(2028, 2056)]]


@pytest.mark.parametrize("spelling", ["%y-%m-%d", "%y/%m/%d", "%y.%m.%d", "%d-%m-%y", "%m/%d/%y", "%d.%m.%y"])
@pytest.mark.parametrize(("first", "last"), [(2024, 2024), (2023, 2024), (2003, 2024), (1985, 2010)])
def test_the_year_may_stand_first_or_last(spelling, first, last):
    days = pd.date_range(f"{first}-01-01", f"{last}-12-31", freq="5D")
    assert typed(*days.strftime(spelling))[0] == days.tolist()


def test_dayfirst_leaves_a_column_that_shows_the_year_first(read):
    days = pd.date_range("2024-01-01", "2024-03-31")
    table = read(file_of(",", sold=days.strftime("%y-%m-%d"), paid="01/02/2024"), dayfirst=True)
    assert table["sold"].tolist() == days.tolist()


def test_a_few_dates_that_may_start_with_the_year_are_refused(read):
    ymd, dmy, _ = ways_out(read, file_of(",", x=["24-01-15", "24-03-02", "23-11-20"]))
    assert (ymd["x"][0], dmy["x"][0]) == (pd.Timestamp(2024, 1, 15), pd.Timestamp(2015, 1, 24))


@pytest.mark.parametrize("frequency", ["MS", "ME"])
def test_monthly_dates_do_not_start_with_the_year(frequency):
    months = pd.date_range("2012", "2024", freq=frequency)
    assert typed(*months.strftime("%d.%m.%y"))[0] == months.tolist()


def test_a_letter_that_would_make_a_number_absurd_is_refused(read):
    tables = ways_out(read, file_of(",", x=[*map(str, range(1, 30)), "12B"]))
    assert [table["x"].iloc[-1] for table in tables] == [12e9, 12, "12B"]


@pytest.mark.parametrize(
    "text",
    [
        "1200 kg",
        "1200kg",
        "1,200.0 sq ft",
        "1200 m2",
        "1200*",
        "1200 (est.)",
        "max. 1200",
        "1200-1500",
        "1200W",
        "1200 ±5",
    ],
)
def test_a_number_with_a_word_never_vanishes(read, text):
    written = file_of(",", x=[*map(str, range(50, 90)), text])
    assert [table["x"].iloc[-1] for table in ways_out(read, written)] == [1200, text]
    assert read(written, missing=[text])["x"].count() == 40
    with pytest.raises(ValueError, match="12kg"):
        read(written, types={"x": "ratio"})


def test_the_format_for_words_keeps_the_multiples(read):
    amounts, _ = ways_out(read, file_of(",", x=[*map(str, range(500, 540)), "1.2k", "900 gross"]))
    assert amounts["x"].tolist()[-2:] == [1200, 900]


def test_a_format_says_which_kind_a_column_is(read):
    table = read(
        "weight,postcode\n12 kg,50667\n7.5 kg,80331", formats={"weight": "12kg", "postcode": "1,234.5"}
    )
    assert table.to_dict("list") == {"weight": [12, 7.5], "postcode": [50667, 80331]}


@pytest.mark.parametrize("text", ["ann99@example.com", "087 555 0123", "555-0123", "12 Main Street"])
def test_a_cell_that_is_no_amount_is_missing(text):
    values, (note,) = typed(*map(str, range(50, 90)), text)
    assert values[-1] is None and text in note


def test_a_dataframe_is_refused_with_the_call_that_reads_it():
    frame = pd.DataFrame({"x": ["59:59"], 0: [1.5]}, index=[7])
    with pytest.raises(ValueError, match=r"read_table\(table, \.\.\.\), pass formats=\{'x': 'mm:ss'\}"):
        parse(frame)
    assert read_table(frame, formats={"x": "mm:ss"}).loc[7].tolist() == [pd.Timedelta(seconds=3599), 1.5]


@pytest.mark.parametrize("formats", ["ymd", {"x": "%d"}, {"x": "1900-2100"}, {"y": "ymd"}])
def test_a_bad_format_is_refused(read, formats):
    with pytest.raises(ValueError, match="format"):
        read("x\n1\n", formats=formats)


FIRST = {
    "lap": ["59:59", "1:02:10", "05:30"],
    "born": ["15/03/45", "20/04/38", "21/05/50"],
    "sold": ["98-01-15", "99-02-03", "01-02-03"],
    "income": ["100", "200", "300"],
}
NEXT = {"lap": ["12:45"], "born": ["15/03/30"], "sold": ["02-03-04"], "income": ["1.2M"]}


def test_a_saved_rule_reads_one_row_as_the_first_table_was_read():
    table, _ = again(FIRST, NEXT)
    dates = pd.Timestamp(1930, 3, 15), pd.Timestamp(2002, 3, 4)
    assert table.iloc[0].tolist() == [pd.Timedelta(seconds=765), *dates, 1.2e6]


def test_a_rule_of_the_first_release_reads_as_it_did():
    day_first = {"kind": "date", "dayfirst": True}
    rules = {"lap": {"kind": "duration"}, "born": day_first, "sold": day_first}
    rules["income"] = {"kind": "number", "decimal": "."}
    frame = pd.DataFrame(FIRST | {"income": ["1.200", "950", "1.2M"]}).assign(sold="24-01-15")
    table = parse(frame, rules=rules).frame
    assert table["lap"][0] == pd.Timedelta(hours=59, minutes=59)
    assert (table["born"][1].year, table["sold"][0].year) == (2038, 2015)
    assert table["income"].fillna(-1).tolist() == [1.2, 950, -1]


def test_no_note_quotes_a_cell_outside_its_examples():
    frame = pd.DataFrame(
        {
            "stray": [*map(str, range(20)), "ann@example.com"],
            "born": ["17/03/61"] * 21,
            "card": [*map(str, range(20)), "4111111111111111"],
            "join_date": ["19610317"] * 21,
        }
    )
    notes = parse(frame).notes
    saved = " ".join(str(note.without_examples()) for note in notes)
    assert len(notes) == 4
    assert [cell for cell in ("ann@", "17/03", "4111", "1961") if cell in saved] == []
