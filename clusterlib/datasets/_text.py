"""A data set's file as a table of text, and that table with its types."""

import gzip
import io
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ._catalogue import Entry

# UCI's files use commas or semicolons, and no value holds either, so all of them can become commas.
TO_COMMAS = bytes.maketrans(b";\t", b",,")


def read_text(path: Path, **options: Any) -> pd.DataFrame:
    """Every cell as stripped text, without the rows that hold nothing."""
    try:
        content = path.read_bytes()
        if path.suffix == ".gz":
            content = gzip.decompress(content)
        file = io.BytesIO(content.translate(TO_COMMAS))
        text = pd.read_csv(file, dtype=str, na_filter=False, skipinitialspace=True, **options)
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
    text = read_text(found[0], header=None, comment="|")
    text = text.loc[:, text.ne("").any()]
    if text.shape[1] != len(entry.columns):
        raise ValueError(
            f"{found[0]} has {text.shape[1]} columns, but UCI's {file} has {len(entry.columns)}; "
            "use the file as UCI publishes it"
        )
    *features, label = entry.columns
    names = [label, *features] if entry.label_first else entry.columns
    our_spelling = {name.lower(): name for name in entry.columns}
    first_row = text.iloc[0].str.lower()
    if set(first_row) == set(our_spelling):
        names = first_row.map(our_spelling).tolist()
        text = text.iloc[1:]
    return text.set_axis(names, axis=1)[entry.columns]


def with_types(text: pd.DataFrame, entry: Entry, origin: str, *, keep_nulls: bool = False) -> pd.DataFrame:
    """Numbers as numbers and the rest as categories, by default without the rows that have a null.

    The label is last.
    """
    numeric = entry.numeric.split()
    whole = [name for name in numeric if name not in entry.fractional.split()]
    for name, column in text.items():
        _refuse(column == "", column, origin, "every cell must have a value")
        if name in numeric:
            numbers = pd.to_numeric(column.replace("?", "0"), errors="coerce")
            _refuse(~np.isfinite(numbers), column, origin, "it must be a number or ?")
            if name in whole:  # or 2.143 from a spreadsheet would pass for 2143
                _refuse(numbers % 1 != 0, column, origin, "it must be a whole number, with no separators")
    # "?" is a category, but it cannot be a number: there it is a null.
    is_null = text.eq("?") & text.columns.isin(numeric)
    table = text.mask(is_null) if keep_nulls else text[~is_null.any(axis=1)].reset_index(drop=True)
    if table.empty:
        raise ValueError(f"{origin} has no complete rows")
    label = table.columns[-1]
    table[label] = table[label].str.removesuffix(".")  # adult.test ends each label with a dot
    classes = sorted(table[label].unique())
    if len(classes) > entry.classes:
        raise ValueError(
            f"{origin} should have {entry.classes} classes, but its labels include {classes[:6]}"
        )
    table = table.astype({name: float if name in numeric else "category" for name in table})
    return table if keep_nulls else table.astype(dict.fromkeys(whole, "int64"))


def _refuse(wrong: pd.Series, column: pd.Series, origin: str, rule: str) -> None:
    if wrong.any():
        row = int(wrong.argmax())
        raise ValueError(
            f"{origin}: row {row + 1} has {column.iloc[row]!r} in column {column.name!r}; {rule}"
        )
