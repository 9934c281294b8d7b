"""The text of every section, as a script for `static/search.js`.

Sphinx's own search splits "k-means" into "k" and "means", and fetches its excerpts, which a page that is
opened from disk may not do.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag
from docutils import nodes
from sphinx.application import Sphinx

GLOSSARY = "docs/glossary"
# An excerpt must not give away a hint or a solution.
NOT_SEARCHED = "details, .tag_solution, .cell_output, .headerlink, .toctree-wrapper, .slider-note"
BLOCKS = ["p", "li", "td", "th", "pre", "div"]


def _anchor_terms(app: Sphinx, doctree: Any) -> None:
    """Give each row of the glossary an address, for a hit to lead to."""
    if app.env.docname == GLOSSARY:
        for body in doctree.findall(nodes.tbody):
            for row in body.children:
                term = next(row.findall(nodes.paragraph))
                term["ids"].append(nodes.make_id(f"term {term.astext()}"))


def _text(element: Tag) -> str:
    return " ".join(element.get_text().split())


def _sections(name: str, html: str) -> Iterator[dict[str, str]]:
    article = BeautifulSoup(html, "html.parser").select("article")[0]
    for element in article.select(NOT_SEARCHED):
        element.extract()
    for block in article.find_all(BLOCKS):
        block.append(" ")  # or the last word of one would run into the first of the next
    page = _text(article.select("h1")[0])

    def entry(anchor: Any, title: Tag, body: Tag) -> dict[str, str]:
        return {"url": f"{name}.html#{anchor}", "page": page, "title": _text(title), "text": _text(body)}

    for term in article.select("td > [id^=term-]"):
        row = term.find_parents("tr")[0].extract()
        yield entry(term["id"], term, row.select("td")[1])
    # Each section is taken out of its parent, so that no text is found twice.
    for section in [section.extract() for section in article.select("section")]:
        heading = section.select("h1, h2, h3, h4, h5, h6")[0].extract()
        yield entry(section["id"], heading, section)


def _write_sections(app: Sphinx, error: Exception | None) -> None:
    if error:
        return
    site = Path(app.outdir)
    sections: list[dict[str, str]] = []
    for name in sorted(app.env.found_docs):
        sections += _sections(name, (site / f"{name}.html").read_text("utf-8"))
    (site / "sections.js").write_text(f"const SECTIONS = {json.dumps(sections)};\n", "utf-8")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-read", _anchor_terms)
    app.connect("build-finished", _write_sections)
    return {"parallel_read_safe": True}
