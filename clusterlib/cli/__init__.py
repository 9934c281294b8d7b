"""The `clusterlib` command. Each command imports what it needs when it runs, so that --help is instant."""

import argparse
import sys
from collections.abc import Sequence
from typing import NoReturn

from . import _copy, _reproduce, _segment

__all__ = ["main"]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see `{self.prog} --help`)")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status: 0, or 2 after a line on standard error."""
    parser = _Parser(prog="clusterlib", description="Cluster tables that mix numbers and categories.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    _reproduce.add_commands(commands)
    _copy.add_commands(commands)
    _segment.add_commands(commands)
    try:
        arguments = parser.parse_args(argv)
        arguments.run(arguments)
    except (ValueError, OSError) as error:
        print("clusterlib: error:", *str(error).splitlines(), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("clusterlib: interrupted", file=sys.stderr)
        return 130
    return 0
