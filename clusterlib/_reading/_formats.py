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
_TEXT_START = rb"(\xef\xbb\xbf)?\s*"
_JSON = rb'(\[\s*)?\{\s*("[^"]*"\s*:|\})|\[\s*[\["]|\[.*\]\s*\n\[.*\]\s'
# Each format, by how its files start or else by their suffix.
_FORMATS = {
    "an SPSS file": (rb"\$FL[23]", ".sav .zsav .por"),
    "a Stata file": (rb"<stata_dta>|[q-s][\x01\x02]\x01\0", ".dta"),
    "a SAS file": (rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}", ".sas7bdat .xpt"),
    "an R data file": (rb"RD[AX][23]\n|X\n\0\0\0[\x02\x03]", ".rds .rda .rdata"),
    "a PDF file": (rb"%PDF-", ".pdf"),
    "an SQLite database": (rb"SQLite format 3", ".sqlite"),
    "a JSON or JSON lines file": (_TEXT_START + b"(" + _JSON + b")", ".json .jsonl .ndjson"),
    "an HTML or XML file": (_TEXT_START + rb"(?i:<\?xml|<!doctype|<html|<table[ >])", ".html .xml"),
    "an ARFF file": (rb"(?i:(%[^\n]*\n|\s)*@relation\s)", ".arff"),
    "parquet": (rb"PAR1", ".parquet .pq"),
    "workbook": (rb"PK\x03\x04|\xd0\xcf\x11\xe0", ".xlsx .xlsm .xls .ods"),
    "a binary file": (rb"[^\n]*\0{8}", ""),  # in no encoding does a first line hold so many zeros
}
_OTHER_SUFFIXES = (
    ".xlsb .numbers .docx .zip .7z .rar .zst .feather .arrow .avro .orc .pkl .npy .mat .h5 .png .jpg"
)


def find_format(path: Path) -> str:
    """The format: "parquet", "workbook" or "delimited". Any other is refused by its name."""
    if path.is_dir():
        return "parquet"
    if not path.is_file():
        raise FileNotFoundError(f"{path} is not a file" if path.exists() else f"there is no file {path}")
    with damage_reported(path, "a packed file"), unpacked(path) as file:
        head = file.read(HEAD_BYTES)
        file.seek(MAX_BYTES)  # unpacks no further than the limit
        check_limits(path, size=MAX_BYTES + len(file.read(1)))
    if not head:
        raise ValueError(f"{path.name} is empty")
    suffix = path.suffix.lower()
    found = [f"a {suffix} file"] if suffix in _OTHER_SUFFIXES.split() else []
    found += [name for name, (start, _) in _FORMATS.items() if re.match(start, head)]
    found += [name for name, (_, suffixes) in _FORMATS.items() if suffix in suffixes.split()]
    if found and found[0] not in ("parquet", "workbook"):
        raise ValueError(
            f"{path.name} is {found[0]}, which is not read; save the table as CSV, xlsx or Parquet"
        )
    return found[0] if found else "delimited"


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
