"""The figures of the paper, and of the studies past it. Each takes a table from `clusterlib.paper`.

The data sets let a figure name its source, put a star on each stand-in, and draw the baseline.
"""

from ._accuracy import accuracy, screening
from ._beyond import choices, gamma_curves, head_to_head
from ._protocol import dimensions, pipeline
from ._ranking import critical_difference
from ._robustness import robustness
from ._simulation import effects, what_to_use
from ._speed import iterations, times

__all__ = [
    "accuracy",
    "choices",
    "critical_difference",
    "dimensions",
    "effects",
    "gamma_curves",
    "head_to_head",
    "iterations",
    "pipeline",
    "robustness",
    "screening",
    "times",
    "what_to_use",
]
