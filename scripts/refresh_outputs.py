"""Rerun notebooks in place, and strip what differs from run to run, so that the outputs can be committed.

Usage: python scripts/refresh_outputs.py [NOTEBOOK ...]    (default: all of them)
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat
import papermill
from nbconvert.preprocessors import CoalesceStreamsPreprocessor

NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"
VOLATILE = (
    "metadata.papermill metadata.widgets metadata.language_info metadata.jupytext "
    "cell.metadata.papermill cell.metadata.execution"
)
STRIP = [sys.executable, "-m", "nbstripout", "--keep-output", "--keep-count", "--keep-id"]


def refresh(notebook: Path) -> None:
    """Replace the notebook only once all of its cells have run."""
    with tempfile.TemporaryDirectory() as folder:
        executed = Path(folder) / notebook.name
        result = papermill.execute_notebook(
            notebook,
            None,
            cwd=notebook.parent,
            kernel_name="python3",
            progress_bar=False,
            execution_timeout=900,
        )
        # Printed text arrives in pieces whose borders depend on timing.
        nbformat.write(CoalesceStreamsPreprocessor().preprocess(result, {})[0], executed)
        subprocess.run([*STRIP, "--extra-keys", VOLATILE, executed], check=True)
        notebook.write_bytes(executed.read_bytes())


if __name__ == "__main__":
    for path in [Path(name).resolve() for name in sys.argv[1:]] or sorted(NOTEBOOKS.glob("*.ipynb")):
        print(path.name, flush=True)
        refresh(path)
