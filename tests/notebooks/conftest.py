from pathlib import Path

import nbformat
import pytest

FOLDER = Path(__file__).parents[2] / "notebooks"


@pytest.fixture(scope="session")
def lessons():
    """The cells of each lesson, by its file's name."""
    return {
        path.name: nbformat.read(path, as_version=4).cells for path in sorted(FOLDER.glob("0[1-9]_*.ipynb"))
    }


@pytest.fixture(params=range(8), ids=lambda position: f"lesson {position + 1}")
def cells(request, lessons):
    return list(lessons.values())[request.param]
