"""What a notebook's cells need on a page that cannot run them.

Figures open at full size, a slider becomes a note, and answers that only `check` holds are folded away.
"""

import re
from base64 import b64decode
from hashlib import sha256
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag
from sphinx.application import Sphinx

from clusterlib.course._exercises import EXERCISES
from clusterlib.course._marking import Interpretation, Quiz

EMBEDDED = "data:image/png;base64,"
SLIDER_NOTE = (
    "The slider needs a running notebook, so this page shows one setting only. "
    "Open the notebook in JupyterLab to try the others."
)


def _save_figures(page: BeautifulSoup, site: Path, way_up: str) -> None:
    """`course.show` embeds its picture in HTML, and a browser will not follow a link to such a picture."""
    for image in page.select(f"img[src^='{EMBEDDED}']"):
        png = b64decode(str(image["src"]).removeprefix(EMBEDDED))
        name = f"_images/{sha256(png).hexdigest()}.png"
        (site / name).parent.mkdir(exist_ok=True)
        (site / name).write_bytes(png)
        image["src"] = way_up + name


def _link_figures(page: BeautifulSoup) -> None:
    """A wide figure shrinks past reading on a phone, so each one is a link to its own file."""
    for image in page.select("img"):
        if image.get("alt") in (None, "", image["src"]):  # Sphinx falls back on the file's name
            image["alt"] = _name_by_section(image)
        if not image.find_parent("a"):
            link = {"class": "figure-link", "href": str(image["src"]), "title": "Open at full size"}
            image.wrap(page.new_tag("a", attrs=link))


def _name_by_section(image: Tag) -> str:
    heading = image.find_previous(["h1", "h2", "h3", "h4"])
    return f"A figure in the section: {heading.get_text().rstrip('¶')}" if heading else "A figure"


def _replace_sliders(page: BeautifulSoup) -> None:
    for cell in page.select(".cell.tag_skip-execution"):
        if "interact(" in cell.get_text():
            note = page.new_tag("p", attrs={"class": "slider-note"})
            note.string = SLIDER_NOTE
            cell.replace_with(note)


def _add_answers(page: BeautifulSoup) -> None:
    """A quiz and an interpretation have no solution cell, since `check` explains them."""
    for cell in page.select(".cell.tag_exercise"):
        call = re.search(r'course\.check\("(\w+)"', cell.get_text())
        exercise = EXERCISES.get(call[1]) if call else None
        if isinstance(exercise, Quiz):
            numbered = enumerate(exercise.questions, start=1)
            lines = [f"{number}. ({question.right}) {question.reason}" for number, question in numbered]
            cell.insert_after(_folded(page, "The answers", lines))
        elif isinstance(exercise, Interpretation):
            cell.insert_after(_folded(page, "A model answer", [exercise.model_answer]))


def _folded(page: BeautifulSoup, summary: str, paragraphs: list[str]) -> Tag:
    details = page.new_tag("details", attrs={"class": "answers"})
    for name, text in [("summary", summary), *(("p", paragraph) for paragraph in paragraphs)]:
        child = page.new_tag(name)
        child.string = text
        details.append(child)
    return details


def _adapt(app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: Any) -> None:
    if "body" in context:
        page = BeautifulSoup(context["body"], "html.parser")
        _save_figures(page, Path(app.outdir), way_up="../" * name.count("/"))
        _link_figures(page)
        _replace_sliders(page)
        _add_answers(page)
        context["body"] = str(page)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("html-page-context", _adapt)
    return {"parallel_read_safe": True}
