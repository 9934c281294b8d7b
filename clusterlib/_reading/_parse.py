"""A table's text to values, by a rule for each column. A rule is plain data, learnt once and applied again.

`kind` is number, date, duration, boolean, text or other. `decimal`, `dayfirst`, `yearfirst`, `last_year`,
`minutesfirst` and `multipliers` settle cells that read two ways, and `firm` says that an option overruled the
custom. `unit` is a currency or %; `codes` are the user's codes for missing; `missing` and `digits` tidy text;
`file` is how the file was opened. A saved rule without a `version` is read as release 0.1 read it.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
from pandas.api.types import infer_dtype, is_object_dtype, is_scalar

from .._notes import Note
from ._column import Rule, TextColumn
from ._kinds import Clues
from ._missing import codes_by_column, mask_codes
from ._text import MISSING, as_arrow, clean, matches

Rules = dict[Hashable, Rule]

RULE_VERSION = 2

# What `infer_dtype` calls a column, and the kind that it is stored as.
_STORED = {
    "integer": "number",
    "floating": "number",
    "boolean": "boolean",
    "datetime64": "date",
    "timedelta64": "duration",
    "string": "text",
}
# Python objects that are read through their text, as a workbook's cells are.
_CELLS = {*_STORED, "empty", "mixed", "mixed-integer", "mixed-integer-float", "decimal"}
_CELLS |= {"date", "datetime", "time", "timedelta"}


@dataclass(frozen=True)
class Parsed:
    """A table that has been read: its values, the rule by which each column was read, and the notes."""

    frame: pd.DataFrame
    rules: Rules
    notes: list[Note]


def parse(
    frame: pd.DataFrame,
    *,
    rules: Mapping[Any, Rule] | None = None,
    types: Mapping[Any, Any] | None = None,
    missing: Any = None,
    clues: Clues | None = None,
) -> Parsed:
    """Read the columns that `rules` names or, without rules, all. An empty rule is learnt from the column."""
    clues = clues or Clues(has_options=False)
    codes = codes_by_column(missing, frame.columns)
    typed = dict(frame.items())
    used: Rules = {}
    text_columns = []
    for name, column in frame.items():
        if rules is not None and name not in rules:
            continue
        rule: Rule = dict((rules or {}).get(name) or {"version": RULE_VERSION})
        if name in codes:
            rule["codes"] = list(dict.fromkeys([*rule.get("codes", []), *codes[name]]))
        stored = stored_kind(column)
        used[name] = {"kind": stored} | rule
        if _needs_no_reading(column, stored, used[name]["kind"]):
            typed[name] = _as_it_is(column, rule)
            continue
        declared = (types or {}).get(name)
        if "kind" not in rule and _keeps_text(declared):
            rule["kind"] = "text"
        insist = isinstance(declared, str) and declared in ("interval", "ratio")
        text_columns.append(TextColumn(name, column, rule, clues, insist=insist))

    shown = defaultdict(set)  # by kind, the decimal marks or date orders that some column needs
    switched = defaultdict(set)  # those of them that are not the column's saved one
    for own in text_columns:
        shown[own.kind].update(own.shown)
        switched[own.kind].update(set(own.shown) - {own.saved})
    for own in text_columns:
        own.settle(shown[own.kind], switched[own.kind])
    placeholders = {text for own in text_columns if own.kind != "text" for text in own.placeholders()}
    for own in text_columns:
        if own.kind == "text" and not (rules and rules[own.name]):
            own.learn_text_rule(placeholders)
        typed[own.name] = pd.Series(own.finish(), frame.index)
        used[own.name] = own.rule

    # By position, so that neither repeated row labels nor names that are tuples get aligned.
    by_position = {position: column.array for position, column in enumerate(typed.values())}
    table = pd.DataFrame(by_position, frame.index, copy=False).set_axis(frame.columns, axis="columns")
    return Parsed(table, used, [note for own in text_columns for note in own.notes])


def stored_kind(column: pd.Series) -> str:
    values = column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else column
    inferred = infer_dtype(values)
    if not is_object_dtype(values):
        return _STORED.get(inferred, "other")
    if inferred not in _CELLS:
        return "other"
    has_lists = inferred.startswith("mixed") and not all(map(is_scalar, values))
    return "other" if has_lists else "text"


def _keeps_text(declared: Any) -> bool:
    if isinstance(declared, str):
        return declared in ("nominal", "ignore")
    return declared is not None  # a list of levels, or the value that means present


def _needs_no_reading(column: pd.Series, stored: str, wanted: str) -> bool:
    if "other" in (stored, wanted) or (stored, wanted) == ("boolean", "number"):
        return True
    if stored != wanted:
        return False
    if stored != "text":
        return True
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return False
    # Categories keep their order, unless a file of them would be read differently.
    levels = as_arrow([str(level) for level in column.cat.categories])
    return clean(levels).equals(levels) and not matches(levels, MISSING).any()


def _as_it_is(column: pd.Series, rule: Rule) -> pd.Series:
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        column = column.dt.tz_convert(None)
    return mask_codes(column, rule["codes"]) if rule.get("codes") else column
