"""What the lessons promise that running them does not check."""

import os
import re
import shutil
import subprocess
import sys
from html import escape
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "notebooks"


def test_links_lead_to_notebooks(pages):
    links = [link for cell in pages for link in re.findall(r"\]\((\w+\.ipynb)\)", cell.source)]
    assert links
    assert [link for link in links if not (FOLDER / link).exists()] == []


def test_the_start_notebook_and_the_teachers_page_list_every_notebook():
    others = {path.name for path in FOLDER.glob("*.ipynb")} - {"00_start_here.ipynb"}
    for page in (FOLDER / "00_start_here.ipynb", ROOT / "docs/teaching.md"):
        assert others - set(re.findall(r"\w+\.ipynb", page.read_text("utf-8"))) == set(), page.name


def test_each_slider_has_a_static_figure_from_the_same_function(lessons):
    # A widget hides its function's errors and papermill skips it, so only the static figure tests it.
    sliders = [(cell, cells) for cells in lessons.values() for cell in cells if "interact(" in cell.source]
    assert sliders
    for slider, cells in sliders:
        assert {"skip-execution", "nbval-ignore-output"} <= set(slider.metadata.tags)
        assert "model not found" in slider.source
        function = re.search(r"draw_\w+", slider.source)[0]
        (definition,) = (cell for cell in cells if f"def {function}(" in cell.source)
        assert any("image/png" in output.get("data", {}) for output in definition.outputs)


def test_every_picture_has_alt_text(pages):
    for cell in pages:
        for output in cell.get("outputs", []):
            if "image/png" in output.get("data", {}):
                alt = output.metadata.get("image/png", {}).get("alt", "")
                assert len(alt.split()) >= 5, cell.source
                assert output.data["text/html"].startswith(f'<img alt="{escape(alt)}"')


def test_no_cell_warns(pages):
    # nbval accepts a warning once it is among the committed outputs.
    assert [o.text for cell in pages for o in cell.get("outputs", []) if o.get("name") == "stderr"] == []


def test_a_lesson_ends_with_further_reading(cells):
    assert re.search(r"## Further reading\n\n- .*\(\d{4}\)", cells[-1].source)


@pytest.mark.slow
def test_nbval_passes_where_matplotlib_cannot_write_its_config_folder(tmp_path):
    (tmp_path / "tests").mkdir()
    for name in ("conftest.py", "tests/nbval_sanitize.cfg"):
        shutil.copy(ROOT / name, tmp_path / name)
    cell = nbformat.v4.new_code_cell("import matplotlib.pyplot", execution_count=1)
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), tmp_path / "a.ipynb")
    # No folder can be made under a file, not even by root.
    environment = os.environ | {"MPLCONFIGDIR": str(tmp_path / "a.ipynb" / "config")}
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "a.ipynb"]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert "1 passed" in result.stdout, result.stdout
