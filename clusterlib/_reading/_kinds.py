"""Which kind of values a column of text holds. A guess that the values alone do not show gets a note."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from .._notes import Note, Remedy
from .._table.names import names_date, names_phone, names_postcode
from ._dates import COMPACT, SERIAL, read_dates
from ._numbers import are_numbers
from ._text import Distinct, matches, subset
from ._times import read_durations

TRUE = "true|wahr|vrai|verdadero"
FALSE = "false|falsch|faux|falso"
PROBES = 500  # texts that stand for all the others
RARE_SHARE = 0.05  # of the cells; so few leading zeros may be slips among amounts
MOST_OPTIONS = 30  # of a question
DAYS_IN_A_MONTH = 31  # more distinct values than this do not all spell dates by chance

_SPOILT_BY_NUMBERS = r"0\d+(?:[.,]\d*)?|-?\d{16,}"  # a leading zero, or more digits than a float keeps
_CODE = r"(?:0|[1-9]\d{0,2})"
_IN_THOUSANDS = r"\d{1,3}(?:,\d{3})*"
# A column of these shapes is not text in silence, even if no calendar or clock has its values.
_CLOCK_SHAPE = r"\d\d?:\d\d(?::\d\d)?(?i: ?[ap]m)?"
_DATE_SHAPE = r"(?:\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4})(?:[ T]\d\d?:.*)?"


class Clues(NamedTuple):
    """What is known of a table's conventions, apart from its values."""

    decimal: str | None = None
    dayfirst: bool | None = None
    separator: str | None = None
    is_own_output: bool = False  # so its cells are as the model's own table had them


class Guess(NamedTuple):
    kind: str
    note: Note | None = None


def guess_kind(name: Hashable, values: Distinct, clues: Clues, *, insist: bool) -> Guess:
    """`insist` says that the column was declared a number or a date, which ends every guess from its name."""
    if values.matches(f"(?i:{TRUE}|{FALSE})").all():
        return Guess("boolean")
    if not insist:
        guess = _codes(name, values) or _lists(name, values, clues) or _numbered_days(name, values)
        if guess:
            return guess

    probes = np.argsort(-values.counts, kind="stable")[:: len(values.counts) // PROBES + 1]
    texts = values.texts.take(probes)
    counts = values.counts[probes]
    if _are_most(are_numbers(texts), counts):
        return Guess("number")
    day_first, month_first = read_dates(texts)
    if _are_most(~np.isnat(day_first) | ~np.isnat(month_first) | matches(texts, _DATE_SHAPE), counts):
        return Guess("date")
    if _are_most(~np.isnat(read_durations(texts)) | matches(texts, _CLOCK_SHAPE), counts):
        return Guess("duration")
    return Guess("number" if insist else "text")


def _are_most(which: np.ndarray, counts: np.ndarray) -> bool:
    return bool(2 * counts[which].sum() > counts.sum())


def _codes(name: Hashable, values: Distinct) -> Guess | None:
    """Digits that stand for something: postcodes, long ids and phone numbers."""
    is_spoilt = values.matches(_SPOILT_BY_NUMBERS)
    as_numbers = (Remedy("types", {name: "interval"}),)
    if is_spoilt.any() and values.share(are_numbers(values.texts)) > 0.5:
        has_one_length = len(pc.unique(pc.utf8_length(values.texts))) == 1
        if has_one_length or values.share(is_spoilt) > RARE_SHARE:
            return Guess("text")
        text = f"Column {name!r} was read as text, to keep every digit of {values.examples(is_spoilt, 1)}."
        return Guess("text", Note(text, name, as_numbers))
    if values.matches(r"\+\d{8,}").all():
        return Guess("text")
    if names_postcode(name) and values.matches(r"[-\d ]{4,}").mean() > 0.5:
        what = "a postcode"
    elif names_phone(name) and values.matches(r"[-+\d ]{7,}").mean() > 0.5:
        what = "a phone number"
    else:
        return None
    text = f"Column {name!r} is named like {what}, so its digits were read as text."
    return Guess("text", Note(text, name, as_numbers))


def _lists(name: Hashable, values: Distinct, clues: Clues) -> Guess | None:
    """Lists of small numbers, such as the options 1,3 that were ticked. Pairs could be decimals too."""
    has_comma = values.matches(r"\d+,.*")
    if not has_comma.any() or not values.matches(f"{_CODE}(?:,{_CODE})*").all():
        return None
    if values.matches(_IN_THOUSANDS).all():
        return None
    if values.matches(r".*,.*,.*").any():
        return Guess("text")
    if clues.decimal == "," or (clues.decimal is None and clues.separator == ";"):
        return None

    pairs = [text.split(",") for text in subset(values.texts, has_comma).to_pylist()]
    firsts, seconds = np.array(pairs, int).T
    singles = np.array(subset(values.texts, ~has_comma).to_pylist(), int)
    holds = f"Column {name!r} holds {values.examples(has_comma, 1)}, which was read as"
    # Options are listed in their order, and one that ends a list also starts one or stands alone.
    are_in_order = (firsts < seconds).all()
    if are_in_order and np.isin(seconds, [*firsts, *singles]).any():
        as_decimals = Remedy("decimal", ",", "If it has a decimal comma")
        return Guess("text", Note(f"{holds} a list of codes.", name, (as_decimals,)))
    is_ticked_twice = (firsts == seconds).any()
    if is_ticked_twice or (not are_in_order and max(*firsts, *seconds) > MOST_OPTIONS):
        return None
    as_codes = Remedy("types", {name: "nominal"}, "If it is a list of codes")
    return Guess("number", Note(f"{holds} a number with a decimal comma.", name, (as_codes,)))


def _numbered_days(name: Hashable, values: Distinct) -> Guess | None:
    """Dates such as 20240131, or a spreadsheet's 45322."""
    if names_date(name) and values.matches(f"{COMPACT}|{SERIAL}").all():
        reason = "is named like a date"
    elif len(values.counts) > DAYS_IN_A_MONTH and values.matches(COMPACT).all():
        reason = "has only numbers that spell a date"
    else:
        return None
    [first_date], _ = read_dates(values.texts[:1])
    text = (
        f"Column {name!r} {reason}, so its numbers were read as dates: "
        f"{values.texts[0].as_py()} is {first_date.astype('datetime64[D]')}."
    )
    return Guess("date", Note(text, name, (Remedy("types", {name: "interval"}, "To keep the numbers"),)))
