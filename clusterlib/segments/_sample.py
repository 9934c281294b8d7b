"""Step 4: the rows that the search looks at: the same ones, however the table's rows are shuffled."""

from dataclasses import dataclass

import numpy as np

from .._core.sampling import priority_sample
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

    Heavy rows are the likelier to be drawn.
    With `strata`, a label for each row, a few rows of each label are sure to be drawn.
    """
    rows = coded.row_order(row_weights)
    is_counted = (row_weights > 0) & ~coded.blank()
    rows = rows[is_counted[rows]]
    weights = row_weights[rows] / row_weights.max()
    rng = np.random.default_rng(seed)
    labels = None if strata is None else strata[rows]
    drawn, threshold = priority_sample(weights, SAMPLE_ROWS, rng, labels, STRATUM_ROWS)
    weights = np.maximum(weights, threshold)  # a light row that was lucky stands for those that were not
    drawn = rng.permutation(drawn)
    return Sample(rows[drawn], coded.rows(rows[drawn]), kish_weights(weights[drawn]))


def kish_weights(weights: np.ndarray) -> np.ndarray:
    """The weights, scaled to add up to Kish's effective number of rows. Equal weights become 1 each.

    >>> kish_weights(np.array([100.0, 100.0, 200.0])).sum().round(2).item()
    2.67
    """
    relative = weights / weights.max()
    return relative * (relative.sum() / (relative**2).sum())
