"""Each claim again, under each reading of the paper."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from .._output import FilePath
from .._packaged import packaged
from .._table import check_count
from ..datasets import Dataset, load_dataset
from ..datasets._catalogue import CATALOGUE
from ..datasets._load import load_with_missing_numbers
from ._cache import cached
from ._checks import FAILS, HOLDS, Results
from ._claims import LARGE, results_on, run_checks, verdict_of
from ._readings import MAIN, READINGS, Reading
from ._study import DATASETS, GAMMAS, KPROTOTYPES, check_gammas, run_reading, run_study
from ._timing import time_program, time_study, timed_gammas

SLOWER_TIMING = 5  # the main program is timed on this many times the runs of each of the others
COLUMNS = ["choice", "reading", "claim", "dataset", "estimate", "low", "high", "least", "most", "outcome"]


def robustness(
    source: str | os.PathLike[str] = "bundled",
    *,
    n_runs: int = 100,
    gammas: Iterable[float] = GAMMAS,
    random_state: int = 0,
    textbook_runs: int | None = None,
    repeats: int = 5,
    max_rows: int | None = None,
    cache: FilePath | None = None,
) -> pd.DataFrame:
    """The checks of `check_claims` under the main protocol, and under twenty other readings of the paper.

    Each changes one choice, and keeps the seed. Only the memory layouts and the programs are timed anew: the
    others change the number of iterations, and keep the main protocol's time for one.

    Parameters
    ----------
    source : "bundled", "uci" or a folder
    n_runs, gammas, random_state, textbook_runs, repeats
        As for `run_study` and `time_study`.
    max_rows : int, optional
        For a quick look, a larger table is replaced by a sample, which is a stand-in.
    cache : folder, optional
        The `output` in which `cached` keeps the main protocol's runs and times.

    Returns
    -------
    DataFrame
        A row for each `choice`, `reading`, `claim` and `dataset`: the `estimate` from `low` to `high`, the
        claimed range from `least` to `most`, the check's `outcome`, the claim's `verdict`, and whether the
        data set is a `stand_in`. A reading `flips` a check if it makes it fail, or makes a failing one hold.

    Examples
    --------
    >>> robustness(n_runs=0)
    Traceback (most recent call last):
    ValueError: n_runs must be ...
    """
    gammas = check_gammas(gammas)
    check_count("n_runs", n_runs)
    protocol: dict[str, Any] = {"n_runs": n_runs, "gammas": gammas, "random_state": random_state}
    clock = {**protocol, "gammas": timed_gammas(gammas), "textbook_runs": textbook_runs, "repeats": repeats}
    study, time = (cached(run_study, cache), cached(time_study, cache)) if cache else (run_study, time_study)
    datasets = {name: _at_most(max_rows, load_dataset(name, source)) for name in DATASETS}
    timings = pd.concat(time(datasets[name], **clock) for name in LARGE)
    main = {name: results_on(name, study(data, **protocol), timings) for name, data in datasets.items()}

    def under(reading: Reading, data: Dataset) -> Results:
        results = main[data.name]._replace(valid_rule=reading.valid)
        if reading.program != MAIN.program:
            few_runs = max((textbook_runs or n_runs) // SLOWER_TIMING, 1)
            return _retimed(results, data, reading.program, clock | {"textbook_runs": few_runs})
        if reading.pool_gammas and not _has_numbers(data):
            return results_on(data.name, _pooled(results.runs), timings)
        table = _with_missing_values(data, reading.missing, source, max_rows)
        if table is data and not _changes_the_runs(reading, data):
            return results
        scaled = [reading.gamma_factor * gamma for gamma in gammas]
        runs = run_reading(table, reading=reading, n_runs=n_runs, gammas=scaled, random_state=random_state)
        return results_on(data.name, runs, timings)

    tables = []
    for reading in READINGS:
        checks = run_checks({name: under(reading, data) for name, data in datasets.items()})
        tables.append(checks.assign(choice=reading.choice, reading=reading.name))
    table = judge(tables)
    return table.assign(stand_in=[datasets[name].stand_in for name in table["dataset"]])


def judge(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Join the readings' checks, the main protocol's first, and add `flips` and `verdict`."""
    failed = tables[0]["outcome"] == FAILS
    judged = []
    for checks in tables:
        flips = checks["outcome"] == failed.map({True: HOLDS, False: FAILS})
        verdicts = {claim: verdict_of(own) for claim, own in checks.groupby("claim")}
        judged.append(checks[COLUMNS].assign(flips=flips, verdict=checks["claim"].map(verdicts)))
    return pd.concat(judged, ignore_index=True)


def _at_most(n_rows: int | None, data: Dataset) -> Dataset:
    if n_rows is None or len(data.features) <= check_count("max_rows", n_rows):
        return data
    return replace(data.sample(n_rows), stand_in=True)


def _has_numbers(data: Dataset) -> bool:
    return bool(CATALOGUE[data.name].numeric)


def _changes_the_runs(reading: Reading, data: Dataset) -> bool:
    """Without numbers, gamma only scales the cost, and the cost is the distance."""
    ties = (reading.row_ties, reading.mode_ties) != (MAIN.row_ties, MAIN.mode_ties)
    needs_numbers = reading.gamma_factor != MAIN.gamma_factor or reading.draw == "squared cost"
    return ties or reading.draw == "cost" or (needs_numbers and _has_numbers(data))


def _pooled(runs: pd.DataFrame) -> pd.DataFrame:
    """All the gammas as one setting, whose cost is the count of mismatches."""
    gamma = runs["gamma"].where(runs["algorithm"] == KPROTOTYPES, 1.0)
    return runs.assign(cost=runs["cost"] / gamma, gamma=runs["gamma"] / gamma)


def _retimed(results: Results, data: Dataset, program: str, clock: dict[str, Any]) -> Results:
    """The checks judge the code that is called "textbook", so the other program takes that name."""
    if data.name not in LARGE:
        return results
    if program == "engine":
        timings = results.timings[results.timings["code"] == "engine"]
    else:
        timings = time_program(data, program, **clock)
    return results._replace(timings=timings.assign(code="textbook"))


def _with_missing_values(
    data: Dataset, missing: str, source: str | os.PathLike[str], max_rows: int | None
) -> Dataset:
    """The table under another rule for missing values, or `data` itself if that changes nothing."""
    if missing == MAIN.missing:
        return data
    if missing == "drop all":
        is_known = ~data.features.isin([CATALOGUE[data.name].unknown]).any(axis=1)
        if is_known.all():
            return data
        return replace(data, features=data.features[is_known], labels=data.labels[is_known])
    if not CATALOGUE[data.name].lacks_numbers:
        return data
    whole = load_with_missing_numbers(data.name, source)
    if missing == "categories":
        incomplete = whole.features.columns[whole.features.isna().any()]
        whole = replace(whole, types=dict.fromkeys(incomplete, "nominal"))
    return _at_most(max_rows, whole)


def recorded_robustness() -> pd.DataFrame:
    """What `robustness` gave on UCI's originals, as published with the project.

    >>> recorded_robustness()["reading"].nunique()
    21
    """
    return pd.read_csv(packaged("record") / "uci" / "robustness.csv").drop(columns="source")


def summarise_robustness(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each `claim` of `robustness`' table.

    It has the main protocol's `verdict`, how many of the other `readings` `agree` with it, and the choices
    that the claim `depends_on`: those with a reading that flips a check, or gives another verdict.

    >>> summarise_robustness(recorded_robustness()).columns.tolist()
    ['claim', 'verdict', 'agree', 'readings', 'depends_on']
    """
    rows = []
    for claim, own in table.groupby("claim"):
        verdict, *others = own.drop_duplicates(["choice", "reading"])["verdict"]
        choices = own.loc[own["flips"] | (own["verdict"] != verdict), "choice"].unique()
        rows.append((claim, verdict, others.count(verdict), len(others), ", ".join(choices)))
    return pd.DataFrame(rows, columns=["claim", "verdict", "agree", "readings", "depends_on"])
