"""The kinds of exercise, and how each marks an answer."""

import inspect
import re
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from types import FrameType
from typing import Any, Literal, Protocol

import numpy as np

DECIMALS = range(7)  # to which an answer may be rounded
VERY_CLOSE = 0.0051
ONE_DECIMAL = 0.05  # the most that rounding to one decimal can change a number
BY_CODE = 1e-6
FEWEST_WORDS = 10
MOST_LINES = 5000  # that a function may run on one of the small cases
_OPTIONAL_WORDS = re.compile(r"\b(scaled?|binary|attribute|clustering|linkage|point|row)\b")
LONGEST_SHOWN = 300  # characters of a student's value
_OPENINGS = {
    "right": "Right.",
    "wrong": "Not right yet.",
    "unanswered": "Not answered yet.",
    "compare": "Compare yours with this model answer.",
}
_COLOURS = {"right": "#009E73", "wrong": "#D55E00", "unanswered": "#8C8C8C", "compare": "#0072B2"}


@dataclass(frozen=True, repr=False)
class Feedback:
    """What `check` says. It shows itself at the end of a cell, and is true only for a right answer.

    >>> feedback = Feedback("wrong", "Square the differences.")
    >>> bool(feedback), feedback.status, feedback.message
    (False, 'wrong', 'Square the differences.')
    """

    status: Literal["right", "wrong", "unanswered", "compare"]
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
    """Numbers to work out. `mistakes` maps a remark to the wrong answer that earns it.

    `afterwards`, here and below, is what a right answer is told.
    """

    right: Any
    form: str
    mistakes: Mapping[str, Any]
    afterwards: str = ""

    def mark(self, answer: Any) -> Feedback:
        numbers = as_numbers(answer)
        if numbers is None and isinstance(answer, str):
            return Feedback("wrong", f"That is text. The answer should be {self.form}, with no quotes.")
        if numbers is None or numbers.squeeze().shape != np.shape(self.right):
            return Feedback("wrong", f"The answer should be {self.form}, but it is {show(answer)}.")
        numbers = numbers.squeeze()  # [0.1] is 0.1
        is_right = is_rounding(numbers, self.right)
        if is_right.all():
            return Feedback("right", self.afterwards)
        for remark, mistaken in self.mistakes.items():
            if is_rounding(numbers, mistaken).all():
                return Feedback("wrong", remark)
        if is_rounding(numbers / 100, self.right).all():
            return Feedback("wrong", "That looks like a percentage. Give a proportion, from 0 to 1.")
        is_whole = np.all(np.mod(self.right, 1) == 0)
        advice = "Open the hint."
        if not is_whole and agree(numbers, self.right, ONE_DECIMAL):
            advice += " If you have rounded, do so only at the last step, and keep at least two decimals."
        if numbers.ndim == 1:
            advice = f"You have {is_right.sum()} of the {len(numbers)} numbers right. {advice}"
        return Feedback("wrong", advice)


@dataclass(frozen=True)
class Choices:
    """A dict to fill with options. `questions` maps each key to its right option, and a remark for a miss."""

    options: Sequence[str]
    questions: Mapping[str, tuple[str, str]]
    afterwards: str = ""

    def mark(self, answer: Any) -> Feedback:
        given = {term(key): value for key, value in answer.items()} if isinstance(answer, Mapping) else {}
        if set(given) != set(map(term, self.questions)):
            return Feedback("wrong", f"The answer should be a dict with the keys {list(self.questions)}.")
        remarks = []
        for key, (right, remark) in self.questions.items():
            chosen = given[term(key)]
            if term(chosen) not in map(term, self.options):
                remarks.append(f"{key}: {show(chosen)} is not one of {list(self.options)}.")
            elif term(chosen) != term(right):
                remarks.append(f"{key}: {remark}")
        return Feedback("wrong", "\n" + "\n".join(remarks)) if remarks else Feedback("right", self.afterwards)


@dataclass(frozen=True)
class Example:
    """Something to make up, with many right answers. `fault` says what is wrong with one, or gives None."""

    fault: Callable[[Any], str | None]
    afterwards: str = ""

    def mark(self, answer: Any) -> Feedback:
        remark = self.fault(answer)
        return Feedback("wrong", remark) if remark else Feedback("right", self.afterwards)


@dataclass(frozen=True)
class Interpretation:
    """A few sentences to write. No program can mark them, so an attempt is shown a model answer."""

    model_answer: str

    def mark(self, answer: Any) -> Feedback:
        if not isinstance(answer, str) or len(answer.split()) < FEWEST_WORDS:
            advice = f"Write at least {FEWEST_WORDS} words between the quotes, to see a model answer."
            return Feedback("unanswered", advice)
        return Feedback("compare", self.model_answer)


@dataclass(frozen=True)
class Question:
    """The right letter and why, and for each other letter what is wrong with the idea behind it."""

    right: str
    reason: str
    misconceptions: Mapping[str, str]

    def mark(self, answer: Any) -> Feedback:
        letter = term(answer)
        letters = sorted([self.right, *self.misconceptions])
        if is_blank(answer):
            return Feedback("unanswered")
        if letter == self.right:
            return Feedback("right", self.reason)
        return Feedback("wrong", self.misconceptions.get(letter, f"Answer with one of {letters}."))


@dataclass(frozen=True)
class Quiz:
    """Multiple-choice questions, numbered from 1. Those answered so far are marked."""

    questions: Sequence[Question]

    def mark(self, answer: Any) -> Feedback:
        numbers = [str(number) for number in range(1, len(self.questions) + 1)]
        if isinstance(answer, list | tuple):
            answer = dict(enumerate(answer, start=1))
        if not isinstance(answer, Mapping) or not set(map(term, answer)) <= set(numbers):
            form = f'a dict with a letter for each of the {len(numbers)} questions: {{1: "a", 2: "c"}}'
            return Feedback("wrong", f"The answer should be {form} and so on.")
        given = {term(key): value for key, value in answer.items()}
        marks = {n: question.mark(given.get(n)) for n, question in zip(numbers, self.questions, strict=True)}
        statuses = [mark.status for mark in marks.values()]
        if set(statuses) == {"unanswered"}:
            return Feedback("unanswered", 'Replace each ... with a letter in quotes, such as "a".')
        score = f"You have {statuses.count('right')} of {len(marks)}."
        lines = [f"{number}. {mark!r}" for number, mark in marks.items()]
        return Feedback("right" if all(marks.values()) else "wrong", "\n".join([score, *lines]))


@dataclass(frozen=True)
class Method:
    """A function to write. `mistakes` maps a remark to a function that makes that mistake.

    The cases go from plain to awkward, so that the first to fail shows one mistake at a time.
    `edge_cases` says, by a case's position, what is awkward about it, for when no known mistake fits.
    """

    library: Callable[..., Any]
    cases: Sequence[tuple[Any, ...]]
    mistakes: Mapping[str, Callable[..., Any]]
    afterwards: str = ""
    edge_cases: Mapping[int, str] = field(default_factory=dict)

    def mark(self, answer: Any) -> Feedback:
        if not callable(answer):
            return Feedback("wrong", "Pass the function itself: its name, with no brackets after it.")
        results = [attempt(answer, case) for case in self.cases]
        if is_blank(results[0]):
            return Feedback("unanswered", "Make the function return its result, and run the cell again.")
        for position, (case, result) in enumerate(zip(self.cases, results, strict=True)):
            edge_case = self.edge_cases.get(position)
            if isinstance(result, Exception):
                lines = [failure(result), self._given(case)]
                return Feedback("wrong", "\n".join([edge_case, *lines] if edge_case else lines))
            expected = self.library(*case)
            if not agree(result, expected, BY_CODE):
                lines = [
                    self._known_mistake(results, position) or edge_case or _general_advice(result, expected),
                    self._given(case),
                    f"yours: {show(result)}",
                    f"the library: {show(expected)}",
                ]
                return Feedback("wrong", "\n".join(lines))
        agreement = f"It agrees with the library on all {len(self.cases)} inputs."
        return Feedback("right", f"{agreement} {self.afterwards}".strip())

    def _known_mistake(self, results: list[Any], failed: int) -> str | None:
        """Of the mistakes that give this wrong result, the one that explains most of the others too."""
        explained = {}
        for remark, theirs in self._mistaken_results.items():
            matches = [agree(*pair, BY_CODE) for pair in zip(results, theirs, strict=True)]
            if matches[failed]:
                explained[remark] = sum(matches)
        return max(explained, key=explained.__getitem__, default=None)

    @cached_property
    def _mistaken_results(self) -> dict[str, list[Any]]:
        return {
            remark: [attempt(mistaken, case) for case in self.cases]
            for remark, mistaken in self.mistakes.items()
        }

    def _given(self, case: tuple[Any, ...]) -> str:
        names = inspect.signature(self.library).parameters
        return "given: " + ", ".join(f"{name}={show(value)}" for name, value in zip(names, case, strict=True))


def attempt(function: Callable[..., Any], case: tuple[Any, ...]) -> Any:
    """The function's result, or its error. It gets a copy of the case, which it may change."""
    try:
        with np.errstate(all="ignore"), _no_endless_loop(function):  # a division by zero shows as NaN
            return function(*deepcopy(case))
    except NotImplementedError:
        return ...
    except Exception as error:  # whatever a student's code raises is feedback
        return error


@contextmanager
def _no_endless_loop(function: Callable[..., Any]) -> Iterator[None]:
    """Stop the function after MOST_LINES of its own lines. A clock would depend on the machine."""
    lines_run = 0

    def count(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal lines_run
        if frame.f_code is not getattr(function, "__code__", None):
            return None
        lines_run += 1
        if lines_run > MOST_LINES:
            raise TimeoutError("it seems to loop for ever. Can your test for stopping ever come true?")
        return count

    debugger = sys.gettrace()
    sys.settrace(count)
    try:
        yield
    finally:
        sys.settrace(debugger)


def _general_advice(result: Any, expected: Any) -> str:
    numbers = as_numbers(result)
    if numbers is not None and numbers.shape != np.shape(expected):
        return f"The result has the shape {numbers.shape}, and should have {np.shape(expected)}."
    if agree(result, expected, VERY_CLOSE):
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


def is_rounding(numbers: np.ndarray, exact: Any) -> np.ndarray:
    """Whether each number is the exact one, or a rounding that keeps two decimals or three digits.

    A half may be rounded up or down.
    """
    with np.errstate(all="ignore"):  # an answer may be infinite
        error = np.abs(numbers - exact)
        accepted = error <= BY_CODE / 2
        for decimals in DECIMALS:
            ends_here = np.isclose(numbers, numbers.round(decimals), rtol=0, atol=1e-12)
            is_precise = (decimals >= 2) | (np.abs(exact) * 10**decimals >= 100)
            accepted |= ends_here & is_precise & (error <= 0.5 * 10.0**-decimals + 1e-12)
    return accepted


def term(answer: Any) -> str:
    """One spelling for "k medoids" and `KMedoids`, or for "Interval-scaled" and "interval"."""
    text = str(getattr(answer, "__name__", answer)).casefold().replace("_", " ")
    return re.sub(r"\W", "", _OPTIONAL_WORDS.sub("", text) or text)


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


def failure(error: Exception) -> str:
    """The error, and the line of the student's function that led to it."""
    text = f"Your function raised {type(error).__name__}: {error}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    return f"{text}\nat: {frames[0].line}" if frames and frames[0].line else text
