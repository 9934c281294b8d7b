import bz2
import gzip
import lzma
from pathlib import Path

import pandas as pd
import pytest

from clusterlib import read_table
from clusterlib._reading import (
    _delimited,
    _formats,
)

from .samples import CLEAN, same

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("name", "cause"), [("a.xlsx", "damaged"), ("a.parquet", "damaged"), ("a.xls", "save")]
)
def test_files_that_are_not_what_they_say(saved, name, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(saved(CLEAN, name))


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(_formats.MAX_BYTES + 1)
    with pytest.raises(ValueError, match="limit is 2,000,000,000"):
        read_table(tmp_path / "big.csv")


def test_too_many_columns(read):
    with pytest.raises(ValueError, match="columns or more, and the limit is 20,000"):
        read("a,b\n" + "1," * 20_001)


@pytest.mark.parametrize("name", ["a.ndjson", "a.txt", "a.csv"])
@pytest.mark.parametrize("text", ['{"a": 1}\n{"a": 2}\n', '[\n {\n"a": 1}]', '["a","b"]\n[1,2]\n'])
def test_json_is_named_whatever_its_suffix(saved, name, text):
    with pytest.raises(ValueError, match="JSON"):
        read_table(saved(text, name))


@pytest.mark.parametrize(
    ("start", "name"),
    [
        ("$FL2@(#) IBM SPSS STATISTICS", "SPSS"),
        ("<stata_dta><header>", "Stata"),
        ("%PDF-1.7", "PDF"),
        ("SQLite format 3\0", "SQLite"),
        ("<!DOCTYPE html><table>", "HTML"),
        ("% iris\n@RELATION iris\n", "ARFF"),
        ("\x03\x7c\x01" + "\0" * 20, "binary"),
    ],
)
@pytest.mark.parametrize("encoding", [None, "cp1252"])
def test_another_format_is_named(saved, start, name, encoding):
    with pytest.raises(ValueError, match=f"is an? {name}.*not read"):
        read_table(saved(start, "a.dat"), encoding=encoding)


def test_the_encoding_that_failed_is_not_advised(saved):
    with pytest.raises(ValueError, match="not cp1252") as caught:
        read_table(saved("a\n\x81", encoding="latin-1"), encoding="cp1252")
    assert "encoding='cp1252'" not in str(caught.value)


@pytest.mark.parametrize("packer", [gzip, bz2, lzma])
def test_a_packed_file_is_read_within_the_limit(tmp_path, monkeypatch, packer):
    path = tmp_path / "a.csv.gz"
    path.write_bytes(packer.compress(CLEAN.encode()))
    same(read_table(path))
    path.write_bytes(packer.compress(CLEAN.encode())[:-9])
    with pytest.raises(ValueError, match="damaged"):
        read_table(path)
    path.write_bytes(packer.compress(CLEAN.encode() * 1000))
    monkeypatch.setattr(_formats, "MAX_BYTES", 10_000)
    with pytest.raises(ValueError, match="limit is 10,000"):
        read_table(path)


def test_the_projects_own_packed_table_is_read():
    path = Path(__file__).parents[2] / "data" / "bank.csv.gz"
    assert read_table(path).to_dict("list") == pd.read_csv(path).to_dict("list")


@pytest.mark.parametrize(
    ("piece", "what"), [("x" * 1000, "a line"), ("x" * 999 + "\n", "a cell")], ids=["line", "cell"]
)
@pytest.mark.parametrize("n_rows_before", [0, 300])
def test_a_huge_line_or_cell_is_refused(read, piece, what, n_rows_before):
    huge = piece * (_delimited.MAX_LINE // 1000 + 1)
    with pytest.raises(ValueError, match=f"{what}.*limit of 10,000,000 characters"):
        read("a,b\n" + "1,2\n" * n_rows_before + f'1,"{huge}"\n')
