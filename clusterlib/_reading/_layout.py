"""Find the table in a grid of cells: below any titles, above any totals, without empty rows and columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._notes import InputError, Note, Remedy
from ._footer import count_footer
from ._grid import NO_VALUE, VALUE, Grid, match, numeric_columns
from ._header import Header, find_header
from ._text import QUOTED_LENGTH, cell_text

PEEKED_ROWS = 20  # of each block between empty lines, to see whether it is a table
PEEKED_BLOCKS = 25  # at each end of the file


@dataclass
class Layout:
    table: pd.DataFrame  # the cells as written, under tidy names
    header: list[str]  # the names as written
    positions: list[int]  # of the columns in the file
    notes: list[Note]


def find_table(grid: Grid, header_row: int | None, footer_rows: int | None, *, delimited: bool) -> Layout:
    if footer_rows:
        grid = grid[: max(len(grid) - footer_rows, 1)]
    _refuse_two_tables(grid, header_row)
    header = find_header(grid) if header_row is None else _given_header(grid, header_row)
    notes = list(header.notes)
    if header_row is None and header.first:
        text = f"The column names are on line {grid.line(header.first)}, and what stands above was skipped."
        notes.insert(0, Note(text, remedies=(Remedy("header_row", grid.line(0), "To choose another line"),)))

    body = grid[header.end :]
    if not delimited:
        body = _without_stray_cells(body, header, notes)
    if footer_rows is None:
        body = _without_footer(body, notes)
    if np.count_nonzero(header.names) > 1:
        body = _without_repeats(body, grid[header.first : header.end], notes)
    if not len(body):
        raise ValueError("the file has column names but no rows")
    if delimited:
        written = grid.cells.iloc[header.first : max(header.end, 1)].notna().sum(axis="columns")
        notes += _check_lengths(body, written.max())
    notes += _totals_between(body)

    used = np.flatnonzero((header.names != "") | body.filled.any(axis=0))
    positions = grid.cells.columns[used].tolist()
    names = [" ".join(name.split()) for name in header.names[used]]
    names = [name or f"column {position + 1}" for name, position in zip(names, positions, strict=True)]
    check_names(names)
    if delimited and len(names) == 1 and re.search("[,;|]| .+ ", names[0]):
        text = (
            f"The file was read as one column, {names[0][:QUOTED_LENGTH]!r}. "
            "If it has more, put no quotation marks around whole lines."
        )
        notes.append(Note(text, remedies=(Remedy("separator", " ", "If spaces stand between them"),)))
    table = body.cells.iloc[:, used].set_axis(names, axis="columns").reset_index(drop=True)
    return Layout(table, _as_written(grid, header, used, names), positions, notes)


def check_names(names: Sequence[str]) -> None:
    twice = [name for name, count in Counter(names).items() if count > 1]
    if twice:
        raise ValueError(f"the file has duplicate column names: {twice[0]!r} stands twice; rename one")


def _given_header(grid: Grid, header_row: int) -> Header:
    if header_row == 0:
        return Header(0, 0, np.full(grid.cells.shape[1], "", object), [])
    if header_row not in grid.cells.index:
        text = f"line {header_row} is empty, or lies beyond the end of the file, and holds no column names."
        raise InputError(text, remedies=(Remedy("header_row", grid.line(0), "For the first line"),))
    row = grid.cells.index.get_loc(header_row)
    return Header(row, row + 1, grid[row : row + 1].texts()[0], [])


def _as_written(grid: Grid, header: Header, used: np.ndarray, names: list[str]) -> list[str]:
    """Each name as its own cell has it, unless it was made up or joined."""
    own = grid[header.first : header.first + 1]
    is_own = (own.texts()[0] == header.names) & (header.names != "")
    cells = own.cells.iloc[0].tolist()
    return [cell_text(cells[j]) if is_own[j] else name for j, name in zip(used, names, strict=True)]


def _refuse_two_tables(grid: Grid, header_row: int | None) -> None:
    if header_row:
        grid = grid[grid.cells.index >= header_row]
    edges = np.unique([0, *np.flatnonzero(grid.after_blank), len(grid)])
    blocks = [(start, end) for start, end in zip(edges[:-1], edges[1:], strict=True) if end - start > 1]
    if len(blocks) < 2:
        return
    first = None
    first_names = np.empty(0)
    for start, end in sorted({*blocks[:PEEKED_BLOCKS], *blocks[-PEEKED_BLOCKS:]}):
        texts = grid[start:end][:PEEKED_ROWS].texts()
        if np.count_nonzero(texts[0]) < 2 or match(texts[0], f"{VALUE}|{NO_VALUE}").any():
            continue
        heads_numbers = (numeric_columns(texts[1:]) & (texts[0] != "")).any()
        is_even = len(texts) > 2 and ((texts != "") == (texts[0] != "")).all()
        if first is None:
            # Two rows may be a block of titles, such as "Region, North".
            if len(texts) > 2 and (heads_numbers or is_even) and not match(texts[:, 0], ".*:").any():
                first = start
                first_names = texts[0]
            continue
        has_other_shape = is_even and np.count_nonzero(texts[0]) != np.count_nonzero(first_names)
        if (heads_numbers or has_other_shape) and not (texts[0] == first_names).all():
            raise InputError(
                f"the file holds two tables, from line {grid.line(first)} ({grid.quote(first)}) "
                f"and from line {grid.line(start)} ({grid.quote(start)}); save each in a file of its own.",
                remedies=(
                    Remedy("footer_rows", int(len(grid) - start), "To read the first"),
                    Remedy("header_row", grid.line(start), "To read the second"),
                ),
            )


def _without_stray_cells(body: Grid, header: Header, notes: list[Note]) -> Grid:
    """A sheet's rows that have nothing under any name."""
    is_stray = body.filled[:, header.names != ""].sum(axis=1) == 0
    is_stray &= ~body.filled[:, body.filled[~is_stray].any(axis=0)].any(axis=1)
    if not is_stray.any() or is_stray.all():
        return body
    first = body.line(is_stray.argmax())
    text = (
        f"Rows that hold only cells outside the table were left out ({is_stray.sum():,}, first row {first})."
    )
    notes.append(Note(text))
    return body[~is_stray]


def _without_footer(body: Grid, notes: list[Note]) -> Grid:
    count = count_footer(body)
    if count:
        text = f"From line {body.line(-count)} on, the file holds totals or remarks, which were left out."
        notes.append(Note(text, remedies=(Remedy("footer_rows", 0, "To keep them as rows"),)))
    return body[: len(body) - count]


def _without_repeats(body: Grid, header: Grid, notes: list[Note]) -> Grid:
    """Rows that are the header again, as where two exports were joined."""
    repeats = np.zeros(len(body), bool)
    for _, row in header.cells.iterrows():
        same = np.ones(len(body), bool)
        for position, name in row.dropna().items():
            if same.any():
                same &= (body.cells[position] == name).to_numpy(bool, na_value=False)
        repeats |= same
    if not repeats.any():
        return body
    notes.append(Note(f"Line {body.line(repeats.argmax())} repeats the header; such lines were left out."))
    return body[~repeats]


def _check_lengths(body: Grid, width: int) -> list[Note]:
    lengths = body.cells.notna().to_numpy().sum(axis=1)
    is_long = body.filled[:, width:].any(axis=1)
    if is_long.any():
        row = is_long.argmax()
        raise InputError(
            f"line {body.line(row)} has {lengths[row]} cells, but there are {width} column names; "
            "put quotation marks around a cell that holds the separator.",
            remedies=(Remedy("separator", ";", "To name another separator"),),
        )
    if (lengths == lengths[0]).all() and lengths[0] >= width:
        return []
    odd = np.flatnonzero(lengths != width)
    text = (
        f"Not every line has {width} cells ({len(odd):,} in all, first line {body.line(odd[0])}). "
        "Cells that a line lacks were taken to be its last, and counted as missing."
    )
    return [Note(text)]


def _totals_between(body: Grid) -> list[Note]:
    first_column = body.cells.iloc[:, body.filled.any(axis=0).argmax()]
    is_total = first_column.isin(["Subtotal", "Total", "TOTAL"])
    if not is_total.any():
        return []
    return [Note(f"Line {is_total.idxmax()} may be a total, but was kept as a row. Delete it if it is one.")]
