"""A file's table as it is written, before any of its text is read as values.

A new file for a saved model is opened as the model's own table was. `earlier` are that table's options.
"""

import codecs
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from .._notes import InputError, Note, Remedy
from .._table.frames import as_frame
from .._table.schema import by_column
from ._column import Clues
from ._delimited import SEPARATORS, read_grid
from ._formats import HEAD_BYTES, find_format, unpacked
from ._grid import HEAD_ROWS, Grid
from ._layout import find_table
from ._parquet import read_parquet
from ._parse import Parsed, Rules, parse
from ._workbooks import read_sheet

_OWN_HEADER = re.compile(rb'([,\t])"?segment("?[,\t]"?segment_name"?[,\t]"?segment_confidence)?"?\n')


@dataclass
class Cells:
    """A file's table as written, how the file was opened, and what was left out of it."""

    table: pd.DataFrame
    header: list[str]  # the names as written
    opened: dict[str, Any] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)  # a workbook's hidden columns
    is_own_output: bool = False

    def parse(
        self, *, types: Any = None, missing: Any = None, wanted: Collection[str] = (), **written: Any
    ) -> Parsed:
        """The table of values. A hidden column is left out, unless it has a type or is `wanted`."""
        types = by_column("types", types, list(self.table))
        hidden = [name for name in self.hidden if name not in types and name not in wanted]
        clues = self._clues(list(self.table), **written)
        types |= dict.fromkeys(hidden, "ignore")
        parsed = parse(self.table, types=types, missing=missing, clues=clues)
        notes = [*self.notes, *map(self._hidden_note, hidden), *parsed.notes]
        rules = {
            name: parsed.rules[name] | {"file": self.opened} for name in self.table if name not in hidden
        }
        return Parsed(parsed.frame.drop(columns=hidden), rules, notes)

    def parse_by(self, rules: Rules, **written: Any) -> Parsed:
        """The table with the columns of a saved model read by its rules, and under its names."""
        clues = self._clues([*rules, *self.table], **written)
        parsed = parse(self.table.rename(columns=self._respelt(rules)), rules=rules, clues=clues)
        return Parsed(parsed.frame, parsed.rules, [*self.notes, *parsed.notes])

    def _clues(
        self, names: list[Any], decimal: Any = None, dayfirst: Any = None, formats: Any = None
    ) -> Clues:
        """From the options that say how values are written."""
        if decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ',', not {decimal!r}")
        if dayfirst not in (None, True, False):
            raise ValueError(f"dayfirst must be True or False, not {dayfirst!r}")
        formats = by_column("formats", formats, names)
        return Clues(decimal, dayfirst, formats, self.opened.get("separator"), self.is_own_output)

    def _hidden_note(self, name: str) -> Note:
        is_numbers = pd.to_numeric(self.table[name], errors="coerce").count() > len(self.table) / 2
        remedy = Remedy("types", {name: "interval" if is_numbers else "nominal"}, "To use it")
        return Note(f"Column {name!r} is hidden in the workbook, so it was left out.", remedies=(remedy,))

    def _respelt(self, rules: Rules) -> dict[str, Any]:
        """The model's name for each column that differs from it only in capitals, spaces or underscores."""
        spellings = defaultdict(list)
        for name in self.table:
            spellings[bare_name(name)].append(name)
        # An earlier `segment` column makes way for the new one in our own output.
        if self.is_own_output and "segment_input" in self.table and "segment_input" not in rules:
            return {"segment": "segment_output", "segment_input": "segment"}
        found = {name: spellings[bare_name(name)] for name in rules}
        return {own[0]: name for name, own in found.items() if len(own) == 1 and own[0] not in rules}


def read_cells(
    path: str | os.PathLike[str],
    *,
    sheet: str | int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    footer_rows: int | None = None,
    like: Rules | None = None,
) -> Cells:
    """A file's table as written. `like` are a model's rules, which tell what this file cannot show."""
    path = Path(path).expanduser()
    _check_options(separator, header_row, footer_rows)
    earlier: dict[str, Any] = next((rule["file"] for rule in (like or {}).values() if "file" in rule), {})
    form = find_format(path)
    if form == "parquet":
        table = as_frame(read_parquet(path))
        return Cells(table, list(table))

    hidden: set[int] = set()
    own_separator = None
    if form == "workbook":
        cells, hidden, notes = read_sheet(path, sheet, earlier.get("sheet"))
        opened: dict[str, Any] = {"sheet": sheet}
    else:
        own_separator, own_encoding = _as_before(path, earlier) if like else (None, None)
        # A usual separator changes with whoever saves the file.
        unusual = None if earlier.get("separator") in SEPARATORS else earlier.get("separator")
        cells, separator, notes = read_grid(
            path, separator or own_separator or unusual, encoding or own_encoding
        )
        opened = {"separator": separator, "encoding": encoding or own_encoding}
        if own_encoding and not encoding:
            text = f"The file was read as {own_encoding} text, as the model's own table was."
            notes.append(Note(text, remedies=(Remedy("encoding", "utf-8"),)))

    grid = Grid.of(cells)
    opened |= {"header_row": header_row, "footer_rows": footer_rows}
    if header_row is None and like and ("header_row" in earlier or own_separator):
        header_row = _header_as_before(grid, like, earlier)
    is_all_labelled = own_separator and grid.filled[:, -1].all()  # a total that was added has no segment
    if footer_rows is None and (is_all_labelled or earlier.get("footer_rows") == 0):
        footer_rows = 0
    # Only a row that looks like a footer is ever dropped, since this file may end otherwise.
    drop_if_unsure = "footer_rows" in earlier if like else None
    layout = find_table(
        grid, header_row, footer_rows, delimited=form == "delimited", drop_if_unsure=drop_if_unsure
    )
    has_footer = any(remedy.option == "footer_rows" for note in layout.notes for remedy in note.remedies)
    if footer_rows is None and "footer_rows" in earlier and not has_footer:
        text = f"The model's own table ended in {earlier['footer_rows']:,} rows that were left out."
        notes.append(Note(text, remedies=(Remedy("footer_rows", earlier["footer_rows"], "To do the same"),)))
    return Cells(
        layout.table,
        layout.header,
        opened={option: value for option, value in opened.items() if value is not None},
        notes=notes + layout.notes,
        hidden=[name for name, j in zip(layout.table, layout.positions, strict=True) if j in hidden],
        is_own_output=own_separator is not None,
    )


def _check_options(separator: str | None, header_row: int | None, footer_rows: int | None) -> None:
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        text = f"the separator must be one character, not {separator!r}."
        raise InputError(text, remedies=(Remedy("separator", ";", "For a semicolon"),))
    for option, value in (("header_row", header_row), ("footer_rows", footer_rows)):
        if value is not None and (not isinstance(value, int) or value < 0):
            raise ValueError(f"{option} must be a whole number, 0 or more, not {value!r}")


def _as_before(path: Path, earlier: dict[str, Any]) -> tuple[str | None, str | None]:
    """The separator, if the header ends as ours do; and the model's encoding, unless the file names UTF-8."""
    with unpacked(path) as file:
        head = file.read(HEAD_BYTES)
    if "encoding" in earlier and not head.startswith(codecs.BOM_UTF8):  # ours then have that mark
        return None, earlier["encoding"]
    found = _OWN_HEADER.search(head)
    return found[1].decode() if found else None, None


def _header_as_before(grid: Grid, rules: Rules, earlier: dict[str, Any]) -> int | None:
    """Where the model's own header had to be named, the line that has its names."""
    names = {bare_name(name) for name in rules}
    for row, texts in enumerate(grid[:HEAD_ROWS].texts()):
        if 2 * len(names & set(map(bare_name, texts))) > len(names):
            return grid.line(row)
    return 0 if earlier.get("header_row") == 0 else None


def bare_name(name: Any) -> str:
    """A name without its capitals, spaces and underscores."""
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFC", str(name)).casefold())
