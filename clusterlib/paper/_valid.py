"""Which runs are valid, and the intervals of accuracy in which Figs. 6 to 8 count them.

A rule turns the best accuracy into the ends of the intervals, in per cent, from the top down. A run is valid
if it reaches the last end.
"""

from collections.abc import Callable
from math import ceil, floor

import numpy as np
from numpy.typing import ArrayLike

from ._intervals import DECIMALS

VALID_POINTS = 10  # the paper's rule: a run is valid if it is this near the best accuracy


def _whole_ends(best: float, limit: float, width: int = 1) -> np.ndarray:
    """Multiples of `width`, down to the `limit`, which cuts the last interval short."""
    limit = max(round(limit, DECIMALS), 0)
    return np.r_[width * np.arange(ceil(best / width), floor(limit / width), -1), limit]


RULES: dict[str, Callable[[float], np.ndarray]] = {
    "points": lambda best: _whole_ends(best, best - VALID_POINTS),
    "own best": lambda best: _whole_ends(best, best - VALID_POINTS),  # the caller gives another `best`
    "tenth": lambda best: _whole_ends(best, 0.9 * best),
    "whole intervals": lambda best: _whole_ends(best, ceil(best) - VALID_POINTS),
    "from the best": lambda best: best - np.arange(VALID_POINTS + 1),
    "wide intervals": lambda best: _whole_ends(best, best - VALID_POINTS, width=2),
}


def interval_ends(best: float, rule: str = "points") -> np.ndarray:
    """`best` is an accuracy from 0 to 1.

    >>> interval_ends(0.895).tolist()
    [90.0, 89.0, 88.0, 87.0, 86.0, 85.0, 84.0, 83.0, 82.0, 81.0, 80.0, 79.5]
    """
    return RULES[rule](round(100 * best, DECIMALS)).round(DECIMALS)


def interval_counts(accuracies: ArrayLike, ends: np.ndarray) -> np.ndarray:
    """The runs in each interval, which includes its upper end, and last the runs that are not valid."""
    per_cent = np.round(100 * np.asarray(accuracies, dtype=float), DECIMALS)
    n_intervals = len(ends) - 1
    positions = (per_cent[:, None] <= ends[1:-1]).sum(axis=1)
    positions[per_cent < ends[-1]] = n_intervals
    return np.bincount(positions, minlength=n_intervals + 1)


def interval_names(ends: np.ndarray) -> list[str]:
    *upper, limit = (f"{end:.4g}" for end in ends)
    whole = [f"({low}, {high}]" for high, low in zip(upper, upper[1:], strict=False)]
    return [*whole, f"[{limit}, {upper[-1]}]", f"[0, {limit})"]
