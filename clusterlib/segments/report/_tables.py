"""The report's tables, as plain rows of text."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..._core.threads import blocks
from ..._describe import show_share
from .._encode import Labelled
from .._fields import Field
from .._result import Result
from .._validate import segments_in_words
from .._wording import weighted_median

SIDE_BY_SIDE = 4  # segments in one table; more fit neither a phone nor a printed page
STRONG_DIFFERENCE = 1.5  # standard deviations, at which a cell has its full colour
SHOWN_LEVELS = 3  # of a category in the profile
UNEVEN = 0.4  # deviation over mean; a number that varies less, such as an age, is no amount to share out
LARGE_PART = 0.25  # of a segment, that is worth a mention when it goes another way


class Cell(NamedTuple):
    text: str
    detail: str = ""
    difference: float = 0.0  # from all rows: -1 to 1


class Row(NamedTuple):
    heading: str
    figure: str
    cells: list[Cell]
    overall: str


def column_groups(k: int) -> list[range]:
    return [range(part.start, part.stop) for part in blocks(k, SIDE_BY_SIDE)]


def profile_rows(result: Result, rows: Labelled, names: Iterable[Hashable]) -> list[Row]:
    """Each number's median, and the share of each category's most telling levels."""
    fields = {field.name: field for field in rows.clustered}
    groups = [(rows.labels == segment) & (rows.weights > 0) for segment in result.names.index]
    lines: list[Row] = []
    for name in names:
        field = fields[name]
        numbers = field.numbers(rows.table[name])
        if field.is_category:
            levels = {f"share that is {level}": numbers == j for j, level in enumerate(field.levels)}
            if len(levels) == 2 and not np.isnan(numbers).any():
                levels = dict([levels.popitem()])  # the other is the rest
            levels["share that is missing"] = np.isnan(numbers)
            own = [_shares(name, figure, holds, groups, rows.weights) for figure, holds in levels.items()]
            own = [row for row in own if row.overall != show_share(0) and not _repeats(row, lines)]
            own.sort(key=lambda row: -max(abs(cell.difference) for cell in row.cells))
            lines += own[:SHOWN_LEVELS]
        elif not np.isnan(numbers).all():
            lines.append(_medians(field, numbers, field.code(rows.table[name]), groups, rows.weights))
    return lines


def _repeats(row: Row, earlier: list[Row]) -> bool:
    """As "no internet service" does, in the column of each service."""
    return any(row.cells == other.cells and row.figure == other.figure for other in earlier)


def _shares(
    name: Hashable, figure: str, holds: np.ndarray, groups: list[np.ndarray], weights: np.ndarray
) -> Row:
    overall = np.average(holds, weights=weights)
    deviation = np.sqrt(overall * (1 - overall)) or 1
    cells = []
    for group in groups:
        share = np.average(holds[group], weights=weights[group]) if group.any() else np.nan
        cells.append(Cell(show_share(share), difference=_shade((share - overall) / deviation)))
    return Row(str(name), figure, cells, show_share(overall))


def _medians(
    field: Field, numbers: np.ndarray, scores: np.ndarray, groups: list[np.ndarray], weights: np.ndarray
) -> Row:
    """The colour follows the figure that is shown, on the scale that the model compares it by."""
    known = ~np.isnan(numbers) & (weights > 0)
    parts = [known & group for group in [*groups, known]]
    medians = [weighted_median(numbers[part], weights[part]) if part.any() else np.nan for part in parts]
    use_means = not field.has_levels and len(set(medians)) == 1  # as in a column that is mostly zeros
    statistic = np.average if use_means else weighted_median
    *own, overall = (
        (statistic(numbers[part], weights=weights[part]), statistic(scores[part], weights=weights[part]))
        if part.any()
        else (np.nan, np.nan)
        for part in parts
    )

    def shown(figure: float) -> str:
        return field.levels[int(figure)] if field.has_levels and not np.isnan(figure) else field.show(figure)

    cells = [Cell(shown(figure), difference=_shade(score - overall[1])) for figure, score in own]
    return Row(str(field.name), "mean" if use_means else "median", cells, shown(overall[0]))


def _shade(deviations: float) -> float:
    return float(np.clip(np.nan_to_num(deviations) / STRONG_DIFFERENCE, -1, 1))


def amounts(result: Result, rows: Labelled) -> dict[int, list[tuple[Hashable, float]]]:
    """Each segment's share of each described amount."""
    shares = defaultdict(list)
    for field in rows.described:
        own = result.described[result.described["column"] == field.name].dropna(subset="share")
        if own.empty or field.symbol == "%":
            continue
        values = rows.table[field.name]
        if field.symbol or values.std() > UNEVEN * values.mean():
            for line in own.itertuples():
                shares[line.segment].append((field.name, line.share))
    return shares


def panels(result: Result, rows: Labelled) -> list[dict[str, Any]]:
    """For each described column, either one figure along an axis, or a row for each of its levels."""
    found = []
    for field in rows.described:
        own = result.described[result.described["column"] == field.name]
        by_level = [lines for _, lines in own.groupby("level", sort=False, dropna=False)]
        if len(by_level) == 2:  # the rarer says it all
            by_level = [min(by_level, key=lambda lines: lines["overall"].iloc[0])]
        table = [_described_row(field, lines) for lines in by_level]
        if table:
            places = _places(by_level[0]) if len(table) == 1 else None
            found.append({"name": field.name, "rows": table, "places": places})
    return found


def _described_row(field: Field, lines: pd.DataFrame) -> Row:
    def shown(figure: Any) -> str:
        if isinstance(figure, str):  # a time is text already
            return figure
        return show_share(figure) if field.has_levels else field.show(figure)

    cells = []
    for line in lines.itertuples():
        interval = "" if pd.isna(line.low) else f"{shown(line.low)} to {shown(line.high)}"
        cells.append(Cell("no values" if pd.isna(line.value) else shown(line.value), interval))
    level, overall = lines[["level", "overall"]].iloc[0]
    return Row(
        str(field.name), f"share that is {level}" if field.has_levels else "mean", cells, shown(overall)
    )


def _places(lines: pd.DataFrame) -> list[dict[str, float]]:
    """Each figure's place from 0 to 100 along an axis. Times get none."""
    numbers = lines[["value", "low", "high", "overall"]].apply(pd.to_numeric, errors="coerce")
    low = min(numbers.min().min(), 0)
    high = max(numbers.max().max(), 0)
    places = (100 * (numbers - low) / ((high - low) or 1)).round(1)
    return [line.to_dict() if line.notna().all() else {} for _, line in places.iterrows()]


def soft_neighbours(result: Result) -> list[str]:
    """For each segment, those that it shades into."""
    if result.borders.empty:
        return ["not measured"] * result.n_clusters
    soft = result.borders.loc[~result.borders["real"], ["segment", "neighbour"]].to_numpy()
    texts = []
    for segment in result.names.index:
        others = sorted(set(soft[(soft == segment).any(axis=1)].flat) - {segment})
        texts.append(f"shades into {segments_in_words(others)}" if others else "stands apart")
    return texts


def changes_with_k(result: Result) -> list[str]:
    """What the next smaller and the next larger number of segments would do to these."""
    k = result.n_clusters
    splits = result.splits
    fewer = splits[splits["next_k"] == k].rename(
        columns={"next_segment": "own", "segment": "other", "k": "number"}
    )
    more = splits[splits["k"] == k].rename(
        columns={"segment": "own", "next_segment": "other", "next_k": "number"}
    )
    sentences = []
    for flows in (fewer, more):
        if flows.empty:
            continue
        flows = flows.assign(part=flows["share"] / flows.groupby("own")["share"].transform("sum"))
        joined = [
            own["own"].sort_values() for _, own in flows[flows["part"] > 0.5].groupby("other") if len(own) > 1
        ]
        large_parts = flows[flows["part"] >= LARGE_PART].groupby("own").size()
        changes = [f"{segments_in_words(group)} mostly join" for group in joined]
        if len(divided := large_parts.index[large_parts > 1]):
            changes.append(f"{segments_in_words(divided)} {'is' if len(divided) == 1 else 'are'} divided")
        change = (
            "; ".join(changes) or "rows move at several borders, and no segment is divided or joined whole"
        )
        sentences.append(f"With {flows['number'].iloc[0]} segments, {change}.")
    return sentences
