"""From a folder of submissions to the grade sheet, the feedback and the page of written answers."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import msgspec
from openpyxl import Workbook

from clusterlib._output import FORMULA

from .assignments import SOURCE, cells_by_id, points, read_source, run_given_cells
from .autograde import Result, autograde, no_marks
from .outputs import check_outputs, checksum, write_outputs
from .submissions import find_notebook, find_submissions
from .written import WrittenMarks, answer_key

_HERE = Path(__file__).parent
_PAGES = jinja2.Environment(loader=jinja2.FileSystemLoader(_HERE / "pages"), autoescape=True)


@dataclass
class Grade:
    student: str
    assignment: str
    result: Result
    written_out_of: float
    written: float | None = 0  # None until the teacher has marked it
    comment: str = ""

    @property
    def key(self) -> str:
        return answer_key(self.assignment, self.student, self.result.written)

    def row(self) -> dict[str, Any]:
        marks = self.result.marks
        automatic = sum(mark.score for mark in marks)
        calculation = sum(mark.score for mark in marks if mark.question == "calculation")
        waiting = ["the written answer has no mark yet"] if self.written is None else []
        return {
            "student": self.student,
            "assignment": self.assignment,
            "score": float(automatic + (self.written or 0)),
            "max_score": float(sum(mark.out_of for mark in marks) + self.written_out_of),
            "code": float(automatic - calculation),
            "calculation": float(calculation),
            "written": self.written,
            "notes": "; ".join(self.result.problems + waiting),
        }


def grade(folder: Path, build: Path, report: Callable[[str], None] = print) -> list[Grade]:
    submissions, strays = find_submissions(folder)
    feedback = [build / "feedback" / student / f"{assignment}.html" for student, assignment in submissions]
    if any(path.resolve().is_relative_to(folder.resolve()) for path in feedback):
        raise ValueError(
            f"the results in {build} would be among the submissions; keep those in another folder"
        )
    sheet, workbook, page = build / "grades.csv", build / "grades.xlsx", build / "written-answers.html"
    marks_path = build / "written-marks.csv"
    check_outputs(build, [sheet, workbook, page, *feedback])
    WrittenMarks.read(marks_path)

    grades = []
    for student, assignment in submissions:
        result = _result(folder / student / assignment, build)
        out_of = points(cells_by_id(read_source(assignment))["written-answer"])
        grades.append(Grade(student, assignment, result, out_of))
        score, most = sum(mark.score for mark in result.marks), sum(mark.out_of for mark in result.marks)
        report(
            "; ".join([f"{student}/{assignment}: {score:g} of {most:g} automatic marks", *result.problems])
        )
    for stray in strays:
        report(stray)

    answered = [grade for grade in grades if grade.result.written]
    answers_page = _answers_page(answered)
    # Read again, since the teacher may have gone on marking meanwhile.
    written_marks = WrittenMarks.read(marks_path)
    for grade in answered:
        try:
            grade.written, grade.comment = written_marks.look_up(grade.key, grade.written_out_of)
        except ValueError as error:
            grade.written = None
            report(f"{grade.student}/{grade.assignment}: {error}, so it does not count yet")
    written_marks.add([grade.key for grade in answered])

    rows = [grade.row() for grade in grades]
    files = {sheet: _as_csv(rows), workbook: _as_workbook(rows), page: answers_page}
    for path, grade, row in zip(feedback, grades, rows, strict=True):
        files[path] = _PAGES.get_template("feedback.html").render(grade=grade, row=row).encode()
    write_outputs(build, files)
    report(f"Wrote {sheet}, {workbook} and {build / 'feedback'}.")
    if waiting := sum(grade.written is None for grade in grades):
        report(
            f"Written answers to mark: {waiting}. Read {page}, type the marks in {marks_path}, and run again."
        )
    return grades


def _result(folder: Path, build: Path) -> Result:
    student, assignment = folder.parent.name, folder.name
    try:
        path = find_notebook(folder)
        content = path.read_bytes()
    except OSError as error:
        return no_marks(assignment, error.strerror or str(error))
    result = _cached_autograde(content, assignment, student, build)
    if path.name != f"{assignment}.ipynb":
        result.problems.insert(0, f"the notebook is misnamed {path.name!r}, and was marked anyway")
    return result


def _cached_autograde(content: bytes, assignment: str, student: str, build: Path) -> Result:
    """The run that adds the written marks need not start a kernel for every student again."""
    rules = [SOURCE / f"{assignment}.ipynb", _HERE / "autograde.py", _HERE / "marking.py"]
    inputs = [content, student.encode(), *(path.read_bytes() for path in rules)]
    cached = build / ".homework-cache" / checksum(b"\0".join(inputs))
    if cached.exists():
        return msgspec.json.decode(cached.read_bytes(), type=Result)
    result = autograde(content, assignment, student)
    if not result.was_stopped:  # that may have been the machine's fault
        write_outputs(build, {cached: msgspec.json.encode(result)})
    return result


def _answers_page(answered: list[Grade]) -> bytes:
    """For the teacher alone: the marking guide, and each answer beside the table that its writer saw."""
    sections = []
    for assignment in sorted({grade.assignment for grade in answered}):
        cells = cells_by_id(read_source(assignment))
        answers = [
            (grade, run_given_cells(assignment, grade.student, "evidence")["evidence"].to_string())
            for grade in answered
            if grade.assignment == assignment
        ]
        sections.append((assignment, cells["written-task"].source, cells["written-answer"].source, answers))
    return _PAGES.get_template("written-answers.html").render(sections=sections).encode()


def _as_csv(rows: list[dict[str, Any]]) -> bytes:
    sheet = io.StringIO(newline="")
    writer = csv.writer(sheet, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(rows[0])
    for row in rows:
        writer.writerow(f"'{value}" if re.fullmatch(FORMULA, str(value)) else value for value in row.values())
    return sheet.getvalue().encode()


def _totals(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A row for each student, with a column for each assignment."""
    scores: dict[str, dict[str, float]] = {}
    for row in rows:
        scores.setdefault(row["student"], {})[row["assignment"]] = row["score"]
    waiting = Counter(row["student"] for row in rows if row["written"] is None)
    return [
        {"student": student, **own, "total": sum(own.values()), "answers to mark": waiting[student]}
        for student, own in scores.items()
    ]


def _add_sheet(book: Workbook, title: str, rows: list[dict[str, Any]]) -> None:
    sheet = book.create_sheet(title)
    sheet.append(list(rows[0]))
    for row in rows:
        sheet.append(list(row.values()))
    for line in sheet.iter_rows():
        for cell in line:
            if isinstance(cell.value, str):
                cell.data_type, cell.number_format = "s", "@"


def _as_workbook(rows: list[dict[str, Any]]) -> bytes:
    """A spreadsheet opens the id 007 of a CSV file as 7, quoted or not. Here it is typed as text."""
    book = Workbook()
    book.remove(book.active)
    _add_sheet(book, "grades", rows)
    _add_sheet(book, "totals", _totals(rows))
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
