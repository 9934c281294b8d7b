"""The paper's experiment: k-means on 1-of-K columns against k-prototypes, on six labelled tables."""

from . import textbook
from ._claims import check_claims, verdicts, verdicts_over_seeds
from ._results import save
from ._study import DATASETS, run_study
from ._tables import accuracy_intervals, describe_datasets, screen, summarise
from ._timing import time_study

__all__ = [
    "DATASETS",
    "accuracy_intervals",
    "check_claims",
    "describe_datasets",
    "run_study",
    "save",
    "screen",
    "summarise",
    "textbook",
    "time_study",
    "verdicts",
    "verdicts_over_seeds",
]
