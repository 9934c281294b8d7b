"""Escape from a local optimum: swap a centre for a row, and run Lloyd's algorithm again."""

from collections.abc import Callable

import numpy as np

from .costs import Costs
from .lloyd import InMemory, Run, lloyd, lowest
from .rows import Rows
from .seeding import draw

CANDIDATES = 10
PATIENCE = 5


def refine(rows: Rows, run: Run, rng: np.random.Generator, max_iter: int, batch: int, tick) -> Run:
    stale = 0
    m = min(CANDIDATES, batch)
    while stale < PATIENCE and run.cost > 0:
        runs = lloyd(
            InMemory(rows, run, m), _swaps(rows, run.centres, run.labels, rng.random(m)), max_iter, tick
        )
        best = lowest([run, *runs])
        run, stale = best, stale + 1 if best is run else 0
    return run


def _swaps(rows, centres, labels, uniform):
    costs = Costs(rows, centres).rough()
    own = labels, np.arange(rows.n)
    nearest = costs[own]
    costs[own] = np.inf
    second = costs.min(axis=0)
    weights = 1 if rows.weights is None else rows.weights
    newcomers = rows.as_centres(draw(np.tile(nearest * weights, (len(uniform), 1)), uniform))
    swapped = np.tile(centres, (len(uniform), 1, 1))
    for j, cost in enumerate(Costs(rows, newcomers).rough()):
        loss = np.bincount(
            labels, (np.minimum(cost, second) - np.minimum(cost, nearest)) * weights, len(centres)
        )
        swapped[j, loss.argmin()] = newcomers[j]
    return swapped
