"""The part of a segmentation that reads new rows and labels them."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from .._reading import Rules
from . import _drift
from ._cost_model import CostModel
from ._fields import Field


@dataclass(frozen=True)
class Model:
    clustered: list[Field]
    described: list[Field]
    cost_model: CostModel
    weight_column: Hashable | None = None
    is_weighted: bool = False
    # Format 1 has none of these.
    baselines: dict[Hashable, _drift.Baseline] | None = None
    overlaps: np.ndarray | None = None  # with the bootstrap refits, from which stability follows
    weighted_sizes: np.ndarray | None = None  # of the segments, if the rows had weights

    def rules(self, reading: Rules, *, whole: bool) -> Rules:
        """The reading rules of the clustered columns and, if `whole`, of all that the model knows."""
        sources = {field.source for field in self.clustered}
        rules = {name: rule for name, rule in reading.items() if whole or name in sources}
        for field in [*self.clustered, *self.described]:
            if field.column.clock == "duration" and field.name in rules:  # format 1 could not read these
                rules[field.name] = rules[field.name] | {"kind": "duration"}
        return rules
