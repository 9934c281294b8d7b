"""The two promises: released programs keep working, and what users stored keeps opening."""

import inspect
import json
import pickle
import pkgutil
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
SAMPLES = HERE / "0.1.0"
INTERFACE = json.loads((SAMPLES / "interface.json").read_text("utf-8"))
EXPECTED = json.loads((SAMPLES / "expected.json").read_text("utf-8"))
NO_DEFAULT = repr(inspect.Parameter.empty)
today = SimpleNamespace(**runpy.run_path(str(HERE / "make_samples.py")))

needs_pandas_3 = pytest.mark.skipif(
    int(pd.__version__.split(".")[0]) < 3, reason="pandas cannot unpickle the tables of a later pandas"
)
other_scikit_learn = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.fixture(scope="module")
def new_rows():
    return pd.read_parquet(SAMPLES / "customers_new.parquet")


def by_position(parameters):
    return [parameter["name"] for parameter in parameters if parameter["kind"] == "POSITIONAL_OR_KEYWORD"]


@pytest.mark.parametrize("name", INTERFACE["signatures"])
def test_a_released_call_is_still_accepted(name):
    value = pkgutil.resolve_name(name)
    released = INTERFACE["signatures"][name]
    if released is None:
        assert value is not None
        return
    current = today.parameters_of(value)
    assert by_position(current)[: len(by_position(released))] == by_position(released)

    defaults = {parameter["name"]: parameter["default"] for parameter in current}
    for parameter in released:
        default = defaults.pop(parameter["name"])
        if parameter["name"] == "n_init" and default == repr("auto"):  # which the plain runs hold to 10
            default = "10"
        assert parameter["default"] in (default, NO_DEFAULT), parameter["name"]
    assert NO_DEFAULT not in defaults.values(), "a new parameter needs a default"


@pytest.mark.parametrize("command", INTERFACE["flags"])
def test_a_released_flag_is_still_accepted(command):
    released = INTERFACE["flags"][command]
    current = today.flags()[command]
    assert current["positional"] == released["positional"]
    assert current["options"].items() >= released["options"].items()
    assert all(flag in released["required"] for flag in current["required"])


def test_a_released_notebook_keeps_its_name_and_parameters():
    current = today.notebook_parameters()
    for notebook, parameters in INTERFACE["notebooks"].items():
        assert set(parameters) <= set(current[notebook]), notebook


def test_a_seed_gives_the_released_plain_runs():
    current = today.plain_runs()
    for name, released in EXPECTED["plain_runs"].items():
        assert current[name] == pytest.approx(released, rel=1e-9), name


def test_a_model_of_the_command_line_reads_a_new_file_by_its_rules(tmp_path):
    model = SAMPLES / "export_model.json"
    out = tmp_path / "labelled.csv"
    assert main(["predict", str(model), str(SAMPLES / "export_new.csv"), "--out", str(out)]) == 0
    assert pd.read_csv(out)["segment"].tolist() == EXPECTED["export"]

    assert main(["predict", str(model), str(SAMPLES / "export.csv"), "--out", str(out)]) == 0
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
def test_a_saved_segmentation_opens_whole_and_saves_again(name, tmp_path):
    stored = json.loads((SAMPLES / name).read_text("utf-8"))
    result = cl.load_segmentation(SAMPLES / name)
    assert_is_whole(result, stored)
    result.save(tmp_path / name)
    assert_is_whole(cl.load_segmentation(tmp_path / name), stored)


def test_a_model_with_durations_and_a_ratio_predicts_as_released(new_rows):
    result = cl.load_segmentation(SAMPLES / "durations_model.json")
    assert result.predict(new_rows, warn=False).tolist() == EXPECTED["durations"]


@needs_pandas_3
def test_a_pickled_segmentation_predicts_as_released(new_rows):
    result = pickle.loads((SAMPLES / "Segmentation.pickle").read_bytes())
    assert_is_whole(result, json.loads((SAMPLES / "durations_model.json").read_text("utf-8")))
    assert result.predict(new_rows, warn=False).tolist() == EXPECTED["durations"]


@needs_pandas_3
@other_scikit_learn
@pytest.mark.parametrize("name", EXPECTED["estimators"])
def test_a_pickled_estimator_answers_as_released_and_fits_again(name, new_rows):
    model = pickle.loads((SAMPLES / f"{name}.pickle").read_bytes())
    found = today.answers(model, new_rows)
    for question, answer in EXPECTED["estimators"][name].items():
        np.testing.assert_allclose(found[question], answer, rtol=1e-9, atol=1e-12, err_msg=question)

    # A parameter that was added since has no value in the pickle, and must take its default.
    assert type(model).__name__ in repr(model)
    assert type(clone(model).fit(new_rows)) is type(model)
    assert model.fit(new_rows) is model
