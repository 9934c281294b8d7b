"""Saving a table or a figure, so that it says which data it came from, and survives the next run."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from .._output import FORMULA, whole_files
from .._ownership import FIGURE_DPI, FIGURE_MARK, SOURCES
from ..datasets import Dataset
from ._files import result_folders
from ._intervals import DECIMALS
from ._study import GAMMAS, check_gammas

LISTED_GAMMAS = 5  # more would make a folder's name too long
RUN_DIGITS = 12  # enough that costs which differ do not tie when they are read back
SUMMARY_DIGITS = 6


def titles(datasets: Sequence[Dataset]) -> dict[str, str]:
    """Each data set's name for a reader, with a star on a stand-in."""
    return {
        data.name: (data.name if data.source == "own" else data.name.capitalize()) + "*" * data.stand_in
        for data in datasets
    }


def provenance(datasets: Sequence[Dataset]) -> str:
    """The line that goes under a result."""
    star = " * A stand-in, not the paper's table." if any(data.stand_in for data in datasets) else ""
    return f"Data: {_sources(datasets)}.{star}"


def _sources(datasets: Sequence[Dataset]) -> str:
    return " and ".join(dict.fromkeys(SOURCES[data.source] for data in datasets))


def _folder(datasets: Sequence[Dataset]) -> str:
    sources = {data.source for data in datasets}
    if "own" in sources:
        return "own"
    if len(sources) != 1:
        raise ValueError(f"expected data sets from one source, but got {sorted(sources)}")
    return sources.pop()


def sweep_name(*, seed: int = 0, runs: int | None = 100, gammas: Iterable[float] = GAMMAS) -> str:
    """The name of the folder for one set of parameters. The default gammas go unsaid.

    >>> sweep_name(seed=1), sweep_name(runs=20, gammas=[0.5, 1])
    ('seed1_runs100', 'seed0_runs20_gammas0.5_1')
    """
    name = f"seed{seed}" if runs is None else f"seed{seed}_runs{runs}"
    gammas = check_gammas(gammas)
    if tuple(gammas) == GAMMAS:
        return name
    listed = "_".join(repr(gamma).removesuffix(".0") for gamma in gammas)
    if len(gammas) > LISTED_GAMMAS:
        fingerprint = hashlib.sha256(listed.encode()).hexdigest()[:6]
        listed = f"{min(gammas):g}_to_{max(gammas):g}_{fingerprint}"
    return f"{name}_gammas{listed}"


def save(
    result: Any,
    name: str,
    datasets: Sequence[Dataset],
    output: str | os.PathLike[str],
    *,
    sweep: str | None = None,
) -> Path:
    """Write a DataFrame as `name`.csv or a figure as `name`.png, and return the path.

    The folder is `output`/figures/SOURCE, where SOURCE is the data sets' own, such as "bundled" or "uci". It
    always has the latest result. With a `sweep_name`, a copy stays in `output`/sweep/SOURCE/`sweep`, where a
    run with other parameters leaves it alone.

    A table gains a column `source`, which marks the stand-ins, unless it is `verdicts`' table, which says so
    in words. Numbers are rounded to 6 digits, and those of single runs to 12.

    Examples
    --------
    >>> import tempfile
    >>> from clusterlib import load_dataset
    >>> with tempfile.TemporaryDirectory() as output:
    ...     path = save(pd.DataFrame({"dataset": ["soybean"]}), "example", [load_dataset("soybean")], output)
    ...     print(path.read_text())
    dataset,source
    soybean,bundled tables (stand-in)
    """
    folders = result_folders(output, _folder(datasets), sweep)
    paths = [folder / _file_name(name, result) for folder in folders]
    with whole_files(*paths) as (draft, *copies):
        _write(result, datasets, draft)
        for copy in copies:
            shutil.copyfile(draft, copy)
    return paths[0]


def save_all(
    results: Mapping[str, Any],
    datasets: Sequence[Dataset],
    folder: str | os.PathLike[str],
    *,
    inputs: Iterable[str | os.PathLike[str]] = (),
) -> list[Path]:
    """Write tables and figures by name, as `save` does, but straight into `folder`, and all or none.

    A result that is None removes what an earlier run left under its name. A path that is one of `inputs` is
    refused.

    Examples
    --------
    >>> import tempfile
    >>> from clusterlib import load_dataset
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     [path.name for path in save_all({"one": pd.DataFrame({"a": [1]})}, [load_dataset("zoo")], folder)]
    ['one.csv']
    """
    root = Path(folder).expanduser()
    new = {root / _file_name(name, result): result for name, result in results.items() if result is not None}
    gone = [name for name, result in results.items() if result is None]
    stale = [root / f"{name}{suffix}" for name in gone for suffix in (".csv", ".png")]
    with whole_files(*new, *stale, inputs=inputs) as drafts:
        for result, draft in zip(new.values(), drafts, strict=False):
            _write(result, datasets, draft)
    return list(new)


def _file_name(name: str, result: Any) -> str:
    return f"{name}.csv" if isinstance(result, pd.DataFrame) else f"{name}.png"


def _write(result: Any, datasets: Sequence[Dataset], path: Path) -> None:
    if not isinstance(result, pd.DataFrame):
        result.savefig(path, dpi=FIGURE_DPI, metadata=FIGURE_MARK)
        return
    # The last digits differ between processors, and would hide what a rerun really changed.
    float_format = f"%.{RUN_DIGITS if 'run' in result else SUMMARY_DIGITS}g"
    table = _with_source(result, datasets).map(_as_plain_text).rename(columns=_as_plain_text)
    if "run" not in result:
        floats = table.select_dtypes("float")
        table[floats.columns] = floats.round(DECIMALS) + 0.0  # 1e-17 is 0, and -0 is too
    table.to_csv(path, index=False, float_format=float_format, lineterminator="\n")


def _as_plain_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and re.fullmatch(FORMULA, cell) else cell


def _with_source(table: pd.DataFrame, datasets: Sequence[Dataset]) -> pd.DataFrame:
    if "dataset" in table:
        marked = {data.name: SOURCES[data.source] + " (stand-in)" * data.stand_in for data in datasets}
        return table.assign(source=table["dataset"].map(marked).to_numpy())
    if "paper" in table:
        return table
    stand_ins = ", ".join(data.name for data in datasets if data.stand_in)
    return table.assign(source=_sources(datasets) + f" (stand-ins: {stand_ins})" * bool(stand_ins))
