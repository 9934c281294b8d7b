"""Find the table in a grid of cells: below any titles, above any totals, without empty rows and columns."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ._numbers import NUMBER, read_numbers
from ._text import MISSING, PLACEHOLDER, SPACES, Distinct, as_text, clean, matches

_VALUE = rf"{NUMBER}|\d+[-/.:]\d+[-/.:]\d.*"
_TOTAL = (
    r"(grand |sub-? ?)?(totals?|totaal|totale|sum|summe|gesamt(summe|ergebnis)?|average|mean|count)"
    r"( général| general)?\W*(\d+ \w+\W*)?"
)
_HEAD, _TAIL = 100, 10


def find_table(
    grid: pd.DataFrame, header_row: int | None, footer_rows: int | None, *, delimited: bool
) -> tuple[pd.DataFrame, list[str]]:
    """The table's cells as written, under their names, and sentences on what was left out."""
    filled = np.array([_filled(column) for _, column in grid.items()], bool).T
    if not filled.any():
        raise ValueError("the file is empty")
    rows = filled.any(axis=1)
    grid, filled, notes = grid[rows], filled[rows], []
    if header_row is None:
        start = _find_header(grid.iloc[:_HEAD]) + 1
        if start > 1:
            notes.append(
                f"The column names are on line {grid.index[start - 1]}, and what stands above was skipped "
                f"({_quote(grid.iloc[0])}). To choose another line, use header_row=1."
            )
    elif header_row and header_row not in grid.index:
        raise ValueError(f"header_row={header_row} is an empty line, or lies beyond the end of the file")
    else:
        start = int(np.searchsorted(grid.index, header_row, side="right"))
    names = _texts(grid.iloc[[start - 1]])[0] if start else np.full(grid.shape[1], "")
    written = grid.iloc[start - 1].notna().sum() if start else grid.iloc[0].notna().sum()
    body, filled = grid.iloc[start:], filled[start:]

    if footer_rows is None and (footer_rows := _count_footer(body, filled)):
        notes.append(
            f"From line {body.index[-footer_rows]} on ({_quote(body.iloc[-footer_rows])}) the file holds "
            "totals or remarks, which were left out. To keep them as rows, use footer_rows=0."
        )
    keep = np.arange(len(body)) < len(body) - (footer_rows or 0)
    if header_row is None and _starts_with_units(body):
        notes.append(
            f"Line {body.index[0]} ({_quote(body.iloc[0])}) holds units, and was left out. "
            f"To keep it as a row, use header_row={grid.index[start - 1]}."
        )
        keep[0] = False
    if start and (names != "").sum() > 1 and (repeats := _repeats(body, grid.iloc[start - 1])).any():
        notes.append(f"Line {body.index[repeats][0]} repeats the column names; such lines were left out.")
        keep &= ~repeats
    body, filled = body[keep], filled[keep]
    if body.empty:
        raise ValueError("the file has column names but no rows")
    if delimited:
        notes += _check_lengths(body, filled, written)
    if (totals := body.iloc[:, filled.any(axis=0).argmax()].isin(["Subtotal", "Total", "TOTAL"])).any():
        notes.append(f"Line {totals.idxmax()} may be a total, but was kept as a row. Delete it if it is one.")

    used = np.flatnonzero((names != "") | filled.any(axis=0))
    labels = [" ".join(names[at].split()) or f"column {at + 1}" for at in used]
    check_names(labels)
    if delimited and len(labels) == 1 and re.search("[,;|]| .+ ", labels[0]):
        notes.append(
            f"The file was read as one column, {labels[0][:40]!r}. If it has more, name what stands between "
            "them, as in separator=' ', and put no quotation marks around whole lines."
        )
    return body.iloc[:, used].set_axis(labels, axis=1).reset_index(drop=True), notes


def check_names(names: list[str]) -> None:
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"the file has duplicate column names: {twice[0]!r} stands twice; rename one")


def _filled(column: pd.Series) -> np.ndarray:
    if column.dtype == object:
        return np.array([cell is not None and bool(str(cell).strip(SPACES)) for cell in column])
    return pc.binary_length(pc.utf8_trim(pa.array(column), SPACES)).fill_null(0).to_numpy() > 0


def _texts(rows: pd.DataFrame) -> np.ndarray:
    cells = list(map(as_text, rows.to_numpy(object, na_value="").ravel()))
    return clean(pa.array(cells, pa.string())).to_numpy(zero_copy_only=False).reshape(rows.shape)


def _match(texts: np.ndarray, pattern: str) -> np.ndarray:
    return matches(pa.array(texts.ravel(), pa.string()), pattern).reshape(texts.shape) & (texts != "")


def _quote(row: pd.Series) -> str:
    return repr(" ".join(_texts(row.to_frame().T)[0]).strip()[:40].strip())


def _find_header(head: pd.DataFrame) -> int:
    """The position of the row of names: the fullest row of words at the top."""
    texts = _texts(head)
    filled, values = texts != "", _match(texts, _VALUE)
    counts, width = filled.sum(axis=1), (filled.mean(axis=0) > 0.1).sum()
    numeric = 2 * values[len(head) // 2 :].sum(axis=0) > filled[len(head) // 2 :].sum(axis=0)
    words = ~(values | (_match(texts, f"{MISSING}|{PLACEHOLDER}") & numeric)).any(axis=1)
    wide = 2 * counts > min(width, counts.max())
    wide[:-1] &= ~(_match(texts[:-1, 0], "# .*") & words[1:])  # a comment, unlike the name "# of calls"
    after_gap = np.diff(head.index, prepend=head.index[0]) > 1
    first_full = int(np.minimum(counts * wide, width).argmax())
    candidates = [at for at in range(first_full + 1) if wide[at]] or [0]
    if numeric.any():
        # A block such as "Region, North" may be as wide as the table; an empty line sets it off.
        above_values = np.flatnonzero((wide & words & after_gap & (filled & numeric).any(axis=1))[:_TAIL])
        candidates += list(above_values[:1])
    else:  # among words alone, a fuller row is as likely to be data
        candidates = [at for at in candidates if at == candidates[0] or after_gap[at]]
    header = max(candidates, key=lambda at: (words[at], counts[at], after_gap[at]))
    labels = texts[header][numeric & filled[header]]
    if len(labels) and values[header][numeric & filled[header]].all() and not _is_series(labels):
        raise ValueError(
            f"line {head.index[header]} ({_quote(head.iloc[header])}) looks like data, not column names; use "
            f"header_row=0 if the file has no names, header_row={head.index[header]} if these are the names, "
            "or separator=';' if it has one column, with decimal commas"
        )
    return int(header)


def _is_series(labels: np.ndarray) -> bool:
    """Whether values are names all the same: years, months, or 0, 1, 2."""
    periods = all(_match(labels, r"(?:19|20)\d\d(?:-\d\d-\d\d)?")) and all(labels[:-1] < labels[1:])
    return len(labels) > 1 and (periods or list(labels) == [str(at) for at in range(len(labels))])


def _starts_with_units(body: pd.DataFrame) -> bool:
    """Whether the first row has words such as EUR, (kg) or --- over the numbers, and little else."""
    texts = _texts(body.iloc[:_TAIL])
    if len(texts) < 3:
        return False
    values, dashes = _match(texts, _VALUE), _match(texts[0], "-+")
    words = dashes | (texts[0] != "") & ~_match(texts[0], f"{MISSING}|{PLACEHOLDER}")
    numeric = values[1:].mean(axis=0) > 0.5
    elsewhere = words & ~dashes & ~numeric & ~_match(texts[0], r"[(\[].*|(?i:text|string)")
    return bool((words & numeric).any() and not values[0].any() and not elsewhere.any() and len(words) > 1)


def _count_footer(body: pd.DataFrame, filled: np.ndarray) -> int:
    """How many rows at the end are totals or remarks."""
    count = 0
    while count < min(_TAIL, len(body) - 1) and _ends_in_footer(body.iloc[: len(body) - count], filled):
        count += 1
    return count if count < _TAIL else 0


def _ends_in_footer(body: pd.DataFrame, filled: np.ndarray) -> bool:
    last = len(body) - 1
    where, usual = np.flatnonzero(filled[last]), (filled[:_HEAD].mean(axis=0) > 0.5).sum()
    cells, above = _texts(body.iloc[[last], where])[0], _texts(body.iloc[: min(last, _HEAD), where[:1]])
    values = _match(cells, f"{_VALUE}|{PLACEHOLDER}|=.*")
    if values.all():
        return len(where) < usual and _adds_up(body.iloc[:, where])
    if re.fullmatch(_TOTAL, cells[0], re.IGNORECASE) and values[1:].all():
        return cells[0] not in above
    if re.search(rf"(?i)\b{_TOTAL}", cells[0]) and values.any() and _adds_up(body.iloc[:, where[values]]):
        return True
    if values[0] or 2 * len(where) > usual:
        return False
    # A customer of whom only the name is known is no remark, so ask for another sign.
    gaps = np.diff(body.index) > 1
    unlike = " " in cells[0] and not _match(above, ".* .*").any()
    prose = unlike or re.search(r"^[#*(©`-]|: |( .+){3}", cells[0])
    return bool((gaps[-3:].any() and gaps.mean() < 0.5) or (len(where) == 1 and prose))


def _adds_up(block: pd.DataFrame) -> bool:
    """Whether the last row is the sum of the others in the block's last column."""
    cells = Distinct.of(block.iloc[:, -1])
    for decimal in ".,":
        values = np.append(read_numbers(cells.texts, decimal), np.nan)[cells.codes]
        if (values[:-1] > 0).sum() > 2 and np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-4):
            return True
    return False


def _repeats(body: pd.DataFrame, header: pd.Series) -> np.ndarray:
    """Which rows are the header again, as where two exports were joined."""
    same = np.ones(len(body), bool)
    for at, name in header.dropna().items():
        if same.any():
            same &= (body[at] == name).to_numpy(bool, na_value=False)
    return same


def _check_lengths(body: pd.DataFrame, filled: np.ndarray, width: int) -> list[str]:
    lengths = body.notna().to_numpy().sum(axis=1)
    if (long := filled[:, width:].any(axis=1)).any():
        raise ValueError(
            f"line {body.index[long][0]} has {lengths[long][0]} cells, but there are {width} column names; "
            "put quotation marks around a cell that holds the separator, or name another, as in separator=';'"
        )
    if (lengths == lengths[0]).all() and lengths[0] >= width:
        return []
    odd = lengths != width
    return [
        f"Not every line has {width} cells ({odd.sum():,} in all, first line {body.index[odd][0]}). "
        "Cells that a line lacks were taken to be its last, and counted as missing."
    ]
