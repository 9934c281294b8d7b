"""A file to a grid of cells, within the size limits.

A grid is a DataFrame indexed by line number. A cell that a short line lacks is missing; an empty one is "".
"""

import csv
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

MAX_BYTES = 2 * 10**9
MAX_CELLS = 250 * 10**6
MAX_COLUMNS = 20_000
# In order of preference: commas turn up inside cells far more often than tabs do.
SEPARATORS = ("\t", ";", "|", ",")


def check_size(path: Path, *, size: int = 0, cells: int = 0, columns: int = 0) -> None:
    limits = (size, MAX_BYTES, "bytes"), (cells, MAX_CELLS, "cells"), (columns, MAX_COLUMNS, "columns")
    for amount, limit, unit in limits:
        if amount > limit:
            raise ValueError(
                f"{path.name} holds {amount:,} {unit} or more, and the limit is {limit:,}; "
                "use a part of it, or load it yourself with pandas or Dask"
            )


def text_grid(path: Path, separator: str | None, encoding: str | None) -> tuple[pd.DataFrame, str]:
    """The cells of a delimited file, and its separator."""
    advice = "name its encoding, such as encoding='cp1252' (Excel's CSV on Windows) or encoding='utf-16'"
    cell_limit = csv.field_size_limit(MAX_BYTES)
    try:
        with path.open(encoding=encoding or "utf-8-sig", newline="") as file:
            head = list(islice(file, 200)) or [""]
            head[0] = head[0].removeprefix("\ufeff")
            if "\0" in head[0]:  # no table starts so
                raise UnicodeError
            if declared := re.fullmatch(r'"?sep=(.)"?[,;\t]*\s*', head[0], re.IGNORECASE):
                separator, head[0] = separator or declared[1], "\n"
            check_size(path, columns=max(head[0].count(mark) for mark in SEPARATORS))
            separator = separator or _find_separator(head)
            # Spaces are kept as written, unless they hide a quotation mark.
            padded = separator == " " or any(f'{separator} "' in line for line in head)
            return _to_grid(path, _records(chain(head, file), separator, padded)), separator
    except UnicodeError:
        raise ValueError(f"{path.name} is not {encoding or 'UTF-8'} text; {advice}") from None
    except LookupError:
        raise ValueError(f"encoding={encoding!r} is unknown; {advice}") from None
    finally:
        csv.field_size_limit(cell_limit)


def _find_separator(lines: list[str]) -> str:
    """The one that splits the longest run of lines, and then most evenly."""

    def merit(separator: str) -> tuple[int, int]:
        widths = [len(row) for row in csv.reader(lines, delimiter=separator, skipinitialspace=True) if row]
        runs = [list(run) for split, run in groupby(widths, lambda width: width > 1) if split]
        longest = max(runs, key=len, default=[])
        return len(longest), max(map(longest.count, longest), default=0)

    best = max(SEPARATORS, key=merit)
    return (
        best if 4 * sum(best in line for line in lines) > sum(bool(line.strip()) for line in lines) else ","
    )


def _records(lines: Iterable[str], separator: str, padded: bool) -> Iterator[tuple[int, list[str]]]:
    """Each record with the number of its first line."""
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    number = 1
    for row in csv.reader(remembered(), delimiter=separator, skipinitialspace=padded):
        if len(taken) > 1:  # either a line break in a cell, or a stray quotation mark that swallows rows
            try:
                next(csv.reader(taken, delimiter=separator, skipinitialspace=padded, strict=True))
            except csv.Error:
                raise ValueError(f"line {number} opens a quotation mark that is not closed; fix it") from None
        yield number, row
        number += len(taken)
        taken.clear()


def _to_grid(path: Path, records: Iterator[tuple[int, list[str]]]) -> pd.DataFrame:
    numbers: list[int] = []
    blocks, width = [], 0
    # Arrow holds a block in a tenth of the memory that Python's strings take.
    while block := list(islice(records, 500)):
        numbers.extend(number for number, row in block if row)
        rows = [row for _, row in block if row]
        width = max([width, *map(len, rows)])
        check_size(path, cells=len(numbers) * width, columns=width)
        blocks.append(pa.array(rows, pa.large_list(pa.large_string())))
    whole = pa.concat_arrays(blocks)
    cells, starts, lengths = whole.values, whole.offsets.to_numpy()[:-1], np.diff(whole.offsets.to_numpy())
    columns = {
        at: pd.array(cells.take(pa.array(starts + at, mask=lengths <= at)), "string[pyarrow]")
        for at in range(width)
    }
    return pd.DataFrame(columns, index=numbers, copy=False)


@contextmanager
def _damage_reported(path: Path, form: str) -> Iterator[None]:
    """The libraries meet a damaged file with errors of a dozen classes; plain ValueErrors are our own."""
    try:
        yield
    except Exception as error:
        if isinstance(error, PermissionError | MemoryError) or str(error).startswith(path.name):
            raise
        raise ValueError(f"{path.name} is damaged, locked by a password, or not {form} ({error})") from None


def sheet_grid(path: Path, sheet: str | int | None, usual: str | int | None) -> pd.DataFrame:
    """The cells of a workbook's sheet, each with the type it is stored as. `usual` is taken if it exists."""
    import openpyxl

    with _damage_reported(path, "an xlsx workbook"), path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which are not read
        check_size(path, size=sum(member.file_size for member in zipfile.ZipFile(file).infolist()))
        with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
            rows, width, size = {}, 0, 0
            for number, row in _filled_rows(_choose_sheet(path, book.worksheets, sheet, usual)):
                rows[number], width = row, max(width, len(row))
                size += sum(len(cell) for cell in row if isinstance(cell, str))
                check_size(path, size=size, cells=len(rows) * width)
    for row in rows.values():
        row += [None] * (width - len(row))
    return pd.DataFrame(list(rows.values()), index=list(rows), dtype=object)


def _choose_sheet(path: Path, sheets: list[Any], sheet: str | int | None, usual: str | int | None) -> Any:
    named = {**dict(enumerate(sheets)), **{each.title: each for each in sheets}}
    if sheet is not None and sheet not in named:
        raise ValueError(
            f"{path.name} has no sheet {sheet!r}, only {', '.join(repr(s.title) for s in sheets)}"
        )
    if sheet is not None or usual in named:
        return named[usual if sheet is None else sheet]
    # A cover page or a sheet of notes has at most one cell on a line.
    visible = [each for each in sheets if each.sheet_state == "visible"] or sheets
    sizes = [
        [sum(c is not None for c in row) for _, row in islice(_filled_rows(each), 50)] for each in visible
    ]
    tables = [each for each, size in zip(visible, sizes, strict=True) if sum(n > 1 for n in size) > 1]
    tables = tables or [each for each, size in zip(visible, sizes, strict=True) if size] or visible[:1]
    if len(tables) > 1:
        raise ValueError(
            f"{path.name} has tables on the sheets {', '.join(repr(each.title) for each in tables)}; "
            f"choose one, as in sheet={tables[0].title!r}"
        )
    return tables[0]


def _filled_rows(sheet: Any) -> Iterator[tuple[int, list[Any]]]:
    sheet.reset_dimensions()  # some programs state a wrong size
    for number, cells in enumerate(sheet.iter_rows(), 1):
        row = [cell.value for cell in cells]
        if row.count(None) < len(row):
            while row[-1] is None:  # cells that have only a colour or a border
                row.pop()
            for at, value in enumerate(row):
                # The postcode 01234 is stored as 1234, with the format 00000.
                if type(value) is int and re.fullmatch("0{2,}", shown := cells[at].number_format):
                    row[at] = str(value).zfill(len(shown))
            yield number, row


def parquet_table(path: Path) -> pd.DataFrame:
    import pyarrow.parquet as pq

    with _damage_reported(path, "a Parquet file"), path.open("rb") as file:
        about, schema = pq.read_metadata(file), pq.read_schema(file)
        groups = [about.row_group(at) for at in range(about.num_row_groups)]
        cells = sum(group.column(at).num_values for group in groups for at in range(about.num_columns))
        check_size(path, size=sum(g.total_byte_size for g in groups), cells=cells, columns=about.num_columns)
        # Text is stored once for each distinct value, so measure it before it is spelt out.
        texts = [
            field.name for field in schema if field.type in (pa.string(), pa.large_string(), pa.binary())
        ]
        table = pq.ParquetFile(file, read_dictionary=texts).read()
        chunks = [chunk for column in table.columns for chunk in column.chunks]
        lengths = (
            pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
            for chunk in chunks
            if pa.types.is_dictionary(chunk.type) and chunk.type.value_type in (pa.string(), pa.binary())
        )
        check_size(path, size=sum(lengths))
        frame = table.cast(schema).to_pandas()
    named = [name for name in frame.index.names if name is not None]
    frame = frame.reset_index(named, allow_duplicates=True) if named else frame
    frame.attrs = {}
    return frame.reset_index(drop=True).rename(columns=str)
