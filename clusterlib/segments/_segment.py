"""`segment`: from a table as it comes to segments with their explanation."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from .._table import check_count, check_number, make_rng
from ._explain import explain
from ._find import find
from ._prepare import prepare
from ._search_notes import search_notes
from ._segmentation import Segmentation

DEFAULT_RANGE = range(2, 9)
MAX_SEGMENTS = 50


def segment(
    X: Any,
    *,
    n_clusters: int | range | tuple[int, int] | None = None,
    types: Any = None,
    feature_weights: Any = None,
    describe: Any = (),
    min_share: float | None = None,
    random_state: Any = 0,
    progress: Callable[[str], object] | None = None,
) -> Segmentation:
    """Segment a table with no parameters, and explain the result. Every automatic choice is in its `notes`.

    Parameters
    ----------
    X : table
        As it comes: ids and free text are left out, and money and dates may still be text.
    n_clusters : int, range or (min, max), optional
        The number of segments, or the numbers to choose from; by default 2 to 8.
    types : dict, optional
        Column to attribute type. A declared column is taken as it is written, with no guess about it.
    feature_weights : dict, optional
        Column to a weight that replaces the automatic one, which is 0 to 1. Weight 0 leaves the column out.
    describe : list of columns
        Profiled in each segment, and never clustered on: an outcome, for instance.
    min_share : float, optional
        The smallest share of the rows that a segment may hold. By default 2%, but smaller segments are
        kept, with a note, where `n_clusters` calls for them and gaps or ties fix their borders.
    random_state : int, numpy generator or None
    progress : function, optional
        Called with a short phrase as each step starts.

    Examples
    --------
    >>> spend = [*range(10, 40), *range(500, 520)]
    >>> table = pd.DataFrame({"id": range(50), "plan": ["basic"] * 30 + ["Gold"] * 20, "spend": spend})
    >>> result = segment(table)
    >>> result
    2 segments of 50 rows; structure: strong
      0  60%  plan: basic, low spend
      1  40%  plan: Gold, high spend
    >>> result.predict(pd.DataFrame({"spend": ["$480"], "plan": ["gold "]})).tolist()
    [1]
    """
    ks, rng, say = _numbers_of_segments(n_clusters), make_rng(random_state), progress or (lambda _: None)
    if min_share is not None and check_number("min_share", min_share) * ks[0] > 1:
        raise ValueError(
            f"min_share is a share of the rows, and {ks[0]} segments cannot each hold {min_share}; "
            f"pass min_share={0.5 / ks[0]:.2g}, for instance"
        )
    say("preparing the columns")
    prepared = prepare(X, types=types, feature_weights=feature_weights, describe=describe)
    found = find(prepared, ks, min_share, rng, say)

    say("explaining the segments")
    explanation = explain(
        prepared.clustered,
        prepared.described,
        prepared.table,
        found.labels,
        column_weights=found.weights,
        row_weights=prepared.row_weights,
    )
    result = Segmentation(
        labels=pd.Series(found.labels, prepared.table.index, name="segment"),
        structure=found.structure,
        reason=found.reason,
        notes=[str(note) for note in prepared.notes],
        stability=pd.Series(found.stability, explanation.names.index, name="stability"),
        candidates=found.candidates,
        columns=prepared.overview(found.weights),
        reading=prepared.reading,
        _clustered=prepared.clustered,
        _described=prepared.described,
        _costs=found.costs,
        **vars(explanation),
    )
    given = {prepared.clustered[j].name: weight for j, weight in prepared.given_weights.items()}
    result.notes += search_notes(
        result, found.search, given, found.ks, found.share, by_gaps=found.by_gaps, widened=found.widened
    )
    return result


def _numbers_of_segments(n_clusters: Any) -> list[int]:
    ks = DEFAULT_RANGE if n_clusters is None else n_clusters
    if isinstance(ks, tuple | list) and len(ks) == 2:
        ks = range(check_count("n_clusters", ks[0], 2), check_count("n_clusters", ks[1], 2) + 1)
    ks = ks[: MAX_SEGMENTS + 1] if isinstance(ks, range | list | tuple) else [ks]
    ks = sorted({check_count("n_clusters", k, 2) for k in ks})
    if not ks or ks[-1] > MAX_SEGMENTS:
        raise ValueError(
            f"n_clusters must lie between 2 and {MAX_SEGMENTS}, from low to high, not {n_clusters!r}; "
            "for more clusters, use KMeans"
        )
    return ks
