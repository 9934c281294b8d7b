"""Dates as people write them: 2024-01-31T09:30Z  31.01.24  1/31/2024 9:30 PM  Wed, 31st January 2024."""

import datetime as dt
import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ._text import matches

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
_MONTH = {
    name[:length]: month
    for month, names in enumerate(_MONTHS, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
}
_ZONES = {
    "bst": 1,
    "cet": 1,
    "cest": 2,
    "edt": -4,
    "est": -5,
    "cdt": -5,
    "mdt": -6,
    "mst": -7,
    "pdt": -7,
    "pst": -8,
}
_TIME = (
    r"(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?(?:([ap])\.?m\.?)? ?"
    rf"(?:z|utc|gmt|({'|'.join(_ZONES)}))? ?(?:([-+])(\d\d?):?(\d\d)?)?"
)
_ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?(?:Z|[-+]\d\d:\d\d)?)?"
_FILLER = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|de|at)\b"
_EPOCH = dt.date(1970, 1, 1)
# A two-digit year below this is in the 2000s.
_CENTURY_TURN = 40
# A spreadsheet's count of days, from 1927 to 2064, which shows when a cell loses its date format.
SERIAL = r"[1-5]\d{4}(?:\.\d+)?"
SHORT_YEAR = r"\d\d?[-/. ](?:\d\d?|\pL+)[-/. ]\d\d(?: .*)?"


def read_dates(texts: pa.Array) -> list[np.ndarray]:
    """Each text as a datetime64 or NaT, with the day first and with the month first. Zones become UTC."""
    values = np.full((2, len(texts)), np.datetime64("NaT", "us"))
    iso = matches(texts, _ISO)
    stamps = pd.to_datetime(texts.filter(iso).to_pandas(), format="ISO8601", utc=True, errors="coerce")
    values[:, iso] = stamps.dt.tz_localize(None).to_numpy()
    # A million moments have few distinct days and times of day.
    lower = pc.utf8_lower(texts.filter(~iso))
    parts = pc.extract_regex(lower, r"(?s)^(?P<day>.*?)(?:[ t](?P<time>\d\d?:.*))?$")
    days = [_each_distinct(parts.field("day"), partial(_day, dayfirst=first)) for first in (True, False)]
    seconds = np.array(days) * 86400 + _each_distinct(parts.field("time"), _seconds)
    values[:, ~iso] = np.round(seconds * 1e6).astype("timedelta64[us]") + np.datetime64(_EPOCH)
    return list(values)


def _each_distinct(texts: pa.Array, read: Callable[[str], float]) -> np.ndarray:
    coded = texts.dictionary_encode()
    return np.array([read(text) for text in coded.dictionary.to_pylist()], float)[coded.indices.to_numpy()]


def _day(text: str, dayfirst: bool) -> float:
    """Days since 1970, or NaN."""
    if re.fullmatch(SERIAL, text):
        return float(text) - (_EPOCH - dt.date(1899, 12, 30)).days
    text = re.sub(_FILLER, "", text).strip(" ,.")
    if found := re.fullmatch(r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)日?|([12]\d{3})(\d\d)(\d\d)", text):
        year, month, day = filter(None, found.groups())
    elif found := re.fullmatch(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)", text):
        if found[2] == "." and len(text) < 8:  # a version, such as 1.2.10
            return np.nan
        day, month, year = found.group(1, 3, 4) if dayfirst else found.group(3, 1, 4)
    elif found := re.fullmatch(r"((?:19|20)\d\d)[-/](\d\d)|(\d\d?)/((?:19|20)\d\d)", text):
        year, month, day = found[1] or found[4], found[2] or found[3], "1"
    else:
        words = re.findall(r"\d+|[^-/.,\s\d]+", text)
        months = [_MONTH[word] for word in words if word in _MONTH]
        numbers = sorted((word for word in words if word.isdecimal()), key=lambda word: len(word) == 4)
        if len(numbers) == 1 and len(numbers[0]) == 4:
            numbers, words = ["1", *numbers], ["1", *words]
        if (len(words), len(months), len(numbers)) != (3, 1, 2) or len(numbers[1]) not in (2, 4):
            return np.nan
        (day, year), month = numbers, str(months[0])
    century = 0 if len(year) == 4 else 2000 if int(year) < _CENTURY_TURN else 1900
    try:
        return (dt.date(century + int(year), int(month), int(day)) - _EPOCH).days
    except (ValueError, OverflowError):
        return np.nan


def _seconds(text: str) -> float:
    """Seconds since midnight in UTC, or NaN."""
    if not (found := re.fullmatch(_TIME, text)):
        return np.nan if text else 0
    hour, minute, second, half, zone, sign, zone_hours, zone_minutes = found.groups("")
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    if int(hour) > 24 or int(minute) > 59:
        return np.nan
    offset = int(zone_hours or 0) * 60 + int(zone_minutes or 0)
    minutes = (hours - _ZONES.get(zone, 0)) * 60 + int(minute) + (offset if sign == "-" else -offset)
    return minutes * 60 + float(second.replace(",", ".") or 0)
