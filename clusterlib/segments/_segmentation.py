"""The result of `segment`."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._describe import show_share
from .._output import FilePath, whole_file
from . import _saved
from ._drift import drift_table
from ._encode import Labelled
from ._explain import explain
from ._merge import merge_segments
from ._result import Result


class Segmentation(Result):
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

    def predict(self, X: Any, *, warn: bool = True) -> pd.Series:
        """Each row's segment. Columns go by name. With `warn`, each sentence of `check` is a warning."""
        rows = self._scored(X, warn)
        return pd.Series(rows.labels, rows.frame.index, name="segment")

    def predict_proba(self, X: Any, *, warn: bool = True) -> pd.DataFrame:
        """The model's probability that each row belongs to each segment."""
        return self.probabilities(self._scored(X, warn))

    def check(self, X: Any) -> list[str]:
        """Sentences on whatever makes X's segments doubtful: unseen or unreadable values, and large drift."""
        return [str(note) for note in self.doubts(self.label(X))]

    def drift(self, X: Any) -> pd.DataFrame:
        """How far each column, and the segments' shares, have moved since the fit."""
        if not self.model.has_baselines:
            raise ValueError(
                "this model was saved in format 1, which lacks the fitted table's distributions that drift "
                "is measured against; segment that table again"
            )
        return drift_table(self.label(X, whole=True), self.row_counts)

    def prepare(self, X: Any) -> pd.DataFrame:
        """The clustered and described columns that X has, as they are read: in their own units."""
        rows = self.label(X, whole=True)
        present = {own.name for own in rows.fields if own.source in rows.frame.columns}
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
            renamed[self.check_segment(segment)] = name
        if not renamed.is_unique:
            raise ValueError(
                f"two segments would be named {renamed[renamed.duplicated()].iloc[0]!r}; change one"
            )
        return replace(self, names=renamed, own_names=self.own_names | {name for _, name in names.items()})

    def merge(self, X: Any, segments: Iterable[int], *, sample_weight: Any = None) -> "Segmentation":
        """A new segmentation, in which some segments are one. It is judged and explained again on X.

        The segments are numbered again, largest first. Names of your own stay with those that are not merged.
        """
        return merge_segments(self, X, [segments], sample_weight)[0]

    def report(self, X: Any, path: FilePath, *, title: str = "", sample_weight: Any = None) -> None:
        """Write one HTML page on the segments of X, which opens offline. X is usually the fitted table."""
        from .report import render

        with whole_file(path) as draft:
            rows = self.label_weighted(X, sample_weight)
            page = render(self, rows, explain(rows, self.model.cost_model), title=title)
            draft.write_text(page, "utf-8", errors="replace")

    def to_excel(self, X: Any, path: FilePath, *, sample_weight: Any = None) -> None:
        """Write a workbook: the segments of X, their profiles beside the whole table's, and their members."""
        from ._workbook import write_workbook

        with whole_file(path) as draft:
            rows = self.label_weighted(X, sample_weight)
            write_workbook(self, rows, explain(rows, self.model.cost_model), draft)

    def to_sql(self, table: str, *, dialect: str = "duckdb", names: str | None = None) -> str:
        """A SELECT of the table's columns and `segment`, for a table whose columns are typed.

        `names` is "lower" or "upper" if the database folded the columns' names to that case.
        """
        from .sql import to_sql

        return to_sql(self, table, dialect, names)

    def save(self, path: FilePath) -> None:
        """Write the segmentation as JSON, whole or not at all. It holds no ids and no free text."""
        _saved.write(self, path)

    def __repr__(self) -> str:
        return summary(self, len(self.labels), self.sizes.to_numpy())

    def _scored(self, X: Any, warn: bool) -> Labelled:
        rows = self.label(X)
        for note in self.doubts(rows) if warn else ():
            warnings.warn(str(note), stacklevel=3)
        return rows


def summary(result: Result, n_rows: int, sizes: np.ndarray) -> str:
    """A line for each segment, with its share of some rows."""
    lines = [f"{result.n_clusters} segments of {n_rows:,} rows; structure: {result.structure}"]
    for segment, share in enumerate(sizes / sizes.sum()):
        lines.append(f"{segment:>3} {show_share(share):>4}  {result.names[segment]}")
    return "\n".join(lines)


def load_segmentation(path: FilePath) -> Segmentation:
    """Read what `Segmentation.save` wrote. A damaged file, or one of a later format, is a ValueError.

    >>> from clusterlib import segment
    >>> path = getfixture("tmp_path") / "model.json"
    >>> segment(pd.DataFrame({"plan": list("aaabb")})).save(path)
    >>> load_segmentation(path).names.tolist()
    ['plan: a', 'plan: b']
    """
    return Segmentation(**_saved.read(path))
