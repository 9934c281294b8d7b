import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from clusterlib import read_table, segment
from clusterlib.segments import _workbook

TABLE = pd.DataFrame(
    {
        "id": [1234567890123456789 + n for n in range(6)],
        "=plan": ["=1+1"] * 4 + ["@SUM(A1)"] * 2,
        "spend": [1, 2, 3, 10, 50, 60],
        "remark": ["#N/A!", "+1 a", "bell\a", "-x", "=A1", "fine"],
    }
)


@pytest.fixture(scope="module")
def result():
    return segment(TABLE, describe="spend", types={"id": "ignore"}).rename({1: "=cmd()"})


@pytest.fixture(scope="module")
def book(result, tmp_path_factory):
    path = tmp_path_factory.mktemp("book") / "segments.xlsx"
    result.to_excel(TABLE, path)
    return load_workbook(path)


def test_sizes_and_profiles_beside_the_whole(book):
    sizes = [row[1:4] for row in book["Segments"].values]
    assert sizes[2] == ("=cmd()", 2, pytest.approx(1 / 3))
    profiles = {row[:2]: row[2:] for row in book["Profiles"].values}
    assert profiles["spend", "mean"] == (21, 4, 55)
    assert profiles["=plan", "share: =1+1"] == (pytest.approx(2 / 3), 1, 0)


def test_members_keep_their_values(book):
    header, *rows = book["Members"].values
    members = pd.DataFrame(rows, columns=header)
    assert members["id"].tolist() == TABLE["id"].astype(str).tolist()
    assert members["=plan"].tolist() == TABLE["=plan"].tolist()
    assert members["segment"].tolist() == [0, 0, 0, 0, 1, 1]


def test_no_cell_is_a_formula_or_an_error(book):
    assert {cell.data_type for sheet in book for row in sheet.rows for cell in row} == {"s", "n"}


def test_too_many_rows_are_refused_and_the_old_file_stays(result, tmp_path, monkeypatch):
    path = tmp_path / "segments.xlsx"
    result.to_excel(TABLE, path)
    old = path.read_bytes()
    monkeypatch.setattr(_workbook, "MAX_ROWS", 5)
    with pytest.raises(ValueError, match="past a workbook's limit"):
        result.to_excel(TABLE, path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [old]


def test_weights_that_were_an_array_are_asked_for_on_another_table(tmp_path):
    result = segment(TABLE, sample_weight=np.arange(1, 7))
    result.to_excel(TABLE, tmp_path / "a.xlsx")
    with pytest.raises(ValueError, match="the rows need their weights"):
        result.to_excel(TABLE.head(5), tmp_path / "b.xlsx")


def test_text_comes_back_as_it_was_written(tmp_path):
    texts = ["First_x0020_Name", "_x005F_", "_x0041__x0042_", "a_x12_b", "a\uffffb", "金卡 🙂"]
    result = segment(TABLE, n_clusters=2)
    result.to_excel(TABLE.assign(odd_x0020_name=texts), tmp_path / "t.xlsx")
    found = read_table(tmp_path / "t.xlsx", sheet="Members")["odd_x0020_name"]
    assert found.tolist() == [text.replace("\uffff", "\N{REPLACEMENT CHARACTER}") for text in texts]


def test_new_rows_stand_beside_the_fitted_shares(result, tmp_path):
    result.to_excel(TABLE.tail(4), tmp_path / "t.xlsx")
    header, *rows = load_workbook(tmp_path / "t.xlsx")["Segments"].values
    sizes = pd.DataFrame(rows, columns=header)
    assert sizes["share"].tolist() == [0.5, 0.5]
    assert sizes["share at fit"].tolist() == pytest.approx([2 / 3, 1 / 3])
