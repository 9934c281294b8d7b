"""The public ways in: a file, or a DataFrame that may have come from one."""

import os
import warnings
from collections.abc import Mapping
from typing import Any

import pandas as pd

from ._cells import read_cells
from ._parse import Parsed, parse
from ._remembered import recall, remember


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    dayfirst: bool | None = None,
    header_row: int | None = None,
    footer_rows: int | None = None,
    types: Mapping[str, Any] | None = None,
    missing: Any = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, workbook or Parquet file, as people save them, into a typed table.

    Money, percentages (12% is 0.12), dates, times and true/false become values; postcodes and long ids stay
    text. Whatever is left out, such as a title, a total or a stray word among numbers, is named in a warning.
    Where the file reads two ways, as 01/02/2024 alone does, a ValueError names the option that settles it.

    Parameters
    ----------
    path : str or path
        Up to 2 GB, unpacked. A CSV may be packed by gzip, bzip2 or xz, and Parquet may be a folder.
    sheet : str or int, optional
        A workbook's sheet, by name or by position from 0. By default, the only one with a table.
    separator : str, optional
        One character. By default a tab, semicolon, bar or comma, whichever fits.
    decimal : {".", ","}, optional
        The decimal mark. By default, what the file's numbers show.
    encoding : str, optional
        By default UTF-8, with or without a byte-order mark.
    dayfirst : bool, optional
        Whether 01/02/2024 is in February. By default, what the file's dates show.
    header_row : int, optional
        The line with the column names, from 1; 0 if there is none. By default, the first below any titles.
    footer_rows : int, optional
        How many rows at the end to leave out. By default, those that are totals or remarks.
    types : dict, optional
        Attribute types by column. "nominal" and "ignore" keep text as text; "interval" and "ratio" insist on
        numbers or dates. A type ends every guess from the column's name, and keeps a hidden column.
    missing : list, or dict of lists by column, optional
        Values that mean "missing", such as -200 or "Refused".

    Examples
    --------
    >>> file = getfixture("tmp_path") / "customers.csv"
    >>> _ = file.write_text("zip;spend;since\\n01234;1.234,50 EUR;31.01.2024\\n", encoding="utf-8")
    >>> read_table(file)
         zip   spend      since
    0  01234  1234.5 2024-01-31
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}")
    if dayfirst not in (None, True, False):
        raise ValueError(f"dayfirst must be True or False, not {dayfirst!r}")
    cells = read_cells(
        path,
        sheet=sheet,
        separator=separator,
        encoding=encoding,
        header_row=header_row,
        footer_rows=footer_rows,
    )
    parsed = cells.parse(types=types, missing=missing, decimal=decimal, dayfirst=dayfirst)
    for note in parsed.notes:
        warnings.warn(str(note), stacklevel=2)
    return remember(parsed)


def parse_frame(frame: pd.DataFrame, *, types: Mapping[Any, Any], missing: Any = None) -> Parsed:
    """Read a DataFrame's text. A column from `read_table` keeps its rule, unless a type overrules it."""
    recalled, notes = recall(frame)
    kept = {name: rule for name, rule in recalled.items() if rule["kind"] != "text" or name not in types}
    parsed = parse(frame, rules={name: kept.get(name, {}) for name in frame}, types=types, missing=missing)
    notes = [note for note in notes if note.column is None or note.column in kept]
    return Parsed(parsed.frame, parsed.rules, notes + parsed.notes)
