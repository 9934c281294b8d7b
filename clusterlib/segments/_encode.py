"""Step 2: a table as its fields read it: in its own units for people, and as arrays for the model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.util import hash_array

from .._notes import InputError, Note
from .._reading import Parsed
from .._table import Column
from .._table.options import check_sample_weight
from ._fields import Field

DECIMALS = 6  # of a standard score; later ones may be rounding, as after a change of units


@dataclass(frozen=True)
class Coded:
    values: np.ndarray  # (columns, rows): standard scores with NaN where missing, or a category's codes
    n_codes: np.ndarray  # (columns,): 0 for a number
    is_uninformative: np.ndarray  # (columns, rows): whether a cell is missing, or a level never seen
    is_box: np.ndarray  # (columns,)

    @property
    def n_rows(self) -> int:
        return self.values.shape[1]

    @property
    def is_category(self) -> np.ndarray:
        return self.n_codes > 0

    @property
    def is_missing(self) -> np.ndarray:
        """(columns, rows)"""
        return np.isnan(self.values) | (
            self.is_category[:, None] & (self.values == self.n_codes[:, None] - 1)
        )

    def blank(self, columns: list[int] | slice = slice(None)) -> np.ndarray:
        """The rows that say nothing in these columns. Among tick boxes alone, no tick is an answer."""
        return np.asarray(self.is_uninformative[columns].all(axis=0) & ~self.is_box[columns].all())

    def rows(self, which: np.ndarray | slice) -> "Coded":
        return Coded(self.values[:, which], self.n_codes, self.is_uninformative[:, which], self.is_box)

    def column_order(self, names: list[str]) -> np.ndarray:
        """The columns, sorted by a hash of the values that each holds, and then by name."""
        hashes = [_hashed(values).sum() for values in self.values]
        return np.array(sorted(range(len(names)), key=lambda j: (hashes[j], names[j])))

    def row_order(self, weights: np.ndarray) -> np.ndarray:
        """The rows, sorted by a hash of their cells that owes nothing to the order of the columns."""
        hashes = np.zeros(self.n_rows, np.uint64)
        for values in self.values:
            cells = _hashed(values)
            hashes += hash_array(cells ^ cells.sum())
        return np.lexsort([weights, hashes])


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame  # all of its columns, with the text of the model's ones read
    clustered: list[Field]  # the model's; a column that the table lacks is all missing in `table`
    described: list[Field]  # only those that the table has
    table: pd.DataFrame  # those fields by name, in their own units
    coded: Coded  # the clustered ones
    row_weights: np.ndarray | None
    notes: list[Note]  # on reading it

    @property
    def fields(self) -> list[Field]:
        return [*self.clustered, *self.described]

    @property
    def weights(self) -> np.ndarray:
        return np.ones(len(self.frame)) if self.row_weights is None else self.row_weights


@dataclass(frozen=True)
class Labelled(Table):
    labels: np.ndarray

    def sizes(self, k: int) -> np.ndarray:
        """Each segment's rows, or the sum of their weights."""
        return np.bincount(self.labels, self.row_weights, k)


def encode(
    parsed: Parsed, clustered: list[Field], described: list[Field], row_weights: np.ndarray | None = None
) -> Table:
    frame = parsed.frame
    fields = [*clustered, *described]
    nothing = pd.Series(np.nan, frame.index)
    sources = [frame.get(field.source, nothing) for field in fields]
    read = [field.read(source) for field, source in zip(fields, sources, strict=True)]

    values = np.empty((len(clustered), len(frame)))
    is_uninformative = np.empty(values.shape, bool)
    for j, field in enumerate(clustered):
        values[j] = field.code(read[j])
        is_uninformative[j] = sources[j].isna() if field.option else read[j].isna()
        if field.is_category and field.rare == ():
            is_uninformative[j] |= values[j] == len(field.levels)
    n_codes = np.array([field.n_codes for field in clustered])
    coded = Coded(values, n_codes, is_uninformative, np.array([field.is_box for field in clustered]))

    # By position, so that neither repeated row labels nor names that are tuples get aligned.
    table = pd.DataFrame({j: column.array for j, column in enumerate(read)}, frame.index)
    table.columns = pd.Index([field.name for field in fields], tupleize_cols=False)
    return Table(frame, clustered, described, table, coded, row_weights, parsed.notes)


def read_row_weights(weights: Any, frame: pd.DataFrame) -> np.ndarray | None:
    """A weight for each row, from an array or from a column."""
    if not isinstance(weights, pd.Series):
        return check_sample_weight(weights, len(frame))
    is_shuffled = not weights.index.equals(frame.index) and weights.index.isin(frame.index).all()
    if is_shuffled and len(weights) == len(frame):
        raise ValueError(
            "sample_weight has the table's index in another order; use .reindex() or .to_numpy()"
        )
    numbers = Column(weights.name, "interval").numbers(weights)
    bad = np.flatnonzero(~(numbers >= 0))
    if len(bad):
        raise InputError(
            f"column {weights.name!r} weights the rows, but is missing or negative in {len(bad):,} of them, "
            f"first in row {bad[0] + 1}; give each row a weight of 0 or more",
            weights.name,
        )
    return check_sample_weight(numbers, len(frame))


def _hashed(values: np.ndarray) -> np.ndarray:
    whole = np.nan_to_num(np.rint(values * 10**DECIMALS), nan=np.iinfo(np.int32).min)
    return hash_array(whole.astype(np.int64) + 1)  # 0 would hash to 0
