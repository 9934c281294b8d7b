"""Write under `build/`, and replace a file only if it is still exactly what an earlier run wrote."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from clusterlib._output import check_replaceable, whole_file
from clusterlib._ownership import FileTest

_CHECKSUMS = ".homework-checksums"


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def check_outputs(build: Path, paths: Iterable[Path]) -> None:
    check_replaceable(*paths, is_ours=_is_unchanged(build))


def write_outputs(build: Path, files: dict[Path, bytes]) -> None:
    check_outputs(build, files)
    build.mkdir(parents=True, exist_ok=True)
    # Recorded first, so that a run which is stopped half-way leaves no file that the next one refuses.
    with (build / _CHECKSUMS).open("a", encoding="ascii") as record:
        record.writelines(f"{checksum(content)}\n" for content in files.values())
    is_ours = _is_unchanged(build)
    for path, content in files.items():
        with whole_file(path, is_ours=is_ours) as draft:
            draft.write_bytes(content)


def _is_unchanged(build: Path) -> FileTest:
    record = build / _CHECKSUMS
    known = set(record.read_text("ascii").split()) if record.exists() else set()
    return lambda path: checksum(path.read_bytes()) in known
