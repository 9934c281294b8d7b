"""All that is needed to put a row in its segment."""

from dataclasses import dataclass, replace

import numpy as np

from .._core.threads import blocks
from ._encode import Coded

BLOCK_ROWS = 50_000  # labelled at a time, which bounds the memory


@dataclass
class CostModel:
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
    fallback: int | None = None  # the segment of a blank row; without one, it is scored like any other

    @property
    def n_segments(self) -> int:
        return int(self.segment_of.max()) + 1

    @property
    def columns(self) -> list[int]:
        """Those that have a say."""
        return sorted([*self.numbers, *self.categories])

    def blank(self, coded: Coded) -> np.ndarray:
        """The rows that give nothing to go on."""
        return coded.blank(self.columns)

    def component_costs(self, coded: Coded) -> np.ndarray:
        """(rows, components). Added column by column, so that no row's costs depend on the rows beside it."""
        costs = np.tile(self.base, (coded.n_rows, 1))
        for column, (factor, centres) in sorted(self.numbers.items()):
            costs += np.nan_to_num(factor * (coded.values[column, :, None] - centres) ** 2, copy=False)
        for column, table in sorted(self.categories.items()):
            costs += table[coded.values[column].astype(np.intp)]
        return costs

    def segment_costs(self, coded: Coded) -> np.ndarray:
        """(rows, segments): each row's cost in each segment's cheapest component."""
        costs = self.component_costs(coded)
        return np.column_stack([costs[:, self.segment_of == s].min(axis=1) for s in range(self.n_segments)])

    def of_numbers(self, columns: list[int]) -> "CostModel":
        """The model in which only these numbers have a say."""
        return replace(
            self, numbers={j: self.numbers[j] for j in self.numbers if j in columns}, categories={}
        )

    def assign(self, coded: Coded) -> np.ndarray:
        """Each row's segment."""
        labels = np.empty(coded.n_rows, dtype=int)
        for block in blocks(coded.n_rows, BLOCK_ROWS):
            labels[block] = self.segment_of[self.component_costs(coded.rows(block)).argmin(axis=1)]
        if self.fallback is not None:
            labels[self.blank(coded)] = self.fallback
        return labels
