"""Made-up tables with planted clusters, whose overlap is set by the error of the best possible rule."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from .._table import check_choice, check_count, check_number, make_rng
from ._dataset import FEWEST_ROWS_A_CLASS, Dataset
from ._mixture import Mixture

CALIBRATION_ROWS = 10_000  # they put the Bayes error within about 0.003 of the one asked for
DISTANCES = (1, 2, 4, 8, 16, 64, 256)  # tried in turn, until the clusters are far enough apart
DISTANCE_TOLERANCE = 0.002
TIE_TOLERANCE = 1e-12  # between two chances; far above what rounding adds
MAX_CELLS = 10**8  # rows x (columns + clusters), or clusters x categories x levels


def make_mixed(
    n_rows: int = 1000,
    *,
    n_clusters: int = 3,
    n_numeric: int = 3,
    n_categorical: int = 5,
    n_levels: int = 4,
    error: float = 0.1,
    skew: float = 0.0,
    n_noise: int = 0,
    signal: str = "both",
    dependence: float = 0.0,
    tails: float | None = None,
    spread_ratio: float = 1.0,
    size_ratio: float = 1.0,
    random_state: Any = 0,
) -> Dataset:
    """A table of numbers and categories with planted clusters.

    Each cluster has its own mean in each number, and leans to one level of each category. The clusters are
    moved apart until the Bayes rule, which knows the true model, errs on the share `error` of new rows.

    By default the columns are independent within a cluster, and numbers are normal with one variance. That is
    just what `LatentClass` assumes; `dependence`, `tails` and `spread_ratio` break it.

    Parameters
    ----------
    n_rows, n_clusters, n_numeric, n_categorical, n_levels : int
    error : float
        The overlap. One that is out of reach is a ValueError, which says what is in reach.
    skew : float
        The probability that all clusters put on one shared level of each category. From 0.5, all their modes
        are the same. At 0 there is no such level.
    n_noise : int
        Further columns that ignore the clusters: numbers and categories, in the proportion of the others.
    signal : "both", "numbers" or "categories"
        Which columns differ between the clusters.
    dependence : float
        Within a cluster: the correlation of any two numbers, and the chance that a category repeats the one
        before it.
    tails : float, optional
        Draw the numbers from Student's t with these degrees of freedom. 3 gives far outliers.
    spread_ratio, size_ratio : float
        The last cluster's standard deviation, and its expected size, as multiples of the first one's.
    random_state : int, numpy generator or None

    Returns
    -------
    Dataset
        `labels` are the planted clusters, from 0, and `best_labels` those of the Bayes rule.

    Examples
    --------
    >>> data = make_mixed(20_000, n_numeric=1, n_categorical=2, error=0.2)
    >>> list(data.features)
    ['number1', 'category1', 'category2']
    >>> print(f"{(data.best_labels != data.labels).mean():.1f}")
    0.2
    """
    k = check_count("n_clusters", n_clusters, 2)
    check_count("n_rows", n_rows, FEWEST_ROWS_A_CLASS * k)
    check_count("n_levels", n_levels, 2)
    check_count("n_noise", n_noise, 0)
    n_columns = check_count("n_numeric", n_numeric, 0) + check_count("n_categorical", n_categorical, 0)
    if not n_columns:
        raise ValueError("n_numeric and n_categorical are both 0; ask for at least one column")
    cells = max(n_rows, CALIBRATION_ROWS) * (n_columns + n_noise + k)
    if max(cells, k * (n_categorical + n_noise) * n_levels) > MAX_CELLS:
        raise ValueError(f"that is past the limit of {MAX_CELLS:,} cells; ask for a smaller table")
    check_choice("signal", signal, ("both", "numbers", "categories"))
    rng = make_rng(random_state)

    own_levels = n_levels - 1 if _check_share("skew", skew) else n_levels
    mixture = Mixture(
        shares=_shares(k, _check_positive("size_ratio", size_ratio)),
        directions=_directions(k, n_numeric, n_levels, rng) * (signal != "categories"),
        favourites=_favourites(k, n_categorical, own_levels, rng) * (signal != "numbers"),
        spreads=np.geomspace(1, _check_positive("spread_ratio", spread_ratio), k),
        skew=skew,
        dependence=_check_share("dependence", dependence),
        tails=None if tails is None else _check_positive("tails", tails),
    )
    distance = _distance_for(_check_share("error", error), mixture, rng)
    dice = mixture.roll(n_rows, rng)
    numbers, codes = mixture.rows(dice, distance)
    posterior = mixture.posterior(numbers, codes, distance)
    # Categories make exact ties. They go to the first cluster, since rounding differs between processors.
    is_likeliest = np.isclose(posterior, posterior.max(axis=0), rtol=0, atol=TIE_TOLERANCE)
    best = is_likeliest.argmax(axis=0)

    columns = {f"number{j}": values for j, values in enumerate(numbers.T, start=1)}
    columns |= {f"category{j}": _as_levels(values, n_levels) for j, values in enumerate(codes.T, start=1)}
    numeric_noise = round(n_noise * n_numeric / n_columns)
    flat_chances = np.r_[[skew] if skew else [], np.full(own_levels, (1 - skew) / own_levels)]
    for j in range(1, n_noise + 1):
        if j <= numeric_noise:
            columns[f"noise{j}"] = rng.normal(size=n_rows)
        else:
            columns[f"noise{j}"] = _as_levels(rng.choice(n_levels, n_rows, p=flat_chances), n_levels)
    return Dataset(
        pd.DataFrame(columns),
        pd.Series(dice.clusters, name="cluster"),
        name="simulated",
        source="simulated",
        note=f"Made up: {k} planted clusters, with a Bayes error of {100 * error:g}%.",
        best_labels=pd.Series(best, name="cluster"),
    )


def _shares(k: int, size_ratio: float) -> np.ndarray:
    sizes = np.geomspace(1, size_ratio, k)
    return sizes / sizes.sum()


def _directions(k: int, n_numeric: int, n_levels: int, rng: np.random.Generator) -> np.ndarray:
    """In each number, the clusters stand evenly spaced, in a random order."""
    places = np.arange(k) - (k - 1) / 2
    # At this scale, a number tells close clusters apart about as well as a category without skew does.
    places *= np.sqrt(n_levels - 1) / n_levels / places.std()
    return rng.permuted(np.tile(places[:, None], n_numeric), axis=0)


def _favourites(k: int, n_categorical: int, n_levels: int, rng: np.random.Generator) -> np.ndarray:
    """In each category, the clusters lean to different levels, as far as there are enough."""
    seats = np.arange(max(k, n_levels)) % n_levels
    levels = rng.permuted(np.tile(seats[:, None], n_categorical), axis=0)[:k]
    return (levels[:, :, None] == np.arange(n_levels)).astype(float)


def _distance_for(error: float, mixture: Mixture, rng: np.random.Generator) -> float:
    """The distance at which the Bayes rule has this error."""
    dice = mixture.roll(CALIBRATION_ROWS, rng)

    def excess(distance: float) -> float:
        return mixture.bayes_error(dice, distance) - error

    highest = mixture.bayes_error(dice, 0)
    if not 0 < error < highest:
        raise ValueError(
            f"error={error:g} is out of reach: it must be above 0, and below the {highest:.3g} of clusters "
            "that are not apart at all"
        )
    near = 0
    for far in DISTANCES:
        if excess(far) <= 0:
            return float(brentq(excess, near, far, xtol=DISTANCE_TOLERANCE))
        near = far
    raise ValueError(
        f"error={error:g} is out of reach: however far apart the clusters are, the Bayes rule errs on "
        f"{mixture.bayes_error(dice, near):.3g} of the rows; raise error, lower skew, or add columns or "
        "levels that hold the signal"
    )


def _as_levels(codes: np.ndarray, n_levels: int) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, [f"level{code}" for code in range(1, n_levels + 1)])


def _check_share(name: str, value: Any) -> float:
    if check_number(name, value) >= 1:
        raise ValueError(f"{name}={value!r} is out of reach: it must be a share below 1")
    return float(value)


def _check_positive(name: str, value: Any) -> float:
    if check_number(name, value) == 0:
        raise ValueError(f"{name} must be above 0")
    return float(value)
