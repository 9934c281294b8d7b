"""The programs that are timed. All share the textbook's loop, and each treats both algorithms alike."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from .._table import Schema, encode
from . import textbook
from ._study import KMEANS

# How each program lays its matrix out in memory.
PROGRAMS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "textbook": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "float32": partial(np.ascontiguousarray, dtype=np.float32),
    "scipy": np.ascontiguousarray,
}


class Problem(NamedTuple):
    """What the textbook's loop works on. `odds` is the squared distance, by which k-means++ draws."""

    X: np.ndarray
    cost: textbook.Cost
    centre_of: Callable[[np.ndarray], np.ndarray]
    odds: textbook.Cost


def textbook_problem(
    features: pd.DataFrame, algorithm: str, gamma: float, types: Any = None, program: str = "textbook"
) -> Problem:
    """The two algorithms' problems differ only in the matrix, the cost and the kind of centre."""
    lay_out = PROGRAMS[program]
    if algorithm == KMEANS:
        cost = _compiled_squares if program == "scipy" else textbook._squared_distance
        return Problem(lay_out(encode(features, types=types).to_numpy()), cost, textbook._mean, cost)
    schema = Schema.learn(features, types)
    numbers = schema.numbers(features)
    numbers -= numbers.min(axis=1, keepdims=True)
    spans = numbers.max(axis=1, keepdims=True)
    numbers /= np.where(spans > 0, spans, 1)
    X = lay_out(np.vstack([numbers, schema.codes(features)]).T)
    p = len(numbers)

    def centre_of(rows: np.ndarray) -> np.ndarray:
        return textbook._prototype(rows, p).astype(X.dtype, copy=False)

    mixed = _compiled_mixed if program == "scipy" else textbook._mixed_distance
    return Problem(X, partial(mixed, p=p, gamma=gamma), centre_of, partial(_mixed_odds, p=p, gamma=gamma))


def _mixed_odds(X: np.ndarray, centre: np.ndarray, p: int, gamma: float) -> np.ndarray:
    mismatches = (X[:, p:] != centre[p:]).sum(axis=1)
    return textbook._squared_distance(X[:, :p], centre[:p]) + (gamma * mismatches) ** 2


def _compiled_squares(X: np.ndarray, centre: np.ndarray) -> np.ndarray:
    return cdist(centre[None], X, "sqeuclidean")[0]


def _compiled_mixed(X: np.ndarray, centre: np.ndarray, p: int, gamma: float) -> np.ndarray:
    shares = cdist(centre[None, p:], X[:, p:], "hamming")[0]
    return _compiled_squares(X[:, :p], centre[:p]) + gamma * shares * (len(centre) - p)
