"""Which borders between segments are real: those on which few rows lie."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import betainc, chdtri, expit, log_expit, logsumexp, ndtri

from ._associations import binned_known
from ._cost_model import CostModel
from ._encode import Coded, Labelled
from ._sample import draw_sample
from ._sources import as_sources, find_sources
from ._valleys import gain_over_one_gaussian, with_ties_jittered

THIN = 0.5  # the rows at a real border, over those at the median of the thinner segment
BORDER_P_VALUE = 0.05  # of a one-sided test on that ratio
FALSE_ALARM = 0.002  # the chance that all the k - 1 borders of a continuum look thin
PLACES = 21  # at which the middle third is probed
SMALL_SEGMENT = range(5, 50)  # rows: enough to have a shape, but so few that chance may fill a valley
FEWEST_TO_VOUCH = 4  # segments; with fewer, too few borders are plain to vouch for a doubtful one
SECOND_CURVE = 3  # parameters: a mean, a variance and a share
FEW_ANSWERS = 11  # values; a number with no more is a rating, and one with more is measured
TRAIT_ROWS = 1_000  # of two segments
NORMAL = ndtri((np.arange(31) + 0.5) / 31)  # equally likely traits, that stand for the normal curve
TOLERANCE = 1e-6


def find_borders(cost_model: CostModel, rows: Labelled) -> pd.DataFrame:
    """`measure_borders`; but answers that alone show a border must fit classes better than a continuum."""
    sample = draw_sample(rows.coded, rows.weights, seed=0, strata=rows.labels)
    jittered = with_ties_jittered(sample.coded, seed=0)
    labels = cost_model.assign(jittered)
    borders = measure_borders(cost_model, jittered, labels, sample.weights)
    measured = [j for j in cost_model.numbers if len(np.unique(sample.coded.values[j])) > FEW_ANSWERS]
    n_answers = len(cost_model.columns) - len(measured)
    if n_answers < 2 or not borders["real"].all():
        return borders

    without_answers = measure_borders(cost_model.of_numbers(measured), jittered, labels, sample.weights)
    originals = [own for own in find_sources(rows, sample, cost_model.columns) if own.restates is None]
    evidence = as_sources(sample, originals).coded
    # Each component against its nearest in another segment, since a merged segment is not one class.
    costs = cost_model.component_costs(sample.coded)
    components = costs.argmin(axis=1)
    costs[cost_model.segment_of == cost_model.segment_of[components, None]] = np.inf
    nearest = pd.crosstab(components, costs.argmin(axis=1)).idxmax(axis=1)
    for pair in {tuple(sorted(pair)) for pair in nearest.items()}:
        segments = cost_model.segment_of[list(pair)]
        line = borders["segment"].isin(segments) & borders["neighbour"].isin(segments)
        if not without_answers["real"][line].item():
            own = np.flatnonzero(np.isin(components, pair))[:TRAIT_ROWS]
            bins = binned_known(evidence.rows(own))
            lead = _lead_of_two_classes(bins, components[own] == pair[1], sample.weights[own])
            # The classes have one more parameter, their share, which gains half a chi-square by chance.
            borders.loc[line, "real"] &= 2 * lead > chdtri(1, _significance(cost_model.n_segments))
    return borders


def measure_borders(
    cost_model: CostModel, coded: Coded, labels: np.ndarray, weights: np.ndarray
) -> pd.DataFrame:
    """A row for each pair of segments: how densely the rows lie between them, and whether that is a border.

    The ties in `coded` must be jittered, or the steps between whole numbers would pass for borders.
    """
    k = cost_model.n_segments
    costs = cost_model.segment_costs(coded)
    # Categories heap the rows on a few costs, and any two heaps would pass for two bell curves.
    number_costs = replace(cost_model, categories={}).segment_costs(coded)
    counted = (weights > 0) & ~cost_model.blank(coded)

    lines = []
    n_doubtful = 0
    for one, other in combinations(range(k), 2):
        own = counted & np.isin(labels, (one, other))
        sides = labels[own] == other
        between, at_median = _thinnest(costs[own, one] - costs[own, other], sides, weights[own])
        is_real = _is_thin(between, at_median, k)
        lines.append((one, other, between / at_median if at_median else np.nan, is_real))
        if not is_real and not _is_thick(between, at_median):
            n_doubtful += _are_two_small_groups(number_costs[own, one] - number_costs[own, other], sides)
    borders = pd.DataFrame(lines, columns=["segment", "neighbour", "density", "real"])

    # Half of the k - 1 borders that a continuum would have may get the benefit of the doubt.
    if k >= FEWEST_TO_VOUCH and (~borders["real"]).sum() == n_doubtful <= (k - 1) // 2:
        borders["real"] = True
    return borders


def _significance(k: int) -> float:
    """The level at which each border is tested. With few segments, few tests stand before a false alarm."""
    return float(min(BORDER_P_VALUE, FALSE_ALARM ** (1 / (k - 1))))


def _thinnest(margins: np.ndarray, sides: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The rows in a window at the thinnest place between two segments, and at the thinner one's median.

    A row's margin is its cost in the first segment less that in the second. `sides` is true in the second.
    """
    if sides.all() or not sides.any():
        return 0.0, 0.0
    low = np.median(margins[~sides])
    high = np.median(margins[sides])
    width = (high - low) / 3
    places = np.append([low, high], np.linspace(low + width, high - width, PLACES))
    counts = (np.abs(margins - places[:, None]) <= width / 2) @ weights
    return counts[2:].min(), counts[:2].min()


def _is_thin(between: float, at_median: float, k: int) -> bool:
    """Under `THIN`, and on enough rows that a continuum, whose ratio is 1 or more, would not look so."""
    return bool(between < THIN * at_median and betainc(at_median, between + 1, 1 / 2) < _significance(k))


def _is_thick(between: float, at_median: float) -> bool:
    """Over `THIN`, beyond chance."""
    return bool(between and betainc(between, at_median + 1, THIN / (1 + THIN)) <= BORDER_P_VALUE)


def _are_two_small_groups(margins: np.ndarray, sides: np.ndarray) -> bool:
    """Whether one side has too few rows to show a valley, and two normal curves fit better than one, by BIC.

    A skewed continuum passes this too, so it settles only a few doubtful borders among plain ones.
    """
    if np.bincount(sides, minlength=2).min() not in SMALL_SEGMENT:
        return False
    gain = gain_over_one_gaussian(margins[:, None], sides.astype(int))
    return bool(gain > SECOND_CURVE * np.log(len(sides)) / 2)


def _lead_of_two_classes(bins: np.ndarray, sides: np.ndarray, weights: np.ndarray) -> float:
    """The log-likelihood of two classes less that of a continuum. `sides` is true in the second segment.

    Few possible answers heap the rows on a few patterns, with empty ground between them even in a continuum.
    So each answer is read as a vote for one side, which needs no order of the answers. A row with a hidden
    trait t votes for the second with odds of exp(slope * t + intercept): the two-parameter logistic model.
    In a continuum t is normal, and in two classes it is -1 or 1.
    """
    leanings = np.array([np.bincount(own + 1, weights * (sides - sides.mean()))[own + 1] for own in bins])
    votes = np.array([leanings <= 0, leanings > 0]) * (bins >= 0) * 1.0
    classes = _log_likelihood(votes, weights, np.array([-1, 1]), np.bincount(sides, weights, 2) + 1)
    continuum = _log_likelihood(votes, weights, NORMAL, np.ones(len(NORMAL)))
    return classes - continuum


def _log_likelihood(votes: np.ndarray, weights: np.ndarray, traits: np.ndarray, sizes: np.ndarray) -> float:
    """The highest, if rows have these traits in proportion to `sizes`. `votes` is (2, columns, rows)."""
    first, second = votes

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        slopes, intercepts = np.split(parameters, 2)
        logits = np.outer(traits, slopes) + intercepts  # (traits, columns)
        joint = log_expit(-logits) @ first + log_expit(logits) @ second + np.log(sizes / sizes.sum())[:, None]
        by_row = logsumexp(joint, axis=0)
        resp = np.exp(joint - by_row) * weights
        excess = expit(logits) * (resp @ (first + second).T) - resp @ second.T
        return -by_row @ weights, np.concatenate([traits @ excess, excess.sum(axis=0)])

    start = np.repeat([1.0, 0.0], len(first))
    return -float(minimize(loss_and_gradient, start, method="L-BFGS-B", jac=True, tol=TOLERANCE).fun)
