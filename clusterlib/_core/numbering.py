"""The public numbers of clusters."""

import numpy as np

SHARE_DIGITS = 12  # so that equal sizes are equal in whatever order their weights were added


def largest_first(labels: np.ndarray, weights: np.ndarray | None = None, k: int = 0) -> np.ndarray:
    """The new number of each of at least `k` clusters. Those of one size go by their first rows.

    >>> largest_first(np.array([2, 1, 1, 0]))
    array([2, 0, 1])
    """
    sizes = np.bincount(labels, weights, k)
    shares = (sizes / (sizes.sum() or 1)).round(SHARE_DIGITS)
    first_rows = np.full(len(sizes), len(labels))
    np.minimum.at(first_rows, labels, np.arange(len(labels)))
    return np.argsort(np.lexsort((first_rows, -shares)))


def largest_first_with_ties(belongs: np.ndarray) -> np.ndarray:
    """The same where a row may tie between clusters, and then goes to the lowest number. `belongs` is (k, n).

    >>> largest_first_with_ties(np.array([[1, 1, 0, 0, 0], [0, 0, 1, 0, 0], [1, 1, 0, 1, 1]], bool))
    array([2, 1, 0])
    """
    unclaimed = belongs.copy()
    left = list(np.argsort(unclaimed.argmax(axis=1), kind="stable"))
    sizes = unclaimed.sum(axis=1)
    numbers = np.empty(len(belongs), np.intp)
    for number in range(len(numbers)):
        largest = left.pop(int(sizes[left].argmax()))
        numbers[largest] = number
        claimed = np.flatnonzero(unclaimed[largest])
        sizes -= unclaimed[:, claimed].sum(axis=1)
        unclaimed[:, claimed] = False
    return numbers
