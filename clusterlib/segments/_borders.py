"""Which borders between segments are real: those on which few rows lie."""

from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
from scipy.special import betainc

from ._associations import binned_known
from ._cost_model import CostModel
from ._encode import Coded, Labelled
from ._latent_trait import fit_one_trait
from ._sample import Sample, draw_sample
from ._sources import find_sources, sample_of
from ._valleys import are_two_small_groups, jitter_ties, most_doubts

THIN = 0.5  # the rows at a real border, over those at the heart of the thinner segment
BORDER_P_VALUE = 0.05  # of a one-sided test on that ratio
FALSE_ALARM = 0.002  # the chance that all the k - 1 borders of a continuum look thin
PLACES = 21  # at which the middle third is probed
FEW_ANSWERS = 11  # values; a number with no more is a rating
TRAIT_ROWS = 1_000


def find_borders(cost_model: CostModel, rows: Labelled) -> pd.DataFrame:
    """A row for each pair of segments: how thick the rows lie between them, and whether that is a border."""
    sample = draw_sample(rows.coded, rows.weights, seed=0, strata=rows.labels)
    coded = _with_ties_jittered(sample.coded)
    k = cost_model.n_segments
    numbers = cost_model.numbers
    measured = {j: numbers[j] for j in numbers if len(np.unique(sample.coded.values[j])) > FEW_ANSWERS}
    costs = _segment_costs(cost_model, coded)
    number_costs = _segment_costs(replace(cost_model, categories={}), coded)
    measured_costs = _segment_costs(replace(cost_model, numbers=measured, categories={}), coded)
    labels = costs.argmin(axis=1)
    weights = sample.weights * ~cost_model.blank(coded)

    lines = {}
    doubts = []
    on_answers = set()  # the borders that measured numbers do not show by themselves
    for one, other in combinations(range(k), 2):
        own = np.isin(labels, (one, other)) & (weights > 0)
        margins = costs[own, one] - costs[own, other]
        between, at_heart = _thinnest(margins, weights[own])
        is_real = _is_thin(between, at_heart, k)
        lines[one, other] = (one, other, between / at_heart if at_heart else np.nan, is_real)
        if not is_real:
            # Categories heap the rows on a few costs, and any two heaps would pass for two bell curves.
            by_numbers = number_costs[own, one] - number_costs[own, other]
            are_two = are_two_small_groups(by_numbers[margins <= 0], by_numbers[margins > 0])
            doubts.append(are_two and not _is_thick(between, at_heart))
        by_measured = measured_costs[own, one] - measured_costs[own, other]
        if not _is_thin(*_thinnest(by_measured, weights[own]), k):
            on_answers.add((one, other))
    borders = pd.DataFrame(list(lines.values()), columns=["segment", "neighbour", "density", "real"])

    # Borders whose rows are too few to tell either way get the benefit of the doubt.
    if all(doubts) and len(doubts) <= most_doubts(k):
        borders["real"] = True
        n_answers = len(cost_model.columns) - len(measured)
        if on_answers and n_answers > 1:
            soft = on_answers & _neighbours_on_a_trait(cost_model, rows, sample)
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
