"""The sheet in which the teacher types the written marks. A run adds rows to it, and never drops one."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from clusterlib._output import whole_file

from .outputs import checksum

COLUMNS = ["answer", "mark", "comment"]


def answer_key(assignment: str, student: str, answer: str) -> str:
    """Such as `week1/007 #3fa2c1`, which no spreadsheet takes for a number or a formula.

    The checksum ties a mark to the words that earned it, so a new answer gets a new row.
    """
    return f"{assignment}/{student} #{checksum(answer.encode())[:6]}"


@dataclass
class WrittenMarks:
    path: Path
    text: str
    delimiter: str
    header: list[str]
    rows: list[dict[str, str]]

    @classmethod
    def read(cls, path: Path) -> "WrittenMarks":
        try:
            text = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
        except UnicodeDecodeError:
            raise ValueError(f"{path} is not in UTF-8; save it again as 'CSV UTF-8'") from None
        text = text or ",".join(COLUMNS) + "\r\n"
        delimiter = max(",;\t", key=text.splitlines()[0].count)
        header, *lines = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        header = [name.strip().lower() for name in header]
        if not set(COLUMNS) <= set(header):
            raise ValueError(f"{path} must start with the columns {', '.join(COLUMNS)}; nothing was changed")
        return cls(path, text, delimiter, header, [dict(zip(header, line, strict=False)) for line in lines])

    def look_up(self, key: str, out_of: float) -> tuple[float | None, str]:
        """The mark, or None while there is none, and the comment."""
        rows = [row for row in self.rows if row.get("answer") == key and row.get("mark", "").strip()]
        if not rows:
            return None, ""
        if len(rows) > 1:
            raise ValueError(f"{self.path.name} has {len(rows)} marks for this answer")
        typed = rows[0]["mark"].strip().replace(",", ".")
        if not re.fullmatch(r"\d*\.?\d+", typed) or float(typed) > out_of:
            raise ValueError(f"the written mark {typed!r} is not a number from 0 to {out_of:g}")
        return float(typed), rows[0].get("comment", "")

    def add(self, keys: list[str]) -> None:
        """Give each new answer an empty row, after the teacher's own text."""
        known = {row.get("answer") for row in self.rows}
        new = [{"answer": key} for key in keys if key not in known]
        if not new:
            return
        sheet = io.StringIO(newline="")
        sheet.write(self.text if self.text.endswith(("\n", "\r")) else self.text + "\r\n")
        csv.DictWriter(sheet, self.header, delimiter=self.delimiter).writerows(new)
        with whole_file(self.path, is_ours=lambda path: self.read(path).text == self.text) as draft:
            draft.write_bytes(sheet.getvalue().encode("utf-8-sig"))
