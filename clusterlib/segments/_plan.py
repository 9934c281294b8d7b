"""Step 1: each column's role, type and transform."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from .._notes import InputError, Note, Remedy
from .._reading import Parsed, parse_frame
from .._table import Column, as_frame, check_number
from .._table.options import suggest
from .._table.schema import by_column
from ._column_plan import ColumnPlan, plan_column
from ._encode import read_row_weights
from ._fields import Field
from ._missing_codes import mask_sure_codes

MAX_COLUMNS = 2_500
LISTED_COLUMNS = 10  # in a message


@dataclass(frozen=True)
class Plan:
    parsed: Parsed  # the table, with its text read
    columns: dict[Hashable, ColumnPlan]
    clustered: list[Field]
    described: list[Field]
    row_weights: np.ndarray | None
    weight_column: Hashable | None
    given_weights: dict[int, float]  # the user's own, by position among the clustered fields
    equal_weights: bool

    @property
    def usable(self) -> list[int]:
        """The positions of the clustered fields, but for those that the user gave weight 0."""
        return [j for j in range(len(self.clustered)) if self.given_weights.get(j) != 0]

    @property
    def notes(self) -> list[Note]:
        """They are saved and handed on, so they quote no cell."""
        notes = []
        for note in self.parsed.notes:
            fields = self.columns[note.column].fields if note.column in self.columns else None
            # Of answers that were ordered or split, it is no news that they were read as text.
            is_survey = fields and (fields[0].option or fields[0].kind == "ordinal")
            if fields is None or (fields and not is_survey):
                notes.append(note.without_examples())
        return notes + [note for column in self.columns.values() for note in column.notes]

    def overview(self, weights: np.ndarray) -> pd.DataFrame:
        """What was done with each column, given the clustered fields' final weights."""
        weight_of = {field.name: float(w) for field, w in zip(self.clustered, weights, strict=True)}
        given = {self.clustered[j].name for j in self.given_weights}
        rows: dict[Hashable, tuple[str, str, str, float, str]] = {}
        for name, column in self.columns.items():
            role = "split" if column.fields else "row weight" if name == self.weight_column else "left out"
            heaviest = max((weight_of.get(field.name, 0.0) for field in column.fields), default=0.0)
            rows[name] = (role, "nominal" if column.fields else "ignore", "", heaviest, column.why)
            for field in column.fields:
                weight = weight_of.get(field.name)
                why = column.why if field.name == name else f"an option of {name}"
                why = "weight given" if field.name in given else why
                why = "does not affect the segments" if weight == 0 else why
                role = "described" if weight is None else "clustered"
                rows[field.name] = (role, field.kind, field.transform, weight or 0.0, why)
        index = pd.Index(list(rows), name="column", tupleize_cols=False)
        return pd.DataFrame(list(rows.values()), index, ["role", "type", "transform", "weight", "why"])


def plan_columns(
    X: Any, types: Any, feature_weights: Any, describe: Any, sample_weight: Any, missing: Any
) -> Plan:
    """`X` is a table, or one that the command line has read already."""
    frame = X.frame if isinstance(X, Parsed) else as_frame(X)
    _check_shape(frame)
    types = by_column("types", types, frame.columns)
    listed = describe if isinstance(describe, Iterable) and not isinstance(describe, str) else [describe]
    outcomes = by_column("describe", {name: True for name in listed if name is not None}, frame.columns)
    equal_weights = isinstance(feature_weights, str) and feature_weights == "equal"
    given = _given_weights(None if equal_weights else feature_weights, frame)
    weight_column = _weight_column(sample_weight, frame)
    of_columns = {name: weight for name, weight in given.items() if name in frame.columns}
    types = types_to_read(types, of_columns, outcomes, weight_column)

    parsed = X
    if not isinstance(X, Parsed):
        parsed = mask_sure_codes(parse_frame(frame, types=types, missing=missing), types)
    frame = parsed.frame
    row_weights = read_row_weights(sample_weight if weight_column is None else frame[weight_column], frame)
    counted = frame if row_weights is None or row_weights.all() else frame[row_weights > 0]

    columns = {}
    for name, values in counted.items():
        if name == weight_column:
            columns[name] = ColumnPlan([], "weights the rows")
        elif _is_ignored(types.get(name)):
            columns[name] = ColumnPlan([], "was left out on request")
        else:
            column = Column.declare(name, values, types.get(name))
            columns[name] = plan_column(column, values, declared=name in types, described=name in outcomes)
            columns[name].fields = [replace(own, reading=parsed.rules[name]) for own in columns[name].fields]

    fields = [field for column in columns.values() for field in column.fields]
    clustered = [field for field in fields if field.source not in outcomes]
    described = [field for field in fields if field.source in outcomes]
    _check_fields(fields, clustered, columns)
    given = by_column("feature_weights", given, [*frame.columns, *(field.name for field in fields)])
    own_weights = [given.get(field.name, given.get(field.source)) for field in clustered]
    if all(weight == 0 for weight in own_weights):
        raise ValueError("no column is left to segment on: every one has weight 0")
    by_position = {j: weight for j, weight in enumerate(own_weights) if weight is not None}
    return Plan(parsed, columns, clustered, described, row_weights, weight_column, by_position, equal_weights)


def types_to_read(
    types: dict[Any, Any], weights: Mapping[Any, float], described: Any, weight_column: Hashable | None
) -> dict[Any, Any]:
    """The declared types, with those that the other options imply. A described column has to be read."""
    types = types | {name: "ignore" for name, w in weights.items() if w == 0 and name not in described}
    types = {name: kind for name, kind in types.items() if name not in described or not _is_ignored(kind)}
    return types if weight_column is None else types | {weight_column: "interval"}


def _check_shape(frame: pd.DataFrame) -> None:
    if len(frame) < 2:
        raise ValueError("the table has one row; segments need at least two")
    if frame.shape[1] > MAX_COLUMNS:
        raise ValueError(
            f"the table has {frame.shape[1]:,} columns, and the limit for segments is {MAX_COLUMNS:,}; "
            "pass fewer of them, or use KMeans"
        )


def _is_ignored(declared: Any) -> bool:
    return isinstance(declared, str) and declared == "ignore"


def _given_weights(feature_weights: Any, frame: pd.DataFrame) -> dict[Any, float]:
    """A name such as "uses: radio" may be the option of a split column, which is known only later."""
    if not isinstance(feature_weights, Mapping | pd.Series | None):
        raise ValueError(
            f'feature_weights must be "equal", or map columns to weights, not {feature_weights!r}'
        )
    given = {} if feature_weights is None else dict(feature_weights)
    weights = {name: check_number(f"the weight of column {name!r}", own) for name, own in given.items()}
    return by_column("feature_weights", weights, [*frame.columns, *(n for n in weights if ": " in str(n))])


def _weight_column(sample_weight: Any, frame: pd.DataFrame) -> Hashable | None:
    """The column that `sample_weight` names, or is."""
    if isinstance(sample_weight, pd.Series):
        name = sample_weight.name
        return name if name in frame.columns and frame[name].equals(sample_weight) else None
    if not isinstance(sample_weight, str | int):
        return None
    if sample_weight not in frame.columns:
        raise ValueError(f"sample_weight names no column: {suggest(sample_weight, frame.columns)}")
    return sample_weight


def _check_fields(fields: list[Field], clustered: list[Field], columns: dict[Hashable, ColumnPlan]) -> None:
    for field in fields:
        if field.name != field.source and field.name in columns:
            text = f"column {field.source!r} is split into options, but {field.name!r} exists; rename one."
            raise InputError(
                text, field.source, (Remedy("types", {field.source: "nominal"}, "To keep it whole"),)
            )
    if clustered:
        return
    reasons = [f"{name!r} {'is only described' if own.fields else own.why}" for name, own in columns.items()]
    more = " ..." if len(reasons) > LISTED_COLUMNS else ""
    offered = [remedy for own in columns.values() for note in own.notes for remedy in note.remedies]
    raise InputError(
        f"no usable column is left to segment on: {'; '.join(reasons[:LISTED_COLUMNS])}{more}.",
        remedies=tuple(offered[:1]),
    )
