import unicodedata
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clusterlib._reading._text import clean

from .samples import typed

pytestmark = pytest.mark.filterwarnings("error")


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
    "texts",
    [
        ["01234", "12345"],
        ["038.9", "250.00", "250.0"],
        ["01,5", "2,5"],
        ["1,2,3", "1", "2,3"],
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


def test_a_rare_leading_zero_among_amounts_is_named():
    values, (note,) = typed(*map(str, range(100)), "007")
    assert values[-1] == "007" and "'007'" in note


@pytest.mark.parametrize("separator", ",\t|")
@pytest.mark.parametrize("texts", [["1,2", "1,3", "3"], ["0,1", "0,2", "1"], ["10,11", "101,102", "11"]])
def test_lists_of_codes_are_no_decimals(read, separator, texts):
    text = "\n".join([f"k{separator}x", *(f'a{separator}"{cell}"' for cell in texts)])
    with pytest.warns(UserWarning, match="read as a list of codes.*decimal=','"):
        assert read(text)["x"].tolist() == texts
    assert read(text, decimal=",")["x"].tolist() == [float(cell.replace(",", ".")) for cell in texts]


def test_decimals_that_could_be_lists_get_a_note():
    values, (note,) = typed("2,1", "3,1", "3")
    assert values == [2.1, 3.1, 3] and "decimal comma" in note
    assert typed("72,5", "80,1") == ([72.5, 80.1], [])


def test_every_character_is_composed_as_python_composes_it():
    # Some pass unexamined for speed, and pyarrow 16 to 25 would decompose the others.
    texts = [f"<o{chr(point)}>" for point in range(0xA1, 0xD800) if not chr(point).isspace()]
    assert clean(pa.array(texts)).to_pylist() == [unicodedata.normalize("NFC", text) for text in texts]
