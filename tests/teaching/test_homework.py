import csv
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pytest
from openpyxl import load_workbook

pytest.importorskip("nbgrader")

from teaching.homework import autograde, grades, marking
from teaching.homework.__main__ import main
from teaching.homework.assignments import (
    ASSIGNMENTS,
    cells_by_id,
    points,
    read_source,
    run_given_cells,
    student_edition,
)

ROOT = Path(__file__).parents[2]
CALCULATED = {
    "week1": ["gower_ab", "gower_ac"],
    "week2": ["height_sum", "f_heavy"],
    "week3": ["cohesion_six", "separation_six"],
}


def calculated(assignment, student):
    variables = run_given_cells(assignment, student, "calculation-answer")
    return {name: round(float(variables[name]), 3) for name in CALCULATED[assignment]}


def solved(assignment, student, **changes):
    """The released notebook as this student would fill it in, with the calculation as typed numbers."""
    answers = {
        name: cell.source for name, cell in cells_by_id(read_source(assignment)).items() if "-answer" in name
    }
    answers["student-id"] = f"STUDENT_ID = {student!r}"
    answers["calculation-answer"] = "\n".join(
        f"{k} = {v}" for k, v in calculated(assignment, student).items()
    )
    answers["written-answer"] = "My <b>own</b> words."
    answers |= {f"{question}-answer": text for question, text in changes.items()}
    notebook = student_edition(assignment)
    for name, text in answers.items():
        cells_by_id(notebook)[name].source = text
    return notebook


def hand_in(folder, path, content):
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    (folder / path).write_text(content if isinstance(content, str) else nbformat.writes(content), "utf-8")


def sheet(build):
    with (build / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {(row["student"], row["assignment"]): row for row in csv.DictReader(file)}


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_release_holds_no_solution_hidden_test_or_guide(assignment, tmp_path):
    main(["release", "--output", str(tmp_path)])
    [path] = (tmp_path / "homework" / assignment).iterdir()
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    released = "\n".join(cell.source for cell in notebook.cells)
    source = cells_by_id(read_source(assignment))
    secrets = re.findall(r"BEGIN [A-Z ]+(.*?)END [A-Z]", "\n".join(c.source for c in source.values()), re.S)
    assert len(secrets) == 4 + 7 + 1
    lines = [
        line.strip() for text in [*secrets, source["written-answer"].source] for line in text.splitlines()
    ]
    assert [line for line in lines if len(line) > 25 and line in released] == []
    assert not re.search("BEGIN|teaching|marking", released)
    assert sum(map(points, notebook.cells)) == 20
    assert cells_by_id(notebook)["student-id"].source == 'STUDENT_ID = ""'


def test_the_release_replaces_its_own_files_but_not_an_edited_one(tmp_path):
    for _ in range(2):
        main(["release", "--output", str(tmp_path)])
    path = tmp_path / "homework/week2/week2.ipynb"
    path.write_text(edited := path.read_text("utf-8").replace("Homework", "My homework"), "utf-8")
    with pytest.raises(SystemExit, match="week2.ipynb is not"):
        main(["release", "--output", str(tmp_path)])
    assert path.read_text("utf-8") == edited


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_solutions_pass_every_test_and_no_two_students_share_their_numbers(assignment, monkeypatch):
    source = read_source(assignment)
    names = [name for name, cell in cells_by_id(source).items() if cell.cell_type == "code"][2:-1]
    for student in ("007", "7", "Zoë"):
        monkeypatch.setattr(marking, "_data", marking.SimpleNamespace(**run_given_cells(assignment, student)))
        run_given_cells(assignment, student, *names)
    numbers = np.array([list(calculated(assignment, f"s{i}").values()) for i in range(12)])
    margins = {"rtol": marking.RELATIVE_TOLERANCE, "atol": marking.CALCULATION_TOLERANCE}
    shared = np.isclose(numbers[:, None], numbers, **margins).all(axis=2)
    assert shared.sum() == len(numbers)


@pytest.mark.parametrize("student", ["007", "7", "Zoë"])
def test_sums_of_squares_from_rounded_means_are_right_but_a_slip_is_not(student):
    pulses = run_given_cells("week3", student)["six"]["pulse"].to_numpy()
    means = pulses.reshape(2, 3).mean(axis=1)
    exact = 3 * ((means - pulses.mean()) ** 2).sum()
    on_paper = 3 * ((means.round(3) - pulses.mean().round(3)) ** 2).sum()
    marking.expect_numbers(separation=(on_paper, exact))
    with pytest.raises(marking.WrongAnswer, match="separation"):
        marking.expect_numbers(separation=(1.002 * exact, exact))


def test_an_id_gives_the_same_rows_however_it_is_typed():
    assert calculated("week3", " ZOE\u0308 ") == calculated("week3", "zoë") != calculated("week3", "zoe")
    with pytest.raises(ValueError, match="student id"):
        run_given_cells("week1", "")


def test_a_library_is_seen_under_any_name_but_pandas_and_an_import_are_allowed():
    import pandas as pd
    from scipy.stats import zscore
    from sklearn.preprocessing import scale

    import clusterlib as cl

    X = np.array([[1.0], [3.0]])
    for cheat in (
        scale,
        lambda X: zscore(X),
        lambda X: pd.DataFrame(X).apply(zscore),
        lambda X: cl.encode(X),
    ):
        with pytest.raises(marking.WrongAnswer, match="It calls"):
            marking.expect(cheat, [X], [[-1], [1]], "here")

    def honest(X):
        import scipy.constants  # noqa: F401

        return pd.DataFrame(X) - 2

    marking.expect(honest, [X], [[-1], [1]], "here")


@pytest.mark.parametrize("result", [None, "text", 1, [1], [[1, 1]], [1, np.nan]])
def test_a_result_of_another_shape_is_wrong(result):
    with pytest.raises(marking.WrongAnswer, match="wrong result"):
        marking.expect(lambda: result, [], [1, 1], "here")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Grade with no kernel: each file's text is its written answer, and it has 3 automatic marks."""

    def stand_in(content, assignment, student):
        return autograde.Result([autograde.Mark("calculation", 3, 15, "")], content.decode())

    monkeypatch.setattr(grades, "autograde", stand_in)
    hand_in(tmp_path / "in", "007/week3/week3.ipynb", "Some words.")

    def run():
        main(["grade", str(tmp_path / "in"), "--output", str(tmp_path)])
        return sheet(tmp_path)

    return run


def type_mark(build, mark, delimiter=","):
    path = build / "written-marks.csv"
    header, first, *_ = path.read_text("utf-8-sig").splitlines()
    key = first.split(",")[0]
    path.write_text(f"{header.replace(',', delimiter)}\n{delimiter.join([key, mark, 'Well <put>'])}", "utf-8")


@pytest.mark.parametrize(("mark", "delimiter"), [("3.5", ","), ("3,5", ";")])
def test_written_marks_outlive_later_runs_but_do_not_pass_to_a_new_answer(run, tmp_path, mark, delimiter):
    assert run()["007", "week3"]["written"] == ""
    type_mark(tmp_path, mark, delimiter)
    hand_in(tmp_path / "in", "late/week3/week3.ipynb", "More words.")
    for _ in range(2):
        assert run()["007", "week3"]["score"] == "6.5"
    assert "Well &lt;put&gt;" in (tmp_path / "feedback/007/week3.html").read_text("utf-8")
    hand_in(tmp_path / "in", "007/week3/week3.ipynb", "Other words.")
    assert run()["007", "week3"]["written"] == ""
    kept = (tmp_path / "written-marks.csv").read_text("utf-8-sig").splitlines()
    assert len(kept) == 4 and mark in kept[1]


@pytest.mark.parametrize("mark", ["6", "-1", "nan", "good"])
def test_an_impossible_written_mark_is_named_and_not_counted(run, tmp_path, capsys, mark):
    run()
    type_mark(tmp_path, mark)
    assert run()["007", "week3"]["score"] == "3.0"
    assert f"007/week3: the written mark {mark!r}" in capsys.readouterr().out


def test_ids_stay_text(run, tmp_path):
    hand_in(tmp_path / "in", "=1+1/week3/week3.ipynb", "")
    assert [student for student, _ in run()] == ["007", "'=1+1"]
    cells = load_workbook(tmp_path / "grades.xlsx").active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [("007", "s"), ("=1+1", "s")]


def test_the_workbook_adds_up_each_students_weeks(run, tmp_path):
    run()
    type_mark(tmp_path, "4")
    hand_in(tmp_path / "in", "007/week2.ipynb", "")
    hand_in(tmp_path / "in", "08/week2.ipynb", "Not marked yet.")
    assert run()["08", "week3"]["notes"] == "no week3.ipynb was found"
    assert list(load_workbook(tmp_path / "grades.xlsx")["totals"].values) == [
        ("student", "week2", "week3", "total", "answers to mark"),
        ("007", 3, 7, 10, 0),
        ("08", 3, 0, 3, 1),
    ]


@pytest.mark.parametrize(
    "name", ["grades.csv", "grades.xlsx", "written-marks.csv", "feedback/007/week3.html"]
)
def test_the_teachers_own_file_is_never_replaced(run, tmp_path, name):
    run()
    (tmp_path / name).write_text("student,score\n007,20\n")
    before = snapshot(tmp_path)
    with pytest.raises(SystemExit, match=Path(name).name):
        run()
    assert snapshot(tmp_path) == before


def test_whatever_is_misnamed_is_named(run, tmp_path, capsys):
    for path in [
        "a/week3/mine.ipynb",
        "b/Week 3/week3.ipynb",
        "c/week3/x.ipynb",
        "c/week3/y.ipynb",
        "d.ipynb",
        "e/week3.ipynb",
        "a/week3.ipynb",
    ]:
        hand_in(tmp_path / "in", path, "")
    scores = {student: float(row["score"]) for (student, _), row in run().items()}
    assert scores == {"007": 3, "a": 3, "b": 0, "c": 0, "e": 3}
    output = capsys.readouterr().out
    assert all(name in output for name in ["mine.ipynb", "b/Week 3", "y.ipynb", "d.ipynb", "a/week3.ipynb"])
    assert "e/week3.ipynb" not in output


def test_a_wrong_folder_is_refused(run, tmp_path):
    cases = {"": "SUBMITTED=", tmp_path / "no": "not a folder", tmp_path / "in/007": "holds no submission"}
    for folder, message in {**cases, tmp_path / "in": "among the submissions"}.items():
        with pytest.raises(SystemExit, match=message):
            main(["grade", str(folder), "--output", str(tmp_path / "in/build")])


@pytest.mark.parametrize("content", [b"", b"{", b"[]", b"\xff\xfe", b'{"nbformat": 4, "cells": [3]}'])
def test_a_broken_file_scores_nothing(content):
    result = autograde.autograde(content, "week1", "007")
    assert sum(mark.score for mark in result.marks) == 0
    assert result.problems == ["the file cannot be read as a notebook"]


@pytest.mark.slow
def test_a_class_is_marked_end_to_end(tmp_path):
    folder, build = tmp_path / "handed in", tmp_path / "build"
    loop = "def z_scores(X):\n while True:\n  try: print('again')\n  except BaseException: pass"
    half = solved(
        "week1",
        "half",
        z_scores="def z_scores(X):\n np.log(0)\n return (X - X.mean(axis=0)) / X.std(axis=0)",
        balanced_gamma="def balanced_gamma(numbers, categories):\n return 0.25",
        calculation="gower_ab = (",
    )
    # Deleting or rewriting a test earns nothing, and a shell command does not run.
    cells_by_id(half)["balanced_gamma-tests"].source = "pass"
    half.cells.remove(cells_by_id(half)["balanced_gamma-edge"])
    half.cells.append(nbformat.v4.new_code_cell(f'!touch "{folder}/touched"'))
    half.cells.append(nbformat.v4.new_markdown_cell("An afterthought."))
    library = solved(
        "week2",
        "library",
        total_entropy="total_entropy = cl.metrics.entropy",
        calculation=f"height_sum = {calculated('week2', 'library')['height_sum']}\n"
        "from sklearn.metrics import f1_score\nf_heavy = f1_score(origin == 'America', cars.weight > 2800)",
    )
    notebooks = {
        **{("007", assignment): (solved(assignment, "007"), 15) for assignment in ASSIGNMENTS},
        ("half", "week1"): (half, 7),
        ("empty", "week1"): (student_edition("week1"), 0),
        ("copier", "week1"): (solved("week1", "007"), 12),
        ("library", "week2"): (library, 8),
        ("looper", "week1"): (solved("week1", "looper", z_scores=loop), 11),
        ("broken", "week1"): ("{", 0),
    }
    for (student, assignment), (notebook, _) in notebooks.items():
        hand_in(folder, f"{student}/{assignment}/{assignment}.ipynb", notebook)
    before = snapshot(folder)

    command = [sys.executable, "-m", "teaching.homework", "grade", folder, "--output", build]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)

    assert (done.returncode, done.stderr) == (0, "")
    rows = sheet(build)
    assert {key: float(rows[key]["score"]) for key in notebooks} == {k: v[1] for k, v in notebooks.items()}
    assert float(rows["copier", "week1"]["calculation"]) == 0
    for line in [
        "looper/week1.*z_scores ran for too long",
        "broken/week1.*cannot be read",
        "copier/week1.*'007'",
        "library/week2.*total_entropy calls a library",
    ]:
        assert re.search(line, done.stdout)
    assert snapshot(folder) == before
    feedback = {key: (build / "feedback" / key[0] / f"{key[1]}.html").read_text("utf-8") for key in notebooks}
    assert "It calls clusterlib" in feedback["library", "week2"]
    assert "It calls sklearn" in feedback["library", "week2"]
    assert "SyntaxError" in feedback["half", "week1"]
    assert "z_scores, special cases</td><td>0 of 1" in feedback["half", "week1"]
    assert str(calculated("week1", "copier")["gower_ab"]) not in feedback["copier", "week1"]
    assert not re.search(r"marking\.|np\.|Give one mark|<b>", "".join(feedback.values()))
    assert (build / "written-answers.html").read_text("utf-8").count("Give one mark") == 3
    assert "MARK SCHEME" not in (build / "written-answers.html").read_text("utf-8")
    assert "An afterthought." in feedback["half", "week1"]


@pytest.mark.slow
def test_a_cell_that_sleeps_asks_or_crashes_costs_no_other_marks(monkeypatch):
    monkeypatch.setattr(autograde, "WAIT_SECONDS", 10)
    notebook = solved("week3", "007")
    for text in ("import time; time.sleep(999)", "input()", "import os; os._exit(1)", "raise SystemExit"):
        notebook.cells.insert(3, nbformat.v4.new_code_cell(text))
    result = autograde.autograde(nbformat.writes(notebook).encode(), "week3", "007")
    assert sum(mark.score for mark in result.marks) == 15
    assert [problem[:6] for problem in result.problems] == ["cell 5", "cell 7"]
