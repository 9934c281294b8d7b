"""How long the runs take, in the textbook code and in the engine."""

import warnings
from collections.abc import Iterable, Mapping
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from .._table import Schema, check_count, make_rng
from ..datasets import Dataset
from . import textbook
from ._inputs import input_for, missing_as_a_level
from ._models import reseeded
from ._programs import Problem, textbook_problem
from ._study import GAMMAS, SEEDS, check_gammas, other_models, settings

REPORTED_RUNS = 100  # the paper gives the time of this many
COLUMNS = ["dataset", "algorithm", "gamma", "code", "runs", "n_iter", "seconds", "repeat", "rows"]


def time_study(
    dataset: Dataset,
    *,
    n_runs: int = 100,
    gammas: Iterable[float] = GAMMAS,
    random_state: Any = 0,
    textbook_runs: int | None = None,
    repeats: int = 1,
    models: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Time the settings of `run_study`, in the textbook code and in the estimators' engine.

    The textbook code is timed on a ready-made matrix, starts included, and the engine from the DataFrame.
    The textbook code takes no missing number, so it is timed without those rows, with a warning.

    Parameters
    ----------
    dataset, n_runs, gammas, random_state, models
        As for `run_study`. The other `models` are timed on one fit in each repeat, as "engine".
    textbook_runs : int, optional
        Time this many runs of the slow textbook code instead of `n_runs`.
    repeats : int
        Time every setting in turn, this many times over, so that a busy spell of the machine shows as spread.
        The textbook's runs are shared out among the repeats.

    Returns
    -------
    DataFrame
        A row for each `repeat`, setting and `code` ("textbook" or "engine"), with the `runs` that were timed,
        their mean `n_iter`, the `rows` used, and `seconds`: the time for 100 runs, in proportion if `runs` is
        another number.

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
    rng = make_rng(random_state)
    plan = settings(dataset, n_runs, gammas, rng)
    others = other_models(dataset, models)
    slow_runs = n_runs if textbook_runs is None else check_count("textbook_runs", textbook_runs)
    runs_a_repeat = max(slow_runs // check_count("repeats", repeats), 1)
    features = dataset.features
    complete = _without_missing_numbers(dataset)

    rows = []
    for repeat in range(repeats):
        for algorithm, model in plan:
            setting = {"algorithm": algorithm, "gamma": model.gamma, "repeat": repeat}
            if complete is not None:
                problem = textbook_problem(complete, algorithm, model.gamma, dataset.types)
                rows.append(setting | _time_textbook(problem, model, runs_a_repeat, rng))
            rows.append(setting | _time_engine(features, model, n_runs))
        for algorithm, model in others.items():
            model = reseeded(model, int(rng.integers(SEEDS)))
            timed = _time_engine(input_for(model, missing_as_a_level(dataset), own_units=True), model, 1)
            rows.append({"algorithm": algorithm, "repeat": repeat} | timed)
    return _for_100_runs(rows, dataset)


def timed_gammas(gammas: Iterable[float]) -> list[float]:
    """Every third gamma: those at which the notebooks time the slow textbook code.

    >>> timed_gammas(GAMMAS), timed_gammas(0.5)
    ([0.2, 0.5, 0.8], [0.5])
    """
    gammas = check_gammas(gammas)
    return gammas[1::3] or gammas


def time_program(
    dataset: Dataset,
    program: str,
    *,
    n_runs: int,
    gammas: Iterable[float],
    random_state: Any,
    textbook_runs: int,
    repeats: int,
) -> pd.DataFrame:
    """`time_study` for one of `_programs.PROGRAMS` alone, on a table that lacks no number."""
    rng = make_rng(random_state)
    plan = settings(dataset, n_runs, gammas, rng)
    rows = []
    for repeat in range(repeats):
        for algorithm, model in plan:
            problem = textbook_problem(dataset.features, algorithm, model.gamma, dataset.types, program)
            timed = _time_textbook(problem, model, max(textbook_runs // repeats, 1), rng)
            rows.append({"algorithm": algorithm, "gamma": model.gamma, "repeat": repeat} | timed)
    return _for_100_runs(rows, dataset)


def _for_100_runs(rows: list[dict[str, Any]], dataset: Dataset) -> pd.DataFrame:
    table = pd.DataFrame(rows).assign(dataset=dataset.name)
    table["seconds"] *= REPORTED_RUNS / table["runs"]
    return table[COLUMNS]


def _without_missing_numbers(dataset: Dataset) -> pd.DataFrame | None:
    """The rows that the textbook code can take, or None if too few. A missing category is a level."""
    features = dataset.features
    schema = Schema.learn(features, dataset.types)
    is_complete = ~np.isnan(schema.numbers(features)).any(axis=0)
    if is_complete.all():
        return features
    complete = features[is_complete]
    used = [column.name for column in schema.columns]
    is_enough = len(complete[used].drop_duplicates()) >= dataset.labels.nunique()
    outcome = f"is timed on the other {len(complete):,}" if is_enough else "is not timed"
    warnings.warn(
        f"{len(features) - len(complete):,} rows of {dataset.name} have a missing number, which the textbook "
        f"code cannot take, so it {outcome}",
        stacklevel=3,
    )
    return complete if is_enough else None


def _time_engine(features: Any, model: Any, n_runs: int) -> dict[str, Any]:
    start = perf_counter()
    model.fit(features)
    seconds = perf_counter() - start
    n_iter = model.runs_["n_iter"].mean() if hasattr(model, "runs_") else getattr(model, "n_iter_", np.nan)
    return {"code": "engine", "runs": n_runs, "n_iter": n_iter, "seconds": seconds, "rows": len(features)}


def _time_textbook(problem: Problem, model: Any, n_runs: int, rng: np.random.Generator) -> dict[str, Any]:
    X, cost, centre_of, odds = problem
    n_iter = []
    start = perf_counter()
    for _ in range(n_runs):
        # The bare loops: the public functions would check the whole matrix again for each run.
        centres = textbook._plusplus(X, model.n_clusters, odds, rng)
        n_iter.append(textbook._lloyd(X, centres, cost, centre_of, model.max_iter).n_iter)
    seconds = perf_counter() - start
    return {"code": "textbook", "runs": n_runs, "n_iter": np.mean(n_iter), "seconds": seconds, "rows": len(X)}
