"""A column of dates or times: where its years stand, their century, and whether 12:45 is in minutes.

Each question is put to the cell's own column. The answer is None if that does not tell.
"""

import datetime as dt

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._table.names import names_birth, names_length
from ._column import Column
from ._dates import LAST_YEAR, SERIAL, SHORT_DATE, SHORT_TIME, SHORT_YEAR, read_dates, read_durations
from ._text import subset

CLEARLY = 3  # one gap between years must be so many times as wide as another to settle a century
YEARS_BACK = 20  # a column's century may end so long ago,
YEARS_AHEAD = 40  # or so far ahead
SHORTEST_MONTH = 28
DAWN = 6  # hours; a column whose median is less holds lengths, not times of day
SERIAL_MARGIN = np.timedelta64(366, "D")  # a count of days further than this from the other dates is none

_WITH_UNITS = r"(?:\d{1,5}(?:\.\d+)? ?(?:h|hr|hours?|m|min|minutes?|s|sec|seconds?) ?)+"  # 2h 10m


def read_moments(column: Column) -> np.ndarray:
    """The values with the day first, and with the month first."""
    values = column.values
    is_short = values.matches(SHORT_DATE)
    # A new file may show another order than the saved one.
    saved = column.rule.pop("yearfirst", None) if is_short.any() and "yearfirst" not in column.given else None
    doubt = "a year first or last"
    column.learn("yearfirst", is_short, lambda: _is_year_first(column, saved), doubt, "ymd", "dmy", "mdy")
    yearfirst = bool(column.rule.get("yearfirst"))
    readings = read_dates(values.texts, yearfirst=yearfirst)

    is_short = (is_short | values.matches(SHORT_YEAR)) & ~np.isnat(readings).all(axis=0)
    if is_short.any():
        dates = np.fmin(*readings[:, is_short])
        centuries = (f"{end - 99}-{end}" for end in (this_year(), this_year() + YEARS_AHEAD))
        doubt = "in this century or the last"
        column.learn("last_year", is_short, lambda: _last_year(dates, column), doubt, *centuries)
        last_year = column.rule.get("last_year") or LAST_YEAR
        readings = read_dates(values.texts, yearfirst=yearfirst, last_year=last_year)
        order = " first" if yearfirst else ""
        column.note(
            f"has two-digit years{order}, which were read as {last_year - 99} to {last_year}.", is_short
        )

    # A bare number may be a date that lost its format, but only if it lies among the other dates.
    is_serial = values.matches(SERIAL)
    others = readings[~np.isnat(readings) & ~is_serial]
    if is_serial.any() and len(others):
        is_far = (readings[0] < others.min() - SERIAL_MARGIN) | (readings[0] > others.max() + SERIAL_MARGIN)
        readings[:, is_serial & is_far] = np.datetime64("NaT")
        is_serial &= ~is_far
    if is_serial.any() and not column.notes:
        column.note("holds numbers, which were read as a spreadsheet's days.", is_serial)
    return readings


def read_times(column: Column) -> np.ndarray:
    """The one reading of times of day and durations."""
    is_short = column.values.matches(SHORT_TIME)
    doubt = "minutes or hours"
    column.learn("minutesfirst", is_short, lambda: _is_minutes_first(column), doubt, "mm:ss", "hh:mm")
    times = read_durations(column.values.texts, minutesfirst=bool(column.rule.get("minutesfirst")))
    if "version" in column.rule:
        has_units = column.values.matches(_WITH_UNITS, np.isnat(times))
        times[has_units] = pd.to_timedelta(
            subset(column.values.texts, has_units).to_pylist(), errors="coerce"
        )
    return times[None]


def _is_minutes_first(column: Column) -> bool | None:
    """Whether 12:45 is minutes and seconds, as beside 59:59 and 1:02:10; not if all are times of day."""
    values = column.values
    if values.matches(r"\d+:\d\d[.,]\d+").any():  # only seconds have fractions
        return True
    hours = read_durations(values.texts) / np.timedelta64(1, "h")
    is_short = values.matches(SHORT_TIME)
    is_past_a_day = is_short & (hours > 24)
    in_full = hours[~is_short & ~np.isnan(hours)]
    if not len(in_full):
        are_lengths = values.share(hours < DAWN) > 0.5 or values.share(is_past_a_day) > 0.05
        return None if are_lengths or names_length(column.name) else False
    if np.median(in_full) < DAWN:
        return True if is_past_a_day.any() else None
    return None if is_past_a_day.any() and in_full.max() <= 24 else False


def _is_year_first(column: Column, saved: bool | None) -> bool | None:
    """Whether 23-01-15 is in 2023. Where every date fits both ways, the years are the narrower range."""
    texts = subset(column.values.texts, column.values.matches(SHORT_DATE))
    n_year_first = np.count_nonzero(~np.isnat(read_dates(texts, yearfirst=True)[0]))
    n_year_last = np.count_nonzero(~np.isnat(read_dates(texts)), axis=1).max()
    if min(n_year_first, n_year_last) < 0.9 * max(n_year_first, n_year_last) or not n_year_first:
        return bool(n_year_first > n_year_last)
    if saved is not None or n_year_first < 0.99 * n_year_last:
        return bool(saved)
    parts = pc.extract_regex(texts, r"^(?P<first>\d+)\D\d+\D(?P<last>\d+)")
    first, last = (np.unique(parts.field(name).cast(pa.int64())) for name in ("first", "last"))
    are_month_starts = first.tolist() == [1]
    are_month_ends = first.min() >= SHORTEST_MONTH and first.max() <= 31
    if are_month_starts or are_month_ends or _span(first) >= 0.8 * _span(last):
        return False
    if len(last) >= SHORTEST_MONTH and last.max() <= 31:
        return True
    return None if column.clues.dayfirst is None else False


def _span(years: np.ndarray) -> int:
    """The length of the shortest period that holds these sorted two-digit years."""
    return int(100 - np.diff(years, append=years[0] + 100).max())


def this_year() -> int:
    return dt.date.today().year


def _last_year(dates: np.ndarray, column: Column) -> int | None:
    """The end of the century of two-digit years, centred on them to leave room for later files.

    They end by 2039, unless that puts a date in the future. Then they end in the widest gap between them.
    """
    years = np.unique((dates.astype("datetime64[Y]").astype(int) + 1970) % 100)
    now = this_year()
    are_births = names_birth(column.name)

    def gap(end: int) -> int:
        return int(((end - years) % 100).min() + ((years - end - 1) % 100).min() + 1)

    past = max(range(now, now - YEARS_BACK, -1), key=gap)
    past = past if gap(past) >= CLEARLY * gap(now) else now
    ahead = max(range(LAST_YEAR, now + YEARS_AHEAD), key=gap)
    if not np.isin(years, np.arange(now + 1, LAST_YEAR + 1) % 100).any():
        end = now
    elif are_births or gap(past) >= CLEARLY * gap(ahead):
        end = past
    elif gap(ahead) >= CLEARLY * gap(past) or years.max() <= LAST_YEAR % 100:
        end = ahead
    else:
        return None
    in_full = end - (end - years) % 100
    return int(in_full.min() + in_full.max() + 99) // 2
