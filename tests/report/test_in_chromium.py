"""A report of twelve segments and long questions, on a phone and on A4."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from clusterlib import segment

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")

PHONE = 360
A4_INSIDE_MARGINS = 680  # 180 mm, at 96 pixels to the inch
QUESTION = "Thinking of the last twelve months, how many times did you order from our shop in this way: "

# Text that is clipped, lies past the right edge, or is too small to read.
UNREADABLE = """() => {
    const found = [];
    for (const element of document.querySelectorAll("main *")) {
        const holdsText = [...element.childNodes].some(node => node.nodeType == 3 && node.data.trim());
        if (!holdsText) continue;
        const scale = element.getScreenCTM ? element.getScreenCTM().a : 1;
        const size = parseFloat(getComputedStyle(element).fontSize) * scale;
        const isClipped = !element.ownerSVGElement && element.scrollWidth > element.clientWidth + 1;
        if (element.getBoundingClientRect().right > innerWidth || size < 10 || isClipped)
            found.push(element.textContent);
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
    table["marker"] = 7_770_000 + 1_000 * groups
    table["region"] = rng.choice(["north", "south", "east"], 600)
    path = tmp_path_factory.mktemp("report") / "report.html"
    segment(table, n_clusters=(11, 12), describe=["marker", "region"]).report(table, path)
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


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_no_column_is_lost_on_paper(page, tmp_path):
    page.emulate_media(media="print")
    page.pdf(path=tmp_path / "report.pdf", prefer_css_page_size=True)
    printed = subprocess.check_output(["pdftotext", "-raw", tmp_path / "report.pdf", "-"], text=True).split()
    cells = " ".join(page.locator(".across td").all_inner_texts()).split()
    assert len(cells) > 12 * 4
    assert all(printed.count(cell) >= cells.count(cell) for cell in set(cells))
