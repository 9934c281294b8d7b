"""The lab: a student's own steps make a whole algorithm, and being stuck on one stops nothing."""

import inspect
import sys

import matplotlib.pyplot as plt
import numpy as np
import pytest

from clusterlib import course
from clusterlib.course._exercises import EXERCISES, lab_starts


@pytest.fixture
def lab(lessons):
    return [cell for cell in lessons["09_build_it_yourself.ipynb"] if cell.cell_type == "code"]


def work_through(lab, monkeypatch, stuck_on=None):
    """Run the lab with each solution typed into its step, but for one step that fails."""
    monkeypatch.setattr(course, "show", lambda alt: plt.close("all"))
    variables = {}
    with plt.rc_context():
        for cell, following in zip(lab, [*lab[1:], None], strict=True):
            source = cell.source
            if "course.fallback" in source:
                solved = following.source.partition("):\n")[2].partition("\n\n\n")[0]
                is_stuck = source.startswith(f"def my_{stuck_on}(")
                source = source.replace("    return ...", "    return 1 / 0" if is_stuck else solved)
            if "solution" not in cell.metadata.get("tags", []):
                exec(source, variables)
    return variables


@pytest.mark.parametrize("stuck_on", [None, "costs"])
def test_the_students_own_steps_reach_the_librarys_result(lab, monkeypatch, stuck_on):
    ran = work_through(lab, monkeypatch, stuck_on)
    steps = [name.removeprefix("my_") for name in ran if name.startswith("my_")]
    assert len(steps) == 10
    assert {step for step in steps if inspect.unwrap(ran[step]) is not ran[f"my_{step}"]} == {stuck_on} - {
        None
    }
    assert ran["total"] == pytest.approx(ran["library"].inertia_, rel=0.01)
    assert min(ran["totals"]) == pytest.approx(ran["swapped"].inertia_, rel=0.01)


def drawing_by(rule):
    def plusplus(X, k, p, gamma, rng):
        drawn = [rng.integers(len(X))]
        while len(drawn) < k:
            edges = np.cumsum(rule(drawn))
            drawn.append(np.searchsorted(edges, rng.random() * edges[-1], side="right"))
        return X[drawn]

    return plusplus


def test_plusplus_may_use_the_random_numbers_in_its_own_way():
    assert course.check("lab_plusplus", drawing_by(lambda drawn: lab_starts.COSTS[drawn].min(axis=0)))


@pytest.mark.parametrize("remark", lab_starts.MISTAKES)
def test_each_wrong_way_to_draw_is_named(remark):
    assert course.check("lab_plusplus", drawing_by(lab_starts.MISTAKES[remark])).message.startswith(remark)


@pytest.mark.parametrize(
    ("answer", "words"),
    [(lambda X, k, *_: X[:k], "always the same row"), (lambda *_: [0, 1, 2], "not their positions")],
)
def test_starts_that_are_not_drawn_rows_are_named(answer, words):
    assert words in course.check("lab_plusplus", answer).message


def test_right_draws_from_another_generator_are_refused_since_no_seed_would_repeat_them():
    plusplus = drawing_by(lambda drawn: lab_starts.COSTS[drawn].min(axis=0))
    own = np.random.default_rng(0)
    feedback = course.check("lab_plusplus", lambda X, k, p, gamma, rng: plusplus(X, k, p, gamma, own))
    assert not feedback and "Use rng" in feedback.message


def test_an_endless_loop_is_stopped_and_named():
    def lloyd(X, centres, p, gamma):
        while True:
            centres = centres.copy()

    tracer = sys.gettrace()
    assert "loop for ever" in course.check("lab_lloyd", lloyd).message
    assert sys.gettrace() is tracer


def test_a_step_that_changes_its_arguments_and_returns_lists_does_not_break_the_next():
    def in_place(X, labels, centres, p):
        centres[:] = EXERCISES["lab_move"].library(X, labels, centres, p)
        return centres.tolist()

    centres = np.zeros((1, 1))
    moved = course.fallback("lab_move", in_place)(np.array([[1.0], [3.0]]), np.array([0, 0]), centres, p=1)
    assert (centres[0, 0], moved[0, 0]) == (0, 2)


def test_only_a_function_has_a_fallback():
    with pytest.raises(ValueError, match="does not ask for a function"):
        course.fallback("gamma_for_years", len)
