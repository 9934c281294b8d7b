"""The part of a segmentation that reads new rows, labels them, and says what is odd about them."""

import unicodedata
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._notes import Note
from .._reading import Parsed, Rules, parse
from .._table import Column, Schema, as_frame
from . import _drift
from ._coded import Coded
from ._fields import Field, read_all
from ._rows import Labelled
from ._scorecard import Scorecard


@dataclass(frozen=True)
class Model:
    clustered: list[Field]
    described: list[Field]
    scorecard: Scorecard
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

    def label(self, X: Any, reading: Rules, names: tuple[Hashable, ...], *, whole: bool) -> Labelled:
        """`X` is a table, or one that the command line has read already. `names` are the fitted table's."""
        frame = self._align(X.frame if isinstance(X, Parsed) else X, names)
        parsed = X if isinstance(X, Parsed) else parse(frame, rules=self.rules(reading, whole=whole))
        frame = frame if isinstance(X, Parsed) else parsed.frame
        described = [field for field in self.described if whole and field.source in frame.columns]

        filled = frame.copy(deep=False)
        for field in self.clustered:
            if field.source not in filled.columns:
                filled[field.source] = np.nan
        table = read_all([*self.clustered, *described], filled)
        coded = Coded.of(self.clustered, table, filled)
        labels = self.scorecard.assign(coded)
        return Labelled(frame, self.clustered, described, table, coded, labels, None, parsed.notes)

    def doubts(self, rows: Labelled, fitted_sizes: np.ndarray) -> list[Note]:
        notes: list[Note | None] = []
        present = [field for field in self.clustered if field.source in rows.frame.columns]
        for source in dict.fromkeys(field.source for field in present):
            fields = [field for field in present if field.source == source]
            baseline = self.baselines and self.baselines[fields[0].name]
            notes.append(_drift.surprise(fields[0], rows.frame[source], baseline or None))
            notes.append(_drift.unseen_options(fields, rows.frame[source]))

        n_blank = np.count_nonzero(self.scorecard.blank(rows.coded))
        if n_blank:
            fate = (
                "their segment means nothing" if self.scorecard.fallback is None else "they join the largest"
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

    def _align(self, X: Any, names: tuple[Hashable, ...]) -> pd.DataFrame:
        """Only the columns that have a say are needed."""
        if isinstance(X, pd.DataFrame):  # some versions of pyarrow took the letters of a name apart
            composed = {unicodedata.normalize("NFC", name): name for name in names if isinstance(name, str)}
            X = as_frame(X).rename(
                columns={new: old for new, old in composed.items() if old not in X.columns}
            )
        sources = dict.fromkeys(self.clustered[j].source for j in self.scorecard.columns)
        needed = tuple(Column(source, "nominal") for source in sources)
        return Schema(needed, names).align(X, "the segmentation")
