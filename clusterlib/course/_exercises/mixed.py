"""Lesson 3: attribute types and Gower's distance."""

from functools import partial

import pandas as pd

from ...distances import Gower
from .._marking import Calculation, Choices, Exercise, Interpretation, Method, Question, Quiz
from .._tables import PATIENT_TYPES, patients


def _gower_pair(x: list, y: list, types: list[str], ranges: list) -> float:
    # The library learns each range from a table, so it is given two rows that span them.
    ends = [[0, 1 if width is None else width] for width in ranges]
    spanning = pd.DataFrame(dict(enumerate(ends)))
    pair = pd.DataFrame([x, y])
    for position, kind in enumerate(types):
        if kind == "nominal":
            spanning[position] = pair[position]
    gower = Gower(types=dict(enumerate(types))).fit(spanning)
    return gower.pairwise(pair)[0, 1]


def _agreement(weights: dict[str, float], types: dict | None = PATIENT_TYPES) -> float:
    """The proportion of patients who have the diagnosis of their nearest other patient."""
    table, diagnosis = patients()
    distances = Gower(types=types, feature_weights=weights).fit(table).pairwise(table)
    nearest = distances.argsort(axis=1)[:, 1]
    diagnoses = diagnosis.to_numpy()
    return float((diagnoses == diagnoses[nearest]).mean())


def _faulty(x: list, y: list, types: list[str], ranges: list, fault: str) -> float:
    parts = []
    for a, b, kind, width in zip(x, y, types, ranges, strict=True):
        if a is None or b is None:
            if fault == "missing is a mismatch":
                parts.append(1.0)
        elif fault == "0 is missing" and 0 in (a, b):
            continue
        elif kind == "interval":
            part = (a - b) / width
            changed = {"signed": part, "squared": part**2, "unscaled": abs(a - b)}
            parts.append(changed.get(fault, abs(part)))
        elif kind == "asymmetric" and a == b:
            if fault == "shared 0 counts" or (a == 1 and fault != "shared 1 is skipped"):
                parts.append(0.0)
        else:
            parts.append(float(a == b if fault == "matches" else a != b))
    divisor = {"sum": 1, "all attributes": len(types)}.get(fault, len(parts))
    return sum(parts) / divisor


_REMARKS = {
    "sum": "That is the sum. Divide it by the number of attributes that count.",
    "signed": "A difference has come out negative. Take its absolute value.",
    "squared": "Gower's distance does not square the differences.",
    "unscaled": "Divide each number's difference by its range.",
    "matches": "A category should score 1 when the values differ, and 0 when they are equal.",
    "shared 0 counts": "An asymmetric attribute that is 0 in both rows must not count at all.",
    "shared 1 is skipped": "An asymmetric attribute that is 1 in both rows does count, with a distance of 0.",
    "all attributes": "Divide by the number of attributes that count, and not by all of them.",
    "0 is missing": "A 0 has been taken for a missing value. Test for those with 'is None'.",
    "missing is a mismatch": "A missing value is not a mismatch. Skip that attribute.",
}
_TYPES = ["interval", "nominal", "asymmetric"]
_RANGES = [40, None, None]

EXERCISES: dict[str, Exercise] = {
    "clinic_types": Choices(
        options=["interval", "ratio", "ordinal", "nominal", "symmetric", "asymmetric"],
        questions={
            "temperature": ("interval", "one degree is the same step anywhere on the scale."),
            "postcode": ("nominal", "it is written in digits, but what would half a postcode be?"),
            "pain": ("ordinal", "the levels have an order, though nobody measured the steps."),
            "bacteria": ("ratio", "from 10 to 100 matters as much as from 1,000 to 10,000."),
            "rare allergy": ("asymmetric", "are two patients alike because neither has it?"),
            "twin born first": ("symmetric", "there are two values, and neither tells more than the other."),
        },
    ),
    "gower_by_hand": Calculation(
        right=3 / 5,
        form="one number, from 0 to 1",
        mistakes={
            "D's age is missing, so age must not count in the divisor.": 3 / 6,
            "C and D both have a signed copy. Only a shared 0 is skipped.": 3 / 4,
            "A missing age is not a mismatch. It is skipped.": 4 / 6,
            "Spend is a ratio, so take the logarithms first.": (2.5 + 900 / 990) / 5,
            "Visits are ordinal: one step of two scores 0.5.": 3.5 / 5,
            "That is the sum. Divide it by the number of attributes that count.": 3,
        },
    ),
    "signed_as_symmetric": Calculation(
        right=2.25 / 6,
        form="one number, from 0 to 1",
        mistakes={
            "That is the distance as it was. The shared 0 now counts, as an agreement.": 2.25 / 5,
            "The shared 0 is an agreement, so it adds nothing to the sum.": 3.25 / 6,
        },
    ),
    "gower_pair": Method(
        library=_gower_pair,
        cases=[
            ([20, "crime", 1], [30, "history", 0], _TYPES, _RANGES),
            ([50, "crime", 0], [20, "crime", 0], _TYPES, _RANGES),
            ([20, "crime", 1], [30, "history", 1], _TYPES, _RANGES),
            ([20, None, 1], [30, "history", 0], _TYPES, _RANGES),
            ([20, "crime", 1], [None, "crime", 0], _TYPES, _RANGES),
            ([0, 8, "a", 0], [1, 3, "b", 0], ["interval", "interval", *_TYPES[1:]], [2, 10, None, None]),
            ([0, 0], [0, 1], ["nominal", "nominal"], [None, None]),
        ],
        mistakes={remark: partial(_faulty, fault=fault) for fault, remark in _REMARKS.items()},
        edge_cases=dict.fromkeys([3, 4], "A value is missing here. Skip that attribute, in the count too."),
    ),
    "without_imaging": Calculation(
        right=_agreement({"scan": 0, "vessels": 0}),
        form="one number, from 0 to 1",
        mistakes={
            "That is the result with all the attributes. Pass feature_weights.": _agreement({}),
            "The column vessels still counts.": _agreement({"scan": 0}),
            "The columns' types are missing. Pass types=course.PATIENT_TYPES too.": _agreement(
                {"scan": 0, "vessels": 0}, types=None
            ),
            "Every patient is nearest to themselves. Take the next one.": 1,
        },
        afterwards="The agreement falls, but stays well above chance. Who is alike depends on the "
        "attributes that you include.",
    ),
    "read_the_map": Interpretation(
        "The islands are the women and the men, and we made them ourselves by giving sex a large weight. "
        "A large weight on any binary attribute would split the map in the same way, so this is no "
        "discovery. Evidence for types of patient would be groups that survive other reasonable weights, "
        "and that differ in something that the distance never saw, such as the diagnosis."
    ),
    "mixed_quiz": Quiz(
        [
            Question(
                right="c",
                reason="The numbers are only names, so two routes are either the same or different.",
                misconceptions={
                    "a": "Is route 12 more like route 7 than route 48 is?",
                    "b": "Anything can be sorted. Does the order say something about the routes?",
                },
            ),
            Question(
                right="a",
                reason="A shared absence is no evidence that two patients are alike, so the attribute is "
                "skipped.",
                misconceptions={
                    "b": "That would count it as an agreement, as for a symmetric attribute.",
                    "c": "That would count it as a disagreement, though their values are equal.",
                },
            ),
            Question(
                right="b",
                reason="Each pair is averaged over the attributes that both rows have.",
                misconceptions={
                    "a": "It never guesses a value. Look at the definition of delta.",
                    "c": "An unknown age might be equal to the other one.",
                },
            ),
            Question(
                right="c",
                reason="Two months nearly always differ, and score 1. Two heights differ by a small part "
                "of the range.",
                misconceptions={
                    "a": "The number of distinct values plays no part. The difference is divided by the "
                    "range.",
                    "b": "Both can reach 1, but how often does each?",
                },
            ),
        ]
    ),
}
