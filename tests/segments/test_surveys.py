"""Answers as survey tools export them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from clusterlib import load_segmentation, segment
from clusterlib.segments._answers import order_answers

pytestmark = pytest.mark.usefixtures("few_resamples")

SCALES = [
    "Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree",
    "Strongly Disagree|Somewhat Disagree|Neutral|Somewhat Agree|Strongly Agree",
    "Disagree strongly|Disagree a little|Agree a little|Agree strongly",
    "Never|Rarely|Sometimes|Often|Always",
    "Never|Once a year|Every three months|Once a month|Once a week|More than once a week",
    "Less than monthly|Monthly|2-3 times a month|Weekly|Several times a week|Daily",
    "Very dissatisfied|Dissatisfied|Neutral|Satisfied|Very satisfied",
    "Not at all satisfied|Slightly satisfied|Moderately satisfied|Very satisfied|Extremely satisfied",
    "Extremely unlikely|Somewhat unlikely|Neither likely nor unlikely|Somewhat likely|Extremely likely",
    "Not at all likely|Not so likely|Somewhat likely|Very likely",
    "1 - Strongly disagree|2 - Disagree|3 - Neutral|4 - Agree|5 - Strongly agree",
    "I hate it!-5|-4|-3|-2|-1|0|+1|+2|+3|+4|I love it!+5",
    "0 - Not at all likely|1|2|3|4|5|6|7|8|9|10 - Extremely likely",
    "Poor|Fair|Good|Very good|Excellent",
    "Low|Medium|High",
    "Under 18|18-24|25 to 34|35–64|65+",
    "<25|25-49 years|50 years or older",
    "Less than $40K|$40K - $80K|80-120k|$1M +",
    "$0 to $9,999|$10,000 to $24,999|$25,000 - $199,999|$200,000 and up",
    "up to 1.5 km|1.5-10 km|more than 10 km",
    "0|1|2-3|4 or more",
]


def reloaded(result, folder):
    result.save(folder / "model.json")
    return load_segmentation(folder / "model.json")


@pytest.mark.parametrize("scale", SCALES)
def test_the_usual_scales_are_put_in_order(scale):
    steps = scale.split("|")
    assert order_answers([*sorted(steps), "Don't know"]) == (steps, ["Don't know"])


@pytest.mark.parametrize(
    "labels",
    [
        "Yes|No|Maybe",
        "Agree|Disagree|Banana",
        "Agree|Satisfied|Likely",
        "A1|B2|C3",
        "Agree|Disagree",
        "1-5|2-6|3-7",
    ],
)
def test_other_labels_are_not(labels):
    assert order_answers(labels.split("|")) is None


def test_answers_in_words_give_the_segments_of_their_numbers(tmp_path):
    rng = np.random.default_rng(0)
    steps = np.array(SCALES[0].split("|"), object)
    scores = (rng.choice([1, 3], (300, 1)) + rng.normal(size=(300, 6))).round().clip(0, 4).astype(int)
    is_unsure = rng.random(scores.shape) < 0.05
    words = pd.DataFrame(np.where(is_unsure, "Don't know", steps[scores])).add_prefix("q")
    numbers = pd.DataFrame(np.where(is_unsure, np.nan, scores)).add_prefix("q")
    result = segment(words, n_clusters=2)
    as_numbers = segment(numbers, n_clusters=2, types=dict.fromkeys(numbers, "interval"))
    assert adjusted_rand_score(as_numbers.labels, result.labels) > 0.98
    assert set(result.columns["type"]) == {"ordinal"}
    assert '"Don\'t know" counts as missing' in result.notes[0]

    loaded = reloaded(result, tmp_path)
    assert loaded.prepare(words).isna().to_numpy().tolist() == is_unsure.tolist()
    shouted = words.apply(lambda answers: answers.str.upper())
    assert loaded.predict(shouted).equals(result.labels) and loaded.check(shouted) == []


@pytest.mark.parametrize("separator", [", ", ";", " | "])
def test_each_ticked_option_becomes_a_column(separator, tmp_path):
    rng = np.random.default_rng(0)
    groups = rng.choice(2, 200)
    offered = [list("ABCDE"), list("UVXYZ")]
    ticks = [
        separator.join(sorted(rng.choice(offered[g], rng.integers(2, 5), replace=False))) for g in groups
    ]
    result = segment(pd.DataFrame({"uses": ticks}), n_clusters=2)
    assert adjusted_rand_score(groups, result.labels) == 1
    assert "each of its 10 options is a yes/no column" in result.notes[0]

    loaded = reloaded(result, tmp_path)
    new = pd.DataFrame({"uses": [f"c{separator}A", f"Z{separator}Q{separator}U"]})
    assert loaded.prepare(new)["uses: A"].tolist() == ["yes", "no"]
    with pytest.warns(UserWarning, match="options unseen at fit.*'Q'"):
        assert loaded.predict(new).tolist() == [result.labels[groups == g].iloc[0] for g in (0, 1)]


def test_among_tick_boxes_no_tick_is_an_answer():
    table = pd.DataFrame({box: ["x"] * 30 + [None] * 20 for box in ("radio", "podcasts")})
    result = segment(table)
    assert result.labels.tolist() == [0] * 30 + [1] * 20
    assert result.check(table) == []


def test_a_comma_inside_a_label_is_no_list():
    places = ["Austin, TX", "Dallas, TX", "Reno, NV", "Yes, often", "No, never"] * 20
    assert segment(pd.DataFrame({"place": places}), n_clusters=2).columns.index.tolist() == ["place"]


def test_long_labels_that_repeat_are_a_category():
    labels = [f"I mostly shop at store {letter}" for letter in "ABCDEFGHIJK"] * 20
    assert segment(pd.DataFrame({"shop": labels}), n_clusters=2).columns.loc["shop", "role"] == "clustered"


@pytest.mark.parametrize("code", [-200, 99, -1])
def test_a_possible_code_for_missing_is_pointed_out_and_then_left_out(code, tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"T": np.r_[rng.normal(20, 3, 170).round(1), [code] * 30], "kind": list("ab") * 100})
    assert f"missing={{'T': [{code}]}}" in " ".join(segment(table, n_clusters=2).notes)
    blanked = segment(table.replace(code, np.nan), n_clusters=2)
    for missing in ([code], {"T": [code]}):
        loaded = reloaded(segment(table, n_clusters=2, missing=missing), tmp_path)
        assert loaded.labels.equals(blanked.labels)
        assert loaded.prepare(table)["T"].isna().sum() == 30
