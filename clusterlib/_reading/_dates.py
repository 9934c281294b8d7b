"""Dates and times as people write them.

2024-01-31T09:30Z  31.01.24  1/31/2024 9:30 PM  Wed, 31st January 2024  23:40  26:15:00  1 days 02:00:00
"""

import datetime as dt
import re
from contextlib import suppress
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ._text import matches, subset

SERIAL = r"[1-5]\d{4}(?:\.\d+)?"  # a spreadsheet's count of days, from 1927 to 2064
COMPACT = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"  # 20240131
SHORT_YEAR = r"(?:\pL+,? )?(?:\d\d?\pL*[-/. ]+(?:\d\d?|\pL+)|\pL+[-/. ]+\d\d?\pL*)[-/., ]+\d\d(?:[ T].*)?"
SHORT_DATE = r"\d\d[-/.]\d\d?[-/.]\d\d?(?:[ T].*)?"  # of which the year could be the first part
SHORT_TIME = r"-?\d+:[0-5]\d(?:[.,]\d+)?"  # of which the minutes could be the first part
LAST_YEAR = 2039  # the latest that two digits usually mean

_LANGUAGES = ["en", "de", "fr", "es", "it", "nl", "pt"]
_MONTHS = "january february march april may june july august september october november december"
_FILLER = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|(?<=\d)(st|nd|rd|th|er)\b|\b(of|de|at)\b")
_YEAR_FIRST = re.compile(
    r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)日?|(1[5-9]\d\d|2[01]\d\d|9999)(\d\d)(\d\d)"
)
_YEAR_LAST = re.compile(r"\d\d?([-/.]) ?\d\d?\1 ?(\d{4}|\d\d)")
_VERSION = re.compile(r"\d\.\d\d?\.\d\d|\d\d\.\d\.\d\d")  # 1.2.10
_YEAR_AND_MONTH = re.compile(r"(19|20)\d\d[-/]\d\d|\d\d?/(19|20)\d\d")
# The shapes of a day in words, with W for the month and a digit for each digit: what its numbers are.
_IN_WORDS = {"(00? W|W 00?) (00|0000)": "dy", "0000 (00? W|W 00?)": "yd", "W 0000|0000 W": "y"}
_PLAIN_ISO = r"[1-9]\d{3}-\d\d-\d\d(?:[ T]\d\d:\d\d:\d\d(?:\.\d{1,6})?)?"  # which Arrow reads far faster
_LONGEST_DAY = 50  # characters
_SERIAL_ZERO = np.datetime64("1899-12-30", "us")
_FIRST_MOMENT = np.datetime64(dt.datetime.min)
_LAST_MOMENT = np.datetime64(dt.datetime.max)
_NO_DATE = np.datetime64("NaT", "us")

# Hours ahead of UTC. CST and AST are the American ones, and IST is the Indian one.
_ZONES: dict[str, float] = {"z": 0, "utc": 0, "gmt": 0}
_ZONES |= {"wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "sast": 2, "msk": 3}
_ZONES |= {"ist": 5.5, "sgt": 8, "hkt": 8, "jst": 9, "kst": 9, "awst": 8, "acst": 9.5, "acdt": 10.5}
_ZONES |= {"aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13, "brt": -3, "adt": -3, "ast": -4}
_ZONES |= {"edt": -4, "est": -5, "cdt": -5, "cst": -6, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8}
_ZONES |= {"akdt": -8, "akst": -9, "hst": -10}
_CLOCK = (
    r"(?P<hour>\d{1,6}):(?P<minute>\d{2,7})(?::(?P<second>(?:[0-5]\d|60)(?:[.,]\d+)?))?"
    r" ?(?:(?P<half>[ap])\.?m\.?)?"
)
_ZONE = (
    rf"(?P<zone>{'|'.join(_ZONES)})? ?"
    r"(?:(?P<sign>[-+])(?P<zone_hours>0?\d|1[0-4]):?(?P<zone_minutes>[0-5]\d)?)?"
)
_DAYS = r"(?:(?P<days>-?\d{1,6}) days?,? \+?|(?P<minus>-))?"
_SECONDS_A_DAY = 86_400


def read_dates(texts: pa.Array, *, yearfirst: bool = False, last_year: int = LAST_YEAR) -> np.ndarray:
    """Each text as a datetime64 or NaT, with the day first and with the month first. Zones become UTC."""
    if matches(texts, _PLAIN_ISO).all():
        with suppress(pa.ArrowInvalid):  # such as 30 February
            return np.array([texts.cast(pa.timestamp("us")).to_numpy(zero_copy_only=False)] * 2)

    # A million moments have few distinct days and times of day.
    parts = pc.extract_regex(pc.utf8_lower(texts), r"(?s)^(?P<day>.*?)(?:[ t](?P<time>\d\d?:.*))?$")
    days = parts.field("day").dictionary_encode()
    times = parts.field("time").dictionary_encode()
    both_ways = [_day(text, yearfirst, last_year) for text in days.dictionary.to_pylist()]
    moments = np.array(both_ways, "datetime64[us]").reshape(-1, 2)[days.indices.to_numpy()].T
    moments += _times_of_day(times.dictionary)[times.indices.to_numpy()]

    is_serial = matches(texts, SERIAL)
    counts = subset(texts, is_serial).cast(pa.float64()).to_numpy()
    moments[:, is_serial] = _SERIAL_ZERO + _as_durations(counts * _SECONDS_A_DAY)
    # 9999-12-31 stands for "never" in databases; a zone or rounding must not push it off the calendar.
    return np.minimum(np.maximum(moments, _FIRST_MOMENT), _LAST_MOMENT)


def _day(text: str, yearfirst: bool, last_year: int) -> tuple[np.datetime64, np.datetime64]:
    """A day without its time, if the day comes first and if the month does."""

    def year(digits: str) -> int:
        return int(digits) if len(digits) == 4 else last_year - (last_year - int(digits)) % 100

    text = _FILLER.sub("", text[: _LONGEST_DAY + 1]).strip(" ,.")
    numbers = re.findall(r"\d+", text)
    date: np.datetime64 = _NO_DATE
    if found := _YEAR_FIRST.fullmatch(text):
        date = _date(*map(int, filter(None, found.groups())))
    elif yearfirst and re.fullmatch(SHORT_DATE, text) and not _VERSION.fullmatch(text):
        date = _date(year(numbers[0]), int(numbers[1]), int(numbers[2]))
    elif _YEAR_LAST.fullmatch(text) and not _VERSION.fullmatch(text):
        first, second = int(numbers[0]), int(numbers[1])
        return _date(year(numbers[2]), second, first), _date(year(numbers[2]), first, second)
    elif _YEAR_AND_MONTH.fullmatch(text):
        date = _date(max(map(int, numbers)), min(map(int, numbers)), 1)
    else:
        words = re.findall(r"\d+|[^-/.,\s\d]+", text)
        shape = " ".join("0" * len(word) if word.isdecimal() else "W" for word in words)
        for pattern, order in _IN_WORDS.items():
            if re.fullmatch(pattern, shape):
                parts = dict(zip(order, numbers, strict=True))
                month = _months().get(next(word for word in words if not word.isdecimal()), 0)
                date = _date(year(parts["y"]), month, int(parts.get("d", 1)))
    return date, date


@cache
def _months() -> dict[str, int]:
    """Each month's number, by any start of its name of three letters or more.

    Only the names are dateparser's: its parser takes milliseconds for a value, and 1.2.10 for a date.
    """
    from dateparser.languages.loader import default_loader

    return {
        name[:length].lower(): number
        for language in _LANGUAGES
        for number, month in enumerate(_MONTHS.split(), start=1)
        for name in default_loader.get_locale(language).info[month]
        for length in range(3, len(name) + 1)
    }


def _date(year: int, month: int, day: int) -> np.datetime64:
    try:
        return np.datetime64(dt.date(year, month, day), "us")
    except ValueError:
        return _NO_DATE


def _times_of_day(texts: pa.Array) -> np.ndarray:
    """Lower-case texts as the time since midnight in UTC, or NaT. An empty text is midnight."""
    parts = pc.extract_regex(pc.if_else(pc.equal(texts, ""), "0:00", texts), f"^{_CLOCK} ?{_ZONE}$")
    local = _on_the_clock(parts)
    zones = pc.index_in(parts.field("zone"), pa.array(_ZONES.keys())).fill_null(0).to_numpy()
    offset = 3600 * _number(parts, "zone_hours") + 60 * _number(parts, "zone_minutes")
    ahead = 3600 * np.take(list(_ZONES.values()), zones) + np.where(_is(parts, "sign", "-"), -offset, offset)
    return _as_durations(np.where(local <= _SECONDS_A_DAY, local - ahead, np.nan))


def read_durations(texts: pa.Array, *, minutesfirst: bool = False) -> np.ndarray:
    """Each text as a timedelta64 or NaT. A time of day is the time since midnight, in its own zone."""
    texts = pc.replace_substring_regex(pc.utf8_lower(texts), r"^(-?\d+ days?)$", r"\1 0:00")
    if minutesfirst:  # 75:30 is 0:075:30
        texts = pc.replace_substring_regex(texts, r"^(-?)(\d+:\d\d(?:[.,]\d+)?)$", r"\10:0\2")
    parts = pc.extract_regex(texts, f"^{_DAYS}{_CLOCK} ?(?:{'|'.join(_ZONES)})?$")
    signs = np.where(_is(parts, "minus", "-"), -1, 1)
    return _as_durations(_number(parts, "days") * _SECONDS_A_DAY + signs * _on_the_clock(parts))


def _on_the_clock(parts: pa.StructArray) -> np.ndarray:
    """Seconds since midnight; NaN for a time such as 15:00 am or 09:60."""
    hours, minutes = _number(parts, "hour"), _number(parts, "minute")
    is_am, is_pm = _is(parts, "half", "a"), _is(parts, "half", "p")
    is_impossible = (is_am & (hours > 12)) | (is_pm & ((hours == 0) | (hours > 23)))
    is_impossible |= (hours > 0) & (minutes > 59)
    hours = np.where(is_am | is_pm, hours % 12 + 12 * is_pm, hours)
    return np.where(is_impossible, np.nan, 3600 * hours + 60 * minutes + _number(parts, "second"))


def _is(parts: pa.StructArray, name: str, text: str) -> np.ndarray:
    return pc.equal(parts.field(name), text).fill_null(False).to_numpy(zero_copy_only=False)


def _number(parts: pa.StructArray, name: str) -> np.ndarray:
    """A part as numbers, with 0 where it was not written, and NaN where the text is no time."""
    texts = pc.replace_substring(pc.struct_field(parts, name), ",", ".")
    return pc.if_else(pc.equal(texts, ""), "0", texts).cast(pa.float64()).to_numpy(zero_copy_only=False)


def _as_durations(seconds: np.ndarray) -> np.ndarray:
    return np.round(seconds * 1e6).astype("timedelta64[us]")
