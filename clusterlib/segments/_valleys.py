"""Whether numbers fall into groups with thin ground between them, or form one continuum."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import median_filter
from scipy.special import xlogy
from scipy.stats import entropy

from ._encode import Coded

CELLS = 96  # of the histogram
WINDOWS = (4, 6, 9, 13, 20, 32)  # in cells; each is about half as wide again
LIKELY = 9  # the evidence of a valley that is worth a look
SURE = 22  # of one that uniform noise shows less than once in 500 times
ROUNDING = 1e-9  # of a standard score
HEAP = 2  # times as common as its neighbours
WIDEST_STEP = 4  # times the usual step between values; a wider one is a valley, and is not filled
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


def with_ties_jittered(coded: Coded, seed: int) -> Coded:
    """The same for every number of a table."""
    rng = np.random.default_rng(seed)
    values = coded.values.copy()
    for j in np.flatnonzero(~coded.is_category):
        values[j] = jitter_ties(values[j], rng)
    return replace(coded, values=values)


def gain_over_one_gaussian(numbers: np.ndarray, labels: np.ndarray) -> float:
    """The log-likelihood that segments add to one Gaussian. `numbers` is (rows, columns).

    Segments have their own means and variances, and share their correlations. So cutting a cloud of
    correlated numbers gains less than it costs to say which side each row is on.
    """
    return _log_likelihood(numbers, labels) - _log_likelihood(numbers, np.zeros_like(labels))


def _log_likelihood(numbers: np.ndarray, labels: np.ndarray) -> float:
    """Of the rows and their labels, but for a constant. A missing number leaves no residual."""
    n_rows, n_columns = numbers.shape
    is_member = np.eye(labels.max() + 1)[:, labels]
    counts = is_member @ ~np.isnan(numbers)
    means = is_member @ np.nan_to_num(numbers) / counts.clip(1)
    residuals = np.nan_to_num(numbers - means[labels])
    squares = is_member @ residuals**2
    pooled = squares.sum(axis=0) / counts.sum(axis=0)
    variances = (squares + PRIOR_ROWS * pooled) / (counts + PRIOR_ROWS) + ROUNDING

    scores = residuals / np.sqrt(variances[labels])
    products = scores.T @ scores + RIDGE * n_columns * np.eye(n_columns)
    of_correlations = np.linalg.slogdet(products)[1] - np.log(products.diagonal()).sum()
    of_numbers = -0.5 * ((counts * np.log(variances)).sum() + n_rows * of_correlations)
    return float(of_numbers - n_rows * entropy(np.bincount(labels)))
