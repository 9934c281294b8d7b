import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from clusterlib import load_segmentation, segment
from clusterlib.cli import main

MARKUP, DOLLARS = "<script>alert(1)</script>", r"_$\frac{$ {{ 7*7 }} *a*"
RICH = np.arange(90) % 3 == 0
TABLE = pd.DataFrame(
    {
        "id": [f"C{n}" for n in range(90)],
        "<b>tier</b>": np.where(RICH, MARKUP, DOLLARS),
        "$ spend $": np.where(RICH, 2000, 100) + np.arange(90) % 17,
        "churned": np.where(RICH & (np.arange(90) < 45), "yes", "no"),
    }
)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += f" {data}"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("{report}")
    TABLE.to_csv(source := folder / "R&amp;D {x} '$.csv", index=False)
    assert main(["segment", str(source), "--out", str(folder), "--describe", "churned"]) == 0
    return folder


@pytest.fixture(scope="module")
def page(folder):
    return Page((folder / "report.html").read_text("utf-8"))


def test_the_page_says_what_was_found(folder, page):
    model = load_segmentation(folder / "model.json")
    for phrase in (
        "2 segments in R&amp;D {x} '$.csv",
        model.reason,
        "67% 60 rows",
        "33% 30 rows",
        *model.names,
        *model.rules["rule"],
        "churned: share that is yes (all rows: 17%, the upright line)",
        "50% 33% to 67%",  # Wilson's interval for 15 of 30
        "right segment for 100% of the rows",
        "1.00 stable",
        "runner-up",
        "id left out",
        "--nominal id",
    ):
        assert phrase in page.text


def test_the_page_needs_nothing_else_and_shows_no_code(folder, page):
    assert page.links == []
    assert not re.search(
        r"https?:|url\(|@import|import pandas|Traceback", (folder / "report.html").read_text("utf-8")
    )


def test_markup_and_dollar_signs_stay_text(page):
    assert not page.tags & {"script", "b", "em", "pre"}
    assert all(text in page.text for text in (MARKUP, DOLLARS, "<b>tier</b>", "$ spend $"))


def text_of(result, table, folder):
    result.report(table, folder / "report.html")
    return Page((folder / "report.html").read_text("utf-8")).text


def test_described_dates_amounts_and_missing_values(tmp_path):
    table = TABLE.assign(
        since=pd.to_datetime(np.where(RICH, "2020-01-01", "2024-01-01")),
        debt=np.where(RICH, np.nan, -5.0),
        paid=np.where(RICH, 60, 10),
        shop=["金卡", "north", "south"] * 30,
    )
    result = segment(table, n_clusters=2, describe=["since", "debt", "paid", "shop"])
    text = text_of(result, table, tmp_path)
    for phrase in (
        "since: mean",
        "2020-01-01",
        "-5 to -5",
        "no values",
        "33% of the rows bring 75% of all paid",
        "share that is 金卡 0% 0% to 6% 100% 89% to 100% 33%",
    ):
        assert phrase in text


def test_a_report_on_another_table_says_so_and_counts_that_table(tmp_path):
    result = segment(TABLE, n_clusters=2)
    text = text_of(result, TABLE[~RICH].head(20), tmp_path)
    assert "found on another table, of 90 rows" in text
    assert "100% 20 rows" in text and "0% 0 rows" in text


def test_then_and_now(folder, tmp_path, capsys):
    new = pd.concat([TABLE[~RICH].head(10), TABLE[RICH].assign(churned="yes")])
    new.to_csv(tmp_path / "next.csv", index=False)
    assert (
        main(["report", str(folder / "model.json"), str(tmp_path / "next.csv"), "--out", str(tmp_path)]) == 0
    )
    printed = capsys.readouterr().out
    assert "2 segments of 40 rows" in printed and "  1  75%  " in printed
    text = Page((tmp_path / "report.html").read_text("utf-8")).text
    assert "66.7% 60 rows 25.0% 10 rows -41.7" in text and "33.3% 30 rows 75.0% 30 rows +41.7" in text
    assert "100% 89% to 100% then: 50%" in text


def test_there_is_one_verdict_and_it_is_at_the_top(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(200, 4)) + rng.normal(size=(200, 1))).add_prefix("x")
    result = segment(table, n_clusters=9)
    assert result.stability.min() < 0.6
    text = text_of(result, table, tmp_path)
    assert text.count("Do not rely on") == 1 and text.index("Do not rely on") < text.index("Side by side")
    assert "the segments can be used" not in text


@pytest.mark.parametrize(("n_answers", "shown"), [(1, "too few"), (6, "777")])
def test_a_figure_from_a_few_answers_has_its_count_and_no_colour(tmp_path, n_answers, shown):
    rank = np.where(RICH, np.nan, np.arange(90) % 20)
    rank[np.flatnonzero(RICH)[:n_answers]] = 777
    result = segment(TABLE.assign(rank=rank), n_clusters=2, feature_weights="equal", describe="churned")
    assert result.sizes.tolist() == [60, 30]
    result.report(TABLE.assign(rank=rank), tmp_path / "report.html")
    cell = rf'--shade: 0\.?0?">{shown}<small>{n_answers} of 30 rows'
    assert re.search(cell, (tmp_path / "report.html").read_text("utf-8"))


def test_the_same_people_in_the_same_segments_are_still_compared(folder, tmp_path):
    model = load_segmentation(folder / "model.json")
    later = TABLE.assign(churned=np.where(RICH, "yes", "no"))
    assert model.predict(later).equals(model.labels)
    model.report(later, tmp_path / "report.html")
    assert "100% 89% to 100% then: 50%" in Page((tmp_path / "report.html").read_text("utf-8")).text


def test_in_another_table_no_trait_contradicts_its_segments_name(tmp_path):
    fees = pd.DataFrame({"fee": [*range(10, 30)] * 5 + [*range(110, 130)] * 3 + [*range(210, 230)] * 2})
    result = segment(fees, n_clusters=3)
    result.report(pd.concat([fees, *[fees.tail(40)] * 5]), tmp_path / "report.html")
    text = Page((tmp_path / "report.html").read_text("utf-8")).text
    assert "high" in result.names[1] and "fee: median 120" in text and "low fee: median 120" not in text


@pytest.mark.parametrize("rival", [0.5, 2.0])
def test_a_higher_score_that_was_passed_over_is_explained(tmp_path, rival):
    result = segment(TABLE, n_clusters=(2, 3))
    is_chosen = result.candidates["chosen"]
    result.candidates["separated"] = is_chosen
    result.candidates["score"] = np.where(is_chosen, 1, rival)
    assert ("count for more than a higher score" in text_of(result, TABLE, tmp_path)) == (rival > 1)
