"""Anyone's methods beside the built-in ones, at the true k, on many labelled tables."""

import warnings
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from tqdm import tqdm

from .._packaged import packaged
from .._table import check_choice, check_count, make_rng
from ..datasets import Dataset, load_dataset
from ..metrics import matched_accuracy
from ..metrics._labels import NOISE
from ._inputs import input_for, missing_as_a_level
from ._models import fit_labels, ready_for, reseeded
from ._rivals import built_in_rivals
from ._study import DATASETS, MORE_DATASETS, SEEDS, check_dataset

SCORES = {"ari": adjusted_rand_score, "nmi": normalized_mutual_info_score, "accuracy": matched_accuracy}
COLUMNS = ["dataset", "method", "repeat", *SCORES, "seconds", "error", "warning", "classes", "clusters"]
TEXT_FOR_A_NUMBER = "could not convert string to float"  # how numpy and scikit-learn refuse a category


def benchmark(
    models: Mapping[str, Any] | None = None,
    datasets: Iterable[Dataset | str] | Mapping[str, Dataset] | None = None,
    *,
    repeats: int = 3,
    max_rows: int | None = 1500,
    rivals: bool = True,
    progress: bool = True,
    random_state: Any = 0,
) -> pd.DataFrame:
    """Run your models and eleven built-in rivals on labelled tables, and score them against the labels.

    Every method is told the number of classes, and gets the same rows in the same order. In those rows a
    missing category is a level of its own. Pass the result to `rank`.

    Parameters
    ----------
    models : dict, optional
        Name to scikit-learn estimator or pipeline. Its k is set, under any usual name such as `n_clusters`
        or `n_components`, and so is its `random_state`. One whose k cannot be set is refused before any work.
        It gets the table as a DataFrame. But if it starts with one of scikit-learn's own clusterers, scalers
        or projections, which take only numbers, it gets `encode`'s table, with means for missing numbers.
        With ``metric="precomputed"`` it gets Gower's distances, and with such an `affinity` or `kernel`,
        1 minus those.
    datasets : list of Dataset or of names, or a dict of Dataset by name, optional
        By default, the fifteen bundled tables.
    repeats : int
        Each has another seed, another order of the rows and, from a large table, another sample.
    max_rows : int or None
        A larger table is sampled, from each class in proportion. None takes all the rows.
    rivals : bool
        False runs only `models`. A table's rows and seeds depend only on its name, `max_rows`, the repeat and
        `random_state`, so the result can be joined to an earlier one, such as `recorded_benchmark()`.
    progress : bool
        Show a progress bar.
    random_state : int, numpy generator or None

    Returns
    -------
    DataFrame
        A row for each `dataset`, `method` and `repeat`: `ari`, `nmi`, `accuracy` (0 to 1), `seconds`, and the
        number of `classes` and of `clusters` found. If the fit raised an exception, `error` has its text and
        the scores are missing. `warning` has the text of the fit's first warning, or says how many rows it
        left as noise (-1). Those are scored as one more cluster, and not counted in `clusters`.

    Examples
    --------
    >>> from sklearn.mixture import GaussianMixture
    >>> results = benchmark({"mine": GaussianMixture()}, ["zoo"], repeats=1)
    >>> len(results), results.query("method == 'mine'")["clusters"].tolist()
    (12, [7])
    """
    check_count("repeats", repeats)
    if max_rows is not None:
        check_count("max_rows, if not None,", max_rows)
    methods = _methods(models, rivals)
    tables = _tables(datasets)
    ready = [{name: ready_for(data, model) for name, model in methods.items()} for data in tables]
    entropy = int(make_rng(random_state).integers(SEEDS))

    rows = []
    n_fits = len(tables) * repeats * len(methods)
    with tqdm(total=n_fits, unit="fit", disable=not progress, mininterval=1) as bar:
        for data, candidates in zip(tables, ready, strict=True):
            bar.set_description(data.name, refresh=False)
            data = missing_as_a_level(data)
            for repeat in range(repeats):
                rng = np.random.default_rng([entropy, zlib.crc32(data.name.encode()), repeat])
                seed = int(rng.integers(SEEDS))
                sample = _shuffled_sample(data, max_rows, rng)
                for name, model in candidates.items():
                    outcome = _try(model, sample, seed)
                    rows.append({"dataset": data.name, "method": name, "repeat": repeat} | outcome)
                    bar.update()
    results = pd.DataFrame(rows, columns=COLUMNS).astype({"error": object, "warning": object})
    _warn_of_trouble(results, own=list(models or ()))
    return results


def _methods(models: Mapping[str, Any] | None, rivals: bool) -> dict[str, Any]:
    check_choice("rivals", rivals, (True, False))
    models = {} if models is None else models
    if not isinstance(models, Mapping) or not all(isinstance(name, str) for name in models):
        raise ValueError(f'models must map names to estimators, as in {{"mine": KMedoids()}}, not {models!r}')
    built_in = built_in_rivals() if rivals else {}
    for name in models:
        if name in built_in:
            raise ValueError(f"{name!r} is the name of a built-in rival; give your model another")
    if not models and not built_in:
        raise ValueError("there is nothing to run: pass models, or leave rivals=True")
    return {**models, **built_in}


def _tables(datasets: Iterable[Dataset | str] | None) -> list[Dataset]:
    if datasets is None:
        datasets = [*DATASETS, *MORE_DATASETS]
    if isinstance(datasets, Mapping):
        for data in datasets.values():
            check_dataset(data)
        datasets = [replace(data, name=name) for name, data in datasets.items()]
    if isinstance(datasets, Dataset | str | pd.DataFrame):
        datasets = [datasets]
    tables = [load_dataset(data) if isinstance(data, str) else data for data in datasets]
    if not tables:
        raise ValueError("datasets is empty; leave it out to take the fifteen bundled tables")
    for data in tables:
        check_dataset(data)
    # Unnamed tables are all "table", and those of `make_mixed` all "simulated".
    names = pd.Series([data.name for data in tables])
    numbered = names + " " + (names.groupby(names).cumcount() + 1).astype(str)
    names = names.mask(names.duplicated(keep=False), numbered)
    if not names.is_unique:
        raise ValueError(f"two data sets are called {names[names.duplicated()].iloc[0]!r}; rename one")
    return [
        data if data.name == name else replace(data, name=name)
        for data, name in zip(tables, names, strict=True)
    ]


def _shuffled_sample(data: Dataset, max_rows: int | None, rng: np.random.Generator) -> Dataset:
    """Tables are often sorted by class, which would favour a method that breaks ties by position."""
    if max_rows is not None:
        data = data.sample(max_rows, random_state=rng)
    order = rng.permutation(len(data.features))
    return replace(data, features=data.features.iloc[order], labels=data.labels.iloc[order], best_labels=None)


def _try(model: Any, data: Dataset, seed: int) -> dict[str, Any]:
    """One fit's cells. Whatever goes wrong in it stays in them."""
    cells: dict[str, Any] = {"classes": data.labels.nunique()}
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            X = input_for(model, data)
            start = perf_counter()
            labels = fit_labels(reseeded(model, seed), X)
            cells["seconds"] = perf_counter() - start
            cells |= {name: score(data.labels, labels) for name, score in SCORES.items()}
            cells["clusters"] = len(set(labels.tolist()) - {NOISE})
            if n_noise := labels.tolist().count(NOISE):
                cells["warning"] = f"{n_noise} of {len(labels)} rows are noise, and count as one more cluster"
        except Exception as error:
            cells["error"] = f"{type(error).__name__}: {error}"
    if caught:
        cells.setdefault("warning", str(caught[0].message))
    return cells


def _warn_of_trouble(results: pd.DataFrame, own: list[str]) -> None:
    """Any method's failures, and for the user's own also whatever else may spoil a score."""
    for method, fits in results.groupby("method", sort=False):
        troubles = [_first_of(fits, "error", "failed")]
        if fits["error"].astype(str).str.contains(TEXT_FOR_A_NUMBER).any():
            troubles[0] += ". If it takes only numbers, pass make_pipeline(MinMaxScaler(), model)"
        if method in own:
            troubles += [_too_few_clusters(fits), _first_of(fits, "warning", "warned")]
        for trouble in filter(None, troubles):
            warnings.warn(f"{method!r} {trouble}", stacklevel=3)


def _first_of(fits: pd.DataFrame, column: str, verb: str) -> str:
    troubled = fits[fits[column].notna()]
    if troubled.empty:
        return ""
    first = troubled.iloc[0]
    return (
        f"{verb} in {len(troubled)} of {len(fits)} fits, which the column `{column}` records. "
        f"The first was on {first['dataset']!r}: {first[column]}"
    )


def _too_few_clusters(fits: pd.DataFrame) -> str:
    n_short = (fits["clusters"] < fits["classes"]).sum()
    if not n_short:
        return ""
    return (
        f"found fewer clusters than there are classes in {n_short} of {len(fits)} fits; "
        "see the column `clusters`"
    )


def recorded_benchmark(tables: str = "fifteen") -> pd.DataFrame:
    """What `benchmark()` gave for the built-in rivals with its default options, without the seconds.

    `tables` is "fifteen" for the bundled ones, or "forty" for forty public tables, of which most are not in
    the project.

    >>> recorded_benchmark("forty")[["dataset", "method"]].nunique().tolist()
    [40, 11]
    """
    check_choice("tables", tables, ("fifteen", "forty"))
    results = pd.read_csv(packaged("record") / "benchmark" / f"{tables}.csv")
    return results.drop(columns="source", errors="ignore").astype({"error": object, "warning": object})
