"""The query gives `predict`'s labels, in two databases."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sqlglot

from clusterlib import load_segmentation, segment

duckdb = pytest.importorskip("duckdb")

NAME = 'the "plan"; --'
LEVELS = ["it's", 'a "b"', "x'); DROP TABLE t; --", "KÖLN \\ 100%", "Straße"]
ANSWERS = ["Never", "Rarely", "Sometimes", "Often", "Always"]


def customers(seed, n=300):
    rng = np.random.default_rng(seed)
    kind = rng.choice(3, n)

    def near(size):
        return (kind * (size - 1) / 2 + rng.normal(size=n)).round().clip(0, size - 1).astype(int)

    table = pd.DataFrame(
        {
            NAME: np.array(LEVELS)[near(5)],
            "o'clock": rng.lognormal(kind, 0.8),
            "balance": rng.lognormal(2 * kind, 1) * rng.choice([1, 0, -0.1], n, p=[0.8, 0.1, 0.1]),
            "visits": np.where(rng.random(n) < 0.1, -200, near(9)),
            "since": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(near(6) * 200 + rng.integers(99, size=n), "D"),
            "wait": pd.to_timedelta(near(7) * 60 + rng.integers(50, size=n), "s"),
            "member": pd.array(near(2) == 1, "boolean"),
            "owner": near(2),
            "shops": np.array([*ANSWERS, "Don't know"])[np.where(rng.random(n) < 0.1, 5, near(5))],
            "uses": [
                ", ".join(sorted({"abcd"[i], "abcd"[j]})) for i, j in zip(near(4), near(4), strict=True)
            ],
            "town": [f"town {12 * k + j}" for k, j in zip(kind, rng.integers(14, size=n), strict=True)],
        }
    )
    return table.mask(rng.random(table.shape) < 0.08)


def in_duckdb(table, query, name):
    with duckdb.connect() as database:
        database.from_df(table).create("plain")
        database.execute(f'ALTER TABLE plain RENAME TO "{name.replace(chr(34), chr(34) * 2)}"')
        return database.execute(query).df()


def in_sqlite(table, query, name):
    seconds = {column: table[column].dt.total_seconds() for column in table.select_dtypes("timedelta")}
    with closing(sqlite3.connect(":memory:")) as database:
        table.assign(**seconds).to_sql(name, database, index=False)
        return pd.read_sql(query, database)


DATABASES = {"duckdb": in_duckdb, "sqlite": in_sqlite}


@pytest.fixture(scope="module")
def result():
    return segment(customers(0), n_clusters=5, missing={"visits": [-200]}, feature_weights="equal")


@pytest.fixture(scope="module")
def new_rows():
    """Shuffled columns put many rows near the borders."""
    rng = np.random.default_rng(0)
    table = customers(1, 600).apply(lambda column: column.sample(frac=1, random_state=rng).array)
    table.loc[:19, NAME] = ["unseen", " IT'S ", "köln \\  100%", "", "STRASSE"] * 4
    table.loc[20:29, ["o'clock", "balance"]] = [[-5, 1e12], [1e9, -1e9]] * 5
    table.loc[30:39, ["uses", "shops", "town"]] = ["D,a , new", "Hourly", "Atlantis"]
    table.loc[40:44] = None
    return table


@pytest.mark.parametrize("dialect", DATABASES)
@pytest.mark.parametrize("merge", [False, True])
def test_the_query_gives_predicts_labels(result, new_rows, dialect, merge):
    result = result.merge(customers(0), [1, 4]) if merge else result
    name = 'my "table"'
    found = DATABASES[dialect](new_rows, result.to_sql(name, dialect=dialect), name)
    assert list(found) == [*new_rows, "segment"]
    assert found["segment"].tolist() == result.predict(new_rows, warn=False).tolist()


@pytest.mark.parametrize("dialect", DATABASES)
def test_a_model_of_format_1_has_a_query(dialect):
    samples = Path(__file__).parents[1] / "release" / "format-1"
    result = load_segmentation(samples / "durations_model.json")
    table = pd.read_parquet(samples / "customers_new.parquet")
    found = DATABASES[dialect](table, result.to_sql("t", dialect=dialect), "t")
    assert found["segment"].tolist() == result.predict(table, warn=False).tolist()


@pytest.mark.parametrize("dialect", DATABASES)
def test_a_table_that_has_a_segment_already_keeps_it(dialect):
    table = pd.DataFrame({"segment": list("aaabb"), "x": [1, 2, 1, 9, 8]})
    result = segment(table, n_clusters=2)
    found = DATABASES[dialect](table, result.to_sql("t", dialect=dialect), "t")
    assert found.iloc[:, 0].tolist() == list("aaabb")
    assert found.iloc[:, -1].tolist() == result.labels.tolist()


@pytest.mark.parametrize("dialect", ["postgres", "bigquery", "mysql"])
def test_other_dialects_give_one_statement(result, dialect):
    [statement] = sqlglot.parse(result.to_sql("sales.customers", dialect=dialect), dialect)
    assert [(table.db, table.name) for table in statement.find_all(sqlglot.exp.Table)] == [
        ("sales", "customers")
    ]


def test_an_unknown_dialect(result):
    with pytest.raises(ValueError, match="did you mean 'sqlite'"):
        result.to_sql("t", dialect="sqllite")
