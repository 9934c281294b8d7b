"""How long the runs take, in the textbook code and in the engine."""

from collections.abc import Iterable
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from .._table import check_count, encode
from ..datasets._load import Dataset
from . import textbook
from ._study import GAMMAS, KMEANS, settings


def time_study(
    dataset: Dataset,
    *,
    n_runs: int = 100,
    gammas: Iterable[float] = GAMMAS,
    random_state: Any = 0,
    textbook_runs: int | None = None,
) -> pd.DataFrame:
    """Time the settings of `run_study`, in the textbook code and in the estimators' engine.

    The textbook code is timed on a ready-made matrix, starts included, and the engine from the DataFrame.

    Parameters
    ----------
    dataset, n_runs, gammas, random_state
        As for `run_study`.
    textbook_runs : int, optional
        Time this many runs of the slow textbook code instead of `n_runs`.

    Returns
    -------
    DataFrame
        A row for each setting and `code` ("textbook" or "engine"), with the `runs` that were timed, their
        mean `n_iter`, and `seconds`: the time for 100 runs, in proportion if `runs` is another number.

    Examples
    --------
    >>> from clusterlib import load_dataset
    >>> time_study(load_dataset("voting"), n_runs=2, gammas=[1.0])[["algorithm", "code", "runs"]]
          algorithm      code  runs
    0       k-means  textbook     2
    1       k-means    engine     2
    2  k-prototypes  textbook     2
    3  k-prototypes    engine     2
    """
    plan = settings(dataset, n_runs, gammas, random_state)
    slow_runs = n_runs if textbook_runs is None else check_count("textbook_runs", textbook_runs)
    rows = []
    for algorithm, model in plan:
        for code, runs, (seconds, n_iter) in [
            ("textbook", slow_runs, _time_textbook(dataset.features, algorithm, model, slow_runs)),
            ("engine", n_runs, _time_engine(dataset.features, model)),
        ]:
            rows.append((dataset.name, algorithm, model.gamma, code, runs, n_iter, seconds * 100 / runs))
    return pd.DataFrame(rows, columns=["dataset", "algorithm", "gamma", "code", "runs", "n_iter", "seconds"])


def _time_engine(features: pd.DataFrame, model: Any) -> tuple[float, float]:
    start = perf_counter()
    model.fit(features)
    return perf_counter() - start, model.runs_["n_iter"].mean()


def _time_textbook(features: pd.DataFrame, algorithm: str, model: Any, n_runs: int) -> tuple[float, float]:
    X, cost, centre_of = textbook_problem(features, algorithm, model.gamma)
    random = np.random.default_rng(model.random_state)
    n_iter = []
    start = perf_counter()
    for _ in range(n_runs):
        # The bare loops: the public functions would check the whole matrix again for each run.
        centres = textbook._plusplus(X, model.n_clusters, cost, random)
        n_iter.append(textbook._lloyd(X, centres, cost, centre_of, model.max_iter).n_iter)
    return perf_counter() - start, float(np.mean(n_iter))


def textbook_problem(features: pd.DataFrame, algorithm: str, gamma: float) -> tuple[np.ndarray, Any, Any]:
    """The matrix, the cost and the kind of centre. Both algorithms get float64 rows, so only these differ."""
    if algorithm == KMEANS:
        return np.ascontiguousarray(encode(features)), textbook._squared_distance, textbook._mean
    numbers = features.select_dtypes("number")
    codes = features.drop(columns=numbers.columns).apply(lambda column: column.cat.codes)
    p = numbers.shape[1]
    X = np.ascontiguousarray(np.hstack([encode(numbers), codes]) if p else codes, dtype=float)
    return X, partial(textbook._mixed_distance, p=p, gamma=gamma), partial(textbook._prototype, p=p)
