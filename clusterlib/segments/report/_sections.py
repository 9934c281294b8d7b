"""The report's sections, as HTML. Jinja escapes every value, so a user's text stays text."""

import base64
import io
import re
from typing import Any

import jinja2
import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import HTML
from matplotlib.text import Text

from ... import plots
from ...plots._theme import cluster_colour
from .._fields import Field, code_all, figure
from .._segmentation import Segmentation
from ._write import FOLDER

_MOST_COLUMNS = 12


class Report:
    """Each method gives one section. `rows` is the prepared table that `result` was fitted on."""

    def __init__(self, result: Segmentation, rows: pd.DataFrame) -> None:
        self.result, self.rows, self.labels = result, rows, result.labels.to_numpy()
        self.weights = result.columns.query("role == 'clustered'")["weight"]
        self.leading = result.importance[result.importance >= result.importance.max() / 50].head(
            _MOST_COLUMNS
        )
        jinja = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
        jinja.filters.update(percent=percent, figure=figure, count="{:,}".format, steadiness=steadiness)
        shared = {"result": result, "shares": result.sizes / len(rows), "colour": cluster_colour}
        self.macros = jinja.from_string((FOLDER / "sections.html").read_text("utf-8")).make_module(shared)

    def section(self, name: str, **values: Any) -> HTML:
        return HTML(str(getattr(self.macros, name)(**values)))

    def described(self) -> HTML:
        panels = [
            [_lines(rows, field) for _, rows in own.groupby("level", sort=False, dropna=False)]
            for field in self.result._described
            if len(own := self.result.described[self.result.described["column"] == field.name])
        ]
        # Of two levels, the rarer says it all.
        rarer = [[min(p, key=lambda lines: lines[0]["row"].overall)] if len(p) == 2 else p for p in panels]
        return self.section("described", panels=rarer)

    def columns(self) -> HTML:
        return self.section("columns", types={field.name: field.type for field in self.result._clustered})

    def rules(self) -> HTML:
        rules = self.result.rules
        return self.section(
            "rules", accuracy=(rules["rows"] * rules["precision"]).sum() / rules["rows"].sum()
        )

    def row_map(self) -> HTML:
        # On the scales and weights that were clustered, or one large amount would flatten the picture.
        coded = code_all(self.result._clustered, self.rows)
        weights = dict(enumerate(self.weights))
        chart = plots.row_map(coded, self.labels, feature_weights=weights, title="Rows by segment")
        chart.axes[0].set(xticks=[], yticks=[])
        if legend := chart.axes[0].get_legend():
            legend.set_title("segment")
        return self._picture(chart, "A map of the rows, coloured by segment")

    def profile(self) -> HTML:
        units = {name: self.result.reading[name].get("unit") for name in self.leading.index}
        table = {
            f"{name} ({unit})" if unit else name: self.rows[name] * 100 if unit == "%" else self.rows[name]
            for name, unit in units.items()
        }
        chart = plots.profiles(pd.DataFrame(table), self.labels, title="")
        if colorbar := chart.axes[0].collections[0].colorbar:
            colorbar.remove()  # the prose explains the colours, and the cells need room
        chart.set_figwidth(chart.get_figwidth() - 1.8)
        chart.axes[0].xaxis.set(ticks_position="top", label_position="top", label_text="segment (rows)")
        return self._picture(chart, "Each segment's typical value in the most telling columns")

    def _picture(self, chart: Any, alt: str) -> HTML:
        # matplotlib's font ends after Cyrillic; in an SVG, the browser finds one for Chinese or Hindi.
        foreign = any(
            re.search("[\u0530-\u1dff\u2e80-\U0010ffff]", t.get_text()) for t in chart.findobj(Text)
        )
        form, file = "svg+xml" if foreign else "png", io.BytesIO()
        with plt.rc_context({"svg.fonttype": "none"}):
            chart.savefig(file, format=form[:3], dpi=170)
        plt.close(chart)
        source = f"data:image/{form};base64,{base64.b64encode(file.getvalue()).decode()}"
        return self.section("picture", source=source, alt=alt, width=round(chart.get_figwidth() * 112))


def percent(share: float) -> str:
    """A share that is neither none nor all never rounds to either.

    >>> percent(0.004), percent(0.123), percent(0.999), percent(1)
    ('0.4%', '12%', '>99%', '100%')
    """
    if 0 < share < 0.0995:
        return "<0.1%" if share < 0.001 else f"{share:.1%}"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def steadiness(jaccard: float) -> str:
    return "stable" if jaccard >= 0.75 else "uncertain" if jaccard >= 0.5 else "unreliable"


def _lines(rows: pd.DataFrame, field: Field) -> list[dict[str, Any]]:
    """A described rate or mean in each segment, as text and as places from 0 to 100 along an axis."""
    figures = rows[["value", "low", "high", "overall"]]
    # Dates and durations come as text, and get no places.
    show = percent if field.has_levels else field.show if field.type == "number" else str
    texts = figures.map(show, na_action="ignore").astype(object).fillna("")
    numbers = figures.apply(pd.to_numeric, errors="coerce")
    low, high = min(numbers.min().min(), 0), max(numbers.max().max(), 0)
    places = ((numbers - low) / ((high - low) or 1) * 100).round(1)
    return [
        {
            "title": f"Share where {field.name} is {row.level}"
            if field.has_levels
            else f"Average {field.name}",
            "row": row,
            "text": texts.loc[row.Index],
            "at": places.loc[row.Index].dropna(),
        }
        for row in rows.itertuples()
    ]
