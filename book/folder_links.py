"""A link to one of the repository's folders has no page in the book, so it becomes plain text."""

from pathlib import Path
from typing import Any

from sphinx import addnodes
from sphinx.application import Sphinx


def _unlink_folders(app: Sphinx, doctree: Any) -> None:
    page = Path(doctree["source"])
    for link in list(doctree.findall(addnodes.pending_xref)):
        target = link["reftarget"]
        if link["reftype"] == "myst" and target and (page.parent / target).is_dir():
            link.replace_self(link.children)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-read", _unlink_folders)
    return {"parallel_read_safe": True}
