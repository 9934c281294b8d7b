"""Several segments as one. No row moves, but the segments are numbered, judged and explained again."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from .._core.numbering import largest_first
from .._notes import Note
from . import _validate
from ._explain import explain
from ._result import Result

AnyResult = TypeVar("AnyResult", bound=Result)


def merge_segments(
    result: AnyResult, X: Any, groups: list[Iterable[int]], sample_weight: Any
) -> tuple[AnyResult, np.ndarray]:
    """The result with each group of segments as one, and the new number of each old segment."""
    joined, notes = _join(result, groups)
    k = joined.max() + 1
    if k < 2:
        raise ValueError("merging all the segments would leave only one; merge fewer")
    rows = result.label_weighted(X, sample_weight)
    if not np.bincount(joined[rows.labels], rows.weights, k).all():
        raise ValueError("the table has no rows in some segment; merge on the table that was segmented")

    before = result.model.cost_model
    # Blank rows follow the largest segment, and so have no say in which that is.
    telling = rows.weights if before.fallback is None else rows.weights * ~before.blank(rows.coded)
    numbers = largest_first(np.arange(k), np.bincount(joined[rows.labels], telling, k))[joined]
    cost_model = replace(before, segment_of=numbers[before.segment_of])
    rows = replace(rows, labels=cost_model.assign(rows.coded))

    is_alone = np.bincount(numbers)[numbers] == 1
    if result.model.overlaps is None:
        stability = np.full(k, np.nan)
        stability[numbers[is_alone]] = result.stability[is_alone]
        notes.append(Note("Format 1 lacks the resamples from which a merged segment's stability follows."))
    else:
        stability = _validate.stability(result.model.overlaps, cost_model.segment_of)
    verdict = _validate.validate(cost_model, rows, stability, result.structure != "none")
    kept_notes = [note for note in result.remarks if not _validate.is_verdict_note(note)]

    explanation = explain(rows, cost_model)
    for old, name in result.names[is_alone].items():
        if name in result.own_names and name not in set(explanation.names):
            explanation.names[numbers[old]] = name
    weighted_sizes = None if rows.row_weights is None else rows.sizes(k)
    merged = replace(
        result,
        **vars(explanation),
        **vars(verdict),
        labels=pd.Series(rows.labels, rows.frame.index, name="segment"),
        remarks=[*kept_notes, *notes, verdict.note],
        model=replace(result.model, cost_model=cost_model, weighted_sizes=weighted_sizes),
        row_weights=rows.row_weights,
    )
    return merged, numbers


def _join(result: Result, groups: list[Iterable[int]]) -> tuple[np.ndarray, list[Note]]:
    """A number from 0 for each segment, which those of one group share, and a note on each group."""
    joined = np.arange(result.n_clusters)
    notes = []
    for group in groups:
        listed = group if np.iterable(group) else []
        members = sorted({result.check_segment(segment) for segment in listed})
        if len(members) < 2:
            raise ValueError(f"a merge needs two or more different segments, as in [3, 4], not {group!r}")
        is_joining = np.isin(joined, joined[members])  # with those that an earlier group tied to them
        joined[is_joining] = joined[members].min()
        notes.append(Note(f"Merged into one segment: {'; '.join(result.names[members])}."))
    return np.unique(joined, return_inverse=True)[1], notes
