"""Where each notebook writes, so that a file in the way stops a run before its work, and not after."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

import pandas as pd
from filelock import BaseFileLock, FileLock, Timeout

from .._output import FilePath, check_replaceable
from .._packaged import cache_folder
from ..datasets import Dataset
from ._tables import describe_datasets

NOTEBOOK_FILES = {
    "10": "table1_datasets.csv fig1_pipeline.png fig5_dimensions.png",
    "11": "fig2_time_small.png fig3_time_large.png fig4_iterations.png timings.csv time_ratios.csv",
    "12": "runs.csv table2_screening.csv table2_screening.png",
    "13": "fig6_soybean.csv fig6_soybean.png fig7_voting.csv fig7_voting.png fig8_mushroom.csv "
    "fig8_mushroom.png crowding.csv",
    "14": "runs.csv checks.csv claims.csv claims_over_seeds.csv",
    "15": "robustness.csv robustness.png",
    "20": "refined_fig6_soybean.png refined_fig7_voting.png refined_fig8_mushroom.png",
    "31": "more_runs.csv more_tables.csv more_head_to_head.csv more_head_to_head.png more_gamma.csv "
    "more_gamma.png more_candidates.csv more_choices.csv more_choices.png more_choices_summary.csv",
    "32": "simulation.csv effects.png what_to_use.png",
    "33": "benchmark.csv benchmark_ranking.csv benchmark_critical_difference.png",
}
STUDY_FILES = (  # of notebook 30
    "table.csv runs.csv settings.csv screen.csv cost_and_accuracy.png intervals.csv accuracy.png "
    "gamma_runs.csv gamma_runs.png gamma.csv gamma.png timings.csv times.png head_to_head.csv"
)
NAME_LETTERS = 40  # of a table's name, in its folder's
_CLAIMS: list[BaseFileLock] = []  # kept, and so held, until this process ends


def result_folders(output: FilePath, source: str, sweep: str | None) -> list[Path]:
    """The folder with the latest results, and then the one that keeps those of these parameters."""
    root = Path(output).expanduser()
    kept = [] if sweep is None else [root / "sweep" / source / sweep]
    return [root / "figures" / source, *kept]


def check_output(notebook: str, output: FilePath, source: str, *, sweep: str | None = None) -> None:
    """Raise if the notebook with this number would `save` over a file that is not our own earlier output.

    `source` is the data sets' own, such as "bundled" or "uci".

    >>> check_output("10", "a/folder/that/is/yet/to/be/made", "bundled")
    """
    names = NOTEBOOK_FILES.get(notebook, "").split()
    check_replaceable(*(folder / name for folder in result_folders(output, source, sweep) for name in names))


def study_folder(
    dataset: Dataset, output: FilePath, sweep: str, *, file: FilePath | None = None, sheet: object = None
) -> tuple[Path, str]:
    """The folder for notebook 30's study of a table, checked to be free to write, and that study's id.

    It is `output`/`sweep`, unless that holds the study of another file, sheet or label, or such a study is
    still running and will write there. Then the table's name and the id are added to the folder's name. The
    id is known from the column `study` of `table.csv`.

    >>> from clusterlib import load_dataset
    >>> study_folder(load_dataset("heart"), "yet/to/be/made", "seed0_runs100")[0].name
    'seed0_runs100'
    """
    root = Path(output).expanduser()
    identity = (dataset.name, str(dataset.labels.name), _place(file, root), sheet)
    study = hashlib.sha256(repr(identity).encode()).hexdigest()[:8]
    name = re.sub(r"[^\w-]+", "-", dataset.name)[:NAME_LETTERS]
    first, own = root / sweep, root / f"{sweep}_{name}_{study}"
    inputs = [file] if file else []
    if not own.exists():
        check_replaceable(first / "table.csv", inputs=inputs)
    folder = first if not own.exists() and _is_free(first, dataset, study) else own
    check_replaceable(*(folder / name for name in STUDY_FILES.split()), inputs=inputs)
    return folder, study


def _place(file: FilePath | None, root: Path) -> str | None:
    """The way from the output to the file, which stays the same when the two are moved together."""
    if file is None:
        return None
    path = Path(file).expanduser().resolve()
    with suppress(ValueError):  # there is no way between two drives of Windows
        path = Path(os.path.relpath(path, root.resolve()))
    return path.as_posix()


def _is_free(folder: Path, dataset: Dataset, study: str) -> bool:
    table = folder / "table.csv"

    def is_written() -> bool:
        return table.exists() and table.stat().st_size > 0

    if not is_written() and not _claim(folder, study):
        return False
    # Look again, since another study may have written its table and ended just before our claim.
    return not (is_written() and _holds_another(table, dataset, study))


def _claim(folder: Path, study: str) -> bool:
    """Keep a folder for a study, which writes only at its end. False if another running study has it.

    A claim is a lock in the user's cache, which the system frees when its process ends. So a study that fails
    or is killed leaves nothing in the output, and keeps no one out.
    """
    place = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:16]
    with suppress(OSError, RuntimeError):  # a study must still run with no cache, or no home folder for one
        claims = cache_folder() / "studies"
        mine = claims / f"{place}-{study}.claim"
        claims.mkdir(parents=True, exist_ok=True)
        with FileLock(claims / "lock"):
            for path in claims.glob("*.claim"):
                _remove_if_abandoned(path)
            if holders := list(claims.glob(f"{place}-*.claim")):
                return holders == [mine]  # the command claims it first, and then its notebook asks again
            _CLAIMS.append(FileLock(mine, thread_local=False))
            _CLAIMS[-1].acquire()
    return True


def _remove_if_abandoned(claim: Path) -> None:
    with suppress(Timeout):
        with FileLock(claim, timeout=0):
            pass
        claim.unlink(missing_ok=True)


def _holds_another(table: Path, dataset: Dataset, study: str) -> bool:
    earlier = pd.read_csv(table, dtype=str, keep_default_na=False)
    if "study" in earlier:
        return earlier["study"].tolist() != [study]
    # Version 0.1.0 wrote no id, so go by what it said of the table.
    now = describe_datasets([dataset]).assign(baseline=f"{round(100 * dataset.baseline, 1):g}").astype(str)
    said = ["dataset", "rows", "classes", "baseline"]
    return earlier.reindex(columns=said).to_numpy().tolist() != now[said].to_numpy().tolist()
