"""The published record agrees with itself, with the pages that quote it, and with the code.

Nothing here reads what a rerun wrote, or expects any verdict on time.
"""

import runpy
from pathlib import Path

import nbformat
import pandas as pd
import pytest

from clusterlib import load_dataset, paper
from clusterlib.paper import _claims
from clusterlib.paper._readings import READINGS

ROOT = Path(__file__).parents[2]
RECORD = ROOT / "record" / "uci"


@pytest.fixture(scope="module")
def script():
    return runpy.run_path(str(ROOT / "scripts" / "regenerate_figures.py"))


def test_the_pages_quote_the_record(script):
    pages = [path.read_text("utf-8") for path in script["PAGES"]]
    assert [script["with_the_record"](page) for page in pages] == pages
    assert all(block() in pages[0] for block in script["BLOCKS"].values())


def test_the_papers_page_has_the_recorded_ranking():
    as_markdown = runpy.run_path(str(ROOT / "scripts" / "record_benchmark.py"))["as_markdown"]
    ranking = paper.rank(paper.recorded_benchmark("forty"))
    assert as_markdown(ranking) in (ROOT / "docs" / "paper.md").read_text("utf-8")


def test_each_picture_of_the_study_has_alt_text():
    cells = [cell for path in ROOT.glob("notebooks/[13]*.ipynb") for cell in nbformat.read(path, 4).cells]
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    pictures = [output for output in outputs if "image/png" in output.get("data", {})]
    assert pictures and all(picture.metadata["image/png"]["alt"] for picture in pictures)


def test_the_record_holds_only_what_is_published(script):
    assert {path.name for path in RECORD.iterdir()} == {*script["PUBLISHED"], "machine.txt"}


def test_the_readings_on_record_are_todays_and_start_from_the_recorded_verdicts():
    table = paper.recorded_robustness()
    assert table["reading"].unique().tolist() == [reading.name for reading in READINGS]
    assert not table["stand_in"].any()
    columns = ["claim", "dataset", "estimate", "low", "high", "outcome"]
    assert table.query("choice == 'main protocol'")[columns].equals(
        pd.read_csv(RECORD / "checks.csv")[columns]
    )
    columns = ["verdict", "depends_on"]
    claims = pd.read_csv(RECORD / "claims.csv", keep_default_na=False)
    assert paper.summarise_robustness(table)[columns].equals(claims[columns])


def test_the_code_still_gives_the_record_on_voting():
    runs = paper.run_study(load_dataset("voting"))  # the bundled copy is UCI's
    results = _claims.results_on("voting", runs, runs.head(0))
    recorded = pd.read_csv(RECORD / "checks.csv").query("dataset == 'voting'")
    assert [_claims.CHECKS[claim][0](results).measured for claim in (3, 4, 5, 6)] == recorded[
        "measured"
    ].tolist()
