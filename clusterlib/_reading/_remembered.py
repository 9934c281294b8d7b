"""The reading rules that a table from `read_table` carries to `segment`, in its `attrs`.

pandas passes `attrs` on through any change, so a rule that speaks of values is kept with a sketch of them.
Any choice of rows still fits the sketch, while a column that was multiplied by 100 does not.
"""

import json
from typing import Any

import numpy as np
import pandas as pd
from pandas.util import hash_array

from .._notes import Note, Remedy
from ._parse import Parsed, Rules, stored_kind

ATTRIBUTE = "clusterlib.reading"
SKETCH_SIZE = 32  # hashes; a changed column then passes for the old one next to never


def remember(parsed: Parsed) -> pd.DataFrame:
    frame = parsed.frame
    sketches = {name: _sketch(frame[name]) for name, rule in parsed.rules.items() if _speaks_of_values(rule)}
    notes = [[note.text, note.column, [vars(remedy) for remedy in note.remedies]] for note in parsed.notes]
    # As one string, because pandas deep-copies attrs at every step.
    frame.attrs[ATTRIBUTE] = json.dumps({"rules": parsed.rules, "sketches": sketches, "notes": notes})
    return frame


def recall(frame: pd.DataFrame) -> tuple[Rules, list[Note]]:
    """The rules and notes of the columns that are still as they were read."""
    stored = json.loads(frame.attrs.get(ATTRIBUTE, "{}"))
    if "sketches" not in stored:  # none, or those of a release that could not tell a changed column
        return {}, []
    rules = {}
    for name, rule in stored["rules"].items():
        if name not in frame or stored_kind(frame[name]) != rule["kind"]:
            continue
        if not _speaks_of_values(rule) or _fits(frame[name], stored["sketches"][name]):
            rules[name] = rule
    notes = [
        Note(text, column, tuple(Remedy(**remedy) for remedy in remedies))
        for text, column, remedies in stored["notes"]
        if column is None or column in rules
    ]
    return rules, notes


def _speaks_of_values(rule: dict[str, Any]) -> bool:
    return rule["kind"] == "number" and ("unit" in rule or "codes" in rule)


def _sketch(column: pd.Series) -> dict[str, Any]:
    """The range of the values, and the lowest of their hashes."""
    values = _values(column)
    lowest_hashes = np.unique(hash_array(values))[:SKETCH_SIZE].tolist()
    return {"range": [values.min(), values.max()] if len(values) else None, "hashes": lowest_hashes}


def _fits(column: pd.Series, sketch: dict[str, Any]) -> bool:
    values = _values(column)
    if not len(values) or sketch["range"] is None:
        return not len(values)
    low, high = sketch["range"]
    hashes = np.unique(hash_array(values))
    if len(sketch["hashes"]) == SKETCH_SIZE:
        hashes = hashes[hashes <= np.uint64(sketch["hashes"][-1])]
    # One new value is allowed for, as where the missing ones were filled in.
    n_new = len(set(hashes.tolist()) - set(sketch["hashes"]))
    return bool(low <= values.min() and values.max() <= high and n_new <= min(1, len(hashes) // 2))


def _values(column: pd.Series) -> np.ndarray:
    return column.dropna().to_numpy(dtype=float)
