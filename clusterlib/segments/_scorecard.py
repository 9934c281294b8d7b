"""All that is needed to put a row in its segment."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._core.threads import blocks

BLOCK_ROWS = 50_000  # labelled at a time, which bounds the memory


@dataclass
class Scorecard:
    """A row joins the segment of its cheapest component, the first component on a tie.

    A component is one class of the fitted mixture. Each is a segment of its own until segments are merged.
    Its cost is `base` plus a term for each column. A number's term is `factor * (z - centre)^2`, or 0 if it
    is missing. A category's term is looked up by its code. Columns go by their position in the coded table,
    and one without a term has no say.
    """

    base: np.ndarray  # (components,)
    numbers: dict[int, tuple[float, np.ndarray]]  # column: factor, (components,) centres
    categories: dict[int, np.ndarray]  # column: (codes, components)
    segment_of: np.ndarray  # (components,) each one's segment

    @property
    def n_segments(self) -> int:
        return int(self.segment_of.max()) + 1

    def component_costs(self, coded: pd.DataFrame) -> np.ndarray:
        """(rows, components). Added column by column, so that no row's costs depend on the rows beside it."""
        costs = np.tile(self.base, (len(coded), 1))
        for column, (factor, centres) in sorted(self.numbers.items()):
            scores = coded[column].to_numpy()[:, None]
            costs += np.nan_to_num(factor * (scores - centres) ** 2, copy=False)
        for column, table in sorted(self.categories.items()):
            costs += table[coded[column].cat.codes.to_numpy()]
        return costs

    def segment_costs(self, coded: pd.DataFrame) -> np.ndarray:
        """(rows, segments): a segment costs what its cheapest component does."""
        costs = self.component_costs(coded)
        cheapest = [costs[:, self.segment_of == segment].min(axis=1) for segment in range(self.n_segments)]
        return np.column_stack(cheapest)

    def assign(self, coded: pd.DataFrame) -> np.ndarray:
        """Each row's segment."""
        components = np.empty(len(coded), dtype=int)
        for block in blocks(len(coded), BLOCK_ROWS):
            components[block] = self.component_costs(coded.iloc[block]).argmin(axis=1)
        return self.segment_of[components]

    def reordered(self, order: np.ndarray) -> "Scorecard":
        """The components in another order, each a segment of its own."""
        numbers = {column: (factor, centres[order]) for column, (factor, centres) in self.numbers.items()}
        categories = {column: table[:, order] for column, table in self.categories.items()}
        return Scorecard(self.base[order], numbers, categories, np.arange(len(order)))

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle of version 0.1.0 has no merged segments, and so no `segment_of`."""
        self.segment_of = np.arange(len(state["base"]))
        self.__dict__.update(state)
