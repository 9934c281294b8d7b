"""Step 3: which borders between the segments are real, how stable the segments are, and the verdict.

The segments are *strong* if every border is real and every segment is stable. Otherwise they are *weak*, or
*none* if the table shows no structure at all.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from scipy.special import betainc

from .._core.lloyd import TooFewRows
from .._describe import show_score
from .._notes import Note
from ._cost_model import CostModel
from ._encode import Coded
from ._mixture import Recipe, fit_mixture
from ._sample import Sample
from ._valleys import are_two_small_groups, jitter_ties, most_doubts

RESAMPLES = 10
STABLE = 0.75  # a mean Jaccard overlap; both limits are Hennig's (2007)
UNRELIABLE = 0.6
THIN = 0.5  # the rows at a real border, over those at the heart of the thinner segment
CHANCE = 0.05  # of a one-sided test on that ratio
FALSE_ALARM = 0.002  # the chance that all the k - 1 borders of a continuum look thin
PLACES = 21  # at which the middle third is probed
FEW_ROWS = 50  # too few to show any structure
BORDER_COLUMNS = ["segment", "neighbour", "density", "real"]
_THIN_GROUND = "Few rows lie between one segment and the next"


def find_borders(cost_model: CostModel, sample: Sample) -> pd.DataFrame:
    """A row for each pair of segments: how thick the rows lie between them, and whether that is a border."""
    coded = _with_ties_scattered(sample.coded)
    k = cost_model.n_segments
    costs = _segment_costs(cost_model, coded)
    # Categories heap the rows on a few costs, and any two heaps would pass for two bell curves.
    number_costs = _segment_costs(replace(cost_model, categories={}), coded)
    labels = costs.argmin(axis=1)
    weights = sample.weights * ~cost_model.blank(coded)
    rows = []
    doubts = []
    for one, other in combinations(range(k), 2):
        own = np.isin(labels, (one, other)) & (weights > 0)
        margins = costs[own, one] - costs[own, other]
        between, at_heart = _thinnest(margins, weights[own])
        is_real = _is_thin(between, at_heart, k)
        rows.append((one, other, between / at_heart if at_heart else np.nan, is_real))
        if not is_real:
            by_numbers = number_costs[own, one] - number_costs[own, other]
            are_two = are_two_small_groups(by_numbers[margins <= 0], by_numbers[margins > 0])
            doubts.append(are_two and not _is_thick(between, at_heart))
    borders = pd.DataFrame(rows, columns=BORDER_COLUMNS)
    # Borders whose rows are too few to tell either way get the benefit of the doubt.
    if all(doubts) and len(doubts) <= most_doubts(k):
        borders["real"] = True
    return borders


def _segment_costs(cost_model: CostModel, coded: Coded) -> np.ndarray:
    """(rows, segments): each row's cost in each segment's cheapest component."""
    by_component = cost_model.component_costs(coded)
    segments = range(cost_model.n_segments)
    return np.column_stack([by_component[:, cost_model.segment_of == s].min(axis=1) for s in segments])


def _with_ties_scattered(coded: Coded) -> Coded:
    """Or the steps between whole numbers would pass for borders."""
    rng = np.random.default_rng(0)
    values = coded.values.copy()
    for j in np.flatnonzero(~coded.is_category):
        values[j] = jitter_ties(values[j], rng)
    return replace(coded, values=values)


def _thinnest(margins: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The rows in a window at the thinnest place between two segments, and at the thinner one's median.

    A row's margin is its cost in one segment less that in the other, so its sign tells its segment.
    """
    if not (margins <= 0).any() or not (margins > 0).any():
        return 0.0, 0.0
    low = np.median(margins[margins <= 0])
    high = np.median(margins[margins > 0])
    width = (high - low) / 3

    def count(place: float) -> float:
        return float(weights[np.abs(margins - place) <= width / 2].sum())

    middle_third = np.linspace(low + width, high - width, PLACES)
    return min(map(count, middle_third)), min(count(low), count(high))


def _is_thin(between: float, at_heart: float, k: int) -> bool:
    """Under `THIN`, and on enough rows that a continuum, whose ratio is 1 or more, would not look so."""
    if not between < THIN * at_heart:
        return False
    in_a_continuum = betainc(at_heart, between + 1, 1 / 2)
    return bool(in_a_continuum < min(CHANCE, FALSE_ALARM ** (1 / (k - 1))))


def _is_thick(between: float, at_heart: float) -> bool:
    """Over `THIN`, beyond chance."""
    return bool(between and betainc(between, at_heart + 1, THIN / (1 + THIN)) <= CHANCE)


def resampled_overlaps(sample: Sample, recipe: Recipe, components: np.ndarray, seed: int) -> np.ndarray:
    """(resamples, k, k): the weight that each component shares with each one of a bootstrap refit."""
    rng = np.random.default_rng(seed)
    n = sample.coded.n_rows
    k = recipe.k
    overlaps = np.zeros((RESAMPLES, k, k))
    for shared in overlaps:
        rows, copies = np.unique(rng.integers(n, size=n), return_counts=True)
        coded = sample.coded.rows(rows)
        # A resample that misses a rare row may have too few distinct ones.
        for fewer in range(min(k, len(rows)), 0, -1):
            with suppress(TooFewRows):
                refit = fit_mixture(coded, sample.weights[rows] * copies, replace(recipe, k=fewer), seed)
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
        hedge = ", though so few rows could hardly show it" if n_rows < FEW_ROWS else ""
        return "none", (
            f"No column goes with another beyond chance, and no number falls into separate groups{hedge}. "
            "The segments are a convenience, not a discovery."
        )
    groups = _joined_by_soft_borders(borders, len(stabilities))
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


def verdict_note(structure: str, reason: str) -> Note:
    return Note(f"The structure is {structure!r}. {reason}")


def is_verdict_note(note: Note) -> bool:
    """Formats 1 and 2 have the warning against unstable segments as a note of its own."""
    return note.text.startswith(("The structure is ", "Do not rely on "))


def _joined_by_soft_borders(borders: pd.DataFrame, k: int) -> list[list[int]]:
    """The segments that make up each real group."""
    soft = borders[~borders["real"]]
    touches = np.zeros((k, k), bool)
    touches[soft["segment"], soft["neighbour"]] = True
    n_groups, group_of = connected_components(touches, directed=False)
    return [np.flatnonzero(group_of == group).tolist() for group in range(n_groups)]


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
