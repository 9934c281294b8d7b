"""What a sample shows before any clustering, and the weights of the columns that follow from it."""

from dataclasses import dataclass

import numpy as np

from ._associations import Dependence, binned
from ._copies import Copy, find_copies
from ._sample import Sample
from ._valleys import LIKELY, SURE, jitter_ties, valley, without_heaps

MAX_WEIGHTED = 200  # columns
WEIGHT_DECIMALS = 2  # so that a weight is exactly what is shown


@dataclass(frozen=True)
class Evidence:
    sample: Sample
    bins: list[np.ndarray]
    copies: dict[int, Copy]
    dependence: Dependence
    has_sure_valley: bool
    starts: dict[str, np.ndarray]  # the weights for each basis: "dependence" or "equal", and "valleys"

    @property
    def has_structure(self) -> bool:
        return self.dependence.found or self.has_sure_valley

    @property
    def used(self) -> np.ndarray:
        """Whether each column has a weight on some basis."""
        return np.sum(list(self.starts.values()), axis=0) > 0


def gather(sample: Sample, given: set[int], seed: int, *, equal: bool) -> Evidence:
    """A column whose weight is `given` is never set aside as a copy."""
    coded = sample.coded
    bins = binned(coded)
    copies = {} if equal else {j: copy for j, copy in find_copies(coded).items() if j not in given}
    is_own = np.array([j not in copies for j in range(len(bins))])
    dependence = Dependence.of(
        [codes * keep for codes, keep in zip(bins, is_own, strict=True)], sample.weights
    )

    numbers = np.flatnonzero(is_own & ~coded.is_category)
    valleys = np.zeros(len(bins))
    for j in numbers:
        valleys[j] = valley(jitter_ties(without_heaps(coded.values[j]), np.random.default_rng(seed)))
    is_sure = valleys > SURE + 2 * np.log(max(len(numbers), 1))  # more columns give chance more tries
    # Few rows cannot make a valley sure, so the likeliest one is tried too.
    has_valley = is_sure | (valleys >= max(valleys.max(), LIKELY))

    starts = {}
    if equal:
        starts["equal"] = np.ones(len(bins))
    elif dependence.found:
        starts["dependence"] = _tidy(dependence.weights() * is_own)
    elif not is_sure.any():
        starts["equal"] = _tidy(is_own.astype(float))
    if has_valley.any() and not equal:
        starts["valleys"] = _tidy(has_valley.astype(float))
    return Evidence(sample, bins, copies, dependence, bool(is_sure.any()), starts)


def _tidy(weights: np.ndarray) -> np.ndarray:
    weights = weights.round(WEIGHT_DECIMALS)
    weights[np.argsort(-weights, kind="stable")[MAX_WEIGHTED:]] = 0
    return weights
