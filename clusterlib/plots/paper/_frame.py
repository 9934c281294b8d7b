"""What the study's figures share: a title, a note that names the data, and each algorithm's colour."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from ...datasets import Dataset
from ...paper._results import provenance, titles
from .._canvas import short
from .._theme import ALGORITHM_COLOURS, INK

NOTE_COLOUR = "#595959"
TITLE_LETTERS = 9.6  # to the inch
NOTE_LETTERS = 16.5
BASELINE: dict[str, Any] = {"color": INK, "lw": 0.9, "ls": (0, (4, 3))}
BASELINE_NAME = "always answering the largest class"
_VARIANTS = {"k-means, automatic gamma": "#56B4E9"}
_SPARE_COLOURS = ("#999933", "#882255", "#44AA99", "#DDCC77", "#000000")


def finish(figure: Figure, title: str, note: str, datasets: Sequence[Dataset]) -> Figure:
    """Any of the user's text in `title` and `note` has been through `literal`."""
    width = figure.get_figwidth()
    figure.suptitle(_wrapped(title, TITLE_LETTERS * width), x=0.01, ha="left")
    note = _wrapped(note, NOTE_LETTERS * width)
    if datasets:
        note += f"\n{provenance(datasets)}"
    figure.supxlabel(note, x=0.01, ha="left", fontsize=8, color=NOTE_COLOUR)
    return figure


def _wrapped(text: str, letters: float) -> str:
    return textwrap.fill(text, int(letters), break_on_hyphens=False)


def names(datasets: Sequence[Dataset]) -> dict[str, str]:
    """Each data set's title, fit to draw."""
    return {name: short(title) for name, title in titles(datasets).items()}


def colours(algorithms: Iterable[str]) -> dict[str, str]:
    """A known algorithm has its own colour, also as "k-means, 1-of-K". Others get the spare ones."""
    known = _VARIANTS | ALGORITHM_COLOURS
    chosen: dict[str, str] = {}
    for position, name in enumerate(algorithms):
        spare = _SPARE_COLOURS[position % len(_SPARE_COLOURS)]
        colour = known.get(name) or known.get(name.partition(",")[0], spare)
        chosen[name] = spare if colour in chosen.values() else colour
    return chosen


def whiskers(estimates: ArrayLike) -> np.ndarray:
    """Rows of (value, low, high), as the lengths that matplotlib's error bars take."""
    value, low, high = np.asarray(estimates, dtype=float).T
    return np.nan_to_num([value - low, high - value]).clip(min=0)


def span(values: ArrayLike) -> str:
    """As in "0.7 to 1.9", or one figure if both ends read the same."""
    ends = [f"{end:.1f}" for end in (np.asarray(values).min(), np.asarray(values).max())]
    return " to ".join(dict.fromkeys(ends))
