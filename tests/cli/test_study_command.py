import json

import nbformat
import numpy as np
import pandas as pd
import pytest

from clusterlib.cli import _study, main


@pytest.fixture
def file(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    classes = np.repeat([0, 1, 2], 40)
    table = {
        "id": range(120),
        "weight": rng.normal(50 + 20 * classes).round(2),
        "ward": 10 + classes,
        "stage": np.array(["1", "2", "unknown"])[classes],
        "country": "Malta",
        "bed": np.arange(120) // 2,
    }
    table["weight"][0] = -99
    pd.DataFrame(table).to_csv(tmp_path / "patients {a}.csv", index=False, sep=";", decimal=",")
    monkeypatch.chdir(tmp_path)
    return "patients {a}.csv"


@pytest.mark.slow
def test_a_study_of_a_file_stays_beside_that_of_another_seed(file, tmp_path, capsys):
    earlier = tmp_path / "out" / "seed0_runs5_gammas0.5_1" / "runs.csv"
    earlier.parent.mkdir(parents=True)
    earlier.write_text("of seed 0")
    protocol = ["--runs", "5", "--seed", "1", "--gammas", "0.5", "1"]
    columns = ["--nominal", "ward", "--ignore", "bed", "--missing=weight=-99"]
    assert main(["study", file, "--label", "stage", "--out", "out", *protocol, *columns]) == 0
    printed = capsys.readouterr().out
    assert "120 rows in 3 classes" in printed and "'id'" in printed
    assert "largest class scores 33.3%" in printed and "k-means 100.0%" in printed
    assert earlier.read_text() == "of seed 0"

    folder = tmp_path / "out" / "seed1_runs5_gammas0.5_1"
    runs = pd.read_csv(folder / "runs.csv")
    assert runs["algorithm"].value_counts().to_dict() == {
        "k-prototypes": 10,
        "k-means": 5,
        "latent classes": 5,
    }
    assert pd.read_csv(folder / "table.csv")[["numeric", "categorical"]].values.tolist() == [[1, 2]]
    assert set(pd.read_csv(folder / "timings.csv")["rows"]) == {119, 120}
    cells = nbformat.read(folder / "30_study_your_table.ipynb", 4).cells
    shown = json.dumps([output.get("text") for cell in cells for output in cell.get("outputs", [])])
    assert "largest class scores 33.3%" in shown
    assert not any("UCI" in text for text in [shown, *(path.read_text() for path in folder.glob("*.csv"))])


@pytest.mark.slow
def test_two_tables_into_one_folder_are_both_kept(file, tmp_path):
    (tmp_path / "others.csv").write_text((tmp_path / file).read_text())
    for table in (file, "others.csv", file):
        assert main(["study", table, "--label", "stage", "--out", "out", "--runs", "2", "--gammas", "1"]) == 0
    first, second = sorted((tmp_path / "out").iterdir())
    assert first.name == "seed0_runs2_gammas1"
    for folder, name in {first: "patients {a}", second: "others"}.items():
        assert set(pd.read_csv(folder / "runs.csv")["dataset"]) == {name}
        assert (folder / "30_study_your_table.ipynb").exists()


@pytest.mark.parametrize("name", ["runs.csv", "30_study_your_table.ipynb"])
def test_a_file_of_the_users_stops_the_study(file, name, tmp_path, capsys):
    mine = tmp_path / "out" / "seed0_runs100" / name
    mine.parent.mkdir(parents=True)
    mine.write_text("my own")
    assert main(["study", file, "--label", "stage", "--out", "out"]) == 2
    assert name in capsys.readouterr().err
    assert list(mine.parent.iterdir()) == [mine] and mine.read_text() == "my own"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--label", "stgae"], "did you mean 'stage'"),
        (["--label", "country"], "only one class"),
        (["--label", "id"], "nearly unique"),
        (["--label", "weight"], "nearly unique"),
        (["--label", "bed"], "60 classes, past the limit"),
        (["--label", "stage", "--ignore", "wrd"], "did you mean 'ward'"),
        (["--label", "stage", "--ignore", "id", "weight", "ward", "bed"], "distinct row"),
        (["--label", "stage", "--runs", "0"], "--runs"),
        ([], "--label"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(file, options, cause, tmp_path, capsys):
    assert main(["study", file, "--out", "out", *options]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (tmp_path / "out").exists()


def test_too_large_a_table_is_refused(file, capsys, monkeypatch):
    monkeypatch.setattr(_study, "MAX_WORK", 1200)
    assert main(["study", file, "--out", "out", "--label", "stage"]) == 2
    assert "with 4 columns and 3 classes, the limit is 100 rows" in capsys.readouterr().err
