"""Mark one notebook: run the student's cells among the teacher's own tests, in a kernel of its own."""

import logging
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.preprocessors import Execute
from nbgrader.utils import determine_grade, is_locked

from .assignments import cells_by_id, grade_id, is_test, points, question_of, read_source
from .marking import CALLS_A_LIBRARY

WAIT_SECONDS = 20  # for a cell that sleeps. One that computes meets `marking.CPU_SECONDS` first.
START_SECONDS = 180
MAX_RESTARTS = 5
_MAX_MESSAGE = 200  # characters
_ROOT = Path(__file__).parents[2]
_STOPPED = "ran for too long or ended the kernel"
_QUIET = logging.Logger(__name__, logging.CRITICAL)


@dataclass
class Mark:
    question: str
    score: float
    out_of: float
    remark: str


@dataclass
class Result:
    marks: list[Mark]
    written: str = ""
    problems: list[str] = field(default_factory=list)
    was_stopped: bool = False


def no_marks(assignment: str, problem: str) -> Result:
    tests = filter(is_test, read_source(assignment).cells)
    marks = [Mark(question_of(grade_id(test)), 0, points(test), "Not marked.") for test in tests]
    return Result(marks, problems=[problem])


def autograde(content: bytes, assignment: str, student: str) -> Result:
    source = cells_by_id(read_source(assignment))
    try:
        submitted = _read_cells(content)
    except Exception:  # the file may be anything
        return no_marks(assignment, "the file cannot be read as a notebook")

    problems = _check_id(submitted, student)
    present = {cell.name for cell in submitted}
    lost = [question_of(name) for name in source if name.endswith("-answer") and name not in present]
    if lost:
        problems.append(f"the answer cell is missing for {', '.join(lost)}")

    cells = _merge(submitted, source, student)
    stopped = _run_past_stops(cells, source["data"].source, student)
    problems += [f"{_subject(cell, source)} {_STOPPED}" for cell in stopped]
    if len(stopped) > MAX_RESTARTS:
        problems.append("marking gave up there")

    ran = {cell.metadata.name: cell for cell in cells}
    stopped_questions = {question_of(cell.metadata.name) for cell in stopped if is_test(cell)}
    marks = [_mark(name, ran, stopped_questions) for name, cell in source.items() if is_test(cell)]
    problems += [
        f"the answer to {question_of(name)} raises {error.ename}"
        for name, cell in ran.items()
        if name.endswith("-answer") and (error := _error(cell)) and error.ename != "NotImplementedError"
    ]
    borrowed = dict.fromkeys(mark.question for mark in marks if mark.remark.startswith(CALLS_A_LIBRARY))
    problems += [f"{question} calls a library" for question in borrowed]
    return Result(marks, _written_answer(submitted, source), problems, bool(stopped))


@dataclass
class _Cell:
    name: str
    is_code: bool
    source: str


def _read_cells(content: bytes) -> list[_Cell]:
    """Only the text is taken, so a student's saved outputs and points count for nothing."""
    notebook = nbformat.convert(nbformat.reader.reads(content.decode("utf-8-sig")), 4)
    return [
        _Cell(grade_id(cell), cell.cell_type == "code", cell.source.encode(errors="replace").decode())
        for cell in notebook.cells
    ]


def _written_answer(submitted: list[_Cell], source: dict[str, NotebookNode]) -> str:
    """The answer's cell, and any text cell that the student added below the question."""
    parts, is_below = [], False
    for cell in submitted:
        is_below = is_below or cell.name == "written-task"
        if cell.name == "written-answer" or (is_below and not cell.is_code and cell.name not in source):
            parts.append(cell.source.replace("YOUR ANSWER HERE", ""))
    return "\n\n".join(parts).strip()


def _check_id(submitted: list[_Cell], student: str) -> list[str]:
    text = "\n".join(cell.source for cell in submitted if cell.name == "student-id")
    typed = re.search(r"""^STUDENT_ID\s*=\s*(["'])(.+?)\1""", text, re.MULTILINE)
    if typed and typed[2].strip().casefold() != student.strip().casefold():
        return [f"the notebook gives the id {typed[2][:_MAX_MESSAGE]!r}, but was marked on the folder's"]
    return []


def _merge(submitted: list[_Cell], source: dict[str, NotebookNode], student: str) -> list[NotebookNode]:
    """The student's code in its own order, with the teacher's tests in place, or last if deleted."""
    tests = {name: cell for name, cell in source.items() if is_test(cell)}
    given = {name for name, cell in source.items() if is_locked(cell)} | {"student-id"}
    # A cell that was pasted keeps its id, so a test runs where its last copy is.
    last_place = {cell.name: place for place, cell in enumerate(submitted)}
    cells = [_code("data", f"STUDENT_ID = {student!r}\n{source['data'].source}")]
    for place, cell in enumerate(submitted):
        if cell.name in tests and place == last_place[cell.name]:
            cells.append(_test(tests.pop(cell.name)))
        elif cell.is_code and cell.name == "calculation-answer":
            run = f"from teaching.homework import marking\nmarking.run_calculation({cell.source!r})"
            cells.append(_code(cell.name, run))
        elif cell.is_code and cell.name not in given:
            cells.append(_code(cell.name if cell.name in source else f"cell {place + 1}", cell.source))
    return [*cells, *map(_test, tests.values())]


def _code(name: str, source: str) -> NotebookNode:
    return new_code_cell(source, metadata={"name": name})


def _test(source: NotebookNode) -> NotebookNode:
    cell = _code(grade_id(source), source.source)
    cell.metadata.nbgrader = source.metadata.nbgrader
    return cell


def _subject(cell: NotebookNode, source: dict[str, NotebookNode]) -> str:
    name = cell.metadata.name
    return question_of(name) if name in source else name


def _run_past_stops(cells: list[NotebookNode], data_cell: str, student: str) -> list[NotebookNode]:
    """Run the cells, and start again without any that has to be stopped. Return those."""
    start = (
        f"import sys; sys.path.insert(0, {str(_ROOT)!r})\n"
        f"from teaching.homework import marking; marking.start({student!r}, {data_cell!r})"
    )
    stopped: list[NotebookNode] = []
    while len(stopped) <= MAX_RESTARTS and (culprit := _run(start, cells)):
        stopped.append(culprit)
        culprit.execution_count = None
        # A function that loops in one of its tests is not given the time to loop in the other.
        question = question_of(culprit.metadata.name) if is_test(culprit) else None
        cells = [
            cell
            for cell in cells
            if cell is not culprit and not (is_test(cell) and question_of(cell.metadata.name) == question)
        ]
    return stopped


def _run(start: str, cells: list[NotebookNode]) -> NotebookNode | None:
    """Run the cells in a new kernel and an empty folder. Return the one that had to be stopped, if any."""
    first = _code("start", start)
    notebook = new_notebook()
    notebook.cells = [first, *cells]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        # With no folder of kernels to search, `python3` can only be this environment's Python.
        manager = AsyncKernelManager(
            kernel_name="python3",
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            transport="tcp" if sys.platform == "win32" else "ipc",
            connection_file=os.path.join(folder, "kernel.json"),
            log=_QUIET,
        )
        client = Execute(
            log=_QUIET,
            timeout_func=lambda cell: START_SECONDS if cell is first else WAIT_SECONDS,
            startup_timeout=START_SECONDS,
            interrupt_on_timeout=False,
            raise_on_iopub_timeout=False,
            shutdown_kernel="immediate",
            extra_arguments=["--HistoryManager.enabled=False"],
        )
        client.nb, client.km = notebook, manager
        client.reset_execution_trackers()
        threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
        environment = {**os.environ, **threads, "IPYTHONDIR": folder}
        silence = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with client.setup_kernel(cwd=folder, env=environment, cleanup_kc=True, **silence):
            client.execute_cell(first, 0)
            if error := _error(first):
                raise RuntimeError(f"the marking kernel cannot start: {error.ename}: {error.evalue}")
            for place, cell in enumerate(cells, start=1):
                try:
                    client.execute_cell(cell, place, execution_count=place)
                except Exception:  # a timeout, a dead kernel, or an output that the client cannot read
                    return cell
    return None


def _error(cell: NotebookNode) -> NotebookNode | None:
    return next((output for output in cell.outputs if output.output_type == "error"), None)


def _mark(name: str, ran: dict[str, NotebookNode], stopped_questions: set[str]) -> Mark:
    test, question = ran[name], question_of(name)
    if test.execution_count is None:
        remark = f"It {_STOPPED}." if question in stopped_questions else "It was not reached."
        return Mark(question, 0, points(test), remark)
    error = _error(test)
    # nbgrader would also take a warning for a failure, and a displayed number for a part of the marks.
    test.outputs = [error] if error else []
    score, out_of = determine_grade(test)
    if error and error.ename == "NameError" and (answer := ran.get(f"{question}-answer")):
        error = _error(answer) or error
    return Mark(question, score, out_of, _remark(error))


def _remark(error: NotebookNode | None) -> str:
    """Never the traceback, which quotes the hidden tests."""
    if error is None:
        return "Right."
    message = error.evalue[:_MAX_MESSAGE]
    plain = {
        "NotImplementedError": "Not answered.",
        "AssertionError": "It fails a test that you can see in the notebook.",
        "WrongAnswer": message,
    }
    return plain.get(error.ename, f"It raises {error.ename}: {message}")
