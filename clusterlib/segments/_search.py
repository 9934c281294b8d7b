"""Weights, the number of segments, and the verdict, on a sample of coded rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.stats import entropy

from .._core.lloyd import TooFewRows
from ._dependence import Dependence, binned, copies, divergence, is_category
from ._gaps import LIKELY, SURE, are_separated, gain_over_one_blob, spread, valley, without_spikes
from ._mixture import Mixture

EM_STEPS = 15
MAX_WEIGHTED = 200  # columns


@dataclass
class Candidate:
    """Both scores are log-likelihoods for each row, against no segments, less BIC's charge for parameters."""

    model: Mixture
    smallest_share: float
    class_score: float  # takes all dependence between columns as a sign of segments
    gap_score: float  # takes none of the correlation between numbers as such
    separated: bool  # by gaps, and better than one cloud


class Search:
    """What a sample shows before any clustering, and the candidates that follow from it."""

    def __init__(self, coded: pd.DataFrame, given: dict[int, float], rng: np.random.Generator) -> None:
        self.coded, self.bins, self.seed = coded, binned(coded), int(rng.integers(2**31))
        self.categorical = np.array([is_category(values) for _, values in coded.items()])
        self.copies = {copy: source for copy, source in copies(coded).items() if copy not in given}
        own = np.array([j not in self.copies for j in coded])
        numbers = {j: coded[j].to_numpy() for j in np.flatnonzero(own & ~self.categorical)}
        numbers = {j: values for j, values in numbers.items() if coded[j].nunique() > 1}
        valleys = np.zeros(coded.shape[1])
        valleys[list(numbers)] = [valley(spread(without_spikes(x), rng)) for x in numbers.values()]
        self.multimodal = valleys > SURE + 2 * np.log(max(len(numbers), 1))
        self.dependence = Dependence.of([codes * keep for codes, keep in zip(self.bins, own, strict=True)])

        self.weights, self.emphasis = self.dependence.weights() * own, np.ones(coded.shape[1])
        # Few rows cannot make a valley sure, so the likeliest one is tried too.
        self.gap_weights = (self.multimodal | (valleys >= max(valleys.max(), LIKELY))).astype(float)
        self.has_gaps = bool(self.gap_weights.any())
        if self.multimodal.any() and not self.dependence.found:
            self.weights = self.gap_weights
        for weights in (self.weights, self.gap_weights):
            weights[np.argsort(-weights, kind="stable")[MAX_WEIGHTED:]] = 0
        for weights in (self.weights, self.gap_weights, self.emphasis):
            weights[list(given)] = list(given.values())

        self.used = np.flatnonzero(self.weights + self.gap_weights)
        self.smooth = [j for j in self.used if j in numbers and _is_smooth(numbers[j])]
        self.numbers = np.reshape([spread(numbers[j], rng) for j in self.smooth], (-1, len(coded))).T

    def candidates(self, ks: list[int], progress: Callable[[str], object]) -> list[Candidate]:
        """For each k, segments from the columns that go together, and from those that split by themselves."""
        starts = [self.weights]
        if self.has_gaps and self.gap_weights is not self.weights:
            starts.append(self.gap_weights)
        # Without structure, EM would let the segments melt into one.
        steps = EM_STEPS if self.dependence.found or self.multimodal.any() else 1
        found: list[Candidate] = []
        for k in ks:
            progress(f"trying {k} segments")
            tried = len(found)
            for weights in starts:
                try:
                    model = Mixture(k, weights, self.emphasis, steps, self.seed).fit(self.coded)
                except TooFewRows:
                    continue
                if len(np.unique(model.labels_)) < k:
                    continue
                # Slices of a few columns are no rival to segments from all, unless they follow the gaps.
                if (candidate := self._scored(model)).separated or len(found) == tried:
                    found.append(candidate)
        return found

    def refined(self, candidate: Candidate, min_share: float) -> Candidate:
        """The candidate again from a refined k-means start, if that does better."""
        model = replace(candidate.model, refine=True).fit(self.coded)
        if len(np.unique(model.labels_)) < model.n_clusters:
            return candidate
        rival = self._scored(model)
        better = rival.class_score > candidate.class_score + 1e-9
        allowed = rival.smallest_share >= min(min_share, candidate.smallest_share)
        return rival if better and allowed else candidate

    def _scored(self, model: Mixture) -> Candidate:
        labels, k, n = model.labels_, model.n_clusters, len(self.coded)
        charge, sizes = (k - 1) * np.log(n) / (2 * n), np.bincount(labels)
        # A column that does not repay its parameters is taken as the same in every segment.
        gains = {
            j: max(
                self.emphasis[j] * divergence(self.bins[j], labels, k).sum() - charge * self.bins[j].max(), 0
            )
            for j in self.used
        }
        naming = entropy(sizes) + charge
        gap_score = sum(gain for j, gain in gains.items() if j not in self.smooth) - naming
        gap_score += gain_over_one_blob(self.numbers, labels) / n
        # A column that had no say in the segments is charged only what it gains by chance.
        gap_score -= np.where(model.weights[self.smooth] > 0, 2 * charge, (k - 1) / n).sum()
        # An even spread scores 0, give or take its sampling error, and shows a likely valley now and then.
        doubt = 0 if self.multimodal.any() else 1.5 / np.sqrt(n)
        separated = bool(self.smooth and gap_score > doubt and are_separated(self.numbers, labels))
        return Candidate(model, sizes.min() / n, sum(gains.values()) - naming, gap_score, separated)

    def verdict(self, chosen: Candidate, found: list[Candidate], names: list[str]) -> tuple[str, str]:
        """The structure, and the reason."""
        gapped = ", ".join(names[j] for j in np.flatnonzero(self.gap_weights)[:5])
        clear = max((c for c in found if c.separated), key=_gap_score, default=None)
        if not (self.dependence.found or self.multimodal.any() or clear):
            return "none", (
                "No column goes with another beyond chance, and no number falls into separate groups"
                f"{', though so few rows could hardly show it' if len(self.coded) < 50 else ''}. "
                "The segments are a convenience, not a discovery."
            )
        followed = np.flatnonzero(chosen.model.weights)
        if len(followed) == 1 and not (self.dependence.found and self.weights[followed[0]]):
            return "weak", f"Only {names[followed[0]]} splits into groups; no other column follows it."
        if not self.dependence.found:
            return "weak", f"There are gaps in {gapped}, but no column goes with another."
        if chosen.separated:
            return "strong", "The columns go together, and few rows lie between one segment and the next."
        if clear:
            return "strong", (
                f"The columns go together, and the rows fall into {clear.model.n_clusters} groups with few "
                "rows between them. Not every border between the segments is such a gap."
            )
        if max(map(_gap_score, found)) > 0 and self.dependence.sure[self.categorical].any():
            return "strong", (
                "The columns go together, and segments describe the rows better than one cloud does. "
                "Neighbouring segments may still shade into each other."
            )
        return "weak", (
            "The columns go together, but the rows form a continuum, with no clear gaps. "
            "The segments are useful slices of it, and their borders could as well lie elsewhere."
        )


def ranked(found: list[Candidate], search: Search) -> tuple[list[Candidate], bool]:
    """The candidates, best first, and whether gaps decided.

    The class score cuts correlated numbers ever finer. So segments with gaps between them win, unless the
    best by class score is better even when correlation earns it nothing.
    """
    by_class = sorted(found, key=lambda c: (c.model.weights is not search.weights, -c.class_score))
    clear = max((c for c in found if c.separated), key=_gap_score, default=None)
    if clear is None or clear.gap_score < by_class[0].gap_score:
        return by_class, False
    # If all the related columns find as many groups, they also place a row that lacks the one with the gaps.
    clear = next(c for c in by_class if c.separated and c.model.n_clusters == clear.model.n_clusters)
    return sorted(found, key=lambda c: (c is not clear, -c.gap_score)), True


def _gap_score(candidate: Candidate) -> float:
    return candidate.gap_score


def _is_smooth(values: np.ndarray) -> bool:
    """Whether a normal curve can stand for the column: most of it is not one heap."""
    return bool(len(without_spikes(values)) > 0.75 * np.count_nonzero(~np.isnan(values)))
