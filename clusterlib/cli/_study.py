"""`clusterlib study`: the paper's protocol on one's own labelled table."""

import argparse
import inspect
import sys
import warnings
from pathlib import Path
from typing import Any

from .._notes import InputError
from ._reproduce import add_protocol_flags, protocol_options
from ._segment import _add_reading_flags

NOTEBOOK = "30"
MAX_CLASSES = 50
TYPE_FLAGS = {
    "ignore": ("COLUMN", "leave out"),
    "interval": ("COLUMN", "a number or a date, taken as it is"),
    "ratio": ("COLUMN", "a positive amount, compared on a log scale"),
    "ordinal": ("COLUMN[=LOW,...,HIGH]", "ranks; text needs its levels in order"),
    "nominal": ("COLUMN", "categories, even if they are written as numbers"),
    "symmetric": ("COLUMN", "two values that count alike"),
    "asymmetric": ("COLUMN[=PRESENT]", "present (by default 1 or true) or absent"),
}


def add_commands(commands: argparse._SubParsersAction) -> None:
    study = commands.add_parser(
        "study",
        help="run the paper's comparison on your own labelled table",
        usage="%(prog)s FILE --label COLUMN --out DIR [options]",
        description="Compare k-means with k-prototypes on a table whose classes are known, by running "
        "notebook 30. It goes, with its tables and figures, to a folder in DIR that is named after the "
        "seed, the runs and the gammas, so that a sweep over those overwrites nothing.",
    )
    add = study.add_argument
    add("file", metavar="FILE", type=Path, help="a CSV, TSV, xlsx or Parquet table")
    add("--label", metavar="COLUMN", required=True, help="the known classes, which no algorithm sees")
    add("--out", metavar="DIR", type=Path, required=True, help="made if needed")
    add_protocol_flags(study)
    group = study.add_argument_group("columns", "Each flag takes one or more columns, and may be repeated.")
    for kind, (metavar, meaning) in TYPE_FLAGS.items():
        group.add_argument(f"--{kind}", metavar=metavar, nargs="+", action="extend", default=[], help=meaning)
    _add_reading_flags(study, "Only needed where the file is ambiguous; the message then names the flag.")
    study.set_defaults(run=_study)


def _study(arguments: argparse.Namespace) -> None:
    import pandas as pd

    from .. import paper
    from .._notebooks import find_notebook, run_notebook

    file = arguments.file.expanduser().resolve()
    out = arguments.out.expanduser()
    protocol = protocol_options(arguments)
    parameters = {
        "file": str(file),
        "label": " ".join(arguments.label.split()),  # as the reader tidies a header
        "types": _types(arguments),
        "read_options": _read_options(arguments),
        "output": str(out.resolve()),
    }
    data = _checked_dataset(file, parameters["label"], parameters["types"], parameters["read_options"])
    folder = out / paper.sweep_name(**protocol)
    notebook = find_notebook(NOTEBOOK)
    executed = folder / notebook.name

    n_classes = data.labels.nunique()
    _show(f"Studying {len(data.features):,} rows in {n_classes} classes. {data.note}".rstrip())
    run_notebook(notebook, parameters | protocol, cwd=Path.cwd(), save_as=executed.resolve(), progress=True)
    runs = pd.read_csv(folder / "runs.csv", float_precision="round_trip").assign(dataset=data.name)
    for sentence in paper.findings(runs, data):
        _show(f"- {sentence}")
    _show(f"The notebook, tables and figures are in {folder}.")


def _types(arguments: argparse.Namespace) -> dict[str, Any]:
    types: dict[str, Any] = {}
    for kind in TYPE_FLAGS:
        for word in getattr(arguments, kind):
            name = word
            declared: Any = kind
            if kind in ("ordinal", "asymmetric") and "=" in word:
                name, _, value = word.partition("=")
                levels = [level.strip() for level in value.split(",")]
                declared = levels if kind == "ordinal" else {kind: value}
            if types.setdefault(name, declared) != declared:
                raise ValueError(f"column {name!r} is given two types, one of them by --{kind}; keep one")
    return types


def _read_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The reading flags that were given. Each has the name of its option in `read_table`."""
    from .. import read_table

    given = {name: getattr(arguments, name, None) for name in inspect.signature(read_table).parameters}
    return {name: value for name, value in given.items() if value not in (None, [])}


def _checked_dataset(file: Path, label: str, types: dict[str, Any], read_options: dict[str, Any]) -> Any:
    """Do here what the notebook will do first, so that bad input gets one line and leaves no file."""
    from .. import Dataset, paper, read_table

    with warnings.catch_warnings(record=True, action="always") as caught:
        table = read_table(file, types=types, **read_options)
        data = Dataset.from_table(table, label, name=file.stem, types=types)
        n_classes = data.labels.nunique()
        if n_classes > MAX_CLASSES:
            raise InputError(
                f"the label {label!r} has {n_classes:,} classes, past the limit of {MAX_CLASSES}; "
                "choose a column of classes, or group its values",
                label,
            )
        paper.run_study(data, n_runs=1, gammas=[1])
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        print("clusterlib: warning:", message, file=sys.stderr)
    return data


def _show(line: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"  # a console may lack the table's letters
    print(line.encode(encoding, "backslashreplace").decode(encoding), flush=True)
