"""A workbook's sheet to a grid of cells, each with the type that it is stored as. calamine reads them."""

import io
import warnings
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from .._notes import InputError, Note, Remedy
from ._formats import check_limits, damage_reported
from ._sheet_xml import SheetFacts, ods_facts, xlsx_facts

PEEKED_ROWS = 50  # of each sheet, to see whether it holds a table
# calamine lays out the whole rectangle of a sheet, which one stray cell can make larger than any memory.
SMALL_AREA = 10**6
SPARSEST = 20  # cells of that rectangle for each one that is stored


class Sheet(NamedTuple):
    grid: pd.DataFrame  # by row number, with a column for each position
    hidden_columns: set[int]
    notes: list[Note]


def read_sheet(path: Path, wanted: str | int | None, usual: str | int | None) -> Sheet:
    """The `wanted` sheet; or else the `usual` one, if it exists; or else the only one with a table."""
    with damage_reported(path, "a workbook"):
        content = path.read_bytes()
        archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
        if archive:
            check_limits(path, size=sum(member.file_size for member in archive.infolist()))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        titles = [sheet.name for sheet in sheets]
        by_key: dict[Any, str] = dict(enumerate(titles)) | {title: title for title in titles}
        if wanted is not None and wanted not in by_key:
            raise InputError(f"{path.name} has no sheet {wanted!r}, only {', '.join(map(repr, titles))}")
        chosen = by_key.get(usual if wanted is None else wanted)
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        candidates = [chosen] if chosen else visible or titles
        return _only_table(path, {title: _load(path, book, archive, title) for title in candidates})


def _only_table(path: Path, sheets: dict[str, Sheet]) -> Sheet:
    """A cover page has at most one cell on a line, or a label such as "Author:" before a second."""
    sizes = {}
    for title, sheet in sheets.items():
        widths = sheet.grid.notna().sum(axis="columns")
        has_label = sheet.grid.head(PEEKED_ROWS).map(lambda cell: str(cell).endswith(":")).any(axis="columns")
        is_row = (widths > 1) & ~((widths == 2) & has_label.reindex(widths.index, fill_value=False))
        sizes[title] = widths[is_row].sum() if is_row.sum() > 1 else 0
    tables = [title for title in sheets if sizes[title]]
    tables = tables or [title for title in sheets if sheets[title].grid.notna().any(axis=None)]
    if len(tables) > 1:
        text = f"{path.name} has tables on the sheets {', '.join(map(repr, tables))}."
        largest = max(tables, key=lambda title: (sizes[title], sheets[title].grid.size))
        raise InputError(text, remedies=(Remedy("sheet", largest, "For the largest"),))
    return sheets[tables[0]] if tables else next(iter(sheets.values()))


def _load(path: Path, book: CalamineWorkbook, archive: zipfile.ZipFile | None, title: str) -> Sheet:
    if archive is None:
        text = "Any hidden rows and columns of an xls file are read too. To have them named, save it as xlsx."
        return Sheet(_dense_grid(path, book, title), set(), [Note(text)])

    facts = ods_facts(archive, title) if "content.xml" in archive.namelist() else xlsx_facts(archive, title)
    check_limits(path, size=facts.text_size, cells=facts.n_cells)
    is_sparse = facts.area > max(SMALL_AREA, SPARSEST * facts.n_cells)
    grid = _sparse_grid(path, title) if is_sparse else _dense_grid(path, book, title)
    if facts.texts:
        grid = _with_texts(grid, facts)
    return Sheet(grid, facts.hidden_columns, _notes(grid, facts))


def _dense_grid(path: Path, book: CalamineWorkbook, title: str) -> pd.DataFrame:
    sheet = book.get_sheet_by_name(title)
    check_limits(path, cells=sheet.height * sheet.width, columns=sheet.width)
    cells = np.array(sheet.to_python(), dtype=object).reshape(sheet.height, sheet.width)
    cells[cells == ""] = None
    top, left = sheet.start or (0, 0)
    rows = range(top + 1, top + 1 + sheet.height)
    return pd.DataFrame(cells, rows, range(left, left + sheet.width), dtype=object, copy=False)


def _sparse_grid(path: Path, title: str) -> pd.DataFrame:
    """Only the rows and columns that hold a cell."""
    import openpyxl

    rows: dict[int, dict[int, Any]] = {}
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which are not read
        sheet = openpyxl.load_workbook(file, read_only=True, data_only=True)[title]
        sheet.reset_dimensions()
        for number, values in enumerate(sheet.iter_rows(values_only=True), start=1):
            cells = {position: value for position, value in enumerate(values) if value is not None}
            if cells or rows.get(number - 1):  # one empty row stands for a run of them
                rows[number] = cells
    columns = sorted({position for cells in rows.values() for position in cells})
    check_limits(path, cells=len(rows) * len(columns))
    listed = [[cells.get(position) for position in columns] for cells in rows.values()]
    return pd.DataFrame(listed, list(rows), columns, dtype=object)


def _with_texts(grid: pd.DataFrame, facts: SheetFacts) -> pd.DataFrame:
    rows, columns = zip(*facts.texts, strict=True)
    grid = grid.reindex(index=grid.index.union(set(rows)), columns=grid.columns.union(set(columns)))
    cells = grid.to_numpy(dtype=object, na_value=None, copy=True)
    cells[grid.index.get_indexer(rows), grid.columns.get_indexer(columns)] = list(facts.texts.values())
    return pd.DataFrame(cells, grid.index, grid.columns, dtype=object)


def _notes(grid: pd.DataFrame, facts: SheetFacts) -> list[Note]:
    texts = []
    hidden = grid.loc[grid.index.intersection(facts.hidden_rows)].dropna(how="all").index
    if len(hidden):
        texts.append(
            f"The sheet has hidden or filtered rows ({len(hidden):,} in all, first row {hidden[0]}), "
            "which were read like the others. To leave them out, delete them."
        )
    if facts.unsaved_formulas:
        texts.append(
            f"The sheet has formulas without a saved value ({len(facts.unsaved_formulas):,} in all, first in "
            f"cell {facts.unsaved_formulas[0]}), which were counted as missing. "
            "To give them values, open the workbook in a spreadsheet and save it."
        )
    return [Note(text) for text in texts]
