"""A result as JSON, in format 3. msgspec checks a file against `Document`, and names a fault's path.

A row joins the segment of its cheapest component, the first on a tie. A component's total starts at its cost,
and each clustered column adds its term. A column's other keys are those of a `Field`.

A column's name and a table's cell are text, a number, a boolean, null for missing, a list for a name of
several parts, or {"date": ...} or {"duration": ...} in ISO 8601.

Format 2 has the same layout, but for some later keys. `_upgrade` brings format 1 to it.
"""

from collections.abc import Callable, Hashable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Required, TypedDict

import msgspec
import numpy as np
import pandas as pd
from msgspec import Meta, Struct
from msgspec.structs import asdict

from .._notes import Note, Remedy
from .._output import FilePath, whole_file
from ._cost_model import CostModel
from ._fields import Field
from ._result import Model, Result

FORMAT = 3

# Each table's index, and the other columns that it cannot do without.
_TABLES = {
    "traits": ([], ["segment", "column", "level", "value", "overall", "text"]),
    "described": ([], ["column", "level", "segment", "value", "low", "high", "overall", "rows"]),
    "candidates": (["k"], ["score", "separated", "smallest_share", "allowed", "chosen"]),
    "columns": (["column"], ["role", "type", "transform", "weight", "why"]),
    "importance": (["column"], ["importance"]),
    "profile": (["cluster", "column"], ["centre"]),
    "rules": ([], ["cluster", "rule", "rows", "precision", "coverage"]),
    "borders": ([], ["segment", "neighbour", "density", "real"]),
    "splits": ([], ["k", "segment", "next_k", "next_segment", "share"]),
}
_TYPE_NAMES = {"f": "float", "i": "integer", "u": "integer", "b": "boolean", "M": "date", "m": "duration"}
_DTYPES: dict[str, Any] = {"float": float, "integer": int, "boolean": bool, "text": str, "any": object}
_DTYPES |= {"date": "datetime64[us]", "duration": "timedelta64[us]"}
_KEYS = {"term", "clock", "tick", "copy", "baseline"}
_NUMBER_KEYS = {"transform", "floor", "limits", "mean", "deviation"}


Count = Annotated[int, Meta(ge=0)]


class FileOptions(TypedDict, total=False):
    separator: Annotated[str, Meta(min_length=1, max_length=1)]
    encoding: str
    sheet: str | int
    header_row: Count
    footer_rows: Count


class Reading(TypedDict, total=False):
    """How a column's text becomes values. `_reading` says what each key means."""

    kind: Required[Literal["number", "date", "duration", "boolean", "text", "other"]]
    decimal: Literal[".", ","] | None
    dayfirst: bool | None
    firm: bool
    unit: str
    codes: list[str]
    missing: list[str]
    digits: Annotated[int, Meta(ge=1, le=1000)]
    file: FileOptions
    # From format 3 on.
    version: int
    yearfirst: bool | None
    last_year: int
    minutesfirst: bool | None
    multipliers: bool
    worded: bool


class Term(Struct, omit_defaults=True):
    """A number adds `factor * (z - centres[component])^2`, unless it is missing.

    A category adds `costs[i][component]`, where i runs over its levels, then any other value, then missing.
    """

    factor: Annotated[float, Meta(ge=0)] | None = None
    centres: np.ndarray | None = None
    costs: np.ndarray | None = None


class Entry(Field, frozen=True):
    term: Term | None = None  # null for weight 0


class Segment(Struct):
    name: str
    renamed: bool  # whether the user gave the name
    stability: float | None
    weight: float | None  # the sum of its rows' weights, if they had any


class Component(Struct):
    """A class of the fitted mixture. A merged segment has several."""

    cost: float
    segment: Count


class Remedies(Struct):
    """A note's text without the options that overrule it, and those as data."""

    text: str
    options: list[Remedy]


class TableColumn(Struct):
    type: Literal["float", "integer", "boolean", "text", "date", "duration", "any"]
    values: list[Hashable]


class Document(Struct):
    format: int
    structure: Literal["strong", "weak", "none"]
    reason: str
    notes: list[str]
    remedies: list[Remedies | None]  # for each note
    segments: Annotated[list[Segment], Meta(min_length=2)]
    components: list[Component]
    fallback: Count | None  # the segment of a blank row; with null, it is scored like any other
    weighted: bool
    weight_column: Hashable
    weight_reading: dict[str, Any] | None
    clustered: list[Entry]
    described: list[Entry]
    tables: dict[str, dict[str, TableColumn]]  # the attributes of the same names
    overlaps: np.ndarray | None  # of each component with each one of each bootstrap refit
    labels: list[int]  # of the fitted rows, by position


def write(result: Result, path: FilePath) -> None:
    model = result.model
    cost_model = model.cost_model
    sizes = [None] * result.n_clusters if model.weighted_sizes is None else model.weighted_sizes
    segments = zip(result.names, result.stability, sizes, strict=True)
    terms = {j: Term(*term) for j, term in cost_model.numbers.items()}
    terms |= {j: Term(costs=costs) for j, costs in cost_model.categories.items()}
    document = Document(
        format=FORMAT,
        structure=result.structure,  # type: ignore[arg-type]
        reason=result.reason,
        notes=result.notes,
        remedies=[_to_remedies(note) if note.remedies else None for note in result.remarks],
        segments=[Segment(name, name in result.own_names, *figures) for name, *figures in segments],
        components=list(map(Component, cost_model.base, cost_model.segment_of)),
        fallback=cost_model.fallback,
        weighted=model.is_weighted,
        weight_column=model.weight_column,
        weight_reading=model.weight_reading,
        clustered=[_to_entry(own, terms.get(j)) for j, own in enumerate(model.clustered)],
        described=[_to_entry(own, None) for own in model.described],
        tables={name: _to_table(getattr(result, name), index) for name, (index, _) in _TABLES.items()},
        overlaps=model.overlaps,
        labels=result.labels.tolist(),
    )
    encode = msgspec.json.Encoder(enc_hook=_to_json).encode
    lines = [b'"%b": %b' % (key.encode(), encode(part)) for key, part in asdict(document).items()]
    with whole_file(path) as draft:
        draft.write_bytes(b"{\n " + b",\n ".join(lines) + b"\n}\n")


def read(path: FilePath) -> dict[str, Any]:
    """The attributes of a Result."""
    not_ours = f"{path} is damaged, or is not a saved segmentation"
    try:
        content = msgspec.json.decode(Path(path).expanduser().read_bytes().removeprefix(b"\xef\xbb\xbf"))
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"{not_ours}: it is not JSON ({error})") from None
    version = content.get("format") if isinstance(content, dict) else None
    if type(version) is not int or version < 1:
        raise ValueError(f"{not_ours}: it has no format number")
    if version > FORMAT:
        raise ValueError(
            f"{path} has format {version}, and this release reads up to {FORMAT}; upgrade clusterlib"
        )
    try:
        content = _upgrade(content) if version == 1 else content
        document = msgspec.convert(content, Document, dec_hook=_from_json)
        for entry, stored in zip(document.clustered, content["clustered"], strict=True):
            # A lost key must not pass for its default.
            lost = (_KEYS if entry.is_category else _KEYS | _NUMBER_KEYS) - stored.keys()
            _require(not lost, f"column {entry.name!r} lacks {lost}")
        return _attributes(document)
    except KeyError as error:
        fault = f"{error} is missing or unknown"
    except (msgspec.MsgspecError, IndexError, TypeError, ValueError, AttributeError, OverflowError) as error:
        fault = str(error)
    raise ValueError(f"{path} is damaged: {fault}; restore it, or segment the table again")


# Writing


def _to_entry(field: Field, term: Term | None) -> Entry:
    values: dict[str, Any] = asdict(field) | {"term": term}
    return Entry(**values)


def _to_remedies(note: Note) -> Remedies:
    return Remedies(note.text, [_with_keys(remedy, str) for remedy in note.remedies])


def _with_keys(remedy: Remedy, key: Callable[[Any], Hashable]) -> Remedy:
    """A remedy's value may map columns to settings, and JSON takes only text for a key."""
    if not isinstance(remedy.value, dict):
        return remedy
    return replace(remedy, value={key(name): setting for name, setting in remedy.value.items()})


def _to_table(table: pd.DataFrame | pd.Series, index: list[str]) -> dict[str, TableColumn]:
    stored = {}
    for name, values in table.reset_index(drop=not index).items():
        is_text = isinstance(values.dtype, pd.StringDtype)
        kind: Any = "text" if is_text else _TYPE_NAMES.get(values.dtype.kind, "any")
        stored[name] = TableColumn(kind, [_to_json(value) for value in values.tolist()])
    return stored


def _to_json(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, tuple):
        return tuple(map(_to_json, value))
    if isinstance(value, pd.Timestamp | pd.Timedelta):
        return {"date" if isinstance(value, pd.Timestamp) else "duration": value.isoformat()}
    value = value.item() if isinstance(value, np.generic) else value
    if pd.isna(value):
        return None
    if not isinstance(value, str | int | float):
        raise ValueError(f"cannot save {value!r}; name the columns with text or numbers")
    return value


# Reading. msgspec has checked each value; what is checked here is that they fit each other.


def _attributes(document: Document) -> dict[str, Any]:
    model = _model(document)
    tables = {name: _table(document.tables[name], *layout) for name, layout in _TABLES.items()}
    segments = pd.DataFrame(msgspec.to_builtins(document.segments)).rename_axis("segment")
    _require(set(document.labels) == set(segments.index), "the labels do not fit the segments")
    _require(
        set(model.cost_model.segment_of) == set(segments.index), "the components do not fit the segments"
    )
    _require(document.fallback in (None, *segments.index), "the fallback is no segment")
    roles = tables["columns"]["role"]
    for role, fields in {"clustered": model.clustered, "described": model.described}.items():
        names = [field.name for field in fields]
        _require(list(roles.index[roles == role]) == names, f"the {role} columns disagree")

    for rule in model.reading.values():
        msgspec.convert(rule, Reading)
    name_of = {str(name): name for name in roles.index}
    remarks = [Note(text) for text in document.notes]
    for j, remedies in zip(range(len(remarks)), document.remedies, strict=True):
        if remedies:
            options = [_with_keys(own, lambda key: name_of.get(key, key)) for own in remedies.options]
            remarks[j] = Note(remedies.text, remedies=tuple(options))
    return tables | {
        "labels": pd.Series(document.labels, name="segment", dtype=int),
        "structure": document.structure,
        "reason": document.reason,
        "remarks": remarks,
        "names": segments["name"],
        "stability": segments["stability"].astype(float),
        "importance": tables["importance"]["importance"],
        "model": model,
        "own_names": frozenset(segments["name"][segments["renamed"]]),
    }


def _model(document: Document) -> Model:
    k = len(document.components)
    base = np.array([component.cost for component in document.components])
    segment_of = np.array([component.segment for component in document.components])
    cost_model = CostModel(base, {}, {}, segment_of, document.fallback)
    for j, entry in enumerate(document.clustered):
        if entry.term and entry.is_category:
            cost_model.categories[j] = _shaped(entry.term.costs, (entry.n_codes, k))
        elif entry.term:
            cost_model.numbers[j] = _shaped(entry.term.factor, ()).item(), _shaped(entry.term.centres, (k,))
    _require(cost_model.columns, "no column has a term")

    overlaps = document.overlaps
    sizes = [segment.weight for segment in document.segments]
    model = Model(
        clustered=list(document.clustered),
        described=list(document.described),
        cost_model=cost_model,
        weight_column=document.weight_column,
        weight_reading=document.weight_reading,
        is_weighted=document.weighted,
        overlaps=None if overlaps is None else _shaped(overlaps, (len(overlaps), k, k)),
        weighted_sizes=None if None in sizes else np.array(sizes, float),
    )
    for field in model.fields:
        _require(field.limits[0] <= field.limits[1], f"column {field.name!r} has impossible limits")
        _require(len(set(field.levels)) == len(field.levels), f"column {field.name!r} has a level twice")
        has_steps = len(field.steps) > 1 and (np.diff(field.steps) > 0).all()
        _require(has_steps or field.transform != "rank", f"column {field.name!r} lacks rising steps")
        _require(bool(field.baseline) == model.has_baselines, "a column lacks its baseline")
        if bins := field.baseline:
            _require(_shaped(bins.counts, (len(bins.edges) + 2,)).min() >= 0, "a count is negative")
    return model


def _table(stored: dict[str, TableColumn], index: list[str], needed: list[str]) -> pd.DataFrame:
    _require(stored.keys() >= set(needed), f"a table lacks one of {needed}")
    _require(len({len(column.values) for column in stored.values()}) == 1, "a table is ragged")
    columns = {name: pd.Series(own.values, dtype=_DTYPES[own.type]) for name, own in stored.items()}
    return pd.DataFrame(columns).set_index(index) if index else pd.DataFrame(columns)


def _from_json(expected: type, cell: Any) -> Any:
    """What msgspec has no type for: an array of finite numbers, or a name or a table's cell."""
    if expected is np.ndarray:
        _require(np.isfinite(cell).all(), "expected finite numbers")
        return np.array(cell)
    if isinstance(cell, list):
        return tuple(_from_json(expected, part) for part in cell)
    if not isinstance(cell, dict):
        return cell
    # pandas parses in nanoseconds, which end in the year 2262, and after 292 years of duration.
    if "date" in cell:
        return pd.Timestamp(np.datetime64(cell["date"], "us"))
    days, _, time = cell["duration"].removeprefix("P").partition("D")
    within_a_day = pd.Timedelta(f"P0D{time}").as_unit("us")
    return pd.Timedelta(np.timedelta64(int(days), "D").astype("timedelta64[us]")) + within_a_day


def _shaped(values: Any, shape: tuple[int, ...]) -> np.ndarray:
    numbers = np.array(values, float)
    is_sound = numbers.shape == shape and np.isfinite(numbers).all()
    _require(is_sound, f"expected finite numbers of shape {shape}, not {numbers.shape}")
    return numbers


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


# Each of format 1's types, as an attribute type and a clock.
_FORMAT_1_TYPES = {
    "number": ("interval", None),
    "date": ("interval", "date"),
    "duration": ("interval", "duration"),
    "ordinal": ("ordinal", None),
    "category": ("nominal", None),
}


def _upgrade(old: dict[str, Any]) -> dict[str, Any]:
    """Format 1 in today's layout. Blank rows are scored as they were then, and drift cannot be measured."""

    def entry(own: dict[str, Any]) -> dict[str, Any]:
        kind, clock = _FORMAT_1_TYPES[own["type"]]
        scale = {"floor": own["unit"]} if "unit" in own else {}
        return own | scale | {"type": kind, "clock": clock, "tick": None, "copy": False, "baseline": None}

    def empty(**types: str) -> dict[str, Any]:
        return {name: {"type": kind, "values": []} for name, kind in types.items()}

    lacking = {
        "borders": empty(segment="integer", neighbour="integer", density="float", real="boolean"),
        "splits": empty(
            k="integer", segment="integer", next_k="integer", next_segment="integer", share="float"
        ),
    }
    return old | {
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
