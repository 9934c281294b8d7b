"""Saving a table or a figure, so that it says which data it came from."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from .._output import whole_file
from ..datasets._load import Dataset

SOURCES = {"bundled": "bundled tables", "uci": "UCI's originals"}


def titles(datasets: Sequence[Dataset]) -> dict[str, str]:
    """Each data set's name for a reader, with a star on a stand-in."""
    return {data.name: data.name.capitalize() + "*" * data.stand_in for data in datasets}


def provenance(datasets: Sequence[Dataset]) -> str:
    """The line that goes under a result."""
    star = " * A stand-in, not the paper's table." if any(data.stand_in for data in datasets) else ""
    return f"Data: {SOURCES[_source(datasets)]}.{star}"


def _source(datasets: Sequence[Dataset]) -> str:
    sources = {data.source for data in datasets}
    if len(sources) != 1:
        raise ValueError(f"expected data sets from one source, but got {sorted(sources)}")
    return sources.pop()


def save(result: Any, name: str, datasets: Sequence[Dataset], output: str | os.PathLike[str]) -> Path:
    """Write a DataFrame as `name`.csv or a figure as `name`.png, and return the path.

    The folder is `output`/figures/bundled for the bundled tables, and `output`/figures/uci for the originals.
    A table gains a column `source`, which marks the stand-ins, unless it is `verdicts`' table, which says so
    in words.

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
    source = _source(datasets)
    is_table = isinstance(result, pd.DataFrame)
    path = Path(output).expanduser() / "figures" / source / f"{name}.{'csv' if is_table else 'png'}"
    with whole_file(path) as draft:
        if is_table:
            _with_source(result, datasets).to_csv(
                draft, index=False, float_format="%.6g", lineterminator="\n"
            )
        else:
            result.savefig(draft, dpi=200)
    return path


def _with_source(table: pd.DataFrame, datasets: Sequence[Dataset]) -> pd.DataFrame:
    if "dataset" in table:
        marked = {data.name: SOURCES[data.source] + " (stand-in)" * data.stand_in for data in datasets}
        return table.assign(source=table["dataset"].map(marked))
    if "paper" in table:
        return table
    stand_ins = ", ".join(data.name for data in datasets if data.stand_in)
    return table.assign(source=SOURCES[_source(datasets)] + f" (stand-ins: {stand_ins})" * bool(stand_ins))
