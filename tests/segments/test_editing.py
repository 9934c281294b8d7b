"""Row weights, and what can be done with a result: rename, merge and probabilities."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score

from clusterlib import load_segmentation, segment

SMALL = pd.DataFrame({"plan": list("aaaabb"), "spend": [1, 2, 3, 10, 50, 60], "w": [1, 1, 1, 5, 6, 6]})


@pytest.fixture(scope="module")
def five(export):
    return segment(export[0], n_clusters=5, describe="churned")


def reloaded(result, folder):
    result.save(folder / "model.json")
    return load_segmentation(folder / "model.json")


@pytest.mark.parametrize("by_name", [True, False])
def test_weights_count_in_sizes_profiles_and_intervals(by_name, tmp_path):
    table, weights = (SMALL, "w") if by_name else (SMALL.drop(columns="w"), SMALL["w"].to_numpy())
    result = reloaded(segment(table, describe="spend", sample_weight=weights), tmp_path)
    assert result.labels.tolist() == [1, 1, 1, 1, 0, 0]
    assert result.sizes.tolist() == [12, 8]
    assert result.traits["overall"].tolist() == pytest.approx([0.6, 0.4])
    light = result.described.iloc[1]
    assert (light["value"], light["overall"]) == pytest.approx((56 / 8, 716 / 20))
    n = 8**2 / 28  # Kish's effective number of rows
    error = np.sqrt((36 + 25 + 16 + 5 * 9) / 8 / (n - 1))
    assert light["high"] == pytest.approx(7 + stats.t.ppf(0.975, n - 1) * error)


def test_weights_count_in_the_fit():
    groups = np.repeat([0, 1, 2], 100)
    table = pd.DataFrame({"x": np.array([0, 10, 30])[groups] + np.random.default_rng(0).normal(size=300)})
    options = {"n_clusters": 2, "types": {"x": "interval"}}
    assert adjusted_rand_score(groups == 2, segment(table, **options).labels) == 1
    weighted = segment(table, sample_weight=np.where(groups == 2, 0.001, 1), **options)
    assert adjusted_rand_score(groups == 0, weighted.labels) == 1


def test_the_unit_of_the_weights_changes_nothing(export, five):
    heavy = segment(export[0], n_clusters=5, describe="churned", sample_weight=np.full(600, 1000.0))
    assert heavy.labels.equals(five.labels)
    pd.testing.assert_frame_equal(heavy.described, five.described)


@pytest.mark.parametrize(
    ("weights", "message"),
    [("W", "did you mean 'w'"), ([1, 2], "6"), ([1, 1, 1, 1, 1, -1], "negative"), ([0] * 6, "zero|0")],
)
def test_bad_weights(weights, message):
    with pytest.raises(ValueError, match=message):
        segment(SMALL, sample_weight=weights)


def test_a_missing_weight_names_its_column_and_row():
    with pytest.raises(ValueError, match="'w' weights the rows.*first in row 3"):
        segment(SMALL.assign(w=[1, 1, None, 1, 1, 1]), sample_weight="w")


def test_rename_makes_a_new_result_that_keeps_its_names(export, five, tmp_path):
    renamed = five.rename({0: "Loyal"})
    assert five.names[0] != "Loyal"
    for result in (reloaded(renamed, tmp_path), pickle.loads(pickle.dumps(renamed))):
        assert result.names.tolist() == ["Loyal", *five.names[1:]]
        assert result.predict(export[0]).equals(five.labels)


@pytest.mark.parametrize(
    ("names", "message"),
    [({7: "x"}, "no segment 7"), ({0: " "}, "not empty"), ({0: "x", 1: "x"}, "two segments"), (["x"], "map")],
)
def test_bad_names(five, names, message):
    with pytest.raises(ValueError, match=message):
        five.rename(names)


def test_a_merged_result_is_the_union_for_new_rows_too(export, five, tmp_path):
    table = export[0]
    merged = reloaded(five.rename({0: "Loyal"}).merge(table, [3, 4]), tmp_path)
    assert (five.n_clusters, merged.n_clusters) == (5, 4)
    assert merged.sizes.is_monotonic_decreasing and merged.names.is_unique
    assert merged.names[merged.labels[(five.labels == 0).to_numpy()].iloc[0]] == "Loyal"
    assert set(merged.traits["segment"]) == set(merged.described["segment"]) == {0, 1, 2, 3}

    rng = np.random.default_rng(0)
    new = table.apply(lambda column: column.array[rng.permutation(len(column))])
    before = five.predict(new, warn=False)
    after = merged.predict(new, warn=False)
    assert adjusted_rand_score(before.replace(4, 3), after) == 1
    union = five.predict_proba(new, warn=False)[[3, 4]].sum(axis=1)
    assert merged.predict_proba(new, warn=False)[after[before == 3].iloc[0]].to_numpy() == pytest.approx(
        union
    )
    assert merged.merge(table, [0, 1]).n_clusters == 3


@pytest.mark.parametrize(
    ("group", "message"),
    [([1], "two or more"), ([1, 1], "two or more"), ([1, 9], "no segment 9"), (range(5), "only one")],
)
def test_bad_merges(export, five, group, message):
    with pytest.raises(ValueError, match=message):
        five.merge(export[0], group)


def test_probabilities_add_up_and_agree_with_the_labels(export, five):
    probabilities = five.predict_proba(export[0])
    assert probabilities.index.equals(export[0].index) and list(probabilities) == [0, 1, 2, 3, 4]
    assert probabilities.sum(axis=1).to_numpy() == pytest.approx(1)
    assert probabilities.idxmax(axis=1).tolist() == five.labels.tolist()


def test_probabilities_are_those_of_two_normal_groups():
    x = np.repeat([0, 4], 2000) + np.random.default_rng(0).normal(size=4000)
    result = segment(pd.DataFrame({"x": x}), n_clusters=2)
    new = pd.DataFrame({"x": [4, 2, 2.25]})
    upper = result.predict_proba(new)[result.predict(new)[0]]
    assert upper.tolist() == pytest.approx([1, 0.5, 1 / (1 + np.exp(-1))], abs=0.04)
