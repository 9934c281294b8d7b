"""Step 8: the best candidate, as a cost model of the whole table."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from .._core.numbering import largest_first
from .._describe import show_share
from .._notes import InputError, Remedy
from ._candidates import Candidate
from ._cost_model import CostModel
from ._encode import Labelled, Table
from ._far_groups import FarGroup, ordinary_weights, with_far_groups
from ._mixture import enforce_min_share
from ._sample import Sample
from ._sources import Source, as_columns
from ._valleys import ROUNDING

DEFAULT_SHARE = 0.02
EVEN_SPREAD_ERRORS = 1.5  # standard errors of a correlated score
SUPPORT = 0.25  # of the best diagonal score: what the humps of a column need to rival shared groups
SPLIT_TYPES = {"k": int, "segment": int, "next_k": int, "next_segment": int, "share": float}


@dataclass(frozen=True)
class Selection:
    """The segments, numbered largest first, and what the notes say of how they were chosen."""

    cost_model: CostModel  # its components are the chosen candidate's, and then the far groups
    rows: Labelled
    chosen: Candidate
    far_groups: list[FarGroup]
    weights: np.ndarray  # of the clustered fields
    candidates: pd.DataFrame
    splits: pd.DataFrame
    has_structure: bool
    by_separation: bool  # whether the correlated score decided, and not the diagonal one
    least_share: float


def select_k(
    tried: list[Candidate],
    sample: Sample,
    table: Table,
    sources: list[Source],
    far_groups: list[FarGroup],
    shows_structure: bool,
    min_share: float | None,
) -> Selection:
    # An even spread scores 0, give or take its sampling error, and shows a valley now and then.
    noise = EVEN_SPREAD_ERRORS / np.sqrt(sample.coded.n_rows)
    has_structure = shows_structure or any(own.separated and own.correlated_score > noise for own in tried)
    least_share = DEFAULT_SHARE if min_share is None else min_share
    # Beside a far group, the other rows may be one segment. They are if they have no structure.
    rivals = [own for own in tried if (own.k > 1) == has_structure] or tried
    allowed = [own for own in rivals if own.smallest_share >= least_share]
    ranked, by_separation = _rank(allowed or rivals)
    chosen, cost_model, rows = _label_rows(table, ranked, sources, far_groups, min_share)

    weights = np.zeros(len(table.clustered))
    for source, weight in zip(sources, chosen.params.start_weights, strict=True):
        weights[source.columns] = weight
    for j in (j for group in far_groups for j in group.directions):
        weights[j] = weights[j] or 1

    # For each k, the first of these stands for it.
    by_k = {own.k + len(far_groups): own for own in reversed([*ranked, *tried])}
    sizes = np.bincount(rows.labels, ordinary_weights(table, far_groups))[cost_model.segment_of[: chosen.k]]
    by_k[cost_model.n_segments] = replace(chosen, smallest_share=sizes.min() / table.weights.sum())
    far_shares = np.array([table.weights[group.rows].sum() for group in far_groups]) / table.weights.sum()
    lines = {
        k: {
            "score": own.correlated_score if by_separation else own.diagonal_score,
            "separated": own.separated,
            "smallest_share": far_shares.min(initial=own.smallest_share),
            "allowed": own.smallest_share >= least_share * (1 - ROUNDING),
            "chosen": k == cost_model.n_segments,
        }
        for k, own in sorted(by_k.items())
    }
    return Selection(
        cost_model=cost_model,
        rows=rows,
        chosen=chosen,
        far_groups=far_groups,
        weights=weights,
        candidates=pd.DataFrame(list(lines.values()), pd.Index(list(lines), name="k")),
        splits=_splits(by_k, cost_model, rows.labels, sample, far_shares),
        has_structure=has_structure or bool(far_groups),
        by_separation=by_separation,
        least_share=least_share,
    )


def _rank(candidates: list[Candidate]) -> tuple[list[Candidate], bool]:
    """The candidates, best first, and whether the correlated score decided.

    The diagonal score cuts correlated numbers ever finer. So separated segments win, unless the best by that
    score is better even when correlation earns it nothing.
    """
    by_diagonal = sorted(candidates, key=lambda own: (own.basis == "valleys", -own.diagonal_score))
    leader = by_diagonal[0]
    # Where several sources agree on groups, the humps of a column are no rival unless the others share them.
    shared = [own for own in candidates if own.basis == "associations"]
    if any(min(own.correlated_score, own.diagonal_score) > 0 for own in shared):
        least = SUPPORT * leader.diagonal_score
        candidates = [own for own in candidates if own.basis != "valleys" or own.diagonal_score > least]
    by_correlated = sorted(candidates, key=lambda own: (not own.separated, -own.correlated_score))
    if by_correlated[0].separated and by_correlated[0].correlated_score >= leader.correlated_score:
        return by_correlated, True
    return by_diagonal, False


def _label_rows(
    table: Table, ranked: list[Candidate], sources: list[Source], far: list[FarGroup], min_share: float | None
) -> tuple[Candidate, CostModel, Labelled]:
    """The first candidate that can give every segment its share of all the rows, numbered largest first."""
    coded = table.coded
    ordinary = ordinary_weights(table, far)
    best = ranked[0]
    attempts = [(candidate, min_share or 0.0) for candidate in ranked]
    if min_share is None and not best.separated:
        attempts.insert(0, (best, DEFAULT_SHARE))
    for candidate, share in attempts:
        # 2% of 600 rows is 12, not a little more.
        least = max(share * table.weights.sum() * (1 - ROUNDING), ordinary[ordinary > 0].min())
        if candidate.k * least > ordinary.sum():
            continue
        cost_model = enforce_min_share(as_columns(candidate.cost_model, sources), coded, ordinary, least)
        cost_model = with_far_groups(cost_model, table, far)
        labels = cost_model.assign(coded)
        # Blank rows follow the largest segment, and so have no say in which that is.
        is_blank = cost_model.blank(coded)
        sizes = np.bincount(labels, table.weights * ~is_blank, cost_model.n_segments)
        if sizes[: candidate.k].min() >= least and sizes.all():
            numbers = largest_first(np.arange(len(sizes)), sizes)
            rows = Labelled(**vars(table), labels=np.where(is_blank, 0, numbers[labels]))
            return candidate, replace(cost_model, segment_of=numbers, fallback=0), rows
    most_even = float(f"{max(candidate.smallest_share for candidate in ranked):.2g}")
    raise InputError(
        f"too many rows are alike for every segment to hold {show_share(min_share or 0)} of them.",
        remedies=(Remedy("min_share", most_even, "For the most even segments that were found"),),
    )


def _splits(
    by_k: dict[int, Candidate],
    chosen: CostModel,
    segments: np.ndarray,
    sample: Sample,
    far_shares: np.ndarray,
) -> pd.DataFrame:
    """The share of the rows that goes from each segment at one k to each at the next."""
    far_shares = far_shares[::-1]  # in the order of their components; each joins the sample as one heavy row
    shares = np.append(sample.weights * (1 - far_shares.sum()) / sample.weights.sum(), far_shares)
    labels = {}
    for k, own in sorted(by_k.items()):
        components = np.append(own.labels, np.arange(own.k, k))
        labels[k] = largest_first(components, shares, k)[components]
        if k == chosen.n_segments:
            labels[k] = np.append(segments[sample.rows], chosen.segment_of[own.k :])
    lines = []
    for k, next_k in pairwise(labels):
        flows = pd.Series(shares).groupby([labels[k], labels[next_k]]).sum()
        lines += [(k, segment, next_k, to, share) for (segment, to), share in flows.items()]
    return pd.DataFrame(lines, columns=list(SPLIT_TYPES)).astype(SPLIT_TYPES)
