import gzip

import pandas as pd
import pytest

from clusterlib import load_dataset
from clusterlib._packaged import packaged

SHAPES = {  # rows, numeric features, categorical features, classes
    "soybean": (46, 0, 35, 4),
    "voting": (435, 0, 16, 2),
    "credit": (666, 6, 9, 2),
    "mushroom": (8124, 0, 22, 2),
    "adult": (48842, 6, 8, 2),
    "bank": (4521, 7, 9, 2),
}


def shape(data):
    numeric, categorical = (data.features.select_dtypes(kind).shape[1] for kind in ("number", "category"))
    return len(data.features), numeric, categorical, data.labels.nunique()


def bundled_lines(name):
    return gzip.decompress((packaged("data") / f"{name}.csv.gz").read_bytes()).decode().splitlines()


@pytest.mark.parametrize("name", SHAPES)
def test_bundled_tables(name):
    data = load_dataset(name)
    assert shape(data) == SHAPES[name]
    assert data.features.notna().all(axis=None)
    assert data.labels.index.equals(data.features.index)
    assert data.stand_in == ("stand-in" in data.note) == (name in ("soybean", "bank"))


@pytest.mark.parametrize("name", ["voting", "credit", "adult"])
def test_original_files_give_the_bundled_table(name, uci_folder):
    original, bundled = load_dataset(name, uci_folder), load_dataset(name)
    assert original.features.equals(bundled.features)
    assert original.labels.equals(bundled.labels)


def test_original_mushroom_differs_only_in_spelling(uci_folder):
    original, bundled = load_dataset("mushroom", str(uci_folder)), load_dataset("mushroom")
    assert original.features.apply(lambda c: c.factorize()[0]).equals(
        bundled.features.apply(lambda c: c.factorize()[0])
    )
    assert (original.features["stalk-root"] == "?").sum() == 2480
    assert original.labels.value_counts().to_dict() == {"e": 4208, "p": 3916}


@pytest.mark.parametrize(("name", "expected"), [("soybean", (47, 0, 35, 4)), ("bank", (45211, 7, 9, 2))])
def test_originals_are_not_stand_ins(name, expected, uci_folder):
    data = load_dataset(name, uci_folder)
    assert shape(data) == expected
    assert "stand-in" not in data.note


@pytest.mark.parametrize(
    "saved",
    [
        lambda lines: "\n".join(lines[1:]),
        lambda lines: "\ufeff" + "\r\n".join(lines[1:]) + "\r\n\r\n",
        lambda lines: "\n".join(lines),
        lambda lines: "\n".join(lines[1:]).replace(",", " , ") + "\n" + "," * 15,
        lambda lines: ";\n".join(lines[1:]).replace(",", ";") + ";",
        lambda lines: "\n".join("\t".join(line.split(",")[::-1]) for line in [lines[0].lower(), *lines[1:]]),
    ],
    ids=["plain", "windows", "header", "spaces and an empty row", "semicolons", "other order"],
)
def test_a_file_that_is_not_gzipped(saved, tmp_path):
    (tmp_path / "crx.data").write_bytes(saved(bundled_lines("credit")).encode())
    pd.testing.assert_frame_equal(load_dataset("credit", tmp_path).features, load_dataset("credit").features)


def test_adults_two_files_are_joined_and_a_short_table_is_marked(tmp_path):
    rows = [line.replace(",", ", ") for line in bundled_lines("adult")[1:21]]
    (tmp_path / "adult.data").write_text("\n".join(rows[:10]) + "\n\n")
    (tmp_path / "adult.test").write_text("|1x3 Cross validator\n" + ".\n".join(rows[10:]) + ".\n")
    with pytest.warns(UserWarning, match="20 rows, where UCI's has 48,842"):
        data = load_dataset("adult", tmp_path)
    assert data.stand_in and "stand-in" in data.note
    assert data.labels.tolist() == [row.split(", ")[-1] for row in rows]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "", "cannot read .*crx.data"),
        (lambda text: text.replace(",", " "), "has 1 columns, but UCI's crx.data has 16"),
        (lambda text: text.replace(",31285,", ",31.285,"), "row 7 has '31.285' in column 'A15'.*whole"),
        (lambda text: text[:-9], "row 690 has '' in column 'A1[2-4]'"),
        (lambda text: text.replace("58.67", "old", 1), "row 2 has 'old' in column 'A2'"),
        (lambda text: text.replace("58.67", "inf", 1), "row 2 has 'inf' in column 'A2'"),
        (lambda text: text.replace("+", "yes", 1), "should have 2 classes.*'yes'"),
        (lambda text: text + ",extra", "cannot read .*line 690"),
    ],
)
def test_a_damaged_file_is_refused(damage, message, tmp_path):
    (tmp_path / "crx.data").write_text(damage("\n".join(bundled_lines("credit")[1:])))
    with pytest.raises(ValueError, match=message):
        load_dataset("credit", tmp_path)


def test_a_cut_off_archive_is_refused(tmp_path):
    (tmp_path / "crx.data.gz").write_bytes((packaged("data") / "credit.csv.gz").read_bytes()[:2000])
    with pytest.raises(ValueError, match="cannot read .*crx.data.gz"):
        load_dataset("credit", tmp_path)


def test_unknown_names_and_missing_files(tmp_path):
    with pytest.raises(ValueError, match="unknown data set 'iris'; choose from soybean"):
        load_dataset("iris")
    with pytest.raises(FileNotFoundError, match="'bundeld' is no folder"):
        load_dataset("voting", "bundeld")
    with pytest.raises(FileNotFoundError, match="house-votes-84.data.gz"):
        load_dataset("voting", tmp_path)


MORE = {  # as above, and the missing cells
    "autompg": (398, 6, 1, 3, 6),
    "bridges": (105, 3, 7, 6, 60),
    "colic": (368, 7, 13, 2, 1925),
    "heart": (303, 6, 7, 2, 6),
    "penguins": (344, 5, 2, 3, 19),
    "promoters": (106, 0, 57, 2, 0),
    "splice": (2000, 0, 60, 3, 0),
    "wisconsin": (683, 0, 9, 2, 0),
    "zoo": (101, 1, 15, 7, 0),
}


@pytest.mark.parametrize("name", MORE)
def test_the_nine_more_keep_their_missing_values(name):
    data = load_dataset(name)
    assert (*shape(data), data.features.isna().sum().sum()) == MORE[name]
    assert not data.stand_in
    with pytest.raises(ValueError, match="only bundled"):
        load_dataset(name, "uci")
