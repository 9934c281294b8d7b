"""The cache never serves a stale result, and one study never replaces another."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import pytest

from clusterlib import Dataset, KMedoids, paper
from clusterlib.paper import _cache, _files, _study

OPTIONS = {"n_runs": 2, "gammas": [1], "random_state": 0}


@pytest.fixture
def data():
    table = pd.DataFrame({"x": [0, 1, 2, 7, 8, 9], "plan": list("aabbbb"), "other": list("pqpqpq")})
    return Dataset.from_table(table.assign(group=list("uuuvvv")), "group", name="shops")


@pytest.fixture
def calls(monkeypatch):
    made = []
    run_reading = _study.run_reading
    monkeypatch.setattr(_study, "run_reading", lambda *data, **kw: made.append(1) or run_reading(*data, **kw))
    return made


def test_equal_calls_are_computed_once(data, calls, tmp_path):
    first, again = (paper.cached(paper.run_study, tmp_path)(replace(data), **OPTIONS) for _ in range(2))
    assert len(calls) == 1
    pd.testing.assert_frame_equal(first, again, check_exact=True)
    paper.cached(paper.run_study, tmp_path, refresh=True)(data, **OPTIONS)
    assert len(calls) == 2


def test_any_change_is_computed_afresh(data, calls, tmp_path, monkeypatch):
    run_study = paper.cached(paper.run_study, tmp_path)
    changes = [
        lambda: run_study(replace(data, features=data.features.replace(9, 90)), **OPTIONS),
        lambda: run_study(replace(data, labels=list("uuvvvv")), **OPTIONS),
        lambda: run_study(replace(data, types={"x": "nominal"}), **OPTIONS),
        lambda: run_study(data, **OPTIONS | {"random_state": 1}),
        lambda: run_study(data, **OPTIONS | {"gammas": [2]}),
        lambda: monkeypatch.setattr(_cache, "_program", lambda: "other code") or run_study(data, **OPTIONS),
    ]
    for change in changes:
        run_study(data, **OPTIONS)
        before = len(calls)
        change()
        assert len(calls) == before + 1


@pytest.mark.parametrize("options", [{"random_state": None}, {"models": {"medoids": KMedoids()}}])
def test_what_cannot_be_repeated_is_not_kept(data, options, tmp_path):
    paper.cached(paper.run_study, tmp_path)(data, **OPTIONS | options)
    assert not list(tmp_path.iterdir())


def test_a_damaged_result_is_computed_again(data, tmp_path):
    run_study = paper.cached(paper.run_study, tmp_path)
    first = run_study(data, **OPTIONS)
    [path] = tmp_path.rglob("*.parquet")
    path.write_bytes(path.read_bytes()[:100])
    assert run_study(data, **OPTIONS).equals(first)


def studied(data, output, **where):
    folder, study = paper.study_folder(data, output, "seed0", **where)
    paper.save_all({"table": paper.describe_datasets([data]).assign(study=study)}, [data], folder)
    return folder


def test_each_file_sheet_and_label_keeps_its_own_folder(data, tmp_path):
    by_plan = Dataset.from_table(data.features, "plan", name=data.name)
    studies = [
        (data, {"file": tmp_path / "2023" / "shops.xlsx"}),
        (data, {"file": tmp_path / "2024" / "shops.xlsx"}),
        (data, {"file": tmp_path / "2023" / "shops.xlsx", "sheet": "north"}),
        (by_plan, {"file": tmp_path / "2023" / "shops.xlsx"}),
        (replace(data, name="../a b"), {}),
    ]
    first, again = ([studied(own, tmp_path / "out", **where) for own, where in studies] for _ in range(2))
    assert first == again and first[0].name == "seed0"
    assert sorted(first) == sorted((tmp_path / "out").iterdir())


def test_studies_that_start_at_once_get_a_folder_each(data, tmp_path):
    tables = [replace(data, name=name) for name in "abcd"]
    with ThreadPoolExecutor(len(tables)) as pool:
        folders = list(pool.map(lambda table: paper.study_folder(table, tmp_path, "seed0")[0], tables))
    assert len(set(folders)) == 4 and tmp_path / "seed0" in folders
    assert [paper.study_folder(table, tmp_path, "seed0")[0] for table in tables] == folders
    assert not list(tmp_path.iterdir())


def test_a_study_that_ended_without_writing_keeps_no_one_out(data, tmp_path):
    paper.study_folder(replace(data, name="failed"), tmp_path, "seed0")
    _files._CLAIMS.pop().release()  # as the end of its process does
    assert paper.study_folder(data, tmp_path, "seed0")[0].name == "seed0"


def test_a_study_runs_without_a_cache(data, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert paper.study_folder(data, tmp_path, "seed0")[0].name == "seed0"


def test_a_study_runs_without_a_home_folder(data, tmp_path, monkeypatch):
    def no_home():
        raise RuntimeError("Could not determine home directory.")

    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setattr("pathlib.Path.home", no_home)
    assert paper.study_folder(data, tmp_path, "seed0")[0].name == "seed0"


def test_a_folder_without_an_id_is_known_by_its_table(data, tmp_path):
    paper.save_all(
        {"table": paper.describe_datasets([data]).assign(baseline=50.0)}, [data], tmp_path / "seed0"
    )
    assert paper.study_folder(data, tmp_path, "seed0")[0].name == "seed0"
    assert paper.study_folder(replace(data, name="other"), tmp_path, "seed0")[0].name != "seed0"


@pytest.mark.parametrize("name", ["table.csv", "runs.csv", "gamma.png", "gamma.csv"])
def test_a_file_of_the_users_stops_a_study_before_it_starts(data, name, tmp_path):
    (tmp_path / "seed0").mkdir()
    (tmp_path / "seed0" / name).write_text("my,own\n1,2\n")
    with pytest.raises(FileExistsError, match=name):
        paper.study_folder(data, tmp_path, "seed0")


def test_noise_in_the_last_digits_is_not_written(data, tmp_path):
    def written(noise):
        summary = pd.DataFrame({"lead": [noise, 1 / 3 + noise]})
        runs = pd.DataFrame({"run": [0], "cost": [(1 + noise) * 2409.5547]})
        return [path.read_text() for path in paper.save_all({"a": summary, "b": runs}, [data], tmp_path)]

    assert written(0.0) == written(-4e-16) == written(4e-16)
