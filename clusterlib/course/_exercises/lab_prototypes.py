"""The lab's first part: k-prototypes, step by step. The first `p` columns of `X` are numbers."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...paper import textbook
from .._marking import Exercise, Method
from .lab_starts import PlusPlus


def _costs(X: np.ndarray, centres: np.ndarray, p: int, gamma: float) -> np.ndarray:
    return _faulty_costs(X, centres, p, gamma, fault="")


def _faulty_costs(X: np.ndarray, centres: np.ndarray, p: int, gamma: float, fault: str) -> np.ndarray:
    differences = X[:, None] - centres
    numbers, categories = differences[:, :, :p], differences[:, :, p:]
    squares = (numbers**2).sum(axis=2)
    mismatches = (categories != 0).sum(axis=2)
    costs = squares + gamma * mismatches
    faulty = {
        "transposed": costs.T,
        "unsquared": np.abs(numbers).sum(axis=2) + gamma * mismatches,
        "root": np.sqrt(squares) + gamma * mismatches,
        "no gamma": squares + mismatches,
        "all by gamma": gamma * (squares + mismatches),
        "matches": squares + gamma * (categories == 0).sum(axis=2),
        "codes": squares + gamma * (categories**2).sum(axis=2),
        "any": squares + gamma * (mismatches > 0),
        "numbers only": squares,
        "all numbers": (differences**2).sum(axis=2),
        "squares of all rows": squares.sum(axis=0) + gamma * mismatches,
        "mismatches of all rows": squares + gamma * mismatches.sum(axis=0),
    }
    return faulty.get(fault, costs)


def _assign(X: np.ndarray, centres: np.ndarray, p: int, gamma: float) -> np.ndarray:
    return _costs(X, centres, p, gamma).argmin(axis=1)


def _move(X: np.ndarray, labels: np.ndarray, centres: np.ndarray, p: int) -> np.ndarray:
    return _move_by(X, labels, centres, p)


def _mode(column: np.ndarray) -> int:
    return int(np.bincount(column.astype(int)).argmax())


def _move_by(
    X: np.ndarray,
    labels: np.ndarray,
    centres: np.ndarray,
    p: int,
    of_number: Callable = np.mean,
    of_category: Callable = _mode,
    empty: float | None = None,
) -> np.ndarray:
    moved = centres.astype(float) if empty is None else np.full(centres.shape, empty)
    for j in np.unique(labels):
        columns = X[labels == j].T
        moved[j] = [*map(of_number, columns[:p]), *map(of_category, columns[p:])]
    return moved


def _lloyd(X: np.ndarray, centres: np.ndarray, p: int, gamma: float) -> np.ndarray:
    return textbook.kprototypes(X, centres, n_numeric=p, gamma=gamma).centres


def _rounds(X: np.ndarray, centres: np.ndarray, p: int, gamma: float, n_rounds: int) -> np.ndarray:
    return textbook.kprototypes(X, centres, n_numeric=p, gamma=gamma, max_iter=n_rounds + 1).centres


def _best_run(X: np.ndarray, starts: list[np.ndarray], p: int, gamma: float) -> np.ndarray:
    return _chosen_run(X, starts, p, gamma, choose=np.argmin)


def _chosen_run(
    X: np.ndarray, starts: list[np.ndarray], p: int, gamma: float, choose: Callable
) -> np.ndarray:
    runs = [textbook.kprototypes(X, start, n_numeric=p, gamma=gamma) for start in starts]
    return runs[choose([run.cost for run in runs])].centres


def _best_start(X: np.ndarray, starts: list[np.ndarray], p: int, gamma: float) -> np.ndarray:
    return min(starts, key=lambda start: _costs(X, start, p, gamma).min(axis=1).sum())


def _start_of_best_run(X: np.ndarray, starts: list[np.ndarray], p: int, gamma: float) -> np.ndarray:
    return min(starts, key=lambda start: textbook.kprototypes(X, start, n_numeric=p, gamma=gamma).cost)


def _lowest_cost(X: np.ndarray, starts: list[np.ndarray], p: int, gamma: float) -> float:
    return _costs(X, _best_run(X, starts, p, gamma), p, gamma).min(axis=1).sum()


def _lowest_by(X: np.ndarray, starts: list[np.ndarray], p: int, gamma: float, total: Callable) -> np.ndarray:
    ends = [_lloyd(X, start, p, gamma) for start in starts]
    return min(ends, key=lambda centres: total(_costs(X, centres, p, gamma)))


_SMALL = np.array([[0.0, 0], [0.2, 2], [0.7, 2], [1.0, 1]])
_WIDE = np.array(
    [[0, 0.1, 0, 1], [0.3, 0, 2, 1], [0.1, 0.5, 2, 0], [0.9, 0.6, 1, 0], [1, 1, 1, 0], [0.6, 0.9, 0, 2]]
)
_LINE = np.column_stack([[0, 0.07, 0.18, 0.31, 0.42, 0.56, 0.93, 1], [0, 0, 1, 0, 0, 0, 1, 1]])
_CORNERS = np.array([[0, 0, 0], [1, 0, 0], [0, 0.5, 0], [1, 0.5, 0]])
# The worse run gives the last row a centre of its own, and both its centres lie next to a row.
_OUTLIER = np.column_stack([[0, 0.05, 0.1, 0.25, 0.5, 0.55, 1], np.zeros(7)])
_AGAINST_CENTRES = [
    (_SMALL, _SMALL[[0, 2]], 1, 0.5),
    (_WIDE, _WIDE[[0, 3, 5]], 2, 0.2),
    (_WIDE, _WIDE[[1, 5]], 2, 3.0),
    (_WIDE[:, :3], _WIDE[[1, 4], :3], 2, 0.01),
]
_COST_REMARKS = {
    "transposed": "The result is transposed. It needs a row for each row of X, and a column for each centre.",
    "unsquared": "The differences of the numbers are not squared.",
    "root": "The cost is a squared distance, so take no root.",
    "no gamma": "Each mismatch costs 1. It should cost gamma.",
    "all by gamma": "Gamma multiplies the mismatches only, and not the numbers' part.",
    "matches": "The matches are counted. Count the categories that differ.",
    "codes": "The categories' codes are subtracted. They are only names, so compare them with !=.",
    "any": "Several mismatches are counted as one. Add them up.",
    "all numbers": "Every column is treated as a number. Only the first p are, and p varies with the table.",
    "squares of all rows": "The squares of all the rows are added together. Use sum(axis=1).",
    "mismatches of all rows": "The mismatches of all the rows are added together. Use sum(axis=1).",
    "numbers only": "That is the numbers' part. Add gamma for each mismatch.",
}

EXERCISES: dict[str, Exercise] = {
    "lab_costs": Method(
        library=_costs,
        cases=_AGAINST_CENTRES,
        mistakes={remark: partial(_faulty_costs, fault=fault) for fault, remark in _COST_REMARKS.items()},
    ),
    "lab_assign": Method(
        library=_assign,
        cases=_AGAINST_CENTRES,
        mistakes={
            "Each row has gone to its costliest centre.": lambda *case: _costs(*case).argmax(axis=1),
            "That is the nearest row to each centre. Use the other axis.": (
                lambda *case: _costs(*case).argmin(axis=0)
            ),
            "Those are the lowest costs. Return their positions.": lambda *case: _costs(*case).min(axis=1),
            "That is one position in the whole table of costs. Give an axis.": (
                lambda *case: _costs(*case).argmin()
            ),
        },
    ),
    "lab_move": Method(
        library=_move,
        cases=[
            (_LINE, np.array([0, 0, 0, 0, 0, 1, 1, 1]), _LINE[[0, 7]], 1),
            (_WIDE, np.array([0, 0, 0, 1, 1, 1]), _WIDE[[0, 5]], 2),
            (_SMALL, np.array([0, 0, 1, 1]), _SMALL[[1, 2]], 1),
            (_SMALL, np.array([0, 2, 2, 2]), _SMALL[[0, 3, 1]], 1),
        ],
        mistakes={
            "The centres have not moved.": lambda X, labels, centres, p: centres,
            "The categories' codes are averaged. Take their mode.": partial(_move_by, of_category=np.mean),
            "That is the highest code. Take the most frequent.": partial(_move_by, of_category=np.max),
            "That is the mode's count. Return the code that has it.": partial(
                _move_by, of_category=lambda column: np.bincount(column.astype(int)).max()
            ),
            "In a tie, take the lowest code.": partial(
                _move_by, of_category=lambda column: max(column, key=lambda v: ((column == v).sum(), v))
            ),
            "The numbers are medians. Take their mean.": partial(_move_by, of_number=np.median),
            "A cluster with no rows has no mean. Keep its old centre.": partial(_move_by, empty=np.nan),
            "A cluster with no rows has become zeros. Keep its old centre.": partial(_move_by, empty=0.0),
        },
        edge_cases={3: "No row has the label 1 here. That centre should stay where it is."},
    ),
    "lab_lloyd": Method(
        library=_lloyd,
        cases=[
            (_LINE, _LINE[[0, 1]], 1, 0.02),
            (_WIDE, _WIDE[[0, 1]], 2, 0.2),
            (_WIDE, _WIDE[[0, 3, 5]], 2, 0.7),
        ],
        mistakes={
            "Those are the first centres. Return the last.": lambda X, centres, p, gamma: centres,
            "The loop ends after one round. Go on until nothing changes.": partial(_rounds, n_rounds=1),
            "The loop ends after two rounds. Are you comparing an array with itself?": partial(
                _rounds, n_rounds=2
            ),
            "Those are the labels. Return the centres.": (
                lambda X, centres, p, gamma: _assign(X, _lloyd(X, centres, p, gamma), p, gamma)
            ),
        },
    ),
    "lab_plusplus": PlusPlus(),
    "lab_restarts": Method(
        library=_best_run,
        cases=[
            (_LINE, list(_LINE[[[0, 2, 3], [0, 1, 2], [3, 6, 7], [0, 6, 7]]]), 1, 0.1),
            (_LINE, list(_LINE[[[0, 6, 7], [3, 6, 7], [0, 1, 2]]]), 1, 0.1),
            (_CORNERS, [_CORNERS[[0, 2]], _CORNERS[[0, 1]], _CORNERS[[3, 1]]], 2, 0.5),
            (_OUTLIER, list(_OUTLIER[[[3, 6], [0, 3]]]), 1, 0.1),
        ],
        mistakes={
            "That is the run with the highest cost.": partial(_chosen_run, choose=np.argmax),
            "That is always the first run. Compare the costs.": partial(_chosen_run, choose=lambda costs: 0),
            "That is always the last run. Update the lowest cost when you keep a run.": partial(
                _chosen_run, choose=lambda costs: -1
            ),
            "That is the cheapest start. Run lloyd from each, and compare where they end.": _best_start,
            "That is the best run's start. Return the centres at which it ends.": _start_of_best_run,
            "That is the lowest total cost. Return the centres that have it.": _lowest_cost,
            "All of a row's costs are added up. Only its lowest counts.": partial(_lowest_by, total=np.sum),
            "That adds each centre's lowest cost. Take each row's: min(axis=1).": partial(
                _lowest_by, total=lambda costs: costs.min(axis=0).sum()
            ),
        },
    ),
}
