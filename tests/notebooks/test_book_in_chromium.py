"""The whole book, opened from disk in Chromium, at a desktop's width and at a phone's."""

import re
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from urllib.parse import quote

import nbformat
import pytest

pytest.importorskip("myst_nb", reason="needs the extra [book]")
pytest.importorskip("math_core", reason="needs the extra [book]")
playwright = pytest.importorskip("playwright.sync_api")

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")]

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
PAGES = [path.relative_to(ROOT).with_suffix(".html") for path in [*NOTEBOOKS, *ROOT.glob("docs/*.md")]]
DESKTOP = 1280
PHONE = 390
TOO_WIDE = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent.slice(0, 60))"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    command = [sys.executable, "-m", "sphinx", "--quiet", "-c", "book", ".", folder]
    subprocess.run(command, cwd=ROOT, capture_output=True, check=True)
    return folder


@pytest.fixture(scope="module")
def visit(site):
    """A function that opens a page of the book. No page may ask for the network, or raise an error."""
    faults = []
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_context(offline=True).new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("requestfailed", lambda request: faults.append(request.url))

        def open_page(address, width=DESKTOP):
            page.set_viewport_size({"width": width, "height": 800})
            page.goto(f"{site.as_uri()}/{address}")
            assert faults == []
            return page

        yield open_page
        browser.close()


def search(visit, query, width=DESKTOP):
    """The address and the text of each hit."""
    page = visit(f"search.html?q={quote(query)}", width)
    hits = "all => all.map(hit => [hit.firstChild.getAttribute('href'), hit.innerText])"
    return dict(page.eval_on_selector_all("#search-hits li", hits))


def test_search_tells_hyphenated_terms_apart(visit):
    prototypes = search(visit, "k-prototypes")
    medoids = search(visit, "k-medoids")
    assert prototypes.keys() - medoids.keys() and medoids.keys() - prototypes.keys()
    assert all("prototype" in text.lower() for text in prototypes.values())
    assert search(visit, "k-zzzzqq") == {}
    assert search(visit, "K Medoids").keys() == medoids.keys()


@pytest.mark.parametrize(
    ("query", "lesson"),
    [
        ("elbow", "21"),
        ("Gower's distance", "03"),
        ("k-modes", "04"),
        ("DBSCAN", "05"),
        ("dendrograms", "05"),
        ("F-score", "06"),
        ("confusion matrix", "06"),
        ("adjusted Rand", "07"),
        ("BIC", "08"),
        ("EM", "08"),
        ("Bayes rule", "08"),
        ("k-means++", "01"),
    ],
)
def test_a_term_of_the_course_leads_to_the_glossary_and_its_lesson(visit, query, lesson):
    first = list(search(visit, query))[:10]
    assert any(address.startswith("docs/glossary.html#term-") for address in first[:3])
    assert any(address.startswith(f"notebooks/{lesson}") for address in first)


@pytest.mark.parametrize(
    ("query", "marks"),
    [("EM", {"em"}), ("k-means++", {"k-means++"}), ("Cramer", {"cramér"}), ("F1", {"f1"})],
)
def test_search_marks_the_term_and_not_its_lookalikes(visit, query, marks):
    page = visit(f"search.html?q={quote(query)}")
    assert {text.lower() for text in page.locator("#search-hits mark").all_inner_texts()} == marks


def test_a_quiz_and_an_interpretation_have_folded_answers(visit):
    page = visit("notebooks/01_kmeans.html")
    model_answer, quiz = page.locator("details.answers").all()
    assert "That is why it stopped" not in quiz.inner_text()
    quiz.locator("summary").click()
    assert "1. (b) That is why it stopped" in quiz.inner_text()
    assert "Gentoos" in model_answer.text_content()
    assert search(visit, '"that is why it stopped"') == {}


def test_the_next_page_is_the_next_lesson_of_the_start_notebook(visit):
    start = nbformat.read(NOTEBOOKS[0], as_version=4).cells[-1].source
    lessons = re.findall(r"\((0\d_\w+)\.ipynb\)", start)
    assert len(lessons) == 9
    for lesson, following in pairwise(lessons):
        assert visit(f"notebooks/{lesson}.html").get_attribute(".next-page", "href") == f"{following}.html"


def test_a_hit_has_an_excerpt_and_leads_to_its_section(visit):
    page = visit("docs/glossary.html")
    page.fill(".sidebar-search", "single linkage")
    page.keyboard.press("Enter")
    hit = page.locator("#search-hits li", has=page.locator("a[href^='notebooks/05']")).first
    assert hit.locator("p mark").first.inner_text().lower().startswith(("single", "linkage"))
    hit.locator("a").click()
    assert "linkage" in page.locator("section:target").inner_text()


@pytest.mark.parametrize("query", ["", "(", '"', "a+[b", "<img src=x>", "k-means++", "\\"])
def test_any_query_stays_text(visit, query):
    page = visit(f"search.html?q={quote(query)}", PHONE)
    assert page.locator("article img").count() == 0
    assert page.input_value(".search-form input") == query


def test_search_gives_no_solution_away(visit):
    assert search(visit, '"click to open"') == {}


def test_nothing_is_clipped_on_a_phone(visit):
    clipped = {}
    for address in PAGES:
        page = visit(address, PHONE)
        clipped[str(address)] = page.eval_on_selector_all("html, .formula", TOO_WIDE)
    assert {address: texts for address, texts in clipped.items() if texts} == {}


def test_code_fits_on_a_desktop_without_wrapping(visit):
    overflowing = {}
    for notebook in NOTEBOOKS:
        page = visit(f"notebooks/{notebook.stem}.html")
        page.add_style_tag(content=".cell_input pre { white-space: pre !important }")
        overflowing[notebook.stem] = page.eval_on_selector_all("html, .cell_input pre", TOO_WIDE)
    assert {name: texts for name, texts in overflowing.items() if texts} == {}


def test_a_figure_opens_at_full_size_on_a_phone(visit):
    page = visit("notebooks/05_hierarchical_and_density.html", PHONE)
    assert page.locator("article img").count() == page.locator("article a > img").count() > 0
    page.locator("article img").first.click()
    page.wait_for_url("**/*.png")


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem[:2])
def test_alt_texts_reach_the_page_and_each_slider_is_a_note(visit, notebook):
    cells = nbformat.read(notebook, as_version=4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    written = {output.get("metadata", {}).get("image/png", {}).get("alt") for output in outputs} - {None}
    page = visit(f"notebooks/{notebook.stem}.html")
    shown = page.eval_on_selector_all("article img", "all => all.map(image => image.alt)")
    assert written <= set(shown)
    assert written or notebook.name[:2] not in ("05", "06", "07", "08", "21")
    assert [text for text in shown if not text or text.endswith(".png")] == []
    assert page.locator(".slider-note").count() == sum("interact(" in cell.source for cell in cells)
