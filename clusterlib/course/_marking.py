"""The four kinds of exercise, and how each marks an answer."""

import inspect
import traceback
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from html import escape
from typing import Any, Literal, Protocol

import numpy as np

BY_HAND = 0.0051  # an answer may be rounded to two decimals
BY_CODE = 1e-6
LONGEST_SHOWN = 300  # characters of a student's value
_OPENINGS = {"right": "Right.", "wrong": "Not right yet.", "unanswered": "Not answered yet."}
_COLOURS = {"right": "#009E73", "wrong": "#D55E00", "unanswered": "#8C8C8C"}


@dataclass(frozen=True, repr=False)
class Feedback:
    """What `check` says. It shows itself at the end of a cell, and is true only for a right answer.

    >>> feedback = Feedback("wrong", "Square the differences.")
    >>> bool(feedback), feedback.status, feedback.message
    (False, 'wrong', 'Square the differences.')
    """

    status: Literal["right", "wrong", "unanswered"]
    message: str = ""

    def __bool__(self) -> bool:
        return self.status == "right"

    def __repr__(self) -> str:
        return f"{_OPENINGS[self.status]} {self.message}".strip()

    def _repr_html_(self) -> str:
        style = f"border-left: 4px solid {_COLOURS[self.status]}; padding: 4px 8px; white-space: pre-wrap"
        return f'<div style="{style}"><b>{_OPENINGS[self.status]}</b> {escape(self.message)}</div>'


class Exercise(Protocol):
    def mark(self, answer: Any) -> Feedback: ...


@dataclass(frozen=True)
class Calculation:
    """Numbers to work out. `mistakes` maps a remark to the wrong answer that earns it."""

    right: Any
    form: str
    mistakes: Mapping[str, Any]

    def mark(self, answer: Any) -> Feedback:
        numbers = as_numbers(answer)
        if numbers is None or numbers.shape != np.shape(self.right):
            return Feedback("wrong", f"The answer should be {self.form}, but it is {show(answer)}.")
        if agree(numbers, self.right, BY_HAND):
            return Feedback("right")
        for remark, mistaken in self.mistakes.items():
            if agree(numbers, mistaken, BY_HAND):
                return Feedback("wrong", remark)
        if agree(numbers / 100, self.right, BY_HAND):
            return Feedback("wrong", "That looks like a percentage. Give a share, from 0 to 1.")
        is_whole = np.all(np.mod(self.right, 1) == 0)
        advice = "Open the hint." if is_whole else "Open the hint, and keep at least two decimals."
        if numbers.ndim == 1:
            n_right = np.isclose(numbers, self.right, rtol=0, atol=BY_HAND).sum()
            advice = f"You have {n_right} of the {len(numbers)} numbers right. {advice}"
        return Feedback("wrong", advice)


@dataclass(frozen=True)
class Choices:
    """A dict to fill with options. `questions` maps each key to its right option, and a remark for a miss."""

    options: Sequence[str]
    questions: Mapping[str, tuple[str, str]]

    def mark(self, answer: Any) -> Feedback:
        if not isinstance(answer, Mapping) or set(answer) != set(self.questions):
            return Feedback("wrong", f"The answer should be a dict with the keys {list(self.questions)}.")
        options = [option.lower() for option in self.options]
        remarks = []
        for key, (right, remark) in self.questions.items():
            chosen = str(answer[key]).strip().lower()
            if chosen not in options:
                remarks.append(f"{key}: {show(answer[key])} is not one of {list(self.options)}.")
            elif chosen != right.lower():
                remarks.append(f"{key}: {remark}")
        return Feedback("wrong", "\n" + "\n".join(remarks)) if remarks else Feedback("right")


@dataclass(frozen=True)
class Example:
    """Something to make up, with many right answers. `fault` says what is wrong with one, or gives None."""

    fault: Callable[[Any], str | None]

    def mark(self, answer: Any) -> Feedback:
        remark = self.fault(answer)
        return Feedback("wrong", remark) if remark else Feedback("right")


@dataclass(frozen=True)
class Method:
    """A function to write. `mistakes` maps a remark to a function that makes that mistake.

    The cases go from plain to awkward, so that the first to fail shows one mistake at a time.
    """

    library: Callable[..., Any]
    cases: Sequence[tuple[Any, ...]]
    mistakes: Mapping[str, Callable[..., Any]]

    def mark(self, answer: Any) -> Feedback:
        if not callable(answer):
            return Feedback("wrong", "Pass the function itself: its name, with no brackets after it.")
        results = [_attempt(answer, case) for case in self.cases]
        if is_blank(results[0]):
            return Feedback("unanswered", "Make the function return its result, and run the cell again.")
        for position, (case, result) in enumerate(zip(self.cases, results, strict=True)):
            if isinstance(result, Exception):
                return Feedback("wrong", f"{_failure(result)}\n{self._given(case)}")
            expected = self.library(*case)
            if not agree(result, expected, BY_CODE):
                lines = [
                    self._known_mistake(results, position) or _general_advice(result, expected),
                    self._given(case),
                    f"yours: {show(result)}",
                    f"the library: {show(expected)}",
                ]
                return Feedback("wrong", "\n".join(lines))
        return Feedback("right", f"It agrees with the library on all {len(self.cases)} inputs.")

    def _known_mistake(self, results: list[Any], failed: int) -> str | None:
        """Of the mistakes that give this wrong result, the one that explains most of the others too."""
        explained = {}
        for remark, mistaken in self.mistakes.items():
            theirs = [_attempt(mistaken, case) for case in self.cases]
            matches = [agree(*pair, BY_CODE) for pair in zip(results, theirs, strict=True)]
            if matches[failed]:
                explained[remark] = sum(matches)
        return max(explained, key=explained.__getitem__, default=None)

    def _given(self, case: tuple[Any, ...]) -> str:
        names = inspect.signature(self.library).parameters
        return "given: " + ", ".join(f"{name}={show(value)}" for name, value in zip(names, case, strict=True))


def _attempt(function: Callable[..., Any], case: tuple[Any, ...]) -> Any:
    """The function's result, or its error. It gets a copy of the case, which it may change."""
    try:
        with np.errstate(all="ignore"):  # a division by zero shows as NaN
            return function(*deepcopy(case))
    except NotImplementedError:
        return ...
    except Exception as error:  # whatever a student's code raises is feedback
        return error


def _general_advice(result: Any, expected: Any) -> str:
    numbers = as_numbers(result)
    if numbers is not None and numbers.shape != np.shape(expected):
        return f"The result has the shape {numbers.shape}, and should have {np.shape(expected)}."
    if agree(result, expected, BY_HAND):
        return "It is very close. Do not round the result."
    return "Work through this input by hand, and compare each step with your code."


def is_blank(answer: Any) -> bool:
    """Whether the answer is missing, or still holds a `...`."""
    return answer is None or _holds_dots(answer)


def _holds_dots(answer: Any) -> bool:
    if isinstance(answer, Mapping):
        return any(map(_holds_dots, answer.values()))
    if isinstance(answer, list | tuple):
        return any(map(_holds_dots, answer))
    return answer is ...


def as_numbers(value: Any) -> np.ndarray | None:
    try:
        return np.asarray(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        return None


def agree(value: Any, other: Any, tolerance: float) -> bool:
    """Numbers agree within the tolerance, and text exactly. Lists, arrays and Series are alike."""
    numbers = as_numbers(value)
    other_numbers = as_numbers(other)
    if numbers is None or other_numbers is None:
        return _plain(value) == _plain(other)
    if numbers.shape != other_numbers.shape:
        return False
    return bool(np.allclose(numbers, other_numbers, rtol=0, atol=tolerance, equal_nan=True))


def show(value: Any) -> str:
    text = repr(_plain(value))
    return text if len(text) <= LONGEST_SHOWN else text[:LONGEST_SHOWN] + " ..."


def _plain(value: Any) -> Any:
    """Arrays and tables as lists, and numpy's numbers as Python's, to the digits that are compared."""
    if hasattr(value, "__array__") and not isinstance(value, type):
        value = np.asarray(value).tolist()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return round(value, 6) if isinstance(value, float) else value


def _failure(error: Exception) -> str:
    """The error, and the line of the student's function that led to it."""
    text = f"Your function raised {type(error).__name__}: {error}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    return f"{text}\nat: {frames[0].line}" if frames and frames[0].line else text
