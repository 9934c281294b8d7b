"""What a sheet's XML tells and calamine does not: hidden parts, and cells that it would get wrong."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree
from zipfile import ZipFile

from ._formats import MAX_BYTES, MAX_COLUMNS

Place = tuple[int, int]  # a row from 1, and a column from 0

_SHEET_ROWS = 2**20
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_TAG = rb"<(?:\w+:)?"
_IS_HIDDEN = rb'\bhidden="(?:1|true)"'
_HAS_NO_WIDTH = rb'\bwidth="0(?:\.0\d*)?"'
_CELL = _TAG + rb'c (?=[^>]*\br="([A-Z]+)(\d+)")'
_FORMULA = _TAG + rb"f\b(?:[^>]*/>|[^>]*>[^<]*</[\w:]+>)"
_VALUE = rb"[^>]*>(?:" + _FORMULA + rb")?" + _TAG + rb"v>"
_NO_VALUE = rb"(?:" + _TAG + rb"v ?/>|" + _TAG + rb"v></[\w:]+>)?</(?:\w+:)?c>"
_NOT_TEXT = rb'(?![^>]*\bt="(?:s|str)")'
_IS_NUMBER = rb'(?![^>]*\bt="[^n])'


@dataclass
class SheetFacts:
    hidden_columns: set[int] = field(default_factory=set)
    hidden_rows: list[int] = field(default_factory=list)
    unsaved_formulas: list[str] = field(default_factory=list)
    # Error values, long integers, and numbers that are shown with leading zeros.
    texts: dict[Place, str] = field(default_factory=dict)
    n_cells: int = 0
    text_size: int = 0  # with each shared text spelt out; 0 where it cannot pass the limit
    area: int = 0  # of the rectangle from A1 to the furthest cells


def ods_facts(book: ZipFile, title: str) -> SheetFacts:
    facts = SheetFacts()
    counts = {"column": 0, "row": 0}
    is_wanted = False
    with book.open("content.xml") as content:
        for _, element in ElementTree.iterparse(content, ["start"]):
            tag = element.tag.removeprefix(_ODS_TABLE)
            if tag == "table":
                is_wanted = element.get(f"{_ODS_TABLE}name") == title
            elif is_wanted and tag in ("table-column", "table-row"):
                what = tag.removeprefix("table-")
                start = counts[what]
                counts[what] += int(element.get(f"{_ODS_TABLE}number-{what}s-repeated", 1))
                is_hidden = element.get(f"{_ODS_TABLE}visibility", "visible") != "visible"
                if is_hidden and what == "column":
                    facts.hidden_columns.update(range(start, counts[what])[:MAX_COLUMNS])
                elif is_hidden:
                    facts.hidden_rows.extend(range(start + 1, counts[what] + 1)[:_SHEET_ROWS])
            element.clear()
    return facts


def xlsx_facts(book: ZipFile, title: str) -> SheetFacts:
    xml = book.read(_part_of(book, title))
    facts = SheetFacts()
    for tag in re.findall(_TAG + rb"col [^>]*(?:%b|%b)[^>]*>" % (_IS_HIDDEN, _HAS_NO_WIDTH), xml):
        ends = dict(re.findall(rb'\b(min|max)="(\d+)"', tag))
        facts.hidden_columns.update(range(int(ends[b"min"]) - 1, int(ends[b"max"]))[:MAX_COLUMNS])
    facts.hidden_rows += map(
        int, re.findall(_TAG + rb"row (?=[^>]*" + _IS_HIDDEN + rb')[^>]*\br="(\d+)"', xml)
    )

    letters = re.findall(rb' r="([A-Z]+)\d', xml)
    height = max(map(int, re.findall(_TAG + rb'row [^>]*?\br="(\d+)"', xml)), default=0)
    facts.area = height * (1 + max(map(_column, set(letters)), default=0))
    facts.n_cells = len(letters)
    facts.text_size = _text_size(book, xml, len(letters))

    # Each search of the cells is slow, so a quick one goes first.
    if re.search(rb"[<:]f[ >]", xml):
        unsaved = re.findall(_CELL + _NOT_TEXT + rb"[^>]*>" + _FORMULA + _NO_VALUE, xml)
        facts.unsaved_formulas = [b"".join(name).decode() for name in unsaved]
    if re.search(rb"v>(?:#|-?\d{16})", xml):
        facts.texts.update(_cells(xml, _NOT_TEXT + _VALUE + rb"(#[^<]*|-?\d{16,})<"))
    for style, n_digits in _padded_styles(book).items():
        pattern = _IS_NUMBER + rb'(?=[^>]*\bs="%d")' % style + _VALUE + rb"(\d+)<"
        facts.texts.update((place, digits.zfill(n_digits)) for place, digits in _cells(xml, pattern))
    return facts


def _text_size(book: ZipFile, xml: bytes, n_cells: int) -> int:
    """A text is stored once, however many cells hold it."""
    if "xl/sharedStrings.xml" not in book.namelist():
        return 0
    lengths = [len(text) for text in book.read("xl/sharedStrings.xml").split(b"</si>")]
    if max(lengths) * n_cells <= MAX_BYTES:
        return 0
    return sum(lengths[int(number)] for number in re.findall(rb'\bt="s"' + _VALUE + rb"(\d+)<", xml))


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
