"""Which format a file has, and the limits on its size."""

import bz2
import gzip
import lzma
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from .._notes import InputError

MAX_BYTES = 2 * 10**9  # unpacked
MAX_CELLS = 250 * 10**6
MAX_COLUMNS = 20_000
HEAD_BYTES = 2**16  # enough to tell a format, and to hold most headers

_PACKED: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_READ_BY_START = {rb"PAR1": "parquet", rb"PK\x03\x04|\xd0\xcf\x11\xe0": "workbook"}
_READ_BY_SUFFIX = dict.fromkeys([".parquet", ".pq"], "parquet")
_READ_BY_SUFFIX |= dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], "workbook")
_TEXT_START = rb"(\xef\xbb\xbf)?\s*"
_OTHERS_BY_START = {
    rb"\$FL[23]": "an SPSS file",
    rb"<stata_dta>|[q-s][\x01\x02]\x01\0": "a Stata file",
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": "a SAS file",
    rb"RD[AX][23]\n|X\n\0\0\0[\x02\x03]": "an R data file",
    rb"%PDF-": "a PDF file",
    rb"SQLite format 3": "an SQLite database",
    rb"ARROW1\0|FEA1\0": "a Feather file",
    rb"\x80[\x02-\x05]": "a pickle",
    rb"Obj\x01": "an Avro file",
    rb"ORC[\0-\x11]": "an ORC file",
    rb"MATLAB \d": "a MATLAB file",
    rb"\x93NUMPY": "a NumPy file",
    rb"\0\x01\0\0Standard (Jet|ACE)": "an Access database",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"\x89HDF": "an HDF5 file",
    rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": "an archive",
    _TEXT_START
    + rb'((\[\s*)?\{\s*("[^"]*"\s*:|\})|\[\s*[\["]|\[.*\]\s*\n\[.*\]\s)': "a JSON or JSON lines file",
    _TEXT_START + rb"(?i:<\?xml|<!doctype|<html|<table[ >])": "an HTML or XML file",
    rb"(?i:(%[^\n]*\n|\s)*@relation\s)": "an ARFF file",
}
_BINARY = rb"[^\n]*\0{8}"  # in no encoding does a first line hold so many zeros
_OTHER_SUFFIXES = ".xlsb .numbers .json .jsonl .ndjson .xml .html .docx .zip .feather .pkl .sav .dta .rds"


def find_format(path: Path) -> str:
    """The format: "parquet", "workbook" or "delimited". Any other is refused by its name."""
    if path.is_dir():
        return "parquet"
    if not path.is_file():
        raise FileNotFoundError(f"{path} is not a file" if path.exists() else f"there is no file {path}")
    check_limits(path, size=path.stat().st_size)
    head = first_bytes(path)
    if not head:
        raise ValueError(f"{path.name} is empty")
    suffix = path.suffix.lower()
    for start, name in _OTHERS_BY_START.items():
        if re.match(start, head):
            raise _not_read(path, name)
    if suffix in _OTHER_SUFFIXES.split():
        raise _not_read(path, f"a {suffix} file")
    for start, name in _READ_BY_START.items():
        if re.match(start, head):
            return name
    if re.match(_BINARY, head):
        raise _not_read(path, "a binary file")
    return _READ_BY_SUFFIX.get(suffix, "delimited")


def first_bytes(path: Path) -> bytes:
    with damage_reported(path, "a packed file"), unpacked(path) as file:
        return file.read(HEAD_BYTES)


def unpacked(path: Path) -> IO[bytes]:
    """The file's bytes, through gzip, bzip2 or xz if it is packed."""
    with path.open("rb") as file:
        head = file.read(10)
    opener = next((opener for start, opener in _PACKED.items() if re.match(start, head)), open)
    return opener(path, "rb")


def check_limits(path: Path, *, size: int = 0, cells: int = 0, columns: int = 0) -> None:
    amounts = {"bytes": (size, MAX_BYTES), "cells": (cells, MAX_CELLS), "columns": (columns, MAX_COLUMNS)}
    for what, (amount, limit) in amounts.items():
        if amount > limit:
            raise InputError(
                f"{path.name} holds {amount:,} {what} or more, and the limit is {limit:,}; "
                "use a part of it, or load it yourself with pandas or Dask"
            )


@contextmanager
def damage_reported(path: Path, form: str) -> Iterator[None]:
    """The libraries meet a damaged file with errors of a dozen classes."""
    try:
        yield
    except (InputError, PermissionError, MemoryError):
        raise
    except Exception as error:
        raise InputError(
            f"{path.name} is damaged, locked by a password, or not {form} ({error}); save the table again"
        ) from None


def _not_read(path: Path, name: str) -> ValueError:
    return ValueError(f"{path.name} is {name}, which is not read; save the table as CSV, xlsx or Parquet")
