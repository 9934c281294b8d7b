"""What to do with a column of categories."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from .._notes import Note
from .._table import Column
from .._table.names import names_identifier
from ._answers import order_answers
from ._choice import Choice, left_out, note_on
from ._fields import OTHER, TICK_LEVELS, Field, MultiSelectOption, spellings
from ._scales import standardised
from ._ticks import find_options

KEPT_LEVELS = 30  # rarer ones are pooled
MAX_LISTED = 100  # distinct values; past this the pooled ones may be personal, and are not saved
PROBED_TEXTS = 1_000
FEW_TEXTS = 10  # so few are answers to choose from, however long
SENTENCE_WORDS = 4.5  # on average

_EMAIL = re.compile(r"[^@ ]+@[^@ ]+\.\w+")


def choose_levels(column: Column, values: pd.Series, *, declared: bool, described: bool) -> Choice:
    name = column.name
    rows, texts = spellings(values)
    written = Counter[str]()
    for text, count in zip(texts, np.bincount(rows, minlength=len(texts)).tolist(), strict=True):
        written[text] += count
    n_missing = written.pop("")
    counts, merged = _merge_capitals(written, exact=declared)
    if not counts:
        return left_out(name, "is empty")
    if len(counts) == 1 and not n_missing and not described:
        return left_out(name, "is constant")

    choice = None if declared else _as_survey_answers(column, values, counts) or _as_personal(column, counts)
    choice = choice or _as_category(column, counts, exact=declared)
    if merged and choice.fields:
        example = f", such as {merged[0]}" if len(counts) <= MAX_LISTED else ""
        text = f"has spellings that differ only in capitals, which are read as one{example}."
        choice.notes.insert(0, note_on(name, text, "nominal"))
        choice.why = choice.why or "spellings merged"
    return choice


def _merge_capitals(written: Counter[str], exact: bool) -> tuple[Counter[str], list[str]]:
    """The counts under each level's commonest spelling, commonest first, and the merges in words."""
    counts = Counter[str]()
    usual: dict[str, str] = {}
    merged = []
    for text in sorted(written, key=lambda text: (-written[text], text)):
        level = usual.setdefault(text if exact else text.casefold(), text)
        counts[level] += written[text]
        if level != text:
            merged.append(f"{text!r} as {level!r}")
    return counts, merged


def _as_survey_answers(column: Column, values: pd.Series, counts: Counter[str]) -> Choice | None:
    name = column.name
    if scale := order_answers(counts):
        steps, no_answers = scale
        field = Field(Column(name, "ordinal", levels=tuple(steps)), rare=tuple(no_answers))
        field = standardised(field, field.numbers(field.read(values)), clip=False)
        text = f"holds a scale, which is put in order from {steps[0]!r} to {steps[-1]!r}"
        if no_answers:
            text += f"; {' and '.join(map(repr, no_answers))} counts as missing"
        return Choice([field], "answers put in order", [note_on(name, f"{text}.", "nominal")])

    yes_or_no = Column(name, "symmetric", levels=TICK_LEVELS)
    [commonest, *others] = counts
    if not others and " ".join(str(name).split()).endswith(f": {commonest}"):  # a survey's own tick box
        return Choice([Field(yes_or_no, option=MultiSelectOption(name, commonest, ""))], "ticked or not")
    if options := find_options(name, counts):
        rare = () if options.is_complete else None
        fields = [Field(replace(yes_or_no, name=f"{name}: {t.text}"), rare, option=t) for t in options.ticks]
        text = f"lists several options in a cell, so each of its {len(fields)} options is a yes/no column."
        return Choice(fields, "split into its options", [note_on(name, text, "nominal")])
    return None


def _as_personal(column: Column, counts: Counter[str]) -> Choice | None:
    """Left out, if the values describe single rows and not groups of them."""
    texts = list(counts)[:PROBED_TEXTS]
    sizes = np.sort(list(counts.values()))[::-1]
    n_single = np.count_nonzero(sizes == 1)
    are_sentences = np.mean([len(text.split()) for text in texts]) >= SENTENCE_WORDS
    if np.mean([bool(_EMAIL.fullmatch(text)) for text in texts]) > 0.5:
        why = "holds e-mail addresses"
    elif are_sentences and len(counts) > FEW_TEXTS and n_single > len(counts) / 2:
        why = "looks like free text"
    elif n_single > sizes.sum() / 2:
        why = "looks like an identifier or free text"
    elif len(counts) > KEPT_LEVELS and names_identifier(column.name):
        why = "is named like an identifier"
    elif sizes[:KEPT_LEVELS].sum() < sizes.sum() / 2:
        why = f"has too many categories ({len(counts):,}) to form groups"
    else:
        return None
    return left_out(column.name, why, "nominal")


def _as_category(column: Column, counts: Counter[str], exact: bool) -> Choice:
    name = column.name
    ranked = [level for level, _ in counts.most_common() if level != OTHER]
    kept = ranked
    notes: list[Note] = []
    if len(ranked) > KEPT_LEVELS:
        kept = [level for level in ranked[:KEPT_LEVELS] if counts[level] > 1]
        text = (
            f"has {len(ranked):,} categories; all but the commonest {len(kept)} are pooled as {OTHER!r}. "
            "To choose the groups yourself, recode the column."
        )
        notes.append(note_on(name, text))
    if not kept:
        return left_out(name, "has no value that repeats")
    pooled = tuple(sorted(set(counts) - set(kept))) if len(ranked) <= MAX_LISTED else None
    return Choice([Field(Column(name, column.kind, levels=tuple(sorted(kept))), pooled, exact)], notes=notes)
