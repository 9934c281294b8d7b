"""A trait in words that fit its figures. The figures are those of all the rows."""

import re
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from .._describe import show_share
from ._encode import Labelled
from ._fields import MISSING, Field
from ._traits import MISSING_LEVEL, Trait

NEARLY_ALL = 0.8  # of a segment, for a level to name it without a qualifier
# Where a segment's median lies among all the rows, and its mean in their standard deviations.
RANK_STEPS = (1 / 3, 0.44, 0.56, 2 / 3)
MEAN_STEPS = (-0.3, -0.1, 0.1, 0.3)
SIZES = ("low", "fairly low", "mid", "fairly high", "high")
TIMES = ("early", "fairly early", "mid-period", "fairly late", "late")
LONG_NAME = 45  # characters; a segment's name takes only the end of a longer one
OPENING_WORDS = 10  # of a question, where its last part alone would not tell it from another
SENTENCE_WORDS = 4  # in a name with more, "high" reads better after it


class Words(NamedTuple):
    level: str | None
    value: Any
    overall: Any
    text: str
    short: str  # for a name
    exact: str  # for a name that would otherwise be another's


def in_words(trait: Trait, rows: Labelled, segment: int, neighbour: int | None, label: str) -> Words:
    """`label` stands for the field in a name. With a `neighbour`, the text gives its figure too."""
    field = rows.clustered[trait.field]
    numbers = field.numbers(rows.table[field.name])
    groups = [rows.labels == segment, np.ones(len(numbers), bool)]
    if neighbour is not None:
        groups.append(rows.labels == neighbour)
    level = trait.level
    if level is None:
        known = ~np.isnan(numbers) & (rows.weights > 0)
        parts = [(numbers[known & group], rows.weights[known & group]) for group in groups]
        words = _usual_value(field, parts, neighbour, label)
        if words:
            return words
        level = _most_added_rank(parts[0], parts[-1])
    holds = np.isnan(numbers) if level == MISSING_LEVEL else numbers == level
    shares = [float(np.average(holds[group], weights=rows.weights[group])) for group in groups]
    return _level(field, level, shares, neighbour, label)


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


def weighted_median(values: np.ndarray, weights: np.ndarray) -> float:
    """
    >>> weighted_median(np.array([1, 2, 10]), np.array([1, 1, 2]))
    6.0
    """
    lower = np.quantile(values, 0.5, weights=weights, method="inverted_cdf")
    upper = -np.quantile(-values, 0.5, weights=weights, method="inverted_cdf")
    return float((lower + upper) / 2)


def _name(field: Field) -> str:
    return field.name if isinstance(field.name, str) else f"column {field.name}"


def _beside(figures: list[str], neighbour: int | None) -> str:
    of_neighbour = f"; segment {neighbour}: {figures[2]}" if neighbour is not None else ""
    return f"(all rows: {figures[1]}{of_neighbour})"


def _level(field: Field, code: int, shares: list[float], neighbour: int | None, label: str) -> Words:
    share, overall, *_ = shares
    level = MISSING if code == MISSING_LEVEL else field.levels[code]
    word = "missing" if code == MISSING_LEVEL else level
    shown = [show_share(each) for each in shares]
    exact = f"{label}: {shown[0]} {word}"
    if share >= NEARLY_ALL:
        short = f"{label}: {word}"
    elif share > 0.5:
        short = f"{label}: mostly {word}"
    else:
        short = exact
    text = f"{_name(field)} is {word} for {shown[0]} {_beside(shown, neighbour)}"
    return Words(level, share, overall, text, short, exact)


Part = tuple[np.ndarray, np.ndarray]  # some rows' values, and their weights


def _usual_value(field: Field, parts: list[Part], neighbour: int | None, label: str) -> Words | None:
    """None for a scale on which the medians are one answer, since answers have no mean."""
    name = _name(field)
    everyone, weights = parts[1]
    medians = [weighted_median(*part) if len(part[0]) else np.nan for part in parts]
    if field.has_levels:
        answers = ["missing" if np.isnan(median) else field.levels[int(median)] for median in medians]
        if answers[0] == answers[-1]:
            return None
        text = f"{name} is typically {answers[0]} {_beside(answers, neighbour)}"
        phrase = f"{label}: typically {answers[0]}"
        return Words(None, answers[0], answers[1], text, phrase, phrase)

    if medians[0] != medians[-1]:
        statistic = "median"
        figures = medians
        rank = np.average((everyone < medians[0]) + (everyone == medians[0]) / 2, weights=weights)
        step = 2 if medians[0] == medians[1] else int(np.searchsorted(RANK_STEPS, rank))
    else:  # as in a column that is mostly zeros
        statistic = "mean"
        figures = [float(np.average(values, weights=own)) if len(values) else np.nan for values, own in parts]
        deviation = np.sqrt(np.average((everyone - figures[1]) ** 2, weights=weights)) or 1
        step = int(np.searchsorted(MEAN_STEPS, (figures[0] - figures[1]) / deviation))
    size = (TIMES if field.column.clock == "date" else SIZES)[step]
    shown = [field.show(figure, beside=figures) for figure in figures]
    value, overall = shown[:2] if field.column.clock else figures[:2]
    text = f"{_sized(size, name)}: {statistic} {shown[0]} {_beside(shown, neighbour)}"
    return Words(None, value, overall, text, _sized(size, label), f"{label} around {shown[0]}")


def _sized(size: str, name: str) -> str:
    return f"{name} is {size}" if len(name.split()) > SENTENCE_WORDS else f"{size} {name}"


def _most_added_rank(own: Part, other: Part) -> int:
    size = int(max(own[0].max(), other[0].max(initial=0))) + 1
    shares = [
        np.bincount(ranks.astype(int), weights, size) / weights.sum() for ranks, weights in (own, other)
    ]
    return int(np.argmax(shares[0] - shares[1]))
