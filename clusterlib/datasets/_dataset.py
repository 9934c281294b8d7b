"""A labelled table, which is what the study runs on."""

import warnings
from collections.abc import Hashable
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from .._notes import InputError
from .._table import as_frame, check_count, make_rng, why_identifier
from .._table.options import suggest
from .._table.schema import by_column, declare
from ..metrics._labels import code_labels

FEWEST_ROWS_A_CLASS = 2  # on average; with fewer, the label is an identifier or a measurement


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table and the known class of each row, for the functions of `paper` and `plots.paper`.

    Rows with missing values are kept. A missing label, a single class, or a label that is nearly unique is a
    ValueError.

    Parameters
    ----------
    features : table of shape (n_rows, n_columns)
    labels : array-like of shape (n_rows,)
        Paired with the rows by position.
    name : str
        What tables and charts call it.
    types : dict, optional
        Column to attribute type, where the inferred one is not wanted.

    Attributes
    ----------
    source : "own", "bundled", "uci" or "simulated"
    stand_in : bool
        Whether it only stands in for one of the paper's tables.
    note : str
        Where it came from, and what was left out.
    best_labels : Series or None
        For a table of `make_mixed`, the labels of the Bayes rule.

    Examples
    --------
    >>> table = pd.DataFrame({"plan": ["a", "a", "b", "b"], "spend": [1, None, 8, 9]})
    >>> data = Dataset(table, ["stays", "stays", "stays", "leaves"], name="customers")
    >>> data.features.shape, data.baseline
    ((4, 2), 0.75)
    """

    features: pd.DataFrame = field(repr=False)
    labels: pd.Series = field(repr=False)
    _: KW_ONLY
    name: str = "table"
    types: Any = field(default=None, repr=False)
    source: str = "own"
    stand_in: bool = False
    note: str = ""
    best_labels: pd.Series | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise ValueError(f"name must be some text, not {self.name!r}")
        if isinstance(self.labels, str):
            raise ValueError(
                "labels must hold a class for each row; "
                f"to take them from a column, call Dataset.from_table(table, {self.labels!r})"
            )
        features = as_frame(self.features)
        labels = _as_classes(self.labels, features)
        used = [column.name for column in declare(features, self.types) if column.is_used]
        if not used:
            raise ValueError("no column is left to cluster on: every one is ignored")
        if labels.name in used and features[labels.name].astype(object).equals(labels.astype(object)):
            message = f"the label {labels.name!r} is also among the features, which flatters every accuracy"
            warnings.warn(f"{message}; drop that column", stacklevel=3)
        # The class is frozen, so the checked values have to go in by the back door.
        object.__setattr__(self, "features", features)
        object.__setattr__(self, "labels", labels)

    @property
    def baseline(self) -> float:
        """The accuracy of always answering the largest class."""
        return float(self.labels.value_counts(normalize=True).max())

    def sample(self, n_rows: int, *, random_state: Any = 0) -> "Dataset":
        """About `n_rows` of the rows, drawn from each class in proportion, and at least two of each.

        A class of one row gives it twice.

        >>> Dataset([[x] for x in range(100)], [0] * 90 + [1] * 10).sample(10).labels.value_counts().tolist()
        [9, 2]
        """
        share = check_count("n_rows", n_rows, 0) / len(self.features)
        if share >= 1:
            return self
        rng = make_rng(random_state)
        classes = pd.factorize(self.labels)[0]
        drawn = []
        for code, size in enumerate(np.bincount(classes)):
            n_drawn = max(round(share * size), FEWEST_ROWS_A_CLASS)
            drawn.append(np.resize(rng.permutation(np.flatnonzero(classes == code)), n_drawn))
        rows = np.sort(np.concatenate(drawn))
        best_labels = None if self.best_labels is None else self.best_labels.iloc[rows]
        return replace(
            self, features=self.features.iloc[rows], labels=self.labels.iloc[rows], best_labels=best_labels
        )

    @classmethod
    def from_table(cls, table: Any, label: Hashable, *, name: str = "table", types: Any = None) -> "Dataset":
        """The column `label` as the classes, and the other columns as the features.

        Rows without a label are left out, and so are identifiers and empty columns, unless `types` declares
        them. The result's `note` says so.

        >>> table = {"spend": [1, 2, 8, 9, 5], "plan": ["a", "a", "b", "b", None]}
        >>> Dataset.from_table(table, "plan").note
        'Rows left out for having no label: 1.'
        """
        frame = as_frame(table)
        if label not in frame.columns:
            raise InputError(f"the label {label!r} is not a column; {suggest(label, frame.columns)}", label)
        labelled = frame[frame[label].notna()]
        if labelled.empty:
            raise InputError(f"the label {label!r} is missing in every row; choose another column", label)
        if frame.shape[1] == 1:
            raise InputError(f"the label {label!r} is the only column, so there is nothing to cluster", label)
        features = labelled.drop(columns=[label])
        declared = by_column("types", types, frame.columns)
        declared.pop(label, None)
        undeclared = [key for key in features if key not in declared]
        identifiers = [key for key in undeclared if why_identifier(key, frame[key])]
        empty = [key for key in undeclared if features[key].isna().all()]

        notes = []
        if len(labelled) < len(frame):
            notes.append(f"Rows left out for having no label: {len(frame) - len(labelled):,}.")
        if identifiers:
            listed = ", ".join(map(repr, identifiers))
            notes.append(f"Left out as identifiers or free text: {listed}. To keep one, declare its type.")
        if empty:
            notes.append(f"Left out as empty: {', '.join(map(repr, empty))}.")
        declared |= dict.fromkeys([*identifiers, *empty], "ignore")
        return cls(features, labelled[label], name=name, types=declared or None, note=" ".join(notes))


def _as_classes(labels: Any, features: pd.DataFrame) -> pd.Series:
    """The labels on the table's index, checked to be classes."""
    name = getattr(labels, "name", None)
    what = "the label" if name is None else f"the label {name!r}"
    codes, classes = code_labels(labels, name=what, beside=features)
    if len(classes) == 1:
        text = f"{what} has only one class, {classes.tolist()[0]!r}; choose a column with two or more"
        raise InputError(text, name)
    if len(codes) < FEWEST_ROWS_A_CLASS * len(classes):
        raise InputError(
            f"{what} has {len(classes):,} distinct values in {len(codes):,} rows, so it is nearly unique, "
            "like an identifier or a measurement; choose a column of classes, or group its values",
            name,
        )
    if isinstance(labels, pd.Series):
        return labels.set_axis(features.index)
    return pd.Series(classes.take(codes), index=features.index, name=name)
