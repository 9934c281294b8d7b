"""The flags of `clusterlib segment`, `predict`, `report` and `sql`. `_labelling` does the work."""

import argparse
import re
from functools import partial
from pathlib import Path

from ._flags import add_column_flags, add_reading_flags, count

_FILE = "a CSV, TSV, Excel or Parquet table"
_MODEL = "the model.json that `clusterlib segment` wrote"
_DETAILS = "add each row's segment_name and segment_confidence"
_AS_BEFORE = "FILE is read as the model's own table was, unless it plainly differs."
_SEGMENT_EXAMPLES = """\
examples:
  clusterlib segment customers.xlsx --out result
  clusterlib segment customers.csv --out result --clusters 3-5 --describe churned --ignore city
  clusterlib segment export.csv --out result --decimal , --dayfirst --ordinal tier=basic,silver,gold
"""


def add_commands(commands: argparse._SubParsersAction) -> None:
    _add_segment(commands)
    _add_predict(commands)
    _add_report(commands)
    _add_sql(commands)


def _add_segment(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "segment",
        help="find and explain the segments of your own table",
        usage="%(prog)s FILE --out DIR [options]",
        description="Find the segments of a table, and write to DIR:\n"
        "  segments.csv  every row and column of FILE, and a column `segment`\n"
        "  model.json    for `clusterlib predict`, `report` and `sql`\n"
        "  report.html   one page that opens offline\n"
        "No option is needed. Each automatic choice is printed, with the flag that overrules it.",
        epilog=_SEGMENT_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("file", metavar="FILE", type=_path, help=f"{_FILE}, with a row for each customer")
    add("--out", metavar="DIR", type=_path, required=True, help="earlier results in it are replaced")
    add("--clusters", metavar="N|MIN-MAX", type=_clusters, help="how many (default: the best of 2-8)")
    add("--min-share", metavar="SHARE", type=_share, help="the smallest segment allowed (default: 2%%)")
    add("--seed", metavar="N", type=count, default=0, help="one seed gives one result (default: 0)")
    add("--row-weight", metavar="COLUMN", help="how much each row counts, as in a weighted survey")
    add("--equal-weights", action="store_true", help="let every usable column count the same")
    add("--details", action="store_true", help=_DETAILS)
    add("--no-report", action="store_true", help="skip report.html")
    add_column_flags(parser)
    add_reading_flags(parser)
    parser.set_defaults(run=partial(_run, "segment_file"))


def _add_predict(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "predict",
        help="put new rows in the segments of a saved model",
        usage="%(prog)s MODEL FILE --out FILE [options]",
        description="Give each row its segment, and warn of unseen values, blank rows and drift. "
        "Columns go by name; only those that have a weight are needed.",
    )
    add = parser.add_argument
    add("model", metavar="MODEL", type=_path, help=_MODEL)
    add("file", metavar="FILE", type=_path, help=_FILE)
    add("--out", metavar="FILE", type=_path, required=True, help="a CSV file: the rows, and `segment`")
    add("--details", action="store_true", help=_DETAILS)
    add("--strict", action="store_true", help="exit with status 3 if the rows draw a warning")
    add_reading_flags(parser, _AS_BEFORE)
    parser.set_defaults(run=partial(_run, "predict_file"))


def _add_report(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "report",
        help="merge and name segments, and write the report and a workbook",
        usage="%(prog)s MODEL FILE --out DIR [options]",
        description="Describe FILE's rows by a saved model's segments, and write report.html, segments.xlsx, "
        "segments.csv and model.json to DIR. --name and --merge count the segments as MODEL does.",
    )
    add = parser.add_argument
    repeated = partial(add, nargs="+", action="extend", default=[])
    add("model", metavar="MODEL", type=_path, help=_MODEL)
    add("file", metavar="FILE", type=_path, help=f"{_FILE}; usually the one that was segmented")
    add("--out", metavar="DIR", type=_path, required=True, help="earlier results in it are replaced")
    repeated("--name", metavar="N=NAME", type=_naming, help="name a segment, as in 0=Loyal")
    repeated("--merge", metavar="N,N", type=_group, help="make some segments one, as in 3,4")
    add("--row-weight", metavar="COLUMN", help="the column of row weights (default: as at the fit)")
    add("--no-workbook", action="store_true", help="skip segments.xlsx")
    add_reading_flags(parser, _AS_BEFORE)
    parser.set_defaults(run=partial(_run, "report_file"))


def _add_sql(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "sql",
        help="print a saved model as an SQL query",
        description="Print a SELECT of a table's columns and `segment`. The table's columns must be typed.",
    )
    add = parser.add_argument
    add("model", metavar="MODEL", type=_path, help=_MODEL)
    add("--table", metavar="NAME", default="customers", help="the table to select from (default: customers)")
    add("--dialect", metavar="NAME", default="duckdb", help="such as sqlite or postgres (default: duckdb)")
    add("--names", choices=("lower", "upper"), help="if the database folded the columns' names to that case")
    add("--out", metavar="FILE", type=_path, help="write it there instead")
    parser.set_defaults(run=partial(_run, "sql_file"))


def _run(command: str, arguments: argparse.Namespace) -> int | None:
    from . import _labelling

    return getattr(_labelling, command)(arguments)


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _clusters(text: str) -> int | range:
    found = re.fullmatch(r"(\d+)(?:-(\d+))?", text)
    if not found or int(found[1]) > int(found[2] or found[1]):
        raise argparse.ArgumentTypeError(f"give a number such as 4, or a range such as 3-6, not {text!r}")
    return range(int(found[1]), int(found[2]) + 1) if found[2] else int(text)


def _share(text: str) -> float:
    if not re.fullmatch(r"(\d+\.?\d*|\.\d+)%?", text):
        raise argparse.ArgumentTypeError(f"give a share such as 0.05 or 5%, not {text!r}")
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def _naming(text: str) -> tuple[int, str]:
    segment, _, name = text.partition("=")
    if not segment.strip().isdecimal() or not name.strip():
        raise argparse.ArgumentTypeError(f"give a segment's number and its name, as in 0=Loyal, not {text!r}")
    return int(segment), name.strip()


def _group(text: str) -> list[int]:
    if not re.fullmatch(r"\d+(, ?\d+)+", text):
        raise argparse.ArgumentTypeError(f"give segments' numbers between commas, as in 3,4, not {text!r}")
    return [int(segment) for segment in text.split(",")]
