"""The readings of the paper: each changes one thing that its text leaves open, or that we chose.

The list was fixed before any of it was run. Add a reading if you like, but drop none for its result.
"""

from typing import NamedTuple


class Reading(NamedTuple):
    """One way to run the study. The defaults are the main protocol."""

    choice: str = "main protocol"
    name: str = "main protocol"
    row_ties: str = "first"  # which of its nearest centres a row joins: "first", "random" or "stay"
    mode_ties: str = "first"  # which of the commonest categories is the mode: "first" or "random"
    draw: str = "distance"  # k-means++ draws by the squared "distance", the "cost" or the "squared cost"
    valid: str = "points"  # one of the rules in `_valid.RULES`
    gamma_factor: float = 1.0
    pool_gammas: bool = False  # on a table without numbers, where gamma changes no clustering
    missing: str = "drop numbers"  # or "skip numbers", "categories" or "drop all"
    program: str = "textbook"  # "engine", or one of `_programs.PROGRAMS`


MAIN = Reading()
READINGS = (
    MAIN,
    Reading("tie rule", "a tied row goes to a random centre", row_ties="random"),
    Reading("tie rule", "a tied row stays where it is", row_ties="stay"),
    Reading("tie rule", "a tied mode is drawn at random", mode_ties="random"),
    Reading("k-means++ draw", "by the cost, not squared", draw="cost"),
    Reading("k-means++ draw", "by the square of the whole cost", draw="squared cost"),
    Reading("valid runs", "within 10 points of each algorithm's own best", valid="own best"),
    Reading("valid runs", "within a tenth of the best", valid="tenth"),
    Reading("valid runs", "in the ten highest whole intervals", valid="whole intervals"),
    Reading("valid runs", "intervals start at the best", valid="from the best"),
    Reading("valid runs", "intervals are 2 points wide", valid="wide intervals"),
    Reading("gamma", "a tenth as large", gamma_factor=0.1),
    Reading("gamma", "ten times as large", gamma_factor=10.0),
    Reading("gamma", "the best of all gammas, not their mean", pool_gammas=True),
    Reading("missing values", "a missing number is skipped", missing="skip numbers"),
    Reading("missing values", "numbers with a ? become categories", missing="categories"),
    Reading("missing values", "every row with an unknown is dropped", missing="drop all"),
    Reading("memory layout", "column by column", program="columns"),
    Reading("memory layout", "32-bit floats", program="float32"),
    Reading("program", "distances by scipy's compiled loops", program="scipy"),
    Reading("program", "the estimators' engine", program="engine"),
)
# A reading flips a check if it makes it fail, or makes a failing one hold. Any other change may be luck.
