"""The experiment: many runs of each setting on one labelled table."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from .._table import check_count, check_number, make_rng
from ..cluster import KMeans, KPrototypes
from ..datasets import Dataset
from ..datasets._catalogue import CATALOGUE, MORE
from ..metrics import matched_accuracy
from ..metrics._models import options_named
from ._inputs import input_for, missing_as_a_level
from ._models import fit_labels, last_step, ready_for, reseeded
from ._readings import MAIN, Reading
from ._runs import single_runs

DATASETS = tuple(CATALOGUE)
MORE_DATASETS = tuple(MORE)
GAMMAS = tuple(tenths / 10 for tenths in range(1, 11))
KMEANS = "k-means"
KPROTOTYPES = "k-prototypes"
ALGORITHMS = (KMEANS, KPROTOTYPES)
ONE_OF_K = 2.0  # a mismatch differs in two 0/1 columns
SEEDS = 2**32  # scikit-learn takes none above this
TAKEN_NAMES = (*ALGORITHMS, "kmeans", "kprototypes", "dataset", "interval")  # as columns of the tables
COLUMNS = ["dataset", "algorithm", "gamma", "run", "cost", "n_iter", "accuracy"]


def run_study(
    dataset: Dataset,
    *,
    n_runs: int = 100,
    gammas: Iterable[float] = GAMMAS,
    random_state: Any = 0,
    refine: bool = False,
    models: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Run k-means, and k-prototypes at each gamma, many times on one table.

    Numbers are scaled by their range, k is the number of classes, and each run starts from k-means++, which
    draws by the squared distance, as in the paper. A missing category is a level, for every algorithm.

    Parameters
    ----------
    dataset : Dataset
    n_runs : int
        Runs for each setting: for k-means, for each gamma, and for each of `models`.
    gammas : numbers above 0
        What a mismatch costs in k-prototypes. The default is 0.1, 0.2, ..., 1.0.
    random_state : int, numpy Generator or None
    refine : bool
        Refine each run of the paper's two on its own, from the same starts. The paper does not.
    models : dict of estimators by name, optional
        Other algorithms. A run is one fit of a clone with a new seed, the study's k, and the data set's
        `types` if it has none. A model whose k cannot be set is refused, unless it finds its own, as DBSCAN
        does. It gets the table as in `benchmark`, except that a complete table of numbers is not scaled.
        Give it ``n_init=1`` for single starts, as the paper's two get.

    Returns
    -------
    DataFrame
        A row for each run: `dataset`, `algorithm`, `gamma`, `run`, `cost`, `n_iter`, `accuracy`. The gamma
        of k-means is 2, which is plain 1-of-K. Costs compare only within one algorithm and gamma. Another
        model's cost is its `inertia_`, or else minus its `score`; what it lacks is NaN.

    Examples
    --------
    >>> from clusterlib import LatentClass, load_dataset
    >>> others = {"latent classes": LatentClass(n_init=1)}
    >>> runs = run_study(load_dataset("voting"), n_runs=5, gammas=[0.5, 1.0], models=others)
    >>> runs.groupby("algorithm").size().to_dict()
    {'k-means': 5, 'k-prototypes': 10, 'latent classes': 5}
    """
    return run_reading(
        dataset,
        reading=MAIN,
        n_runs=n_runs,
        gammas=gammas,
        random_state=random_state,
        refine=refine,
        models=models,
    )


def run_reading(
    dataset: Dataset,
    *,
    reading: Reading,
    n_runs: int,
    gammas: Iterable[float],
    random_state: Any,
    refine: bool = False,
    models: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """`run_study`, with the starts and the tie rule of any reading."""
    rng = make_rng(random_state)
    plan = settings(dataset, n_runs, gammas, rng)
    others = other_models(dataset, models)
    classes = pd.factorize(dataset.labels)[0]
    tables = []
    for algorithm, model in plan:
        ends = single_runs(model.set_params(refine=refine), dataset.features, reading)
        rows = [(run.cost, run.n_iter, _accuracy(classes, run.labels)) for run in ends]
        runs = pd.DataFrame(rows, columns=["cost", "n_iter", "accuracy"])
        tables.append(runs.assign(algorithm=algorithm, gamma=model.gamma))
    for algorithm, model in others.items():
        X = input_for(model, missing_as_a_level(dataset), own_units=True)
        runs = _other_runs(model, X, classes, rng.integers(SEEDS, size=n_runs))
        tables.append(runs.assign(algorithm=algorithm))
    numbered = [table.assign(dataset=dataset.name, run=np.arange(n_runs)) for table in tables]
    return pd.concat(numbered, ignore_index=True)[COLUMNS]


def _accuracy(classes: np.ndarray, clusters: np.ndarray) -> float:
    """`matched_accuracy` of codes from 0. Its checks would take as long as the runs themselves."""
    k = classes.max() + 1
    counts = np.bincount(k * classes + clusters, minlength=k * k).reshape(k, k)
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / len(classes))


def settings(
    dataset: Dataset, n_runs: int, gammas: Iterable[float], random_state: Any
) -> list[tuple[str, Any]]:
    """The paper's protocol, as an algorithm's name and an unfitted model for each setting."""
    check_dataset(dataset)
    gammas = check_gammas(gammas)
    k = dataset.labels.nunique()
    options = {"types": dataset.types, "n_init": check_count("n_runs", n_runs), "refine": False}
    first_seed, *seeds = make_rng(random_state).integers(SEEDS, size=1 + len(gammas)).tolist()
    plan: list[tuple[str, Any]] = [(KMEANS, KMeans(k, gamma=ONE_OF_K, random_state=first_seed, **options))]
    for gamma, seed in zip(gammas, seeds, strict=True):
        plan.append((KPROTOTYPES, KPrototypes(k, gamma=gamma, random_state=seed, **options)))
    return plan


def check_dataset(dataset: Any) -> None:
    if not isinstance(dataset, Dataset):
        given = type(dataset).__name__
        raise ValueError(f"expected what load_dataset returns, or Dataset(features, labels), not a {given}")


def check_gammas(gammas: Any) -> list[float]:
    """One number, several, or either as text, as a list. papermill's `-p` hands a list over as text.

    >>> check_gammas(0.5), check_gammas("[0.5, 1.0]"), check_gammas("0.5 1")
    ([0.5], [0.5, 1.0], [0.5, 1.0])
    """
    if isinstance(gammas, str):
        words = re.split(r"\s*,\s*|\s+", gammas.strip("[]() ,"))
        try:
            gammas = [float(word) for word in words]
        except ValueError:
            raise ValueError(f"gammas must be numbers, such as 0.5 or [0.5, 1.0], not {gammas!r}") from None
    if not np.iterable(gammas):
        gammas = [gammas]
    checked = [check_number("each gamma", gamma) for gamma in gammas]
    if not checked or 0 in checked or len(set(checked)) < len(checked):
        raise ValueError(f"gammas must be one or more different numbers above 0, not {checked}")
    return checked


def other_models(dataset: Dataset, models: Mapping[str, Any] | None) -> dict[str, Any]:
    """The models, checked and made ready for this data set."""
    if models is None:
        return {}
    if not isinstance(models, Mapping):
        raise ValueError(f'models must be a dict of estimators, as in {{"name": KMedoids()}}, not {models!r}')
    for name in models:
        if not isinstance(name, str) or name in TAKEN_NAMES:
            raise ValueError(f"a model cannot be called {name!r}; give it a name of its own, as text")
    return {name: ready_for(dataset, model) for name, model in models.items()}


def _other_runs(model: Any, X: Any, classes: np.ndarray, seeds: np.ndarray) -> pd.DataFrame:
    def run(seed: int) -> dict[str, float]:
        fitted = reseeded(model, seed)
        labels = fit_labels(fitted, X)
        clusterer = last_step(fitted)
        cost = getattr(clusterer, "inertia_", np.nan)
        if np.isnan(cost) and hasattr(fitted, "score"):
            cost = -fitted.score(X)
        return {
            "gamma": getattr(clusterer, "gamma_", np.nan),
            "cost": cost,
            "n_iter": getattr(clusterer, "n_iter_", np.nan),
            "accuracy": matched_accuracy(classes, labels),
        }

    if not options_named(model, "random_state"):  # every run would be the same
        return pd.DataFrame([run(0)] * len(seeds))
    return pd.DataFrame(map(run, seeds))
