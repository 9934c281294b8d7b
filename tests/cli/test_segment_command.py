import csv
import json

import numpy as np
import pandas as pd
import pytest

from clusterlib import load_segmentation
from clusterlib.cli import main
from clusterlib.segments import report as _report

pytestmark = pytest.mark.usefixtures("in_scratch")

OLD_REPORT = '<p class="eyebrow">Segmentation report</p>'
RICH = np.arange(60) % 3 == 0
TABLE = pd.DataFrame(
    {
        "id": [f"C{n}" for n in range(60)],
        "zip": np.where(RICH, "01234", "54321"),
        "tier": np.where(RICH, "Doré", "basic"),
        "spend": [f"{(2000 if rich else 100) + n * 1.25:,.2f}" for n, rich in enumerate(RICH)],
        "joined": [f"{n % 28 + 1:02}/{2 if rich else 11:02}/2024" for n, rich in enumerate(RICH)],
    }
)


def rows_of(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def segment(table, *flags, **saving):
    table.to_csv("in.csv", index=False, **saving)
    return main(["segment", "in.csv", "--out", "out", "--no-report", "--clusters", "2", *flags])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted")
    TABLE.to_csv(folder / "in.csv", index=False)
    assert (
        main(["segment", str(folder / "in.csv"), "--out", str(folder), "--no-report", "--clusters", "2"]) == 0
    )
    return str(folder / "model.json")


def refusal(capsys):
    (line,) = capsys.readouterr().err.splitlines()
    return line


def test_the_output_is_the_input_as_written_and_its_segments():
    assert segment(TABLE, sep=";") == 0
    expected = TABLE.assign(segment=RICH.astype(int).astype(str))
    assert rows_of("out/segments.csv") == [list(expected), *expected.to_numpy().tolist()]


@pytest.mark.parametrize("form", ["xlsx", "parquet"])
def test_typed_files(form):
    table = TABLE.assign(joined=pd.to_datetime(TABLE["joined"], dayfirst=True), n=[7, None] * 30)
    table.to_excel("in.xlsx", index=False) if form == "xlsx" else table.to_parquet("in.parquet")
    assert main(["segment", f"in.{form}", "--out", "out", "--no-report", "--clusters", "2"]) == 0
    assert rows_of("out/segments.csv")[1:3] == [
        ["C0", "01234", "Doré", "2,000.00", "2024-02-01", "7", "1"],
        ["C1", "54321", "basic", "101.25", "2024-11-02", "", "0"],
    ]


def test_formulas_are_escaped_and_negative_numbers_are_not():
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", '=HYPERLINK("x",\n1)']
    harmless = ["-12.5", "-1,5", "-$3", "-1e-05", "+4", "-", 'a="b"']
    assert segment(TABLE.assign(**{"=note": (formulas + harmless) * 4 + [""] * 4})) == 0
    column = [row[5] for row in rows_of("out/segments.csv")]
    assert column[:15] == ["'=note", *(f"'{text}" for text in formulas), *harmless]


def test_a_column_named_segment_is_kept():
    assert segment(TABLE.assign(segment="old", segment_input="older")) == 0
    header, first = rows_of("out/segments.csv")[:2]
    assert dict(zip(header[5:], first[5:], strict=True)) == {
        "segment_input_": "old",
        "segment_input": "older",
        "segment": "1",
    }


def test_column_flags_reach_the_model():
    table = TABLE.assign(**{"a=b, c": RICH * 1, "code": RICH + 5, "lost": np.where(RICH, "y", "n")})
    flags = ["--ignore", "id,zip", "--ordinal", "tier=basic, Doré", "--ratio", "spend", "--nominal", "code"]
    flags += ["--describe", "joined", "--weight", "a=b, c=2.5", "spend=3", "--asymmetric", "lost=y"]
    assert segment(table, *flags, "--min-share", "5%", "--seed", "3") == 0
    columns = load_segmentation("out/model.json").columns
    assert columns["role"][["zip", "joined", "lost"]].tolist() == ["left out", "described", "clustered"]
    assert columns["type"][["tier", "code"]].tolist() == ["ordinal", "nominal"]
    assert columns["weight"][["a=b, c", "spend"]].tolist() == [2.5, 3]
    assert columns["transform"]["spend"] == "log"


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("", [], "is empty"),
        ("a,b\n", [], "no rows"),
        ("a,b\n1,2\n", [], "one row"),
        ("a,b\n1,x\n1,x\n1,x\n", [], "no usable column"),
        ("age,b\n1,2\n3,4\n", ["--describe", "agee"], "--describe names 'agee', which is not a column; did"),
        ("a,b\n1,2\n3,4\n", ["--weight", "a=-1"], "--weight a=2"),
        ("a,b\n1,2\n3,4\n", ["--ratio", "a", "--ignore", "a"], "two types"),
        ("a,b\n1,x\n3,y\n", ["--asymmetric", "b"], "--asymmetric b=y"),
        ("a,b\n1,x\n3,y\n", ["--ordinal", "b"], "--ordinal b=x,y"),
        ("a,b\n-1,x\n3,y\n", ["--ratio", "a"], "--interval a"),
        ("a,b\n1,2\n3,4\n", ["--clusters", "1"], "--clusters 3-6"),
        ("a,b\n1,2\n3,4\n", ["--clusters", "5-3"], "such as 3-6"),
        ("a,b\n1,2\n3,4\n", ["--min-share", "0.9"], "--min-share"),
        ("a,b\n1,01/02/2024\n3,02/03/2024\n", [], "--dayfirst or --monthfirst"),
        ("a;b\n1;1,234\n3;2,345\n", [], "--decimal '.' or --decimal ','"),
        ("a,b\n1,é\n3,4\n", [], "--encoding cp1252"),
        ("a,b\n1,2\n3,4\n", ["--out", "in.csv/out"], "cannot write in the folder"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(tmp_path, capsys, text, flags, cause):
    (tmp_path / "in.csv").write_text(text, "cp1252")
    assert main(["segment", "in.csv", "--out", "out", *flags]) == 2
    assert cause in refusal(capsys)
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_the_input_is_never_replaced(model, capsys):
    TABLE.to_csv("segments.csv", index=False)
    for command in (
        ["segment", "segments.csv", "--out", "."],
        ["predict", model, "segments.csv", "--out", "segments.csv"],
    ):
        assert main(command) == 2
        assert "would replace the input" in refusal(capsys)


def test_a_failed_run_keeps_the_old_result_and_a_new_one_drops_the_old_report(tmp_path, monkeypatch, capsys):
    (report := tmp_path / "out" / "report.html").parent.mkdir()
    report.write_text(OLD_REPORT)
    assert segment(TABLE.head(1)) == 2 and report.exists()
    assert segment(TABLE) == 0 and not report.exists()

    def fail(*args, **options):
        raise ValueError("no room")

    monkeypatch.setattr(_report, "render", fail)
    report.write_text(OLD_REPORT)
    capsys.readouterr()
    assert main(["segment", "in.csv", "--out", "out", "--clusters", "2"]) == 2
    assert "are written, but the report is not: no room" in refusal(capsys)
    assert sorted(path.name for path in report.parent.iterdir()) == ["model.json", "segments.csv"]


def predict(model, text, *flags, encoding="utf-8"):
    with open("new.csv", "w", encoding=encoding) as file:
        file.write(text)
    return main(["predict", model, "new.csv", "--out", "labelled.csv", *flags])


def test_predict_reads_one_row_as_the_first_file_was_read(model, capsys):
    assert predict(model, 'Joined,SPEND,more,tier,zip\n01/02/2024,"2,010",x,doré ,1234\n') == 0
    assert rows_of("labelled.csv")[1] == ["01/02/2024", "2,010", "x", "doré ", "1234", "1"]
    assert capsys.readouterr().err == ""


def test_predict_notices_another_convention(model, capsys):
    header = "zip;tier;spend;joined\n"
    assert predict(model, header + "01234;Doré;2.010;02/01/2024\n54321;basic;101,5;11/20/2024\n") == 0
    assert [row[-1] for row in rows_of("labelled.csv")] == ["segment", "1", "0"]
    assert capsys.readouterr().err == ""
    assert predict(model, header + "01234;Doré;2.010;01/02/2024\n") == 2
    assert "--decimal" in refusal(capsys)
    assert predict(model, header + "01234;Doré;2.010;01/02/2024\n", "--decimal", ",") == 0


def test_predict_remembers_the_encoding_and_says_so(capsys):
    assert segment(TABLE, "--encoding", "cp1252", encoding="cp1252") == 0
    assert predict("out/model.json", TABLE.head(1).to_csv(index=False), encoding="cp1252") == 0
    assert rows_of("labelled.csv")[1][2] == "Doré" and "read as cp1252" in refusal(capsys)


def test_predict_reports_surprises(model, capsys):
    assert predict(model, "zip,tier,spend,joined\n01234,Platinum,9000000,01/02/2024\n") == 0
    unseen, far = capsys.readouterr().err.splitlines()
    assert "'Platinum'" in unseen and "'spend'" in far and "far outside" in far


def test_predict_refuses_a_missing_column_and_a_damaged_model(model, capsys, tmp_path):
    assert predict(model, "zip,tier,joined\n01234,basic,01/02/2024\n") == 2
    assert "'spend'" in refusal(capsys)
    (tmp_path / "bad.json").write_text(json.dumps({"format": 1}))
    assert predict("bad.json", TABLE.to_csv(index=False)) == 2
    assert "damaged" in refusal(capsys)
    assert not (tmp_path / "labelled.csv").exists()
