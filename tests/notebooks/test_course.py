"""What the teaching notebooks promise that running them does not check."""

import re
from pathlib import Path

import nbformat
import pytest

FOLDER = Path(__file__).parents[2] / "notebooks"


@pytest.fixture(params=range(1, 8))
def cells(request):
    (path,) = FOLDER.glob(f"{request.param:02}_*.ipynb")
    return nbformat.read(path, as_version=4).cells


def test_links_lead_to_notebooks(cells):
    links = [link for cell in cells for link in re.findall(r"\]\((\w+\.ipynb)\)", cell.source)]
    assert links
    assert [link for link in links if not (FOLDER / link).exists()] == []


def test_each_slider_has_a_static_figure_from_the_same_function(cells):
    # A widget hides its function's errors and papermill skips it, so only the static figure tests it.
    sliders = [cell for cell in cells if cell.source.startswith("interact(")]
    drawn = [
        cell.source
        for cell in cells
        if any("image/png" in o.get("data", {}) for o in cell.get("outputs", []))
    ]
    assert sliders
    for slider in sliders:
        assert {"skip-execution", "nbval-ignore-output"} <= set(slider.metadata.tags)
        function = re.search(r"draw_\w+", slider.source)[0]
        assert any(f"def {function}(" in source for source in drawn)


def test_no_cell_warns(cells):
    # nbval accepts a warning once it is among the committed outputs.
    assert [o.text for cell in cells for o in cell.get("outputs", []) if o.get("name") == "stderr"] == []
