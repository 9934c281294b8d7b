"""`segment`: from a table as it comes to segments with their explanation."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from .._notes import InputError, Remedy
from .._table import check_count, check_number, make_rng
from ._candidates import fit_candidates
from ._drift import with_baseline
from ._encode import encode
from ._explain import explain
from ._far_groups import find_far_groups, ordinary_weights, rescale
from ._plan import Plan, plan_columns
from ._result import Model
from ._sample import draw_sample
from ._search_notes import search_notes
from ._segmentation import Segmentation
from ._select import Selection, select_k
from ._sources import Source, as_sources, find_sources
from ._validate import Verdict, bootstrap_overlaps, stability, validate
from ._weigh import weigh_sources

DEFAULT_RANGE = range(2, 9)
MAX_SEGMENTS = 50


def segment(
    X: Any,
    *,
    n_clusters: int | range | tuple[int, int] | None = None,
    types: Any = None,
    feature_weights: Any = None,
    describe: Any = (),
    sample_weight: Any = None,
    missing: Any = None,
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
    feature_weights : dict or "equal", optional
        Column to a weight that replaces the automatic one, which is 0 to 1. Weight 0 leaves the column out.
        With "equal", every usable column counts the same.
    describe : list of columns
        Profiled in each segment, and never clustered on: an outcome, for instance.
    sample_weight : column or array-like of shape (n_rows,), optional
        How much each row counts in the fit, the sizes, the traits, the profiles and the intervals.
    missing : list, or dict of lists by column, optional
        Values that mean "missing", such as -200 or "Refused".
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
      0  60%  low spend, plan: basic
      1  40%  high spend
    >>> result.predict(pd.DataFrame({"spend": ["$480"], "plan": ["gold "]})).tolist()
    [1]
    """
    progress = progress or (lambda step: None)
    ks = numbers_of_segments(n_clusters, min_share)
    seed = int(make_rng(random_state).integers(2**31))

    progress("preparing the columns")
    plan = plan_columns(X, types, feature_weights, describe, sample_weight, missing)
    table = encode(plan.parsed, plan.clustered, plan.described, plan.row_weights)
    far_groups = find_far_groups(table, plan, ks[-1] - 1, min_share)
    table = rescale(table, far_groups)

    progress("weighing the columns")
    drawn = draw_sample(table.coded, ordinary_weights(table, far_groups), seed)
    sources = find_sources(table, drawn, plan.usable)
    sample = as_sources(drawn, sources)  # the search sees sources, and `select_k` goes back to the columns
    weights = weigh_sources(sources, sample, plan, seed)

    candidates = fit_candidates(sample, weights, ks, len(far_groups), seed, progress)
    progress("labelling every row")
    selection = select_k(candidates, sample, table, sources, far_groups, weights.has_structure, min_share)

    progress("checking borders and stability")
    overlaps = bootstrap_overlaps(selection, sample, seed)
    stabilities = stability(overlaps, selection.cost_model.segment_of)
    verdict = validate(selection.cost_model, selection.rows, stabilities, selection.has_structure)

    progress("explaining the segments")
    return _segmentation(plan, sources, selection, overlaps, verdict)


def _segmentation(
    plan: Plan, sources: list[Source], selection: Selection, overlaps: np.ndarray, verdict: Verdict
) -> Segmentation:
    # A category still explains the segments well, even if a number gives it away.
    copies = {own.columns[0] for own in sources if own.is_copied_number}
    copies -= set(selection.cost_model.columns)
    clustered = [
        structs.replace(field, is_copy=j in copies) for j, field in enumerate(selection.rows.clustered)
    ]
    rows = replace(selection.rows, clustered=clustered)
    is_weighted = rows.row_weights is not None
    model = Model(
        clustered=[with_baseline(field, rows) for field in rows.clustered],
        described=[with_baseline(field, rows) for field in rows.described],
        cost_model=selection.cost_model,
        weight_column=plan.weight_column,
        weight_reading=plan.parsed.rules.get(plan.weight_column),
        is_weighted=is_weighted,
        overlaps=overlaps,
        weighted_sizes=rows.sizes(selection.cost_model.n_segments) if is_weighted else None,
    )
    notes = [*plan.notes, *search_notes(plan, sources, selection)]
    return Segmentation(
        **vars(explain(rows, selection.cost_model)),
        **vars(verdict),
        labels=pd.Series(rows.labels, rows.frame.index, name="segment"),
        remarks=[*notes, verdict.note],
        candidates=selection.candidates,
        columns=plan.overview(selection.weights),
        splits=selection.splits,
        model=model,
        row_weights=rows.row_weights,
    )


def numbers_of_segments(n_clusters: Any, min_share: float | None) -> list[int]:
    """The values of k to try, from low to high."""
    asked = DEFAULT_RANGE if n_clusters is None else n_clusters
    if isinstance(asked, tuple | list) and len(asked) == 2:
        fewest, most = (check_count("n_clusters", k) for k in asked)
        asked = range(fewest, most + 1)
    listed = asked[: MAX_SEGMENTS + 1] if isinstance(asked, range | list | tuple) else [asked]
    ks = sorted({check_count("n_clusters", k, minimum=0) for k in listed})
    if not ks or ks[0] < 2 or ks[-1] > MAX_SEGMENTS:
        raise InputError(
            f"the number of segments must lie between 2 and {MAX_SEGMENTS}, from low to high; "
            "for more clusters, use KMeans.",
            remedies=(Remedy("n_clusters", (3, 6), "To choose among 3 to 6"),),
        )
    if min_share is not None and check_number("min_share", min_share) * ks[0] > 1:
        remedy = Remedy("min_share", float(f"{0.5 / ks[0]:.2g}"), "For half of an even share")
        raise InputError(
            f"{ks[0]} segments cannot each hold {min_share} as their share of the rows.", remedies=(remedy,)
        )
    return ks
