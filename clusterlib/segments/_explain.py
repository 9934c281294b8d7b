"""What sets each segment apart, in words and in the table's own units."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc, stdtrit, xlogy

from .._describe import profile, rules
from ._dependence import binned, copies, divergence
from ._fields import MISSING, Field, code_all

TRAITS = ["segment", "column", "level", "value", "overall", "text"]
DESCRIBED = ["column", "level", "segment", "value", "low", "high", "overall", "rows"]
_YES = ("yes", "y", "true", "t", "1", "ja", "oui", "si", "sí")
_Z = 1.959964


@dataclass
class Explanation:
    """The attributes of a Segmentation that follow from its labels."""

    names: pd.Series
    traits: pd.DataFrame
    importance: pd.Series
    described: pd.DataFrame
    profile: pd.DataFrame
    rules: pd.DataFrame


def explain(
    clustered: list[Field],
    described: list[Field],
    table: pd.DataFrame,
    labels: np.ndarray,
    *,
    column_weights: np.ndarray,
    row_weights: np.ndarray | None,
) -> Explanation:
    """Step 4. It needs nothing from the search, so merged segments are explained in the same way."""
    names, traits, importance = _traits(clustered, table, labels)
    return Explanation(
        names=names,
        traits=traits,
        importance=importance,
        described=describe_segments(described, table, labels),
        profile=profile(table, labels),
        rules=rules(table[list(importance.index[:30])], labels),
    )


def _traits(
    fields: list[Field], table: pd.DataFrame, labels: np.ndarray
) -> tuple[pd.Series, pd.DataFrame, pd.Series]:
    """Names, traits and importance. A sample picks the columns; all rows give values."""
    sample = np.random.default_rng(0).permutation(len(table))[:5000]
    coded = code_all(fields, table.iloc[sample])
    k, bins = labels.max() + 1, binned(coded)
    told = np.array([divergence(codes, labels[sample], k) for codes in bins])
    told[list(copies(coded))] = 0
    chance = chdtrc(np.array([[max(codes.max(), 1)] for codes in bins]), 2 * len(sample) * told)
    rows, phrases = [], []
    for segment in range(k):
        best = np.argsort(-told[:, segment], kind="stable")
        best = np.r_[best[chance[best, segment] < 0.01][:3]].tolist() or best[:1].tolist()
        traits = [_trait(fields[j], table[fields[j].name], labels, segment) for j in best]
        rows += [(segment, fields[j].name, *trait[:4]) for j, trait in zip(best, traits, strict=True)]
        # A faint trait would lengthen the name and say little.
        telling = told[best, segment] >= told[best[0], segment] / 4
        phrases.append([trait[4:] for trait, keep in zip(traits, telling, strict=True) if keep])
    information = told.sum(axis=1) + 1e-12
    importance = pd.Series(
        information / information.sum(), [field.name for field in fields], name="importance"
    )
    return (
        pd.Series(_names(phrases), name="name").rename_axis("segment"),
        pd.DataFrame(rows, columns=TRAITS, dtype=object).astype({"segment": int, "text": str}),
        importance.rename_axis("column").sort_values(ascending=False, kind="stable"),
    )


def _trait(field: Field, values: pd.Series, labels: np.ndarray, segment: int) -> tuple[Any, ...]:
    """Level, value, overall value and text; then a short phrase, and a more exact one."""
    name = field.name if isinstance(field.name, str) else f"column {field.name}"
    numbers = field.numbers(values)
    missing, inside = np.isnan(numbers), labels == segment
    if field.has_levels or missing[inside].mean() > min(missing.mean() + 0.25, 0.999):
        levels = [*values.cat.categories, MISSING] if field.has_levels else ["(known)", MISSING]
        codes = np.where(missing, len(levels) - 1, numbers if field.has_levels else 0).astype(int)
        shares, overall = (np.bincount(c, minlength=len(levels)) / len(c) for c in (codes[inside], codes))
        best = np.argmax(xlogy(shares, shares) - xlogy(shares, overall) + 1e-9 * shares)
        level, share = levels[best], float(shares[best])
        text = f"{name} is {level} for {share:.0%} (all rows: {overall[best]:.0%})"
        phrase = f"{name}: {'often ' if share < 0.5 else ''}{level}"
        return level, share, float(overall[best]), text, phrase, phrase

    own, known = numbers[inside & ~missing], pd.Series(numbers[~missing])
    word, middle, whole = "median", np.median(own), known.median()
    if middle == whole:  # as in a column that is mostly zeros
        word, middle, whole = "mean", own.mean(), known.mean()
    ranks = known.rank(pct=True).groupby(labels[~missing]).mean()
    between = ranks.min() + 0.1 < ranks[segment] < ranks.max() - 0.1 and abs(ranks[segment] - 0.5) < 0.2
    side = 1 if between else 2 if middle > whole else 0
    size = (("early", "mid-period", "late") if field.type == "date" else ("low", "mid", "high"))[side]
    shown = field.show(middle), field.show(whole)
    both = (float(middle), float(whole)) if field.type == "number" else shown
    text = f"{size} {name}: {word} {shown[0]} (all rows: {shown[1]})"
    return None, *both, text, f"{size} {name}", f"{name} around {shown[0]}"


def _names(phrases: list[list[tuple[str, str]]]) -> list[str]:
    """Two traits each. Names that clash get figures, then a third trait, then a number."""
    forms = [
        [
            [short for short, _ in own[:2]],
            [own[0][1], *(short for short, _ in own[1:2])],
            [exact for _, exact in own],
            [f"{own[0][0]} ({segment})"],
        ]
        for segment, own in enumerate(phrases)
    ]
    names = [form[0] for form in forms]
    for step in (1, 2, 3):
        uses = Counter(map(frozenset, names))
        names = [f[step] if uses[frozenset(name)] > 1 else name for name, f in zip(names, forms, strict=True)]
    return [", ".join(name) for name in names]


def describe_segments(fields: list[Field], table: pd.DataFrame, labels: np.ndarray) -> pd.DataFrame:
    """Rates with Wilson's interval and means with Student's, among the rows that have a value."""
    rows = []
    for field in fields:
        values = table[field.name]
        numbers = field.numbers(values)
        known = ~np.isnan(numbers)
        groups = [numbers[known & (labels == segment)] for segment in range(labels.max() + 1)]
        if not field.has_levels:
            for segment, own in enumerate(groups):
                figures = [*_mean(own), float(numbers[known].mean())]
                shown = [x if field.type == "number" or np.isnan(x) else field.show(x) for x in figures]
                rows.append((field.name, None, segment, *shown, len(own)))
            continue
        levels = list(enumerate(values.cat.categories))
        if len(levels) == 2:
            levels = [pair for pair in levels if pair[1].casefold() in _YES][:1] or levels
        for code, level in levels:
            overall = float(np.mean(numbers[known] == code))
            rows += [
                (
                    field.name,
                    level,
                    segment,
                    *_rate(int((own == code).sum()), len(own)),
                    overall,
                    len(own),
                )
                for segment, own in enumerate(groups)
            ]
    described = pd.DataFrame(rows, columns=DESCRIBED, dtype=object)
    return described.assign(**{name: described[name].infer_objects() for name in DESCRIBED[2:]})


def _rate(count: int, n: int) -> tuple[float, float, float]:
    if not n:
        return np.nan, np.nan, np.nan
    centre = (count + _Z**2 / 2) / (n + _Z**2)
    half = _Z * (count * (n - count) / n + _Z**2 / 4) ** 0.5 / (n + _Z**2)
    return count / n, max(min(centre - half, count / n), 0.0), min(max(centre + half, count / n), 1.0)


def _mean(values: np.ndarray) -> tuple[float, float, float]:
    n = len(values)
    mean = float(values.mean()) if n else np.nan
    half = float(stdtrit(n - 1, 0.975) * values.std(ddof=1) / n**0.5) if n > 1 else np.nan
    return mean, mean - half, mean + half
