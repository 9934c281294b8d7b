"""`clusterlib report` and `sql`, and the flags for weights, details and drift."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from clusterlib import load_segmentation
from clusterlib.cli import main

pytestmark = pytest.mark.usefixtures("in_scratch")

KIND = np.repeat([0, 1, 2], [60, 40, 20])
TABLE = pd.DataFrame(
    {
        "plan": np.array(["basic", "silver", "gold"])[KIND],
        "spend": 1000 * (KIND + 1) + np.arange(120) % 37,
        "visits": np.where(np.arange(120) % 10, KIND * 5 + np.arange(120) % 4, -99),
        "factor": np.where(KIND == 2, 10, 1),
    }
)


def segment(*flags):
    TABLE.to_csv("in.csv", index=False)
    assert main(["segment", "in.csv", "--out", "out", "--no-report", "--clusters", "3", *flags]) == 0
    return load_segmentation("out/model.json")


def test_row_weights_equal_weights_missing_and_details():
    model = segment("--row-weight", "factor", "--equal-weights", "--missing", "visits=-99", "--details")
    assert model.sizes.tolist() == [200, 60, 40]
    assert model.columns["weight"].tolist() == [1, 1, 1, 0]
    assert model.prepare(TABLE)["visits"].isna().sum() == 12
    written = pd.read_csv("out/segments.csv")
    assert written["segment_name"].tolist() == model.names[written["segment"]].tolist()
    assert written["segment_confidence"].between(0.9, 1).all()


def test_report_merges_and_names_by_the_saved_numbers():
    segment("--missing", "-99")
    flags = ["--merge", "1,2", "--name", "0==Basic, mostly", "--name", "2=Paying"]
    assert main(["report", "out/model.json", "in.csv", "--out", "final", *flags]) == 0
    final = load_segmentation("final/model.json")
    assert final.names[final.labels].tolist() == ["=Basic, mostly"] * 60 + ["Paying"] * 60
    assert pd.read_csv("final/segments.csv")["segment_name"][0] == "'=Basic, mostly"
    assert "Paying" in Path("final/report.html").read_text("utf-8")
    assert load_workbook("final/segments.xlsx")["Members"].max_row == 121


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--out", "final", "--name", "7=x"], "no segment 7"),
        (["--out", "final", "--merge", "0,1,2"], "only one"),
        (["--out", "final", "--name", "Loyal"], "as in 0=Loyal"),
        (["--out", "out", "--merge", "0,1"], "would replace the input"),
    ],
)
def test_a_report_that_is_refused_changes_nothing(flags, cause, capsys):
    segment()
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    assert main(["report", "out/model.json", "in.csv", *flags]) == 2
    assert cause in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_sql_prints_nothing_but_the_query(capsys):
    model = segment()
    capsys.readouterr()
    assert main(["sql", "out/model.json", "--dialect", "sqlite"]) == 0
    with closing(sqlite3.connect(":memory:")) as database:
        TABLE.to_sql("customers", database)
        assert pd.read_sql(capsys.readouterr().out, database)["segment"].tolist() == model.labels.tolist()


def test_strict_exits_with_3_on_drift_and_still_writes(capsys):
    segment()
    TABLE.assign(spend=TABLE["spend"] / 1000).to_csv("new.csv", index=False)
    predict = ["predict", "out/model.json", "--out", "labelled.csv"]
    assert main([*predict, "new.csv", "--strict"]) == 3
    assert "'spend'" in capsys.readouterr().err and len(pd.read_csv("labelled.csv")) == 120
    assert main([*predict, "new.csv"]) == 0
    assert main([*predict, "in.csv", "--strict"]) == 0
