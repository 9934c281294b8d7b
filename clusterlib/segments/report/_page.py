"""The page: its template, and its tables as plain rows of text."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np
import pandas as pd

from ..._core.threads import blocks
from ..._describe import show_count, show_score, show_share
from ..._describe._colours import CLUSTER_COLOURS
from ..._notes import Note, Spelling, in_python
from ..._ownership import signed
from .. import _validate
from .._encode import Labelled
from .._explain import Explanation
from .._fields import Field
from .._profiles import ColumnProfile
from .._result import Result
from .._search_notes import is_close_call
from .._validate import segments_in_words
from . import _charts

MOST_COLUMNS = 12  # in the profile
FAINT_SHARE = 0.02  # of the leading column's importance; a column with less is left out of the profile

SIDE_BY_SIDE = 4  # segments in one table; more fit neither a phone nor a printed page
STRONG_DIFFERENCE = 1.5  # standard deviations, at which a cell has its full colour
SHOWN_LEVELS = 3  # of a category in the profile, or one for every two segments
UNEVEN = 0.4  # deviation over mean; a number that varies less, such as an age, is no amount to share out
LARGE_PART = 0.25  # of a segment, that is worth a mention when it goes another way


def render(
    result: Result, rows: Labelled, now: Explanation, *, title: str = "", spell: Spelling = in_python
) -> str:
    """`now` has the figures of these rows. `spell` writes the way to overrule a note."""
    jinja = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.filters |= {"share": show_share, "count": show_count, "score": show_score}
    jinja.filters["rows"] = lambda count: f"{show_count(count)} {'row' if count == 1 else 'rows'}"
    jinja.filters["reliability"] = _validate.stability_in_words
    k = result.n_clusters
    sizes = rows.sizes(k)
    is_fitted = result.is_fitted_on(rows)
    importance = now.importance
    leading = importance[importance >= FAINT_SHARE * importance.max()].head(MOST_COLUMNS)

    def sentences(notes: Iterable[Note]) -> list[str]:
        return [note.without_examples().render(spell) for note in notes]

    page = jinja.get_template("page.html").render(
        result=result,
        reason=_reason(result),
        now=now,
        title=title,
        colours=[CLUSTER_COLOURS[segment % len(CLUSTER_COLOURS)] for segment in range(k)],
        counts=np.bincount(rows.labels, minlength=k),
        shares=sizes / sizes.sum(),
        is_weighted=rows.row_weights is not None,
        is_fitted=is_fitted,
        shares_at_fit=result.sizes / result.sizes.sum(),
        is_close_call=is_close_call(result.candidates, len(result.labels)),
        doubts=[] if is_fitted else sentences(result.doubts(rows)),
        notes=sentences(note for note in result.remarks if not _validate.is_verdict_note(note)),
        limits=_validate,
        leading=leading,
        groups=[range(part.start, part.stop) for part in blocks(k, SIDE_BY_SIDE)],
        amounts=_amounts(now.described, rows),
        panels=_panels(now.described, None if is_fitted else result.described, rows),
        profile=_profile_rows(result, rows, leading.index),
        neighbours=_soft_neighbours(result),
        changes=[] if result.is_merged else _changes_with_k(result),
        row_map=_charts.row_map(result, rows),
        flows=_charts.flows(result.splits, None if result.is_merged else k),
    )
    return signed(page, "<!-- {} -->")


def _reason(result: Result) -> str:
    """The whole verdict. An earlier release left its warning against unstable segments to a note."""
    warnings = [note.text for note in result.remarks if note.text.startswith("Do not rely on ")]
    if not warnings:
        return result.reason
    return " ".join([result.reason.partition(" That is usual")[0], *warnings])


class Cell(NamedTuple):
    text: str
    detail: str = ""
    difference: float = 0.0  # from all rows: -1 to 1
    before: str = ""  # the figure in the fitted table, if this is another


class Row(NamedTuple):
    heading: str
    figure: str
    cells: list[Cell]
    overall: str


def _profile_rows(result: Result, rows: Labelled, names: Iterable[Hashable]) -> list[Row]:
    """Each number's median, and the share of each category's most telling levels."""
    fields = {field.name: field for field in rows.clustered}
    lines: list[Row] = []
    for name in names:
        profile = ColumnProfile(fields[name], rows, result.n_clusters)
        if profile.field.is_category:
            # "No internet service" would stand under the name of each service.
            shown = [(row.figure, row.cells) for row in lines]
            new = [row for row in _levels(profile) if (row.figure, row.cells) not in shown]
            lines += new[: max(SHOWN_LEVELS, result.n_clusters // 2)]
        elif profile.is_known.any():
            lines.append(_medians(profile))
    return lines


def _levels(profile: ColumnProfile) -> list[Row]:
    """A row for each level, the most telling first."""
    levels = [(level, profile.numbers == code) for code, level in profile.levels.items()]
    if len(levels) == 2 and profile.is_known.all():
        del levels[0]  # it is the rest
    levels.append(("missing", ~profile.is_known))
    lines = [_shares(profile, level, holds) for level, holds in levels if holds.any()]
    return sorted(lines, key=lambda row: -max(abs(cell.difference) for cell in row.cells))


def _shares(profile: ColumnProfile, level: str, holds: np.ndarray) -> Row:
    *shares, overall = profile.share_of(holds)
    shades = _shades(profile.segments.difference(holds.astype(float)))
    cells = [
        Cell(_absent(n_rows)) if np.isnan(share) else Cell(show_share(share), difference=shade)
        for share, shade, n_rows in zip(shares, shades, profile.n_rows[:-1], strict=True)
    ]
    return Row(str(profile.field.name), f"share that is {level}", cells, show_share(overall))


def _medians(profile: ColumnProfile) -> Row:
    """The colours follow the medians, on the scale that the model compares by."""
    field = profile.field
    medians = profile.medians
    *shown, overall = profile.show(medians)
    if (medians == medians[-1]).all():  # as in a column that is mostly zeros
        sides = {"above": profile.numbers > medians[-1], "below": profile.numbers < medians[-1]}
        side = max(sides, key=lambda side: np.nanstd(profile.plain_means(sides[side])))
        return _shares(profile, f"{side} {overall}", sides[side])
    scores = field.transformed(medians) / field.deviation
    cells = []
    for segment, shade in enumerate(_shades(scores[:-1] - scores[-1])):
        n_known, n_rows = profile.n_known[segment], profile.n_rows[segment]
        count = f"{n_known:,} of {n_rows:,} rows" if n_known < n_rows else ""
        if np.isnan(medians[segment]):
            cells.append(Cell(_absent(n_known), count))
        elif n_known < n_rows / 2:  # it does not speak for the segment
            cells.append(Cell(shown[segment], count))
        else:
            cells.append(Cell(shown[segment], difference=shade))
    return Row(str(field.name), "median", cells, overall)


def _absent(n_known: int) -> str:
    return "too few" if n_known else "no values"


def _shades(deviations: np.ndarray) -> list[float]:
    return np.clip(np.nan_to_num(deviations) / STRONG_DIFFERENCE, -1, 1).tolist()


def _amounts(described: pd.DataFrame, rows: Labelled) -> dict[int, list[tuple[Hashable, float]]]:
    """Each segment's share of each described amount."""
    shares = defaultdict(list)
    for field in rows.described:
        own = described[described["column"] == field.name].dropna(subset="share")
        if own.empty or field.symbol == "%":
            continue
        values = rows.table[field.name]
        if field.symbol or values.std() > UNEVEN * values.mean():
            for line in own.itertuples():
                shares[line.segment].append((field.name, line.share))
    return shares


def _panels(described: pd.DataFrame, at_fit: pd.DataFrame | None, rows: Labelled) -> list[dict[str, Any]]:
    """For each described column, either one figure along an axis, or a row for each of its levels."""
    keys = ["column", "level", "segment"]
    before = (
        {} if at_fit is None else {tuple(line[:3]): line[3] for line in at_fit[[*keys, "value"]].to_numpy()}
    )
    described = described.assign(before=[before.get(tuple(key)) for key in described[keys].to_numpy()])
    found = []
    for field in rows.described:
        own = described[described["column"] == field.name]
        by_level = [lines for _, lines in own.groupby("level", sort=False, dropna=False)]
        if len(by_level) == 2:  # the rarer says it all
            by_level = [min(by_level, key=lambda lines: lines["overall"].iloc[0])]
        table = [_described_row(field, lines) for lines in by_level]
        if table:
            found.append({"rows": table, "places": _places(by_level[0]) if len(table) == 1 else None})
    return found


def _described_row(field: Field, lines: pd.DataFrame) -> Row:
    def shown(figure: Any) -> str:
        if isinstance(figure, str):  # a time is text already
            return figure
        return show_share(figure) if field.has_levels else field.show(figure)

    cells = []
    for line in lines.itertuples():
        text = _absent(line.rows) if pd.isna(line.value) else shown(line.value)
        interval = "" if pd.isna(line.low) else f"{shown(line.low)} to {shown(line.high)}"
        cells.append(Cell(text, interval, before="" if pd.isna(line.before) else shown(line.before)))
    level, overall = lines[["level", "overall"]].iloc[0]
    figure = f"share that is {level}" if field.has_levels else "mean"
    return Row(str(field.name), figure, cells, shown(overall))


def _places(lines: pd.DataFrame) -> list[dict[str, float]]:
    """Each figure's place from 0 to 100 along an axis. Times get none."""
    numbers = lines[["value", "low", "high", "overall"]].apply(pd.to_numeric, errors="coerce")
    low = min(numbers.min().min(), 0)
    high = max(numbers.max().max(), 0)
    places = (100 * (numbers - low) / ((high - low) or 1)).round(1)
    return [line.to_dict() if line.notna().all() else {} for _, line in places.iterrows()]


def _soft_neighbours(result: Result) -> list[str]:
    """For each segment, those that it shades into."""
    if result.borders.empty:
        return ["not measured"] * result.n_clusters
    soft = result.borders.loc[~result.borders["real"], ["segment", "neighbour"]].to_numpy()
    texts = []
    for segment in result.names.index:
        others = sorted(set(soft[(soft == segment).any(axis=1)].flat) - {segment})
        texts.append(f"shades into {segments_in_words(others)}" if others else "stands apart")
    return texts


def _changes_with_k(result: Result) -> list[str]:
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
