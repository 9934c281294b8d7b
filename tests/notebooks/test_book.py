"""The book's settings, on a project of one lesson. `make book` builds the real one."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("myst_nb", reason="needs the extra [book]")
pytest.importorskip("math_core", reason="needs the extra [book]")

ROOT = Path(__file__).parents[2]
LESSON = "notebooks/08_soft_clusters"
PAGE = r"""# A page

It costs $5 or $6. See [a folder](../notebooks), [a lost page](lost.md) and $\nosuch{x}$.
"""


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    """The site's folder, and the warnings."""
    project = tmp_path_factory.mktemp("project")
    shutil.copytree(ROOT / "book", project / "book")
    for folder in ("notebooks", "docs"):
        (project / folder).mkdir()
    shutil.copy(ROOT / f"{LESSON}.ipynb", project / "notebooks")
    (project / "docs/page.md").write_text(PAGE)
    command = [sys.executable, "-m", "sphinx", "--quiet", "--no-color", "-c", "book", ".", "build/book"]
    result = subprocess.run(command, cwd=project, capture_output=True, text=True, check=True)
    return project / "build/book", result.stderr.splitlines()


def test_a_lesson_has_formulas_and_folded_solutions_and_loads_nothing_from_the_web(book):
    site, _ = book
    page = (site / f"{LESSON}.html").read_text("utf-8")
    assert "<mfrac>" in page and r"\frac" not in page
    assert page.count("Show the solution") == page.count("# Solution ") > 0
    assert re.findall(r'<(?:script|link|img)[^>]*"(?:https?:)?//[^>]*>', page) == []
    searched = (site / "sections.js").read_text("utf-8")
    assert "latent" in searched and "# Solution" not in searched


def test_a_new_page_is_listed_and_only_its_real_faults_are_reported(book):
    site, warnings = book
    assert "docs/page.html" in (site / "book/contents.html").read_text("utf-8")
    assert "$5 or $6" in (site / "docs/page.html").read_text("utf-8")
    formula, link = sorted((line for line in warnings if "page.md" in line), key=lambda line: "lost" in line)
    assert "nosuch" in formula and "lost" in link
