"""The public ways in: a file, or a DataFrame that may have come from one.

A table from `read_table` carries its reading rules to `segment` in its `attrs`. pandas passes those on
through any change, so a rule that speaks of values is kept with a sketch of them. Any choice of rows still
fits the sketch, while a column that was multiplied by 100 does not.
"""

import json
import os
import warnings
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from pandas.util import hash_array

from .._notes import Note, Remedy
from .._table.frames import as_frame
from ._file import Cells, read_cells
from ._parse import Parsed, Rules, parse, stored_kind

ATTRIBUTE = "clusterlib.reading"
SKETCH_SIZE = 32  # hashes; a changed column then passes for the old one next to never


def read_table(
    path: str | os.PathLike[str] | pd.DataFrame,
    *,
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    dayfirst: bool | None = None,
    formats: Mapping[str, str] | None = None,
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
    path : str, path or DataFrame
        Up to 2 GB, unpacked. A CSV may be packed by gzip, bzip2 or xz, and Parquet may be a folder.
        Of a DataFrame, the text cells are read.
    sheet : str or int, optional
        A workbook's sheet, by name or by position from 0. By default, the only one with a table.
    separator : str, optional
        One character. By default a tab, semicolon, bar or comma, whichever fits.
    decimal : {".", ","}, optional
        The decimal mark. By default, what each column's numbers show.
    encoding : str, optional
        By default UTF-8, with or without a byte-order mark.
    dayfirst : bool, optional
        Whether 01/02/2024 is in February. By default, what each column's dates show.
    formats : dict, optional
        How single columns are written: "dmy", "mdy" or "ymd"; the century of two-digit years, such as
        "1930-2029"; "mm:ss" or "hh:mm"; "1,234.5" or "1.234,5"; "1.2M"; "12kg". Join several with spaces.
    header_row : int, optional
        The line with the column names, from 1; 0 if there is none. By default, the first below any titles.
    footer_rows : int, optional
        How many rows at the end to leave out; 0 keeps every row. By default, totals and remarks.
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
    of_file: dict[str, Any] = {"sheet": sheet, "separator": separator, "encoding": encoding}
    of_file |= {"header_row": header_row, "footer_rows": footer_rows}
    if not isinstance(path, pd.DataFrame):
        cells = read_cells(path, **of_file)
    elif given := [option for option, value in of_file.items() if value is not None]:
        raise ValueError(f"{given[0]} is for files, not for a DataFrame")
    else:
        cells = Cells(as_frame(path), list(path))
    parsed = cells.parse(types=types, missing=missing, decimal=decimal, dayfirst=dayfirst, formats=formats)
    for note in parsed.notes:
        warnings.warn(str(note), stacklevel=2)
    return _remember(parsed)


def parse_frame(frame: pd.DataFrame, *, types: Mapping[Any, Any], missing: Any = None) -> Parsed:
    """Read a DataFrame's text. A column from `read_table` keeps its rule, unless a type overrules it."""
    recalled, notes = _recall(frame)
    kept = {name: rule for name, rule in recalled.items() if rule["kind"] != "text" or name not in types}
    parsed = parse(frame, rules={name: kept.get(name, {}) for name in frame}, types=types, missing=missing)
    notes = [note for note in notes if note.column is None or note.column in kept]
    return Parsed(parsed.frame, parsed.rules, notes + parsed.notes)


def _remember(parsed: Parsed) -> pd.DataFrame:
    frame = parsed.frame
    rules = {name: rule for name, rule in parsed.rules.items() if isinstance(name, str)}
    sketches = {name: _sketch(frame[name]) for name, rule in rules.items() if _speaks_of_values(rule)}
    notes = [
        asdict(note.without_examples())
        for note in parsed.notes
        if note.column is None or note.column in rules
    ]
    # As one string, because pandas deep-copies attrs at every step.
    frame.attrs[ATTRIBUTE] = json.dumps({"rules": rules, "sketches": sketches, "notes": notes})
    return frame


def _recall(frame: pd.DataFrame) -> tuple[Rules, list[Note]]:
    """The rules of the columns that are still as they were read, and all the notes."""
    if ATTRIBUTE not in frame.attrs:
        return {}, []
    stored = json.loads(frame.attrs[ATTRIBUTE])
    rules = {}
    for name, rule in stored["rules"].items():
        has_its_kind = name in frame and stored_kind(frame[name]) == rule["kind"]
        if has_its_kind and (name not in stored["sketches"] or _fits(frame[name], stored["sketches"][name])):
            rules[name] = rule
    notes = [
        Note(note["text"], note["column"], tuple(Remedy(**remedy) for remedy in note["remedies"]))
        for note in stored["notes"]
    ]
    return rules, notes


def _speaks_of_values(rule: dict[str, Any]) -> bool:
    return rule["kind"] == "number" and ("unit" in rule or "codes" in rule)


def _sketch(column: pd.Series) -> dict[str, Any]:
    """The range of the values, and the lowest of their hashes."""
    values = column.dropna().to_numpy(dtype=float)
    lowest_hashes = np.unique(hash_array(values))[:SKETCH_SIZE].tolist()
    return {"low": values.min(initial=np.inf), "high": values.max(initial=-np.inf), "hashes": lowest_hashes}


def _fits(column: pd.Series, sketch: dict[str, Any]) -> bool:
    own = _sketch(column)
    is_whole = len(sketch["hashes"]) < SKETCH_SIZE
    hashes = {each for each in own["hashes"] if is_whole or each <= sketch["hashes"][-1]}
    # One new value is allowed for, as where the missing ones were filled in.
    has_few_new = len(hashes - set(sketch["hashes"])) <= min(1, len(hashes) // 2)
    return bool(has_few_new and sketch["low"] <= own["low"] and own["high"] <= sketch["high"])
