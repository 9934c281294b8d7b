"""Step 6: how much each source counts, from what the sample shows before any clustering."""

from dataclasses import dataclass

import numpy as np

from ._associations import Associations, binned_known
from ._plan import Plan
from ._sample import Sample
from ._sources import Source
from ._valleys import LIKELY, SURE, jitter_ties, valley, without_heaps

MAX_WEIGHTED = 200  # sources
WEIGHT_DECIMALS = 2  # so that a weight is exactly what is shown


@dataclass(frozen=True)
class Weights:
    """Each basis gives a candidate for each k: "associations" or "equal" first, and then "valleys"."""

    by_basis: dict[str, np.ndarray]  # of the sources, in k-means
    likelihood_weights: np.ndarray  # in EM: 1, unless the user gave a weight
    has_structure: bool  # a valley or an association that is beyond doubt


def weigh_sources(sources: list[Source], sample: Sample, plan: Plan, seed: int) -> Weights:
    """The sample's columns are the sources. One that restates another is no evidence, whatever its weight."""
    coded = sample.coded
    is_original = np.array([source.restates is None for source in sources])
    associations = Associations.of(np.where(is_original[:, None], binned_known(coded), -1), sample.weights)

    # With the ratios, which can have a valley that neither of their parts shows.
    numbers = [j for j, source in enumerate(sources) if not (source.n_codes or source.is_copied_number)]
    valleys = np.zeros(len(sources))
    for j in numbers:
        valleys[j] = valley(jitter_ties(without_heaps(coded.values[j]), np.random.default_rng(seed)))
    is_sure = valleys > SURE + 2 * np.log(max(len(numbers), 1))  # more columns give chance more tries
    # Few rows cannot make a valley sure, so the likeliest one is tried too.
    has_valley = is_sure | (valleys >= max(valleys.max(), LIKELY))

    by_basis = {}
    if plan.equal_weights:
        by_basis["equal"] = np.ones(len(sources))
    elif associations.found:
        by_basis["associations"] = _tidy(associations.weights() * is_original)
    elif not is_sure.any():
        by_basis["equal"] = _tidy(is_original.astype(float))
    if has_valley.any() and not plan.equal_weights:
        by_basis["valleys"] = _tidy(has_valley.astype(float))

    automatic = next(iter(by_basis.values())).copy()
    likelihood_weights = np.ones(len(sources))
    for i, source in enumerate(sources):
        given = max(plan.given_weights.get(j, 0) for j in source.columns)
        if given:
            # EM counts a source once, unless it is given less than its own weight, or more than any has.
            likelihood_weights[i] = given / automatic[i] if given < automatic[i] else max(given, 1)
            for weights in by_basis.values():
                weights[i] = given
    return Weights(by_basis, likelihood_weights, bool(is_sure.any()) or associations.found)


def _tidy(weights: np.ndarray) -> np.ndarray:
    weights = weights.round(WEIGHT_DECIMALS)
    weights[np.argsort(-weights, kind="stable")[MAX_WEIGHTED:]] = 0
    return weights
