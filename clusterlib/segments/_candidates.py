"""Step 7: segments for each k, and their scores."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.stats import entropy

from .._core.lloyd import TooFewRows
from .._notes import InputError, Remedy
from ._associations import binned_known, mutual_information
from ._borders import measure_borders
from ._cost_model import CostModel
from ._mixture import MixtureParams, enforce_min_share, fit_mixture
from ._sample import Sample
from ._valleys import gain_over_one_gaussian, with_ties_jittered, without_heaps
from ._weigh import Weights

EM_STEPS = 15
SMOOTH_SHARE = 0.75  # of a number's values that lie in no heap, for a normal curve to stand for it


@dataclass(frozen=True)
class Candidate:
    """Both scores are log-likelihoods for each row, against no segments, less BIC's charge for parameters."""

    basis: str  # of its weights
    params: MixtureParams
    cost_model: CostModel  # of the sources
    labels: np.ndarray  # of the sample
    smallest_share: float
    diagonal_score: float  # sources are independent within a segment, so any association counts for segments
    correlated_score: float  # numbers may be correlated within a segment, so only gaps between them count
    separated: bool  # the correlated score is above 0, and the numbers alone show every border

    @property
    def k(self) -> int:
        return self.params.k


def fit_candidates(
    sample: Sample, weights: Weights, ks: list[int], n_far: int, seed: int, progress: Callable[[str], object]
) -> list[Candidate]:
    """For each k, segments from the sources that go together, and from those that split by themselves.

    The far groups are `n_far` of the k segments, and a candidate has the others.
    """
    fitter = _Fitter(sample, weights, seed)
    n_rows = sample.coded.n_rows
    found = []
    for k in [k for k in ks if n_far < k <= max(ks[0], n_rows // 2)]:
        progress(f"trying {k} segments")
        fitted = list(filter(None, (fitter.fit(basis, k - n_far) for basis in weights.by_basis)))
        # Slices of a few columns are no rival to segments from all, unless they follow the valleys.
        found += fitted[:1] + [own for own in fitted[1:] if own.separated]
    if not found:
        fewer = (Remedy("n_clusters", ks[0] - 1, "For fewer"),) if ks[0] > 2 else ()
        text = f"the columns in use cannot tell {ks[0]} segments apart among {n_rows:,} rows; bring in more."
        raise InputError(text, remedies=fewer)
    return found


class _Fitter:
    """Fits and scores candidates on one sample, whose columns are the sources."""

    def __init__(self, sample: Sample, weights: Weights, seed: int) -> None:
        self.sample = sample
        self.weights = weights
        self.seed = seed
        coded = sample.coded
        self.bins = binned_known(coded)
        self.used = np.flatnonzero(np.sum(list(weights.by_basis.values()), axis=0)).tolist()
        self.smooth = [j for j in self.used if not coded.is_category[j] and _is_smooth(coded.values[j])]
        self.jittered = with_ties_jittered(coded, seed)

    def fit(self, basis: str, k: int) -> Candidate | None:
        """None if the rows cannot fill that many segments."""
        coded = self.sample.coded
        weights = self.sample.weights
        # EM would undo equal weights. And without structure, it would let the segments melt into one.
        n_steps = 1 if "equal" in self.weights.by_basis else EM_STEPS
        params = MixtureParams(k, self.weights.by_basis[basis], self.weights.likelihood_weights, n_steps)
        if k > coded.n_rows or not params.start_weights.any():
            return None
        try:
            cost_model = fit_mixture(coded, weights, params, self.seed)
        except TooFewRows:
            return None
        cost_model = enforce_min_share(cost_model, coded, weights, least=weights.min())
        labels = cost_model.assign(coded)
        sizes = np.bincount(labels, weights, params.k)
        if not sizes.all():
            return None
        diagonal, correlated = self._scores(params, labels)
        separated = bool(self.smooth) and correlated > 0
        if separated:
            borders = measure_borders(cost_model.of_numbers(self.smooth), self.jittered, labels, weights)
            separated = bool(borders["real"].all())
        smallest = sizes.min() / sizes.sum()
        return Candidate(basis, params, cost_model, labels, smallest, diagonal, correlated, separated)

    def _scores(self, params: MixtureParams, labels: np.ndarray) -> tuple[float, float]:
        k = params.k
        weights = self.sample.weights
        n = weights.sum()
        charge = (k - 1) * np.log(n) / (2 * n)  # for one more parameter in each segment
        gains = {}
        for j in self.used:
            known = self.bins[j] >= 0
            if known.any():
                information = mutual_information(self.bins[j, known], labels[known], weights[known])
                information *= params.likelihood_weights[j] * weights[known].sum() / n
                # A source that does not repay its parameters is taken as the same in every segment.
                gains[j] = max(information - charge * self.bins[j].max(), 0)
        diagonal = sum(gains.values()) - entropy(np.bincount(labels, weights)) - charge

        # The shape of the numbers is judged on the rows as they are, without their weights.
        correlated = gain_over_one_gaussian(self.jittered.values[self.smooth].T, labels) / len(labels)
        correlated += sum(gain for j, gain in gains.items() if j not in self.smooth) - charge
        # A mean and a variance; but a column that had no say is charged only what it gains by chance.
        correlated -= np.where(params.start_weights[self.smooth] > 0, 2 * charge, (k - 1) / n).sum()
        return float(diagonal), float(correlated)


def _is_smooth(values: np.ndarray) -> bool:
    known = values[~np.isnan(values)]
    return len(np.unique(known)) > 1 and len(without_heaps(known)) > SMOOTH_SHARE * len(known)
