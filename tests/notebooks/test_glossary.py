"""The glossary has every term that a lesson sets in bold."""

import re
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[2]
LESSONS = sorted([*ROOT.glob("notebooks/0[1-9]_*.ipynb"), *ROOT.glob("notebooks/21_*.ipynb")])
ROWS = re.findall(r"(?m)^\| (?!term )(.+?) \| (.+) \|$", (ROOT / "docs/glossary.md").read_text("utf-8"))
NAMES = [name for names, _ in ROWS for name in names.split(", ")]


def plain(term):
    """One spelling for "Clusters" and "cluster", or for "Manhattan" and "Manhattan distance"."""
    words = " ".join(term.casefold().split())
    return re.sub(r"( distance| clustering| learning|s)$", "", words)


def bold_terms(text):
    """Bold text that ends in punctuation is a sentence or a heading, and no term."""
    prose = re.sub(r"`+[^`]+`+", "", text)
    bold = re.findall(r"\*\*(.+?)\*\*", prose, flags=re.DOTALL)
    return [words for words in bold if words[-1] not in ".?:!," and words != "You will learn"]


def test_a_term_is_told_from_a_sentence_and_from_code():
    assert bold_terms("**Why?** A **core\npoint** has `x**2 + y**2`. **1.** So") == ["core\npoint"]


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem[:2])
def test_each_bold_term_is_in_the_glossary(path):
    cells = nbformat.read(path, as_version=4).cells
    terms = [term for cell in cells if cell.cell_type == "markdown" for term in bold_terms(cell.source)]
    known = set(map(plain, NAMES))
    assert [term for term in terms if plain(term) not in known] == []


def test_each_term_stands_once_and_names_a_notebook_that_exists():
    assert len(NAMES) == len(set(NAMES)) > 100
    cited = {number for _, meaning in ROWS for number in re.findall(r"[( ](\d\d)\)", meaning)}
    assert cited <= {path.name[:2] for path in ROOT.glob("notebooks/*.ipynb")}
