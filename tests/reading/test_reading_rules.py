import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from clusterlib import load_segmentation
from clusterlib._reading import parse, parse_frame, read_cells

from .samples import again, typed

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("text", "option", "value"),
    [
        ('a,x\nq,"1,234"', {"decimal": "."}, 1234),
        ("a;x\nq;1.234", {"decimal": ","}, 1234),
        ("a,x\nq,1.234 €", {"decimal": ","}, 1234),
        ("a,x\nq,1.234\nr,987\ns,450", {"decimal": ","}, 1234),
        ("a;x\nq;1,234", {"decimal": ","}, 1.234),
        ("a,x\nq,01/02/2024", {"dayfirst": True}, pd.Timestamp(2024, 2, 1)),
        ("a,x\nq,01/02/2024", {"dayfirst": False}, pd.Timestamp(2024, 1, 2)),
    ],
)
def test_an_ambiguous_value_is_refused_until_the_option_is_given(read, text, option, value):
    with pytest.raises(ValueError, match=f"column 'x' holds .*{next(iter(option))}="):
        read(text)
    assert read(text, **option)["x"][0] == value


def test_a_columns_other_values_settle_an_ambiguous_one(read):
    row = read("a;b\n1.234;01/02/2024\n2,5;01/13/2024").iloc[0]
    assert row.tolist() == [1234, pd.Timestamp(2024, 1, 2)]
    with pytest.raises(ValueError, match="written in two ways"):
        typed("13/01/2024", "01/13/2024", "01/02/2024")
    with pytest.raises(ValueError, match="'13/01/2024', which does not fit.*dayfirst=True"):
        read("x\n13/01/2024\n01/02/2024", dayfirst=False)


FIRST = {"spend": ["1,234.50"], "cost": ["2.5"], "day": ["31/01/2024"], "zip": ["01234"]}


def test_rules_read_one_row_as_the_first_table_was_read():
    table, notes = again(FIRST, {"spend": ["1,234"], "day": ["01/02/2024"], "zip": [1234]})
    assert (table.iloc[0].tolist(), notes) == ([1234, pd.Timestamp(2024, 2, 1), "01234"], [])


def test_rules_yield_to_a_table_that_is_plainly_written_another_way():
    second = {"spend": ["1,234"] * 2, "cost": ["2,5"] * 2, "day": ["01/02/2024", "01/31/2024"]}
    assert again(FIRST, second)[0].iloc[0].tolist() == [1.234, 2.5, pd.Timestamp(2024, 1, 2)]


def test_a_labelled_file_that_shows_its_own_date_order_is_read_in_it(saved):
    rules = {"day": {"kind": "date", "dayfirst": True}}
    cells = read_cells(saved("day,segment\n01/31/2024,0\n01/02/2024,1\n"), like=rules)
    assert cells.parse_by(rules).frame["day"][1] == pd.Timestamp(2024, 1, 2)


def test_a_column_keeps_its_own_convention_in_a_mixed_table():
    table, _ = again({"a": ["1.5"], "b": ["1,5"]}, {"a": ["2.5"], "b": ["1,234"]})
    assert table["b"][0] == 1.234


def test_an_option_that_overruled_the_custom_is_remembered(read):
    rules = parse_frame(read("a,x\nq,01.02.2024", dayfirst=False), types={}).rules
    assert parse(pd.DataFrame({"x": ["03.04.2024"]}), rules=rules).frame["x"][0] == pd.Timestamp(2024, 3, 4)


def test_a_change_of_unit_is_never_silent():
    with pytest.raises(ValueError, match=r"\$ and €"):
        again({"x": ["$1"]}, {"x": ["€1"]})
    table, (note,) = again({"x": ["12%"]}, {"x": ["15"]})
    assert table["x"][0] == 0.15 and "no % sign" in note
    assert "no % signs" in again({"x": [12]}, {"x": ["15%"]})[1][0]


def test_a_typed_table_passes_through_on_its_own_index():
    frame = pd.DataFrame(
        {0: [1.5, np.nan], "b": [True, False], "c": pd.Categorical(["1", "2"]), "d": [[1], [2]]}, index=[7, 7]
    ).assign(e=pd.to_timedelta([1, 2], "D"), f=["u", "v"], g=pd.array([1, None], "Int64"))
    pd.testing.assert_frame_equal(parse(frame).frame, frame)


@pytest.mark.parametrize("entry", [{"decimal": "x"}, {"unit": 3}, {"file": {"encoding": 5}}])
def test_a_damaged_rule_is_refused(tmp_path, entry):
    model = json.loads((Path(__file__).parents[1] / "release/format-1/export_model.json").read_text("utf-8"))
    model["clustered"][0]["reading"] |= entry
    (tmp_path / "model.json").write_text(json.dumps(model), "utf-8")
    with pytest.raises(ValueError, match="damaged"):
        load_segmentation(tmp_path / "model.json")


@pytest.mark.parametrize(
    ("change", "unit"),
    [
        (lambda table: table.iloc[::-3], "%"),
        (lambda table: table.fillna(0.255), "%"),
        (lambda table: table.assign(rate=table["rate"] * 100), None),
        (lambda table: table.assign(rate=table["rate"] ** 2), None),
    ],
)
def test_a_unit_is_forgotten_once_its_column_has_changed(read, change, unit):
    table = read("k,rate\na,\n" + "".join(f"b,{percent}%\n" for percent in range(60)))
    assert parse_frame(change(table), types={}).rules["rate"].get("unit") == unit
