"""What sets each segment apart, from the whole table and from its nearest neighbour, and in what words.

Traits are chosen on a sample. The figures in their words are those of all the rows.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtrc, rel_entr

from .._describe import show_share
from .._table.disclosure import fewest_holders, shareable
from ._associations import binned
from ._cost_model import CostModel
from ._fields import MISSING, Field
from ._profiles import ColumnProfile
from ._sample import Sample

MOST_TRAITS = 3
TRAIT_ALPHA = 0.01  # a difference with a higher p-value is no trait
SAME_ROWS = 0.9  # a correlation, from which two traits only repeat each other
USUAL_RANGE = (0.05, 0.95)  # of a number in a segment: the rows that its trait speaks of
ENOUGH_CONTRAST = 0.5  # of the best that any trait shows against the neighbour
MISSING_LEVEL = -1

NEARLY_ALL = 0.8  # of a segment, for a value to name it without a qualifier
FEW_VALUES = 10  # a number with no more is a rank, a rating or a count, where "low" says less than the value
RANK_STEPS = (1 / 3, 0.44, 0.56, 2 / 3)  # where a segment's median lies among all the rows
SIZES = ("low", "fairly low", "mid", "fairly high", "high")
TIMES = ("early", "fairly early", "mid-period", "fairly late", "late")
LONG_NAME = 45  # characters; a segment's name takes only the end of a longer one
OPENING_WORDS = 10  # of a question, where its last part alone would not tell it from another
SENTENCE_WORDS = 4  # in a name with more, "high" reads better after it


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
        self._is_missing = sample.coded.is_missing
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
                known = ~self._is_missing[j]
                # A few answers say nothing about a segment, unless they are all that it could give.
                has_enough = np.bincount(self.labels[known], minlength=self.k) >= sizes.clip(max=fewest)
                yield Trait(j, None), self._table(self.bins[j], weights * known * has_enough[self.labels])

    def _table(self, codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        width = codes.max() + 1
        return np.bincount(self.labels * width + codes, weights, self.k * width).reshape(self.k, width)

    def _holds(self, trait: Trait, segment: int = 0) -> np.ndarray:
        """The rows that the trait speaks of."""
        values = self.sample.coded.values[trait.field]
        if trait.level is None:
            low, high = np.nanquantile(values[self.labels == segment], USUAL_RANGE)
            return (low <= values) & (values <= high)
        return self._is_missing[trait.field] if trait.level == MISSING_LEVEL else values == trait.level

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


class Words(NamedTuple):
    level: str | None
    value: Any
    overall: Any
    text: str
    short: str  # for a name
    exact: str  # for a name that would otherwise be another's


def in_words(
    profile: ColumnProfile, level: int | None, label: str, segment: int, neighbour: int | None
) -> Words:
    """`label` stands for the column in a name. A `neighbour` adds its figure, and changes no other word."""
    groups = [segment, -1] if neighbour is None else [segment, neighbour, -1]
    median, overall = profile.medians[[segment, -1]]
    if level is None and profile.field.has_levels and (median == overall or np.isnan(median)):
        # Answers have no mean, so the one that the segment gives most above the rest stands for it.
        shares = {code: profile.plain_means(profile.numbers == code) for code in profile.levels}
        level = max(shares, key=lambda code: shares[code][segment] - shares[code][-1], default=MISSING_LEVEL)
    if level == MISSING_LEVEL:
        return _by_share(profile, "missing", ~profile.is_known, label, groups)._replace(level=MISSING)
    if level is not None:
        return _by_share(profile, profile.field.levels[level], profile.numbers == level, label, groups)
    if median != overall:
        return _by_median(profile, label, groups)
    words = _by_share(profile, *_telling_part(profile, segment), label, groups)
    figure = profile.field.show(median) if profile.field.clock else median
    return words._replace(level=None, value=figure, overall=figure)


def short_labels(fields: list[Field]) -> list[str]:
    """What each field is called in a segment's name. Of a long survey question, that is its last part."""
    names = [_name(field) for field in fields]
    ends = [re.split(r": |[.?] |<br>", name)[-1].strip() or name for name in names]
    uses = Counter(ends)
    labels = []
    for name, end in zip(names, ends, strict=True):
        if len(name) <= LONG_NAME or end == name:
            labels.append(name)
        elif uses[end] == 1:
            labels.append(end)
        else:
            question = re.split(r": |(?<=[.?]) |<br>", name)[0]
            labels.append(f"{' '.join(question.split()[:OPENING_WORDS])} ... {end}")
    return labels


def _telling_part(profile: ColumnProfile, segment: int) -> tuple[str, np.ndarray]:
    """The values that a segment holds most above the rest, in words, and the rows that hold them.

    It serves where the segment's median is the table's, as in a column that is mostly 0, or -1 for "never".
    """
    numbers, show = profile.numbers, profile.field.show
    median = profile.medians[segment]
    in_order = np.sort(numbers[profile.is_known])
    quartiles = np.nanquantile(numbers[profile.segments.codes == segment], [0.25, 0.75], method="nearest")
    low, high = (shareable(quartile, in_order) for quartile in quartiles)
    shown = show(median, beside=[low, high])
    parts = {shown: numbers == median, f"above {shown}": numbers > median, f"below {shown}": numbers < median}
    parts[f"{show(low, beside=[high])} to {show(high, beside=[low])}"] = (low <= numbers) & (numbers <= high)
    shares = {words: profile.plain_means(holds) for words, holds in parts.items()}
    best = max(parts, key=lambda words: shares[words][segment] - shares[words][-1])
    return best, parts[best]


def _by_share(profile: ColumnProfile, word: str, holds: np.ndarray, label: str, groups: list[int]) -> Words:
    shares = profile.plain_means(holds)[groups].tolist()  # even the smallest segment needs a name
    shown = [show_share(share, beside=[shares[0], shares[-1]]) for share in shares]
    exact = f"{label}: {shown[0]} {word}"
    short = _by_value(label, word, shares[0]) or exact
    text = f"{_name(profile.field)} is {word} for {shown[0]} {_others(shown, groups)}"
    return Words(word, shares[0], shares[-1], text, short, exact)


def _by_median(profile: ColumnProfile, label: str, groups: list[int]) -> Words:
    field = profile.field
    name = _name(field)
    segment = groups[0]
    median = profile.medians[segment]
    figures = profile.medians[groups]
    shown = profile.show(figures)
    value, overall = (shown[0], shown[-1]) if field.has_levels or field.clock else figures[[0, -1]]
    size = _size(profile, segment)
    if np.isnan(median):
        text = f"{_sized(size, name)}: too few rows for a figure (all rows: {shown[-1]})"
        return Words(None, np.nan, overall, text, _sized(size, label), _sized(size, label))

    has_few_values = field.has_levels or len(np.unique(profile.numbers[profile.is_known])) <= FEW_VALUES
    share, overall_share = profile.share_of(profile.numbers == median)[[segment, -1]]
    if has_few_values:
        typical = f"{label}: typically {shown[0]}"
        text = f"{name} is typically {shown[0]} {_others(shown, groups)}"
        return Words(None, value, overall, text, _by_value(label, shown[0], share) or typical, typical)

    is_constant = share >= NEARLY_ALL and share > overall_share
    short = f"{label}: {field.show(median)}" if is_constant else _sized(size, label)
    # In another table, a segment named "high" may lie below the rest, and its trait must not say "low".
    subject = _sized(size, name) if profile.is_as_at_fit else name
    text = f"{subject}: median {shown[0]} {_others(shown, groups)}"
    return Words(None, value, overall, text, short, f"{label} around {shown[0]}")


def _size(profile: ColumnProfile, segment: int) -> str:
    """From "low" to "high", by the rank of the segment's median, or of its mean if the median is hidden."""
    median = profile.medians[segment]
    centre = profile.plain_means(profile.numbers)[segment] if np.isnan(median) else median
    ranks = (profile.numbers < centre) + (profile.numbers == centre) / 2
    step = np.searchsorted(RANK_STEPS, profile.plain_means(np.where(profile.is_known, ranks, np.nan))[-1])
    return (TIMES if profile.field.clock == "date" else SIZES)[step]


def _by_value(label: str, value: str, share: float) -> str:
    """A segment's name by the value that most of its rows hold; "" if most do not."""
    if share >= NEARLY_ALL:
        return f"{label}: {value}"
    return f"{label}: mostly {value}" if share > 0.5 else ""


def _sized(size: str, name: str) -> str:
    return f"{name} is {size}" if len(name.split()) > SENTENCE_WORDS else f"{size} {name}"


def _others(shown: list[str], groups: list[int]) -> str:
    """The figures to compare with. A neighbour's is left out where it shows no difference."""
    has_neighbour = len(groups) > 2 and shown[1] not in (shown[0], "missing")
    of_neighbour = f"; segment {groups[1]}: {shown[1]}" if has_neighbour else ""
    return f"(all rows: {shown[-1]}{of_neighbour})"


def _name(field: Field) -> str:
    return field.name if isinstance(field.name, str) else f"column {field.name}"
