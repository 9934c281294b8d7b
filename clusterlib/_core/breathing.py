"""Breathing k-means (Fritzke, 2020), which keeps to one run at a time, and so suits many rows or centres."""

from math import ceil

import numpy as np

from .costs import Costs
from .lloyd import InMemory, Progress, Run, lloyd, lowest
from .refine import TRIAL_STEPS, two_nearest
from .rows import Rows
from .seeding import draw

CENTRES_PER_NEWCOMER = 16  # in the first breath
MOST_NEWCOMERS = 8  # in a breath; the more there are, the likelier that one of them spoils it
MAX_BREATHS = 40  # bounds the time where gains keep coming
DRAWS = 32  # rows that are weighed as newcomers, for each breath
LEAST_GAIN = 1e-4  # of the cost; a breath that gains less has failed


def breathing_kmeans(rows: Rows, run: Run, rng: np.random.Generator, progress: Progress) -> Run:
    """Add centres where the cost is high, then drop as many that are least missed, while that gains.

    The result may not have converged.
    """
    k = len(run.centres)
    n_newcomers = min(ceil(k / CENTRES_PER_NEWCOMER), MOST_NEWCOMERS)
    for number in range(1, MAX_BREATHS + 1):
        if n_newcomers == 0 or run.cost == 0:
            break
        progress(number, 0)
        more = np.concatenate([run.centres, _newcomers(rows, run, n_newcomers, rng)])
        [wider] = lloyd(InMemory(rows), more[None], TRIAL_STEPS)
        [found] = lloyd(InMemory(rows), _most_needed(rows, wider, k)[None], TRIAL_STEPS)
        if found.cost > run.cost * (1 - LEAST_GAIN):
            n_newcomers -= 1
        run = lowest([run, found])
    return run


def _newcomers(rows: Rows, run: Run, count: int, rng: np.random.Generator) -> np.ndarray:
    """Of rows drawn by cost, those that gain most at once as centres, each beside the ones before it."""
    nearest = Costs(rows, run.centres).own(run.labels).astype(rows.dtype)
    odds = np.broadcast_to(rows.weighted(nearest), (DRAWS, rows.n))
    drawn = rows.as_centres(draw(odds, rng.random(DRAWS)))
    costs = Costs(rows, drawn).approximate()
    chosen: list[int] = []
    for _ in range(count):
        np.minimum(costs, nearest, out=costs)
        chosen.append(rows.weighted(costs).sum(axis=1).argmin())
        nearest = costs[chosen[-1]].copy()
    return drawn[chosen]


def _most_needed(rows: Rows, run: Run, k: int) -> np.ndarray:
    """The `k` centres that remain when those go whose rows lose least at their second nearest."""
    nearest, second = two_nearest(rows, run)
    losses = np.bincount(run.labels, rows.weighted(second - nearest), len(run.centres))
    centres = run.centres
    while len(centres) > k:
        lost = losses.argmin()
        gaps = np.square(centres - centres[lost]).sum(axis=1)
        gaps[lost] = np.inf
        losses[gaps.argmin()] = np.inf  # each of two centres in one group is needless, but not both
        centres = np.delete(centres, lost, axis=0)
        losses = np.delete(losses, lost)
    return centres
