"""Priority sampling (Duffield, Lund and Thorup, 2007): a sample of fixed size, drawn with unequal odds."""

import numpy as np
import pandas as pd


def priority_sample(
    odds: np.ndarray,
    size: int,
    rng: np.random.Generator,
    strata: np.ndarray | None = None,
    per_stratum: int = 0,
) -> tuple[np.ndarray, float]:
    """The `size` rows of highest priority, which is a row's odds over a uniform draw, and the threshold.

    The threshold is the next priority. A row's chance of being drawn is `min(odds / threshold, 1)`.
    With `strata`, a label for each row, the `per_stratum` highest of each label are drawn too.
    A table of at most `size` rows is returned whole and in order, with a threshold of 0.

    >>> rows, threshold = priority_sample(np.array([1, 1, np.inf, 1]), 2, np.random.default_rng(0))
    >>> rows, round(threshold, 2)
    (array([2, 0]), 1.37)
    """
    if len(odds) <= size:
        return np.arange(len(odds)), 0.0
    priorities = odds / (1 - rng.random(len(odds)))
    ranked = highest_first(priorities, size + 1 if strata is None else len(odds))
    threshold = float(priorities[ranked[size]])
    drawn = np.arange(len(ranked)) < size
    if strata is not None:
        rank_in_stratum = pd.Series(ranked).groupby(strata[ranked]).cumcount().to_numpy()
        drawn |= rank_in_stratum < per_stratum
    return ranked[drawn], threshold


def highest_first(priorities: np.ndarray, count: int) -> np.ndarray:
    """The positions of the `count` highest, without sorting the rest. The earlier wins a tie.

    >>> highest_first(np.array([2, 5, 2, 1]), 2)
    array([1, 0])
    """
    kept = np.arange(len(priorities))
    if len(kept) > count:
        least = np.partition(priorities, -count)[-count]
        kept = np.flatnonzero(priorities >= least)
    return kept[np.argsort(-priorities[kept], kind="stable")[:count]]
