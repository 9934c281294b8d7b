import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clusterlib import read_table
from clusterlib._reading import read_cells

from .samples import CLEAN, SEMICOLONS, lines, same

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", ",,\n,,,,\n"),
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " |\u00a0"),
        CLEAN.replace("ë", "e\u0308").replace("1234.5", ' "1,234.50"'),
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS,
    ],
)
def test_forms_that_need_no_word(read, text):
    same(read(text))


def test_quoted_line_breaks_long_cells_and_short_lines(read):
    with pytest.warns(UserWarning, match="first line 4"):
        table = read(f'a,b,c\n"x\r\ny",1,2\n{"z" * 200_000},3\n')
    assert table["a"].tolist() == ["x\ny", "z" * 200_000] and table["c"].isna().tolist() == [False, True]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("\ufeff", "is empty"),
        ("\n , \n", "is empty"),
        ("a,b\n", "no rows"),
        ("a,b,,a,b\nx,1,,y,2\n", "two tables side by side"),
        ("x,1,2.5\ny,3,4.5\n", "header_row=0"),
        ("spend\n1,5\n2,5\n", "separator=';'"),
        (CLEAN + "Lee, Jr,11111,5\n", "line 5 has 4 cells"),
        (CLEAN.replace("Ann", '"Ann'), "line 3 opens a quotation mark"),
        (CLEAN.replace("Ann", '"Ann').replace("Bo", '"Bo'), "line 3 opens a quotation mark"),
    ],
)
def test_refusals_name_the_cause(read, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_must_be_named(saved, encoding):
    path = saved(CLEAN, encoding=encoding)
    with pytest.raises(ValueError, match="not UTF-8.*encoding="):
        read_table(path)
    same(read_table(path, encoding=encoding))


@pytest.mark.parametrize(
    "option",
    [{"encoding": "?"}, {"decimal": ";"}, {"separator": "ab"}, {"header_row": 9}, {"types": {"q": "ignore"}}],
)
def test_bad_options(read, option):
    with pytest.raises(ValueError, match=next(iter(option))):
        read(CLEAN, **option)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("id,tags (a;b),n/1,a;b,5/2,a;b,6", ["id", "tags (a;b)", "n"]),
        ("id,tags [a|b|c|d],n/1,a|b|c|d,5/2,a|b|c|d,6", ["id", "tags [a|b|c|d]", "n"]),
        ("id,tags,n/1,a;b;c;d,5/2,a;b;c;e,6", ["id", "tags", "n"]),
        ('id,"a\tb",n/1,"a\tb",5/2,"a\tb",6', ["id", "a b", "n"]),
        ("id,tags a|b,n/1,a|b,5/2,a|b,6", ["id", "tags a|b", "n"]),
        ("Name, first;Town, land/Lee, A;Rom, I/Wu, B;Oslo, N", ["Name, first", "Town, land"]),
        ("a;b/x|y|z;1/x|y|z;2", ["a", "b"]),
        ("name;price, EUR/a;2,5/b;3,5", ["name", "price, EUR"]),
    ],
)
def test_a_mark_inside_cells_is_no_separator(read, text, names):
    assert list(read(lines(text))) == names


def test_a_name_that_stands_again_gets_a_number_that_is_free(read):
    with pytest.warns(UserWarning, match="numbered"):
        table = read("a,a ,a (2),a\n1,2,3,4\n")
    assert table.iloc[0].to_dict() == {"a": 1, "a (3)": 2, "a (2)": 3, "a (4)": 4}


@pytest.mark.parametrize(
    "text",
    [
        'name,note,spend/A,"big,1/B,ok,2/C,tall",3/D,x,4',
        'name,note,spend/A,"big, very,1/B,ok",2/D,x,4',
        'name;spend;note/A;1;"big/B;2;tall"/D;4;x',
        'name, note, spend/A, "big, 1/B, ok", 2/D, x, 4',
    ],
)
def test_quotation_marks_that_swallow_rows_are_named(read, text):
    with pytest.warns(UserWarning, match="Lines 2 to . look like several rows"):
        read(lines(text))


def test_an_address_of_several_lines_needs_no_word(read):
    table = read(lines('name,address,n/A,"1 High St, Flat 2/Leeds, UK",1/B,x,2'))
    assert table["address"][0] == "1 High St, Flat 2\nLeeds, UK"


@given(
    st.lists(st.lists(st.text('xy ,;|\t"', max_size=6), min_size=2, max_size=2), min_size=1, max_size=6),
    st.sampled_from(",;|\t"),
)
def test_any_quoted_cells_come_back(tmp_path_factory, cells, separator):
    rows = [[f"<{first}>", f"<{second}>", "1"] for first, second in cells]
    path = tmp_path_factory.mktemp("quoted") / "a.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([["a", "b", "c"], *rows])
    assert read_cells(path).table.to_numpy().tolist() == rows
