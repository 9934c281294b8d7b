"""The saved form of a segmentation. docs/segmentation.md describes format 1, which must open for ever."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._output import FilePath, whole_file
from .._reading import apply_rules
from ._fields import TRANSFORMS, TYPES, Field
from ._mixture import Costs

FORMAT = 1
# Each table's index, and the columns that Segmentation or the report cannot do without.
TABLES = {
    "traits": ([], ["segment", "column", "level", "value", "overall", "text"]),
    "described": ([], ["column", "level", "segment", "value", "low", "high", "overall", "rows"]),
    "candidates": (["k"], ["score", "separated", "smallest_share", "allowed", "chosen"]),
    "columns": (["column"], ["role", "type", "transform", "weight", "why"]),
    "importance": (["column"], ["importance"]),
    "profile": (["cluster", "column"], ["centre"]),
    "rules": ([], ["cluster", "rule", "rows", "precision", "coverage"]),
}
_STORED = {"float": float, "integer": int, "boolean": bool, "text": str, "any": object}


def write(parts: Mapping[str, Any], path: FilePath) -> None:
    """Save the attributes of a Segmentation."""
    costs, reading = parts["_costs"], parts["reading"]
    segments = zip(parts["names"], costs.base, parts["stability"], strict=True)
    document = {
        "format": FORMAT,
        **{key: parts[key] for key in ("structure", "reason", "notes")},
        "segments": [{"name": name, "cost": cost, "stability": _cell(s)} for name, cost, s in segments],
        "clustered": [_entry(f, reading) | _term(costs, j) for j, f in enumerate(parts["_clustered"])],
        "described": [_entry(field, reading) for field in parts["_described"]],
        "tables": {name: _table(parts[name], bool(index)) for name, (index, _) in TABLES.items()},
    }
    # The labels get one line, not one each.
    text = json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False).removesuffix("\n}")
    labels = json.dumps(parts["labels"].tolist(), separators=(",", ":"))
    with whole_file(path) as draft:
        draft.write_text(f'{text},\n "labels": {labels}\n}}\n', encoding="utf-8")


def read(path: FilePath) -> dict[str, Any]:
    """The attributes of a Segmentation."""
    content = Path(path).read_bytes()
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"{path} is damaged, or is not a saved segmentation: it is not JSON ({error})"
        ) from None
    version = document.get("format") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise ValueError(f"{path} is damaged, or is not a saved segmentation: it has no format number")
    if version > FORMAT:
        raise ValueError(
            f"{path} has format {version}, and this release reads up to format {FORMAT}; upgrade clusterlib"
        )
    try:
        return _parts(document)
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError) as error:
        fault = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
        raise ValueError(f"{path} is damaged: {fault}; restore it, or segment the table again") from None


def _entry(field: Field, reading: Mapping[Any, Any]) -> dict[str, Any]:
    entry = {"name": _cell(field.name), "type": field.type, "reading": reading[field.name]}
    if field.has_levels:
        entry |= {"levels": field.levels, "rare_levels": field.rare, "match_case": field.exact}
    if field.type != "category":
        entry |= {"transform": field.transform, "unit": field.unit, "range": field.seen}
        entry |= {"limits": field.limits, "mean": field.mean, "deviation": field.deviation}
    return entry


def _term(costs: Costs, position: int) -> dict[str, Any]:
    if position in costs.numbers:
        weight, centres = costs.numbers[position]
        return {"term": {"factor": weight, "centres": centres.tolist()}}
    table = costs.categories.get(position)
    return {"term": None if table is None else {"costs": table.tolist()}}


def _table(table: pd.DataFrame | pd.Series, indexed: bool) -> dict[str, Any]:
    kinds = {"f": "float", "i": "integer", "u": "integer", "b": "boolean"}
    return {
        name: {
            "type": "text"
            if isinstance(values.dtype, pd.StringDtype)
            else kinds.get(values.dtype.kind, "any"),
            "values": [_cell(value) for value in values.tolist()],
        }
        for name, values in table.reset_index(drop=not indexed).items()
    }


def _cell(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_cell(part) for part in value]
    if isinstance(value, pd.Timestamp):
        return {"date": value.isoformat()}
    if isinstance(value, pd.Timedelta):
        return {"duration": value.isoformat()}
    value = value.item() if isinstance(value, np.generic) else value
    if pd.isna(value):
        return None
    if not isinstance(value, str | int | float):
        raise ValueError(f"cannot save {value!r}; name the columns with text or numbers")
    return value


def _value(cell: Any) -> Any:
    if isinstance(cell, dict):
        return pd.Timestamp(cell["date"]) if "date" in cell else pd.Timedelta(cell["duration"])
    return tuple(map(_value, cell)) if isinstance(cell, list) else cell


def _parts(document: dict[str, Any]) -> dict[str, Any]:
    segments, entries = document["segments"], [*document["clustered"], *document["described"]]
    k, fields, split = len(segments), [_field(entry) for entry in entries], len(document["clustered"])
    costs = Costs(_numbers([segment["cost"] for segment in segments], (k,)), {}, {})
    for position, (field, entry) in enumerate(zip(fields[:split], entries, strict=False)):
        if (term := entry["term"]) is None:
            continue
        if field.type == "category":
            costs.categories[position] = _numbers(term["costs"], (len(field.levels) + 2, k))
        else:
            costs.numbers[position] = float(_numbers(term["factor"], ())), _numbers(term["centres"], (k,))

    tables = {name: _frame(document["tables"][name], *layout) for name, layout in TABLES.items()}
    labels, index = np.array(document["labels"]), pd.RangeIndex(k, name="segment")
    reading = {field.name: entry["reading"] for field, entry in zip(fields, entries, strict=True)}
    roles = tables["columns"]["role"]
    _require(costs.numbers or costs.categories, "no column has a term")
    _require(
        labels.ndim == 1 and np.array_equal(np.unique(labels), index), "the labels do not fit the segments"
    )
    _require(document["structure"] in ("strong", "weak", "none"), "the structure is unknown")
    for role, listed in (("clustered", fields[:split]), ("described", fields[split:])):
        _require(list(roles.index[roles == role]) == [f.name for f in listed], f"the {role} columns disagree")
    for rule in reading.values():
        _require(rule["kind"] in ("number", "date", "boolean", "text", "other"), "a reading rule is unknown")
    apply_rules(pd.DataFrame({name: [None] for name in reading}), reading)
    return tables | {
        "labels": pd.Series(labels, name="segment", dtype=int),
        "structure": document["structure"],
        "reason": _texts([document["reason"]])[0],
        "notes": list(_texts(document["notes"])),
        "names": pd.Series(_texts([segment["name"] for segment in segments]), index, name="name"),
        "stability": pd.Series([s["stability"] for s in segments], index, float, "stability"),
        "importance": tables["importance"]["importance"],
        "reading": reading,
        "_clustered": fields[:split],
        "_described": fields[split:],
        "_costs": costs,
    }


def _field(entry: dict[str, Any]) -> Field:
    name, kind, details = _value(entry["name"]), entry["type"], dict[str, Any]()
    _require(kind in TYPES, f"column {name!r} has the unknown type {kind!r}")
    if kind in ("ordinal", "category"):
        levels, rare = _texts(entry["levels"]), entry["rare_levels"]
        _require(
            len(set(levels)) == len(levels) and type(entry["match_case"]) is bool, f"{name!r} has bad levels"
        )
        details |= {
            "levels": levels,
            "rare": None if rare is None else _texts(rare),
            "exact": entry["match_case"],
        }
    if kind != "category":
        details |= {key: float(_numbers(entry[key], ())) for key in ("unit", "mean", "deviation")}
        seen, limits = (tuple(_numbers(entry[key], (2,)).tolist()) for key in ("range", "limits"))
        details |= {"transform": entry["transform"], "seen": seen, "limits": limits}
        sound = min(details["unit"], details["deviation"]) > 0 and limits[0] <= limits[1]
        _require(sound and entry["transform"] in TRANSFORMS, f"column {name!r} has an impossible scale")
    return Field(name, kind, symbol=entry["reading"].get("unit") or "", **details)


def _frame(stored: dict[str, Any], index: list[str], needed: list[str]) -> pd.DataFrame:
    _require(len({len(column["values"]) for column in stored.values()}) == 1, "a table is ragged")
    frame = pd.DataFrame(
        {
            name: pd.Series([_value(cell) for cell in column["values"]], dtype=_STORED[column["type"]])
            for name, column in stored.items()
        }
    )
    _require(set(needed) <= set(frame), f"a table lacks one of {needed}")
    return frame.set_index(index) if index else frame


def _numbers(values: Any, shape: tuple[int, ...]) -> np.ndarray:
    numbers = np.array(values)
    sound = numbers.dtype.kind in "if" and numbers.shape == shape and np.isfinite(numbers).all()
    _require(sound, f"expected finite numbers of shape {shape}, not {str(values)[:60]}")
    return numbers.astype(float)


def _texts(values: Any) -> tuple[str, ...]:
    sound = isinstance(values, list) and all(isinstance(value, str) for value in values)
    _require(sound, f"expected text, not {str(values)[:60]}")
    return tuple(values)


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)
