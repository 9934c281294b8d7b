"""What sets each segment apart from the whole table, and from its nearest neighbour."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, rel_entr

from .._table.disclosure import fewest_holders
from ._associations import binned
from ._cost_model import CostModel
from ._fields import Field
from ._sample import Sample

MOST_TRAITS = 3
TRAIT_ALPHA = 0.01  # a difference with a higher p-value is no trait
SAME_ROWS = 0.9  # a correlation, from which two traits only repeat each other
USUAL_RANGE = (0.05, 0.95)  # of a number in a segment: the rows that its trait speaks of
ENOUGH_CONTRAST = 0.5  # of the best that any trait shows against the neighbour
MISSING_LEVEL = -1


class Trait(NamedTuple):
    """A field's position, and one of its levels, or None for its usual value."""

    field: int
    level: int | None


class Traits:
    """Compares the segments on a sample, whose columns are the fields."""

    def __init__(self, fields: list[Field], sample: Sample, labels: np.ndarray, k: int) -> None:
        self.fields = fields
        self.sample = sample
        self.labels = labels
        self.k = k
        self.bins = binned(sample.coded)
        self._counts = dict(self._count_all())

    def neighbours(self, cost_model: CostModel) -> list[int]:
        """For each segment, the one that most of its rows would join if it were gone."""
        costs = cost_model.component_costs(self.sample.coded)
        costs[cost_model.segment_of == self.labels[:, None]] = np.inf
        second = cost_model.segment_of[costs.argmin(axis=1)]
        votes = np.zeros((self.k, self.k))
        np.add.at(votes, (self.labels, second), self.sample.weights)
        np.fill_diagonal(votes, -1)
        return votes.argmax(axis=1).tolist()

    def choose(self, segment: int, neighbour: int) -> tuple[list[Trait], Trait | None]:
        """The segment's traits, most telling first, and the one that best tells it from its neighbour."""
        evidence = self.against(segment, np.ones(self.k, bool))
        chosen: list[Trait] = []
        for trait, deviance in evidence.items():
            if len(chosen) == MOST_TRAITS:
                break
            freedom = max(self._counts[trait].shape[1] - 1, 1)
            is_real = chdtrc(freedom, deviance) < TRAIT_ALPHA
            if not chosen or (is_real and not any(self._repeats(trait, other, segment) for other in chosen)):
                chosen.append(trait)

        contrasts = self.against(segment, np.isin(range(self.k), [segment, neighbour]))
        if not contrasts:
            return chosen, None
        best = next(iter(contrasts))
        own = max(chosen, key=lambda trait: contrasts.get(trait, 0), default=best)
        if chosen and contrasts.get(own, 0) >= ENOUGH_CONTRAST * contrasts[best]:
            return chosen, own
        others = [trait for trait in chosen if not self._repeats(trait, best, segment)]
        return [*others[: MOST_TRAITS - 1], best], best

    def against(self, segment: int, pool: np.ndarray) -> dict[Trait, float]:
        """Each trait's deviance between the segment and a pool of segments that holds it, highest first."""
        deviances = {}
        for trait, counts in self._counts.items():
            own = counts[segment]
            pooled = counts[pool].sum(axis=0)
            if not own.any():
                continue
            expected = pooled * own.sum() / pooled.sum()
            is_rarer = trait.level is not None and own[0] <= expected[0]
            if not is_rarer:
                deviances[trait] = round(2 * rel_entr(own, expected).sum(), 6)
        # Of traits that say the same, the shortest is the plainest.
        return dict(sorted(deviances.items(), key=lambda item: (-item[1], self._brevity(item[0]))))

    def _count_all(self) -> Iterator[tuple[Trait, np.ndarray]]:
        """For each trait, the weight of each segment's rows in each bin, or with and without the level."""
        weights = self.sample.weights
        fewest = fewest_holders(len(weights))
        sizes = np.bincount(self.labels, minlength=self.k)
        for j, field in enumerate(self.fields):
            if field.is_copy:
                continue
            # The pooled level says nothing that a reader could use.
            levels = [*range(len(field.levels) if field.is_category else 0), MISSING_LEVEL]
            for level in levels:
                holds = self._holds(Trait(j, level))
                if fewest <= holds.sum() < len(holds):
                    yield Trait(j, level), self._table((~holds).astype(int), weights)
            if not field.is_category:
                known = ~np.isnan(self.sample.coded.values[j])
                # A few answers say nothing about a segment, unless they are all that it could give.
                has_enough = np.bincount(self.labels[known], minlength=self.k) >= sizes.clip(max=fewest)
                yield Trait(j, None), self._table(self.bins[j], weights * known * has_enough[self.labels])

    def _table(self, codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        width = codes.max() + 1
        return np.bincount(self.labels * width + codes, weights, self.k * width).reshape(self.k, width)

    def _holds(self, trait: Trait, segment: int = 0) -> np.ndarray:
        """The rows that the trait speaks of."""
        field = self.fields[trait.field]
        values = self.sample.coded.values[trait.field]
        if trait.level is None:
            low, high = np.nanquantile(values[self.labels == segment], USUAL_RANGE)
            return (low <= values) & (values <= high)
        if trait.level == MISSING_LEVEL:
            return values == field.n_codes - 1 if field.is_category else np.isnan(values)
        return values == trait.level

    def _repeats(self, one: Trait, other: Trait, segment: int) -> bool:
        if one.field == other.field:
            return True
        both = np.array([self._holds(one, segment), self._holds(other, segment)])
        return bool(both.std(axis=1).all() and np.corrcoef(both)[0, 1] > SAME_ROWS)

    def _brevity(self, trait: Trait) -> tuple[int, str]:
        """Its length, and then its name, so that no tie depends on the order of the columns."""
        field = self.fields[trait.field]
        level = "" if trait.level is None or trait.level == MISSING_LEVEL else field.levels[trait.level]
        return len(f"{field.name}{level}"), str(field.name)
