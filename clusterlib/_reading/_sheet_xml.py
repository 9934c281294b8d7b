"""What an xlsx sheet's XML tells and calamine does not: hidden parts, and cells that it would get wrong."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree import ElementTree
from zipfile import ZipFile

Place = tuple[int, int]  # a row from 1, and a column from 0

_TAG = rb"<(?:\w+:)?"
_IS_HIDDEN = rb'\bhidden="(?:1|true)"'
_CELL = _TAG + rb'c (?=[^>]*\br="([A-Z]+)(\d+)")'
_FORMULA = _TAG + rb"f\b(?:[^>]*/>|[^>]*>[^<]*</[\w:]+>)"
_VALUE = rb"[^>]*>(?:" + _FORMULA + rb")?" + _TAG + rb"v>"
_NO_VALUE = rb"(?:" + _TAG + rb"v ?/>|" + _TAG + rb"v></[\w:]+>)?</(?:\w+:)?c>"
_NOT_TEXT = rb'(?![^>]*\bt="(?:s|str)")'
_IS_NUMBER = rb'(?![^>]*\bt="[^n])'


@dataclass
class SheetFacts:
    hidden_columns: set[int]
    hidden_rows: list[int]
    unsaved_formulas: list[Place]
    texts: dict[Place, str]  # error values, long integers, and numbers that are shown with leading zeros
    n_cells: int
    area: int  # of the rectangle from A1 to the furthest cells


def sheet_facts(book: ZipFile, title: str) -> SheetFacts:
    xml = book.read(_part_of(book, title))
    hidden_columns: set[int] = set()
    for tag in re.findall(_TAG + rb"col [^>]*" + _IS_HIDDEN + rb"[^>]*>", xml):
        ends = dict(re.findall(rb'\b(min|max)="(\d+)"', tag))
        hidden_columns.update(range(int(ends[b"min"]) - 1, int(ends[b"max"])))
    hidden_rows = re.findall(_TAG + rb"row (?=[^>]*" + _IS_HIDDEN + rb')[^>]*\br="(\d+)"', xml)

    letters = re.findall(rb' r="([A-Z]+)\d', xml)
    width = 1 + max(map(_column, set(letters)), default=0)
    height = max(map(int, re.findall(_TAG + rb'row [^>]*?\br="(\d+)"', xml)), default=0)

    # Each search of the cells is slow, so a quick one goes first.
    unsaved = []
    if re.search(rb"[<:]f[ >]", xml):
        unsaved = [place for place, _ in _cells(xml, _NOT_TEXT + rb"[^>]*>(" + _FORMULA + rb")" + _NO_VALUE)]
    texts: dict[Place, str] = {}
    if re.search(rb"v>(?:#|-?\d{16})", xml):
        texts.update(_cells(xml, _NOT_TEXT + _VALUE + rb"(#[^<]*|-?\d{16,})<"))
    for style, n_digits in _padded_styles(book).items():
        pattern = _IS_NUMBER + rb'(?=[^>]*\bs="%d")' % style + _VALUE + rb"(\d+)<"
        texts.update((place, digits.zfill(n_digits)) for place, digits in _cells(xml, pattern))
    return SheetFacts(
        hidden_columns, list(map(int, hidden_rows)), unsaved, texts, len(letters), width * height
    )


def _cells(xml: bytes, pattern: bytes) -> Iterator[tuple[Place, str]]:
    for letters, row, found in re.findall(_CELL + pattern, xml):
        yield (int(row), _column(letters)), found.decode()


def _column(letters: bytes) -> int:
    """A is 0, and AA is 26."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number - 1


def _part_of(book: ZipFile, title: str) -> str:
    sheets = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    sheet = next(sheet for sheet in sheets if sheet.get("name") == title)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _padded_styles(book: ZipFile) -> dict[int, int]:
    """The digits that each style pads a number to: the postcode 01234 is stored as 1234, in style 00000."""
    if "xl/styles.xml" not in book.namelist():
        return {}
    styles = ElementTree.fromstring(book.read("xl/styles.xml"))
    formats = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind(".//{*}numFmt")}
    shown = [formats.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/{*}xf")]
    return {style: len(code) for style, code in enumerate(shown) if re.fullmatch("0{2,}", code)}
