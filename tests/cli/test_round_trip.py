"""What `clusterlib segment` writes opens again, and gives the same labels."""

import csv
import datetime as dt
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clusterlib import load_segmentation
from clusterlib.cli import main

ROWS = 24
NAMES = [
    "a b",
    "größe",
    "x,y",
    'say "no"',
    "two\nlines",
    "2024",
    "=sum",
    "id",
    "date",
    "金",
    "n%",
    "min_share",
]
TEXTS = ["Köln", "a,b", 'q"r', "x\ny", "007", "金卡", "it's", "plain", "=A1"]
MOMENTS = [dt.datetime(1, 1, 1), dt.datetime(9999, 12, 31), dt.datetime(1600, 2, 29, 12)]
DURATIONS = st.timedeltas(dt.timedelta(-900), dt.timedelta(9000))
KINDS = [
    (pa.int64(), st.integers(-(2**63) + 1, 2**63 - 1), int),
    (pa.int64(), st.integers(-5, 500), int),
    (pa.float64(), st.floats(-1e12, 1e12), float),
    (pa.bool_(), st.booleans(), lambda text: text == "True"),
    (pa.string(), st.sampled_from(TEXTS), lambda text: text.replace("'=", "=")),
    (pa.date32(), st.dates(), dt.date.fromisoformat),
    (pa.timestamp("us"), st.sampled_from(MOMENTS) | st.datetimes(), dt.datetime.fromisoformat),
    # A negative duration would start a formula, so it is written after a quotation mark.
    (pa.duration("us"), DURATIONS, lambda text: pd.Timedelta(text.removeprefix("'"))),
]


@st.composite
def typed_columns(draw):
    kind, values, read_back = draw(st.sampled_from(KINDS))
    few = draw(st.lists(st.none() | values, min_size=2, max_size=8))
    return pa.array([few[row * 7 % len(few)] for row in range(ROWS)], kind), read_back


def rows_of(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def segment_and_score_again(source, *flags):
    """The rows of segments.csv, once `predict` has given its labels to the input and to itself."""
    out = source.parent / "out"
    assert main(["segment", str(source), "--out", str(out), "--no-report", "--clusters", "2", *flags]) == 0
    written = rows_of(out / "segments.csv")
    labels = load_segmentation(out / "model.json").labels.astype(str).tolist()
    assert [row[-1] for row in written[1:]] == labels
    for path in (source, out / "segments.csv"):
        assert main(["predict", str(out / "model.json"), str(path), "--out", str(out / "again.csv")]) == 0
        assert [row[-1] for row in rows_of(out / "again.csv")[1:]] == labels
    return written


@settings(max_examples=30)
@given(st.dictionaries(st.sampled_from(NAMES), typed_columns(), min_size=1, max_size=5))
def test_any_typed_table(tmp_path_factory, columns):
    source = tmp_path_factory.mktemp("typed") / "in.parquet"
    arrays = {name: array for name, (array, _) in columns.items()}
    pq.write_table(pa.table({"plan": ["basic", "gold"] * (ROWS // 2), **arrays}), source)
    header, *rows = segment_and_score_again(source)
    assert [name.replace("'=", "=") for name in header] == ["plan", *columns, "segment"]
    for position, (array, read_back) in enumerate(columns.values(), start=1):
        assert [read_back(row[position]) if row[position] else None for row in rows] == array.to_pylist()


TABLE = pd.DataFrame(
    {
        "name": [f"Person {letter}" for letter in "abcdefghijklmnopqrst"],
        "tier": ["Doré", "basic"] * 10,
        "spend": [f"{1000 * (n % 2) + n},5" for n in range(20)],
        "joined": [f"{n + 1:02}.0{n % 2 + 1}.2024" for n in range(20)],
    }
)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_and_other_marks(tmp_path, encoding):
    TABLE.to_csv(tmp_path / "in.csv", index=False, sep=";", encoding=encoding)
    written = segment_and_score_again(tmp_path / "in.csv", "--encoding", encoding)
    assert [row[:-1] for row in written[1:]] == TABLE.to_numpy().tolist()


def test_a_last_row_that_was_kept_on_request_is_kept_again(tmp_path):
    (tmp_path / "in.csv").write_text(TABLE.to_csv(index=False) + "Total,,,\n", "utf-8")
    assert len(segment_and_score_again(tmp_path / "in.csv", "--footer-rows", "0")) == 22


def test_the_model_quotes_no_value_of_a_column_that_was_left_out(tmp_path):
    (tmp_path / "in.csv").write_text(TABLE.to_csv(index=False) + "Firstname van der Lastname,,,\n", "utf-8")
    segment_and_score_again(tmp_path / "in.csv", "--ignore", "name")
    saved = json.dumps(json.loads(Path(tmp_path, "out", "model.json").read_bytes()))
    assert "Lastname" not in saved and "Person" not in saved


def test_durations_in_a_workbook(tmp_path):
    table = TABLE.assign(call=[dt.time(0, minute) for minute in np.arange(20) % 2 * 30 + np.arange(20)])
    table.to_excel(tmp_path / "in.xlsx", index=False)
    segment_and_score_again(tmp_path / "in.xlsx")
    assert load_segmentation(tmp_path / "out" / "model.json").columns.loc["call", "type"] == "interval"
