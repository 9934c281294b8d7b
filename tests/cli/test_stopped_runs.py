"""A failed, stopped or simultaneous run leaves whole outputs of one run, and no copy of the rows."""

import os
import signal
import stat
import sys
from pathlib import Path

import pandas as pd
import pytest

from clusterlib import load_segmentation
from clusterlib.cli import main
from clusterlib.segments import report

pytestmark = pytest.mark.usefixtures("in_scratch")
not_on_windows = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals or modes")


def segment(k):
    pd.DataFrame({"plan": list("aaabbc") * 5}).to_csv("in.csv", index=False)
    return main(["segment", "in.csv", "--out", "out", "--clusters", str(k)])


def before_the_report(monkeypatch, action):
    render = report.render

    def interrupted(*arguments, **options):
        monkeypatch.setattr(report, "render", render)
        action()
        return render(*arguments, **options)

    monkeypatch.setattr(report, "render", interrupted)


def segments_in_each_output():
    assert sorted(os.listdir("out")) == ["model.json", "report.html", "segments.csv"]
    return {
        load_segmentation("out/model.json").n_clusters,
        pd.read_csv("out/segments.csv")["segment"].nunique(),
        Path("out/report.html").read_text("utf-8").count('<section class="card'),
    }


def test_a_second_run_during_the_first(monkeypatch):
    statuses = []
    before_the_report(monkeypatch, lambda: statuses.append(segment(3)))
    assert [segment(2), *statuses] == [0, 0]
    assert segments_in_each_output() == {2}


@pytest.fixture
def in_the_foreground():
    """A shell's background job, as the tests may be, inherits a SIGINT that is ignored."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


@not_on_windows
@pytest.mark.usefixtures("in_the_foreground")
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_stopped_run_leaves_the_earlier_result(monkeypatch, number):
    assert segment(3) == 0
    before_the_report(monkeypatch, lambda: signal.raise_signal(number))
    assert segment(2) == 128 + number
    assert segments_in_each_output() == {3}


@not_on_windows
def test_a_private_file_and_a_link_stay_so():
    assert segment(3) == 0
    os.chmod("out/segments.csv", 0o600)
    os.rename("out/model.json", "kept.json")
    os.symlink("../kept.json", "out/model.json")
    assert segment(2) == 0
    assert stat.S_IMODE(os.stat("out/segments.csv").st_mode) == 0o600
    assert os.path.islink("out/model.json") and load_segmentation("kept.json").n_clusters == 2


def test_a_lock_that_a_killed_run_left_stops_nothing(monkeypatch):
    monkeypatch.setattr("clusterlib._output._LOCK_WAIT", 0.1)
    os.mkdir("out")
    Path("out/.clusterlib-lock").touch()
    assert segment(2) == 0
    assert segments_in_each_output() == {2}


def test_a_file_that_is_named_like_an_option_keeps_its_name(capsys):
    Path("min_share.csv").touch()
    assert main(["segment", "min_share.csv", "--out", "out"]) == 2
    assert "error: min_share.csv is empty" in capsys.readouterr().err
