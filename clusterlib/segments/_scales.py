"""The scale on which a column's numbers are compared."""

from dataclasses import replace

import numpy as np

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
        floor = known.min() / 2
        plain = plain.clip(values.min() / 2)
        slopes = 1 / plain
    else:
        # Straight as far as the usual negative value, or it would open a valley at zero.
        usual_negative = -np.median(known[known < 0]) if known.min() < 0 else 0
        transform = "asinh"
        floor = max(np.quantile(np.abs(values), SMALL_QUANTILE), usual_negative)
        slopes = 1 / np.hypot(plain, floor)
    bent = replace(field, transform=transform, column=replace(field.column, floor=float(floor)))

    before = _fits(plain)
    after = _fits(bent.transformed(plain)) + np.log(slopes).mean()  # as a density of the plain values
    gain = max(after[0] - before[0], after.max() - before.max())
    return bent if gain >= WORTHWHILE + CHARGE / len(values) else field


def standardised(field: Field, numbers: np.ndarray, *, clip: bool) -> Field:
    """The field with its mean and deviation. With `clip`, one mistyped value cannot take all the spread."""
    known = np.sort(numbers[~np.isnan(numbers)])  # so that the sums owe nothing to the rows' order
    scaled = field.transformed(known)
    low, high = _bulk(scaled)
    reach = (high - low) / 2 if clip and high > low and len(known) >= FEWEST_TO_CLIP else np.inf
    limits = float(max(low - reach, scaled[0])), float(min(high + reach, scaled[-1]))
    scaled = scaled.clip(*limits)
    return replace(
        field,
        seen=(float(known[0]), float(known[-1])),
        limits=limits,
        mean=float(scaled.mean()),
        deviation=float(scaled.std()) or 1.0,
    )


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
