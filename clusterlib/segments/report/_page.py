"""The page: its template, and the figures that go into it."""

from collections.abc import Iterable
from pathlib import Path

import jinja2
import numpy as np

from ..._describe import show_count, show_score, show_share
from ..._describe._colours import CLUSTER_COLOURS
from ..._notes import Note, Spelling, in_python
from .. import _validate
from .._encode import Labelled
from .._explain import Explanation
from .._result import Result
from .._search_notes import is_close_call
from . import _charts, _tables

MOST_COLUMNS = 12  # in the profile
FAINT_SHARE = 0.02  # of the leading column's importance; a column with less is left out of the profile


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

    return jinja.get_template("page.html").render(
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
        groups=_tables.column_groups(k),
        amounts=_tables.amounts(now.described, rows),
        panels=_tables.panels(now.described, None if is_fitted else result.described, rows),
        profile=_tables.profile_rows(result, rows, leading.index),
        neighbours=_tables.soft_neighbours(result),
        changes=[] if result.is_merged else _tables.changes_with_k(result),
        row_map=_charts.row_map(result, rows),
        flows=_charts.flows(result.splits, None if result.is_merged else k),
    )


def _reason(result: Result) -> str:
    """The whole verdict. An earlier release left its warning against unstable segments to a note."""
    warnings = [note.text for note in result.remarks if note.text.startswith("Do not rely on ")]
    if not warnings:
        return result.reason
    return " ".join([result.reason.partition(" That is usual")[0], *warnings])
