"""A report of twelve segments and long questions, on a phone and on A4."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from clusterlib import segment

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")]

PHONE = 360
A4_INSIDE_MARGINS = 680  # 180 mm, at 96 pixels to the inch
QUESTION = "Thinking of the last twelve months, how many times did you order from our shop in this way: "

# Text that is clipped, is too small to read, or lies past the right edge where no scrolling brings it in.
UNREADABLE = """() => {
    const found = [];
    for (const element of document.querySelectorAll("main *")) {
        const holdsText = [...element.childNodes].some(node => node.nodeType == 3 && node.data.trim());
        if (!holdsText || !element.checkVisibility()) continue;
        const box = element.closest(".scroll");
        const scrolls = box && getComputedStyle(box).overflowX == "auto";
        const scale = element.getScreenCTM ? element.getScreenCTM().a : 1;
        const size = parseFloat(getComputedStyle(element).fontSize) * scale;
        const isClipped = !element.ownerSVGElement && element.scrollWidth > element.clientWidth + 1;
        const isOutside = !scrolls && element.getBoundingClientRect().right > innerWidth;
        if (isOutside || size < 10 || isClipped)
            found.push(element.textContent);
    }
    return found;
}"""

# Words of an ordinary length that stand on two lines.
BROKEN_WORDS = """() => {
    const found = [];
    const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    while (texts.nextNode())
        for (const word of texts.currentNode.data.matchAll(/(?<!\\w)\\w{2,18}(?!\\w)/g)) {
            const range = new Range();
            range.setStart(texts.currentNode, word.index);
            range.setEnd(texts.currentNode, word.index + word[0].length);
            if (range.getClientRects().length > 1) found.push(word[0]);
        }
    return found;
}"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    rng = np.random.default_rng(0)
    groups = np.arange(600) % 12
    table = pd.DataFrame(
        {f"{QUESTION}way {j}": rng.normal(rng.permutation(12)[groups] * 9) for j in range(4)}
    )
    table["AVeryLongNameWithoutAnySpace" * 3] = [f"level_{group}_" * 6 for group in groups]
    table["AmountOnMeatBought"] = rng.normal(groups * 20)
    table["churned"] = rng.random(600) < groups / 12
    table["marker"] = 7_770_000 + 1_000 * groups
    table["region"] = rng.choice(["north", "south", "east"], 600)
    path = tmp_path_factory.mktemp("report") / "report.html"
    segment(table, n_clusters=(11, 12), describe=["marker", "churned", "region"]).report(table, path)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page()
        page.goto(path.as_uri())
        yield page
        browser.close()


@pytest.mark.parametrize(
    ("media", "width"), [("screen", PHONE), ("screen", 1280), ("print", A4_INSIDE_MARGINS)]
)
def test_all_the_text_can_be_read(page, media, width):
    page.emulate_media(media=media)
    page.set_viewport_size({"width": width, "height": 800})
    assert page.locator(".card").count() == 12
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate(UNREADABLE) == []
    assert page.evaluate(BROKEN_WORDS) == []


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_no_column_is_lost_on_paper(page, tmp_path):
    page.emulate_media(media="print")
    page.pdf(path=tmp_path / "report.pdf", prefer_css_page_size=True)
    printed = subprocess.check_output(["pdftotext", "-raw", tmp_path / "report.pdf", "-"], text=True).split()
    cells = " ".join(page.locator(".across td").all_inner_texts()).split()
    assert len(cells) > 12 * 4
    assert all(printed.count(cell) >= cells.count(cell) for cell in set(cells))


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_each_outcomes_chart_is_on_one_page(page, tmp_path):
    page.emulate_media(media="print")
    page.pdf(path=tmp_path / "report.pdf", prefer_css_page_size=True)
    sheets = subprocess.check_output(["pdftotext", "-raw", tmp_path / "report.pdf", "-"], text=True).split(
        "\f"
    )
    panels = page.locator(".panel").all()
    assert len(panels) == 2
    for panel in panels:
        caption = panel.locator("caption").inner_text().partition(" (")[0]
        [sheet] = [sheet for sheet in sheets if caption in sheet]
        intervals = panel.locator("small").all_inner_texts()
        assert len(intervals) == 12 and all(interval in sheet.partition(caption)[2] for interval in intervals)
