"""Codes for missing, such as -200 or "Refused". They are kept as text, and match by text or by value."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._table.schema import by_column
from ._dates import read_dates, read_durations
from ._numbers import read_numbers
from ._text import as_arrow, cell_text, clean, either


def codes_by_column(missing: Any, names: Sequence[Hashable]) -> dict[Hashable, list[str]]:
    """The option `missing`, which is a list or a list for each column, as texts for each column."""
    if missing is not None and not isinstance(missing, Mapping):
        missing = dict.fromkeys(names, missing)
    listed = {name: _as_texts(codes) for name, codes in by_column("missing", missing, names).items()}
    return {name: codes for name, codes in listed.items() if codes}


def are_codes(texts: pa.Array, codes: list[str]) -> np.ndarray:
    """Which texts are one of the codes, whatever their capitals. -99.0 is -99 too."""
    if not codes:
        return np.zeros(len(texts), bool)
    return pc.is_in(_plain(texts), _plain(as_arrow(codes))).to_numpy(zero_copy_only=False)


def _plain(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(pc.utf8_lower(texts), r"^(-?\d+)\.0$", r"\1")


def mask_codes(column: pd.Series, codes: list[str] | None, decimal: str | None = None) -> pd.Series:
    """A column of values with its codes missing, however they are spelt: -2e2 is -200."""
    if not codes:
        return column
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = column.cat.categories
        is_code = are_codes(as_arrow([cell_text(level) for level in levels]), codes)
        return column.cat.remove_categories(levels[is_code])
    if column.dtype.kind not in "iufmM":
        return column
    values = code_values(codes, column.dtype.kind, decimal)
    if column.dtype.kind == "f":  # -99.9 in float32 is another number
        values = values.astype(getattr(column.dtype, "numpy_dtype", column.dtype)).astype(float)
    comparable = column.astype(float) if column.dtype.kind == "f" else column  # `isin` takes no float16
    return column.mask(comparable.isin(values[~np.isnan(values)]))


def _as_texts(codes: Any) -> list[str]:
    listed = codes if np.iterable(codes) and not isinstance(codes, str) else [codes]
    return clean(as_arrow([cell_text(code) for code in listed if not pd.isna(code)])).to_pylist()


def code_values(codes: list[str], dtype_kind: str, decimal: str | None = None) -> np.ndarray:
    """The codes as dates ("M"), durations ("m") or numbers; missing where one is no such thing."""
    texts = as_arrow(codes)
    if dtype_kind == "m":
        return read_durations(texts)
    readings = read_dates(texts) if dtype_kind == "M" else read_numbers(texts)
    return either(readings[::-1] if decimal == "," else readings)
