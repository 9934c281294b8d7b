"""A table's text to values, by a rule for each column. A rule is plain data, learnt once and applied again.

`kind` is number, date, duration, boolean, text or other. `decimal`, `dayfirst`, `yearfirst`, `last_year`,
`minutesfirst`, `multipliers` and `worded` settle cells that read two ways. `firm`: an option overruled the
custom. `unit` is a currency or %; `codes` are the user's codes for missing; `missing` and `digits` tidy
text; `file` is how the file was opened. A saved rule without a `version` is read as release 0.1 read it.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import infer_dtype, is_object_dtype, is_scalar

from .._notes import Note
from ._amounts import in_one_unit, read_amounts
from ._column import NOUNS, Clues, Column, Rule
from ._conventions import OPTIONS, settle
from ._kinds import FALSE, TRUE, guess_kind, stay_text_if_doubtful
from ._missing import codes_by_column, mask_codes
from ._text import EXACT_FLOATS, MISSING, as_arrow, clean, either, matches
from ._times import read_moments, read_times

Rules = dict[Hashable, Rule]

RULE_VERSION = 2
FEW_STRAYS = 3  # cells; so few words do not show that a whole column is of another kind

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
    clues = clues or Clues(purpose="To settle it first with read_table(table, ...)")
    codes = codes_by_column(missing, frame.columns)
    typed = dict(frame.items())
    used: Rules = {}
    columns = []
    for name, cells in frame.items():
        if rules is not None and name not in rules:
            continue
        rule: Rule = dict((rules or {}).get(name) or {"version": RULE_VERSION})
        if name in codes:
            rule["codes"] = list(dict.fromkeys([*rule.get("codes", []), *codes[name]]))
        stored = stored_kind(cells)
        used[name] = {"kind": stored} | rule
        if not _needs_no_reading(cells, stored, used[name]["kind"]):
            columns.append(_read(name, cells, rule, clues, (types or {}).get(name)))
        elif isinstance(cells.dtype, pd.DatetimeTZDtype):
            typed[name] = mask_codes(cells.dt.tz_convert(None), rule.get("codes"))
        else:
            typed[name] = mask_codes(cells, rule.get("codes"))

    for kind, (option, choices) in OPTIONS.items():
        settle([column for column in columns if column.kind == kind], option, choices)
    placeholders = {text for column in columns if column.kind != "text" for text in column.placeholders}
    for column in columns:
        if column.kind == "text" and not (rules and rules[column.name]):
            _learn_text_rule(column, placeholders)
        typed[column.name] = _texts(column) if column.kind == "text" else _values(column)
        used[column.name] = column.rule

    # By position, so that neither repeated row labels nor names that are tuples get aligned.
    by_position = {position: values.array for position, values in enumerate(typed.values())}
    table = pd.DataFrame(by_position, frame.index, copy=False).set_axis(frame.columns, axis="columns")
    return Parsed(table, used, [note for column in columns for note in column.notes])


def _read(name: Hashable, cells: pd.Series, rule: Rule, clues: Clues, declared: Any) -> Column:
    """The column with its kind and its readings. Levels, or a value for "present", keep it as text."""
    insist = isinstance(declared, str) and declared in ("interval", "ratio")
    keeps_text = declared in ("nominal", "ignore") if isinstance(declared, str) else declared is not None
    if keeps_text:
        rule = {"kind": "text"} | rule
    column = Column(name, cells, rule, clues)
    is_guessed = "kind" not in column.rule
    if is_guessed:
        column.rule["kind"] = guess_kind(column, insist=insist)
    if column.kind != "text":
        column.readings = _READERS[column.kind](column)
        if is_guessed and not insist:
            stay_text_if_doubtful(column)
    if column.refusal and column.kind != "text":
        raise column.refusal
    return column


def _read_booleans(column: Column) -> np.ndarray:
    is_true = column.values.matches(f"(?i:{TRUE}|yes|[ty1])")
    is_false = column.values.matches(f"(?i:{FALSE}|no|[fn0])")
    return np.where(is_true | is_false, is_true, np.nan)[None]


_READERS = {"number": read_amounts, "date": read_moments, "duration": read_times, "boolean": _read_booleans}


def _values(column: Column) -> pd.Series:
    """The whole column, with its strays missing. A value that only one reading fits is read by that one."""
    distinct, strays = column.values, column.strays
    if n_strays := distinct.counts[strays].sum():
        are_a_few_words = n_strays <= FEW_STRAYS and not distinct.matches(r".*\d.*", strays).any()
        if distinct.share(strays) > 0.5 and not are_a_few_words:
            raise column.error(f"should hold {NOUNS[column.kind]}, but holds {column.quote(strays)}")
        rows = f"{n_strays:,} of {len(distinct.codes):,} rows"
        column.note(f"holds {NOUNS[column.kind]}; anything else was counted as missing ({rows}).", strays)
    values = either(column.readings)
    if column.kind == "number":
        values = in_one_unit(column, values)
    whole = pd.Series(pd.api.extensions.take(values, distinct.codes, allow_fill=True))
    whole = mask_codes(whole, column.rule.get("codes"), column.rule.get("decimal"))
    if column.kind == "boolean":
        return whole.astype("boolean" if whole.hasnans else bool)
    are_integers = column.kind == "number" and ((values % 1 == 0) & (abs(values) < EXACT_FLOATS)).all()
    return whole.astype(np.int64) if are_integers and not whole.hasnans else whole


def _learn_text_rule(column: Column, placeholders: set[str]) -> None:
    """NA is missing here if it is among the table's numbers too, unless it stands beside EU or DE."""
    values = column.values
    if values.matches("[A-Z]{2,4}").any():
        placeholders = placeholders - {"NA"}
    if placeholders:
        column.rule["missing"] = sorted(placeholders)
    if values.matches(r"0\d+").any() and values.matches(r"\d+").all():
        lengths = pc.unique(pc.utf8_length(values.texts)).to_pylist()
        if len(lengths) == 1:
            column.rule["digits"] = lengths[0]


def _texts(column: Column) -> pd.Series:
    is_missing = pc.is_in(column.cells.texts, as_arrow(column.rule.get("missing", [])))
    cells = column.cells.without(is_missing.to_numpy(zero_copy_only=False))
    texts = cells.texts
    if "digits" in column.rule:  # a spreadsheet drops a postcode's leading zero
        padded = pc.utf8_lpad(texts, column.rule["digits"], "0")
        texts = pc.if_else(pa.array(matches(texts, r"\d+")), padded, texts)
    return texts.take(pa.array(cells.codes, mask=cells.codes < 0)).to_pandas()


def stored_kind(column: pd.Series) -> str:
    values = column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else column
    inferred = infer_dtype(values)
    if not is_object_dtype(values):
        return _STORED.get(inferred, "other")
    if inferred not in _CELLS:
        return "other"
    has_lists = inferred.startswith("mixed") and not all(map(is_scalar, values))
    return "other" if has_lists else "text"


def _needs_no_reading(column: pd.Series, stored: str, wanted: str) -> bool:
    if "other" in (stored, wanted) or (stored, wanted) == ("boolean", "number"):
        return True
    if stored != "text" or wanted != "text":
        return stored == wanted
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return False
    # Categories keep their order, unless a file of them would be read differently.
    levels = as_arrow([str(level) for level in column.cat.categories])
    return clean(levels).equals(levels) and not matches(levels, MISSING).any()
