"""What a pandas column holds, whatever dtype it is stored in."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

# What `infer_dtype` calls them.
NUMBERS = {"integer", "floating", "mixed-integer-float", "integer-na", "decimal"}
DATES = {"datetime", "datetime64", "date", "period"}
DURATIONS = {"timedelta", "timedelta64"}

EPOCH = pd.Timestamp(0, unit="s", tz="UTC")


def infer_kind(values: pd.Series) -> str:
    """The attribute type of a column for which none was declared."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return "ordinal" if values.dtype.ordered else "nominal"
    found = infer_dtype(with_none(values))
    if found == "boolean":
        return "symmetric"
    if found in NUMBERS | DATES | DURATIONS:
        return "interval"
    return "nominal"


def infer_clock(values: pd.Series) -> str | None:
    """Whether the values are each a "date", a "duration", or neither."""
    found = infer_dtype(values)
    if found in DATES:
        return "date"
    if found in DURATIONS:
        return "duration"
    return None


def with_none(values: pd.Series) -> pd.Series:
    """The values with one spelling of missing, since a mix of spellings would hide their type."""
    if values.dtype == object or isinstance(values.dtype, pd.CategoricalDtype):
        return values.astype(object).where(values.notna(), None)
    return values


def as_floats(values: pd.Series, clock: str | None) -> np.ndarray:
    """The values as floats, with NaN where missing. Times are counted in seconds, if `clock` expects them."""
    is_plain = values.dtype.kind in "iufb"
    found = None if is_plain else infer_clock(values)
    if found != clock:
        if not values.notna().any():
            return np.full(len(values), np.nan)
        if clock is None:
            raise ValueError("it held plain numbers at fit, and now holds times")
        raise ValueError(f"it held {clock}s at fit, and now holds {values.dropna().iloc[0]!r}")

    if clock == "date":
        values = _since_epoch(values).dt.total_seconds()
    elif clock == "duration":
        values = pd.to_timedelta(values).dt.total_seconds()
    elif not is_plain:
        values = values.astype(object).where(values.notna(), np.nan).astype(float)
    return values.to_numpy(dtype=float, na_value=np.nan)


def as_times(seconds: np.ndarray, clock: str, zone: Any) -> pd.Index:
    """The dates or durations that `as_floats` counted in seconds."""
    microseconds = (seconds * 1e6).round()
    durations = pd.TimedeltaIndex(microseconds.astype("timedelta64[us]"))
    if clock == "duration":
        return durations
    return (EPOCH + durations).tz_convert(zone)


def sort_levels(values: list[Any]) -> tuple[Any, ...]:
    """In an order that depends on neither the rows' order nor the dtype, with None last."""
    known = [value for value in values if value is not None]
    try:
        known.sort()
    except TypeError:
        known.sort(key=lambda value: (type(value).__name__, str(value)))
    if len(known) < len(values):
        return (*known, None)
    return tuple(known)


def _since_epoch(dates: pd.Series) -> pd.Series:
    if infer_dtype(dates) == "period":
        dates = pd.Series(pd.PeriodIndex(dates).to_timestamp())
    return pd.to_datetime(dates, utc=True) - EPOCH
