"""Whether a file is a command's earlier output. A labelled table bears no mark, so a model vouches for it."""

from pathlib import Path

import pandas as pd

from .._ownership import is_model, is_remembered, is_report, is_workbook, passes
from ..segments import Segmentation, load_segmentation

_DETAILS = ["segment", "segment_name", "segment_confidence"]
_ROWS_COMPARED = 1000
_LEAST_AGREEMENT = 0.9  # not all: another version may have read a few cells otherwise


def is_result(path: Path) -> bool:
    """For the files that `segment` and `report` write into a folder."""
    if path.name == "segments.csv":
        return is_labelled(path, load_segmentation(path.with_name("model.json")))
    return {"model.json": is_model, "report.html": is_report, "segments.xlsx": is_workbook}[path.name](path)


def is_labelled(path: Path, result: Segmentation) -> bool:
    """Whether we wrote these very bytes, or the file ends in the labels that the model gives its rows."""
    if passes(is_remembered, path):
        return True
    with path.open("rb") as file:
        if file.readline().endswith(b"\r\n"):  # a spreadsheet has saved it since
            return False
    separator = "\t" if path.suffix.lower() == ".tsv" else ","
    table = pd.read_csv(path, sep=separator, dtype=str, na_filter=False, nrows=_ROWS_COMPARED)
    if list(table)[-3:] == _DETAILS:
        return True
    if list(table)[-1] != "segment":
        return False
    labels = table.pop("segment").astype(int)
    as_read = table.rename(columns={"segment_input": "segment"}).replace("^'", "", regex=True)
    return bool((result.predict(as_read, warn=False) == labels).mean() >= _LEAST_AGREEMENT)
