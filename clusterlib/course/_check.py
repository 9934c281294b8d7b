"""The way in to the exercises."""

from collections.abc import Callable
from difflib import get_close_matches
from functools import wraps
from typing import Any

import numpy as np

from ._exercises import EXERCISES
from ._marking import Feedback, Quiz, is_blank


def check(exercise: str, answer: Any) -> Feedback:
    """Whether the answer to an exercise is right, and if it is not, the likely mistake.

    A function is run on several inputs, and compared with the library. A number may be rounded to two
    decimals or more. A quiz gives its reasons, and a written interpretation is shown a model answer. An
    answer that is missing or wrong raises no error, and nor does a function that fails.

    >>> check("gamma_for_years", ...)
    Not answered yet. Replace each ... with your answer, and run the cell again.
    >>> check("gamma_for_years", 0.25)
    Not right yet. That is the difference as a proportion of the range. The cost squares it.
    """
    if not isinstance(exercise, str):
        raise ValueError("check takes the name of the exercise and then the answer: check('purity', purity)")
    if exercise not in EXERCISES:
        nearest = get_close_matches(exercise, EXERCISES, n=1, cutoff=0)
        raise ValueError(f"there is no exercise {exercise!r}; the nearest name is {nearest[0]!r}")
    if is_blank(answer) and not isinstance(EXERCISES[exercise], Quiz):  # half a quiz can be marked
        return Feedback("unanswered", "Replace each ... with your answer, and run the cell again.")
    return EXERCISES[exercise].mark(answer)


def fallback(exercise: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """The function if it passes the exercise's check, and otherwise the library's, so that a lab can go on.

    >>> purity = fallback("lab_purity", lambda truth, labels: ...)
    Until yours is right, later cells use the library's version of this step.
    >>> purity(["a", "a", "b", "b"], [0, 0, 0, 1])
    0.75
    """
    feedback = check(exercise, function)
    library = getattr(EXERCISES[exercise], "library", None)
    if library is None:
        raise ValueError(f"the exercise {exercise!r} does not ask for a function; use check")
    if feedback:
        return _on_arrays(function)
    print("Until yours is right, later cells use the library's version of this step.")
    return library


def _on_arrays(function: Callable[..., Any]) -> Callable[..., Any]:
    """`check` lets a function return lists, or change its arguments. Neither may break a later step."""

    @wraps(function)
    def step(*arguments: Any, **named: Any) -> Any:
        result = function(*map(_copied, arguments), **{name: _copied(value) for name, value in named.items()})
        return np.asarray(result)[()]  # a single number stays a number

    return step


def _copied(value: Any) -> Any:
    return value.copy() if isinstance(value, np.ndarray) else value
