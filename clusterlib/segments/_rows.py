"""A table as a segmentation sees it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._notes import Note
from ._coded import Coded
from ._fields import Field


@dataclass(frozen=True)
class Labelled:
    frame: pd.DataFrame  # all of its columns, with the text of the model's ones read
    clustered: list[Field]  # the model's; a column that the table lacks is all missing in `table`
    described: list[Field]  # only those that the table has
    table: pd.DataFrame  # those fields by name, in their own units
    coded: Coded
    labels: np.ndarray
    row_weights: np.ndarray | None
    notes: list[Note]  # on reading it

    @property
    def weights(self) -> np.ndarray:
        return np.ones(len(self.labels)) if self.row_weights is None else self.row_weights

    def sizes(self, k: int) -> np.ndarray:
        """Each segment's rows, or the sum of their weights."""
        return np.bincount(self.labels, self.row_weights, k)
