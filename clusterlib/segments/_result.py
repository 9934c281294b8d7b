"""What `segment` found, as a plain record. The report, the workbook and the saved file read this."""

import unicodedata
from collections.abc import Hashable
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from .._notes import InputError, Note, Remedy
from .._reading import Parsed, Rules, parse
from .._table import Column, Schema, as_frame
from ._cost_model import CostModel
from ._drift import drift_notes, is_unchanged
from ._encode import Labelled, encode, read_row_weights
from ._explain import Explanation
from ._fields import Field
from ._search_notes import runner_up


@dataclass(frozen=True)
class Model:
    """The part of a segmentation that reads new rows and labels them."""

    clustered: list[Field]
    described: list[Field]
    cost_model: CostModel
    weight_column: Hashable | None
    weight_reading: dict[str, Any] | None
    is_weighted: bool
    # Format 1 has neither of these.
    overlaps: np.ndarray | None  # with the bootstrap refits, from which stability follows
    weighted_sizes: np.ndarray | None  # of the segments, if the rows had weights

    @property
    def fields(self) -> list[Field]:
        return [*self.clustered, *self.described]

    @property
    def has_baselines(self) -> bool:
        return self.clustered[0].baseline is not None

    @property
    def reading(self) -> Rules:
        of_weights = {} if self.weight_column is None else {self.weight_column: self.weight_reading or {}}
        return {field.source: field.reading for field in self.fields} | of_weights

    def rules(self, *, whole: bool) -> Rules:
        """The reading rules of the clustered columns and, if `whole`, of all that the model knows."""
        rules = self.reading if whole else {field.source: field.reading for field in self.clustered}
        for field in self.fields:
            if field.clock == "duration" and field.name in rules:  # format 1 could not read these
                rules[field.name] = field.reading | {"kind": "duration"}
        return rules


@dataclass(eq=False, repr=False, kw_only=True)
class Result(Explanation):
    """The attributes of a `Segmentation`, and the steps that its methods share."""

    labels: pd.Series
    structure: str
    reason: str
    remarks: list[Note]  # the `notes` as data, so that the command line can spell their remedies as flags
    stability: pd.Series
    candidates: pd.DataFrame
    columns: pd.DataFrame
    borders: pd.DataFrame
    splits: pd.DataFrame
    model: Model
    own_names: frozenset[str] = frozenset()  # those that the user gave
    row_weights: np.ndarray | None = None  # of the fitted rows; they are not saved

    @property
    def n_clusters(self) -> int:
        return len(self.names)

    @property
    def notes(self) -> list[str]:
        return [str(note) for note in self.remarks]

    @property
    def reading(self) -> Rules:
        return self.model.reading

    @property
    def table_columns(self) -> list[Hashable]:
        """The fitted table's columns. `columns` also lists the options of those that were split."""
        options = {field.name for field in self.model.fields if field.name != field.source}
        return [name for name in self.columns.index if name not in options]

    @property
    def is_merged(self) -> bool:
        return len(self.model.cost_model.base) > self.n_clusters

    @property
    def row_counts(self) -> np.ndarray:
        return np.bincount(self.labels, minlength=self.n_clusters)

    @property
    def sizes(self) -> pd.Series:
        """The number of rows in each segment, or the sum of their weights."""
        weighted = self.model.weighted_sizes
        return pd.Series(self.row_counts if weighted is None else weighted, self.names.index, name="rows")

    @property
    def runner_up(self) -> int | None:
        """The best number of segments after the chosen one, if another was allowed."""
        return runner_up(self.candidates)

    def label(self, X: Any, *, whole: bool = False) -> Labelled:
        """X's rows with their segments; if `whole`, with the described columns too.

        X is a table, or one that the command line has read already.
        """
        if isinstance(X, Parsed):
            parsed = replace(X, frame=self._align(X.frame))
        else:
            parsed = parse(self._align(X), rules=self.model.rules(whole=whole))
        described = [field for field in self.model.described if whole and field.source in parsed.frame]
        table = encode(parsed, self.model.clustered, described)
        return Labelled(**vars(table), labels=self.model.cost_model.assign(table.coded))

    def label_weighted(self, X: Any, sample_weight: Any) -> Labelled:
        """All of X that the model knows, with the rows weighted as they were at fit."""
        rows = self.label(X, whole=True)
        column = sample_weight if isinstance(sample_weight, str) else self.model.weight_column
        if isinstance(sample_weight, str | None) and column in rows.frame.columns:
            sample_weight = rows.frame[column]
        elif (
            sample_weight is None
            and self.row_weights is not None
            and np.array_equal(rows.labels, self.labels)
        ):
            sample_weight = self.row_weights
        elif isinstance(sample_weight, str) or (sample_weight is None and self.model.is_weighted):
            lack = "they are not saved" if column is None else f"the table lacks column {column!r}"
            remedy = Remedy("sample_weight", "COLUMN", "To name a column of weights")
            raise InputError(f"the rows need their weights, but {lack}.", column, (remedy,))
        rows = replace(rows, row_weights=read_row_weights(sample_weight, rows.frame))
        if not (rows.weights * ~rows.coded.blank()).any():
            raise ValueError("no row has a value in any column that the segments go by")
        return rows

    def is_fitted_on(self, rows: Labelled) -> bool:
        """Whether these are the rows that its figures are of: those of the fit, or of the last merge.

        Labels alone do not tell, since next month the same people may well be in the same segments.
        """
        present = [field for field in rows.fields if field.source in rows.frame.columns]
        is_alike = self.is_merged or all(is_unchanged(field, rows) for field in present)
        return is_alike and np.array_equal(rows.labels, self.labels)

    def doubts(self, rows: Labelled) -> list[Note]:
        """What makes the rows' segments doubtful. What the fit has said of its own table is no news."""
        said = set(self.notes)
        of_columns = [note for note in rows.notes if note.column is not None]
        news = [note for note in of_columns if str(note.without_examples()) not in said]
        return news + drift_notes(rows, self.model.cost_model, self.row_counts)

    def probabilities(self, rows: Labelled) -> pd.DataFrame:
        cost_model = self.model.cost_model
        by_component = softmax(-cost_model.component_costs(rows.coded), axis=1)
        by_segment = by_component @ np.eye(self.n_clusters)[cost_model.segment_of]
        if cost_model.fallback is not None:
            by_segment[cost_model.blank(rows.coded)] = self.sizes / self.sizes.sum()
        return pd.DataFrame(by_segment, rows.frame.index, self.names.index)

    def check_segment(self, segment: Any) -> int:
        if isinstance(segment, bool) or not isinstance(segment, Integral) or segment not in self.names.index:
            raise ValueError(f"there is no segment {segment!r}; they are numbered 0 to {self.n_clusters - 1}")
        return int(segment)

    def _align(self, X: Any) -> pd.DataFrame:
        """X under the fitted table's column names. Only the columns that have a say are needed."""
        model = self.model
        names = tuple(self.table_columns)
        if isinstance(X, pd.DataFrame):  # in format 1, a name's letters and accents may stand apart
            composed = {unicodedata.normalize("NFC", name): name for name in names if isinstance(name, str)}
            X = as_frame(X).rename(columns={new: old for new, old in composed.items() if old not in X})
        sources = dict.fromkeys(model.clustered[j].source for j in model.cost_model.columns)
        needed = tuple(Column(source, "nominal") for source in sources)
        return Schema(needed, names).align(X, "the segmentation")
