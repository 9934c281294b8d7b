"""The part of a segmentation that reads new rows, labels them, and says what is odd about them."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from .._notes import Note
from .._reading import Rules
from . import _drift
from ._cost_model import CostModel
from ._encode import Labelled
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

    def doubts(self, rows: Labelled, fitted_sizes: np.ndarray) -> list[Note]:
        notes: list[Note | None] = []
        present = [field for field in self.clustered if field.source in rows.frame.columns]
        for source in dict.fromkeys(field.source for field in present):
            fields = [field for field in present if field.source == source]
            baseline = self.baselines and self.baselines[fields[0].name]
            notes.append(_drift.surprise(fields[0], rows.frame[source], baseline or None))
            notes.append(_drift.unseen_options(fields, rows.frame[source]))

        n_blank = np.count_nonzero(self.cost_model.blank(rows.coded))
        if n_blank:
            fate = (
                "their segment means nothing" if self.cost_model.fallback is None else "they join the largest"
            )
            text = (
                f"{n_blank:,} of {len(rows.labels):,} rows have nothing to tell their segment by, so {fate}."
            )
            notes.append(Note(text))
        if self.baselines is not None:
            notes += _drift.shift_notes(
                rows, _drift.drift_table(rows, self.baselines, fitted_sizes), fitted_sizes
            )
        return [note for note in notes if note]
