"""Finding the packaged notebooks, and running one under papermill."""

import signal
import sys
import threading
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager

from ._output import whole_file
from ._packaged import packaged

CELL_TIMEOUT = 3600  # seconds


class NotebookError(ValueError):
    """A cell failed. `reason` is its own message, without the notebook's name."""

    def __init__(self, notebook: Path, where: str, reason: str) -> None:
        super().__init__(f"{notebook.name} failed {where}: {reason}")
        self.reason = reason


def _this_python() -> type[AsyncKernelManager]:
    """Installed kernels are ignored: the user's "python3" may be an environment without clusterlib."""
    spec = KernelSpec(
        # The kernel logs the interrupt of an orderly shutdown as an error. A cell's errors come another way.
        argv=[sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}", "--log-level=CRITICAL"],
        language="python",
        # Any other backend in the user's environment would keep the pictures out of the outputs.
        env={"MPLBACKEND": "module://matplotlib_inline.backend_inline"},
    )
    return type("ThisPython", (AsyncKernelManager,), {"kernel_spec": spec})


def list_notebooks() -> list[Path]:
    """The numbered notebooks, in order."""
    return sorted(packaged("notebooks").glob("[0-9][0-9]_*.ipynb"))


def find_notebook(number: str) -> Path:
    """The notebook with this number ("7", "07") or name ("07_choosing_an_algorithm")."""
    notebooks = list_notebooks()
    for path in notebooks:
        if number.zfill(2) in (path.name[:2], path.stem, path.name):
            return path
    numbers = ", ".join(path.name[:2] for path in notebooks)
    raise ValueError(f"there is no notebook {number!r}; choose from {numbers}")


def default_parameters(notebook: Path) -> dict[str, str]:
    """What the notebook's `parameters` cell sets, each value as it is written there."""
    return {name: about["default"] for name, about in papermill.inspect_notebook(_Verbatim(notebook)).items()}


class _Verbatim(str):
    """papermill fills in "{name}" in a path, but a folder's name may really hold braces."""

    def format(self, *args: object, **kwargs: object) -> str:
        return str(self)


def run_notebook(
    notebook: Path,
    parameters: Mapping[str, Any],
    *,
    cwd: Path,
    save_as: Path | None = None,
    progress: bool = False,
) -> nbformat.NotebookNode:
    """Run a copy of the notebook in this interpreter's environment, and return it with its outputs.

    The copy is also written to `save_as`, even if a cell fails, since it then holds the traceback.
    `progress` shows a bar of cells if standard error is a terminal.
    """
    # papermill only warns about a misspelt parameter, and then runs with the default.
    known = set(default_parameters(notebook))
    if unknown := sorted(set(parameters) - known):
        raise ValueError(f"{notebook.name} has no parameter {unknown[0]!r}; it has {sorted(known)}")
    # nbclient takes over this signal while it runs, and then leaves it with no handler.
    on_terminate = signal.getsignal(signal.SIGTERM)
    with whole_file(save_as) if save_as else nullcontext() as draft:
        try:
            return papermill.execute_notebook(
                _Verbatim(notebook),
                _Verbatim(draft) if draft else None,
                parameters=dict(parameters),
                cwd=str(cwd),
                kernel_name="python3",
                kernel_manager_class=_this_python(),
                execution_timeout=CELL_TIMEOUT,
                request_save_on_cell_execute=False,
                progress_bar=progress and {"disable": None, "leave": False, "desc": notebook.stem},
            )
        except papermill.PapermillExecutionError as error:
            failure = error  # raised below, once the copy with the traceback is in place
        except (RuntimeError, TimeoutError) as error:  # the kernel died, or never answered
            raise NotebookError(notebook, "to finish", str(error)) from error
        finally:
            if on_terminate is not None and threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGTERM, on_terminate)
    first_line = failure.source.strip().partition("\n")[0]
    where = f"in cell [{failure.exec_count}] ({first_line})"
    raise NotebookError(notebook, where, f"{failure.ename}: {failure.evalue}") from failure
