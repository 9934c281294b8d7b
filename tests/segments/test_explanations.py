"""Names, traits and notes say what the figures show."""

import re

import numpy as np
import pandas as pd
import pytest

from clusterlib import segment
from clusterlib.segments._explain import explain
from clusterlib.segments._traits import short_labels

N = 600


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def all_notes(result):
    return " ".join(result.notes)


def test_two_segments_without_internet_are_told_apart_by_what_differs(rng):
    group = rng.choice(3, N)
    table = pd.DataFrame({"internet": np.where(group == 0, "Fibre", "No")})
    for service in ("tv", "films", "backup"):
        table[service] = np.where(group == 0, rng.choice(["Yes", "No"], N), "No internet service")
    table["tenure"] = rng.normal(np.array([30, 51, 7])[group], 2)
    table["charges"] = table["tenure"] * 20 + rng.normal(0, 60, N)
    result = segment(table, n_clusters=3)
    assert result.names.is_unique and not result.names.str.contains(r"\(\d+\)").any()
    for own in result.labels[group > 0].unique():
        columns = set(result.traits.loc[result.traits["segment"] == own, "column"])
        assert len(columns & {"internet", "tv", "films", "backup"}) <= 1
        assert columns & {"tenure", "charges"}


def test_words_fit_the_figures(rng):
    size = rng.normal(size=N)
    table = pd.DataFrame({name: np.exp(4 + size + 0.4 * rng.normal(size=N)) for name in ("wine", "meat")})
    table["genre"] = np.where((size > 1) & (rng.random(N) < 0.3), "Hip hop", rng.choice(list("abcdefg"), N))
    result = segment(table, n_clusters=6)
    for trait in result.traits[result.traits["level"].isna()].itertuples():
        rank = (table[trait.column] < trait.value).mean()
        word = trait.text.split(f" {trait.column}")[0]
        expected = "low" if rank < 0.44 else "high" if rank > 0.56 else "mid"
        assert word.removeprefix("fairly ") == expected
    assert not result.names.str.contains("often|genre: (?:mostly )?Hip hop").any()


def test_address_columns_count_once_and_a_pooled_level_names_nothing(rng):
    customer = rng.integers(50, size=N)
    size = rng.choice(2, N)
    table = pd.DataFrame({part: [f"{part} {c}" for c in customer] for part in ("firm", "street", "town")})
    table = table.assign(spend=rng.normal(10 * size), deal=np.where(size, "large", "small"))
    result = segment(table)
    assert (result.columns.loc[["firm", "street", "town"], "weight"] > 0).sum() <= 1
    assert "(other)" not in " ".join([*result.names, *result.traits["text"]])


def test_a_log_is_put_down_to_heavy_tails_only_where_they_are(rng):
    tiers = np.array([20, 55, 90])[rng.choice(3, N, p=[0.3, 0.3, 0.4])] * rng.lognormal(0, 0.1, N)
    table = pd.DataFrame({"charges": tiers, "spend": rng.lognormal(3, 1, N)})
    result = segment(table, n_clusters=2)
    assert abs(table["charges"].skew()) < 0.3
    assert result.columns["transform"].tolist() == ["log", "log"]
    assert re.findall(r"'(\w+)' is heavy-tailed", all_notes(result)) == ["spend"]


def test_monthly_indices_that_only_pair_off_are_no_near_duplicates(rng):
    month = rng.integers(24, size=N)
    table = pd.DataFrame({"prices": rng.normal(size=24)[month], "mood": rng.normal(size=24)[month]})
    notes = all_notes(segment(table.assign(age=rng.normal(40, 9, N)), n_clusters=2))
    assert "near-duplicate" not in notes and "can be told from" in notes


def test_passing_the_shown_weights_back_changes_nothing(export, segmented):
    shown = segmented.columns.query("role == 'clustered'")["weight"]
    result = segment(export[0], n_clusters=5, describe="churned")
    weights = result.columns.loc[shown.index, "weight"]
    for given in (weights.to_dict(), {"spend": weights["spend"]}):
        again = segment(export[0], n_clusters=5, describe="churned", feature_weights=given)
        assert again.labels.equals(result.labels)


def test_a_short_table_that_loses_a_column_is_offered_equal_weights(rng):
    frequency = rng.lognormal(1, 0.7, N)
    table = pd.DataFrame({"recency": rng.uniform(0, 365, N), "frequency": frequency})
    table["money"] = frequency * rng.lognormal(3, 0.4, N)
    result = segment(table, n_clusters=4)
    assert result.columns.loc["recency", "weight"] == 0
    assert "feature_weights='equal'" in all_notes(result)
    equal = segment(table, n_clusters=4, feature_weights="equal")
    assert equal.columns["weight"].tolist() == [1, 1, 1]
    assert equal.importance["recency"] > 0.15


def test_a_column_named_weight_is_offered_as_the_rows_weights(rng):
    table = pd.DataFrame({"answer": rng.choice(list("abc"), N), "weight": rng.uniform(0.3, 3, N)})
    assert "sample_weight='weight'" in all_notes(segment(table, n_clusters=2))


def test_each_segments_share_of_a_described_amount():
    table = pd.DataFrame({"plan": list("aaab") * 5, "spend": [10, 10, 20, 60] * 5})
    assert segment(table, describe="spend").described["share"].tolist() == [0.4, 0.6]


def test_a_declared_ratio_is_reported_as_one(rng):
    table = pd.DataFrame({"spend": rng.lognormal(3, 1, 50)})
    assert segment(table, types={"spend": "ratio"}, n_clusters=2).columns.loc["spend", "type"] == "ratio"


def test_a_long_question_is_shortened_only_as_far_as_it_stays_clear():
    seen = "Which of these films have you seen? Please select all that apply.: "
    ranked = "Please rank the films. Give 1 to your favourite, and 6 to the worst.: "
    table = pd.DataFrame(
        {f"{seen}Alien": list("aabb"), f"{seen}Heat": list("aabb"), f"{ranked}Heat": list("aabb")}
    )
    assert short_labels(segment(table).model.clustered) == [
        "Alien",
        "Which of these films have you seen? ... Heat",
        "Please rank the films. ... Heat",
    ]


@pytest.mark.parametrize("scale", [1, 1000, 0.001])
def test_a_trait_shows_two_different_figures(rng, scale):
    group = rng.choice(2, N)
    table = pd.DataFrame({"density": scale * rng.normal(1.02 + 0.001 * group, 0.0002), "kind": group})
    traits = segment(table, n_clusters=2, types={"kind": "nominal"}, feature_weights={"kind": 0}).traits
    pairs = traits["text"].str.extract(r"median ([\d.,]+) \(all rows: ([\d.,]+)")
    assert len(pairs) == 2 and (pairs[0] != pairs[1]).all() and pairs.notna().all(axis=None)


@pytest.mark.parametrize("seed", range(3))
def test_a_name_and_a_trait_use_one_word_for_a_column(seed):
    """Whole numbers with many ties, so that a segment's median is often its neighbour's or the table's."""
    rng = np.random.default_rng(seed)
    level = rng.gamma(2, 1, N)
    table = pd.DataFrame({name: rng.poisson(2 * level) for name in ("years", "orders", "calls")})
    result = segment(table, n_clusters=10)
    compared = 0
    for trait in result.traits.itertuples():
        for part in result.names[trait.segment].split(", "):
            if part.endswith(f" {trait.column}"):
                assert trait.text.startswith(f"{part}: ")
                compared += 1
    assert compared >= 5


def test_a_column_that_is_mostly_one_value_is_told_by_shares(rng):
    group = np.arange(N) % 2
    days = np.where((group == 1) & (np.arange(N) % 5 < 2), rng.integers(20, 300, N), -1)
    result = segment(
        pd.DataFrame({"spend": rng.normal(10 * group), "days": days}),
        n_clusters=2,
        feature_weights={"days": 0.01},
    )
    assert set(result.traits.query("column == 'days'")["text"]) == {
        "days is -1 for 100% (all rows: 80%)",
        "days is above -1 for 40% (all rows: 20%)",
    }


def test_a_segment_in_the_middle_is_told_by_its_range():
    ages = [*range(20, 25), *range(43, 48), *range(70, 75)] * 20
    assert "age is 44 to 46 for 60% (all rows: 20%" in " ".join(
        segment(pd.DataFrame({"age": ages}), n_clusters=3).traits["text"]
    )


def test_a_rank_is_named_by_its_value(rng):
    first = np.arange(N) % 3 == 0
    question = "Please rank the films, with 1 for your favourite and 6 for the worst: A New Hope"
    table = pd.DataFrame({question: np.where(first, 1, rng.choice([4, 5, 6], N))})
    result = segment(table, n_clusters=2)
    assert result.names[1] == "A New Hope: 1"
    assert (
        result.traits["text"].iloc[-1]
        == f"{question} is typically 1 (all rows: {table[question].median():g})"
    )


def test_a_segment_that_the_sample_misses_has_traits(rng):
    table = pd.DataFrame({"spend": rng.normal(100, 10, 60_000)})
    result = segment(table.head(1000).assign(spend=lambda rows: rows["spend"] + 900 * (rows.index < 300)))
    table.loc[:5, "spend"] += 900
    rows = result.label(table, whole=True)
    traits = explain(rows, result.model.cost_model).traits
    assert traits.loc[traits["segment"] == rows.labels[0], "value"].item() == pytest.approx(1000, abs=20)
