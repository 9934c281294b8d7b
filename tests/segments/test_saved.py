"""The saved model. The samples beside this file are never regenerated: every later release must open them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from clusterlib import load_segmentation, segment

SAMPLE = Path(__file__).with_name("model_format_1.json")
ROWS = SAMPLE.with_suffix(".csv")


def assert_whole(loaded, fitted):
    for name in ("n_clusters", "structure", "reason", "notes", "runner_up", "reading"):
        assert getattr(loaded, name) == getattr(fitted, name)
    for name in ("traits", "described", "candidates", "columns", "rules", "borders", "splits"):
        pd.testing.assert_frame_equal(getattr(loaded, name), getattr(fitted, name), check_exact=True)
    profile = fitted.profile
    if profile["spread"].dtype == "timedelta64[ns]":  # as pandas 2 infers it; the saved form has microseconds
        profile = profile.astype({"spread": "timedelta64[us]"})
    pd.testing.assert_frame_equal(loaded.profile, profile, check_exact=True)
    for name in ("names", "sizes", "importance", "stability"):
        pd.testing.assert_series_equal(getattr(loaded, name), getattr(fitted, name), check_exact=True)
    assert loaded.labels.tolist() == fitted.labels.tolist()


def test_a_loaded_model_is_whole_and_predicts_the_same(export, segmented, tmp_path):
    segmented.save(tmp_path / "model.json")
    loaded = load_segmentation(tmp_path / "model.json")
    assert_whole(loaded, segmented)
    rng = np.random.default_rng(0)
    # Shuffled columns put many rows near the borders.
    mixed_up = export[0].apply(lambda column: column.array[rng.permutation(len(column))])
    assert loaded.predict(mixed_up).equals(segmented.predict(mixed_up))
    assert loaded.predict(export[0]).equals(segmented.labels)
    loaded.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == (tmp_path / "model.json").read_bytes()


def test_every_type_and_odd_names_survive(tmp_path):
    step = np.arange(40)
    table = pd.DataFrame(
        {
            0: pd.to_timedelta(step % 7, unit="D"),
            "größe": pd.Categorical(np.array(["s", "l"])[step // 20], ["s", "m", "l"], ordered=True),
            ("a", 1): pd.array(np.where(step % 9, step > 20, None), "boolean"),
            "when": pd.Timestamp("2020-03-01", tz="Europe/Paris") + pd.to_timedelta(step, unit="D"),
            "left": pd.Timestamp("2021") + pd.to_timedelta(step, unit="D"),
        }
    )
    fitted = segment(table, n_clusters=2, describe="left")
    fitted.save(tmp_path / "model.json")
    loaded = load_segmentation(tmp_path / "model.json")
    assert_whole(loaded, fitted)
    assert loaded.predict(table).equals(fitted.labels)


def test_it_holds_no_ids_and_no_free_text(export, segmented, tmp_path):
    segmented.save(tmp_path / "model.json")
    text = (tmp_path / "model.json").read_text(encoding="utf-8")
    assert not any(private in text for private in ("example.org", "parcel", "key-"))
    numbers = set(text.replace(",", " ").replace('"', " ").split())
    assert numbers.isdisjoint(str(id) for id in export[0]["customer_id"] if id > 1000)


def test_format_1_still_opens():
    rows, model = pd.read_csv(ROWS, dtype=str), load_segmentation(SAMPLE)
    assert model.predict(rows, warn=False).tolist() == rows["segment"].astype(int).tolist()
    assert (model.n_clusters, model.structure, len(model.described)) == (3, "strong", 3)


def test_format_1_says_what_it_lacks_and_does_the_rest(tmp_path):
    rows = pd.read_csv(ROWS, dtype=str)
    model = load_segmentation(SAMPLE)
    with pytest.raises(ValueError, match="format 1, which lacks the fitted table's distributions"):
        model.drift(rows)
    model.merge(rows, [1, 2]).rename({0: "Most"}).save(tmp_path / "merged.json")
    merged = load_segmentation(tmp_path / "merged.json")
    assert merged.names[0] == "Most" and merged.stability.isna().sum() == 1
    assert any("Format 1 lacks the resamples" in note for note in merged.notes)
    model.report(rows, tmp_path / "report.html")
    assert "not measured" in (tmp_path / "report.html").read_text("utf-8")


def test_format_2_still_opens(tmp_path):
    """The sample has row weights, ticks, a scale, a code for missing, a merge and a name."""
    sample = SAMPLE.with_name("model_format_2.json")
    rows = pd.read_csv(sample.with_suffix(".csv"), dtype=str)
    model = load_segmentation(sample)
    assert model.predict(rows).tolist() == rows["segment"].astype(int).tolist() == model.labels.tolist()
    assert model.drift(rows)["psi"].max() < 1e-9
    assert model.names[0] == "Loyal"
    assert model.sizes.sum() == pytest.approx(rows["weight"].astype(float).sum())
    model.save(tmp_path / "again.json")
    assert_whole(load_segmentation(tmp_path / "again.json"), model)


def test_format_3_still_opens():
    """The sample has dummies, a far group, an unnamed level, bands, and reading rules that format 2 lacks."""
    sample = SAMPLE.with_name("model_format_3.json")
    rows = pd.read_csv(sample.with_suffix(".csv"), dtype=str)
    model = load_segmentation(sample)
    assert model.predict(rows).tolist() == rows["segment"].astype(int).tolist() == model.labels.tolist()
    assert model.drift(rows)["psi"].max() < 1e-9
    assert model.prepare(rows)["spend"].max() > 1e6


def test_a_model_whose_letters_were_taken_apart_matches_both_forms(tmp_path):
    """Some versions of pyarrow did that to the levels that format 1 saved."""
    document = json.loads(SAMPLE.read_text(encoding="utf-8"))
    levels = named(document, "plan")["levels"]
    rows = pd.read_csv(ROWS, dtype=str)
    is_first = rows["plan"].str.strip().str.lower() == levels[0].lower()
    levels[0] = "Ko\u0308ln"
    (tmp_path / "model.json").write_text(json.dumps(document))
    model = load_segmentation(tmp_path / "model.json")
    for spelling in ("K\u00f6ln", "Ko\u0308ln"):
        read = model.prepare(rows.assign(plan=rows["plan"].mask(is_first, spelling)))
        assert is_first.any() and (read["plan"] == levels[0]).equals(is_first)


def test_dates_at_the_end_of_time(tmp_path):
    table = pd.DataFrame({"until": ["9999-12-31"] * 20 + [f"2024-01-{day:02}" for day in range(1, 21)]})
    fitted = segment(table, n_clusters=2)
    fitted.save(tmp_path / "model.json")
    assert_whole(load_segmentation(tmp_path / "model.json"), fitted)


def test_format_1_means_what_the_docs_say():
    document, model = json.loads(SAMPLE.read_text(encoding="utf-8")), load_segmentation(SAMPLE)
    rows = pd.read_csv(ROWS, dtype=str)
    for (_, row), expected in zip(model.prepare(rows).iterrows(), rows["segment"], strict=True):
        costs = np.array([entry["cost"] for entry in document["segments"]])
        for column in document["clustered"]:
            value, term = row[column["name"]], column["term"]
            if term and column["type"] == "category":
                costs += term["costs"][-1 if pd.isna(value) else [*column["levels"], "(other)"].index(value)]
            elif term and not pd.isna(value):
                if column["type"] == "ordinal":
                    value = column["levels"].index(value)
                x = value.timestamp() if column["type"] == "date" else value
                if column["transform"]:
                    unit = column["unit"]
                    x = np.log(max(x, unit)) if column["transform"] == "log" else np.arcsinh(x / unit)
                z = (np.clip(x, *column["limits"]) - column["mean"]) / column["deviation"]
                costs += term["factor"] * (z - np.array(term["centres"])) ** 2
        assert costs.argmin() == int(expected)


def named(document, name):
    return next(column for column in document["clustered"] if column["name"] == name)


@pytest.mark.parametrize(
    "damage",
    [
        lambda d: d.pop("format"),
        lambda d: d.update(format="1"),
        lambda d: d.update(structure="great"),
        lambda d: d.update(notes=[1]),
        lambda d: d.update(labels=[0, 1, 7]),
        lambda d: d.pop("segments"),
        lambda d: d["segments"].pop(),
        lambda d: d["segments"][0].update(cost=None),
        lambda d: d["clustered"].pop(0),
        lambda d: d["tables"].pop("rules"),
        lambda d: d["tables"]["traits"]["text"]["values"].pop(),
        lambda d: named(d, "plan")["levels"].pop(),
        lambda d: named(d, "plan").update(type="colour"),
        lambda d: named(d, "spend").update(deviation=0),
        lambda d: named(d, "spend").update(transform="sqrt"),
        lambda d: named(d, "spend").update(reading=3),
        lambda d: named(d, "spend").pop("mean"),
        lambda d: named(d, "spend")["term"].update(centres=[0, 1, float("nan")]),
    ],
)
def test_damage_is_named(damage, tmp_path):
    document = json.loads(SAMPLE.read_text(encoding="utf-8"))
    damage(document)
    (tmp_path / "model.json").write_text(json.dumps(document))
    with pytest.raises(ValueError, match="model.json is damaged"):
        load_segmentation(tmp_path / "model.json")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not JSON"),
        (b'{"format": 1, "notes": ["cut sho', "not JSON"),
        (b"\x80\x04\x95", "not JSON"),
        (b"[1]", "no format number"),
        (b'{"format": 4}', "has format 4.*upgrade"),
    ],
)
def test_other_files_are_refused(content, message, tmp_path):
    (tmp_path / "model.json").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        load_segmentation(tmp_path / "model.json")


def test_a_level_that_format_1_saved_with_a_workbooks_line_break(tmp_path):
    path = tmp_path / "model.json"
    segment(pd.DataFrame({"plan": ["basic"] * 6 + ["gold plus"] * 4})).save(path)
    path.write_text(path.read_text("utf-8").replace("gold plus", "gold_x000D_ plus"), "utf-8")
    new = pd.DataFrame({"plan": ["gold_x000D_\nplus", "gold\nplus", "basic"]})
    assert load_segmentation(path).predict(new).tolist() == [1, 1, 0]
