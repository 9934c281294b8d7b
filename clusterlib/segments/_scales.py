"""The scale on which a column's numbers are compared."""

from dataclasses import replace

import numpy as np

from ._fields import Field, transformed
from ._gaps import spread, without_spikes

WORTHWHILE = 0.05  # log-likelihood for each row; a log-normal column gains this at a skew of about 0.9


def with_transform(field: Field, known: np.ndarray) -> Field:
    """The field with a log (asinh, unless all is positive) if normal groups fit better on that scale.

    Skew is no guide: tiers of 10, 100 and 1,000 need a log, and can have any skew.
    """
    low, high = _bulk(known)
    rng = np.random.default_rng(0)
    values = without_spikes(known[(low <= known) & (known <= high) & (known != 0)])
    if len(values) < 10 or len(np.unique(values)) <= 5:
        return field
    transform, unit, slope = "log", known.min() / 2, 0.0
    if known.min() <= 0:
        # Straight as far as the usual negative value, or it would open a gap at zero.
        usual = -np.median(known[known < 0]) if known.min() < 0 else 0
        transform = "asinh"
        unit = slope = max(np.quantile(np.abs(values), 0.05), usual)
    plain = np.quantile(spread(values, rng), np.linspace(0.002, 0.998, 250))
    plain = plain.clip(values.min() / 2) if transform == "log" else plain
    stretch = np.log(np.hypot(plain, slope)).mean()
    before, after = _fits(plain), _fits(transformed(plain, transform, unit)) - stretch
    if max(after[0] - before[0], after.max() - before.max()) < WORTHWHILE + 2 / len(values):
        return field
    return replace(field, transform=transform, unit=float(unit))


def standardised(field: Field, numbers: np.ndarray, *, clip: bool) -> Field:
    """The field with its mean and deviation. With `clip`, one mistyped value cannot take all the spread."""
    known = numbers[~np.isnan(numbers)]
    scaled = transformed(known, field.transform, field.unit)
    low, high = _bulk(scaled)
    reach = (high - low) / 2 if clip and high > low and len(known) >= 20 else np.inf
    low, high = max(low - reach, scaled.min()), min(high + reach, scaled.max())
    scaled = scaled.clip(low, high)
    return replace(
        field,
        seen=(float(known.min()), float(known.max())),
        limits=(float(low), float(high)),
        mean=float(scaled.mean()),
        deviation=float(scaled.std()) or 1.0,
    )


def _bulk(numbers: np.ndarray) -> tuple[float, float]:
    """The range without the outer 1% at each end."""
    return np.quantile(numbers, 0.01, method="higher"), np.quantile(numbers, 0.99, method="lower")


def _fits(values: np.ndarray) -> np.ndarray:
    """Mean log-likelihoods of sorted values as one to six normal groups of equal spread."""
    values, n = values - values[0], len(values)
    fits = []
    for k in range(1, 7):
        centres = np.linspace(0, values[-1], 2 * k + 1)[1::2]
        for _ in range(4):  # k-means on a line
            groups = np.searchsorted((centres[1:] + centres[:-1]) / 2, values)
            sizes = np.bincount(groups, minlength=k)
            centres = np.where(sizes, np.bincount(groups, values, k) / sizes.clip(1), centres)
        variance = np.mean((values - centres[groups]) ** 2)
        fits.append(sizes @ np.log(sizes.clip(1) / n) / n - np.log(variance + 1e-300) / 2)
    return np.array(fits)
