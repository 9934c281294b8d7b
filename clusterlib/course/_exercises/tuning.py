"""Notebook 21: choosing k, gamma and weights."""

import numpy as np

from .._marking import Calculation, Exercise, Interpretation, Method, Question, Quiz


def _against_even(costs: np.ndarray) -> np.ndarray:
    return costs / costs[0] * _ks(costs) ** 2


def _ks(costs: np.ndarray) -> np.ndarray:
    return np.arange(1, len(costs) + 1)


_QUIZ = Quiz(
    [
        Question(
            "b",
            "Cutting any cloud lowers its cost, quickly at first and then slowly.",
            {
                "a": "The cloud without groups had a bend too.",
                "c": "The two pairs had four real groups, and hardly a bend at four.",
            },
        ),
        Question(
            "c",
            "Stable means repeatable, and no more.",
            {
                "a": "Slices of the single cloud were stable too.",
                "b": "The two pairs were stable at both two and four clusters.",
            },
        ),
        Question(
            "a",
            "Gamma changes the unit of the cost. Compare by bits saved, or by inspection.",
            {
                "b": "The smallest gamma always has the lowest cost.",
                "c": "No fixed gamma does that: it depends on the spread of the scaled numbers.",
            },
        ),
        Question(
            "b",
            "The statistic compares the rows with uniform noise, and with nothing else.",
            {
                "a": "The single cloud scored about as high.",
                "c": "It is a ratio of distances, and counts no rows.",
            },
        ),
    ]
)

EXERCISES: dict[str, Exercise] = {
    "against_even": Method(
        library=_against_even,
        cases=[(np.array(costs),) for costs in ([101, 1, 0.5], [36.0, 9, 4, 2.25], [80.0, 40])],
        mistakes={
            "The values of k start at 1.": lambda costs: costs / costs[0] * (_ks(costs) - 1) ** 2,
            "The cost falls with the square of k.": lambda costs: costs / costs[0] * _ks(costs),
            "Divide the actual cost by the expected one.": lambda costs: 1 / _against_even(costs),
        },
    ),
    "penguins_by_year": Calculation(
        right=(237 / 333, 295 / 333),
        form="two numbers: the accuracy with the year, and without it",
        mistakes={
            "Give the accuracy with the year first.": (295 / 333, 237 / 333),
            "Those are adjusted Rand indices. Use metrics.matched_accuracy.": (0.552358, 0.733731),
        },
        afterwards="With the year in the table, one cluster holds only birds of 2009.",
    ),
    "how_many_species": Interpretation(
        "Leave out sex, which divides every species, and perhaps island, which divides one. Even then the "
        "tools need not answer three: males are larger than females, and the two small species are close, "
        "so the silhouette may stop at two, as it did for the two pairs. The number of species is a "
        "biological question, which clusters can inform but not settle."
    ),
    "tuning_quiz": _QUIZ,
}
