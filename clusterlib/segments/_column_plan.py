"""What to do with one column of a real export, and the notes that say so."""

import dataclasses
from collections import Counter
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace
from scipy.stats import skew

from .._describe import show_share
from .._notes import Note, Remedy
from .._table import Column, why_identifier
from .._table.disclosure import FEWEST_HOLDERS, fewest_holders, shareable_range
from .._table.identifiers import are_people, is_address
from .._table.names import names_identifier, names_personal, names_postcode, names_row_weight
from .._table.values import infer_kind
from ._answers import find_options, is_stock, order_answers
from ._fields import OTHER, YES_OR_NO, Field, MultiSelectOption, level_text, spellings
from ._missing_codes import possible_codes
from ._scales import standardised, with_ranks, with_transform

KEPT_LEVELS = 30  # rarer ones are pooled
MAX_LISTED = 100  # pooled levels that are saved by name
REPEATED_IDS = 1.5  # rows for each id, on average
HEAVY_SKEW = 0.75
FEWEST_FOR_TWO = 20  # rows; in fewer, a quantity may have only two values by chance

_YES_OR_NO_WORDS = {"0", "1", "false", "true", "no", "yes"}  # they give nothing away, however rare


@dataclasses.dataclass
class ColumnPlan:
    """A column's field: none if it is left out, and several if it is split. Why, in a phrase; and notes."""

    fields: list[Field]
    why: str = ""
    notes: list[Note] = dataclasses.field(default_factory=list)


def plan_column(column: Column, values: pd.Series, *, declared: bool, described: bool) -> ColumnPlan:
    """How to read a column. A declared type switches off every guess about it."""
    if values.isna().all():
        return _left_out(column.name, "is empty")
    if column.is_numeric:
        return _plan_numbers(column, values, declared=declared, described=described)
    if declared and column.kind != "nominal":
        column.learn(values)  # refuses a binary that is not one
    return _plan_levels(column, values, declared=declared, described=described)


def _note(name: Hashable, text: str, overruling_type: Any = None) -> Note:
    remedies = () if overruling_type is None else (Remedy("types", {name: overruling_type}),)
    return Note(f"Column {name!r} {text}", name, remedies)


def _left_out(name: Hashable, why: str, overruling_type: Any = None) -> ColumnPlan:
    return ColumnPlan([], why, [_note(name, f"{why}, so it is left out.", overruling_type)])


def _as_identifier(column: Column, values: pd.Series) -> ColumnPlan | None:
    name = column.name
    why = why_identifier(name, values)
    if not why:
        return None
    plan = _left_out(name, why, column.kind if column.is_numeric else "nominal")
    rows_each = values.count() / values.dropna().astype(str).nunique()
    if rows_each >= REPEATED_IDS and (names_personal(name) or names_identifier(name)):
        text = (
            f"repeats, with {rows_each:.3g} rows for each value. Rows are segmented, so one value may be in "
            "several segments; to segment the values themselves, first sum the table up to a row for each."
        )
        plan.notes.append(_note(name, text))
    return plan


# Numbers


def _plan_numbers(column: Column, values: pd.Series, *, declared: bool, described: bool) -> ColumnPlan:
    name = column.name
    learnt, numbers = column.learn(values)
    if column.kind == "ratio":
        numbers = Column(name, "interval", clock=learnt.clock).numbers(values)
    known = np.sort(numbers[~np.isnan(numbers)])
    if known[0] == known[-1] and not described:
        return _left_out(name, "is constant")
    if len(known) < fewest_holders(len(values)):
        return _left_out(name, "is nearly empty")

    if column.kind == "ordinal":
        plan = None if declared else _as_identifier(column, values)
        return plan or _plan_ordinal(learnt, values, is_listed=bool(column.levels), described=described)

    field = Field(name, column.kind, learnt.clock, match_case=True)
    if column.kind == "ratio":
        floor = shareable_range(known[known > 0])[0] / 2 if known[-1] > 0 else 1.0
        field = replace(field, transform="log", floor=floor)
    is_guessed = not (declared or described or learnt.clock)
    is_flag = (described or not declared) and not learnt.clock and np.isin(known, (0, 1)).all()
    if is_flag or (is_guessed and _has_two_values(known)):
        return _plan_levels(Column(name, "nominal"), values, declared=False, described=described)
    if not (declared or learnt.clock) and (plan := _as_code(column, values, known)):
        return plan
    return _as_amount(field, known) if is_guessed else ColumnPlan([standardised(field, known, clip=False)])


def _has_two_values(known: np.ndarray) -> bool:
    """As a yes/no has, whether it was coded 1 and 2, or standardised."""
    counts = np.unique(known, return_counts=True)[1]
    return len(counts) == 2 and len(known) >= FEWEST_FOR_TWO and counts.min() >= FEWEST_HOLDERS


def _as_code(column: Column, values: pd.Series, known: np.ndarray) -> ColumnPlan | None:
    """Whole numbers that stand for something, and are no quantity."""
    name = column.name
    if (known != known.round()).any():
        return None
    if not names_postcode(name) and (plan := _as_identifier(column, values)):
        return plan
    if not names_postcode(name) and not names_identifier(name):
        return None
    plan = _plan_levels(Column(name, "nominal"), values, declared=False, described=False)
    kind = "a postcode" if names_postcode(name) else "a code"
    plan.notes.insert(0, _note(name, f"is named like {kind}, so it is not a quantity.", "interval"))
    return plan


def _as_amount(field: Field, known: np.ndarray) -> ColumnPlan:
    name = field.name
    field = standardised(with_transform(field, known), known, clip=True)
    plan = ColumnPlan([field])
    if field.transform:
        is_heavy = abs(skew(known)) > HEAVY_SKEW
        plan.why = "heavy-tailed" if is_heavy else "spreads wider where it is higher"
        reason = "is heavy-tailed" if is_heavy else plan.why
        text = f"{reason}, so it is compared by its {field.transform} and shown in its own units."
        plan.notes.append(_note(name, text, "interval"))

    scaled = field.transformed(known)
    n_extreme = np.count_nonzero(scaled != scaled.clip(*field.limits))
    if n_extreme:
        text = f"has extreme values in {n_extreme:,} of its rows, which count as merely high or low."
        plan.notes.append(_note(name, text, "interval"))

    for value, share in possible_codes(known):
        plan.why = plan.why or "one value may be a code"
        text = f"is {level_text(value)} in {show_share(share)} of its rows, and taken as such."
        code = int(value) if value.is_integer() else value
        remedy = Remedy("missing", {name: [code]}, "If that is a code for 'never' or 'unknown'")
        plan.notes.append(Note(f"Column {name!r} {text}", name, (remedy,)))

    if names_row_weight(name) and known[0] >= 0:
        text = f"Column {name!r} is named like a row's weight, but is used like any other column."
        plan.notes.append(Note(text, name, (Remedy("sample_weight", name, "To weight the rows by it"),)))
    return plan


# Ordinals


def _plan_ordinal(column: Column, values: pd.Series, *, is_listed: bool, described: bool) -> ColumnPlan:
    """Steps that the user listed are the user's own. Any others were read from the table."""
    name = column.name
    field = Field(name, "ordinal", levels=tuple(map(level_text, column.levels)), match_case=True)
    rare = set() if is_listed else _rare_steps(field, values)
    steps = pd.Series(column.levels)
    if rare and infer_kind(steps) == "interval" and steps.is_monotonic_increasing:
        plain, numbers = Column(name, "interval").learn(values)
        return ColumnPlan([with_ranks(Field(name, "ordinal", plain.clock), numbers)])
    plan = _without_steps(field, rare, values, described)
    return plan or _plan_levels(Column(name, "nominal"), values, declared=True, described=described)


def _as_scale(name: Hashable, values: pd.Series, counts: Counter[str], described: bool) -> ColumnPlan | None:
    if names_identifier(name) or not (scale := order_answers(counts)):
        return None
    steps, no_answers = scale
    # Like "Don't know, ask my son", an answer that is no step may be somebody's own words.
    named = [text for text in no_answers if counts[text] >= fewest_holders(len(values))]
    field = Field(name, "ordinal", levels=tuple(steps), rare=(*named, *[OTHER] * (named != no_answers)))
    rare = {step for step in _rare_steps(field, values) if not is_stock(step)}
    if plan := _without_steps(field, rare, values, described):
        first, *_, last = plan.fields[0].levels
        text = f"holds a scale, which is put in order from {first!r} to {last!r}"
        if named:
            text += f"; {' and '.join(map(repr, named))} counts as missing"
        plan.why = "answers put in order"
        plan.notes.insert(0, _note(name, f"{text}.", "nominal"))
    return plan


def _rare_steps(field: Field, values: pd.Series) -> set[str]:
    counts = field.read(values).value_counts()
    return set(counts.index[(counts > 0) & (counts < fewest_holders(len(values)))])


def _without_steps(field: Field, rare: set[str], values: pd.Series, described: bool) -> ColumnPlan | None:
    """An ordinal on which some steps count as missing. None if it is better off as a category.

    A category pools such rows, so a described column's rates still count them.
    """
    notes = []
    if rare:
        kept = tuple(step for step in field.levels if step not in rare)
        if described or len(kept) < 2:
            return None
        field = replace(field, levels=kept, rare=tuple(sorted({*(field.rare or ()), OTHER})))
        text = f"has too few rows in {len(rare):,} of its steps to save those, so they count as missing."
        notes.append(_note(field.name, f"{text} To keep them, declare it with a list of all its steps."))
    return ColumnPlan([standardised(field, field.numbers(field.read(values)), clip=False)], notes=notes)


# Categories


def _plan_levels(column: Column, values: pd.Series, *, declared: bool, described: bool) -> ColumnPlan:
    name = column.name
    rows, texts = spellings(values)
    written = Counter[str]()
    for text, count in zip(texts, np.bincount(rows, minlength=len(texts)).tolist(), strict=True):
        written[text] += count
    n_missing = written.pop("")
    counts = written if declared else _merge_capitals(written)
    if not counts:
        return _left_out(name, "is empty")
    if len(counts) == 1 and not n_missing and not described:
        return _left_out(name, "is constant")

    plan = None
    if not declared:
        plan = _as_scale(name, values, counts, described) or _as_options(name, counts)
        plan = plan or _as_identifier(column, values)
    plan = plan or _as_category(column, counts, fewest_holders(len(values)), declared=declared)
    if len(counts) < len(written) and plan.fields:
        text = "has spellings that differ only in capitals, which are read as one."
        plan.notes.insert(0, _note(name, text, "nominal"))
        plan.why = plan.why or "spellings merged"
    return plan


def _commonest_first(counts: Counter[str]) -> list[str]:
    return sorted(counts, key=lambda text: (-counts[text], text))


def _merge_capitals(written: Counter[str]) -> Counter[str]:
    """The counts under each level's commonest spelling."""
    counts = Counter[str]()
    usual: dict[str, str] = {}
    for text in _commonest_first(written):
        counts[usual.setdefault(text.casefold(), text)] += written[text]
    return counts


def _as_options(name: Hashable, counts: Counter[str]) -> ColumnPlan | None:
    yes_or_no = Field(name, "symmetric", levels=YES_OR_NO)
    [only, *others] = counts
    if not others and " ".join(str(name).split()).endswith(f": {only}"):  # a survey's own tick box
        return ColumnPlan([replace(yes_or_no, option=MultiSelectOption(name, only, ""))], "ticked or not")
    options, is_complete = find_options(name, counts)
    if not options:
        return None
    if names_personal(name) or are_people(name, [option.text for option in options]):  # a meeting's guests
        return _left_out(name, "looks like people's names", "nominal")
    fields = [
        replace(yes_or_no, name=f"{name}: {option.text}", rare=() if is_complete else None, option=option)
        for option in options
    ]
    text = f"lists several options in a cell, so each of its {len(fields)} options is a yes/no column."
    return ColumnPlan(fields, "split into its options", [_note(name, text, "nominal")])


def _as_category(column: Column, counts: Counter[str], fewest: int, *, declared: bool) -> ColumnPlan:
    """A level that fewer than `fewest` rows hold is pooled, and its text goes no further."""
    name = column.name
    if {level.casefold() for level in counts} <= _YES_OR_NO_WORDS:
        fewest = 1
    common = [level for level in _commonest_first(counts) if counts[level] >= fewest and level != OTHER]
    named = [level for level in common[: KEPT_LEVELS + MAX_LISTED] if declared or not is_address(level)]
    kept = named[:KEPT_LEVELS]
    if not kept:
        return _left_out(name, "has no value that more than a few rows share")
    if not declared and len(counts) > KEPT_LEVELS and 2 * sum(map(counts.__getitem__, kept)) < counts.total():
        return _left_out(name, f"has too many categories ({len(counts):,}) to form groups", "nominal")

    rare = sorted(named[KEPT_LEVELS:]) + [OTHER] * (len(named) < len(counts))
    field = Field(name, column.kind, levels=tuple(sorted(kept)), rare=tuple(rare), match_case=declared)
    plan = ColumnPlan([field])
    if rare:
        text = (
            f"has {len(counts):,} categories; all but the commonest {len(kept)} are pooled as {OTHER!r}. "
            "To choose the groups yourself, recode the column."
        )
        plan.notes.append(_note(name, text))
    return plan
