"""Columns that only restate another, and so would count twice. Columns with few values never do.

Of two copies, the one with more distinct values is kept, and otherwise the earlier.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ._encode import Coded

FEW_VALUES = 10  # real groups make columns with so few agree too
ROWS_PER_VALUE = 4  # with fewer, any two columns pair their values off
RANKED_ROWS = 1_000
SAME_ORDER = 0.999  # a rank correlation
SETTLED_SHARE = 0.95  # of the rows, in which one category follows from the other
MOST_COMPARED = 40  # categories of many levels, since each pair takes a pass over the rows


class Copy(NamedTuple):
    original: int
    is_same_order: bool  # or else the values only pair off, as two monthly indices do


def find_copies(coded: Coded) -> dict[int, Copy]:
    """Each column that repeats another, in other units or with other names for its levels."""
    patterns = [pd.factorize(values)[0] for values in coded.values]
    n_distinct = np.array([pattern.max() + 1 for pattern in patterns])
    varied = [j for j in np.argsort(-n_distinct, kind="stable").tolist() if n_distinct[j] > FEW_VALUES]

    copies = {}
    numbers = [j for j in varied if not coded.is_category[j]]
    if len(numbers) > 1:
        ranks = pd.DataFrame(coded.values[numbers, :RANKED_ROWS].T).rank(pct=True).fillna(0.5)
        with np.errstate(invalid="ignore", divide="ignore"):
            is_alike = np.triu(np.abs(np.corrcoef(ranks, rowvar=False)) > SAME_ORDER, 1)
        for later in np.flatnonzero(is_alike.any(axis=0)):
            copies[numbers[later]] = Copy(numbers[is_alike[:, later].argmax()], is_same_order=True)

    first_with: dict[bytes, int] = {}
    for j in varied:
        if j not in copies and n_distinct[j] * ROWS_PER_VALUE < coded.n_rows:
            original = first_with.setdefault(patterns[j].tobytes(), j)
            if original != j:
                copies[j] = Copy(original, is_same_order=False)
    return copies


def find_restated(categories: dict[int, np.ndarray]) -> dict[int, Copy]:
    """Among categories of many levels, given as codes before pooling: those that another one settles.

    A customer's name settles the address, the town and the postcode, and all four say who ordered.
    """
    n_levels = {j: len(np.unique(codes)) for j, codes in categories.items()}
    repeating = [j for j, codes in categories.items() if n_levels[j] * ROWS_PER_VALUE < len(codes)]
    originals: list[int] = []
    copies = {}
    for j in sorted(repeating, key=lambda j: -n_levels[j])[:MOST_COMPARED]:
        original = next((i for i in originals if _settles(categories[i], categories[j])), None)
        if original is None:
            originals.append(j)
        else:
            copies[j] = Copy(original, is_same_order=False)
    return copies


def _settles(one: np.ndarray, other: np.ndarray) -> bool:
    pairs = pd.DataFrame({"one": one, "other": other}).value_counts()
    return bool(pairs.groupby("one").max().sum() >= SETTLED_SHARE * len(one))
