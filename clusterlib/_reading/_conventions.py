"""Cells that read two ways, such as 1,234, 01/02/03 and 59:59. Each function here asks the cell's own column
how it is written, and answers None if the column does not tell.
"""

import datetime as dt
import re
from collections.abc import Hashable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ._dates import LAST_YEAR, SHORT_DATE, SHORT_TIME, read_dates, read_durations
from ._numbers import multipliers, read_numbers, symbols, without_words
from ._text import Distinct, matches, subset

# The words of the option `formats`, and what each puts in a column's rule.
FORMATS: dict[str, dict[str, Any]] = {
    "dmy": {"dayfirst": True, "yearfirst": False},
    "mdy": {"dayfirst": False, "yearfirst": False},
    "ymd": {"yearfirst": True},
    "mm:ss": {"minutesfirst": True},
    "hh:mm": {"minutesfirst": False},
    "1,234.5": {"decimal": "."},
    "1.234,5": {"decimal": ","},
    "1.2M": {"multipliers": True},
}
CLEARLY = 3  # one gap between years must be so many times as wide as another to settle a century
YEARS_BACK = 20  # a column's century may end so long ago,
YEARS_AHEAD = 40  # or so far ahead
SHORTEST_MONTH = 28
LONGEST_IN_MINUTES = 6  # hours; a column of longer times is not written as 59:59
WIDEST_STEP = 1000  # a value with a letter, such as 1.2M, is at most so many times the largest plain one


def parse_format(name: Hashable, text: Any) -> dict[str, Any]:
    """The entries of a rule that one column's format sets.

    >>> parse_format("born", "ymd 1930-2029")
    {'yearfirst': True, 'last_year': 2029}
    """
    entries: dict[str, Any] = {}
    for word in str(text).split():
        century = re.fullmatch(r"([12]\d{3})-([12]\d{3})", word)
        if century and int(century[2]) - int(century[1]) == 99:
            entries["last_year"] = int(century[2])
        elif word in FORMATS:
            entries |= FORMATS[word]
        else:
            known = ", ".join(map(repr, FORMATS))
            raise ValueError(f"the format {word!r} of {name!r} is unknown; use {known} or '1930-2029'")
    return entries


def decimal_mark(
    values: Distinct, ambiguous: pa.Array, separator: str | None, others: set[str]
) -> str | None:
    """For a column in which no value needs either mark. `others` are the marks that other columns need.

    Those can raise a doubt, or confirm the mark that goes with the file's separator, but lend no other.
    """
    usual = "," if separator == ";" else "."
    marks = [mark for mark in ".," if matches(ambiguous, f".*[{mark}].*").any()]
    if len(marks) != 1:
        return usual if not marks and others == {usual} else None
    [mark] = marks
    if_thousands = "," if mark == "." else "."

    # Whoever writes 950 without decimals does not write 1.2 as 1.200.
    is_whole = values.matches(r"\D*[1-9]\d*\D*") & (multipliers(values.texts) == 1)
    has_hundreds = (is_whole & values.matches(r"\D*\d{3}\D*")).any()
    ends_in_zero = matches(ambiguous, r".*0\D*").any()
    suits_separator = if_thousands == usual and separator in (",", ";")
    if has_hundreds and (ends_in_zero or suits_separator) and others <= {if_thousands}:
        return if_thousands
    if others == {if_thousands} == {usual}:
        return if_thousands
    if is_whole.any():
        return None
    if others == {mark} and mark in (".", usual):
        return mark
    is_money = bool(set(symbols(values.texts)) - {"%"})
    return "." if mark == usual == "." and not others and not is_money else None


def has_multipliers(values: Distinct) -> bool | None:
    """Whether the letter of 1.2M is a factor. It is none in the house number 12B, or in 1500m."""
    factors = multipliers(values.texts)
    numbers = np.fmax(*abs(read_numbers(without_words(values.texts))))
    is_plain = (factors == 1) & ~np.isnan(numbers)
    is_lettered = (factors > 1) & ~np.isnan(numbers)
    lettered = subset(values.texts, is_lettered)
    if not len(lettered) or symbols(without_words(lettered)) or matches(lettered, r".*\pL\pL\.?").any():
        return True
    if (values.matches(r"[\d.,]+ ?\pL+") & (factors == 1)).sum() >= len(lettered):
        return False
    if not is_plain.any():
        return bool(matches(lettered, r".*[kK].*|.*\d[.,]\d.*M.*").any())
    smallest = (numbers * factors)[is_lettered].min()
    return True if smallest <= WIDEST_STEP * numbers[is_plain].max() else None


def is_year_first(values: Distinct, saved: bool | None) -> bool | None:
    """Whether 23-01-15 is in 2023. Where every date fits both ways, the years are the narrower range."""
    texts = subset(values.texts, values.matches(SHORT_DATE))
    n_year_first = np.count_nonzero(~np.isnat(read_dates(texts, yearfirst=True)[0]))
    n_year_last = max(np.count_nonzero(~np.isnat(dates)) for dates in read_dates(texts))
    if min(n_year_first, n_year_last) < 0.9 * max(n_year_first, n_year_last) or not n_year_first:
        return bool(n_year_first > n_year_last)
    if saved is not None:
        return saved
    if n_year_first < 0.99 * n_year_last:
        return False
    parts = pc.extract_regex(texts, r"^(?P<first>\d+)\D\d+\D(?P<last>\d+)")
    first, last = (np.unique(parts.field(name).cast(pa.int64())) for name in ("first", "last"))
    are_month_starts = first.tolist() == [1]
    are_month_ends = first.min() >= SHORTEST_MONTH and first.max() <= 31
    if are_month_starts or are_month_ends or _span(first) >= 0.8 * _span(last):
        return False
    return True if len(last) >= SHORTEST_MONTH and last.max() <= 31 else None


def _span(years: np.ndarray) -> int:
    """The length of the shortest period that holds these sorted two-digit years."""
    return int(100 - np.diff(years, append=years[0] + 100).max())


def this_year() -> int:
    return dt.date.today().year


def last_year(years: np.ndarray, *, are_births: bool) -> int | None:
    """The end of the century in which these two-digit years lie.

    It is 2039, unless that puts a date in the future. Then the century ends in the widest gap between them.
    """
    now = this_year()
    if not np.isin(years, np.arange(now + 1, LAST_YEAR + 1) % 100).any():
        return now if are_births else LAST_YEAR

    def gap(end: int) -> int:
        return int(((end - years) % 100).min() + ((years - end - 1) % 100).min() + 1)

    past = max(range(now, now - YEARS_BACK, -1), key=gap)
    past = past if gap(past) >= CLEARLY * gap(now) else now
    ahead = max(range(LAST_YEAR, now + YEARS_AHEAD), key=gap)
    if are_births or gap(past) >= CLEARLY * gap(ahead):
        return past
    if gap(ahead) >= CLEARLY * gap(past) or years.max() <= LAST_YEAR % 100:
        return ahead
    return None


def is_minutes_first(values: Distinct) -> bool | None:
    """Whether 12:45 is minutes and seconds, as it is beside 59:59 and 1:02:10."""
    is_short = values.matches(SHORT_TIME)
    hours = read_durations(values.texts) / np.timedelta64(1, "h")
    is_past_a_day = is_short & (hours > 24)
    in_full = hours[values.matches(r"-?\d+:\d\d:\d\d.*") & ~np.isnan(hours)]
    if values.matches(r"\d+:\d\d[.,]\d+").any():  # only seconds have fractions
        return True
    if not len(in_full):
        return None if values.share(is_past_a_day) > 0.05 else False
    if np.median(in_full) < LONGEST_IN_MINUTES:
        return True if is_past_a_day.any() else None
    return None if is_past_a_day.any() and in_full.max() <= 24 else False
