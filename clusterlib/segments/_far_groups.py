"""Step 3: small groups that lie far from all the other rows. Each is a segment of its own.

The search would miss them: its sample holds few of their rows, and it takes those for extreme values. So they
are looked for among all the rows, set aside, and added to whatever segments the other rows fall into.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import median_abs_deviation

from .._table.disclosure import shareable
from ._cost_model import CostModel
from ._encode import Table
from ._plan import Plan
from ._scales import with_limits

FEWEST_MEMBERS = 10  # fewer rows are outliers; a power law's tail leaves such a gap once in 500 times
LARGEST_SHARE = 0.1  # of the rows; the search finds a larger group by itself
GAP = 2  # its nearest member lies this many times as far out as any other row
STANDS_OUT = 1  # the robust score, in a column, from which that column counts
DECILE_RANGE = 3.8  # of a normal curve, in median absolute deviations
EDGE = 0.1  # the share of its members that may lie short of a column's new limit


@dataclass(frozen=True)
class FarGroup:
    rows: np.ndarray
    directions: dict[int, float]  # the clustered fields in which it stands out: 1 if above, and -1 if below


def find_far_groups(table: Table, plan: Plan, most: int, min_share: float | None) -> list[FarGroup]:
    """At most so many groups, from the farthest inwards."""
    most_members = int(np.count_nonzero(table.weights) * LARGEST_SHARE)
    columns = [j for j in plan.usable if not table.clustered[j].has_levels]
    if not columns or most_members < FEWEST_MEMBERS:
        return []
    fields = [table.clustered[j] for j in columns]
    plain = [np.where(table.weights > 0, own.numbers(table.table[own.name]), np.nan) for own in fields]
    transformed = [own.transformed(numbers) for own, numbers in zip(fields, plain, strict=True)]

    groups: list[FarGroup] = []
    is_taken = np.zeros(len(table.weights), bool)
    # A heavy tail can bridge a gap in the table's own units, and a log can close one.
    for numbers in (plain, transformed) if any(own.transform for own in fields) else (plain,):
        points = np.array([_robust_scores(values, is_plain=numbers is plain) for values in numbers])
        while len(groups) < most:
            points[:, is_taken] = 0
            members, direction = _farthest_group(points, most_members)
            if not len(members):
                break
            is_taken[members] = True
            own = np.flatnonzero(direction)
            held = points[np.ix_(own, members)]
            stand_out = held[np.abs(np.median(held, axis=1)) > STANDS_OUT]
            is_code = not np.ptp(stand_out, axis=1).any()  # such as 999 for unknown
            if not is_code and table.weights[members].sum() >= (min_share or 0) * table.weights.sum():
                groups.append(FarGroup(members, {columns[i]: np.sign(direction[i]) for i in own}))
    return groups


def _robust_scores(values: np.ndarray, *, is_plain: bool) -> np.ndarray:
    """From the median, in ranges between the first and the last decile. A missing value is at 0."""
    low, median, high = np.nanquantile(values, [LARGEST_SHARE, 0.5, 1 - LARGEST_SHARE])
    spread = high - low
    others = values[np.abs(values - median) > 0]
    if is_plain and not spread and len(others):
        # Most rows hold one value, often 0, so only the others show how far apart rows usually are.
        # On a log scale, all of them would lie far from 0.
        spread = median_abs_deviation(others) * DECILE_RANGE
    return np.nan_to_num((values - median) / (spread or np.inf))


def _farthest_group(points: np.ndarray, most_members: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows beyond a gap, if there is one on the line from the middle through the farthest rows."""
    lengths = np.sqrt((points**2).sum(axis=0))
    farthest = np.argsort(-lengths, kind="stable")[: 2 * FEWEST_MEMBERS - 1]
    # The tenth is one of a group, if there is any. Those before it may be mistyped.
    offsets = np.abs(points[:, farthest] - points[:, farthest[FEWEST_MEMBERS - 1], None]).sum(axis=0)
    centre = np.median(points[:, farthest[np.argsort(offsets, kind="stable")[:FEWEST_MEMBERS]]], axis=1)
    direction = centre * (np.abs(centre) > STANDS_OUT)

    places = direction @ points
    outermost = np.argsort(-places, kind="stable")[: most_members + 1]
    at_a_decile = np.linalg.norm(direction) / 2  # so far out, at least, the ordinary rows are taken to reach
    is_gap = places[outermost[:-1]] > GAP * places[outermost[1:]].clip(at_a_decile)
    sizes = np.flatnonzero(is_gap) + 1
    sizes = sizes[sizes >= FEWEST_MEMBERS]
    return outermost[: sizes[0] if len(sizes) else 0], direction


def ordinary_weights(table: Table, groups: list[FarGroup]) -> np.ndarray:
    """The rows' weights, with 0 for those of a far group."""
    weights = table.weights.copy()
    for group in groups:
        weights[group.rows] = 0
    return weights


def rescale(table: Table, groups: list[FarGroup]) -> Table:
    """The table standardised on its ordinary rows, with limits at the near edge of each group."""
    if not groups:
        return table
    is_ordinary = ordinary_weights(table, groups) > 0
    fields = list(table.clustered)
    values = table.coded.values.copy()
    for group in reversed(groups):  # so that the farthest has the last word
        for j, direction in group.directions.items():
            read = table.table[fields[j].name]
            numbers = fields[j].numbers(read)
            is_known = ~np.isnan(numbers)
            edge = np.nanquantile(numbers[group.rows], EDGE if direction > 0 else 1 - EDGE)
            limit = fields[j].transformed(np.array([shareable(edge, np.sort(numbers[is_known]))])).item()
            low, high = fields[j].limits
            limits = (low, max(limit, low)) if direction > 0 else (min(limit, high), high)
            fields[j] = with_limits(fields[j], np.sort(numbers[is_known & is_ordinary]), limits)
            values[j] = fields[j].code(read)
    return replace(table, clustered=fields, coded=replace(table.coded, values=values))


def with_far_groups(cost_model: CostModel, table: Table, groups: list[FarGroup]) -> CostModel:
    """The cost model with one more component for each group. Its border lies in the middle of the gap."""
    is_ordinary = ordinary_weights(table, groups) > 0
    for group in reversed(groups):
        k = len(cost_model.base)
        members = np.ma.masked_invalid(table.coded.values[:, np.sort(group.rows)])
        centre = members.mean(axis=1).filled(0)
        terms = dict.fromkeys(group.directions, (0.5, np.zeros(k))) | cost_model.numbers
        cost_model = CostModel(
            base=np.append(cost_model.base, 0),
            numbers={j: (factor, np.append(centres, centre[j])) for j, (factor, centres) in terms.items()},
            categories={j: np.c_[costs, costs.mean(axis=1)] for j, costs in cost_model.categories.items()},
            segment_of=np.arange(k + 1),
        )
        costs = cost_model.component_costs(table.coded)
        savings = costs[:, :k].min(axis=1) - costs[:, k]
        cost_model.base[k] = (savings[group.rows].min() + savings[is_ordinary].max()) / 2
    return cost_model
