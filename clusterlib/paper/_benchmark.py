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
from sklearn.pipeline import Pipeline
from tqdm import tqdm

from .._packaged import packaged
from .._table import check_choice, check_count, encode, make_rng
from .._table.schema import declare
from ..datasets import Dataset, load_dataset
from ..metrics import matched_accuracy
from ..metrics._labels import NOISE
from ..metrics._models import options_named
from ._models import fit_labels, missing_as_a_level, ready_for, reseeded
from ._rivals import built_in_rivals
from ._study import DATASETS, MORE_DATASETS, SEEDS, check_dataset

SCORES = {"ari": adjusted_rand_score, "nmi": normalized_mutual_info_score, "accuracy": matched_accuracy}
COLUMNS = ["dataset", "method", "repeat", *SCORES, "seconds", "error", "warning", "classes", "clusters"]
# The parts of scikit-learn that take only numbers. Its encoders and column transformers take text.
NUMBERS_ONLY = tuple(
    f"sklearn.{module}"
    for module in (
        "cluster",
        "mixture",
        "decomposition",
        "manifold",
        "random_projection",
        "kernel_approximation",
        "preprocessing._data",
    )
)


def benchmark(
    models: Mapping[str, Any] | None = None,
    datasets: Iterable[Dataset | str] | None = None,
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
    datasets : list of Dataset or of names, optional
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
        the scores are missing. `warning` has the text of the fit's first warning.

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
            features = _features_for(model, data)
            start = perf_counter()
            labels = fit_labels(reseeded(model, seed), features)
            cells["seconds"] = perf_counter() - start
            cells |= {name: score(data.labels, labels) for name, score in SCORES.items()}
            cells["clusters"] = len(set(labels.tolist()) - {NOISE})
        except Exception as error:
            cells["error"] = f"{type(error).__name__}: {error}"
    if caught:
        cells["warning"] = str(caught[0].message)
    return cells


def _features_for(model: Any, data: Dataset) -> Any:
    """A table of the model's own, which it may change without harm to the others."""
    first = model
    while isinstance(first, Pipeline):
        first = first[0]
    if any(parent.__module__.startswith(NUMBERS_ONLY) for parent in type(first).__mro__):
        coded = encode(data.features, types=data.types)
        return coded.fillna(coded.mean().fillna(0)).to_numpy()
    ignored = [column.name for column in declare(data.features, data.types) if not column.is_used]
    # A model without `types` cannot be told which columns to leave out.
    takes_types = any(types is not None for types in options_named(model, "types").values())
    return data.features.drop(columns=[] if takes_types else ignored).copy()


def _warn_of_trouble(results: pd.DataFrame, own: list[str]) -> None:
    for method, fits in results.groupby("method", sort=False):
        failed = fits[fits["error"].notna()]
        if len(failed):
            first = failed.iloc[0]
            message = (
                f"{method!r} failed in {len(failed)} of {len(fits)} fits, which the column `error` records. "
                f"The first was on {first['dataset']!r}: {first['error']}"
            )
            warnings.warn(message, stacklevel=3)
        n_short = (fits["clusters"] < fits["classes"]).sum()
        if n_short and method in own:
            message = (
                f"{method!r} found fewer clusters than there are classes in {n_short} of {len(fits)} fits; "
                "see the column `clusters`"
            )
            warnings.warn(message, stacklevel=3)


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
