"""A data set's file as a table of text, and that table with its types."""

import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ._catalogue import Entry


def read_text(path: Path, **options: Any) -> pd.DataFrame:
    """Every cell as stripped text, without the rows that hold nothing."""
    try:
        text = pd.read_csv(path, dtype=str, na_filter=False, skipinitialspace=True, **options)
    except (ValueError, OSError, EOFError, zlib.error) as error:
        raise ValueError(f"cannot read {path}: {error}") from error
    text = text.apply(lambda column: column.str.strip())
    return text[text.ne("").any(axis=1)].reset_index(drop=True)


def read_original(folder: Path, file: str, entry: Entry) -> pd.DataFrame:
    """One of UCI's original files, with our column names and the label last."""
    found = [path for path in (folder / file, folder / f"{file}.gz") if path.is_file()]
    if not found:
        raise FileNotFoundError(f"neither {file} nor {file}.gz is in {folder}; add UCI's file of that name")
    # "|" opens a comment in these files' format: adult.test starts with one.
    text = read_text(found[0], header=None, sep=entry.separator, comment="|")
    *features, label = entry.columns
    names = [label, *features] if entry.label_first else entry.columns
    if text.shape[1] != len(names):
        raise ValueError(
            f"{found[0]} has {text.shape[1]} columns, but UCI's {file} has {len(names)}, "
            f"separated by {entry.separator!r}; use the file as UCI publishes it"
        )
    text.columns = names
    is_header = text.eq(names).all(axis=1)
    return text.loc[~is_header, entry.columns]


def with_types(text: pd.DataFrame, entry: Entry, origin: str) -> pd.DataFrame:
    """Numbers as numbers and the rest as categories, less the rows with a null. The label is last."""
    numeric = entry.numeric.split()
    for name, column in text.items():
        _refuse(column == "", column, origin, "every cell must have a value")
        if name in numeric:
            is_number = np.isfinite(pd.to_numeric(column, errors="coerce"))
            _refuse(~is_number & (column != "?"), column, origin, "it must be a number or ?")
    # "?" is a category, but it cannot be a number: there it is a null.
    table = text[text[numeric].ne("?").all(axis=1)].reset_index(drop=True)
    if table.empty:
        raise ValueError(f"{origin} has no complete rows")
    label = table.columns[-1]
    table[label] = table[label].str.removesuffix(".")  # adult.test ends each label with a dot
    if len(classes := sorted(table[label].unique())) > entry.classes:
        raise ValueError(
            f"{origin} should have {entry.classes} classes, but its labels include {classes[:6]}"
        )
    return table.apply(
        lambda column: _numbers(column) if column.name in numeric else column.astype("category")
    )


def _numbers(column: pd.Series) -> pd.Series:
    # One source writes 202 and another 202.0, and both must give the same table.
    numbers = column.astype(float)
    return numbers.astype("int64") if (numbers % 1 == 0).all() else numbers


def _refuse(wrong: pd.Series, column: pd.Series, origin: str, rule: str) -> None:
    if wrong.any():
        row = int(wrong.argmax())
        raise ValueError(
            f"{origin}: row {row + 1} has {column.iloc[row]!r} in column {column.name!r}; {rule}"
        )
