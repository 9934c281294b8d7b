"""Step 1: a table as it comes, to the columns that the search can use."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from .._notes import Note
from .._reading import apply_rules, learn_rules
from .._table import as_frame
from .._table.schema import by_column, declare
from ._choose import Choice, choose
from ._fields import Field, code_all, read_all
from ._segmentation import without_notes_on

MAX_COLUMNS = 2_500


@dataclass
class Prepared:
    """A table that has been read once. Every later step works from this."""

    clustered: list[Field]
    described: list[Field]
    table: pd.DataFrame  # those columns by name, in their own units, on the table's index
    coded: pd.DataFrame  # the clustered columns by position: standard scores, and Categoricals of codes
    row_weights: np.ndarray | None
    given_weights: dict[int, float]  # the user's own, by position among the clustered columns
    equal_weights: bool
    notes: list[Note]
    reading: dict[Hashable, Any]
    choices: dict[Hashable, Choice]

    def overview(self, weights: np.ndarray) -> pd.DataFrame:
        """What was done with each column, given the clustered ones' final weights."""
        names = [field.name for field in self.clustered]
        given = {names[position]: weight for position, weight in self.given_weights.items()}
        return _columns(self.choices, dict(zip(names, weights, strict=True)), given)


def prepare(
    X: Any, *, types: Any, feature_weights: Any, describe: Any, sample_weight: Any = None, missing: Any = None
) -> Prepared:
    frame = as_frame(X)
    if len(frame) < 2:
        raise ValueError("the table has one row; segments need at least two")
    types = by_column("types", types, frame.columns)
    listed = describe if isinstance(describe, Iterable) and not isinstance(describe, str) else [describe]
    outcomes = by_column("describe", {name: True for name in listed if name is not None}, frame.columns)
    given = by_column("feature_weights", feature_weights, frame.columns)

    if frame.shape[1] > MAX_COLUMNS:
        raise ValueError(
            f"the table has {frame.shape[1]:,} columns, and the limit for segments is {MAX_COLUMNS:,}; "
            "pass fewer of them, or use KMeans"
        )

    unread = {name: "ignore" for name, weight in given.items() if weight == 0 and name not in outcomes}
    reading = learn_rules(frame, types=types | unread)
    frame, notes = apply_rules(frame, reading)
    choices = _choices(frame, types, given, outcomes)
    notes = without_notes_on(notes, [name for name, choice in choices.items() if not choice.field])
    notes += [note for choice in choices.values() for note in choice.notes]
    fields = [choice.field for choice in choices.values() if choice.field]
    fields = [replace(field, symbol=reading[field.name].get("unit") or "") for field in fields]
    clustered, described = ([f for f in fields if (f.name in outcomes) == wanted] for wanted in (False, True))
    _check_usable(clustered, choices)
    table = read_all(fields, frame)
    return Prepared(
        clustered=clustered,
        described=described,
        table=table,
        coded=code_all(clustered, table),
        row_weights=None,
        given_weights={j: float(given[f.name]) for j, f in enumerate(clustered) if f.name in given},
        equal_weights=False,
        notes=[Note(text) for text in notes],
        reading={field.name: reading[field.name] for field in fields},
        choices=choices,
    )


def _choices(frame: pd.DataFrame, types: dict, given: dict, outcomes: dict) -> dict[Hashable, Choice]:
    choices = {}
    for column in declare(frame, types, given):
        name = column.name
        if name not in outcomes and (column.kind == "ignore" or column.weight == 0):
            choices[name] = Choice(None, "was left out on request")
            continue
        if column.kind == "ignore":
            column = declare(frame[[name]])[0]
        declared = types.get(name, "ignore") != "ignore" if isinstance(types.get(name, ""), str) else True
        choices[name] = choose(column, frame[name], declared=declared, described=name in outcomes)
    return choices


def _check_usable(clustered: list[Field], choices: dict[Hashable, Choice]) -> None:
    if not clustered:
        reasons = [f"{name!r} {'is only described' if c.field else c.why}" for name, c in choices.items()]
        more = " ..." * (len(reasons) > 10)
        raise ValueError(
            f"no usable column is left to segment on: {'; '.join(reasons[:10])}{more}. "
            "To keep a column that varies, declare it in types"
        )


def _columns(choices: dict[Hashable, Choice], weights: dict[Hashable, float], given: dict) -> pd.DataFrame:
    rows = []
    for name, choice in choices.items():
        field, weight = choice.field, float(weights.get(name, 0))
        role = "clustered" if name in weights else "described" if field else "left out"
        why = "weight given" if name in weights and name in given else choice.why
        why = "does not affect the segments" if name in weights and not weight else why
        rows.append((role, field.kind if field else "ignore", field.transform if field else "", weight, why))
    index = pd.Index(list(choices), name="column", tupleize_cols=False)
    return pd.DataFrame(rows, index, ["role", "type", "transform", "weight", "why"])
