"""Questions on attribute types, scaling and distances."""

from fractions import Fraction

import numpy as np
import pandas as pd

from ._question import Part, Question, Step, equals, listed, show, summed

# For each type: why an attribute is of that type, and some that are.
TYPES = {
    "interval-scaled": (
        "equal differences mean the same all along the scale",
        ["a room's temperature in °C", "the year in which a house was built", "a town's latitude"],
    ),
    "ratio-scaled": (
        "it is positive and changes by factors, so it is compared by its logarithm",
        [
            "the bacteria in a sample, from a hundred to a billion",
            "a video's views, from ten to ten million",
            "a firm's turnover, from thousands to billions of euros",
        ],
    ),
    "ordinal": (
        "its values have an order, but no measured distances",
        ["a shirt's size: S, M, L or XL", "pain: none, mild or severe", "a medal: bronze, silver or gold"],
    ),
    "nominal": (
        "its values are only equal or different",
        ["a blood group: A, B, AB or O", "the number of a bus route", "a country's dialling code"],
    ),
    "symmetric binary": (
        "it has two values, which say equally much",
        ["a shift: day or night", "a seat: window or aisle", "a match: home or away"],
    ),
    "asymmetric binary": (
        "sharing the rare value says much, and sharing its absence says little",
        [
            "whether a patient has a rare allergy",
            "whether a text uses the word 'glacier'",
            "whether a customer has bought a telescope",
        ],
    ),
}
ITEMS = ["bread", "milk", "eggs", "rice", "tea", "jam", "oil", "salt", "soap", "figs"]
PAIN = ["none", "mild", "severe"]


def attribute_types(rng: np.random.Generator) -> Question:
    kinds = rng.permutation(list(TYPES)).tolist()
    parts = []
    for kind in kinds:
        reason, attributes = TYPES[kind]
        attribute = str(rng.choice(attributes))
        steps = [Step(f"It is {kind}."), Step(f"The reason: {reason}.")]
        parts.append(Part(f"{attribute[0].upper()}{attribute[1:]}.", steps))
    text = f"Give each attribute the type that suits it best, with a reason. The types are: {listed(TYPES)}."
    return Question("Attribute types", text, [], parts, {"types": kinds})


def scaling(rng: np.random.Generator) -> Question:
    while True:
        # Both columns hold tenths of their range, so that the scaled values are short.
        tenths = np.array([rng.permutation([0, 10, *rng.choice(range(1, 10), 2, False)]) for _ in range(2)]).T
        lowest = np.array([rng.integers(18, 30), 1000 * rng.integers(15, 30)])
        ranges = np.array([rng.choice([20, 40, 50]), rng.choice([20_000, 40_000, 50_000])])
        values = lowest + tenths * ranges // 10
        raw = np.abs(values[1:] - values[0]).sum(axis=1)
        scaled = np.abs(tenths[1:] - tenths[0]).sum(axis=1) / 10
        if len(set(raw)) == len(set(scaled)) == 3 and raw.argmin() != scaled.argmin():
            break
    table = pd.DataFrame(values, list("ABCD"), ["age (years)", "income (euros)"])
    others = table.index[1:]

    def distances(rows: np.ndarray) -> list[Step]:
        gaps = np.abs(rows[1:] - rows[0])
        lines = [
            f"d(A, {name}) = {summed(gap)} {equals(gap.sum())}"
            for name, gap in zip(others, gaps, strict=True)
        ]
        return [Step(f"{'; '.join(lines)}.", 2), Step(f"The nearest is {others[gaps.sum(axis=1).argmin()]}.")]

    scale = [
        Step(f"{name}: (x − {lowest[j]}) / {ranges[j]} gives {listed(tenths[:, j] / 10)}.")
        for j, name in enumerate(["Age", "Income"])
    ]
    why = (
        "Unscaled, the incomes differ by thousands and the ages by tens, so income alone decides. "
        "Scaled, each column adds at most 1."
    )
    parts = [
        Part(
            "Who is nearest to A by the Manhattan distance, on the values as they stand?", distances(values)
        ),
        Part("Scale each column by its range, so that it runs from 0 to 1.", scale),
        Part("Who is nearest to A now?", distances(tenths / 10)),
        Part("Explain the change.", [Step(why)]),
    ]
    facts = {"scaled": tenths / 10, "before": raw, "after": scaled}
    return Question("Scaling", "The table describes four customers.", [table], parts, facts)


def jaccard(rng: np.random.Generator) -> Question:
    both, only_a, only_b = rng.permutation([1, 2, int(rng.integers(3, 5))]).tolist()
    neither = len(ITEMS) - both - only_a - only_b
    pairs = np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], [both, only_a, only_b, neither], axis=0)
    table = pd.DataFrame(rng.permutation(pairs).T, ["A", "B"], ITEMS)
    differ = only_a + only_b
    matching = Fraction(differ, len(ITEMS))
    distance = Fraction(differ, both + differ)
    more = int(rng.choice([40, 90]))
    diluted = Fraction(differ, len(ITEMS) + more)
    parts = [
        Part(
            "Find the simple matching distance and the Jaccard distance between A and B.",
            [
                Step(
                    f"Bought by both: {both}. By A only: {only_a}. By B only: {only_b}. By neither: "
                    f"{neither}."
                ),
                Step(f"Simple matching: ({only_a} + {only_b}) / {len(ITEMS)} {equals(matching)}."),
                Step(
                    f"Jaccard: ({only_a} + {only_b}) / ({both} + {only_a} + {only_b}) {equals(distance)}.", 2
                ),
            ],
        ),
        Part(
            f"The shop adds {more} items, which neither buys. What do the two distances become, and which "
            "suits baskets better?",
            [
                Step(f"Simple matching: {differ} / {len(ITEMS) + more} {equals(diluted)}."),
                Step("The Jaccard distance does not change, since it ignores what neither bought."),
                Step("Jaccard suits baskets: two people are not alike for all that they did not buy."),
            ],
        ),
    ]
    facts = {"matching": matching, "jaccard": distance, "more": more, "diluted": diluted}
    return Question(
        "Binary attributes", "A 1 means that the customer bought the item.", [table], parts, facts
    )


def gower(rng: np.random.Generator) -> Question:
    """Each paper has one shared absence and one missing value, which are what students get wrong."""
    while True:
        span = int(rng.choice([20, 40, 50]))
        ages = int(rng.integers(20, 35)) + rng.permutation([0, 10, int(rng.integers(1, 10))]) * span // 10
        ranks = rng.permutation(3)
        groups = rng.permutation(["A", "B", "O"])[rng.permutation([0, 0, 1])]
        pulses = int(rng.integers(55, 70)) + rng.permutation([0, 20])
        terms = {
            other: {
                "age": Fraction(abs(int(ages[0] - ages[row])), span),
                "pain": Fraction(abs(int(ranks[0] - ranks[row])), 2),
                "blood group": Fraction(int(groups[0] != groups[row])),
            }
            for row, other in ((1, "Q"), (2, "R"))
        }
        terms["Q"]["pulse"] = Fraction(1)
        terms["R"]["allergy"] = Fraction(1)
        distances = {other: sum(own.values(), Fraction()) / len(own) for other, own in terms.items()}
        # With only zeros and ones, a student would not need the ranges.
        has_fractions = all(any(0 < term < 1 for term in own.values()) for own in terms.values())
        if has_fractions and distances["Q"] != distances["R"]:
            break
    table = pd.DataFrame(
        {
            "age": ages,
            "pulse": pd.array([*pulses, None], "Int64"),
            "pain": np.array(PAIN)[ranks],
            "blood group": groups,
            "allergy": ["no", "no", "yes"],
        },
        list("PQR"),
    )
    left_out = {
        "Q": "Allergy is left out, since neither has it. Pulse: 20 / 20 = 1.",
        "R": "Pulse is left out, since that of R is missing. Allergy differs: 1.",
    }
    parts = []
    for row, other in ((1, "Q"), (2, "R")):
        own = terms[other]
        steps = [
            Step(f"Age: |{ages[0]} − {ages[row]}| / {span} {equals(own['age'])}."),
            Step(
                f"Pain, by its ranks: |{ranks[0] + 1} − {ranks[row] + 1}| / 2 {equals(own['pain'])}. "
                f"Blood group {'differs' if own['blood group'] else 'is the same'}: "
                f"{show(own['blood group'])}."
            ),
            Step(left_out[other]),
            Step(f"d(P, {other}) = ({summed(own.values())}) / {len(own)} {equals(distances[other])}.", 2),
        ]
        parts.append(Part(f"Find Gower's distance between P and {other}.", steps))
    text = (
        "Age and pulse are interval-scaled: take their ranges from the table. "
        f"Pain is ordinal ({listed(PAIN)}), "
        "blood group is nominal, and allergy is asymmetric binary, with 'yes' for present. A dash is a "
        "missing value."
    )
    return Question("Gower's distance", text, [table], parts, distances)
