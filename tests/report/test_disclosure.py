"""Whatever is handed on names nobody, and shows no value that only a few rows hold."""

import re

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from clusterlib import segment

N = 300
PEOPLE = [f"Given{a} Family{b} <g{a}.f{b}@example.org>" for a in "abcdef" for b in "klmnopqrst"]


def patients(seed):
    rng = np.random.default_rng(seed)
    ill = np.arange(N) % 3 == 0
    table = pd.DataFrame(
        {
            "contact": PEOPLE * 5,
            "income": rng.choice(np.arange(100_001, 300_000, 2), N, replace=False) + 600_000 * ill,
            "age": rng.normal(40 + 30 * ill, 4).round().astype(int).astype(str),
            "ward": np.where(ill, "east", "west").astype(object),
            # Only one of those who are ill has a score, and a fee.
            "score": np.where(ill, np.nan, rng.normal(50, 5, N).round()),
            "fee": np.where(ill, np.nan, 20.0),
            "outcome": rng.choice(["home", "care", "stayed"], N).astype(object),
        }
    )
    table.loc[0, ["score", "fee", "income"]] = 98_765, 87_653, 76_543_219
    table.loc[1, ["ward", "age", "outcome"]] = f"secret ward {seed}", f"secret age {seed}", "secret outcome"
    return table


@pytest.fixture(scope="module")
def result():
    return segment(patients(0), n_clusters=2, describe=["fee", "outcome"], feature_weights="equal")


def assert_discreet(text, *tables):
    assert not re.search(r"secret|Given|example\.org", text, re.IGNORECASE)
    numbers = {float(number) for number in re.findall(r"\d+(?:\.\d+)?(?:e[-+]\d+)?", text.replace(",", ""))}
    for table in tables:
        assert numbers.isdisjoint([*table["income"], 98_765, 87_653])


@pytest.mark.parametrize("seed", [0, 1], ids=["the fitted table", "next month's"])
def test_the_report(result, seed, tmp_path):
    result.report(patients(seed), tmp_path / "report.html")
    assert_discreet((tmp_path / "report.html").read_text("utf-8"), patients(0), patients(seed))


def test_the_analyst_still_sees_what_is_wrong_with_new_rows(result):
    assert "secret age 1" in " ".join(result.check(patients(1).head(100)))


def test_the_workbook_but_for_its_members(result, tmp_path):
    result.to_excel(patients(0), tmp_path / "segments.xlsx")
    sheets = [sheet for sheet in load_workbook(tmp_path / "segments.xlsx") if sheet.title != "Members"]
    assert_discreet(
        " ".join(str(cell) for sheet in sheets for row in sheet.values for cell in row), patients(0)
    )


def test_the_query_and_the_explanation(result):
    tables = [result.names, result.traits, result.described, result.rules, result.profile]
    assert_discreet(result.to_sql("t") + " ".join(table.to_csv(sep=" ") for table in tables), patients(0))


def test_a_segment_of_one_row_is_not_profiled(result, tmp_path):
    new = patients(0).query("index == 3 or ward == 'west'")
    result.to_excel(new, tmp_path / "segments.xlsx")
    profiles = list(load_workbook(tmp_path / "segments.xlsx")["Profiles"].values)[1:]
    assert {row[-1] for row in profiles} == {None} and None not in {row[-2] for row in profiles}


@pytest.mark.parametrize("n_rows", [1, 2, 7])
def test_a_report_on_a_handful_of_rows(result, n_rows, tmp_path):
    new = patients(1).head(n_rows)
    result.report(new, tmp_path / "report.html")
    result.to_excel(new, tmp_path / "segments.xlsx")
    assert_discreet((tmp_path / "report.html").read_text("utf-8"), new)


def test_a_column_that_only_a_few_rows_fill_has_no_overall_figure(tmp_path):
    table = patients(0).assign(bonus=[98_765 - 5, 98_765 + 5, *[np.nan] * (N - 2)])
    result = segment(table.assign(bonus=np.arange(N) % 40), n_clusters=3, describe="bonus")
    result = result.merge(table, [1, 2])
    assert result.profile.xs("bonus", level="column")["overall_centre"].isna().all()
    result.save(tmp_path / "model.json")
    result.report(table, tmp_path / "report.html")
    assert not re.search(r"\b98,?765\b", "".join(path.read_text("utf-8") for path in tmp_path.iterdir()))
