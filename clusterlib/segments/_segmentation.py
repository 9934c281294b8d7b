"""The result of `segment`."""

import warnings
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from .._notes import Note
from .._output import FilePath
from .._reading import apply_rules
from .._table import Column, Schema
from . import _saved
from ._fields import Field, code_all, read_all
from ._mixture import Costs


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
    traits, described, candidates, columns, profile, rules : DataFrame
        Each segment's most telling traits; the described columns, with 95% intervals; the values of k that
        were tried; what was done with each column; the results of `profile` and `rules`.
    reading : dict
        The rule by which each column's text is read.
    """

    labels: pd.Series
    structure: str
    reason: str
    notes: list[str] = field(default_factory=list)
    names: pd.Series
    stability: pd.Series
    importance: pd.Series
    traits: pd.DataFrame
    described: pd.DataFrame
    candidates: pd.DataFrame
    columns: pd.DataFrame
    profile: pd.DataFrame
    rules: pd.DataFrame
    reading: dict[Hashable, Any]
    _clustered: list[Field]
    _described: list[Field]
    _costs: Costs
    _notes: list[Note] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.notes = self.notes or [str(note) for note in self._notes]
        self._notes = self._notes or [Note(text) for text in self.notes]

    @property
    def n_clusters(self) -> int:
        return len(self.names)

    @property
    def sizes(self) -> pd.Series:
        """The number of rows in each segment."""
        return self.labels.value_counts().sort_index().rename("rows")

    @property
    def runner_up(self) -> int | None:
        """The best number of segments after the chosen one, if another was allowed."""
        others = self.candidates.query("allowed and not chosen")
        return int(others["score"].idxmax()) if len(others) else None

    def predict(self, X: Any, *, warn: bool = True) -> pd.Series:
        """Each row's segment. Columns go by name. With `warn`, each sentence of `check` is a warning."""
        frame, notes = self._read(X, self._clustered)
        for sentence in self._surprises(frame, notes) if warn else ():
            warnings.warn(sentence, stacklevel=2)
        coded = code_all(self._clustered, read_all(self._clustered, frame))
        return pd.Series(self._costs.assign(coded), frame.index, name="segment")

    def check(self, X: Any) -> list[str]:
        """Sentences on unseen categories, values far outside the fitted range, and unreadable text."""
        return self._surprises(*self._read(X, self._clustered))

    def _check(self, X: Any) -> list[Note]:
        return [Note(text) for text in self.check(X)]

    def prepare(self, X: Any) -> pd.DataFrame:
        """The clustered columns, and the described ones that X has, as they are read: in their own units."""
        frame = self._align(X)
        fields = {f.name: f for f in (*self._clustered, *self._described) if f.name in frame.columns}
        ordered = [fields[name] for name in self.columns.index if name in fields]
        return read_all(ordered, self._read(frame, ordered)[0])

    def save(self, path: FilePath) -> None:
        """Write the segmentation as JSON, whole or not at all. It holds no ids and no free text."""
        _saved.write(vars(self), path)

    def __repr__(self) -> str:
        lines = [f"{self.n_clusters} segments of {len(self.labels):,} rows; structure: {self.structure}"]
        lines += [
            f"{s:>3} {rows / len(self.labels):>4.0%}  {self.names[s]}" for s, rows in self.sizes.items()
        ]
        return "\n".join(lines)

    def _align(self, X: Any) -> pd.DataFrame:
        needed = tuple(Column(field.name, "nominal") for field in self._clustered)
        return Schema(needed, tuple(self.columns.index)).align(X, "the segmentation")

    def _read(self, X: Any, fields: list[Field]) -> tuple[pd.DataFrame, list[str]]:
        frame, names = self._align(X), {field.name for field in fields}
        return apply_rules(frame, {name: rule for name, rule in self.reading.items() if name in names})

    def _surprises(self, frame: pd.DataFrame, notes: list[str]) -> list[str]:
        notes = without_notes_on(notes, self.columns.query("role != 'clustered'").index.tolist())
        found = [field.surprise(frame[field.name]) for field in self._clustered]
        return [sentence for sentence in (*notes, *found) if sentence and sentence not in self.notes]


def without_notes_on(notes: list[str], names: list[Hashable]) -> list[str]:
    """Notes on reading may quote a cell, which in a column that is left out may be personal."""
    return [
        note for note in notes if not any(f"column {name!r} ".casefold() in note.casefold() for name in names)
    ]


def load_segmentation(path: FilePath) -> Segmentation:
    """Read what `Segmentation.save` wrote. A damaged file, or one of a later format, is a ValueError."""
    return Segmentation(**_saved.read(path))
