import json
import os
import subprocess
import sys

import nbformat
import pandas as pd
import pytest

from clusterlib import _notebooks
from clusterlib.cli import _reproduce, main
from clusterlib.paper._files import NOTEBOOK_FILES


def write_notebook(path, *cells):
    parameters = nbformat.v4.new_code_cell('runs = 1\noutput = "output"', metadata={"tags": ["parameters"]})
    kernel = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}
    cells = [parameters, *map(nbformat.v4.new_code_cell, cells)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), path)


@pytest.fixture
def own_notebooks(tmp_path, monkeypatch):
    folder = tmp_path / "odd {name} $HOME"
    folder.mkdir()
    monkeypatch.setattr(_notebooks, "packaged", lambda name: folder)
    return folder


@pytest.mark.slow
def test_a_whole_run_writes_the_files_that_were_checked_and_no_others(tmp_path, capsys):
    assert main(["reproduce", "--runs", "2", "--gammas", "0.5", "--out", str(tmp_path)]) == 0
    expected = {name for number in _reproduce.PAPER for name in NOTEBOOK_FILES[number].split()}
    assert {path.name for path in (tmp_path / "figures" / "bundled").iterdir()} == expected
    assert {path.name for path in tmp_path.iterdir()} == {"executed", "figures", "sweep"}
    printed = capsys.readouterr().out
    assert printed.count("one program on one machine") == 2 and "our choice of: tie rule" in printed


@pytest.mark.parametrize(
    "mine",
    [
        "figures/bundled/robustness.csv",
        "sweep/bundled/seed0_runs100/robustness.png",
        "sweep/bundled/seed0_runs100/14_paper_verdicts.ipynb",
        "executed/15_paper_robustness.ipynb",
    ],
)
def test_a_file_in_the_last_notebooks_way_stops_the_first(mine, tmp_path, capsys):
    path = tmp_path / mine
    path.parent.mkdir(parents=True)
    path.write_text("my own")
    before = set(tmp_path.rglob("*"))
    assert main(["reproduce", "--out", str(tmp_path)]) == 2
    assert str(path) in capsys.readouterr().err
    assert set(tmp_path.rglob("*")) == before and path.read_text() == "my own"


@pytest.mark.slow
@pytest.mark.parametrize("gammas", [0.5, "[0.5, 1.0]"])
@pytest.mark.parametrize("number", ["10", "13", "30"])
def test_gammas_as_papermill_hands_them_over(number, gammas, tmp_path):
    _notebooks.run_notebook(_notebooks.find_notebook(number), {"gammas": gammas, "runs": 3}, cwd=tmp_path)
    assert list(tmp_path.rglob("seed0_runs3_gammas0.5*/*.csv"))


@pytest.mark.slow
def test_a_real_notebook_on_uci_files(uci_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(uci_folder.parent)
    notebook = _notebooks.find_notebook("10")
    before = notebook.read_bytes()
    assert main(["reproduce", "10", "--source", "./uci", "--runs", "2", "--out", str(tmp_path)]) == 0
    figures = tmp_path / "figures" / "uci"
    assert {path.name for path in figures.glob("*.png")} == {"fig1_pipeline.png", "fig5_dimensions.png"}
    assert pd.read_csv(figures / "table1_datasets.csv")["rows"].tolist() == [47, 435, 666, 8124, 48842, 45211]
    assert notebook.read_bytes() == before


@pytest.mark.slow
def test_another_seed_keeps_the_earlier_results_and_so_does_a_full_disk(tmp_path):
    resource = pytest.importorskip("resource")
    command = ["reproduce", "10", "--runs", "2", "--out", str(tmp_path)]
    assert main([*command, "--seed", "3", "--gammas", "0.5", "2"]) == 0
    kept = tmp_path / "sweep" / "bundled" / "seed3_runs2_gammas0.5_2"
    assert {"10_paper_data.ipynb", "fig1_pipeline.png"} <= {path.name for path in kept.iterdir()}
    executed = tmp_path / "executed" / "10_paper_data.ipynb"
    before = {path: path.read_bytes() for path in [executed, *kept.iterdir()]}

    def as_under_ulimit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20 * 1024, 20 * 1024))

    again = subprocess.run(
        [sys.executable, "-m", "clusterlib", *command],
        preexec_fn=as_under_ulimit,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert again.returncode == 2
    assert str(executed) in again.stderr.splitlines()[-1]
    assert {path: path.read_bytes() for path in before} == before
    assert list(tmp_path.rglob(".clusterlib-draft*")) == []


def test_the_terminal_names_the_stand_ins_and_the_verdict_on_the_originals(tmp_path, capsys):
    claims = pd.DataFrame({"claim": [6], "paper": "Ties.", "verdict": "partly"})
    claims.assign(stand_ins="Soybean", originals="reproduced").to_csv(tmp_path / "bundled.csv")
    _reproduce._print_verdicts(tmp_path / "bundled.csv")
    assert (
        "partly here, with a stand-in for Soybean; on UCI's originals: reproduced" in capsys.readouterr().out
    )
    claims.to_csv(tmp_path / "uci.csv")
    _reproduce._print_verdicts(tmp_path / "uci.csv")
    assert capsys.readouterr().out.split() == ["6.", "Ties.", "partly"]


def test_notebooks_run_in_this_python_and_a_failure_names_the_cell(
    own_notebooks, tmp_path, monkeypatch, capsys
):
    kernel = tmp_path / "kernels" / "python3"
    kernel.mkdir(parents=True)
    (kernel / "kernel.json").write_text(json.dumps({"argv": ["no-such-python"], "display_name": "Other"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    write_notebook(own_notebooks / "01_fails.ipynb", "import sys\nprint(sys.executable, runs)", "1 / 0")
    out = own_notebooks / "out"
    assert main(["reproduce", "1", "--runs", "7", "--out", str(out)]) == 2
    error = (
        "clusterlib: error: 01_fails.ipynb failed in cell [4] (1 / 0): ZeroDivisionError: division by zero\n"
    )
    assert capsys.readouterr().err == error
    cells = nbformat.read(out / "executed" / "01_fails.ipynb", 4).cells
    printed = [output.get("text") for cell in cells for output in cell.get("outputs", [])]
    assert f"{sys.executable} 7\n" in printed


def test_a_themed_chart_does_not_stop_later_charts_from_showing(tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "Agg")
    imports = "import matplotlib.pyplot as plt\nfrom clusterlib.plots._theme import themed"
    write_notebook(tmp_path / "a.ipynb", imports, "with themed():\n    plt.plot([0])", "plt.plot([0]);")
    cells = _notebooks.run_notebook(tmp_path / "a.ipynb", {}, cwd=tmp_path).cells
    assert [sum("image/png" in output.get("data", ()) for output in cell.outputs) for cell in cells[-2:]] == [
        1,
        1,
    ]


def test_a_misspelt_parameter_is_an_error(tmp_path):
    write_notebook(tmp_path / "a.ipynb")
    with pytest.raises(ValueError, match="no parameter 'rnus'"):
        _notebooks.run_notebook(tmp_path / "a.ipynb", {"rnus": 1}, cwd=tmp_path)


@pytest.mark.parametrize("number", ["00", "10", "11", "12", "13", "14", "15", "20"])
def test_the_studys_notebooks_share_their_parameters(number):
    names = set(_notebooks.default_parameters(_notebooks.find_notebook(number)))
    assert names >= {"source", "runs", "gammas", "seed", "output"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "COMMAND"),
        (["reprodce"], "reprodce"),
        (["reproduce", "99"], "no notebook '99'"),
        (["reproduce", "--runs", "many"], "--runs"),
        (["reproduce", "--runs", "0"], "--runs must be at least 1"),
        (["reproduce", "--seed", "-1"], "--seed must be 0 or more"),
        (["reproduce", "--gammas", "1", "1"], "--gammas must be different"),
        (["beyond", "--gammas", "nan"], "--gammas must be different numbers above 0"),
        (["reproduce", "--source", "nowhere"], "'nowhere' is no folder"),
        (["reproduce", "--source", "."], "soybean-small.data"),
        (["reproduce", "--out", "a_file"], "a_file"),
        (["notebooks", "a_file"], "a_file"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(arguments, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a_file").touch()
    assert main(arguments) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert [path.name for path in tmp_path.iterdir()] == ["a_file"]


def test_copying_the_notebooks_keeps_the_users_files(own_notebooks, tmp_path, capsys):
    for name in ("01_a.ipynb", "02_b.ipynb"):
        (own_notebooks / name).write_text("ours")
    folder = tmp_path / "new" / "folder"
    assert main(["notebooks", str(folder)]) == 0
    (folder / "01_a.ipynb").write_text("edited")
    (folder / "02_b.ipynb").unlink()
    assert main(["notebooks", str(folder)]) == 0
    copied = {path.name: path.read_text() for path in folder.iterdir()}
    assert copied == {"01_a.ipynb": "edited", "02_b.ipynb": "ours"}
    (line,) = capsys.readouterr().err.splitlines()
    assert "Kept your own" in line and "01_a.ipynb" in line


def test_help_needs_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "clusterlib", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "reproduce" in result.stdout and "argparse" in imported
    assert not imported & {"pandas", "matplotlib", "papermill", "sklearn"}
