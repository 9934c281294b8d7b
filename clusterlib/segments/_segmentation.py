"""The result of `segment`."""

import warnings
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from .._describe import show_share
from .._notes import InputError, Note, Remedy
from .._output import FilePath, whole_file
from . import _judge, _saved
from ._drift import drift_table
from ._explain import explain
from ._model import Model
from ._prepare import read_row_weights
from ._rows import Labelled
from ._sample import draw
from ._scorecard import largest_first
from ._search_notes import runner_up, verdict_notes


@dataclass(eq=False, repr=False, kw_only=True)
class Segmentation:
    """Segments of a table, with their explanation. Made by `segment` or `load_segmentation`.

    Segments are numbered from 0, largest first.

    Attributes
    ----------
    labels : Series
        Each row's segment, on the table's index (after loading, on 0, 1, 2 ...).
    structure, reason : str
        "strong", "weak" or "none", and why.
    notes : list of str
        Each automatic choice, and how to overrule it.
    names, stability : Series by segment
        A name made from its traits; its mean Jaccard overlap with its match in bootstrap refits.
    importance : Series by column
        The column's part of the information that the clustered columns hold about the segments.
    traits, described, columns, profile, rules : DataFrame
        Each segment's most telling traits; the described columns, with 95% intervals; what was done with each
        column; the results of `profile` and `rules`.
    borders, candidates, splits : DataFrame
        Which segments stand apart; the values of k that were tried; how the segments split as k grows.
    reading : dict
        The rule by which each column's text is read.

    Examples
    --------
    >>> from clusterlib import segment
    >>> table = pd.DataFrame({"spend": [*range(10, 40), *range(500, 520)] * 2})
    >>> result = segment(table).rename({0: "Small", 1: "Large"})
    >>> result.names[result.predict(pd.DataFrame({"spend": [480]}))].tolist()
    ['Large']
    """

    labels: pd.Series
    structure: str
    reason: str
    notes: list[str]
    names: pd.Series
    stability: pd.Series
    importance: pd.Series
    traits: pd.DataFrame
    described: pd.DataFrame
    candidates: pd.DataFrame
    columns: pd.DataFrame
    profile: pd.DataFrame
    rules: pd.DataFrame
    borders: pd.DataFrame
    splits: pd.DataFrame
    reading: dict[Hashable, Any]
    _model: Model
    _remedies: dict[str, Note] = field(default_factory=dict)  # each of `notes` that has any, as data
    _own_names: frozenset[str] = frozenset()  # those that the user gave
    _row_weights: np.ndarray | None = None  # of the fitted rows; they are not saved

    @property
    def n_clusters(self) -> int:
        return len(self.names)

    @property
    def sizes(self) -> pd.Series:
        """The number of rows in each segment, or the sum of their weights."""
        weighted = self._model.weighted_sizes
        return pd.Series(self._row_counts if weighted is None else weighted, self.names.index, name="rows")

    @property
    def runner_up(self) -> int | None:
        """The best number of segments after the chosen one, if another was allowed."""
        return runner_up(self.candidates)

    def predict(self, X: Any, *, warn: bool = True) -> pd.Series:
        """Each row's segment. Columns go by name. With `warn`, each sentence of `check` is a warning."""
        rows = self._scored(X, warn)
        return pd.Series(rows.labels, rows.frame.index, name="segment")

    def predict_proba(self, X: Any, *, warn: bool = True) -> pd.DataFrame:
        """The model's probability that each row belongs to each segment."""
        return self._probabilities(self._scored(X, warn))

    def check(self, X: Any) -> list[str]:
        """Sentences on whatever makes X's segments doubtful: unseen or unreadable values, and large drift."""
        return [str(note) for note in self._doubts(self._label(X))]

    def drift(self, X: Any) -> pd.DataFrame:
        """How far each column, and the segments' shares, have moved since the fit."""
        if self._model.baselines is None:
            raise ValueError(
                "this model was saved in format 1, which lacks the fitted table's distributions that drift "
                "is measured against; segment that table again"
            )
        return drift_table(self._label(X, whole=True), self._model.baselines, self._row_counts)

    def prepare(self, X: Any) -> pd.DataFrame:
        """The clustered and described columns that X has, as they are read: in their own units."""
        rows = self._label(X, whole=True)
        present = {own.name for own in [*rows.clustered, *rows.described] if own.source in rows.frame.columns}
        return rows.table[[name for name in self.columns.index if name in present]]

    def rename(self, names: Mapping[int, str]) -> "Segmentation":
        """A new segmentation, in which some segments have names of your own."""
        if not isinstance(names, Mapping | pd.Series):
            raise ValueError(f"names must map segments to text, as in {{0: 'Loyal'}}, not {names!r}")
        renamed = self.names.copy()
        for segment, name in names.items():
            if not isinstance(name, str) or not name.strip():
                raise ValueError(
                    f"the name of segment {segment!r} must be text that is not empty, not {name!r}"
                )
            renamed[self._check_segment(segment)] = name
        if not renamed.is_unique:
            raise ValueError(
                f"two segments would be named {renamed[renamed.duplicated()].iloc[0]!r}; change one"
            )
        return replace(self, names=renamed, _own_names=self._own_names | {name for _, name in names.items()})

    def merge(self, X: Any, segments: Iterable[int], *, sample_weight: Any = None) -> "Segmentation":
        """A new segmentation, in which some segments are one. It is judged and explained again on X.

        The segments are numbered again, largest first. Names of your own stay with those that are not merged.
        """
        return self._merged(X, [segments], sample_weight)[0]

    def report(self, X: Any, path: FilePath, *, title: str = "", sample_weight: Any = None) -> None:
        """Write one HTML page on the segments of X, which opens offline. X is usually the fitted table."""
        from .report import render

        with whole_file(path) as draft:
            page = render(*self._seen_in(X, sample_weight), title=title)
            draft.write_text(page, "utf-8", errors="replace")

    def to_excel(self, X: Any, path: FilePath, *, sample_weight: Any = None) -> None:
        """Write a workbook: the segments of X, their profiles beside the whole table's, and their members."""
        from ._workbook import write_workbook

        with whole_file(path) as draft:
            write_workbook(*self._seen_in(X, sample_weight), draft)

    def to_sql(self, table: str, *, dialect: str = "duckdb") -> str:
        """A SELECT of the table's columns and `segment`, for a table whose columns are typed."""
        from ._sql import to_sql

        return to_sql(self._model, self.reading, table, dialect)

    def save(self, path: FilePath) -> None:
        """Write the segmentation as JSON, whole or not at all. It holds no ids and no free text."""
        _saved.write(vars(self), path)

    def __repr__(self) -> str:
        lines = [f"{self.n_clusters} segments of {len(self.labels):,} rows; structure: {self.structure}"]
        shares = self.sizes / self.sizes.sum()
        lines += [
            f"{segment:>3} {show_share(share):>4}  {self.names[segment]}" for segment, share in shares.items()
        ]
        return "\n".join(lines)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_costs" in state:  # a pickle of version 0.1.0
            state["_model"] = Model(state.pop("_clustered"), state.pop("_described"), state.pop("_costs"))
            state |= {"_remedies": {}, **_saved.tables_that_format_1_lacks()}
        self.__dict__.update(state)

    @property
    def _row_counts(self) -> np.ndarray:
        return np.bincount(self.labels, minlength=self.n_clusters)

    def _notes(self) -> list[Note]:
        return [self._remedies.get(text, Note(text)) for text in self.notes]

    def _label(self, X: Any, *, whole: bool = False) -> Labelled:
        options = {
            own.name for own in [*self._model.clustered, *self._model.described] if own.name != own.source
        }
        names = tuple(name for name in self.columns.index if name not in options)
        return self._model.label(X, self.reading, names, whole=whole)

    def _scored(self, X: Any, warn: bool) -> Labelled:
        rows = self._label(X)
        for note in self._doubts(rows) if warn else ():
            warnings.warn(str(note), stacklevel=3)
        return rows

    def _doubts(self, rows: Labelled) -> list[Note]:
        """What the fit has said of its own table is no news."""
        of_reading = [note for note in rows.notes if note.column is not None and str(note) not in self.notes]
        return of_reading + self._model.doubts(rows, self._row_counts)

    def _probabilities(self, rows: Labelled) -> pd.DataFrame:
        scorecard = self._model.scorecard
        by_component = softmax(-scorecard.component_costs(rows.coded), axis=1)
        by_segment = by_component @ np.eye(self.n_clusters)[scorecard.segment_of]
        if scorecard.fallback is not None:
            by_segment[scorecard.blank(rows.coded)] = self.sizes / self.sizes.sum()
        return pd.DataFrame(by_segment, rows.frame.index, self.names.index)

    def _check_segment(self, segment: Any) -> int:
        if isinstance(segment, bool) or not isinstance(segment, Integral) or segment not in self.names.index:
            raise ValueError(f"there is no segment {segment!r}; they are numbered 0 to {self.n_clusters - 1}")
        return int(segment)

    def _weighted(self, X: Any, sample_weight: Any) -> Labelled:
        """All of X that the model knows, with the rows weighted as they were at fit."""
        rows = self._label(X, whole=True)
        column = sample_weight if isinstance(sample_weight, str) else self._model.weight_column
        if isinstance(sample_weight, str | None) and column in rows.frame.columns:
            sample_weight = rows.frame[column]
        elif sample_weight is None and self._row_weights is not None and self._fitted(rows):
            sample_weight = self._row_weights
        elif isinstance(sample_weight, str) or (sample_weight is None and self._model.is_weighted):
            lack = "they are not saved" if column is None else f"the table lacks column {column!r}"
            remedy = Remedy("sample_weight", "COLUMN", "To name a column of weights")
            raise InputError(f"the rows need their weights, but {lack}.", column, (remedy,))
        rows = replace(rows, row_weights=read_row_weights(sample_weight, rows.frame))
        if not (rows.weights * ~rows.coded.blank()).any():
            raise ValueError("no row has a value in any column that the segments go by")
        return rows

    def _fitted(self, rows: Labelled) -> bool:
        return np.array_equal(rows.labels, self.labels)

    def _seen_in(self, X: Any, sample_weight: Any) -> tuple["Segmentation", Labelled]:
        """The same segments, names and verdict, with their figures counted on X."""
        rows = self._weighted(X, sample_weight)
        figures = vars(explain(rows, self._model.scorecard)) | {"names": self.names}
        return replace(self, **figures), rows

    def _merged(
        self, X: Any, groups: list[Iterable[int]], sample_weight: Any
    ) -> tuple["Segmentation", np.ndarray]:
        """The merged segmentation, and the new number of each old segment."""
        joined, merge_notes = self._joined(groups)
        notes = [note for note in self._notes() if note not in self._verdict_notes()] + merge_notes
        k = joined.max() + 1
        if k < 2:
            raise ValueError("merging all the segments would leave only one; merge fewer")

        rows = self._weighted(X, sample_weight)
        if not np.bincount(joined[rows.labels], rows.weights, k).all():
            raise ValueError("the table has no rows in some segment; merge on the table that was segmented")
        before = self._model.scorecard
        # Blank rows follow the largest segment, and so have no say in which that is.
        telling = rows.weights if before.fallback is None else rows.weights * ~before.blank(rows.coded)
        numbers = largest_first(joined[rows.labels], telling, k)[joined]
        scorecard = replace(before, segment_of=numbers[before.segment_of])
        rows = replace(rows, labels=scorecard.assign(rows.coded))

        is_alone = np.bincount(numbers)[numbers] == 1
        overlaps = self._model.overlaps
        if overlaps is None:
            stability = np.full(k, np.nan)
            stability[numbers[is_alone]] = self.stability[is_alone]
            notes.append(
                Note("Format 1 lacks the resamples from which a merged segment's stability follows.")
            )
        else:
            stability = _judge.stability(overlaps, scorecard.segment_of)
        borders = _judge.find_borders(scorecard, draw(rows.coded, rows.weights, seed=0))
        structure, reason = _judge.verdict(borders, stability, self.structure != "none", len(rows.labels))
        notes += verdict_notes(structure, reason, stability)

        explanation = explain(rows, scorecard)
        for old, name in self.names[is_alone].items():
            if name in self._own_names and name not in set(explanation.names):
                explanation.names[numbers[old]] = name
        sizes = None if rows.row_weights is None else rows.sizes(k)
        merged = replace(
            self,
            **vars(explanation),
            labels=pd.Series(rows.labels, rows.frame.index, name="segment"),
            structure=structure,
            reason=reason,
            notes=[str(note) for note in notes],
            stability=pd.Series(stability, explanation.names.index, name="stability"),
            borders=borders,
            _model=replace(self._model, scorecard=scorecard, weighted_sizes=sizes),
            _row_weights=rows.row_weights,
        )
        return merged, numbers

    def _joined(self, groups: list[Iterable[int]]) -> tuple[np.ndarray, list[Note]]:
        """A number from 0 for each segment, which those of one group share, and a note on each group."""
        joined = np.arange(self.n_clusters)
        notes = []
        for group in groups:
            listed = group if np.iterable(group) else []
            members = sorted({self._check_segment(segment) for segment in listed})
            if len(members) < 2:
                raise ValueError(f"a merge needs two or more different segments, as in [3, 4], not {group!r}")
            is_joining = np.isin(joined, joined[members])  # with those that an earlier group tied to them
            joined[is_joining] = joined[members].min()
            notes.append(Note(f"Merged into one segment: {'; '.join(self.names[members])}."))
        return np.unique(joined, return_inverse=True)[1], notes

    def _verdict_notes(self) -> list[Note]:
        return verdict_notes(self.structure, self.reason, self.stability.to_numpy())


def load_segmentation(path: FilePath) -> Segmentation:
    """Read what `Segmentation.save` wrote. A damaged file, or one of a later format, is a ValueError.

    >>> from clusterlib import segment
    >>> path = getfixture("tmp_path") / "model.json"
    >>> segment(pd.DataFrame({"plan": list("aaabb")})).save(path)
    >>> load_segmentation(path).names.tolist()
    ['plan: a', 'plan: b']
    """
    return Segmentation(**_saved.read(path))
