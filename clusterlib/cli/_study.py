"""`clusterlib study`: the paper's protocol on one's own labelled table."""

import argparse
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._notes import InputError, Note
from ._console import show, warn
from ._reproduce import add_protocol_flags, protocol_options
from ._segment import _add_reading_flags

if TYPE_CHECKING:
    from ..datasets import Dataset

NOTEBOOK = "30"
MAX_CLASSES = 50
MAX_WORK = 50_000_000  # rows x columns x classes; with much more, a cell would run into its time-out
FILE_OPTIONS = ("sheet", "separator", "encoding", "header_row", "footer_rows")
VALUE_OPTIONS = ("decimal", "dayfirst", "formats")
COLUMN_FLAGS = {
    "ignore": ("COLUMN", "leave out"),
    "interval": ("COLUMN", "a number or a date, taken as it is"),
    "ratio": ("COLUMN", "a positive amount, compared on a log scale"),
    "ordinal": ("COLUMN[=LOW,...,HIGH]", "ranks; text needs its levels in order"),
    "nominal": ("COLUMN", "categories, even if they are written as numbers"),
    "symmetric": ("COLUMN", "two values that count alike"),
    "asymmetric": ("COLUMN[=PRESENT]", "present (by default 1 or true) or absent"),
    "missing": ("[COLUMN=]VALUE", "a value that means missing, in one column or in all"),
}


def add_commands(commands: argparse._SubParsersAction) -> None:
    study = commands.add_parser(
        "study",
        help="run the paper's comparison on your own labelled table",
        usage="%(prog)s FILE --label COLUMN --out DIR [options]",
        description="Compare k-means with k-prototypes on a table whose classes are known, by running "
        "notebook 30. It goes, with its tables and figures, to a folder in DIR that is named after the "
        "seed, the runs and the gammas, so that a sweep over those overwrites nothing. Another table "
        "or label gets a folder of its own.",
    )
    add = study.add_argument
    add("file", metavar="FILE", type=Path, help="a CSV, TSV, xlsx or Parquet table")
    add("--label", metavar="COLUMN", required=True, help="the known classes, which no algorithm sees")
    add("--out", metavar="DIR", type=Path, required=True, help="made if needed")
    add_protocol_flags(study)
    group = study.add_argument_group("columns", "Each flag takes one or more columns, and may be repeated.")
    for kind, (metavar, meaning) in COLUMN_FLAGS.items():
        group.add_argument(f"--{kind}", metavar=metavar, nargs="+", action="extend", default=[], help=meaning)
    _add_reading_flags(study, "Only needed where the file is ambiguous; the message then names the flag.")
    # `column_options` also reads these flags of `segment`, which a study has no use for.
    study.set_defaults(run=_study, row_weight=None, weight=[], equal_weights=False, describe=[])


def _study(arguments: argparse.Namespace) -> None:
    import pandas as pd

    from .. import paper
    from .._notebooks import find_notebook, run_notebook

    file = arguments.file.expanduser().resolve()
    out = arguments.out.expanduser()
    protocol = protocol_options(arguments)
    data, parameters = _checked_input(file, arguments)
    folder, _ = paper.study_folder(data, out, paper.sweep_name(**protocol), file=file, sheet=arguments.sheet)
    parameters |= protocol | {"output": str(out.resolve())}
    notebook = find_notebook(NOTEBOOK)
    executed = (folder / notebook.name).resolve()

    show(f"Studying {len(data.features):,} rows in {data.labels.nunique()} classes. {data.note}".rstrip())
    run_notebook(notebook, parameters, cwd=Path.cwd(), save_as=executed, progress=True)
    runs = pd.read_csv(folder / "runs.csv").assign(dataset=data.name)
    show(*(f"- {sentence}" for sentence in paper.findings(runs, data)))
    show(f"The notebook, tables and figures are in {folder}.")


def _checked_input(file: Path, arguments: argparse.Namespace) -> tuple["Dataset", dict[str, Any]]:
    """Do here what the notebook will do first, so that bad input gets one line and leaves no file.

    The second result is the parameters with which the notebook reads the same table.
    """
    from .. import paper
    from .._reading import read_cells
    from ..datasets import Dataset
    from ._flags import _column, column_options

    cells = read_cells(file, **_given(arguments, FILE_OPTIONS))
    label = _column(arguments.label, "label", cells.table.columns)
    options = column_options(arguments, cells.table)
    # Read as text, so that a class "unknown" among the classes 1, 2 and 3 is not taken for a stray word.
    types = options["types"] | {label: "nominal"}
    value_options = _given(arguments, VALUE_OPTIONS) | {"missing": options["missing"]}
    parsed = cells.parse(types=types, **value_options)
    with warnings.catch_warnings(record=True, action="always") as caught:
        data = Dataset.from_table(parsed.frame, label, name=file.stem, types=types)
        _check_size(data, label)
        paper.run_study(data, n_runs=1, gammas=[1])
    messages = dict.fromkeys(str(warning.message) for warning in caught)
    warn([*parsed.notes, *map(Note, messages)])
    read_options = _given(arguments, FILE_OPTIONS) | value_options
    return data, {"file": str(file), "label": label, "types": types, "read_options": read_options}


def _given(arguments: argparse.Namespace, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in names if getattr(arguments, name) is not None}


def _check_size(data: "Dataset", label: str) -> None:
    from .._table.schema import declare

    n_classes = data.labels.nunique()
    if n_classes > MAX_CLASSES:
        raise InputError(
            f"the label {label!r} has {n_classes:,} classes, past the limit of {MAX_CLASSES}; "
            "choose a column of classes, or group its values",
            label,
        )
    n_columns = sum(column.is_used for column in declare(data.features, data.types))
    most_rows = MAX_WORK // (n_columns * n_classes)
    if len(data.features) > most_rows:
        raise InputError(
            f"with {n_columns:,} columns and {n_classes} classes, the limit is {most_rows:,} rows, "
            f"and this table has {len(data.features):,}; study a sample of them"
        )
