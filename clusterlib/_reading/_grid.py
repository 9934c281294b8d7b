"""A grid of cells, and the questions that are asked of a few of its rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ._numbers import NUMBER
from ._text import MISSING, PLACEHOLDER, QUOTED_LENGTH, SPACES, as_arrow, cell_text, clean, matches

VALUE = rf"{NUMBER}|\d+[-/.:]\d+[-/.:]\d.*|\d+:\d\d"  # a number, a date or a time
YEAR = r"(?:19|20)\d\d"
NO_VALUE = f"{MISSING}|{PLACEHOLDER}"
HEAD_ROWS = 100  # at the top, that show what the columns hold


@dataclass(frozen=True)
class Grid:
    """The rows of a file that are not empty."""

    cells: pd.DataFrame  # by line number
    filled: np.ndarray  # (rows, columns): whether a cell holds more than spaces
    after_blank: np.ndarray  # (rows,): whether an empty line stands above

    @classmethod
    def of(cls, cells: pd.DataFrame) -> "Grid":
        filled = np.array([_filled(column) for _, column in cells.items()], bool).T
        if not filled.any():
            raise ValueError("the file is empty")
        is_blank = filled.sum(axis=1) == 0
        return cls(cells, filled, np.append(False, is_blank[:-1]))[~is_blank]

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, rows: slice | np.ndarray) -> "Grid":
        return Grid(self.cells.iloc[rows], self.filled[rows], self.after_blank[rows])

    def line(self, row: int | np.integer) -> int:
        return int(self.cells.index[row])

    def texts(self, columns: slice | np.ndarray | list[int] = slice(None)) -> np.ndarray:
        """The cells as clean text. For a few rows only."""
        cells = self.cells.iloc[:, columns].to_numpy(object, na_value="")
        texts = pa.array(
            [cell if isinstance(cell, str) else cell_text(cell) for cell in cells.flat], pa.string()
        )
        return clean(texts).to_numpy(zero_copy_only=False).reshape(cells.shape)

    def column(self, position: int) -> pa.Array:
        """One column's cells as text, as they are written."""
        return as_arrow(self.cells.iloc[:, position].astype("string[pyarrow]")).fill_null("")

    def quote(self, row: int) -> str:
        """The start of a row, for an error. Notes quote nothing, since they are saved with a model."""
        [texts] = self[row : row + 1].texts()
        return repr(" ".join(filter(None, texts))[:QUOTED_LENGTH].strip())


def match(texts: np.ndarray, pattern: str) -> np.ndarray:
    """Which cells are filled, and match the pattern."""
    return matches(pa.array(texts.ravel(), pa.string()), pattern).reshape(texts.shape) & (texts != "")


def numeric_columns(texts: np.ndarray) -> np.ndarray:
    """The columns in which most of these rows' filled cells are values."""
    return 2 * match(texts, VALUE).sum(axis=0) > (texts != "").sum(axis=0)


def _filled(column: pd.Series) -> np.ndarray:
    if column.dtype == object:
        return np.array(
            [bool(c.strip(SPACES)) if isinstance(c, str) else c is not None for c in column], bool
        )
    return pc.binary_length(pc.utf8_trim(pa.array(column), SPACES)).fill_null(0).to_numpy() > 0
