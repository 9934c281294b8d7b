"""From the flags that name columns to Python's options. `_remedies` goes the other way."""

import argparse
import re
import shlex
from collections.abc import Collection, Iterator
from typing import Any

import pandas as pd

from .._table.options import suggest

_TYPE_FLAGS = ("ignore", "interval", "ratio", "nominal", "symmetric", "ordinal", "asymmetric")
_FLAGS_WITH_VALUES = ("ordinal", "asymmetric", "weight")
_WEIGHT = re.compile(r"\d+\.?\d*|\.\d+")
_UNESCAPED_COMMA = re.compile(r"(?<!\\),")


def column_options(arguments: argparse.Namespace, table: pd.DataFrame) -> dict[str, Any]:
    """The options of `segment` that are about columns, given the table as it is written."""
    columns = table.columns
    row_weight = arguments.row_weight
    return {
        "types": _types(arguments, columns),
        "feature_weights": _feature_weights(arguments, columns),
        "describe": list(dict(_named(arguments, "describe", columns))),
        "sample_weight": None if row_weight is None else find_column(row_weight, "row-weight", columns),
        "missing": _missing(arguments.missing, table),
    }


def _types(arguments: argparse.Namespace, columns: Collection[str]) -> dict[str, Any]:
    types: dict[str, Any] = {}
    for kind in _TYPE_FLAGS:
        for name, value in _named(arguments, kind, columns):
            declared: Any = kind
            if value is not None:
                declared = _listed(value) if kind == "ordinal" else {kind: value}
            if types.setdefault(name, declared) != declared:
                raise ValueError(f"column {name!r} is given two types, one of them by --{kind}; keep one")
    return types


def _feature_weights(arguments: argparse.Namespace, columns: Collection[str]) -> dict[str, float] | str:
    weights = {}
    for name, value in _named(arguments, "weight", columns):
        if value is None or not _WEIGHT.fullmatch(value):
            raise ValueError(f"--weight needs a number, 0 or more, as in --weight {shlex.quote(f'{name}=2')}")
        weights[name] = float(value)
    if arguments.equal_weights and weights:
        raise ValueError("--equal-weights and --weight contradict each other; keep one")
    return "equal" if arguments.equal_weights else weights


def _missing(words: list[str], table: pd.DataFrame) -> list[str] | dict[str, list[str]] | None:
    """Each word is VALUE, for every column, or COLUMN=VALUE."""
    everywhere: list[str] = []
    by_column: dict[str, list[str]] = {}
    for word in words:
        name, value = _split_at_equals(word, table.columns)
        # An answer such as "99=Refused", or "No, never", is one value.
        if value is None or (name not in table and _is_a_cell(word, table)):
            everywhere += [word] if _is_a_cell(word, table) else _listed(word)
        else:
            name = find_column(name, "missing", table.columns)
            codes = by_column.setdefault(name, [])
            codes += [value] if _is_a_cell(value, table[[name]]) else _listed(value)
    if not by_column:
        return everywhere or None
    names = table.columns if everywhere else by_column
    return {name: [*everywhere, *by_column.get(name, [])] for name in names}


def _is_a_cell(text: str, table: pd.DataFrame) -> bool:
    return bool(table.isin([text]).any(axis=None))


def _named(
    arguments: argparse.Namespace, flag: str, columns: Collection[str]
) -> Iterator[tuple[str, str | None]]:
    """Each column that a flag names, with what follows its "=". A name may itself hold "=" or ","."""
    for word in getattr(arguments, flag):
        parts = [word] if _names_one_column(word, flag, columns) else word.split(",")
        for part in parts:
            name, value = _split_at_equals(part, columns) if flag in _FLAGS_WITH_VALUES else (part, None)
            yield find_column(name, flag, columns), value


def _names_one_column(word: str, flag: str, columns: Collection[str]) -> bool:
    """Otherwise its commas stand between columns."""
    if word in columns:
        return True
    if flag == "weight":
        return word.rpartition("=")[0] in columns
    return flag in _FLAGS_WITH_VALUES and "=" in word


def _split_at_equals(word: str, columns: Collection[str]) -> tuple[str, str | None]:
    if word in columns or "=" not in word:
        return word, None
    cuts = [position for position, mark in enumerate(word) if mark == "="]
    cut = next((position for position in cuts if word[:position] in columns), cuts[0])
    return word[:cut], word[cut + 1 :]


def find_column(name: str, flag: str, columns: Collection[str]) -> str:
    # The reader tidies the spaces in a header, so the same is done to a name that was copied from it.
    for spelling in (name, " ".join(name.split())):
        if spelling in columns:
            return spelling
    raise ValueError(f"--{flag} names {name!r}, which is not a column; {suggest(name, columns)}")


def _listed(text: str) -> list[str]:
    r"""Values between commas. A comma inside a value is written `\,`."""
    return [part.replace(r"\,", ",").strip() for part in _UNESCAPED_COMMA.split(text)]
