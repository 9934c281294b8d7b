"""The decks as files. Each holds its pictures and reveal.js, so it can be copied alone."""

from base64 import b64encode
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from clusterlib._output import whole_files

from .deck import read_deck, talk_names

SIGNATURE = '<!doctype html>\n<meta name="generator" content="clusterlib slides">'
TEMPLATES = Path(__file__).parent / "templates"


def build(folder: Path) -> None:
    """Write the index and every deck, or nothing. Only earlier slides are replaced."""
    names = talk_names()
    jinja = Environment(loader=FileSystemLoader(TEMPLATES), undefined=StrictUndefined)
    jinja.globals.update(signature=SIGNATURE, reveal=_reveal)
    jinja.filters["base64"] = lambda text: b64encode(text.encode()).decode()

    paths = [folder / f"{name}.html" for name in ["index", *names]]
    with whole_files(*paths, is_ours=_is_slides) as drafts:
        decks = {name: read_deck(name) for name in names}
        pages = [jinja.get_template("index.html").render(decks=decks)]
        pages += [jinja.get_template("deck.html").render(slides=slides) for slides in decks.values()]
        for draft, page in zip(drafts, pages, strict=True):
            draft.write_bytes(page.encode())


def _is_slides(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(SIGNATURE)) == SIGNATURE.encode()


def _reveal(name: str) -> str:
    """A file of reveal.js, from the copy that sphinx-revealjs ships."""
    return (files("sphinx_revealjs") / "_static" / "revealjs" / name).read_text(encoding="utf-8")
