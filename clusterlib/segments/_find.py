"""Steps 2 and 3: search for the segments, and judge them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..metrics import stability
from ._mixture import Costs
from ._prepare import Prepared
from ._search import Candidate, Search, ranked

DEFAULT_SHARE = 0.02
SAMPLE_ROWS = 5_000
RESAMPLES = 10


@dataclass
class Found:
    """The segments, numbered largest first."""

    costs: Costs
    labels: np.ndarray
    weights: np.ndarray  # of the clustered columns
    candidates: pd.DataFrame
    structure: str
    reason: str
    stability: np.ndarray
    search: Search
    ks: list[int]
    share: float
    by_gaps: bool
    widened: bool


def find(
    prepared: Prepared,
    ks: list[int],
    min_share: float | None,
    rng: np.random.Generator,
    say: Callable[[str], object],
) -> Found:
    coded = prepared.coded
    say("weighing the columns")
    sample = rng.permutation(len(coded))[:SAMPLE_ROWS]
    search = Search(coded.iloc[sample].reset_index(drop=True), prepared.given_weights, rng)
    ks = [k for k in ks if k <= max(ks[0], len(coded) // 2)]
    found = search.candidates(ks, say) if ks[0] <= len(coded) else []
    if not found:
        raise ValueError(
            f"the columns in use cannot tell {ks[0]} segments apart among {len(coded):,} rows; "
            "ask for fewer with n_clusters, or bring in more columns with types or feature_weights"
        )

    say("labelling every row")
    share = DEFAULT_SHARE if min_share is None else min_share
    allowed = [candidate for candidate in found if candidate.smallest_share >= share]
    preferred, by_gaps = ranked(allowed or found, search)
    if not by_gaps:
        preferred[0] = search.refined(preferred[0], share)
    chosen, costs, order, labels = _label(preferred, coded, min_share)
    structure, reason = search.verdict(chosen, found, [repr(field.name) for field in prepared.clustered])

    say("checking stability")
    steadiness = stability(chosen.model, search.coded, n_resamples=RESAMPLES, random_state=search.seed)
    return Found(
        costs=costs,
        labels=labels,
        weights=chosen.model.weights,
        candidates=_candidates([chosen, *preferred, *found], labels, by_gaps, share),
        structure=structure,
        reason=reason,
        stability=steadiness.to_numpy()[order],
        search=search,
        ks=ks,
        share=share,
        by_gaps=by_gaps,
        widened=bool(np.any(costs.base != chosen.model.costs_.base[order])),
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
