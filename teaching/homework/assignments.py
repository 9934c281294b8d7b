"""The teacher's notebooks in `source/`, and the students' edition of them.

A cell is known by its nbgrader id. Every assignment has `student-id`, `data`, `evidence`,
`calculation-answer`, `written-task` and `written-answer`, and any other cell's id is `QUESTION-PART`.
"""

from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors, utils

from .outputs import write_outputs

SOURCE = Path(__file__).parent / "source"
ASSIGNMENTS = sorted(path.stem for path in SOURCE.glob("*.ipynb"))
# The steps of `nbgrader generate_assignment` that need no database.
_RELEASE_STEPS = (
    preprocessors.LockCells,
    preprocessors.ClearSolutions,
    preprocessors.ClearOutput,
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
    preprocessors.ComputeChecksums,
    preprocessors.CheckCellMetadata,
)


def read_source(assignment: str) -> NotebookNode:
    return nbformat.read(SOURCE / f"{assignment}.ipynb", as_version=4)


def cells_by_id(notebook: NotebookNode) -> dict[str, NotebookNode]:
    return {grade_id(cell): cell for cell in notebook.cells}


def grade_id(cell: NotebookNode) -> str:
    """The cell's own id is the same, and stands in where an editor has dropped the metadata."""
    return str(cell.get("metadata", {}).get("nbgrader", {}).get("grade_id", cell.get("id", "")))


def question_of(cell_id: str) -> str:
    return cell_id.rpartition("-")[0]


def is_test(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and utils.is_grade(cell)


def points(cell: NotebookNode) -> int:
    return cell.metadata.get("nbgrader", {}).get("points", 0)


def student_edition(assignment: str) -> NotebookNode:
    """The assignment without its solutions, hidden tests and marking guide."""
    notebook = read_source(assignment)
    resources: dict[str, Any] = {}
    for step in _RELEASE_STEPS:
        notebook, resources = step().preprocess(notebook, resources)
    # nbgrader blanks an answer cell that has no solution region, but this one is a form to fill in.
    cells_by_id(notebook)["student-id"].source = 'STUDENT_ID = ""'
    return notebook


def run_given_cells(assignment: str, student: str, *cell_ids: str) -> dict[str, Any]:
    """The variables that a student has after `data` and these cells. Only the teacher's code runs."""
    cells = cells_by_id(read_source(assignment))
    variables: dict[str, Any] = {"STUDENT_ID": student}
    for cell_id in ("data", *cell_ids):
        exec(cells[cell_id].source, variables)
    return variables


def release(build: Path) -> list[Path]:
    files = {
        build / "homework" / name / f"{name}.ipynb": nbformat.writes(student_edition(name)).encode()
        for name in ASSIGNMENTS
    }
    write_outputs(build, files)
    return list(files)
