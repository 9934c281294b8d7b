"""A result to JSON and back, in the layout of `_saved_format`."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from .._notes import Note, Remedy
from .._output import FilePath, whole_file
from .._table import Column
from .._table.columns import NUMERIC
from . import _saved_format as saved
from ._cost_model import CostModel
from ._drift import Baseline
from ._fields import Field, MultiSelectOption
from ._model import Model
from ._result import Result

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


def write(result: Result, path: FilePath) -> None:
    model = result.model
    cost_model = model.cost_model
    sizes = [None] * result.n_clusters if model.weighted_sizes is None else model.weighted_sizes
    segments = zip(result.names, result.stability, sizes, strict=True)
    document = saved.Document(
        format=saved.FORMAT,
        structure=result.structure,  # type: ignore[arg-type]
        reason=result.reason,
        notes=result.notes,
        remedies=[_to_remedies(note) if note.remedies else None for note in result.remarks],
        segments=[saved.Segment(name, name in result.own_names, *figures) for name, *figures in segments],
        components=list(map(saved.Component, cost_model.base, cost_model.segment_of)),
        fallback=cost_model.fallback,
        weighted=model.is_weighted,
        weight_column=_to_cell(model.weight_column),
        weight_reading=result.reading.get(model.weight_column),
        clustered=[_to_entry(own, result, _to_term(cost_model, j)) for j, own in enumerate(model.clustered)],
        described=[_to_entry(own, result, None) for own in model.described],
        tables={name: _to_table(getattr(result, name), index) for name, (index, _) in _TABLES.items()},
        overlaps=None if model.overlaps is None else model.overlaps.tolist(),
        labels=result.labels.tolist(),
    )
    encode = msgspec.json.Encoder(enc_hook=lambda value: value.tolist()).encode  # numpy's numbers
    lines = [
        b'"%b": %b' % (key.encode(), encode(part)) for key, part in msgspec.structs.asdict(document).items()
    ]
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
    if version > saved.FORMAT:
        raise ValueError(
            f"{path} has format {version}, and this release reads up to {saved.FORMAT}; upgrade clusterlib"
        )
    try:
        content = saved.upgrade(content) if version == 1 else content
        document = msgspec.convert(content, saved.Document)
        for entry in content["clustered"]:  # a lost key must not pass for its default
            is_number = entry["type"] in NUMERIC
            needed = {"term", "transform", "floor", "limits", "mean", "deviation"} if is_number else {"term"}
            _require(entry.keys() >= needed, f"column {entry['name']!r} lacks {needed - entry.keys()}")
        return _attributes(document)
    except KeyError as error:
        fault = f"{error} is missing or unknown"
    except (
        msgspec.ValidationError,
        IndexError,
        TypeError,
        ValueError,
        AttributeError,
        OverflowError,
    ) as error:
        fault = str(error)
    raise ValueError(f"{path} is damaged: {fault}; restore it, or segment the table again")


# Writing


def _to_remedies(note: Note) -> saved.Remedies:
    def plain(value: Any) -> Any:
        return {str(name): each for name, each in value.items()} if isinstance(value, dict) else value

    options = [saved.SavedRemedy(own.option, plain(own.value), own.purpose) for own in note.remedies]
    return saved.Remedies(note.text, options)


def _to_entry(field: Field, result: Result, term: saved.Term | None) -> saved.Entry:
    baseline = (result.model.baselines or {}).get(field.name)
    option = field.option
    return saved.Entry(
        name=_to_cell(field.name),
        type=field.column.kind,  # type: ignore[arg-type]
        clock=field.column.clock,  # type: ignore[arg-type]
        reading=result.reading[field.source],
        tick=saved.Option(_to_cell(option.source), option.text, option.separator) if option else None,
        copy=field.is_copy,
        baseline=saved.Bins(baseline.edges.tolist(), baseline.counts.tolist()) if baseline else None,
        levels=field.levels,
        rare_levels=field.rare,
        match_case=field.exact,
        transform=field.transform,  # type: ignore[arg-type]
        floor=field.column.floor,
        range=field.seen,
        limits=field.limits,
        mean=field.mean,
        deviation=field.deviation,
        term=term,
    )


def _to_term(cost_model: CostModel, position: int) -> saved.Term | None:
    if position in cost_model.numbers:
        factor, centres = cost_model.numbers[position]
        return saved.Term(factor, centres.tolist())
    costs = cost_model.categories.get(position)
    return None if costs is None else saved.Term(costs=costs.tolist())


def _to_table(table: pd.DataFrame | pd.Series, index: list[str]) -> dict[str, saved.TableColumn]:
    stored = {}
    for name, values in table.reset_index(drop=not index).items():
        is_text = isinstance(values.dtype, pd.StringDtype)
        kind: Any = "text" if is_text else _TYPE_NAMES.get(values.dtype.kind, "any")
        stored[name] = saved.TableColumn(kind, [_to_cell(value) for value in values.tolist()])
    return stored


def _to_cell(value: Any) -> saved.Cell:
    if isinstance(value, tuple):
        return [_to_cell(part) for part in value]
    if isinstance(value, pd.Timestamp | pd.Timedelta):
        return {"date" if isinstance(value, pd.Timestamp) else "duration": value.isoformat()}
    value = value.item() if isinstance(value, np.generic) else value
    if pd.isna(value):
        return None
    if not isinstance(value, str | int | float):
        raise ValueError(f"cannot save {value!r}; name the columns with text or numbers")
    return value


# Reading. msgspec has checked each value; what is checked here is that they fit each other.


def _attributes(document: saved.Document) -> dict[str, Any]:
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

    entries = zip(model.clustered + model.described, document.clustered + document.described, strict=True)
    reading: dict[Any, Any] = {field.source: entry.reading for field, entry in entries}
    if model.weight_column is not None:
        reading[model.weight_column] = document.weight_reading
    for rule in reading.values():
        _require("kind" in msgspec.convert(rule, saved.Reading), "a reading rule has no kind")
    notes = zip(document.notes, document.remedies, strict=True)
    return tables | {
        "labels": pd.Series(document.labels, name="segment", dtype=int),
        "structure": document.structure,
        "reason": document.reason,
        "remarks": [_note(remedies, roles.index) if remedies else Note(text) for text, remedies in notes],
        "names": segments["name"],
        "stability": segments["stability"].astype(float),
        "importance": tables["importance"]["importance"],
        "reading": reading,
        "model": model,
        "own_names": frozenset(segments["name"][segments["renamed"]]),
    }


def _note(remedies: saved.Remedies, names: pd.Index) -> Note:
    name_of = {str(name): name for name in names}  # JSON has made text of the column names that are keys

    def named(value: Any) -> Any:
        return (
            {name_of.get(key, key): each for key, each in value.items()} if isinstance(value, dict) else value
        )

    options = tuple(Remedy(own.option, named(own.value), own.purpose) for own in remedies.options)
    return Note(remedies.text, remedies=options)


def _model(document: saved.Document) -> Model:
    k = len(document.components)
    base = np.array([component.cost for component in document.components])
    segment_of = np.array([component.segment for component in document.components])
    cost_model = CostModel(base, {}, {}, segment_of, document.fallback)
    clustered = list(map(_field, document.clustered))
    described = list(map(_field, document.described))
    for j, (field, entry) in enumerate(zip(clustered, document.clustered, strict=True)):
        if entry.term and field.is_category:
            cost_model.categories[j] = _shaped(entry.term.costs, (field.n_codes, k))
        elif entry.term:
            cost_model.numbers[j] = _shaped(entry.term.factor, ()).item(), _shaped(entry.term.centres, (k,))
    _require(cost_model.columns, "no column has a term")

    baselines = {}
    for entry in document.clustered + document.described:
        if bins := entry.baseline:
            counts = _shaped(bins.counts, (len(bins.edges) + 2,))
            baselines[_cell(entry.name)] = Baseline(np.array(bins.edges, float), counts.astype(int))
    _require(len(baselines) in (0, len(clustered + described)), "a column lacks its baseline")
    overlaps = document.overlaps
    sizes = [segment.weight for segment in document.segments]
    return Model(
        clustered=clustered,
        described=described,
        cost_model=cost_model,
        weight_column=_cell(document.weight_column),
        is_weighted=document.weighted,
        baselines=baselines or None,
        overlaps=None if overlaps is None else _shaped(overlaps, (len(overlaps), k, k)),
        weighted_sizes=None if None in sizes else np.array(sizes, float),
    )


def _field(entry: saved.Entry) -> Field:
    _require(entry.limits[0] <= entry.limits[1], f"column {entry.name!r} has impossible limits")
    _require(len(set(entry.levels)) == len(entry.levels), f"column {entry.name!r} has a level twice")
    tick = entry.tick
    return Field(
        column=Column(
            _cell(entry.name), entry.type, levels=entry.levels, floor=entry.floor, clock=entry.clock
        ),
        rare=entry.rare_levels,
        exact=entry.match_case,
        option=MultiSelectOption(_cell(tick.source), tick.option, tick.separator) if tick else None,
        transform=entry.transform,
        seen=entry.range,
        limits=entry.limits,
        mean=entry.mean,
        deviation=entry.deviation,
        symbol=entry.reading.get("unit") or "",
        is_copy=entry.copy,
    )


def _table(stored: dict[str, saved.TableColumn], index: list[str], needed: list[str]) -> pd.DataFrame:
    _require(stored.keys() >= set(needed), f"a table lacks one of {needed}")
    _require(len({len(column.values) for column in stored.values()}) == 1, "a table is ragged")
    columns = {
        name: pd.Series([*map(_cell, own.values)], dtype=_DTYPES[own.type]) for name, own in stored.items()
    }
    return pd.DataFrame(columns).set_index(index) if index else pd.DataFrame(columns)


def _cell(cell: saved.Cell) -> Any:
    if isinstance(cell, list):
        return tuple(map(_cell, cell))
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
