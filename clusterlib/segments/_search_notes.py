"""Notes on what the search chose, each with the way to overrule it."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from .._describe import show_share
from .._notes import Note, Remedy
from ._encode import Labelled
from ._plan import Plan
from ._sample import SAMPLE_ROWS
from ._select import Selection
from ._sources import Source
from ._weigh import MAX_WEIGHTED

FEW_COLUMNS = 12  # in a table with no more, each was probably put there on purpose
CLOSE_CALL = 2  # over the root of the rows: about two standard errors of a score
LISTED = 5
LISTED_NOTES = 10
_BASES = {
    "valleys": ("The segments follow the separate groups of values in", "no such groups of their own"),
    "associations": (
        "Columns count by how much they go with the others, led by",
        "no clear tie to the others",
    ),
    "equal": ("No column stands out, so equal weight goes to", "no more to offer"),
}


def search_notes(plan: Plan, sources: list[Source], selection: Selection) -> list[Note]:
    return [
        *_on_sources(plan, sources, selection.weights),
        *_on_weights(plan, sources, selection.weights, selection.chosen.basis),
        *_on_k(selection),
        *_on_sizes(selection),
        *_on_rows(selection.rows, selection.cost_model.columns, n_drawn=len(selection.chosen.labels)),
    ]


def runner_up(candidates: pd.DataFrame) -> int | None:
    others = candidates[candidates["allowed"] & ~candidates["chosen"]]
    return int(others["score"].idxmax()) if len(others) else None


def is_close_call(candidates: pd.DataFrame, n_rows: float) -> bool:
    second = runner_up(candidates)
    if second is None:
        return False
    lead = candidates.loc[candidates["chosen"], "score"].item() - candidates.loc[second, "score"]
    return bool(lead < CLOSE_CALL / np.sqrt(min(n_rows, SAMPLE_ROWS)))


def _on_sources(plan: Plan, sources: list[Source], weights: np.ndarray) -> list[Note]:
    """`weights` are the clustered fields' final ones."""
    notes = []
    for source in sorted(sources, key=lambda source: source.columns):
        names = [plan.clustered[j].name for j in source.columns]
        if source.restates is not None and not weights[source.columns[0]]:
            subject = f"Column {names[0]!r}" if len(names) == 1 else f"The set of {_listed(names)}"
            originals = _listed([plan.clustered[j].name for j in source.restates])
            text = f"{subject} can be told from {originals}, so it has weight 0."
            notes.append(Note(text, names[0], (Remedy("feature_weights", {names[0]: 1}),)))
        elif len(names) > 1:
            notes.append(Note(f"Columns {_listed(names)} exclude each other, so they count as one category."))
    return notes[:LISTED_NOTES]


def _on_weights(plan: Plan, sources: list[Source], weights: np.ndarray, basis: str) -> Iterator[Note]:
    names = [field.name for field in plan.clustered]
    originals = sorted(j for source in sources if source.restates is None for j in source.columns)
    automatic = [j for j in originals if j not in plan.given_weights]
    if len(names) < 2 or plan.equal_weights:
        return
    counted = [names[j] for j in sorted(automatic, key=lambda j: -weights[j]) if weights[j]]
    idle = [names[j] for j in automatic if not weights[j]]
    rule, lack = _BASES[basis]
    if np.count_nonzero(weights) >= MAX_WEIGHTED:
        lack += f", or fall outside the leading {MAX_WEIGHTED}"
    if counted:
        yield Note(f"{rule} {_listed(counted)}.", remedies=(Remedy("feature_weights", {counted[0]: 0.5}),))
    if idle:
        remedies = [Remedy("feature_weights", {idle[0]: 1})]
        if len(names) <= FEW_COLUMNS:
            remedies.append(Remedy("feature_weights", "equal", "If every column is there on purpose"))
        text = f"Weight 0 goes to columns that show {lack}: {_listed(idle, LISTED_NOTES)}."
        yield Note(text, remedies=tuple(remedies))


def _on_k(selection: Selection) -> Iterator[Note]:
    tried = selection.candidates
    if len(tried) == 1:
        return
    k = int(tried["chosen"].idxmax())
    second = runner_up(tried)
    basis = (
        "have the clearest groups" if selection.by_separation else "describe the rows best for their number"
    )
    text = f"Of {tried.index[0]} to {tried.index[-1]} segments, {k} {basis}."
    if is_close_call(tried, len(selection.chosen.labels)):
        text += f" It is a close call: {second} would do about as well."
    elif second:
        text += f" The runner-up is {second}."
    if k == tried.index[-1]:
        text += " That is the most that was tried, and more may fit better."
    yield Note(text, remedies=(Remedy("n_clusters", second or k + 1),))

    passed_over = tried.index[~tried["allowed"] & (tried["score"] > tried.loc[k, "score"])].tolist()
    if passed_over:
        share = show_share(selection.least_share)
        text = f"{_listed(passed_over)} segments score higher, but one would hold under {share} of the rows."
        yield Note(text, remedies=(Remedy("min_share", 0, "To allow that"),))


def _on_sizes(selection: Selection) -> Iterator[Note]:
    rows = selection.rows
    least_share = selection.least_share
    for group in selection.far_groups:
        names = [rows.clustered[j].name for j in group.directions]
        text = f"{len(group.rows):,} rows lie far from all the others in {_listed(names)}, and are a segment."
        share = float(f"{2 * rows.weights[group.rows].sum() / rows.weights.sum():.1g}")
        yield Note(text, remedies=(Remedy("min_share", max(share, least_share)),))
    chosen = selection.chosen
    if not np.array_equal(selection.cost_model.base[: chosen.k], chosen.cost_model.base):
        text = f"Borders were moved so that every segment holds {show_share(least_share)} of the rows."
        yield Note(text, remedies=(Remedy("min_share", 0, "To leave them where they fall"),))
    if not selection.candidates.loc[selection.cost_model.n_segments, "allowed"]:
        text = f"The smallest segment holds only {np.bincount(rows.labels).min():,} of the rows."
        yield Note(text, remedies=(Remedy("min_share", least_share, "To make it larger"),))


def _on_rows(rows: Labelled, columns: list[int], n_drawn: int) -> Iterator[Note]:
    """`columns` are those that have a say."""
    n_rows = len(rows.labels)
    if n_rows > SAMPLE_ROWS:
        text = f"The search used a random sample of {n_drawn:,} rows, and then labelled all {n_rows:,}."
        yield Note(text, remedies=(Remedy("random_state", 1, "To draw another sample"),))
    if n_blank := np.count_nonzero(rows.coded.blank(columns)):
        yield Note(
            f"Rows that have no value in any column that counts join the largest segment: {n_blank:,}."
        )
    questions = [j for j in columns if not rows.coded.is_box[j]]
    is_incomplete = 2 * rows.coded.is_uninformative[questions].sum(axis=0) > len(questions)
    for n_members, share in pd.Series(is_incomplete).groupby(rows.labels).agg(["size", "mean"]).to_numpy():
        if share > 0.5 >= is_incomplete.mean():
            yield Note(
                f"The segment of {n_members:,.0f} rows is mostly of those who left most columns blank."
            )


def _listed(items: Sequence[object], most: int = LISTED) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(repr, items[:most])) + more
