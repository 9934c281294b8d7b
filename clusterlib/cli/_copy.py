"""`clusterlib notebooks`."""

import argparse
import sys
from pathlib import Path


def add_commands(commands: argparse._SubParsersAction) -> None:
    copy = commands.add_parser(
        "notebooks",
        help="copy the notebooks into a folder",
        description="Copy the notebooks into a folder, to read and run. No file is ever overwritten.",
    )
    copy.add_argument("folder", metavar="DIR", type=Path, help="made if it does not exist")
    copy.set_defaults(run=_copy_notebooks)


def _copy_notebooks(arguments: argparse.Namespace) -> None:
    from .._notebooks import list_modules, list_notebooks
    from .._output import whole_files

    folder = arguments.folder.expanduser()
    contents = {folder / path.name: path.read_bytes() for path in [*list_notebooks(), *list_modules()]}
    new = [path for path in contents if not (path.exists() or path.is_symlink())]
    with whole_files(*new) as drafts:
        for path, draft in zip(new, drafts, strict=True):
            draft.write_bytes(contents[path])
    for path, content in contents.items():
        if not path.is_file() or path.read_bytes() != content:
            print(f"Kept your own {path}; move it away to get a fresh copy.", file=sys.stderr)
    print(f"Copied {len(new)} of {len(contents)} files. Open the notebooks with: jupyter lab {folder}")
