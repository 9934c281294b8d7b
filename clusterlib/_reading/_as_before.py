"""A new file for a saved model is opened as the model's own table was. `earlier` are that table's options."""

import codecs
import re
import unicodedata
from pathlib import Path
from typing import Any

from .._notes import Note, Remedy
from ._delimited import SEPARATORS
from ._footer import count_footer
from ._formats import first_bytes
from ._grid import HEAD_ROWS, Grid
from ._parse import Rules

_OWN_HEADER = re.compile(rb'[,\t]"?segment("?[,\t]"?segment_name"?[,\t]"?segment_confidence)?"?\n')


def has_own_header(path: Path, earlier: dict[str, Any]) -> bool:
    """Whether we wrote this file. After another encoding, ours starts with a byte-order mark."""
    head = first_bytes(path)
    return bool(_OWN_HEADER.search(head)) and (head.startswith(codecs.BOM_UTF8) or "encoding" not in earlier)


def encoding_as_before(path: Path, earlier: dict[str, Any], notes: list[Note]) -> str | None:
    if "encoding" not in earlier or first_bytes(path).startswith(codecs.BOM_UTF8):
        return None
    text = f"The file was read as {earlier['encoding']} text, as the model's own table was."
    notes.append(Note(text, remedies=(Remedy("encoding", "utf-8"),)))
    return earlier["encoding"]


def separator_as_before(path: Path, earlier: dict[str, Any], is_own_output: bool) -> str | None:
    """A usual separator is found anew, since it changes with whoever saves the file."""
    if is_own_output:
        return "\t" if path.suffix.lower() == ".tsv" else ","
    separator = earlier.get("separator")
    return None if separator in SEPARATORS else separator


def header_as_before(grid: Grid, rules: Rules, earlier: dict[str, Any], is_own_output: bool) -> int | None:
    """Where the model's own header had to be named, the line that has its names."""
    if "header_row" not in earlier and not is_own_output:
        return None
    names = {bare(name) for name in rules}
    for row, texts in enumerate(grid[:HEAD_ROWS].texts()):
        if 2 * len(names & set(map(bare, texts))) > len(names):
            return grid.line(row)
    return 0 if earlier.get("header_row") == 0 else None


def footer_as_before(
    grid: Grid, earlier: dict[str, Any], is_own_output: bool, notes: list[Note]
) -> int | None:
    """Rows that were kept are kept again. None is ever dropped unseen, since this file may end otherwise."""
    before = earlier.get("footer_rows")
    if is_own_output and grid.filled[-1, -1]:  # a total that was added since has no segment
        return 0
    if before is None:
        return None
    found = count_footer(grid)
    if before == 0 and found:
        text = "The last rows look like totals or remarks, but were kept, as in the model's own table."
        notes.append(Note(text, remedies=(Remedy("footer_rows", found, "To leave them out"),)))
    if before > found:
        text = f"The model's own table ended in {before:,} rows that were left out."
        notes.append(Note(text, remedies=(Remedy("footer_rows", before, "To do the same here"),)))
    return 0 if before == 0 else None


def bare(name: Any) -> str:
    """A name without its capitals, spaces and underscores."""
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFC", str(name)).casefold())
