"""The lab's k-means++. A student may use the random numbers in any order, so we test what comes out."""

from collections import Counter
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from scipy.special import xlogy
from scipy.stats import chi2

from ...paper import textbook
from .._marking import Feedback, as_numbers, attempt, failure, is_blank, show

X = np.array([[0.0, 0], [0.3, 0], [0.5, 1], [1.0, 1]])
K, P, GAMMA = 3, 1, 0.2
N_DRAWS = 1000
N_REPEATS = 30  # seeds that are tried twice
FALSE_ALARMS = 1e-6  # how often a right function may fail by bad luck
COSTS = (X[:, None, 0] - X[:, 0]) ** 2 + GAMMA * (X[:, None, 1] != X[:, 1])
STARTS = list(product(range(len(X)), repeat=K))

# A rule gives each row's weight in the next draw, from the rows that were drawn so far.
Rule = Callable[[list[int]], np.ndarray]


def _lowest(drawn: list[int]) -> np.ndarray:
    return COSTS[:, drawn].min(axis=1)


MISTAKES: dict[str, Rule] = {
    "Every row is equally likely. Pass the probabilities to rng.choice.": lambda drawn: np.ones(len(X)),
    "Every remaining row is equally likely. Weight each by its cost.": lambda drawn: _lowest(drawn) > 0,
    "The costs are squared again. A cost is a squared distance already.": lambda drawn: _lowest(drawn) ** 2,
    "The roots of the costs are used. Draw by the costs themselves.": lambda drawn: np.sqrt(_lowest(drawn)),
    "The farthest row is always taken. Draw one at random, by its cost.": (
        lambda drawn: _lowest(drawn) == _lowest(drawn).max()
    ),
    "Only the latest centre is used. Take each row's lowest cost against all the centres so far.": (
        lambda drawn: COSTS[:, drawn[-1]]
    ),
    "Only the first centre is used. Work out the costs again after each draw.": (
        lambda drawn: COSTS[:, drawn[0]]
    ),
    "A row's costs against the centres are added up. Take the lowest.": (
        lambda drawn: COSTS[:, drawn].sum(axis=1)
    ),
}


class PlusPlus:
    """Draws many starts with the student's function, and compares their frequencies with each rule's."""

    @staticmethod
    def library(X: np.ndarray, k: int, p: int, gamma: float, rng: np.random.Generator) -> np.ndarray:
        return textbook.kmeans_plusplus(X, k, n_numeric=p, gamma=gamma, random_state=rng)

    def mark(self, answer: Any) -> Feedback:
        if not callable(answer):
            return Feedback("wrong", "Pass the function itself: its name, with no brackets after it.")
        given = f"given: X={show(X)}, k={K}, p={P}, gamma={GAMMA}"
        seen: Counter[tuple[int, ...]] = Counter()
        for seed in range(N_DRAWS):
            result = attempt(answer, (X, K, P, GAMMA, np.random.default_rng(seed)))
            if is_blank(result):
                return Feedback("unanswered", "Make the function return its result, and run the cell again.")
            if isinstance(result, Exception):
                return Feedback("wrong", f"{failure(result)}\n{given}")
            start = _positions(result)
            if start is None:
                remark = "Return k rows of X, and not their positions, in the order in which you drew them."
                return Feedback("wrong", f"{remark}\n{given}\nyours: {show(result)}")
            seen[start] += 1

        if len({start[0] for start in seen}) == 1:
            return Feedback("wrong", "The first centre is always the same row. Draw it with the given rng.")
        if not _is_repeatable(answer):
            return Feedback("wrong", "The same rng gives different starts. Use rng, and not np.random.")
        if _fits(seen, _lowest):
            return Feedback("right", f"In {N_DRAWS:,} draws, each start came as often as it should.")
        remarks = (remark for remark, rule in MISTAKES.items() if _fits(seen, rule))
        advice = "The starts do not come with the right probabilities. Work out one draw by hand."
        return Feedback("wrong", f"{next(remarks, advice)}\n{given}")


def _is_repeatable(function: Callable[..., Any]) -> bool:
    def start(seed: int) -> tuple[int, ...] | None:
        return _positions(attempt(function, (X, K, P, GAMMA, np.random.default_rng(seed))))

    return all(start(seed) == start(seed) for seed in range(N_REPEATS))


def _positions(centres: Any) -> tuple[int, ...] | None:
    """Which rows of X these are, or None if they are not K of its rows."""
    numbers = as_numbers(centres)
    if numbers is None or numbers.shape != (K, X.shape[1]):
        return None
    is_row = np.isclose(numbers[:, None], X).all(axis=2)
    return tuple(is_row.argmax(axis=1).tolist()) if is_row.any(axis=1).all() else None


def _probability(start: tuple[int, ...], rule: Rule) -> float:
    probability = 1 / len(X)
    for n_drawn in range(1, K):
        weights = rule(list(start[:n_drawn]))
        probability *= weights[start[n_drawn]] / weights.sum()
    return probability


def _fits(seen: Counter[tuple[int, ...]], rule: Rule) -> bool:
    """A G-test of the starts that were seen, against their probabilities under the rule."""
    observed = np.array([seen[start] for start in STARTS])
    expected = N_DRAWS * np.array([_probability(start, rule) for start in STARTS])
    possible = expected > 0
    if observed[~possible].any():
        return False
    statistic = 2 * xlogy(observed[possible], observed[possible] / expected[possible]).sum()
    return bool(chi2.sf(statistic, possible.sum() - 1) > FALSE_ALARMS)
