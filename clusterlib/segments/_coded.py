"""The table as arrays, coded once; and an order of its rows and columns that owes nothing to the file's."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.util import hash_array

from ._fields import Field

DECIMALS = 6  # of a standard score; later ones may be rounding, as after a change of units


@dataclass(frozen=True)
class Coded:
    values: np.ndarray  # (columns, rows): standard scores with NaN where missing, or a category's codes
    n_codes: np.ndarray  # (columns,): 0 for a number
    silent: np.ndarray  # (columns, rows): whether a cell says nothing, being missing or never seen
    is_box: np.ndarray  # (columns,)

    @classmethod
    def of(cls, fields: list[Field], table: pd.DataFrame, frame: pd.DataFrame) -> "Coded":
        """`table` is what the fields read from `frame`."""
        values = np.empty((len(fields), len(table)))
        silent = np.empty(values.shape, bool)
        for j, field in enumerate(fields):
            values[j] = field.code(table[field.name])
            silent[j] = frame[field.source].isna() if field.tick else table[field.name].isna()
            if field.is_category and field.rare == ():
                silent[j] |= values[j] == len(field.levels)
        n_codes = np.array([field.n_codes for field in fields])
        return cls(values, n_codes, silent, np.array([field.is_box for field in fields]))

    @property
    def n_rows(self) -> int:
        return self.values.shape[1]

    @property
    def is_category(self) -> np.ndarray:
        return self.n_codes > 0

    def blank(self, columns: list[int] | slice = slice(None)) -> np.ndarray:
        """The rows that say nothing in these columns. Among tick boxes alone, no tick is an answer."""
        return np.asarray(self.silent[columns].all(axis=0) & ~self.is_box[columns].all())

    def rows(self, which: np.ndarray | slice) -> "Coded":
        return Coded(self.values[:, which], self.n_codes, self.silent[:, which], self.is_box)

    def columns(self, which: np.ndarray) -> "Coded":
        return Coded(self.values[which], self.n_codes[which], self.silent[which], self.is_box[which])

    def column_order(self, names: list[str]) -> np.ndarray:
        """The columns, sorted by a hash of the values that each holds, and then by name."""
        hashes = [_hashed(values).sum() for values in self.values]
        return np.array(sorted(range(len(names)), key=lambda j: (hashes[j], names[j])))

    def row_order(self, weights: np.ndarray) -> np.ndarray:
        """The rows, sorted by a hash of their cells. The columns must be in `column_order`."""
        hashes = np.zeros(self.n_rows, np.uint64)
        for values in self.values:
            hashes = hash_array(hashes ^ _hashed(values))
        return np.lexsort([weights, hashes])


def _hashed(values: np.ndarray) -> np.ndarray:
    whole = np.nan_to_num(np.rint(values * 10**DECIMALS), nan=np.iinfo(np.int32).min)
    return hash_array(whole.astype(np.int64) + 1)  # 0 would hash to 0
