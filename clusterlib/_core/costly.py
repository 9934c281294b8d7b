"""The rows that a fit serves worst, and which of them would gain most as a centre.

A search on a random sample can miss a small, far group, since the sample may hold none of its rows. But the
pass that labels every row knows each row's cost, and such a group is where the cost is high. Every estimator
therefore ends by trying the best of its costly rows in place of the centre that it needs least.
"""

from dataclasses import dataclass
from math import ceil

import numpy as np

from .sampling import highest_first
from .threads import blocks

SAMPLED_ROWS = 1024  # by which a candidate's gain is estimated
CANDIDATE_SHARE = 1 / 4  # of those rows, from the first
STANDARD_ERRORS = 2
RANKED_ROWS = 2**18  # at a time, which bounds the priorities that are held
GOLDEN_RATIO = (5**0.5 - 1) / 2  # the fractional parts of its multiples spread evenly from 0 to 1


@dataclass(frozen=True)
class CostlyRows:
    """A priority sample (see `sampling`) in which a row's odds go by its squared cost.

    The costliest rows are certain to be in it. It depends on no seed, nor on how the table is partitioned.
    """

    positions: np.ndarray  # in the table, from the highest priority down
    costs: np.ndarray
    weights: np.ndarray
    priorities: np.ndarray

    @classmethod
    def of(cls, costs: np.ndarray, weights: np.ndarray | None, first_position: int = 0) -> "CostlyRows":
        """From every row's cost. The rows may be a part of a table, which begins at `first_position`."""
        parts = []
        for block in blocks(len(costs), RANKED_ROWS):
            positions = first_position + np.arange(block.start, block.stop)
            block_weights = np.ones(len(positions)) if weights is None else weights[block]
            multiples = (positions + 1) * GOLDEN_RATIO
            uniform = np.ceil(multiples) - multiples + np.finfo(float).eps
            priorities = costs[block] * np.sqrt(block_weights / uniform)
            parts.append(cls(positions, costs[block], block_weights, priorities)._highest())
        return cls.joined(parts)

    @classmethod
    def joined(cls, parts: list["CostlyRows"]) -> "CostlyRows":
        """The sample of a whole table, from those of its parts."""
        if len(parts) == 1:
            return parts[0]
        fields = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, fields))._highest()

    @property
    def candidates(self) -> np.ndarray:
        return self.positions[: ceil(CANDIDATE_SHARE * len(self.positions))]

    def best_candidates(self, to_candidates: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The `count` candidates that would save most cost in the whole table, each beside those before it.

        `to_candidates` has each sampled row's cost against each candidate, (candidates, rows). Returns their
        places in the sample, and their estimated savings.
        """
        stands_for = np.tile(self._expanded_weights(), (len(to_candidates), 1))
        np.fill_diagonal(stands_for, self.weights)  # the rows that a candidate stands for need not be near it
        spreads = np.sqrt(stands_for * (stands_for - self.weights))
        costs = self.costs
        unit = costs.max() or 1  # a cost is a square already, and its own square could overflow
        chosen = np.empty(count, np.intp)
        gains = np.empty(count)
        for j in range(count):
            by_row = np.fmax(costs - to_candidates, 0)
            savings = np.einsum("ij,ij->i", by_row, stands_for)
            # Of hundreds of estimates the highest is often luck, so they are ranked by a lower bound.
            errors = unit * np.linalg.norm(by_row / unit * spreads, axis=1)
            chosen[j] = np.argmax(savings - STANDARD_ERRORS * errors)
            gains[j] = savings[chosen[j]]
            costs = np.fmin(costs, to_candidates[chosen[j]])
        return chosen, gains

    def _expanded_weights(self) -> np.ndarray:
        """Each row's weight over its chance of being in the sample."""
        threshold = self.priorities[-1]
        if len(self.positions) < SAMPLED_ROWS or threshold == 0:
            return self.weights
        return np.maximum(self.weights, (threshold / self.costs) ** 2)

    def _highest(self) -> "CostlyRows":
        kept = highest_first(self.priorities, SAMPLED_ROWS)
        return CostlyRows(*(field[kept] for field in vars(self).values()))
