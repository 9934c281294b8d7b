"""What to do with each column of a real export, and the note that says so."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import skew

from .._describe import show_share
from .._notes import Note, Remedy
from .._table import Column
from .._table.names import names_identifier, names_postcode, names_row_weight
from ._choice import Choice, left_out, note_on
from ._choose_levels import KEPT_LEVELS, choose_levels
from ._fields import Field, level_text
from ._scales import standardised, with_transform

FEWEST_IDS = 10  # fewer whole numbers are all different by chance
SHORT_TABLE = 100  # rows
# Range over rows. Whole numbers that are denser than this would repeat if they were measured.
ID_SPARSENESS = {"short": 1.1, "long": 5}
LONG_ID = 1e8
HEAVY_SKEW = 0.75
FEW_VALUES = 5  # in a column with no more, each value is common
CODE_SHARE = 0.01  # of the rows, that a code for missing fills at least
HEAP = 5  # times as common as the next value

_USUAL_CODE = re.compile(r"-1|-?9{2,}")


def choose(column: Column, values: pd.Series, *, declared: bool, described: bool) -> Choice:
    """How to read a column. A declared type switches off every guess about it."""
    name = column.name
    if not column.is_numeric:
        if declared and column.kind != "nominal":
            column.learn(values)  # refuses a binary that is not one
        return choose_levels(column, values, declared=declared, described=described)

    learnt, numbers = column.learn(values)
    if column.kind == "ratio":
        numbers = replace(learnt, kind="interval").numbers(values)
    known = np.sort(numbers[~np.isnan(numbers)])
    if not len(known):
        return left_out(name, "is empty")
    if known[0] == known[-1] and not described:
        return left_out(name, "is constant")

    levels = tuple(map(level_text, learnt.levels))
    field = Field(
        Column(name, learnt.kind, levels=levels, floor=learnt.floor, clock=learnt.clock), exact=True
    )
    if column.kind == "ratio":
        field = replace(field, transform="log")
    is_plain_number = column.kind != "ordinal" and not learnt.clock
    if is_plain_number and (described or not declared) and np.isin(known, (0, 1)).all():
        return choose_levels(Column(name, "nominal"), values, declared=False, described=described)
    if declared or described or not is_plain_number:
        return Choice([standardised(field, known, clip=False)])
    return _as_code(column, values, known) or _as_number(field, known)


def _as_code(column: Column, values: pd.Series, known: np.ndarray) -> Choice | None:
    """Whole numbers that stand for something, and are no quantity."""
    name = column.name
    if (known != known.round()).any():
        return None
    if names_postcode(name):
        choice = choose_levels(Column(name, "nominal"), values, declared=False, described=False)
        choice.notes.insert(
            0, note_on(name, "is named like a postcode, so it is not a quantity.", "interval")
        )
        return choice
    n_distinct = len(np.unique(known))
    if names_identifier(name) and n_distinct > min(KEPT_LEVELS, len(known) / 2):
        return left_out(name, "is named like an identifier", "interval")
    is_dense = np.ptp(known) < ID_SPARSENESS["short" if len(known) < SHORT_TABLE else "long"] * len(known)
    is_long = known[0] >= LONG_ID and len(level_text(known[0])) == len(level_text(known[-1]))
    if n_distinct == len(known) >= FEWEST_IDS and (is_dense or is_long):
        return left_out(name, "looks like an identifier", "interval")
    return None


def _as_number(field: Field, known: np.ndarray) -> Choice:
    name = field.name
    field = standardised(with_transform(field, known), known, clip=True)
    choice = Choice([field])
    if field.transform:
        is_heavy = abs(skew(known)) > HEAVY_SKEW
        choice.why = "heavy-tailed" if is_heavy else "spreads wider where it is higher"
        reason = "is heavy-tailed" if is_heavy else choice.why
        text = f"{reason}, so it is compared by its {field.transform} and shown in its own units."
        choice.notes.append(note_on(name, text, "interval"))

    scaled = field.transformed(known)
    n_extreme = np.count_nonzero(scaled != scaled.clip(*field.limits))
    if n_extreme:
        text = f"has extreme values in {n_extreme:,} of its rows, which count as merely high or low."
        choice.notes.append(note_on(name, text, "interval"))

    for value, share in _possible_codes(known):
        choice.why = choice.why or "one value may be a code"
        text = (
            f"Column {name!r} is {level_text(value)} in {show_share(share)} of its rows, and taken as such."
        )
        code = int(value) if value.is_integer() else value
        remedy = Remedy("missing", {name: [code]}, "If that is a code for 'never' or 'unknown'")
        choice.notes.append(Note(text, name, (remedy,)))

    if names_row_weight(name) and known[0] >= 0:
        text = f"Column {name!r} is named like a row's weight, but is used like any other column."
        choice.notes.append(Note(text, name, (Remedy("sample_weight", name, "To weight the rows by it"),)))
    return choice


def _possible_codes(known: np.ndarray) -> list[tuple[float, float]]:
    """The least or greatest value with its share, if it is common, and unlike the others."""
    distinct, counts = np.unique(known, return_counts=True)
    if len(distinct) < FEW_VALUES:
        return []
    found = []
    for end, beside, others in ((0, 1, distinct[1:]), (-1, -2, distinct[:-1])):
        value = float(distinct[end])
        share = counts[end] / len(known)
        is_far = abs(value - distinct[beside]) > np.ptp(others)
        is_only_negative = value < 0 <= others[0]
        is_usual = _USUAL_CODE.fullmatch(level_text(value)) and counts[end] > HEAP * counts[beside]
        is_most = share > 0.5 and value != 0 and len(distinct) > FEW_VALUES
        if counts[end] > 1 and share > CODE_SHARE and (is_far or is_only_negative or is_usual or is_most):
            found.append((value, float(share)))
    return found
