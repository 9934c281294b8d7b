"""Step 4: the rows that the search looks at: the same ones, however the table's rows are shuffled."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ._encode import Coded

SAMPLE_ROWS = 5_000
STRATUM_ROWS = 30  # of each segment, however small it is


@dataclass(frozen=True)
class Sample:
    """Rows in random order."""

    rows: np.ndarray  # their positions in the whole table
    coded: Coded
    weights: np.ndarray  # they add up to the effective number of rows


def draw_sample(coded: Coded, row_weights: np.ndarray, seed: int, strata: np.ndarray | None = None) -> Sample:
    """At most `SAMPLE_ROWS` rows that have a weight and say something.

    Heavy rows are the likelier to be drawn, by priority sampling (Duffield, Lund and Thorup, 2007).
    With `strata`, a label for each row, a few rows of each label are sure to be drawn.
    """
    rows = coded.row_order(row_weights)
    counts = (row_weights > 0) & ~coded.blank()
    rows = rows[counts[rows]]
    weights = row_weights[rows] / row_weights.max()
    rng = np.random.default_rng(seed)
    drawn = np.arange(len(rows))
    if len(rows) > SAMPLE_ROWS:
        priorities = weights / (1 - rng.random(len(rows)))
        by_priority = np.argsort(-priorities, kind="stable")
        drawn = by_priority[:SAMPLE_ROWS]
        if strata is not None:
            places = pd.Series(by_priority).groupby(strata[rows[by_priority]]).cumcount()
            drawn = by_priority[(places < STRATUM_ROWS) | (places.index < SAMPLE_ROWS)]
        # A light row that was lucky stands for all those that were not.
        weights = np.maximum(weights, priorities[by_priority[SAMPLE_ROWS]])
    drawn = rng.permutation(drawn)
    return Sample(rows[drawn], coded.rows(rows[drawn]), kish_weights(weights[drawn]))


def kish_weights(weights: np.ndarray) -> np.ndarray:
    """The weights, scaled to add up to Kish's effective number of rows. Equal weights become 1 each.

    >>> kish_weights(np.array([100.0, 100.0, 200.0])).sum().round(2).item()
    2.67
    """
    relative = weights / weights.max()
    return relative * (relative.sum() / (relative**2).sum())
