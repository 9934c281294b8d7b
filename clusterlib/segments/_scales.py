"""The scale on which a column's numbers are compared."""

import numpy as np
from msgspec.structs import replace

from .._table.disclosure import fewest_holders, shareable, shareable_range
from ._fields import Field
from ._valleys import jitter_ties, without_heaps

WORTHWHILE = 0.05  # log-likelihood for each row; a log-normal column gains this at a skew of about 0.9
CHARGE = 2  # log-likelihood in all, for having had the choice
FEWEST_VALUES = 10
FEWEST_DISTINCT = 6
SMALL_QUANTILE = 0.05  # asinh is straight below it
PROBED_QUANTILES = np.linspace(0.002, 0.998, 250)  # they stand for the column
OUTER_SHARE = 0.01  # at each end, outside the bulk
FEWEST_TO_CLIP = 20  # values; with fewer, none is known to be extreme
MOST_GROUPS = 6
RANK_STEPS = 100  # at most, beside the values that many rows hold
STEPS = 4  # of k-means on a line, which settles at once


def with_transform(field: Field, known: np.ndarray) -> Field:
    """The field with a log (asinh, unless all is positive) if normal groups fit better on that scale.

    Skew is no guide: tiers of 10, 100 and 1,000 need a log, and can have any skew.
    """
    low, high = _bulk(known)
    values = without_heaps(known[(low <= known) & (known <= high) & (known != 0)])
    if len(values) < FEWEST_VALUES or len(np.unique(values)) < FEWEST_DISTINCT:
        return field
    plain = np.quantile(jitter_ties(values, np.random.default_rng(0)), PROBED_QUANTILES)
    if known.min() > 0:
        transform = "log"
        floor = shareable_range(known)[0] / 2
        plain = plain.clip(max(floor, values.min() / 2))
        slopes = 1 / plain
    else:
        # Straight as far as the usual negative value, or it would open a valley at zero.
        usual_negative = -np.median(known[known < 0]) if known.min() < 0 else 0
        transform = "asinh"
        small = max(np.quantile(np.abs(values), SMALL_QUANTILE), usual_negative)
        floor = shareable(small, np.sort(np.abs(known)))
        slopes = 1 / np.hypot(plain, floor)
    bent = replace(field, transform=transform, floor=float(floor))

    before = _fits(plain)
    after = _fits(bent.transformed(plain)) + np.log(slopes).mean()  # as a density of the plain values
    if before.max() > after.max() + WORTHWHILE:  # a second hump, which one bell curve takes for a tail
        return field
    gain = max(after[0] - before[0], after.max() - before.max())
    return bent if gain >= WORTHWHILE + CHARGE / len(values) else field


def with_ranks(field: Field, numbers: np.ndarray) -> Field:
    """The field ranked among its common values, and among round numbers that stand in for the rare ones."""
    known = np.sort(numbers[~np.isnan(numbers)])
    fewest = fewest_holders(len(known))
    distinct, counts = np.unique(known, return_counts=True)
    low, high = shareable_range(known)
    probes = known[(low < known) & (known < high)][:: max(fewest, len(known) // RANK_STEPS)]
    steps = {low, high, *distinct[counts >= fewest].tolist(), *(shareable(probe, known) for probe in probes)}
    if len(steps) == 1:
        return standardised(field, known, clip=False)
    ranked = replace(field, transform="rank", steps=tuple(sorted(steps)), range=(low, high))
    return with_limits(ranked, known, (0.0, len(steps) - 1.0))


def standardised(field: Field, numbers: np.ndarray, *, clip: bool) -> Field:
    """The field with its limits, mean and deviation. With `clip`, a typo cannot take all the spread.

    The field is saved, so a limit is the least or greatest value only if enough rows hold that.
    """
    known = np.sort(numbers[~np.isnan(numbers)])  # so that the sums owe nothing to the rows' order
    if field.has_levels:
        ranks = (0.0, len(field.levels) - 1.0)
        return with_limits(replace(field, range=ranks), known, ranks)
    scaled = field.transformed(known)
    low, high = field.transformed(np.array([shareable(end, known) for end in _bulk(known)]))
    reach = (high - low) / 2
    if not (clip and high > low and len(known) >= FEWEST_TO_CLIP):
        low = high = scaled.mean()
        reach = scaled.std() * np.sqrt(len(known))  # no value lies further out, by Samuelson's inequality
    seen = shareable_range(known)
    low = max(low - reach, scaled[0] if seen[0] == known[0] else -np.inf)
    high = min(high + reach, scaled[-1] if seen[1] == known[-1] else np.inf)
    return with_limits(replace(field, range=seen), known, (float(min(low, high)), float(high)))


def with_limits(field: Field, known: np.ndarray, limits: tuple[float, float]) -> Field:
    """The field with these limits, and the mean and deviation of the values when held within them."""
    scaled = field.transformed(known).clip(*limits)
    deviation = float(scaled.std()) if np.ptp(scaled) else 1.0  # a constant's would be a rounding error
    return replace(field, limits=limits, mean=float(scaled.mean()), deviation=deviation)


def _bulk(numbers: np.ndarray) -> tuple[float, float]:
    low = np.quantile(numbers, OUTER_SHARE, method="higher")
    high = np.quantile(numbers, 1 - OUTER_SHARE, method="lower")
    return float(low), float(high)


def _fits(values: np.ndarray) -> np.ndarray:
    """Mean log-likelihoods of sorted values as one, two, three ... normal groups of equal spread."""
    values = values - values[0]
    n = len(values)
    fits = []
    for k in range(1, MOST_GROUPS + 1):
        centres = (np.arange(k) + 0.5) * values[-1] / k
        for _ in range(STEPS):
            groups = np.searchsorted((centres[1:] + centres[:-1]) / 2, values)
            sizes = np.bincount(groups, minlength=k)
            centres = np.where(sizes, np.bincount(groups, values, k) / sizes.clip(1), centres)
        variance = max(np.mean((values - centres[groups]) ** 2), np.finfo(float).tiny)
        of_groups = sizes @ np.log(sizes.clip(1) / n) / n
        fits.append(of_groups - np.log(variance) / 2)
    return np.array(fits)
