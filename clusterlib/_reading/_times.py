"""Times of day and lengths of time: 23:40  9:30:15 PM  09:30+02:00  26:15:00  1 days 02:00:00."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ._text import matches, subset

# Hours ahead of UTC. CST and AST are the American ones, and IST is the Indian one.
_ZONES: dict[str, float] = {"z": 0, "utc": 0, "gmt": 0}
_ZONES |= {"wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "sast": 2, "msk": 3}
_ZONES |= {"ist": 5.5, "sgt": 8, "hkt": 8, "jst": 9, "kst": 9, "awst": 8, "acst": 9.5, "acdt": 10.5}
_ZONES |= {"aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13, "brt": -3, "adt": -3, "ast": -4}
_ZONES |= {"edt": -4, "est": -5, "cdt": -5, "cst": -6, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8}
_ZONES |= {"akdt": -8, "akst": -9, "hst": -10}
_CLOCK = (
    r"(?P<hour>\d{1,6}):(?P<minute>[0-5]\d)(?::(?P<second>(?:[0-5]\d|60)(?:[.,]\d+)?))?"
    r" ?(?:(?P<half>[ap])\.?m\.?)?"
)
_ZONE = (
    rf"(?P<zone>{'|'.join(_ZONES)})? ?"
    r"(?:(?P<sign>[-+])(?P<zone_hours>0?\d|1[0-4]):?(?P<zone_minutes>[0-5]\d)?)?"
)
_DAYS = r"(?:(?P<days>-?\d{1,6}) days?,? \+?|(?P<minus>-))?"
_SECONDS_A_DAY = 86_400


def read_times_of_day(texts: pa.Array) -> np.ndarray:
    """Lower-case texts as the time since midnight in UTC, or NaT. An empty text is midnight."""
    seconds = np.where(matches(texts, ""), 0, np.nan)
    pattern = f"{_CLOCK} ?{_ZONE}"
    fits = matches(texts, pattern)
    if fits.any():
        parts = pc.extract_regex(subset(texts, fits), f"^{pattern}$")
        local = _on_the_clock(parts)
        seconds[fits] = np.where(local <= _SECONDS_A_DAY, local - _ahead_of_utc(parts), np.nan)
    return _as_durations(seconds)


def read_durations(texts: pa.Array) -> np.ndarray:
    """Each text as a timedelta64 or NaT. A time of day is the time since midnight, in its own zone."""
    texts = pc.replace_substring_regex(pc.utf8_lower(texts), r"^(-?\d+ days?)$", r"\1 0:00")
    seconds = np.full(len(texts), np.nan)
    pattern = f"{_DAYS}{_CLOCK} ?(?:{'|'.join(_ZONES)})?"
    fits = matches(texts, pattern)
    if fits.any():
        parts = pc.extract_regex(subset(texts, fits), f"^{pattern}$")
        signs = np.where(matches(parts.field("minus"), "-"), -1, 1)
        seconds[fits] = _field(parts, "days") * _SECONDS_A_DAY + signs * _on_the_clock(parts)
    return _as_durations(seconds)


def zones(texts: pa.Array) -> list[str]:
    """The zones that these times end in."""
    endings = pc.unique(pc.replace_substring_regex(pc.utf8_lower(texts), r"^.*[^a-z]", "")).to_pylist()
    return sorted(ending.upper() for ending in endings if ending in _ZONES)


def _on_the_clock(parts: pa.StructArray) -> np.ndarray:
    """Seconds since midnight; NaN for a time such as 15:00 am."""
    hours = _field(parts, "hour")
    is_am = matches(parts.field("half"), "a")
    is_pm = matches(parts.field("half"), "p")
    is_impossible = (is_am & (hours > 12)) | (is_pm & ((hours == 0) | (hours > 23)))
    hours = np.where(is_impossible, np.nan, hours)
    hours = np.where(is_am | is_pm, hours % 12 + 12 * is_pm, hours)
    return 3600 * hours + 60 * _field(parts, "minute") + _field(parts, "second")


def _ahead_of_utc(parts: pa.StructArray) -> np.ndarray:
    named = parts.field("zone").dictionary_encode()
    hours = np.array([_ZONES.get(zone, 0) for zone in named.dictionary.to_pylist()])[named.indices.to_numpy()]
    signs = np.where(matches(parts.field("sign"), "-"), -1, 1)
    return 3600 * hours + signs * (3600 * _field(parts, "zone_hours") + 60 * _field(parts, "zone_minutes"))


def _field(parts: pa.StructArray, name: str) -> np.ndarray:
    """A part as numbers, with 0 where it was not written."""
    texts = pc.replace_substring(parts.field(name), ",", ".")
    return pc.if_else(pc.equal(texts, ""), "0", texts).cast(pa.float64()).to_numpy()


def _as_durations(seconds: np.ndarray) -> np.ndarray:
    return np.round(seconds * 1e6).astype("timedelta64[us]")
