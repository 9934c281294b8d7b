"""Which kind of values a column of text holds. A guess that the values alone do not show gets a note."""

import numpy as np
import pyarrow.compute as pc

from .._notes import Remedy
from .._table.names import names_code, names_date, names_phone, names_postcode
from ._amounts import units
from ._column import NOUNS, Column
from ._dates import COMPACT, SERIAL, SHORT_DATE, read_dates, read_durations
from ._numbers import are_bounds, are_numbers, without_words
from ._text import matches, subset

TRUE = "true|wahr|vrai|verdadero"
FALSE = "false|falsch|faux|falso"
PROBES = 500  # texts that stand for all the others
STRAY_SHARE = 0.1  # of the cells, that may be words in a column of numbers or dates
RARE_SHARE = 0.05  # of the cells; so few leading zeros are slips among amounts
SHORTEST_CODE = 5  # digits; numbers that all have this many, or more, are codes if one has a leading zero
SHORT_COLUMN = 4  # cells; from this many, one may be a slip
FEW_LEVELS = 10  # with no more numbers than this, a value such as 4+ is one more level
MOST_OPTIONS = 30  # of a question
DAYS_IN_A_MONTH = 31  # more distinct values than this do not all spell dates by chance

_ADDRESS = r"(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}\d{1,3}"  # such as 192.168.100.101
_LIST = r"(?:0|[1-9]\d{0,2})(?:,(?:0|[1-9]\d{0,2}))*"
# A column of these shapes is not text in silence, even if no calendar or clock has its values.
_CLOCK_SHAPE = r"\d\d?:\d\d(?::\d\d|[.,]\d+)?(?i: ?[ap]m)?"
_DATE_SHAPE = r"(?:\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4})(?:[ T]\d\d?:.*)?"


def guess_kind(column: Column, *, insist: bool) -> str:
    """`insist` says that the column was declared a number or a date, which ends every guess from its name."""
    values = column.values
    if not len(values.texts):
        return "text" if len(column.cells.texts) and not insist else "number"
    if not values.matches(r"(?s).*[\d-].*").any():  # an accountant's $ - is a number too
        is_boolean = values.matches(f"(?i:{TRUE}|{FALSE})").all()
        return "boolean" if is_boolean else "number" if insist else "text"
    if not insist and (kind := _codes(column) or _lists(column) or _numbered_days(column)):
        return kind

    probes = np.argsort(-values.counts, kind="stable")[:: len(values.counts) // PROBES + 1]
    texts = values.texts.take(probes)

    def are_most(which: np.ndarray) -> bool:
        return bool(np.average(which, weights=values.counts[probes]) > 0.5)

    is_number = are_numbers(without_words(texts))
    if are_most(is_number) and (is_number & ~are_bounds(texts)).any():
        return "number"
    is_date = ~np.isnat(read_dates(texts)).all(axis=0) | matches(texts, _DATE_SHAPE)
    if matches(texts, SHORT_DATE).any():
        is_date |= ~np.isnat(read_dates(texts, yearfirst=True)[0])
    if are_most(is_date):
        return "date"
    if are_most(~np.isnat(read_durations(texts)) | matches(texts, _CLOCK_SHAPE)):
        return "duration"
    return "number" if insist else "text"


def stay_text_if_doubtful(column: Column) -> None:
    """Take back a guess that, once the column is read, leaves too much of it out."""
    strays = column.strays
    is_number = column.kind == "number"
    earlier, column.notes = column.notes, []
    if is_number and len(found := units(column)) > 1:
        column.note(f"was read as text: it mixes {' and '.join(found)}.")
    elif is_number and strays.all():  # such as 5m and 10m
        pass
    elif not _are_slips(column, strays, STRAY_SHARE):
        text = f"was read as text: some cells cannot be read as {NOUNS[column.kind]}."
        column.note(text, strays, column.as_type("interval", "To count those as missing"))
    elif is_number and (are_labels := _labels_among_numbers(column)).any():
        column.note("was read as text: it holds levels or codes.", are_labels, column.as_type("interval"))
    else:
        column.notes = earlier
        return
    column.rule["kind"] = "text"


def _are_slips(column: Column, which: np.ndarray, share: float) -> bool:
    counts = column.values.counts
    return bool(counts[which].sum() <= (max(share * counts.sum(), 1) if counts.sum() >= SHORT_COLUMN else 0))


def _labels_among_numbers(column: Column) -> np.ndarray:
    """Levels such as 4+ or 5-9, where a few small counts repeat; or codes such as C5363 and 12A."""
    values = column.values
    is_level = values.matches(r".*\d.*", column.strays)
    is_code = values.matches(r"[A-Z]*-?\d+[A-Z]?", is_level)
    if is_code.sum() > 1 or (is_code.any() and names_code(column.name)):
        return is_code
    if values.counts.max() > 1 and values.matches(r"\D*(?:\d|10)?\D*").all():
        is_level |= values.matches(r".*\d.*", are_bounds(values.texts))
    return is_level & (np.count_nonzero(~is_level & ~column.strays) <= FEW_LEVELS)


def _codes(column: Column) -> str | None:
    """Digits that stand for something: postcodes, long ids, phone numbers and network addresses."""
    values = column.values
    if values.matches(r"\+\d{8,}").all() or values.share(values.matches(_ADDRESS)) > 0.9:
        return "text"
    as_numbers = column.as_type("interval")
    would_lose_digits = values.matches(r"-?\d{16,}").any() or _has_leading_zeros(column)
    if would_lose_digits and values.share(are_numbers(values.texts)) > 0.5:
        if 0 < values.share(is_odd := values.matches(r"0\d+|-?\d{16,}")) <= RARE_SHARE:
            column.note("was read as text, to keep every digit of its codes.", is_odd, as_numbers)
    elif names_postcode(column.name) and values.matches(r"[-\d ]{4,}").mean() > 0.5:
        column.note("is named like a postcode, so its digits were read as text.", None, as_numbers)
    elif names_phone(column.name) and values.matches(r"[-+\d ]{7,}").mean() > 0.5:
        column.note("is named like a phone number, so its digits were read as text.", None, as_numbers)
    else:
        return None
    return "text"


def _has_leading_zeros(column: Column) -> bool:
    """As codes have. One padded amount, or a column of amounts padded to the cent, does not count."""
    values = column.values
    is_padded = values.matches(r"0\d+(?:[.,]\d*)?")
    if not is_padded.any() or names_code(column.name):
        return bool(is_padded.any())
    if values.matches(r"-?\d+[.,]\d\d").all():
        return False
    lengths = pc.utf8_length(values.texts).to_numpy()
    if lengths.min() == lengths.max() >= SHORTEST_CODE or lengths[is_padded].max() > SHORTEST_CODE + 1:
        return True
    # Codes are padded to one length, so that none is shorter than those with the zero.
    has_shorter = lengths[~is_padded].min(initial=SHORTEST_CODE) < lengths[is_padded].min() < SHORTEST_CODE
    return not _are_slips(column, is_padded, 0.5 if has_shorter else RARE_SHARE)


def _lists(column: Column) -> str | None:
    """Lists of small numbers, such as the options 1,3 that were ticked. Pairs could be decimals too."""
    values, clues = column.values, column.clues
    has_comma = values.matches(r"\d+,.*")
    if not has_comma.any() or not values.matches(_LIST).all() or values.matches(r"\d+(?:,\d{3})*").all():
        return None
    if values.matches(r".*,.*,.*").any():
        return "text"
    if clues.decimal == "," or (clues.decimal is None and clues.separator == ";"):
        return None

    pairs = [text.split(",") for text in subset(values.texts, has_comma).to_pylist()]
    firsts, seconds = np.array(pairs, int).T
    singles = np.array(subset(values.texts, ~has_comma).to_pylist(), int)
    holds = "holds pairs of numbers, and each was read as"
    # Options are listed in their order, and one that ends a list also starts one or stands alone.
    are_in_order = (firsts < seconds).all()
    if are_in_order and np.isin(seconds, [*firsts, *singles]).any():
        column.note(
            f"{holds} a list of codes.", has_comma, Remedy("decimal", ",", "If it has a decimal comma")
        )
        return "text"
    if (firsts != seconds).all() and (are_in_order or max(*firsts, *seconds) <= MOST_OPTIONS):
        as_codes = column.as_type("nominal", "If it is a list of codes")
        column.note(f"{holds} a number with a decimal comma.", has_comma, as_codes)
    return "number"


def _numbered_days(column: Column) -> str | None:
    """Dates such as 20240131, or a spreadsheet's 45322."""
    values = column.values
    if names_date(column.name) and values.matches(f"{COMPACT}|{SERIAL}").all():
        reason = "is named like a date"
    elif len(values.counts) > DAYS_IN_A_MONTH and values.matches(COMPACT).all():
        reason = "has only numbers that spell a date"
    else:
        return None
    as_numbers = column.as_type("interval", "To keep the numbers")
    column.note(f"{reason}, so its numbers were read as dates.", None, as_numbers)
    return "date"
