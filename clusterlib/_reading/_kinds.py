"""Which kind of values a column of text holds. A guess that the values alone do not show gets a note."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from .._notes import Note, Remedy
from .._table.names import names_code, names_date, names_phone, names_postcode
from ._dates import COMPACT, SERIAL, SHORT_DATE, read_dates, read_durations
from ._numbers import are_bounds, are_numbers, without_words
from ._text import Distinct, matches, subset

TRUE = "true|wahr|vrai|verdadero"
FALSE = "false|falsch|faux|falso"
PROBES = 500  # texts that stand for all the others
RARE_SHARE = 0.05  # of the cells; so few leading zeros are slips among amounts
SHORTEST_CODE = 5  # digits; numbers that all have this many, or more, are codes if one has a leading zero
SHORT_COLUMN = 4  # cells; from this many, one may be a slip
MOST_OPTIONS = 30  # of a question
DAYS_IN_A_MONTH = 31  # more distinct values than this do not all spell dates by chance

_ADDRESS = r"(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}\d{1,3}"  # such as 192.168.100.101
_CODE = r"(?:0|[1-9]\d{0,2})"
_IN_THOUSANDS = r"\d{1,3}(?:,\d{3})*"
# A column of these shapes is not text in silence, even if no calendar or clock has its values.
_CLOCK_SHAPE = r"\d\d?:\d\d(?::\d\d|[.,]\d+)?(?i: ?[ap]m)?"
_DATE_SHAPE = r"(?:\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4})(?:[ T]\d\d?:.*)?"


class Clues(NamedTuple):
    """What is known of a table's conventions, apart from its values."""

    decimal: str | None = None
    dayfirst: bool | None = None
    formats: Mapping[Any, str] = {}
    separator: str | None = None
    is_own_output: bool = False  # so its cells are as the model's own table had them
    has_options: bool = True  # unlike `segment` and `predict`, which are given a DataFrame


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
    is_number = are_numbers(without_words(texts))
    if _are_most(is_number, counts) and (is_number & ~are_bounds(texts)).any():
        return Guess("number")
    is_date = ~np.isnat(read_dates(texts)).all(axis=0) | matches(texts, _DATE_SHAPE)
    if matches(texts, SHORT_DATE).any():
        is_date |= ~np.isnat(read_dates(texts, yearfirst=True)[0])
    if _are_most(is_date, counts):
        return Guess("date")
    if _are_most(~np.isnat(read_durations(texts)) | matches(texts, _CLOCK_SHAPE), counts):
        return Guess("duration")
    return Guess("number" if insist else "text")


def _are_most(which: np.ndarray, counts: np.ndarray) -> bool:
    return bool(2 * counts[which].sum() > counts.sum())


def _codes(name: Hashable, values: Distinct) -> Guess | None:
    """Digits that stand for something: postcodes, long ids, phone numbers and network addresses."""
    if values.matches(r"\+\d{8,}").all() or values.share(values.matches(_ADDRESS)) > 0.9:
        return Guess("text")
    would_lose_digits = values.matches(r"-?\d{16,}").any() or _has_leading_zeros(name, values)
    if would_lose_digits and values.share(are_numbers(values.texts)) > 0.5:
        return Guess("text", _note_if_rare(name, values))
    if names_postcode(name) and values.matches(r"[-\d ]{4,}").mean() > 0.5:
        what = "a postcode"
    elif names_phone(name) and values.matches(r"[-+\d ]{7,}").mean() > 0.5:
        what = "a phone number"
    else:
        return None
    text = f"Column {name!r} is named like {what}, so its digits were read as text."
    return Guess("text", Note(text, name, (Remedy("types", {name: "interval"}),)))


def _has_leading_zeros(name: Hashable, values: Distinct) -> bool:
    """As codes have. One padded amount, or a column of amounts padded to the cent, does not count."""
    is_padded = values.matches(r"0\d+(?:[.,]\d*)?")
    if not is_padded.any() or names_code(name):
        return bool(is_padded.any())
    if values.matches(r"-?\d+[.,]\d\d").all():
        return False
    lengths = pc.utf8_length(values.texts).to_numpy()
    has_one_length = lengths.min() == lengths.max()
    if has_one_length and lengths[0] >= SHORTEST_CODE or lengths[is_padded].max() > SHORTEST_CODE + 1:
        return True
    # Codes are padded to one length, so that none is shorter than those with the zero.
    has_shorter = lengths[~is_padded].min(initial=SHORTEST_CODE) < lengths[is_padded].min() < SHORTEST_CODE
    n_cells = values.counts.sum()
    most_slips = max((0.5 if has_shorter else RARE_SHARE) * n_cells, 1) if n_cells >= SHORT_COLUMN else 0
    return bool(values.counts[is_padded].sum() > most_slips)


def _note_if_rare(name: Hashable, values: Distinct) -> Note | None:
    is_odd = values.matches(r"0\d+|-?\d{16,}")
    if not 0 < values.share(is_odd) <= RARE_SHARE:
        return None
    text = f"Column {name!r} was read as text, to keep every digit of its codes."
    return Note(text, name, (Remedy("types", {name: "interval"}),), values.examples(is_odd, 1))


def _lists(name: Hashable, values: Distinct, clues: Clues) -> Guess | None:
    """Lists of small numbers, such as the options 1,3 that were ticked. Pairs could be decimals too."""
    has_comma = values.matches(r"\d+,.*")
    if not has_comma.any() or not values.matches(f"{_CODE}(?:,{_CODE})*").all():
        return None
    if values.matches(_IN_THOUSANDS).all():
        return None
    if values.matches(r".*,.*,.*").any():
        return Guess("text")
    if clues.decimal == "," or name in clues.formats or (clues.decimal is None and clues.separator == ";"):
        return None

    pairs = [text.split(",") for text in subset(values.texts, has_comma).to_pylist()]
    firsts, seconds = np.array(pairs, int).T
    singles = np.array(subset(values.texts, ~has_comma).to_pylist(), int)
    holds = f"Column {name!r} holds pairs of numbers, and each was read as"
    examples = values.examples(has_comma, 1)
    # Options are listed in their order, and one that ends a list also starts one or stands alone.
    are_in_order = (firsts < seconds).all()
    if are_in_order and np.isin(seconds, [*firsts, *singles]).any():
        as_decimals = Remedy("decimal", ",", "If it has a decimal comma")
        return Guess("text", Note(f"{holds} a list of codes.", name, (as_decimals,), examples))
    is_ticked_twice = (firsts == seconds).any()
    if is_ticked_twice or (not are_in_order and max(*firsts, *seconds) > MOST_OPTIONS):
        return None
    as_codes = Remedy("types", {name: "nominal"}, "If it is a list of codes")
    return Guess("number", Note(f"{holds} a number with a decimal comma.", name, (as_codes,), examples))


def _numbered_days(name: Hashable, values: Distinct) -> Guess | None:
    """Dates such as 20240131, or a spreadsheet's 45322."""
    if names_date(name) and values.matches(f"{COMPACT}|{SERIAL}").all():
        reason = "is named like a date"
    elif len(values.counts) > DAYS_IN_A_MONTH and values.matches(COMPACT).all():
        reason = "has only numbers that spell a date"
    else:
        return None
    text = f"Column {name!r} {reason}, so its numbers were read as dates."
    return Guess("date", Note(text, name, (Remedy("types", {name: "interval"}, "To keep the numbers"),)))
