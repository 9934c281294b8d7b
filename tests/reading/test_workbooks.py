import datetime as dt
import zipfile

import openpyxl
import pandas as pd
import pytest

from clusterlib import read_table
from clusterlib._reading import _formats, _sheet_xml

from .samples import TABLE, same

pytestmark = pytest.mark.filterwarnings("error")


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


def test_a_title_page_is_never_the_sheet_that_is_advised(tmp_path):
    labelled = [["Sales"], ["Author:", "Finance"], ["Year:", 2024]]
    same(read_table(workbook(tmp_path / "a.xlsx", Title=labelled, Data=ROWS)))
    path = workbook(tmp_path / "b.xlsx", Title=[["Report", 7], ["Year", 2024]], Data=ROWS)
    with pytest.raises(ValueError, match="sheet='Data'"):
        read_table(path)


def customers(path, change):
    book = openpyxl.Workbook()
    book.active.append(["name", "spend", "random"])
    for number in range(200):
        book.active.append([f"c{number}", number, number % 7 / 8])
    change(book.active)
    book.save(path)
    return path


@pytest.mark.parametrize(
    "hide",
    [
        lambda sheet: setattr(sheet.column_dimensions["C"], "hidden", True),
        lambda sheet: setattr(sheet.column_dimensions["C"], "width", 0.01),
        lambda sheet: sheet.column_dimensions.group("C", "F", hidden=True),
    ],
)
def test_a_hidden_column_is_left_out_unless_it_has_a_type(tmp_path, hide):
    path = customers(tmp_path / "a.xlsx", hide)
    with pytest.warns(UserWarning, match="'random' is hidden"):
        assert list(read_table(path)) == ["name", "spend"]
    assert read_table(path, types={"random": "interval"})["random"][1] == 1 / 8


def test_hidden_rows_are_kept_with_a_warning(tmp_path):
    path = customers(tmp_path / "a.xlsx", lambda sheet: sheet.row_dimensions.group(3, 4, hidden=True))
    with pytest.warns(UserWarning, match="hidden or filtered rows .2 in all, first row 3"):
        assert len(read_table(path)) == 200


def test_a_formula_without_a_value_is_named(tmp_path):
    path = customers(tmp_path / "a.xlsx", lambda sheet: sheet.cell(3, 2, "=1+1"))
    with pytest.warns(UserWarning, match="without a saved value .1 in all, first in cell B3"):
        assert read_table(path)["spend"].isna().sum() == 1


@pytest.mark.parametrize("text", ["a_x000D_\nb", "a_x000D_b"])
def test_an_escaped_carriage_return_is_a_line_break(tmp_path, text):
    path = customers(tmp_path / "a.xlsx", lambda sheet: sheet.cell(2, 1, text))
    assert read_table(path)["name"][0] == "a\nb"


@pytest.mark.parametrize(
    ("row", "column", "value"),
    [(1048576, 16384, "x"), (300, 8, 7), (202, 5, "x"), (5000, 2, 7), (5000, 1, "x")],
)
def test_a_stray_cell_is_no_row(tmp_path, row, column, value):
    path = customers(tmp_path / "a.xlsx", lambda sheet: sheet.cell(row, column, value))
    with pytest.warns(UserWarning, match=f"(row|line) {row}"):
        assert read_table(path).shape == (200, 3)


def test_dates_times_and_errors(tmp_path):
    rows = [
        ["error", "day", "time"],
        ["#DIV/0!", None, dt.time(23, 40)],
        [1, dt.date(9999, 12, 31), dt.time(0, 5)],
    ]
    table = read_table(workbook(tmp_path / "a.xlsx", Data=rows))
    assert table["error"].isna().tolist() == [True, False]
    assert table["day"][1].date() == dt.date(9999, 12, 31)
    assert table["time"].dt.total_seconds().tolist() == [85_200, 300]


def test_an_ods_file_tells_its_hidden_columns(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in ["abc", "x12"]
    )
    spaces = [
        f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"'
        for each in ("office", "table", "text")
    ]
    content = (
        f'<office:document-content {" ".join(spaces)}><table:table table:name="Data">'
        '<table:table-column table:number-columns-repeated="2"/>'
        f'<table:table-column table:visibility="collapse"/>{rows}</table:table></office:document-content>'
    )
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", content)
    with pytest.warns(UserWarning, match="'c' is hidden"):
        assert read_table(tmp_path / "a.ods").to_dict("list") == {"a": ["x"], "b": [1]}


def test_a_small_workbook_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(_formats, "MAX_BYTES", 10**6)
    with zipfile.ZipFile(workbook(tmp_path / "a.xlsx", Data=ROWS), "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/worksheets/sheet2.xml", " " * 10**6)
    with pytest.raises(ValueError, match="limit is 1,000,000"):
        read_table(tmp_path / "a.xlsx")


def test_a_text_counts_towards_the_limit_in_each_cell_that_shares_it(tmp_path, monkeypatch):
    monkeypatch.setattr(_formats, "MAX_BYTES", 10**6)
    monkeypatch.setattr(_sheet_xml, "MAX_BYTES", 10**6)
    path = workbook(tmp_path / "a.xlsx", Data=[["a"], *[["x" * 30_000]] * 40])
    with pytest.raises(ValueError, match="limit is 1,000,000"):
        read_table(path)
