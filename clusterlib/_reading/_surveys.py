"""The extra header rows of survey tools. `texts` are a file's top rows, from the one with the names on."""

from collections import Counter

import numpy as np

from ._grid import NO_VALUE, VALUE, match, numeric_columns

# What SurveyMonkey writes under a question without options.
_WHOLE_ANSWER = ("Response", "Open-Ended Response")
_IMPORT_ID = r"""\{ ?["']ImportId["'].*"""
_QUALTRICS_LABELS = {("StartDate", "Start Date"), ("ResponseId", "Response ID"), ("V1", "ResponseID")}
_QUESTION_NUMBER = r"[QqV]\d.*"


def qualtrics_rows(texts: np.ndarray) -> int:
    """How many rows hold short names, then the questions, then usually import ids; 0 in any other file."""
    names, below = texts[:2]
    if np.count_nonzero(names) < np.count_nonzero(below):
        return 0
    for row in range(1, min(3, len(texts))):
        if 2 * match(texts[row], _IMPORT_ID).sum() > np.count_nonzero(names):
            return row + 1
    return 0 if _QUALTRICS_LABELS.isdisjoint(zip(names, below, strict=True)) else 2


def holds_options(texts: np.ndarray) -> bool:
    """Whether the second row is SurveyMonkey's: "Response", or the options of a question."""
    questions, options = texts[:2]
    answers = texts[2:]
    is_asked = questions != ""
    if is_asked.sum() < 2 or not len(answers) or match(questions, VALUE).any():
        return False
    is_whole = np.isin(options, _WHOLE_ANSWER) & is_asked
    if is_whole.any() and (is_whole[0] or not options[0]):
        return not np.isin(answers[:, is_whole], _WHOLE_ANSWER).any()
    # The first column is the respondent's id, and each unnamed one carries on the question to its left.
    carried_on = ~is_asked & (answers != "").any(axis=0)
    has_id = is_asked[0] and not options[0] and (answers[:, 0] != "").all()
    return bool(has_id and carried_on.any() and (options[carried_on] != "").all())


def joined_names(questions: np.ndarray, options: np.ndarray) -> np.ndarray:
    """Each column's question with its option. A question that is asked again gets a number.

    >>> joined_names(["Why?", "Pets", "", "Why?"], ["Response", "Cat", "Dog", "Response"]).tolist()
    ['Why?', 'Pets: Cat', 'Pets: Dog', 'Why? (2)']
    """
    names = []
    seen: Counter[str] = Counter()
    question = ""
    for asked, option in zip(questions, options, strict=True):
        question = asked or question
        name = f"{question}: {option}" if option and option not in _WHOLE_ANSWER else asked
        seen[name] += 1
        names.append(f"{name} ({seen[name]})" if name and seen[name] > 1 else name)
    return np.array(names, object)


def holds_questions(texts: np.ndarray) -> bool:
    """Whether the second row spells the names out: it has words of its own, unlike the answers below."""
    texts = texts[:, texts[0] != ""]
    if len(texts) < 4 or texts.shape[1] < 2:
        return False
    names, labels = texts[:2]
    answers = texts[2:]
    if not labels.all() or match(labels, f"{VALUE}|{NO_VALUE}").any() or (answers == labels).any():
        return False
    n_above_numbers = len(set(labels[numeric_columns(answers)]))
    n_asking = (match(labels, r"(?s).*\?.*") & ~match(answers, r"(?s).*\?.*").any(axis=0)).sum()
    is_spelt_out = (match(names, _QUESTION_NUMBER) & match(labels, r"(?s).* .* .*")).mean() > 0.5
    has_short_answers = match(answers, r"\S+").mean() > 0.5
    return bool(n_above_numbers + n_asking >= 2 or (is_spelt_out and has_short_answers))
