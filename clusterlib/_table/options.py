"""Checks of options, with errors that name the way out."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

import numpy as np

from .frames import unmask

LISTED_NAMES = 20  # more would make a message too long to read


def suggest(word: object, known: Iterable[object]) -> str:
    """The end of a message about a name that is not among `known`."""
    names = {str(name).casefold(): name for name in known}
    close = get_close_matches(str(word).casefold(), names, n=1)
    if close:
        return f"did you mean {names[close[0]]!r}?"
    listed = ", ".join(repr(name) for name in list(names.values())[:LISTED_NAMES])
    if len(names) > LISTED_NAMES:
        listed += ", ..."
    return f"choose from {listed}"


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    if not isinstance(value, str | bool | np.bool_ | None) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def check_count(name: str, value: Any, minimum: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(f"{name} must be a whole number of at least {minimum}, not {value!r}")
    return int(value)


def check_number(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise ValueError(f"{name} must be a finite number that is not negative, not {value!r}")
    return float(value)


def check_sample_weight(sample_weight: Any, n_rows: int) -> np.ndarray | None:
    if sample_weight is None:
        return None
    try:
        weights = np.asarray(unmask(sample_weight), dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"sample_weight must hold numbers: {error}") from None
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise ValueError(
            f"sample_weight has shape {weights.shape}; give one weight for each of {n_rows} rows"
        )
    bad = np.flatnonzero(~np.isfinite(weights) | (weights < 0))
    if len(bad):
        raise ValueError(f"sample_weight must be finite and not negative; row {bad[0]} has {weights[bad[0]]}")
    if not weights.any():
        raise ValueError("sample_weight is zero for every row; give at least one a positive weight")
    return weights


def row_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    """`check_sample_weight`, with 1 for each row where none are given."""
    weights = check_sample_weight(sample_weight, n_rows)
    return np.ones(n_rows) if weights is None else weights


def make_rng(random_state: Any) -> np.random.Generator:
    """A generator that never touches numpy's global state."""
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31)
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise ValueError(
            f"random_state must be None, a whole number from 0, or a numpy generator, not {random_state!r}"
        ) from None
