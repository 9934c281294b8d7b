"""What the benchmarks share: a process for each measurement, peak memory, and the record of a run."""

import json
import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clusterlib import load_dataset

RESULTS = Path(__file__).parent / "results"


def in_own_process(script: str, *arguments: object, python: str = sys.executable) -> Any:
    """Run `script --child ARGUMENTS`, and read the JSON on the last line that it prints."""
    command = [python, script, "--child", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(command[1:])} failed:\n{done.stderr}")
    return json.loads(done.stdout.splitlines()[-1])


def measure(work: Callable[[], Any]) -> tuple[Any, float, float]:
    """The result, the seconds, and how far resident memory rose in MB (on Linux; elsewhere NaN)."""
    linux = sys.platform == "linux"
    if linux:
        Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
    before = _status("VmRSS") if linux else np.nan
    start = time.perf_counter()
    result = work()
    seconds = time.perf_counter() - start
    return result, seconds, _status("VmHWM") - before if linux else np.nan


def _status(field: str) -> float:
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0]) * 1024 / 1e6


def adult_like(n_rows: int, seed: int = 0) -> pd.DataFrame:
    """Rows of Adult drawn with replacement, with `fnlwgt` moved a little so that few are equal."""
    rng, adult = np.random.default_rng(seed), load_dataset("adult").features
    table = adult.take(rng.integers(len(adult), size=n_rows)).reset_index(drop=True)
    return table.assign(fnlwgt=table.fnlwgt + rng.integers(-5000, 5000, n_rows))


def wide_table(n_columns: int, n_rows: int = 20_000) -> pd.DataFrame:
    """Half numbers and half categories of five levels, with no groups in them, so that runs are long."""
    rng = np.random.default_rng(0)
    numbers = {f"x{j}": rng.normal(size=n_rows) for j in range(n_columns // 2)}
    levels = {
        f"c{j}": pd.Categorical.from_codes(rng.integers(5, size=n_rows), list("abcde"))
        for j in range(n_columns // 2)
    }
    return pd.DataFrame(numbers | levels)


def record(name: str, table: pd.DataFrame, *packages: str, save: bool = True) -> None:
    """Print a table with the machine and versions behind it, and keep both under `results/`."""
    print(_setting(packages), table.to_string(index=False, float_format="{:.6g}".format), sep="\n")
    if save:
        write_results(name, table, *packages)


def write_results(name: str, table: pd.DataFrame, *packages: str) -> None:
    RESULTS.mkdir(exist_ok=True)
    text = f"# {_setting(packages)}\n{table.to_csv(index=False, float_format='%.7g')}"
    (RESULTS / f"{name}.csv").write_text(text)


def _setting(packages: tuple[str, ...]) -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    cpu = next((line.split(": ")[1] for line in lines if line.startswith("model name")), platform.machine())
    versions = ", ".join(f"{package} {version(package)}" for package in ("numpy", "pandas", *packages))
    return (
        f"{cpu}, {os.cpu_count()} cores, {platform.system()}; Python {platform.python_version()}, {versions}"
    )
