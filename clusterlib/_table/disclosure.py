"""The rule for what may be handed on: a value that only a few rows hold never leaves the table."""

import numpy as np

FEWEST_HOLDERS = 5  # rows; the usual threshold of statistical disclosure control


def fewest_holders(n_rows: int) -> int:
    """How many rows must hold a value for it to be shown. A tiny table would have no such value otherwise.

    >>> fewest_holders(1000), fewest_holders(12), fewest_holders(4)
    (5, 3, 2)
    """
    return min(max(n_rows // 4, 2), FEWEST_HOLDERS)


def shareable(value: float, known: np.ndarray) -> float:
    """A number to show in place of a quantile of `known`, a whole column, sorted and without NaN.

    That is the value itself, unless only a few rows hold it. It is then the roundest number between the value
    and its neighbour on the side of the median.

    >>> known = np.array([7.0] * 20 + [1234.56, 1350.0])
    >>> shareable(7, known), shareable(1350, known)
    (7.0, 1300.0)
    """
    first, end = np.searchsorted(known, value, "left"), np.searchsorted(known, value, "right")
    n_holders = end - first
    if n_holders in (0, len(known)) or n_holders >= fewest_holders(len(known)):
        return float(value)
    if first > len(known) - end:
        return _roundest_between(float(known[first - 1]), float(value))
    return _roundest_between(float(value), float(known[end]))


def shareable_range(known: np.ndarray) -> tuple[float, float]:
    """Stand-ins for the least and greatest of `known`, beyond which only a few rows lie.

    >>> shareable_range(np.array([0.0] * 10 + [*range(11, 100, 9), 1e6]))
    (0.0, 60.0)
    """
    rank = min(fewest_holders(len(known)) - 1, max(len(known) // 2 - 1, 0))
    low, high = sorted([shareable(known[rank], known), shareable(known[-1 - rank], known)])
    return low, high


def _roundest_between(low: float, high: float) -> float:
    middle = (low + high) / 2
    finest = 1 - int(np.floor(np.log10(high - low)))  # decimals; a tenth of the gap always falls within it
    coarsest = -1 - int(np.floor(np.log10(max(abs(low), abs(high)))))
    rounded = (round(middle, decimals) for decimals in range(coarsest, finest + 1))
    return next((number + 0.0 for number in rounded if low < number < high), middle)
