"""Lesson 4: k-modes and k-prototypes."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ...cluster import KModes
from .._marking import Calculation, Example, Exercise, Method, show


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
    prototype = _modes(rows)
    if prototype in rows:
        return f"The modes are {show(prototype)}, and one of your rows is just that."
    for position, column in enumerate(zip(*rows, strict=True)):
        counts = list(Counter(column).values())
        if counts.count(max(counts)) > 1:
            return f"Column {position} has a tie for its commonest value. Give each column a clear winner."
    return None


EXERCISES: dict[str, Exercise] = {
    "gamma_for_years": Calculation(
        right=(15 / 60) ** 2,
        form="one number",
        mistakes={
            "That is the difference as a share of the range. The cost squares it.": 15 / 60,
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
            "That is the commonest whole row. Take each column by itself.": lambda rows: _first_seen(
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
            "Only one of the two categories differs.": 0.25 + 2 * 0.2,
            "Scale each difference by its range before you square it.": 20**2 + 12**2 + 0.2,
            "The cost is a squared distance, so take no root.": 0.25**0.5 + 0.2,
            "That is the numbers' part. Add gamma for each mismatch.": 0.25,
        },
    ),
}
