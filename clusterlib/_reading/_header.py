"""Which rows of a grid name its columns: one row below any titles, or a survey tool's two or three."""

from typing import NamedTuple

import numpy as np

from .._notes import InputError, Note, Remedy
from ._grid import HEAD_ROWS, NO_VALUE, VALUE, YEAR, Grid, match, numeric_columns

TOP_ROWS = 10  # among which a survey's header, or one that an empty line sets off, is sought
USED_SHARE = 0.1  # of the top rows; a column that is filled in fewer holds remarks

_DATE = r"\d+[-/.]\d+[-/.]\d+"
# What SurveyMonkey writes under a question without options.
_WHOLE_ANSWER = ("Response", "Open-Ended Response")
_IMPORT_ID = r"""\{ ?["']ImportId["'].*"""


class Header(NamedTuple):
    first: int  # positions in the grid
    end: int
    names: np.ndarray
    notes: list[Note]


def find_header(grid: Grid) -> Header:
    texts = grid[:HEAD_ROWS].texts()
    widths = np.count_nonzero(texts, axis=1)
    for row in range(min(TOP_ROWS, len(texts) - 1)):
        # Only titles stand above a header.
        if widths[row] > widths[:row].max(initial=0) and _holds_options(texts[row:]):
            text = f"Line {grid.line(row + 1)} holds a survey's options, and was joined to the names."
            return Header(row, row + 2, _joined_names(*texts[row : row + 2]), [_left_out(grid, row, text)])

    row = _fullest_row_of_words(texts, grid.after_blank[:HEAD_ROWS])
    notes = _check_names(grid, texts, row)
    end = row + 1
    has_ids = 2 * match(texts[end : end + 2], _IMPORT_ID).sum(axis=1) > widths[row]
    if has_ids.any():
        end += 1 + int(has_ids.argmax())
        text = f"A Qualtrics header runs to line {grid.line(end - 1)}; only its names were kept."
    elif _describes_columns(texts[row:]):
        end += 1
        text = f"Line {grid.line(row + 1)} holds units, questions or descriptions, and was left out."
    else:
        return Header(row, end, texts[row], notes)
    return Header(row, end, texts[row], [*notes, _left_out(grid, row, text)])


def _left_out(grid: Grid, row: int, text: str) -> Note:
    return Note(text, remedies=(Remedy("header_row", grid.line(row), "To keep every row below the names"),))


def _fullest_row_of_words(texts: np.ndarray, after_blank: np.ndarray) -> int:
    """The row of names: among the wide rows down to the first full one, the fullest that holds no value."""
    filled = texts != ""
    n_filled = filled.sum(axis=1)
    width = np.count_nonzero(filled.mean(axis=0) > USED_SHARE)
    is_numeric = _numeric_below_titles(texts)
    is_value = match(texts, VALUE) | (match(texts, NO_VALUE) & is_numeric)
    is_words = ~is_value.any(axis=1)

    is_wide = 2 * n_filled > min(width, n_filled.max())
    is_comment = match(texts[:-1, 0], "# .*") & is_words[1:]  # unlike the name "# of calls"
    is_wide[:-1] &= ~is_comment
    first_full = int(np.minimum(n_filled * is_wide, width).argmax())
    candidates = [row for row in range(first_full + 1) if is_wide[row]] or [0]
    if is_numeric.any():
        # A block such as "Region, North" may be as wide as the table; an empty line sets it off.
        heads_numbers = is_wide & is_words & after_blank & (filled & is_numeric).any(axis=1)
        heads_numbers &= (texts != texts[candidates[-1]]).any(axis=1)  # not the same header again
        candidates += np.flatnonzero(heads_numbers[:TOP_ROWS])[:1].tolist()
    else:  # among words alone, a fuller row is as likely to be data
        candidates = [row for row in candidates if row == candidates[0] or after_blank[row]]
    return max(candidates, key=lambda row: (is_words[row], n_filled[row], after_blank[row]))


def _numeric_below_titles(texts: np.ndarray) -> np.ndarray:
    return numeric_columns(texts[len(texts) // 2 :])


def _check_names(grid: Grid, texts: np.ndarray, row: int) -> list[Note]:
    """Refuse a row with only values above the numbers, unless they are names all the same."""
    above_numbers = _numeric_below_titles(texts) & (texts[row] != "")
    labels = texts[row, above_numbers]
    below = texts[row + 1 :, above_numbers]
    if not len(labels) or not match(labels, VALUE).all() or _are_counted(labels, start=0):
        return []
    no_names = Remedy("header_row", 0, "If the file has no names")
    words = (texts[row] != "") & ~above_numbers
    has_answer = (texts[row + 1 :, words] == texts[row, words]).any()
    is_numbered = len(labels) > 2 and _are_counted(labels, start=1)
    if has_answer or not (is_numbered or _are_periods(labels, below)):
        raise InputError(
            f"line {grid.line(row)} ({grid.quote(row)}) looks like data, not column names.",
            remedies=(
                no_names,
                Remedy("header_row", grid.line(row), "If these are the names"),
                Remedy("separator", ";", "If it has one column, with decimal commas"),
            ),
        )
    text = f"Line {grid.line(row)} was taken for the column names, although its numbers could be values."
    return [Note(text, remedies=(no_names,))]


def _are_counted(labels: np.ndarray, start: int) -> bool:
    """0, 1, 2 as pandas names columns, or 1, 2, 3 as questions are numbered."""
    return len(labels) > 1 and list(labels) == [str(start + step) for step in range(len(labels))]


def _are_periods(labels: np.ndarray, below: np.ndarray) -> bool:
    """Years or dates, above values that are not."""
    for period in (YEAR, _DATE):
        if match(labels, period).all() and len(set(labels)) == len(labels):
            return bool(2 * match(below, period).sum() <= np.count_nonzero(below))
    return False


def _describes_columns(texts: np.ndarray) -> bool:
    """Whether the second row says what the columns are: it has no value, and words unlike the cells below."""
    names, labels, answers = texts[0], texts[1:2], texts[2:]
    if len(answers) < 2 or len(names) < 2 or match(labels, VALUE).any():
        return False
    [labels] = labels
    is_word = (labels != "") & ~match(labels, NO_VALUE) | match(labels, "-+")
    if not is_word.any() or (is_word & (answers == labels).any(axis=0)).any():
        return False
    heads_numbers = is_word & numeric_columns(answers)
    is_unit = heads_numbers | match(labels, r"[(\[].*|-+|(?i:text|string)")
    if heads_numbers.any() and is_unit[is_word].all():
        return True

    # A record may have one word among its numbers, or one long answer, but hardly two that differ.
    count_words = np.vectorize(lambda text: len(text.split()))
    is_spelt_out = count_words(labels) > count_words(answers).max(axis=0) + 1
    is_question = match(labels, r"(?s).*\?.*") & ~match(answers, r"(?s).*\?.*").any(axis=0)
    is_numbered = match(names, r"[QqV]\d.*") & match(labels, r"(?s).* .* .*")
    is_sign = heads_numbers | (is_word & is_question)
    if heads_numbers.any() and is_spelt_out[is_word].all() or is_numbered.any():
        is_sign |= is_spelt_out
    return len(set(labels[is_sign]) - {"-"}) >= 2


def _holds_options(texts: np.ndarray) -> bool:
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


def _joined_names(questions: np.ndarray, options: np.ndarray) -> np.ndarray:
    """Each column's question with its option.

    >>> _joined_names(["Why?", "Pets", ""], ["Response", "Cat", "Dog"]).tolist()
    ['Why?', 'Pets: Cat', 'Pets: Dog']
    """
    names = []
    question = ""
    for asked, option in zip(questions, options, strict=True):
        question = asked or question
        names.append(f"{question}: {option}" if option and option not in _WHOLE_ANSWER else asked)
    return np.array(names, object)
