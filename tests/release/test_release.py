"""The two promises: a seed gives the released plain runs, and what users stored keeps opening."""

import json
import pickle
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import clusterlib as cl
from clusterlib.cli import main

HERE = Path(__file__).parent
# A folder for each release, named after the format in which it saved a segmentation.
EXPECTED = {path.parent: json.loads(path.read_bytes()) for path in sorted(HERE.glob("*/expected.json"))}
today = SimpleNamespace(**runpy.run_path(str(HERE / "make_samples.py")))

needs_pandas_3 = pytest.mark.skipif(
    int(pd.__version__.split(".")[0]) < 3, reason="pandas cannot unpickle the tables of a later pandas"
)
other_scikit_learn = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.fixture(params=EXPECTED, ids=lambda folder: folder.name)
def samples(request):
    return request.param


@pytest.fixture
def new_rows(samples):
    return pd.read_parquet(samples / "customers_new.parquet")


def test_a_seed_gives_the_released_plain_runs():
    current = today.plain_runs()
    for expected in EXPECTED.values():
        for name, released in expected["plain_runs"].items():
            assert current[name] == pytest.approx(released, rel=1e-9), name


def test_a_model_of_the_command_line_reads_a_new_file_by_its_rules(samples, tmp_path):
    model = samples / "export_model.json"
    out = tmp_path / "labelled.csv"
    assert main(["predict", str(model), str(samples / "export_new.csv"), "--out", str(out)]) == 0
    assert pd.read_csv(out)["segment"].tolist() == EXPECTED[samples]["export"]

    assert main(["predict", str(model), str(samples / "export.csv"), "--out", str(out)]) == 0
    assert pd.read_csv(out)["segment"].tolist() == json.loads(model.read_text("utf-8"))["labels"]


def assert_is_whole(result, stored):
    """Everything that the file holds has come back."""
    assert result.labels.tolist() == stored["labels"]
    assert (result.structure, result.reason) == (stored["structure"], stored["reason"])
    assert result.notes == stored["notes"]
    assert result.names.tolist() == [segment["name"] for segment in stored["segments"]]
    assert result.stability.tolist() == [segment["stability"] for segment in stored["segments"]]
    for entry in [*stored["clustered"], *stored["described"]]:
        assert result.reading[entry["name"]].items() >= entry["reading"].items()
    for name, columns in stored["tables"].items():
        table = getattr(result, name).reset_index()
        for heading, column in columns.items():
            assert len(table[heading]) == len(column["values"])
            for found, cell in zip(table[heading], column["values"], strict=True):
                if isinstance(cell, dict):
                    assert found.isoformat() in cell.values()
                else:
                    assert pd.isna(found) if cell is None else found == cell


@pytest.mark.parametrize("name", ["export_model.json", "durations_model.json"])
def test_a_saved_segmentation_opens_whole_and_saves_again(samples, name, tmp_path):
    stored = json.loads((samples / name).read_text("utf-8"))
    result = cl.load_segmentation(samples / name)
    assert_is_whole(result, stored)
    result.save(tmp_path / name)
    assert_is_whole(cl.load_segmentation(tmp_path / name), stored)


def test_a_model_with_durations_and_a_ratio_predicts_as_released(samples, new_rows):
    result = cl.load_segmentation(samples / "durations_model.json")
    assert result.predict(new_rows, warn=False).tolist() == EXPECTED[samples]["durations"]


# The samples' KModes takes dates and durations for categories, and says so.
@pytest.mark.filterwarnings("ignore:.*column '(since|wait)'")
@needs_pandas_3
@other_scikit_learn
@pytest.mark.parametrize(
    ("samples", "name"),
    [
        pytest.param(folder, name, id=f"{folder.name} {name}")
        for folder in EXPECTED
        for name in EXPECTED[folder]["estimators"]
    ],
)
def test_a_pickled_estimator_answers_as_released_and_fits_again(samples, name, new_rows):
    model = pickle.loads((samples / f"{name}.pickle").read_bytes())
    found = today.answers(model, new_rows)
    for question, answer in EXPECTED[samples]["estimators"][name].items():
        np.testing.assert_allclose(found[question], answer, rtol=1e-9, atol=1e-12, err_msg=question)

    # A parameter that was added since has no value in the pickle, and must take its default.
    assert type(model).__name__ in repr(model)
    assert type(clone(model).fit(new_rows)) is type(model)
    assert model.fit(new_rows) is model
