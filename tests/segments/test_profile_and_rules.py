import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from clusterlib import profile, rules

SIZES = ["S", "M", "L", "XL", "XXL", "XXXL"]


def test_profile_by_hand():
    table = pd.DataFrame(
        {
            "spend": [1, 100, 10, 1000, None],
            "rooms": [3, 3, 3, 4, 4],
            "size": ["S", "L", "XL", "XL", "S"],
            "joined": pd.to_datetime(["2020-01-01", "2020-01-03", None, None, None]),
            "id": range(5),
        }
    )
    types = {"spend": "ratio", "rooms": "nominal", "size": SIZES, "id": "ignore"}
    found = profile(table, list("uuvvv"), types=types)
    assert found.index.tolist() == [(cluster, name) for cluster in "uv" for name in table.columns[:4]]
    spend, rooms, size, joined = (row for _, row in found.loc["v"].iterrows())
    assert [spend.centre, spend.spread, spend.overall_centre] == pytest.approx([100, 495, 1000**0.5])
    assert [spend["size"], spend.missing, spend.difference] == pytest.approx([3, 1 / 3, 0.5 / 1.25**0.5])
    assert (repr(rooms.centre), repr(rooms.overall_centre)) == ("4", "3")
    assert [rooms.share, rooms.overall_share, rooms.spread] == pytest.approx([2 / 3, 0.4, 1 / 3])
    assert (size.centre, size.overall_centre) == ("XL", "L")
    assert pd.isna(joined.centre) and joined.missing == 1
    joined = found.loc[("u", "joined")]
    assert (joined.centre, joined.spread) == (pd.Timestamp("2020-01-02"), pd.Timedelta(days=1))


def test_profile_of_numbers_is_a_groupby():
    table, labels = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3))), np.arange(30) % 3 - 1
    found = profile(table.assign(constant=0.1), labels)
    assert_allclose(found.centre.unstack()[[0, 1, 2]], table.groupby(labels).mean())
    assert_allclose(found.spread.unstack()[[0, 1, 2]], table.groupby(labels).std(ddof=0))
    assert (found.difference.xs("constant", level="column") == 0).all()


def meets(table, rule):
    """Apply a rule's text as a person would, knowing nothing of how it was made."""
    met = pd.Series(True, table.index)
    for part in [] if rule == "every row" else rule.split(" and "):
        if either := re.fullmatch(r"\((.*) or (\w+ is missing)\)", part):
            met &= meets(table, either[1]) | meets(table, either[2])
        elif part.startswith("("):
            met &= meets(table, part[1:-1])
        elif gap := re.fullmatch(r"(\w+) is (not )?missing", part):
            met &= table[gap[1]].isna() != bool(gap[2])
        elif span := re.fullmatch(r'(\w+) is from "(\w+)" to "(\w+)"', part):
            met &= table[span[1]].between(span[2], span[3])
        elif among := re.fullmatch(r"(\w+) is (not |neither )?(.*)", part):
            levels = [level.strip('"') for level in re.split(", | or | nor ", among[3])]
            met &= table[among[1]].astype(str).isin(levels) != bool(among[2])
        elif both := re.fullmatch(r"(.*) <= (\w+) < (.*)", part):
            met &= meets(table, f"{both[2]} >= {both[1]} and {both[2]} < {both[3]}")
        else:
            name, sign, text = part.split(" ", 2)
            bound = text if table[name].dtype.kind in "mM" else float(text.replace(",", ""))
            met &= table[name] < bound if sign == "<" else table[name] >= bound
    return met


def check_literally(table, labels, found):
    times_met = 0
    for rule in found.itertuples():
        met = meets(table, rule.rule).to_numpy()
        hits = np.sum(labels[met] == rule.cluster)
        assert rule.rows == met.sum(), rule.rule
        assert (rule.precision, rule.coverage) == (hits / met.sum(), hits / np.sum(labels == rule.cluster))
        times_met += met
    assert (times_met == 1).all()


@given(st.integers(0, 10**6), st.sampled_from([6, 40, 900]), st.sampled_from([0, 0.25]))
def test_rules_are_literally_true(seed, n, gaps):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "spend": rng.lognormal(9, 2, n),
            "stamp": 1.7e9 + rng.integers(0, 50, n),
            "rate": (rng.integers(-9, 9, n) / 10).astype(np.float32),
            "tiny": rng.normal(size=n) * 1e-9,
            "town": rng.choice(list("abcdefghij"), n),
            "member": pd.array(rng.random(n) < 0.5, "boolean"),
            "size": pd.Categorical(rng.choice(SIZES, n), SIZES, ordered=True),
            "joined": pd.Timestamp("2020", tz="Asia/Tokyo") + pd.to_timedelta(rng.integers(0, 10**7, n), "s"),
            "wait": pd.to_timedelta(rng.integers(-100, 10**4, n), "min"),
        }
    )
    table = table.mask(rng.random(table.shape) < gaps)
    ranks = [pd.factorize(table[name], sort=True)[0] for name in rng.choice(table.columns, 2)]
    labels = sum(np.where(rank < 0, rng.integers(4), 3 * rank // (abs(rank.max()) + 1)) for rank in ranks)
    check_literally(table, labels, rules(table, labels, types={"spend": "ratio"}))


def test_planted_rules_come_back_in_round_numbers():
    rng, n = np.random.default_rng(0), 30_000
    table = pd.DataFrame({"id": [f"c{i}" for i in range(n)], "spend": rng.lognormal(9, 1, n)})
    table = table.assign(town=rng.choice(list("abcdefghij"), n), noise=rng.random(n))
    table.loc[::100, "spend"] = None
    labels = np.select([table.town.isin(["b", "g"]), table.spend.isna(), table.spend < 12_000], [0, 1, 2], 3)
    found = rules(table, labels)
    assert found.rule.tolist() == [
        '(town is "b" or "g")',
        'town is neither "b" nor "g" and spend is missing',
        'town is neither "b" nor "g" and spend < 12,000',
        'town is neither "b" nor "g" and spend >= 12,000',
    ]
    check_literally(table, labels, found)


@pytest.mark.parametrize("backend", ["numpy_nullable", "pyarrow"])
def test_rules_give_dates_in_local_time(backend):
    days = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=4, tz="Asia/Tokyo")})
    found = rules(days.convert_dtypes(dtype_backend=backend), [0, 0, 1, 1])
    assert found.rule.tolist() == ["day < 2020-01-03", "day >= 2020-01-03"]


def test_rules_with_nothing_to_tell_or_little_depth():
    assert rules([["a", 1]] * 3, [0, 0, 1]).to_numpy().tolist() == [[0, "every row", 3, 2 / 3, 1]]
    table = pd.DataFrame({"x": range(8)})
    assert len(rules(table, table.x // 2, max_depth=1)) == 2
    assert rules(table, table.x // 2).rule.tolist() == ["x < 2", "2 <= x < 4", "4 <= x < 6", "x >= 6"]


def test_refusals():
    for describe in (profile, rules):
        with pytest.raises(ValueError, match="1 values for 2 rows"):
            describe([[1], [2]], [0])
    with pytest.raises(ValueError, match="limit of 200"):
        rules(np.zeros((201, 1)), range(201))


def test_a_rule_reads_one_way_and_names_no_level_that_its_branch_rules_out():
    rows = [["none", "no internet"], ["DSL", "no"], ["DSL", "yes"], ["fibre", "no"], ["fibre", "yes"]] * 20
    table = pd.DataFrame(rows, columns=["internet", "tv"])
    labels = np.array([0, 1, 1, 2, 3] * 20)
    found = rules(table, labels)
    check_literally(table, labels, found)
    for rule in found.rule:
        named = set(re.findall('"(.*?)"', rule))
        assert named <= set(table[meets(table, rule)].to_numpy().flat), rule
        assert " or " not in re.sub(r"\(.*?\)", "", rule)


@given(st.lists(st.integers(1, 4), min_size=6, max_size=6))
def test_a_row_of_weight_three_is_profiled_as_three_rows(counts):
    table = pd.DataFrame({"x": [1, 5, None, 2, 9, 4], "c": list("abbaab"), "size": list("SMLLSM")})
    labels = np.array([0, 0, 0, 1, 1, 1])
    copies = np.repeat(np.arange(6), counts)
    weighted = profile(table, labels, types={"size": SIZES}, sample_weight=counts)
    repeated = profile(table.iloc[copies], labels[copies], types={"size": SIZES})
    pd.testing.assert_frame_equal(weighted, repeated, check_dtype=False)


def test_a_rule_names_the_shorter_list_of_levels():
    table = pd.DataFrame({"backup": ["No", "Yes", "No internet service"] * 9})
    found = rules(table, table["backup"].str.contains("service"))
    assert found.rule.tolist() == ['backup is not "No internet service"', 'backup is "No internet service"']
