"""The experiment: many runs of each setting on one labelled table."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from .._table import check_count, check_number, make_rng
from ..cluster import KMeans, KPrototypes
from ..datasets._catalogue import CATALOGUE
from ..datasets._load import Dataset
from ..metrics import matched_accuracy

DATASETS = tuple(CATALOGUE)
GAMMAS = tuple(tenths / 10 for tenths in range(1, 11))
KMEANS, KPROTOTYPES = ALGORITHMS = ("k-means", "k-prototypes")
ONE_OF_K = 2.0  # a mismatch differs in two 0/1 columns


def run_study(
    dataset: Dataset,
    *,
    n_runs: int = 100,
    gammas: Iterable[float] = GAMMAS,
    random_state: Any = 0,
    refine: bool = False,
) -> pd.DataFrame:
    """Run k-means, and k-prototypes at each gamma, many times on one table.

    Numbers are scaled by their range, k is the number of classes, and each run starts from k-means++.

    Parameters
    ----------
    dataset : what `load_dataset` returns
    n_runs : int
        Runs for each setting: for k-means, and for each gamma.
    gammas : numbers above 0
        What a mismatch costs in k-prototypes. The default is 0.1, 0.2, ..., 1.0.
    random_state : int, numpy Generator or None
    refine : bool
        Refine each run on its own, from the same starts. The paper's algorithms do not.

    Returns
    -------
    DataFrame
        A row for each run: `dataset`, `algorithm`, `gamma`, `run`, `cost`, `n_iter`, `accuracy`. The gamma
        of k-means is 2, which is plain 1-of-K. Costs compare only within one algorithm and gamma.

    Examples
    --------
    >>> from clusterlib import load_dataset
    >>> runs = run_study(load_dataset("voting"), n_runs=5, gammas=[0.5, 1.0])
    >>> runs.groupby(["algorithm", "gamma"]).size().to_dict()
    {('k-means', 2.0): 5, ('k-prototypes', 0.5): 5, ('k-prototypes', 1.0): 5}
    """
    tables = []
    for algorithm, model in settings(dataset, n_runs, gammas, random_state):
        labels, runs = model.set_params(refine=refine)._restarts(dataset.features)
        columns = {
            "dataset": dataset.name,
            "algorithm": algorithm,
            "gamma": model.gamma,
            "run": np.arange(n_runs),
            "cost": runs["cost"].to_numpy(),
            "n_iter": runs["n_iter"].to_numpy(),
            "accuracy": [matched_accuracy(dataset.labels, run) for run in labels],
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def settings(
    dataset: Dataset, n_runs: int, gammas: Iterable[float], random_state: Any
) -> list[tuple[str, Any]]:
    """The paper's protocol, as an algorithm's name and an unfitted model for each setting."""
    if not isinstance(dataset, Dataset):
        raise ValueError(f"expected what load_dataset returns, not a {type(dataset).__name__}")
    n_runs = check_count("n_runs", n_runs)
    if isinstance(gammas, str) or not np.iterable(gammas):
        raise ValueError(f"gammas must be a list of numbers, such as [0.5, 1.0], not {gammas!r}")
    gammas = [check_number("each gamma", gamma) for gamma in gammas]
    if not gammas or 0 in gammas or len(set(gammas)) < len(gammas):
        raise ValueError(f"gammas must be one or more different numbers above 0, not {gammas}")
    k = dataset.labels.nunique()
    seeds = make_rng(random_state).integers(2**32, size=1 + len(gammas)).tolist()
    plan = [(KMEANS, KMeans, ONE_OF_K), *((KPROTOTYPES, KPrototypes, gamma) for gamma in gammas)]
    return [
        (algorithm, estimator(k, gamma=gamma, scale="range", n_init=n_runs, refine=False, random_state=seed))
        for (algorithm, estimator, gamma), seed in zip(plan, seeds, strict=True)
    ]
