import datetime as dt

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from clusterlib import read_table
from clusterlib._reading import _formats

from .samples import TABLE, same

pytestmark = pytest.mark.filterwarnings("error")


def test_parquet_keeps_its_types_and_its_named_index(tmp_path):
    table = TABLE.assign(tier=pd.Categorical(["b", "a", "b"], ["b", "a"], ordered=True))
    table.assign(spend=["$1,234.50", "$20", "$3.25"]).set_index("name").to_parquet(tmp_path / "a.parquet")
    same(read_table(tmp_path / "a.parquet"), table)


def test_a_small_file_that_unpacks_past_the_limit_is_refused(tmp_path):
    text = pa.DictionaryArray.from_arrays([0] * 30_000, ["x" * 100_000])
    pq.write_table(pa.table({"a": text}), tmp_path / "a.parquet", store_schema=False)
    with pytest.raises(ValueError, match="3,000,000,000 bytes"):
        read_table(tmp_path / "a.parquet")


@pytest.mark.parametrize(("first", "kind"), [(1234567890123456789, "int64"), (2**64 - 2, "uint64")])
def test_long_integers_beside_a_null_are_not_rounded(tmp_path, first, kind):
    pq.write_table(pa.table({"id": pa.array([first, first + 1, None], kind)}), tmp_path / "a.parquet")
    assert read_table(tmp_path / "a.parquet")["id"].tolist() == [first, first + 1, pd.NA]


def test_old_timestamps_do_not_wrap_around(tmp_path):
    days = [dt.datetime(9999, 12, 31), dt.datetime(1, 1, 1)]
    options = {"use_deprecated_int96_timestamps": True, "store_schema": False}
    pq.write_table(pa.table({"day": days}), tmp_path / "a.parquet", **options)
    assert read_table(tmp_path / "a.parquet")["day"].tolist() == days


def test_a_folder_is_read_in_order_with_every_parts_columns(tmp_path):
    pq.write_table(pa.table({"a": [1]}), tmp_path / "part.2.parquet")
    pq.write_table(pa.table({"a": [2.5], "b": ["x"]}), tmp_path / "part.10")
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / "README.txt").write_text("Customers", "utf-8")
    assert read_table(tmp_path).fillna("").to_dict("list") == {"a": [1, 2.5], "b": ["", "x"]}


def test_the_keys_of_folders_are_read_as_text_is(tmp_path):
    table = pa.table({"a": [1, 2], "year": [2023, 2024], "zip": ["01234", None]})
    pq.write_to_dataset(table, tmp_path, partition_cols=["year", "zip"])
    assert read_table(tmp_path).fillna("").to_dict("list") == table.to_pydict() | {"zip": ["01234", ""]}


def test_a_folder_is_held_to_the_limit_as_a_whole(tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="without Parquet files"):
        read_table(tmp_path)
    for part in "ab":
        pq.write_table(pa.table({"x": range(60)}), tmp_path / f"{part}.parquet")
    monkeypatch.setattr(_formats, "MAX_CELLS", 100)
    with pytest.raises(ValueError, match="120 cells"):
        read_table(tmp_path)


def test_a_delta_table_is_refused_since_its_old_files_stay(tmp_path):
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(ValueError, match="Delta table"):
        read_table(tmp_path)
