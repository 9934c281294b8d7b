"""Notebook 22 does its whole job on tables that are unlike its own."""

import numpy as np
import pandas as pd
import pytest

from clusterlib import load_segmentation
from clusterlib._notebooks import NotebookError, find_notebook, run_notebook

pytestmark = pytest.mark.slow


def run(folder, **parameters):
    return run_notebook(find_notebook("22"), parameters | {"out": "result"}, cwd=folder)


def test_two_segments_of_one_category(tmp_path):
    pd.DataFrame({"plan": list("aaabb")}).to_csv(tmp_path / "in.csv", index=False)
    run(tmp_path, file="in.csv")
    assert load_segmentation(tmp_path / "result" / "model.json").labels.tolist() == [0, 0, 0, 1, 1]


def test_odd_names_with_a_merge_and_a_new_month(tmp_path):
    rng = np.random.default_rng(0)
    groups = np.repeat([0, 1, 2], [50, 40, 30])
    table = pd.DataFrame(
        {
            "$x$ <b>": rng.normal(20 * groups).round(2),
            "a$b_^$": np.array(["$\\frac$", "=1+1", "plain"])[groups],
            "joined, first": pd.date_range("2020", periods=120),
        }
    )
    table.to_csv(tmp_path / "in.csv", index=False)
    table.assign(**{"$x$ <b>": None}).to_csv(tmp_path / "new.csv", index=False)
    edits = {"merge": [1, 2], "names": {1: "Mine"}}
    notebook = run(tmp_path, file="in.csv", describe=["joined, first"], new_file="new.csv", **edits)

    model = load_segmentation(tmp_path / "result" / "model.json")
    assert model.sizes.tolist() == [70, 50]
    assert model.names[0] == "Mine"  # names count the segments before the merge
    [checking] = [cell for cell in notebook.cells if "model.check(new)" in cell.source]
    assert "'$x$ <b>' is missing in 100%" in checking.outputs[0].text


def test_the_workbook_never_replaces_the_table(tmp_path):
    source = tmp_path / "result" / "segments.xlsx"
    source.parent.mkdir()
    pd.DataFrame({"plan": list("aaabb")}).to_excel(source, index=False)
    before = source.read_bytes()
    with pytest.raises(NotebookError, match="would replace the input"):
        run(tmp_path, file="result/segments.xlsx")
    assert source.read_bytes() == before
