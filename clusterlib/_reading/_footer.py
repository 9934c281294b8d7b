"""Which rows at the end of a table are totals or remarks."""

import re

import numpy as np
import pandas as pd

from ._grid import HEAD_ROWS, VALUE, Grid, match
from ._numbers import read_numbers
from ._text import PLACEHOLDER, Distinct

LONGEST_FOOTER = 10  # rows; more than this that look like remarks are what the table is like
NEAR_THE_END = 3  # rows, among which an empty line sets a remark off
FEWEST_TERMS = 3  # with fewer rows above it, a row may be their sum by chance
SUM_ROUNDING = 1e-4

_TOTAL = (
    r"(grand |sub-? ?)?(totals?|totaal|totale|sum|summe|gesamt(summe|ergebnis)?|average|mean|count)"
    r"( général| general)?\W*(\d+ \w+\W*)?"
)
_REMARK = re.compile(r"^[#*(©`-]|: |( .+){3}")  # a mark first, a colon, or four words
_PARTICLES = {"van", "von", "der", "den", "de", "del", "la", "le", "di", "da", "dos", "du", "bin", "al", "y"}


def count_footer(body: Grid) -> int:
    count = 0
    while count < min(LONGEST_FOOTER, len(body) - 1) and _ends_in_footer(body[: len(body) - count]):
        count += 1
    return count if count < LONGEST_FOOTER else 0


def _ends_in_footer(body: Grid) -> bool:
    columns = np.flatnonzero(body.filled[-1])
    usual_width = np.count_nonzero(body.filled[:HEAD_ROWS].mean(axis=0) > 0.5)
    cells = body[-1:].texts(columns)[0]
    label = cells[0]
    above_label = body[: min(HEAD_ROWS, len(body) - 1)].texts(columns[:1])
    is_value = match(cells, f"{VALUE}|{PLACEHOLDER}|=.*")
    is_set_off = body.after_blank[-NEAR_THE_END:].any() and body.after_blank[1:].mean() < 0.5

    if body.after_blank[-1] and is_set_off and len(columns) == 1 and usual_width > 1:
        return True
    if is_value.all():
        return bool(len(columns) < usual_width) and _adds_up(body.cells.iloc[:, columns[-1]])
    if re.fullmatch(_TOTAL, label, re.IGNORECASE) and is_value[1:].all():
        return label not in above_label
    mentions_total = re.search(rf"(?i)\b{_TOTAL}", label) and is_value.any()
    if mentions_total and _adds_up(body.cells.iloc[:, columns[is_value][-1]]):
        return True
    if is_value[0] or 2 * len(columns) > usual_width:
        return False

    # A customer of whom only the name is known is no remark, so ask for another sign.
    if match(above_label, ".* .*").any():
        is_prose = bool(_REMARK.search(label)) and not _is_a_name(label)
    else:
        is_prose = " " in label or bool(_REMARK.search(label))
    return bool(is_set_off or (len(columns) == 1 and is_prose))


def _is_a_name(text: str) -> bool:
    words = text.split()
    is_capitalised = all(word.isalpha() and word[0].isupper() or word in _PARTICLES for word in words)
    return is_capitalised and not _PARTICLES.isdisjoint(words)


def _adds_up(column: pd.Series) -> bool:
    """Whether the last cell is the sum of the others."""
    cells = Distinct.of(column)
    for decimal in ".,":
        numbers = np.append(read_numbers(cells.texts, decimal), np.nan)[cells.codes]
        terms = numbers[:-1]
        if (terms > 0).sum() >= FEWEST_TERMS and np.isclose(np.nansum(terms), numbers[-1], rtol=SUM_ROUNDING):
            return True
    return False
