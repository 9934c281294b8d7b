"""`python -m teaching.homework release`, and `python -m teaching.homework grade FOLDER`."""

import argparse
import sys
from functools import partial
from pathlib import Path

from .assignments import release
from .grades import grade


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m teaching.homework")
    commands = parser.add_subparsers(dest="command", required=True)
    releasing = commands.add_parser("release", help="write the notebooks that students get")
    grading = commands.add_parser(
        "grade", help="mark submissions, which runs the students' code on this machine"
    )
    grading.add_argument("folder", help="holds STUDENT/ASSIGNMENT/ASSIGNMENT.ipynb")
    for command in (releasing, grading):
        command.add_argument("--output", type=Path, default=Path("build"), help="default: build")
    options = parser.parse_args(arguments)
    try:
        if options.command == "release":
            for path in release(options.output):
                print(f"Wrote {path}")
        elif not options.folder:
            raise ValueError("name the folder of submissions: make grades SUBMITTED=folder")
        else:
            grade(Path(options.folder).expanduser(), options.output, partial(print, flush=True))
    except (OSError, RuntimeError, ValueError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
