"""Dates as people write them: 2024-01-31T09:30Z  31.01.24  1/31/2024 9:30 PM  Wed, 31st January 2024.

dateutil reads the days that are in words. It makes a date of nearly anything, so it is only shown
what has the shape of one.
"""

import datetime as dt
import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from ._text import matches, subset
from ._times import read_times_of_day

SERIAL = r"[1-5]\d{4}(?:\.\d+)?"  # a spreadsheet's count of days, from 1927 to 2064
COMPACT = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"  # 20240131
SHORT_YEAR = r"\d\d?[-/. ](?:\d\d?|\pL+)[-/. ]\d\d(?: .*)?"
CENTURY_TURN = 40  # a two-digit year below this is in the 2000s

# English, German, French, Spanish, Italian, Dutch and Portuguese; any start of three letters or more counts.
_MONTHS = (
    "january januar jänner janvier enero gennaio januari janeiro",
    "february februar février febrero febbraio februari fevereiro",
    "march märz mrz mars marzo maart mrt março",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_IN_ENGLISH = {
    name[:length]: names.split()[0]
    for names in _MONTHS
    for name in names.split()
    for length in range(3, len(name) + 1)
}
_FILLER = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|(?<=\d)(st|nd|rd|th|er)\b|\b(of|de|at)\b")
_YEAR_FIRST = re.compile(
    r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)日?|(1[5-9]\d\d|2[01]\d\d|9999)(\d\d)(\d\d)"
)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_VERSION = re.compile(r"\d\.\d\d?\.\d\d|\d\d\.\d\.\d\d")  # 1.2.10
_YEAR_AND_MONTH = re.compile(r"((?:19|20)\d\d)[-/](\d\d)|(\d\d?)/((?:19|20)\d\d)")
_MONTH_IN_WORDS = re.compile(r"[a-z]+ \d{4}|\d{4} [a-z]+")
_IN_WORDS = re.compile(r"(\d\d? [a-z]+|[a-z]+ \d\d?) (\d{4}|\d\d)|\d{4} (\d\d? [a-z]+|[a-z]+ \d\d?)")
_PLAIN_ISO = r"[1-9]\d{3}-\d\d-\d\d(?:[ T]\d\d:\d\d:\d\d(?:\.\d{1,6})?)?"  # which Arrow reads far faster
_LONGEST_DAY = 50  # characters
_SERIAL_ZERO = np.datetime64("1899-12-30", "us")
_MICROSECONDS_A_DAY = 86_400 * 10**6
_FIRST_MOMENT = np.datetime64(dt.datetime.min)
_LAST_MOMENT = np.datetime64(dt.datetime.max)
_NO_DATE = np.datetime64("NaT", "us")


class _FixedCenturies(parser.parserinfo):
    """dateutil's own rule for two-digit years moves with today's date."""

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        if century_specified or year >= 100:
            return year
        return year + (2000 if year < CENTURY_TURN else 1900)


_PARSER = parser.parser(_FixedCenturies())


def read_dates(texts: pa.Array) -> list[np.ndarray]:
    """Each text as a datetime64 or NaT, with the day first and with the month first. Zones become UTC."""
    if matches(texts, _PLAIN_ISO).all():
        with suppress(pa.ArrowInvalid):  # such as 30 February
            return [texts.cast(pa.timestamp("us")).to_numpy(zero_copy_only=False)] * 2

    # A million moments have few distinct days and times of day.
    parts = pc.extract_regex(pc.utf8_lower(texts), r"(?s)^(?P<day>.*?)(?:[ t](?P<time>\d\d?:.*))?$")
    days = parts.field("day").dictionary_encode()
    times = parts.field("time").dictionary_encode()
    both_ways = np.array([_day(text) for text in days.dictionary.to_pylist()], "datetime64[us]")
    moments = both_ways.reshape(-1, 2)[days.indices.to_numpy()].T
    moments += read_times_of_day(times.dictionary)[times.indices.to_numpy()]

    is_serial = matches(texts, SERIAL)
    counts = subset(texts, is_serial).cast(pa.float64()).to_numpy()
    moments[:, is_serial] = _SERIAL_ZERO + np.round(counts * _MICROSECONDS_A_DAY).astype("timedelta64[us]")
    # 9999-12-31 stands for "never" in databases; a zone or rounding must not push it off the calendar.
    return list(np.minimum(np.maximum(moments, _FIRST_MOMENT), _LAST_MOMENT))


def _day(text: str) -> tuple[np.datetime64, np.datetime64]:
    """A day without its time, if the day comes first and if the month does."""
    text = _FILLER.sub("", text[: _LONGEST_DAY + 1]).strip(" ,.")
    if found := _YEAR_FIRST.fullmatch(text):
        date = _date(*map(int, filter(None, found.groups())))
        return date, date
    if (found := _YEAR_LAST.fullmatch(text)) and not _VERSION.fullmatch(text):
        # dateutil would swap the two in silence where one is past 12.
        first, second = int(found[1]), int(found[3])
        year = _PARSER.info.convertyear(int(found[4]), century_specified=len(found[4]) == 4)
        return _date(year, second, first), _date(year, first, second)
    if found := _YEAR_AND_MONTH.fullmatch(text):
        year, month = sorted(map(int, filter(None, found.groups())), reverse=True)
        date = _date(year, month, 1)
    else:
        date = _in_words(text)
    return date, date


def _in_words(text: str) -> np.datetime64:
    words = re.findall(r"\d+|[^-/.,\s\d]+", text)
    if not all(word.isdecimal() or word in _IN_ENGLISH for word in words):
        return _NO_DATE
    english = " ".join(_IN_ENGLISH.get(word, word) for word in words)
    if not (_IN_WORDS.fullmatch(english) or _MONTH_IN_WORDS.fullmatch(english)):
        return _NO_DATE
    try:
        day = _PARSER.parse(english, default=dt.datetime(2000, 1, 1))
    except (ValueError, OverflowError):
        return _NO_DATE
    full_year = re.search(r"\d{4}", english)  # dateutil takes 0001 for 2001
    return _date(int(full_year[0]) if full_year else day.year, day.month, day.day)


def _date(year: int, month: int, day: int) -> np.datetime64:
    try:
        return np.datetime64(dt.date(year, month, day), "us")
    except ValueError:
        return _NO_DATE
