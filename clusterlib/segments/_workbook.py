"""A segmentation as a workbook. Every text is stored as text, so that no spreadsheet runs it."""

import datetime as dt
import re
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from .._notes import InputError, Spelling, in_python
from .._reading import cell_text, spare_name
from ._encode import Labelled
from ._explain import Explanation
from ._fields import OTHER
from ._profiles import ColumnProfile
from ._result import Result
from ._validate import stability_in_words

MAX_ROWS = 1_048_575  # Excel's, below the header
MAX_COLUMNS = 16_382  # Excel's, beside the segment and its name
MAX_TEXT = 32_767  # characters in a cell
EXACT_NUMBERS = 1e15  # a spreadsheet rounds longer ones
FIRST_YEAR = 1900  # of a spreadsheet's dates
WIDTHS = (12, 60)  # of a column, in characters
MEASURED_ROWS = 100

NO_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # a workbook reads _x0020_ as a space

PERCENT = "0.0%"
DECIMALS = "#,##0.00"
STYLES = {"share": PERCENT, "share at fit": PERCENT, "stability": DECIMALS}  # by a summary's heading
STYLES |= dict.fromkeys(["value", "low", "high", "overall"], "#,##0.000")


def write_workbook(
    result: Result, rows: Labelled, now: Explanation, path: Path, spell: Spelling = in_python
) -> None:
    """`now` has the figures of these rows. `spell` writes the way to overrule a note."""
    n_rows, n_columns = rows.frame.shape
    if n_rows > MAX_ROWS or n_columns > MAX_COLUMNS:
        raise InputError(
            f"{n_rows:,} rows by {n_columns:,} columns are past a workbook's limit of "
            f"{MAX_ROWS:,} by {MAX_COLUMNS:,}; export a part of the table"
        )
    book = Workbook(write_only=True)
    _add(book, "Segments", _segments(result, rows, now))
    _add(book, "Profiles", *_profiles(result, rows, now))
    if len(now.described):
        described = now.described.copy()
        described.insert(3, "name", result.names[described["segment"]].to_numpy())
        _add(book, "Described", described)

    added = {"segment": rows.labels, "segment_name": result.names[rows.labels].to_numpy()}
    members = rows.frame.rename(columns={name: spare_name(name, rows.frame.columns) for name in added})
    if any(name is not None for name in members.index.names):
        members = members.reset_index(allow_duplicates=True)
    _add(book, "Members", members.assign(**added))
    notes = [note.without_examples().render(spell) for note in result.remarks]
    _add(book, "Notes", pd.DataFrame({"note": notes}))
    book.save(path)


def _segments(result: Result, rows: Labelled, now: Explanation) -> pd.DataFrame:
    k = result.n_clusters
    sizes = rows.sizes(k)
    table = pd.DataFrame(
        {"segment": range(k), "name": result.names, "rows": np.bincount(rows.labels, minlength=k)}
    )
    if rows.row_weights is not None:
        table["weight"] = sizes
    table["share"] = sizes / sizes.sum()
    if not result.is_fitted_on(rows):
        table["share at fit"] = result.sizes / result.sizes.sum()
    table["stability"] = result.stability
    table["reliability"] = result.stability.map(stability_in_words)
    table["traits"] = now.traits.groupby("segment")["text"].agg("\n".join)
    return table


def _profiles(result: Result, rows: Labelled, now: Explanation) -> tuple[pd.DataFrame, list[str]]:
    """A row for each number's mean and for each level's share, beside that of all rows; and its style."""
    fields = {field.name: field for field in rows.clustered}
    lines = []
    styles = []
    for field in [*(fields[name] for name in now.importance.index), *rows.described]:
        profile = ColumnProfile(field, rows, result.n_clusters)
        figures: dict[str, Any] = {}
        if field.has_levels:
            for code, level in [*profile.levels.items(), (len(field.levels), OTHER)]:
                if level != OTHER or (profile.numbers == code).any():
                    figures[f"share: {level}"] = profile.share_of(profile.numbers == code)
        elif field.clock:
            figures["mean"] = [None if np.isnan(mean) else field.show(mean) for mean in profile.means]
        else:
            figures["mean"] = profile.means
        if not profile.is_known.all():
            figures["share missing"] = profile.share_of(~profile.is_known)
        for figure, (*own, overall) in figures.items():
            lines.append((str(field.name), figure, overall, *own))
            styles.append(DECIMALS if figure == "mean" and field.symbol != "%" else PERCENT)
    return pd.DataFrame(lines, columns=["column", "figure", "all rows", *result.names], dtype=object), styles


def _add(book: Workbook, title: str, table: pd.DataFrame, by_row: list[str] | None = None) -> None:
    """A sheet. Its numbers are styled by row or else by heading, but the user's own are left as they are."""
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(table.shape[1])}{len(table) + 1}"
    for position, (name, column) in enumerate(table.items(), start=1):
        length = max(len(str(cell)) for cell in [name, *column.head(MEASURED_ROWS)])
        sheet.column_dimensions[get_column_letter(position)].width = int(np.clip(length + 2, *WIDTHS))
    header = [_cell(sheet, str(name), None, wraps=True) for name in table.columns]
    for cell in header:
        cell.font = Font(bold=True)
    sheet.append(header)
    is_summary = title != "Members"
    by_column = [STYLES.get(name) if is_summary else None for name in table.columns]
    for j, values in enumerate(table.itertuples(index=False, name=None)):
        styles = [by_row[j]] * len(values) if by_row else by_column
        sheet.append([_cell(sheet, *pair, wraps=is_summary) for pair in zip(values, styles, strict=True)])


def _cell(sheet: Any, value: Any, style: str | None, *, wraps: bool) -> Any:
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
    text = NO_XML.sub("\N{REPLACEMENT CHARACTER}", cell_text(value))
    text = LIKE_AN_ESCAPE.sub("_x005F_", text)
    if len(text) > MAX_TEXT:
        raise InputError(
            f"a cell that starts {text[:20]!r} is past a workbook's limit of {MAX_TEXT:,} characters"
        )
    return text
