"""What the commands print. Standard error is kept for what went wrong."""

import sys
from collections.abc import Iterable

from .._notes import Note
from ._remedies import as_flag


def show(*lines: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"  # a console may lack the table's letters
    text = "\n".join(lines)
    print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def show_step(step: str) -> None:
    show(f"{step} ...")


def warn(notes: Iterable[Note]) -> None:
    for note in notes:
        print("clusterlib: warning:", note.render(as_flag), file=sys.stderr)
