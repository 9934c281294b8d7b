"""What was decided about a column."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from .._notes import Note, Remedy
from ._fields import Field


@dataclass
class Choice:
    """A column's field: none if it is left out, and several if it is split. Why, in a phrase; and notes."""

    fields: list[Field]
    why: str = ""
    notes: list[Note] = field(default_factory=list)


def note_on(name: Hashable, text: str, overruling_type: Any = None) -> Note:
    remedies = () if overruling_type is None else (Remedy("types", {name: overruling_type}),)
    return Note(f"Column {name!r} {text}", name, remedies)


def left_out(name: Hashable, why: str, overruling_type: Any = None) -> Choice:
    return Choice([], why, [note_on(name, f"{why}, so it is left out.", overruling_type)])
