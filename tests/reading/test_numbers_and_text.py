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


def test_a_number_with_an_exponent_has_no_thousands(read):
    assert read("a;b\n1.957E+03;2,500e1").iloc[0].tolist() == [1957, 25]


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
        ["5m", "10m"],
        ["3M", "6M", "12M"],
        ["12A", "12B", "14B"],
        ["<=50K", ">50K"],
        ["<18", "18-64", "65+"],
        ["192.168.100.101", "172.116.254.100"],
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
    assert values == [1, 2, 3, None] and "1 of 4 rows" in note and "'ask Bob'" in note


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
    "texts",
    [
        [*map(str, range(100)), "007"],
        ["120", "340", "560", "050"],
        ["1200", "3400", "5600", "0950"],
        ["0012.50"],
        ["5", "7", "08", "09", "12", "15"],
    ],
)
def test_a_padded_amount_is_a_number(texts):
    assert typed(*texts) == ([float(text) for text in texts], [])


@pytest.mark.parametrize(("name", "first"), [("x", 10000), ("store_code", 100), ("CustomerID", 100)])
def test_a_rare_leading_zero_among_codes_is_kept_and_named(name, first):
    texts = [*map(str, range(first, first + 50)), f"0{first // 10}"]
    values, (note,) = typed(*texts, name=name)
    assert values == texts and texts[-1] in note


INCOMES = [str(30_000 + 700 * step) for step in range(20)]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[(t, 1.2e6) for t in ("1.2M", "1,2 Mio.", "1.2m", "$1.2M", "1.2 million", "1,2M €", "1200k")],
        *[("1.1k", 1100), ("950 K", 950_000), ("-2.5k", -2500), ("(3k)", -3000), ("2bn", 2e9)],
    ],
)
def test_an_abbreviated_amount_is_multiplied(text, value):
    values, notes = typed(*INCOMES, text)
    assert (values[-1], notes) == (value, [])


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1000+", 1000),
        ("<0.5", 0.5),
        ("< 0,5", 0.5),
        ("≥90", 90),
        ("100k+", 1e5),
        ("over 100", 100),
        ("~40", 40),
    ],
)
def test_a_bound_is_the_number_in_it(text, value):
    values, (note,) = typed(*INCOMES, *[text] * 30)
    assert values[-1] == value and "bounds" in note


def test_a_bound_among_few_amounts_is_no_level():
    assert typed("10", "250", "1000+", "1000+")[0] == [10, 250, 1000, 1000]


def test_a_column_may_be_abbreviated_throughout():
    assert typed("950k", "1.2M", "3B") == ([950e3, 1.2e6, 3e9], [])
    assert typed("12", "850", "1.2K", "3M") == ([12, 850, 1200, 3e6], [])


@pytest.mark.parametrize(("name", "codes"), [("x", ["12A", "12B", "7C"]), ("InvoiceNo", ["C17"])])
def test_codes_among_numbers_keep_the_column_as_text(name, codes):
    texts = [*map(str, range(1, 40)), *codes]
    values, (note,) = typed(*texts, name=name)
    assert values == texts and "codes" in note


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
