"""What `clusterlib segment` and `clusterlib predict` do."""

import argparse
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from .._output import whole_file, whole_files
from .._reading import convert, read_cells
from ..segments import load_segmentation, segment
from ._flags import column_options, with_flags
from ._labelled_csv import write_labelled

_FILE_OPTIONS = ("sheet", "separator", "encoding", "header_row", "footer_rows")


def segment_file(arguments: argparse.Namespace) -> None:
    paths = [arguments.out / name for name in ("segments.csv", "model.json", "report.html")]
    # The report's draft is left unwritten here, so an older report goes when the new labels come.
    with whole_files(*paths, inputs=[arguments.file]) as (labels_draft, model_draft, _report_draft):
        _progress(f"reading {arguments.file.name}")
        cells = read_cells(arguments.file, **_file_options(arguments))
        options = column_options(arguments, cells.table.columns)
        weightless = {name for name, weight in options["feature_weights"].items() if weight == 0}
        types = options["types"] | dict.fromkeys(weightless - set(options["describe"]), "ignore")
        frame, _ = cells.typed(types=types, decimal=arguments.decimal, dayfirst=arguments.dayfirst)
        result = segment(
            frame,
            n_clusters=arguments.clusters,
            min_share=arguments.min_share,
            random_state=arguments.seed,
            progress=_progress,
            **options,
        )
        _progress("writing the labels and the model")
        notes = [*result.notes, *write_labelled(cells.table, result.labels, labels_draft)]
        result.save(model_draft)
    if "segment" in frame and result.columns.loc["segment", "role"] == "clustered":
        notes.append("If that column holds an earlier result, pass types={'segment': 'ignore'}.")
    notes = [with_flags(note) for note in notes]
    _show(["", repr(result), "", *(f"- {note}" for note in notes), ""])

    if arguments.no_report:
        paths.pop()
    else:
        from ..segments.report import write_report

        _progress("making the report")
        try:
            write_report(replace(result, notes=notes), frame, paths[-1], source=arguments.file.name)
        except (ValueError, OSError) as error:
            raise OSError(f"{paths[0]} and {paths[1]} are written, but the report is not: {error}") from error
    _show(f"Wrote {path}" for path in paths)


def predict_file(arguments: argparse.Namespace) -> None:
    if (suffix := arguments.out.suffix.lower()) in (".xlsx", ".xls", ".parquet", ".json"):
        raise ValueError(f"--out is written as CSV, so it cannot end in {suffix}; end it in .csv or .tsv")
    with whole_file(arguments.out, inputs=[arguments.file, arguments.model]) as draft:
        model = load_segmentation(arguments.model)
        rules = {
            name: rule for name, rule in model.reading.items() if model.columns["role"][name] == "clustered"
        }
        _progress(f"reading {arguments.file.name}")
        like = next((rule["file"] for rule in rules.values() if "file" in rule), None)
        cells = read_cells(arguments.file, like=like, **_file_options(arguments))
        frame, _, notes = convert(
            cells.table.rename(columns=_respelt(cells.table.columns, rules)),
            rules=rules,
            separator=cells.opened.get("separator"),
            decimal=arguments.decimal,
            dayfirst=arguments.dayfirst,
        )
        _progress("labelling every row")
        labels = model.predict(frame, warn=False)
        notes = [*cells.notes, *notes, *model.check(frame), *write_labelled(cells.table, labels, draft)]
    for note in notes:
        print("clusterlib: warning:", with_flags(note), file=sys.stderr)
    counts = labels.value_counts()
    _show(f"{number:>3} {counts.get(number, 0):>9,}  {name}" for number, name in model.names.items())
    _show([f"Wrote {arguments.out}"])


def _respelt(names: Collection[str], wanted: Collection[Any]) -> dict[str, Any]:
    """The model's name for each column that differs from it only in capitals, spaces or underscores."""
    spellings = defaultdict(list)
    for name in names:
        spellings[re.sub("[ _]", "", name.casefold())].append(name)
    found = {name: spellings[re.sub("[ _]", "", str(name).casefold())] for name in wanted}
    return {own[0]: name for name, own in found.items() if len(own) == 1 and own[0] not in wanted}


def _file_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in _FILE_OPTIONS}


def _progress(step: str) -> None:
    """Standard error is kept for what went wrong."""
    _show([f"{step} ..."])


def _show(lines: Iterable[str]) -> None:
    encoding = sys.stdout.encoding or "utf-8"  # a console may lack the table's letters
    print("\n".join(lines).encode(encoding, "backslashreplace").decode(encoding), flush=True)
