"""Questions on k-means, k-prototypes and linkage."""

from collections.abc import Callable
from itertools import combinations
from statistics import multimode

import numpy as np
import pandas as pd

from ._question import Part, Question, Step, listed, summed

NAMES = np.array(list("ABCDEF"))
PLANS = ["basic", "plus"]
CHANNELS = ["app", "shop", "web"]
DISTANCES = range(13, 26)  # none is twice another, so the triangle inequality holds
Merge = tuple[str, str, int]  # two clusters, each as its rows' letters, and the distance between them


def _is_even_split(costs: np.ndarray) -> bool:
    """Whether three rows go to each centre, and none ties."""
    return bool((costs[:, 0] < costs[:, 1]).sum() == (costs[:, 0] > costs[:, 1]).sum() == 3)


def _squares(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return np.square(points[:, None] - centres).sum(axis=2)


def _members(labels: np.ndarray) -> Step:
    return Step(f"Cluster 1 is {listed(NAMES[labels == 0])}, and cluster 2 is {listed(NAMES[labels == 1])}.")


def k_means(rng: np.random.Generator) -> Question:
    """The new centres are whole numbers, and exactly one point would then change sides."""
    while True:
        centres = rng.integers(2, 8, (2, 2))
        offsets = rng.integers(-3, 4, (2, 3, 2))
        offsets[:, 2] = -offsets[:, :2].sum(axis=1)
        order = rng.permutation(6)
        points = (centres[:, None] + offsets).reshape(6, 2)[order]
        labels = order // 3
        after = _squares(points, centres)
        movers = np.flatnonzero(after.argmin(axis=1) != labels)
        is_small = points.min() >= 0 and points.max() <= 9
        if not is_small or len(movers) != 1 or (after[:, 0] == after[:, 1]).any():
            continue
        starts = points[[rng.choice(np.flatnonzero(labels == j)) for j in range(2)]]
        before = _squares(points, starts)
        are_distinct = len(np.unique(points, axis=0)) == 6
        if are_distinct and _is_even_split(before) and (before.argmin(axis=1) == labels).all():
            break
    [mover] = movers
    own = after[np.arange(6), labels]

    def mean(j: int) -> Step:
        xs, ys = points[labels == j].T
        return Step(f"Centre {j + 1}: (({summed(xs)}) / 3, ({summed(ys)}) / 3) = ({listed(centres[j])}).")

    to_starts = [
        Step(f"Squared distances of A to F to centre {j + 1}: {listed(before[:, j])}.") for j in (0, 1)
    ]
    parts = [
        Part("Assign each point to its nearest centre.", [*to_starts, _members(labels)]),
        Part("Find the new centres.", [mean(0), mean(1)]),
        Part(
            "Find the sum of squared errors of these two clusters.",
            [
                Step(f"Squared distances of A to F to their own new centres: {listed(own)}."),
                Step(f"SSE = {summed(own)} = {own.sum()}."),
            ],
        ),
        Part(
            "Has the algorithm converged? Show why.",
            [
                Step(
                    f"Squared distances to the other new centre: {listed(after[np.arange(6), 1 - labels])}."
                ),
                Step(
                    f"No. {NAMES[mover]} is nearer to the other centre ({after[mover].min()} against "
                    f"{own[mover]}), so it moves in the next round.",
                    2,
                ),
            ],
        ),
    ]
    text = (
        f"k-means starts with centre 1 at ({listed(starts[0])}) and centre 2 at ({listed(starts[1])}). "
        "Use the Euclidean distance, and do not scale."
    )
    facts = {"starts": starts, "labels": labels, "centres": centres, "sse": own.sum(), "mover": mover}
    return Question("A round of k-means", text, [pd.DataFrame(points, NAMES, ["x", "y"]).T], parts, facts)


def k_prototypes(rng: np.random.Generator) -> Question:
    """The means are whole numbers, and for exactly one row the categories overrule the number."""
    while True:
        visits = rng.choice(np.arange(1, 10), 6, replace=False)
        levels = np.column_stack([rng.choice(PLANS, 6), rng.choice(CHANNELS, 6)])
        gamma = int(rng.choice([4, 5, 6, 10]))
        squares = _squares(visits[:, None], visits[:2, None])
        mismatches = (levels[:, None] != levels[:2]).sum(axis=2)
        costs = squares + gamma * mismatches
        labels = costs.argmin(axis=1)
        overruled = np.flatnonzero(squares.argmin(axis=1) != labels)
        if not _is_even_split(costs) or len(overruled) != 1 or (squares[:, 0] == squares[:, 1]).any():
            continue
        modes = [[multimode(column.tolist()) for column in levels[labels == j].T] for j in range(2)]
        sums = np.bincount(labels, visits).astype(int)
        if all(len(mode) == 1 for own in modes for mode in own) and not (sums % 3).any():
            break
    [row] = overruled
    prototypes = [[sums[j] // 3, *(mode for [mode] in modes[j])] for j in range(2)]

    def to_prototype(j: int) -> Step:
        lines = (
            f"{NAMES[i]}: {squares[i, j]} + {gamma} × {mismatches[i, j]} = {costs[i, j]}" for i in range(2, 6)
        )
        return Step(f"Against prototype {j + 1}. {'; '.join(lines)}.", 2)

    def update(j: int) -> Step:
        mean, plan, channel = prototypes[j]
        return Step(
            f"Prototype {j + 1}: visits ({summed(visits[labels == j])}) / 3 = {mean}; "
            f"modes {plan} and {channel}.",
            2,
        )

    parts = [
        Part("Assign C, D, E and F to a prototype.", [to_prototype(0), to_prototype(1), _members(labels)]),
        Part("Find the new prototypes.", [update(0), update(1)]),
        Part(
            "Which row would you have assigned otherwise with γ = 0, and why?",
            [
                Step(f"Row {NAMES[row]}."),
                Step(
                    f"Only the visits then count, and by them it is nearer to prototype {2 - labels[row]} "
                    f"({squares[row].min()} against {squares[row].max()}).",
                    2,
                ),
            ],
        ),
    ]
    table = pd.DataFrame({"visits": visits, "plan": levels[:, 0], "channel": levels[:, 1]}, NAMES)
    text = (
        "k-prototypes starts with row A as prototype 1, and row B as prototype 2. "
        "A row's cost is the squared "
        f"difference in visits, unscaled, plus γ = {gamma} for each category that differs."
    )
    facts = {"gamma": gamma, "labels": labels, "prototypes": prototypes, "overruled": row}
    return Question("A round of k-prototypes", text, [table], parts, facts)


def dendrogram(rng: np.random.Generator) -> Question:
    """All ten distances differ, and the two linkages end in different pairs of clusters."""
    while True:
        matrix = np.zeros((5, 5), int)
        matrix[np.triu_indices(5, 1)] = rng.choice(DISTANCES, 10, replace=False)
        table = pd.DataFrame(matrix + matrix.T, NAMES[:5], NAMES[:5])
        merges = {"single": _merges(table, min), "complete": _merges(table, max)}
        if set(merges["single"][-1][:2]) != set(merges["complete"][-1][:2]):
            break
    parts = []
    for linkage, own in merges.items():
        pair = "nearest" if linkage == "single" else "farthest"
        steps = []
        for first, second, height in own:
            between = table.loc[list(first), list(second)].to_numpy().ravel()
            why = f", the {pair} of the pairs at {listed(between)}" if len(between) > 1 else ""
            steps.append(Step(f"Merge {{{listed(first)}}} and {{{listed(second)}}} at {height}{why}."))
        steps.append(
            Step("The tree shows these merges, at these heights. Its leaves may be in another order.")
        )
        parts.append(
            Part(f"List the merges of {linkage} linkage, and draw the dendrogram.", steps, [_tree(own)])
        )
    cuts = [
        Step(f"{linkage.capitalize()} linkage: {{{listed(own[-1][0])}}} and {{{listed(own[-1][1])}}}.")
        for linkage, own in merges.items()
    ]
    parts.append(Part("Cut each tree into two clusters.", cuts))
    return Question("Dendrograms", "The table gives the distances between five rows.", [table], parts, merges)


def _merges(table: pd.DataFrame, linkage: Callable[..., int]) -> list[Merge]:
    between = table.to_dict()
    clusters = list(table.index)
    merges = []
    while len(clusters) > 1:
        heights = {(u, v): linkage(between[i][j] for i in u for j in v) for u, v in combinations(clusters, 2)}
        first, second = min(heights, key=heights.__getitem__)
        merges.append((first, second, heights[first, second]))
        clusters = [first + second, *(own for own in clusters if own not in (first, second))]
    return merges


def _tree(merges: list[Merge]) -> str:
    """The dendrogram as SVG. A cluster's letters are in the order of its leaves."""
    floor, pixels = 150, 11  # the axis starts just below the least distance, so that the heights stand apart
    leaves = merges[-1][0] + merges[-1][1]
    tops = {leaf: (45.0 + 42 * place, float(floor)) for place, leaf in enumerate(leaves)}
    shapes = [f'<text x="{x}" y="{floor + 16}">{leaf}</text>' for leaf, (x, _) in tops.items()]
    for first, second, height in merges:
        (left, left_y), (right, right_y) = tops[first], tops[second]
        y = floor - pixels * (height - DISTANCES[0] + 1)
        tops[first + second] = ((left + right) / 2, y)
        shapes.append(f'<path d="M{left} {left_y}V{y}H{right}V{right_y}"/>')
        shapes.append(f'<path class="guide" d="M20 {y}H{left}"/><text x="10" y="{y + 4}">{height}</text>')
    return f'<svg viewBox="0 0 230 172" role="img" aria-label="The dendrogram">{"".join(shapes)}</svg>'
