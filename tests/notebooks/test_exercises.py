"""Every exercise of the lessons: as it is handed out, solved, and answered wrongly."""

import re
import statistics
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clusterlib as cl
from clusterlib import course
from clusterlib.course._exercises import EXERCISES
from clusterlib.course._marking import Calculation, Choices, Interpretation, Method, Question, Quiz


def of_kind(kind):
    return [name for name, exercise in EXERCISES.items() if isinstance(exercise, kind)]


# These have no solution cell: `check` gives the reasons, or the model answer.
SELF_EXPLAINING = of_kind(Quiz) + of_kind(Interpretation)


def tagged(cells, tag, cell_type="code"):
    return [cell for cell in cells if cell.cell_type == cell_type and tag in cell.metadata.get("tags", [])]


def names_in(cells):
    return [re.search(r'course\.check\("(\w+)"', cell.source)[1] for cell in cells]


@pytest.fixture(scope="module")
def answers(lessons, run_lesson):
    """What the notebooks' own cells hand to `check`, by the cells' tag and the exercise's name."""
    found = {"exercise": {}, "solution": {}}

    def record(tag, name, answer):
        found[tag][name] = answer
        return True

    with pytest.MonkeyPatch.context() as patch, plt.rc_context():
        patch.setattr(course, "show", lambda alt: plt.close("all"))
        for name, cells in lessons.items():
            # Any seed will do, since no answer depends on it, and this one has been run already.
            namespace = vars(run_lesson(name[:2], 1)).copy()
            for tag in found:
                patch.setattr(course, "check", partial(record, tag))
                for cell in tagged(cells, tag):
                    exec(cell.source, namespace)
    plt.close("all")
    return found


def test_the_notebooks_and_the_library_know_the_same_exercises(lessons):
    asked = [name for cells in lessons.values() for name in names_in(tagged(cells, "exercise"))]
    assert sorted(asked) == sorted(EXERCISES)


def test_each_exercise_has_a_hint_and_a_folded_solution(cells):
    names = names_in(tagged(cells, "exercise"))
    questions = tagged(cells, "exercise", "markdown")
    solutions = tagged(cells, "solution")
    assert [name for name in names if name not in SELF_EXPLAINING] == names_in(solutions)
    assert len(names) == len(questions) >= 3
    for name, question in zip(names, questions, strict=True):
        assert "<details><summary>Hint" in question.source or name in of_kind(Quiz)
    for solution in solutions:
        assert solution.metadata.jupyter.source_hidden and "hide-cell" in solution.metadata.tags
        assert solution.source.startswith("# Solution")  # JupyterLab shows a folded cell's first line
        assert solution.outputs == []
        assert cells[cells.index(solution) + 1].source.startswith("<details>")


@pytest.mark.parametrize("kind", [Method, Interpretation, Quiz])
def test_each_lesson_has_a_function_to_write_an_interpretation_and_a_quiz(cells, kind):
    assert set(names_in(tagged(cells, "exercise"))) & set(of_kind(kind))


@pytest.mark.parametrize("name", EXERCISES)
def test_it_is_handed_out_unanswered(answers, name):
    assert course.check(name, answers["exercise"][name]).status == "unanswered"


@pytest.mark.parametrize("name", [name for name in EXERCISES if name not in SELF_EXPLAINING])
def test_its_solution_is_right(answers, name):
    feedback = course.check(name, answers["solution"][name])
    assert feedback and feedback.status == "right", feedback


@pytest.mark.parametrize("name", of_kind(Calculation) + of_kind(Method))
def test_each_known_mistake_fails_under_its_own_name(name):
    for remark, mistaken in EXERCISES[name].mistakes.items():
        feedback = course.check(name, mistaken)
        assert (feedback.status, feedback.message.splitlines()[0]) == ("wrong", remark)


@pytest.mark.parametrize("name", of_kind(Calculation))
def test_two_decimals_are_enough_and_a_near_miss_is_not(answers, name):
    solution = np.asarray(answers["solution"][name])
    assert course.check(name, solution.round(2))
    assert course.check(name, solution + 0.02).status == "wrong"


@pytest.mark.parametrize("name", of_kind(Method))
def test_a_function_that_only_knows_the_first_input_fails(name):
    method = EXERCISES[name]
    first = method.library(*method.cases[0])
    assert course.check(name, lambda *case: first).status == "wrong"


@pytest.mark.parametrize("name", of_kind(Choices))
def test_every_other_option_fails(answers, name):
    solution = answers["solution"][name]
    for key, right in solution.items():
        for option in {*EXERCISES[name].options, "nonsense"} - {right}:
            feedback = course.check(name, solution | {key: option})
            assert feedback.status == "wrong" and f"{key}: " in feedback.message
    assert course.check(name, {key: f" {option.upper()}" for key, option in solution.items()})


@pytest.mark.parametrize(
    ("answer", "accepted"),
    [(answer, True) for answer in (1 / 16, 0.06, 0.062, 0.063, [0.0625], np.float32(0.0625), "0.0625")]
    + [(answer, False) for answer in (1 / 15, 0.058, 0.061, 0.0624, 0.07, 0.1, 0, np.inf, [0.06, 0.06])],
)
def test_a_number_is_right_only_as_itself_or_a_rounding(answer, accepted):
    assert bool(course.check("gamma_for_years", answer)) == accepted


def test_a_large_number_needs_no_decimals():
    exercise = Calculation(1234.567, "one number", {})
    assert [bool(exercise.mark(answer)) for answer in (1235, 1234.6, 1234, 1230)] == [
        True,
        True,
        False,
        False,
    ]


def test_the_lessons_own_words_are_accepted():
    options = ["interval", "asymmetric", "symmetric", "k-prototypes", "k-medoids", "average linkage"]
    for right, spellings in {
        "interval": ["interval-scaled", "Interval scaled"],
        "asymmetric": ["asymmetric binary", "asymmetric_binary"],
        "average linkage": ["Average", "average-linkage"],
        "k-prototypes": ["KPrototypes", cl.KPrototypes],
        "k-medoids": ["k medoids", "K\N{EN DASH}medoids"],
    }.items():
        exercise = Choices(options, {"Row A": (right, "no")})
        assert all(exercise.mark({"row a": spelling}) for spelling in spellings)
        assert not exercise.mark({"row a": "symmetric binary"})


def test_a_quiz_marks_what_is_answered_and_keeps_the_reason_until_it_is_right():
    quiz = Quiz([Question("a", "Because.", {"b": "A myth."}), Question("b", "Hence.", {"a": "A slip."})])
    assert quiz.mark({1: ..., 2: ...}).status == "unanswered"
    half = quiz.mark({1: "b", 2: ...})
    assert half.message == "You have 0 of 2.\n1. Not right yet. A myth.\n2. Not answered yet."
    assert not quiz.mark({1: "a"})
    assert "one of ['a', 'b']" in quiz.mark({1: "z"}).message
    for answer in ({1: "A", "2": "(b)"}, ["a", "b"]):
        assert repr(quiz.mark(answer)) == "Right. You have 2 of 2.\n1. Right. Because.\n2. Right. Hence."


def test_a_quiz_on_the_page_has_the_options_that_check_knows(cells):
    pages = tagged(cells, "exercise", "markdown")
    for name, page in zip(names_in(tagged(cells, "exercise")), pages, strict=True):
        if name in of_kind(Quiz):
            questions = EXERCISES[name].questions
            known = [letter for q in questions for letter in sorted([q.right, *q.misconceptions])]
            assert re.findall(r"(?m)^ *- \((\w)\) ", page.source) == known
            assert len(questions) in (4, 5)
            assert len({question.right for question in questions}) > 1


def test_an_interpretation_is_shown_the_model_answer_after_an_attempt_and_is_never_called_right():
    exercise = Interpretation("They differ in size.")
    assert "size" not in repr(exercise.mark("no idea"))
    feedback = exercise.mark("I think that the first cluster holds all the larger birds.")
    assert (feedback.status, feedback.message, bool(feedback)) == ("compare", "They differ in size.", False)


MADE_UP = [
    ("bad_start", [[4, 2], [4, 0]], "Right"),
    ("bad_start", [[0, 0], [4, 2]], "cost of 4"),
    ("bad_start", [[0, 0], [0, 0]], "different"),
    ("bad_start", [[2, 0], [2, 2]], "among the corners"),
    ("bad_start", [0, 2], "two corners"),
    ("nobody_is_the_mode", pd.DataFrame(np.eye(3, dtype=int)), "Right"),
    ("nobody_is_the_mode", [["a", "x"], ["a", "x"], ["b", "y"]], "one of your rows"),
    ("nobody_is_the_mode", [["a", "y"], ["b", "x"]], "a tie"),
    ("nobody_is_the_mode", [["a", "x"], ["b", "y"]], "a tie"),
    ("nobody_is_the_mode", [["a", "y"], ["b"]], "equal length"),
]


@pytest.mark.parametrize(("name", "answer", "words"), MADE_UP)
def test_made_up_examples_are_judged_on_their_merits(name, answer, words):
    feedback = course.check(name, answer)
    assert words in repr(feedback)
    assert bool(feedback) == (words == "Right")


def test_mistakes_as_a_student_would_write_them_are_named():
    def mean_of_everything(X, centres):
        labels = ((X[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
        for j in range(len(centres)):
            centres[j] = X[labels == j].mean()
        return centres

    def unweighted(truth, labels):
        table = pd.crosstab(labels, truth)
        return (table.max(axis=1) / table.sum(axis=1)).mean()

    assert "axis=0" in course.check("lloyd_step", mean_of_everything).message
    assert "Weight each" in course.check("purity", unweighted).message
    assert "0 / 0" in course.check("jaccard", lambda x, y: (x ^ y).sum() / (x | y).sum()).message
    assert (
        "seen first"
        in course.check("modes", lambda rows: list(map(statistics.mode, zip(*rows, strict=True)))).message
    )
    assert "percentage" in course.check("gower_by_hand", 60).message


def test_only_an_answer_that_rounding_could_explain_is_told_to_keep_decimals():
    assert "decimals" in course.check("ari_by_hand", 0.2).message
    assert "decimals" not in course.check("ari_by_hand", 0.9).message
    assert "decimals" not in course.check("count_parameters", 99).message


def test_a_number_in_quotes_is_told_to_drop_them():
    assert "no quotes" in course.check("chance_of_bad_start", "4/40").message


def test_a_function_that_trips_on_an_awkward_input_is_told_what_is_awkward():
    def every_centre(X, labels, centres, p):
        clusters = [X[labels == j] for j in range(len(centres))]
        modes = [[statistics.mode(sorted(column)) for column in rows[:, p:].T] for rows in clusters]
        return np.hstack([[rows[:, :p].mean(axis=0) for rows in clusters], modes])

    def numbered_from_zero(truth, labels):
        counts = pd.crosstab(labels, truth).reindex(range(len(set(labels))), fill_value=0)
        return counts.max(axis=1).sum() / len(truth)

    def plain_jaccard(x, y):
        return int((x ^ y).sum()) / int((x | y).sum())

    raised = course.check("lab_move", every_centre).message
    assert raised.startswith("No row has the label 1") and "StatisticsError" in raised
    assert course.check("purity", numbered_from_zero).message.startswith("The clusters are numbered 3 and 7")
    assert course.check("jaccard", plain_jaccard).message.startswith("Both rows hold only zeros")


def test_a_function_that_fails_is_told_where():
    def jaccard(x, y):
        return x[99]

    feedback = course.check("jaccard", jaccard)
    assert feedback.status == "wrong"
    assert all(words in feedback.message for words in ("IndexError", "return x[99]", "given: x=[1, 1,"))
    assert "the function itself" in course.check("jaccard", 0.6).message


def test_a_function_may_change_its_arguments(answers):
    def in_place(X):
        X[:] = answers["solution"]["range_scale"](X)
        return X

    assert course.check("range_scale", in_place)
    assert EXERCISES["range_scale"].cases[0][0].max() == 300


def test_an_answer_stays_text_in_the_page():
    assert "<b>x" not in course.check("gower_by_hand", "<b>x")._repr_html_()


def test_a_misspelt_name_is_an_error_that_offers_the_right_one():
    with pytest.raises(ValueError, match="'lloyd_step'"):
        course.check("loyd step", 1)
    with pytest.raises(ValueError, match="name of the exercise"):
        course.check(len, "purity")


ATOMS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3)
JUNK = st.recursive(
    ATOMS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=1), inner)
)


@settings(max_examples=20)
@given(junk=JUNK)
def test_no_answer_stops_the_notebook(junk):
    for name in EXERCISES:
        for answer in (junk, lambda *case: junk):
            assert repr(course.check(name, answer))


@given(rows=st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 2)), min_size=1, max_size=8))
def test_solutions_agree_with_the_library_beyond_the_checks_own_inputs(answers, rows):
    truth, labels = (np.array(column) for column in zip(*rows, strict=True))
    cases = {
        "purity": (truth, labels),
        "modes": ([[letter, f"n{number}"] for letter, number in rows],),
        "jaccard": ((truth == "a").astype(int), labels % 2),
        "range_scale": (np.column_stack([labels, truth == "a"]).astype(float),),
    }
    for name, case in cases.items():
        assert answers["solution"][name](*case) == pytest.approx(EXERCISES[name].library(*case))
