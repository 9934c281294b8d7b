"""What runs beside a student's code, in the kernel: the hidden tests' tools, and the limits.

Students read the message of a `WrongAnswer`, so it says what was tried and never what was expected.
None of this is a sandbox. It stops mistakes and short cuts, but not code that sets out to defeat it.
"""

import copy
import math
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from types import FrameType, SimpleNamespace
from typing import Any

import numpy as np
from IPython import get_ipython

CPU_SECONDS = 5
MEMORY_BYTES = 4 * 2**30
# A little more than the error of rounding to three decimals, so that rounded working passes too.
CALCULATION_TOLERANCE = 0.0011
# A sum of squares multiplies the error of a rounded mean, so a large result has a wider margin.
RELATIVE_TOLERANCE = 0.0005
LIBRARIES = {"clusterlib", "sklearn", "scipy", "gower", "gower_exp", "kmodes", "skfuzzy", "stepmix"}
CALLS_A_LIBRARY = "It calls"

_data = SimpleNamespace()
_refused_calculation: list[str] = []


class WrongAnswer(AssertionError):
    pass


def start(student: str, data_cell: str) -> None:
    """Make a copy of the student's data that their own cells do not touch, and set the limits."""
    # Imported now, so that no student's cell pays for them.
    import scipy.stats  # noqa: F401
    import sklearn.metrics  # noqa: F401

    _data.STUDENT_ID = student
    exec(data_cell, vars(_data))

    shell: Any = get_ipython()
    # A `%pip install` that was left in a notebook must not change the teacher's environment.
    shell.system = lambda command: None
    # Nobody reads the outputs, and a loop that prints would fill the memory.
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
    shell.display_pub.publish = lambda *args, **kwargs: None
    if sys.platform != "win32":
        import resource

        with suppress(ValueError):  # macOS refuses this limit
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
        # The signal ends the kernel, so no `except` can catch it. CPU time is fair on a busy machine.
        shell.events.register("pre_run_cell", lambda _: signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS))


def hidden_test(test: Callable[[SimpleNamespace], None]) -> None:
    """Run a test on the student's data. It is a function so that it changes none of their variables."""
    test(_data)


def expect(function: Callable[..., Any], arguments: Sequence[Any], expected: Any, case: str) -> None:
    """Require the student's own code to give this result, which is a tuple if there are several."""
    arguments = copy.deepcopy(arguments)
    with _libraries_called() as called:
        result = function(*arguments)
    if called:
        raise WrongAnswer(f"{CALLS_A_LIBRARY} {called[0]}, but you were to write it yourself.")
    if not _is_close(result, expected):
        raise WrongAnswer(f"It gives a wrong result {case}.")


def run_calculation(source: str) -> None:
    """Run the calculation's cell, and note for `expect_numbers` whether a library did the work."""
    shell: Any = get_ipython()
    code = compile(shell.transform_cell(source), "calculation", "exec")
    with _libraries_called() as called:
        try:
            exec(code, shell.user_ns)
        finally:
            _refused_calculation.extend(called)


def expect_numbers(**answers: tuple[Any, float]) -> None:
    """Each keyword is a variable's name, with the student's value and the right one."""
    if _refused_calculation:
        raise WrongAnswer(
            f"{CALLS_A_LIBRARY} {_refused_calculation[0]}, but you were to work it out yourself."
        )
    wrong = [
        name
        for name, (given, expected) in answers.items()
        if not math.isclose(float(given), expected, rel_tol=RELATIVE_TOLERANCE, abs_tol=CALCULATION_TOLERANCE)
    ]
    if wrong:
        raise WrongAnswer(f"Not right for your data: {', '.join(wrong)}.")


def _is_close(result: Any, expected: Any) -> bool:
    try:
        if isinstance(expected, tuple):
            return all(_is_close(*pair) for pair in zip(result, expected, strict=True))
        values = np.asarray(result, dtype=float)
    except (TypeError, ValueError):
        return False
    return values.shape == np.shape(expected) and np.allclose(values, expected, atol=1e-6, equal_nan=True)


@contextmanager
def _libraries_called() -> Iterator[list[str]]:
    """List the libraries that run in this block, under whatever name they were imported."""
    called: list[str] = []

    def watch(frame: FrameType, event: str, _: object) -> None:
        if event == "call" and not called and _package(frame) in LIBRARIES and not _is_incidental(frame):
            called.append(_package(frame))

    previous = sys.getprofile()
    sys.setprofile(watch)
    try:
        yield called
    finally:
        sys.setprofile(previous)


def _package(frame: FrameType) -> str:
    return frame.f_globals.get("__name__", "").partition(".")[0]


def _is_incidental(frame: FrameType) -> bool:
    """An import is not yet a use, and pandas asks scipy whether an array is sparse."""
    caller: FrameType | None = frame
    while caller is not None and caller.f_globals is not globals():
        if caller.f_code.co_name == "issparse" or "importlib._bootstrap" in caller.f_code.co_filename:
            return True
        caller = caller.f_back
    return False
