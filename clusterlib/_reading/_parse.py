"""A table's text to values, once."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from .._notes import Note
from ._convert import Rules, apply_rules, learn_rules


@dataclass(frozen=True)
class Parsed:
    """A table that has been read: its values, the rule by which each column was read, and the notes."""

    frame: pd.DataFrame
    rules: Rules
    notes: list[Note]


def parse(
    X: pd.DataFrame | Parsed,
    *,
    rules: Mapping[Any, Any] | None = None,
    types: Mapping[Any, Any] | None = None,
    missing: Any = None,
) -> Parsed:
    """Read the columns that `rules` names or, without rules, all."""
    if isinstance(X, Parsed):
        return X
    used = learn_rules(X, types=types) if rules is None else dict(rules)
    frame, texts = apply_rules(X, used)
    return Parsed(frame, used, as_notes(texts, frame))


def as_notes(texts: list[str], frame: pd.DataFrame) -> list[Note]:
    return [Note(text, next((n for n in frame if text.startswith(f"Column {n!r} ")), None)) for text in texts]
