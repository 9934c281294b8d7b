"""What `clusterlib segment`, `predict`, `report` and `sql` do."""

import argparse
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._describe import show_count
from .._notes import InputError, Note, Remedy
from .._output import whole_file, whole_files
from .._ownership import is_query, remember
from .._reading import Cells, Parsed, read_cells, write_labelled
from ..segments import Segmentation, load_segmentation, segment
from ..segments._encode import Labelled
from ..segments._explain import Explanation, explain
from ..segments._merge import merge_segments
from ..segments._missing_codes import mask_sure_codes
from ..segments._plan import types_to_read
from ..segments._segment import numbers_of_segments
from ..segments._segmentation import summary
from ._columns import column_options
from ._console import show, show_step, warn
from ._flags import FILE_OPTIONS, VALUE_OPTIONS, given
from ._labelled import is_labelled, is_result
from ._remedies import as_flag

DOUBTFUL = 3  # the exit status under --strict
CONFIDENCE_DECIMALS = 3

_WHOLE_NUMBER = r"0|-?[1-9]\d{0,14}"  # which no convention changes, and no spreadsheet rounds


def segment_file(arguments: argparse.Namespace) -> None:
    numbers_of_segments(arguments.clusters, arguments.min_share)  # refuses before the file is read
    paths = [arguments.out / name for name in ("segments.csv", "model.json", "report.html")]
    failure = None
    # An older report goes even where no new one is written, since it would describe other labels.
    with whole_files(*paths, inputs=[arguments.file], is_ours=is_result) as drafts:
        labels_draft, model_draft, report_draft = drafts
        cells = _read(arguments)
        options = column_options(arguments, cells.table)
        parsed = _parse(cells, options, arguments)
        search = {"n_clusters": arguments.clusters, "min_share": arguments.min_share}
        result = segment(parsed, **options, **search, random_state=arguments.seed, progress=show_step)
        rows = result.label_weighted(parsed, None)

        show_step("writing the labels and the model")
        notes = _write_labels(cells, result, rows, labels_draft, result.reading, arguments.details)
        result.save(model_draft)
        if not arguments.no_report:
            try:
                _write_report(result, rows, result, report_draft, arguments.file)
            except (ValueError, OSError) as error:
                report_draft.unlink(missing_ok=True)
                failure = error

    if "segment" in result.importance.index:
        notes.append(
            Note(
                "Column 'segment' was used.",
                remedies=(Remedy("types", {"segment": "ignore"}, "If it holds an earlier result"),),
            )
        )
    if (arguments.out / "segments.xlsx").exists():
        notes.append(Note("segments.xlsx is from an earlier run; `clusterlib report` writes a new one."))
    show("", repr(result), "", *(f"- {note.render(as_flag)}" for note in [*result.remarks, *notes]), "")
    if failure:
        raise OSError(f"{paths[0]} and {paths[1]} are written, but the report is not: {failure}") from failure
    show(*(f"Wrote {path}" for path in paths if path.exists()))


def predict_file(arguments: argparse.Namespace) -> int:
    suffix = arguments.out.suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods", ".parquet", ".json", ".gz", ".zip"):
        raise ValueError(f"--out is written as CSV, so it cannot end in {suffix}; end it in .csv or .tsv")
    result = load_segmentation(arguments.model)
    is_ours = partial(is_labelled, result=result)
    with whole_file(arguments.out, inputs=[arguments.file, arguments.model], is_ours=is_ours) as draft:
        cells, parsed = _read_for(result, arguments, whole=False)
        show_step("labelling every row")
        rows = result.label(parsed)
        doubts = result.doubts(rows)
        notes = _write_labels(cells, result, rows, draft, parsed.rules, arguments.details)
    if arguments.strict and not result.model.has_baselines:
        notes.append(Note("The model was saved in format 1, which lacks the data to check for drift."))
    warn([*cells.notes, *doubts, *notes])
    counts = np.bincount(rows.labels, minlength=result.n_clusters)
    show(*(f"{number:>3} {show_count(counts[number]):>9}  {name}" for number, name in result.names.items()))
    show(f"Wrote {arguments.out}")
    return DOUBTFUL if arguments.strict and doubts else 0


def report_file(arguments: argparse.Namespace) -> None:
    from ..segments._workbook import write_workbook

    result = load_segmentation(arguments.model)
    names = ["report.html", "segments.xlsx", "segments.csv", "model.json"]
    paths = [arguments.out / name for name in names]
    is_in_place = paths[-1].exists() and paths[-1].samefile(arguments.model)
    if is_in_place and not arguments.name and not arguments.merge:
        paths.pop()
    with whole_files(*paths, inputs=[arguments.file, arguments.model], is_ours=is_result) as drafts:
        cells, parsed = _read_for(result, arguments, whole=True)
        parsed = Parsed(_with_whole_numbers(parsed), parsed.rules, parsed.notes)
        result = _edited(result, parsed, arguments)
        rows = result.label_weighted(parsed, arguments.row_weight)
        now = explain(rows, result.model.cost_model)
        notes = [*cells.notes, *result.doubts(rows)]
        _write_report(result, rows, now, drafts[0], arguments.file)
        if not arguments.no_workbook:
            show_step("making the workbook")
            try:
                write_workbook(result, rows, now, drafts[1], as_flag)
            except InputError as error:
                notes.append(Note(f"No workbook was written: {error}."))
        notes += _write_labels(cells, result, rows, drafts[2], parsed.rules, details=True)
        for draft in drafts[3:]:
            result.save(draft)
    warn(notes)
    sizes = summary(result, len(rows.labels), rows.sizes(result.n_clusters))
    show("", sizes, "", *(f"Wrote {path}" for path in paths if path.exists()))


def sql_file(arguments: argparse.Namespace) -> None:
    result = load_segmentation(arguments.model)
    query = result.to_sql(arguments.table, dialect=arguments.dialect, names=arguments.names)
    content = f"{query};\n".encode()  # as bytes, since a console's encoding or line ends could change a level
    if arguments.out is None:
        sys.stdout.flush()
        sys.stdout.buffer.write(content)
        return
    with whole_file(arguments.out, inputs=[arguments.model], is_ours=is_query) as draft:
        draft.write_bytes(content)
    show(f"Wrote {arguments.out}")


def _read(arguments: argparse.Namespace, like: Any = None) -> Cells:
    show_step(f"reading {arguments.file.name}")
    return read_cells(arguments.file, like=like, **given(arguments, FILE_OPTIONS))


def _read_for(result: Segmentation, arguments: argparse.Namespace, *, whole: bool) -> tuple[Cells, Parsed]:
    rules = result.model.rules(whole=whole)
    if whole and arguments.row_weight:
        rules = {arguments.row_weight: {"kind": "number"}} | rules
    cells = _read(arguments, like=rules)
    return cells, cells.parse_by(rules, **given(arguments, VALUE_OPTIONS))


def _parse(cells: Cells, options: dict[str, Any], arguments: argparse.Namespace) -> Parsed:
    """A column that is left out is not read, so that nothing in it can stop the run."""
    weights = options["feature_weights"] if isinstance(options["feature_weights"], dict) else {}
    types = types_to_read(options["types"], weights, options["describe"], options["sample_weight"])
    parsed = cells.parse(
        types=types,
        missing=options["missing"],
        wanted=[*options["describe"], *weights],
        **given(arguments, VALUE_OPTIONS),
    )
    return mask_sure_codes(parsed, types)


def _with_whole_numbers(parsed: Parsed) -> pd.DataFrame:
    """For the workbook: the columns that the model does not read stay text, unless they plainly are not."""
    frame = parsed.frame.copy(deep=False)
    for name, column in frame.items():
        if name not in parsed.rules and isinstance(column.dtype, pd.StringDtype):
            filled = column.mask(column == "")
            frame[name] = (
                filled.astype("Int64") if filled.dropna().str.fullmatch(_WHOLE_NUMBER).all() else filled
            )
    return frame


def _edited(result: Segmentation, parsed: Parsed, arguments: argparse.Namespace) -> Segmentation:
    """Both flags count the segments as the saved model does."""
    numbers = np.arange(result.n_clusters)
    named = [(result.check_segment(number), name) for number, name in arguments.name]
    if arguments.merge:
        result, numbers = merge_segments(result, parsed, arguments.merge, arguments.row_weight)
    names: dict[int, str] = {}
    for number, name in named:
        if names.setdefault(int(numbers[number]), name) != name:
            raise ValueError(f"--name gives one segment two names, one of them {name!r}; keep one")
    return result.rename(names)


def _write_labels(
    cells: Cells, result: Segmentation, rows: Labelled, draft: Path, rules: Any, details: bool
) -> list[Note]:
    added = pd.DataFrame({"segment": rows.labels})
    if details:
        probabilities = result.probabilities(rows).to_numpy()
        added["segment_name"] = result.names[rows.labels].to_numpy()
        added["segment_confidence"] = probabilities[added.index, rows.labels].round(CONFIDENCE_DECIMALS)
    notes = write_labelled(cells, rules, added, draft)
    remember(draft)
    return notes


def _write_report(result: Segmentation, rows: Labelled, now: Explanation, draft: Path, source: Path) -> None:
    from ..segments import report

    show_step("making the report")
    page = report.render(result, rows, now, title=source.name, spell=as_flag)
    draft.write_text(page, "utf-8", errors="replace")  # a file's name need not be valid text
