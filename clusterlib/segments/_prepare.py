"""Step 1: a table as it comes, to the columns that the search can use."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .._notes import InputError, Note, Remedy
from .._reading import Parsed, Rules, parse_frame
from .._table import Column, as_frame, check_number
from .._table.options import suggest
from .._table.schema import by_column
from ._choice import Choice
from ._choose import choose
from ._copies import Copy, find_restated
from ._encode import Coded, encode, read_row_weights
from ._fields import Field, spellings

MAX_COLUMNS = 2_500
LISTED_COLUMNS = 10  # in a message


@dataclass
class Prepared:
    """A table that has been read once. Every later step works from this."""

    frame: pd.DataFrame  # all of its columns, with their text read
    clustered: list[Field]
    described: list[Field]
    table: pd.DataFrame  # those fields by name, in their own units
    coded: Coded  # the clustered ones
    row_weights: np.ndarray | None
    weight_column: Hashable | None
    given_weights: dict[int, float]  # the user's own, by position among the clustered fields
    equal_weights: bool
    restated: dict[int, Copy]
    choices: dict[Hashable, Choice]
    reading: Rules
    notes: list[Note]

    def overview(self, weights: np.ndarray) -> pd.DataFrame:
        """What was done with each column, given the clustered fields' final weights."""
        weight_of = {field.name: float(w) for field, w in zip(self.clustered, weights, strict=True)}
        given = {self.clustered[j].name for j in self.given_weights}
        rows: dict[Hashable, tuple[str, str, str, float, str]] = {}
        for name, choice in self.choices.items():
            role = "split" if choice.fields else "row weight" if name == self.weight_column else "left out"
            heaviest = max((weight_of.get(field.name, 0.0) for field in choice.fields), default=0.0)
            rows[name] = (role, "nominal" if choice.fields else "ignore", "", heaviest, choice.why)
            for field in choice.fields:
                weight = weight_of.get(field.name)
                why = choice.why if field.name == name else f"an option of {name}"
                why = "weight given" if field.name in given else why
                why = "does not affect the segments" if weight == 0 else why
                role = "described" if weight is None else "clustered"
                rows[field.name] = (role, field.column.kind, field.transform, weight or 0.0, why)
        index = pd.Index(list(rows), name="column", tupleize_cols=False)
        return pd.DataFrame(list(rows.values()), index, ["role", "type", "transform", "weight", "why"])


def prepare(
    X: Any, *, types: Any, feature_weights: Any, describe: Any, sample_weight: Any, missing: Any
) -> Prepared:
    """`X` is a table, or one that the command line has read already."""
    frame = X.frame if isinstance(X, Parsed) else as_frame(X)
    _check_shape(frame)
    types = by_column("types", types, frame.columns)
    listed = describe if isinstance(describe, Iterable) and not isinstance(describe, str) else [describe]
    outcomes = by_column("describe", {name: True for name in listed if name is not None}, frame.columns)
    equal_weights = isinstance(feature_weights, str) and feature_weights == "equal"
    given, of_options = _given_weights(None if equal_weights else feature_weights, frame)
    weightless = [name for name, weight in given.items() if weight == 0 and name not in outcomes]
    types |= dict.fromkeys(weightless, "ignore")
    # A column that is described has to be read, even if it is also ignored.
    types = {name: kind for name, kind in types.items() if name not in outcomes or not _is_ignored(kind)}

    weight_column = _weight_column(sample_weight, frame)
    to_read = types if weight_column is None else types | {weight_column: "interval"}
    parsed = X if isinstance(X, Parsed) else parse_frame(frame, types=to_read, missing=missing)
    frame = parsed.frame
    row_weights = read_row_weights(sample_weight if weight_column is None else frame[weight_column], frame)
    counted = frame if row_weights is None or row_weights.all() else frame[row_weights > 0]

    choices = {}
    for name, values in counted.items():
        if name == weight_column:
            choices[name] = Choice([], "weights the rows")
        elif _is_ignored(types.get(name)):
            choices[name] = Choice([], "was left out on request")
        else:
            column = Column.declare(name, values, types.get(name))
            choices[name] = choose(column, values, declared=name in types, described=name in outcomes)
            symbol = parsed.rules[name].get("unit") or ""
            choices[name].fields = [replace(field, symbol=symbol) for field in choices[name].fields]

    fields = [field for choice in choices.values() for field in choice.fields]
    clustered = [field for field in fields if field.source not in outcomes]
    _check_fields(fields, clustered, choices)
    given |= by_column("feature_weights", of_options, [*frame.columns, *(field.name for field in fields)])
    own_weights = [given.get(field.name, given.get(field.source)) for field in clustered]
    table = encode(parsed, clustered, [field for field in fields if field.source in outcomes])
    read = {field.source for field in fields} | {weight_column}
    return Prepared(
        frame=frame,
        clustered=clustered,
        described=[field for field in fields if field.source in outcomes],
        table=table.table,
        coded=table.coded,
        row_weights=row_weights,
        weight_column=weight_column,
        given_weights={j: weight for j, weight in enumerate(own_weights) if weight is not None},
        equal_weights=equal_weights,
        restated=_restated(clustered, counted),
        choices=choices,
        reading={name: rule for name, rule in parsed.rules.items() if name in read},
        notes=_notes(parsed, choices),
    )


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


def _given_weights(feature_weights: Any, frame: pd.DataFrame) -> tuple[dict[Any, float], dict[Any, float]]:
    """The weights of the table's columns, and those of what may be the options of a split column."""
    if not isinstance(feature_weights, Mapping | pd.Series | None):
        raise ValueError(
            f'feature_weights must be "equal", or map columns to weights, not {feature_weights!r}'
        )
    of_columns: dict[Any, float] = {}
    of_options: dict[Any, float] = {}
    for name, weight in {} if feature_weights is None else feature_weights.items():
        is_option = name not in frame.columns and ": " in str(name)
        weights = of_options if is_option else of_columns
        weights[name] = check_number(f"the weight of column {name!r}", weight)
    return by_column("feature_weights", of_columns, frame.columns), of_options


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


def _check_fields(fields: list[Field], clustered: list[Field], choices: dict[Hashable, Choice]) -> None:
    for field in fields:
        if field.name != field.source and field.name in choices:
            text = f"column {field.source!r} is split into options, but {field.name!r} exists; rename one."
            raise InputError(
                text, field.source, (Remedy("types", {field.source: "nominal"}, "To keep it whole"),)
            )
    if clustered:
        return
    reasons = [f"{name!r} {'is only described' if own.fields else own.why}" for name, own in choices.items()]
    more = " ..." if len(reasons) > LISTED_COLUMNS else ""
    offered = [remedy for choice in choices.values() for note in choice.notes for remedy in note.remedies]
    raise InputError(
        f"no usable column is left to segment on: {'; '.join(reasons[:LISTED_COLUMNS])}{more}.",
        remedies=tuple(offered[:1]),
    )


def _restated(clustered: list[Field], frame: pd.DataFrame) -> dict[int, Copy]:
    pooled = [
        j for j, field in enumerate(clustered) if field.is_category and field.rare != () and not field.option
    ]
    pooled.sort(key=lambda j: str(clustered[j].name))
    return find_restated({j: spellings(frame[clustered[j].name])[0] for j in pooled})


def _notes(parsed: Parsed, choices: dict[Hashable, Choice]) -> list[Note]:
    """A note on reading may quote a cell, which in a column that is left out may be personal."""
    notes = []
    for note in parsed.notes:
        fields = choices[note.column].fields if note.column in choices else None
        # Of answers that were ordered or split, it is no news that they were read as text.
        is_survey = fields and (fields[0].option or fields[0].column.kind == "ordinal")
        if fields is None or (fields and not is_survey):
            notes.append(note.without_examples())
    return notes + [note for choice in choices.values() for note in choice.notes]
