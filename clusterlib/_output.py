"""Write a file, or a set of files, whole or not at all, and never over a file that is not ours."""

import errno
import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, SoftFileLock

from ._ownership import DRAFT_PREFIX, FileTest, is_any_output, passes

FilePath = str | os.PathLike[str]

# Text that a spreadsheet would run. Both `re` and Arrow can read the pattern.
_SPACES = "\\s\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
FORMULA = rf"(?s:(?:[{_SPACES}]*[-+=@＝＋－＠]|[\t\r]).*)"
# A draft is private, except on Windows, where a file would keep those rights after its move.
_DRAFT_FOLDER_MODE = 0o777 if sys.platform == "win32" else 0o700
# The system reports these without a file's name.
_NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)
_LOCK = ".clusterlib-lock"
_LOCK_PAUSE = 0.005  # seconds
_LOCK_WAIT = 5  # seconds. A run holds a folder's lock for a moment, so an older one was left by a killed run.


@contextmanager
def whole_files(
    *paths: FilePath, inputs: Iterable[FilePath] = (), is_ours: FileTest = is_any_output
) -> Iterator[list[Path]]:
    """Yield a draft path for each path, and move the drafts into place only if the block succeeds.

    `check_replaceable` runs on entry, so enter before long work. A path whose draft is never written is
    deleted: no stale file stays beside the new ones. A replaced file keeps its permissions, and a link keeps
    pointing to it.
    """
    targets = [Path(path).expanduser() for path in paths]
    if not targets:
        yield []
        return
    with ExitStack() as cleanup:
        drafts = [_draft_beside(target, cleanup) for target in targets]
        folder = drafts[0].parent.parent
        with _locked(folder):
            check_replaceable(*targets, inputs=inputs, is_ours=is_ours)
            checked = {target: _stamp(target) for target in targets}
        try:
            yield drafts
        except OSError as error:
            if error.errno not in _NO_ROOM:
                raise
            names = " and ".join(map(str, targets))
            named = OSError(f"cannot write {names}: {os.strerror(error.errno).lower()}; nothing was replaced")
            named.errno = error.errno
            raise named from error
        with _locked(folder):
            # The work may have taken minutes, in which the user saved a file of their own.
            changed = [target for target in targets if _stamp(target) != checked[target]]
            check_replaceable(*changed, is_ours=is_ours)
            if len(targets) == 1 and drafts[0].exists():
                _move_in(drafts[0], targets[0])
            else:
                _replace_together(drafts, targets)


@contextmanager
def whole_file(
    path: FilePath, *, inputs: Iterable[FilePath] = (), is_ours: FileTest = is_any_output
) -> Iterator[Path]:
    """`whole_files` for one file. A path that is a draft already needs no draft of its own."""
    if Path(path).parent.name.startswith(DRAFT_PREFIX):
        yield Path(path)
        return
    with whole_files(path, inputs=inputs, is_ours=is_ours) as (draft,):
        yield draft


def check_replaceable(
    *paths: FilePath, inputs: Iterable[FilePath] = (), is_ours: FileTest = is_any_output
) -> None:
    """Refuse a path that is one of `inputs`, cannot be written, or holds anything but our earlier output.

    >>> path = getfixture("tmp_path") / "report.html"
    >>> check_replaceable(path)
    >>> _ = path.write_text("<h1>My thesis</h1>")
    >>> check_replaceable(path)
    Traceback (most recent call last):
    clusterlib._output.NotOurFile: ...report.html is not clusterlib's own earlier output, or was ...
    """
    sources = [source for source in (Path(path).expanduser() for path in inputs) if source.exists()]
    for target in (Path(path).expanduser() for path in paths):
        if not target.exists():
            continue
        if any(target.samefile(source) for source in sources):
            raise ValueError(f"the output {target} would replace the input; write somewhere else")
        if not target.is_file():
            raise OSError(f"cannot write {target}: it is a folder or a device, not a file")
        try:
            target.open("r+b").close()
        except PermissionError:
            raise PermissionError(
                f"cannot write {target}: it is read-only, or open in another program"
            ) from None
        if target.stat().st_size > 0 and not passes(is_ours, target):
            raise NotOurFile(
                f"{target} is not clusterlib's own earlier output, or was edited since, so nothing was "
                "changed; move that file away, or write somewhere else"
            )


class NotOurFile(FileExistsError, ValueError):
    """A file that is in the way. It is a bad argument as much as a state of the disk."""


def _stamp(path: Path) -> tuple[int, int] | None:
    """What changes when a file is saved."""
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None


def _draft_beside(target: Path, cleanup: ExitStack) -> Path:
    """A path with the target's name on the target's file system, where a move is atomic."""
    parent = Path(os.path.realpath(target)).parent
    scratch = parent / f"{DRAFT_PREFIX}{secrets.token_hex(8)}"
    try:
        for folder in [*reversed(parent.parents), parent]:
            if not folder.exists():
                folder.mkdir(exist_ok=True)
                cleanup.callback(_remove_if_empty, folder)
        with _locked(parent):
            _remove_abandoned_drafts(parent)
            cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
            scratch.mkdir(_DRAFT_FOLDER_MODE)
            cleanup.enter_context(FileLock(scratch / _LOCK))
    except OSError as error:
        raise type(error)(f"cannot write in the folder {target.parent}: {error.strerror}") from None
    return scratch / target.name


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _remove_abandoned_drafts(parent: Path) -> None:
    """A run that is killed outright cannot tidy up, and its drafts may hold the user's rows."""
    for scratch in parent.glob(f"{DRAFT_PREFIX}*"):
        # The system frees this lock when its process dies. A living run's lock raises a Timeout.
        with suppress(OSError), FileLock(scratch / _LOCK, timeout=0):
            shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Keep other runs out. This kind of lock leaves no file behind in the user's folder."""
    lock = SoftFileLock(folder / _LOCK, timeout=_LOCK_WAIT)
    try:
        lock.acquire(poll_interval=_LOCK_PAUSE)
    except TimeoutError:
        (folder / _LOCK).unlink(missing_ok=True)
        lock.acquire(poll_interval=_LOCK_PAUSE)
    try:
        yield
    finally:
        lock.release()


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
