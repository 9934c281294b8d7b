"""k-means and k-prototypes as a textbook states them: one run at a time, from given centres.

The two are the same loop. They differ in what a row costs against a centre, and in what a centre is.
The estimators reach the same labels from the same centres, only faster. This is the version to read.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

__all__ = ["Run", "kmeans", "kmeans_plusplus", "kprototypes"]

TIE = 1e-12  # costs that differ by less than this share differ only by rounding
Cost = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Run(NamedTuple):
    """Where a run ended: each row's cluster, the centres, the total cost and the number of assignments.

    >>> run = kmeans([[0], [2], [9]], centres=[[1], [9]])
    >>> run
    Run(labels=array([0, 0, 1]), centres=array([[1.],
           [9.]]), cost=2.0, n_iter=2)
    """

    labels: np.ndarray
    centres: np.ndarray
    cost: float
    n_iter: int


def kmeans(X: ArrayLike, centres: ArrayLike, *, max_iter: int = 300) -> Run:
    """One run of k-means: a row costs its squared distance, and a centre is the mean of its rows.

    Parameters
    ----------
    X : array of shape (n_rows, n_columns)
        Numbers, already scaled. Categories come as 0/1 columns.
    centres : array of shape (k, n_columns)
        Where to start.
    max_iter : int
        Stop after this many assignments. Try 1, 2, 3 ... to watch a run step by step.

    Examples
    --------
    >>> run = kmeans([[0], [1], [10], [11]], centres=[[0], [1]])
    >>> run.labels.tolist(), run.centres.tolist(), run.cost, run.n_iter
    ([0, 0, 1, 1], [[0.5], [10.5]], 1.0, 3)
    """
    return _lloyd(_matrix(X), _matrix(centres), _squared_distance, _mean, max_iter)


def _squared_distance(X: np.ndarray, centre: np.ndarray) -> np.ndarray:
    return ((X - centre) ** 2).sum(axis=1)


def _mean(rows: np.ndarray) -> np.ndarray:
    return rows.mean(axis=0)


def kprototypes(
    X: ArrayLike, centres: ArrayLike, *, n_numeric: int, gamma: float = 1.0, max_iter: int = 300
) -> Run:
    """One run of k-prototypes: a mismatch costs gamma, and a centre holds means and modes.

    Parameters
    ----------
    X : array of shape (n_rows, n_columns)
        First the scaled numbers, then the categories, each coded 0, 1, 2 ...
    centres : array of shape (k, n_columns)
        Where to start, laid out as X is.
    n_numeric : int
        How many columns are numbers. With 0, this is k-modes.
    gamma : float
        What one mismatch costs.
    max_iter : int
        Stop after this many assignments.

    Examples
    --------
    >>> X = [[0, 0], [1, 0], [10, 1], [11, 1]]
    >>> run = kprototypes(X, centres=X[:2], n_numeric=1, gamma=0.5)
    >>> run.labels.tolist(), run.centres.tolist(), run.cost
    ([0, 0, 1, 1], [[0.5, 0.0], [10.5, 1.0]], 1.0)
    """
    cost = partial(_mixed_distance, p=n_numeric, gamma=gamma)
    prototype = partial(_prototype, p=n_numeric)
    return _lloyd(_matrix(X, n_numeric, gamma), _matrix(centres), cost, prototype, max_iter)


def _mixed_distance(X: np.ndarray, centre: np.ndarray, p: int, gamma: float) -> np.ndarray:
    mismatches = (X[:, p:] != centre[p:]).sum(axis=1)
    return _squared_distance(X[:, :p], centre[:p]) + gamma * mismatches


def _prototype(rows: np.ndarray, p: int) -> np.ndarray:
    # Of levels that are equally frequent, argmax takes the first.
    modes = [np.bincount(column).argmax() for column in rows[:, p:].T.astype(int)]
    return np.concatenate([_mean(rows[:, :p]), modes])


def _lloyd(X: np.ndarray, centres: np.ndarray, cost: Cost, centre_of: Callable, max_iter: int) -> Run:
    """Assign the rows, move the centres, and repeat until no row changes its cluster."""
    if centres.shape[1] != X.shape[1]:
        raise ValueError(f"the centres have {centres.shape[1]} columns, but X has {X.shape[1]}")
    if max_iter < 1:
        raise ValueError(f"max_iter must be at least 1, not {max_iter}")
    labels, centres, total = _assign(X, centres, cost)
    n_iter = 1
    while n_iter < max_iter:
        previous = labels
        centres = np.array([centre_of(X[labels == j]) for j in range(len(centres))])
        labels, centres, total = _assign(X, centres, cost)
        n_iter += 1
        if np.array_equal(labels, previous):
            break
    return Run(labels, centres, total, n_iter)


def _assign(X: np.ndarray, centres: np.ndarray, cost: Cost) -> tuple[np.ndarray, np.ndarray, float]:
    """Give each row to its cheapest centre. A centre that gets no row moves to the costliest row."""
    centres = centres.copy()
    while True:
        costs = np.array([cost(X, centre) for centre in centres])
        lowest = costs.min(axis=0)
        labels = (costs <= lowest * (1 + TIE)).argmax(axis=0)  # a tie goes to the first centre
        sizes = np.bincount(labels, minlength=len(centres))
        if sizes.all():
            return labels, centres, float(lowest.sum())
        if not lowest.any():
            raise _too_few_rows(len(centres), len(set(labels)))
        costliest = (lowest * (1 + TIE) >= lowest.max()).argmax()
        centres[sizes.argmin()] = X[costliest]


def kmeans_plusplus(
    X: ArrayLike,
    n_clusters: int,
    *,
    n_numeric: int | None = None,
    gamma: float = 1.0,
    random_state: int | np.random.Generator | None = None,
) -> np.ndarray:
    """Starting centres: a random row, then rows drawn in proportion to their cost against those so far.

    Parameters
    ----------
    X : array of shape (n_rows, n_columns)
    n_clusters : int
    n_numeric, gamma
        As for `kprototypes`. Leave them out for k-means.
    random_state : int, numpy Generator or None

    Returns
    -------
    array of shape (n_clusters, n_columns)

    Examples
    --------
    A row that is already a centre costs nothing, so it is never drawn again:

    >>> sorted(kmeans_plusplus([[0], [0], [0], [9]], 2, random_state=0).tolist())
    [[0.0], [9.0]]
    """
    if n_clusters < 1:
        raise ValueError(f"n_clusters must be at least 1, not {n_clusters}")
    X = _matrix(X, n_numeric, gamma)
    cost: Cost = _squared_distance
    if n_numeric is not None:
        cost = partial(_mixed_distance, p=n_numeric, gamma=gamma)
    return _plusplus(X, n_clusters, cost, np.random.default_rng(random_state))


def _plusplus(X: np.ndarray, n_clusters: int, cost: Cost, random: np.random.Generator) -> np.ndarray:
    chosen = [random.choice(len(X))]
    lowest = np.full(len(X), np.inf)
    while len(chosen) < n_clusters:
        lowest = np.minimum(lowest, cost(X, X[chosen[-1]]))
        if not lowest.any():
            raise _too_few_rows(n_clusters, len(chosen))
        chosen.append(random.choice(len(X), p=lowest / lowest.sum()))
    return X[chosen]


def _matrix(values: ArrayLike, n_numeric: int | None = None, gamma: float = 1.0) -> np.ndarray:
    """Check the input of a public function, and give it as floats."""
    X = np.asarray(values, dtype=float)
    if X.ndim != 2 or not X.size:
        raise ValueError(f"expected rows and columns, but got an array of shape {X.shape}")
    if not np.isfinite(X).all():
        raise ValueError("the textbook code takes no NaN or infinity; KMeans and KPrototypes take NaN")
    if n_numeric is not None:
        if not 0 <= n_numeric <= X.shape[1]:
            raise ValueError(f"n_numeric must be from 0 to {X.shape[1]}, not {n_numeric}")
        if not 0 <= gamma < np.inf:
            raise ValueError(f"gamma must be a finite number >= 0, not {gamma}")
        codes = X[:, n_numeric:]
        if (codes != np.abs(codes.round())).any():
            raise ValueError(f"the columns after the first {n_numeric} must hold category codes 0, 1, 2 ...")
    return X


def _too_few_rows(wanted: int, distinct: int) -> ValueError:
    return ValueError(f"{wanted} clusters were asked for, but only {distinct} rows can be told apart")
