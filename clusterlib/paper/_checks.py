"""The check of each claim on one data set: an estimate, its interval, and where the claim puts it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ._intervals import DECIMALS, Estimate, difference, of_draws
from ._resampling import Draws, over_gammas, resample
from ._speed import n_repeats, ratios_from
from ._tables import SCREEN_POINTS, TOP_POINTS, crowding_by_rule, split

FAILS = "fails"
UNCLEAR = "unclear"
HOLDS = "holds"
OUTCOMES = (FAILS, UNCLEAR, HOLDS)  # from the worst

STEP = 10.0**-DECIMALS  # turns "at least" into "above"
MOST_EXTRA_ITERATIONS = 1.25  # our reading of "not more iterations"
VALID_MARGIN = 15  # points; our reading of "about as many": three standard errors of a share of 100 runs
CROWDING_LEAD = 10  # points; our reading of "spread much more widely"
ENOUGH_RUNS = 100  # the paper's number; with fewer, a tie that was not seen may still be common
SCREENED = ("soybean", "voting", "mushroom")


class Results(NamedTuple):
    """What the study found on one data set."""

    name: str
    runs: pd.DataFrame
    draws: tuple[Draws, Draws]
    timings: pd.DataFrame
    valid_rule: str = "points"


class Check(NamedTuple):
    measured: str
    rule: str
    estimate: Estimate
    least: float = -np.inf  # the range in which the claim puts the estimate
    most: float = np.inf
    provisos: tuple[str, ...] = ()  # the outcomes of the claim's side remarks

    @property
    def outcome(self) -> str:
        return min([outcome(self.estimate, self.least, self.most), *self.provisos], key=OUTCOMES.index)


def outcome(estimate: Estimate, least: float = -np.inf, most: float = np.inf) -> str:
    """It holds if the whole interval lies in the claimed range, and fails if none of it does."""
    if least <= estimate.low and estimate.high <= most:
        return HOLDS
    if estimate.high < least or estimate.low > most:
        return FAILS
    return UNCLEAR


def proviso(estimate: Estimate, least: float = -np.inf, most: float = np.inf) -> str:
    """For a claim's side remark. It cannot earn a check, only spoil one, so its value in range is enough."""
    return HOLDS if least <= estimate.value <= most else outcome(estimate, least, most)


def slower(results: Results) -> Check:
    iterations, each = ratios_from(results.draws, results.timings)
    time = of_draws(iterations * each)
    measured = time.show(2, " times") + _if_timed_once(results.timings)
    return Check(measured, "the ratio of times is from 2 to 3", time, least=2, most=3)


def dimensions(results: Results) -> Check:
    iteration_draws, each_draws = ratios_from(results.draws, results.timings)
    iterations = of_draws(iteration_draws)
    each = of_draws(each_draws)
    lead = of_draws(each_draws / np.maximum(iteration_draws, 1))
    return Check(
        f"{iterations.show(2, ' times')} the iterations, each {each.show(2, ' times')} as long"
        + _if_timed_once(results.timings),
        "the ratio for one iteration, over the ratio of iterations (or 1, if that is more), is above 1, "
        "provided that k-means needs at most a quarter more iterations",
        lead,
        least=1 + STEP,
        provisos=(proviso(iterations, most=MOST_EXTRA_ITERATIONS),),
    )


def deciding_gap(runs: pd.DataFrame) -> Estimate:
    """The smallest limit under which a data set would pass the screen."""
    return _deciding_gap(*resample(runs))


def _deciding_gap(means: Draws, prototypes: Draws) -> Estimate:
    means_gap = over_gammas(means.best - means.kept)
    gaps = np.sort(prototypes.best - prototypes.kept, axis=1)
    majority_gap = gaps[:, gaps.shape[1] // 2]  # if this gamma passes, more than half do
    return of_draws(np.maximum(means_gap, majority_gap))


def screened(results: Results) -> Check:
    gap = _deciding_gap(*results.draws)
    measured = (
        f"{'kept' if gap.value <= SCREEN_POINTS else 'screened out'}, with a gap of {gap.show(1, ' points')}"
    )
    if results.name in SCREENED:
        return Check(measured, "the deciding gap is at most 5 points", gap, most=SCREEN_POINTS)
    return Check(measured, "the deciding gap is above 5 points", gap, least=SCREEN_POINTS + STEP)


def same_best(results: Results) -> Check:
    means, prototypes = (over_gammas(draws.best) for draws in results.draws)
    apart = of_draws(np.abs(means - prototypes))
    measured = f"{means[0]:.1f}% against {prototypes[0]:.1f}%, {apart.show(1, ' points')} apart"
    if results.name == "voting":
        return Check(measured, "the best accuracies are 1 to 3 points apart", apart, least=1, most=3)
    return Check(measured, "the best accuracies are under 1 point apart", apart, most=1 - STEP)


def more_stable(results: Results) -> Check:
    means, prototypes = (part.iloc[0] for part in split(crowding_by_rule(results.runs, results.valid_rule)))
    valid = [Estimate.from_row(shares, "valid") for shares in (means, prototypes)]
    top = Estimate.from_row(means, "top")
    # Not its top interval, or k-prototypes would count as spread out when it is stable at a lower accuracy.
    fullest = Estimate.from_row(prototypes, "fullest")
    lead = difference(top, fullest)
    measured = f"{valid[0].value:.0f}% against {valid[1].value:.0f}% valid"
    if np.isnan(lead.value):
        measured += ", so one has no runs to compare"
    else:
        measured += (
            f", of which {top.value:.0f}% are in the top interval of k-means and {fullest.value:.0f}% "
            f"in the fullest of k-prototypes, a lead of {lead.show(0, ' points')}"
        )
    about_as_many = proviso(difference(*valid), -VALID_MARGIN, VALID_MARGIN)
    return Check(
        measured,
        f"the share of the valid runs of k-means in its top interval is at least {CROWDING_LEAD} points "
        "above that of k-prototypes in any one, "
        f"provided that the shares of valid runs are within {VALID_MARGIN} points",
        lead,
        least=CROWDING_LEAD,
        provisos=(about_as_many,),
    )


def one_optimum(results: Results) -> Check:
    means, prototypes = results.draws
    own_spread = of_draws(over_gammas(means.spread))
    below_best = of_draws(over_gammas(means.best - means.kept))
    spread = of_draws(over_gammas(prototypes.spread))
    if spread.high == 0 and len(split(results.runs)[1]) < ENOUGH_RUNS:
        spread = spread._replace(high=np.nan)  # no tie was seen, but so few runs cannot rule one out
    return Check(
        f"accuracies span {own_spread.value:.1f} against {spread.show(2, ' points')}, "
        f"with k-means {below_best.value:.1f} below its best",
        "the accuracies of the lowest-cost runs of k-prototypes span more than 0 points, "
        "provided that those of k-means are all one, within 1 point of its best",
        spread,
        least=STEP,
        provisos=(proviso(own_spread, most=0), proviso(below_best, most=TOP_POINTS)),
    )


def _if_timed_once(timings: pd.DataFrame) -> str:
    return "" if n_repeats(timings) > 1 else ", timed once, so without the clock's noise"
