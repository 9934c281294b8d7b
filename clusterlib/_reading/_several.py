"""Signs that a file holds several tables, one below another or side by side."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .._notes import InputError, Note, Remedy
from ._grid import NO_VALUE, VALUE, YEAR, Grid, match, numeric_columns

PEEKED_ROWS = 20  # of each block, to see whether it is a table
PEEKED_BLOCKS = 25  # at each end of the file


class Block(NamedTuple):
    """Rows between empty lines, of which the first below any titles could be names."""

    start: int  # positions in the grid
    header: int
    names: np.ndarray
    rows: np.ndarray

    @property
    def width(self) -> int:
        return int(np.count_nonzero(self.names))

    @property
    def heads_values(self) -> np.ndarray:
        """The columns that have a name above numbers or dates."""
        return numeric_columns(self.rows) & (self.names != "")


def check_one_table(grid: Grid) -> list[Note]:
    """Refuse a second table below an empty line. One that only may be a second table gets a note."""
    blocks = iter(_blocks(grid))
    first = next(filter(_is_table, blocks), None)
    if first is None:
        return []
    notes = []
    for block in blocks:
        if (block.names == first.names).all() or _is_short_list(block, first):
            continue
        remedies = (
            Remedy("footer_rows", len(grid) - block.start, "To read the first"),
            Remedy("header_row", grid.line(block.header), "To read the second"),
        )
        is_apart = not np.isin(block.rows[block.rows != ""], first.rows).any()
        breaks_values = (first.heads_values & (block.names != "")).any()
        if block.heads_values.any() or (is_apart and (breaks_values or block.width != first.width)):
            one, other = (
                f"line {grid.line(row)} ({grid.quote(row)})" for row in (first.header, block.header)
            )
            text = f"the file holds two tables, from {one} and from {other}; save each in a file of its own."
            raise InputError(text, remedies=remedies)
        if is_apart:
            text = f"Line {grid.line(block.header)} may start a second table; the file was read as one."
            notes.append(Note(text, remedies=remedies))
    return notes[:1]


def side_by_side(body: Grid, names: np.ndarray) -> list[Note]:
    """An empty column, with named ones on both sides that repeat each other, or end in different rows."""
    is_named = names != ""
    is_used = body.filled.sum(axis=0) > 0
    follows_name = np.append(False, is_named[:-1])
    for spacer in np.flatnonzero(follows_name & ~is_named & ~is_used):
        right = spacer + np.flatnonzero(is_named[spacer:] & is_used[spacer:])
        if len(right) > 1 and names[right].tolist() == names[:spacer][is_named[:spacer]].tolist():
            raise InputError("the file holds two tables side by side; put one below the other")
        if len(right) > 1 and body.filled[-1, :spacer].any() != body.filled[-1, right].any():
            text = (
                f"The file may hold two tables side by side, the second from column {right[0] + 1}; "
                "it was read as one. If they are two, save each in a file of its own."
            )
            return [Note(text)]
    return []


def _blocks(grid: Grid) -> list[Block]:
    edges = np.unique([0, *np.flatnonzero(grid.after_blank), len(grid)]).tolist()
    spans = [(start, end) for start, end in pairwise(edges) if end - start > 1]
    if len(spans) < 2:
        return []
    blocks = []
    for start, end in sorted({*spans[:PEEKED_BLOCKS], *spans[-PEEKED_BLOCKS:]}):
        texts = grid[start:end][:PEEKED_ROWS].texts()
        n_titles = int(np.argmax(np.count_nonzero(texts, axis=1) > 1))
        block = Block(start, start + n_titles, texts[n_titles], texts[n_titles + 1 :])
        # A lone year may name a column of the first table, but further down it is as likely an amount.
        is_year = match(block.names, YEAR)
        years_are_names = (start == 0 or is_year.sum() > 1) and not match(block.rows[:, is_year], YEAR).any()
        is_value = match(block.names, f"{VALUE}|{NO_VALUE}") & ~(is_year & years_are_names)
        is_labelled = match(texts[:, 0], ".*:").any()  # such as "Region:, North"
        if block.width > 1 and len(block.rows) and not is_value.any() and not is_labelled:
            blocks.append(block)
    return blocks


def _is_table(block: Block) -> bool:
    """Unlike a block of titles such as "Region, North" and "Year, 2024", which is short or mixes kinds."""
    if len(block.rows) < 2:
        return False
    if block.width > 2:
        return bool(block.heads_values.any() or ((block.rows != "") == (block.names != "")).all())
    is_word = (block.rows != "") & ~match(block.rows, f"{VALUE}|{NO_VALUE}")
    return not (is_word.any(axis=0) & match(block.rows, VALUE).any(axis=0)).any()


def _is_short_list(block: Block, first: Block) -> bool:
    """Such as "Source, CRM" and "Exported, 2024-01-31", before or after a wider table."""
    ends_in_list = block.width == 2 and first.width > 2 and not _is_table(block)
    starts_with_list = first.width == 2 and block.width > 2 and not first.heads_values.any()
    return ends_in_list or (starts_with_list and len(first.rows) < len(block.rows))
