"""A file's table as it is written, before any of its text is read as values."""

import os
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from .._notes import InputError, Note, Remedy
from .._table.options import suggest
from ._as_before import (
    bare,
    encoding_as_before,
    footer_as_before,
    has_own_header,
    header_as_before,
    separator_as_before,
)
from ._delimited import read_grid
from ._formats import find_format
from ._grid import Grid
from ._kinds import Clues
from ._layout import check_names, find_table
from ._parquet import read_parquet
from ._parse import Parsed, Rules, parse
from ._workbooks import read_sheet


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
        self,
        *,
        types: Mapping[str, Any] | None = None,
        missing: Any = None,
        decimal: str | None = None,
        dayfirst: bool | None = None,
        wanted: Collection[str] = (),
    ) -> Parsed:
        """The table of values. A hidden column is left out, unless it has a type or is `wanted`."""
        for name in types or {}:
            if name not in self.table:
                raise ValueError(f"types names {name!r}, which is not a column; {suggest(name, self.table)}")
        clues = Clues(decimal, dayfirst, self.opened.get("separator"))
        hidden = [name for name in self.hidden if name not in (types or {}) and name not in wanted]
        unread = dict.fromkeys(hidden, "ignore")
        parsed = parse(self.table, types={**(types or {}), **unread}, missing=missing, clues=clues)
        notes = [*self.notes, *(self._hidden_note(name) for name in hidden), *parsed.notes]
        rules = {
            name: rule | {"file": self.opened} for name, rule in parsed.rules.items() if name not in hidden
        }
        return Parsed(parsed.frame.drop(columns=hidden), rules, notes)

    def parse_by(self, rules: Rules, *, decimal: str | None = None, dayfirst: bool | None = None) -> Parsed:
        """The table with the columns of a saved model read by its rules, and under its names."""
        clues = Clues(decimal, dayfirst, self.opened.get("separator"), self.is_own_output)
        parsed = parse(self.table.rename(columns=self._respelt(rules)), rules=rules, clues=clues)
        return Parsed(parsed.frame, parsed.rules, [*self.notes, *parsed.notes])

    def _hidden_note(self, name: str) -> Note:
        is_numbers = pd.to_numeric(self.table[name], errors="coerce").count() > len(self.table) / 2
        remedy = Remedy("types", {name: "interval" if is_numbers else "nominal"}, "To use it")
        return Note(f"Column {name!r} is hidden in the workbook, so it was left out.", remedies=(remedy,))

    def _respelt(self, rules: Rules) -> dict[str, Any]:
        """The model's name for each column that differs from it only in capitals, spaces or underscores."""
        spellings = defaultdict(list)
        for name in self.table:
            spellings[bare(name)].append(name)
        # An earlier `segment` column makes way for the new one in our own output.
        if self.is_own_output and "segment_input" in self.table and "segment_input" not in rules:
            return {"segment": "segment_output", "segment_input": "segment"}
        found = {name: spellings[bare(name)] for name in rules}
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
        table = read_parquet(path)
        check_names(list(table))
        if table.empty:
            raise ValueError("the file has column names but no rows")
        return Cells(table, list(table))

    is_own_output = bool(like) and form == "delimited" and has_own_header(path, earlier)
    hidden: set[int] = set()
    if form == "workbook":
        found = read_sheet(path, sheet, earlier.get("sheet"))
        cells = found.grid
        hidden = found.hidden_columns
        notes = found.notes
        opened: dict[str, Any] = {"sheet": sheet}
    else:
        notes = []
        encoding = encoding or encoding_as_before(path, earlier, notes)
        separator = separator or separator_as_before(path, earlier, is_own_output)
        cells, separator = read_grid(path, separator, encoding, notes)
        opened = {"separator": separator, "encoding": encoding}

    grid = Grid.of(cells)
    opened |= {"header_row": header_row, "footer_rows": footer_rows}
    if header_row is None and like:
        header_row = header_as_before(grid, like, earlier, is_own_output)
    if footer_rows is None:
        footer_rows = footer_as_before(grid, earlier, is_own_output, notes)
    layout = find_table(grid, header_row, footer_rows, delimited=form == "delimited")
    return Cells(
        layout.table,
        layout.header,
        opened={option: value for option, value in opened.items() if value is not None},
        notes=notes + layout.notes,
        hidden=[name for name, j in zip(layout.table, layout.positions, strict=True) if j in hidden],
        is_own_output=is_own_output,
    )


def _check_options(separator: str | None, header_row: int | None, footer_rows: int | None) -> None:
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        text = f"the separator must be one character, not {separator!r}."
        raise InputError(text, remedies=(Remedy("separator", ";", "For a semicolon"),))
    for option, value in (("header_row", header_row), ("footer_rows", footer_rows)):
        if value is not None and (not isinstance(value, int) or value < 0):
            raise ValueError(f"{option} must be a whole number, 0 or more, not {value!r}")
