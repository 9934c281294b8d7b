import datetime as dt

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clusterlib._reading import read_cells

from .samples import CLEAN, SEMICOLONS, TABLE, lines, same

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Customers\n\n" + CLEAN, "line 3"),
        ("Customers, all\nMarch, 2024\n" + SEMICOLONS, "line 3"),
        ("Region:,North,\nDate:,2024-01-31,\n" + CLEAN, "line 3"),
        ("From,Sales,Europe\n\n" + CLEAN, "line 3"),
        (CLEAN + "Total,,1257.75\n", "line 5"),
        (CLEAN + "Total of all,3 people,1257.75\n", "line 5"),
        (CLEAN.replace("Zoë", "---,---,---\nZoë"), "holds units"),
        ("# saved, by, hand\n" + CLEAN, "line 2"),
        (CLEAN + ",,1257.75\n", "line 5"),
        (CLEAN + "\nSum:,,1257.75\nSource: CRM\n", "line 6"),
        (CLEAN + "Exported by the sales team\n", "line 5"),
        (CLEAN.replace("Ann", "name,zip,spend\nAnn"), "Line 3 repeats"),
        (CLEAN.replace("Zoë", ",,EUR\nZoë"), "holds units"),
    ],
)
def test_what_is_left_out_is_named(read, text, note):
    with pytest.warns(UserWarning, match=note):
        same(read(text))


@pytest.mark.parametrize("row", ["Cy Do,,", "Total,Paris,5", ",,7"])
def test_a_sparse_last_customer_is_kept(read, row, recwarn):
    assert len(read(CLEAN.replace("01234", "Rome").replace("12345", "Oslo") + row)) == 4


def test_options_overrule_the_layout(read):
    same(read("a,b,c\n" + CLEAN + "x,y,1\n", header_row=2, footer_rows=1))
    same(read(CLEAN.replace(",", ":"), separator=":"))
    assert read("a,1\nb,2\n", header_row=0).to_dict("list") == {"column 1": ["a", "b"], "column 2": [1, 2]}


def test_unusual_headers(read):
    assert list(read("# of calls,b\n1,x\n2,y\n")) == ["# of calls", "b"]
    with pytest.warns(UserWarning, match="read as one column"):
        read('"a,b"\n"x,2"\n')
    assert list(read(",a,b\n0,x,y\n1,z,w\n")) == ["column 1", "a", "b"]
    assert list(read('"total\n spend",b\n1,2\n')) == ["total spend", "b"]
    assert read("note\nplain\na;b\nc\nd\ne\n")["note"][1] == "a;b"


@pytest.mark.parametrize(
    "header",
    ["name,2024,2023", "name,city,2023", "name,2020,2010", "name,2024-02-01,2024-01-01", "2022,2023,2024"],
)
def test_years_and_dates_can_be_names(read, header):
    cells = ["x" if name.isalpha() else "15" for name in header.split(",")]
    with pytest.warns(UserWarning, match="could be values"):
        table = read("\n".join([header, *[",".join(cells)] * 3]))
    assert (list(table), len(table)) == (header.split(","), 3)


@pytest.mark.parametrize(
    "text", ["Ann,Rome,1985/Bo,Oslo,1990/Cy,Bern,1970", "Ann,Rome,2000/Bo,Oslo,30/Cy,Rome,20"]
)
def test_a_first_row_with_a_year_can_be_data(read, text):
    with pytest.raises(ValueError, match="looks like data"):
        read(lines(text))


@pytest.mark.parametrize(
    "text", ["Ann,2000,1950/Bo,500,300/Cy,70,20", "Ann,2000/Bo,3500/Cy,20", "q,1,2,3/x,5,5,4/y,3,1,2"]
)
def test_names_that_could_be_values_get_a_warning(read, text):
    with pytest.warns(UserWarning, match="could be values.*header_row=0"):
        read(lines(text))


@pytest.mark.parametrize("first", ["name,spend", "Customers/name,spend", "name,2023"])
@pytest.mark.parametrize(
    "second",
    [
        "region,target/N,5/S,6",
        "Targets/region,target/N,5",
        "region,boss/N,p/S,q",
        "region,2023,2024/N,5,7/S,6,8",
    ],
)
@pytest.mark.filterwarnings("ignore:.*could be values")
def test_two_tables_are_refused_and_each_can_be_read(read, first, second):
    text = lines(f"{first}/a,1/b,2/c,3//{second}")
    with pytest.raises(ValueError, match="two tables.*'name .*'region ") as caught:
        read(text)
    one, other = ({remedy.option: remedy.value} for remedy in caught.value.note.remedies)
    assert read(text, **one, header_row=first.count("/") + 1)["name"].tolist() == ["a", "b", "c"]
    assert read(text, **other)["region"][0] == "N"


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("name,city/a,x/b,y/c,z//region,boss/N,p/S,q", "Line 6 may start a second table"),
        ("name,spend,,region,target/a,1,,N,5/b,2,,S,6/c,3,,,", "side by side"),
    ],
)
def test_what_may_be_two_tables_gets_a_warning(read, text, note):
    with pytest.warns(UserWarning, match=note):
        read(lines(text))


@pytest.mark.parametrize(
    "text",
    [
        "name,spend/a,1/b,2/c,3//d,4/e,5/f,6",
        "name,spend/a,1/b,2/c,3//d,unknown/e,5/f,6",
        "name,spend/a,1/b,2/c,3//d,2000/e,5/f,6",
        "name,city,job/a,x,p/b,y,q/c,z,r//d,x,/e,y,/f,z,",
        "name,spend,/a,1/b,2/c,3/d,4/e,5/f,6",
        "How old are you/1/2/3/4/5/6",
    ],
)
def test_an_ordinary_table_raises_no_alarm(read, text):
    assert len(read(lines(text))) == 6


def test_a_list_of_export_details_is_no_table(read):
    with pytest.warns(UserWarning, match="names are on line 6"):
        same(read(lines("Report,Sales/Region,North/Year,2024/Rows,3//") + CLEAN))


def test_two_exports_with_an_empty_line_between_are_joined(read):
    with pytest.warns(UserWarning, match="Line 6 repeats"):
        same(read(f"{CLEAN}\n{CLEAN}"), pd.concat([TABLE, TABLE], ignore_index=True))


CELLS = [
    st.sampled_from(["north", "New York", "a b c d"]),
    st.integers(0, 3000),
    st.dates(dt.date(1950, 1, 1)),
]


@given(
    st.data(),
    st.lists(st.sampled_from(CELLS), min_size=2, max_size=5),
    st.sets(st.integers(2, 12), max_size=3),
)
def test_empty_lines_never_cost_a_row(tmp_path_factory, data, columns, empty_lines):
    rows = data.draw(st.lists(st.tuples(*columns), min_size=4, max_size=12))
    rows = [[str(cell) for cell in row] for row in rows]
    written = [",".join(row) for row in [[f"c{j}" for j in range(len(columns))], *rows]]
    for position in empty_lines:
        written.insert(position, "")
    path = tmp_path_factory.mktemp("empty_lines") / "a.csv"
    path.write_text("\n".join(written), "utf-8")
    assert read_cells(path).table.to_numpy().tolist() == rows
