"""Notes on what the search chose, each with the way to overrule it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .._describe import show_share
from .._notes import Note, Remedy
from ._evidence import MAX_WEIGHTED
from ._find import Found
from ._prepare import Prepared
from ._sample import SAMPLE_ROWS

NEAR_DUPLICATE = 0.8  # Cramer's V^2
SAME_DIRECTION = 0.9  # a rank correlation, from which two numbers are duplicates and not merely related
FEW_COLUMNS = 12  # in a table with no more, each was probably put there on purpose
CLOSE_CALL = 2  # over the root of the rows: about two standard errors of a score
LISTED = 5
LISTED_COPIES = 10


def search_notes(prepared: Prepared, found: Found) -> list[Note]:
    notes = [
        *_copies(prepared, found),
        *_weights(prepared, found),
        *_duplicates(prepared, found),
        *_number(found),
    ]
    share = show_share(found.least_share)
    if found.is_widened:
        text = f"Borders were moved so that every segment holds {share} of the rows."
        notes.append(Note(text, remedies=(Remedy("min_share", 0, "To leave them where they fall"),)))
    if not found.candidates.loc[found.chosen.k, "allowed"]:
        text = f"The smallest segment holds only {np.bincount(found.labels).min():,} of the rows."
        notes.append(Note(text, remedies=(Remedy("min_share", found.least_share, "To make it larger"),)))
    n_rows = prepared.coded.n_rows
    if n_rows > SAMPLE_ROWS:
        n_drawn = len(found.evidence.sample.rows)
        text = f"The search used a random sample of {n_drawn:,} rows, and then labelled all {n_rows:,}."
        notes.append(Note(text, remedies=(Remedy("random_state", 1, "To draw another sample"),)))
    n_blank = np.count_nonzero(found.cost_model.blank(prepared.coded))
    if n_blank:
        notes.append(
            Note(f"Rows that have no value in any column that counts join the largest segment: {n_blank:,}.")
        )
    return notes


def runner_up(candidates: pd.DataFrame) -> int | None:
    others = candidates[candidates["allowed"] & ~candidates["chosen"]]
    return int(others["score"].idxmax()) if len(others) else None


def is_close_call(candidates: pd.DataFrame, n_rows: float) -> bool:
    second = runner_up(candidates)
    if second is None:
        return False
    lead = candidates.loc[candidates["chosen"], "score"].item() - candidates.loc[second, "score"]
    return bool(lead < CLOSE_CALL / np.sqrt(min(n_rows, SAMPLE_ROWS)))


def _copies(prepared: Prepared, found: Found) -> list[Note]:
    notes = []
    for j, copy in sorted(found.copies.items())[:LISTED_COPIES]:
        name = prepared.clustered[j].name
        original = prepared.clustered[copy.original].name
        relation = "is a near-duplicate of" if copy.is_same_order else "can be told from"
        text = f"Column {name!r} {relation} {original!r}, so it has weight 0."
        notes.append(Note(text, name, (Remedy("feature_weights", {name: 1}),)))
    return notes


def _weights(prepared: Prepared, found: Found) -> list[Note]:
    names = [field.name for field in prepared.clustered]
    automatic = [j for j in range(len(names)) if j not in prepared.given_weights and j not in found.copies]
    if len(names) < 2 or not automatic or prepared.equal_weights:
        return []
    counted = [names[j] for j in sorted(automatic, key=lambda j: -found.weights[j]) if found.weights[j]]
    idle = [names[j] for j in automatic if not found.weights[j]]
    basis, lack = {
        "valleys": ("The segments follow the separate groups of values in", "no such groups of their own"),
        "dependence": (
            "Columns count by how much they go with the others, led by",
            "no clear tie to the others",
        ),
        "equal": ("No column stands out, so equal weight goes to", "no more to offer"),
    }[found.chosen.basis]
    if np.count_nonzero(found.weights) >= MAX_WEIGHTED:
        lack += f", or fall outside the leading {MAX_WEIGHTED}"

    notes = []
    if counted:
        notes.append(
            Note(f"{basis} {_listed(counted)}.", remedies=(Remedy("feature_weights", {counted[0]: 0.5}),))
        )
    if idle:
        remedies = [Remedy("feature_weights", {idle[0]: 1})]
        if len(names) <= FEW_COLUMNS:
            remedies.append(Remedy("feature_weights", "equal", "If every column is there on purpose"))
        text = f"Weight 0 goes to columns that show {lack}: {_listed(idle, LISTED_COPIES)}."
        notes.append(Note(text, remedies=tuple(remedies)))
    return notes


def _duplicates(prepared: Prepared, found: Found) -> list[Note]:
    evidence = found.evidence
    coded = evidence.sample.coded
    counted = found.chosen.recipe.weights > 0
    are_alike = np.triu(evidence.dependence.alike > NEAR_DUPLICATE) & np.outer(counted, counted)
    pairs = []
    for pair in np.argwhere(are_alike & evidence.dependence.found)[: LISTED * LISTED_COPIES]:
        correlation = pd.DataFrame(coded.values[pair].T).corr(method="spearman").iloc[0, 1]
        if coded.is_category[pair].any() or abs(correlation) > SAME_DIRECTION:
            pairs.append(sorted(found.searched[pair]))
    if not pairs:
        return []
    named = [[prepared.clustered[j] for j in pair] for pair in sorted(pairs)]
    listed = "; ".join(f"{one.name!r} and {other.name!r}" for one, other in named[:LISTED])
    more = " ..." if len(pairs) > LISTED else ""
    remedy = Remedy("feature_weights", {named[0][1].name: 0}, "If they record the same thing")
    return [
        Note(f"Some columns are near-duplicates, and so count twice: {listed}{more}.", remedies=(remedy,))
    ]


def _number(found: Found) -> list[Note]:
    tried = found.candidates
    if len(tried) == 1:
        return []
    k = found.chosen.k
    second = runner_up(tried)
    basis = "have the clearest groups" if found.by_valleys else "describe the rows best for their number"
    text = f"Of {tried.index[0]} to {tried.index[-1]} segments, {k} {basis}."
    if is_close_call(tried, len(found.evidence.sample.rows)):
        text += f" It is a close call: {second} would do about as well."
    elif second:
        text += f" The runner-up is {second}."
    if k == tried.index[-1]:
        text += " That is the most that was tried, and more may fit better."
    notes = [Note(text, remedies=(Remedy("n_clusters", second or k + 1),))]

    passed_over = tried.index[~tried["allowed"] & (tried["score"] > tried.loc[k, "score"])].tolist()
    if passed_over:
        share = show_share(found.least_share)
        text = f"{_listed(passed_over)} segments score higher, but one would hold under {share} of the rows."
        notes.append(Note(text, remedies=(Remedy("min_share", 0, "To allow that"),)))
    return notes


def _listed(items: Sequence[object], most: int = LISTED) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(repr, items[:most])) + more
