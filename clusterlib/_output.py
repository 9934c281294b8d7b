"""Write a file, or a set of files, whole or not at all."""

import errno
import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

FilePath = str | os.PathLike[str]

_DRAFT_PREFIX = ".clusterlib-draft-"
# A draft is private, except on Windows, where a file would keep those rights after its move.
_DRAFT_FOLDER_MODE = 0o777 if sys.platform == "win32" else 0o700
# The system reports these without a file's name.
_NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)
# A run holds a folder's lock for a moment. Whoever holds it for longer is another program, such as `flock`.
_LOCK_TRIES = 100
_LOCK_PAUSE = 0.02  # seconds


@contextmanager
def whole_files(*paths: FilePath, inputs: Iterable[FilePath] = ()) -> Iterator[list[Path]]:
    """Yield a draft path for each path, and move the drafts into place only if the block succeeds.

    Whatever can be checked is checked on entry, so enter before long work. A path that is one of `inputs` is
    refused. A path whose draft is never written is deleted: no stale file stays beside the new ones.
    A replaced file keeps its permissions, and a link keeps pointing to it.
    """
    targets = [Path(path) for path in paths]
    sources = [source for source in inputs if os.path.exists(source)]
    for target in targets:
        _check_replaceable(target, sources)
    with ExitStack() as cleanup:
        drafts = [_draft_beside(target, cleanup) for target in targets]
        try:
            yield drafts
        except OSError as error:
            if error.errno not in _NO_ROOM:
                raise
            names = " and ".join(map(str, targets))
            named = OSError(f"cannot write {names}: {os.strerror(error.errno).lower()}; nothing was replaced")
            named.errno = error.errno
            raise named from error
        if len(targets) == 1 and drafts[0].exists():
            _move_in(drafts[0], targets[0])
        elif targets:
            with _locked(targets[0].parent):
                _replace_together(drafts, targets)


@contextmanager
def whole_file(path: FilePath, *, inputs: Iterable[FilePath] = ()) -> Iterator[Path]:
    """`whole_files` for one file. A path that is a draft already needs no draft of its own."""
    if Path(path).parent.name.startswith(_DRAFT_PREFIX):
        yield Path(path)
        return
    with whole_files(path, inputs=inputs) as (draft,):
        yield draft


def _check_replaceable(target: Path, sources: list[FilePath]) -> None:
    if not target.exists():
        return
    if any(target.samefile(source) for source in sources):
        raise ValueError(f"the output {target} would replace the input; write somewhere else")
    if not target.is_file():
        raise OSError(f"cannot write {target}: it is a folder or a device, not a file")
    try:
        target.open("r+b").close()
    except PermissionError:
        raise PermissionError(f"cannot write {target}: it is read-only, or open in another program") from None


def _draft_beside(target: Path, cleanup: ExitStack) -> Path:
    """A path with the target's name on the target's file system, where a move is atomic."""
    parent = Path(os.path.realpath(target)).parent
    scratch = parent / f"{_DRAFT_PREFIX}{secrets.token_hex(8)}"
    try:
        for folder in [*reversed(parent.parents), parent]:
            if not folder.exists():
                folder.mkdir(exist_ok=True)
                cleanup.callback(_remove_if_empty, folder)
        with _locked(parent):
            _remove_abandoned_drafts(parent)
            cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
            scratch.mkdir(_DRAFT_FOLDER_MODE)
            cleanup.enter_context(_locked(scratch))
    except OSError as error:
        raise type(error)(f"cannot write in the folder {target.parent}: {error.strerror}") from None
    return scratch / target.name


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _remove_abandoned_drafts(parent: Path) -> None:
    """A run that is killed outright cannot tidy up, and its drafts may hold the user's rows."""
    for scratch in parent.glob(f"{_DRAFT_PREFIX}*"):
        with _locked(scratch, wait=False) as is_abandoned:
            if is_abandoned:
                shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _locked(folder: Path, *, wait: bool = True) -> Iterator[bool]:
    """Keep other runs out, and say whether that worked. Windows and some network drives have no such lock."""
    with ExitStack() as cleanup:
        is_locked = False
        with suppress(ImportError, OSError):
            import fcntl

            handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            cleanup.callback(os.close, handle)
            for _ in range(_LOCK_TRIES if wait else 1):
                with suppress(BlockingIOError):
                    fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    is_locked = True
                    break
                time.sleep(_LOCK_PAUSE)
        yield is_locked


def _move_in(draft: Path, target: Path) -> None:
    if target.exists():
        shutil.copymode(target, draft)
    draft.replace(os.path.realpath(target))


def _replace_together(drafts: list[Path], targets: list[Path]) -> None:
    """All the old files leave before a new one comes, so two runs never mix. A failure undoes each move."""
    leaving, coming = [], []
    for draft, target in zip(drafts, targets, strict=True):
        place = Path(os.path.realpath(target))
        if place.exists():
            leaving.append((place, draft.with_name(f"old-{draft.name}")))
        if draft.exists():
            coming.append((draft, place))
        if place.exists() and draft.exists():
            shutil.copymode(place, draft)
    with ExitStack() as undo:
        for source, destination in [*leaving, *coming]:
            undo.callback(_move_back, source, destination)
            source.replace(destination)
        undo.pop_all()


def _move_back(source: Path, destination: Path) -> None:
    if not source.exists():
        destination.replace(source)
