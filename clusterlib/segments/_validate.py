"""Step 9: which borders between the segments are real, how stable the segments are, and the verdict.

The segments are *strong* if every border is real and every segment is stable. Otherwise they are *weak*, or
*none* if the table shows no structure at all.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from scipy.special import betainc

from .._core.lloyd import TooFewRows
from .._describe import show_score
from .._notes import Note
from ._associations import binned_known
from ._cost_model import CostModel
from ._encode import Coded, Labelled
from ._latent_trait import fit_one_trait
from ._mixture import MixtureParams, fit_mixture
from ._sample import Sample, draw_sample
from ._select import Selection
from ._sources import find_sources, sample_of
from ._valleys import are_two_small_groups, jitter_ties, most_doubts

RESAMPLES = 10
STABLE = 0.75  # a mean Jaccard overlap; both limits are Hennig's (2007)
UNRELIABLE = 0.6
THIN = 0.5  # the rows at a real border, over those at the heart of the thinner segment
BORDER_P_VALUE = 0.05  # of a one-sided test on that ratio
FALSE_ALARM = 0.002  # the chance that all the k - 1 borders of a continuum look thin
PLACES = 21  # at which the middle third is probed
TINY_TABLE = 50  # rows; too few to show any structure
FEW_ANSWERS = 11  # values; a number with no more is a rating
TRAIT_ROWS = 2_000
BORDER_TYPES = {"segment": int, "neighbour": int, "density": float, "real": bool}
_THIN_GROUND = "Few rows lie between one segment and the next"


@dataclass(frozen=True)
class Verdict:
    structure: str
    reason: str
    borders: pd.DataFrame
    stability: np.ndarray
    overlaps: np.ndarray  # with the bootstrap refits


def validate(selection: Selection, sample: Sample, seed: int) -> Verdict:
    """`sample` is the search's, whose columns are the sources."""
    cost_model = selection.cost_model
    chosen = selection.chosen
    components = replace(chosen.cost_model, base=cost_model.base[: chosen.k]).assign(sample.coded)
    overlaps = resampled_overlaps(sample, chosen.params, components, len(selection.far_groups), seed)
    stabilities = stability(overlaps, cost_model.segment_of)
    borders = find_borders(cost_model, selection.rows)
    structure, reason = verdict(borders, stabilities, selection.has_structure, len(sample.rows))
    return Verdict(structure, reason, borders, stabilities, overlaps)


def find_borders(cost_model: CostModel, rows: Labelled) -> pd.DataFrame:
    """A row for each pair of segments: how thick the rows lie between them, and whether that is a border."""
    sample = draw_sample(rows.coded, rows.weights, seed=0, strata=rows.labels)
    coded = _with_ties_jittered(sample.coded)
    k = cost_model.n_segments
    costs = _segment_costs(cost_model, coded)
    # Categories heap the rows on a few costs, and any two heaps would pass for two bell curves.
    number_costs = _segment_costs(replace(cost_model, categories={}), coded)
    measured = [j for j in cost_model.numbers if len(np.unique(sample.coded.values[j])) > FEW_ANSWERS]
    of_measured = replace(cost_model, numbers={j: cost_model.numbers[j] for j in measured}, categories={})
    measured_costs = _segment_costs(of_measured, coded)
    labels = costs.argmin(axis=1)
    weights = sample.weights * ~cost_model.blank(coded)

    lines = {}
    doubts = []
    on_answers = set()  # the borders that measured numbers do not show by themselves
    for pair in combinations(range(k), 2):
        own = np.isin(labels, pair) & (weights > 0)
        margins, by_numbers, by_measured = (
            each[own, pair[0]] - each[own, pair[1]] for each in (costs, number_costs, measured_costs)
        )
        between, at_heart = _thinnest(margins, weights[own])
        is_real = _is_thin(between, at_heart, k)
        lines[pair] = [*pair, between / at_heart if at_heart else np.nan, is_real]
        if not is_real:
            are_two = are_two_small_groups(by_numbers[margins <= 0], by_numbers[margins > 0])
            doubts.append(are_two and not _is_thick(between, at_heart))
        elif not _is_thin(*_thinnest(by_measured, weights[own]), k):
            on_answers.add(pair)
    borders = pd.DataFrame(list(lines.values()), columns=list(BORDER_TYPES))

    # Borders whose rows are too few to tell either way get the benefit of the doubt.
    if all(doubts) and len(doubts) <= most_doubts(k):
        has_answers = len(cost_model.columns) - len(measured) > 1
        soft = (
            on_answers & _neighbours_on_a_trait(cost_model, rows, sample)
            if on_answers and has_answers
            else ()
        )
        borders["real"] = [pair not in soft for pair in lines]
    return borders


def _neighbours_on_a_trait(cost_model: CostModel, rows: Labelled, sample: Sample) -> set[tuple[int, ...]]:
    """If one continuum explains the rows as well as the segments do, the pairs that adjoin on it."""
    first = slice(TRAIT_ROWS)
    sample = Sample(sample.rows[first], sample.coded.rows(first), sample.weights[first])
    sources = [own for own in find_sources(rows, sample, cost_model.columns) if own.restates is None]
    bins = binned_known(sample_of(sources, sample).coded)
    components = cost_model.component_costs(sample.coded).argmin(axis=1)
    traits = fit_one_trait(bins, components, sample.weights)
    if traits is None:
        return set()
    in_order = pd.Series(traits).groupby(rows.labels[sample.rows]).mean().sort_values().index
    return {tuple(sorted(pair)) for pair in pairwise(in_order)}


def _segment_costs(cost_model: CostModel, coded: Coded) -> np.ndarray:
    """(rows, segments): each row's cost in each segment's cheapest component."""
    by_component = cost_model.component_costs(coded)
    segments = range(cost_model.n_segments)
    return np.column_stack([by_component[:, cost_model.segment_of == s].min(axis=1) for s in segments])


def _with_ties_jittered(coded: Coded) -> Coded:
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
    return bool(in_a_continuum < min(BORDER_P_VALUE, FALSE_ALARM ** (1 / (k - 1))))


def _is_thick(between: float, at_heart: float) -> bool:
    """Over `THIN`, beyond chance."""
    return bool(between and betainc(between, at_heart + 1, THIN / (1 + THIN)) <= BORDER_P_VALUE)


def resampled_overlaps(
    sample: Sample, params: MixtureParams, components: np.ndarray, n_far_groups: int, seed: int
) -> np.ndarray:
    """(resamples, components, components): the weight that each shares with each one of a bootstrap refit."""
    rng = np.random.default_rng(seed)
    n = sample.coded.n_rows
    k = params.k
    overlaps = np.zeros((RESAMPLES, k + n_far_groups, k + n_far_groups))
    for shared in overlaps:
        shared[k:, k:] = np.eye(n_far_groups)  # in a resample, the gap before a far group can only widen
        rows, copies = np.unique(rng.integers(n, size=n), return_counts=True)
        coded = sample.coded.rows(rows)
        # A resample that misses a rare row may have too few distinct ones.
        for fewer in range(min(k, len(rows)), 0, -1):
            with suppress(TooFewRows):
                refit = fit_mixture(coded, sample.weights[rows] * copies, replace(params, k=fewer), seed)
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
