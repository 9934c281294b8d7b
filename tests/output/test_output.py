import errno
import itertools
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from unittest import mock

import pytest

from clusterlib import _output

# These tests are about the moves. test_ownership.py is about which files may be replaced.
whole_file = partial(_output.whole_file, is_ours=Path.is_file)
whole_files = partial(_output.whole_files, is_ours=Path.is_file)

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links, modes or locks on folders")


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_a_set_is_replaced_together_and_an_unwritten_member_goes(tmp_path):
    for name in "abc":
        (tmp_path / name).write_text("old")
    with whole_files(tmp_path / "a", tmp_path / "b") as (a, _):
        a.write_text("new")
        assert (tmp_path / "a").read_text() == "old"
    assert contents(tmp_path) == {"a": "new", "c": "old"}


def test_a_failure_leaves_old_files_and_no_new_folder(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(KeyboardInterrupt), whole_files(tmp_path / "a", tmp_path / "x/y/b") as drafts:
        for draft in drafts:
            draft.write_text("new")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"a": "old"}


@posix_only
def test_the_input_is_never_replaced_under_any_name(tmp_path):
    (tmp_path / "a").write_text("old")
    (tmp_path / "link").symlink_to(tmp_path)
    with pytest.raises(ValueError, match="replace the input"):
        whole_file(tmp_path / "link/a", inputs=[tmp_path / "a"]).__enter__()


@pytest.mark.parametrize(
    ("target", "cause"), [("a/b", "cannot write in the folder"), (".", "it is a folder")]
)
def test_an_impossible_target_is_refused_on_entry(tmp_path, target, cause):
    (tmp_path / "a").write_text("old")
    with pytest.raises(OSError, match=cause):
        whole_file(tmp_path / target).__enter__()


@posix_only
@pytest.mark.parametrize("others", [[], ["b"]])
def test_a_replaced_file_keeps_its_mode_and_its_link(tmp_path, others):
    real = tmp_path / "elsewhere" / "real"
    real.parent.mkdir()
    real.write_text("old")
    real.chmod(0o600)
    (tmp_path / "link").symlink_to(real)
    with whole_files(tmp_path / "link", *(tmp_path / name for name in others)) as drafts:
        drafts[0].write_text("new")
        assert drafts[0].parent.stat().st_mode & 0o777 == 0o700
    assert (tmp_path / "link").is_symlink()
    assert contents(real.parent) == {"real": "new"}
    assert real.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("failing_move", range(4))
@pytest.mark.parametrize("fault", [PermissionError, KeyboardInterrupt])
def test_a_failure_among_the_moves_puts_the_old_set_back(tmp_path, monkeypatch, failing_move, fault):
    for name in "ac":
        (tmp_path / name).write_text("old")
    moves = itertools.count()
    replace = Path.replace

    def faulty_replace(source, destination):
        if next(moves) == failing_move:
            raise fault
        return replace(source, destination)

    monkeypatch.setattr(Path, "replace", faulty_replace)
    with pytest.raises(fault), whole_files(*(tmp_path / name for name in "abc")) as (a, b, _):
        a.write_text("new")
        b.write_text("new")
    assert contents(tmp_path) == {"a": "old", "c": "old"}


def test_a_file_that_another_program_holds_is_refused_on_entry(tmp_path, monkeypatch):
    (tmp_path / "a").write_text("old")
    monkeypatch.setattr(Path, "open", mock.Mock(side_effect=PermissionError))
    with pytest.raises(PermissionError, match="open in another program"):
        whole_file(tmp_path / "a").__enter__()


def test_a_full_disk_names_the_file(tmp_path):
    with (
        pytest.raises(OSError, match="cannot write .*table.csv: no space"),
        whole_file(tmp_path / "table.csv"),
    ):
        raise OSError(errno.ENOSPC, "No space left on device")


@posix_only
def test_simultaneous_runs_never_mix(tmp_path):
    names = "abcdef"
    together = threading.Barrier(4)

    def run(writer):
        with whole_files(*(tmp_path / name for name in names)) as drafts:
            for draft in drafts:
                draft.write_text(writer)
            together.wait(timeout=60)

    with ThreadPoolExecutor(4) as pool:
        for _ in range(20):
            list(pool.map(run, "wxyz"))
            found = contents(tmp_path)
            assert found == dict.fromkeys(names, found["a"])


@posix_only
def test_the_next_run_removes_the_drafts_of_a_killed_one(tmp_path):
    killed = "with whole_file('a') as draft: draft.write_text('rows'); os._exit(1)"
    script = f"import os\nfrom clusterlib._output import whole_file\n{killed}"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=False)
    assert [path.read_text() for path in tmp_path.glob("*/a")] == ["rows"]
    with whole_file(tmp_path / "b") as draft:
        draft.write_text("new")
    assert contents(tmp_path) == {"b": "new"}
