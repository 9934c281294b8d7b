import json
import re
import shlex
import unicodedata

import numpy as np
import pandas as pd
import pytest

from clusterlib import load_segmentation, read_table, segment
from clusterlib.cli import main

pytestmark = pytest.mark.filterwarnings("error")


def shoppers():
    rng = np.random.default_rng(0)
    group = np.arange(120) % 2
    return pd.DataFrame(
        {
            "name": [f"Person {number}" for number in range(120)],
            "city": np.array(["Köln", "Zürich"])[group],
            "age": rng.integers(20, 30, 120) + 30 * group,
            "spend": rng.integers(100, 200, 120) + 500 * group,
        }
    )


def fit(path, *flags):
    out = path.parent / "out"
    assert main(["segment", str(path), "--out", str(out), "--clusters", "2", "--no-report", *flags]) == 0
    return out / "model.json"


def predict(model, path):
    out = model.with_name("predicted.csv")
    assert main(["predict", str(model), str(path), "--out", str(out)]) == 0
    return pd.read_csv(out)["segment"].tolist()


def test_a_model_that_was_saved_with_decomposed_text_matches(saved, capsys):
    path = saved(shoppers()[["city"]].assign(copy=shoppers()["city"] + "er").to_csv(index=False))
    model = fit(path)
    stored = json.dumps(json.loads(model.read_text("utf-8")), ensure_ascii=False)
    assert "Köln" in stored
    model.write_text(unicodedata.normalize("NFD", stored), "utf-8")
    assert predict(model, path) == json.loads(stored)["labels"]
    assert "unseen" not in capsys.readouterr().err


def test_a_models_own_output_reads_back_after_another_encoding(saved):
    table = shoppers().assign(wait=lambda table: pd.to_timedelta(table["spend"], "h"))
    path = saved(table.to_csv(index=False, sep=";"), encoding="cp1252")
    model = fit(path, "--encoding", "cp1252")
    labels = load_segmentation(model).labels.tolist()
    assert predict(model, path) == predict(model, model.with_name("segments.csv")) == labels


def test_rows_that_were_kept_are_kept_again(saved):
    path = saved(shoppers().to_csv(index=False) + "Total,,50,600\n")
    assert len(predict(fit(path, "--footer-rows", "0"), path)) == 121


@pytest.mark.parametrize("last", ["Firstname van der Lastname", "Made by Firstname for the team"])
def test_a_model_quotes_no_row_that_was_left_out(saved, last):
    model = fit(saved(shoppers().to_csv(index=False) + f"{last},,,\n"), "--ignore", "name")
    assert "Firstname" not in model.read_text("utf-8")


@pytest.mark.parametrize(("name", "separator"), [("a.txt", "\t"), ("a.tsv", ","), ("a.csv", "\t")])
def test_a_file_that_ends_in_a_column_named_segment_can_be_predicted(saved, name, separator):
    table = shoppers().assign(segment=["B2B", "B2C", "B2G"] * 40)
    path = saved(table.to_csv(index=False, sep=separator), name)
    model = fit(path)
    assert predict(model, path) == load_segmentation(model).labels.tolist()


@pytest.mark.parametrize(
    "cells",
    [
        ["59:59", "12:45", "45:10"],
        ["24-01-15", "24-03-02", "23-11-20"],
        [f"15/03/{year}" for year in range(28, 56)],
        ["1.200", "85", "40"],
        [*map(str, range(1, 60)), "1200 kg"],
    ],
)
def test_the_flag_in_a_refusal_reads_the_file_and_the_model_remembers_it(saved, capsys, cells):
    path = saved(shoppers().assign(**{"odd one": np.resize(cells, 120)}).to_csv(index=False))
    assert main(["segment", str(path), "--out", str(path.parent / "out")]) != 0
    advice = re.search(r"pass (--\S+ '.*?')", " ".join(capsys.readouterr().err.split()))[1]
    model = fit(path, *shlex.split(advice), "--equal-weights")
    assert predict(model, path) == load_segmentation(model).labels.tolist()


def test_a_doubtful_last_row_that_was_left_out_is_left_out_again(saved):
    path = saved(shoppers().to_csv(index=False) + "Total,,50,600\n")
    assert len(predict(fit(path, "--footer-rows", "1"), path)) == 120


def test_a_hidden_column_decides_nothing(tmp_path, capsys):
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="openpyxl") as book:
        shoppers().to_excel(book, index=False)
        book.book.active.column_dimensions["D"].hidden = True
    model = fit(tmp_path / "a.xlsx")
    assert "spend" not in load_segmentation(model).importance.index
    assert "'spend' is hidden" in capsys.readouterr().out
    assert "spend" in pd.read_csv(model.with_name("segments.csv"))


def test_a_postcode_is_a_category_from_a_file_and_from_a_dataframe(saved):
    table = shoppers().assign(Postleitzahl=np.tile([50667, 80331, 50668, 80333], 30))
    with pytest.warns(UserWarning, match="postcode"):
        from_file = read_table(saved(table.to_csv(index=False)))
    for each in (table, from_file):
        assert segment(each, n_clusters=2).columns.loc["Postleitzahl", "type"] == "nominal"
