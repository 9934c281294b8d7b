"""Whether numbers fall into groups with thin ground between them, or form one continuum."""

from itertools import combinations

import numpy as np
from scipy.ndimage import median_filter
from scipy.special import xlogy

CELLS = 96
WINDOWS = (4, 6, 9, 13, 20, 32)
LIKELY = 9  # a valley that is worth a look
SURE = 22  # one that uniform noise shows less than once in 500 times


def valley(values: np.ndarray) -> float:
    """Evidence of a stretch with under half as many values as an equal stretch on each side of it.

    A density with one mode has no such stretch. The evidence is its deviance from the lower side.
    """
    if len(values) < 2 or np.ptp(values) < 1e-9:
        return 0.0
    below, best = np.r_[0, np.histogram(values, CELLS)[0].cumsum()], 0.0
    for width in WINDOWS:
        counts = below[width:] - below[:-width]
        left, right = np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1]
        peak, floor = np.minimum(left[: -2 * width], right[2 * width :]), counts[width:-width]
        even = np.maximum(peak + floor, 1) / 2
        deviance = 2 * (xlogy(peak, peak / even) + xlogy(floor, floor / even))
        best = deviance.max(where=2 * floor < peak, initial=best)
    return float(best)


def without_spikes(values: np.ndarray) -> np.ndarray:
    """The known values, with heaps (at zero, a code, round numbers) cut down to their neighbours."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    return np.repeat(distinct, np.minimum(counts, 2 * median_filter(counts, 3, mode="mirror")))


def spread(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Tied values scattered half-way to their neighbours, so that rounding leaves no gaps."""
    known = ~np.isnan(values)
    distinct, which, counts = np.unique(values[known], return_inverse=True, return_counts=True)
    if len(distinct) < 2:
        return values
    steps = np.pad(np.diff(distinct), 1, mode="edge")
    # Two rows tie by accident at the edge of a real gap, and must not fill it.
    steps = np.minimum(steps, 4 * np.maximum(median_filter(steps, 5, mode="mirror"), np.median(steps)))
    result = values.copy()
    result[known] += rng.uniform(-steps[which], steps[which + 1]) / 2 * (counts[which] > 1)
    return result


def are_separated(numbers: np.ndarray, labels: np.ndarray) -> bool:
    """Whether a valley lies between every two segments, along the line that joins their centres."""
    groups = [np.ma.masked_invalid(numbers[labels == label]) for label in np.unique(labels)]
    for one, other in combinations(groups, 2):
        if min(len(one), len(other)) < 5:
            return False
        variance = (one.var(axis=0) + other.var(axis=0)).filled(np.inf) + 1e-6
        step = (one.mean(axis=0) - other.mean(axis=0)).filled(0)
        middle, places = (one.mean(axis=0) + other.mean(axis=0)) / 2, []
        for group, sign in ((one, 1), (other, -1)):
            # A row is left out of its own centre, or in many dimensions every cut would open a gap.
            direction = step - sign * (group - group.mean(axis=0)) / (len(group) - 1)
            place = ((group - middle) * direction / variance).filled(0).sum(axis=1)
            places.append(
                place[~np.ma.getmaskarray(group) @ (step**2 / variance) > step**2 @ (0.5 / variance)]
            )
        if valley(np.concatenate(places)) < LIKELY:
            return False
    return True


def gain_over_one_blob(numbers: np.ndarray, labels: np.ndarray) -> float:
    """Log-likelihood that the segments add to one Gaussian, when columns may be correlated within a segment.

    Segments share their correlations, and have their own means and variances. Cutting a blob gains less than
    it costs to say which side each row is on.
    """

    def likelihood(groups: list[np.ndarray]) -> float:
        residuals = [np.ma.masked_invalid(group).anom(axis=0) for group in groups]
        counts = np.array([part.count(axis=0) for part in residuals])
        squares = np.array([(part**2).filled(0).sum(axis=0) for part in residuals])
        variances = (squares + 2 * squares.sum(axis=0) / counts.sum(axis=0)) / (counts + 2) + 1e-9
        scores = np.concatenate([r.filled(0) / np.sqrt(v) for r, v in zip(residuals, variances, strict=True)])
        products = scores.T @ scores + np.eye(scores.shape[1]) * scores.shape[1] / 10
        volume = np.linalg.slogdet(products)[1] - np.log(products.diagonal()).sum()
        return -0.5 * float((counts * np.log(variances)).sum() + len(scores) * volume)

    if not numbers.shape[1]:
        return 0.0
    return likelihood([numbers[labels == label] for label in np.unique(labels)]) - likelihood([numbers])
