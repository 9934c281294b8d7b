"""Whether a file is an earlier output of ours, which a new run may replace.

Each kind is known by what it holds, and never by its path, so a folder may be moved or copied.
A test may raise on a file of another kind: `passes` takes that for a no.
"""

import csv
import hashlib
import json
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ._packaged import cache_folder

FileTest = Callable[[Path], bool]

DRAFT_PREFIX = ".clusterlib-draft-"
FIGURE_DPI = 200
FIGURE_MARK = {"Source": "clusterlib"}
# How a study's table names its data, in its last column.
SOURCES = {
    "bundled": "bundled tables",
    "uci": "UCI's originals",
    "own": "your own table",
    "simulated": "made-up tables",
}
_SHEETS = {"Segments", "Profiles", "Described", "Members", "Notes"}
_SIGNED = "written by clusterlib, checksum "
_HEAD = 1 << 16  # bytes, within which a page or a query shows what it is


def passes(test: FileTest, path: Path) -> bool:
    try:
        return test(path)
    except Exception:  # the user's file may be anything
        return False


def is_any_output(path: Path) -> bool:
    tests = (is_report, is_query, is_workbook, is_study_table, is_figure, is_model, is_executed_notebook)
    return any(passes(test, path) for test in tests)


def is_model(path: Path) -> bool:
    return _head(path).startswith(b"{") and {"format", "structure", "clustered"} <= _json(path).keys()


def is_report(path: Path) -> bool:
    return b'<p class="eyebrow">Segmentation report</p>' in _head(path) and not _is_edited(path)


def is_query(path: Path) -> bool:
    marks = (_SIGNED.encode(), b"_segment_cost_0")  # version 0.1 is known by its helper columns
    is_alike = _head(path).startswith(b"SELECT") and any(mark in path.read_bytes() for mark in marks)
    return is_alike and not _is_edited(path)


def is_workbook(path: Path) -> bool:
    """Once a spreadsheet has saved it, it may hold the user's own work, and is theirs."""
    if not zipfile.is_zipfile(path):
        return False
    from openpyxl import load_workbook

    with path.open("rb") as file:
        book = load_workbook(file, read_only=True)
        is_untouched = book.properties.creator == "openpyxl" and book.properties.lastModifiedBy is None
        return is_untouched and {"Segments", "Members", "Notes"} <= set(book.sheetnames) <= _SHEETS


def is_study_table(path: Path) -> bool:
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.reader(file)
        header = next(rows)
        if header[:4] == ["claim", "paper", "measured", "verdict"]:
            return True
        return header[-1] == "source" and all(row[-1].startswith(tuple(SOURCES.values())) for row in rows)


def is_figure(path: Path) -> bool:
    from PIL import Image

    with Image.open(path, formats=["PNG"]) as image:
        notes = image.info
    if FIGURE_MARK.items() <= notes.items():
        return True
    # Version 0.1 left no mark. Its figures came with tables, except those of notebook 20.
    is_alike = notes["Software"].startswith("Matplotlib") and round(notes["dpi"][0]) == FIGURE_DPI
    has_tables = any(passes(is_study_table, table) for table in path.parent.glob("*.csv"))
    return is_alike and (has_tables or path.name.startswith("refined_fig"))


def is_executed_notebook(path: Path) -> bool:
    """papermill records where it wrote, which for us is always a draft."""
    return (
        _head(path).startswith(b"{") and DRAFT_PREFIX in _json(path)["metadata"]["papermill"]["output_path"]
    )


def signed(text: str, comment: str) -> str:
    """The text with its checksum as a second line, in a comment such as "/* {} */". An edit then shows."""
    first_line, rest = text.split("\n", 1)
    return "\n".join([first_line, comment.format(_signature(text)), rest])


def _signature(text: str) -> str:
    words = " ".join(text.split())  # line ends differ between systems
    statement = words.removesuffix(";")  # which a query gets when it is saved
    return f"{_SIGNED}{zlib.crc32(statement.encode(errors='replace')):08x}"


def _is_edited(path: Path) -> bool:
    """Version 0.1 signed nothing, so its files cannot tell."""
    content = path.read_text("utf-8")
    if _SIGNED not in content:
        return False
    first_line, comment, rest = content.split("\n", 2)
    return comment.strip("/*<!-> ") != _signature(f"{first_line}\n{rest}")


def remember(path: Path) -> None:
    """Keep the checksum of a file that has no room for a mark, if the cache can be written."""
    with suppress(OSError, RuntimeError):  # the second where there is no home folder
        receipt = _receipt(path)
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.touch()


def is_remembered(path: Path) -> bool:
    return _receipt(path).exists()


def _receipt(path: Path) -> Path:
    with path.open("rb") as file:
        return cache_folder() / "written" / hashlib.file_digest(file, "sha256").hexdigest()


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD)


def _json(path: Path) -> dict:
    return json.loads(path.read_bytes())
