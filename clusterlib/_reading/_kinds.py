"""Which kind of values a column of text holds. A guess that the values alone do not show gets a note."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from .._notes import Note, Remedy
from ._dates import COMPACT, SERIAL, read_dates
from ._names import names_date, names_phone, names_postcode
from ._numbers import are_numbers
from ._text import Distinct, subset
from ._times import read_durations

TRUE = "true|wahr|vrai|verdadero"
FALSE = "false|falsch|faux|falso"
PROBES = 500  # texts that stand for all the others
DAYS_IN_A_MONTH = 31  # more distinct values than this do not all spell dates by chance

_SPOILT_BY_NUMBERS = r"0\d+(?:[.,]\d+)?|-?\d{16,}"  # a leading zero, or more digits than a float keeps
_CODE_LIST = r"[1-9]\d?(?:,[1-9]\d?)*"  # 1,3: the options that were ticked, or a decimal


class Guess(NamedTuple):
    kind: str
    note: Note | None = None


def guess_kind(name: Hashable, values: Distinct, *, insist: bool, comma_in_doubt: bool) -> Guess:
    """`insist` says that the column was declared a number or a date, which ends every guess from its name."""
    if values.matches(f"(?i:{TRUE}|{FALSE})").all():
        return Guess("boolean")
    if not insist:
        guess = _codes(name, values) or _lists(name, values, comma_in_doubt) or _numbered_days(name, values)
        if guess:
            return guess

    probes = np.argsort(-values.counts, kind="stable")[:: len(values.counts) // PROBES + 1]
    texts = values.texts.take(probes)
    counts = values.counts[probes]
    if _are_most(are_numbers(texts), counts):
        return Guess("number")
    day_first, month_first = read_dates(texts)
    if _are_most(~np.isnat(day_first) | ~np.isnat(month_first), counts):
        return Guess("date")
    if _are_most(~np.isnat(read_durations(texts)), counts):
        return Guess("duration")
    return Guess("number" if insist else "text")


def _are_most(which: np.ndarray, counts: np.ndarray) -> bool:
    return bool(2 * counts[which].sum() > counts.sum())


def _codes(name: Hashable, values: Distinct) -> Guess | None:
    """Digits that stand for something: postcodes, long ids and phone numbers."""
    is_spoilt = values.matches(_SPOILT_BY_NUMBERS)
    if is_spoilt.any() and values.share(values.matches(r"[^:/]*")) > 0.5:
        return Guess("text")
    if values.matches(r"\+\d{8,}").all():
        return Guess("text")
    if (names_postcode(name) or names_phone(name)) and values.matches(r"[-+\d ]{4,}").mean() > 0.5:
        what = "a postcode" if names_postcode(name) else "a phone number"
        text = f"Column {name!r} is named like {what}, so its digits were read as text."
        return Guess("text", Note(text, name, (Remedy("types", {name: "interval"}),)))
    return None


def _lists(name: Hashable, values: Distinct, comma_in_doubt: bool) -> Guess | None:
    """Lists of small numbers. Where each has two at most, they could be decimals too."""
    is_list = values.matches(r"\d+,.*")
    if not is_list.any() or not values.matches(_CODE_LIST).all():
        return None
    if values.matches(r".*,.*,.*").any():
        return Guess("text")
    if not comma_in_doubt:
        return None
    holds = f"Column {name!r} holds {values.examples(is_list, 1)}, which was read as"
    pairs = [text.split(",") for text in subset(values.texts, is_list).to_pylist()]
    if all(int(first) < int(second) for first, second in pairs):
        as_decimals = Remedy("decimal", ",", "If it has a decimal comma")
        return Guess("text", Note(f"{holds} a list of codes.", name, (as_decimals,)))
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
