"""A CSV or TSV file to a grid of cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, groupby, islice
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa

from .._notes import InputError, Note, Remedy
from ._formats import check_limits, unpacked

# In order of preference: commas turn up inside cells far more often than tabs do.
SEPARATORS = ("\t", ";", "|", ",")
MAX_LINE = 10**7  # characters in a line, or in a cell
HEAD_LINES = 200  # from which the separator is told
HEAD_LENGTH = 2 * 10**6  # characters of them, at most
SAMPLE_LENGTH = 20_000  # characters, for clevercsv, which is slow
SPLIT_SHARE = 0.25  # of those lines; a mark that stands in fewer is no separator
BLOCK_LINES = 500  # Arrow holds a block in a tenth of the memory that Python's strings take

_ROWS = pa.large_list(pa.large_string())
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_QUOTED = re.compile(r'(?<![^\s,;|])"(?:[^"]|"")*+"')  # a cell in quotation marks
_OTHER_ENCODINGS = (
    Remedy("encoding", "cp1252", "For Excel's CSV on Windows"),
    Remedy("encoding", "utf-16", "For its Unicode text"),
)


def read_grid(
    path: Path, separator: str | None, encoding: str | None
) -> tuple[pd.DataFrame, str, list[Note]]:
    """The cells by line number, the separator, and notes. A cell that a short line lacks is missing."""
    notes: list[Note] = []
    usual_limit = csv.field_size_limit(MAX_LINE)
    try:
        with unpacked(path) as file, io.TextIOWrapper(file, encoding or "utf-8", newline="") as text:
            lines = _lines(path, text)
            head = list(islice(lines, HEAD_LINES)) or [""]
            head[0] = head[0].removeprefix("\ufeff")
            if "\0" in head[0]:  # no table starts so
                raise UnicodeError
            if declared := _DECLARED.fullmatch(head[0]):
                separator = separator or declared[1]
                head[0] = "\n"
            separator = separator or _find_separator(head)
            # Spaces are kept as written, unless they hide a quotation mark.
            is_padded = separator == " " or any(f'{separator} "' in line for line in head)
            records = _records(chain(head, lines), separator, is_padded, notes)
            return _to_grid(path, records), separator, notes
    except UnicodeError:
        others = tuple(remedy for remedy in _OTHER_ENCODINGS if remedy.value != encoding)
        raise InputError(f"{path.name} is not {encoding or 'UTF-8'} text.", remedies=others) from None
    except LookupError:
        raise InputError(f"the encoding {encoding!r} is unknown.", remedies=_OTHER_ENCODINGS) from None
    except csv.Error:
        raise _too_long(path, "a cell, or a quotation mark that is never closed,") from None
    finally:
        csv.field_size_limit(usual_limit)


def _lines(path: Path, text: IO[str]) -> Iterator[str]:
    for line in iter(partial(text.readline, MAX_LINE + 1), ""):
        if len(line) > MAX_LINE:
            raise _too_long(path, "a line")
        yield line


def _too_long(path: Path, what: str) -> InputError:
    return InputError(
        f"{path.name} has {what} past the limit of {MAX_LINE:,} characters; shorten or remove it"
    )


def _find_separator(lines: list[str]) -> str:
    """The mark that stands in the longest run of lines; of several, the one that clevercsv prefers."""
    sample = "".join(line for line in lines if line.strip())[:HEAD_LENGTH]
    unquoted = _QUOTED.sub("x", sample)
    runs = {mark: _longest_run(unquoted, mark) for mark in SEPARATORS}
    marks = [mark for mark in SEPARATORS if runs[mark] == max(runs.values())]
    if sum(marks[0] in line for line in unquoted.splitlines()) <= SPLIT_SHARE * len(unquoted.splitlines()):
        return ","
    # A mark that a space always follows is punctuation, if another is not.
    marks = [mark for mark in marks if re.search(rf"[{mark}]\S", unquoted)] or marks
    if len(marks) == 1:
        return marks[0]
    from clevercsv import Detector

    dialect = Detector().detect(sample[:SAMPLE_LENGTH], delimiters=marks)
    return dialect.delimiter if dialect and dialect.delimiter else marks[0]


def _longest_run(text: str, mark: str) -> int:
    runs = groupby(mark in line for line in text.splitlines())
    return max((len(list(run)) for has_mark, run in runs if has_mark), default=0)


def _look_like_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether several lines of one record could each be a row. In prose, a space follows a comma."""
    counts = [line.count(separator) - line.count(f"{separator} ") for line in lines]
    if not any(counts):  # the file has a space after every separator
        counts = [line.count(separator) for line in lines]
    return width > 1 and sum(count >= width - 1 for count in counts) > 1


def _records(
    lines: Iterable[str], separator: str, is_padded: bool, notes: list[Note]
) -> Iterator[tuple[int, list[str]]]:
    """Each record with the number of its first line. Of several empty lines, only the first."""
    reader = partial(csv.reader, delimiter=separator, skipinitialspace=is_padded)
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    number = 1
    was_empty = False
    for row in reader(remembered()):
        if len(taken) > 1:  # either a line break in a cell, or a stray quotation mark that swallows rows
            try:
                next(reader(taken, strict=True))
            except csv.Error:
                raise InputError(f"line {number} opens a quotation mark that is not closed; fix it") from None
            if not notes and _look_like_rows(taken, separator, len(row)):
                text = f"Lines {number} to {number + len(taken) - 1} look like several rows in one cell."
                notes.append(Note(f"{text} If they are, remove the quotation marks that join such rows."))
        if row or not was_empty:
            yield number, row
        was_empty = not row
        number += len(taken)
        taken.clear()


def _to_grid(path: Path, records: Iterator[tuple[int, list[str]]]) -> pd.DataFrame:
    numbers: list[int] = []
    blocks = []
    width = 0
    rows: list[list[str]] = []
    for number, row in records:
        numbers.append(number)
        rows.append(row)
        if len(row) > width or len(rows) == BLOCK_LINES:
            width = max(width, len(row))
            check_limits(path, cells=len(numbers) * width, columns=width)
            blocks.append(pa.array(rows, _ROWS))
            rows.clear()
    blocks.append(pa.array(rows, _ROWS))

    whole = pa.concat_arrays(blocks)
    blocks.clear()
    offsets = whole.offsets.to_numpy()
    lengths = np.diff(offsets)
    columns = {}
    for position in range(width):
        places = pa.array(offsets[:-1] + position, mask=lengths <= position)
        columns[position] = pd.array(whole.values.take(places), "string[pyarrow]")
    return pd.DataFrame(columns, index=numbers, copy=False)
