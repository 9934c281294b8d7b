"""The distinct values of a column as clean text, so that each is looked at once."""

import datetime as dt
import re
import unicodedata
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._output import FORMULA

SPACES = "\0 \t\r\n\x1a\u00a0\u2007\u2009\u200b\u200e\u200f\u202f\u2060\u3000\ufeff"
# Missing in any column. Case counts: Nan and Null are people's names.
_NOT_AVAILABLE = ("N/A", "n/a", "N/a", "n/A", "#N/A", "#NV", "<NA>")
MISSING_WORDS = ("", "?", *_NOT_AVAILABLE, "NULL", "null", "(null)", "NaN", "nan", "NaT", r"\N")
MISSING = "|".join([*map(re.escape, MISSING_WORDS), "#[A-Z/0]+[!?]"])  # and a spreadsheet's errors
# Missing among numbers or dates, but possibly a category among words.
PLACEHOLDER = r"(?i:n\.?[ad]\.?|k\.a\.|none|nil|null|nan|missing|unknown|\(?blank\)?|[-–—.?]+|0000-00-00.*)"
WORKBOOK_RETURN = "_x000D_"  # how a workbook spells a carriage return
EXACT_FLOATS = 1e15  # below this, a float holds every whole number
QUOTED_LENGTH = 40  # characters of a cell in a message

# Common characters that composing leaves alone: Latin, Cyrillic, Chinese and Korean ones, and a few signs.
_STABLE = "\u00a1-\u02ff\u0400-\u0482\u4e00-\u9fff\uac00-\ud7a3€’–"
_NEEDS_NO_CLEANING = rf"[ -&(-<>-~{_STABLE}][ -~{_STABLE}]*|"  # and it starts with neither ' nor =
_FULL_WIDTH_NUMBER = re.compile(r"[！-～\d.,]+")  # from East Asian keyboards


def matches(texts: pa.Array, pattern: str, among: np.ndarray | None = None) -> np.ndarray:
    """Which texts match the pattern from end to end. To save time, only those `among` them are tried."""
    found = np.zeros(len(texts), bool)
    tried = texts if among is None else subset(texts, among)
    if len(tried):  # compiling a long pattern is most of the cost in a wide table
        is_match = pc.match_substring_regex(tried, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)
        found[slice(None) if among is None else among] = is_match
    return found


def subset(texts: pa.Array, which: np.ndarray) -> pa.Array:
    """`texts[which]`. Older versions of pyarrow take no numpy mask."""
    return texts.filter(pa.array(which, pa.bool_()))


def either(readings: np.ndarray) -> np.ndarray:
    """Of the readings of some texts, the first; the last where only that fits."""
    return np.where(np.isnan(readings[0]), readings[-1], readings[0])


def as_arrow(texts: Any) -> pa.Array:
    """One array of text, with nulls where values are missing."""
    array = pa.array(texts, pa.large_string(), from_pandas=True)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def cell_text(cell: Any) -> str:
    """A typed cell as a plain CSV file would hold it. A missing value turns 1 into 1.0, so both are "1".

    >>> cell_text(1.0), cell_text(dt.datetime(2024, 1, 31)), cell_text(dt.timedelta(hours=26))
    ('1', '2024-01-31', '1 days 02:00:00')
    """
    if isinstance(cell, float | np.floating) and float(cell).is_integer() and abs(float(cell)) < EXACT_FLOATS:
        return str(int(cell))
    if isinstance(cell, dt.datetime):
        return str(cell).removesuffix(" 00:00:00")
    if isinstance(cell, dt.timedelta):
        return str(pd.Timedelta(cell))
    return str(cell)


def clean(texts: pa.Array) -> pa.Array:
    """Drop what nobody sees in a spreadsheet: stray spaces, and the guards in ="01234" and '01234."""
    if matches(texts, r"[-\d.]*").all():  # saves much in a table of thousands of columns
        return texts
    texts = pc.utf8_trim(texts, SPACES)
    if pc.any(pc.match_substring(texts, WORKBOOK_RETURN)).as_py():
        texts = pc.utf8_trim(pc.replace_substring_regex(texts, WORKBOOK_RETURN + "\n?", "\n"), SPACES)
    is_odd = ~matches(texts, _NEEDS_NO_CLEANING)
    if not is_odd.any():
        return texts
    odd = pc.replace_substring_regex(subset(texts, is_odd), rf"^'({FORMULA}|[\d.,]+)$", r"\1")
    odd = pc.replace_substring_regex(pc.utf8_trim(odd, SPACES), r'^="(.*)"$', r"\1")
    odd = pc.replace_substring_regex(odd, "\r\n?", "\n")
    odd = pc.replace_substring_regex(odd, "[\u00a0\u2007\u2009\u202f]", " ")
    composed = pa.array(map(_composed, odd.to_pylist()), texts.type)
    return pc.replace_with_mask(texts, pa.array(is_odd), composed)


def _composed(text: str) -> str:
    # By Python, since pyarrow 16 to 25 decompose when asked to compose.
    return unicodedata.normalize("NFKC" if _FULL_WIDTH_NUMBER.fullmatch(text) else "NFC", text)


@dataclass
class Distinct:
    """`texts[codes]` is the column; a code of -1 is missing."""

    texts: pa.Array
    codes: np.ndarray
    counts: np.ndarray
    typed: np.ndarray  # stored as numbers, so that no decimal mark is in question

    @classmethod
    def of(cls, column: pd.Series) -> "Distinct":
        codes, values = pd.factorize(column)
        typed = np.zeros(len(values), bool)
        if not isinstance(values.dtype, pd.StringDtype):
            typed = np.array([isinstance(value, Number) for value in values], bool)
            values = [cell_text(value) for value in values]
        counts = np.bincount(codes + 1, minlength=len(values) + 1)[1:]
        distinct = cls(clean(as_arrow(values)), codes, counts, typed)
        return distinct.without(distinct.matches(MISSING))

    def matches(self, pattern: str, among: np.ndarray | None = None) -> np.ndarray:
        return matches(self.texts, pattern, among)

    def without(self, which: np.ndarray) -> "Distinct":
        """The same column, with some of its texts missing."""
        if not which.any():
            return self
        kept = ~which
        new_codes = np.where(kept, kept.cumsum() - 1, -1)
        codes = np.append(new_codes, -1)[self.codes]
        return Distinct(subset(self.texts, kept), codes, self.counts[kept], self.typed[kept])

    def share(self, which: np.ndarray) -> float:
        """The share of the filled cells that hold one of these texts."""
        return float(self.counts[which].sum() / max(self.counts.sum(), 1))

    def examples(self, which: np.ndarray, most: int = 3) -> tuple[str, ...]:
        return tuple(text[:QUOTED_LENGTH] for text in subset(self.texts, which)[:most].to_pylist())
