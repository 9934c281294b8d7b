"""The saved model and the query hold no column that identifies people, and no value that few rows hold."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from clusterlib import read_table, segment

pytestmark = pytest.mark.usefixtures("few_resamples")

N = 240
GROUPS = np.arange(N) % 2
FIRST = ["Mina", "Olaf", "Priya", "Tomás"]
LAST = ["Okafor", "van Dam", "O'Hara", "Lindqvist", "Abe-Ito", "Moreau"]
NAMES = [f"{first} {last}" for first in FIRST for last in LAST]


def table_with(**columns):
    rng = np.random.default_rng(7)
    table = {
        "kwh": rng.normal(300 + 400 * GROUPS, 40).round(3),
        "rooms": 2 + 3 * GROUPS + rng.integers(3, size=N),
    }
    return pd.DataFrame(table | columns)


@pytest.fixture
def handed_on(tmp_path):
    def text_of(table, **options):
        result = segment(table, n_clusters=2, **options)
        result.save(tmp_path / "model.json")
        saved = json.dumps(json.loads((tmp_path / "model.json").read_bytes()), ensure_ascii=False)
        return (saved + result.to_sql("homes").replace("''", "'")).lower()

    return text_of


@pytest.mark.parametrize("described", [False, True])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", NAMES),
        ("account manager", NAMES[:4]),
        ("surname", LAST),
        ("x", [f"{name} <{i}@example.net>" for i, name in enumerate(NAMES[:6])]),
        ("x", [f"+44 20 7946 0{i}1{i}" for i in range(8)]),
        ("x", [f"4929-1{i}57-3321-88{i}4" for i in range(4)]),
        ("x", [4929_1157_3321_8814 + 1013 * i for i in range(12)]),
        ("tel", [5_551_234 + 1013 * i for i in range(12)]),
        ("mobile", [5_551_234 + 1013 * i for i in range(12)]),
        ("member_no", [73_001 + 17 * i for i in range(20)]),
        ("x", [f"handle{i}z" for i in range(30)]),
    ],
)
def test_people_stay_out_however_often_they_repeat(handed_on, name, values, described):
    text = handed_on(table_with(**{name: np.resize(values, N)}), describe=[name] * described)
    assert [value for value in values if str(value).lower() in text] == []


@pytest.mark.parametrize(
    ("usual", "stray", "n_rows"),
    [
        (["gas", "oil"], "ask Mrs Quill", 4),
        (["gas", "oil"], "quill@example.net", 30),
        (["gas; oil", "oil; wood", "wood; gas"], "gas; ask Mrs Quill", 3),
        (["Agree", "Neutral", "Disagree"], "Don't know, ask Mrs Quill", 2),
        (["12", "15.5", "17"], "Mrs Quill", 1),
        (["2024-01-05", "2024-03-09"], "Mrs Quill", 1),
    ],
)
def test_a_stray_cell_stays_out(handed_on, usual, stray, n_rows):
    values = np.resize(np.array(usual, object), N)
    values[:n_rows] = stray
    assert "quill" not in handed_on(table_with(heating=values))


def test_a_title_and_a_footnote_stay_out(handed_on, tmp_path):
    text = f"Made by Mrs Quill\n\n{table_with().to_csv(index=False)}\nRing Mrs Quill with questions\n"
    (tmp_path / "homes.csv").write_text(text, "utf-8")
    with pytest.warns(UserWarning):
        table = read_table(tmp_path / "homes.csv")
    assert "quill" not in handed_on(table)


@pytest.mark.parametrize("declared", [None, "interval", "ratio"])
@pytest.mark.parametrize("zeros", [0, 60])
def test_no_number_that_one_row_holds_is_saved(handed_on, declared, zeros):
    incomes = np.random.default_rng(8).lognormal(9 + 2 * GROUPS, 0.5).round(3)
    incomes[:zeros] = 0
    table = table_with(income=incomes)
    text = handed_on(table, types={"income": declared} if declared else None)
    saved = np.array(re.findall(r"\d+\.\d+(?:e[-+]\d+)?", text), float)
    own = np.concatenate([incomes[zeros:], table["kwh"]])
    for disguised in (own, own / 2, np.log(own)):
        assert not np.isclose(saved[:, None], disguised, rtol=1e-11, atol=0).any()


def test_ids_that_repeat_are_pointed_out():
    result = segment(table_with(ClientID=np.arange(N) // 4), n_clusters=2)
    assert any("'ClientID' repeats, with 4 rows for each value" in note for note in result.notes)
