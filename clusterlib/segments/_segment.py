"""`segment`: from a table as it comes to segments with their explanation."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._table import as_frame, check_count, check_number, make_rng
from .._table.reading import apply_rules, learn_rules
from .._table.schema import by_column, declare
from ..metrics import stability
from ._explain import describe_segments, explain
from ._fields import Field, code_all, read_all
from ._mixture import Costs
from ._notes import search_notes
from ._prepare import Choice, choose
from ._profile import profile
from ._rules import rules
from ._search import Candidate, Search, ranked
from ._segmentation import Segmentation, without_notes_on

DEFAULT_RANGE = range(2, 9)
DEFAULT_SHARE = 0.02
MAX_SEGMENTS = 50
MAX_COLUMNS = 2_500
SAMPLE_ROWS = 5_000
RESAMPLES = 10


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

    say("preparing the columns")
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
    coded = code_all(clustered, table)

    say("weighing the columns")
    sample = rng.permutation(len(coded))[:SAMPLE_ROWS]
    own = {j: float(given[field.name]) for j, field in enumerate(clustered) if field.name in given}
    search = Search(coded.iloc[sample].reset_index(drop=True), own, rng)
    ks = [k for k in ks if k <= max(ks[0], len(frame) // 2)]
    found = search.candidates(ks, say) if ks[0] <= len(frame) else []
    if not found:
        raise ValueError(
            f"the columns in use cannot tell {ks[0]} segments apart among {len(frame):,} rows; "
            "ask for fewer with n_clusters, or bring in more columns with types or feature_weights"
        )

    say("labelling every row")
    share = DEFAULT_SHARE if min_share is None else min_share
    allowed = [candidate for candidate in found if candidate.smallest_share >= share]
    preferred, by_gaps = ranked(allowed or found, search)
    if not by_gaps:
        preferred[0] = search.refined(preferred[0], share)
    chosen, costs, order, labels = _label(preferred, coded, min_share)
    structure, reason = search.verdict(chosen, found, [repr(field.name) for field in clustered])

    say("checking stability")
    steadiness = stability(chosen.model, search.coded, n_resamples=RESAMPLES, random_state=search.seed)

    say("explaining the segments")
    names, traits, importance = explain(clustered, table, labels, search, sample)
    weights = dict(zip((field.name for field in clustered), chosen.model.weights, strict=True))
    result = Segmentation(
        labels=pd.Series(labels, frame.index, name="segment"),
        structure=structure,
        reason=reason,
        notes=notes,
        names=names,
        stability=pd.Series(steadiness.to_numpy()[order], names.index, name="stability"),
        importance=importance,
        traits=traits,
        described=describe_segments(described, table, labels),
        candidates=_candidates([chosen, *preferred, *found], labels, by_gaps, share),
        columns=_columns(choices, weights, given),
        profile=profile(table, labels),
        rules=rules(table[list(importance.index[:30])], labels),
        reading={field.name: reading[field.name] for field in fields},
        _clustered=clustered,
        _described=described,
        _costs=costs,
    )
    widened = np.any(costs.base != chosen.model.costs_.base[order])
    notes += search_notes(result, search, given, ks, share, by_gaps=by_gaps, widened=bool(widened))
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


def _label(
    preferred: list[Candidate], coded: pd.DataFrame, min_share: float | None
) -> tuple[Candidate, Costs, np.ndarray, np.ndarray]:
    """The first candidate that can give every segment its share of all the rows, numbered largest first."""
    attempts = [(candidate, min_share or 0.0) for candidate in preferred]
    if min_share is None and not preferred[0].separated:
        attempts.insert(0, (preferred[0], DEFAULT_SHARE))
    for candidate, share in attempts:
        k, rows = candidate.model.n_clusters, max(1, int(np.ceil(share * len(coded) - 1e-9)))
        if k * rows > len(coded):
            continue
        costs = candidate.model.costs_.reordered(np.arange(k))
        order = np.argsort(-np.bincount(costs.widen(coded, rows), minlength=k), kind="stable")
        costs = costs.reordered(order)
        labels = costs.assign(coded)
        if np.bincount(labels, minlength=k).min() >= rows:
            return candidate, costs, order, labels
    raise ValueError(
        f"too many rows are alike for every segment to hold min_share={min_share} of them; "
        f"the most even segments found allow min_share={max(c.smallest_share for c in preferred):.2g}"
    )


def _candidates(found: list[Candidate], labels: np.ndarray, by_gaps: bool, share: float) -> pd.DataFrame:
    """The first candidate for each k. The very first is the chosen one."""
    rows = [
        (c.model.n_clusters, c.gap_score if by_gaps else c.class_score, c.separated, c.smallest_share)
        for c in found
    ]
    table = pd.DataFrame(rows, columns=["k", "score", "separated", "smallest_share"]).drop_duplicates("k")
    table.loc[0, "smallest_share"] = np.bincount(labels).min() / len(labels)
    table = table.assign(allowed=table["smallest_share"] >= share, chosen=table.index == 0)
    return table.set_index("k").sort_index()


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
