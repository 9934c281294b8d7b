import pytest

from clusterlib._output import whole_file, whole_files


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
