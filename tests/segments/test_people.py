"""The saved model and the query hold no column that identifies people, and no value that few rows hold."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from clusterlib import load_segmentation, read_table, segment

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
        ("x", [name.lower() for name in NAMES[:8]]),
        ("handled by", FIRST[1:]),
        ("x", ["NGUYEN", "O'BRIEN", "GARCÍA", "WOJCIK", "ABARA"]),
        ("x", ["patel, r.", "schmidt, uwe", "abara, c."]),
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


def test_people_in_a_list_or_in_an_order_stay_out(handed_on):
    guests = [f"{NAMES[i % 7]}; {NAMES[7 - i % 5]}" for i in range(N)]
    ranked = pd.Categorical(np.resize(NAMES[:6], N), ordered=True)
    text = handed_on(table_with(guests=guests, ranked=ranked))
    assert [name for name in NAMES if name.lower() in text] == []


@pytest.mark.parametrize("described", [False, True])
@pytest.mark.parametrize(
    ("usual", "stray", "kind"),
    [
        (["under 30", "30-49", "50-64"], "8713+", None),
        (["Disagree", "Neutral", "Agree"], "Strongly agree (flat 8713)", None),
        (["Never", "Weekly", "Daily"], "8713 times a day", None),
        (["1", "2", "3", "4"], "8713 at most", None),
        ([1, 2, 3], 8713, "declared"),
        ([10_000, 20_000], 8713.25, "declared"),
        (list(pd.to_datetime(["2020-01-01", "2021-01-01"])), pd.Timestamp("1987-06-05"), "declared"),
        (["bronze", "gold"], "tier 8713", "ordered"),
        ([1, 2, 3], 8713, "ordered"),
    ],
)
def test_a_rare_step_of_an_ordinal_stays_out(handed_on, usual, stray, kind, described):
    values = [stray] * 3 + (usual * N)[: N - 3]
    table = table_with(step=pd.Categorical(values, ordered=True) if kind == "ordered" else values)
    types = {"step": "ordinal"} if kind == "declared" else None
    text = handed_on(table, types=types, describe=["step"] * described, feature_weights="equal")
    assert not re.search(r"(?<![\d.])8,?713\b|8\.713(25)?e|1987-06-05|549849600", text)


def test_rare_steps_in_stock_words_or_in_the_users_list_keep_their_place():
    answers = ["Strongly disagree", *(["Disagree", "Neutral", "Agree"] * N)[: N - 1]]
    sizes = ["XXL", *(["S", "M"] * N)[: N - 1]]
    table = table_with(answer=answers, size=sizes)
    read = segment(table, n_clusters=2, types={"size": ["S", "M", "XXL"]}).prepare(table)
    assert read["answer"].min() == "Strongly disagree" and read["size"].max() == "XXL"


def test_rare_steps_count_as_missing_and_are_no_news():
    bands = [f"{age}-{age + 4}" for age in range(60, 90, 5)] * 4
    table = table_with(age=[*bands, *np.resize(["20-29", "30-39", "40-59"], N - len(bands))])
    result = segment(table, n_clusters=2)
    assert result.prepare(table)["age"].isna().sum() == len(bands)
    assert "too few rows in 6 of its steps" in " ".join(result.notes)
    assert result.check(table) == []
    assert "unseen" in result.check(table.assign(age=table["age"].replace("20-29", "18-29")))[0]


def test_an_ordinal_of_amounts_keeps_its_order_without_its_values(tmp_path):
    amounts = pd.Series(np.random.default_rng(0).lognormal(5, 3, N))
    segment(amounts.to_frame("fee"), n_clusters=4, types={"fee": "ordinal"}).save(tmp_path / "model.json")
    result = load_segmentation(tmp_path / "model.json")
    assert set(result.model.clustered[0].steps).isdisjoint(amounts)
    in_order = result.predict(amounts.sort_values().to_frame("fee"))
    assert (in_order.diff() != 0).sum() == 4  # each segment is one stretch, and the extremes join the ends
    assert in_order.value_counts().between(N / 6, N / 3).all()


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
