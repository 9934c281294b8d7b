"""Write a file, or a set of files, whole or not at all."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

FilePath = str | os.PathLike[str]


@contextmanager
def whole_files(*paths: FilePath, inputs: Iterable[FilePath] = ()) -> Iterator[list[Path]]:
    """Yield a draft path for each path, and move the drafts into place only if the block succeeds.

    Whatever can be checked is checked on entry, so enter before long work. A path that is one of `inputs` is
    refused. A path whose draft is never written is deleted: no stale file stays beside the new ones.
    """
    targets = [Path(path) for path in paths]
    sources = [source for source in inputs if os.path.exists(source)]
    for target in targets:
        _check_replaceable(target, sources)
    with ExitStack() as stack:
        drafts = [_draft_beside(target, stack) for target in targets]
        yield drafts
        for draft, target in zip(drafts, targets, strict=True):
            if not draft.exists():
                target.unlink(missing_ok=True)
        for draft, target in zip(drafts, targets, strict=True):
            if draft.exists():
                draft.replace(target)


@contextmanager
def whole_file(path: FilePath, *, inputs: Iterable[FilePath] = ()) -> Iterator[Path]:
    """`whole_files` for one file."""
    with whole_files(path, inputs=inputs) as (draft,):
        yield draft


def _check_replaceable(target: Path, sources: list[FilePath]) -> None:
    if not target.exists():
        return
    if any(target.samefile(source) for source in sources):
        raise ValueError(f"the output {target} would replace the input; write somewhere else")
    if not target.is_file():
        raise OSError(f"cannot write {target}: it is a folder or a device, not a file")
    if not os.access(target, os.W_OK):
        raise PermissionError(f"cannot write {target}: it is read-only")


def _draft_beside(target: Path, stack: ExitStack) -> Path:
    """A path with the target's name on the target's file system, where a move is atomic."""
    try:
        for folder in reversed(target.parents):
            if not folder.exists():
                folder.mkdir(exist_ok=True)
                stack.callback(_remove_if_empty, folder)
        scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix=".draft-", dir=target.parent))
    except OSError as error:
        raise type(error)(f"cannot write in the folder {target.parent}: {error.strerror}") from None
    return Path(scratch) / target.name


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
