"""`clusterlib reproduce`."""

import argparse
from pathlib import Path
from time import perf_counter
from typing import Any

PAPER = ["10", "11", "12", "13", "14"]
# A notebook's own defaults are a quick look. These are the full protocol.
FULL_PROTOCOL = {"textbook_runs": None, "other_seeds": 4}


def add_commands(commands: argparse._SubParsersAction) -> None:
    reproduce = commands.add_parser(
        "reproduce",
        help="regenerate the paper's tables, figures and verdicts",
        description="Run notebooks with papermill. Tables and figures go to DIR/figures/bundled (or "
        "DIR/figures/uci, for the other sources), and the executed notebooks to DIR/executed.",
    )
    add = reproduce.add_argument
    add("numbers", metavar="NUMBER", nargs="*", help="which notebooks (default: the paper's, 10 to 14)")
    add(
        "--source",
        metavar="bundled|uci|FOLDER",
        help="the bundled tables, two of them stand-ins (default); UCI's server; or UCI's original files",
    )
    add("--runs", metavar="N", type=int, help="runs for each setting (default: 100)")
    add("--out", metavar="DIR", type=Path, default=Path("output"), help="where to write (default: output)")
    reproduce.set_defaults(run=_reproduce)


def _reproduce(arguments: argparse.Namespace) -> None:
    from .._notebooks import find_notebook, parameter_names, run_notebook

    notebooks = {path: parameter_names(path) for path in map(find_notebook, arguments.numbers or PAPER)}
    asked = _asked_for(arguments)
    if "source" in asked:
        asked["source"] = _checked_source(asked["source"])
    out = arguments.out.expanduser().resolve()
    offered = {**FULL_PROTOCOL, **asked, "output": str(out)}
    executed = out / "executed"
    executed.mkdir(parents=True, exist_ok=True)
    for position, (notebook, names) in enumerate(notebooks.items(), start=1):
        print(f"[{position}/{len(notebooks)}] {notebook.stem}", flush=True)
        for name in sorted(asked.keys() - names):
            print(f"      --{name} does not apply to this notebook")
        start = perf_counter()
        parameters = {name: value for name, value in offered.items() if name in names}
        run_notebook(notebook, parameters, cwd=executed, save_as=executed / notebook.name, progress=True)
        print(f"      done in {perf_counter() - start:.0f} s", flush=True)
    print(f"The executed notebooks are in {arguments.out / 'executed'}.")
    figures = Path("figures") / ("bundled" if asked.get("source", "bundled") == "bundled" else "uci")
    if (out / figures).is_dir():
        print(f"Tables and figures are in {arguments.out / figures}.")
    if any(notebook.name.startswith(PAPER[-1]) for notebook in notebooks):
        _print_verdicts(out / figures / "claims.csv")


def _asked_for(arguments: argparse.Namespace) -> dict[str, Any]:
    if arguments.runs is not None and arguments.runs < 1:
        raise ValueError(f"--runs must be at least 1, not {arguments.runs}")
    options = {"source": arguments.source, "runs": arguments.runs}
    return {name: value for name, value in options.items() if value is not None}


def _checked_source(source: str) -> str:
    """Load every table before any notebook runs, and spell a folder so that it is found from anywhere."""
    from ..datasets import load_dataset
    from ..datasets._catalogue import CATALOGUE

    if source != "bundled":
        for name in CATALOGUE:
            load_dataset(name, source)
    return source if source in ("bundled", "uci") else str(Path(source).expanduser().resolve())


def _print_verdicts(path: Path) -> None:
    import csv

    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            print(f"  {row['claim']}. {row['verdict']:<14} {row['paper']}")
