"""The last step: each segment's name, traits, profile and rules. It needs nothing from the search."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from string import ascii_letters

import numpy as np
import pandas as pd

from .._describe import profile, rules
from .._table.disclosure import fewest_holders
from ._associations import mutual_information
from ._cost_model import CostModel
from ._encode import Labelled
from ._profiles import ColumnProfile, describe_outcomes
from ._sample import draw_sample
from ._traits import Trait, Traits, Words, in_words, short_labels

TRAIT_COLUMNS = ["segment", "column", "level", "value", "overall", "text"]
RULE_COLUMNS = 30  # the most telling ones
NAME_LENGTH = 70  # characters; a second trait is added only within it
FAINT = 0.25  # of the first trait's evidence; a fainter one would lengthen a name and say little

Wording = Callable[[Trait, int], Words]  # a trait of a segment, in words


@dataclass(eq=False)
class Explanation:
    """The attributes of a Segmentation that follow from its labels."""

    names: pd.Series
    traits: pd.DataFrame
    importance: pd.Series
    described: pd.DataFrame
    profile: pd.DataFrame
    rules: pd.DataFrame


def explain(rows: Labelled, cost_model: CostModel) -> Explanation:
    sample = draw_sample(rows.coded, rows.weights, seed=0, strata=rows.labels)
    comparison = Traits(rows.clustered, sample, rows.labels[sample.rows], cost_model.n_segments)
    names, traits = _names_and_traits(rows, comparison, comparison.neighbours(cost_model))
    importance = _importance(comparison)
    # In an order that owes nothing to the table's, so that the rules do not either.
    counted = rows.coded.row_order(rows.weights)
    counted = counted[rows.weights[counted] > 0]
    leading = rows.table.columns.get_indexer(importance.index[importance > 0][:RULE_COLUMNS])
    return Explanation(
        names=names,
        traits=traits,
        importance=importance,
        described=describe_outcomes(rows, comparison.k),
        profile=_profile(rows, counted),
        rules=rules(rows.table.iloc[counted, leading], rows.labels[counted]),
    )


def _names_and_traits(
    rows: Labelled, comparison: Traits, neighbours: list[int]
) -> tuple[pd.Series, pd.DataFrame]:
    fields = rows.clustered
    labels = short_labels(fields)
    profile_of = cache(lambda j: ColumnProfile(fields[j], rows, comparison.k))

    @cache
    def words(trait: Trait, segment: int, neighbour: int | None = None) -> Words:
        return in_words(profile_of(trait.field), trait.level, labels[trait.field], segment, neighbour)

    lines = []
    phrases = []
    for segment, neighbour in enumerate(neighbours):
        chosen, contrast = comparison.choose(segment, neighbour)
        for trait in chosen:
            # Of two segments, the whole table already shows what the other is like.
            shows_neighbour = trait == contrast and comparison.k > 2
            own = words(trait, segment, neighbour if shows_neighbour else None)
            lines.append((segment, fields[trait.field].name, own.level, own.value, own.overall, own.text))
        phrases.append(_name_parts(comparison, segment, chosen, words))
    _tell_apart(phrases, comparison, words)
    names = pd.Series(_distinct([", ".join(parts.values()) for parts in phrases]), name="name")
    traits = pd.DataFrame(lines, columns=TRAIT_COLUMNS, dtype=object).astype({"segment": int, "text": str})
    return names.rename_axis("segment"), traits


def _name_parts(comparison: Traits, segment: int, chosen: list[Trait], words: Wording) -> dict[int, str]:
    """A segment's first trait and, if it is strong and short enough, its second: each by its field."""
    evidence = comparison.against(segment, np.ones(comparison.k, bool))
    naming = [trait for trait in chosen[:2] if evidence.get(trait, 0) >= FAINT * evidence.get(chosen[0], 0)]
    if sum(len(words(trait, segment).short) for trait in naming) > NAME_LENGTH:
        naming = naming[:1]
    return {trait.field: words(trait, segment).short for trait in naming}


def _tell_apart(phrases: list[dict[int, str]], comparison: Traits, words: Wording) -> None:
    """Where one name says nothing that another does not, add to both what tells their segments apart."""
    for pair in combinations(range(comparison.k), 2):
        one, other = (set(phrases[segment].values()) for segment in pair)
        if not (one <= other or other <= one):
            continue
        in_pair = np.isin(range(comparison.k), pair)
        additions = {}
        for segment in pair:
            for best in list(comparison.against(segment, in_pair))[:1]:
                additions[segment, best.field] = words(best, segment)
        are_alike = len({own.short for own in additions.values()}) == 1
        for (segment, field), own in additions.items():
            phrases[segment][field] = own.exact if are_alike else own.short


def _distinct(names: list[str]) -> list[str]:
    """A letter tells apart whatever no figure does."""
    uses = Counter(names)
    return [
        name if name and uses[name] == 1 else ", ".join(filter(None, [name, f"group {letter}"]))
        for name, letter in zip(names, ascii_letters.swapcase(), strict=False)
    ]


def _importance(comparison: Traits) -> pd.Series:
    """Each column's part of the mutual information that the columns have with the segments."""
    fields = comparison.fields
    information = np.zeros(len(fields))
    for j, field in enumerate(fields):
        if not field.is_copy:
            information[j] = mutual_information(
                comparison.bins[j], comparison.labels, comparison.sample.weights
            )
    if not information.any():
        information += 1
    names = pd.Index([field.name for field in fields], name="column", tupleize_cols=False)
    shares = pd.Series(information / information.sum(), names, name="importance")
    # Rounded, so that equal columns go by name on every processor.
    return shares.iloc[np.lexsort([[str(name) for name in names], -shares.round(10)])]


def _profile(rows: Labelled, counted: np.ndarray) -> pd.DataFrame:
    """`profile` of some rows, less the figures that would give a few rows' values away."""
    table = rows.table.iloc[counted]
    labels = rows.labels[counted]
    weights = None if rows.row_weights is None else rows.row_weights[counted]
    # The table does not show which columns were declared ratios, whose centre is the geometric mean.
    ratios = [field.name for field in rows.fields if field.kind == "ratio" and not field.clock]
    types = {name: "ratio" for name in ratios if not (table[name] < 0).any()}
    figures = profile(table, labels, types=types, sample_weight=weights)

    # To a category, missing is a level like any other.
    has_value = pd.DataFrame(table.notna().to_numpy() | [field.is_category for field in rows.fields])
    counts = has_value.groupby(labels).sum().to_numpy()  # (segments, columns), as the figures are ordered
    fewest = fewest_holders(len(table))
    own = ["centre", "spread", "share", "overall_share", "difference"]
    figures.loc[counts.ravel() < fewest, own] = np.nan
    is_nearly_empty = np.tile(counts.sum(axis=0) < fewest, len(counts))
    figures.loc[is_nearly_empty, ["overall_centre", "overall_spread"]] = np.nan
    return figures
