"""Step 2: weigh the columns, choose among the candidates, and label every row."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._describe import show_share
from .._notes import InputError, Remedy
from ._candidates import Candidate, Contest
from ._copies import Copy
from ._cost_model import CostModel, largest_first
from ._evidence import Evidence, gather
from ._mixture import widened
from ._prepare import Prepared
from ._sample import draw_sample

DEFAULT_SHARE = 0.02
SHARE_ROUNDING = 1e-9  # 2% of 600 rows is 12, not a little more
SPLIT_COLUMNS = ["k", "segment", "next_k", "next_segment", "share"]

Say = Callable[[str], object]


@dataclass
class Found:
    """The segments, numbered largest first."""

    cost_model: CostModel
    labels: np.ndarray
    weights: np.ndarray  # of the clustered fields
    candidates: pd.DataFrame
    splits: pd.DataFrame
    chosen: Candidate
    evidence: Evidence  # about the `searched` fields alone
    searched: np.ndarray
    has_structure: bool
    copies: dict[int, Copy]
    least_share: float
    by_valleys: bool
    is_widened: bool


class Screened(NamedTuple):
    evidence: Evidence
    searched: np.ndarray  # the positions of the fields that count
    copies: dict[int, Copy]
    has_structure: bool


def find(prepared: Prepared, ks: list[int], min_share: float | None, seed: int, say: Say) -> Found:
    """A weight that is passed back as it was shown changes nothing, although it alters the other bases."""
    say("weighing the columns")
    given = {j: weight for j, weight in prepared.given_weights.items() if weight > 0}
    if given:
        screened = _screen(prepared, set(), seed)
        for basis, weights in screened.evidence.starts.items():
            shown = dict(zip(screened.searched.tolist(), weights.tolist(), strict=True))
            if all(shown.get(j) == weight for j, weight in given.items()):
                found = _search(prepared, screened, {}, ks, min_share, seed, say)
                if found.chosen.basis == basis:
                    return found
    return _search(prepared, _screen(prepared, set(given), seed), given, ks, min_share, seed, say)


def _screen(prepared: Prepared, given: set[int], seed: int) -> Screened:
    """The evidence on the fields that count.

    It is gathered again without the fields of weight 0, so that those have no say at all.
    """
    restated = {} if prepared.equal_weights else prepared.restated
    copies = {j: copy for j, copy in restated.items() if j not in given}
    order = prepared.coded.column_order([str(field.name) for field in prepared.clustered]).tolist()
    searched = np.array([j for j in order if j not in copies and prepared.given_weights.get(j) != 0])
    if not len(searched):
        raise ValueError("no column is left to segment on: every one has weight 0")

    def evidence_on(fields: np.ndarray) -> Evidence:
        sample = draw_sample(prepared.coded.columns(fields), _row_weights(prepared), seed)
        own = set(np.flatnonzero(np.isin(fields, list(given))).tolist())
        return gather(sample, own, seed, equal=prepared.equal_weights)

    first = evidence_on(searched)
    for j, copy in first.copies.items():
        copies[int(searched[j])] = copy._replace(original=int(searched[copy.original]))
    counts = first.used | np.isin(searched, list(given))
    evidence = first if counts.all() else evidence_on(searched[counts])
    return Screened(evidence, searched[counts], copies, first.has_structure)


def _search(
    prepared: Prepared,
    screened: Screened,
    given: dict[int, float],
    ks: list[int],
    min_share: float | None,
    seed: int,
    say: Say,
) -> Found:
    evidence, searched, copies, has_structure = screened
    contest = Contest(evidence, {i: given[j] for i, j in enumerate(searched) if j in given}, seed)
    n_rows = prepared.coded.n_rows
    tried = contest.candidates([k for k in ks if k <= max(ks[0], n_rows // 2)], say)
    if not tried:
        fewer = (Remedy("n_clusters", ks[0] - 1, "For fewer"),) if ks[0] > 2 else ()
        text = f"the columns in use cannot tell {ks[0]} segments apart among {n_rows:,} rows; bring in more."
        raise InputError(text, remedies=fewer)

    say("labelling every row")
    least_share = DEFAULT_SHARE if min_share is None else min_share
    allowed = [candidate for candidate in tried if candidate.smallest_share >= least_share]
    ranked, by_valleys = contest.ranked(allowed or tried)
    if not by_valleys:
        ranked[0] = contest.refined(ranked[0], least_share)
    chosen, cost_model = _label(prepared, searched, ranked, min_share)
    labels = cost_model.assign(prepared.coded)
    sizes = np.bincount(labels, prepared.row_weights)

    # For each k, the first of these stands for it.
    by_k = {candidate.k: candidate for candidate in reversed([*ranked, *tried])}
    by_k[chosen.k] = replace(
        chosen, smallest_share=sizes.min() / sizes.sum(), labels=labels[evidence.sample.rows]
    )
    weights = np.zeros(len(prepared.clustered))
    weights[searched] = chosen.recipe.weights
    return Found(
        cost_model=cost_model,
        labels=labels,
        weights=weights,
        candidates=_candidates(by_k, chosen.k, by_valleys, least_share),
        splits=_splits(by_k, chosen.k, evidence.sample.weights),
        chosen=chosen,
        evidence=evidence,
        searched=searched,
        has_structure=has_structure or any(candidate.separated for candidate in tried),
        copies=copies,
        least_share=least_share,
        by_valleys=by_valleys,
        is_widened=not np.array_equal(cost_model.base, chosen.cost_model.base),
    )


def _row_weights(prepared: Prepared) -> np.ndarray:
    return np.ones(prepared.coded.n_rows) if prepared.row_weights is None else prepared.row_weights


def _label(
    prepared: Prepared, searched: np.ndarray, ranked: list[Candidate], min_share: float | None
) -> tuple[Candidate, CostModel]:
    """The first candidate that can give every segment its share of all the rows, numbered largest first."""
    coded = prepared.coded
    weights = _row_weights(prepared)
    attempts = [(candidate, min_share or 0.0) for candidate in ranked]
    if min_share is None and not ranked[0].separated:
        attempts.insert(0, (ranked[0], DEFAULT_SHARE))
    for candidate, share in attempts:
        least = max(share * weights.sum() * (1 - SHARE_ROUNDING), weights[weights > 0].min())
        if candidate.k * least > weights.sum():
            continue
        cost_model = widened(candidate.cost_model.on_columns(searched), coded, weights, least)
        telling = weights * ~cost_model.blank(coded)
        labels = cost_model.assign(coded)
        if np.bincount(labels, telling, candidate.k).min() >= least:
            numbers = largest_first(labels, telling, candidate.k)
            return candidate, replace(cost_model, segment_of=numbers, fallback=0)
    most_even = float(f"{max(candidate.smallest_share for candidate in ranked):.2g}")
    raise InputError(
        f"too many rows are alike for every segment to hold {show_share(min_share or 0)} of them.",
        remedies=(Remedy("min_share", most_even, "For the most even segments that were found"),),
    )


def _candidates(
    by_k: dict[int, Candidate], chosen: int, by_valleys: bool, least_share: float
) -> pd.DataFrame:
    rows = {
        k: (own.valley_score if by_valleys else own.class_score, own.separated, float(own.smallest_share))
        for k, own in sorted(by_k.items())
    }
    table = pd.DataFrame(
        list(rows.values()), pd.Index(list(rows), name="k"), ["score", "separated", "smallest_share"]
    )
    table["allowed"] = table["smallest_share"] >= least_share * (1 - SHARE_ROUNDING)
    table["chosen"] = table.index == chosen
    return table


def _splits(by_k: dict[int, Candidate], chosen: int, weights: np.ndarray) -> pd.DataFrame:
    """The share of the rows that goes from each segment at one k to each at the next."""
    labels = {k: largest_first(own.labels, weights, k)[own.labels] for k, own in sorted(by_k.items())}
    labels[chosen] = by_k[chosen].labels
    rows = []
    for k, next_k in pairwise(labels):
        shares = pd.Series(weights / weights.sum()).groupby([labels[k], labels[next_k]]).sum()
        rows += [
            (k, segment, next_k, next_segment, share) for (segment, next_segment), share in shares.items()
        ]
    return pd.DataFrame(rows, columns=SPLIT_COLUMNS).astype(
        dict.fromkeys(SPLIT_COLUMNS, int) | {"share": float}
    )
