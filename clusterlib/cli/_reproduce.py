"""`clusterlib reproduce` and `clusterlib beyond`."""

import argparse
import ast
import csv
import math
import shutil
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

from ._flags import given

PAPER = ["10", "11", "12", "13", "14", "15"]
BEYOND = ["31", "32", "33"]
PROTOCOL = ("runs", "seed", "gammas")
VERDICTS = "14"
SIMULATION = "32"
# A notebook's own defaults are a quick look. These are the full protocol.
FULL_PROTOCOL = {"repeats": 5, "other_seeds": 4, "rerun": "all"}
TIMED_RUNS = 50  # of the slow textbook code, for each setting
FULL_PROTOCOL_OF = {"15": {"max_rows": None, "gammas": [tenths / 10 for tenths in range(1, 11)]}}


class Job(NamedTuple):
    notebook: Path
    parameters: dict[str, Any]
    source: str  # the folder in DIR/figures
    sweep: Path


def add_commands(commands: argparse._SubParsersAction) -> None:
    reproduce = commands.add_parser(
        "reproduce",
        help="regenerate the paper's tables, figures and verdicts",
        description="Run notebooks with papermill. Tables and figures go to DIR/figures/bundled (or "
        "DIR/figures/uci, for the other sources), and the executed notebooks to DIR/executed. "
        "DIR/sweep keeps a copy of both for each choice of seed, runs and gammas.",
    )
    add = reproduce.add_argument
    add("numbers", metavar="NUMBER", nargs="*", help="which notebooks (default: the paper's, 10 to 15)")
    add(
        "--source",
        metavar="bundled|uci|FOLDER",
        help="the bundled tables, two of them stand-ins (default); UCI's server; or UCI's original files",
    )
    beyond = commands.add_parser(
        "beyond",
        help="run the three studies that go past the paper",
        description="Run notebooks 31 (fifteen tables), 32 (a simulation) and 33 (a benchmark) in full, "
        "which takes some minutes. Their results go to DIR/figures/bundled and DIR/figures/simulated.",
    )
    beyond.set_defaults(numbers=BEYOND, source=None)
    for command in (reproduce, beyond):
        add_protocol_flags(command)
        add = command.add_argument
        add(
            "--out", metavar="DIR", type=Path, default=Path("output"), help="where to write (default: output)"
        )
        command.set_defaults(run=_reproduce)


def add_protocol_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--runs", metavar="N", type=int, help="runs for each setting (default: 100)")
    add("--seed", metavar="N", type=int, help="one seed gives one set of starts (default: 0)")
    add(
        "--gammas",
        metavar="G",
        type=float,
        nargs="+",
        help="what a mismatch costs in k-prototypes (default: 0.1 0.2 ... 1)",
    )


def protocol_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Those of `runs`, `seed` and `gammas` that were given."""
    if arguments.runs is not None and arguments.runs < 1:
        raise ValueError(f"--runs must be at least 1, not {arguments.runs}")
    if arguments.seed is not None and arguments.seed < 0:
        raise ValueError(f"--seed must be 0 or more, not {arguments.seed}")
    gammas = arguments.gammas or []
    if len(set(gammas)) < len(gammas) or not all(0 < gamma < math.inf for gamma in gammas):
        raise ValueError(f"--gammas must be different numbers above 0, not {' '.join(map(str, gammas))}")
    return given(arguments, PROTOCOL)


def _reproduce(arguments: argparse.Namespace) -> None:
    from .._notebooks import find_notebook, run_notebook
    from .._output import whole_file

    notebooks = dict.fromkeys(map(find_notebook, arguments.numbers or PAPER))
    asked = protocol_options(arguments)
    if arguments.source is not None:
        asked["source"] = _checked_source(arguments.source)
    out = arguments.out.expanduser().resolve()
    jobs = [_checked_job(notebook, asked, out) for notebook in notebooks]

    executed = out / "executed"
    executed.mkdir(parents=True, exist_ok=True)
    for position, (notebook, parameters, _, sweep) in enumerate(jobs, start=1):
        print(f"[{position}/{len(jobs)}] {notebook.stem}", flush=True)
        for name in sorted(asked.keys() - parameters.keys()):
            print(f"      --{name} does not apply to this notebook")
        start = perf_counter()
        run_notebook(notebook, parameters, cwd=executed, save_as=executed / notebook.name, progress=True)
        if sweep.is_dir():  # the notebook has left a copy of its figures there
            with whole_file(sweep / notebook.name) as draft:
                shutil.copyfile(executed / notebook.name, draft)
        print(f"      done in {perf_counter() - start:.0f} s", flush=True)

    print(f"The executed notebooks are in {arguments.out / 'executed'}.")
    for source in dict.fromkeys(job.source for job in jobs):
        if (out / "figures" / source).is_dir():
            print(f"Tables and figures are in {arguments.out / 'figures' / source}.")
    for job in jobs:
        if job.notebook.name.startswith(VERDICTS):
            _print_verdicts(out / "figures" / job.source / "claims.csv")


def _checked_source(source: str) -> str:
    """Load every table before any notebook runs, and spell a folder so that it is found from anywhere."""
    from ..datasets import load_dataset
    from ..datasets._catalogue import CATALOGUE

    if source != "bundled":
        for name in CATALOGUE:
            load_dataset(name, source)
    return source if source in ("bundled", "uci") else str(Path(source).expanduser().resolve())


def _checked_job(notebook: Path, asked: dict[str, Any], out: Path) -> Job:
    """Refuse now, before the first notebook runs, if this one would replace a file of the user's."""
    from .._notebooks import default_parameters
    from .._output import check_replaceable
    from ..paper import check_output, sweep_name

    number = notebook.name[:2]
    defaults = default_parameters(notebook)
    common = {"textbook_runs": min(asked.get("runs", TIMED_RUNS), TIMED_RUNS), "output": str(out)}
    offered = FULL_PROTOCOL | FULL_PROTOCOL_OF.get(number, {}) | asked | common
    parameters = {name: value for name, value in offered.items() if name in defaults}

    source = "bundled" if parameters.get("source", "bundled") == "bundled" else "uci"
    if number == SIMULATION:
        source = "simulated"
    protocol: dict[str, Any] = {"runs": None}
    for name in defaults.keys() & PROTOCOL:
        protocol[name] = parameters.get(name, ast.literal_eval(defaults[name]))
    sweep = out / "sweep" / source / sweep_name(**protocol)
    check_replaceable(out / "executed" / notebook.name, sweep / notebook.name)
    check_output(number, out, source, sweep=sweep.name)
    return Job(notebook, parameters, source, sweep)


def _print_verdicts(path: Path) -> None:
    from ..paper._claims import ON_TIME, ONE_MACHINE

    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        print(f"  {row['claim']}. {row['paper']}")
        verdict = row["verdict"]
        if row.get("stand_ins"):
            verdict += f" here, with a stand-in for {row['stand_ins']}"
        if row.get("originals"):
            verdict += f"; on UCI's originals: {row['originals']}"
        print(f"     {verdict}")
        if row.get("depends_on"):
            print(f"     On record, it depends on our choice of: {row['depends_on']} (notebook 15).")
        if int(row["claim"]) in ON_TIME:
            print(f"     {ONE_MACHINE}")
    if any(row.get("stand_ins") for row in rows):
        print(
            "A stand-in is no evidence about the paper: the verdicts on the originals are those that count."
        )
        print("They are on record from a full run. To compute them yourself, pass --source uci.")
