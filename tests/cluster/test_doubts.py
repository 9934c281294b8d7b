"""The estimators warn where a table is plainly not what its owner takes it for, and only there."""

import numpy as np
import pandas as pd
import pytest

import clusterlib as cl
from clusterlib import metrics

pytestmark = pytest.mark.filterwarnings("error")
AMOUNTS = [f"{base + step}.5" for base in (0, 1000) for step in range(100)]
MODELS = [cl.KMeans(2), cl.KPrototypes(2), cl.LatentClass(2, n_init=1), cl.KMedoids(2), cl.DBSCAN()]


@pytest.mark.parametrize("model", MODELS, ids=repr)
@pytest.mark.parametrize(
    ("values", "doubt"),
    [
        ([*AMOUNTS, " "], "numbers stored as text"),
        ([f"${amount}" for amount in AMOUNTS], "numbers stored as text"),
        ([f"2024-01-{day % 28 + 1:02}" for day in range(200)], "dates stored as text"),
        ([f"C-{number}" for number in range(200)], "like an identifier"),
    ],
)
def test_a_misread_column_is_named_until_its_type_is_declared(model, values, doubt):
    table = pd.DataFrame({"doubtful": values, "x": np.arange(len(values)) // 100})
    with pytest.warns(UserWarning, match=f"column 'doubtful' .*{doubt}") as caught:
        model.fit(table)
    assert [warning.filename for warning in caught] == [__file__]
    cl.Gower(types={"doubtful": "nominal"}).fit(table)


@pytest.mark.parametrize("name", ["soybean", "voting", "credit", "bank"])
def test_ordinary_tables_draw_no_warning(name):
    table = cl.load_dataset(name).features
    assert len(cl.KPrototypes(2, n_init=1, refine=False).fit(table).predict(table.head(3))) == 3


@pytest.mark.parametrize("model", [cl.KModes(2), cl.LatentClass(2), cl.KMedoids(2)], ids=repr)
def test_levels_spelt_another_way_are_named(model):
    model.set_params(types={"code": "nominal"}).fit(pd.DataFrame({"code": [1, 1, 2, 2, 2]}))
    with pytest.warns(UserWarning, match="no value of column 'code' was seen at fit"):
        model.predict(pd.DataFrame({"code": ["1", "1", "2", "2", "2"]}))
    assert len(model.predict(pd.DataFrame({"code": [1, 3]}))) == 2


def test_distances_taken_as_a_table_are_named():
    distances = cl.gower_distances([["a", 0], ["a", 1], ["b", 9], ["b", 10]])
    with pytest.warns(UserWarning, match='metric="precomputed"'):
        cl.KMedoids(2).fit(distances)
    with pytest.warns(UserWarning, match='metric="precomputed"'):
        metrics.silhouette(distances, [0, 0, 1, 1])


def test_a_masked_value_is_missing():
    masked = np.ma.masked_equal([[1], [2], [-9999], [3]], -9999)
    assert cl.KMeans(1).fit(masked).cluster_centers_.tolist() == [[2]]


def test_columns_of_two_levels_are_described():
    table = pd.DataFrame({("a", "x"): [1, 2], ("a", "y"): ["u", None]})
    assert cl.describe_columns(table).loc[[("a", "y")]].to_numpy().tolist() == [["nominal", 1, 1]]
