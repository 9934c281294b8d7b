"""Find the table in a grid of cells: below any titles, above any totals, without empty rows and columns."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._notes import InputError, Note, Remedy
from ._grid import Grid
from ._header import Header, find_header
from ._several import check_one_table, side_by_side
from ._text import cell_text
from ._totals import records_only


@dataclass
class Layout:
    table: pd.DataFrame  # the cells as written, under tidy names
    header: list[str]  # the names as written
    positions: list[int]  # of the columns in the file
    notes: list[Note]


def find_table(
    grid: Grid,
    header_row: int | None,
    footer_rows: int | None,
    *,
    delimited: bool,
    drop_if_unsure: bool | None = None,
) -> Layout:
    """`drop_if_unsure` settles a last row that may be a record or a footer, which is otherwise refused."""
    if footer_rows:
        grid = grid[: max(len(grid) - footer_rows, 1)]
    notes = check_one_table(grid[grid.cells.index >= header_row] if header_row else grid)
    header = find_header(grid) if header_row is None else _given_header(grid, header_row)
    notes += header.notes
    if header_row is None and header.first:
        text = f"The column names are on line {grid.line(header.first)}, and what stands above was skipped."
        notes.insert(0, Note(text, remedies=(Remedy("header_row", grid.line(0), "To choose another line"),)))

    body = grid[header.end :]
    if not delimited:
        body = _without_stray_cells(body, header, notes)
    if np.count_nonzero(header.names) > 1:
        body = _without_repeats(body, grid[header.first : header.end], notes)
    if not len(body):
        raise ValueError("the file has column names but no rows")
    if footer_rows != 0:
        body = records_only(body, notes, has_footer=footer_rows is None, drop_if_unsure=drop_if_unsure)
    if delimited:
        written = grid.cells.iloc[header.first : max(header.end, 1)].notna().sum(axis="columns")
        notes += _check_lengths(body, written.max(), len(np.trim_zeros(header.names != "", "b")))
    notes += side_by_side(body, header.names)

    used = np.flatnonzero((header.names != "") | body.filled.any(axis=0))
    positions = grid.cells.columns[used].tolist()
    names = [" ".join(name.split()) for name in header.names[used]]
    names = [name or f"column {position + 1}" for name, position in zip(names, positions, strict=True)]
    names = _numbered(names, notes)
    if delimited and len(names) == 1 and _could_be_split(names[0], body):
        text = "The file was read as one column. If it has more, put no quotation marks around whole lines."
        notes.append(Note(text, remedies=(Remedy("separator", " ", "If spaces stand between them"),)))
    table = body.cells.iloc[:, used].set_axis(names, axis="columns").reset_index(drop=True)
    return Layout(table, _as_written(grid, header, used, names), positions, notes)


def _numbered(names: list[str], notes: list[Note]) -> list[str]:
    """With a number after each name that stands again: Other, Other (2)."""
    taken = set(names)
    counts: Counter[str] = Counter()
    numbered = []
    for name in names:
        counts[name] += 1
        while counts[name] > 1 and f"{name} ({counts[name]})" in taken:
            counts[name] += 1
        numbered.append(f"{name} ({counts[name]})" if counts[name] > 1 else name)
    if made_up := [name for name in numbered if name not in taken]:
        notes.append(Note(f"Names that stand twice were numbered, as in {made_up[0]!r}."))
    return numbered


def _could_be_split(name: str, body: Grid) -> bool:
    """Whether a single column holds a separator in its name, or as many words in its name as in a row."""
    n_words = len(name.split())
    first_row = " ".join(body[:1].texts()[0])
    return bool(re.search("[,;|]", name)) or (n_words > 2 and len(first_row.split()) == n_words)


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


def _without_stray_cells(body: Grid, header: Header, notes: list[Note]) -> Grid:
    """A sheet's rows that have nothing under any name."""
    is_stray = body.filled[:, header.names != ""].sum(axis=1) == 0
    is_in_table = body.filled[~is_stray].any(axis=0)  # a column may lack a name
    is_stray &= ~body.filled[:, is_in_table].any(axis=1)
    if not is_stray.any() or is_stray.all():
        return body
    first = body.line(is_stray.argmax())
    text = (
        f"Rows that hold only cells outside the table were left out ({is_stray.sum():,}, first row {first})."
    )
    notes.append(Note(text))
    return body[~is_stray]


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


def _check_lengths(body: Grid, width: int, named_width: int) -> list[Note]:
    """The header has `width` cells, of which those past `named_width` are empty."""
    lengths = body.cells.notna().to_numpy().sum(axis=1)
    is_long = body.filled[:, width:].any(axis=1)
    if is_long.any():
        row = is_long.argmax()
        raise InputError(
            f"line {body.line(row)} has {lengths[row]} cells, but there are {width} column names; "
            "put quotation marks around a cell that holds the separator.",
            remedies=(Remedy("separator", ";", "To name another separator"),),
        )
    if (lengths == lengths[0]).all() and lengths[0] >= named_width:
        return []
    odd = np.flatnonzero(lengths != width)
    text = (
        f"Not every line has {width} cells ({len(odd):,} in all, first line {body.line(odd[0])}). "
        "Cells that a line lacks were taken to be its last, and counted as missing."
    )
    return [Note(text)]
