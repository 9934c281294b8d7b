"""`clusterlib notebooks`."""

import argparse
import json
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path


def add_commands(commands: argparse._SubParsersAction) -> None:
    copy = commands.add_parser(
        "notebooks",
        help="copy the notebooks into a folder",
        description="Copy the notebooks and their glossary into a folder. No file is ever overwritten.",
    )
    copy.add_argument("folder", metavar="DIR", type=Path, help="made if it does not exist")
    copy.add_argument("--student", action="store_true", help="leave out the solutions to the exercises")
    copy.set_defaults(run=_copy_notebooks)


def _copy_notebooks(arguments: argparse.Namespace) -> None:
    from .._notebooks import list_notebooks
    from .._output import whole_files
    from .._packaged import packaged

    folder = arguments.folder.expanduser()
    contents = {}
    for path in list_notebooks():
        content = path.read_bytes()
        if arguments.student:
            content = without_solutions(content)
        contents[folder / path.name] = content.replace(b"](../docs/glossary.md", b"](glossary.md")
    if any(b"](glossary.md" in content for content in contents.values()):
        glossary = (packaged("docs") / "glossary.md").read_bytes()
        contents[folder / "glossary.md"] = glossary.replace(b"](../notebooks/", b"](")
    new = [path for path in contents if not (path.exists() or path.is_symlink())]
    with whole_files(*new) as drafts:
        for path, draft in zip(new, drafts, strict=True):
            draft.write_bytes(contents[path])

    for path, content in contents.items():
        if not path.is_file() or path.read_bytes() != content:
            caution = ", which holds solutions" if arguments.student and _holds_solutions(path) else ""
            print(f"Kept your own {path}{caution}; move it away to get a fresh copy.", file=sys.stderr)
    print(f"Copied {len(new)} of {len(contents)} files.")
    if find_spec("jupyterlab") is None:
        print(f"JupyterLab is not installed here. To get it: {_command('pip', 'install', 'jupyterlab')}")
    print(f"Open the notebooks with: {_command('jupyterlab', str(folder))}")


def _command(module: str, *arguments: str) -> str:
    """A line to paste. It names this Python, since its environment need not be activated."""
    words = [sys.executable, "-m", module, *arguments]
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def without_solutions(content: bytes) -> bytes:
    """The student edition of a notebook: the same, less the cells tagged "solution"."""
    notebook = json.loads(content)
    kept = [cell for cell in notebook["cells"] if "solution" not in cell["metadata"].get("tags", [])]
    if len(kept) == len(notebook["cells"]):
        return content
    notebook["cells"] = kept
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()


def _holds_solutions(path: Path) -> bool:
    try:
        content = path.read_bytes()
        return without_solutions(content) != content
    except (OSError, ValueError, LookupError, TypeError, AttributeError):  # the user's file may be anything
        return False
