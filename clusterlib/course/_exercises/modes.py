"""Lesson 4: k-modes and k-prototypes."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...cluster import KModes
from ...datasets import load_dataset
from .._marking import Calculation, Example, Exercise, Interpretation, Method, Question, Quiz, show

_HOUSE = load_dataset("voting")
_REPUBLICANS = _HOUSE.features[_HOUSE.labels == "republican"]
_DEMOCRATS = _HOUSE.features[_HOUSE.labels == "democrat"]


def _mismatches(members: pd.DataFrame, cluster: pd.DataFrame) -> float:
    """How many of a member's votes differ from the cluster's modes, on average."""
    return float((members.to_numpy() != cluster.mode().to_numpy()[0]).sum(axis=1).mean())


def _modes(rows: list[list[str]]) -> list[str]:
    return KModes(1, n_init=1, refine=False, random_state=0).fit(rows).cluster_centers_[0].tolist()


def _by_column(rows: list[list[str]], choose: Callable[[Counter], Any]) -> list:
    return [choose(Counter(column)) for column in zip(*rows, strict=True)]


def _first_seen(counts: Counter) -> Any:
    return counts.most_common(1)[0][0]


def _last_sorted(counts: Counter) -> Any:
    return max(counts, key=lambda level: (counts[level], level))


def _fault_of_cluster(answer: Any) -> str | None:
    table = np.array(answer, dtype=object)
    if table.ndim != 2 or table.size == 0:
        return 'The answer should be a list of rows of equal length, such as [["a", "x"], ["b", "y"]].'
    rows = table.astype(str).tolist()
    for position, column in enumerate(zip(*rows, strict=True)):
        counts = list(Counter(column).values())
        if counts.count(max(counts)) > 1:
            return (
                f"Column {position} has a tie for its most frequent value. Give each column a clear winner."
            )
    prototype = _modes(rows)
    if prototype in rows:
        return f"The modes are {show(prototype)}, and that is one of your rows."
    return None


EXERCISES: dict[str, Exercise] = {
    "gamma_for_years": Calculation(
        right=(15 / 60) ** 2,
        form="one number",
        mistakes={
            "That is the difference as a proportion of the range. The cost squares it.": 15 / 60,
            "That is in squared years. Scale by the range first.": 15**2,
            "The range is the highest age less the lowest.": (15 / 78) ** 2,
            "The difference is the root of gamma, so square it to get gamma.": (15 / 60) ** 0.5,
        },
    ),
    "modes": Method(
        library=_modes,
        cases=[
            ([["history", "ebook"], ["crime", "paper"], ["crime", "paper"], ["fantasy", "paper"]],),
            ([["a", "x", "q"], ["a", "y", "p"], ["b", "x", "p"]],),
            ([["history", "card"], ["crime", "cash"]],),
            ([["crime", "paper", "card"]],),
        ],
        mistakes={
            "Those are the values that sort last. Compare their counts.": partial(_by_column, choose=max),
            "Those are the values that sort first. Compare their counts.": partial(_by_column, choose=min),
            "Those are the counts. Return the values that have them.": partial(
                _by_column, choose=lambda counts: max(counts.values())
            ),
            "In a tie, take the value that sorts first, and not the one seen first.": partial(
                _by_column, choose=_first_seen
            ),
            "In a tie, take the value that sorts first, and not last.": partial(
                _by_column, choose=_last_sorted
            ),
            "That is the most frequent whole row. Take each column by itself.": lambda rows: _first_seen(
                Counter(map(tuple, rows))
            ),
        },
    ),
    "nobody_is_the_mode": Example(_fault_of_cluster),
    "prototype_cost": Calculation(
        right=(20 / 50) ** 2 + (12 / 40) ** 2 + 0.2,
        form="one number",
        mistakes={
            "Square each scaled difference.": 20 / 50 + 12 / 40 + 0.2,
            "A mismatch costs gamma, and not 1.": 0.25 + 1,
            "Gamma is the cost of a mismatch as it stands. Do not square it.": 0.25 + 0.2**2,
            "Only one of the two categories differs.": 0.25 + 2 * 0.2,
            "Scale each difference by its range before you square it.": 20**2 + 12**2 + 0.2,
            "The cost is a squared distance, so take no root.": 0.25**0.5 + 0.2,
            "That is the numbers' part. Add gamma for each mismatch.": 0.25,
        },
    ),
    "party_discipline": Calculation(
        right=_mismatches(_REPUBLICANS, _REPUBLICANS),
        form="one number, from 0 to 16",
        mistakes={
            "Those are the Democrats.": _mismatches(_DEMOCRATS, _DEMOCRATS),
            "The modes are those of the whole House. Take those of the Republicans.": _mismatches(
                _REPUBLICANS, _HOUSE.features
            ),
            "That is a proportion of the votes. Count them for each member.": _mismatches(
                _REPUBLICANS, _REPUBLICANS
            )
            / 16,
            "Those are the votes that agree.": 16 - _mismatches(_REPUBLICANS, _REPUBLICANS),
        },
        afterwards="This is the k-modes cost per row. It measures how tight a cluster is.",
    ),
    "read_the_blocs": Interpretation(
        "No. k-modes groups members by their votes, and these Democrats voted with most Republicans on "
        "aid to El Salvador, aid to the Contras and the MX missile, though most stayed with their party "
        "on physicians' fees. The clusters are voting blocs, which need not be parties. Rows on which "
        "clusters and classes disagree are often the most interesting ones."
    ),
    "modes_quiz": Quiz(
        [
            Question(
                right="b",
                reason="The columns are taken one by one, so the centre may be a combination that no row "
                "has.",
                misconceptions={
                    "a": "In a wide table, every row may occur only once.",
                    "c": "That is a medoid. A k-modes centre need not be one of the rows.",
                },
            ),
            Question(
                right="a",
                reason="Each gamma defines another cost, and even the same clusters cost more at a higher "
                "gamma.",
                misconceptions={
                    "b": "By that argument, gamma = 0 would always be best.",
                    "c": "Dividing by gamma only shrinks the numbers' part, which would always favour a "
                    "large gamma.",
                },
            ),
            Question(
                right="c",
                reason="Typical differences in a number are much smaller than its range, so the "
                "categories usually dominate.",
                misconceptions={
                    "a": "Two random rows differ by far less than the whole range, and that difference is "
                    "squared.",
                    "b": "Gamma multiplies the mismatches only. The numbers are not multiplied by 1 - gamma.",
                },
            ),
            Question(
                right="a",
                reason="Its centres hold the proportions 0.30 and 0.01, while both modes are 'not bought'.",
                misconceptions={
                    "b": "What is the most frequent value in each of the two groups?",
                    "c": "Gamma changes what a mismatch costs, but the centres still hold modes.",
                },
            ),
        ]
    ),
}
