"""The flags about columns and about reading a file, which several commands share."""

import argparse
from collections.abc import Collection
from typing import Any

FILE_OPTIONS = ("sheet", "separator", "encoding", "header_row", "footer_rows")
VALUE_OPTIONS = ("decimal", "dayfirst", "formats")
_IF_AMBIGUOUS = "Only needed where the file is ambiguous; the message then names the flag."


def given(arguments: argparse.Namespace, names: Collection[str]) -> dict[str, Any]:
    """Those of the options that the user has set."""
    return {name: getattr(arguments, name) for name in names if getattr(arguments, name) is not None}


def add_column_flags(parser: argparse.ArgumentParser, omit: Collection[str] = ()) -> None:
    group = parser.add_argument_group("columns", "Each flag takes one or more columns, and may be repeated.")
    for flag, metavar, meaning in (
        ("--describe", "COLUMN", "show for each segment, but never cluster on it: an outcome such as churn"),
        ("--ignore", "COLUMN", "leave out"),
        ("--interval", "COLUMN", "a number or a date, taken as it is"),
        ("--ratio", "COLUMN", "a positive amount, compared on a log scale"),
        ("--ordinal", "COLUMN[=LOW,...,HIGH]", "ranks; text needs its levels in order"),
        ("--nominal", "COLUMN", "categories, even if they are written as numbers"),
        ("--symmetric", "COLUMN", "two values that count alike"),
        ("--asymmetric", "COLUMN[=PRESENT]", "present (by default 1 or true) or absent"),
        ("--weight", "COLUMN=WEIGHT", "how much a column counts; 1 is usual, and 0 leaves it out"),
        ("--missing", "[COLUMN=]VALUE", "a value that means missing, in one column or in all"),
    ):
        if flag not in omit:
            group.add_argument(flag, metavar=metavar, nargs="+", action="extend", default=[], help=meaning)


def add_reading_flags(parser: argparse.ArgumentParser, description: str = _IF_AMBIGUOUS) -> None:
    group = parser.add_argument_group("reading", description)
    add = group.add_argument
    add("--sheet", metavar="NAME", help="a workbook's sheet (default: the only one with a table)")
    add("--separator", metavar="CHAR", type=_separator, help="what stands between cells, such as ';' or tab")
    add("--decimal", metavar=".|,", choices=(".", ","), help="the decimal mark")
    add("--encoding", metavar="NAME", help="such as cp1252 or utf-16 (default: UTF-8)")
    order = group.add_mutually_exclusive_group().add_argument
    order("--dayfirst", action="store_const", const=True, help="01/02/2024 is 1 February")
    order("--monthfirst", dest="dayfirst", action="store_const", const=False, help="01/02/2024 is 2 January")
    add(
        "--format",
        dest="formats",
        metavar="COLUMN=FORMAT",
        action=_ByColumn,
        help="how a column is written: dmy, mdy, ymd, 1930-2029, mm:ss, hh:mm, 1,234.5, 1.234,5, 1.2M, 12kg",
    )
    add("--header-row", metavar="N", type=count, help="the line with the column names, from 1; 0 for none")
    add("--footer-rows", metavar="N", type=count, help="rows at the end to leave out (default: totals)")


class _ByColumn(argparse.Action):
    """Gathers each COLUMN=VALUE in a dict."""

    def __call__(self, parser: Any, namespace: Any, word: Any, flag: str | None = None) -> None:
        column, _, value = word.rpartition("=")
        if not column or not value:
            raise argparse.ArgumentError(self, f"give a column and its format, as in lap=mm:ss, not {word!r}")
        setattr(namespace, self.dest, (getattr(namespace, self.dest) or {}) | {column: value})


def _separator(text: str) -> str:
    return "\t" if text.lower() in ("tab", r"\t") else text


def count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"give a whole number, 0 or more, not {text!r}")
    return int(text)
