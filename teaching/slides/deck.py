"""From a talk's Markdown to its slides.

- A line `---` starts a slide, whose first line is its heading. Slides that repeat a heading are steps.
- `Answer:` starts a part that appears at the next key press, and makes the slide a question for the room.
- `Notes:` starts what only the speaker sees. Every slide has notes.
- The file is a Jinja template, in which `t` is the `Talk` of the module with the same name.
  `{{ t.cost | fixed(2) }}` is a number, and `![alt text]({{ t.draw() }})` a picture.
- `{{ claim(t.a > t.b) }}` stands beside a conclusion. It prints nothing, and stops the build if it is false.
"""

import re
import traceback
from base64 import b64encode
from dataclasses import dataclass
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from math_core import LatexToMathML
from matplotlib.figure import Figure
from mdit_py_plugins.dollarmath import dollarmath_plugin

import clusterlib as cl

from .drawing import HALF, PIXELS_PER_INCH

TALKS = Path(__file__).parent / "talks"
PICTURE = re.compile(r'<p><img src="picture-(\d+)" (alt="[^"]+") /></p>')


@dataclass(frozen=True)
class Slide:
    """Every part is HTML."""

    heading: str
    body: str
    answer: str
    notes: str
    picture_beside: str  # a narrow picture stands beside the body, and a wide one within it


@dataclass(frozen=True)
class Picture:
    svg: bytes
    width: float  # inches
    height: float

    def tag(self, alt_attribute: str) -> str:
        size = f'width="{self.width * PIXELS_PER_INCH:.0f}" height="{self.height * PIXELS_PER_INCH:.0f}"'
        return f'<img {alt_attribute} {size} src="data:image/svg+xml;base64,{b64encode(self.svg).decode()}">'


class _FalseClaim(Exception):
    pass


def talk_names() -> list[str]:
    return sorted(path.stem for path in TALKS.glob("*.md"))


def read_deck(name: str, seed: int = 0) -> list[Slide]:
    """Compute a talk's numbers and pictures, and return its slides."""
    pictures: list[Picture] = []

    def keep_picture(value: object) -> object:
        if not isinstance(value, Figure):
            return value
        pictures.append(_save(value))
        return f"picture-{len(pictures) - 1}"

    jinja = Environment(loader=FileSystemLoader(TALKS), undefined=StrictUndefined, finalize=keep_picture)
    jinja.filters.update(fixed=_fixed, percent="{:.0%}".format)
    with plt.rc_context({"svg.hashsalt": name}):  # the same ids, and so the same file, at every build
        cl.plots.use_theme()
        talk = import_module(f"{__package__}.talks.{name}").Talk(seed)
        try:
            text = jinja.get_template(f"{name}.md").render(t=talk, claim=_claim)
        except _FalseClaim as error:
            frames = traceback.extract_tb(error.__traceback__)
            line = next(frame.lineno for frame in frames if frame.filename.endswith(".md"))
            raise ValueError(f"the claim in line {line} of {name}.md is false; reword its slide") from None
    return [parse_slide(source, pictures) for source in re.split(r"(?m)^---$", text)]


def _claim(holds: bool) -> str:
    if not holds:
        raise _FalseClaim
    return ""


def parse_slide(source: str, pictures: list[Picture]) -> Slide:
    shown, _, notes = source.strip().partition("\nNotes:")
    shown, _, answer = shown.partition("\nAnswer:")
    heading, _, body = shown.partition("\n")
    if not heading.startswith("#") or not notes.strip():
        raise ValueError(f"the slide {heading!r} needs a heading as its first line, and a line 'Notes: ...'")

    body = _MARKDOWN.render(body)
    beside = ""
    for match in PICTURE.finditer(body):
        picture = pictures[int(match[1])]
        if picture.width <= HALF[0]:
            beside = picture.tag(match[2])
            body = body.replace(match[0], "")
        else:
            body = body.replace(match[0], picture.tag(match[2]))
    if 'src="picture-' in body + answer + notes:
        raise ValueError(f"the picture of the slide {heading!r} needs alt text, and a paragraph of its own")
    title = _MARKDOWN.renderInline(heading.lstrip("# "))
    return Slide(title, body, _MARKDOWN.render(answer.strip()), _MARKDOWN.render(notes.strip()), beside)


def _save(figure: Figure) -> Picture:
    file = BytesIO()
    figure.savefig(file, format="svg", metadata={"Date": None})
    plt.close(figure)
    return Picture(file.getvalue(), figure.get_figwidth(), figure.get_figheight())


def _fixed(number: float, digits: int = 0) -> str:
    return f"{number:z,.{digits}f}".replace("-", "\N{MINUS SIGN}")


def _mathml(latex: str, options: dict[str, Any]) -> str:
    """Browsers draw MathML by themselves, so formulas need no script."""
    return LatexToMathML().convert_with_local_state(latex, displaystyle=options["display_mode"])


_MARKDOWN = MarkdownIt().enable("table").use(dollarmath_plugin, renderer=_mathml)
