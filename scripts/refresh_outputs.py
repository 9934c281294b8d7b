"""Rerun notebooks in place, and strip what differs from run to run, so that the outputs can be committed.

Usage: python scripts/refresh_outputs.py [NOTEBOOK ...]    (default: all of them)
"""

import subprocess
import sys
import tempfile
from pathlib import Path

# Loaded here first, so that its remarks on its folder and its fonts do not end up among a cell's outputs.
import matplotlib.font_manager  # noqa: F401
import nbformat
from nbconvert.preprocessors import CoalesceStreamsPreprocessor

from clusterlib._notebooks import run_notebook
from clusterlib._output import whole_file

ROOT = Path(__file__).resolve().parents[1]
NOTEBOOKS = [*sorted(ROOT.glob("notebooks/*.ipynb")), ROOT / "teaching/project/sample.ipynb"]
VOLATILE = (
    "metadata.papermill metadata.widgets metadata.language_info metadata.jupytext "
    "cell.metadata.papermill cell.metadata.execution"
)
STRIP = [sys.executable, "-m", "nbstripout", "--keep-output", "--keep-count", "--keep-id"]


def refresh(notebook: Path) -> None:
    """Replace the notebook only once all of its cells have run."""
    result = run_notebook(notebook, {}, cwd=notebook.parent)
    # Printed text arrives in pieces whose borders depend on timing.
    result, _ = CoalesceStreamsPreprocessor().preprocess(result, {})
    for cell in result.cells:
        if cell.cell_type == "code" and "solution" in cell.metadata.get("tags", []):
            fold(cell)
    with tempfile.TemporaryDirectory() as folder:
        executed = Path(folder) / notebook.name
        nbformat.write(result, executed)
        subprocess.run([*STRIP, "--extra-keys", VOLATILE, executed], check=True)
        with whole_file(notebook, is_ours=Path.is_file) as draft:
            draft.write_bytes(executed.read_bytes())


def fold(cell: nbformat.NotebookNode) -> None:
    """Close a solution, which its author will have left open. JupyterLab and the book each have their way."""
    cell.metadata.jupyter = {"source_hidden": True}
    cell.metadata.tags = sorted({*cell.metadata.tags, "hide-cell"})
    cell.metadata.mystnb = {"code_prompt_show": "Show the solution", "code_prompt_hide": "Hide the solution"}


if __name__ == "__main__":
    for path in [Path(name).resolve() for name in sys.argv[1:]] or NOTEBOOKS:
        print(path.name, flush=True)
        refresh(path)
