from contextlib import redirect_stdout
from functools import cache
from io import StringIO
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import nbformat
import pytest

from clusterlib import course

FOLDER = Path(__file__).parents[2] / "notebooks"
NOT_THE_TEXT = {"exercise", "solution", "skip-execution"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """`make test` runs each notebook once, under nbval. A test that runs a lesson again is slow."""
    for item in items:
        if "run_lesson" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def lessons():
    """The cells of each notebook that has exercises, by the file's name. The eight lessons come first."""
    paths = sorted([*FOLDER.glob("0[1-9]_*.ipynb"), *FOLDER.glob("21_*.ipynb")])
    return {path.name: nbformat.read(path, as_version=4).cells for path in paths}


@pytest.fixture(params=range(8), ids=lambda position: f"lesson {position + 1}")
def cells(request, lessons):
    return list(lessons.values())[request.param]


@pytest.fixture(params=[*range(10), 21], ids="notebook {:02}".format)
def pages(request):
    """The cells of each notebook that a student of the course reads."""
    [path] = FOLDER.glob(f"{request.param:02}_*.ipynb")
    return nbformat.read(path, as_version=4).cells


@pytest.fixture(params=range(1, 6))
def seed(request):
    """Five seeds other than the one that the lessons were written with."""
    return request.param


@pytest.fixture(scope="session")
def run_lesson():
    """`run_lesson("01", seed)` runs a notebook's own cells, less the exercises, and gives its variables."""

    @cache
    def run(number, seed):
        [path] = FOLDER.glob(f"{number}_*.ipynb")
        variables = {"display": print}
        with pytest.MonkeyPatch.context() as patch, plt.rc_context(), redirect_stdout(StringIO()):
            patch.setattr(course, "show", lambda alt: None)
            patch.setattr(plt, "show", lambda: None)
            for cell in nbformat.read(path, as_version=4).cells:
                tags = set(cell.metadata.get("tags", []))
                is_needed = not tags & NOT_THE_TEXT or "course.fallback" in cell.source
                if cell.cell_type == "code" and is_needed:
                    exec(cell.source, variables)
                    plt.close("all")
                if "parameters" in tags:
                    variables["seed"] = seed
        return SimpleNamespace(**variables)

    return run
