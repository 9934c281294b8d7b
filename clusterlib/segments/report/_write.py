"""Run the report's notebook, and turn its prose and outputs into a page."""

import tempfile
from pathlib import Path

import pandas as pd

from ..._output import whole_file
from .._segmentation import Segmentation

FOLDER = Path(__file__).parent


def write_report(result: Segmentation, frame: pd.DataFrame, path: Path, *, source: str) -> None:
    """Write the report on `result`, which was fitted on `frame`, read from the file named `source`."""
    from nbconvert import TemplateExporter

    from ..._notebooks import run_notebook

    source = source.encode(errors="replace").decode()  # a file's name need not be valid text
    with whole_file(path) as draft, tempfile.TemporaryDirectory() as scratch:
        result.save(Path(scratch) / "model.json")
        result.prepare(frame).to_parquet(Path(scratch) / "rows.parquet", index=False)
        notebook = run_notebook(FOLDER / "report.ipynb", {"source": source}, cwd=Path(scratch), progress=True)
        page, style = ((FOLDER / name).read_text("utf-8") for name in ("page.html", "style.css"))
        html, _ = TemplateExporter(raw_template=page).from_notebook_node(
            notebook, {"source": source, "style": style}
        )
        draft.write_text(html, "utf-8")
