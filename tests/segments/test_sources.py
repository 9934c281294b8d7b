"""Segments are about the rows, and not about how the table was written down."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score as ari

from clusterlib import load_segmentation, segment

pytestmark = pytest.mark.usefixtures("few_resamples")

N = 480
KS = (2, 5)


def groups_of_people(seed):
    rng = np.random.default_rng(seed)
    groups = rng.choice(3, N, p=[0.4, 0.35, 0.25])
    table = pd.DataFrame(rng.normal(size=(N, 3)) + 4 * np.eye(3)[groups], columns=["food", "wine", "toys"])
    return table, groups, rng


def unrelated(seed):
    rng = np.random.default_rng(seed)
    table = {"colour": rng.choice(["red", "tan", "blue"], N), "shop": rng.choice(list("ABCDE"), N)}
    return pd.DataFrame(table | {"height": rng.normal(170, 9, N).round(1), "pets": rng.poisson(2, N)}), rng


def notes_of(result):
    return " ".join(result.notes)


@pytest.mark.parametrize(
    "options", [{}, {"dtype": int, "drop_first": True}, {"dtype": float, "prefix": "", "prefix_sep": ""}]
)
def test_dummies_do_not_hide_groups(options):
    table, groups, rng = groups_of_people(11)
    table = table.assign(bank=rng.choice(list("uvwxyz"), N), card=rng.choice(list("abc"), N))
    result = segment(pd.get_dummies(table, **options), n_clusters=KS)
    assert ari(groups, result.labels) > 0.95 and result.structure == "strong"
    assert "count as one category" in notes_of(result)


@pytest.mark.parametrize("drop_first", [False, True])
def test_dummies_give_the_segments_and_probabilities_of_their_categories(drop_first, tmp_path):
    rng = np.random.default_rng(5)
    groups = rng.choice(3, N, p=[0.5, 0.3, 0.2])
    answers = np.where(rng.random((N, 5)) < 0.8, groups[:, None], rng.integers(4, size=(N, 5)))
    table = pd.DataFrame(np.array(list("abcd"))[answers]).add_prefix("q")
    dummies = pd.get_dummies(table, drop_first=drop_first)
    segment(dummies, n_clusters=3).save(tmp_path / "model.json")
    found = load_segmentation(tmp_path / "model.json").predict_proba(dummies)
    expected = segment(table, n_clusters=3).predict_proba(table)
    assert found.to_numpy() == pytest.approx(expected.to_numpy(), abs=0.01)


def mistyped(values, rng):
    return values.mask(rng.random(N) < 0.004, "x")


RESTATEMENTS = {
    "a code": lambda t, rng: t.assign(
        shop_no=t["shop"].map(dict(zip("ABCDE", [7, 3, 9, 1, 4], strict=True)))
    ),
    "a mistyped copy": lambda t, rng: t.assign(again=mistyped(t["shop"].str.lower(), rng)),
    "a coarser label": lambda t, rng: t.assign(is_urban=t["shop"].isin(["A", "D"])),
    "a label and its dummies": lambda t, rng: t.join(pd.get_dummies(t["shop"])),
    "dummies with 1 for yes and 2 for no": lambda t, rng: t.drop(columns="shop").join(
        2 - pd.get_dummies(t["shop"])
    ),
    "standardised dummies": lambda t, rng: t.drop(columns="shop").join(pd.get_dummies(t["shop"]) * 2.5 - 0.5),
    "bands": lambda t, rng: t.assign(
        size=pd.cut(t["height"], [0, 165, 175, 300], labels=list("slm")).astype(str)
    ),
    "other units": lambda t, rng: t.assign(inches=t["height"] / 2.54),
    "blanks together": lambda t, rng: t.mask(np.outer(t.index < 30, [1, 1, 1, 0]).astype(bool)),
    "unknowns together": lambda t, rng: t.assign(
        colour=t["colour"].mask(t.index < 20, "not given"), shop=t["shop"].mask(t.index < 20, "Z")
    ),
    "a level for a zero": lambda t, rng: t.assign(
        height=t["height"].mask(t.index < 120, 0), shop=t["shop"].mask(t.index < 120, "never")
    ),
    "weeks, months and quarters": lambda t, rng: t.assign(
        week=(day := rng.integers(364, size=N)) // 7, month=day * 12 // 364, quarter=day // 91
    ),
    "a flag for a blank": lambda t, rng: t.assign(height=t["height"].mask(t.index < 40), flag=t.index < 40),
}


@pytest.mark.parametrize("restated", RESTATEMENTS.values(), ids=RESTATEMENTS)
def test_restating_gives_noise_no_structure(restated):
    assert segment(restated(*unrelated(3)), n_clusters=(2, 3)).structure == "none"


@pytest.mark.parametrize("weights", ["equal", {"again": 1}])
def test_a_copy_that_is_given_a_weight_is_still_no_evidence(weights):
    table, _ = unrelated(4)
    result = segment(table.assign(again=table["shop"] + "!"), n_clusters=KS, feature_weights=weights)
    assert result.columns.loc["again", "weight"] == 1 and result.structure == "none"


@pytest.mark.parametrize("unit", ["D", "s"])
def test_the_parts_of_a_date_follow_from_it(unit):
    table, groups, rng = groups_of_people(12)
    when = pd.Series(pd.Timestamp("2019-05-01") + pd.to_timedelta(rng.uniform(0, 2000, N), "D")).dt.floor(
        unit
    )
    parts = {"year": when.dt.year, "month": when.dt.month_name(), "week": when.dt.isocalendar().week}
    parts |= {"nth": when.dt.day_of_year, "day": when.dt.day_name(), "weekend": when.dt.day_of_week > 4}
    result = segment(table.assign(when=when, **parts), n_clusters=KS)
    assert ari(groups, result.labels) > 0.95
    assert all(f"{name!r} can be told from 'when'" in notes_of(result) for name in parts)


FORMULAS = {
    "a total": lambda t: t["rent"] + t["fuel"] + t["trips"],
    "a difference": lambda t: t["rent"] - 3 * t["fuel"],
    "a ratio": lambda t: (t["fuel"] / t["trips"]).round(2),
    "a product": lambda t: (t["fuel"] * t["rent"] ** 2).round(),
    "a rounded total": lambda t: (t["rent"] + t["fuel"] + t["trips"]).round(-1),
    "any tick": lambda t: t[["car", "bike", "boat"]].any(axis=1),
    "no tick": lambda t: ~t[["car", "bike", "boat"]].any(axis=1),
    "a count of ticks": lambda t: t[["car", "bike", "boat"]].sum(axis=1),
}


@pytest.mark.parametrize("formula", FORMULAS.values(), ids=FORMULAS)
def test_a_column_that_is_computed_from_several_gives_noise_no_structure(formula):
    rng = np.random.default_rng(21)
    table = pd.DataFrame(rng.random((N, 3)) < 0.4, columns=["car", "bike", "boat"])
    table = table.assign(
        rent=rng.gamma(9, 20, N), fuel=rng.gamma(4, 15, N), trips=1 + rng.poisson(30, N) ** 2 // 9
    )
    table.loc[:40, "fuel"] = np.nan
    result = segment(table.assign(computed=formula(table)), n_clusters=2)
    assert result.structure == "none" and "'computed' can be told from" in notes_of(result)


def test_one_extreme_row_makes_no_column_a_sum():
    table, _, _ = groups_of_people(22)
    table.iloc[0] = 1e7
    assert "can be told from" not in notes_of(segment(table, n_clusters=3))


def test_groups_that_only_a_ratio_shows_are_found():
    rng = np.random.default_rng(23)
    groups = rng.integers(2, size=N)
    litres = rng.lognormal(3, 1, N)
    price = rng.normal(1.4 + 0.5 * groups, 0.05)
    table = pd.DataFrame({"litres": litres, "price": price, "paid": litres * price})
    assert ari(groups, segment(table, n_clusters=(2, 3)).labels) > 0.95


def test_a_number_that_tells_customers_apart_does_not_determine_their_other_columns():
    table, _, rng = groups_of_people(13)
    customers = table.head(40).assign(sex=rng.choice(["f", "m"], 40), kids=rng.integers(4, size=40))
    orders = pd.concat([customers] * 25).assign(amount=rng.normal(50, 5, 1000))
    assert "can be told from" not in notes_of(segment(orders, n_clusters=3))


def test_columns_that_real_groups_line_up_are_borne_out_by_the_others():
    table, groups, _ = groups_of_people(14)
    result = segment(table.assign(club=np.array(list("xyz"))[groups], tier=10 * groups), n_clusters=KS)
    assert ari(groups, result.labels) == 1 and result.structure == "strong"


def test_who_was_asked_what_makes_no_segment():
    rng = np.random.default_rng(15)
    groups = rng.integers(2, size=N)
    table = pd.DataFrame(np.where(rng.random((N, 18)) < 0.15 + 0.7 * groups[:, None], "yes", "no"))
    block = np.arange(18) // 6
    asked = table.mask(block == rng.integers(3, size=(N, 1)))
    assert ari(groups, segment(asked, n_clusters=KS).labels) > 0.95


def test_a_segment_of_mostly_blank_rows_is_called_that():
    table, groups, rng = groups_of_people(16)
    for j in range(5):
        table[f"q{j}"] = (groups + rng.normal(0, 0.3, N)) * np.where(groups == 2, np.nan, 1)
    assert "left most columns blank" in notes_of(segment(table, n_clusters=3))


@pytest.mark.parametrize("kind", ["numbers", "answers"])
@pytest.mark.parametrize("n_humps", [2, 3])
def test_one_column_with_humps_does_not_displace_groups_that_many_agree_on(kind, n_humps):
    rng = np.random.default_rng(n_humps)
    groups = rng.integers(2, size=N)
    scores = 1.6 * groups[:, None] + rng.normal(size=(N, 7))
    table = pd.DataFrame(scores if kind == "numbers" else scores > 0.8).add_prefix("x")
    table["batch"] = 25 * rng.integers(n_humps, size=N) + rng.normal(size=N)
    assert ari(groups, segment(table, n_clusters=KS).labels) > 0.7


@pytest.mark.parametrize(("n_questions", "noise"), [(2, 0.15), (3, 0.1), (4, 0.25), (10, 0.15)])
@pytest.mark.parametrize("words", ["nul|bof|bien|top", "3|4|5|6|7", "Never|Sometimes|Always"])
def test_a_continuum_is_not_strong_in_any_words(words, n_questions, noise):
    rng = np.random.default_rng([n_questions, len(words)])
    answers = np.array(words.split("|"))
    scores = rng.normal(size=(300, 1)) + noise * rng.normal(size=(300, n_questions))
    table = pd.DataFrame(answers[np.digitize(scores, np.linspace(-1, 1, len(answers) - 1))])
    assert segment(table, n_clusters=KS).structure == "weak"


@pytest.mark.parametrize(("n_continua", "n_questions"), [(2, 3), (2, 7), (3, 4)])
def test_near_identical_questions_on_several_continua_are_not_strong(n_continua, n_questions):
    rng = np.random.default_rng(n_questions)
    traits = rng.normal(size=(N, n_continua)).repeat(n_questions, axis=1)
    result = segment(traits + rng.normal(0, 0.15, traits.shape) > 0, n_clusters=2**n_continua)
    assert result.structure == "weak" and "a continuum could look the same" in result.reason


def test_four_classes_that_two_sets_of_questions_tell_apart_are_strong():
    rng = np.random.default_rng(24)
    usual = rng.random((N, 2)).repeat(6, axis=1) < 0.5
    assert segment(usual ^ (rng.random(usual.shape) < 0.06), n_clusters=4).structure == "strong"


@pytest.mark.parametrize("k", [2, 3])
def test_classes_of_ratings_are_strong(k):
    rng = np.random.default_rng(k)
    groups = rng.integers(k, size=N)
    usual = np.array([[2] * 6, [4] * 6, [1, 5] * 3])
    result = segment((usual[groups] + rng.normal(0, 0.7, (N, 6))).round().clip(1, 5), n_clusters=KS)
    assert (result.n_clusters, result.structure) == (k, "strong")


def test_a_region_follows_from_a_town_whose_rarer_values_are_pooled():
    table, rng = unrelated(6)
    towns = rng.choice(45, N, p=np.linspace(2, 1, 45) / 67.5)
    result = segment(table.assign(town=[f"t{town}" for town in towns], region=towns % 2), n_clusters=KS)
    assert result.structure == "none" and "'town' can be told from 'region'" in notes_of(result)
