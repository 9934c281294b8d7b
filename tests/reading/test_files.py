import datetime as dt
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from clusterlib import read_table
from clusterlib._reading import _formats

CLEAN = "name,zip,spend\nZoë Lee,01234,1234.5\nAnn Wu,12345,20\nBo Li,54321,3.25\n"
TABLE = pd.DataFrame(
    {"name": ["Zoë Lee", "Ann Wu", "Bo Li"], "zip": ["01234", "12345", "54321"], "spend": [1234.5, 20, 3.25]}
)
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
pytestmark = pytest.mark.filterwarnings("error")


def same(table, expected=TABLE):
    pd.testing.assert_frame_equal(table, expected)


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
        read('"a,b"\n"1,2"\n')
    assert list(read(",a,b\n0,x,y\n1,z,w\n")) == ["column 1", "a", "b"]
    assert list(read("name,2023,2024\nx,5,6\ny,7,8\n")) == ["name", "2023", "2024"]
    assert list(read('"total\n spend",b\n1,2\n')) == ["total spend", "b"]
    assert read("note\nplain\na;b\nc\nd\ne\n")["note"][1] == "a;b"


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
        ("a,b,a \n1,2,3\n", "duplicate column names: 'a'"),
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
    ("name", "cause"), [("a.xlsx", "damaged"), ("a.parquet", "damaged"), ("a.xls", "save")]
)
def test_files_that_are_not_what_they_say(saved, name, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(saved(CLEAN, name))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        sheet["B2"].number_format = "00000"
    book.save(path)
    return path


ROWS = [list(TABLE), ["Zoë Lee", 1234, "1.234,50"], ["Ann Wu", 12345, 20], [], ["Bo Li", "54321", 3.25]]


def test_a_workbook_with_numbers_as_text_and_a_cover_sheet(tmp_path):
    same(read_table(workbook(tmp_path / "a.xlsx", Cover=[["Customers"], ["2024"]], Data=ROWS)))


def test_several_tables_need_a_choice(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Old=[["a", "b"], [dt.datetime(2024, 1, 2), True]], New=ROWS)
    with pytest.raises(ValueError, match="'Old', 'New'.*sheet="):
        read_table(path)
    with pytest.raises(ValueError, match="no sheet 'x', only 'Old', 'New'"):
        read_table(path, sheet="x")
    same(read_table(path, sheet="New"))
    assert read_table(path, sheet=0).iloc[0].tolist() == [pd.Timestamp(2024, 1, 2), True]


def test_parquet_keeps_its_types_and_its_named_index(tmp_path):
    table = TABLE.assign(tier=pd.Categorical(["b", "a", "b"], ["b", "a"], ordered=True))
    table.assign(spend=["$1,234.50", "$20", "$3.25"]).set_index("name").to_parquet(tmp_path / "a.parquet")
    same(read_table(tmp_path / "a.parquet"), table)


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(_formats.MAX_BYTES + 1)
    with pytest.raises(ValueError, match="limit is 2,000,000,000"):
        read_table(tmp_path / "big.csv")


def test_small_files_that_unpack_past_the_limit_are_refused(tmp_path, monkeypatch):
    text = pa.DictionaryArray.from_arrays([0] * 30_000, ["x" * 100_000])
    pq.write_table(pa.table({"a": text}), tmp_path / "a.parquet", store_schema=False)
    with pytest.raises(ValueError, match="3,000,000,000 bytes"):
        read_table(tmp_path / "a.parquet")
    monkeypatch.setattr(_formats, "MAX_BYTES", 10**6)
    with zipfile.ZipFile(workbook(tmp_path / "a.xlsx", Data=ROWS), "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/worksheets/sheet2.xml", " " * 10**6)
    with pytest.raises(ValueError, match="limit is 1,000,000"):
        read_table(tmp_path / "a.xlsx")


def test_too_many_columns(read):
    with pytest.raises(ValueError, match="columns or more, and the limit is 20,000"):
        read("a,b\n" + "1," * 20_001)
