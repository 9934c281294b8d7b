"""The decimal mark of 1,234 and the order of 01/02/2024: settled by what a column shows, or refused."""

from typing import Any

import numpy as np
import pandas as pd

from .._notes import InputError, Remedy
from ._amounts import units
from ._column import Column
from ._numbers import multipliers
from ._text import matches, subset

# For each kind, the option that says how it is written, and its values in the order of a column's readings.
OPTIONS: dict[str, tuple[str, tuple[Any, Any]]] = {
    "number": ("decimal", (".", ",")),
    "date": ("dayfirst", (True, False)),
}
# Spellings that go with the first reading: $1,234 is in thousands, and 01.02.2024 has the day first.
_CUSTOMS = {"number": r".*[$£¥₹].*,.*", "date": r"\d+\..*"}
_FORMAT_OF = {".": "1,234.5", ",": "1.234,5", True: "dmy", False: "mdy"}


def settle(columns: list[Column], option: str, choices: tuple[Any, Any]) -> None:
    """Put a choice in the rule of each of these columns of one kind, and its reading first."""
    shown = {column: set(_needs(column)) or _customary(column, choices[0]) for column in columns}
    others = set().union(*shown.values())
    # Where a model's other columns are now written in another way, the whole file was saved anew.
    switched = set().union(*(own - {column.rule.get(option)} for column, own in shown.items()))
    for column, own in shown.items():
        needs = _needs(column)
        saved = column.rule.get(option)
        given = column.given.get(option, getattr(column.clues, option))
        if given is not None:
            candidates = _as_given(column, option, given, own)
        elif column.clues.is_own_output and len(needs) != 1:
            candidates = {choices[0] if saved is None else saved}
        else:
            candidates = own or (switched if column.is_saved else set()) or _by_default(column, saved, others)
        choice = next(iter(candidates)) if len(candidates) == 1 else None
        if choice is None and _ambiguous(column).any():
            raise _ambiguity(column)
        if len(needs) > 1 and not column.clues.is_own_output:
            column.note(
                "is written in two ways; each cell was read in its own.", min(needs.values(), key=np.sum)
            )
        column.rule[option] = choice
        if choice == choices[1]:
            column.readings = column.readings[::-1]


def _ambiguous(column: Column) -> np.ndarray:
    first, second = column.readings
    return (first < second) | (first > second)


def _needs(column: Column) -> dict[Any, np.ndarray]:
    """The values that need a choice, by that choice: 12,5 needs a decimal comma, and 31/01 the day first."""
    fits = ~np.isnan(column.readings)
    _, choices = OPTIONS[column.kind]
    return {choice: only for choice, only in zip(choices, fits & ~fits[::-1], strict=True) if only.any()}


def _customary(column: Column, first: Any) -> set[Any]:
    texts = subset(column.values.texts, _ambiguous(column))
    is_customary = len(texts) and matches(texts, _CUSTOMS[column.kind]).all()
    return {first} if is_customary and not column.rule.get("firm") else set()


def _as_given(column: Column, option: str, given: Any, shown: set[Any]) -> set[Any]:
    if not shown or given in shown:
        return {given}
    if not (needs := _needs(column)):
        column.rule["firm"] = True  # the option overruled the custom, and will next time
        return {given}
    if not _ambiguous(column).any():
        return shown
    [(choice, contrary)] = needs.items()
    remedies = Remedy(option, choice, column.clues.purpose), column.with_format(_FORMAT_OF[choice])
    raise column.error(f"holds {column.quote(contrary, 1)}, which does not fit.", *remedies)


def _by_default(column: Column, saved: Any, others: set[Any]) -> set[Any]:
    separator = column.clues.separator
    if column.kind == "date":
        return {saved} - {None}
    usual = "," if separator == ";" else "."
    if saved is None:
        return {_decimal_mark(column, usual, others)} - {None}
    # Semicolons where there were commas, or the reverse, mean that another locale saved this file.
    has_moved = {separator, column.rule.get("file", {}).get("separator")} == {",", ";"}
    return set() if has_moved and saved != usual else {saved}


def _decimal_mark(column: Column, usual: str, others: set[str]) -> str | None:
    """For a column in which no value needs either mark. `others` are the marks that other columns need.

    Those can raise a doubt, or confirm the `usual` mark for the file's separator, but lend no other.
    """
    values = column.values
    ambiguous = subset(values.texts, _ambiguous(column))
    marks = [mark for mark in ".," if matches(ambiguous, rf".*[{mark}]\d.*").any()]
    if len(marks) != 1:
        return usual if not marks and others == {usual} else None
    [mark] = marks
    if_thousands = "," if mark == "." else "."

    # Whoever writes 950 without decimals does not write 1.2 as 1.200.
    is_whole = values.matches(r"\D*[1-9]\d*\D*") & (multipliers(values.texts) == 1)
    has_hundreds = (is_whole & values.matches(r"\D*\d{3}\D*")).any()
    ends_in_zero = matches(ambiguous, r".*0\D*").any()
    suits_separator = if_thousands == usual and column.clues.separator in (",", ";")
    if has_hundreds and (ends_in_zero or suits_separator) and others <= {if_thousands}:
        return if_thousands
    if others == {if_thousands} == {usual}:
        return if_thousands
    if is_whole.any():
        return None
    if others == {mark} and mark in (".", usual):
        return mark
    is_money = bool(set(units(column)) - {"%"})
    return "." if mark == usual == "." and not others and not is_money else None


def _ambiguity(column: Column) -> InputError:
    option, choices = OPTIONS[column.kind]
    ambiguous = _ambiguous(column)
    one, other = (
        f"{value:.12g}" if column.kind == "number" else f"{pd.Timestamp(value):%d %B}".lstrip("0")
        for value in column.readings[:, ambiguous.argmax()]
    )
    mixed = "is written in two ways, and " if len(_needs(column)) > 1 else ""
    text = f"{mixed}holds {column.quote(ambiguous, 1)}, which may be {one} or {other}."
    return column.error(text, *(Remedy(option, choice, column.clues.purpose) for choice in choices))
