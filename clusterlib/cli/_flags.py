"""Between flags and Python's options, in both directions."""

import argparse
import ast
import re
import shlex
from collections.abc import Collection, Iterator
from typing import Any

from .._table.options import suggest

_PLAIN_TYPES = ("ignore", "interval", "ratio", "nominal", "symmetric")
_FLAGS = {
    "n_clusters": "--clusters",
    "min_share": "--min-share",
    "random_state": "--seed",
    "feature_weights": "--weight",
    "header_row": "--header-row",
    "footer_rows": "--footer-rows",
}
# Advice that spells out no option.
_PHRASES = {
    r"as in \{'asymmetric': (.*)\}$": r"as in --asymmetric COLUMN=\1",
    r"(?<=give its levels )as a list|(?<=list all the levels )in types": "as --ordinal COLUMN=LOW,...,HIGH",
    r"declare it (interval|nominal)\b": r"use --\1",
    r"(?<=declared )in types": "with --nominal or --interval",
    r"(?<=with )types(?= or)": "--nominal",
}
_QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_OPTION = re.compile(
    # Quoted text is matched first, and left alone: it is the user's.
    rf"{_QUOTED}|\b(?P<name>{'|'.join(_FLAGS)}|types|describe|sheet|separator|decimal|encoding|dayfirst)\b"
    rf"(?:=(?P<value>{_QUOTED}|[\[{{](?:{_QUOTED}|[^]}}])*[]}}]+|True|False|\d+(?:\.\d+)?))?"
)


def column_options(arguments: argparse.Namespace, columns: Collection[str]) -> dict[str, Any]:
    """`types`, `feature_weights` and `describe`, from the column flags."""
    types: dict[str, Any] = {}
    for kind in (*_PLAIN_TYPES, "ordinal", "asymmetric"):
        for name, value in _named(arguments, kind, columns):
            declared: Any = kind
            if value is not None:
                levels = [level.strip() for level in value.split(",")]
                declared = levels if kind == "ordinal" else {kind: value}
            if types.setdefault(name, declared) != declared:
                raise ValueError(f"column {name!r} is given two types, one of them by --{kind}; keep one")
    weights = {}
    for name, value in _named(arguments, "weight", columns):
        if not re.fullmatch(r"\d+\.?\d*|\.\d+", value or ""):
            raise ValueError(f"--weight needs a number, 0 or more, as in --weight {shlex.quote(f'{name}=2')}")
        weights[name] = float(value or 0)
    describe = list(dict(_named(arguments, "describe", columns)))
    return {"types": types, "feature_weights": weights, "describe": describe}


def _named(
    arguments: argparse.Namespace, flag: str, columns: Collection[str]
) -> Iterator[tuple[str, str | None]]:
    """Each column that a flag names, with what follows its "=". A name may itself hold "=" or ","."""
    for word in getattr(arguments, flag):
        has_value = flag in ("ordinal", "asymmetric", "weight") and "=" in word
        whole = word in columns or (has_value and (flag != "weight" or word.rpartition("=")[0] in columns))
        for part in [word] if whole else word.split(","):
            name, value = part, None
            if has_value and part not in columns and "=" in part:
                cuts = [at for at, mark in enumerate(part) if mark == "="]
                cut = next((at for at in cuts if part[:at] in columns), cuts[0])
                name, value = part[:cut], part[cut + 1 :]
            if (name := " ".join(name.split()) if name not in columns else name) not in columns:
                raise ValueError(f"--{flag} names {name!r}, which is not a column; {suggest(name, columns)}")
            yield name, value


def with_flags(message: str) -> str:
    """A message of the library, with each option spelt as its flag.

    >>> with_flags("pass types={'unit cost': 'ratio'} or dayfirst=False, or lower min_share")
    "pass --ratio 'unit cost' or --monthfirst, or lower --min-share"
    """
    for phrase, flagged in _PHRASES.items():
        message = re.sub(phrase, flagged, message)
    return _OPTION.sub(_flag, message)


def _flag(found: re.Match[str]) -> str:
    name = found["name"]
    try:
        value = ast.literal_eval(found["value"])
    except (ValueError, SyntaxError):
        return _FLAGS.get(name, found[0]) if found["value"] is None else found[0]
    if name == "dayfirst":
        return "--dayfirst" if value else "--monthfirst"
    if name == "types":
        return " ".join(f"--{kind} {shlex.quote(str(column))}" for column, kind in value.items())
    if isinstance(value, dict):
        value = [f"{column}={weight}" for column, weight in value.items()]
    words = [f"'{value}'"] if name == "decimal" else [shlex.quote(str(word)) for word in _listed(value)]
    return " ".join([_FLAGS.get(name, f"--{name}"), *words])


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
