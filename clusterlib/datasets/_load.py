"""One loader for every source: each gives a table of text, and one function types it."""

import os
from dataclasses import dataclass, field

import pandas as pd

from .._packaged import packaged
from ._catalogue import CATALOGUE


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    features: pd.DataFrame = field(repr=False)
    labels: pd.Series = field(repr=False)
    note: str


def load_dataset(name: str, source: str | os.PathLike[str] = "bundled") -> Dataset:
    """Load one of the paper's six labelled tables."""
    if name not in CATALOGUE:
        raise ValueError(f"unknown data set {name!r}; choose from {', '.join(CATALOGUE)}")
    if source != "bundled":
        raise ValueError(f"unknown source {source!r}")
    entry = CATALOGUE[name]
    text = pd.read_csv(packaged("data") / f"{name}.csv.gz", dtype=str, na_filter=False)
    numeric = entry.numeric.split()
    text = text[~text[numeric].eq("?").any(axis=1)].reset_index(drop=True)
    table = text.apply(lambda c: pd.to_numeric(c) if c.name in numeric else c.astype("category"))
    note = f"This table is a stand-in: {entry.stand_in}." if entry.stand_in else ""
    return Dataset(name, table.iloc[:, :-1], table.iloc[:, -1], note)
