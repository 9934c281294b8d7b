"""Sentences on what the search chose, each with the way to overrule it."""

from collections.abc import Hashable, Sequence

import numpy as np

from ._search import MAX_WEIGHTED, Search
from ._segmentation import Segmentation

NEAR_DUPLICATE = 0.8  # Cramer's V^2
UNSTABLE = 0.5


def search_notes(
    result: Segmentation,
    search: Search,
    given: dict[Hashable, float],
    ks: list[int],
    share: float,
    *,
    by_gaps: bool,
    widened: bool,
) -> list[str]:
    notes = [
        *_weights(result, search, given),
        *_duplicates(result, search),
        *_number(result, ks, share, by_gaps),
    ]
    if widened:
        notes.append(
            f"Borders were moved so that every segment holds {share:.1%} of the rows. "
            "To leave them where they fall, pass min_share=0."
        )
    if not result.candidates.loc[result.n_clusters, "allowed"]:
        notes.append(
            f"The smallest segment holds only {result.sizes.min():,} of the rows. "
            f"To make it larger, pass min_share={share}."
        )
    if len(search.coded) < len(result.labels):
        notes.append(
            f"The segments were found on a random sample of {len(search.coded):,} rows, and all "
            f"{len(result.labels):,} rows were then labelled. To draw another sample, change random_state."
        )
    if shaky := result.stability.index[result.stability < UNSTABLE].tolist():
        notes.append(f"Do not rely on segment {_listed(shaky)}: resampling the rows often dissolves it.")
    return [*notes, f"The structure is {result.structure!r}. {result.reason}"]


def _weights(result: Segmentation, search: Search, given: dict[Hashable, float]) -> list[str]:
    weights = result.columns.query("role == 'clustered'")["weight"]
    automatic = weights[[name not in given for name in weights.index]]
    if len(weights) < 2 or not len(automatic):
        return []
    counted = automatic[automatic > 0].sort_values(ascending=False, kind="stable").index.tolist()
    names = weights.index.tolist()
    copies = {names[copy]: names[source] for copy, source in search.copies.items()}
    idle = [name for name in automatic.index[automatic == 0].tolist() if name not in copies]
    notes = [
        f"Column {copy!r} is a near-duplicate of {source!r}, so it has weight 0. "
        f"To overrule, pass feature_weights={{{copy!r}: 1}}."
        for copy, source in list(copies.items())[:10]
    ]
    if search.has_gaps and np.array_equal(weights, search.gap_weights):
        basis, lack = "The segments follow the gaps in", "no gaps of their own"
    elif search.dependence.found:
        basis, lack = (
            "Columns count by how much they go with the others, led by",
            "no clear tie to the others",
        )
    else:
        basis, lack = "No column stands out, so equal weight goes to", "no more to offer"
    if len(counted) + len(given) >= MAX_WEIGHTED:
        lack += f", or fall outside the leading {MAX_WEIGHTED}"
    if counted:
        notes.append(
            f"{basis} {_listed(counted)}. To overrule, pass feature_weights={{{counted[0]!r}: 0.5}}."
        )
    if idle:
        notes.append(
            f"Weight 0 goes to columns that show {lack}: {_listed(idle, 10)}. "
            f"To overrule, pass feature_weights={{{idle[0]!r}: 1}}."
        )
    return notes


def _duplicates(result: Segmentation, search: Search) -> list[str]:
    names = result.columns.query("role == 'clustered'").index.tolist()
    counted = result.columns.loc[names, "weight"].to_numpy() > 0
    pairs = np.argwhere(np.triu(search.dependence.alike > NEAR_DUPLICATE) & np.outer(counted, counted))
    if not len(pairs) or not search.dependence.found:
        return []
    listed = "; ".join(f"{names[one]!r} and {names[other]!r}" for one, other in pairs[:5])
    return [
        f"Some columns are near-duplicates, and so count twice: {listed}{' ...' * (len(pairs) > 5)}. "
        f"If they record the same thing, pass types={{{names[pairs[0, 1]]!r}: 'ignore'}}."
    ]


def _number(result: Segmentation, ks: list[int], share: float, by_gaps: bool) -> list[str]:
    if len(ks) == 1:
        return []
    k, tried = result.n_clusters, result.candidates
    basis = "have clear gaps between them" if by_gaps else "describe the rows best for their number"
    second = f"; the runner-up is {result.runner_up}" if result.runner_up else ""
    limit = " That is the most that was tried, and more may fit better." if k == ks[-1] else ""
    notes = [
        f"Of {ks[0]} to {ks[-1]} segments, {k} {basis}{second}.{limit} "
        f"To overrule, pass n_clusters={result.runner_up or k + 1}."
    ]
    if passed := tried.index[~tried["allowed"] & (tried["score"] > tried.loc[k, "score"])].tolist():
        notes.append(
            f"{_listed(passed)} segments score higher, but one would hold under {share:.1%} of the rows. "
            "To allow that, pass min_share=0."
        )
    return notes


def _listed(items: Sequence[object], most: int = 5) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(repr, items[:most])) + more
