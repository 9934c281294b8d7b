"""Whether a file is a command's earlier output. A labelled table bears no mark, so a model vouches for it."""

from pathlib import Path

import pandas as pd

from .._ownership import is_model, is_report, is_workbook
from .._reading import bare_name
from ..segments import Segmentation, load_segmentation

_DETAILS = ["segment", "segment_name", "segment_confidence"]
_SEGMENT_NUMBER = r"[1-4]?\d"


def is_result(path: Path) -> bool:
    """For the files that `segment` and `report` write into a folder."""
    if path.name == "segments.csv":
        return is_labelled(path, load_segmentation(path.with_name("model.json")))
    return {"model.json": is_model, "report.html": is_report, "segments.xlsx": is_workbook}[path.name](path)


def is_labelled(path: Path, result: Segmentation) -> bool:
    """Whether the file holds rows such as the model reads, and ends in the columns that we add."""
    with path.open("rb") as file:
        if file.readline().endswith(b"\r\n"):  # a spreadsheet has saved it since
            return False
    options = {"sep": "\t" if path.suffix.lower() == ".tsv" else ",", "dtype": str, "na_filter": False}
    header = list(pd.read_csv(path, nrows=0, **options))
    if header[-3:] == _DETAILS:
        return True
    shared = set(map(bare_name, header[:-1])) & set(map(bare_name, result.reading))
    if header[-1] != "segment" or not shared:
        return False
    labels = pd.read_csv(path, usecols=["segment"], **options)["segment"]
    if not labels.drop_duplicates().str.fullmatch(_SEGMENT_NUMBER).all():
        return False
    # Any model of ours numbers its largest segment 0. A few rows may lack that one.
    if (labels == "0").any():
        return True
    predicted = result.predict(pd.read_csv(path, **options), warn=False)
    return predicted.astype(str).tolist() == labels.tolist()
