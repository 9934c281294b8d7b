"""A column of text on its way to values: its distinct cells, their readings, its rule and its notes."""

import re
from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._notes import InputError, Note, Remedy
from ._missing import are_codes
from ._text import PLACEHOLDER, Distinct, either, subset

Rule = dict[str, Any]

NOUNS = {"number": "numbers", "date": "dates", "duration": "times", "boolean": "true or false"}
# The words of the option `formats`, and what each puts in a column's rule.
FORMATS: dict[str, Rule] = {
    "dmy": {"kind": "date", "dayfirst": True, "yearfirst": False},
    "mdy": {"kind": "date", "dayfirst": False, "yearfirst": False},
    "ymd": {"kind": "date", "yearfirst": True},
    "mm:ss": {"kind": "duration", "minutesfirst": True},
    "hh:mm": {"kind": "duration", "minutesfirst": False},
    "1,234.5": {"kind": "number", "decimal": "."},
    "1.234,5": {"kind": "number", "decimal": ","},
    "1.2M": {"kind": "number", "multipliers": True},
    "12kg": {"kind": "number", "worded": True},
}


class Clues(NamedTuple):
    """What is known of a table's conventions, apart from its values."""

    decimal: str | None = None
    dayfirst: bool | None = None
    formats: Mapping[Any, str] = {}
    separator: str | None = None
    is_own_output: bool = False  # so its cells are as the model's own table had them
    purpose: str = "To settle it"  # how a refusal introduces its options


class Column:
    def __init__(self, name: Hashable, cells: pd.Series, rule: Rule, clues: Clues) -> None:
        self.name = name
        self.clues = clues
        self.is_saved = "kind" in rule
        self.given = _parse_format(name, clues.formats.get(name, ""))
        self.rule = rule | self.given
        if self.is_saved:
            self.rule["kind"] = rule["kind"]
        distinct = Distinct.of(cells)
        self.cells = distinct.without(are_codes(distinct.texts, rule.get("codes", [])))
        is_placeholder = self.cells.matches(PLACEHOLDER)
        self.placeholders: list[str] = subset(self.cells.texts, is_placeholder).to_pylist()
        self.values = self.cells.without(is_placeholder)
        self.readings = np.empty((0, 0))  # of the values: a row for each decimal mark or date order
        self.notes: list[Note] = []
        self.refusal: InputError | None = None  # which waits, since the column may yet stay text

    @property
    def kind(self) -> str:
        return self.rule["kind"]

    @property
    def strays(self) -> np.ndarray:
        """The values that no reading fits."""
        return np.isnan(either(self.readings))

    def learn(self, key: str, which: np.ndarray, find: Callable[[], Any], doubt: str, *formats: str) -> None:
        """Settle cells that read two ways: by the rule, or by what `find` sees, or by one of the formats."""
        if not which.any() or "version" not in self.rule or self.rule.get(key) is not None:
            return
        if (found := find()) is not None:
            self.rule[key] = found
        elif self.refusal is None:
            remedies = [self.with_format(word) for word in formats]
            if self.kind == "number":
                remedies.append(self.as_type("nominal", "To keep it as text"))
            self.refusal = self.error(f"holds {self.quote(which, 1)}, which may be {doubt}.", *remedies)

    def with_format(self, word: str) -> Remedy:
        formats = self.clues.formats
        words = f"{formats.get(self.name, '')} {word}".strip()
        return Remedy("formats", {**formats, self.name: words}, self.clues.purpose)

    def as_type(self, declared: str, purpose: str = "To overrule") -> Remedy:
        return Remedy("types", {self.name: declared}, purpose)

    def quote(self, which: np.ndarray, most: int = 3) -> str:
        return ", ".join(map(repr, self.values.examples(which, most)))

    def note(self, text: str, which: np.ndarray | None = None, *remedies: Remedy) -> None:
        examples = () if which is None else self.values.examples(which)
        self.notes.append(Note(f"Column {self.name!r} {text}", self.name, remedies, examples))

    def error(self, text: str, *remedies: Remedy) -> InputError:
        return InputError(f"column {self.name!r} {text}", self.name, remedies)


def _parse_format(name: Hashable, text: Any) -> Rule:
    """The entries of a rule that one column's format sets.

    >>> _parse_format("born", "ymd 1930-2029")
    {'kind': 'date', 'yearfirst': True, 'last_year': 2029}
    """
    entries: Rule = {}
    for word in str(text).split():
        century = re.fullmatch(r"([12]\d{3})-([12]\d{3})", word)
        if century and int(century[2]) - int(century[1]) == 99:
            entries |= {"kind": "date", "last_year": int(century[2])}
        elif word in FORMATS:
            entries |= FORMATS[word]
        else:
            known = ", ".join(map(repr, FORMATS))
            raise ValueError(f"the format {word!r} of {name!r} is unknown; use {known} or '1930-2029'")
    return entries
