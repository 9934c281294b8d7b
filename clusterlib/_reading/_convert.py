"""Reading rules: how each column's text becomes values, as plain data that is learnt once and applied again.

A rule is a dict. `kind` is number, date, boolean, text or other. Optionally, `decimal` or `dayfirst`
settles values that read both ways, and `firm` says that this overruled the custom; `unit` is a currency or %;
`missing` and `digits` tidy text, and `why` says why it is not numbers; `file` is how the file was opened.
"""

import json
from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd
from pandas.api.types import infer_dtype, is_object_dtype

from ._column import CONVENTIONS, Rule, TextColumn
from ._numbers import units
from ._text import matches

Rules = dict[Hashable, Rule]
# Kept in `DataFrame.attrs` as a JSON string, because pandas deep-copies attrs at every step.
ATTRIBUTE = "clusterlib.reading"
_KINDS = {
    "integer": "number",
    "floating": "number",
    "boolean": "boolean",
    "datetime64": "date",
    "string": "text",
}
_MIXED = (
    "string",
    "empty",
    "mixed",
    "mixed-integer",
    "mixed-integer-float",
    "decimal",
    "date",
    "datetime",
    "time",
)


def learn_rules(frame: pd.DataFrame, *, types: Mapping[Any, Any] | None = None) -> Rules:
    """A rule for every column. Those of a table from `read_table` remember how its file was written."""
    known = {
        name: rule
        for name, rule in _remembered(frame).get("rules", {}).items()
        if name in frame
        and _stored_kind(frame[name]) == rule["kind"]
        and (rule["kind"] != "text" or name not in (types or {}))
    }
    learnt = convert(frame.drop(columns=list(known)), types=types)[1]
    return {name: known.get(name) or learnt[name] for name in frame}


def apply_rules(frame: pd.DataFrame, rules: Mapping[Any, Rule]) -> tuple[pd.DataFrame, list[str]]:
    """The table with its text read by the rules, and sentences on whatever was not plain."""
    for name, rule in rules.items():
        _check(name, rule)
    typed, _, notes = convert(frame, rules=rules)
    reasons = [rule["why"] for rule in rules.values() if "why" in rule]
    return typed, list(dict.fromkeys([*_remembered(frame).get("notes", []), *reasons, *notes]))


def _check(name: Hashable, rule: Rule) -> None:
    """Rules come back from a file that anybody may have edited."""
    entries = {**rule, **rule.get("file", {})}
    texts = [entries.get(key, "") for key in ("unit", "why", "encoding", "separator")]
    if not all(isinstance(text, str) for text in texts) or any(
        rule.get(option) not in (None, *choices) for option, choices in CONVENTIONS.values()
    ):
        raise ValueError(f"the reading rule of column {name!r} is not valid")


def _remembered(frame: pd.DataFrame) -> dict[str, Any]:
    return json.loads(frame.attrs.get(ATTRIBUTE, "{}"))


def convert(
    frame: pd.DataFrame,
    *,
    rules: Mapping[Any, Rule] | None = None,
    types: Mapping[Any, Any] | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
) -> tuple[pd.DataFrame, Rules, list[str]]:
    """Read the columns that `rules` names or, without rules, all. Returns the table, its rules and notes."""
    if frame.columns.has_duplicates:
        raise ValueError(
            f"two columns are named {frame.columns[frame.columns.duplicated()][0]!r}; rename one"
        )
    arrays, learnt, columns = dict(frame.items()), {}, []
    for name, column in arrays.items():
        if rules is not None and name not in rules:
            continue
        declared, stored = (types or {}).get(name), _stored_kind(column)
        rule = rules[name] if rules is not None else {}
        if _is_ready(column, stored, rule):
            learnt[name] = rule or {"kind": stored}
            if isinstance(column.dtype, pd.DatetimeTZDtype):
                arrays[name] = column.dt.tz_convert(None)
            continue
        if stored == "text" and (
            isinstance(declared, list | tuple | dict) or declared in ("nominal", "ignore")
        ):
            rule = {"kind": "text"}
        columns.append(TextColumn(name, column, rule, numeric=declared in ("interval", "ratio")))

    for kind, given in (("number", decimal), ("date", dayfirst)):
        _settle([column for column in columns if column.kind == kind], given, separator)
    placeholders = {text for column in columns if column.kind != "text" for text in column.placeholders()}
    for column in columns:
        if column.kind == "text" and rules is None:
            column.learn_text_rule(placeholders)
        values = column.finish(column.rule.get("decimal", column.rule.get("dayfirst")))
        arrays[column.name], learnt[column.name] = pd.Series(values, frame.index), column.rule
    typed = pd.DataFrame(
        {at: array.array for at, array in enumerate(arrays.values())}, frame.index, copy=False
    )
    return (
        typed.set_axis(frame.columns, axis=1),
        learnt,
        [note for column in columns for note in column.notes],
    )


def _stored_kind(column: pd.Series) -> str:
    values = column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else column
    inferred = infer_dtype(values)
    if is_object_dtype(values) and inferred in (*_KINDS, *_MIXED):
        return "text" if inferred != "mixed" or all(map(pd.api.types.is_scalar, values)) else "other"
    return _KINDS.get(inferred, "other")


def _is_ready(column: pd.Series, stored: str, rule: Rule) -> bool:
    """Whether the column needs no reading."""
    wanted = rule.get("kind", stored)
    if "other" in (stored, wanted) or (stored, wanted) == ("boolean", "number"):
        return True
    return stored == wanted and (stored != "text" or isinstance(column.dtype, pd.CategoricalDtype))


def _settle(columns: list[TextColumn], given: Any, separator: str | None) -> None:
    """Put a convention in the rule of each column of one kind, or refuse where it matters and nothing tells.

    In order: the option, the column's own values, the other columns, the saved rule, the plainest reading.
    """
    if not columns:
        return
    option, choices = CONVENTIONS[columns[0].kind]
    shown = [column.proven() for column in columns]
    for column, own in zip(columns, shown, strict=True):
        if not own and not column.rule.get("firm") and column.customary() is not None:
            own.append(column.customary())
    # A column that keeps to its saved rule says nothing new about the file.
    news = {
        c for column, own in zip(columns, shown, strict=True) for c in own if c != column.rule.get(option)
    }
    for column, own in zip(columns, shown, strict=True):
        ambiguous, proven = column.ambiguous(), column.proven()
        if given is not None:
            if ambiguous.any() and proven and given not in proven:
                contrary = pd.isna(column.readings[choices.index(given)]) & pd.notna(
                    column.readings[1 - choices.index(given)]
                )
                raise ValueError(
                    f"column {column.name!r} holds {column.values.examples(contrary, 1)}, "
                    f"which does not fit {option}={given!r}"
                )
            if own and given not in own and not proven:
                column.rule["firm"] = True
            candidates = [given]
        else:
            candidates = own or list(news) or _by_default(column, option, separator)
        if len(candidates) != 1 and ambiguous.any():
            raise ValueError(_ambiguity(column, len(proven) > 1))
        column.rule[option] = candidates[0] if len(candidates) == 1 else None


def _by_default(column: TextColumn, option: str, separator: str | None) -> list[Any]:
    saved = column.rule.get(option)
    if option == "dayfirst":
        return [] if saved is None else [saved]
    if saved is not None:
        # Semicolons where there were commas, or the reverse, mean that another locale saved this file.
        moved = {separator, column.rule.get("file", {}).get("separator")} == {",", ";"}
        return [] if moved and saved != ("," if separator == ";" else ".") else [saved]
    texts = column.values.texts
    # Beside whole hundreds, a mark before three digits is more likely a thousands mark.
    grouped = matches(texts, r"\D*\d{3}\D*").sum() >= 2
    if matches(texts.filter(column.ambiguous()), ".*,.*").any():
        return ["."] if grouped and separator == "," else []
    if column.ambiguous().any():
        money = set(units(texts)) - {"%"}
        return [] if grouped or money or separator == ";" else ["."]
    return []


def _ambiguity(column: TextColumn, both: bool) -> str:
    ambiguous = column.ambiguous()
    first, second = (reading[ambiguous][0] for reading in column.readings)
    start = f"column {column.name!r} {'is written in two ways, and ' if both else ''}holds "
    start += column.values.examples(ambiguous, 1)
    if column.kind == "number":
        return f"{start}, which may be {first:g} or {second:g}; read the file with decimal='.' or decimal=','"
    one, other = (pd.Timestamp(value).strftime("%d %B").lstrip("0") for value in (first, second))
    return f"{start}, which may be {one} or {other}; read the file with dayfirst=True or dayfirst=False"
