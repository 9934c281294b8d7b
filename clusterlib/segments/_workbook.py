"""A segmentation as a workbook. Every text is stored as text, so that no spreadsheet runs it."""

import datetime as dt
from collections.abc import Iterable
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from .._notes import InputError, Spelling, in_python
from .._reading import cell_text, spare_name
from ._encode import Labelled
from ._result import Result
from ._validate import stability_in_words

MAX_ROWS = 1_048_575  # Excel's, below the header
MAX_COLUMNS = 16_382  # Excel's, beside the segment and its name
MAX_TEXT = 32_767  # characters in a cell
EXACT_NUMBERS = 1e15  # a spreadsheet rounds longer ones
FIRST_YEAR = 1900  # of a spreadsheet's dates
WIDTHS = (12, 60)  # of a column, in characters
MEASURED_ROWS = 100

PERCENT = "0.0%"
DECIMALS = "#,##0.00"


def check_workbook_size(frame: pd.DataFrame) -> None:
    if len(frame) > MAX_ROWS or frame.shape[1] > MAX_COLUMNS:
        raise InputError(
            f"{len(frame):,} rows by {frame.shape[1]:,} columns are past a workbook's limit of "
            f"{MAX_ROWS:,} by {MAX_COLUMNS:,}; export a part of the table"
        )


def write_workbook(result: Result, rows: Labelled, path: Path, spell: Spelling = in_python) -> None:
    check_workbook_size(rows.frame)
    book = Workbook(write_only=True)
    _add(book, "Segments", _segments(result, rows), {"share": PERCENT, "stability": DECIMALS})
    _add_profiles(book, result, rows)
    if len(result.described):
        described = result.described.copy()
        described.insert(3, "name", result.names[described["segment"]].to_numpy())
        _add(
            book,
            "Described",
            described,
            dict.fromkeys(["value", "low", "high", "overall"], "#,##0.000") | {"share": PERCENT},
        )

    added = {"segment": rows.labels, "segment_name": result.names[rows.labels].to_numpy()}
    members = rows.frame.rename(columns={name: spare_name(name, rows.frame.columns) for name in added})
    if any(name is not None for name in members.index.names):
        members = members.reset_index(allow_duplicates=True)
    _add(book, "Members", members.assign(**added), {})
    _add(book, "Notes", pd.DataFrame({"note": [note.render(spell) for note in result.remarks]}), {})
    book.save(path)


def _segments(result: Result, rows: Labelled) -> pd.DataFrame:
    k = result.n_clusters
    sizes = rows.sizes(k)
    table = pd.DataFrame(
        {"segment": range(k), "name": result.names, "rows": np.bincount(rows.labels, minlength=k)}
    )
    if rows.row_weights is not None:
        table["weight"] = sizes
    table["share"] = sizes / sizes.sum()
    table["stability"] = result.stability
    table["reliability"] = result.stability.map(stability_in_words)
    table["traits"] = result.traits.groupby("segment")["text"].agg("\n".join)
    return table


def _add_profiles(book: Workbook, result: Result, rows: Labelled) -> None:
    """A row for each number's mean and for each level's share, beside that of the whole table."""
    groups = [np.ones(len(rows.labels), bool), *(rows.labels == segment for segment in result.names.index)]
    fields = {field.name: field for field in [*rows.clustered, *rows.described]}
    sheet = _sheet(
        book, "Profiles", ["column", "figure", "all rows", *result.names], [40, 28, *[22] * len(groups)]
    )
    for name in [*result.importance.index, *(field.name for field in rows.described)]:
        field = fields[name]
        values = rows.table[name]
        numbers = field.numbers(values)
        figures = {}
        if field.has_levels:
            figures = {f"share: {level}": numbers == code for code, level in enumerate(values.cat.categories)}
        elif not np.isnan(numbers).all():
            figures["mean"] = numbers
        if values.isna().any():
            figures["share missing"] = values.isna().to_numpy()
        for figure, of_rows in figures.items():
            means: Any = [_mean(of_rows[group], rows.weights[group]) for group in groups]
            style = DECIMALS if figure == "mean" and field.symbol != "%" else PERCENT
            if figure == "mean" and field.column.clock:
                means = [None if np.isnan(mean) else field.show(mean) for mean in means]
            sheet.append(
                [_cell(sheet, name), _cell(sheet, figure), *(_cell(sheet, mean, style) for mean in means)]
            )


def _mean(values: np.ndarray, weights: np.ndarray) -> float:
    known = ~np.isnan(values)
    return float(np.average(values[known], weights=weights[known])) if weights[known].any() else np.nan


def _add(book: Workbook, title: str, table: pd.DataFrame, styles: dict[str, str]) -> None:
    lengths = [
        max(len(str(cell)) for cell in [name, *column.head(MEASURED_ROWS)]) for name, column in table.items()
    ]
    sheet = _sheet(book, title, table.columns, np.clip(np.add(lengths, 2), *WIDTHS).tolist())
    sheet.auto_filter.ref = f"A1:{get_column_letter(table.shape[1])}{len(table) + 1}"
    by_column = [styles.get(name) for name in table.columns]
    wraps = title != "Members"
    for values in table.itertuples(index=False, name=None):
        sheet.append(
            [_cell(sheet, value, style, wraps) for value, style in zip(values, by_column, strict=True)]
        )


def _sheet(book: Workbook, title: str, header: Iterable[Any], widths: list[int]) -> Any:
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"
    for position, width in enumerate(widths, start=1):
        sheet.column_dimensions[get_column_letter(position)].width = width
    cells = [_cell(sheet, str(name), wraps=True) for name in header]
    for cell in cells:
        cell.font = Font(bold=True)
    sheet.append(cells)
    return sheet


def _cell(sheet: Any, value: Any, style: str | None = None, wraps: bool = False) -> Any:
    value = _storable(value)
    if not isinstance(value, str) and (style is None or value is None):
        return value
    cell = WriteOnlyCell(sheet, value)
    if isinstance(value, str):
        cell.data_type = "s"  # or what starts with = would be a formula, and #N/A an error
    else:
        cell.number_format = style
    if wraps:
        cell.alignment = Alignment(wrap_text=True, vertical="top")
    return cell


def _storable(value: Any) -> Any:
    """The value, or its text where a spreadsheet would change it."""
    value = value.item() if isinstance(value, np.generic) else value
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return None
    if isinstance(value, Real) and abs(float(value)) < EXACT_NUMBERS:
        return value
    if isinstance(value, dt.date) and value.year >= FIRST_YEAR and not getattr(value, "tzinfo", None):
        return value
    text = ILLEGAL_CHARACTERS_RE.sub("\N{REPLACEMENT CHARACTER}", cell_text(value))
    if len(text) > MAX_TEXT:
        raise InputError(
            f"a cell that starts {text[:20]!r} is past a workbook's limit of {MAX_TEXT:,} characters"
        )
    return text
