"""Segments for each k, their scores, and which of them are best."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import entropy

from .._core.lloyd import TooFewRows
from ._associations import divergence
from ._cost_model import CostModel
from ._evidence import Evidence
from ._mixture import Recipe, fit_mixture, widened
from ._valleys import ROUNDING, are_separated, gain_over_one_blob, jitter_ties, without_heaps

EM_STEPS = 15
SMOOTH_SHARE = 0.75  # of a number's values that lie in no heap, for a normal curve to stand for it
EVEN_SPREAD_DOUBT = 1.5  # standard errors of a valley score


@dataclass(frozen=True)
class Candidate:
    """Both scores are log-likelihoods for each row, against no segments, less BIC's charge for parameters."""

    basis: str
    recipe: Recipe
    cost_model: CostModel
    labels: np.ndarray  # of the sample
    smallest_share: float
    class_score: float  # takes all dependence between columns as a sign of segments
    valley_score: float  # takes none of the correlation between numbers as such
    separated: bool  # by valleys, and better than one cloud

    @property
    def k(self) -> int:
        return self.recipe.k


class Contest:
    """Fits and scores candidates on one sample, with the user's weights in place of automatic ones."""

    def __init__(self, evidence: Evidence, given: dict[int, float], seed: int) -> None:
        self.evidence = evidence
        self.sample = evidence.sample
        self.seed = seed
        self.starts = {basis: weights.copy() for basis, weights in evidence.starts.items()}
        automatic = next(iter(evidence.starts.values()))
        self.emphasis = np.ones(len(automatic))
        for j, weight in given.items():
            # EM counts a column once, unless it is given less than its own weight, or more than any has.
            self.emphasis[j] = weight / automatic[j] if weight < automatic[j] else max(weight, 1)
            for weights in self.starts.values():
                weights[j] = weight

        coded = self.sample.coded
        self.used = np.flatnonzero(np.sum(list(self.starts.values()), axis=0))
        self.smooth = [j for j in self.used if not coded.is_category[j] and _is_smooth(coded.values[j])]
        rng = np.random.default_rng(seed)
        scattered = [jitter_ties(coded.values[j], rng) for j in self.smooth]
        self.numbers = np.reshape(scattered, (len(self.smooth), coded.n_rows)).T

    def candidates(self, ks: list[int], say: Callable[[str], object]) -> list[Candidate]:
        """For each k, segments from the columns that go together, and from those that split by themselves."""
        # EM would undo equal weights. And without structure, it would let the segments melt into one.
        steps = 1 if "equal" in self.starts else EM_STEPS
        found = []
        for k in ks:
            say(f"trying {k} segments")
            own: list[Candidate] = []
            for basis, weights in self.starts.items():
                candidate = self._fit(basis, Recipe(k, weights, self.emphasis, steps))
                # Slices of a few columns are no rival to segments from all, unless they follow the valleys.
                if candidate and (candidate.separated or not own):
                    own.append(candidate)
            found += own
        return found

    def ranked(self, found: list[Candidate]) -> tuple[list[Candidate], bool]:
        """The candidates, best first, and whether valleys decided.

        The class score cuts correlated numbers ever finer. So segments with valleys between them win, unless
        the best by class score is better even when correlation earns it nothing.
        """
        first_basis = next(iter(self.starts))
        by_class = sorted(found, key=lambda own: (own.basis != first_basis, -own.class_score))
        by_valleys = sorted(found, key=lambda own: -own.valley_score)
        clearest = next((own for own in by_valleys if own.separated), None)
        if clearest is None or clearest.valley_score < by_class[0].valley_score:
            return by_class, False
        # If all the related columns find as many groups, they also place a row that lacks the valley's.
        best = next(own for own in by_class if own.separated and own.k == clearest.k)
        return sorted(by_valleys, key=lambda own: own is not best), True

    def refined(self, candidate: Candidate, min_share: float) -> Candidate:
        """The candidate again from a refined k-means start, if that does better."""
        rival = self._fit(candidate.basis, replace(candidate.recipe, refine=True))
        if rival is None or rival.class_score <= candidate.class_score + ROUNDING:
            return candidate
        return rival if rival.smallest_share >= min(min_share, candidate.smallest_share) else candidate

    def _fit(self, basis: str, recipe: Recipe) -> Candidate | None:
        """None if the rows cannot fill that many segments."""
        coded = self.sample.coded
        weights = self.sample.weights
        if recipe.k > coded.n_rows or not recipe.weights.any():
            return None
        try:
            cost_model = fit_mixture(coded, weights, recipe, self.seed)
        except TooFewRows:
            return None
        cost_model = widened(cost_model, coded, weights, least=weights.min())
        labels = cost_model.assign(coded)
        sizes = np.bincount(labels, weights, recipe.k)
        if not sizes.all():
            return None
        class_score, valley_score = self._scores(recipe, labels)
        # An even spread scores 0, give or take its sampling error, and shows a likely valley now and then.
        doubt = 0 if self.evidence.has_sure_valley else EVEN_SPREAD_DOUBT / np.sqrt(coded.n_rows)
        separated = bool(self.smooth and valley_score > doubt and are_separated(self.numbers, labels))
        smallest = sizes.min() / sizes.sum()
        return Candidate(basis, recipe, cost_model, labels, smallest, class_score, valley_score, separated)

    def _scores(self, recipe: Recipe, labels: np.ndarray) -> tuple[float, float]:
        k = recipe.k
        weights = self.sample.weights
        n = weights.sum()
        charge = (k - 1) * np.log(n) / (2 * n)  # for one more parameter in each segment
        gains = {}
        for j in self.used:
            bins = self.evidence.bins[j]
            information = self.emphasis[j] * divergence(bins, labels, k, weights).sum()
            # A column that does not repay its parameters is taken as the same in every segment.
            gains[j] = max(information - charge * bins.max(), 0)
        class_score = sum(gains.values()) - entropy(np.bincount(labels, weights)) - charge

        # The shape of the numbers is judged on the rows as they are, without their weights.
        valley_score = gain_over_one_blob(self.numbers, labels) / len(labels) - entropy(np.bincount(labels))
        valley_score += sum(gain for j, gain in gains.items() if j not in self.smooth) - charge
        # A mean and a variance; but a column that had no say is charged only what it gains by chance.
        valley_score -= np.where(recipe.weights[self.smooth] > 0, 2 * charge, (k - 1) / n).sum()
        return float(class_score), float(valley_score)


def _is_smooth(values: np.ndarray) -> bool:
    known = values[~np.isnan(values)]
    return len(np.unique(known)) > 1 and len(without_heaps(known)) > SMOOTH_SHARE * len(known)
