"""The `clusterlib` command. Each command imports what it needs when it runs, so that --help is instant."""

import argparse
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NoReturn

from .._notes import InputError
from . import _copy, _reproduce, _segment, _study
from ._remedies import as_flag

__all__ = ["main"]

_BAD_INPUT = 2
_SIGNALLED = 128  # plus the signal's number, as shells report it
_STOP_SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see `{self.prog} --help`)")


class _Terminated(KeyboardInterrupt):
    """A request to stop. It unwinds as Ctrl-C does, so that drafts are removed."""

    def __init__(self, signal_number: int) -> None:
        self.signal_number = signal_number


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status. A failure prints one line on standard error."""
    parser = _Parser(prog="clusterlib", description="Cluster tables that mix numbers and categories.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (_segment, _reproduce, _study, _copy):
        module.add_commands(commands)
    try:
        arguments = parser.parse_args(argv)
        with _stopping_tidily():
            return arguments.run(arguments) or 0
    except (ValueError, OSError) as error:
        message = error.note.render(as_flag) if isinstance(error, InputError) else str(error)
        print("clusterlib: error:", *message.splitlines(), file=sys.stderr)
        return _BAD_INPUT
    except KeyboardInterrupt as stop:
        print("clusterlib: interrupted", file=sys.stderr)
        return _SIGNALLED + getattr(stop, "signal_number", signal.SIGINT)


@contextmanager
def _stopping_tidily() -> Iterator[None]:
    def stop(signal_number: int, frame: object) -> NoReturn:
        raise _Terminated(signal_number)

    with ExitStack() as restore:
        for number in _STOP_SIGNALS:
            # Under nohup, or in another program, somebody else has decided what the signal does.
            is_ours = signal.getsignal(number) == signal.SIG_DFL
            if is_ours and threading.current_thread() is threading.main_thread():
                restore.callback(signal.signal, number, signal.signal(number, stop))
        yield
