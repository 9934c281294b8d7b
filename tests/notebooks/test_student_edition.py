"""`clusterlib notebooks DIR --student`."""

import re
import shlex
import sys
from pathlib import Path

import nbformat
import pytest

from clusterlib._notebooks import run_notebook
from clusterlib.cli import main

FOLDER = Path(__file__).parents[2] / "notebooks"


@pytest.fixture(scope="module")
def handed_out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("student")
    assert main(["notebooks", str(folder), "--student"]) == 0
    return folder


def test_it_is_the_same_less_the_solutions(handed_out, lessons):
    for name, cells in lessons.items():
        notebook = nbformat.read(handed_out / name, as_version=4)
        nbformat.validate(notebook)
        kept = [cell for cell in cells if "solution" not in cell.metadata.get("tags", [])]
        assert str(notebook.cells) == str(kept).replace("../docs/glossary.md", "glossary.md")
        assert [cell.source for cell in notebook.cells if "solution" in cell.source.lower()] == []


def test_every_notebook_is_there_and_every_link_leads_to_a_file_that_is(handed_out):
    names = {path.name for path in handed_out.iterdir()}
    assert names == {"glossary.md", *(path.name for path in FOLDER.glob("*.ipynb"))}
    for path in [*handed_out.glob("0*.ipynb"), handed_out / "glossary.md"]:
        links = re.findall(r"\]\(([\w./-]+\.(?:md|ipynb))[)#]", path.read_text("utf-8"))
        assert set(links) <= names, path.name


def test_no_cell_of_a_lesson_runs_after_a_solution(cells):
    # So none can depend on one, and the student edition runs if the full one does.
    tags = [set(cell.metadata.get("tags", [])) for cell in cells if cell.cell_type == "code"]
    first = next(position for position, own in enumerate(tags) if "exercise" in own)
    assert all(own & {"exercise", "solution"} for own in tags[first:])


@pytest.mark.slow
def test_a_lesson_runs_to_its_end_with_no_file_beside_it(handed_out, tmp_path):
    alone = tmp_path / "alone.ipynb"
    alone.write_bytes((handed_out / "03_mixed_attributes.ipynb").read_bytes())
    cells = run_notebook(alone, {}, cwd=tmp_path).cells
    said = [cell.outputs[0].data["text/plain"] for cell in cells if "course.check(" in cell.source]
    assert said and all(text.startswith("Not answered yet.") for text in said)


def test_the_command_that_it_suggests_needs_no_activated_environment(tmp_path, capsys):
    folder = str(tmp_path / "my lessons")
    main(["notebooks", folder, "--student"])
    _, command = capsys.readouterr().out.split("Open the notebooks with: ")
    assert shlex.split(command) == [sys.executable, "-m", "jupyterlab", folder]


def test_it_warns_of_a_kept_file_that_holds_solutions(tmp_path, capsys):
    main(["notebooks", str(tmp_path)])
    (tmp_path / "01_kmeans.ipynb").write_text("my own")
    assert main(["notebooks", str(tmp_path), "--student"]) == 0
    own, *others = capsys.readouterr().err.splitlines()
    assert "01_kmeans" in own and "holds solutions" not in own
    assert others and all("holds solutions" in line for line in others)
    assert (tmp_path / "01_kmeans.ipynb").read_text() == "my own"
