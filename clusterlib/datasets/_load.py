"""One loader for every source: each gives a table of text, which is then typed in the same way."""

import os
import warnings
from pathlib import Path

import pandas as pd

from .._packaged import packaged
from ._catalogue import CATALOGUE, MORE, Entry
from ._dataset import Dataset
from ._download import cache_file, downloaded
from ._text import read_original, read_text, with_types


def load_dataset(name: str, source: str | os.PathLike[str] = "bundled") -> Dataset:
    """Load one of the paper's six labelled tables, or one of nine more.

    Parameters
    ----------
    name : str
        The paper's are "soybean", "voting", "credit", "mushroom", "adult" and "bank". The others are
        "autompg", "bridges", "colic", "heart", "penguins", "promoters", "splice", "wisconsin" and "zoo".
    source : "bundled", "uci" or a folder
        "bundled" needs no network, but its Soybean and Bank are stand-ins for the paper's. "uci" downloads
        the table once, into ``~/.cache/clusterlib``. A folder holds UCI's original files, gzipped or not.
        The nine others are only bundled.

    Returns
    -------
    Dataset
        `features` is a DataFrame of numbers and categories, and `labels` a Series of classes. `note` says
        where the table came from, and whether it is a stand-in. In the paper's six, "?" and "unknown" are
        categories, and a row with a missing number is dropped. The others keep all rows, with NaN.

    Examples
    --------
    >>> credit = load_dataset("credit")
    >>> credit.features.shape, credit.labels.nunique()
    ((666, 15), 2)
    >>> "stand-in" in load_dataset("bank").note
    True
    """
    known = [*CATALOGUE, *MORE]
    if not isinstance(name, str) or name not in known:
        raise ValueError(f"unknown data set {name!r}; choose from {', '.join(known)}")
    if name in MORE:
        return _one_more(name, source)
    return _one_of_six(name, source, keep_nulls=False)


def load_with_missing_numbers(name: str, source: str | os.PathLike[str]) -> Dataset:
    """One of the paper's six, with the rows that it drops for a missing number."""
    return _one_of_six(name, source, keep_nulls=True)


def _one_of_six(name: str, source: str | os.PathLike[str], *, keep_nulls: bool) -> Dataset:
    entry = CATALOGUE[name]
    if source == "bundled":
        path = packaged("data") / f"{name}.csv.gz"
        text = read_text(path)
        origin = str(path)
        instead = entry.stand_in
    else:
        text, origin = _original(name, entry, source)
        instead = "" if len(text) == entry.rows else f"{len(text):,} rows, where UCI's has {entry.rows:,}"
    table = with_types(text, entry, origin, keep_nulls=keep_nulls)
    if instead and source != "bundled":
        warnings.warn(f"{origin} is not the paper's table: it has {instead}", stacklevel=2)
    note = f"A stand-in for the paper's table: {instead}." if instead else "The paper's table, from UCI."
    if len(table) < len(text):
        note += f" Rows dropped for a missing number: {len(text) - len(table)}."
    return Dataset(
        table.iloc[:, :-1],
        table.iloc[:, -1],
        name=name,
        source="bundled" if source == "bundled" else "uci",
        stand_in=bool(instead),
        note=note,
    )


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


def _one_more(name: str, source: str | os.PathLike[str]) -> Dataset:
    if source != "bundled":
        raise ValueError(
            f"{name} is not one of the paper's tables, and is only bundled; leave out the source"
        )
    text = read_text(packaged("data") / "more" / f"{name}.csv.gz")
    dtypes = {column: float if column in MORE[name] else "category" for column in text}
    table = text.mask(text == "?").astype(dtypes)
    note = "Not one of the paper's tables. Rows with missing values are kept."
    return Dataset(table.drop(columns="label"), table["label"], name=name, source="bundled", note=note)
