import csv
import datetime as dt
import io
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clusterlib import read_table
from clusterlib._reading import read_cells, write_labelled

from .samples import same

pytestmark = pytest.mark.filterwarnings("error")


def labelled(path, **options):
    cells = read_cells(path, **options)
    out = path.with_name("segments.csv")
    write_labelled(cells, cells.parse().rules, pd.DataFrame({"segment": [0] * len(cells.table)}), out)
    with out.open(newline="", encoding="utf-8-sig") as file:
        return [row[:-1] for row in csv.reader(file)]


def test_cells_and_names_are_as_written(saved):
    text = '"total\n spend";zip ;day\n1.234,50 €;01234;31.01.2024\n-5,0; NA;\n'
    assert labelled(saved(text)) == list(csv.reader(io.StringIO(text), delimiter=";"))


def test_stored_values_keep_every_digit(tmp_path):
    columns = {
        "id": [1234567890123456789, 1234567890123456790, None],
        "count": [1, None, 123456789012],
        "amount": [Decimal("12345678901234567890.12"), Decimal("1.10"), None],
        "day": [dt.date(9999, 12, 31), None, dt.date(1, 1, 1)],
        "rate": [0.1, 1 / 3, None],
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    rows = [
        ["" if cell is None else str(cell) for cell in row] for row in zip(*columns.values(), strict=True)
    ]
    assert labelled(tmp_path / "a.parquet") == [list(columns), *rows]


def test_a_formula_stays_text_and_reads_back(saved):
    path = saved("@k,n\n=1+1,-5\n-x,+2\n")
    assert labelled(path) == [["'@k", "n"], ["'=1+1", "-5"], ["'-x", "+2"]]
    same(read_table(path.with_name("segments.csv")).drop(columns="segment"), read_table(path))


@given(st.lists(st.text("aö1 ,;\t\r\n\"'=-@", max_size=5), min_size=1, max_size=5))
def test_any_text_reads_back_the_same(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("texts") / "a.parquet"
    pd.DataFrame({"n": range(len(texts)), "x": texts}).to_parquet(path)
    written = labelled(path)
    assert all(cell in (text, f"'{text}") for (_, cell), text in zip(written[1:], texts, strict=True))
    rules = {"x": {"kind": "text"}}
    before, after = (
        read_cells(file, like=rules).parse_by(rules) for file in (path, path.with_name("segments.csv"))
    )
    assert after.frame["x"].fillna("").tolist() == before.frame["x"].fillna("").tolist()
