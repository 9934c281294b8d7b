"""`clusterlib study`: the paper's protocol on one's own labelled table."""

import argparse
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._notes import InputError, Note
from ._console import show, warn
from ._flags import FILE_OPTIONS, VALUE_OPTIONS, add_column_flags, add_reading_flags, given
from ._reproduce import add_protocol_flags, protocol_options

if TYPE_CHECKING:
    from ..datasets import Dataset

NOTEBOOK = "30"
MAX_CLASSES = 50
MAX_WORK = 50_000_000  # rows x columns x classes; with much more, a cell would run into its time-out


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
    add_column_flags(study, omit=("--describe", "--weight"))
    add_reading_flags(study)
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
    from ._columns import column_options, find_column

    cells = read_cells(file, **given(arguments, FILE_OPTIONS))
    label = find_column(arguments.label, "label", cells.table.columns)
    options = column_options(arguments, cells.table)
    # Read as text, so that a class "unknown" among the classes 1, 2 and 3 is not taken for a stray word.
    types = options["types"] | {label: "nominal"}
    value_options = given(arguments, VALUE_OPTIONS) | {"missing": options["missing"]}
    parsed = cells.parse(types=types, **value_options)
    with warnings.catch_warnings(record=True, action="always") as caught:
        data = Dataset.from_table(parsed.frame, label, name=file.stem, types=types)
        _check_size(data, label)
        paper.run_study(data, n_runs=1, gammas=[1])
    messages = dict.fromkeys(str(warning.message) for warning in caught)
    warn([*parsed.notes, *map(Note, messages)])
    read_options = given(arguments, FILE_OPTIONS) | value_options
    return data, {"file": str(file), "label": label, "types": types, "read_options": read_options}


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
