"""`read_table`: cells, then layout, then values."""

import json
import os
import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from .._notes import Note
from .._table.options import suggest
from ._convert import ATTRIBUTE, convert
from ._files import SEPARATORS, check_size, parquet_table, sheet_grid, text_grid
from ._layout import check_names, find_table
from ._parse import Parsed, as_notes

_OTHER_FORMS = ".xls .xlsb .ods .numbers .json .jsonl .xml .html .pdf .docx .zip .gz .bz2 .xz .feather .pkl"


@dataclass
class Cells:
    """A file's table as written, how the file was opened, and what was left out of it."""

    table: pd.DataFrame
    opened: dict[str, Any]
    notes: list[Note]

    @property
    def header(self) -> list[str]:
        """The name of each column of the table, as written."""
        return list(self.table)

    def parse(
        self,
        *,
        rules: Mapping[Any, Any] | None = None,
        types: Mapping[str, Any] | None = None,
        decimal: str | None = None,
        dayfirst: bool | None = None,
        missing: Any = None,
    ) -> Parsed:
        """The table of values, with the notes on its layout too."""
        frame, learnt, texts = convert(
            self.table.rename(columns=_respelt(self.table.columns, rules or {})),
            rules=rules,
            types=types,
            separator=self.opened.get("separator"),
            decimal=decimal,
            dayfirst=dayfirst,
        )
        learnt = {name: {**rule, "file": self.opened} for name, rule in learnt.items()}
        return Parsed(frame, learnt, [*self.notes, *as_notes(texts, frame)])

    def typed(
        self,
        *,
        types: Mapping[str, Any] | None = None,
        decimal: str | None = None,
        dayfirst: bool | None = None,
    ) -> tuple[pd.DataFrame, list[str]]:
        """The table of values, which carries its reading rules, and all the notes."""
        if unknown := [name for name in types or {} if name not in self.table]:
            raise ValueError(
                f"types names {unknown[0]!r}, which is not a column; {suggest(unknown[0], self.table)}"
            )
        frame, rules, notes = convert(
            self.table,
            types=types,
            separator=self.opened.get("separator"),
            decimal=decimal,
            dayfirst=dayfirst,
        )
        notes = [*map(str, self.notes), *notes]
        rules = {name: {**rule, "file": self.opened} for name, rule in rules.items()}
        frame.attrs[ATTRIBUTE] = json.dumps({"rules": rules, "notes": notes})
        return frame, notes


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    dayfirst: bool | None = None,
    header_row: int | None = None,
    footer_rows: int | None = None,
    types: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, xlsx or Parquet file, as people save them, into a typed table.

    Money, percentages (12% is 0.12), dates and true/false become values; postcodes and long ids stay text.
    Whatever is left out, such as a title, a total or a stray word among numbers, is named in a warning. Where
    the file reads two ways, as 01/02/2024 alone does, a ValueError names the option that settles it.

    Parameters
    ----------
    path : str or path
        Up to 2 GB, unpacked.
    sheet : str or int, optional
        A workbook's sheet, by name or by position from 0. By default, the only one with a table.
    separator : str, optional
        One character. By default a tab, semicolon, bar or comma, whichever fits.
    decimal : {".", ","}, optional
        The decimal mark. By default, what the file's numbers show.
    encoding : str, optional
        By default UTF-8, with or without a byte-order mark.
    dayfirst : bool, optional
        Whether 01/02/2024 is in February. By default, what the file's dates show.
    header_row : int, optional
        The line with the column names, from 1; 0 if there is none. By default, the first below any titles.
    footer_rows : int, optional
        How many rows at the end to leave out. By default, those that are totals or remarks.
    types : dict, optional
        Attribute types by column. "nominal" and "ignore" keep text as text; "interval" and "ratio" insist on
        numbers or dates.

    Examples
    --------
    >>> file = getfixture("tmp_path") / "customers.csv"
    >>> _ = file.write_text("zip;spend;since\\n01234;1.234,50 EUR;31.01.2024\\n", encoding="utf-8")
    >>> read_table(file)
         zip   spend      since
    0  01234  1234.5 2024-01-31
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}")
    if dayfirst not in (None, True, False):
        raise ValueError(f"dayfirst must be True or False, not {dayfirst!r}")
    cells = read_cells(
        path,
        sheet=sheet,
        separator=separator,
        encoding=encoding,
        header_row=header_row,
        footer_rows=footer_rows,
    )
    frame, notes = cells.typed(types=types, decimal=decimal, dayfirst=dayfirst)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return frame


def read_cells(
    path: str | os.PathLike[str],
    *,
    sheet: str | int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    footer_rows: int | None = None,
    like: Mapping[str, Any] | None = None,
) -> Cells:
    """A file's table as written. `like` is how an earlier file was opened, for what this one cannot show."""
    path, like = Path(path).expanduser(), like or {}
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise ValueError(f"the separator must be one character, as in separator=';', not {separator!r}")
    for option, value in (("header_row", header_row), ("footer_rows", footer_rows)):
        if value is not None and (not isinstance(value, int) or value < 0):
            raise ValueError(f"{option} must be a whole number, 0 or more, not {value!r}")
    if not path.is_file():
        raise FileNotFoundError(f"{path} is not a file" if path.exists() else f"there is no file {path}")
    if not (size := path.stat().st_size):
        raise ValueError(f"{path.name} is empty")
    check_size(path, size=size)
    with path.open("rb") as file:
        mark, suffix = file.read(4), path.suffix.lower()

    if mark == b"PAR1" or suffix in (".parquet", ".pq"):
        table = parquet_table(path)
        check_names(list(table))
        if table.empty:
            raise ValueError("the file has column names but no rows")
        return Cells(table, {}, [])
    if suffix in _OTHER_FORMS.split():
        raise ValueError(f"{path.name}: {suffix} files are not read; save the table as CSV, xlsx or Parquet")
    if header_row is None:
        header_row = like.get("header_row")
    notes, opened = [], {"header_row": 0 if header_row == 0 else None}
    if mark == b"PK\x03\x04" or suffix in (".xlsx", ".xlsm"):
        grid = sheet_grid(path, sheet, like.get("sheet"))
        given: dict[str, Any] = {"sheet": sheet}
    else:
        if encoding is None and (encoding := like.get("encoding")):
            notes.append(f"The file is read with encoding={encoding!r}, as the model's own table was.")
        if separator is None and like.get("separator") not in SEPARATORS:
            separator = like.get("separator")
        grid, separator = text_grid(path, separator, encoding)
        given = {"separator": separator, "encoding": encoding}
    table, layout_notes = find_table(grid, header_row, footer_rows, delimited="separator" in given)
    if "sheet" in given and (empty := [name for name, column in table.items() if column.isna().all()]):
        notes.append(
            f"Column {empty[0]!r} is empty. If it holds formulas, save the workbook from a spreadsheet."
        )
    return Cells(
        table,
        {key: value for key, value in (opened | given).items() if value is not None},
        [Note(text) for text in notes + layout_notes],
    )


def how_opened(rules: Mapping[Any, Any]) -> dict[str, Any] | None:
    """How the file was opened that these rules were learnt from, for `read_cells(like=)`."""
    return next((rule["file"] for rule in rules.values() if "file" in rule), None)


def _respelt(names: Collection[str], wanted: Collection[Any]) -> dict[str, Any]:
    """The model's name for each column that differs from it only in capitals, spaces or underscores."""
    spellings = defaultdict(list)
    for name in names:
        spellings[re.sub("[ _]", "", name.casefold())].append(name)
    found = {name: spellings[re.sub("[ _]", "", str(name).casefold())] for name in wanted}
    return {own[0]: name for name, own in found.items() if len(own) == 1 and own[0] not in wanted}
