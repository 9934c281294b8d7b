"""The distinct values of a column as clean text, so that each is looked at once."""

import datetime as dt
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

SPACES = "\0 \t\r\n\x1a\u00a0\u2007\u2009\u200b\u200e\u200f\u202f\u2060\u3000\ufeff"
# Missing in any column. Case counts: Nan and Null are people's names.
MISSING = r"|\?|[Nn]/[Aa]|NULL|null|\(null\)|NaN|nan|NaT|<NA>|\\N|#N/A|#NV|#[A-Z/0]+[!?]"
# Missing among numbers or dates, but possibly a category among words.
PLACEHOLDER = r"(?i:n\.?[ad]\.?|k\.a\.|none|nil|null|nan|missing|unknown|\(?blank\)?|[-–—.?]+|0000-00-00.*)"


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    """Which texts match the pattern from end to end."""
    if not len(texts):  # compiling a long pattern is most of the cost in a wide table
        return np.zeros(0, bool)
    return pc.match_substring_regex(texts, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)


def as_text(cell: Any) -> str:
    """A typed cell as a plain CSV file would hold it."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return str(int(cell))
    if isinstance(cell, dt.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell)


def clean(texts: pa.Array) -> pa.Array:
    """Drop what nobody sees in a spreadsheet: stray spaces, and the guards in ="01234" and '01234."""
    texts = pc.utf8_trim(texts, SPACES)
    if matches(texts, r"[ -&(-<>-~][ -~]*|").all():
        return texts
    if (wide := matches(texts, "[！-～\\d.,]+")).any():  # full-width digits, from East Asian keyboards
        texts = pc.if_else(wide, pc.utf8_normalize(texts, "NFKC"), texts)
    texts = pc.replace_substring(pc.utf8_normalize(texts, "NFC"), "\r\n", "\n")
    texts = pc.replace_substring_regex(texts, "[\u00a0\u2007\u2009\u202f]", " ")
    return pc.replace_substring_regex(texts, r"""^="(.*)"$|^'([-+=@].*|[\d.,]+)$""", r"\1\2")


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
            values = [as_text(value) for value in values]
        texts = pa.array(values, pa.large_string())
        texts = clean(texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts)
        return cls(texts, codes, np.bincount(codes + 1)[1:], typed).without(MISSING)

    def without(self, pattern: str) -> "Distinct":
        """The same column, with whatever matches the pattern missing."""
        keep = ~matches(self.texts, pattern)
        if keep.all():
            return self
        codes = np.append(np.where(keep, keep.cumsum() - 1, -1), -1)[self.codes]
        return Distinct(self.texts.filter(keep), codes, self.counts[keep], self.typed[keep])

    def examples(self, which: np.ndarray, most: int = 3) -> str:
        return ", ".join(repr(text[:40]) for text in self.texts.filter(which)[:most].to_pylist())
