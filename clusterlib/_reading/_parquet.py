"""A Parquet file, or a folder of them, to a table with the types that it was stored with."""

import re
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from .._notes import InputError
from ._formats import check_limits, damage_reported
from ._text import EXACT_FLOATS

_TEXT_TYPES = (pa.string(), pa.large_string(), pa.binary())
_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
_NO_KEY = "__HIVE_DEFAULT_PARTITION__"


def read_parquet(path: Path) -> pd.DataFrame:
    """The rows of all the files, with every column that any of them has."""
    files = _parts(path) if path.is_dir() else [path]
    with damage_reported(path, "a folder of Parquet files that agree" if path.is_dir() else "a Parquet file"):
        _check_stated_size(path, files)
        tables = []
        size = 0
        for file in files:
            coded, schema = _read_coded(file)
            size += sum(map(_spelt_out_size, coded.columns))
            check_limits(path, size=size)
            tables.append(_with_keys(coded.cast(schema), file.relative_to(path)))
        return _to_frame(pa.concat_tables(tables, promote_options="permissive") if tables[1:] else tables[0])


def _parts(folder: Path) -> list[Path]:
    """The folder's Parquet files, with part 2 before part 10. Names that start with _ or . are not data."""
    if (folder / "_delta_log").exists():
        raise InputError(f"{folder} is a Delta table, which is not read; save the table as Parquet")
    files = []
    for file in folder.rglob("*"):
        if file.is_file() and not any(part.startswith(("_", ".")) for part in file.relative_to(folder).parts):
            with file.open("rb") as content:
                if file.suffix == ".parquet" or content.read(4) == b"PAR1":
                    files.append(file)
    if not files:
        raise InputError(f"{folder} is a folder without Parquet files; name a file")
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(file)))


def _check_stated_size(path: Path, files: list[Path]) -> None:
    size = 0
    cells = 0
    for file in files:
        about = pq.read_metadata(file.resolve())
        for group in map(about.row_group, range(about.num_row_groups)):
            size += group.total_byte_size
            cells += sum(group.column(position).num_values for position in range(about.num_columns))
        check_limits(path, size=size, cells=cells, columns=about.num_columns)


def _read_coded(file: Path) -> tuple[pa.Table, pa.Schema]:
    """The table with each distinct text once, so that it can be measured, and its true types."""
    # The oldest kind of timestamp would wrap around in nanoseconds: 9999 would be 1816.
    options = {"coerce_int96_timestamp_unit": "us"}
    with pq.ParquetFile(file.resolve(), **options) as content:
        schema = content.schema_arrow
    texts = [field.name for field in schema if field.type in _TEXT_TYPES]
    with pq.ParquetFile(file.resolve(), read_dictionary=texts, **options) as content:
        return content.read(), schema


def _spelt_out_size(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type) or column.type.value_type not in _TEXT_TYPES:
        return 0
    lengths = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in column.chunks)
    return sum(pc.sum(each).as_py() or 0 for each in lengths)


def _with_keys(table: pa.Table, place: Path) -> pa.Table:
    """With a column for each folder such as `zip=01234`. It is text, to be read like a CSV file's."""
    for folder in place.parent.parts:
        name, is_key, value = map(unquote, folder.partition("="))
        if is_key and name not in table.column_names:
            table = table.append_column(name, pa.repeat("" if value == _NO_KEY else value, len(table)))
    return table


def _to_frame(table: pa.Table) -> pd.DataFrame:
    frame = table.to_pandas()
    named_levels = [name for name in frame.index.names if name is not None and not str(name).startswith("__")]
    if named_levels:
        frame = frame.reset_index(named_levels, allow_duplicates=True)
    frame = frame.reset_index(drop=True)
    frame.columns = [str(name) or f"column {position + 1}" for position, name in enumerate(frame)]
    frame.attrs = {}
    # Beside a null, whole numbers have become floats, which round the long ones.
    for name, column in zip(table.column_names, table.columns, strict=True):
        is_rounded = column.type in _NULLABLE and column.null_count and name in frame
        if is_rounded and (frame[name].abs() >= EXACT_FLOATS).any():
            frame[name] = column.to_pandas(types_mapper=_NULLABLE.get)
    return frame
