"""The query gives `predict`'s labels, in four databases."""

import unicodedata
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sqlglot

from clusterlib import load_segmentation, segment

NAME = 'the "plan";\n`of` -- {x}'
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


def by_level(levels, **options):
    """A model with a segment for each level, so that a level which is taken for another shows."""
    column = pd.Series([level for j, level in enumerate(levels) for _ in range(40 - j)])
    result = segment(pd.DataFrame({"c": column}), n_clusters=len(levels), **options)
    assert result.predict(pd.DataFrame({"c": levels})).is_unique
    return result


def assert_equals_predict(database, result, table, types=None):
    database.store(table, types=types)
    assert database.labels(result) == result.predict(table, warn=False).tolist()


@pytest.mark.parametrize("merge", [False, True])
def test_the_query_gives_the_columns_and_predicts_labels(database, result, new_rows, merge):
    result = result.merge(customers(0), [1, 4]) if merge else result
    name = 'my "table"'
    database.store(new_rows.assign(id=new_rows.index), name)
    found = database.run(result.to_sql(name, dialect=database.dialect)).sort_values("id")
    assert list(found) == [*new_rows, "id", "segment"]
    assert found["segment"].tolist() == result.predict(new_rows, warn=False).tolist()


def test_a_model_of_format_1_has_a_query(database):
    samples = Path(__file__).parents[1] / "release" / "format-1"
    result = load_segmentation(samples / "durations_model.json")
    assert_equals_predict(database, result, pd.read_parquet(samples / "customers_new.parquet"))


@pytest.mark.parametrize(
    "levels",
    [
        ["plain", "pena", "peña", "pêna"],
        ["plain", "東京", "大阪", "か", "が", "カ", "🙂", "🙃"],
        ["plain", "it's", "a\\", "a\\\\", "\\'; --", '"', "100%", "a_c", "abc"],
        ["plain", "съешь же ещё этих мягких", "французских булок да выпей чаю", "οδός", "Großes Maß"],
        ["plain", "Null", "Nan", "none at all"],
    ],
    ids=["accents", "asian", "quotes", "alphabets", "like missing"],
)
def test_levels_are_told_apart_and_their_spellings_are_not(database, levels):
    spellings = [
        str,
        str.upper,
        str.lower,
        lambda text: f" {text}   ",
        lambda text: f"\u200b{text}\u00a0\t",
        lambda text: text.replace(" ", " \r\n" * 9),
        lambda text: unicodedata.normalize("NFD", text.upper()),
    ]
    cells = [spell(level) for level in levels for spell in spellings]
    table = pd.DataFrame({"c": [*cells, "unseen", "péna", "", "N/A", "NULL", "#REF!", None]})
    assert_equals_predict(database, by_level(levels), table)


def test_declared_levels_keep_their_capitals(database):
    levels = ["plain", "gold", "Gold", "É", "é"]
    table = pd.DataFrame({"c": [*levels, "GOLD", "Gold ", "e"]})
    assert_equals_predict(database, by_level(levels, types={"c": "nominal"}), table)


@pytest.mark.parametrize("stored", ["DECIMAL(16, 5)", "DOUBLE PRECISION", "FLOAT4", "VARCHAR(30)"])
@pytest.mark.parametrize("fitted", [float, lambda number: f"{number:g}", lambda n: Decimal(f"{n:.5f}")])
def test_a_level_that_is_a_number_matches_by_value(database, stored, fitted):
    numbers = [7, 0, 1, 10, 100, 2.5, -0.25, 0.00001]
    result = by_level([fitted(number) for number in numbers], types={"c": "nominal"})
    database.store(pd.DataFrame({"c": [*numbers, 3, None]}), types={"c": stored})
    assert database.labels(result) == [*range(len(numbers)), 0, 0]


def test_texts_that_are_one_number_stay_apart(database):
    levels = ["7", "1.1", "1.10", "01", "1"]
    table = pd.DataFrame({"c": [*levels, "1.100", "001"]})
    assert_equals_predict(database, by_level(levels, types={"c": "nominal"}), table)


def test_a_postcode_may_have_lost_its_zero(database):
    result = by_level(["98765", "01234", "02345"])
    assert_equals_predict(database, result, pd.DataFrame({"c": [2345, 1234, 98765, 55555]}))


@pytest.mark.parametrize("levels", [[False, True], [0, 1], ["false", "TRUE"]])
@pytest.mark.parametrize("stored", ["BOOLEAN", "SMALLINT", "DECIMAL(10, 2)"])
def test_two_levels_may_be_stored_as_a_boolean_or_a_number(database, levels, stored):
    cells = [True, False] if stored == "BOOLEAN" else [1, 0]
    database.store(pd.DataFrame({"c": cells}), types={"c": stored})
    assert database.labels(by_level(levels)) == [1, 0]


@pytest.mark.parametrize("database", ["duckdb"], indirect=True)
def test_yes_and_no_may_have_been_loaded_as_booleans(database):
    """As DuckDB's read_csv does."""
    database.store(pd.DataFrame({"c": [True, False]}))
    assert database.labels(by_level(["No", "Yes"])) == [1, 0]


@pytest.mark.parametrize(
    "levels",
    [
        pd.to_datetime(["2020-01-01 00:00", "1969-07-20 20:17", "2040-02-29 00:00"]),
        pd.to_timedelta(["5min", "36h", "-9h", "15h 1.5s"]),
    ],
    ids=["dates", "durations"],
)
@pytest.mark.parametrize("declared", ["nominal", "interval"])
def test_times_as_levels_and_as_numbers(database, levels, declared):
    result = by_level(list(levels), types={"c": declared})
    assert_equals_predict(database, result, pd.DataFrame({"c": [*levels, pd.NaT]}))


def test_a_date_needs_no_time_of_day(database):
    days = pd.to_datetime(["2020-01-01", "2020-01-02", "2020-01-03"])
    database.store(pd.DataFrame({"c": days.strftime("%Y-%m-%d")}), types={"c": "DATE"})
    assert database.labels(by_level(list(days), types={"c": "interval"})) == [0, 1, 2]


@pytest.mark.parametrize(
    "database", ["sqlite", pytest.param("mariadb", marks=pytest.mark.slow)], indirect=True
)
def test_an_empty_text_is_no_zero(database):
    """These two would cast it to 0 without an error."""
    result = by_level([50, 0], types={"c": "interval"})
    assert_equals_predict(database, result, pd.DataFrame({"c": ["0", "", "N/A", "49.5"]}))


@pytest.mark.parametrize(
    ("levels", "cells"),
    [
        ([0, 50], ["$50", "1,200", "50 kg", "12%", "1.200,50", "(50)"]),
        (pd.to_datetime(["2015-03-20", "2020-03-15"]), ["15/03/20", "March 15, 2020"]),
        (pd.to_timedelta(["1s", "2h"]), ["about 2 o'clock"]),
    ],
    ids=["amounts", "dates", "durations"],
)
def test_text_that_needs_parsing_stops_the_query(database, levels, cells):
    result = by_level(list(levels), types={"c": "interval"})
    for cell in cells:
        database.store(pd.DataFrame({"c": [cell]}))
        with pytest.raises(Exception, match=r"not a number|Could not convert|invalid input|[Ff]unction"):
            database.labels(result)


def test_a_declared_ordinal_is_ranked_between_its_saved_steps(database):
    amounts = np.random.default_rng(0).lognormal(5, 2, 300).round(2)
    result = segment(pd.DataFrame({"c": amounts}), n_clusters=7, types={"c": "ordinal"})
    assert result.columns.loc["c", "transform"] == "rank"
    assert_equals_predict(database, result, pd.DataFrame({"c": [*amounts, *amounts * 1.1, -9, 1e12, None]}))


@pytest.mark.parametrize("old", ["segment", "Segment"])
def test_an_old_segment_column_is_kept_under_another_name(database, old):
    table = pd.DataFrame({old: ["b", "a"] * 15 + ["a"] * 10, "x": [9, 1] * 15 + [2] * 10})
    result = segment(table, n_clusters=2)
    assert_equals_predict(database, result, table)
    found = database.run(result.to_sql("t", dialect=database.dialect))
    assert list(found) == ["segment_input", "x", "segment"]
    assert found["segment_input"].tolist() == table[old].tolist()


def test_a_segment_column_that_came_after_the_fit_never_passes_for_the_new_one(database):
    result = by_level(["a", "b"])
    database.store(pd.DataFrame({"c": ["b", "a"], "segment": 9}))
    if database.dialect == "duckdb":
        assert database.labels(result) == [1, 0]
    else:
        with pytest.raises(Exception, match=r"ambiguous|Duplicate"):
            database.labels(result)


@pytest.mark.parametrize("database", [pytest.param("postgres", marks=pytest.mark.slow)], indirect=True)
def test_names_that_the_database_folded(database):
    table = pd.DataFrame({"Age": [20, 70] * 20, "ÄraNr": ["old", "new"] * 20})
    result = segment(table, n_clusters=2)
    database.cursor.execute("CREATE TABLE Customers (Age float8, ÄraNr text)")
    database.insert(table, "Customers")
    assert database.labels(result, "public.Customers", names="lower") == result.labels.tolist()


def test_names_in_upper_case(database):
    result = by_level(["a", "b"])
    database.store(pd.DataFrame({"C": ["b", "a"]}))
    assert database.labels(result, names="upper") == [1, 0]
    query = result.to_sql("sales.people", dialect="snowflake", names="upper")
    assert '"C"' in query and '"SALES"."PEOPLE"' in query and '"c"' not in query


@pytest.mark.slow
def test_a_wide_table(database):
    rng = np.random.default_rng(0)
    numbers = rng.normal(np.arange(60)[:, None] % 2, 1, (60, 200))
    table = pd.DataFrame(numbers).add_prefix("x")
    table = table.assign(**{name: np.where(table[name] > 0.5, "up", "down") for name in table.columns[::2]})
    assert_equals_predict(database, segment(table, n_clusters=2, feature_weights="equal"), table)


@pytest.fixture(scope="module")
def plain_result():
    table = customers(0)[["o'clock", "balance", "member", "owner", "shops"]]
    return segment(table, n_clusters=3, feature_weights="equal")


@pytest.mark.parametrize("database", ["duckdb"], indirect=True)
@pytest.mark.parametrize(
    "dialect",
    [
        "bigquery",
        "tsql",
        *(pytest.param(name, marks=pytest.mark.slow) for name in ("snowflake", "oracle", "trino")),
    ],
)
def test_other_dialects_keep_the_meaning_of_numbers_and_plain_levels(
    database, plain_result, new_rows, dialect
):
    """Their servers are out of reach, so the query is translated back."""
    database.store(new_rows, types={"owner": "DECIMAL(10, 2)"})
    [query] = sqlglot.transpile(plain_result.to_sql("t", dialect=dialect), dialect, "duckdb")
    found = database.run(query)
    assert list(found) == [*new_rows, "segment"]
    assert found["segment"].tolist() == plain_result.predict(new_rows, warn=False).tolist()


@pytest.mark.parametrize(
    ("levels", "need"),
    [
        (["東京", "大阪"], "not plain ASCII"),
        (["a\\", "b"], "not plain ASCII"),
        (["gold", "Gold"], "only in their capitals"),
        (list(pd.to_datetime(["2020-01-01", "2021-01-01"])), "dates or durations"),
        (list(pd.to_timedelta(["1h", "9h"])), "dates or durations"),
    ],
)
def test_other_dialects_refuse_what_is_untested_there(levels, need):
    result = by_level(levels, types={"c": "nominal" if isinstance(levels[0], str) else "interval"})
    with pytest.raises(ValueError, match=f"column 'c' holds .*{need}.* use one of duckdb"):
        result.to_sql("t", dialect="tsql")


@pytest.mark.parametrize("dialect", ["dax", "prql", "solr", "tableau"])
def test_what_is_no_sql_database_is_refused(plain_result, dialect):
    with pytest.raises(ValueError, match=r"no SQL database|unknown dialect"):
        plain_result.to_sql("t", dialect=dialect)


def test_bad_options(result):
    with pytest.raises(ValueError, match="did you mean 'sqlite'"):
        result.to_sql("t", dialect="sqllite")
    with pytest.raises(ValueError, match="names must be 'lower', 'upper' or None"):
        result.to_sql("t", names="title")


@pytest.mark.parametrize("dialect", ["clickhouse", "hive", "redshift", "teradata"])
def test_a_plain_query_parses_in_its_own_dialect(dialect):
    [statement] = sqlglot.parse(by_level(["it's", "b"]).to_sql("sales.people", dialect=dialect), dialect)
    assert ("sales", "people") in [(table.db, table.name) for table in statement.find_all(sqlglot.exp.Table)]
