"""What to do with each column of a real export, and the note that says so."""

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .._table import Column
from ._fields import OTHER, Field, as_text, spellings, transformed
from ._scales import standardised, with_transform

MAX_LEVELS = 30  # rarer ones are pooled
MAX_LISTED = 100  # distinct values; past this the pooled ones may be personal, and are not kept
_ID = re.compile(r"(^| )(id|uuid|guid|key|phone|telephone)$|^(id|index|unnamed \d+)( |$)")
_OWNED_ID = re.compile(
    r"^(customer|cust|client|account|user|member|order|invoice|row) ?(id|no|nr|num|number)$"
)
_POSTCODE = re.compile(r"(^| )(zip|zipcode|postcode|postal|post code|plz)( |$)")
_EMAIL = re.compile(r"[^@ ]+@[^@ ]+\.\w+")
_CODE = re.compile(r"-1|-?9{2,}")


@dataclass
class Choice:
    """A column's field, or None if it is left out; why, in a phrase; and the notes."""

    field: Field | None
    why: str = ""
    notes: tuple[str, ...] = ()


def choose(column: Column, values: pd.Series, *, declared: bool, described: bool) -> Choice:
    """How to read a column. A declared type switches off every guess about it."""
    name = column.name
    if column.kind == "ordinal":
        column, ranks = column.learn(values)
        field = Field(name, "ordinal", tuple(map(as_text, column.levels)), exact=True)
        return _unusable(name, ranks, described) or Choice(standardised(field, ranks, clip=False))
    if not column.is_numeric:
        if column.kind != "nominal":
            column.learn(values)  # refuses a binary that is not one
        return _category(name, values, declared=declared, described=described)

    learnt, numbers = replace(column, kind="interval").learn(values)
    if unusable := _unusable(name, numbers, described):
        return unusable
    field, known = Field(name, learnt.clock or "number"), numbers[~np.isnan(numbers)]
    if field.type == "number" and (described or not declared) and np.isin(known, (0, 1)).all():
        return _category(name, values, declared=False, described=described)
    if column.kind == "ratio":
        field = replace(field, transform="log", unit=column.learn(values)[0].floor)
    if declared or described or field.type != "number":
        return Choice(standardised(field, numbers, clip=False))
    if (known == known.round()).all():
        if _POSTCODE.search(_words(name)):
            choice = _category(name, values, declared=False, described=False)
            note = f"Column {name!r} is named like a postcode, so it is not a quantity. "
            return replace(choice, notes=(note + _overrule(name, "interval"), *choice.notes))
        if _is_id(name, known):
            return _left_out(name, "looks like an identifier", "interval")
    return _number(field, numbers, known)


def _number(field: Field, numbers: np.ndarray, known: np.ndarray) -> Choice:
    name, notes, why = field.name, [], ""
    field = standardised(with_transform(field, known), numbers, clip=True)
    if field.transform:
        why = "heavy-tailed"
        notes.append(
            f"Column {name!r} is heavy-tailed, so it is compared by its {field.transform} and shown in "
            f"its own units. {_overrule(name, 'interval')}"
        )
    scaled = transformed(known, field.transform, field.unit)
    if extreme := np.count_nonzero(scaled != scaled.clip(*field.limits)):
        notes.append(
            f"Column {name!r} has extreme values in {extreme:,} of its rows, which count as merely high or "
            f"low. {_overrule(name, 'interval')}"
        )
    distinct, counts = np.unique(known, return_counts=True)
    for end, beside in ((0, 1), (-1, -2)) if len(distinct) > 5 else ():
        value, share = as_text(distinct[end]), counts[end] / len(known)
        if share > 0.5 or (_CODE.fullmatch(value) and share > 0.01 and counts[end] > 5 * counts[beside]):
            why = why or "one value may be a code"
            notes.append(
                f"Column {name!r} is {value} in {share:.0%} of its rows, which may be a code "
                f"for 'never' or 'unknown'; it is taken as a number. {_overrule(name, 'ignore')}"
            )
    return Choice(field, why, tuple(notes))


def _category(name: Hashable, values: pd.Series, *, declared: bool, described: bool) -> Choice:
    positions, texts = spellings(values)
    counts, written = np.bincount(positions % len(texts), minlength=len(texts)), Counter[str]()
    for text, count in zip(texts, counts.tolist(), strict=True):
        written[text] += count
    missing = written.pop("", 0)
    totals, usual, merged = Counter[str](), dict[str, str](), []
    for text, count in sorted(written.items(), key=lambda item: (-item[1], item[0])):
        level = usual.setdefault(text if declared else text.casefold(), text)
        totals[level] += count
        if level != text:
            merged.append(f"{text!r} as {level!r}")
    if not totals or (len(totals) == 1 and not missing and not described):
        return _left_out(name, "is constant" if totals else "is empty")
    if not declared and (why := _personal(name, totals)):
        return _left_out(name, why, "nominal")

    ranked, notes = [level for level, _ in totals.most_common() if level != OTHER], []
    kept = (
        ranked if len(ranked) <= MAX_LEVELS else [level for level in ranked[:MAX_LEVELS] if totals[level] > 1]
    )
    if not kept:
        return _left_out(name, "has no value that repeats")
    rare = (*ranked[len(kept) :], *([OTHER] if OTHER in totals else []))
    if merged:
        example = f", such as {merged[0]}" if len(ranked) <= MAX_LISTED else ""
        notes.append(
            f"In column {name!r}, spellings that differ only in capitals are read as one{example}. "
            + _overrule(name, "nominal")
        )
    if len(kept) < len(ranked):
        notes.append(
            f"Column {name!r} has {len(ranked):,} categories; all but the commonest {len(kept)} are pooled "
            f"as {OTHER!r}. To choose the groups yourself, recode the column."
        )
    field = Field(
        name, "category", tuple(sorted(kept)), rare if len(ranked) <= MAX_LISTED else None, declared
    )
    return Choice(field, "spellings merged" if merged else "", tuple(notes))


def _personal(name: Hashable, totals: Counter[str]) -> str:
    """Why these values describe single rows and not groups of them, or ""."""
    some, counts = list(totals)[:1000], np.array(sorted(totals.values(), reverse=True))
    if np.mean([bool(_EMAIL.fullmatch(text)) for text in some]) > 0.5:
        return "holds e-mail addresses"
    if len(totals) > 10 and np.mean([text.count(" ") for text in some]) >= 3.5:
        return "looks like free text"
    if np.count_nonzero(counts == 1) > counts.sum() / 2 or (len(totals) > MAX_LEVELS and _named_id(name)):
        return "looks like an identifier or free text"
    if counts[:MAX_LEVELS].sum() < counts.sum() / 2:
        return f"has too many categories ({len(totals):,}) to form groups"
    return ""


def _is_id(name: Hashable, known: np.ndarray) -> bool:
    distinct = len(np.unique(known))
    if _named_id(name):
        return distinct > min(MAX_LEVELS, len(known) / 2)
    # Measurements this dense would repeat.
    counted = np.ptp(known) < (1.1 if len(known) < 100 else 5) * len(known)
    long = known.min() >= 1e8 and len(as_text(known.min())) == len(as_text(known.max()))
    return bool(distinct == len(known) >= 10 and (counted or long))


def _words(name: Hashable) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)))).lower()


def _named_id(name: Hashable) -> bool:
    return bool(_ID.search(_words(name)) or _OWNED_ID.search(_words(name)))


def _unusable(name: Hashable, numbers: np.ndarray, described: bool) -> Choice | None:
    if np.isnan(numbers).all():
        return _left_out(name, "is empty")
    return (
        _left_out(name, "is constant") if np.nanmin(numbers) == np.nanmax(numbers) and not described else None
    )


def _left_out(name: Hashable, why: str, kind: str = "") -> Choice:
    way_out = f" {_overrule(name, kind)}" if kind else ""
    return Choice(None, why, (f"Column {name!r} {why}, so it is left out.{way_out}",))


def _overrule(name: Hashable, kind: str) -> str:
    return f"To overrule, pass types={{{name!r}: {kind!r}}}."
