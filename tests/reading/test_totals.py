import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clusterlib import read_table
from clusterlib._reading import read_cells

pytestmark = pytest.mark.filterwarnings("error")

RNG = np.random.default_rng(0)
SALES = pd.DataFrame(
    {
        "region": np.repeat(["North", "South", "East", "West"], [6, 9, 1, 8]),
        "customer": [f"Ann {letter}ee" for letter in "ABCDEFGHIJKLMNOPQRSTUVWX"],
        "spend": RNG.integers(10_000, 90_000, 24) / 100,
        "orders": RNG.integers(1, 9, 24),
    }
)
TEXT = SALES.to_csv(index=False)


def summary(rows, label, how="sum", customer=""):
    return f"{label},{customer},{rows['spend'].agg(how):.2f},{rows['orders'].agg(how):.1f}\n"


def by_region(*summaries):
    text = "region,customer,spend,orders\n"
    for region, rows in SALES.groupby("region", sort=False):
        text += rows.to_csv(index=False, header=False)
        text += "".join(summary(rows, label.format(region), how) for label, how in summaries)
    return text


def upside_down(text):
    header, *rows = text.splitlines(keepends=True)
    return "".join([header, *rows[::-1]])


@pytest.mark.parametrize(
    ("text", "foot"),
    [
        *((TEXT + summary(SALES, label), "") for label in ["Total", "", "Yhteensä"]),
        (TEXT + summary(SALES, "World", customer="All"), "Source: CRM,,,"),
        (TEXT + summary(SALES, "Average", "mean"), ""),
        (by_region(("{} Total", "sum")) + summary(SALES, "Grand Total"), ""),
        (by_region(("{}", "sum")), summary(SALES, "Grand Total")),
    ],
)
def test_totals_may_stand_above_their_rows(read, text, foot):
    with pytest.warns(UserWarning, match="left out.*footer_rows=0"):
        table = read(upside_down(text) + foot)
    pd.testing.assert_frame_equal(table, SALES[::-1].reset_index(drop=True))


def test_a_total_at_the_top_and_subtotals_below_their_rows(read):
    text = by_region(("{} Total", "sum")).replace("\n", "\n" + summary(SALES, "Total"), 1)
    with pytest.warns(UserWarning, match="5 rows"):
        pd.testing.assert_frame_equal(read(text), SALES)


@pytest.mark.parametrize("turn", [str, upside_down])
def test_a_firm_that_is_named_total_may_add_up_by_chance(read, turn):
    rows = ["Ann,1", "Bo,2", "Cy,2", "Total Fitness,5", *(f"Di {n},{n % 7}" for n in range(20))]
    assert len(read(turn("".join(f"{row}\n" for row in ["customer,visits", *rows])))) == 24


@pytest.mark.parametrize("turn", [str, upside_down])
@pytest.mark.parametrize("first", ["Total Gym,Good,Rome,3", "Acme,Average,,3"])
def test_a_record_at_either_end_may_equal_the_mean(read, turn, first):
    rows = "Bolt,Average,Oslo,1\nCato,Good,,5\nDux,Poor,Rome,2\nEno,Good,Oslo,4\n"
    assert len(read(turn(f"firm,rating,town,visits\n{first}\n{rows}"))) == 5


@pytest.mark.parametrize(
    "text",
    [
        *(
            TEXT + summary(SALES, label)
            for label in ["Total", "Grand Total:", "Gesamt", "合計", "", "Yhteensä"]
        ),
        TEXT + summary(SALES, "Kaikki", customer="Kaikki"),
        TEXT + summary(SALES, "Average", "mean"),
        TEXT + summary(SALES, "Total") + summary(SALES, "Mean", "mean") + summary(SALES, "Max", "max"),
        TEXT + f"Total,,{SALES['spend'].sum():.0f},3.14\n",
        TEXT + summary(SALES, "Total") + "Sales department,,,\n",
        *(by_region((label, "sum")) for label in ["{} Total", "Subtotal", "{}", "", "{} yhteensä"]),
        by_region(("{} Total", "sum")) + summary(SALES, "Grand Total"),
        by_region(("{}", "sum")) + summary(SALES, ""),
        by_region(("{} Average", "mean")),
        by_region(("Sum", "sum"), ("Average", "mean"))
        + summary(SALES, "Sum")
        + summary(SALES, "Average", "mean"),
    ],
)
@pytest.mark.parametrize("marks", [",.", ";,"])
def test_rows_that_add_up_are_left_out(read, text, marks):
    with pytest.warns(UserWarning, match="left out.*footer_rows=0"):
        table = read(text.translate(str.maketrans(",.", marks)))
    pd.testing.assert_frame_equal(table, SALES)


def test_the_subtotals_of_a_long_table(read):
    header, groups = by_region(("{} Total", "sum")).split("\n", 1)
    with pytest.warns(UserWarning, match="320 rows"):
        assert len(read(f"{header}\n{groups * 80}")) == 24 * 80


def test_a_subtotal_may_hold_a_ratio(read):
    group = "North,Ann,10,1%\nNorth,Bo,20,2%\nNorth,Cy,70,3%\nNorth,,100,2.6%\n"
    with pytest.warns(UserWarning, match="3 rows"):
        assert len(read("region,customer,spend,margin\n" + group * 3)) == 9


def test_a_name_below_an_empty_line_is_refused(read):
    with pytest.raises(ValueError, match="may be a row"):
        read(TEXT + "\nCentral,,,\n")


def test_subtotals_of_subtotals(read):
    text = by_region(("{} Total", "sum")).replace("East,", summary(SALES[:15], "Old Total") + "East,")
    with pytest.warns(UserWarning, match="7 rows"):
        assert len(read(text + summary(SALES[15:], "New Total") + summary(SALES, "Total"))) == 24


def test_subtotals_in_a_workbook_and_the_option_that_keeps_them(saved, tmp_path):
    pd.read_csv(saved(by_region(("{} Total", "sum")))).to_excel(tmp_path / "a.xlsx", index=False)
    with pytest.warns(UserWarning, match="4 rows"):
        assert len(read_table(tmp_path / "a.xlsx")) == 24
    assert len(read_table(tmp_path / "a.xlsx", footer_rows=0)) == 28


@pytest.mark.parametrize(
    "rows",
    [
        "Average,Bo Li,300,4\nAverage,Cy Do,200,2\n",
        "Total,Bo Li,300,4\n",
        "West,Total Fitness Ltd,300,4\n",
        "Source Digital Ltd,,,\n",
        "Mohamed At Tayeb,,,\n",
        "Count,Bo Li,300,4\n",
        *[
            "Bo Li,,,\n",
            "Bo,,,\n",
            "Mary Ann van der Berg,,,\n",
            "Society of the Friends of Music,,,\n",
            "Bo Li\n",
        ],
    ],
)
def test_a_label_or_a_lone_name_proves_nothing(read, rows, recwarn):
    assert len(read(TEXT + rows)) == 24 + rows.count("\n")


def test_a_record_that_is_named_like_a_total_counts_towards_the_real_one(read):
    sales = SALES.replace("Ann Cee", "Total Fitness")
    with pytest.warns(UserWarning, match="1 rows"):
        pd.testing.assert_frame_equal(read(sales.to_csv(index=False) + summary(sales, "Total")), sales)


@pytest.mark.parametrize(
    "row", ["Total,,99999,999", "Total,,,", "Median,,500,4", "Total,Bo Li,99999,4", "these may be wrong"]
)
def test_a_last_row_that_may_be_either_is_refused_with_both_ways_out(read, row, recwarn):
    with pytest.raises(ValueError, match="line 26 .*footer_rows=1.*footer_rows=0"):
        read(TEXT + row)
    assert [len(read(TEXT + row, footer_rows=count)) for count in (1, 0)] == [24, 25]


def test_copies_of_a_row_with_a_gap_are_no_subtotals(read):
    assert len(read("town,a,b,c\n" + "Rome,1,2,3\nRome,4,5,6\n,4,5,6\n" * 4)) == 12
    assert len(read("town,a,b,c\n" + "Rome,4,5,6\n,4,5,6\nOslo,4,5,\n,4,5,6\n" * 2)) == 8


@given(st.integers(0, 10**6))
def test_small_counts_are_not_taken_for_totals(tmp_path_factory, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "rating": rng.choice(["Good", "Average", "Poor"], 60),
            "town": rng.choice(["Rome", "Oslo", "Bern", ""], 60),
            "visits": rng.integers(0, 5, 60),
        }
    )
    path = tmp_path_factory.mktemp("counts") / "a.csv"
    table.to_csv(path, index=False)
    assert len(read_cells(path).table) == 60
