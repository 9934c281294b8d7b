"""Where EM starts: from k-means, on standard scores beside one-hot categories."""

import numpy as np

from .em import MixtureData
from .geometry import Geometry
from .lloyd import InMemory
from .rows import Rows
from .search import Search


def k_means_rows(data: MixtureData, number_weights: np.ndarray, category_weights: np.ndarray) -> Rows:
    """The table as `KMeans` codes it with `scale="zscore"`, `gamma="auto"` and these column weights."""
    means, deviations = moments(data)
    varies = deviations > 0
    factors = np.sqrt(number_weights) / np.where(varies, deviations, np.inf)
    numbers = (data.numbers - means[:, None]) * factors[:, None]

    # Two random rows differ by 2 in a standard score, squared, and by its Gini impurity in a category.
    owners = np.repeat(np.arange(len(data.codes)), data.n_levels)
    impurities = np.bincount(owners, data.level_shares * (1 - data.level_shares))
    impurities = impurities[np.bincount(owners, data.level_shares > 0) > 1]
    gamma = 2 / impurities.mean() if varies.any() and len(impurities) else 1.0

    # k-means has no way to skip a category. As a level of its own, a missing one would gather the rows that
    # lack the same columns, so it is drawn from the known ones instead.
    codes = data.codes.copy()
    rng = np.random.default_rng(0)
    for j in np.flatnonzero(codes.max(axis=1) >= data.n_levels):
        is_missing = codes[j] >= data.n_levels[j]
        known = codes[j, ~is_missing]
        codes[j, is_missing] = rng.choice(known, np.count_nonzero(is_missing)) if len(known) else 0

    sizes = np.maximum(data.n_levels, 1)
    geometry = Geometry(np.zeros(len(numbers)), sizes, gamma * category_weights, modes=False)
    weights = data.weights if np.ptp(data.weights) else None
    return Rows(geometry, numbers, codes, weights)


def moments(data: MixtureData) -> tuple[np.ndarray, np.ndarray]:
    """Each number's mean and standard deviation; 0 and 0 for one that is always missing."""
    counts = data.observed @ data.weights
    counts[counts == 0] = 1
    means = data.filled @ data.weights / counts
    residuals = (data.filled - means[:, None]) * data.observed
    deviations = np.sqrt(residuals**2 @ data.weights / counts)
    # Rounding in the mean would give a constant a deviation.
    varies = np.fmax.reduce(data.numbers, axis=1) > np.fmin.reduce(data.numbers, axis=1)
    return means, deviations * varies


def rough_labels(rows: Rows, k: int, n_starts: int, max_iter: int, rng: np.random.Generator) -> np.ndarray:
    """(starts, n): the labels after a few steps of k-means from each start. May raise `TooFewRows`."""
    search = Search(lambda: InMemory(rows), rows, rows.n, k, max_iter, rng, lambda stage: None)
    runs = search.restarts("k-means++", n_starts)
    return np.array([run.labels for run in runs])
