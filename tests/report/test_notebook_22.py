"""Notebook 22 on one's own files."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from clusterlib import load_segmentation

papermill = pytest.importorskip("papermill")
NOTEBOOK = Path(__file__).parents[2] / "notebooks" / "22_segment_your_table.ipynb"
SIZES = [90, 70, 60, 50, 45]


def run(folder, **parameters):
    spend = np.repeat(100 * np.arange(1, 6), SIZES) + np.arange(sum(SIZES)) % 7
    table = pd.DataFrame({"spend": spend})
    table.to_csv(folder / "old.csv", index=False)
    table.tail(100).to_csv(folder / "new.csv", index=False)
    parameters |= {"file": "old.csv", "new_file": "new.csv", "out": "out", "n_clusters": 5}
    papermill.execute_notebook(NOTEBOOK, None, parameters, cwd=folder, progress_bar=False)


@pytest.mark.slow
def test_edits_count_the_segments_as_found_and_new_rows_get_their_files(tmp_path):
    run(tmp_path, merge=[[1, 2], [3, 4]], names={"0": "Lowest", "4": "Highest"})
    model = load_segmentation(tmp_path / "out/model.json")
    assert model.sizes.tolist() == [130, 95, 90]
    assert model.names.tolist()[1:] == ["Highest", "Lowest"]
    members = pd.read_excel(tmp_path / "out/new_segments.xlsx", "Members", engine="openpyxl")
    assert members["segment"].tolist() == [0] * 5 + [1] * 95
    assert "Then and now" in (tmp_path / "out/new_report.html").read_text("utf-8")


@pytest.mark.slow
def test_a_file_of_ones_own_stops_it_before_anything_is_written(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/segments.sql").write_text("SELECT 'mine'")
    with pytest.raises(papermill.PapermillExecutionError, match=r"segments\.sql is not clusterlib's own"):
        run(tmp_path)
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["SELECT 'mine'"]
