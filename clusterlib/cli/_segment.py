"""The flags of `clusterlib segment` and `clusterlib predict`. `_labelling` does the work."""

import argparse
import re
from pathlib import Path

_SEGMENT_EXAMPLES = """\
examples:
  clusterlib segment customers.xlsx --out result
  clusterlib segment customers.csv --out result --clusters 3-5 --describe churned --ignore city
  clusterlib segment export.csv --out result --decimal , --dayfirst --ordinal tier=basic,silver,gold
"""


def add_commands(commands: argparse._SubParsersAction) -> None:
    segment = commands.add_parser(
        "segment",
        help="find and explain the segments of your own table",
        usage="%(prog)s FILE --out DIR [options]",
        description="Find the segments of a table, and write to DIR:\n"
        "  segments.csv  every row and column of FILE, and a column `segment`\n"
        "  model.json    for `clusterlib predict`\n"
        "  report.html   one page that opens offline\n"
        "No option is needed. Each automatic choice is printed, with the flag that overrules it.",
        epilog=_SEGMENT_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = segment.add_argument
    add("file", metavar="FILE", type=_path, help="a CSV, TSV, xlsx or Parquet table, a row for each customer")
    add(
        "--out", metavar="DIR", type=_path, required=True, help="made if needed; earlier results are replaced"
    )
    add(
        "--clusters", metavar="N|MIN-MAX", type=_clusters, help="how many segments (default: the best of 2-8)"
    )
    add(
        "--min-share",
        metavar="SHARE",
        type=_share,
        help="the smallest segment allowed (default: 0.02, or 2%%)",
    )
    add("--seed", metavar="N", type=_count, default=0, help="one seed gives one result (default: 0)")
    add("--no-report", action="store_true", help="skip report.html")
    _add_column_flags(segment)
    _add_reading_flags(segment, "Only needed where the file is ambiguous; the message then names the flag.")
    segment.set_defaults(run=lambda arguments: _run("segment_file", arguments))

    predict = commands.add_parser(
        "predict",
        help="put new rows in the segments of a saved model",
        usage="%(prog)s MODEL FILE --out FILE [options]",
        description="Give each row its segment, and report unseen categories and values far outside the "
        "fitted range. Columns go by name; only those that the model uses are needed.",
    )
    add = predict.add_argument
    add("model", metavar="MODEL", type=_path, help="the model.json that `clusterlib segment` wrote")
    add("file", metavar="FILE", type=_path, help="a CSV, TSV, xlsx or Parquet table")
    add(
        "--out",
        metavar="FILE",
        type=_path,
        required=True,
        help="a CSV file: the rows, with a column `segment`",
    )
    _add_reading_flags(predict, "FILE is read as the model's own table was, unless it plainly differs.")
    predict.set_defaults(run=lambda arguments: _run("predict_file", arguments))


def _add_column_flags(parser: argparse.ArgumentParser) -> None:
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
    ):
        group.add_argument(flag, metavar=metavar, nargs="+", action="extend", default=[], help=meaning)


def _add_reading_flags(parser: argparse.ArgumentParser, description: str) -> None:
    group = parser.add_argument_group("reading", description)
    add = group.add_argument
    add("--sheet", metavar="NAME", help="a workbook's sheet (default: the only one with a table)")
    add("--separator", metavar="CHAR", type=_separator, help="what stands between cells, such as ';' or tab")
    add("--decimal", metavar=".|,", choices=(".", ","), help="the decimal mark")
    add("--encoding", metavar="NAME", help="such as cp1252 or utf-16 (default: UTF-8)")
    order = group.add_mutually_exclusive_group().add_argument
    order("--dayfirst", action="store_const", const=True, help="01/02/2024 is 1 February")
    order("--monthfirst", dest="dayfirst", action="store_const", const=False, help="01/02/2024 is 2 January")
    add("--header-row", metavar="N", type=_count, help="the line with the column names, from 1; 0 for none")
    add("--footer-rows", metavar="N", type=_count, help="rows at the end to leave out (default: totals)")


def _run(command: str, arguments: argparse.Namespace) -> None:
    from . import _labelling
    from ._flags import with_flags

    try:
        getattr(_labelling, command)(arguments)
    except ValueError as error:
        raise ValueError(with_flags(str(error))) from error


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _separator(text: str) -> str:
    return "\t" if text.lower() in ("tab", r"\t") else text


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"give a whole number, 0 or more, not {text!r}")
    return int(text)


def _clusters(text: str) -> int | range:
    found = re.fullmatch(r"(\d+)(?:-(\d+))?", text)
    if not found or int(found[1]) > int(found[2] or found[1]):
        raise argparse.ArgumentTypeError(f"give a number such as 4, or a range such as 3-6, not {text!r}")
    return range(int(found[1]), int(found[2]) + 1) if found[2] else int(text)


def _share(text: str) -> float:
    if not re.fullmatch(r"(\d+\.?\d*|\.\d+)%?", text):
        raise argparse.ArgumentTypeError(f"give a share such as 0.05 or 5%, not {text!r}")
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)
