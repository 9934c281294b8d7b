"""Distances for tables whose attributes are all of one type."""

from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from .._table import as_frame, check_choice
from ._pairs import Pairs, check_pair_count
from ._tables import learn_both

_SCIPY_NAMES = {
    "euclidean": "euclidean",
    "sqeuclidean": "sqeuclidean",
    "manhattan": "cityblock",
    "chebyshev": "chebyshev",
    "matching": "hamming",
    "jaccard": "jaccard",
}


def pairwise(X: Any, Y: Any = None, *, metric: str, p: float = 2) -> np.ndarray:
    """A plain distance between each row of X and each row of Y. Nothing is scaled.

    Parameters
    ----------
    X : table of shape (n, n_columns)
    Y : table of shape (m, n_columns), optional
        By default, X.
    metric : str
        For numbers: "euclidean", its square "sqeuclidean", "manhattan" (``sum |x - y|``), "chebyshev"
        (``max |x - y|``), "minkowski" (``(sum |x - y|^p)^(1/p)``) or "cosine" (1 minus the cosine of the
        angle; a row of zeros is at 0 from its like, and at 1 from all others).
        For any values: "matching", the share of columns that differ.
        For 0 and 1: "jaccard", that share among the columns where either row has a 1; 0 for two empty rows.
    p : float
        The order of "minkowski": above 0, up to infinity.

    Returns
    -------
    ndarray of shape (n, m), float64

    Examples
    --------
    >>> pairwise([[0, 0]], [[3, 4], [1, 0]], metric="euclidean")
    array([[5., 1.]])
    >>> pairwise([[1, 1, 0, 0]], [[1, 0, 0, 0]], metric="jaccard")
    array([[0.5]])
    """
    check_choice("metric", metric, (*_SCIPY_NAMES, "minkowski", "cosine"))
    if not isinstance(p, Real) or not float(p) > 0:
        raise ValueError(f"p must be a number above 0, not {p!r}")
    if p != 2 and metric != "minkowski":
        raise ValueError(f'p is the order of metric="minkowski", and means nothing to {metric!r}')
    points, frames = _points(X, Y, metric)
    between: Callable[[np.ndarray, np.ndarray], np.ndarray]
    if metric == "minkowski":
        between = partial(_minkowski, p=p)
    elif metric == "cosine":
        # For unit vectors, 1 - u.v = |u - v|^2 / 2, which is exactly 0 from a row to itself.
        points, between = _directions(points), lambda a, b: cdist(a, b, "sqeuclidean") / 2
    else:
        between = partial(cdist, metric=_SCIPY_NAMES[metric])
    return Pairs.of(frames, lambda a, b: between(points[a], points[b])).matrix()


def _points(X: Any, Y: Any, metric: str) -> tuple[np.ndarray, list[Any]]:
    """The rows of both tables as floats, and the tables."""
    frame = as_frame(X)
    if Y is not None and (width := as_frame(Y).shape[1]) != frame.shape[1]:
        raise ValueError(f"X has {frame.shape[1]} columns and Y has {width}; they must have the same")
    types = dict.fromkeys(frame.columns, "nominal") if metric == "matching" else None
    schema, numbers, codes, frames = learn_both(frame, Y, types, None)
    check_pair_count(
        len(frame), len(frames[-1]), "pairwise", "take a sample, or ask for some of the rows at a time"
    )
    lines, next_numbers, next_codes = [], iter(numbers), iter(codes)
    for column in schema.columns:
        name = column.name
        if any(table[name].isna().any() for table in frames):
            raise ValueError(
                f"column {name!r} has missing values; gower_distances skips them, {metric} cannot"
            )
        if metric == "matching":
            lines.append(next(next_codes))
        elif column.kind == "interval":
            lines.append(next(next_numbers))
        elif column.kind != "ordinal" and all(isinstance(level, Real | np.bool_) for level in column.levels):
            lines.append(np.array(column.levels, dtype=float)[next(next_codes)])
        else:
            raise ValueError(
                f"{metric} needs numbers, but column {name!r} holds categories, as {column.levels[-1]!r}; "
                'use metric="matching" or gower_distances, or convert the table with encode'
            )
        if metric == "jaccard" and len(odd := np.setdiff1d(lines[-1], [0, 1])):
            raise ValueError(f"jaccard needs 0 and 1, but column {name!r} holds {odd[0]:g}; pass X > 0")
    return np.column_stack(lines).astype(float, copy=False), frames


def _minkowski(a: np.ndarray, b: np.ndarray, p: float) -> np.ndarray:
    # In units of each pair's widest gap, so that a high power neither overflows nor vanishes.
    widest = cdist(a, b, "chebyshev")
    unit = np.where(widest > 0, widest, 1)
    total = sum((np.abs(x[:, None] - y) / unit) ** p for x, y in zip(a.T, b.T, strict=True))
    return widest * total ** (1 / p)


def _directions(points: np.ndarray) -> np.ndarray:
    """Unit vectors. Rows of zeros get an axis of their own."""
    points = np.column_stack([points, ~points.any(axis=1)])
    points /= np.abs(points).max(axis=1, keepdims=True)
    return points / np.linalg.norm(points, axis=1, keepdims=True)
