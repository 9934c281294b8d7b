"""The saved form of a segmentation. `model.schema.json` describes format 2; format 1 is upgraded to it."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._notes import Note, Remedy
from .._output import FilePath, whole_file
from .._table import Column
from ._cost_model import CostModel
from ._drift import Baseline
from ._fields import Field, MultiSelectOption
from ._model import Model
from ._result import Result
from ._saved_tables import from_cell, from_table, to_cell, to_table

FORMAT = 2
SCHEMA = Path(__file__).with_name("model.schema.json")
QUOTED_FAULT = 150  # characters; the validator quotes the whole of what is wrong

FORMAT_1_TYPES = {
    "number": ("interval", None),
    "date": ("interval", "date"),
    "duration": ("interval", "duration"),
    "ordinal": ("ordinal", None),
    "category": ("nominal", None),
}
# Each table's index.
_TABLES = {
    "traits": [],
    "described": [],
    "candidates": ["k"],
    "columns": ["column"],
    "importance": ["column"],
    "profile": ["cluster", "column"],
    "rules": [],
    "borders": [],
    "splits": [],
}


def write(result: Result, path: FilePath) -> None:
    """Save the attributes of a Segmentation."""
    parts = vars(result)
    model: Model = parts["model"]
    cost_model = model.cost_model
    sizes = [None] * cost_model.n_segments if model.weighted_sizes is None else model.weighted_sizes.tolist()
    segments = zip(parts["names"], parts["stability"], sizes, strict=True)
    components = zip(cost_model.base.tolist(), cost_model.segment_of.tolist(), strict=True)
    document = {
        "format": FORMAT,
        "structure": parts["structure"],
        "reason": parts["reason"],
        "notes": result.notes,
        "remedies": [_to_remedies(note if note.remedies else None) for note in result.remarks],
        "segments": [
            {
                "name": name,
                "renamed": name in parts["own_names"],
                "stability": to_cell(stability),
                "weight": size,
            }
            for name, stability, size in segments
        ],
        "components": [{"cost": cost, "segment": segment} for cost, segment in components],
        "fallback": cost_model.fallback,
        "weighted": model.is_weighted,
        "weight_column": to_cell(model.weight_column),
        "clustered": [
            _to_entry(own, parts) | _to_term(cost_model, j) for j, own in enumerate(model.clustered)
        ],
        "described": [_to_entry(own, parts) for own in model.described],
        "weight_reading": parts["reading"].get(model.weight_column),
        "tables": {name: to_table(parts[name], bool(index)) for name, index in _TABLES.items()},
    }
    text = json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False).removesuffix("\n}")
    # The long lists get one line each.
    overlaps = None if model.overlaps is None else model.overlaps.tolist()
    for key, values in {"overlaps": overlaps, "labels": parts["labels"].tolist()}.items():
        text += f',\n "{key}": {json.dumps(values, separators=(",", ":"))}'
    with whole_file(path) as draft:
        draft.write_text(f"{text}\n}}\n", encoding="utf-8")


def read(path: FilePath) -> dict[str, Any]:
    """The attributes of a Segmentation."""
    import jsonschema  # slow to load, and only needed here

    content = Path(path).expanduser().read_bytes()
    try:
        document = json.loads(content, parse_constant=str)  # NaN is no JSON, and as text fails the schema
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
        if version == 1:
            document = _upgraded(document)
        jsonschema.Draft202012Validator(json.loads(SCHEMA.read_bytes())).validate(document)
        return _parts(document)
    except jsonschema.ValidationError as error:
        fault = f"at {error.json_path}, {error.message[-QUOTED_FAULT:]}"
    except KeyError as error:
        fault = f"{error} is missing or unknown"
    except (IndexError, TypeError, ValueError, AttributeError, OverflowError) as error:
        fault = str(error)
    raise ValueError(f"{path} is damaged: {fault}; restore it, or segment the table again")


def tables_that_format_1_lacks() -> dict[str, pd.DataFrame]:
    borders = {"segment": int, "neighbour": int, "density": float, "real": bool}
    splits = {"k": int, "segment": int, "next_k": int, "next_segment": int, "share": float}
    return {
        name: pd.DataFrame(columns=list(types)).astype(types)
        for name, types in {"borders": borders, "splits": splits}.items()
    }


def _upgraded(old: dict[str, Any]) -> dict[str, Any]:
    """Format 1 as format 2. Blank rows are scored as they were then, and drift cannot be measured."""

    def entry(own: dict[str, Any]) -> dict[str, Any]:
        kind, clock = FORMAT_1_TYPES[own["type"]]
        scale = {"floor": own["unit"]} if "unit" in own else {}
        return own | scale | {"type": kind, "clock": clock, "tick": None, "copy": False, "baseline": None}

    lacking = {name: to_table(table, indexed=False) for name, table in tables_that_format_1_lacks().items()}
    return old | {
        "format": FORMAT,
        "remedies": [None] * len(old["notes"]),
        "segments": [segment | {"renamed": False, "weight": None} for segment in old["segments"]],
        "components": [{"cost": own["cost"], "segment": j} for j, own in enumerate(old["segments"])],
        "fallback": None,
        "weighted": False,
        "weight_column": None,
        "weight_reading": None,
        "clustered": [entry(own) for own in old["clustered"]],
        "described": [entry(own) for own in old["described"]],
        "tables": old["tables"] | lacking,
        "overlaps": None,
    }


def _to_remedies(note: Note | None) -> dict[str, Any] | None:
    def plain(value: Any) -> Any:
        return {str(name): each for name, each in value.items()} if isinstance(value, dict) else value

    if note is None:
        return None
    return {
        "text": note.text,
        "options": [vars(replace(own, value=plain(own.value))) for own in note.remedies],
    }


def _to_entry(field: Field, parts: Mapping[str, Any]) -> dict[str, Any]:
    baseline = (parts["model"].baselines or {}).get(field.name)
    entry = {
        "name": to_cell(field.name),
        "type": field.column.kind,
        "clock": field.column.clock,
        "reading": parts["reading"][field.source],
        "tick": field.option
        and {
            "source": to_cell(field.source),
            "option": field.option.text,
            "separator": field.option.separator,
        },
        "copy": field.is_copy,
        "baseline": baseline and {"edges": baseline.edges.tolist(), "counts": baseline.counts.tolist()},
    }
    if field.has_levels:
        entry |= {"levels": field.levels, "rare_levels": field.rare, "match_case": field.exact}
    if not field.is_category:
        entry |= {"transform": field.transform, "floor": field.column.floor, "range": field.seen}
        entry |= {"limits": field.limits, "mean": field.mean, "deviation": field.deviation}
    return entry


def _to_term(cost_model: CostModel, position: int) -> dict[str, Any]:
    if position in cost_model.numbers:
        factor, centres = cost_model.numbers[position]
        return {"term": {"factor": factor, "centres": centres.tolist()}}
    table = cost_model.categories.get(position)
    return {"term": None if table is None else {"costs": table.tolist()}}


def _parts(document: dict[str, Any]) -> dict[str, Any]:
    """The schema has checked each value. What is checked here is that they fit each other."""
    model = _model(document)
    segments = pd.DataFrame(document["segments"]).rename_axis("segment")
    labels = np.array(document["labels"])
    tables = {name: from_table(document["tables"][name], index) for name, index in _TABLES.items()}
    roles = tables["columns"]["role"]
    _require(
        labels.ndim == 1 and set(labels.tolist()) == set(segments.index), "the labels do not fit the segments"
    )
    _require(
        set(model.cost_model.segment_of) == set(segments.index), "the components do not fit the segments"
    )
    _require(model.cost_model.fallback in (None, *segments.index), "the fallback is no segment")
    for role, fields in {"clustered": model.clustered, "described": model.described}.items():
        _require(
            list(roles.index[roles == role]) == [own.name for own in fields], f"the {role} columns disagree"
        )

    entries = zip(
        [*model.clustered, *model.described], document["clustered"] + document["described"], strict=True
    )
    reading = {field.source: entry["reading"] for field, entry in entries}
    if model.weight_column is not None:
        reading[model.weight_column] = document["weight_reading"]
    remedies = zip(document["notes"], document["remedies"], strict=True)
    return tables | {
        "labels": pd.Series(labels, name="segment", dtype=int),
        "structure": document["structure"],
        "reason": document["reason"],
        "names": segments["name"],
        "stability": segments["stability"].astype(float),
        "importance": tables["importance"]["importance"],
        "reading": reading,
        "model": model,
        "remarks": [
            Note(own["text"], remedies=tuple(_remedy(option, roles.index) for option in own["options"]))
            if own
            else Note(text)
            for text, own in remedies
        ],
        "own_names": frozenset(segments["name"][segments["renamed"]]),
    }


def _model(document: dict[str, Any]) -> Model:
    components = pd.DataFrame(document["components"])
    k = len(components)
    clustered = [_field(entry) for entry in document["clustered"]]
    described = [_field(entry) for entry in document["described"]]
    base = _shaped(components["cost"].tolist(), (k,))
    cost_model = CostModel(base, {}, {}, components["segment"].to_numpy(int), document["fallback"])
    for j, (field, entry) in enumerate(zip(clustered, document["clustered"], strict=True)):
        term = entry["term"]
        if term and field.is_category:
            cost_model.categories[j] = _shaped(term["costs"], (field.n_codes, k))
        elif term:
            cost_model.numbers[j] = float(term["factor"]), _shaped(term["centres"], (k,))
    _require(cost_model.columns, "no column has a term")

    baselines = {}
    for field, entry in zip(
        clustered + described, document["clustered"] + document["described"], strict=True
    ):
        if stored := entry["baseline"]:
            counts = _shaped(stored["counts"], (len(stored["edges"]) + 2,))
            baselines[field.name] = Baseline(np.array(stored["edges"], float), counts.astype(int))
    _require(len(baselines) in (0, len(clustered + described)), "a column lacks its baseline")
    overlaps = document["overlaps"]
    sizes = [segment["weight"] for segment in document["segments"]]
    return Model(
        clustered=clustered,
        described=described,
        cost_model=cost_model,
        weight_column=from_cell(document["weight_column"]),
        is_weighted=document["weighted"],
        baselines=baselines or None,
        overlaps=None if overlaps is None else _shaped(overlaps, (len(overlaps), k, k)),
        weighted_sizes=None if None in sizes else np.array(sizes, float),
    )


def _field(entry: dict[str, Any]) -> Field:
    levels = tuple(entry.get("levels", ()))
    column = Column(from_cell(entry["name"]), entry["type"], levels=levels, clock=entry["clock"])
    tick = entry["tick"] and MultiSelectOption(
        from_cell(entry["tick"]["source"]), entry["tick"]["option"], entry["tick"]["separator"]
    )
    field = Field(column, option=tick, symbol=entry["reading"].get("unit") or "", is_copy=entry["copy"])
    if field.has_levels:
        rare = entry["rare_levels"]
        field = replace(field, rare=None if rare is None else tuple(rare), exact=entry["match_case"])
    if field.is_category:
        return field
    _require(entry["limits"][0] <= entry["limits"][1], f"column {field.name!r} has impossible limits")
    return replace(
        field,
        column=replace(column, floor=entry["floor"]),
        transform=entry["transform"],
        seen=tuple(entry["range"]),
        limits=tuple(entry["limits"]),
        mean=entry["mean"],
        deviation=entry["deviation"],
    )


def _shaped(values: list[Any], shape: tuple[int, ...]) -> np.ndarray:
    numbers = np.array(values, float)
    is_sound = numbers.shape == shape and np.isfinite(numbers).all()
    _require(is_sound, f"expected finite numbers of shape {shape}, not {numbers.shape}")
    return numbers


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def _remedy(stored: dict[str, Any], names: pd.Index) -> Remedy:
    """JSON has made text of the column names that are keys."""
    value = stored["value"]
    if isinstance(value, dict):
        name_of = {str(name): name for name in names}
        value = {name_of.get(text, text): each for text, each in value.items()}
    return Remedy(stored["option"], value, stored["purpose"])
