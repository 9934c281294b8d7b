"""`clusterlib notebooks`."""

import argparse
import shutil
from pathlib import Path


def add_commands(commands: argparse._SubParsersAction) -> None:
    copy = commands.add_parser("notebooks", help="copy the notebooks into a folder")
    copy.add_argument("folder", metavar="DIR", type=Path)
    copy.set_defaults(run=_copy_notebooks)


def _copy_notebooks(arguments: argparse.Namespace) -> None:
    from .._notebooks import list_notebooks

    arguments.folder.mkdir(parents=True, exist_ok=True)
    for notebook in list_notebooks():
        if not (arguments.folder / notebook.name).exists():
            shutil.copyfile(notebook, arguments.folder / notebook.name)
