"""Whether numbers fall into groups with thin ground between them, or form one continuum."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter
from scipy.special import xlogy
from scipy.stats import entropy

CELLS = 96  # of the histogram
WINDOWS = (4, 6, 9, 13, 20, 32)  # in cells; each is about half as wide again
LIKELY = 9  # the evidence of a valley that is worth a look
SURE = 22  # of one that uniform noise shows less than once in 500 times
ROUNDING = 1e-9  # of a standard score
HEAP = 2  # times as common as its neighbours
WIDEST_STEP = 4  # times the usual step between values; a wider one is a valley, and is not filled
FEWEST_FOR_SHAPE = 5  # rows in a segment
SMALL_GROUP = 50  # rows; with fewer, chance may fill a valley
FEWEST_FOR_DOUBT = 4  # segments; with fewer, too few borders are plain to vouch for a doubtful one
SECOND_CURVE = 3  # parameters: a mean, a variance and a share
LEAST_VARIANCE = 1e-6
PRIOR_ROWS = 2  # of the pooled variance, added to each segment's own
RIDGE = 0.1  # rows for each column, that draw the correlations towards 0


def valley(values: np.ndarray) -> float:
    """Evidence of a stretch with under half as many values as an equal stretch on each side of it.

    A density with one mode has no such stretch. The evidence is its deviance from the lower side.
    """
    if len(values) < 2 or np.ptp(values) < ROUNDING:
        return 0.0
    running = np.append(0, np.histogram(values, CELLS)[0].cumsum())
    best = 0.0
    for width in WINDOWS:
        counts = running[width:] - running[:-width]
        highest_before = np.maximum.accumulate(counts)[: -2 * width]
        highest_after = np.maximum.accumulate(counts[::-1])[::-1][2 * width :]
        peaks = np.minimum(highest_before, highest_after)
        floors = counts[width:-width]
        if_even = np.maximum(peaks + floors, 1) / 2
        deviances = 2 * (xlogy(peaks, peaks / if_even) + xlogy(floors, floors / if_even))
        best = deviances.max(where=2 * floors < peaks, initial=best)
    return float(best)


def without_heaps(values: np.ndarray) -> np.ndarray:
    """The known values, sorted, with heaps (at zero, a code, round numbers) cut down to their neighbours."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    usual = median_filter(counts, 3, mode="mirror")
    return np.repeat(distinct, np.minimum(counts, HEAP * usual))


def jitter_ties(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Tied values scattered half-way to their neighbours, so that rounding leaves no valleys."""
    known = ~np.isnan(values)
    distinct, which, counts = np.unique(values[known], return_inverse=True, return_counts=True)
    if len(distinct) < 2:
        return values
    steps = np.pad(np.diff(distinct), 1, mode="edge")
    usual = np.maximum(median_filter(steps, 5, mode="mirror"), np.median(steps))
    steps = np.minimum(steps, WIDEST_STEP * usual)
    shifts = rng.uniform(-steps[which], steps[which + 1]) / 2
    scattered = values.copy()
    scattered[known] += shifts * (counts[which] > 1)
    return scattered


class _Group(NamedTuple):
    """A segment's numbers, (rows, columns), as their means and what is left. A missing one leaves 0."""

    is_known: np.ndarray
    counts: np.ndarray
    means: np.ndarray
    residuals: np.ndarray
    squares: np.ndarray

    @classmethod
    def of(cls, numbers: np.ndarray) -> "_Group":
        is_known = ~np.isnan(numbers)
        counts = is_known.sum(axis=0)
        means = np.nansum(numbers, axis=0) / counts.clip(1)
        residuals = np.where(is_known, numbers - means, 0)
        return cls(is_known, counts, means, residuals, (residuals**2).sum(axis=0))


def are_separated(numbers: np.ndarray, labels: np.ndarray) -> bool:
    """Whether a valley lies between every two segments. `numbers` is (rows, columns)."""
    groups = [_Group.of(numbers[labels == label]) for label in np.unique(labels)]
    if min(len(group.residuals) for group in groups) < FEWEST_FOR_SHAPE:
        return False
    doubts_left = most_doubts(len(groups))
    for one, other in combinations(groups, 2):
        sides = _along_the_line(one, other)
        if valley(np.concatenate(sides)) >= LIKELY:
            continue
        if not (doubts_left and are_two_small_groups(*sides)):
            return False
        doubts_left -= 1
    return True


def most_doubts(k: int) -> int:
    """The borders that may get the benefit of the doubt: half of the k - 1 that a continuum would need."""
    return (k - 1) // 2 if k >= FEWEST_FOR_DOUBT else 0


def are_two_small_groups(one: np.ndarray, other: np.ndarray) -> bool:
    """Whether one side has too few rows to show a valley, and two normal curves fit better than one, by BIC.

    A skewed continuum passes this too, so it settles only a few doubtful borders among plain ones.
    """
    if not FEWEST_FOR_SHAPE <= min(len(one), len(other)) < SMALL_GROUP:
        return False
    values = np.concatenate([one, other])
    sides = np.repeat([0, 1], [len(one), len(other)])
    gain = gain_over_one_blob(values[:, None], sides) - len(values) * entropy([len(one), len(other)])
    return bool(gain > SECOND_CURVE * np.log(len(values)) / 2)


def _along_the_line(one: _Group, other: _Group) -> list[np.ndarray]:
    """The places of two segments' rows on the line that joins their centres."""
    variances = one.squares / one.counts.clip(1) + other.squares / other.counts.clip(1) + LEAST_VARIANCE
    precisions = (one.counts * other.counts > 0) / variances
    step = one.means - other.means
    parts = step**2 * precisions  # each column's part in the line
    places = []
    for group, sign in ((one, 1), (other, -1)):
        # A row is left out of its own centre, or in many dimensions every cut would open a valley.
        direction = step - sign * group.residuals / (len(group.residuals) - 1)
        from_middle = (group.residuals + sign * step / 2) * group.is_known
        is_mostly_known = group.is_known @ parts > parts.sum() / 2
        places.append(((from_middle * direction) @ precisions)[is_mostly_known])
    return places


def gain_over_one_blob(numbers: np.ndarray, labels: np.ndarray) -> float:
    """Log-likelihood that the segments add to one Gaussian, when columns may be correlated within a segment.

    Segments share their correlations, and have their own means and variances. Cutting a blob gains less than
    it costs to say which side each row is on.
    """
    if not numbers.shape[1]:
        return 0.0
    segments = [_Group.of(numbers[labels == label]) for label in np.unique(labels)]
    return _log_likelihood(segments) - _log_likelihood([_Group.of(numbers)])


def _log_likelihood(groups: list[_Group]) -> float:
    counts = np.array([group.counts for group in groups])
    squares = np.array([group.squares for group in groups])
    pooled = squares.sum(axis=0) / counts.sum(axis=0)
    variances = (squares + PRIOR_ROWS * pooled) / (counts + PRIOR_ROWS) + ROUNDING

    scores = np.concatenate([own.residuals / np.sqrt(v) for own, v in zip(groups, variances, strict=True)])
    n_rows, n_columns = scores.shape
    products = scores.T @ scores + RIDGE * n_columns * np.eye(n_columns)
    of_correlations = np.linalg.slogdet(products)[1] - np.log(products.diagonal()).sum()
    return -0.5 * float((counts * np.log(variances)).sum() + n_rows * of_correlations)
