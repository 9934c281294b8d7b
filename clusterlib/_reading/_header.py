"""Which rows of a grid name its columns: one row below any titles, or a survey tool's two or three."""

from typing import NamedTuple

import numpy as np

from .._notes import InputError, Note, Remedy
from ._grid import HEAD_ROWS, NO_VALUE, VALUE, Grid, match, numeric_columns

TOP_ROWS = 10  # among which a survey's header, or one that an empty line sets off, is sought
USED_SHARE = 0.1  # of the top rows; a column that is filled in fewer holds remarks

_YEAR = r"(?:19|20)\d\d"
_DATE = r"\d+[-/.]\d+[-/.]\d+"
_WHOLE_ANSWER = ("Response", "Open-Ended Response")  # SurveyMonkey's, under a question without options
_IMPORT_ID = r'\{ ?"ImportId".*'  # Qualtrics'
_QUALTRICS_LABELS = {"StartDate": "Start Date", "ResponseId": "Response ID"}


class Header(NamedTuple):
    first: int  # positions in the grid
    end: int
    names: np.ndarray
    notes: list[Note]


def find_header(grid: Grid) -> Header:
    texts = grid[:HEAD_ROWS].texts()
    for row in range(min(TOP_ROWS, len(texts) - 1)):
        header = _qualtrics(grid, texts, row) or _survey_monkey(grid, texts, row)
        if header:
            return header
    row = _fullest_row_of_words(texts, grid.after_blank[:HEAD_ROWS])
    notes = _check_names(grid, texts, row)
    if not _holds_units(texts[row + 1 : row + 1 + TOP_ROWS]):
        return Header(row, row + 1, texts[row], notes)
    notes.append(_left_out(grid, row, f"Line {grid.line(row + 1)} holds units, and was left out."))
    return Header(row, row + 2, texts[row], notes)


def _left_out(grid: Grid, row: int, text: str) -> Note:
    return Note(text, remedies=(Remedy("header_row", grid.line(row), "To keep every row below the names"),))


def _qualtrics(grid: Grid, texts: np.ndarray, row: int) -> Header | None:
    """Short names, then the questions, then usually a row of import ids."""
    names, below = texts[row : row + 2]
    if np.count_nonzero(names) < np.count_nonzero(below):
        return None
    id_rows = np.flatnonzero(match(texts[row + 1 : row + 3], _IMPORT_ID).mean(axis=1) > 0.5)
    has_labels = any(_QUALTRICS_LABELS.get(name) == label for name, label in zip(names, below, strict=True))
    if not len(id_rows) and not has_labels:
        return None
    end = row + 2 + (int(id_rows[0]) if len(id_rows) else 0)
    text = f"The header of a Qualtrics export runs to line {grid.line(end - 1)}; only its names were kept."
    return Header(row, end, names, [_left_out(grid, row, text)])


def _survey_monkey(grid: Grid, texts: np.ndarray, row: int) -> Header | None:
    """Questions, and below them "Response", or the options of a question that takes several columns."""
    questions, options = texts[row : row + 2]
    answers = texts[row + 2 :]
    is_asked = questions != ""
    if is_asked.sum() < 2 or not len(answers) or match(questions, VALUE).any():
        return None
    is_whole = np.isin(options, _WHOLE_ANSWER)
    says_response = (is_whole & is_asked).any() and not np.isin(answers[:, is_whole], _WHOLE_ANSWER).any()
    # The first column is the respondent's id, and each unnamed one carries on the question to its left.
    carried_on = ~is_asked & (answers != "").any(axis=0)
    has_id = is_asked[0] and not options[0] and (answers[:, 0] != "").all()
    if not (says_response or (has_id and carried_on.any() and (options[carried_on] != "").all())):
        return None

    names = []
    question = ""
    for asked, option, whole in zip(questions, options, is_whole, strict=True):
        question = asked or question
        names.append(asked if whole or not option else f"{question}: {option}")
    text = (
        f"Line {grid.line(row + 1)} holds the options of a survey's questions, and was joined to the names."
    )
    return Header(row, row + 2, np.array(names, object), [_left_out(grid, row, text)])


def _fullest_row_of_words(texts: np.ndarray, after_blank: np.ndarray) -> int:
    filled = texts != ""
    n_filled = filled.sum(axis=1)
    width = np.count_nonzero(filled.mean(axis=0) > USED_SHARE)
    is_numeric = numeric_columns(texts[len(texts) // 2 :])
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
        candidates += np.flatnonzero(heads_numbers[:TOP_ROWS])[:1].tolist()
    else:  # among words alone, a fuller row is as likely to be data
        candidates = [row for row in candidates if row == candidates[0] or after_blank[row]]
    return max(candidates, key=lambda row: (is_words[row], n_filled[row], after_blank[row]))


def _check_names(grid: Grid, texts: np.ndarray, row: int) -> list[Note]:
    """Refuse a row with only values above the numbers, unless they are names all the same."""
    above_numbers = numeric_columns(texts[len(texts) // 2 :]) & (texts[row] != "")
    labels = texts[row, above_numbers]
    below = texts[row + 1 :, above_numbers]
    if not len(labels) or not match(labels, VALUE).all() or _are_counted(labels):
        return []
    no_names = Remedy("header_row", 0, "If the file has no names")
    if not _are_periods(labels, below):
        raise InputError(
            f"line {grid.line(row)} ({grid.quote(row)}) looks like data, not column names.",
            remedies=(
                no_names,
                Remedy("header_row", grid.line(row), "If these are the names"),
                Remedy("separator", ";", "If it has one column, with decimal commas"),
            ),
        )
    if len(labels) == 1 and match(labels, _YEAR).all() and match(below, r"\d{4}").any():
        text = f"Line {grid.line(row)} was taken for the column names, although its year could be a value."
        return [Note(text, remedies=(no_names,))]
    return []


def _are_counted(labels: np.ndarray) -> bool:
    """0, 1, 2 as pandas names columns, or 1, 2, 3 as questions are numbered."""
    from_zero = [str(number) for number in range(len(labels) + 1)]
    if len(labels) > 1 and list(labels) == from_zero[:-1]:
        return True
    return len(labels) > 2 and list(labels) == from_zero[1:]


def _are_periods(labels: np.ndarray, below: np.ndarray) -> bool:
    """Years or dates, above values that are not."""
    for period in (_YEAR, _DATE):
        if match(labels, period).all() and len(set(labels)) == len(labels):
            return bool(2 * match(below, period).sum() <= np.count_nonzero(below))
    return False


def _holds_units(texts: np.ndarray) -> bool:
    """Whether the first row has words such as EUR, (kg) or --- over the numbers, and little else."""
    if len(texts) < 3 or texts.shape[1] < 2 or match(texts[0], VALUE).any():
        return False
    is_numeric = match(texts[1:], VALUE).mean(axis=0) > 0.5
    is_dashes = match(texts[0], "-+")
    is_word = (texts[0] != "") & ~match(texts[0], NO_VALUE)
    is_remark = match(texts[0], r"[(\[].*|(?i:text|string)")
    return bool(((is_word | is_dashes) & is_numeric).any() and not (is_word & ~is_numeric & ~is_remark).any())
