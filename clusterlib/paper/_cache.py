"""Results that several notebooks need, computed once and never read when they could be out of date."""

import hashlib
import platform
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from .._output import FilePath, whole_file
from .._ownership import passes
from ..datasets import Dataset

FINGERPRINT = "clusterlib_fingerprint"
LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn")
# The parts of the package that a run passes through.
CODE = ("_core", "_table", "cluster", "paper")


def cached(
    function: Callable[..., pd.DataFrame], output: FilePath, *, refresh: bool = False
) -> Callable[..., pd.DataFrame]:
    """`run_study` or `time_study`, keeping each result in `output`/sweep/cache for the next notebook.

    A result is read back only if the table's cells, the options, the library's code, the versions of its
    dependencies and the machine are all the same. A call with `models`, or without a whole number as its
    seed, is always computed. With `refresh`, every result is computed afresh, and kept.

    Examples
    --------
    >>> import tempfile
    >>> from clusterlib import load_dataset, paper
    >>> voting = load_dataset("voting")
    >>> with tempfile.TemporaryDirectory() as output:
    ...     time_study = cached(paper.time_study, output)
    ...     time_study(voting, n_runs=2, gammas=[1]).equals(time_study(voting, n_runs=2, gammas=[1]))
    True
    """
    if not function.__module__.startswith(f"{__package__}."):
        raise ValueError(f"only the study's own functions can be cached, not {function!r}")

    def from_the_cache(dataset: Dataset, **options: Any) -> pd.DataFrame:
        is_seeded = isinstance(options.get("random_state", 0), int)
        if not (isinstance(dataset, Dataset) and is_seeded and all(map(_is_plain, options.values()))):
            return function(dataset, **options)
        # One file for each call, so that a change of the code or the data replaces it, and nothing piles up.
        call = _digest(function.__name__, dataset.name, dataset.source, sorted(options.items()))
        path = Path(output, "sweep", "cache", f"{call}.parquet").expanduser()
        fingerprint = _digest(_cells(dataset), _program())
        if not refresh and passes(lambda path: _fingerprint_in(path) == fingerprint, path):
            table = pd.read_parquet(path)
        else:
            table = function(dataset, **options)
            table.attrs = {FINGERPRINT: fingerprint}
            with whole_file(path, is_ours=_is_ours_or_damaged) as draft:
                table.to_parquet(draft)
        table.attrs = {}
        return table

    return from_the_cache


def _is_plain(value: Any) -> bool:
    """Whether its repr says all there is to it."""
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return value is None or isinstance(value, int | float | str)


def _fingerprint_in(path: Path) -> str | None:
    return pd.read_parquet(path).attrs.get(FINGERPRINT)


def _is_ours_or_damaged(path: Path) -> bool:
    """Only we name a file by this digest, so one that was cut short is ours as well."""
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _cells(dataset: Dataset) -> str:
    columns = [column for _, column in dataset.features.items()] + [dataset.labels]
    digest = hashlib.sha256(repr(dataset.types).encode())
    for column in columns:
        levels = column.cat.categories.tolist() if column.dtype == "category" else None
        digest.update(repr((column.name, column.dtype, levels)).encode())
        digest.update(pd.util.hash_pandas_object(column, index=False).to_numpy().tobytes())
    return digest.hexdigest()


@cache
def _program() -> str:
    package = Path(__file__).parents[1]
    sources = [path.read_bytes() for part in CODE for path in sorted((package / part).glob("*.py"))]
    return _digest(sources, [version(name) for name in LIBRARIES], platform.node(), platform.python_version())
