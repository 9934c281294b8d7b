"""The slides: their structure, their conclusions, the files, and how they look in a browser."""

import re
import shutil
import subprocess
from importlib import import_module
from itertools import groupby

import matplotlib.pyplot as plt
import pytest

for package in ("sphinx_revealjs", "math_core", "mdit_py_plugins"):
    pytest.importorskip(package)
deck = import_module("teaching.slides.deck")
pages = import_module("teaching.slides.pages")

NAMES = deck.talk_names()
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
MOST_WORDS = 75
MOST_IDEAS_BETWEEN_QUESTIONS = 4  # an idea takes two or three minutes

# The slide's parts that leave their space, are too small for a room, or failed to load.
FAULTS = """() => {
    const slide = Reveal.getCurrentSlide();
    const space = slide.querySelector(".content").getBoundingClientRect();
    return [...slide.querySelectorAll(".content *")].filter(part => {
        const box = part.getBoundingClientRect();
        const outside = box.top < space.top - 1 || box.bottom > Math.min(space.bottom + 1, 720)
            || box.left < space.left - 1 || box.right > Math.min(space.right + 1, 1280);
        const clipped = part.tagName == "PRE" && part.scrollWidth > part.clientWidth;
        const small = !part.closest("math") && parseFloat(getComputedStyle(part).fontSize) < 20;
        return box.width > 0 && (outside || clipped || small) || part.naturalWidth === 0;
    }).map(part => `${slide.querySelector("h1, h2").textContent}: ${part.tagName}`);
}"""


def text_of(html):
    return re.sub(r"(?s)<math.*?</math>|<table.*?</table>|<[^>]+>", " ", html)


@pytest.fixture
def quick_pictures(monkeypatch):
    """Draw the figures, but do not render them, which takes most of the time."""

    def skip(figure):
        plt.close(figure)
        return deck.Picture(b"", *figure.get_size_inches())

    monkeypatch.setattr(deck, "_save", skip)


@pytest.fixture
def one_small_deck(monkeypatch):
    monkeypatch.setattr(pages, "talk_names", lambda: ["class1"])
    monkeypatch.setattr(pages, "read_deck", lambda name: [deck.parse_slide("# Hello\nNotes: Wave.", [])])


def test_each_class_of_the_plan_has_a_talk():
    assert [f"class{number}" for number in range(1, 7)] == NAMES


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_a_talk_has_short_slides_with_a_picture_notes_and_frequent_questions(name, quick_pictures):
    slides = deck.read_deck(name)
    for slide in slides:
        assert (slide.picture_beside + slide.body).count("<img ") == 1, slide.heading
        assert len(text_of(slide.notes).split()) >= 8, slide.heading
        assert len(text_of(slide.body + slide.answer).split()) <= MOST_WORDS, slide.heading
        everything = text_of(slide.heading + slide.body + slide.answer + slide.notes)
        assert not re.search(r"\$|\*\*|\||!\[|\bnan\b|np\.(float|int)", everything), slide.heading

    ideas = [next(steps) for _, steps in groupby(slides, lambda slide: slide.heading)]
    rhythm = "".join("?" if slide.answer else "." for slide in ideas)
    assert rhythm.count("?") >= 5
    assert max(map(len, rhythm.split("?"))) <= MOST_IDEAS_BETWEEN_QUESTIONS, rhythm


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("name", NAMES)
def test_the_conclusions_hold_on_other_seeds(name, seed, quick_pictures):
    assert deck.read_deck(name, seed)  # a false claim raises


def test_a_false_claim_stops_the_build_and_names_its_line(tmp_path, monkeypatch):
    (tmp_path / "class3.md").write_text("# Title\n{{ claim(true) }}\n{{ claim(t.gamma < 0) }}\nNotes: None.")
    monkeypatch.setattr(deck, "TALKS", tmp_path)
    with pytest.raises(ValueError, match="line 3 of class3.md"):
        deck.read_deck("class3")


def test_a_slide_is_split_into_what_is_shown_revealed_and_said():
    slide = deck.parse_slide("## Why?\n\nTake $x^2$.\n\nAnswer: Because.\n\nNotes: Wait.", [])
    assert slide.heading == "Why?"
    assert "<msup>" in slide.body
    assert (slide.answer, slide.notes) == ("<p>Because.</p>\n", "<p>Wait.</p>\n")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("## Silent\n\nWords.", "Notes"),
        ("Words.\nNotes: Say.", "heading"),
        ("## Unseen\n\n![](picture-0)\n\nNotes: Say.", "alt text"),
    ],
)
def test_an_incomplete_slide_is_refused(source, message):
    with pytest.raises(ValueError, match=message):
        deck.parse_slide(source, [deck.Picture(b"", 1, 1)])


def test_a_rebuild_replaces_its_own_files_and_leaves_the_others(tmp_path, one_small_deck):
    (tmp_path / "class7.html").write_text("mine")
    pages.build(tmp_path)
    (tmp_path / "class1.html").write_text(pages.SIGNATURE + "an older build")
    pages.build(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["class1.html", "class7.html", "index.html"]
    assert "<h1>Hello</h1>" in (tmp_path / "class1.html").read_text(encoding="utf-8")
    assert (tmp_path / "class7.html").read_text() == "mine"


@pytest.mark.parametrize("name", ["index.html", "class1.html"])
def test_a_file_in_the_way_stops_the_build_and_is_kept(tmp_path, one_small_deck, name):
    (tmp_path / name).write_text("<!doctype html>\n<h1>My own slides</h1>")
    with pytest.raises(FileExistsError, match=name):
        pages.build(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert "My own slides" in (tmp_path / name).read_text()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    folder = tmp_path_factory.mktemp("slides")
    pages.build(folder)
    return folder


@pytest.fixture(scope="module")
def browser(built):
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, built):
    """A function that opens a deck. It may load nothing but itself, and raise no error."""
    requests, errors = [], []
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 720})
    context.on("request", lambda request: requests.append(request.url))
    context.on("weberror", lambda error: errors.append(error.error))
    opened = []

    def open_deck(name, query=""):
        opened.append((built / f"{name}.html").as_uri())
        page = context.new_page()
        page.goto(opened[-1] + query)
        page.wait_for_function("Reveal.isReady()")
        return page

    yield open_deck
    context.close()
    assert [url for url in requests if not url.startswith(("data:", *opened))] == []
    assert errors == []


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_no_slide_overflows_and_nothing_is_fetched(visit, name):
    page = visit(name)
    faults = []
    for number in range(page.evaluate("Reveal.getTotalSlides()")):
        page.evaluate("number => Reveal.slide(number)", number)
        faults += page.evaluate(FAULTS)
    assert faults == []

    page.evaluate("Reveal.getCurrentSlide().querySelector('.body').innerHTML += '<p>more</p>'.repeat(20)")
    assert page.evaluate(FAULTS), "the check must notice a slide that does overflow"


@pytest.mark.slow
def test_an_answer_waits_for_a_key_and_the_speaker_sees_the_notes(visit):
    page = visit("class1", "#/1")
    answer = page.locator("section.present .answer")
    assert not answer.is_visible()
    page.keyboard.press("Space")
    answer.wait_for(state="visible")

    with page.expect_popup() as popup:
        page.keyboard.press("s")
    notes = page.locator("section.present .notes p").first.text_content()
    popup.value.get_by_text(notes).wait_for()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
@pytest.mark.parametrize("with_notes", [False, True])
def test_the_links_of_the_index_print_every_slide(visit, built, tmp_path, with_notes):
    links = re.findall(r'href="class2\.html(\?[^"]+)"', (built / "index.html").read_text(encoding="utf-8"))
    page = visit("class2", links[with_notes].replace("&amp;", "&"))
    page.wait_for_selector(".pdf-page")
    path = tmp_path / "deck.pdf"
    page.pdf(path=path, prefer_css_page_size=True, print_background=True)
    text = subprocess.run(["pdftotext", path, "-"], capture_output=True, text=True, check=True).stdout

    source = (built / "class2.html").read_text(encoding="utf-8")
    n_slides, n_answers = source.count("<section>"), source.count('class="fragment answer"')
    assert text.count("\f") == n_slides + (n_slides if with_notes else n_answers)
    assert ("This checks the reading" in text) == with_notes
