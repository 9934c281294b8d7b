"""Step 9: which borders between the segments are real, how stable the segments are, and the verdict.

The segments are *strong* if every border is real and every segment is stable. Otherwise they are *weak*, or
*none* if the table shows no structure at all.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from .._core.lloyd import TooFewRows
from .._describe import show_score
from .._notes import Note
from ._borders import THIN, find_borders
from ._cost_model import CostModel
from ._encode import Labelled
from ._mixture import fit_mixture
from ._sample import Sample
from ._select import Selection

RESAMPLES = 10
STABLE = 0.75  # a mean Jaccard overlap; both limits are Hennig's (2007)
UNRELIABLE = 0.6
TINY_TABLE = 50  # rows; too few to show any structure
_THIN_GROUND = "Few rows lie between one segment and the next"


@dataclass(frozen=True)
class Verdict:
    """These attributes of a `Segmentation`."""

    structure: str
    reason: str
    borders: pd.DataFrame
    stability: pd.Series

    @property
    def note(self) -> Note:
        return Note(f"The structure is {self.structure!r}. {self.reason}")


def validate(cost_model: CostModel, rows: Labelled, stabilities: np.ndarray, has_structure: bool) -> Verdict:
    borders = find_borders(cost_model, rows)
    structure, reason = verdict(borders, stabilities, has_structure, len(rows.labels))
    return Verdict(
        structure, reason, borders, pd.Series(stabilities, name="stability").rename_axis("segment")
    )


def bootstrap_overlaps(selection: Selection, sample: Sample, seed: int) -> np.ndarray:
    """(resamples, components, components): the weight that each shares with each one of a bootstrap refit."""
    chosen = selection.chosen
    k = chosen.k
    # `min_share` may have moved the borders since the candidate was fitted.
    components = replace(chosen.cost_model, base=selection.cost_model.base[:k]).assign(sample.coded)
    rng = np.random.default_rng(seed)
    n = sample.coded.n_rows
    n_far = len(selection.far_groups)
    overlaps = np.zeros((RESAMPLES, k + n_far, k + n_far))
    overlaps[:, k:, k:] = np.eye(n_far)  # in a resample, the gap before a far group can only widen
    for shared in overlaps:
        rows, copies = np.unique(rng.integers(n, size=n), return_counts=True)
        coded = sample.coded.rows(rows)
        # A resample that misses a rare row may have too few distinct ones.
        for fewer in range(min(k, len(rows)), 0, -1):
            with suppress(TooFewRows):
                refit = fit_mixture(
                    coded, sample.weights[rows] * copies, replace(chosen.params, k=fewer), seed
                )
                np.add.at(shared, (components[rows], refit.assign(coded)), sample.weights[rows])
                break
    return overlaps


def stability(overlaps: np.ndarray, segment_of: np.ndarray) -> np.ndarray:
    """Each segment's mean Jaccard overlap with its best match. One of m components may match up to m."""
    means = []
    for segment in range(segment_of.max() + 1):
        is_own = segment_of == segment
        scores = []
        for shared in overlaps:
            inside = shared[is_own].sum(axis=0)
            outside = shared[~is_own].sum(axis=0)
            if not inside.any():  # a resample that happens to miss a segment says nothing about it
                continue
            alone = inside / (inside.sum() + outside)
            matches = np.argsort(-alone, kind="stable")[: is_own.sum()]
            scores.append((inside[matches].cumsum() / (inside.sum() + outside[matches].cumsum())).max())
        means.append(np.mean(scores) if scores else np.nan)
    return np.array(means)


def verdict(
    borders: pd.DataFrame, stabilities: np.ndarray, has_structure: bool, n_rows: int
) -> tuple[str, str]:
    """The structure, and the reason."""
    if not has_structure:
        hedge = ", though so few rows could hardly show it" if n_rows < TINY_TABLE else ""
        return "none", (
            f"No column goes with another beyond chance, unless it restates it, and no number falls into "
            f"separate groups{hedge}. "
            "The segments are a convenience, not a discovery."
        )
    soft = borders[~borders["real"]]
    touches = np.zeros((len(stabilities), len(stabilities)), bool)
    touches[soft["segment"], soft["neighbour"]] = True
    n_groups, group_of = connected_components(touches, directed=False)
    groups = [np.flatnonzero(group_of == group).tolist() for group in range(n_groups)]
    touching = [group for group in groups if len(group) > 1]
    apart = [group[0] for group in groups if len(group) == 1]
    shaky = np.flatnonzero(~(stabilities >= STABLE)).tolist()
    if not touching and not shaky:
        return "strong", f"{_THIN_GROUND}, and each comes back when the rows are resampled."
    if not touching:
        which = segments_in_words(shaky)
        reason = f"{_THIN_GROUND}, but {which} did not come back reliably when the rows were resampled."
        return "weak", f"{reason} {_warning(stabilities)}".strip()

    which = "The segments" if len(groups) == 1 else segments_in_words(touching[0]).capitalize()
    reason = f"{which} shade into each other, as slices of a continuum do"
    if (soft["density"] < THIN).all():
        reason = f"{which} have few rows between them, but a continuum could look the same"
    for group in touching[1:]:
        reason += f", and so do {segments_in_words(group)}"
    if apart:
        reason += f", while {segments_in_words(apart)} {'stands' if len(apart) == 1 else 'stand'} apart"
    advice = "That is usual, and the segments can be used: only their borders could lie elsewhere."
    return "weak", f"{reason}. {_warning(stabilities) or advice}"


def _warning(stabilities: np.ndarray) -> str:
    shaky = np.flatnonzero(stabilities < UNRELIABLE)
    if not len(shaky):
        return ""
    figures = ", ".join(show_score(stabilities[segment], beside=[UNRELIABLE]) for segment in shaky)
    others = " The rest can be used." if len(shaky) < len(stabilities) else ""
    which = segments_in_words(shaky)
    return f"Do not rely on {which}: the stability ({figures}) is under {UNRELIABLE}.{others}"


def is_verdict_note(note: Note) -> bool:
    """Formats 1 and 2 have the warning against unstable segments as a note of its own."""
    return note.text.startswith(("The structure is ", "Do not rely on "))


def segments_in_words(numbers: Iterable[int]) -> str:
    """
    >>> segments_in_words([2]), segments_in_words([0, 1, 3])
    ('segment 2', 'segments 0, 1 and 3')
    """
    *most, last = map(str, numbers)
    return f"segments {', '.join(most)} and {last}" if most else f"segment {last}"


def stability_in_words(jaccard: float) -> str:
    if np.isnan(jaccard):
        return "not measured"
    return "stable" if jaccard >= STABLE else "uncertain" if jaccard >= UNRELIABLE else "unreliable"
