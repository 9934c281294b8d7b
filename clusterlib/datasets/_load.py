"""One loader for every source: each gives a table of text, which is then typed in the same way."""

import os
import warnings
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from .._packaged import packaged
from ._catalogue import CATALOGUE, Entry
from ._download import cache_file, downloaded
from ._text import read_original, read_text, with_types


@dataclass(frozen=True, eq=False)
class Dataset:
    """A labelled table, and where it came from."""

    name: str
    features: pd.DataFrame = field(repr=False)
    labels: pd.Series = field(repr=False)
    source: str  # "bundled", or "uci" for the originals, whether downloaded or in a folder
    stand_in: bool
    note: str


def load_dataset(name: str, source: str | os.PathLike[str] = "bundled") -> Dataset:
    """Load one of the paper's six labelled tables.

    Parameters
    ----------
    name : {"soybean", "voting", "credit", "mushroom", "adult", "bank"}
    source : "bundled", "uci" or a folder
        "bundled" needs no network, but its Soybean and Bank are stand-ins for the paper's. "uci" downloads
        the table once, into ``~/.cache/clusterlib``. A folder holds UCI's original files, gzipped or not.

    Returns
    -------
    Dataset
        `features` is a DataFrame of numbers and categories, without the rows that have a null. "?" and
        "unknown" are categories. `labels` is a Series of classes. `note` says where the table came from,
        and whether it is a stand-in.

    Examples
    --------
    >>> credit = load_dataset("credit")
    >>> credit.features.shape, credit.labels.nunique()
    ((666, 15), 2)
    >>> "stand-in" in load_dataset("bank").note
    True
    """
    if not isinstance(name, str) or name not in CATALOGUE:
        raise ValueError(f"unknown data set {name!r}; choose from {', '.join(CATALOGUE)}")
    entry = CATALOGUE[name]
    if source == "bundled":
        path = packaged("data") / f"{name}.csv.gz"
        text, origin, instead = read_text(path), str(path), entry.stand_in
    else:
        text, origin = _original(name, entry, source)
        instead = "" if len(text) == entry.rows else f"{len(text):,} rows, where UCI's has {entry.rows:,}"
    table = with_types(text, entry, origin)
    if instead and source != "bundled":
        warnings.warn(f"{origin} is not the paper's table: it has {instead}", stacklevel=2)
    note = f"A stand-in for the paper's table: {instead}." if instead else "The paper's table, from UCI."
    if dropped := len(text) - len(table):
        note += f" Rows dropped for a missing number: {dropped}."
    kind = "bundled" if source == "bundled" else "uci"
    return Dataset(name, table.iloc[:, :-1], table.iloc[:, -1], kind, bool(instead), note)


def _original(name: str, entry: Entry, source: str | os.PathLike[str]) -> tuple[pd.DataFrame, str]:
    """UCI's own table as text, and what to call it in a message."""
    if source == "uci":
        return downloaded(name, entry), str(cache_file(name))
    folder = Path(source).expanduser()
    if not folder.is_dir():
        raise FileNotFoundError(
            f'the source must be "bundled", "uci" or a folder, but {str(source)!r} is no folder'
        )
    parts = [read_original(folder, file, entry) for file in entry.files]
    return pd.concat(parts, ignore_index=True), f"{' + '.join(entry.files)} in {folder}"
