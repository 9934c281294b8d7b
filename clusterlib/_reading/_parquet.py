"""A Parquet file, or a folder of them, to a table with the types that it was stored with."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._notes import InputError
from ._formats import check_limits, damage_reported

_TEXT_TYPES = (pa.string(), pa.large_string(), pa.binary())


def read_parquet(path: Path) -> pd.DataFrame:
    import pyarrow.parquet as pq  # slow to load, and most files are not Parquet

    with damage_reported(path, "a folder of Parquet files" if path.is_dir() else "a Parquet file"):
        # The oldest kind of timestamp would wrap around in nanoseconds: 9999 would be 1816.
        options = {"coerce_int96_timestamp_unit": "us"}
        dataset = pq.ParquetDataset(path.resolve(), **options)
        if not dataset.fragments:
            raise InputError(f"{path} is a folder without Parquet files; name a file")
        schema = dataset.schema
        _check_stated_size(path, dataset)
        # Text is stored once for each distinct value, so it is measured before it is spelt out.
        texts = [field.name for field in schema if field.type in _TEXT_TYPES]
        table = pq.ParquetDataset(path.resolve(), read_dictionary=texts, **options).read()
        check_limits(path, size=sum(_spelt_out_size(table[name]) for name in texts))
        # Beside a null, whole numbers would become floats, and long ones be rounded.
        frame = table.cast(schema).to_pandas(integer_object_nulls=True)

    named_levels = [name for name in frame.index.names if name is not None and not str(name).startswith("__")]
    if named_levels:
        frame = frame.reset_index(named_levels, allow_duplicates=True)
    frame.attrs = {}
    return frame.reset_index(drop=True).rename(columns=str)


def _check_stated_size(path: Path, dataset: "pa.parquet.ParquetDataset") -> None:
    size = 0
    cells = 0
    for fragment in dataset.fragments:
        about = fragment.metadata
        for group in map(about.row_group, range(about.num_row_groups)):
            size += group.total_byte_size
            cells += sum(group.column(position).num_values for position in range(about.num_columns))
        check_limits(path, size=size, cells=cells, columns=about.num_columns)


def _spelt_out_size(column: pa.ChunkedArray) -> int:
    chunks = [chunk for chunk in column.chunks if pa.types.is_dictionary(chunk.type)]
    return sum(
        pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0 for chunk in chunks
    )
