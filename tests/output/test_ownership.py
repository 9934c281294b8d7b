"""Nothing replaces or deletes a file that is not our own earlier output."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from openpyxl import load_workbook

import clusterlib as cl
from clusterlib._output import whole_file
from clusterlib.cli import main

RELEASED = Path(__file__).parents[1] / "release" / "format-2" / "outputs"
TABLE = pd.DataFrame({"plan": ["basic"] * 40 + ["gold"] * 20, "spend": [*range(10, 50), *range(500, 520)]})
SEGMENT = ["segment", "in.csv", "--out", "out", "--clusters", "2"]
REPORT = ["report", "saved.json", "in.csv", "--out", "out"]
PREDICT = ["predict", "saved.json", "in.csv", "--out", "out/labelled.csv"]
SQL = ["sql", "saved.json", "--out", "out/query.sql"]


@pytest.fixture(scope="module")
def result():
    return cl.segment(TABLE, n_clusters=2)


@pytest.fixture(autouse=True)
def in_a_folder_with_a_model(tmp_path, monkeypatch, result):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("in.csv", index=False)
    result.save("saved.json")
    Path("out").mkdir()


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def assert_is_refused(command, name, capsys):
    before = everything()
    capsys.readouterr()
    assert main(command) == 2
    printed = capsys.readouterr()
    assert name in printed.err
    assert printed.out == "", "no work was begun"
    assert everything() == before


@pytest.mark.parametrize(
    ("command", "name", "text"),
    [
        (SEGMENT, "report.html", "<h1>Segmentation report</h1>"),
        ([*SEGMENT, "--no-report"], "report.html", "<p>Accounts</p>"),
        (SEGMENT, "model.json", '{"format": 2, "layers": []}'),
        (SEGMENT, "model.json", "[1, 2]"),
        (SEGMENT, "segments.csv", "plan,spend,segment\nbasic,12,0\n"),
        (REPORT, "segments.xlsx", "no workbook at all"),
        ([*REPORT, "--no-workbook"], "segments.xlsx", "no workbook at all"),
        (REPORT, "model.json", "{"),
        (PREDICT, "labelled.csv", "plan,spend\nbasic,12\n"),
        (PREDICT, "labelled.csv", "plan,spend,segment\nbasic,12,retail\n"),
        (PREDICT, "labelled.csv", "plan,spend,segment\nbasic,12,1\ngold,510,2\n"),
        (PREDICT, "labelled.csv", "plan,spend,segment\nbasic,12,1\nbasic,14,0\ngold,510,0\n"),
        (PREDICT, "labelled.csv", "road,segment\nA1,0\nA1,1\n"),
        (PREDICT, "labelled.csv", "plan,spend,segment\r\nbasic,12,0\r\n"),
        (PREDICT, "labelled.csv", "plan,spend,segment,remark\nbasic,12,0,call back\n"),
        (SQL, "query.sql", "SELECT segment FROM customers;\n"),
    ],
)
def test_a_users_file_stops_a_command_before_any_work(command, name, text, capsys):
    Path("out", name).write_bytes(text.encode())
    assert_is_refused(command, name, capsys)


def test_a_workbook_that_the_user_has_worked_in_is_theirs(capsys):
    assert main(REPORT) == 0
    book = load_workbook("out/segments.xlsx")
    book.create_sheet("My pivot")
    book.save("out/segments.xlsx")
    assert_is_refused(REPORT, "segments.xlsx", capsys)


@pytest.mark.parametrize(
    ("command", "name", "old", "new"),
    [
        (SEGMENT, "report.html", "</main>", "<p>Call the gold customers first.</p></main>"),
        (SEGMENT, "report.html", "</html>", "</html>\n<p>Seen by the board.</p>"),
        (SQL, "query.sql", "AS source", "AS source /* the live table */"),
        (SQL, "query.sql", ";\n", " WHERE spend > 0;\n"),
        (SQL, "query.sql", ";\n", ";\nSELECT count(*) FROM customers;\n"),
        ([*SQL, "--dialect", "snowflake"], "query.sql", "SELECT", "SELECT DISTINCT"),
    ],
)
def test_a_report_or_a_query_that_the_user_has_edited_is_theirs(command, name, old, new, capsys):
    assert [main(command), main(command)] == [0, 0]
    path = Path("out", name)
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    assert_is_refused(command, name, capsys)


@pytest.mark.parametrize(("command", "name"), [(SEGMENT, "report.html"), (SQL, "query.sql")])
def test_other_line_ends_are_no_edit(command, name):
    assert main(command) == 0
    path = Path("out", name)
    path.write_text(path.read_text("utf-8"), "utf-8", newline="\r\n")
    assert main(command) == 0


def test_one_kind_of_output_does_not_replace_another(capsys):
    shutil.copy("saved.json", "out/query.sql")
    assert_is_refused(SQL, "query.sql", capsys)


def test_every_command_runs_again_over_its_own_output_and_beside_other_files():
    Path("out/notes.txt").write_text("mine")
    for command in [SEGMENT, REPORT, PREDICT, [*PREDICT, "--details"], SQL] * 2:
        assert main(command) == 0, command
    assert Path("out/notes.txt").read_text() == "mine"


def test_predict_runs_again_with_a_new_model_and_after_a_few_rows():
    assert main(PREDICT) == 0
    cl.segment(TABLE, n_clusters=3).save("saved.json")
    TABLE.tail(2).to_csv("in.csv", index=False)
    assert [main(PREDICT), main(PREDICT)] == [0, 0]


def test_a_users_own_labels_saved_over_ours_are_theirs(capsys):
    assert main(SEGMENT) == 0
    TABLE.assign(segment=np.arange(len(TABLE)) % 3).to_csv("out/segments.csv", index=False)
    assert_is_refused(SEGMENT, "segments.csv", capsys)


@pytest.mark.parametrize("column", ["segment", "sign"])
def test_a_folder_from_another_computer_is_ours(column, monkeypatch):
    TABLE.assign(**{column: ["+ yes"] * 40 + ["- no"] * 20})[[column, "plan"]].to_csv("in.csv", index=False)
    assert main(SEGMENT) == 0
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("in.csv", "unwritable").resolve()))
    assert main(SEGMENT) == 0


@pytest.mark.parametrize("command", [SEGMENT, REPORT, PREDICT, SQL])
def test_a_folder_that_version_0_1_wrote_is_ours(command):
    shutil.copytree(RELEASED, "out", dirs_exist_ok=True)
    assert main(command) == 0


def test_the_methods_of_a_segmentation_follow_the_same_rule(result):
    writers = {
        "a.json": result.save,
        "a.html": lambda path: result.report(TABLE, path),
        "a.xlsx": lambda path: result.to_excel(TABLE, path),
    }
    for name, write in writers.items():
        Path(name).touch()  # as tempfile makes it
        write(name)
        write(name)
        Path(name).write_text("mine")
        with pytest.raises(FileExistsError, match=name):
            write(name)
        assert Path(name).read_text() == "mine"


def test_a_study_replaces_only_its_own_tables_and_figures():
    data = [cl.load_dataset("zoo")]
    results = {"runs": pd.DataFrame({"cost": np.arange(3.0)}), "gamma": Figure((1, 1))}
    for _ in range(2):
        cl.paper.save_all(results, data, "out")
    Figure((1, 1)).savefig("out/gamma.png")
    with pytest.raises(FileExistsError, match="gamma.png"):
        cl.paper.save_all(results | {"gamma": None}, data, "out")
    Path("out/runs.csv").write_text("km,source\n10,my watch\n")
    with pytest.raises(FileExistsError, match="runs.csv"):
        cl.paper.save_all(results, data, "out")


def test_an_unmarked_figure_is_ours_only_beside_the_tables_of_a_study():
    data = [cl.load_dataset("zoo")]
    Figure((1, 1)).savefig("out/gamma.png", dpi=200)
    with pytest.raises(FileExistsError, match="gamma.png"):
        cl.paper.save_all({"gamma": Figure((1, 1))}, data, "out")
    cl.paper.save_all({"runs": pd.DataFrame({"cost": [1.0]})}, data, "out")
    assert cl.paper.save_all({"gamma": Figure((1, 1))}, data, "out") == [Path("out/gamma.png")]


@pytest.mark.parametrize("over_our_own", [False, True])
def test_a_file_that_the_user_saves_during_the_work_is_kept(over_our_own):
    if over_our_own:
        shutil.copy("saved.json", "out/late")
    with pytest.raises(FileExistsError, match="late"), whole_file("out/late") as draft:
        draft.write_text("ours")
        Path("out/late").write_text("mine")
    assert Path("out/late").read_text() == "mine"


def test_a_tilde_is_the_home_folder(result, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(Path("out").resolve()))
    result.save("~/model.json")
    assert cl.load_segmentation("out/model.json").n_clusters == 2
    assert [path.name for path in Path("out").iterdir()] == ["model.json"]
