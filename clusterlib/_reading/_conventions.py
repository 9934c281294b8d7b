"""Values that read two ways, such as 1,234 and 01/02/2024: settled by what the file shows, or refused."""

from typing import Any

import numpy as np
import pandas as pd

from .._notes import InputError, Remedy
from ._column import TextColumn
from ._kinds import Clues
from ._numbers import symbols
from ._text import matches, subset

# For each kind, the option that says how it is written, and its values in the order of a column's readings.
CONVENTIONS: dict[str, tuple[str, tuple[Any, Any]]] = {
    "number": ("decimal", (".", ",")),
    "date": ("dayfirst", (True, False)),
}
# Spellings that go with the first convention: $1,234 is in thousands, and 01.02.2024 has the day first.
_CUSTOMS = {"number": r".*[$£¥₹].*,.*", "date": r"\d+\..*"}


def settle(columns: list[TextColumn], kind: str, clues: Clues) -> None:
    """Put a convention in the rule of each column of one kind, or refuse where it matters and nothing tells.

    In order: the option, the column's own values, the other columns, the saved rule, the plainest reading.
    """
    option, choices = CONVENTIONS[kind]
    given = getattr(clues, option)
    columns = [column for column in columns if column.kind == kind]
    shown = [_proven(column) or _customary(column) for column in columns]
    # A column that keeps to its saved rule says nothing new about the file.
    by_others = {
        choice
        for column, own in zip(columns, shown, strict=True)
        for choice in own
        if choice != column.rule.get(option)
    }
    for column, own in zip(columns, shown, strict=True):
        saved = column.rule.get(option)
        if given is not None:
            _check_given(column, given)
            if own and given not in own and not _proven(column):
                column.rule["firm"] = True  # the option overruled the custom, and will next time
            candidates = [given]
        elif clues.is_own_output and len(_proven(column)) != 1:
            candidates = [choices[0] if saved is None else saved]
        else:
            candidates = own or list(by_others) or _by_default(column, saved, clues.separator)
        if len(candidates) != 1 and _ambiguous(column).any():
            raise _ambiguity(column)
        if len(_proven(column)) > 1 and not clues.is_own_output:
            first, second = (column.values.examples(needs, 1) for needs in _needs(column))
            column.note(f"is written in two ways, as in {first} and {second}; each was read in its own.")
        column.rule[option] = candidates[0] if len(candidates) == 1 else None


def uses_second(column: TextColumn) -> bool:
    """Whether the column has been settled on the second of its two readings."""
    if column.kind not in CONVENTIONS:
        return False
    option, (_, second) = CONVENTIONS[column.kind]
    return bool(column.rule[option] == second)


def _needs(column: TextColumn) -> tuple[np.ndarray, np.ndarray]:
    """The values that only the first convention can read, and only the second."""
    first, second = (~np.isnan(reading) for reading in column.readings)
    return first & ~second, second & ~first


def _proven(column: TextColumn) -> list[Any]:
    """The conventions that some value needs: 12,5 needs a decimal comma, and 31/01 the day first."""
    _, choices = CONVENTIONS[column.kind]
    return [choice for choice, needs in zip(choices, _needs(column), strict=True) if needs.any()]


def _ambiguous(column: TextColumn) -> np.ndarray:
    first, second = column.readings
    return (first < second) | (first > second)


def _customary(column: TextColumn) -> list[Any]:
    """The convention that goes with the spelling of the ambiguous values, if one does."""
    texts = subset(column.values.texts, _ambiguous(column))
    if column.rule.get("firm") or not len(texts) or not matches(texts, _CUSTOMS[column.kind]).all():
        return []
    _, (first, _) = CONVENTIONS[column.kind]
    return [first]


def _check_given(column: TextColumn, given: Any) -> None:
    option, choices = CONVENTIONS[column.kind]
    proven = _proven(column)
    if proven and given not in proven and _ambiguous(column).any():
        contrary = _needs(column)[choices.index(proven[0])]
        example = column.values.examples(contrary, 1)
        raise column.error(f"holds {example}, which does not fit.", Remedy(option, proven[0], "To read it"))


def _by_default(column: TextColumn, saved: Any, separator: str | None) -> list[Any]:
    if column.kind == "date":
        return [] if saved is None else [saved]
    if saved is not None:
        # Semicolons where there were commas, or the reverse, mean that another locale saved this file.
        has_moved = {separator, column.rule.get("file", {}).get("separator")} == {",", ";"}
        suits_separator = saved == ("," if separator == ";" else ".")
        return [] if has_moved and not suits_separator else [saved]

    ambiguous = subset(column.values.texts, _ambiguous(column))
    if not len(ambiguous):
        return []
    # Beside whole hundreds, a mark before three digits is more likely a thousands mark.
    has_hundreds = column.values.matches(r"\D*\d{3}\D*").sum() >= 2
    if matches(ambiguous, ".*,.*").any():
        return ["."] if has_hundreds and separator == "," else []
    is_money = bool(set(symbols(column.values.texts)) - {"%"})
    return [] if has_hundreds or is_money or separator == ";" else ["."]


def _ambiguity(column: TextColumn) -> InputError:
    option, choices = CONVENTIONS[column.kind]
    ambiguous = _ambiguous(column)
    values = [reading[ambiguous][0] for reading in column.readings]
    if column.kind == "number":
        one, other = (f"{value:g}" for value in values)
    else:
        one, other = (pd.Timestamp(value).strftime("%d %B").lstrip("0") for value in values)
    mixed = "is written in two ways, and " if len(_proven(column)) > 1 else ""
    return column.error(
        f"{mixed}holds {column.values.examples(ambiguous, 1)}, which may be {one} or {other}.",
        *(Remedy(option, choice, "To settle it") for choice in choices),
    )
