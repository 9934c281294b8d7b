"""DataFrames as JSON and back, with each value's type kept."""

from typing import Any

import numpy as np
import pandas as pd

_TYPE_NAMES = {"f": "float", "i": "integer", "u": "integer", "b": "boolean", "M": "date", "m": "duration"}
_DTYPES: dict[str, Any] = {"float": float, "integer": int, "boolean": bool, "text": str, "any": object}
_DTYPES |= {"date": "datetime64[us]", "duration": "timedelta64[us]"}


def to_table(table: pd.DataFrame | pd.Series, indexed: bool) -> dict[str, Any]:
    stored = {}
    for name, values in table.reset_index(drop=not indexed).items():
        is_text = isinstance(values.dtype, pd.StringDtype)
        kind = "text" if is_text else _TYPE_NAMES.get(values.dtype.kind, "any")
        stored[name] = {"type": kind, "values": [to_cell(value) for value in values.tolist()]}
    return stored


def from_table(stored: dict[str, Any], index: list[str]) -> pd.DataFrame:
    if len({len(column["values"]) for column in stored.values()}) != 1:
        raise ValueError("a table is ragged")
    columns = {}
    for name, column in stored.items():
        columns[name] = pd.Series(
            [from_cell(cell) for cell in column["values"]], dtype=_DTYPES[column["type"]]
        )
    frame = pd.DataFrame(columns)
    return frame.set_index(index) if index else frame


def to_cell(value: Any) -> Any:
    if isinstance(value, tuple):
        return [to_cell(part) for part in value]
    if isinstance(value, pd.Timestamp):
        return {"date": value.isoformat()}
    if isinstance(value, pd.Timedelta):
        return {"duration": value.isoformat()}
    value = value.item() if isinstance(value, np.generic) else value
    if pd.isna(value):
        return None
    if not isinstance(value, str | int | float):
        raise ValueError(f"cannot save {value!r}; name the columns with text or numbers")
    return value


def from_cell(cell: Any) -> Any:
    if isinstance(cell, list):
        return tuple(map(from_cell, cell))
    if not isinstance(cell, dict):
        return cell
    # pandas parses in nanoseconds, which end in the year 2262, and after 292 years of duration.
    if "date" in cell:
        return pd.Timestamp(np.datetime64(cell["date"], "us"))
    days, _, time = cell["duration"].removeprefix("P").partition("D")
    within_a_day = pd.Timedelta(f"P0D{time}").as_unit("us")
    return pd.Timedelta(np.timedelta64(int(days), "D").astype("timedelta64[us]")) + within_a_day
