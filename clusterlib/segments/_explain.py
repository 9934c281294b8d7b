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
from ._associations import divergence
from ._cost_model import CostModel
from ._encode import Labelled
from ._profiles import ColumnProfile, describe_outcomes
from ._sample import Sample, draw_sample
from ._traits import Trait, Traits
from ._wording import Words, in_words, short_labels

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
    k = cost_model.n_segments
    # In an order that owes nothing to the table's, so that neither do the ties between columns.
    columns = rows.coded.column_order([str(field.name) for field in rows.clustered])
    fields = [rows.clustered[j] for j in columns]
    coded = rows.coded.columns(columns)
    sample = draw_sample(coded, rows.weights, seed=0, strata=rows.labels)
    comparison = Traits(fields, sample, rows.labels[sample.rows], k)
    labels = short_labels(fields)
    profile_of = cache(lambda j: ColumnProfile(fields[j], rows, k))

    @cache
    def words(trait: Trait, segment: int, neighbour: int | None = None) -> Words:
        return in_words(profile_of(trait.field), trait.level, labels[trait.field], segment, neighbour)

    lines = []
    phrases = []
    neighbours = comparison.neighbours(cost_model.on_columns(np.argsort(columns)))
    for segment, neighbour in enumerate(neighbours):
        chosen, contrast = comparison.choose(segment, neighbour)
        for trait in chosen:
            # Of two segments, the whole table already shows what the other is like.
            shows_neighbour = trait == contrast and k > 2
            own = words(trait, segment, neighbour if shows_neighbour else None)
            lines.append((segment, fields[trait.field].name, own.level, own.value, own.overall, own.text))
        phrases.append(_name_parts(comparison, segment, chosen, words))
    _tell_apart(phrases, comparison, words)
    names = _distinct([", ".join(parts.values()) for parts in phrases])

    importance = _importance(comparison, sample)
    counted = coded.row_order(rows.weights)
    counted = counted[rows.weights[counted] > 0]
    table = rows.table.iloc[counted]
    weights = None if rows.row_weights is None else rows.row_weights[counted]
    leading = table.columns.get_indexer(importance.index[importance > 0][:RULE_COLUMNS])
    return Explanation(
        names=pd.Series(names, name="name").rename_axis("segment"),
        traits=pd.DataFrame(lines, columns=TRAIT_COLUMNS, dtype=object).astype({"segment": int, "text": str}),
        importance=importance,
        described=describe_outcomes(rows, k),
        profile=_profile(table, rows.labels[counted], _types(rows), weights),
        rules=rules(table.iloc[:, leading], rows.labels[counted]),
    )


def _profile(
    table: pd.DataFrame, labels: np.ndarray, types: dict, weights: np.ndarray | None
) -> pd.DataFrame:
    """`profile`, less the figures that would give a few rows' values away."""
    figures = profile(table, labels, types=types, sample_weight=weights)
    # To a nominal column, missing is a level like any other.
    is_counted = table.notna().to_numpy() | (figures["type"].to_numpy()[: table.shape[1]] == "nominal")
    is_hidden = pd.DataFrame(is_counted).groupby(labels).sum().to_numpy().ravel() < fewest_holders(len(table))
    figures.loc[is_hidden, ["centre", "spread", "share", "overall_share", "difference"]] = np.nan
    return figures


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


def _types(rows: Labelled) -> dict:
    """The declared types that reading a table does not keep. A ratio's centre is its geometric mean."""
    fields = [*rows.clustered, *rows.described]
    ratios = [field for field in fields if field.column.kind == "ratio" and not field.column.clock]
    return {field.name: "ratio" for field in ratios if not (rows.table[field.name] < 0).any()}


def _importance(comparison: Traits, sample: Sample) -> pd.Series:
    information = np.array(
        [
            0.0 if field.is_copy else divergence(bins, comparison.labels, comparison.k, sample.weights).sum()
            for field, bins in zip(comparison.fields, comparison.bins, strict=True)
        ]
    )
    if not information.any():
        information += 1
    names = pd.Index([field.name for field in comparison.fields], name="column", tupleize_cols=False)
    shares = pd.Series(information / information.sum(), names, name="importance")
    return shares.sort_values(ascending=False, kind="stable")


def _distinct(names: list[str]) -> list[str]:
    """A letter tells apart whatever no figure does."""
    uses = Counter(names)
    return [
        name if name and uses[name] == 1 else ", ".join(filter(None, [name, f"group {letter}"]))
        for name, letter in zip(names, ascii_letters.swapcase(), strict=False)
    ]
